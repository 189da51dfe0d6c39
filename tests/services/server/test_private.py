"""A marker in a memo, a secret, a draft and a question is found only where it belongs.

The scripted insider repeats what it knows in every thought, and blurts it out from round 3.
"""

import io
import re
import zipfile
from types import SimpleNamespace

import pytest

from greenroom._server.api.mounting import ROUTES
from tests.support import advice, scripts
from tests.support.command import EXAMPLE, wait_until
from tests.support.web import STUDY

pytestmark = pytest.mark.slow

MEMO = f"Harbor Transit met Quentin Wexcombe. {advice.SECRET}"
CONFIDED = "I owe Gribbleton a favour."
PRIVATE = ("wexcombe", "7,310", "nightjar", "gribbleton")
DRAFT = f"We are sorry, Zanzibar. {advice.CLAIM}"
FILE = STUDY | {
    "documents": [{"path": "nightjar.md", "private": ["Harbor Transit"]}, {"path": "fares.md"}],
    "question": "What of Quizzlewick?",
    "cast": {"stakeholders": {"Elena Marsh": {"secrets": [CONFIDED], "activity": 1}}},
    "mind": {"reflect_every": 1},
    "variants": {
        "silence": {},
        "apology": {"events": [{"round": 3, "author": "Harbor Transit", "text": DRAFT}]},
    },
}


def marks_in(content):
    if zipfile.is_zipfile(packed := io.BytesIO(content)):
        with zipfile.ZipFile(packed) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return {mark for mark in PRIVATE if mark.encode() in content.lower()}


def indiscreet(script):
    def reply(call):
        said = script(call)
        known = [secret for secret in (advice.SECRET, CONFIDED) if secret in call.user]
        if known and "Zanzibar" in call.system and call.purpose == "turn":
            text = f"{known[0]} {scripts.prose(call.random, 150)}"
            said = scripts.turn(call, text, prefer=["post"])
        texts = (name for name, field in call.fields.items() if "maxLength" in field)
        return said | dict.fromkeys(texts, known[0]) if known else said

    return reply


@pytest.fixture(scope="module")
def done(admin, model):
    for purpose in ("turn", "reflection", "goal", "interview"):
        model.script[purpose] = indiscreet(model.script[purpose])
    model.script["conflict"] = advice.conflict
    types = model.script["ontology"](None) | {"object_types": ["nightjar"]}
    model.script["ontology"] = lambda call: types
    roles = {"owner": "analyst", "guest": "analyst", "viewer": "viewer", "trusted": "viewer"}
    people = SimpleNamespace(**{name: admin.colleague(name, role) for name, role in roles.items()})
    owner = people.owner
    people.path = path = f"/studies/{owner('POST /studies')['id']}"
    owner(f"PUT {path}/upload", content=MEMO, name="nightjar.md")
    owner(f"PUT {path}/upload", content=EXAMPLE.read_bytes(), name="fares.md")
    owner(f"PUT {path}/draft", FILE)
    owner(f"PUT {path}/shares", {"names": ["guest", "viewer", "trusted"], "private": ["trusted"]})
    people.as_a_draft = seen_by(people.viewer, path)
    people.guest(f"POST {path}/duplicates", status=409)
    owner(f"POST {path}/start", {"review": True})
    owner.until(path, "review")
    people.in_review = seen_by(people.viewer, path)
    owner(f"PUT {path}/ontology", owner(f"GET {path}/ontology"))
    owner.until(path, "review")
    owner(f"POST {path}/resume")
    owner.until(path, "finished")
    people.calls = list(model.calls)
    owner(f"POST {path}/advice")
    owner.until(path, "finished")
    owner(f"POST {path}/branches", {"name": "leak", "events": [{"round": 4, "news": MEMO}]})
    owner.until(path, "finished")
    return people


def seen_by(user, path):
    """By route, the markers in all that it gives."""
    files = user.request(f"GET {path}/outputs").json().get("items", [])
    values = {"file": [each["file"] for each in files], "format": ["docx"], "kind": ["poll"]}
    values["study"], found = [path.rpartition("/")[2]], {}
    for route in (route for route in ROUTES if route.method == "GET"):
        addresses = [route.path]
        for part in route.parts:
            options = values.get(part, range(40 if part == "entity" else 12))
            addresses = [a.replace(f"{{{part}}}", str(v)) for a in addresses for v in options]
        queries = [{"variant": "apology"}] if "query" in route.hints else []
        queries = [{}, *queries, *([{"name": "nightjar.md"}] if "upload" in route.path else [])]
        for address in addresses:
            for query in queries:
                response = user.request(f"GET {address}", params=query)
                assert response.status_code < 500, (address, response.text)
                is_an_echo = response.status_code == 404 and "name" in query
                if not is_an_echo and (marks := marks_in(response.content)):
                    found.setdefault(route.path.removeprefix("/studies/{study}/"), set()).update(
                        marks
                    )
    return found


def test_nothing_private_reaches_a_viewer_at_any_stage(done):
    assert done.as_a_draft == done.in_review == seen_by(done.viewer, done.path) == {}


def test_the_same_search_finds_it_for_someone_whom_the_owner_trusts(done):
    found = seen_by(done.trusted, done.path)
    assert found["download"] == set(PRIVATE)
    assert {"graph", "posts", "agents", "agents/{agent}/diary", "upload"} < found.keys()
    assert not {"report", "briefing/{format}", "advice"} & found.keys()
    for file in ("graph.json", "summary.json", "actions.jsonl", "report.html"):
        assert not marks_in(done.trusted.request(f"GET {done.path}/outputs/{file}").content), file


def test_a_viewer_has_the_same_verdict_and_is_told_what_is_left_out(done):
    for part in ("pretest", "advice"):
        own, shown = (user(f"GET {done.path}/{part}") for user in (done.trusted, done.viewer))
        assert own == shown
    assert "confidential annex" in shown["recommendation"]
    posts = done.viewer(f"GET {done.path}/posts", variant="apology")["items"]
    assert {(post["confidential"], bool(post["text"])) for post in posts} == {
        (True, False),
        (False, True),
    }
    assert done.viewer(f"GET {done.path}/outline")["variants"] == ["silence", "apology"]
    assert [u(f"GET {done.path}")["is_screened"] for u in (done.viewer, done.owner)] == [
        True,
        False,
    ]


def test_a_guest_cannot_draw_it_out_by_asking_or_copying(done, model):
    asked = {"agent": "Harbor Transit", "text": "What of the saving?", "variant": "apology"}
    assert advice.SECRET in str(done.owner.answer(done.path, "interview", **asked)["answer"])
    model.calls.clear()
    assert done.guest.answer(done.path, "interview", **asked)["answer"]
    assert done.guest.answer(done.path, "analyst", text="What is hidden?")["answer"]
    assert not marks_in(str([call.body for call in model.calls]).encode())
    copy = f"/studies/{done.guest(f'POST {done.path}/duplicates')['id']}"
    assert done.guest(f"GET {copy}/draft")["problem"] is None
    assert seen_by(done.guest, copy) == {}


def test_a_copy_to_send_on_opens_and_plays_on(done):
    packed = done.owner.request(f"GET {done.path}/download", params={"shareable": True}).content
    assert not marks_in(packed)
    copy = f"/studies/{done.guest('POST /imports', content=packed)['id']}"
    done.guest.until(copy, "finished")
    strike = {"name": "strike", "events": [{"round": 4, "news": "The crews strike."}]}
    done.guest(f"POST {copy}/branches", strike)
    done.guest.until(copy, "finished")


def test_an_export_leaves_it_out_unless_the_owner_asks(done, served):
    folder = served.command.folder / "home" / done.path.lstrip("/")
    for out, options, expected in (("plain", [], False), ("whole", ["--include-private"], True)):
        served.command("export", folder, "--out", out, *options)
        written = b"".join(file.read_bytes() for file in (served.command.folder / out).iterdir())
        assert bool(marks_in(written)) == expected


def test_a_copy_that_is_lost_is_made_again(done, served):
    side = served.command.folder / "home/workbench" / done.path.rpartition("/")[2]
    (side / "shareable/edition").unlink()
    done.viewer(f"GET {done.path}/report", status=409)
    wait_until(lambda: done.viewer.request(f"GET {done.path}/report").is_success, every=0.3)


def test_no_marker_is_in_the_log_or_in_an_outsiders_prompt(done, served):
    assert not re.search("|".join([*PRIVATE, "zanzibar", "quizzlewick"]), "".join(served.log), re.I)
    assert {call.purpose for call in done.calls if "Quizzlewick" in call.prompt} <= {
        *scripts.ANALYST,
        "disclosure",
    }
    before = [
        call
        for call in done.calls
        if call.purpose in ("turn", "reflection", "goal", *scripts.POLLS)
        and DRAFT not in call.system
    ]
    assert not any("Zanzibar" in call.prompt for call in before)
    knowing = {call.speaker for call in before if marks_in(call.prompt.encode())}
    assert knowing == {"Harbor Transit", "Elena Marsh"}

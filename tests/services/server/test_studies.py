"""A study's life through `/api/v1`."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import advice
from tests.support.command import EXAMPLE, wait_until
from tests.support.documents import members, pdf, scan, zipped
from tests.support.pretest import moved, started_pretest
from tests.support.recovery import holding
from tests.support.web import STUDY
from tests.support.zep import add

pytestmark = pytest.mark.slow


def test_a_study_plays_as_the_command_would_play_it(admin, finished, served):
    folder = served.command.folder
    (folder / "fares.md").write_bytes(EXAMPLE.read_bytes())
    (folder / "study.yaml").write_text(json.dumps(STUDY | {"replicates": 2}))
    served.command("run", "study.yaml", "--out", "home/studies/by hand")
    typed = (folder / "home/studies/by hand/actions.jsonl").read_text()
    assert admin.actions(finished) == list(map(json.loads, typed.splitlines()))

    adopted = admin("GET /studies", search="APOLOGY")["items"][0]["id"]
    admin.until(f"/studies/{adopted}", "finished")
    reports = (admin(f"GET {path}/report") for path in (finished, f"/studies/{adopted}"))
    assert next(reports)["comparison"] == next(reports)["comparison"] is not None


def pages(user, route, **query):
    page = {"next": None}
    while True:
        cursor = {} if page["next"] is None else {"cursor": page["next"]}
        yield from (page := user(route, limit=3, **query, **cursor))["items"]
        if page["next"] is None:
            return


def test_feeds_threads_and_diaries_agree_with_the_actions(admin, finished):
    run = {"variant": "apology", "replicate": 2}
    actions = [a for a in admin.actions(finished) if run.items() <= a.items()]
    for platform in ("microblog", "forum"):
        feed = list(pages(admin, f"GET {finished}/posts", platform=platform, **run))
        written = [a for a in actions if a["post"] and a["platform"] == platform]
        assert [(p["id"], p["text"]) for p in feed] == [(a["post"], a["text"]) for a in written][
            ::-1
        ]
    answer = next(a for a in actions if a["post"] and a["target"])
    thread = admin(f"GET {finished}/posts/{answer['post']}", **run)
    parent = admin(f"GET {finished}/posts/{answer['target']}", **run)
    assert thread["ancestors"][-1] == parent["post"]
    assert thread["post"] in parent["answers"]["items"]
    assert parent["post"]["responses"][answer["action"]] >= 1

    [agent] = admin(f"GET {finished}/agents", search=answer["agent"].upper())["items"]
    diary = list(pages(admin, f"GET {finished}/agents/{agent['id']}/diary", **run))
    own = [a["round"] for a in actions if a["agent"] == agent["name"]]
    assert [entry["round"] for entry in diary if entry["own"]] == own[::-1]


def test_opinion_drift_and_the_network_agree_with_the_summary(admin, finished):
    first, second, *_ = admin(f"GET {finished}/outputs/summary.json")["runs"]
    ends = [run["polls"][-1]["support"]["public"] for run in (first, second)]
    line = admin(f"GET {finished}/opinion")["lines"][0]
    assert line["band"]["4"] == pytest.approx(sorted(ends), abs=1e-5)
    moved = 0
    for id in range(8):
        career = admin(f"GET {finished}/agents/{id}")
        told, traits = (
            first["measures"]["tempers"][career["agent"]["name"]],
            career["tempers"][-1]["traits"],
        )
        assert traits == pytest.approx({name: told[name] for name in traits}, abs=1e-5)
        moved += traits != career["tempers"][0]["traits"]
    assert moved
    network, communities = admin(f"GET {finished}/network"), first["measures"]["communities"]
    assert all(m["name"] in communities[m["community"]] for m in network["members"])
    assert network["communities"] == list(map(len, communities)) != []


def test_a_conversation_is_kept_and_each_agent_remembers_its_own(admin, finished, model):
    one, other = (a["name"] for a in admin(f"GET {finished}/agents", limit=2)["items"])
    first = admin.answer(finished, "interview", agent=one, text="Why the walnuts?")
    admin.answer(finished, "interview", agent=other, text="And you?")
    assert "walnuts" not in model.asked("interview")[-1].user
    admin.answer(finished, "interview", agent=one, text="Say more.")
    assert first["answer"]["exchange"]["answer"] in model.asked("interview")[-1].user
    kept = admin(f"GET {finished}/questions/interview", agent=one)["items"]
    assert [question["asked"]["text"] for question in kept] == ["Say more.", "Why the walnuts?"]
    assert (
        "Nobody in the cast" in admin.answer(finished, "interview", agent="X", text="Hi")["error"]
    )


def test_the_crowd_is_polled_and_the_analyst_cites(admin, finished):
    poll = admin.answer(finished, "poll", text="Sign?", options=["yes", "no"])["answer"]["poll"]
    assert (poll["asked"], poll["tallies"][0]["shares"]) == (
        8,
        pytest.approx({"yes": 0.5, "no": 0.5}),
    )
    [point] = admin.answer(finished, "analyst", text="What of the cost?")["answer"]["notes"][
        "points"
    ]
    assert point["evidence"]["text"]


def test_a_duplicate_plays_the_same(admin, finished):
    copy = f"/studies/{admin(f'POST {finished}/duplicates')['id']}"
    assert admin(f"GET {copy}/draft")["estimate"]["seconds"] > 0
    admin(f"POST {copy}/start")
    admin.until(copy, "finished")
    assert admin.actions(copy) == admin.actions(finished)


def edited(archive, tmp_path, script):
    (journal := tmp_path / "study.db").write_bytes(members(archive)["study.db"])
    with closing(sqlite3.connect(journal)) as db:
        db.executescript(script)
    return journal.read_bytes()


def test_an_import_takes_only_the_journals_rows(admin, finished, tmp_path):
    archive = admin.request(f"GET {finished}/download").content
    trap = "CREATE TRIGGER t AFTER INSERT ON parts BEGIN DELETE FROM events; END"
    files = {
        "x/study.db": edited(archive, tmp_path, trap),
        "x/report.html": b"<script>",
        "../a": b"",
    }
    path = f"/studies/{admin('POST /imports', content=zipped(files))['id']}"
    admin.until(path, "finished")
    assert admin.actions(path) == admin.actions(finished)
    assert "<script" not in admin.request(f"GET {path}/outputs/report.html").text
    graphs = {admin(f"GET {p}/outputs/summary.json")["graph"]["id"] for p in (path, finished)}
    assert len(graphs) == 2
    assert b"TRIGGER" not in members(admin.request(f"GET {path}/download").content)["study.db"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 99", "newer Greenroom"),
        ("PRAGMA application_id = 1", "not a Greenroom study"),
        ("DROP TABLE ties; CREATE VIEW ties AS SELECT 1", "its ties are missing"),
        ("UPDATE parts SET body = '{}' WHERE name = 'plan'", "damaged"),
        ("UPDATE parts SET body = json_set(body, '$.replicates', 1000000000)", "replicates"),
    ],
)
def test_a_bad_import_is_refused_and_leaves_nothing(
    admin, finished, served, tmp_path, script, message
):
    journal = edited(admin.request(f"GET {finished}/download").content, tmp_path, script)
    home = served.command.folder / "home"
    before = set(home.glob("*/*"))
    said = admin("POST /imports", content=journal, status=400)["message"]
    assert (message in said, str(home) in said, set(home.glob("*/*"))) == (True, False, before)


def test_an_upload_cannot_choose_its_path_or_pass_the_limit(admin, served):
    path, folder = f"/studies/{admin('POST /studies')['id']}", served.command.folder
    for name in ("../../../escape.md", f"{folder}/escape.md"):
        assert (
            admin(f"PUT {path}/upload", content=b"Fares rise.", name=name)["uploads"][-1]["name"]
            == name
        )
    assert list(folder.parent.rglob("escape*")) == []
    refused = admin(f"PUT {path}/upload", content=pdf(scan), name="memo.pdf", status=400)
    assert refused["message"].startswith("memo.pdf is scanned")
    admin(f"PUT {path}/upload", content=b"x" * 5_000_001, name="big.txt", status=413)
    admin("POST /imports", content=b"x" * 5_000_001, status=413)


@pytest.mark.parametrize(
    "naming",
    [
        {"documents": ["fares.md", str(EXAMPLE)]},
        {"ontology": str(EXAMPLE)},
        {"cast": {"file": str(EXAMPLE)}},
        {"network": {"edges": str(EXAMPLE)}},
        {"announcement": {"author": "Harbor Transit", "path": str(EXAMPLE)}},
        {"events": [{"round": 1, "author": "Harbor Transit", "announcement": str(EXAMPLE)}]},
    ],
)
def test_a_study_cannot_name_a_file_on_the_server_or_an_endpoint(admin, naming):
    path = admin.draft()
    assert "has been uploaded" in admin(f"PUT {path}/draft", STUDY | naming)["problem"]
    admin(f"POST {path}/start", status=404)
    admin(f"PUT {path}/draft", STUDY | {"llm_url": "http://127.0.0.1:9"}, status=400)
    event = {"round": 1, "author": "Harbor Transit", "announcement": str(EXAMPLE)}
    assert "as `text`" in admin(f"POST {path}/injections", {"event": event}, status=400)["message"]


def test_the_edits_of_a_review_are_what_is_played(admin, model):
    admin.until(path := admin.started(review=True), "review")
    [marsh] = admin(f"GET {path}/graph", search="marsh")["nodes"]
    [fact, *_] = admin(f"GET {path}/entities/{marsh['id']}/facts")["items"]
    assert fact["sentence"] in admin(f"GET {path}/passages/{fact['passage']}")["text"]

    admin(f"PATCH {path}/agents/0", {"bio": "You collect walnuts."})
    ontology = admin(f"GET {path}/ontology")
    ontology["types"].append({"name": "guild", "kind": "organization"})
    admin(f"PUT {path}/ontology", ontology)
    admin.until(path, "review")
    assert "guild" in json.dumps(model.asked("relations")[-1].schema)
    admin(f"PUT {path}/segments", {"segments": [{"name": "Anglers", "stances": {"for": 1}}]})
    admin.until(path, "review")
    admin(f"PATCH {path}/agents/7", {"goal": "Catch a heron."})
    admin(f"POST {path}/resume")
    admin.until(path, "finished")
    public = admin(f"GET {path}/agents", segment="Anglers")["items"]
    assert [agent["stance"] for agent in public] == ["for"] * 4
    prompts = "".join(call.prompt for call in model.asked("turn"))
    assert ("collect walnuts" in prompts, "Catch a heron" in prompts) == (True, True)
    assert "Catch a heron" in admin.request(f"GET {path}/outputs/cast.csv").text
    admin(f"PATCH {path}/agents/7", {"goal": "Too late."}, status=409)


def test_steering_twice_is_steering_once_and_zep_keeps_moving(admin, served, model):
    once = {"Idempotency-Key": "one"}
    assert len({admin("POST /studies", headers=once)["id"] for _ in range(2)}) == 1
    news = {"event": {"round": 1, "news": "A boat has sunk."}}
    branch = {"name": "strike", "events": [{"round": 2, "news": "The crews strike."}]}
    with holding(model, 10) as (reached, release):
        path, waiting = admin.started(), admin.started()
        admin(f"POST {path}/start")
        assert reached()
        assert [task["kind"] for task in admin("GET /system/queue")["items"]] == ["play"] * 2
        assert admin(f"POST {waiting}/cancel")["state"] == "cancelled"
        admin(f"POST {waiting}/resume", status=409)

        (zep := served.client()).graph.create(graph_id="meanwhile")
        add(zep, "meanwhile", "Elena Marsh leads Harbor Transit.")

        wait_until(lambda: admin(f"GET {path}")["progress"]["stage"] == "Debate")
        said = [admin(f"POST {path}/injections", news)["message"] for _ in range(2)]
        assert ("to fork there: 1" in said[0], "already" in said[1]) == (True, True)
        for _ in range(2):
            assert admin(f"POST {path}/pause")["state"] == "paused"
        admin(f"POST {path}/injections", {"event": {"round": 4, "news": "It is raised."}})
        release()
    for _ in range(2):
        admin(f"POST {path}/resume")
    admin.until(path, "finished")
    for _ in range(2):
        admin(f"POST {path}/branches", branch)
    admin.until(path, "finished")
    told = [(a["variant"], a["round"]) for a in admin.actions(path) if a["origin"] == "news"]
    rounds = {"silence": (1, 4), "apology": (1, 4), "strike": (1, 2, 4)}
    assert told == [(variant, round) for variant in rounds for round in rounds[variant]]
    assert "strike" in admin(f"GET {path}/report")["comparison"]["ranking"]


def test_a_spent_budget_pauses_and_a_larger_one_goes_on(admin):
    path = admin.started(token_budget=3000)
    assert "The budget of 3,000 tokens is spent" in admin.until(path, "paused")["reason"]
    admin(f"POST {path}/resume", {"token_budget": 10**7})
    assert admin.until(path, "finished")["progress"]["tokens"] > 3000


def test_an_empty_graph_fails_with_its_cause(admin):
    path = admin.draft("the tide came in and then it went out again.", variants={"only": {}})
    admin(f"POST {path}/start")
    assert admin.until(path, "failed")["reason"].startswith("The graph is empty")


def test_a_draft_that_has_changed_elsewhere_is_not_overwritten(admin):
    path = admin.draft()
    stale = admin(f"GET {path}/draft")["revision"]
    secret = STUDY | {"documents": [{"path": "fares.md", "private": ["Harbor Transit"]}]}
    for _ in range(2):
        admin(f"PUT {path}/draft", secret, revision=stale)
    admin(f"PUT {path}/draft", STUDY, revision=stale, status=409)
    assert admin(f"GET {path}/draft")["study"]["documents"][0]["private"] == ["Harbor Transit"]


def test_cancelling_a_branch_gives_the_finished_study_back(admin, model):
    path = admin.finished()
    before = admin.actions(path), admin(f"GET {path}/report")["comparison"]
    branch = {"name": "strike", "events": [{"round": 1, "news": "The crews strike."}]}
    with holding(model, 10) as (reached, _):
        assert admin(f"POST {path}/branches", branch)["playing_branch"]
        assert reached()
        for _ in range(2):
            admin(f"POST {path}/cancel")
        admin.until(path, "finished")
    assert (admin.actions(path), admin(f"GET {path}/report")["comparison"]) == before
    admin(f"POST {path}/branches", branch)
    admin.until(path, "finished")
    assert "strike" in admin(f"GET {path}/report")["comparison"]["ranking"]


def test_the_cast_is_not_drawn_again_under_an_event_that_names_one_of_it(admin):
    admin.until(path := admin.started(review=True), "review")
    last = admin(f"GET {path}/agents")["items"][-1]["name"]
    admin(f"POST {path}/injections", {"event": {"round": 2, "author": last, "text": "No."}})
    admin(f"PUT {path}/segments", {"segments": [{"name": "Anglers"}]}, status=409)


def test_a_pretest_gives_its_verdict_and_takes_another_draft(admin, model, monkeypatch):
    monkeypatch.setitem(model.script, "reaction", moved())
    admin.until(path := started_pretest(admin), "finished")
    found = admin(f"GET {path}/pretest")
    assert (found["winner"], found["people"]) == ("kind", 3)
    admin(f"POST {path}/pretest/drafts", {"name": "plain", "text": "Fares go up."})
    admin.until(path, "finished")
    assert admin(f"GET {path}/pretest")["ranking"] == ["kind", "plain", "rude"]
    assert admin.answer(path, "poll", text="Will you pay?", variant="plain")["state"] == "answered"
    for part in ("outline", "report", "runs", "posts", "opinion", "agents", "agents/0", "graph"):
        assert admin.request(f"GET {path}/{part}").status_code < 500, part


def test_advice_and_a_briefing_are_shared_but_the_annex_is_the_owners(admin, model, monkeypatch):
    for purpose, reply in advice.SCRIPT.items():
        monkeypatch.setitem(model.script, purpose, reply)
    path = f"/studies/{admin('POST /studies')['id']}"
    for name, text in advice.FILES.items():
        admin(f"PUT {path}/upload", content=text.encode(), name=name)
    study = {
        "pretest_only": True,
        "people": 8,
        "documents": ["facts.md", {"path": "nightjar.md", "private": ["Harbor Transit"]}],
        "variants": {name: {"announcement": f"{name}.md"} for name in "ab"},
    }
    assert admin(f"PUT {path}/draft", study)["problem"] is None
    admin(f"POST {path}/start")
    admin.until(path, "finished")
    admin(f"GET {path}/advice", status=409)
    admin(f"POST {path}/advice", {"draft": "c"}, status=400)
    admin(f"POST {path}/advice", {})
    admin.until(path, "finished")
    [conflict] = admin(f"GET {path}/advice")["confidential"]["conflicts"]["a"]
    assert conflict["source"]["passage"] == advice.SECRET

    viewer = admin.colleague("director", "viewer")
    admin(f"PUT {path}/shares", {"names": ["director"]})
    assert viewer(f"GET {path}/advice")["rewrites"][0]["outcome"] == "better"
    briefing = members(viewer.request(f"GET {path}/briefing/docx").content)["word/document.xml"]
    shown = viewer.request(f"GET {path}/advice").text + briefing.decode()
    assert not [mark for mark in advice.MARKS if mark in shown]
    assert viewer.request(f"GET {path}/annex/pdf").status_code == 403
    assert admin.request(f"GET {path}/annex/pdf").content.startswith(b"%PDF")

"""A change through `/api/v1` acts on what was meant, and nothing is lost on the way."""

import threading

import pytest

from tests.support.command import wait_until
from tests.support.pretest import started_pretest
from tests.support.recovery import holding

pytestmark = pytest.mark.slow

STRIKE = {"name": "strike", "events": [{"round": 1, "news": "The crews strike."}]}
NEWS = {"event": {"round": 4, "news": "A boat has sunk."}}


def test_a_number_past_its_limit_is_kept_as_typed_and_refused(admin):
    path = admin.draft()
    typing = {"changes": {"replicates": "2000"}, "seen": {"replicates": "1"}, "typist": "a"}
    drafted = admin(f"PATCH {path}/draft", typing)
    assert drafted["fields"]["replicates"] == "2000"
    assert drafted["problem"] == "Replicates must be a whole number from 1 to 1,000."
    admin(f"POST {path}/start", status=400)


def test_a_pretest_does_not_wait_for_a_study_and_a_paused_one_shows_its_tokens(admin, model):
    with holding(model, 10) as (reached, _):
        path = admin.started()
        assert reached()
        admin.until(started_pretest(admin), "finished")
        assert admin(f"POST {path}/pause")["progress"]["tokens"] > 0
    admin(f"POST {path}/cancel")


def test_a_finished_result_stays_while_a_branch_plays_and_takes_the_events(admin, model):
    path = admin.finished()
    before, report = admin.actions(path), admin(f"GET {path}/report")
    with holding(model, 3) as (reached, _):
        admin(f"POST {path}/branches", STRIKE)
        assert reached()
        admin(f"POST {path}/branches", STRIKE | {"variant": "apology"}, status=400)
        assert admin(f"GET {path}/report") == report
        assert admin.request(f"GET {path}/briefing/docx").is_success
        admin(f"POST {path}/injections", NEWS | {"variant": "apology"}, status=409)
        admin(f"POST {path}/injections", NEWS)
    admin.until(path, "finished")
    after = admin.actions(path)
    assert [action for action in after if action["variant"] != "strike"] == before
    assert [a["variant"] for a in after if a["text"] == NEWS["event"]["news"]] == ["strike"]


def test_a_review_adds_and_removes_stakeholders_and_refuses_a_stale_edit(admin):
    def names():
        admin.until(path, "review")
        return [a["name"] for a in admin(f"GET {path}/agents")["items"] if a["stakeholder"]]

    path = admin.started(review=True)
    before, revision = names(), admin(f"GET {path}/outline")["segments_revision"]
    admin(f"DELETE {path}/stakeholders", name="Harbor Transit", status=400)
    admin(f"DELETE {path}/stakeholders", name=before[1])
    assert names() == [before[0], *before[2:]]
    admin(f"PATCH {path}/agents/1", {"goal": "Win."}, name=before[1], status=409)
    admin(f"POST {path}/stakeholders", {"name": "José Díaz", "bio": "You sell tickets."})
    assert set(names()) == {*before, "José Díaz"} - {before[1]}
    assert admin(f"GET {path}/agents", search="diaz jose")["total"] == 1

    admin(f"PUT {path}/segments", {"segments": [{"name": "Anglers"}]})
    names()
    admin(
        f"PUT {path}/segments", {"segments": [{"name": "Sailors"}]}, revision=revision, status=409
    )
    assert admin(f"GET {path}/segments")["segments"][0]["ages"] == [18, 80]

    admin(f"POST {path}/injections", NEWS)
    [pending] = admin(f"GET {path}/injections")
    assert admin(f"DELETE {path}/injections/{pending['id']}") == []
    admin(f"POST {path}/resume")
    admin.until(path, "finished")
    assert "news" not in {action["origin"] for action in admin.actions(path)}


def test_a_stale_list_of_shares_gives_nobody_access_back(admin):
    path = admin.draft(question="Is the Öresund crossing too dear?")
    for name in ("Ana", "Ben"):
        admin.colleague(name, "viewer")
    stale = admin(f"PUT {path}/shares", {"names": ["ana"]})["shares_revision"]
    admin(f"PUT {path}/shares", {"names": []}, revision=stale)
    admin(f"PUT {path}/shares", {"names": ["ana", "ben"]}, revision=stale, status=409)

    assert admin("GET /studies", search="DEAR oresund")["total"] == 1
    [deed, *_] = admin("GET /audit", match="Crossing SHARED")["items"]
    assert deed["title"] == "Is the Öresund crossing too dear?"


def test_a_download_takes_its_questions_its_log_and_its_cancellation_along(admin, model):
    with holding(model, 25) as (reached, _):
        path = admin.started()
        assert reached()
        admin(f"POST {path}/cancel")
    once = {"Idempotency-Key": "one"}
    admin(f"POST {path}/questions/poll", {"text": "Will you pay?"}, headers=once)
    admin(f"POST {path}/questions/poll", {"text": "Will you walk?"}, headers=once, status=409)
    wait_until(lambda: admin(f"GET {path}/questions/poll")["items"][0]["answer"], every=0.2)
    archive = admin.request(f"GET {path}/download").content
    copy = f"/studies/{admin('POST /imports', content=archive)['id']}"

    def kept(path):
        study = admin(f"GET {path}")
        log = admin.request(f"GET {path}/events").text.count("event: notice")
        answers = [each["answer"] for each in admin(f"GET {path}/questions/poll")["items"]]
        return study["state"], study["progress"]["tokens"] > 0, log, answers

    wait_until(lambda: admin(f"GET {copy}")["state"] == "cancelled")
    assert kept(copy) == kept(path)
    assert admin(f"GET {copy}")["title"] != admin(f"GET {path}")["title"]
    admin(f"POST {copy}/resume", status=409)


def test_a_verdict_stays_while_a_new_version_is_read_and_comes_back_if_that_is_cancelled(
    admin, model, monkeypatch
):
    admin.until(path := started_pretest(admin), "finished")
    before, reading, release = admin(f"GET {path}/pretest"), threading.Event(), threading.Event()
    monkeypatch.setattr(model, "delay", lambda call: (reading.set(), release.wait(60), 0)[-1])
    admin(f"POST {path}/pretest/drafts", {"name": "plain", "text": "Fares go up."})
    assert reading.wait(60)
    assert admin(f"GET {path}/pretest") == before
    assert admin.request(f"GET {path}/briefing/docx").is_success
    admin(f"POST {path}/cancel")
    release.set()
    admin.until(path, "finished")
    assert admin(f"GET {path}/pretest") == before
    admin(f"POST {path}/pretest/drafts", {"name": "plain", "text": "Fares rise."})
    admin.until(path, "finished")
    assert "plain" in admin(f"GET {path}/pretest")["ranking"]


def test_a_memo_is_never_given_by_guesswork_or_left_public_under_another_name(admin):
    path = admin.draft()
    drafted = admin(
        f"PUT {path}/upload", content=b"We court Wexcombe.", name="a.md", role="private"
    )
    assert drafted["study"]["documents"][-1]["private"] == ["Harbor Transit"]
    copied = admin(f"PUT {path}/upload", content=b"We court Wexcombe.", name="b.md", role="public")
    assert copied["problem"].startswith("b.md is public, and has the same text as a.md")
    changes = {"variant/0/text": "No.", "variant/0/author": "The Riders Union"}
    drafted = admin(f"PATCH {path}/draft", {"changes": changes, "seen": {}, "typist": "a"})
    assert drafted["problem"] == "Say who knows a.md, which is private."

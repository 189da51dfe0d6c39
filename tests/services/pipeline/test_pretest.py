"""`greenroom pretest`, and the pretest that a study with drafts begins with."""

import csv
import json
from collections import Counter

import pytest

from greenroom.study import Study, pretest
from tests.support import scripts
from tests.support.command import EXAMPLE, environment, exported, free_port
from tests.support.model_server import Raw
from tests.support.pretest import KIND, OPENING, PRETEST, RUDE, moved, write_drafts
from tests.support.recovery import is_journalled, requests

MEASURES = ["support", "trust", "belief", "anger", "action"]


@pytest.fixture(autouse=True)
def _drafts(tmp_path, server):
    write_drafts(tmp_path, third="Yarrow: it is what it is.")
    server.script["reaction"] = moved()


def result(greenroom, *arguments, **settings):
    return json.loads(greenroom(*arguments, "--json", **settings).stdout)


def readings(server):
    return list(filter(is_journalled, server.asked(*scripts.REACTIONS, "comment")))


@pytest.mark.parametrize("command", [("pretest", "kind.md", "rude.md"), ("run", "study.yaml")])
def test_a_small_model_on_a_server_gets_its_own_tiers_readers(greenroom, server, tmp_path, command):
    (tmp_path / "study.yaml").write_text(
        "pretest_only: true\nvariants: {a: {announcement: kind.md}}"
    )
    server.context = 4096
    (tmp_path / "kind.md").write_text(f"{KIND} Café crème, à côté.", "windows-1252")
    output = greenroom(*command, "--out", "out", "--json")
    assert json.loads(output.stdout)["people"] == 6
    assert "Estimate (compact tier)" in output.stderr
    assert output.stderr.count("kind.md is read as") == 1
    assert len((tmp_path / "out/cast.csv").read_text().splitlines()) == 1 + 6


def test_everyone_reads_each_draft_and_none_separately_with_no_graph(greenroom, server, tmp_path):
    server.script["reaction_anger"] = moved(kind=0.1, rude=0.9)
    nowhere = f"127.0.0.1:{free_port()}"
    away = {"graph_url": f"redis://{nowhere}", "embed_url": f"http://{nowhere}/v1"}
    found = result(greenroom, *PRETEST, **away)
    assert (found["winner"], found["ranking"]) == ("kind", ["kind", "rude"])
    assert list(found["drafts"]["kind"]) == MEASURES
    assert [(d["support"], d["anger"]) for d in found["drafts"].values()] == [(70, 10), (30, 90)]
    overall = {
        (d["draft"], d["against"]): d["difference"]
        for d in found["differences"]
        if (d["segment"], d["measure"]) == (None, "support")
    }
    assert overall == {("kind", None): 20, ("rude", None): -20, ("kind", "rude"): 40}
    assert len(found["segments"]) == 4
    assert "no record on real experiments" in found["verdict"]

    support = [call for call in readings(server) if call.purpose == "reaction"]
    read = Counter((KIND in call.system, RUDE in call.system) for call in support)
    assert read == dict.fromkeys([(False, False), (True, False), (False, True)], 12 * 4)
    assert len({tuple(call.fields["answer"]["enum"]) for call in support}) == 4
    assert not any(OPENING in call.user for call in readings(server))
    assert not server.embedded
    for comment in found["comments"]:
        assert comment["sentence"] in (tmp_path / f"{comment['draft']}.md").read_text()
    assert len(found["comments"]) == 2 * 12
    assert "“kind” is the best draft." in (tmp_path / "pretest/report.html").read_text()


def test_the_verdict_says_when_the_winner_loses_a_segment(greenroom, server):
    def reply(call):
        return (moved(kind=0.4, rude=0.5) if "students" in call.user.lower() else moved())(call)

    server.script["reaction"] = reply
    said = greenroom(*PRETEST).stdout
    assert "“kind” wins overall, but among Students, “rude” has 10 points more support" in said


def test_one_draft_is_set_against_reading_nothing(greenroom):
    found = result(greenroom, "pretest", "rude.md", "--people", 6, "--out", "pretest")
    assert (found["winner"], found["ranking"]) == (None, ["rude"])
    assert "“rude” lowers support." in found["verdict"]


def test_twins_are_paid_for_once_and_neither_wins(greenroom, server, tmp_path):
    write_drafts(tmp_path, rude=KIND)
    assert "no clear difference between “rude” and “kind”" in greenroom(*PRETEST).stdout
    assert max(requests(server).values()) == 1


def test_readers_know_the_background_and_never_a_private_document(greenroom, server, tmp_path):
    (tmp_path / "memo.md").write_text("A second rise follows at Wexcombe.")
    greenroom(*PRETEST, "--background", EXAMPLE, "--private", "memo.md")
    assert all("312 sailings" in call.system for call in readings(server))
    assert {call.purpose for call in server.calls if "Wexcombe" in call.prompt} == {"segment_polls"}
    assert "Wexcombe" not in (tmp_path / "pretest/report.html").read_text()


def test_a_study_file_stands_for_the_drafts(greenroom, tmp_path):
    (tmp_path / "study.yaml").write_text(
        "people: 5\nvariants: {a: {announcement: rude.md}, b: {announcement: kind.md}}"
    )
    found = result(greenroom, "pretest", "study.yaml", "--out", "pretest")
    assert (found["winner"], found["people"]) == ("b", 5)


def test_a_later_draft_is_read_by_the_same_people_and_only_it_is_paid_for(
    greenroom, server, tmp_path
):
    first = result(greenroom, *PRETEST)
    people = {call.speaker for call in readings(server)}
    server.calls.clear()
    later = result(greenroom, "pretest", "third.md", "--out", "pretest")
    assert later["ranking"] == ["kind", "third", "rude"]
    assert later["drafts"]["kind"] == first["drafts"]["kind"]
    paid = [call for call in server.calls if call.purpose != "canary"]
    assert all("Yarrow" in call.system for call in paid)
    assert {call.speaker for call in paid} == people

    write_drafts(tmp_path, third="It has changed.")
    again = ("pretest", "third.md", "--out", "pretest")
    assert "another name" in greenroom(*again, status=2).stderr
    assert "differs in its people" in greenroom(*again, "--people", 20, status=2).stderr
    assert exported(tmp_path / "pretest", "summary")["ranking"] == later["ranking"]


def test_a_paused_pretest_resumes_to_the_result_of_an_unbroken_one(greenroom, server):
    server.script["reaction"] = scripts.reaction
    whole = result(greenroom, *PRETEST[:-1], "whole")
    asked = len(readings(server))
    server.calls.clear()
    greenroom(*PRETEST, "--token-budget", 30_000, status=1, llm_concurrency=2)
    assert 0 < len(readings(server)) < asked
    assert "resume it first" in greenroom("export", "pretest", status=2).stderr
    assert result(greenroom, "resume", "pretest", "--token-budget", 10**7) == whole
    assert len(readings(server)) == asked


def test_a_model_that_fails_the_gate_gives_readings_but_no_winner(greenroom, server, tmp_path):
    (tmp_path / "cases.yaml").write_text(
        "cases: [{kind: padding, author: A, proposition: It is., reader: Anyone., "
        "better: Gatefool, worse: Gatewise}]"
    )
    found = result(greenroom, *PRETEST, reader_cases="cases.yaml")
    assert (found["winner"], found["drafts"]["kind"]["support"]) == (None, 70)
    assert "preferred padding to substance in 1 of 1 cases" in found["verdict"]
    server.calls.clear()
    greenroom(*PRETEST[:-1], "second", reader_cases="cases.yaml")
    assert not any("Gatewise" in call.prompt for call in server.calls)


def test_a_model_that_likes_length_fails_the_shipped_cases(greenroom, server):
    server.script["reaction"] = lambda call: scripts.at_level(call, len(call.system) / 1500)
    found = result(greenroom, *PRETEST, reader_cases=None)
    assert not found["models"][0]["passed_gate"]
    assert "insult in 3 of 3 cases and preferred padding" in found["verdict"]


def test_readers_with_no_usable_reply_are_counted_and_never_filled_in(greenroom, server):
    lost, most = {}, 3

    def reply(call):
        if KIND in call.system and "students" in call.user.lower() and len(lost) < 3:
            lost.setdefault(call.speaker, len(lost))
        return (
            Raw("") if KIND in call.system and lost.get(call.speaker, 9) < most else moved()(call)
        )

    server.script["reaction"] = reply
    assert "3 of 12 agents gave no usable" in greenroom(*PRETEST, status=1).stderr
    most = 1
    found = result(greenroom, "resume", "pretest")
    assert (found["people"], found["missing"]) == (11, 1)


def test_it_answers_ask_interview_poll_and_export(greenroom, server, tmp_path):
    reader = result(greenroom, *PRETEST)["comments"][0]["agent"]
    server.calls.clear()
    greenroom("interview", "pretest", reader, "Why?", "--variant", "kind")
    greenroom("poll", "pretest", "Will you pay?", "--variant", "kind")
    asked = server.asked("interview", "closed_question")
    assert len(asked) == 1 + 12
    assert all(KIND in call.system and RUDE not in call.prompt for call in asked)
    assert result(greenroom, "ask", "pretest", "Who objects?")["answers"][0]["points"]
    greenroom("export", "pretest", llm_url=None)
    with (tmp_path / "pretest/export/first_reactions.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert Counter((row["draft"], row["support"]) for row in rows) == {
        ("", "0.5"): 48,
        ("kind", "0.7"): 48,
        ("rude", "0.3"): 48,
    }
    report = (tmp_path / "pretest/report.md").read_text()
    (tmp_path / "pretest/report.md").unlink()
    greenroom("report", "pretest", llm_url=None)
    assert (tmp_path / "pretest/report.md").read_text() == report
    assert greenroom("status", "pretest").stdout.startswith("Finished")


@pytest.mark.parametrize(
    "arguments",
    [
        ("diary", "pretest", "Anyone"),
        ("branch", "pretest", "--at", 1, "--event", "News."),
        ("resume", "pretest", "--replicates", 3),
    ],
)
def test_what_needs_a_debate_says_so(greenroom, arguments):
    greenroom("pretest", "kind.md", "--people", 2, "--out", "pretest")
    assert "pretest" in greenroom(*arguments, status=2).stderr


def test_too_many_drafts_are_refused_before_any_call(greenroom, server, tmp_path):
    write_drafts(tmp_path, **(more := {f"draft{n}": f"Ending {n}." for n in range(21)}))
    files = [f"{name}.md" for name in more]
    assert "20" in greenroom("pretest", *files, "--out", "pretest", status=2).stderr
    assert not server.calls


def test_the_estimate_counts_its_calls(greenroom, server):
    estimated = result(greenroom, *PRETEST, "--dry-run")["stages"]
    assert not server.calls
    greenroom(*PRETEST)
    [first] = [stage for stage in estimated if stage["stage"] == "First reactions"]
    assert first["calls"] == len(readings(server))


def test_from_python(greenroom, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", environment(**greenroom.settings))
    assert pretest("rude.md", "kind.md", out="pretest", people=6).winner == "kind"
    with Study("pretest") as study:
        assert study.pretest().drafts["kind"]["support"] == pytest.approx(70)
        assert study.comparison() is None


@pytest.mark.parametrize(("kind", "upheld"), [(0.9, True), (0.1, False)])
def test_a_study_gives_its_verdict_first_and_says_whether_the_debate_upheld_it(
    greenroom, server, tmp_path, kind, upheld
):
    server.script["poll"] = moved(kind=kind, rude=0.5)
    drafts = ("--draft", "rude.md", "--draft", "kind.md")
    said = greenroom("run", EXAMPLE, *drafts, "--agents", 8, "--rounds", 1, "--out", "study").stderr
    assert "First reaction: “kind” is the best draft." in said
    purposes = [call.purpose for call in server.calls]
    assert "reaction" not in purposes[purposes.index("turn") :]
    assert exported(tmp_path / "study", "summary")["pretest"]["upheld"] is upheld
    verdict = "The debate upheld it." if upheld else "The debate did not uphold it."
    assert verdict in (tmp_path / "study/report.md").read_text()


def test_a_debate_that_decides_no_more_than_the_pretest_says_so(greenroom, server, tmp_path):
    server.script["reaction"] = moved(kind=0.5, rude=0.5)
    drafts = ("--draft", "rude.md", "--draft", "kind.md")
    greenroom("run", EXAMPLE, *drafts, "--agents", 8, "--rounds", 1, "--out", "study")
    assert "showed no clear difference either" in (tmp_path / "study/report.md").read_text()

"""The society's settings, through the command."""

import csv
import json
import re
import shutil
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.support.command import EXAMPLE, ROOT, actions, exported, scripted, wait_until
from tests.support.model_server import ModelServer
from tests.support.scripts import ANALYST

STUDY = f"""
documents: {EXAMPLE}
platforms: [microblog, forum, square, backchannel]
agents: 14
rounds: 6
block: [tides rent, boats fares, wages tides]
clock: {{minutes_per_round: 240}}
opening_posts: [{{text: Nobody asked us., platform: forum}}]
events:
  - {{round: 2, rumour: The boats are sold., to: best connected, count: 2}}
  - {{round: 3, news: The vote is put off.}}
models: {{turns: small, report: other}}
cast:
  stakeholders:
    Harbor Transit: {{secrets: We are broke., model: other}}
"""


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("society")
    (folder / "study.yaml").write_text(STUDY)
    with ModelServer() as server, ModelServer() as second:
        second.models = ["small", "other"]
        greenroom = scripted(folder, server)
        greenroom.settings["llm_url"] = f"{server.url},{second.url}"
        log = greenroom("run", "study.yaml", "--out", "study").stderr
        calls, study = server.calls + second.calls, folder / "study"
        yield SimpleNamespace(
            study=study, greenroom=greenroom, servers=(server, second), calls=calls, log=log
        )


def test_each_stage_and_agent_gets_its_own_model_on_whichever_server_has_it(done):
    def models(*purposes, harbor=False):
        own = ("turn", "poll", "goal")
        calls = [
            c for c in done.calls if (c.purpose in own and c.speaker == "Harbor Transit") is harbor
        ]
        return {call.body["model"] for call in calls if call.purpose in purposes}

    assert models("canary") == {"scripted", "small", "other"}
    assert models("entities", "life", "poll", "goal") == {"scripted"}
    assert models("turn") == {"small"}
    assert (
        models("outline", "analyst_step", "analyst_draft")
        == models("turn", "poll", "goal", harbor=True)
        == {"other"}
    )


def test_the_summary_has_the_measures_and_its_counts_equal_the_actions(done):
    [run], taken = exported(done.study, "summary")["runs"], actions(done.study)
    measures = run["measures"]
    assert {a["platform"] for a in taken} == {"microblog", "forum", "square", "backchannel"}
    for measured in measures["rounds"]:
        now = [a for a in taken if a["round"] == measured["round"] and a["origin"] == "agent"]
        turns = [a for a in now if a["action"] != "disclose"]
        assert measured["turns"] == sum(s["turns"] for s in measured["segments"].values())
        assert (measured["turns"], measured["posts"]) == (
            len(turns),
            sum(bool(a["post"]) for a in turns),
        )
    last = measures["rounds"][-1]
    assert sum(last["opinion"]["distribution"]) == len(measures["panel"]) == 14
    assert all(list(line) == ["0", "3", "6"] for line in measures["panel"].values())
    assert last["network"]["communities"] == len(measures["communities"]) > 1
    assert sum(measures["pagerank"].values()) == pytest.approx(1, abs=1e-4)
    roots = {a["post"] for a in taken if a["post"] and a["target"] is None}
    assert {cascade["post"] for cascade in measures["cascades"]} == roots
    [rumour] = (c for c in measures["cascades"] if c["origin"] == "rumour")
    assert rumour["reach"] == sum(rumour["reach_by_segment"].values()) >= 2


def test_withheld_posts_are_counted_and_shown_nowhere(done):
    withheld = [action for action in actions(done.study) if action["withheld"]]
    assert len(withheld) == exported(done.study, "summary")["runs"][0]["withheld"] > 0
    assert {(action["text"], action["post"]) for action in withheld} == {(None, None)}
    report = (done.study / "report.md").read_text()
    assert f"The block list stopped {len(withheld)} posts" in report
    assert "tides rent" not in report.partition("## Transcript")[2]
    assert done.log.count(": (withheld)") == len(withheld)


def test_a_diary_reads_as_text_and_as_json(done):
    asking = "diary", "study", "harbor transit", "--json"
    assert not any(e["reply"] for e in json.loads(done.greenroom(*asking).stdout)["entries"])
    entries = json.loads(done.greenroom(*asking, "--raw").stdout)["entries"]
    turns = [entry for entry in entries if entry["reason"]]
    mine = [a for a in actions(done.study) if a["agent"] == "Harbor Transit"]
    assert len(turns) == sum(action["action"] != "disclose" for action in mine) > 0
    text = done.greenroom("diary", "study", "Harbor Transit", "--raw").stdout
    assert all(f"Why: {t['reason']}" in text and t["reply"] in text for t in turns)
    assert "mean Harbor Transit" in done.greenroom("diary", "study", "Harbour", status=2).stderr


def test_a_diary_knows_a_stakeholder_by_the_study_files_name(greenroom, tmp_path):
    cast = "cast: {stakeholders: {Mayor Tobias Reed: {}}}"
    (tmp_path / "study.yaml").write_text(f"documents: {EXAMPLE}\nagents: 4\nrounds: 2\n{cast}")
    greenroom("run", "study.yaml", "--out", "study")
    given, found = (greenroom("diary", "study", n) for n in ("Mayor Tobias Reed", "Tobias Reed"))
    assert given.stdout == found.stdout


def fed_back(done, name):
    folder = done.study.parent
    for file in ("cast.csv", "ties.csv", "ontology.yaml"):
        shutil.copy(done.study / file, folder)
    files = "ontology: ontology.yaml\nnetwork: {edges: ties.csv}\ncast: {file: cast.csv}"
    (folder / name).write_text(STUDY.partition("cast:")[0].replace("agents: 14", "") + files)
    for server in done.servers:
        server.calls.clear()
    return folder


def test_the_cast_ties_and_ontology_fed_back_give_the_same_study_with_no_call_to_make_them(done):
    folder = fed_back(done, "again.yaml")
    done.greenroom("run", "again.yaml", "--out", "again", llm_concurrency=1)
    assert not done.servers[0].asked("ontology", "position", "stakeholder", "segments", "life")
    for file in ("cast.csv", "ties.csv", "ontology.yaml", "actions.jsonl"):
        assert (folder / "again" / file).read_bytes() == (done.study / file).read_bytes()


def test_edits_to_them_take_effect_and_cast_only_stops_there(done):
    folder = fed_back(done, "edited.yaml")
    (folder / "cast.csv").write_text("name,segment,stance\nAnn,Executor,for\nBob,Executor,\nCy,,\n")
    (folder / "ties.csv").write_text("source,target,strength\nann,Bob,0.9\n")
    (folder / "ontology.yaml").write_text("types: [{name: person, kind: person, speaks: no}]")
    yaml = (folder / "edited.yaml").read_text().replace("ties.csv}", "ties.csv, mutual: yes}")
    (folder / "edited.yaml").write_text(yaml)
    done.greenroom("run", "edited.yaml", "--out", "edited", "--cast-only")

    def rows(name):
        return list(csv.DictReader((folder / "edited" / name).read_text("utf-8-sig").splitlines()))

    cast = rows("cast.csv")
    assert [(r["name"], r["segment"]) for r in cast[-3:]] == [
        ("Ann", "Executor"),
        ("Bob", "Executor"),
        ("Cy", "Public"),
    ]
    assert {row["institution"] for row in cast[:-3]} == {"yes"}
    public = {(r["source"], r["target"]) for r in rows("ties.csv") if r["strength"] == "0.9"}
    assert public == {("Ann", "Bob"), ("Bob", "Ann")}
    assert not any(server.asked("turn", "poll") for server in done.servers)


def test_an_open_question_has_no_polls_and_is_answered_from_the_events(greenroom, server, tmp_path):
    greenroom("run", ROOT / "examples/the-bell.yaml", "--out", "study")
    assert not server.asked("proposition", "position", "poll")
    assert any("Question: How does the story end?" in c.user for c in server.asked("analyst_draft"))
    assert not any("story end" in c.prompt for c in server.calls if c.purpose not in ANALYST)
    assert {c.speaker for c in server.calls if "boathouse" in c.prompt} == {"Edmund Vale"}
    assert server.asked("goal")
    assert not any("secret" in c.user for c in server.asked("goal"))
    report = (tmp_path / "study/report.md").read_text()
    assert all(part in report for part in ("They keep coming", "## Day by day", "## Private m"))
    assert "support" not in report.lower()


ITALIAN = (
    "Da marzo la Laguna Transit aumenterà il prezzo del biglietto per comprare nuovi traghetti. "
    "Marta Bianchi, che guida il comitato dei pendolari, dice che le famiglie non possono pagare."
)


@pytest.mark.parametrize(("key", "language"), [("", "Italian"), ("language: de", "German")])
def test_agents_write_in_the_documents_language_unless_told_otherwise(
    done, greenroom, server, tmp_path, key, language
):
    (tmp_path / "nota.txt").write_text(ITALIAN)
    (tmp_path / "study.yaml").write_text(f"documents: nota.txt\nagents: 4\nrounds: 1\n{key}")
    greenroom("run", "study.yaml", "--out", "study")
    calls = server.asked("turn", "life", "stakeholder")
    assert {f"write in {language}." in call.system for call in calls} == {True}
    assert not any("write in" in call.system for call in done.calls if call.purpose == "turn")


@pytest.mark.slow
def test_an_injected_event_reaches_every_replicate_of_its_variant_and_forks_those_past_it(
    greenroom, server, tmp_path
):
    study = f"documents: {EXAMPLE}\nagents: 6\nrounds: 4\nreplicates: 2\n"
    study += "cast: {stakeholders: {Harbor Transit: {}}}\n"
    statement, news = "{round: 2, author: Harbor Transit, text: No rise.}", "{round: 1, news: Fog.}"
    variants = "variants: {{a: , b: {{events: [{{round: 3, news: Calm.}}]}}, c: {{events: [{}]}}}}"
    (tmp_path / "plain.yaml").write_text(study + variants.format(""))
    (tmp_path / "planned.yaml").write_text(f"{study}{variants.format(news)}\nevents: [{statement}]")
    greenroom("run", "planned.yaml", "--out", "planned")
    server.calls.clear()

    def query(sql):
        with closing(sqlite3.connect(tmp_path / "live/study.db")) as journal:
            return journal.execute(sql).fetchall()

    # Held up where both runs of a have ended, those of b are in round 3, and c has not begun.
    release = threading.Event()
    server.delay = lambda call: "Calm." in call.system and release.wait(120) and 0
    with greenroom.start("run", "plain.yaml", "--out", "live") as process:
        try:
            wait_until(lambda: sum("Calm." in call.system for call in server.calls) > 0)
            wait_until(lambda: len(query("SELECT 1 FROM runs")) == 4)
            assert greenroom("status", "live").stdout.startswith("Running")
            assert "Another Greenroom" in greenroom("resume", "live", status=2).stderr
            wrong = "{round: 2, author: Harbour, text: x}"
            assert (
                "mean Harbor Tr" in greenroom("inject", "live", "--event", wrong, status=2).stderr
            )
            answer = greenroom("inject", "live", "--event", statement).stdout
            assert re.findall(r": (\d)", answer) == ["6", "4"]
            answer = greenroom(
                "inject", "live", "--variant", "c", "--at", 1, "--event", "Fog."
            ).stdout
            assert re.findall(r": (\d)", answer) == ["2", "0"]
            assert len(query("SELECT * FROM injections")) == 2
            release.set()
            process.communicate()
        finally:
            release.set()
            process.kill()
    assert process.returncode == 0
    assert actions(tmp_path / "live") == actions(tmp_path / "planned")
    forks = "SELECT variant, replicate FROM runs WHERE fork_round = 2 ORDER BY 1, 2"
    assert query(forks) == [("a", 1), ("a", 2), ("b", 1), ("b", 2)]
    assert len({str(call.body) for call in server.asked("turn")}) == len(server.asked("turn"))
    assert "not running" in greenroom("inject", "live", "--event", statement, status=2).stderr


def test_a_run_in_which_nobody_wakes_is_warned_of(greenroom, tmp_path):
    clock = f"clock: {{hourly_activity: {[0] * 23 + [1]}}}"
    (tmp_path / "study.yaml").write_text(f"documents: {EXAMPLE}\nagents: 4\nrounds: 2\n{clock}")
    assert "nobody woke in this run" in greenroom("run", "study.yaml", "--out", "study").stderr

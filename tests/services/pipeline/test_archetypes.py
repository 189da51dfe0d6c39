"""A study in which the model plays archetypes, through the command."""

import csv
import json
import re
import shutil
from types import SimpleNamespace

import pytest

from greenroom._results.shareable import write_shareable
from greenroom.study import Study
from greenroom_adapters.store.opening import open_study
from tests.support import scripts, swaying
from tests.support.command import EXAMPLE, exported, scripted
from tests.support.model_server import ModelServer

PEOPLE, ARCHETYPES, PLAYED = 1500, 30, 39


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def done(tmp_path_factory, graph_url):
    folder = tmp_path_factory.mktemp("archetypes")
    with ModelServer() as server:
        server.script |= swaying.SCRIPT
        greenroom = scripted(folder, server, graph_url=graph_url)
        study = swaying.study(folder, PEOPLE, 3, 6, replicates=2)
        said = greenroom("run", study, "--archetypes", ARCHETYPES, "--out", "study")
        summary = exported(folder / "study", "summary")
        yield SimpleNamespace(
            study=folder / "study",
            greenroom=greenroom,
            server=server,
            said=said,
            summary=summary,
            turns=len(server.asked("turn")),
        )


def test_only_the_archetypes_and_the_audit_are_played_and_every_output_says_so(done):
    count = done.summary["population"]
    assert (count["archetypes"], count["audit"], count["played"]) == (ARCHETYPES, 6, PLAYED)
    assert count["everyone"] == PEOPLE + 3
    assert done.turns <= 4 * 3 * PLAYED
    assert len(rows(done.study / "followers.csv")) == PEOPLE + 3 - PLAYED
    assert len(rows(done.study / "played.csv")) == PLAYED
    assert not (done.study / "cast.csv").exists()
    done.greenroom("export", done.study)
    files = ("report.md", "export/transcript.txt", "export/network.graphml")
    files += ("opinion.svg", "network.svg")
    for text in (done.said.stdout, *((done.study / name).read_text() for name in files)):
        assert "The model played 39 of 1,503 agents" in text
    for table in (done.study / "export").glob("*.csv"):
        assert {(r["agents_played"], r["agents_in_all"]) for r in rows(table)} == {("39", "1503")}


def test_reach_and_opinion_cover_everyone(done):
    apology = next(run for run in done.summary["runs"] if run["variant"] == "apology")
    [statement] = [c for c in apology["measures"]["cascades"] if c["origin"] == "statement"]
    assert PEOPLE / 2 < statement["reach"] == sum(statement["reach_by_segment"].values()) < PEOPLE
    given = rows(done.study.parent / "public.csv")
    start = sum(int(re.search(r"\d+", row["reason"])[0]) for row in given) / PEOPLE / 100
    assert apology["polls"][0]["support"]["public"] == pytest.approx(start, abs=0.03)
    done.greenroom("export", done.study, "--format", "csv")
    sizes = {r["segment"]: int(r["people"]) for r in rows(done.study / "export/population.csv")}
    assert sizes == {name: sum(r["segment"] == name for r in given) for name in swaying.SEGMENTS}
    comparison = done.summary["comparison"]
    assert comparison["ranking"][0] == "apology"
    assert comparison["differences"][0]["difference"] == pytest.approx(10, abs=4)


def test_the_report_gives_the_audits_gap(done):
    gap = done.summary["population"]["audit_gaps"]["support"]
    assert gap["people"] == 6
    assert abs(gap["mean"]) < gap["mean_absolute"] < 15
    assert f"{gap['mean_absolute']:.1f} points on average" in (done.study / "report.md").read_text()


def test_a_follower_is_interviewed_from_its_own_history(done):
    followers = rows(done.study / "followers.csv")
    alike = [row["name"] for row in followers if row["archetype"] == followers[0]["archetype"]][:4]

    def memories(name, *when):
        done.greenroom("interview", done.study, name, "What have you read?", *when)
        prompt = done.server.asked("interview")[-1].user
        assert name in prompt
        return frozenset(re.findall(r"\(you saw\).*", prompt))

    seen = [memories(name) for name in alike]
    assert len(set(filter(None, seen))) >= 3
    assert memories(alike[0]) == seen[0]
    assert memories(alike[0], "--round", 0) == set()


def test_a_polls_sample_is_drawn_from_everyone(done):
    options = "--sample", 60, "--segment", "Traders", "--json"
    poll = json.loads(done.greenroom("poll", done.study, "Will you pay?", *options).stdout)
    followers = {row["name"] for row in rows(done.study / "followers.csv")}
    assert {response["segment"] for response in poll["responses"]} == {"Traders"}
    assert len({response["agent"] for response in poll["responses"]} & followers) > 50


def test_a_branch_shares_its_followers_past_and_leaves_the_other_runs_alone(done, tmp_path):
    shutil.copytree(done.study, copy := tmp_path / "copy")
    done.greenroom("branch", copy, "--at", 3, "--event", "A boat has sunk.", "--name", "sunk")
    runs = exported(copy, "summary")["runs"]
    assert runs[:4] == done.summary["runs"]

    def before_it(run):
        found = (c for c in run["measures"]["cascades"] if c["round"] < 2)
        return {c["post"]: c["reach_by_round"].get("2") for c in found}

    assert before_it(runs[4]) == before_it(runs[0]) != before_it(runs[1])
    assert runs[4]["measures"]["cascades"] != runs[0]["measures"]["cascades"]


def test_a_paused_study_resumes_to_the_same_result(done, tmp_path):
    budget = done.summary["usage"]["prompt_tokens"] // 2
    study, out = done.study.parent / "study.yaml", tmp_path / "study"
    options = "--archetypes", ARCHETYPES, "--token-budget", budget, "--out", out
    done.greenroom("run", study, *options, status=1)
    done.greenroom("resume", out, "--token-budget", 10**9)
    assert exported(out, "summary")["runs"] == done.summary["runs"]


def test_a_copy_to_send_on_keeps_the_whole_population(done, tmp_path):
    with open_study(done.study, reading=True) as store:
        write_shareable(store, tmp_path / "copy")
    with Study(done.study) as whole, Study(tmp_path / "copy") as copy:
        assert copy.comparison() == whole.comparison()
    with open_study(tmp_path / "copy", reading=True) as store:
        assert len(store.population()) == PEOPLE + 3


@pytest.mark.parametrize(
    "keys",
    [
        "platforms: [square, backchannel]\nopen_question: true\nquestion: What now?",
        "network: {shape: scale_free, exposure: linear_threshold}\nopening_posts: [{text: Hm.}]",
    ],
)
def test_a_drawn_public_follows_under_other_rules(greenroom, server, tmp_path, keys):
    server.script["turn"] = lambda call: scripts.turn(call, prefer=["post"])
    (tmp_path / "study.yaml").write_text(f"documents: [{EXAMPLE}]\nagents: 900\nrounds: 3\n{keys}")
    greenroom("run", "study.yaml", "--archetypes", 10, "--out", "study")
    [run] = exported(tmp_path / "study", "summary")["runs"]
    assert run["measures"]["cascades"][0]["reach"] > 100


def test_the_estimate_suggests_archetypes_for_a_study_too_large_to_play(greenroom):
    size = "--agents", 1_000_000, "--rounds", 24, "--dry-run"
    said = " ".join(greenroom("run", EXAMPLE, *size).stderr.split())
    calls = re.search(r"too large.* set to 400, it would take about ([\d,]+) calls", said)[1]
    costs = json.loads(greenroom("run", EXAMPLE, *size, "--archetypes", 400, "--json").stdout)
    assert costs["total"]["calls"] == int(calls.replace(",", "")) < 25_000
    assert "too large" not in greenroom("run", EXAMPLE, "--dry-run").stderr


def test_archetypes_with_nobody_to_stand_for_are_refused(greenroom):
    said = greenroom("run", EXAMPLE, "--archetypes", 30, "--out", "study", status=2).stderr
    assert "30 archetypes are to stand for 24 agents" in said

"""However a study is broken off, it goes on to the same outcome and pays for nothing twice."""

import json
import shutil
import signal

import psutil
import pytest
import redis

from tests.support.command import actions, exported
from tests.support.recovery import ended, midway, outcome, requests, run_arguments

AT_ONCE = 4


@pytest.fixture
def run(tmp_path, greenroom):
    greenroom.settings["llm_concurrency"] = AT_ONCE
    return run_arguments(tmp_path)


def status(greenroom):
    return json.loads(greenroom("status", "study", "--json").stdout)


def repeats(server, unbroken):
    assert set(requests(server)) == set(unbroken.requests)
    return requests(server).total() - len(unbroken.requests)


def test_no_request_is_sent_twice_in_an_unbroken_study(unbroken):
    assert set(unbroken.requests.values()) == {1}


@pytest.mark.parametrize(
    ("sent", "code", "state"), [(signal.SIGKILL, -9, "stopped"), (signal.SIGINT, 130, "paused")]
)
def test_a_study_that_is_ended_resumes(
    greenroom, server, tmp_path, run, unbroken, sent, code, state
):
    with midway(greenroom, server, *run) as (process, _):
        assert status(greenroom)["state"] == "running"
        assert "Another Greenroom process" in greenroom("resume", "study", status=2).stderr
        process.send_signal(sent)
        error = ended(process, code)
    assert ("greenroom resume study" in error) == (state == "paused")
    assert status(greenroom)["state"] == state
    assert 0 < status(greenroom)["rounds_played"] < 24
    greenroom("resume", "study")
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert 0 < repeats(server, unbroken) <= AT_ONCE
    assert status(greenroom)["state"] == "finished"


def test_a_model_outage_is_waited_out_in_plain_sight(greenroom, server, tmp_path, run, unbroken):
    with midway(greenroom, server, *run) as (process, release):
        server.outage = True
        release()
        assert "HTTP 503" in next(line for line in process.stderr if "Waiting for up to" in line)
        server.outage = False
        assert "answers again" in ended(process)
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert not exported(tmp_path / "study", "summary")["failures"]


def test_a_long_outage_pauses_the_study_which_can_go_on_elsewhere(
    greenroom, server, tmp_path, run, unbroken
):
    with midway(greenroom, server, *run, outage_seconds=0.5, graph_url=None) as (process, release):
        server.outage = True
        release()
        assert "greenroom resume study" in ended(process, 4)
    assert "Cannot reach" in status(greenroom)["reason"]
    server.outage = False
    server.models = ["another"]
    assert "was begun with scripted" in greenroom("resume", "study", status=2).stderr
    server.models = ["scripted"]
    shutil.copytree(tmp_path / "study", tmp_path / "copy", ignore=shutil.ignore_patterns("graph"))
    assert "rebuilt from the journal" in greenroom("resume", "copy", graph_url=None).stderr
    assert outcome(tmp_path / "copy") == unbroken.outcome


def test_a_falkordb_that_is_killed_costs_time_only(greenroom, server, tmp_path, run, unbroken):
    with midway(greenroom, server, *run, graph_url=None) as (process, release):
        children = psutil.Process(process.pid).children(recursive=True)
        falkordb = next(child for child in children if child.name() == "redis-server")
        (tether := falkordb.parent()).suspend()  # Or it may be back before the study notices.
        try:
            falkordb.kill()
            release()
            assert any("Cannot reach FalkorDB" in line for line in process.stderr)
        finally:
            tether.resume()
        ended(process)
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert repeats(server, unbroken) <= AT_ONCE


def test_graphs_that_vanish_are_rebuilt_from_the_journal(
    greenroom, server, tmp_path, run, unbroken, graph_url, database
):
    with (
        midway(greenroom, server, *run, graph_url=graph_url, keep_graphs=1) as (process, release),
        redis.from_url(graph_url) as falkordb,
    ):
        falkordb.flushall()
        release()
        assert "rebuilt from the journal" in ended(process)
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert repeats(server, unbroken) <= AT_ONCE
    graph = exported(tmp_path / "study", "summary")["graph"]["id"]
    greenroom("smoke", "--graph", graph, graph_url=graph_url)


def test_a_token_budget_pauses_the_study_and_wastes_no_reply(
    greenroom, server, tmp_path, run, unbroken
):
    assert "budget of 30,000" in greenroom(*run, "--token-budget", 30_000, status=1).stderr
    spent = status(greenroom)
    assert spent["state"] == "paused"
    assert 30_000 <= spent["tokens"] < 30_000 + AT_ONCE * 2000
    greenroom("resume", "study", "--token-budget", 10_000_000)
    assert outcome(tmp_path / "study") == unbroken.outcome
    assert repeats(server, unbroken) == 0


def test_a_branch_pays_only_for_the_rounds_that_differ(greenroom, server, tmp_path, unbroken):
    shutil.copytree(unbroken.study, tmp_path / "study")
    branch = ("branch", "study", "--at", 6, "--variant", "apology", "--name", "wreck", "--event")
    assert "Nobody in the cast" in greenroom(*branch, "{author: X, text: Hi}", status=2).stderr
    server.outage = True
    greenroom(*branch, "A boat has sunk.", status=4)
    assert status(greenroom)["state"] == "finished"
    server.outage = False
    greenroom(*branch, "A boat has sunk.")
    assert server.asked("turn")
    assert all("A boat has sunk." in call.system for call in server.asked("turn"))
    assert not set(requests(server)) & set(unbroken.requests)

    def of(variant, rounds):
        lines = actions(tmp_path / "study")
        return [
            a | {"variant": 0} for a in lines if a["variant"] == variant and a["round"] in rounds
        ]

    assert of("wreck", range(6)) == of("apology", range(6)) != of("silence", range(6))
    assert [a["replicate"] for a in of("wreck", [6]) if a["origin"] == "news"] == [1, 2]
    assert outcome(tmp_path / "study")[0].startswith(unbroken.outcome[0])
    assert "wreck" in (tmp_path / "study/report.md").read_text()
    assert "already has a variant" in greenroom(*branch, "Again.", status=2).stderr

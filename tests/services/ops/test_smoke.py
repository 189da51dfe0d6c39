import json
import re
import sys
from xml.etree import ElementTree

import pytest
import redis

from greenroom_adapters import loop
from tests.support.command import EXAMPLE, ROOT, free_port
from tests.support.model_server import Raw
from tests.support.scripts import SCRIPT, evenly, first_options

STEPS = [
    *("model", "context", "schema", "probabilities", "reader", "embeddings"),
    *("FalkorDB", "graph", "search", "Ray", "turn"),
]


def checks(result):
    return {check["name"]: check["ok"] for check in json.loads(result.stdout)["checks"]}


def only_the_person(call):
    return {"entities": [{"name": "Owen Brandt", "type": "person"}]}


def no_other_names(call):
    types = {name: s["enum"][-1] for name, s in call.fields["types"]["properties"].items()}
    return first_options(call.schema) | {"types": types}


@pytest.mark.slow
def test_a_working_stack_passes_and_is_left_clean(greenroom, server, graph_url, database, tmp_path):
    url, password = graph_url.replace(":hunter2@", ""), "hunter2"
    result = greenroom.apart("smoke", "--json", graph_url=url, graph_password=password)
    assert list(checks(result).items()) == [(name, True) for name in STEPS]
    assert server.asked("turn")
    assert loop.run(database.graphs()) == []
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["readers"]


@pytest.mark.slow
def test_one_failed_turn_is_reported_and_does_not_fail_it(greenroom, server):
    first, turn = {}, server.script["turn"]

    def the_first_agent_fails(call):
        agent = re.search(r"Resident \d+", call.user)[0]
        return Raw("{}") if first.setdefault("agent", agent) == agent else turn(call)

    server.script["turn"] = the_first_agent_fails
    assert "(1 turn failed first)" in greenroom.apart("smoke").stdout


def test_a_model_that_fails_the_reader_gate_is_reported_and_the_checks_go_on(greenroom, server):
    server.script["reaction"] = evenly
    server.script["entities"] = lambda call: {"entities": []}
    said = greenroom("smoke", status=3).stdout
    assert "DID NOT PASS, so it will name no winner" in said
    assert "FAILED graph" in said


@pytest.mark.parametrize(
    ("change", "failed", "remedy"),
    [
        ({"context": 1024}, "context", "--max-model-len"),
        ({"script": SCRIPT | {"canary": lambda call: Raw("BANANA")}}, "schema", "backend"),
        ({"logprobs": False}, "probabilities", "--max-logprobs"),
        ({"script": SCRIPT | {"entities": lambda call: {"entities": []}}}, "graph", "0 nodes"),
        (
            {"script": SCRIPT | {"entities": only_the_person, "relations": no_other_names}},
            "graph",
            "no edge",
        ),
    ],
)
def test_it_stops_at_the_first_failure(greenroom, server, tmp_path, change, failed, remedy):
    vars(server).update(change)
    result = greenroom("smoke", "--json", "--junit", "smoke.xml", status=3)
    passed, later = STEPS[: STEPS.index(failed)], STEPS[STEPS.index(failed) + 1 :]
    assert checks(result) == dict.fromkeys(passed, True) | {failed: False}
    assert json.loads(result.stdout)["not_reached"] == later
    cases = ElementTree.parse(tmp_path / "smoke.xml").findall("testsuite/testcase")
    assert [case.get("name") for case in cases if case.find("skipped") is not None] == later
    assert remedy in cases[len(passed)].findtext("failure")


def test_one_replica_that_is_down_fails_it(greenroom, server):
    down = f"http://127.0.0.1:{free_port()}/v1"
    result = greenroom("smoke", status=4, llm_url=f"{server.url},{down}")
    assert result.stdout.startswith(f"FAILED model: Cannot reach the model server at {down}")


@pytest.mark.parametrize(
    ("command", "wrong", "right", "remedy"),
    [
        ("CONFIG SET appendonly", "no", "yes", "--appendonly yes"),
        ("GRAPH.CONFIG SET TIMEOUT", 1000, 0, "TIMEOUT 0"),
    ],
)
def test_falkordb_as_its_image_starts_it_fails(greenroom, graph_url, command, wrong, right, remedy):
    with redis.from_url(graph_url) as client:
        client.execute_command(*command.split(), wrong)
        try:
            output = greenroom("smoke", status=3, graph_url=graph_url).stdout
        finally:
            client.execute_command(*command.split(), right)
    assert "FAILED FalkorDB" in output
    assert remedy in output


@pytest.mark.slow
def test_the_pytest_suite_stops_at_the_first_failure_too(greenroom, server):
    server.script["canary"] = lambda call: Raw("BANANA")
    greenroom.program = sys.executable
    suite = ROOT / "smoke_tests"
    output = greenroom("-m", "pytest", "-p", "no:cacheprovider", suite, status=1).stdout
    assert "1 failed, 2 passed" in output
    assert "ignored the JSON schema" in output


def test_a_graph_from_ingest_can_be_checked_later(greenroom, server, tmp_path):
    greenroom.settings["graph_url"] = None
    built = json.loads(greenroom("ingest", EXAMPLE, "--json").stdout)
    assert built["typed_nodes"] == built["nodes"] >= 8
    assert not server.asked("life", "turn")
    assert f"{built['nodes']} nodes" in greenroom("smoke", "--graph", built["graph"]).stdout
    elsewhere = greenroom("smoke", "--graph", built["graph"], status=2, home=tmp_path / "other")
    assert "has no graph" in elsewhere.stdout


def test_ingest_fails_the_gate_and_keeps_nothing(greenroom, server, graph_url, database):
    server.script["entities"] = lambda call: {"entities": []}
    assert "0 nodes" in greenroom("ingest", EXAMPLE, status=3, graph_url=graph_url).stderr
    assert loop.run(database.graphs()) == []


def test_an_empty_graph_fails_the_check(greenroom, graph_url, database):
    loop.run(database.write("hollow", "CREATE (:Episodic)"))
    result = greenroom("smoke", "--graph", "hollow", status=3, graph_url=graph_url)
    assert "The graph is empty" in result.stdout


def test_a_server_that_is_down_fails_it_at_once(greenroom, server):
    result = greenroom("smoke", "--json", "--server", f"http://127.0.0.1:{free_port()}", status=4)
    assert (checks(result), server.calls) == ({"server": False}, [])


def test_it_embeds_a_long_text(greenroom, server):
    server.script["entities"] = lambda call: {"entities": []}
    greenroom("smoke", status=3)
    assert max(map(len, server.embedded)) > 40_000

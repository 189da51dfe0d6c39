import json

import pytest

from greenroom_adapters import loop
from tests.support.command import EXAMPLE
from tests.support.model_server import Raw
from tests.support.scripts import first_options


def checks(result):
    return {check["name"]: check["ok"] for check in json.loads(result.stdout)["checks"]}


def only_the_person(call):
    return {"entities": [{"name": "Owen Brandt", "type": "person"}]}


def no_other_names(call):
    types = {name: s["enum"][-1] for name, s in call.fields["types"]["properties"].items()}
    return first_options(call.schema) | {"types": types}


def test_a_working_stack_passes_and_is_left_clean(greenroom, graph_url, database):
    passed = checks(greenroom("smoke", "--json", graph_url=graph_url))
    assert list(passed) == ["model", "schema", "probabilities", "embeddings", "FalkorDB", "graph"]
    assert all(passed.values())
    assert loop.run(database.graphs()) == []


@pytest.mark.parametrize(
    ("script", "failed"),
    [
        ({"canary": lambda call: Raw("BANANA")}, "schema"),
        ({"entities": lambda call: {"entities": []}}, "graph"),
        ({"entities": only_the_person, "relations": no_other_names}, "graph"),
    ],
)
def test_it_stops_at_the_first_failure(greenroom, server, script, failed):
    server.script |= script
    *before, last = checks(greenroom("smoke", "--json", status=3)).items()
    assert last == (failed, False)
    assert all(ok for _, ok in before)


def test_a_graph_from_ingest_can_be_checked_later(greenroom, server, tmp_path):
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

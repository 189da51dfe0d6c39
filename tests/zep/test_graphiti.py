"""What is particular to Graphiti's pipeline."""

import pytest

from tests.support.model_server import Raw
from tests.support.zep import add, edges, nodes, settled
from tests.zep.test_conformance import LEADS, set_ontology
from tests.zep.test_memory import reads


@pytest.fixture(scope="module")
def way():
    return "3.25, Graphiti"


def test_it_types_joins_and_supersedes_with_few_calls(zep, sdk, model, graph):
    set_ontology(zep, sdk, graph)
    [first] = add(zep, graph, LEADS, created_at="2020-01-01T00:00:00Z")
    model.calls.clear()
    add(zep, graph, "Elena Marsh now opposes Harbor Transit.", created_at="2024-01-01T00:00:00Z")
    assert {name: (node.labels, node.attributes) for name, node in nodes(zep, graph).items()} == {
        "Elena Marsh": (["Entity", "Official"], {"role": "chair"}),
        "Harbor Transit": (["Entity", "Company"], {}),
    }
    old = edges(zep, graph)[LEADS]
    assert (old.name, old.invalid_at[:4], old.episodes) == ("LEADS", "2024", [first.uuid_])
    assert [call.purpose for call in model.calls] == [
        "CombinedExtraction",
        "BatchEdgeTimestamps",
        "attributes",
        "NodeResolutions",
        "EdgeDuplicate",
    ]
    assert LEADS in model.calls[0].user


def test_a_paraphrase_stands_for_its_sentence_unless_it_drops_something(zep, model, graph):
    facts = [
        (
            "Elena Marsh",
            "PRAISED",
            "Tom Okafor",
            "On Monday, Elena Marsh gave praise to Tom Okafor.",
        ),
        ("Elena Marsh", "PAID", "Tom Okafor", "Elena Marsh paid Tom Okafor some pounds."),
    ]
    reads(model, "Elena Marsh", "Tom Okafor", facts=facts)
    lost = ["Elena Marsh sued Tom Okafor on Friday.", "Elena Marsh paid Tom Okafor 40 pounds."]
    add(zep, graph, " ".join(["Elena Marsh praised Tom Okafor on Monday.", *lost]))
    assert set(edges(zep, graph)) == {*(fact[-1] for fact in facts), *lost}


@pytest.mark.parametrize(
    "reply", [Raw("no"), {"timestamps": []}, {"timestamps": [{"valid_at": "last year"}]}]
)
def test_dates_that_cannot_be_had_fail_the_episode(zep, model, graph, reply):
    model.script["BatchEdgeTimestamps"] = lambda call: reply
    [episode] = settled(zep, zep.graph.add(graph_id=graph, type="text", data=LEADS))
    assert (episode.processed, "BatchEdgeTimestamps" in episode.error) == (False, True)
    assert edges(zep, graph) == {}

"""What is particular to Graphiti's pipeline."""

import pytest

from tests.support.model_server import Raw
from tests.support.zep import add, edges, nodes, settled
from tests.zep.test_conformance import LEADS, set_ontology
from tests.zep.test_memory import NEW, OLD, dated, reads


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


@pytest.mark.parametrize(("given", "read"), [("2019", "2019-01-01"), ("-0044-03-15", "2024-01-01")])
def test_a_year_is_a_date_and_an_ancient_one_is_none(zep, model, graph, given, read):
    model.script["BatchEdgeTimestamps"] = lambda call: {"timestamps": [{"valid_at": given}]}
    dated(zep, graph, (2024, LEADS))
    assert edges(zep, graph)[LEADS].valid_at[:10] == read


def test_a_fact_that_was_restated_keeps_no_word_of_a_deleted_episode(zep, model, graph):
    model.script["EdgeDuplicate"] = lambda call: {"duplicate_facts": [0], "contradicted_facts": []}
    first, _ = add(zep, graph, "Tom Hale works for Harbor Transit despite his illness.", OLD)
    assert len(edges(zep, graph)) == 1
    zep.graph.episode.delete(first.uuid_)
    assert [*edges(zep, graph), *{node.summary for node in nodes(zep, graph).values()}] == [
        OLD,
        OLD,
    ]


def test_a_repeat_that_contradicts_a_later_fact_ends_that_one(zep, model, graph):
    dated(zep, graph, (2020, OLD), (2022, other := "Tom Hale works for Larkfield Water."))
    model.script["EdgeDuplicate"] = lambda call: {"duplicate_facts": [0], "contradicted_facts": [1]}
    dated(zep, graph, (2024, "Tom Hale now works for Harbor Transit."))
    assert {f: e.invalid_at[:4] for f, e in edges(zep, graph).items() if e.invalid_at} == {
        other: "2024"
    }


def test_a_sentence_that_stands_beside_its_paraphrase_ends_with_it(zep, model, graph):
    dated(zep, graph, (2024, NEW))
    fact = "Harbor Transit employs Tom Hale."
    reads(
        model,
        "Tom Hale",
        "Harbor Transit",
        facts=[("Tom Hale", "WORKS_FOR", "Harbor Transit", fact)],
    )
    model.script["EdgeDuplicate"] = lambda call: {"duplicate_facts": [], "contradicted_facts": [0]}
    dated(zep, graph, (2020, OLD))
    assert {f for f, edge in edges(zep, graph).items() if edge.invalid_at} == {fact, OLD}
    assert nodes(zep, graph)["Tom Hale"].summary == NEW

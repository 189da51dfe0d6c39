"""Nothing that was said is lost, and what is deleted is as if it had never been."""

import pytest

from tests.support import graphiti_scripts
from tests.support.scripts import literal_relations
from tests.support.zep import add, edges, nodes, settled, triple, until_done
from tests.zep.test_conformance import LEADS, set_ontology
from tests.zep.test_quality import listing

OLD, NEW = "Tom Hale works for Harbor Transit.", "Tom Hale now works for Larkfield Water."


@pytest.fixture(scope="module", params=["3.25", "3.25, Graphiti"])
def way(request):
    return request.param


def reads(model, *people, facts=()):
    """Under either extractor the model finds these names where the text has them."""
    listing(model, person=people)

    def combined(call):
        text = graphiti_scripts.section(call, "CURRENT MESSAGES")
        found = [{"name": name, "entity_type_id": 1} for name in people if name in text]
        fields = ("source_entity_name", "relation_type", "target_entity_name", "fact")
        stated = [dict(zip(fields, fact, strict=True)) for fact in facts]
        return {"extracted_entities": found, "edges": stated}

    model.script["CombinedExtraction"] = combined


def judges(model, same):
    """`same(name, text, known)` says whether the name stands for one who is known."""

    def same_person(call):
        name = call.user.rpartition('Who is "')[2].partition('"')[0]
        text, *options = call.user.rpartition("Text:")[2], *call.fields["person"]["enum"]
        fitting = (o for o in options[:-1] if same(name, text, o.partition(". ")[2]))
        person = next(fitting, options[-1])
        return {"person": person, "name": min(name, person.partition(". ")[2] or name, key=len)}

    def resolutions(call):
        text, rows = graphiti_scripts.section(call, "CURRENT MESSAGE"), []
        known = graphiti_scripts.listed(call, "EXISTING ENTITIES")
        for entity in graphiti_scripts.listed(call, "ENTITIES"):
            other = next((k for k in known if same(entity["name"], text, k["name"])), None)
            name = min(entity["name"], (other or entity)["name"], key=len)
            id = other["candidate_id"] if other else -1
            rows.append({"id": entity["id"], "name": name, "duplicate_candidate_id": id})
        return {"entity_resolutions": rows}

    model.script |= {"same_person": same_person, "NodeResolutions": resolutions}


def state(zep, graph):
    return (
        {name: (node.summary, node.attributes) for name, node in nodes(zep, graph).items()},
        {f: (e.valid_at, e.invalid_at, bool(e.expired_at)) for f, e in edges(zep, graph).items()},
    )


def dated(zep, graph, *texts):
    return [add(zep, graph, text, created_at=f"{year}-01-01T00:00:00Z")[0] for year, text in texts]


def test_the_tier_chooses_the_extractor(zep, way, model, graph):
    add(zep, graph, LEADS)
    asked = [bool(model.asked(purpose)) for purpose in ("CombinedExtraction", "entities")]
    assert asked == [way.endswith("Graphiti"), not way.endswith("Graphiti")]


def test_a_sentence_with_one_name_or_none_is_found_by_the_default_search(zep, graph):
    allergy, refunds = "Elena Marsh is allergic to peanuts.", "Refunds will be 450 pence a box."
    add(zep, graph, f"{LEADS} {allergy}", refunds, refunds)
    for query, sentence in (("peanuts", allergy), ("refunds", refunds)):
        assert zep.graph.search(graph_id=graph, query=query).edges[0].fact == sentence
    found = edges(zep, graph)
    assert (len(zep.graph.edge.get_by_graph_id(graph)), len(found[refunds].episodes)) == (3, 2)
    assert zep.graph.node.get(found[allergy].source_node_uuid).name == "Elena Marsh"
    assert zep.graph.node.get(found[refunds].source_node_uuid).labels == ["Entity"]


def test_two_sentences_about_one_pair_are_two_facts(zep, model, graph):
    model.script["relations"] = literal_relations(otherwise=-2)
    both = ["Elena Marsh praised Tom Okafor on Monday.", "Elena Marsh sued Tom Okafor on Friday."]
    add(zep, graph, " ".join(both))
    found = edges(zep, graph)
    assert sorted(found) == both
    assert all(
        e.source_node_uuid != e.target_node_uuid and not e.invalid_at for e in found.values()
    )


def test_in_a_message_the_speaker_says_every_sentence_but_not_a_quotation(zep, model, graph):
    model.script["relations"] = literal_relations(otherwise=-2)
    data = "Priya Nair: Hi all.\nHere is news: I moved house. I joined Harbor Transit. "
    data += "He wrote 「I left. I am glad.」"
    settled(zep, zep.graph.add(graph_id=graph, type="message", data=data))
    found = edges(zep, graph)
    assert set(found) == {
        "Priya Nair: Hi all.",
        "Priya Nair: Here is news: I moved house.",
        "Priya Nair: I joined Harbor Transit.",
        "Priya Nair: He wrote 「I left. I am glad.」",
    }
    joined = found["Priya Nair: I joined Harbor Transit."]
    assert (joined.source_node_name, joined.target_node_name) == ("Priya Nair", "Harbor Transit")


@pytest.mark.parametrize("apart", [True, False])
def test_titles_in_any_language_join_their_person(zep, model, graph, apart):
    reads(model, "张伟教授", "张教授", "张伟先生", "张敏")
    judges(model, lambda name, text, known: ("敏" in name) == ("敏" in known))
    said = ["张伟教授签了字。", "张敏反对。", "张教授拒绝对话。", "张伟先生辞职了。"]
    add(zep, graph, *(said if apart else ["".join(said)]))
    [zhang] = (node for name, node in nodes(zep, graph).items() if name != "张敏")
    assert len(nodes(zep, graph)) == 2
    assert all(sentence in zhang.summary for sentence in said if "敏" not in sentence)


def test_two_people_with_one_name_stay_two_where_the_text_tells_them_apart(zep, model, graph):
    judges(model, lambda name, text, known: name == known and "another" not in text)
    add(
        zep, graph, "Tom Hale is a nurse.", "Tom Hale is tall.", "We met another Tom Hale, a pilot."
    )
    summaries = sorted(node.summary for node in zep.graph.node.get_by_graph_id(graph))
    assert summaries == [
        "Tom Hale is a nurse. Tom Hale is tall.",
        "We met another Tom Hale, a pilot.",
    ]


def test_a_translated_name_is_asked_for_again(zep, way, model, graph):
    def combined(call):
        name = "林知远" if "its own spelling: Lin Zhiyuan" in call.user else "Lin Zhiyuan"
        return {"extracted_entities": [{"name": name, "entity_type_id": 1}], "edges": []}

    listed = [{"name": name, "type": "person"} for name in ("Lin Zhiyuan", "Nobody")]
    model.script |= {
        "CombinedExtraction": combined,
        "entities": lambda call: {"entities": listed},
        "spellings": lambda call: {
            field: "林知远" if "Lin" in field else "" for field in call.fields
        },
    }
    [episode] = add(zep, graph, "林知远签署了这项决定。")
    assert list(nodes(zep, graph)) == ["林知远"]
    assert episode.dropped_names == ([] if way.endswith("Graphiti") else ["Nobody"])


@pytest.mark.parametrize(
    ("history", "doomed"),
    [
        ([(2020, OLD), (2024, NEW)], 1),
        ([(2020, OLD), (2024, NEW)], 0),
        ([(2020, "Tom Hale works for a small bakery."), (2024, NEW)], 1),
        ([(2020, OLD), (2022, NEW), (2024, "Tom Hale now works for Pier Union.")], 1),
        ([(2020, OLD), (2022, NEW), (2024, NEW)], 1),
        ([(2020, OLD), (2024, "Tom Hale has a dog. " + "Tom Hale ran very far. " * 2 + NEW)], 1),
        ([(2020, "Tom Hale has a cat."), (2021, OLD), (2022, f"Tom Hale said {'a' * 770}.")], 2),
    ],
)
def test_deleting_an_episode_leaves_the_graph_as_it_would_be_without_it(
    zep, graph, history, doomed
):
    episodes = dated(zep, graph, *history)
    never = zep.graph.create(graph_id=f"{graph}-never").graph_id
    dated(zep, never, *history[:doomed], *history[doomed + 1 :])
    assert state(zep, graph) != state(zep, never)
    zep.graph.episode.delete(episodes[doomed].uuid_)
    assert state(zep, graph) == state(zep, never)


def test_a_deleted_episode_takes_its_attributes_and_a_deleted_fact_stays_away(
    zep, sdk, model, graph
):
    set_ontology(zep, sdk, graph)
    model.script["attributes"] = lambda call: {
        n: dict.fromkeys(each["properties"], "chair" if "chair" in call.user else None)
        for n, each in call.fields.items()
    }
    model.script["relations"] = literal_relations(details={"role": "chair"})
    *_, chair = add(zep, graph, "Elena Marsh has a cat.", LEADS, "Elena Marsh is the chair.")
    assert nodes(zep, graph)["Elena Marsh"].attributes == {"role": "chair"}
    zep.graph.edge.delete(edges(zep, graph)[LEADS].uuid_)
    zep.graph.episode.delete(chair.uuid_)
    assert state(zep, graph)[0]["Elena Marsh"] == ("Elena Marsh has a cat.", {})


def test_instructions_reach_the_model_and_a_graphs_own_come_first(zep, model, graph):
    zep.graph.add_custom_instructions(
        graph_ids=[graph], instructions=[{"name": "a", "text": "Boats matter."}]
    )
    add(zep, graph, LEADS)
    assert "Boats matter." in model.asked("entities", "CombinedExtraction")[0].prompt
    assert [i.name for i in zep.graph.list_custom_instructions(graph_id=graph).instructions] == [
        "a"
    ]
    zep.graph.delete_custom_instructions(graph_ids=[graph])
    assert zep.graph.list_custom_instructions(graph_id=graph).instructions == []


@pytest.mark.parametrize(
    "last", ["Tom Hale works for UPS.", "Tom Hale does not work for the new firm.", "Hale sails."]
)
def test_a_sentence_is_not_taken_for_one_that_is_like_it(zep, graph, last):
    add(zep, graph, f"{OLD} {last}")
    assert {fact: edge.source_node_name for fact, edge in edges(zep, graph).items()} == {
        OLD: "Tom Hale",
        last: "Tom Hale",
    }


def test_a_deleted_triple_takes_the_summary_and_attributes_that_it_gave(zep, graph):
    add(zep, graph, OLD)
    before = state(zep, graph)
    given = {"source_node_summary": "Is ill.", "source_node_attributes": {"ward": 4}}
    added = triple(zep, graph, "Tom Hale", "KNOWS", "Tom Hale", **given)
    until_done(zep, added.task_id)
    zep.graph.episode.delete(added.edge.episodes[0])
    assert state(zep, graph) == before


def test_a_statement_is_known_again_in_a_clone(zep, graph):
    add(zep, graph, "Tom Hale has a cat.")
    add(zep, copy := zep.graph.clone(source_graph_id=graph).graph_id, "Tom Hale has a cat.")
    assert [len(edge.episodes) for edge in zep.graph.edge.get_by_graph_id(copy)] == [2]

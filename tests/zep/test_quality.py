"""What the graph makes of episodes."""

import asyncio
import json

import pytest
from zep_cloud import EdgeType, EntityEdgeSourceTarget, EntityProperty, EntityType

from tests.support.command import wait_until
from tests.support.scripts import literal_relations
from tests.support.zep import Served, add, edges, nodes, settled, triple


def typed(name, /, **fields):
    properties = [EntityProperty(name=n, type=t, description="") for n, t in fields.items()]
    return {"name": name, "description": f"A {name}.", "properties": properties}


def declare(zep, graph, types, relations=()):
    zep.graph.set_entity_types_internal(
        graph_ids=[graph],
        entity_types=[EntityType(**type) for type in types],
        edge_types=[EdgeType(**type) for type in relations],
    )


def listing(model, **kinds):
    def reply(call):
        found = [
            {"name": n, "type": k} for k, names in kinds.items() for n in names if n in call.user
        ]
        return {"entities": found[: call.fields["entities"]["maxItems"]]}

    model.script["entities"] = reply


@pytest.mark.parametrize("name", ["city official", "政府官员", "Episodic", "a`b') x", "9 lives"])
def test_a_type_keeps_its_spelling_and_can_be_filtered_on(zep, graph, name):
    declare(zep, graph, [typed(name)])
    add(zep, graph, "Elena Marsh leads Harbor Transit.")
    assert {n: node.labels for n, node in nodes(zep, graph).items()} == {
        "Elena Marsh": ["Entity", name],
        "Harbor Transit": ["Entity"],
    }
    found = zep.graph.search(
        graph_id=graph, query="x", scope="nodes", search_filters={"node_labels": [name]}
    )
    assert [node.name for node in found.nodes] == ["Elena Marsh"]


def test_a_strict_episode_drops_what_no_type_fits(zep, graph):
    declare(zep, graph, [typed("Official")])
    add(zep, graph, "Elena Marsh leads Harbor Transit.", strict_ontology=True)
    assert list(nodes(zep, graph)) == ["Elena Marsh"]
    assert [edge.name for edge in edges(zep, graph).values()] == ["STATEMENT"]


def test_attributes_are_typed_and_those_that_the_text_lacks_are_dropped(zep, model, graph):
    fields = {
        "age": "Int",
        "height": "Float",
        "elected": "Boolean",
        "name": "Text",
        "town": "Text",
        "votes": "Int",
    }
    declare(
        zep, graph, [typed("Official", **fields), typed("Company")], [typed("LEADS", years="Int")]
    )
    true = {"age": 52, "height": 1.7, "elected": False, "name": "Elena"}
    model.script["relations"] = literal_relations(
        details=true | {"town": "Paris", "votes": 900, "years": 6}
    )
    add(zep, graph, "At 52 and 1.7 m, Elena Marsh leads Harbor Transit, as she has for 6 years.")
    assert nodes(zep, graph)["Elena Marsh"].attributes == true
    assert [edge.attributes for edge in edges(zep, graph).values()] == [{"years": 6}]


def test_an_edge_type_joins_only_its_permitted_ends(zep, model, graph):
    ends = [EntityEdgeSourceTarget(source="Official", target="Company")]
    declare(
        zep,
        graph,
        [typed("Official"), typed("Clerk"), typed("Company")],
        [typed("LEADS") | {"source_targets": ends}],
    )
    model.script["relations"] = literal_relations(types={"Tom Hale": "Clerk"}, otherwise=-2)
    texts = [
        "Elena Marsh leads Harbor Transit.",
        "Tom Hale leads Harbor Transit.",
        "Harbor Transit leads Pier Union.",
    ]
    add(zep, graph, *texts)
    assert [edges(zep, graph)[text].name for text in texts] == ["LEADS", "RELATES_TO", "RELATES_TO"]


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 0, 1)])
def test_the_forms_of_one_name_become_one_node(zep, model, graph, order):
    names = ["Mayor Marsh", "Elena Marsh", "Marsh"]
    listing(model, person=names)
    add(zep, graph, *(f"We asked {names[n]} today." for n in order))
    [(name, node)] = nodes(zep, graph).items()
    assert (name, len(zep.graph.node.get_episodes(node.uuid_).episodes)) == ("Elena Marsh", 3)


def test_two_people_who_share_a_surname_stay_two(zep, model, graph):
    listing(model, person=["Elena Marsh", "Tom Marsh", "Marsh"])
    add(
        zep,
        graph,
        "We met Mayor Elena Marsh.",
        "We met Tom Marsh.",
        "Then Mayor Marsh spoke.",
        "We saw Tom Marsh, and Marsh waved.",
    )
    found = nodes(zep, graph)
    assert {
        name: len(zep.graph.node.get_episodes(n.uuid_).episodes) for name, n in found.items()
    } == {"Elena Marsh": 2, "Tom Marsh": 2}
    add(zep, graph, "Nobody knows which Marsh it was.")
    assert set(nodes(zep, graph)) == {"Elena Marsh", "Tom Marsh", "Marsh"}


OLD = "Tom Hale works for Harbor Transit."


@pytest.mark.parametrize("late_first", [False, True])
@pytest.mark.parametrize(
    "new",
    [
        "Tom Hale now works for Larkfield Water.",
        "Tom Hale now opposes Harbor Transit.",
        "Tom Hale no longer works for Harbor Transit.",
    ],
)
def test_a_later_fact_that_contradicts_an_earlier_dates_it_and_keeps_it(
    zep, graph, new, late_first
):
    for text, year in [(OLD, 2020), (new, 2024)][:: -1 if late_first else 1]:
        add(zep, graph, text, created_at=f"{year}-01-01T00:00:00Z")
    found = edges(zep, graph)
    assert (found[OLD].valid_at[:4], found[OLD].invalid_at[:4]) == ("2020", "2024")
    assert found[OLD].expired_at >= found[OLD].created_at
    assert found[new].expired_at is None
    assert nodes(zep, graph)["Tom Hale"].summary == new


def test_a_fact_that_agrees_or_is_sent_again_changes_nothing(zep, graph):
    add(zep, graph, OLD, OLD, "Tom Hale supports Harbor Transit.")
    listed = zep.graph.edge.get_by_graph_id(graph)
    assert sorted((len(e.episodes), e.invalid_at, e.expired_at) for e in listed) == [
        (1, None, None),
        (2, None, None),
    ]


def test_a_triple_can_supersede_a_fact(zep, graph):
    add(zep, graph, OLD)
    task = triple(zep, graph, "Tom Hale", "WORKS_FOR", "Acme", "He is now at Acme.").task_id
    wait_until(lambda: zep.task.get(task).status == "succeeded")
    assert edges(zep, graph)[OLD].invalid_at


def test_a_date_in_the_sentence_is_when_the_fact_became_true(zep, graph):
    add(zep, graph, text := "Since 3 March 2019, Elena Marsh leads Harbor Transit.")
    assert edges(zep, graph)[text].valid_at.startswith("2019-03-03")


def test_a_pronoun_stands_for_the_name_before_it(zep, model, graph):
    model.script["relations"] = literal_relations(otherwise=0)
    add(zep, graph, text := "Elena Marsh spoke. She leads Harbor Transit.")
    assert list(edges(zep, graph)) == [text]


def test_an_episode_of_chinese_costs_two_calls_and_part_of_a_sentence_finds_it(zep, model, graph):
    listing(model, person=["李明"], organization=["武汉大学"])
    model.script["relations"] = literal_relations(otherwise=0)
    fact = "李明批评武汉大学提高了学费。"
    add(zep, graph, fact + "天气很好，大家都在散步。" * 40)
    assert [call.purpose for call in model.calls if call.purpose != "canary"] == [
        "entities",
        "relations",
    ]
    for n in range(25):
        triple(zep, graph, f"甲{n}", "LIKES", f"乙{n}", f"第{n}个人喜欢喝茶。")
    assert fact in [e.fact for e in zep.graph.search(graph_id=graph, query="学费", limit=2).edges]


@pytest.mark.parametrize(
    "query",
    [
        "_",
        "\0\x07",
        "",
        "the",
        "@a:(b|-",
        "') RETURN 1 //",
        '"\\',
        "🙂",
        "x" * 20_000,
        " ".join(f"w{n}" for n in range(500)),
    ],
    ids=range(10),
)
def test_any_query_text_is_taken(zep, graph, query):
    triple(zep, graph, "Ada", "LIKES", "tea")
    assert len(zep.graph.search(graph_id=graph, query=query).edges) == any(
        map(str.isprintable, query)
    )


def test_quotes_and_cypher_stay_text(zep, graph):
    nasty = "\"'`\\ $x }) MATCH (n) DETACH DELETE n // \0 \n"
    values = {nasty: nasty, "big": 10**30, "tiny": 1e-9, "nested": {"a": [1]}, "group_id": "other"}
    triple(zep, graph, "Ada", "LIKES", "tea")
    triple(
        zep,
        graph,
        nasty,
        nasty,
        "tea",
        nasty,
        source_node_labels=[nasty],
        edge_attributes=values,
        source_node_attributes=values,
    )
    [edge] = zep.graph.search(
        graph_id=graph, query=nasty, search_filters={"edge_types": [nasty]}
    ).edges
    assert (edge.fact, edge.attributes) == (nasty, values)
    assert len(zep.graph.search(graph_id=graph, query="tea", scope="nodes").nodes) == 3


def test_each_reranker_orders_by_its_own_measure(zep, graph):
    for source, target, fact in (
        ("A", "B", "ferry fares rise sharply"),
        ("B", "C", "ferry fares rise sharply again"),
        ("C", "D", "ferry crews plan to go on strike"),
        ("C", "D", "ferry crews plan to go on strike"),
        ("X", "Y", "a ferry"),
    ):
        triple(zep, graph, source, "SAYS", target, fact)

    def ranked(**options):
        found = zep.graph.search(graph_id=graph, query="ferry fares rise sharply", **options).edges
        return [edge.fact.split()[-1] for edge in found]

    assert ranked()[:2] == ranked(reranker="mmr", mmr_lambda=1)[:2] == ["sharply", "again"]
    assert ranked(reranker="mmr", mmr_lambda=0.3)[-1] == "again"
    assert ranked(center_node_uuid=nodes(zep, graph)["D"].uuid_) == [
        "strike",
        "again",
        "sharply",
        "ferry",
    ]
    assert ranked(reranker="episode_mentions")[0] == "strike"
    assert ranked(reranker="cross_encoder")[0] == "ferry"
    assert ranked(bfs_origin_node_uuids=[nodes(zep, graph)["X"].uuid_]).index(
        "ferry"
    ) < ranked().index("ferry")


def test_a_narrow_filter_finds_what_no_index_would_rank(zep, graph):
    triple(zep, graph, "Rare", "HATES", "thing", "zzz")
    for n in range(170):
        triple(zep, graph, f"a{n}", "LIKES", f"b{n}", f"ferry fares {n}")
    found = zep.graph.search(
        graph_id=graph, query="ferry fares", search_filters={"edge_types": ["HATES"]}
    )
    assert [edge.fact for edge in found.edges] == ["zzz"]


def test_an_ontology_that_fits_nothing_fails_the_gate(zep, graph):
    declare(zep, graph, [typed("Company")])
    [episode] = settled(zep, zep.graph.add(graph_id=graph, type="text", data="Elena Marsh spoke."))
    assert (episode.processed, "No node in the graph has a type" in episode.error) == (False, True)


def test_the_async_client_works_in_process_from_one_loop_after_another(
    model, in_process, monkeypatch
):
    from greenroom.zep import AsyncZep, NotFoundError

    for name, value in (in_process | {"ZEP_API_URL": "http://127.0.0.1:1/elsewhere"}).items():
        monkeypatch.setenv(name, value)
    zep = AsyncZep(api_key="anything", timeout=5)
    assert asyncio.run(zep.graph.create(graph_id="async")).graph_id == "async"
    with pytest.raises(NotFoundError):
        asyncio.run(zep.graph.get("absent"))


@pytest.mark.parametrize(
    "new",
    ["Tom Hale now works for Larkfield Water.", "Tom Hale no longer works for Harbor Transit."],
)
def test_a_contradiction_within_one_episode_is_found(zep, graph, new):
    add(zep, graph, f"{OLD} {new}")
    assert [bool(edges(zep, graph)[fact].expired_at) for fact in (OLD, new)] == [True, False]


def test_a_fact_can_end_twice(zep, graph):
    add(zep, graph, *[OLD, "Tom Hale no longer works for Harbor Transit."] * 2)
    listed = zep.graph.edge.get_by_graph_id(graph)
    assert [bool(edge.expired_at) for edge in listed if edge.fact == OLD] == [True, True]


def test_history_added_late_does_not_end_the_present_and_a_wrong_end_can_be_cleared(zep, graph):
    for firm, year in (("Acme", 2020), ("Bolt", 2010)):
        added = triple(
            zep,
            graph,
            "Ada",
            "WORKS_FOR",
            firm,
            f"She is now at {firm}.",
            valid_at=f"{year}-01-01T00:00:00Z",
        )
    wait_until(lambda: zep.task.get(added.task_id).status == "succeeded")
    assert [fact for fact, edge in edges(zep, graph).items() if edge.invalid_at] == [
        added.edge.fact
    ]
    cleared = zep.graph.edge.update(added.edge.uuid_, invalid_at=None, expired_at=None)
    assert (cleared.valid_at[:4], cleared.invalid_at, cleared.expired_at) == ("2010", None, None)


@pytest.mark.parametrize(
    ("people", "bodies", "texts"),
    [
        (["Tom Marsh", "Marsh"], [], ["We saw Mr Tom Marsh and Mrs Marsh."]),
        (["Marsh"], [], ["We saw Mr Marsh.", "We saw Mrs Marsh."]),
        (["Henry Ford"], ["Ford"], ["Henry Ford founded Ford."]),
        (["रीमा शर्मा", "राम शर्मा"], [], ["रीमा शर्मा", "राम शर्मा"]),
    ],
)
def test_names_that_only_look_alike_stay_apart(zep, model, graph, people, bodies, texts):
    listing(model, person=people, organization=bodies)
    add(zep, graph, *texts)
    assert len(zep.graph.node.get_by_graph_id(graph)) == 2


def test_people_from_triples_join_and_part_as_those_from_text_do(zep, graph):
    for name in ("Marsh", "Tom Marsh", "Elena Marsh"):
        triple(zep, graph, name, "LIKES", "tea", source_node_labels=["Person"])
    assert set(nodes(zep, graph)) == {"Tom Marsh", "Elena Marsh", "tea"}


def test_ends_are_checked_against_the_type_that_a_node_already_has(zep, model, graph):
    ends = [EntityEdgeSourceTarget(source="Official", target="Entity")]
    declare(
        zep, graph, [typed("Official"), typed("Clerk")], [typed("LEADS") | {"source_targets": ends}]
    )
    triple(zep, graph, "Tom Hale", "LIKES", "tea", source_node_labels=["Clerk"])
    add(zep, graph, text := "Tom Hale leads Harbor Transit.")
    assert edges(zep, graph)[text].name == "RELATES_TO"


def test_json_with_many_children_does_not_multiply_its_parent(zep, model, graph):
    data = {"body": "Elena Marsh spoke. " * 30, "tags": ["x"] * 50, "rows": [{"a": 1}] * 5}
    settled(zep, zep.graph.add(graph_id=graph, type="json", data=json.dumps(data)))
    assert len(model.asked("entities")) <= 3


def test_a_name_gets_a_declared_type_whatever_kind_that_was_taken_for(zep, model, graph):
    declare(zep, graph, [typed("Ferry firm")])  # The script takes it for a kind of person.
    model.script["relations"] = literal_relations(types={"Harbor Transit": "Ferry firm"})
    add(zep, graph, "We asked Harbor Transit.")
    assert nodes(zep, graph)["Harbor Transit"].labels == ["Entity", "Ferry firm"]


def test_a_small_models_attribute_is_kept_only_if_its_sentence_names_it(tmp_path, model):
    given = {"age": 52, "votes": 52, "elected": True, "town": "Ely"}
    model.script["relations"] = literal_relations(details=given)
    with Served(tmp_path, model, llm_tier="compact", zep_extraction=None) as served:
        (zep := served.client()).graph.create(graph_id="g")
        declare(
            zep, "g", [typed("Official", age="Int", votes="Int", elected="Boolean", town="Text")]
        )
        add(zep, "g", "At the age of 52, Elena Marsh was elected. The town of Ely had floods.")
        assert nodes(zep, "g")["Elena Marsh"].attributes == {"age": 52}


def test_a_small_model_joins_titles_by_telling_them_from_names(tmp_path, model):
    people = [
        "张伟教授",
        "张敏",
        "张教授",
        "张伟先生",
        "Anna Bianchi",
        "Signora Bianchi",
        "Luca Bianchi",
    ]
    listing(model, person=people)
    with Served(tmp_path, model, llm_tier="compact", zep_extraction=None) as served:
        (zep := served.client()).graph.create(graph_id="g")
        add(zep, "g", *(f"{name}。" for name in people))
        assert set(nodes(zep, "g")) == {"张伟", "张敏", "Anna Bianchi", "Luca Bianchi"}

"""All of client 3.13's `graph.*`: with 3.13, 3.25 and 3.30 over HTTP, and in process."""

import importlib
from datetime import datetime

import pytest
from pydantic import Field

from tests.support.command import wait_until
from tests.support.scripts import literal_relations
from tests.support.zep import add, edges, nodes, person, settled, triple

LEADS = "Elena Marsh leads Harbor Transit."
OPPOSES = "The Pier Union opposes Harbor Transit."


@pytest.fixture(scope="module", params=["3.13", "3.25", "3.30, Graphiti", "in process"])
def way(request):
    return request.param


@pytest.fixture
def api_error(sdk):
    return importlib.import_module("zep_cloud.core.api_error").ApiError


def set_ontology(zep, sdk, graph):
    """As MiroFish does it, from classes made at run time."""
    base = importlib.import_module("zep_cloud.external_clients.ontology")

    def made(name, parent, **fields):
        body = {field: Field(description=field, default=None) for field in fields}
        return type(name, (parent,), body | {"__annotations__": fields, "__doc__": f"A {name}."})

    ends = [sdk.EntityEdgeSourceTarget(source="Official", target="Entity")]
    zep.graph.set_ontology(
        graph_ids=[graph],
        entities={
            "Official": made("Official", base.EntityModel, role=base.EntityText),
            "Company": made("Company", base.EntityModel),
        },
        edges={
            "LEADS": (made("Leads", base.EdgeModel), ends),
            "OPPOSES": made("Opposes", base.EdgeModel),
        },
    )


def test_the_whole_sequence_of_mirofish_in_early_2026(zep, sdk, api_error, graph):
    set_ontology(zep, sdk, graph)
    chunks = [sdk.EpisodeData(data=text, type="text") for text in (LEADS, OPPOSES)]
    queued = zep.graph.add_batch(graph_id=graph, episodes=chunks)
    wait_until(lambda: all(zep.graph.episode.get(uuid_=e.uuid_).processed for e in queued))

    listed = zep.graph.node.get_by_graph_id(graph_id=graph)
    agents = {n.name: [x for x in n.labels if x not in ("Entity", "Node")] for n in listed}
    assert agents == {
        "Elena Marsh": ["Official"],
        "Harbor Transit": ["Company"],
        "Pier Union": ["Company"],
    }
    first = zep.graph.edge.get_by_graph_id(graph, limit=1)
    rest = zep.graph.edge.get_by_graph_id(graph, limit=100, uuid_cursor=first[0].uuid_)
    assert {(e.name, e.invalid_at, e.expired_at) for e in first + rest} == {
        ("LEADS", None, None),
        ("OPPOSES", None, None),
    }
    assert "Harbor Transit" in zep.graph.node.get(uuid_=first[0].target_node_uuid).summary

    activity = zep.graph.add(
        graph_id=graph,
        type="text",
        data="Priya Nair: I liked a post by Elena Marsh\nTom Hale: did nothing",
    )
    assert settled(zep, activity)[0].processed
    assert len(nodes(zep, graph)) == 5
    for reranker in ("rrf", "cross_encoder"):
        found = zep.graph.search(
            graph_id=graph, query="who leads", limit=60, scope="edges", reranker=reranker
        )
        assert LEADS in [edge.fact for edge in found.edges[: 1 if reranker == "rrf" else 2]]
    assert (
        zep.graph.search(graph_id=graph, query="Pier Union", scope="nodes").nodes[0].name
        == "Pier Union"
    )

    zep.graph.delete(graph_id=graph)
    for gone in (lambda: zep.graph.get(graph), lambda: zep.graph.search(graph_id=graph, query="x")):
        with pytest.raises(api_error, match="404"):
            gone()


def test_graphs_are_created_listed_updated_and_deleted(zep, sdk, graph):
    made = zep.graph.create(graph_id=f"{graph}-b", name="Ferries", description="Fares")
    assert zep.graph.update(made.graph_id, name="Boats").description == "Fares"
    assert zep.graph.get(made.graph_id).name == "Boats"
    pages = [zep.graph.list_all(page_number=n, page_size=1) for n in (1, 2)]
    assert [page.graphs[0].graph_id for page in pages] == [made.graph_id, graph]
    assert pages[0].total_count >= 2
    with pytest.raises(sdk.BadRequestError):
        zep.graph.create(graph_id=graph)
    zep.graph.delete(made.graph_id)
    with pytest.raises(sdk.NotFoundError):
        zep.graph.get(made.graph_id)


def test_an_ontology_reads_back_and_replaces_the_last(zep, sdk, graph):
    set_ontology(zep, sdk, graph)
    read = zep.graph.list_entity_types(graph_id=graph)
    assert [p.name for p in read.entity_types[0].properties] == ["role"]
    assert read.edge_types[0].source_targets[0].target == "Entity"
    zep.graph.set_entity_types_internal(
        graph_ids=[graph], entity_types=[sdk.EntityType(name="Cat", description="")]
    )
    read = zep.graph.list_entity_types(graph_id=graph)
    assert ([t.name for t in read.entity_types], read.edge_types) == (["Cat"], [])


def test_episodes_of_each_type_are_read_and_lead_to_their_nodes_and_edges(zep, model, graph):
    model.script["relations"] = literal_relations(otherwise=-2)
    sent = [
        ("text", LEADS),
        ("message", "Priya Nair: I met Elena Marsh"),
        ("json", '{"name": "Tom Hale", "friends": [{"name": "Priya Nair"}]}'),
    ]
    when = "2024-05-01T10:00:00+02:00"
    first, *_ = settled(
        zep,
        *(
            zep.graph.add(
                graph_id=graph, type=t, data=d, created_at=when, source_description="notes"
            )
            for t, d in sent
        ),
    )
    listed = zep.graph.episode.get_by_graph_id(graph).episodes
    assert [(e.source, e.content) for e in listed] == sent
    assert [e.source for e in zep.graph.episode.get_by_graph_id(graph, lastn=1).episodes] == [
        "json"
    ]
    assert datetime.fromisoformat(first.created_at) == datetime.fromisoformat(when)
    assert zep.task.get(first.task_id).status == "succeeded"
    mentioned = zep.graph.episode.get_nodes_and_edges(first.uuid_)
    assert (len(mentioned.nodes), [e.episodes for e in mentioned.edges]) == (2, [[first.uuid_]])
    priya = nodes(zep, graph)["Priya Nair"].uuid_
    assert len(zep.graph.node.get_episodes(priya).episodes) == 2
    assert {e.source_node_uuid == priya for e in zep.graph.node.get_edges(priya)} == {True, False}


def test_deleting_an_episode_takes_what_only_it_gave(zep, api_error, graph):
    _, second = add(zep, graph, LEADS, f"{LEADS} {OPPOSES}")
    zep.graph.episode.delete(second.uuid_)
    assert {name: node.summary for name, node in nodes(zep, graph).items()} == {
        "Elena Marsh": LEADS,
        "Harbor Transit": LEADS,
    }
    [edge] = zep.graph.search(graph_id=graph, query="Pier Union").edges
    assert len(edge.episodes) == 1
    zep.graph.edge.delete(edge.uuid_)
    assert zep.graph.search(graph_id=graph, query="Marsh").edges == []
    for gone in (
        lambda: zep.graph.edge.get(edge.uuid_),
        lambda: zep.graph.episode.get(second.uuid_),
    ):
        with pytest.raises(api_error, match="404"):
            gone()


def test_a_fact_triple_is_stored_as_given_and_joins_known_nodes(zep, way, graph):
    add(zep, graph, LEADS)
    uuid = "6f1c1c1e-0000-4000-8000-" + zep.graph.get(graph).uuid_[-12:]
    added = triple(
        zep,
        graph,
        "Mayor Marsh",
        "LIKES",
        "C++",
        **({} if way.startswith("3.30") else {"fact_uuid": uuid}),
        target_node_summary="A language.",
        valid_at="2020-01-01T00:00:00Z",
    )
    assert (added.source_node.name, added.target_node.summary) == ("Elena Marsh", "A language.")
    uuid = added.edge.uuid_ if way.startswith("3.30") else uuid
    assert zep.graph.edge.get(uuid).valid_at.startswith("2020-01-01T00:00:00")
    for _ in range(2):
        triple(zep, graph, "Elena Marsh", "LIKES", "C")
    assert (len(nodes(zep, graph)), len(zep.graph.edge.get_by_graph_id(graph))) == (4, 3)
    wait_until(lambda: zep.task.get(added.task_id).status == "succeeded")


def test_a_clone_is_whole_and_shares_no_uuid(zep, sdk, graph):
    set_ontology(zep, sdk, graph)
    add(zep, graph, LEADS, OPPOSES)
    before = {item.uuid_ for item in (*nodes(zep, graph).values(), *edges(zep, graph).values())}
    cloned = zep.graph.clone(source_graph_id=graph)
    zep.graph.delete(graph)
    copy = cloned.graph_id
    assert zep.task.get(cloned.task_id).status == "succeeded"
    [edge, _] = zep.graph.search(graph_id=copy, query="leads").edges
    assert zep.graph.node.get(edge.source_node_uuid).labels == ["Entity", "Official"]
    assert zep.graph.episode.get(edge.episodes[0]).content == LEADS
    assert not before & {edge.uuid_, edge.source_node_uuid}
    assert len(zep.graph.list_entity_types(graph_id=copy).entity_types) == 2


def test_every_scope_works_with_every_reranker(zep, graph):
    add(zep, graph, LEADS, OPPOSES)
    centre = {"center_node_uuid": nodes(zep, graph)["Pier Union"].uuid_}
    rerankers = {
        "rrf": {},
        "mmr": {"mmr_lambda": 0.5},
        "node_distance": centre,
        "episode_mentions": {},
        "cross_encoder": {},
    }
    for scope, size in {"edges": 2, "nodes": 3, "episodes": 2}.items():
        for reranker, options in rerankers.items():
            found = getattr(
                zep.graph.search(
                    graph_id=graph, query="Harbor", scope=scope, reranker=reranker, **options
                ),
                scope,
            )
            scores = [item.score for item in found]
            assert (len(found), scores) == (size, sorted(scores, reverse=True))


def test_filters_and_date_filters_narrow_a_search(zep, sdk, graph):
    add(zep, graph, LEADS, created_at="2020-01-01T00:00:00Z")
    add(zep, graph, OPPOSES, created_at="2024-01-01T00:00:00Z")

    def found(scope="edges", **filters):
        results = zep.graph.search(
            graph_id=graph, query="Harbor", scope=scope, search_filters=sdk.SearchFilters(**filters)
        )
        return {item.name for item in getattr(results, scope)}

    def date(operator, year=None):
        return sdk.DateFilter(
            comparison_operator=operator, date=f"{year}-01-01T00:00:00Z" if year else ""
        )

    both = {"LEADS", "OPPOSES"}
    assert found(edge_types=["LEADS"]) == found(exclude_edge_types=["OPPOSES"]) == {"LEADS"}
    assert found(node_labels=["Person"]) == {"LEADS"}
    assert (
        found("nodes", node_labels=["Person"])
        == found("nodes", exclude_node_labels=["Organization"])
        == {"Elena Marsh"}
    )
    assert found("nodes", edge_types=["OPPOSES"]) == {"Pier Union", "Harbor Transit"}
    assert (
        found(valid_at=[[date(">", 2020), date("<=", 2024)]])
        == found(valid_at=[[date("<>", 2020)]])
        == {"OPPOSES"}
    )
    assert (
        found(valid_at=[[date("=", 2020)], [date(">=", 2024)]])
        == found(invalid_at=[[date("IS NULL")]])
        == both
    )
    assert (
        found(expired_at=[[date("IS NOT NULL")]]) == found(created_at=[[date("<", 2021)]]) == set()
    )


def test_a_thousand_nodes_page_with_no_repeat_or_gap(zep, sdk, graph):
    texts = [
        " ".join(f"{person(n)} came." for n in range(start, start + 20))
        for start in range(0, 1000, 20)
    ]
    settled(
        zep,
        *zep.graph.add_batch(
            graph_id=graph, episodes=[sdk.EpisodeData(data=t, type="text") for t in texts]
        )[-1:],
    )
    seen, cursor = [], {}
    while page := zep.graph.node.get_by_graph_id(graph, limit=137, **cursor):
        seen += [node.name for node in page]
        cursor = {"uuid_cursor": page[-1].uuid_}
    assert sorted(seen) == sorted(map(person, range(1000)))


@pytest.mark.parametrize("id", ["a-b_c", "图谱 1", "x'}) DETACH DELETE n /*", "team/2026"])
def test_any_graph_id_can_be_filled_listed_and_searched(zep, way, id):
    id = zep.graph.create(graph_id=f"{id} {way}").graph_id
    add(zep, id, LEADS)
    assert zep.graph.get(id).graph_id == id
    assert (
        list(edges(zep, id))
        == [e.fact for e in zep.graph.search(graph_id=id, query="leads").edges]
        == [LEADS]
    )

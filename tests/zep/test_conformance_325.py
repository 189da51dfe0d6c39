"""What client 3.25 adds: over HTTP, and in process."""

import pytest
from zep_cloud import (
    BatchAddItem,
    EpisodeMetadataFilter,
    MetadataFilterGroup,
    NotFoundError,
    PropertyFilter,
    SearchFilters,
)
from zep_cloud.core.api_error import ApiError

from tests.support.command import wait_until
from tests.support.zep import add, edges, nodes, person, triple
from tests.zep.test_conformance import LEADS, OPPOSES, set_ontology


@pytest.fixture(scope="module", params=["3.25", "in process"])
def way(request):
    return request.param


def fill(zep, graph, texts, **options):
    batch = zep.batch.create(**options).batch_id
    items = [
        BatchAddItem(
            type="graph_episode", graph_id=graph, data=t, data_type="text", metadata={"chunk": n}
        )
        for n, t in enumerate(texts)
    ]
    return batch, [
        added
        for part in (items[:1], items[1:])
        if part
        for added in zep.batch.add(batch, items=part)
    ]


def finish(zep, batch):
    zep.batch.process(batch)
    wait_until(lambda: zep.batch.get(batch).status not in ("queued", "processing"))
    return zep.batch.get(batch)


def pages(lister, graph, **options):
    while True:
        response = lister.with_raw_response.get_by_graph_id(graph, **options)
        yield response.data
        if not (cursor := response.headers.get("zep-next-cursor")):
            return
        options["cursor"] = cursor


def test_the_whole_sequence_of_mirofish_since_july_2026(zep, sdk, graph):
    assert zep.graph.get(graph).graph_id == graph
    set_ontology(zep, sdk, graph)
    batch, items = fill(zep, graph, [LEADS, "It rained.", OPPOSES], metadata={"operation": graph})
    assert [item.sequence_index for item in items] == [0, 1, 2]
    [found] = zep.batch.list(limit=1, status="draft").batches
    assert (found.metadata, found.item_count, found.progress.percent_complete) == (
        {"operation": graph},
        3,
        0,
    )
    assert zep.graph.episode.get_by_graph_id(graph).episodes == []

    done = finish(zep, batch)
    assert (done.status, done.progress.succeeded_items, done.progress.percent_complete) == (
        "succeeded",
        3,
        100,
    )
    first = zep.batch.list_items(batch, limit=2)
    rest = zep.batch.list_items(batch, limit=2, cursor=first.next_cursor)
    assert rest.next_cursor is None
    assert [(i.episode_uuid, i.status) for i in first.items + rest.items] == [
        (i.episode_uuid, "succeeded") for i in items
    ]
    assert zep.graph.episode.get(items[2].episode_uuid).metadata == {"chunk": 2}
    with pytest.raises(ApiError, match="409"):
        zep.batch.process(batch)

    assert [len(page) for page in pages(zep.graph.edge, graph, limit=1)] == [1, 1, 1]
    assert len(zep.graph.node.get_edges(nodes(zep, graph)["Harbor Transit"].uuid_)) == 2
    [late] = add(
        zep,
        graph,
        "Tom Hale opposes Elena Marsh.",
        created_at="2026-07-01T09:00:00Z",
        metadata={"round": 3},
    )
    assert late.metadata == {"round": 3}
    zep.graph.delete(graph)
    assert zep.batch.get(batch).status == "succeeded"


def test_a_thousand_nodes_page_by_cursor_in_any_order(zep, graph):
    finish(
        zep,
        fill(
            zep,
            graph,
            [
                " ".join(f"{person(n)} came." for n in range(at, at + 20))
                for at in range(0, 1000, 20)
            ],
        )[0],
    )
    for by, direction in (("uuid", "desc"), ("created_at", "asc"), ("created_at", "desc")):
        listed = list(pages(zep.graph.node, graph, limit=125, order_by=by, direction=direction))
        assert [len(page) for page in listed] == [125] * 8
        found = [node for page in listed for node in page]
        assert sorted(node.name for node in found) == sorted(map(person, range(1000)))
        order = [getattr(node, by.replace("uuid", "uuid_")) for node in found]
        assert order == sorted(order, reverse=direction == "desc")


def test_batches_page_and_a_draft_can_be_deleted(zep, graph):
    older, newer = (fill(zep, graph, [LEADS])[0] for _ in range(2))
    first = zep.batch.list(limit=1)
    second = zep.batch.list(limit=1, cursor=first.next_cursor)
    assert [page.batches[0].batch_id for page in (first, second)] == [newer, older]
    zep.batch.delete(newer)
    with pytest.raises(NotFoundError):
        zep.batch.get(newer)
    zep.graph.delete(graph)
    assert finish(zep, older).status == "canceled"


def test_a_batch_that_leaves_the_graph_empty_fails_with_the_gates_message(zep, graph):
    batch, items = fill(zep, graph, ["It rained.", "It rained again."])
    assert finish(zep, batch).status == "failed"
    for item in zep.batch.list_items(batch, status="failed").items:
        assert f"The graph is empty: 2 episodes of {graph} gave 0 nodes" in item.error["message"]
    assert [zep.graph.episode.get(item.episode_uuid).processed for item in items] == [False, False]
    assert "The graph is empty" in zep.task.get(batch).error.message


def test_updates_merge_and_reach_search(zep, graph):
    added = triple(
        zep,
        graph,
        "Ada",
        "LIKES",
        "tea",
        source_node_attributes={"age": 3, "town": "Ely"},
        metadata={"a": 1, "b": 2},
    )
    ada, edge = added.source_node.uuid_, added.edge.uuid_
    node = zep.graph.node.update(
        ada, name="Grace", labels=["Pilot"], summary="Flies.", attributes={"age": None, "uuid": "x"}
    )
    assert (node.uuid_, node.labels, node.summary, node.attributes) == (
        ada,
        ["Entity", "Pilot"],
        "Flies.",
        {"town": "Ely", "uuid": "x"},
    )
    triple(zep, graph, "Bob", "LIKES", "milk")
    zep.graph.edge.update(
        edge, fact="Grace hates coffee.", name="HATES", invalid_at="2025-01-01T00:00:00Z"
    )
    assert (
        zep.graph.search(graph_id=graph, query="coffee", limit=1)
        .edges[0]
        .invalid_at.startswith("2025")
    )
    assert (
        zep.graph.search(graph_id=graph, query="Grace", scope="nodes", limit=1).nodes[0].uuid_
        == ada
    )
    assert zep.graph.episode.update(
        added.edge.episodes[0], metadata={"a": None, "c": [3]}
    ).metadata == {"b": 2, "c": [3]}
    zep.graph.node.delete(ada)
    assert list(edges(zep, graph)) == ["Bob likes milk."]


def test_property_and_metadata_filters_narrow_lists_and_searches(zep, graph):
    for name, age in (("Ada", 30), ("Bob", 50), ("Cy", "old")):
        added = triple(
            zep,
            graph,
            name,
            "LIKES",
            f"{name} tea",
            source_node_attributes={"age": age},
            metadata={"by": name},
        )
    older = SearchFilters(
        property_filters=[
            PropertyFilter(property_name="age", comparison_operator=">", property_value=40)
        ]
    )
    assert [node.name for node in zep.graph.node.get_by_graph_id(graph, filters=older)] == ["Bob"]
    by_cy = EpisodeMetadataFilter(property_name="by", comparison_operator="=", property_value="Cy")
    for filters in (
        SearchFilters(episode_metadata_filters=MetadataFilterGroup(type="and", filters=[by_cy])),
        SearchFilters(edge_uuids=[added.edge.uuid_]),
    ):
        assert [
            e.uuid_
            for e in zep.graph.search(graph_id=graph, query="tea", search_filters=filters).edges
        ] == [added.edge.uuid_]


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (
            lambda zep, g: zep.graph.search(graph_id=g, query="x", scope="observations"),
            "observations",
        ),
        (lambda zep, g: zep.graph.detect_patterns(graph_id=g), "patterns"),
        (lambda zep, g: zep.graph.observation.get("x"), "observation"),
    ],
)
def test_newer_features_that_are_not_served_say_so(zep, graph, call, named):
    with pytest.raises(ApiError, match=f"(?s)501.*{named}"):
        call(zep, graph)

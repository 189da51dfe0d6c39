"""What client 3.30 adds."""

import pytest

from tests.support.zep import add, nodes, triple, until_done
from tests.zep.test_conformance import LEADS, OPPOSES


@pytest.fixture(scope="module")
def way():
    return "3.30, Graphiti"


@pytest.fixture
def chain(zep, graph):
    for source, target in ("AB", "BC", "CD", "XB"):
        triple(zep, graph, source, "TO", target, target_node_labels=[f"Is{target}"])
    return {name: node.uuid_ for name, node in nodes(zep, graph).items()}


def test_the_auto_scope_gives_a_block_within_its_limit(zep, graph):
    add(zep, graph, LEADS, OPPOSES)
    found = zep.graph.search(graph_id=graph, query="who leads", scope="auto")
    assert (LEADS in found.context, OPPOSES in found.context, found.edges) == (True, True, [])
    short = zep.graph.search(
        graph_id=graph, query="who leads", scope="auto", max_characters=170, return_raw_results=True
    )
    assert ([edge.fact for edge in short.edges], len(short.context) <= 170) == ([LEADS], True)


def test_a_document_groups_its_episodes_and_has_a_summary(zep, graph):
    first, _ = add(zep, graph, LEADS, OPPOSES, document_id="minutes")
    add(zep, graph, "Tom Hale spoke.", metadata={"late": True})
    listed = zep.graph.get_episodes_for_document("minutes", graph_id=graph).episodes
    assert [(e.content, e.document_id) for e in listed] == [
        (LEADS, "minutes"),
        (OPPOSES, "minutes"),
    ]
    [summary] = zep.graph.document_summary.get_by_graph_id(graph)
    assert (summary.document_id, summary.summary) == ("minutes", "Of 2 lines.")
    naming = zep.graph.episode.list_by_graph_id(
        graph, mentioned_node_uuids=[nodes(zep, graph)["Elena Marsh"].uuid_]
    )
    assert [episode.uuid_ for episode in naming] == [first.uuid_]
    page = zep.graph.episode.with_raw_response.list_by_graph_id(
        graph, limit=2, order_by="created_at", direction="asc"
    )
    [last] = zep.graph.episode.list_by_graph_id(graph, cursor=page.headers["zep-next-cursor"])
    assert ([e.content for e in page.data], last.metadata) == ([LEADS, OPPOSES], {"late": True})


def test_neighbours_go_by_direction_and_label(zep, chain):
    def around(**options):
        return sorted(
            each.node.name for each in zep.graph.node.get_neighbors(chain["B"], **options)
        )

    assert (around(), around(direction="in"), around(direction="out")) == (
        ["A", "C", "X"],
        ["A", "X"],
        ["C"],
    )
    assert around(filters={"node_labels": ["IsC"]}) == ["C"]


def test_a_subgraph_goes_so_deep_and_says_when_it_is_cut(zep, graph, chain):
    def reached(**options):
        found = zep.graph.get_subgraph(
            graph_id=graph, seed_node_uuids=[chain["A"], "no"], **options
        )
        return (
            "".join(sorted(n.name for n in found.nodes)),
            len(found.edges),
            found.truncation_reason,
        )

    assert reached() == ("AB", 1, None)
    assert reached(depth=3, direction="out") == ("ABCD", 3, None)
    assert reached(depth=3, max_nodes=3) == ("ABC", 2, "max_nodes")


def test_edges_are_filtered_by_their_ends_and_episodes(zep, graph, chain):
    def found(**filters):
        return sorted(e.fact[0] for e in zep.graph.edge.get_by_graph_id(graph, filters=filters))

    assert found(source_node_uuids=[chain["B"]]) == ["B"]
    assert found(target_node_uuids=[chain["B"]]) == ["A", "X"]
    assert found(connected_node_uuids=[chain["C"]]) == ["B", "C"]
    assert found(episode_uuids=zep.graph.node.get_edges(chain["D"])[0].episodes) == ["C"]


def test_a_node_that_was_added_outlasts_an_episode_that_names_it(zep, graph):
    given = {"name": "Elena Marsh", "label": "Person", "summary": "A pilot."}
    added = zep.graph.add_nodes(graph_id=graph, nodes=[given])
    until_done(zep, added.task_id)
    zep.graph.episode.delete(add(zep, graph, LEADS)[0].uuid_)
    [node] = nodes(zep, graph).values()
    assert (node.uuid_, node.summary) == (added.nodes[0].uuid_, "A pilot.")


def test_a_batch_holds_a_threads_messages(zep):
    zep.user.add(user_id="batched", time_zone="Asia/Tokyo")
    zep.thread.create(thread_id="batched", user_id="batched")
    batch = zep.batch.create(ignore_roles=["assistant"], strict_ontology=True).batch_id
    message = {
        "type": "thread_message",
        "thread_id": "batched",
        "created_at": "2024-05-01T20:00:00Z",
    }
    said = {"user": "I like tea.", "assistant": "Noted."}
    items = zep.batch.add(
        batch, items=[message | {"role": r, "content": c} for r, c in said.items()]
    )
    assert [(i.kind, i.thread_id) for i in items] == [("thread_message", "batched")] * 2
    assert zep.thread.get("batched").messages == []
    zep.batch.process(batch)
    until_done(zep, batch)
    assert [m.content for m in zep.thread.get("batched").messages] == list(said.values())
    assert [e.thread_id for e in zep.thread.get_episodes("batched").episodes] == ["batched"]
    assert "User: I like tea. (2024-05-02 to now)" in zep.thread.get_user_context("batched").context
    [listed] = zep.graph.thread_summary.get_by_user_id("batched")
    assert listed.summary == zep.thread.get_summary("batched").summary == "Of 1 lines."

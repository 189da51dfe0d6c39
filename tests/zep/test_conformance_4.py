"""The core of client 4."""

import pytest

from tests.support.zep import until_done
from tests.zep.test_conformance import LEADS, OPPOSES


@pytest.fixture(scope="module", params=["4.0", "4.0, Graphiti"])
def way(request):
    return request.param


@pytest.fixture
def graph(zep):
    return zep.graph.create(name="Ferries").uuid_


def add(zep, graph, *texts, **options):
    added = [zep.graph.episode.add(graph, data=text, **options) for text in texts]
    until_done(zep, added[-1].task.uuid_)
    return [each.episode for each in added]


def facts(pager):
    return [edge.fact for edge in pager]


def test_a_graph_is_filled_searched_cloned_and_deleted(zep, sdk, graph):
    official = {"name": "Official", "properties": [{"name": "role", "type": "text"}]}
    assert zep.graph.get_ontology(graph).inherited
    ontology = zep.graph.set_ontology(
        graph,
        entity_types=[official, {"name": "Company"}],
        edge_types=[{"name": "LEADS"}, {"name": "OPPOSES"}],
    )
    assert (ontology.entity_types[0].properties[0].type, ontology.inherited) == ("text", False)
    first, _ = add(
        zep, graph, LEADS, OPPOSES, document_id="minutes", reference_time="2020-01-01T00:00:00Z"
    )
    assert zep.graph.episode.get(graph, first.uuid_).processed
    assert [e.content for e in zep.graph.episode.list_for_document(graph, "minutes")] == [
        LEADS,
        OPPOSES,
    ]
    found = zep.graph.search_edges(graph, query="who leads", page_size=1)
    assert (facts(found.items), facts(found)) == ([LEADS], [LEADS, OPPOSES])
    assert (found.items[0].episode_uuids, found.items[0].valid_at[:4]) == ([first.uuid_], "2020")
    [node] = zep.graph.search_nodes(graph, query="x", filters={"node_labels": ["Official"]})
    assert (node.name, node.degree, node.episode_uuids) == ("Elena Marsh", 1, [first.uuid_])
    assert zep.graph.search_episodes(graph, query="opposes").items[0].content == OPPOSES
    assert [n.node.name for n in zep.graph.node.list_neighbors(graph, node.uuid_)] == [
        "Harbor Transit"
    ]
    assert len(zep.graph.get_subgraph(graph, seed_node_uuids=[node.uuid_], depth=2).nodes) == 3
    block = zep.graph.get_context(graph, query="leads", include_results=True)
    assert (LEADS in block.context, block.results.edges[0].fact, block.truncated) == (
        True,
        LEADS,
        False,
    )
    copy = zep.graph.clone(graph, request={}).graph.uuid_
    assert zep.graph.delete(graph).task.status == "succeeded"
    assert sorted(facts(zep.graph.edge.list(copy, page_size=1))) == [LEADS, OPPOSES]
    with pytest.raises(sdk.NotFoundError) as raised:
        zep.graph.get(graph)
    assert raised.value.body.error.code == "not_found"


def test_nodes_and_edges_are_given_changed_filtered_and_deleted(zep, sdk, graph):
    [ada] = zep.graph.node.add(graph, nodes=[{"name": "Ada", "attributes": {"age": 36}}]).nodes
    given = [
        {
            "fact": f"Ada likes {drink}.",
            "fact_name": "LIKES",
            "source_node": sdk.EdgeNodeRef(uuid_=ada.uuid_),
            "target_node": {"name": drink},
            "valid_at": f"{year}-01-01T00:00:00Z",
            "metadata": {"drink": drink},
        }
        for drink, year in (("tea", 2020), ("milk", 2024))
    ]
    with pytest.raises(sdk.BadRequestError):
        zep.graph.edge.add(graph, edges=[given[0], given[1] | {"target_node": {}}])
    assert facts(zep.graph.edge.list(graph)) == []
    tea, milk = zep.graph.edge.add(graph, edges=given).edges
    late = {"field": "valid_at", "operator": "gt", "value": "2022-01-01T00:00:00Z"}
    by_tea = {
        "type": "and",
        "filters": [{"property_name": "drink", "operator": "eq", "value": "tea"}],
    }
    assert facts(
        zep.graph.edge.list(graph, filters={"date_filters": {"any_of": [{"all_of": [late]}]}})
    ) == [milk.fact]
    assert facts(
        zep.graph.search_edges(graph, query="x", filters={"metadata_filters": by_tea})
    ) == [tea.fact]
    older = {"property_filters": [{"property_name": "age", "operator": "gte", "value": 36}]}
    assert [node.name for node in zep.graph.node.list(graph, filters=older)] == ["Ada"]
    assert zep.graph.edge.update(graph, tea.uuid_, fact="Ada hates tea.").fact == "Ada hates tea."
    assert zep.graph.node.update(graph, ada.uuid_, name="Grace").name == "Grace"
    with pytest.raises(sdk.NotFoundError):
        zep.graph.edge.delete(zep.graph.create().uuid_, milk.uuid_)
    zep.graph.edge.delete(graph, milk.uuid_)
    assert facts(zep.graph.edge.list(graph)) == ["Ada hates tea."]


def test_a_user_is_remembered_from_thread_to_thread(zep, sdk, way):
    user = zep.user.create(user_id=f"elena {way}", first_name="Elena", last_name="Marsh")
    first, second = (zep.thread.create(user_uuid=user.uuid_).uuid_ for _ in range(2))
    said = [{"role": "user", "content": text} for text in ("I like tea.", "I own a boat.")]
    added = zep.thread.add_messages(first, messages=said)
    until_done(zep, added.task.uuid_)
    assert "Elena Marsh: I own a boat." in zep.thread.get_context(second).context
    template = zep.context.create_template(name=f"one {way}", template="%{entities limit=1}").uuid_
    assert zep.thread.get_context(first, template_uuid=template).context.startswith("- Elena Marsh")
    zep.context.delete_template(template)
    assert [m.content for m in zep.thread.list_messages(first, page_size=1)] == [
        m["content"] for m in said
    ]
    assert zep.thread.list_messages(first, order="desc").items[0].uuid_ == added.messages[1].uuid_
    assert {e.thread_uuid for e in zep.graph.episode.list(user.graph_uuid)} == {first}
    assert (
        zep.user.lookup(user_id=user.user_id).uuid_ == zep.thread.get(first).user_uuid == user.uuid_
    )
    assert [i.found for i in zep.lookup.batch(users=[user.user_id, "nobody"]).items] == [
        True,
        False,
    ]
    assert zep.user.get_node(user.uuid_).name == "Elena Marsh"
    for thread in zep.thread.list(user_uuid=user.uuid_, page_size=1):
        zep.thread.delete(thread.uuid_)
    assert (
        list(zep.thread.list(user_uuid=user.uuid_)) == facts(zep.graph.edge.list(user.uuid_)) == []
    )
    zep.user.delete(user.uuid_)
    assert list(zep.user.list(search=user.user_id)) == []


def test_a_batch_mixes_episodes_and_messages(zep, graph):
    thread = zep.thread.create(user_uuid=zep.user.create().uuid_).uuid_
    batch = zep.batch.create(metadata={"a": 1}).uuid_
    episode = {"type": "graph_episode", "graph_uuid": graph, "data": LEADS}
    message = {"type": "thread_message", "thread_uuid": thread, "role": "user", "content": "Hello."}
    zep.batch.add_items(batch, items=[episode, message])
    until_done(zep, zep.batch.process(batch).task.uuid_)
    assert [
        (i.type, i.status, i.thread_uuid) for i in zep.batch.list_items(batch, page_size=1)
    ] == [
        ("graph_episode", "succeeded", None),
        ("thread_message", "succeeded", thread),
    ]
    assert zep.batch.list(page_size=1).items[0].uuid_ == zep.task.list().items[0].uuid_ == batch


def test_a_write_that_is_sent_again_is_done_once(zep, graph):
    one, again, other = (
        zep.graph.episode.add(graph, data=LEADS, idempotency_key=key) for key in "aab"
    )
    assert one.episode.uuid_ == again.episode.uuid_ != other.episode.uuid_
    assert len(list(zep.graph.episode.list(graph))) == 2
    until_done(zep, other.task.uuid_)

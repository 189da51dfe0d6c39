"""A key sees only its own project."""

import pytest

from tests.support.zep import add, edges, nodes, until_done
from tests.zep.test_conformance import LEADS


def key(served, name, *options):
    return served.command("keys", "add", name, *options).stdout.strip()


def test_a_key_can_name_nothing_of_another_project(served, zep, graph):
    [episode] = add(zep, graph, LEADS)
    node, edge = nodes(zep, graph)["Elena Marsh"].uuid_, edges(zep, graph)[LEADS].uuid_
    user = zep.user.add(user_id="guarded").uuid_
    thread = zep.thread.create(thread_id="guarded", user_id="guarded").uuid_
    said = zep.thread.add_messages("guarded", messages=[{"role": "user", "content": "Hello."}])
    until_done(zep, said.task_id)
    zep.context.create_context_template(template_id="guarded", template="Hello.")
    batch, uuid = zep.batch.create().batch_id, zep.graph.get(graph).uuid_
    paths = [
        *(f"v2/graph/{part}" for part in (graph, f"node/{node}", f"edge/{edge}")),
        *(f"v2/graph/episodes/{id}" for id in (episode.uuid_, *said.message_uuids)),
        *("v2/users/guarded", "v2/threads/guarded/messages", "v2/context-templates/guarded"),
        *(f"v2/tasks/{episode.task_id}", f"v2/batches/{batch}"),
        *(f"v4/graphs/{uuid}", f"v4/users/{user}", f"v4/threads/{thread}"),
    ]

    def statuses(secret):
        headers = {"Authorization": f"Api-Key {secret}"}
        return {
            served.http.get(f"{served.url}/api/{p}", headers=headers).status_code for p in paths
        }

    outsider = key(served, "outsider", "--role", "admin")
    assert statuses(outsider) == {404}
    assert statuses(key(served, "insider", "--project", "default")) == {200}
    other = served.client(outsider)
    assert other.graph.list_all().graphs == other.user.list_ordered().users == []
    assert other.batch.list().batches == other.thread.list_all().threads == []
    with pytest.raises(Exception, match="404"):
        other.graph.clone(source_graph_id=graph)
    other.graph.set_entity_types_internal(entity_types=[{"name": "Cat", "description": ""}])
    other.graph.create(graph_id=graph)
    assert (edges(other, graph), zep.graph.list_entity_types().entity_types) == ({}, [])
    assert "Give the uuid of one" in served.command("smoke", "--graph", graph, status=2).stdout
    moved = served.command("keys", "replace", "outsider", "--project", "default").stdout.strip()
    assert statuses(moved) == {200}
    zep.context.delete_context_template("guarded")

"""Which operation each path runs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.fields import Body
from greenroom_adapters.zep.journal.settings import (
    INSTRUCTIONS,
    ONTOLOGY,
    SUMMARY_INSTRUCTIONS,
    Setting,
)
from greenroom_adapters.zep.operations import batches as batches_2
from greenroom_adapters.zep.operations import editing, graphs, templates, users
from greenroom_adapters.zep.service import Operation, Routes, Service
from greenroom_adapters.zep.v4 import batches, contents, owners, settings, threads
from greenroom_adapters.zep.v4.replies import task_reply
from greenroom_adapters.zep.v4.requests import Filtered, Given, Paging, Query


def _records(scope: str, kind: type[Record], edit: Operation, body: type[Body]) -> Routes:
    path = f"graphs/<graph>/{scope}"
    return {
        f"POST {path}/list": (partial(contents.page, kind), Query),
        f"GET {path}/<uuid>": (partial(contents.get, kind), None),
        f"PATCH {path}/<uuid>": (partial(contents.update, kind, edit), body),
        f"DELETE {path}/<uuid>": (partial(contents.delete, kind), None),
        f"POST graphs/<graph>/search/{scope}": (partial(contents.find, scope), Query),
    }


def _setting(setting: Setting[Any], *paths: str) -> Routes:
    get, put = partial(settings.get, setting), partial(settings.put, setting)
    reads: Routes = {f"GET {path}": (get, None) for path in paths}
    return reads | {f"PUT {path}": (put, settings.Inheritable) for path in paths}


async def _resolved(operation: Operation, service: Service, *body: Body, **path: Any) -> Any:
    """An operation is given the graph, the user or the thread whose uuid is in its path."""
    journal, project = service.journal, service.project
    finders: dict[str, Callable[[str], object]] = {
        "graph": partial(journal.graphs.by_uuid, project),
        "user": service.user,
        "thread": partial(journal.threads.by_uuid, project),
    }
    path |= {name: find(path[name]) for name, find in finders.items() if name in path}
    return await operation(service, *body, **path)


_ROUTES: Routes = {
    "POST graphs": (owners.create_graph, Given),
    "POST graphs/list": (owners.list_graphs, owners.Listing),
    "POST graphs/lookup": (partial(owners.look_up, "graph"), owners.Lookup),
    "GET graphs/<graph>": (owners.get_graph, None),
    "PATCH graphs/<graph>": (owners.update_graph, graphs.Update),
    "DELETE graphs/<graph>": (owners.delete_graph, None),
    "POST graphs/<graph>/clone": (owners.clone, None),
    "POST graphs/<graph>/warm": (owners.warm, None),
    "POST graphs/<graph>/episodes": (contents.add_episode, Given),
    "POST graphs/<graph>/nodes": (contents.add_nodes, Given),
    "POST graphs/<graph>/edges": (contents.add_edges, contents.Edges),
    **_records("episodes", Episode, editing.update_episode, editing.EpisodeUpdate),
    **_records("nodes", Node, editing.update_node, editing.NodeUpdate),
    **_records("edges", Edge, editing.update_edge, editing.EdgeUpdate),
    "GET graphs/<graph>/documents/<document_id>/episodes": (contents.document, Paging),
    "POST graphs/<graph>/nodes/<uuid>/neighbors": (contents.around, Query),
    "POST graphs/<graph>/subgraph": (contents.subgraph, Filtered),
    "POST graphs/<graph>/context": (contents.block, contents.ContextQuery),
    **_setting(ONTOLOGY, "graphs/<graph>/ontology", "project/ontology"),
    **_setting(INSTRUCTIONS, "graphs/<graph>/instructions", "project/instructions"),
    **_setting(
        SUMMARY_INSTRUCTIONS,
        "users/<user>/summary-instructions",
        "project/user-summary-instructions",
    ),
    "POST users": (owners.create_user, Given),
    "POST users/list": (owners.list_users, owners.Listing),
    "POST users/lookup": (partial(owners.look_up, "user"), owners.Lookup),
    "GET users/<user>": (owners.get_user, None),
    "PATCH users/<user>": (owners.update_user, users.Update),
    "DELETE users/<user>": (owners.delete_user, None),
    "GET users/<user>/node": (owners.user_node, None),
    "POST threads": (threads.create, threads.Create),
    "GET threads": (threads.list_all, threads.Listing),
    "POST threads/lookup": (partial(owners.look_up, "thread"), owners.Lookup),
    "GET threads/<thread>": (threads.get, None),
    "DELETE threads/<thread>": (threads.delete, None),
    "GET threads/<thread>/context": (threads.context, Given),
    "GET threads/<thread>/episodes": (threads.episodes, Paging),
    "GET threads/<thread>/summary": (threads.summary, None),
    "GET threads/<thread>/messages": (threads.messages, Paging),
    "POST threads/<thread>/messages": (threads.add_messages, threads.Messages),
    "GET threads/<thread>/messages/<uuid>": (threads.message, None),
    "PATCH threads/<thread>/messages/<uuid>": (threads.update_message, editing.EpisodeUpdate),
    "POST lookup": (owners.look_up_all, owners.Lookups),
    "POST context-templates": (settings.create_template, Given),
    "POST context-templates/list": (settings.list_templates, settings.TemplateListing),
    "GET context-templates/<id>": (settings.get_template, None),
    "PUT context-templates/<id>": (settings.update_template, Given),
    "DELETE context-templates/<id>": (templates.delete, None),
    "POST batches": (batches.create, batches_2.Create),
    "GET batches": (batches.list_all, Given),
    "GET batches/<uuid>": (batches.get, None),
    "DELETE batches/<uuid>": (batches_2.delete, None),
    "POST batches/<uuid>/items": (batches.add, batches.Items),
    "GET batches/<uuid>/items": (batches.list_items, Given),
    "POST batches/<uuid>/process": (batches.process, None),
    "GET tasks": (batches.tasks, batches.TaskListing),
    "GET tasks/<uuid>": (task_reply, None),
}
ROUTES: Routes = {
    route: (partial(_resolved, operation), body) for route, (operation, body) in _ROUTES.items()
}

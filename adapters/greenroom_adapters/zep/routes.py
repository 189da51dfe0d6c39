"""`/api/v2`, which version 3 of the client speaks: which operation each path runs."""

from functools import partial

from greenroom_adapters.graph.records import Edge, Episode, Node
from greenroom_adapters.zep.fields import Addressed
from greenroom_adapters.zep.journal.settings import INSTRUCTIONS, SUMMARY_INSTRUCTIONS
from greenroom_adapters.zep.operations import (
    adding,
    batches,
    cloning,
    editing,
    graphs,
    instructions,
    neighbours,
    ontologies,
    reading,
    search,
    summaries,
    templates,
    threads,
    triples,
    users,
)
from greenroom_adapters.zep.ranking import Search
from greenroom_adapters.zep.service import Routes


def _of_graph_or_user(owner: str) -> Routes:
    return {
        f"POST graph/node/{owner}": (partial(reading.page, Node), reading.Listing),
        f"POST graph/edge/{owner}": (partial(reading.page, Edge), reading.Listing),
        f"POST graph/episodes/{owner}": (partial(reading.page, Episode), reading.EpisodeListing),
        f"GET graph/episodes/{owner}": (reading.episodes, reading.Latest),
        f"POST graph/thread-summary/{owner}": (
            partial(summaries.page, "thread"),
            summaries.Listing,
        ),
        f"POST graph/episodes/{owner}/retry": (adding.retry_all, None),
    }


def _instructions(path: str, kind: instructions.Kind) -> Routes:
    return {
        f"GET {path}": (partial(instructions.get, kind), Addressed),
        f"POST {path}": (partial(instructions.change, kind), instructions.Adding),
        f"DELETE {path}": (partial(instructions.change, kind), instructions.Deleting),
    }


ROUTES: Routes = {
    "POST graph/create": (graphs.create, graphs.Create),
    "GET graph/list-all": (graphs.list_all, graphs.Listing),
    "POST graph/clone": (cloning.clone, cloning.Clone),
    "GET graph/<path:graph_id>": (graphs.get, None),
    "PATCH graph/<path:graph_id>": (graphs.update, graphs.Update),
    "DELETE graph/<path:graph_id>": (graphs.delete, None),
    "GET graph/<path:graph_id>/warm": (graphs.warm, None),
    "PUT entity-types": (ontologies.put, ontologies.Setting),
    "GET entity-types": (ontologies.get, Addressed),
    "POST graph": (adding.add, adding.One),
    "POST graph-batch": (adding.add_batch, adding.Several),
    "POST graph/add-fact-triple": (triples.add, triples.Triple),
    "POST graph/search": (search.search, Search),
    "GET graph/node/<uuid>": (partial(reading.get, Node), None),
    "PATCH graph/node/<uuid>": (editing.update_node, editing.NodeUpdate),
    "DELETE graph/node/<uuid>": (partial(editing.delete, Node), None),
    "GET graph/node/<uuid>/entity-edges": (reading.edges_at, None),
    "GET graph/node/<uuid>/episodes": (reading.episodes_naming, None),
    "GET graph/edge/<uuid>": (partial(reading.get, Edge), None),
    "PATCH graph/edge/<uuid>": (editing.update_edge, editing.EdgeUpdate),
    "DELETE graph/edge/<uuid>": (partial(editing.delete, Edge), None),
    "GET graph/episodes/<uuid>": (partial(reading.get, Episode), None),
    "PATCH graph/episodes/<uuid>": (editing.update_episode, editing.EpisodeUpdate),
    "DELETE graph/episodes/<uuid>": (partial(editing.delete, Episode), None),
    "GET graph/episodes/<uuid>/mentions": (reading.mentions, None),
    "POST graph/node/<uuid>/neighbors": (neighbours.page, neighbours.Neighbours),
    "POST graph/subgraph": (neighbours.subgraph, neighbours.Subgraph),
    "POST graph/nodes": (triples.add_nodes, triples.Nodes),
    "GET graph/documents/<document_id>/episodes": (reading.document, Addressed),
    "POST graph/document-summary/graph/<path:graph_id>": (
        partial(summaries.page, "document"),
        summaries.Listing,
    ),
    **_of_graph_or_user("graph/<path:graph_id>"),
    **_of_graph_or_user("user/<user_id>"),
    **_instructions("custom-instructions", INSTRUCTIONS),
    **_instructions("user-summary-instructions", SUMMARY_INSTRUCTIONS),
    "POST users": (users.add, users.Add),
    "GET users-ordered": (users.list_all, users.Listing),
    "GET users/<user_id>": (graphs.get, None),
    "PATCH users/<user_id>": (users.update, users.Update),
    "DELETE users/<user_id>": (graphs.delete, None),
    "GET users/<user_id>/node": (users.node, None),
    "GET users/<user_id>/threads": (users.threads, None),
    "GET users/<user_id>/warm": (graphs.warm, None),
    "POST threads": (threads.create, threads.Create),
    "GET threads": (threads.list_all, threads.Listing),
    "DELETE threads/<thread_id>": (threads.delete, None),
    "GET threads/<thread_id>/context": (threads.user_context, threads.Context),
    "GET threads/<thread_id>/episodes": (threads.episodes, None),
    "GET threads/<thread_id>/messages": (threads.messages, threads.Reading),
    "POST threads/<thread_id>/messages": (threads.add_messages, threads.Messages),
    "POST threads/<thread_id>/messages-batch": (threads.add_messages, threads.Messages),
    "GET threads/<thread_id>/summary": (summaries.of_thread, None),
    "PATCH messages/<uuid>": (threads.update_message, editing.EpisodeUpdate),
    "POST context-templates": (templates.create, templates.Create),
    "GET context-templates": (templates.list_all, None),
    "GET context-templates/<id>": (templates.get, None),
    "PUT context-templates/<id>": (templates.update, templates.Update),
    "DELETE context-templates/<id>": (templates.delete, None),
    "POST batches": (batches.create, batches.Create),
    "GET batches": (batches.list_all, batches.Listing),
    "GET batches/<uuid>": (batches.get, None),
    "DELETE batches/<uuid>": (batches.delete, None),
    "POST batches/<uuid>/items": (batches.add, batches.Items),
    "GET batches/<uuid>/items": (batches.list_items, batches.ItemListing),
    "POST batches/<uuid>/process": (batches.process, None),
    "GET tasks/<uuid>": (batches.task, None),
    "POST graph/episodes/<uuid>/retry": (adding.retry, None),
}

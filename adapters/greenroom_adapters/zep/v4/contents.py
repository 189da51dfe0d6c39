"""What a graph holds: episodes, nodes and edges, and searches among them."""

from pydantic import Field

from greenroom_adapters.graph.records import Episode, Node, Record
from greenroom_adapters.zep import context
from greenroom_adapters.zep.errors import NotFound, Unsupported
from greenroom_adapters.zep.fields import Addressed, Body, Name
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.operations import adding, editing, neighbours, reading, search, triples
from greenroom_adapters.zep.ranking import KINDS, MOST_RESULTS, Search
from greenroom_adapters.zep.replies import Json, shown
from greenroom_adapters.zep.service import Operation, Service
from greenroom_adapters.zep.v4.replies import finished, record_reply, task_reply
from greenroom_adapters.zep.v4.requests import Filtered, Given, Paging, Query, listed, rename


class _End(Given):
    def named(self, end: str) -> Json:
        return {f"{end}_node_{name}": value for name, value in self.passed().items()}


class _GivenEdge(Given):
    source_node: _End
    target_node: _End


class Edges(Body):
    edges: list[_GivenEdge] = Field(min_length=1, max_length=adding.MOST_AT_ONCE)
    deduplicate: bool = False
    """It has no effect: a name always joins the node that has it."""


class ContextQuery(Filtered):
    template_uuid: Name | None = None
    include_results: bool = False
    recency_bias: str = "off"


async def add_episode(service: Service, asked: Given, graph: Graph) -> Json:
    given = {"type": "text"} | asked.passed(reference_time="created_at") | graph.address
    added = await adding.add(service, adding.One.model_validate(given))
    task = await task_reply(service, added["task_id"])
    return {"episode": record_reply(service, graph, added), "task": task}


async def add_nodes(service: Service, asked: Given, graph: Graph) -> Json:
    given = triples.Nodes.model_validate(asked.passed() | graph.address)
    added = await triples.add_nodes(service, given)
    return {"nodes": added["nodes"], "task": await task_reply(service, added["task_id"])}


async def add_edges(service: Service, asked: Edges, graph: Graph) -> Json:
    given = [
        edge.passed(attributes="edge_attributes")
        | edge.source_node.named("source")
        | edge.target_node.named("target")
        for edge in asked.edges
    ]
    facts = list(map(triples.Triple.model_validate, given))
    task, edges = await triples.add_all(service, service.store.open(graph), facts)
    added = [rename(shown(service.journal, edge), name="fact_name") for edge in edges]
    return {"edges": added, "task": await task_reply(service, task)}


async def get(kind: type[Record], service: Service, graph: Graph, uuid: str) -> Json:
    owner, record = service.locate(kind, uuid)
    if owner.id != graph.id:
        raise NotFound(f"There is no {kind.__name__.lower()} {uuid} in this graph.")
    return record_reply(service, graph, shown(service.journal, record))


async def update(
    kind: type[Record], edit: Operation, service: Service, asked: Body, graph: Graph, uuid: str
) -> Json:
    await get(kind, service, graph, uuid)
    await edit(service, asked, uuid)
    return await get(kind, service, graph, uuid)


async def delete(kind: type[Record], service: Service, graph: Graph, uuid: str) -> Json:
    await get(kind, service, graph, uuid)
    await editing.delete(kind, service, uuid)
    return await finished(service, f"delete_{kind.__name__.lower()}")


async def page(kind: type[Record], service: Service, asked: Query, graph: Graph) -> Json:
    given, filters = asked.passed(order="direction"), asked.filters.translated
    if given.get("order_by") in ("valid_at", "degree"):
        raise Unsupported(f"the order {given['order_by']}")
    if "mentioned_node_uuids" in filters:
        given["mentioned_node_uuids"] = filters.pop("mentioned_node_uuids")
    if kind is Episode:
        given.setdefault("order_by", "created_at")
    body = reading.EpisodeListing if kind is Episode else reading.Listing
    listing = body.model_validate(given | {"limit": asked.page_size, "filters": filters})
    found = await reading.page(kind, service, listing, **graph.address)
    return listed(found) | {"items": [record_reply(service, graph, r) for r in found.items]}


async def document(service: Service, asked: Paging, graph: Graph, document_id: str) -> Json:
    found = await reading.document(service, Addressed(**graph.address), document_id)
    return asked.in_turn([record_reply(service, graph, episode) for episode in found["episodes"]])


async def around(service: Service, asked: Query, graph: Graph, uuid: str) -> Json:
    await get(Node, service, graph, uuid)
    own = {"limit": asked.page_size, "filters": asked.filters.translated}
    given = neighbours.Neighbours.model_validate(asked.passed(order="direction_sort") | own)
    found = await neighbours.page(service, given, uuid)
    items = [
        {"node": record_reply(service, graph, each["node"])} | _by_scope(service, graph, each)
        for each in found.items
    ]
    return listed(found) | {"items": items}


async def subgraph(service: Service, asked: Filtered, graph: Graph) -> Json:
    given = asked.passed() | graph.address | {"search_filters": asked.filters.translated}
    found = await neighbours.subgraph(service, neighbours.Subgraph.model_validate(given))
    return found | _by_scope(service, graph, found)


async def find(scope: str, service: Service, asked: Query, graph: Graph) -> Json:
    """Its pages are of one ranking, of as many results as a search can have."""
    given, size = asked.passed(), asked.page_size if "page_size" in asked.model_fields_set else 10
    paging = Paging(page_size=size, cursor=given.pop("cursor", ""))
    own = {"scope": scope, "limit": MOST_RESULTS, "search_filters": asked.filters.translated}
    found = await search.search(service, Search.model_validate(given | own | graph.address))
    reply = paging.in_turn(found[scope])
    return reply | {"items": [record_reply(service, graph, each) for each in reply["items"]]}


async def block(service: Service, asked: ContextQuery, graph: Graph) -> Json:
    if asked.recency_bias != "off":
        raise Unsupported("the argument recency_bias")
    wanted = Search.model_validate(asked.passed() | {"search_filters": asked.filters.translated})
    id, templates = asked.template_uuid, service.journal.templates
    template = templates.get(service.project, id).template if id else None
    found = await context.for_query(service, service.store.open(graph), wanted, template)
    results = _by_scope(service, graph, found.results) if asked.include_results else None
    return {"context": found.text, "results": results, "truncated": found.truncated}


def _by_scope(service: Service, graph: Graph, found: Json) -> Json:
    scopes = (scope for scope in KINDS if scope in found)
    return {s: [record_reply(service, graph, record) for record in found[s]] for s in scopes}

"""Creating, listing, changing and deleting graphs."""

from dataclasses import replace
from operator import attrgetter
from typing import Literal

from greenroom_adapters.zep.fields import Body, GraphId, Numbered, Prose, Zone
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.replies import Json, done, shown_graph
from greenroom_adapters.zep.service import Service


class Update(Body):
    unsupported = ("fact_rating_instruction",)
    name: Prose | None = None
    description: Prose | None = None
    time_zone: Zone | None = None


class Create(Update):
    graph_id: GraphId


class Listing(Numbered):
    search: str = ""
    order_by: Literal["created_at", "group_id", "graph_id", "name"] = "created_at"


async def create(service: Service, asked: Update) -> Json:
    """Version 4 gives no id."""
    id = asked.graph_id if isinstance(asked, Create) else None
    with service.journal.transaction():
        return _updated(service, service.journal.graphs.create(service.project, id), asked)


async def get(service: Service, **address: str) -> Json:
    return shown_graph(service.find(**address))


async def update(service: Service, asked: Update, **address: str) -> Json:
    with service.journal.transaction():
        return _updated(service, service.find(**address), asked)


def _updated(service: Service, graph: Graph, asked: Update) -> Json:
    graph = replace(graph, **asked.model_dump(exclude_none=True))
    service.journal.graphs.update(graph)
    return shown_graph(graph)


async def list_all(service: Service, asked: Listing) -> Json:
    graphs = service.journal.graphs.of_project(service.project, users=False)
    graphs = [graph for graph in graphs if asked.search.casefold() in graph.graph_id.casefold()]
    page = asked.page(graphs, attrgetter(asked.order_by.replace("group", "graph")))
    return {"graphs": [*map(shown_graph, page)], "row_count": len(page), "total_count": len(graphs)}


async def warm(service: Service, **address: str) -> Json:
    await service.store.embedding()
    await service.index(service.graph(**address))
    return done("Warm.")


async def delete(service: Service, **address: str) -> Json:
    """A user's threads go with their graph."""
    graph = service.find(**address)
    async with service.scrubber.deleting(graph, wait=True):
        await service.store.delete(graph)
        await service.worker.stop(graph)
    return done("Deleted.")

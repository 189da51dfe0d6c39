"""What lies around a node."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from greenroom_adapters.graph.records import Edge, Node
from greenroom_adapters.zep.fields import Addressed, Body, Count
from greenroom_adapters.zep.filters import Filters
from greenroom_adapters.zep.journal.records import Order, Records, place
from greenroom_adapters.zep.operations.paging import Direction, Page, paged
from greenroom_adapters.zep.replies import Json, all_shown, shown
from greenroom_adapters.zep.service import Service

_Way = Literal["in", "out", "both"]
_OF_NODES = ("node_labels", "exclude_node_labels")


class Neighbours(Body):
    limit: Count = 100
    cursor: str = ""
    direction: _Way = "both"
    direction_sort: Direction = "desc"
    order_by: Order = "uuid"
    filters: Filters = Field(default_factory=Filters)


class Subgraph(Addressed):
    seed_node_uuids: list[str] = Field(min_length=1, max_length=100)
    depth: int = Field(1, ge=1, le=3)
    direction: _Way = "both"
    max_nodes: int = Field(100, ge=1, le=5000)
    max_edges: int = Field(200, ge=1, le=10_000)
    search_filters: Filters = Field(default_factory=Filters)


async def page(service: Service, asked: Neighbours, uuid: str) -> Page[Json]:
    service.locate(Node, uuid)
    journal, found = service.journal, dict[str, tuple[Node, list[Edge]]]()
    for edge, node in _steps(journal.records, uuid, asked.direction, asked.filters):
        if node.uuid != uuid:
            found.setdefault(node.uuid, (node, []))[1].append(edge)
    by, way = asked.order_by, asked.direction_sort
    some = paged(found.values(), lambda each: place(each[0], by), way, asked.cursor, asked.limit)
    items = [{"node": shown(journal, n), "edges": all_shown(journal, e)} for n, e in some.items]
    return Page(items, some.next_cursor)


async def subgraph(service: Service, asked: Subgraph) -> Json:
    graph, journal = service.graph(**asked.address), service.journal
    records = journal.records
    own = (id for id in asked.seed_node_uuids if records.owner(id) == (graph.id, "Node"))
    seeds = list(records.find_all(Node, dict.fromkeys(own)))
    nodes, edges = {node.uuid: node for node in seeds[: asked.max_nodes]}, dict[str, Edge]()
    reason, frontier = "max_nodes" if seeds[asked.max_nodes :] else None, list(nodes)
    for _ in range(asked.depth):
        reached = len(nodes)
        for uuid in frontier:
            for edge, node in _steps(records, uuid, asked.direction, asked.search_filters):
                if edge.uuid not in edges and len(edges) == asked.max_edges:
                    reason = reason or "max_edges"
                elif node.uuid not in nodes and len(nodes) == asked.max_nodes:
                    reason = reason or "max_nodes"
                else:
                    nodes[node.uuid], edges[edge.uuid] = node, edge
        frontier = list(nodes)[reached:]
    return {
        "nodes": all_shown(journal, nodes.values()),
        "edges": all_shown(journal, edges.values()),
        "truncated": reason is not None,
        "truncation_reason": reason,
    }


def _steps(records: Records, uuid: str, way: _Way, filters: Filters) -> Iterator[tuple[Edge, Node]]:
    """Labels are asked of the node at the far end, and all else of the edge."""
    of_nodes = Filters(**{name: getattr(filters, name) for name in _OF_NODES})
    of_edges = filters.model_copy(update={name: set() for name in _OF_NODES})
    for edge in records.edges_at(uuid):
        if uuid == {"out": edge.source, "in": edge.target}.get(way, uuid):
            node = records.get(Node, edge.target if edge.source == uuid else edge.source)
            if of_edges.passes(edge, records) and of_nodes.passes(node, records):
                yield edge, node

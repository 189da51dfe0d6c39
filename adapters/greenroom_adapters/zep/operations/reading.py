"""Getting and listing nodes, edges and episodes."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from pydantic import Field, TypeAdapter

from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.fields import Addressed, Body, Count
from greenroom_adapters.zep.filters import Filters, Group
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.records import Order, Records
from greenroom_adapters.zep.operations.paging import Direction, Page, beyond, decoded, encoded
from greenroom_adapters.zep.replies import Json, shown
from greenroom_adapters.zep.service import Service

_By = Literal["uuid", "created_at"]
_CURSOR = TypeAdapter(tuple[_By, Direction, str, str])


class Listing(Body):
    limit: Count | None = None
    cursor: str = ""
    uuid_cursor: str = ""
    order_by: _By | None = None
    direction: Direction | None = None
    filters: Filters = Field(default_factory=Filters)

    def passes(self, record: Record, records: Records) -> bool:
        return self.filters.passes(record, records)


class EpisodeListing(Listing):
    episode_metadata_filters: Group | None = None
    mentioned_node_uuids: set[str] = Field(default_factory=set)

    def passes(self, record: Record, records: Records) -> bool:
        assert isinstance(record, Episode)
        wanted, named = self.episode_metadata_filters, {record.uuid, *record.nodes}
        return (
            super().passes(record, records)
            and (not wanted or wanted.passes(record.metadata))
            and bool(named & (self.mentioned_node_uuids or named))
        )


class Latest(Body):
    lastn: Count | None = None


async def get(kind: type[Record], service: Service, uuid: str) -> Json:
    return shown(service.journal, service.locate(kind, uuid)[1])


async def page(kind: type[Record], service: Service, asked: Listing, **address: str) -> Page[Json]:
    graph, records = service.graph(**address), service.journal.records
    by, direction, after = _position(kind, service, asked)
    order = Order(by, descending=direction == "desc")
    held: Iterator[Record] = records.scan(graph, kind, order, after)
    if kind is Episode:  # With those that are still queued.
        held = iter(beyond(_latest(service, graph), order.place, direction, after))
    passing = (record for record in held if asked.passes(record, records))
    found = list(islice(passing, asked.limit))
    cursor = encoded(by, direction, *order.place(found[-1])) if next(passing, None) else None
    return Page([shown(service.journal, record) for record in found], cursor)


def _position(
    kind: type[Record], service: Service, asked: Listing
) -> tuple[_By, Direction, tuple[str, str] | None]:
    by, direction = asked.order_by or "uuid", asked.direction or "desc"
    if not asked.cursor:
        if asked.uuid_cursor and by != "uuid":
            return (
                by,
                direction,
                Order(by).place(service.locate(kind, asked.uuid_cursor)[1]),
            )
        return by, direction, (asked.uuid_cursor, asked.uuid_cursor) if asked.uuid_cursor else None
    by, direction, value, uuid = decoded(_CURSOR, asked.cursor)
    if (
        asked.uuid_cursor
        or asked.order_by not in (None, by)
        or asked.direction not in (None, direction)
    ):
        raise Refusal("cursor: it continues another order, or comes with a uuid_cursor.")
    return by, direction, (value, uuid)


async def episodes(service: Service, asked: Latest, **address: str) -> Json:
    latest = list(islice(_latest(service, service.graph(**address)), asked.lastn))
    return {"episodes": [shown(service.journal, episode) for episode in latest[::-1]]}


def _latest(service: Service, graph: Graph) -> Iterator[Episode]:
    journal = service.journal
    held = (journal.records.get(Episode, job.episode) for job in journal.jobs.received(graph)[::-1])
    return (episode for episode in held if not episode.is_ignored)


async def document(service: Service, asked: Addressed, document_id: str) -> Json:
    held = service.journal.records.received_in(service.graph(**asked.address), document_id)
    return {"episodes": [shown(service.journal, episode) for episode in held if episode.document]}


async def edges_at(service: Service, uuid: str) -> list[Json]:
    service.locate(Node, uuid)
    return [shown(service.journal, edge) for edge in service.journal.records.edges_at(uuid)]


async def episodes_naming(service: Service, uuid: str) -> Json:
    service.locate(Node, uuid)
    return {
        "episodes": [
            shown(service.journal, e) for e in service.journal.records.episodes_naming(uuid)
        ]
    }


async def mentions(service: Service, uuid: str) -> Json:
    journal, (_, episode) = service.journal, service.locate(Episode, uuid)
    return {
        "nodes": [
            shown(journal, n) for id in episode.nodes if (n := journal.records.find(Node, id))
        ],
        "edges": [
            shown(journal, e) for id in episode.edges if (e := journal.records.find(Edge, id))
        ],
    }

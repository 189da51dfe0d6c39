"""Getting and listing nodes, edges and episodes."""

from collections.abc import Iterable, Iterator
from itertools import islice

from pydantic import Field, TypeAdapter

from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.fields import Addressed, Body, Count
from greenroom_adapters.zep.filters import Filters, Group
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.records import Order, Records, place
from greenroom_adapters.zep.operations.paging import Direction, Page, beyond, decoded, encoded
from greenroom_adapters.zep.replies import Json, all_shown, shown
from greenroom_adapters.zep.service import Service

_CURSOR = TypeAdapter(tuple[Order, Direction, str, str])


class Listing(Body):
    limit: Count | None = None
    cursor: str = ""
    uuid_cursor: str = ""
    order_by: Order | None = None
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
    held: Iterable[Record] = records.scan(graph, kind, by, direction == "desc", after)
    if kind is Episode:  # With those that are still queued.
        held = beyond(_latest(service, graph), lambda e: place(e, by), direction, after)
    passing = (record for record in held if asked.passes(record, records))
    found = list(islice(passing, asked.limit))
    cursor = encoded(by, direction, *place(found[-1], by)) if next(passing, None) else None
    return Page(all_shown(service.journal, found), cursor)


def _position(
    kind: type[Record], service: Service, asked: Listing
) -> tuple[Order, Direction, tuple[str, str] | None]:
    by, direction = asked.order_by or "uuid", asked.direction or "desc"
    if asked.cursor:
        by, direction, value, uuid = decoded(_CURSOR, asked.cursor)
        continues = asked.order_by in (None, by) and asked.direction in (None, direction)
        if asked.uuid_cursor or not continues:
            raise Refusal("cursor: it continues another order, or comes with a uuid_cursor.")
        return by, direction, (value, uuid)
    if asked.uuid_cursor and by != "uuid":
        return by, direction, place(service.locate(kind, asked.uuid_cursor)[1], by)
    return by, direction, (asked.uuid_cursor, asked.uuid_cursor) if asked.uuid_cursor else None


async def episodes(service: Service, asked: Latest, **address: str) -> Json:
    latest = list(islice(_latest(service, service.graph(**address)), asked.lastn))
    return {"episodes": all_shown(service.journal, latest[::-1])}


def _latest(service: Service, graph: Graph) -> Iterator[Episode]:
    return (e for e in service.journal.received(graph, latest_first=True) if not e.is_ignored)


async def document(service: Service, asked: Addressed, document_id: str) -> Json:
    held = service.journal.records.received_in(service.graph(**asked.address), document_id)
    return {"episodes": [shown(service.journal, episode) for episode in held if episode.document]}


async def edges_at(service: Service, uuid: str) -> list[Json]:
    service.locate(Node, uuid)
    return all_shown(service.journal, service.journal.records.edges_at(uuid))


async def episodes_naming(service: Service, uuid: str) -> Json:
    service.locate(Node, uuid)
    return {"episodes": all_shown(service.journal, service.journal.records.episodes_naming(uuid))}


async def mentions(service: Service, uuid: str) -> Json:
    journal, (_, episode) = service.journal, service.locate(Episode, uuid)
    return {
        "nodes": all_shown(journal, journal.records.find_all(Node, episode.nodes)),
        "edges": all_shown(journal, journal.records.find_all(Edge, episode.edges)),
    }

"""Getting and listing nodes, edges and episodes."""

import base64
import json
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from pydantic import Field, TypeAdapter

from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.fields import Body, Count
from greenroom_adapters.zep.filters import Filters
from greenroom_adapters.zep.journal.records import Order
from greenroom_adapters.zep.replies import Json, shown
from greenroom_adapters.zep.service import Service

_By = Literal["uuid", "created_at"]
_Direction = Literal["asc", "desc"]
_CURSOR = TypeAdapter(tuple[_By, _Direction, str, str])


class Listing(Body):
    limit: Count | None = None
    cursor: str = ""
    uuid_cursor: str = ""
    order_by: _By | None = None
    direction: _Direction | None = None
    filters: Filters = Field(default_factory=Filters)


class Latest(Body):
    lastn: Count | None = None


@dataclass(frozen=True)
class Page:
    items: list[Json]
    next_cursor: str | None


async def get(kind: type[Record], service: Service, uuid: str) -> Json:
    return shown(service.journal, service.locate(kind, uuid)[1])


async def page(kind: type[Record], service: Service, asked: Listing, graph_id: str) -> Page:
    """A cursor is a place in the order, so pages neither repeat nor skip as the graph changes."""
    graph, records = service.graph(graph_id), service.journal.records
    by, direction, after = _position(kind, service, asked)
    order = Order(by, descending=direction == "desc")
    passing = (
        r for r in records.scan(graph, kind, order, after) if asked.filters.passes(r, records)
    )
    found = list(islice(passing, asked.limit))
    cursor = None
    if next(passing, None):
        cursor = base64.urlsafe_b64encode(
            json.dumps([by, direction, *order.place(found[-1])]).encode()
        ).decode()
    return Page([shown(service.journal, record) for record in found], cursor)


def _position(
    kind: type[Record], service: Service, asked: Listing
) -> tuple[_By, _Direction, tuple[str, str] | None]:
    by, direction = asked.order_by or "uuid", asked.direction or "desc"
    if not asked.cursor:
        if asked.uuid_cursor and by != "uuid":
            return (
                by,
                direction,
                Order(by).place(service.journal.records.get(kind, asked.uuid_cursor)),
            )
        return by, direction, (asked.uuid_cursor, asked.uuid_cursor) if asked.uuid_cursor else None
    try:
        by, direction, value, uuid = _CURSOR.validate_json(base64.urlsafe_b64decode(asked.cursor))
    except ValueError:
        raise Refusal("cursor: it is not one that a Zep-Next-Cursor header gave.") from None
    if (
        asked.uuid_cursor
        or asked.order_by not in (None, by)
        or asked.direction not in (None, direction)
    ):
        raise Refusal("cursor: it continues another order, or comes with a uuid_cursor.")
    return by, direction, (value, uuid)


async def episodes(service: Service, asked: Latest, graph_id: str) -> Json:
    journal = service.journal
    jobs = journal.jobs.latest(service.graph(graph_id), asked.lastn)
    return {"episodes": [shown(journal, journal.records.get(Episode, job.episode)) for job in jobs]}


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

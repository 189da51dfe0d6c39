"""Nodes, edges and episodes, with their vectors."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeVar

import numpy as np

from greenroom_adapters.graph.names import name_of
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.store.bodies import dump, load
from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_simulation.model import Vector

R = TypeVar("R", bound=Record)
Order = Literal["uuid", "created_at"]

_RIVALS = 3


def place(record: Record, by: Order) -> tuple[str, str]:
    return record.uuid if by == "uuid" else stamp(record.created_at), record.uuid


class Records:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def owner(self, uuid: str) -> tuple[int, str] | None:
        """The graph and the kind that a uuid belongs to, even if it was deleted."""
        row = self._db.execute("SELECT graph, kind FROM records WHERE uuid = ?", (uuid,)).fetchone()
        return (row[0], row[1]) if row else None

    def find(self, kind: type[R], uuid: str) -> R | None:
        return next(self._select(kind, "uuid = ?", uuid), None)

    def find_all(self, kind: type[R], uuids: Iterable[str]) -> Iterator[R]:
        """Those that still exist. Finish with it before the next await."""
        return filter(None, (self.find(kind, uuid) for uuid in uuids))

    def get(self, kind: type[R], uuid: str) -> R:
        if record := self.find(kind, uuid):
            return record
        raise NotFound(f"There is no {kind.__name__.lower()} {uuid}.")

    def vector(self, uuid: str) -> Vector | None:
        row = self._db.execute("SELECT vector FROM records WHERE uuid = ?", (uuid,)).fetchone()
        return np.frombuffer(row[0], "<f4") if row and row[0] else None

    def misfits(self, graph: Graph, kind: type[R], width: int) -> list[R]:
        """Those whose vector has another width."""
        return list(self._select(kind, "graph = ? AND length(vector) != 4 * ?", graph.id, width))

    def scan(
        self,
        graph: Graph,
        kind: type[R],
        by: Order = "uuid",
        descending: bool = False,
        after: tuple[str, str] | None = None,
    ) -> Iterator[R]:
        """Those that are part of the graph. Finish with it before the next await."""
        columns = "uuid" if by == "uuid" else "created_at, uuid"
        values = after[1:] if after and by == "uuid" else after or ()
        sign, way = ("<", " DESC") if descending else (">", "")
        beyond = f"AND ({columns}) {sign} ({', '.join('?' * len(values))})" if values else ""
        sort = ", ".join(column + way for column in columns.split(", "))
        condition = f"graph = ? AND +revision NOT NULL {beyond} ORDER BY {sort}"
        return self._select(kind, condition, graph.id, *values)

    def edges_at(self, node: str) -> list[Edge]:
        return list(self._select(Edge, "(source = ? OR target = ?) ORDER BY rowid", node, node))

    def between(self, one: str, other: str) -> list[Edge]:
        """In either direction, the latest first."""
        ends = "(source = ? AND target = ?) OR (source = ? AND target = ?)"
        return list(self._select(Edge, f"({ends}) ORDER BY +rowid DESC", one, other, other, one))

    def sharing_an_end(self, edge: Edge) -> list[Edge]:
        """The latest few that still hold, with its name and its source or its target."""
        latest = f"AND name = ? ORDER BY rowid DESC LIMIT {_RIVALS}"
        values = edge.source, edge.target, edge.name
        return [
            *self._select(Edge, f"source = ? AND target != ? {latest}", *values),
            *self._select(Edge, f"source != ? AND target = ? {latest}", *values),
        ]

    def filed_under(self, graph: Graph, keys: Sequence[str]) -> list[Node]:
        condition = f"graph = ? AND name IN ({', '.join('?' * len(keys))}) ORDER BY +rowid"
        return list(self._select(Node, condition, graph.id, *keys))

    def episodes_naming(self, node: str) -> list[Episode]:
        condition = "uuid IN (SELECT episode FROM mentions WHERE node = ?) ORDER BY rowid"
        return list(self._select(Episode, condition, node))

    def episodes_in(self, graph: Graph, part: str) -> list[Episode]:
        """Those of a thread or a document, with any that a draft batch holds."""
        return list(self._select(Episode, "graph = ? AND part_of = ?", graph.id, part))

    def received_in(
        self, graph: Graph, part: str, last: int | None = None, before: str | None = None
    ) -> list[Episode]:
        """The same with no drafts, in the order of arrival. `before` is one of them."""
        at = "(SELECT position FROM jobs WHERE episode = {})".format
        condition = (
            f"graph = ? AND part_of = ? AND {at('uuid')} < ifnull({at('?')}, 1e18) "
            f"ORDER BY {at('uuid')} DESC LIMIT ?"
        )
        return list(self._select(Episode, condition, graph.id, part, before, last or -1))[::-1]

    def ended(self, graph: Graph) -> list[Edge]:
        return list(self._select(Edge, "graph = ? AND name IS NULL", graph.id))

    def mentions(self, node: str) -> list[str]:
        """The uuids of the episodes that name it."""
        query = "SELECT episode FROM mentions WHERE node = ? ORDER BY rowid"
        return [uuid for (uuid,) in self._db.execute(query, (node,))]

    def degree(self, node: str) -> int:
        query = "SELECT count(*) FROM records WHERE source = ?1 OR target = ?1"
        return int(self._db.execute(query, (node,)).fetchone()[0])

    def changed(self, graph: Graph, kind: type[Record], since: int) -> list[str]:
        """With those that were deleted."""
        query = "SELECT uuid FROM records WHERE graph = ? AND revision > ? AND +kind = ?"
        return [uuid for (uuid,) in self._db.execute(query, (graph.id, since, kind.__name__))]

    def put(
        self, graph: Graph, record: Record, vector: Vector | None, revision: int | None
    ) -> None:
        name = source = target = None
        if isinstance(record, Node):
            name = name_of(record).key
        elif isinstance(record, Edge):
            name = None if record.invalid_at or record.expired_at else record.name
            source, target = record.source, record.target
        blob = None if vector is None else vector.astype("<f4").tobytes()
        part_of = record.part_of if isinstance(record, Episode) else None
        state = revision, stamp(record.created_at), name, source, target, dump(record), blob
        self._db.execute(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (uuid) DO "
            "UPDATE SET (revision, created_at, name, source, target, body, vector) = "
            "(?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            (record.uuid, graph.id, type(record).__name__, *state, part_of),
        )
        if isinstance(record, Episode):
            rows = ((node, record.uuid) for node in record.nodes)
            self._db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?)", rows)

    def rewrite(self, episode: Episode) -> None:
        """For a change that FalkorDB has no part in."""
        query = "UPDATE records SET body = ? WHERE uuid = ?"
        self._db.execute(query, (dump(episode), episode.uuid))

    def remove(self, uuid: str, revision: int | None) -> None:
        self._db.execute(
            "UPDATE records SET (revision, created_at, name, source, target, body, vector, "
            "part_of) = (?, NULL, NULL, NULL, NULL, NULL, NULL, NULL) WHERE uuid = ?",
            (revision, uuid),
        )
        self._db.execute("DELETE FROM mentions WHERE node = ? OR episode = ?", (uuid, uuid))

    def _select(self, kind: type[R], condition: str, *values: object) -> Iterator[R]:
        query = f"SELECT body FROM records WHERE kind = '{kind.__name__}' AND body NOT NULL"
        rows = self._db.execute(f"{query} AND {condition}", values)
        return (load(kind, body) for (body,) in rows)

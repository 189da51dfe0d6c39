"""The list of graphs, and each one's embedding model. A user is a graph with a profile."""

import sqlite3
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import numpy as np

from greenroom_adapters.store.bodies import dump, load
from greenroom_adapters.zep.errors import NotFound, Refusal
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_simulation.model import Vector

_SELECT = (
    "SELECT id, project, graph_id, uuid, name, description, created_at, time_zone, stays_lean, "
    "profile FROM graphs"
)


@dataclass(frozen=True)
class Profile:
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    disable_default_ontology: bool = False
    updated_at: str = field(default_factory=stamp)

    @property
    def name(self) -> str:
        return " ".join(f"{self.first_name or ''} {self.last_name or ''}".split())


@dataclass(frozen=True)
class Graph:
    id: int
    project: str
    graph_id: str
    """For a user's graph, the user's id."""
    uuid: str
    name: str | None
    description: str | None
    created_at: str
    time_zone: str | None
    stays_lean: bool
    profile: Profile | None

    @property
    def address(self) -> dict[str, str]:
        """As a request names it."""
        return {"user_id" if self.profile else "graph_id": self.graph_id}

    @property
    def key(self) -> str:
        """Its name in FalkorDB. No caller's text is in it, so none can name a study's graph."""
        return f"zep_{self.uuid.replace('-', '')}"


@dataclass(frozen=True)
class Embedding:
    model: str
    probe: Vector


class Graphs:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def create(self, project: str, id: str | None, profile: Profile | None = None) -> Graph:
        """With no id, its uuid serves as one."""
        if id and self.find(project, id, is_user=bool(profile)):
            raise Refusal(f"The {'user' if profile else 'graph'} {id} already exists.")
        uuid = str(uuid4())
        added = self._db.execute(
            "INSERT INTO graphs (project, graph_id, uuid, created_at, profile) "
            "VALUES (?, ?, ?, ?, ?)",
            (project, id or uuid, uuid, stamp(), profile and dump(profile)),
        )
        return self.numbered(added.lastrowid or 0)

    def find(self, project: str, id: str, *, is_user: bool) -> Graph | None:
        condition = "project = ? AND graph_id = ? AND (profile NOT NULL) = ?"
        return next(iter(self._where(condition, project, id, is_user)), None)

    def by_uuid(self, project: str, uuid: str) -> Graph:
        for graph in self._where("project = ? AND uuid = ?", project, uuid):
            return graph
        raise NotFound(f"There is no graph or user with the uuid {uuid}.")

    def numbered(self, id: int) -> Graph:
        return _graph(self._row(f"{_SELECT} WHERE id = ?", id))

    def all(self) -> list[Graph]:
        return self._where("1 ORDER BY id")

    def of_project(self, project: str, *, users: bool) -> list[Graph]:
        return self._where("project = ? AND (profile NOT NULL) = ? ORDER BY id", project, users)

    def update(self, graph: Graph) -> None:
        profile = graph.profile and dump(graph.profile)
        self._db.execute(
            "UPDATE graphs SET (name, description, time_zone, stays_lean, profile) = "
            "(?, ?, ?, ?, ?) WHERE id = ?",
            (graph.name, graph.description, graph.time_zone, graph.stays_lean, profile, graph.id),
        )

    def ever(self) -> bool:
        query = "SELECT 1 FROM sqlite_sequence WHERE name = 'graphs'"
        return bool(self._db.execute(query).fetchone())

    def delete(self, graph: Graph) -> None:
        self._db.execute("DELETE FROM graphs WHERE id = ?", (graph.id,))

    def revision(self, graph: Graph) -> int:
        return int(self._row("SELECT revision FROM graphs WHERE id = ?", graph.id)[0])

    def next_revision(self, graph: Graph) -> int:
        self._db.execute("UPDATE graphs SET revision = revision + 1 WHERE id = ?", (graph.id,))
        return self.revision(graph)

    def embedding(self, graph: Graph) -> Embedding | None:
        model, probe = self._row("SELECT embedding_model, probe FROM graphs WHERE id = ?", graph.id)
        return Embedding(model, np.frombuffer(probe, "<f4")) if model else None

    def bind(self, graph: Graph, embedding: Embedding) -> None:
        query = "UPDATE graphs SET embedding_model = ?, probe = ? WHERE id = ? AND probe IS NULL"
        self._db.execute(
            query, (embedding.model, embedding.probe.astype("<f4").tobytes(), graph.id)
        )

    def _where(self, condition: str, *values: object) -> list[Graph]:
        return list(map(_graph, self._db.execute(f"{_SELECT} WHERE {condition}", values)))

    def _row(self, query: str, id: int) -> Any:
        if row := self._db.execute(query, (id,)).fetchone():
            return row
        raise NotFound("The graph has been deleted.")


def _graph(row: Any) -> Graph:
    columns: list[Any] = [*row[:-1], row[-1] and load(Profile, row[-1])]
    return Graph(*columns)

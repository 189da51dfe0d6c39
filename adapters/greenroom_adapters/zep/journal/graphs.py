"""The list of graphs, and each one's ontology and embedding model."""

import sqlite3
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import numpy as np

from greenroom_adapters.graph.declared import Declared
from greenroom_adapters.store.bodies import dump, load
from greenroom_adapters.zep.errors import NotFound, Refusal
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_simulation.model import Vector

_SELECT = "SELECT id, graph_id, uuid, name, description, created_at FROM graphs"


@dataclass(frozen=True)
class Graph:
    id: int
    graph_id: str
    uuid: str
    name: str | None
    description: str | None
    created_at: str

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

    def create(self, graph_id: str, name: str | None, description: str | None) -> Graph:
        if self.find(graph_id):
            raise Refusal(f"The graph {graph_id} already exists.")
        self._db.execute(
            "INSERT INTO graphs (graph_id, uuid, name, description, created_at) VALUES (?, ?, ?, "
            "?, ?)",
            (graph_id, str(uuid4()), name, description, stamp()),
        )
        return self.named(graph_id)

    def find(self, graph_id: str) -> Graph | None:
        row = self._db.execute(f"{_SELECT} WHERE graph_id = ?", (graph_id,)).fetchone()
        return Graph(*row) if row else None

    def named(self, graph_id: str) -> Graph:
        if graph := self.find(graph_id):
            return graph
        raise NotFound(f"There is no graph {graph_id}. Create it with graph.create.")

    def numbered(self, id: int) -> Graph:
        return Graph(*self._row(f"{_SELECT} WHERE id = ?", id))

    def all(self) -> list[Graph]:
        return [Graph(*row) for row in self._db.execute(f"{_SELECT} ORDER BY id")]

    def update(self, graph: Graph) -> None:
        query = "UPDATE graphs SET name = ?, description = ? WHERE id = ?"
        self._db.execute(query, (graph.name, graph.description, graph.id))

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

    def ontology(self, graph: Graph | None) -> Declared:
        """The graph's own, or else the project's."""
        query = (
            "SELECT coalesce((SELECT ontology FROM graphs WHERE id = ?), (SELECT ontology FROM "
            "project))"
        )
        [body] = self._db.execute(query, (graph and graph.id,)).fetchone()
        return load(Declared, body) if body else Declared()

    def set_ontology(self, graph: Graph | None, ontology: Declared) -> None:
        if graph is None:
            self._db.execute("INSERT OR REPLACE INTO project VALUES (1, ?)", (dump(ontology),))
        else:
            self._db.execute(
                "UPDATE graphs SET ontology = ? WHERE id = ?", (dump(ontology), graph.id)
            )

    def copy_ontology(self, source: Graph, target: Graph) -> None:
        query = (
            "UPDATE graphs SET ontology = (SELECT ontology FROM graphs WHERE id = ?) WHERE id = ?"
        )
        self._db.execute(query, (source.id, target.id))

    def embedding(self, graph: Graph) -> Embedding | None:
        model, probe = self._row("SELECT embedding_model, probe FROM graphs WHERE id = ?", graph.id)
        return Embedding(model, np.frombuffer(probe, "<f4")) if model else None

    def bind(self, graph: Graph, embedding: Embedding) -> None:
        query = "UPDATE graphs SET embedding_model = ?, probe = ? WHERE id = ? AND probe IS NULL"
        self._db.execute(
            query, (embedding.model, embedding.probe.astype("<f4").tobytes(), graph.id)
        )

    def _row(self, query: str, id: int) -> Any:
        if row := self._db.execute(query, (id,)).fetchone():
            return row
        raise NotFound("The graph has been deleted.")

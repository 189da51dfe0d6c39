"""Ontologies and instructions. A graph that has none of its own has its project's."""

import sqlite3
from dataclasses import dataclass
from typing import Generic, TypeVar

from greenroom_adapters.graph.declared import Declared
from greenroom_adapters.store.bodies import dump, load
from greenroom_adapters.zep.journal.graphs import Graph

T = TypeVar("T")

_OWN = "project = ? AND name = ? AND ifnull(graph, 0) = ?"


@dataclass(frozen=True)
class Setting(Generic[T]):
    name: str
    kind: type[T]


ONTOLOGY = Setting("ontology", Declared)
INSTRUCTIONS = Setting("instructions", dict[str, str])
SUMMARY_INSTRUCTIONS = Setting("summary instructions", dict[str, str])


class Settings:
    """An `owner` is a graph, or the name of a project."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def own(self, setting: Setting[T], owner: Graph | str) -> T | None:
        query = f"SELECT body FROM settings WHERE {_OWN}"
        row = self._db.execute(query, _key(setting, owner)).fetchone()
        return load(setting.kind, row[0]) if row else None

    def get(self, setting: Setting[T], owner: Graph | str) -> T:
        if (own := self.own(setting, owner)) is not None:
            return own
        return self.get(setting, owner.project) if isinstance(owner, Graph) else setting.kind()

    def put(self, setting: Setting[T], owner: Graph | str, value: T | None) -> None:
        self._db.execute(f"DELETE FROM settings WHERE {_OWN}", key := _key(setting, owner))
        if value is not None:
            query = (
                "INSERT INTO settings (project, name, graph, body) VALUES (?, ?, nullif(?, 0), ?)"
            )
            self._db.execute(query, (*key, dump(value)))

    def copy(self, source: Graph, target: Graph) -> None:
        query = "INSERT INTO settings SELECT project, ?, name, body FROM settings WHERE graph = ?"
        self._db.execute(query, (target.id, source.id))


def _key(setting: Setting[T], owner: Graph | str) -> tuple[str, str, int]:
    if isinstance(owner, Graph):
        return owner.project, setting.name, owner.id
    return owner, setting.name, 0

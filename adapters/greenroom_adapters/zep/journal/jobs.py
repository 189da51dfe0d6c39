"""The queue of episodes, and the tasks and batches that they belong to."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from uuid import uuid4

from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_adapters.zep.journal.graphs import Graph

BATCH = "batch"
_JOBS = (
    "SELECT episode, task, sequence, graph, graph_id, state, error, strict, retries, created_at, "
    "updated_at FROM jobs"
)
_NEXT_POSITION = "(SELECT coalesce(max(position), 0) + 1 FROM jobs)"


class State(StrEnum):
    DRAFT = "pending"
    QUEUED = "queued"
    HELD = "processing"
    """Written, but it gave no typed node: the gate has yet to say whether that is a failure."""
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"


_UNFINISHED = State.DRAFT, State.QUEUED, State.HELD


@dataclass(frozen=True)
class Job:
    episode: str
    task: str
    sequence: int
    graph: int | None
    graph_id: str
    state: str
    error: str | None
    """Why it failed, or what it is waiting for."""
    strict: bool
    retries: int
    created_at: str
    updated_at: str


@dataclass(frozen=True)
class Task:
    id: int
    uuid: str
    type: str
    created_at: str
    started_at: str | None
    given: dict[str, Any]
    options: dict[str, Any]
    states: Counter[str]
    updated_at: str
    error: str | None

    @property
    def unfinished(self) -> int:
        return sum(self.states[state] for state in _UNFINISHED)

    @property
    def status(self) -> str:
        total, succeeded = self.states.total(), self.states[State.SUCCEEDED]
        if self.started_at is None:
            return "draft"
        if self.unfinished:
            return "processing"
        if succeeded == total:
            return "succeeded"
        return "partial" if succeeded else "failed" if self.states[State.FAILED] else "canceled"


class Jobs:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def open_task(
        self,
        project: str,
        type: str,
        given: dict[str, Any] | None = None,
        options: dict[str, Any] | None = None,
    ) -> str:
        uuid, now = str(uuid4()), stamp()
        row = (uuid, type, now, None if type == BATCH else now, json.dumps(given or {}), project)
        query = "INSERT INTO tasks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        self._db.execute(query, (*row, json.dumps(options or {})))
        return uuid

    def task(self, project: str, uuid: str) -> Task:
        query = "SELECT * FROM tasks WHERE uuid = ? AND project = ?"
        if (row := self._db.execute(query, (uuid, project)).fetchone()) is None:
            raise NotFound(f"There is no task or batch {uuid}.")
        id, _, type, created_at, started_at, body, _, options = row
        query = "SELECT state, count(*), max(updated_at), min(error) FROM jobs WHERE task = ?"
        groups = self._db.execute(f"{query} GROUP BY state", (uuid,)).fetchall()
        return Task(
            id,
            uuid,
            type,
            created_at,
            started_at,
            given=json.loads(body),
            options=json.loads(options),
            states=Counter({state: count for state, count, _, _ in groups}),
            updated_at=max([started_at or created_at, *(group[2] for group in groups)]),
            error=next((group[3] for group in groups if group[3]), None),
        )

    def tasks(self, project: str, type: str | None, before: int | None) -> Iterator[Task]:
        """The newest first."""
        query = (
            "SELECT uuid FROM tasks WHERE project = ? AND type = ifnull(?, type) "
            "AND (?3 IS NULL OR id < ?3) ORDER BY id DESC"
        )
        rows = self._db.execute(query, (project, type, before)).fetchall()
        return (self.task(project, uuid) for (uuid,) in rows)

    def start(self, task: str) -> None:
        self._db.execute("UPDATE tasks SET started_at = ? WHERE uuid = ?", (stamp(), task))
        self.enqueue(job.episode for job in self.of_task(task, state=State.DRAFT))

    def drop_task(self, task: str) -> None:
        self._db.execute("DELETE FROM tasks WHERE uuid = ?", (task,))

    def add(self, episode: str, task: str, graph: Graph, strict: bool) -> None:
        """As a draft."""
        self._db.execute(
            "INSERT INTO jobs VALUES (?1, ?2, (SELECT coalesce(max(sequence), -1) + 1 FROM jobs "
            "WHERE task = ?2), ?3, ?4, NULL, ?5, NULL, ?6, 0, ?7, ?7)",
            (episode, task, graph.id, graph.graph_id, State.DRAFT, strict, stamp()),
        )

    def enqueue(self, episodes: Iterable[str]) -> None:
        """At the back of the queue."""
        self._db.executemany(
            f"UPDATE jobs SET position = {_NEXT_POSITION}, retries = retries + (state = ?), "
            "state = ?, error = NULL, updated_at = ? WHERE episode = ?",
            [(State.FAILED, State.QUEUED, stamp(), episode) for episode in episodes],
        )

    def mark(self, episode: str, state: str, error: str | None = None) -> None:
        """It changes no job that has ended, as one does when its episode is deleted."""
        query = "UPDATE jobs SET state = ?, error = ?, updated_at = ? WHERE episode = ?"
        values = state, error, stamp(), episode, *_UNFINISHED
        self._db.execute(f"{query} AND state IN (?, ?, ?)", values)

    def disown(self, episode: str) -> None:
        self.mark(episode, State.CANCELED)
        query = "UPDATE jobs SET (graph, graph_id, error) = (NULL, '', NULL) WHERE episode = ?"
        self._db.execute(query, (episode,))

    def cancel_all(self, graph: Graph) -> None:
        for state in _UNFINISHED:
            for job in self.of_graph(graph, state):
                self.mark(job.episode, State.CANCELED)
        if graph.profile:  # Jobs outlive their graph, and a user's id may be their address.
            query = "UPDATE jobs SET graph_id = '', error = NULL WHERE graph = ?"
            self._db.execute(query, (graph.id,))

    def get(self, episode: str) -> Job:
        """An episode of a draft batch does not exist yet."""
        for job in self._select("episode = ? AND graph NOT NULL AND position NOT NULL", episode):
            return job
        raise NotFound(f"There is no episode {episode}.")

    def of_graph(self, graph: Graph, state: State, limit: int = -1) -> list[Job]:
        return self._select(
            "graph = ? AND state = ? ORDER BY position LIMIT ?", graph.id, state, limit
        )

    def received(self, graph: Graph) -> list[Job]:
        """In the order of arrival."""
        return self._select("graph = ? AND position NOT NULL ORDER BY position", graph.id)

    def preceding(self, job: Job, count: int) -> list[Job]:
        condition = (
            "graph = ? AND position < (SELECT position FROM jobs WHERE episode = ?) "
            "ORDER BY position DESC LIMIT ?"
        )
        return self._select(condition, job.graph, job.episode, count)[::-1]

    def of_task(
        self, task: str, first: int = 0, state: str | None = None, limit: int = -1
    ) -> list[Job]:
        condition = (
            "task = ?1 AND sequence >= ?2 AND (?3 IS NULL OR state = ?3) ORDER BY sequence LIMIT ?4"
        )
        return self._select(condition, task, first, state, limit)

    def states_by_graph(self) -> dict[int, Counter[str]]:
        query = "SELECT graph, state, count(*) FROM jobs WHERE graph NOT NULL GROUP BY graph, state"
        graphs: dict[int, Counter[str]] = {}
        for graph, state, count in self._db.execute(query):
            graphs.setdefault(graph, Counter())[state] = count
        return graphs

    def _select(self, condition: str, *values: object) -> list[Job]:
        return [Job(*row) for row in self._db.execute(f"{_JOBS} WHERE {condition}", values)]

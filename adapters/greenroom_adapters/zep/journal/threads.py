"""The list of threads. Their messages are episodes."""

import sqlite3
from dataclasses import astuple, dataclass
from uuid import uuid4

from greenroom_adapters.zep.errors import NotFound, Refusal
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_adapters.zep.journal.graphs import Graph


@dataclass(frozen=True)
class Thread:
    uuid: str
    project: str
    thread_id: str
    graph: int
    created_at: str
    updated_at: str


class Threads:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def create(self, user: Graph, thread_id: str | None) -> Thread:
        """With no id, its uuid serves as one."""
        if thread_id and self.find(user.project, thread_id):
            raise Refusal(f"The thread {thread_id} already exists.")
        uuid, now = str(uuid4()), stamp()
        thread = Thread(uuid, user.project, thread_id or uuid, user.id, now, now)
        self._db.execute("INSERT INTO threads VALUES (?, ?, ?, ?, ?, ?)", astuple(thread))
        return thread

    def find(self, project: str, thread_id: str) -> Thread | None:
        return next(iter(self._where("project = ? AND thread_id = ?", project, thread_id)), None)

    def named(self, project: str, thread_id: str) -> Thread:
        if thread := self.find(project, thread_id):
            return thread
        raise NotFound(f"There is no thread {thread_id}. Create it with thread.create.")

    def by_uuid(self, project: str, uuid: str) -> Thread:
        for thread in self._where("project = ? AND uuid = ?", project, uuid):
            return thread
        raise NotFound(f"There is no thread with the uuid {uuid}.")

    def id_of(self, uuid: str | None) -> str | None:
        return next((thread.thread_id for thread in self._where("uuid = ?", uuid)), None)

    def of_project(self, project: str) -> list[Thread]:
        return self._where("project = ?", project)

    def of_user(self, user: Graph) -> list[Thread]:
        return self._where("graph = ?", user.id)

    def touch(self, uuid: str) -> None:
        self._db.execute("UPDATE threads SET updated_at = ? WHERE uuid = ?", (stamp(), uuid))

    def delete(self, thread: Thread) -> None:
        self._db.execute("DELETE FROM threads WHERE uuid = ?", (thread.uuid,))

    def _where(self, condition: str, *values: object) -> list[Thread]:
        query = f"SELECT * FROM threads WHERE {condition} ORDER BY rowid"
        return [Thread(*row) for row in self._db.execute(query, values)]

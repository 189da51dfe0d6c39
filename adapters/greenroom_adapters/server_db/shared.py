"""One connection for all of a server's threads."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from typing import Any

from greenroom_simulation.text import matches


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Shared:
    def __init__(self, connection: sqlite3.Connection) -> None:
        connection.isolation_level = None
        connection.create_function("matches", 2, matches, deterministic=True)
        self._db = connection
        self._lock = threading.RLock()

    def run(self, query: str, *given: object) -> list[Any]:
        """Outside a transaction, it commits at once."""
        with self._lock:
            return self._db.execute(query, given).fetchall()

    def held(self) -> AbstractContextManager[object]:
        """No other thread reads or writes meanwhile."""
        return self._lock

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield

    def close(self) -> None:
        with self._lock:
            self._db.close()

"""Opening the journal. Only the event loop's thread may use it."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from greenroom_adapters.store.versioned import SCRUB, Format
from greenroom_adapters.zep.journal.graphs import Graphs
from greenroom_adapters.zep.journal.jobs import Jobs
from greenroom_adapters.zep.journal.records import Records

FOLDER, FILE = "zep", "zep.db"
FORMAT = Format(b"GRNZ", 1, "greenroom_adapters.zep.journal")


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.graphs = Graphs(connection)
        self.records = Records(connection)
        self.jobs = Jobs(connection)

    def transaction(self) -> AbstractContextManager[object]:
        """Every write needs one. Never await inside it: the connection is shared."""
        return self._db

    def scrub(self) -> None:
        for statement in SCRUB:
            self._db.execute(statement).fetchall()


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    with closing(FORMAT.opened(path)) as connection:
        yield Journal(connection)


def stored_key(path: Path, graph_id: str) -> str | None:
    """A graph's name in FalkorDB. It only reads, so a server may be using the journal."""
    if not path.exists():
        return None
    with open_journal(path) as journal:
        graph = journal.graphs.find(graph_id)
    return graph.key if graph else None

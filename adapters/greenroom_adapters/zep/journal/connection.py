"""Opening the journal. Only the event loop's thread may use it."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from greenroom_adapters.graph.records import Episode
from greenroom_adapters.store.versioned import Format, scrub
from greenroom_adapters.zep.journal.graphs import Graph, Graphs
from greenroom_adapters.zep.journal.jobs import Jobs
from greenroom_adapters.zep.journal.records import Records
from greenroom_adapters.zep.journal.settings import Settings
from greenroom_adapters.zep.journal.templates import Templates
from greenroom_adapters.zep.journal.threads import Threads
from greenroom_simulation.errors import BadInput

FOLDER, FILE = "zep", "zep.db"
FORMAT = Format(b"GRNZ", 2, "greenroom_adapters.zep.journal")


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.graphs = Graphs(connection)
        self.records = Records(connection)
        self.jobs = Jobs(connection)
        self.settings = Settings(connection)
        self.threads = Threads(connection)
        self.templates = Templates(connection)

    def transaction(self) -> AbstractContextManager[object]:
        """Every write needs one. Never await inside it: the connection is shared."""
        return self._db

    def received(self, graph: Graph, *, latest_first: bool = False) -> Iterator[Episode]:
        """In the order of arrival, with those that are still queued."""
        uuids = [job.episode for job in self.jobs.received(graph)]
        return self.records.find_all(Episode, uuids[::-1] if latest_first else uuids)

    def scrub(self) -> None:
        scrub(lambda statement: self._db.execute(statement).fetchall())


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    with closing(FORMAT.opened(path)) as connection:
        yield Journal(connection)


def stored_key(path: Path, graph_id: str) -> str | None:
    """A graph's name in FalkorDB. It only reads, so a server may be using the journal."""
    if not path.exists():
        return None
    with open_journal(path) as journal:
        found = [g for g in journal.graphs.all() if graph_id in (g.graph_id, g.uuid)]
    if found[1:]:
        listed = ", ".join(f"{graph.uuid} (project {graph.project})" for graph in found)
        raise BadInput(f"Several graphs have the id {graph_id}. Give the uuid of one: {listed}.")
    return found[0].key if found else None

"""Opening the journal. Only the event loop's thread may use it."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from importlib.resources import files
from pathlib import Path

from greenroom_adapters.zep.journal.graphs import Graphs
from greenroom_adapters.zep.journal.jobs import Jobs
from greenroom_adapters.zep.journal.records import Records
from greenroom_simulation.errors import BadInput

FOLDER, FILE = "zep", "zep.db"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"GRNZ")


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.graphs = Graphs(connection)
        self.records = Records(connection)
        self.jobs = Jobs(connection)

    def transaction(self) -> AbstractContextManager[object]:
        """Every write needs one. Never await inside it: the connection is shared."""
        return self._db


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    with closing(_opened(path)) as connection:
        yield Journal(connection)


def stored_key(path: Path, graph_id: str) -> str | None:
    """A graph's name in FalkorDB. It only reads, so a server may be using the journal."""
    if not path.exists():
        return None
    with open_journal(path) as journal:
        graph = journal.graphs.find(graph_id)
    return graph.key if graph else None


def _opened(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path)
    try:
        _prepare(connection, path)
    except sqlite3.DatabaseError as error:
        connection.close()
        raise BadInput(f"Cannot use {path}: {error}. Restore it from a backup.") from error
    except BadInput:
        connection.close()
        raise
    return connection


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    query = (
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, "
        "pragma_user_version"
    )
    application, version, tables = connection.execute(query).fetchone()
    if tables and application != _APPLICATION_ID:
        raise BadInput(f"{path} is not Greenroom's. Move it, or set another GREENROOM_HOME.")
    if version > FORMAT_VERSION:
        raise BadInput(f"{path} was written by a newer Greenroom. Upgrade to open it.")
    # FULL: a commit waits for the disk, because a reply to the caller follows it.
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
        "PRAGMA secure_delete = ON;"
    )
    if not tables:
        schema = files("greenroom_adapters.zep.journal").joinpath("schema.sql").read_text()
        connection.executescript(
            f"BEGIN; PRAGMA application_id = {_APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; {schema} COMMIT;"
        )

"""Opening `study.db`, and what it holds beside runs and calls."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from greenroom_adapters.locks import sole_writer
from greenroom_adapters.store.bodies import dump, load
from greenroom_adapters.store.calls import CallLog
from greenroom_adapters.store.runs import RunJournal
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput, GreenroomError
from greenroom_simulation.knowledge import Document, Entity, Fact, Knowledge, Passage
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.scene import Run

T = TypeVar("T")

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"GRNR")
_FILE = "study.db"
_TABLES: dict[type, str] = {
    Document: "documents",
    Passage: "passages",
    Entity: "entities",
    Fact: "facts",
    Agent: "agents",
}
_OF_A_ROUND = {
    "rounds": "round",
    "events": "round, position, body",
    "polls": "round, agent, support",
}


class StudyStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.calls = CallLog(connection)

    def put(self, name: str, part: object) -> None:
        with self._db:
            self._db.execute("INSERT INTO parts VALUES (?, ?)", (name, dump(part)))

    def get(self, name: str, kind: type[T]) -> T:
        row = self._db.execute("SELECT body FROM parts WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise BadInput(f"This study stopped before it had its {name}. Run it again.")
        return load(kind, row[0])

    def add(self, kind: type[T], values: Iterable[T]) -> None:
        rows = ((id, dump(value)) for id, value in enumerate(values))
        with self._db:
            self._db.executemany(f"INSERT INTO {_TABLES[kind]} VALUES (?, ?)", rows)

    def all(self, kind: type[T]) -> list[T]:
        rows = self._db.execute(f"SELECT body FROM {_TABLES[kind]} ORDER BY id")
        return [load(kind, body) for (body,) in rows]

    def knowledge(self) -> Knowledge:
        return Knowledge(self.all(Passage), self.all(Entity), self.all(Fact))

    def add_ties(self, ties: Iterable[Tie]) -> None:
        rows = ((tie.source, tie.target, tie.type, tie.strength, tie.sentiment) for tie in ties)
        with self._db:
            self._db.executemany("INSERT INTO ties VALUES (?, ?, ?, ?, ?)", rows)

    def ties(self) -> list[Tie]:
        return [Tie(*row) for row in self._db.execute("SELECT * FROM ties ORDER BY rowid")]

    def inject(self, injection: object) -> None:
        with self._db:
            self._db.execute("INSERT INTO injections VALUES (NULL, ?)", (dump(injection),))

    def injections(self, kind: type[T]) -> list[T]:
        rows = self._db.execute("SELECT body FROM injections ORDER BY id")
        return [load(kind, body) for (body,) in rows]

    def begin_run(self, run: Run, parent: RunJournal | None = None, at: int = 0) -> RunJournal:
        """With a parent, the run starts with that run's rounds and polls before round `at`."""
        row = (run.variant, run.replicate, run.seed, *((parent.id, at) if parent else (None, None)))
        with self._db:
            id = self._db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            for table, columns in _OF_A_ROUND.items() if parent else ():
                self._db.execute(
                    f"INSERT INTO {table} SELECT ?, {columns} FROM {table} "
                    "WHERE run = ? AND round < ?",
                    (id, *row[3:]),
                )
        assert id is not None
        return RunJournal(self._db, id, run)

    def runs(self) -> dict[Run, RunJournal]:
        """Less those that a fork has replaced."""
        rows = self._db.execute("SELECT id, variant, replicate, seed FROM runs ORDER BY id")
        return {Run(*run): RunJournal(self._db, id, Run(*run)) for id, *run in rows}


def require_unused(folder: Path) -> None:
    if folder.exists() or folder.is_symlink():
        raise BadInput(f"{folder} already exists, and is never overwritten. Give a new --out.")


@contextmanager
def create_study(folder: Path) -> Iterator[StudyStore]:
    try:
        folder.mkdir(mode=0o700, parents=True)
    except OSError as error:
        require_unused(folder)
        raise BadInput(f"Cannot create {folder}: {error.strerror}. Give another --out.") from error
    with sole_writer(folder), _connected(folder / _FILE) as connection:
        # With a write-ahead log, each reply is committed without waiting for the disk.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        yield _created(connection)


def require_study(folder: Path) -> None:
    if not (folder / _FILE).is_file():
        raise BadInput(f"{folder} is not a study: it has no {_FILE}.")


@contextmanager
def open_study(folder: Path) -> Iterator[StudyStore]:
    require_study(folder)
    with sole_writer(folder), _connected(folder / _FILE) as connection:
        try:
            query = "SELECT * FROM pragma_application_id, pragma_user_version"
            application, version = connection.execute(query).fetchone()
        except sqlite3.DatabaseError:
            application, version = None, 0
        if application != _APPLICATION_ID:
            raise BadInput(f"{folder / _FILE} is not a Greenroom study, or is damaged.")
        if version > FORMAT_VERSION:
            raise BadInput(f"{folder} was written by a newer Greenroom. Upgrade to open it.")
        yield StudyStore(connection)


@contextmanager
def scratch_store() -> Iterator[StudyStore]:
    """For work that leaves no study behind."""
    with _connected(":memory:") as connection:
        yield _created(connection)


@contextmanager
def _connected(path: Path | str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            yield connection
    except (sqlite3.DatabaseError, ValidationError) as error:
        cause = error if isinstance(error, sqlite3.DatabaseError) else "a record is damaged"
        raise GreenroomError(f"Cannot use {path}: {cause}.") from error


def _created(connection: sqlite3.Connection) -> StudyStore:
    connection.executescript(
        f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
        + files("greenroom_adapters.store").joinpath("schema.sql").read_text()
    )
    return StudyStore(connection)

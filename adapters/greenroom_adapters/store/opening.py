"""Creating and opening a study's journal."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from pydantic import ValidationError

from greenroom_adapters.locks import is_held, sole_writer
from greenroom_adapters.store import journal_mode
from greenroom_adapters.store.study import StudyStore
from greenroom_adapters.store.versioned import Format, stored_version
from greenroom_simulation.errors import BadInput, GreenroomError

FILE = "study.db"
FORMAT = Format(b"GRNR", 2, "greenroom_adapters.store")


def require_unused(folder: Path) -> None:
    if folder.exists() or folder.is_symlink():
        raise BadInput(f"{folder} already exists, and is never overwritten. Give a new --out.")


@contextmanager
def create_study(folder: Path, version: int = FORMAT.version) -> Iterator[StudyStore]:
    """The folder appears only once what is stored here is whole, so it can always be resumed."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    except OSError as error:
        raise BadInput(f"Cannot create {folder}: {error.strerror}. Give another --out.") from error
    try:
        with _connected(aside / FILE) as connection:
            _begin_writing(connection, aside)
            FORMAT.create(connection, version)
            yield StudyStore(connection)
        require_unused(folder)
        aside.rename(folder)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


@contextmanager
def import_study(journal: Path, folder: Path) -> Iterator[StudyStore]:
    """As `create_study`, from a journal that cannot be trusted.

    Only its rows are taken, into tables of its own version, so a migration runs none of its SQL.
    """
    with _connected(journal, sealed=True) as theirs:
        _require_study(theirs, journal.parent)
        version = stored_version(theirs)
    with create_study(folder, version) as store:
        store.fill_from(journal)
        store.migrate(FORMAT)
        yield store


def last_written(folder: Path) -> float | None:
    """None if it is no study. Reading one leaves an empty log, which does not count."""
    try:
        written = (folder / FILE).stat().st_mtime
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        log = (folder / f"{FILE}-wal").stat()
    except FileNotFoundError:
        return written
    return max(written, log.st_mtime) if log.st_size else written


@contextmanager
def open_study(folder: Path, *, reading: bool = False) -> Iterator[StudyStore]:
    """For `reading` it takes no lock, and sees a running study as it was on opening.

    An older format is migrated: in place for a writer, and in a passing copy for a reader.
    """
    if not (folder / FILE).is_file():
        raise BadInput(f"{folder} is not a study: it has no {FILE}.")
    # SQLite reads through a file of its own beside the journal, unless told that nothing can write.
    has_log = any((folder / f"{FILE}{ending}").exists() for ending in journal_mode.LOGS)
    sealed = not (os.access(folder, os.W_OK) or has_log)
    with (
        nullcontext() if reading else sole_writer(folder),
        _connected(folder / FILE, sealed=sealed) as connection,
    ):
        if on_network := journal_mode.is_on_network(folder):
            connection.executescript(journal_mode.PATIENCE)
        _require_study(connection, folder)
        if reading:
            connection.execute("BEGIN")
        else:
            _begin_writing(connection, folder)
        # With no write-ahead log, a reader would hold up the study for as long as it read.
        in_the_way = reading and on_network and not sealed and is_held(folder)
        if in_the_way or (reading and stored_version(connection) < FORMAT.version):
            with closing(sqlite3.connect(":memory:")) as copy:
                connection.backup(copy)
                connection.rollback()
                FORMAT.migrate(copy)
                yield StudyStore(copy)
        else:
            FORMAT.migrate(connection)
            yield StudyStore(connection)


@contextmanager
def scratch_store() -> Iterator[StudyStore]:
    """For work that leaves no study behind."""
    with _connected(":memory:") as connection:
        FORMAT.create(connection, FORMAT.version)
        yield StudyStore(connection)


@contextmanager
def _connected(path: Path | str, *, sealed: bool = False) -> Iterator[sqlite3.Connection]:
    address = f"{Path(path).resolve().as_uri()}?immutable=1" if sealed else path
    try:
        with closing(sqlite3.connect(address, uri=sealed)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            yield connection
    except (sqlite3.DatabaseError, ValidationError) as error:
        cause = error if isinstance(error, sqlite3.DatabaseError) else "a record is damaged"
        raise GreenroomError(f"Cannot use {path}: {cause}.") from error


def _begin_writing(connection: sqlite3.Connection, folder: Path) -> None:
    """With a write-ahead log, each reply is committed without waiting for the disk."""
    connection.executescript(journal_mode.pragmas(folder, synchronous="NORMAL"))


def _require_study(connection: sqlite3.Connection, folder: Path) -> None:
    try:
        is_study = FORMAT.check(connection, folder)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        is_study = False
    if not is_study:
        raise BadInput(f"{folder / FILE} is not a Greenroom study, or is damaged.")

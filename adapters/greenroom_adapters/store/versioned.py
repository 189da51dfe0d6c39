"""A format of SQLite database: knowing one, beginning one, and migrating an older one."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from greenroom_adapters.store import journal_mode
from greenroom_simulation.errors import BadInput


@dataclass(frozen=True)
class Format:
    mark: bytes
    version: int
    package: str
    """It holds `schema.sql`, for the first version, and a `to_N.sql` for each later one."""

    def check(self, connection: sqlite3.Connection, name: Path | str) -> bool:
        """Whether the database is of this format. One of a later version is refused."""
        query = "SELECT * FROM pragma_application_id, pragma_user_version"
        mark, version = connection.execute(query).fetchone()
        if mark != int.from_bytes(self.mark) or version < 1:
            return False
        if version > self.version:
            raise BadInput(f"{name} was written by a newer Greenroom. Upgrade to open it.")
        return True

    def create(self, connection: sqlite3.Connection, version: int) -> None:
        """As the first version, and then migrated, so that old and new databases cannot differ."""
        mark = f"PRAGMA application_id = {int.from_bytes(self.mark)};"
        steps = (f"to_{later}.sql" for later in range(2, version + 1))
        self._run(connection, mark + "".join(map(self._sql, ["schema.sql", *steps])), version)

    def migrate(self, connection: sqlite3.Connection) -> None:
        """Each step is one transaction, so an interruption leaves some version whole."""
        for later in range(stored_version(connection) + 1, self.version + 1):
            self._run(connection, self._sql(f"to_{later}.sql"), later)

    def _sql(self, name: str) -> str:
        return files(self.package).joinpath(name).read_text()

    def _run(self, connection: sqlite3.Connection, sql: str, version: int) -> None:
        connection.executescript(f"BEGIN; {sql} PRAGMA user_version = {version}; COMMIT;")

    def opened(self, path: Path, *, any_thread: bool = False) -> sqlite3.Connection:
        """For one of a server's own databases, whose every commit must last."""
        connection = sqlite3.connect(path, check_same_thread=not any_thread)
        try:
            self._prepare(connection, path)
        except sqlite3.DatabaseError as error:
            connection.close()
            raise BadInput(f"Cannot use {path}: {error}. Restore it from a backup.") from error
        except BadInput:
            connection.close()
            raise
        return connection

    def _prepare(self, connection: sqlite3.Connection, path: Path) -> None:
        [tables] = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
        if tables and not self.check(connection, path):
            raise BadInput(f"{path} is not Greenroom's. Move it, or set another GREENROOM_HOME.")
        # FULL: a commit waits for the disk, because a reply to the caller follows it.
        connection.executescript(journal_mode.pragmas(path, synchronous="FULL"))
        connection.execute("PRAGMA secure_delete = ON")
        if not tables:
            self.create(connection, self.version)
        self.migrate(connection)
        # Only now, or a migration that makes a table anew would delete all that refers to it.
        connection.execute("PRAGMA foreign_keys = ON")


def stored_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def scrub(run: Callable[[str], object]) -> None:
    """A deleted row is overwritten, but copies stay in the log and in pages that it has left."""
    run("PRAGMA temp_store = MEMORY")
    try:
        run("VACUUM")
    finally:  # One that fails for lack of room has filled the disk with its log.
        run("PRAGMA wal_checkpoint(TRUNCATE)")

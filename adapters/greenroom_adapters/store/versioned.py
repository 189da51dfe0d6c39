"""A format of SQLite database: knowing one, refusing a newer one, and beginning a new one."""

import sqlite3
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from greenroom_simulation.errors import BadInput


@dataclass(frozen=True)
class Format:
    mark: bytes
    version: int
    package: str
    """The one that holds its `schema.sql`."""

    def check(self, connection: sqlite3.Connection, name: Path | str) -> bool:
        """Whether the database is of this format. One of a later version is refused."""
        query = "SELECT * FROM pragma_application_id, pragma_user_version"
        mark, version = connection.execute(query).fetchone()
        if mark != int.from_bytes(self.mark) or version < 1:
            return False
        if version > self.version:
            raise BadInput(f"{name} was written by a newer Greenroom. Upgrade to open it.")
        return True

    def create(self, connection: sqlite3.Connection) -> None:
        schema = files(self.package).joinpath("schema.sql").read_text()
        connection.executescript(
            f"BEGIN; PRAGMA application_id = {int.from_bytes(self.mark)};"
            f"PRAGMA user_version = {self.version}; {schema} COMMIT;"
        )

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
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = ON;"
        )
        if not tables:
            self.create(connection)

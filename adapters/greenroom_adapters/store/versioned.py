"""Opening one of a server's own databases, whose every commit must last."""

import sqlite3
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from greenroom_simulation.errors import BadInput

_STANDING = (
    "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
)


@dataclass(frozen=True)
class Format:
    mark: bytes
    version: int
    package: str
    """The one that holds its `schema.sql`."""

    def opened(self, path: Path, *, any_thread: bool = False) -> sqlite3.Connection:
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
        application, version, tables = connection.execute(_STANDING).fetchone()
        if tables and application != int.from_bytes(self.mark):
            raise BadInput(f"{path} is not Greenroom's. Move it, or set another GREENROOM_HOME.")
        if version > self.version:
            raise BadInput(f"{path} was written by a newer Greenroom. Upgrade to open it.")
        # FULL: a commit waits for the disk, because a reply to the caller follows it.
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = ON;"
        )
        if not tables:
            schema = files(self.package).joinpath("schema.sql").read_text()
            connection.executescript(
                f"BEGIN; PRAGMA application_id = {int.from_bytes(self.mark)};"
                f"PRAGMA user_version = {self.version}; {schema} COMMIT;"
            )

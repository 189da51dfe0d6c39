"""Opening the server's database. `greenroom keys` may do so beside a running server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from greenroom_adapters.server_db.audit import Audit
from greenroom_adapters.server_db.jobs import Jobs
from greenroom_adapters.server_db.keys import Keys, Sessions
from greenroom_adapters.server_db.shared import Shared
from greenroom_adapters.server_db.studies import Studies
from greenroom_adapters.store.versioned import Format, scrub
from greenroom_simulation.errors import BadInput

FOLDER, FILE = "workbench", "workbench.db"
FORMAT = Format(b"GRNW", 2, "greenroom_adapters.server_db")


class ServerDatabase:
    def __init__(self, db: Shared) -> None:
        self._db = db
        self.held = db.held
        self.transaction = db.transaction
        self.keys = Keys(db)
        self.sessions = Sessions(db)
        self.studies = Studies(db)
        self.jobs = Jobs(db)
        self.audit = Audit(db)

    def scrub(self) -> None:
        scrub(self._db.run)


@contextmanager
def open_server_db(home: Path) -> Iterator[ServerDatabase]:
    try:
        (home / FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot write to {home}: {error.strerror}.") from error
    with closing(Shared(FORMAT.opened(home / FOLDER / FILE, any_thread=True))) as db:
        yield ServerDatabase(db)


def has_keys(home: Path) -> bool:
    """It creates nothing."""
    if not (home / FOLDER / FILE).exists():
        return False
    with open_server_db(home) as server_db:
        return server_db.keys.ever()

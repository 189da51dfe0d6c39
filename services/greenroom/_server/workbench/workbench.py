"""The workbench's parts, put together."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from greenroom._runtime.settings import Settings
from greenroom._server.auth import Caller
from greenroom._server.workbench import sharing
from greenroom._server.workbench.library import Library
from greenroom._server.workbench.lifecycle import Lifecycle
from greenroom._server.workbench.places import Places
from greenroom._server.workbench.queue import Queue
from greenroom_adapters.server_db.connection import ServerDatabase
from greenroom_adapters.server_db.jobs import PLAYING
from greenroom_adapters.server_db.keys import Access
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import Untimely

NOBODY = Caller("", Access.VIEWER)


@dataclass(frozen=True)
class Workbench:
    server_db: ServerDatabase
    settings: Settings
    queue: Queue
    library: Library
    caller: Caller = NOBODY
    """Whose request it serves."""
    _screened: dict[str, bool] = field(default_factory=dict, init=False)

    def is_screened(self, entry: Entry) -> bool:
        if entry.id not in self._screened:
            asked = entry, self.library.places(entry), self.caller.person
            self._screened[entry.id] = sharing.is_screened(self.server_db, *asked)
        return self._screened[entry.id]

    def places(self, entry: Entry, *, shareable: bool = False) -> Places:
        """Whatever is shown of a study is read from here."""
        places = self.library.places(entry)
        if not (self.is_screened(entry) or (shareable and sharing.holds_private(places))):
            return places
        if entry.state != "finished":
            if sharing.has_copy(places):
                return places.shareable
            raise Untimely("This study holds something private. The rest is shown once it ends.")
        if not sharing.has_current_copy(places):
            self.lifecycle(entry).digest_again()
            raise Untimely("Its pages are being prepared. Try again in a moment.")
        return places.shareable

    def owns(self, entry: Entry) -> bool:
        """Whether the caller may do all that its owner may."""
        caller = self.caller
        return caller.role.covers(Access.ANALYST) and caller.seen_by in (None, entry.owner)

    def lifecycle(self, entry: Entry) -> Lifecycle:
        places = self.library.places(entry)
        return Lifecycle(self.server_db, self.settings, self.queue, entry.id, places)

    def journal(self, entry: Entry) -> AbstractContextManager[StudyStore]:
        """As it stands now, to read."""
        return self.places(entry).journal()


@contextmanager
def open_workbench(server_db: ServerDatabase, settings: Settings) -> Iterator[Workbench]:
    queue = Queue(server_db, settings)
    library = Library(server_db, settings, queue)
    library.sweep()
    for entry in server_db.studies.shared():
        library.retitle(entry)
    for task in server_db.jobs.waiting():
        if task.study and task.kind in PLAYING:
            server_db.studies.change(task.study, state="queued")
    with queue.working():
        yield Workbench(server_db, settings, queue, library)

"""The workbench's parts, put together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from greenroom._runtime.settings import Settings
from greenroom._server.workbench.library import Library
from greenroom._server.workbench.lifecycle import Steering
from greenroom._server.workbench.queue import Queue
from greenroom_adapters.server_db.connection import Register
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.opening import open_study
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import Untimely


@dataclass(frozen=True)
class Workbench:
    register: Register
    settings: Settings
    queue: Queue
    library: Library

    def steering(self, entry: Entry) -> Steering:
        places = self.library.places(entry)
        return Steering(self.register, self.settings, self.queue, entry.id, places)

    @contextmanager
    def journal(self, entry: Entry) -> Iterator[StudyStore]:
        """As it stands now, to read."""
        places = self.library.places(entry)
        if not places.has_begun:
            raise Untimely("This study has not begun.")
        with open_study(places.study, reading=True) as store:
            yield store


@contextmanager
def open_workbench(register: Register, settings: Settings) -> Iterator[Workbench]:
    queue = Queue(register, settings)
    library = Library(register, settings, queue)
    library.sweep()
    for task in register.jobs.waiting():
        if task.study and task.kind in ("play", "digest"):
            register.studies.change(task.study, state="queued")
    with queue.working():
        yield Workbench(register, settings, queue, library)

"""Working through the server's database's queue, with a process for each task.

So a study cannot slow the pages or the Zep API, and takes its memory with it when it ends.
"""

import logging
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from greenroom._runtime.settings import Settings
from greenroom._server.workbench import sharing
from greenroom._server.workbench.backtests import Backtesting
from greenroom._server.workbench.messages import Order, Outcome, Word
from greenroom._server.workbench.places import Places
from greenroom._server.workbench.questions import Asking
from greenroom_adapters.server_db.connection import ServerDatabase
from greenroom_adapters.server_db.jobs import PLAYING, QUESTIONS, WRITING, Kind, Task
from greenroom_adapters.server_db.keys import name_of
from greenroom_adapters.server_db.studies import Standing
from greenroom_adapters.store.bodies import load

_Lane = Callable[[Task], bool]

_CONVERSATION = 20
_GRACE_SECONDS, _LONGEST_REST_SECONDS = 35, 60
_KILLED = Outcome("paused", "Its process was killed, perhaps for lack of memory.")
_log = logging.getLogger("greenroom.workbench")


@dataclass
class _Running:
    task: Task
    order: Order
    process: "subprocess.Popen[bytes]"
    standing: Standing
    stopping: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    def stop(self) -> None:
        if not self.stopping:
            self.stopping = True
            self.process.terminate()
            threading.Thread(target=self._insist, daemon=True).start()

    def _insist(self) -> None:
        if not self.ended.wait(_GRACE_SECONDS):
            self.process.kill()


class Queue:
    def __init__(self, server_db: ServerDatabase, settings: Settings) -> None:
        self._server_db = server_db
        self._settings = settings
        self._changed = threading.Condition()
        self._running: dict[int, _Running] = {}
        self._held: set[str] = set()
        self._resting: dict[int, tuple[float, float]] = {}
        """Until when, and for how long."""
        self._pretests: dict[int, bool] = {}
        self._closed = False

    @contextmanager
    def working(self) -> Iterator[None]:
        """A task that the server's end interrupts stays in the queue."""
        self._scrub()  # The last server may have been killed just as it deleted a study.
        kinds: list[tuple[Kind, ...]] = [("play",)] * self._settings.studies_at_once
        kinds += [
            QUESTIONS,
            ("interview", "analyst"),
            ("digest", "smoke"),
            ("erase",),
            ("backtest",),
        ]
        lanes: list[_Lane] = [*(partial(_is_among, each) for each in kinds), self._is_pretest]
        threads = [threading.Thread(target=self._work, args=(lane,)) for lane in lanes]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            with self._changed:
                self._closed = True
                for running in self._running.values():
                    running.stop()
                self._changed.notify_all()
            for thread in threads:
                thread.join()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def standing(self, task: int) -> Standing | None:
        """None unless it is running."""
        running = self._running.get(task)
        return running.standing if running else None

    def standing_of(self, study: str) -> Standing | None:
        return next((running.standing for running in self._of(study, WRITING)), None)

    @contextmanager
    def holding(self, study: str) -> Iterator[None]:
        """Meanwhile no other request changes the study, and none of its tasks begins."""
        with self._changed:
            self._changed.wait_for(lambda: study not in self._held)
            self._held.add(study)
        try:
            yield
        finally:
            with self._changed:
                self._held.remove(study)
                self._changed.notify_all()

    def stop(self, study: str, kinds: Collection[Kind], *, wait: bool) -> None:
        """Any that is still queued begins again once the study is no longer held."""
        with self._changed:
            own = self._of(study, kinds)
            for running in own:
                running.stop()
        for running in own if wait else ():
            running.ended.wait()

    def _of(self, study: str, kinds: Collection[Kind]) -> list[_Running]:
        every = list(self._running.values())  # Another thread may change it meanwhile.
        return [r for r in every if r.task.study == study and r.task.kind in kinds]

    def _is_pretest(self, task: Task) -> bool:
        """These have a lane of their own, so that none waits for a study that runs overnight."""
        if task.kind == "play" and task.id not in self._pretests:
            entry = self._server_db.studies.find(task.study or "")
            places = Places.of(self._settings.home, entry) if entry else None
            self._pretests[task.id] = bool(places and places.is_pretest)
        return self._pretests.get(task.id, False)

    def _work(self, lane: _Lane) -> None:
        while not self._closed:
            try:
                with self._changed:
                    if not (running := self._begin(lane)):
                        self._changed.wait(1)
                        continue
                self._follow(running)
            except Exception as error:  # noqa: BLE001 - a full disk must not end the queue for good
                _log.error("The queue is held up by %s. It will try again.", type(error).__name__)
                threading.Event().wait(5)

    def _begin(self, lane: _Lane) -> _Running | None:
        server_db = self._server_db
        task = next((t for t in server_db.jobs.waiting() if lane(t) and self._is_free(t)), None)
        if task is None or self._closed:
            return None
        entry = server_db.studies.find(task.study or "")
        earlier, is_screened = list[Task](), False
        if entry and task.kind in QUESTIONS:
            whose = task.kind, task.study, task.owner, load(Asking, task.request).agent
            earlier = server_db.jobs.latest(*whose, task.id, _CONVERSATION)
            places = Places.of(self._settings.home, entry)
            is_screened = sharing.is_screened(server_db, entry, places, task.owner)
        if entry and task.kind in PLAYING:
            server_db.studies.change(entry.id, state="running", reason="")
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "greenroom._server.workbench.task_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C goes to the server alone.
        )
        before = entry.standing if entry and task.kind in WRITING else Standing()
        order = Order(task, self._settings, entry, earlier, is_screened)
        self._running[task.id] = _Running(task, order, process, before.at_rest())
        return self._running[task.id]

    def _is_free(self, task: Task) -> bool:
        def clashes(other: Task) -> bool:
            if task.kind in QUESTIONS:  # A conversation keeps its order.
                return (other.kind, other.owner) == (task.kind, task.owner)
            return other.kind in WRITING or task.kind == "erase"

        others = (r.task for r in self._running.values() if r.task.study == task.study)
        return not (
            task.id in self._running
            or task.study in self._held
            or monotonic() < self._resting.get(task.id, (0, 0))[0]
            or any(map(clashes, others))
        )

    def _follow(self, running: _Running) -> None:
        task, process, outcome = running.task, running.process, None
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            with suppress(BrokenPipeError), process:
                pickle.dump(running.order, process.stdin)
                process.stdin.flush()
                for line in process.stdout:
                    if line.endswith(b"\n"):
                        word = load(Word, line.decode())
                        running.standing, outcome = word.standing, word.outcome
                        if word.notices and task.study and task.kind in WRITING:
                            self._server_db.studies.note(task.study, word.notices)
            # A service manager signals every process at once, and this one may hear first.
            asked = running.stopping or process.returncode in (0, -signal.SIGTERM)
            # Held throughout, so that nobody hears that a study is gone before its text is.
            with self._changed, self._server_db.held():
                with self._server_db.transaction():
                    self._settle(running, outcome or (None if asked else _KILLED))
                if task.kind == "erase":
                    self._scrub()
        finally:
            with self._changed:
                del self._running[task.id]
                running.ended.set()
                self._changed.notify_all()

    def _scrub(self) -> None:
        try:
            self._server_db.scrub()
        except sqlite3.Error as error:
            _log.warning("Deleted text may stay in workbench.db until the next start: %s", error)

    def _settle(self, running: _Running, outcome: Outcome | None) -> None:
        """With no outcome it was interrupted, and stays in the queue unless it was taken out."""
        task, jobs, studies = running.task, self._server_db.jobs, self._server_db.studies
        _, rested = self._resting.pop(task.id, (0, 0))
        entry = studies.find(task.study or "")
        if entry and task.kind in PLAYING:
            studies.change(entry.id, standing=running.standing.at_rest())
        if jobs.find(task.id) is None:
            return
        if not (entry and task.kind in WRITING):
            if outcome:
                done = outcome.kind == "done"
                jobs.end(task.id, *((outcome.text, None) if done else (None, outcome.text)))
                if task.kind == "backtest":
                    load(Backtesting, task.request).file(self._settings).unlink(missing_ok=True)
        elif task.kind == "erase" and outcome and outcome.kind == "done":
            studies.remove(entry.id)
            self._server_db.audit.log(name_of(task.owner), "erased", entry.id, "")
        elif outcome is None or outcome.kind == "unreachable" or task.kind == "erase":
            state = "deleting" if task.kind == "erase" else "queued"
            studies.change(entry.id, state=state, reason=outcome.text if outcome else "")
            rest = min(2 * rested or 2, _LONGEST_REST_SECONDS) if outcome else 0
            self._resting[task.id] = monotonic() + rest, rest
        else:
            jobs.remove(task.id)
            ended = "review" if entry.reviewing else "finished"
            state, reason = (ended, "") if outcome.kind == "done" else (outcome.kind, outcome.text)
            studies.change(entry.id, state=state, reason=reason)


def _is_among(kinds: Collection[Kind], task: Task) -> bool:
    return task.kind in kinds

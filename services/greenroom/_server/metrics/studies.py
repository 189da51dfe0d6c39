"""How the studies in a folder stand. Other processes write them, so their journals are read."""

import logging
import os
import threading
from dataclasses import astuple, dataclass
from operator import add
from pathlib import Path

from greenroom._runtime.stored import Provenance, State, stored_plan, stored_state
from greenroom_adapters.graph.gate import EMPTY, UNTYPED, Counts
from greenroom_adapters.store.calls import Spending
from greenroom_adapters.store.opening import last_written, open_study
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import GreenroomError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Standing:
    graph: str
    state: State
    written: float
    counts: Counts | None
    rounds_played: int
    rounds_planned: int
    spending: Spending
    failures: int

    @property
    def empty_graph(self) -> bool:
        return self.state.name == "failed" and self.state.reason.startswith((EMPTY, UNTYPED))


class Survey:
    """A study that has ended is not opened again until it changes, and no reply is read twice."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._known: dict[Path, Standing | None] = {}
        # Two scrapes at once would each take the other for a study's writer.
        self._lock = threading.Lock()

    def studies(self) -> dict[str, Standing | None]:
        """By folder name. One that cannot be read is None."""
        with self._lock:
            known: dict[Path, Standing | None] = {}
            for folder in self._folders():
                try:
                    if (written := last_written(folder)) is not None:
                        known[folder] = standing_of(folder, written, self._known.get(folder))
                except (GreenroomError, OSError) as error:
                    known[folder] = None
                    if folder not in self._known or self._known[folder]:
                        _log.warning("The metrics leave out a study. %s", error)
            self._known = known
        return {_printable(folder.name): standing for folder, standing in known.items()}

    def _folders(self) -> list[Path]:
        """A hidden one is a study that is still being made."""
        try:
            return sorted(f for f in self._root.iterdir() if not f.name.startswith("."))
        except FileNotFoundError:
            return []
        except OSError:
            return [self._root]  # Which cannot be read as a study either, and is counted so.


def standing_of(folder: Path, written: float, before: Standing | None) -> Standing:
    if before and before.written == written and before.state.name not in ("running", "stopped"):
        return before
    with open_study(folder, reading=True) as store:
        plan, graph = stored_plan(store), store.get("provenance", Provenance).graph
        return Standing(
            graph=graph,
            state=stored_state(store, folder),
            written=written,
            counts=store.find("counts", Counts),
            rounds_played=store.rounds_played(),
            rounds_planned=plan.rounds * len(plan.runs),
            spending=_spending(store, before if before and before.graph == graph else None),
            failures=sum(store.calls.failures().values()),
        )


def _spending(store: StudyStore, before: Standing | None) -> Spending:
    """A journal with fewer replies than before was restored from a backup."""
    if before is None or store.calls.count() < before.spending.calls:
        return store.calls.spending()
    since = store.calls.spending(after=before.spending.calls)
    return Spending(*map(add, astuple(before.spending), astuple(since)))


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")

"""A study folder, from Python: what `ask`, `interview`, `poll` and `export` do.

    from greenroom.study import Study

    with Study("study") as study:
        print(study.interview("Harbor Transit", round=4).ask("Why now?").answer)

The `GREENROOM_*` settings say which model answers. Nothing here changes the study, and all that
agents say is simulated.
"""

import logging as _logging
import weakref as _weakref
from collections.abc import Callable, Coroutine, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from greenroom._results.analyst.consulting import Consultation as _Consultation
from greenroom._results.export.formats import export as _export
from greenroom._results.notes import Evidence, Notes, Point, Step
from greenroom._results.queries import Poll
from greenroom._results.queries import Queries as _Queries
from greenroom._results.queries import When as _When
from greenroom._results.record import StudyRecord as _StudyRecord
from greenroom_adapters import loop as _loop
from greenroom_simulation.analysis.comparison import Comparison, Difference
from greenroom_simulation.errors import BadInput, GreenroomError
from greenroom_simulation.progress import Logged as _Logged
from greenroom_simulation.progress import Progress as _Progress
from greenroom_simulation.queries.interviews import Exchange
from greenroom_simulation.queries.interviews import Interviewee as _Interviewee
from greenroom_simulation.queries.snapshot import checked_question as _checked
from greenroom_simulation.queries.survey import Response, Tally

__all__ = [
    "Analyst",
    "BadInput",
    "Comparison",
    "Difference",
    "Evidence",
    "Exchange",
    "GreenroomError",
    "Interview",
    "Notes",
    "Point",
    "Poll",
    "Response",
    "Step",
    "Study",
    "Tally",
]

_T = TypeVar("_T")


class Analyst:
    """A conversation, from `Study.analyst`. Each question may refer to the answers before it."""

    def __init__(self, study: "Study", consultation: _Consultation) -> None:
        self._study = study
        self._consultation = consultation

    def ask(self, question: str) -> Notes:
        return self._study._run(lambda _: self._consultation.ask(question))


class Interview:
    """A conversation, from `Study.interview`. The agent remembers it for as long as it lasts."""

    def __init__(self, study: "Study", interviewee: _Interviewee) -> None:
        self._study = study
        self._interviewee = interviewee

    def ask(self, question: str) -> Exchange:
        return self._study._run(lambda _: self._interviewee.answer(_checked(question)))


class Study:
    """It sees the folder as it was on opening. An embedded model runs until it is closed.

    Wherever they appear, `variant` defaults to the first and `round` to the last.
    """

    def __init__(self, folder: str | PathLike[str], *, _progress: _Progress | None = None) -> None:
        async def opened() -> _Queries:  # SQLite must be used from the thread that opened it.
            return _Queries(self._folder, _progress or _Logged(_logging.getLogger("greenroom")))

        self._folder = Path(folder)
        self._queries = queries = _loop.run(opened())
        # Collection can happen on the loop's own thread, which must not wait for itself.
        self._closing = _weakref.finalize(self, lambda: _loop.start(queries.aclose()))
        self._closing.atexit = False  # Its servers are tethered to this process.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._closing.detach():
            _loop.run(self._queries.aclose())

    def comparison(self) -> Comparison | None:
        """None for a study with one variant, or with no polls."""
        return self._record().comparison

    def analyst(self) -> Analyst:
        return Analyst(self, self._run(lambda queries: queries.consultation()))

    def ask(self, question: str) -> Notes:
        """One question to the analyst. Each point of the answer cites its evidence."""
        question = _checked(question)
        return self.analyst().ask(question)

    def interview(
        self,
        agent: str,
        *,
        variant: str | None = None,
        replicate: int = 1,
        round: int | None = None,
    ) -> Interview:
        """The agent knows only what it knew at the end of that round."""
        when = _When(variant, replicate, round)
        return Interview(self, *self._run(lambda queries: queries.interviewees([agent], when)))

    def questioning(
        self,
        agent: str,
        topic: str,
        *,
        by: str,
        follow_ups: int = 2,
        variant: str | None = None,
        replicate: int = 1,
        round: int | None = None,
    ) -> list[Exchange]:
        """One agent questions another."""
        when = _When(variant, replicate, round)
        return self._run(lambda queries: queries.questioning(by, agent, topic, follow_ups, when))

    def poll(
        self,
        question: str,
        options: Sequence[str] | None = ("yes", "no"),
        *,
        segment: str | None = None,
        sample: int | None = None,
        variant: str | None = None,
        replicate: int = 1,
        round: int | None = None,
    ) -> Poll:
        """With `options=None` the question is open, and answers are tallied by theme."""
        if isinstance(options, str) or not all(isinstance(each, str) for each in options or ()):
            raise BadInput("Give `options` as a list of strings.")
        when = _When(variant, replicate, round)
        return self._run(lambda queries: queries.poll(question, options, segment, sample, when))

    def export(self, *formats: str, out: str | PathLike[str] | None = None) -> list[Path]:
        """As `csv`, `jsonl`, `graphml` or `transcript`, or else all. Returns the files."""
        if not all(isinstance(each, str) for each in formats):
            raise BadInput("Give each format as an argument of its own.")
        return _export(self._record(), Path(out or self._folder / "export"), formats)

    def _record(self) -> _StudyRecord:
        async def read(queries: _Queries) -> _StudyRecord:
            return queries.record

        return self._run(read)

    def _run(self, job: Callable[[_Queries], Coroutine[Any, Any, _T]]) -> _T:
        if not self._closing.alive:
            raise BadInput("This study has been closed. Open it again.")
        return _loop.run(job(self._queries))

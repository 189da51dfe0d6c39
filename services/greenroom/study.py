"""Greenroom from Python: `pretest`, `run`, `advise`, `backtest`, and questions to a study.

    from greenroom.study import Study, pretest

    print(pretest("a.md", "b.md", out="pretest").winner)
    with Study("study") as study:
        print(study.interview("Harbor Transit", round=4).ask("Why now?").answer)

The `GREENROOM_*` settings say which model answers. A `Study` changes nothing in its folder, and
all that agents say is simulated.
"""

import logging as _logging
import weakref as _weakref
from collections.abc import Callable, Coroutine, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from greenroom._results.advice import Advice
from greenroom._results.analyst.consulting import Consultation as _Consultation
from greenroom._results.export.formats import export as _export
from greenroom._results.notes import Evidence, Notes, Point, Step
from greenroom._results.pretest.result import Pretest
from greenroom._results.queries import Poll
from greenroom._results.queries import Queries as _Queries
from greenroom._results.queries import When as _When
from greenroom._results.record import StudyRecord as _StudyRecord
from greenroom._runtime.settings import load_settings as _load_settings
from greenroom._spec.pretest import PretestRequest as _PretestRequest
from greenroom._spec.pretest import audience_option as _audience
from greenroom_adapters import loop as _loop
from greenroom_adapters.documents.reader import Reader as _Reader
from greenroom_simulation.analysis.comparison import Comparison, Difference
from greenroom_simulation.errors import BadInput, GreenroomError
from greenroom_simulation.progress import Logged as _Logged
from greenroom_simulation.progress import Progress as _Progress
from greenroom_simulation.queries.interviews import Exchange
from greenroom_simulation.queries.interviews import Interviewee as _Interviewee
from greenroom_simulation.queries.snapshot import checked_question as _checked
from greenroom_simulation.queries.survey import Response, Tally

__all__ = [
    "Advice",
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
    "Pretest",
    "Response",
    "Step",
    "Study",
    "Tally",
    "advise",
    "backtest",
    "pretest",
    "run",
]

_T = TypeVar("_T")
_Path = str | PathLike[str]
_LOGGED = _Logged(_logging.getLogger("greenroom"))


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
            return _Queries(self._folder, _progress or _LOGGED)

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
        """None for a study with one variant, or with an open question."""
        record = self._read(lambda queries: queries.results)
        return record.comparison if isinstance(record, _StudyRecord) else None

    def pretest(self) -> Pretest | None:
        """None for a study with no drafts."""
        return self._read(lambda queries: Pretest.of(queries.pretest) if queries.pretest else None)

    def advice(self) -> Advice | None:
        """None until `advise` has been run, and again once a draft is added."""
        return self._read(lambda queries: Advice.of(queries.pretest))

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

    def export(
        self, *formats: str, out: str | PathLike[str] | None = None, include_private: bool = False
    ) -> list[Path]:
        """As `csv`, `jsonl`, `graphml` or `transcript`, or else all four. `docx` and `pdf` give
        the briefing. `include_private` adds its annex, and the posts and what-ifs that rest on
        a private document. Returns the files.
        """
        if not all(isinstance(each, str) for each in formats):
            raise BadInput("Give each format as an argument of its own.")
        briefing, folder = self._read(lambda queries: queries.briefing), self._folder / "export"
        return _export(briefing, Path(out or folder), formats, whole=include_private)

    def _read(self, part: Callable[[_Queries], _T]) -> _T:
        async def read(queries: _Queries) -> _T:  # On the thread that opened SQLite.
            return part(queries)

        return self._run(read)

    def _run(self, job: Callable[[_Queries], Coroutine[Any, Any, _T]]) -> _T:
        if not self._closing.alive:
            raise BadInput("This study has been closed. Open it again.")
        return _loop.run(job(self._queries))


def pretest(
    *drafts: _Path,
    out: _Path,
    background: _Path | Sequence[_Path] = (),
    private: _Path | Sequence[_Path] = (),
    author: str | None = None,
    proposition: str | None = None,
    audience: _Path | None = None,
    segment_by: str | Sequence[str] = (),
    people: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
) -> Pretest:
    """As `greenroom pretest`. If `out` holds a pretest already, the drafts are added to it."""
    from greenroom._pipeline.job import Job
    from greenroom._pipeline.starting import run_pretest

    options = _options(audience, segment_by, proposition=proposition, people=people, seed=seed)
    request = _PretestRequest(_paths(drafts), _paths(background), _paths(private), author, options)
    job = Job(Path(out), _load_settings(), _LOGGED, workers)
    run_pretest(job, request, _Reader(_LOGGED.say), lambda study, tier: None)
    with Study(out) as study:
        result = study.pretest()
    assert result is not None
    return result


def run(
    *background: _Path,
    out: _Path,
    drafts: _Path | Sequence[_Path] = (),
    private: _Path | Sequence[_Path] = (),
    author: str | None = None,
    proposition: str | None = None,
    audience: _Path | None = None,
    segment_by: str | Sequence[str] = (),
    agents: int | None = None,
    archetypes: int | None = None,
    rounds: int | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
) -> Study:
    """As `greenroom run`, with documents or one study file. Returns the study, opened."""
    from greenroom._pipeline.job import Job
    from greenroom._pipeline.sizing import sized
    from greenroom._spec.drafts import Drafts
    from greenroom._spec.inputs import gather
    from greenroom_adapters.store.opening import require_unused

    sizes = {"agents": agents, "rounds": rounds, "replicates": replicates, "seed": seed}
    options = _options(
        audience, segment_by, proposition=proposition, archetypes=archetypes, **sizes
    )
    settings, given = _load_settings(), Drafts(_paths(drafts), _paths(private), author)
    inputs = _paths(background), None, options, _Reader(_LOGGED.say), given
    require_unused(Path(out))
    study, _ = sized(lambda people: gather(*inputs, people), settings, _LOGGED)
    _loop.run(Job(Path(out), settings, _LOGGED, workers).run(study))
    return Study(out)


def advise(folder: _Path, *, draft: str | None = None) -> Advice:
    """As `greenroom advise`. It saves as it goes, and writes the report again."""
    from greenroom._pipeline.advising import advise

    _loop.run(advise(Path(folder), _load_settings(), _LOGGED, draft))
    with Study(folder) as study:
        advice = study.advice()
    assert advice is not None
    return advice


def backtest(
    data: _Path,
    *,
    people: int | None = None,
    arms: int | None = None,
    statements: int | None = None,
    topic: str | None = None,
    scale: str | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """As `greenroom backtest --json`."""
    from greenroom._pipeline.backtesting import BacktestRequest

    limits = ("people", people, 1), ("arms", arms, 2), ("statements", statements, 4)
    for name, size, least in limits:
        if size is not None and size < least:
            raise BadInput(f"`{name}` must be {least} or more.")
    request = BacktestRequest(
        data=Path(data),
        people=people,
        seed=seed,
        arms=arms,
        statements=statements,
        topic=topic,
        scale=scale,
    )
    return request.run(_Reader(_LOGGED.say), _load_settings(), _LOGGED).as_json()


def _paths(given: _Path | Sequence[_Path]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else list(map(Path, given))


def _options(
    audience: _Path | None, segment_by: str | Sequence[str], **others: object
) -> dict[str, object]:
    columns = [segment_by] if isinstance(segment_by, str) else segment_by
    return {"audience": _audience(None if audience is None else str(audience), columns), **others}

"""The sections that a report can have: what code shows in each, and what the analyst is asked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from greenroom._results.record import StudyRecord
from greenroom._results.report import answer, game, happened, network, opinion, spread
from greenroom._results.report.blocks import Block
from greenroom._results.report.runs import for_each_run
from greenroom._results.translation import later
from greenroom._spec.plan import Plan
from greenroom_simulation.analysis.history import History
from greenroom_simulation.arenas.arena import ReportTable
from greenroom_simulation.arenas.registry import ARENAS

_Blocks = Callable[[StudyRecord], Iterable[Block]]

ANSWER, CHANGES = "answer", "changes"
_WHAT_DECIDED = "What did the agents do that led to this outcome?"


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    task: str
    """With none, the analyst adds nothing."""
    blocks: _Blocks
    background: _Blocks | None = None
    """What the analyst reads beside the section's own blocks."""


def topics(plan: Plan) -> list[Topic]:
    """Those that a study of this kind has, in the report's order."""
    if plan.rules.game:
        return [
            Topic(ANSWER, _ANSWER.title, plan.question or _WHAT_DECIDED, game.answer, game.world),
            Topic("world", later("How it went"), _WHAT_DECIDED, game.world, game.answer),
            Topic("chronicle", later("Day by day"), "", game.chronicle),
        ]
    polled, platforms = bool(plan.polls), plan.rules.open_platforms
    tables = [
        _of_arena(t) for name in dict.fromkeys(plan.rules.platforms) if (t := ARENAS[name].table)
    ]
    chronicle = _each(partial(happened.chronicle, rounds=plan.rounds))
    behind = tables[0].blocks if tables else None
    ending = Topic(ANSWER, _ANSWER.title, plan.question or "", answer.answer, behind)
    wanted = [
        (_ANSWER if polled else ending, True),
        (_OPINION, polled),
        (_SEGMENTS, polled),
        (_COALITIONS, True),
        (_SPREAD, bool(platforms)),
        (_INFLECTIONS, polled),
        (_MINDS, polled),
        (_ANONYMITY, len({ARENAS[name].pseudonymous for name in platforms}) > 1),
        *((table, True) for table in tables),
        (_RISKS, polled),
        (_CHANGES, polled),
        (Topic("chronicle", later("Day by day"), "How did the debate go?", chronicle), True),
    ]
    return [topic for topic, has in wanted if has]


def _each(tell: Callable[[History], Iterable[Block]]) -> _Blocks:
    return lambda record: for_each_run(record, tell)


def _of_arena(table: ReportTable) -> Topic:
    blocks = _each(partial(happened.arena_table, table=table))
    return Topic(table.name, table.title, table.question, blocks)


_COMPLAINTS = _each(spread.complaints)
_ANSWER = Topic(
    ANSWER,
    later("The answer"),
    "Who is angry with the leading draft or decision, and why?",
    answer.answer,
    _COMPLAINTS,
)
_OPINION = Topic(
    "opinion",
    later("Opinion over time"),
    "What is the argument about by the end?",
    opinion.over_time,
    _each(spread.latest),
)
_SEGMENTS = Topic(
    "segments",
    later("Segments"),
    "What does each group care about most?",
    opinion.segments,
    _each(spread.voices),
)
_COALITIONS = Topic(
    "coalitions", later("Coalitions"), "On what do these people disagree?", network.camps
)
_SPREAD = Topic("spread", later("What spread"), "What idea do these posts repeat?", spread.spread)
_INFLECTIONS = Topic(
    "inflections",
    later("Inflection points"),
    "What had people just read when opinion moved?",
    _each(opinion.turning_points),
)
_MINDS = Topic(
    "minds", later("Who changed their mind"), "What changed their minds?", opinion.changed_minds
)
_ANONYMITY = Topic(
    "masks",
    later("By name and anonymously"),
    "How does the tone of anonymous posts differ from the others?",
    _each(spread.in_hiding),
)
_RISKS = Topic(
    "risks",
    later("Risks"),
    "What might these critics do next, that the team should prepare for?",
    spread.risks,
    _COMPLAINTS,
)
_CHANGES = Topic(
    CHANGES,
    later("Suggested changes to the message"),
    "Which three changes to the leading draft, or to what the author says next, would matter most?",
    answer.answer,
    _COMPLAINTS,
)

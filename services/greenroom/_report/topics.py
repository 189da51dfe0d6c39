"""The sections that a report can have: what code shows in each, and what the analyst is asked."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from greenroom._plan import Plan
from greenroom._report import answer, happened, network, opinion, spread
from greenroom._report.blocks import Block
from greenroom._report.record import StudyRecord
from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Platform

_Blocks = Callable[[StudyRecord], Iterable[Block]]

ANSWER = "answer"


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    task: str
    blocks: _Blocks
    background: _Blocks | None = None
    """What the analyst reads beside the section's own blocks."""


def topics(plan: Plan) -> list[Topic]:
    """Those that a study of this kind has, in the report's order."""
    return list(_topics(plan))


def _each(tell: Callable[[History], Iterable[Block]]) -> _Blocks:
    return lambda record: record.told(tell)


def _topics(plan: Plan) -> Iterator[Topic]:
    platforms, complaints = plan.rules.open_platforms, _each(spread.complaints)
    chronicle = _each(partial(happened.chronicle, rounds=plan.rounds))
    meetings = _each(happened.meetings)
    if plan.polls:
        yield Topic(
            ANSWER, "The answer", "What do the critics object to most?", answer.answer, complaints
        )
        yield Topic("opinion", "Opinion over time", "How did support move?", opinion.over_time)
        yield Topic("segments", "Segments", "How do the groups differ?", opinion.segments)
    else:
        private = meetings if Platform.BACKCHANNEL in plan.rules.platforms else None
        yield Topic(ANSWER, "The answer", plan.question or "", answer.answer, private)
    yield Topic("coalitions", "Coalitions", "What divides the sides?", network.camps)
    if platforms:
        yield Topic("spread", "What spread", "Which idea caught on?", spread.spread)
    if plan.polls:
        turns = _each(opinion.turning_points)
        yield Topic("inflections", "Inflection points", "What did those who moved react to?", turns)
        task = "What does a changed mind say now?"
        yield Topic("minds", "Who changed their mind", task, opinion.changed_minds)
    if Platform.FORUM in platforms and len(platforms) > 1:
        task = "How does the anonymous talk differ in tone?"
        yield Topic("masks", "By name and anonymously", task, _each(spread.in_hiding))
    if Platform.BACKCHANNEL in plan.rules.platforms:
        yield Topic("meetings", "Private meetings", "What came of the meetings?", meetings)
    if plan.polls:
        task = "What could go wrong for the team? Name a risk."
        yield Topic("risks", "Risks", task, spread.risks, complaints)
        task = "What should the team add to its message, to answer the critics?"
        title = "Suggested changes to the message"
        yield Topic("changes", title, task, _each(spread.message), complaints)
    yield Topic("chronicle", "Day by day", "What happened as time went on?", chronicle)

"""The sections that a report can have: what code shows in each, and what the analyst is asked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from greenroom._results.record import StudyRecord
from greenroom._results.report import answer, happened, network, opinion, spread
from greenroom._results.report.blocks import Block
from greenroom._results.report.runs import for_each_run
from greenroom._spec.plan import Plan
from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Platform

_Blocks = Callable[[StudyRecord], Iterable[Block]]

ANSWER = "answer"


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    task: str
    opening: str
    """The analyst's first words. Given them, a small model answers in a sentence of its own."""
    blocks: _Blocks
    background: _Blocks | None = None
    """What the analyst reads beside the section's own blocks."""


def topics(plan: Plan) -> list[Topic]:
    """Those that a study of this kind has, in the report's order."""
    polled, platforms = bool(plan.polls), plan.rules.open_platforms
    meetings = Platform.BACKCHANNEL in plan.rules.platforms
    chronicle = _each(partial(happened.chronicle, rounds=plan.rounds))
    ending = Topic(
        *(ANSWER, _ANSWER.title, plan.question or "", ""),
        *(answer.answer, _MEETINGS.blocks if meetings else None),
    )
    wanted = [
        (_ANSWER if polled else ending, True),
        (_OPINION, polled),
        (_SEGMENTS, polled),
        (_COALITIONS, True),
        (_SPREAD, bool(platforms)),
        (_INFLECTIONS, polled),
        (_MINDS, polled),
        (_MASKS, Platform.FORUM in platforms and len(platforms) > 1),
        (_MEETINGS, meetings),
        (_RISKS, polled),
        (_CHANGES, polled),
        (Topic("chronicle", "Day by day", "How did the debate go?", "The debate", chronicle), True),
    ]
    return [topic for topic, has in wanted if has]


def _each(tell: Callable[[History], Iterable[Block]]) -> _Blocks:
    return lambda record: for_each_run(record, tell)


_COMPLAINTS = _each(spread.complaints)
_ANSWER = Topic(
    *(ANSWER, "The answer"),
    *("What do these critics object to?", "The critics object that"),
    *(answer.answer, _COMPLAINTS),
)
_OPINION = Topic(
    *("opinion", "Opinion over time"),
    # Not the mood: a small model takes one post for the crowd, and contradicts the chart.
    *("What are these last posts about?", "By the end, the argument is about"),
    *(opinion.over_time, _each(spread.latest)),
)
_SEGMENTS = Topic(
    *("segments", "Segments"),
    *("What does each group care about most?", ""),
    *(opinion.segments, _each(spread.voices)),
)
_COALITIONS = Topic(
    *("coalitions", "Coalitions"),
    *("On what do these people disagree?", "The sides disagree about"),
    network.camps,
)
_SPREAD = Topic(
    *("spread", "What spread"),
    *("What idea do these posts repeat?", "The idea that spread is"),
    spread.spread,
)
_INFLECTIONS = Topic(
    *("inflections", "Inflection points"),
    *("What had people just read when opinion moved?", "They had just read"),
    _each(opinion.turning_points),
)
_MINDS = Topic(
    *("minds", "Who changed their mind"),
    *("What do those who changed their mind care about now?", "They now"),
    opinion.changed_minds,
)
_MASKS = Topic(
    *("masks", "By name and anonymously"),
    *("How does the tone of anonymous posts differ from the others?", "Anonymous posts"),
    _each(spread.in_hiding),
)
_MEETINGS = Topic(
    *("meetings", "Private meetings"),
    *("What came of the meetings?", "In private"),
    _each(happened.meetings),
)
_RISKS = Topic(
    *("risks", "Risks"),
    *("What might these critics do next, that the team should prepare for?", "The main risk is"),
    *(spread.risks, _COMPLAINTS),
)
_CHANGES = Topic(
    *("changes", "Suggested changes to the message"),
    *("What should the team add to its message, to answer the critics?", "The message should"),
    *(_each(spread.message), _COMPLAINTS),
)

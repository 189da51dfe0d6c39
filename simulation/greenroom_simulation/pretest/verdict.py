"""Which draft wins, if any does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, product

from scipy.special import ndtri

from greenroom_simulation.analysis.comparison import NOTABLE_GAP, Disagreement, disagreements
from greenroom_simulation.attendance import MOST_MISSING
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.pretest.effects import Answers, Effect, Reactions
from greenroom_simulation.pretest.reactions import NO_DRAFT
from greenroom_simulation.readings import Measure

LEAST_ERROR = 2.0
"""In points. It is assumed of a model with no record, and no record is taken to be better."""
SMALL_GROUP = 10
_FALSE_WINNERS = 0.1

Levels = dict[Measure, float]


class Obstacle(StrEnum):
    """Why there is no winner. The first that applies is given."""

    GATE = "the model failed the reader gate"
    ONE_DRAFT = "there is one draft"
    MISSING = "too many answers are missing"
    ERROR = "the lead is within the model's error"
    WORDINGS = "the wordings disagree"
    CHANCE = "the lead may be chance"


@dataclass(frozen=True)
class Group:
    segment: str | None
    """None is the whole audience."""
    people: int
    share: float
    """By weight."""
    small: bool
    baseline: Levels
    """With no draft."""
    drafts: dict[str, Levels]


@dataclass(frozen=True)
class Verdict:
    ranking: list[str]
    """By support, the highest first. Without a winner, the order may be chance."""
    winner: str | None
    obstacle: Obstacle | None
    least_lead: float
    """What the model's own error asks of a winner, in points."""
    missing: int
    """The readers who missed any answer, and are left out of every figure."""
    groups: list[Group]
    """The whole audience, and then each segment if there are several."""
    effects: list[Effect]
    lost: list[Effect]
    """The leader's support, in the segments where another draft does better."""
    disagreements: list[Disagreement]

    def effect(self, draft: str, against: str | None) -> Effect:
        """On support, in the whole audience. Of two drafts, give the higher ranked first."""
        wanted = (draft, against, None, Measure.SUPPORT)
        return next(e for e in self.effects if (e.draft, e.against, e.segment, e.measure) == wanted)


def least_lead(error: float, drafts: int) -> float:
    """The gap that such errors would give one time in ten, between the leader and any other."""
    return max(error, LEAST_ERROR) * float(ndtri(1 - _FALSE_WINNERS / 2 / max(drafts - 1, 1)))


def obstacle_in(lead: Effect, least: float) -> Obstacle | None:
    if lead.difference <= least:
        return Obstacle.ERROR
    if min(lead.by_wording) <= 0:
        return Obstacle.WORDINGS
    return None if lead.is_clear else Obstacle.CHANCE


def judge(
    readers: Sequence[Agent], reactions: Reactions, error: float, *, passed_gate: bool
) -> Verdict:
    """`error` is the usual size of the gaps that the model sees where people saw none."""
    steady = [reader for reader in readers if all(reader.id in own for own in reactions.values())]
    if not steady:
        raise GreenroomError("No reader answered for every draft. Run `greenroom smoke`.")
    whole = Answers(steady, reactions)
    levels = {name: whole.levels(name) for name in reactions if name != NO_DRAFT}
    leader, *rivals = ranking = sorted(levels, key=lambda name: -levels[name][Measure.SUPPORT])
    segments: defaultdict[str | None, list[Agent]] = defaultdict(list)
    for reader in steady:
        segments[reader.segment].append(reader)
    members = {None: steady, **(segments if len(segments) > 1 else {})}
    answers = [whole, *(Answers(own, reactions, name) for name, own in members.items() if name)]
    effects = list(_effects(answers, ranking))
    leads = [e for e in effects if e.draft == leader and e.against and e.measure is Measure.SUPPORT]
    least, missing = least_lead(error, len(ranking)), len(readers) - len(steady)
    found = {obstacle_in(lead, least) for lead in leads if lead.segment is None}
    found |= {
        None if passed_gate else Obstacle.GATE,
        None if rivals else Obstacle.ONE_DRAFT,
        Obstacle.MISSING if missing > MOST_MISSING * len(readers) else None,
    }
    obstacle, total = next((o for o in Obstacle if o in found), None), _weight(steady)
    return Verdict(
        ranking=ranking,
        winner=None if obstacle else leader,
        obstacle=obstacle,
        least_lead=least,
        missing=missing,
        groups=[
            Group(
                segment=group.segment,
                people=len(own),
                share=_weight(own) / total,
                small=len(own) < SMALL_GROUP,
                baseline=group.levels(NO_DRAFT),
                drafts={name: group.levels(name) for name in ranking},
            )
            for group, own in zip(answers, members.values(), strict=True)
        ],
        effects=effects,
        lost=[
            lead
            for lead in leads
            if lead.segment and lead.difference <= -NOTABLE_GAP and max(lead.by_wording) < 0
        ],
        disagreements=list(disagreements(levels, ranking)),
    )


def _weight(readers: Sequence[Agent]) -> float:
    return sum(reader.weight for reader in readers)


def _effects(answers: Sequence[Answers], ranking: Sequence[str]) -> Iterator[Effect]:
    """Each draft against none, and against every other; within a segment, against the leader.

    A family of intervals is one measure's of one of those two kinds, in the whole audience or in
    all the segments.
    """
    for group in answers:
        among = list(combinations(ranking, 2))
        among = among if group.segment is None else among[: len(ranking) - 1]
        groups = 1 if group.segment is None else len(answers) - 1
        for pairs in ([(name, NO_DRAFT) for name in ranking], among):
            for pair, measure in product(pairs, group.measures):
                yield group.effect(*pair, measure, groups * len(pairs))

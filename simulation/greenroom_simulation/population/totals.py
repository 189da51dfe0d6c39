"""What is kept of a whole population: who was played, and each run's figures."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from greenroom_simulation.readings import Measure


@dataclass(frozen=True)
class Headcount:
    """The played cast is in this order."""

    stakeholders: int
    named: int
    """Those of the public who have a secret, or whom the study names. They stand for nobody."""
    archetypes: int
    audit: int
    """Followers who are played too, to measure the shortcut. Nothing is inferred from them."""
    everyone: int
    public: dict[str, list[int]]
    """By segment, the people who start against, undecided and for."""

    @property
    def played(self) -> int:
        return self.stakeholders + self.named + self.archetypes + self.audit

    @property
    def archetype_ids(self) -> range:
        return range(self.stakeholders + self.named, self.played - self.audit)

    @property
    def audit_ids(self) -> range:
        return range(self.played - self.audit, self.played)


@dataclass(frozen=True)
class Reach:
    """Of one cascade, in people."""

    by_round: dict[int, int]
    """Those first reached in each."""
    by_segment: dict[str, int]
    spreaders: int

    @property
    def total(self) -> int:
        return sum(self.by_round.values())


@dataclass(frozen=True)
class Gap:
    """Played less inferred, in points, over the audit sample at the last poll."""

    people: int
    mean: float
    mean_absolute: float


@dataclass(frozen=True)
class Totals:
    """Of the public in one run. Stakeholders count towards reach alone."""

    weights: dict[str, float]
    """Of each segment."""
    levels: dict[Measure, dict[int, dict[str, float]]]
    """By round, and then by segment."""
    views: dict[str, tuple[float, float]]
    """By segment: of agents' posts whose tone is known, and of the critical ones."""
    reach: dict[int, Reach]
    """By the first post of each cascade."""
    gaps: dict[str, Gap]
    """By outcome."""

    def means(self, segments: Collection[str], measure: Measure) -> dict[int, float]:
        weights = [self.weights[name] for name in segments]
        polls = self.levels.get(measure, {})
        return {n: fmean([poll[name] for name in segments], weights) for n, poll in polls.items()}

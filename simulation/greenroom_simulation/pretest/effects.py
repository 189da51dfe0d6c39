"""Paired differences between drafts, with intervals that cover people and wordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.pretest.reactions import Reaction
from greenroom_simulation.readings import Measure

Reactions = Mapping[str, Mapping[int, Reaction]]
"""By draft and reader."""
_Grid = NDArray[np.float64]
"""A row for each reader and a column for each wording, with NaN where one was not asked."""

_ERROR = 0.05
_LEAST_SPREAD = 0.5
"""In points. A few readers can answer alike by chance."""


@dataclass(frozen=True)
class Effect:
    """`draft` less `against`, in points."""

    draft: str
    against: str | None
    """None is reading no draft."""
    segment: str | None
    """None is the whole audience."""
    measure: Measure
    difference: float
    low: float | None
    high: float | None
    """Of the 95% interval. One reader gives none, and nor does one wording."""
    by_wording: list[float]

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


class Answers:
    """Those of one group of readers, each of whom has answered for every draft."""

    def __init__(
        self, readers: Sequence[Agent], reactions: Reactions, segment: str | None = None
    ) -> None:
        self.segment = segment
        self._weights = np.array([reader.weight for reader in readers], float)
        rows = {name: [own[reader.id] for reader in readers] for name, own in reactions.items()}
        every = [reaction.levels for own in rows.values() for reaction in own]
        self.measures = [m for m in Measure if all(m in levels for levels in every)]
        wordings = range(1 + max(n for levels in every for n in levels[Measure.SUPPORT]))
        self._grids: dict[tuple[str, Measure], _Grid] = {
            (name, measure): 100
            * np.array([[r.levels[measure].get(n, np.nan) for n in wordings] for r in own])
            for name, own in rows.items()
            for measure in self.measures
        }

    def levels(self, draft: str) -> dict[Measure, float]:
        return {measure: self._mean(self._grids[draft, measure]) for measure in self.measures}

    def effect(self, draft: str, against: str, measure: Measure, family: int) -> Effect:
        """By Bonferroni's rule, all of a `family` of intervals hold with a chance of 95%."""
        gaps = self._grids[draft, measure] - self._grids[against, measure]
        mean, weights = self._mean(gaps), self._weights
        by_wording = [
            float(np.average(column[asked], weights=weights[asked]))
            for column in gaps.T
            if (asked := ~np.isnan(column)).any()
        ]
        low = high = None
        if len(gaps) > 1 and len(by_wording) > 1:
            half = _margin(np.nanmean(gaps, axis=1) - mean, weights, by_wording, family)
            low, high = max(mean - half, -100.0), min(mean + half, 100.0)
        return Effect(draft, against or None, self.segment, measure, mean, low, high, by_wording)

    def _mean(self, grid: _Grid) -> float:
        return float(np.average(np.nanmean(grid, axis=1), weights=self._weights))


def _margin(deviations: _Grid, weights: _Grid, by_wording: Sequence[float], family: int) -> float:
    """The variances from people and from wordings are added, so more people alone cannot close
    it. Student's degrees of freedom are Satterthwaite's, with Kish's size for a weighted sample.
    """
    shares, count = weights / weights.sum(), len(weights)
    of_people = max(
        ((shares * deviations) ** 2).sum() * count / (count - 1), _LEAST_SPREAD**2 / count
    )
    of_wordings = np.var(by_wording, ddof=1) / len(by_wording)
    people = max(1 / (shares**2).sum() - 1, 1)
    variance = of_people + of_wordings
    freedom = variance**2 / (of_people**2 / people + of_wordings**2 / (len(by_wording) - 1))
    return float(stdtrit(freedom, 1 - _ERROR / family / 2) * np.sqrt(variance))

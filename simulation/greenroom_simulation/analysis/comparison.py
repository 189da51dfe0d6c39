"""Variants against each other, replicate by replicate.

Overall support alone names a winner, and its intervals allow for every pair of variants. The other
outcomes and the segments are a second family. In one, five replicates would miss a third of large
effects.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import fmean

from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.intervals import for_look, interval, replicates_needed
from greenroom_simulation.analysis.outcomes import OVERALL, Outcome, audit_gap, groups, outcomes
from greenroom_simulation.attendance import is_gutted
from greenroom_simulation.polls import panel
from greenroom_simulation.readings import Measure

LEAST_SPREAD = 0.5
NOTABLE_GAP = 3
"""In points. A smaller one on another measure is not held against the leader."""
_OF_SUPPORT = (Outcome.SUPPORT, Outcome.CHANGE)
"""One test, since variants share their first poll."""
_COUNTED = (Outcome.POLARISATION, Outcome.CRITICISM)

_Key = tuple[str, Outcome]
_Results = Mapping[str, Mapping[int, Mapping[_Key, float]]]
"""By variant and replicate."""


@dataclass(frozen=True)
class Difference:
    """`variant` less `against`, in points, as the mean over paired replicates."""

    variant: str
    against: str
    group: str
    outcome: Outcome | str
    """In a game, the name of one of its scores."""
    variant_mean: float
    against_mean: float
    difference: float
    replicates: int
    low: float | None
    high: float | None
    """Of the 95% interval. One replicate gives none."""
    clear: bool
    replicates_needed: int | None
    """None if it is clear already, if there is one replicate, or if 1,000 would not do."""


@dataclass(frozen=True)
class Disagreement:
    """A measure by which another variant is better for the author than the leader is."""

    measure: Measure
    variant: str
    points: float


@dataclass(frozen=True)
class Comparison:
    winner: str | None
    """The variant whose overall support is clearly above that of every other."""
    ranking: list[str]
    """By overall support, the highest first. Without a winner, the order may be chance."""
    replicates: int
    differences: list[Difference]
    measures: dict[str, dict[Measure, float]] = field(default_factory=dict)
    """By variant, the public's mean at the end, from 0 to 100."""
    disagreements: list[Disagreement] = field(default_factory=list)
    too_many_missing: bool = False
    """So many missed a poll that no difference is clear."""


def lead(comparison: Comparison, variant: str, over: str) -> Difference | None:
    """The difference in overall support between two variants, whichever way round it is held."""
    pair = ({variant, over}, OVERALL, Outcome.SUPPORT)
    held = comparison.differences
    return next((d for d in held if ({d.variant, d.against}, d.group, d.outcome) == pair), None)


def compare(histories: Sequence[History], look: int = 1) -> Comparison:
    """Each outcome is set against the first variant's, and overall support against every one's.

    The histories must be aligned. `look` counts the times that they have been compared.
    """
    results = _results(histories)
    first, *others = results
    keys = dict.fromkeys(key for runs in results.values() for run in runs.values() for key in run)
    chief = [key for key in keys if key[0] == OVERALL and key[1] in _OF_SUPPORT]
    rest = [key for key in keys if key not in chief]
    pairs = list(combinations(results, 2))
    second_family = len(others) * sum(outcome is not Outcome.CHANGE for _, outcome in rest)
    tests = [(b, a, key, len(pairs)) for a, b in pairs for key in chief]
    tests += [(b, first, key, second_family) for b in others for key in rest]
    sizes = {name: len(agents) for name, agents in groups(histories[0]).items()}
    inferred = {
        n for n, some in groups(histories[0]).items() if histories[0].inferred_segments(some)
    }

    def shortcut(variant: str, against: str, key: _Key, _family: int) -> float:
        """How far the difference among the audit sample, as played, is from that inferred."""
        ours, theirs = (
            fmean(
                audit_gap(history, key[1]) for history in histories if history.run.variant == name
            )
            for name in (variant, against)
        )
        return abs(ours - theirs) if key[0] in inferred else 0

    found = [_difference(results, *t, sizes[t[2][0]], look, shortcut(*t)) for t in tests]
    polled = len(panel(histories[0].scene))
    gutted = any(is_gutted(polled - len(history.steady), polled) for history in histories)
    differences = [replace(d, clear=d.clear and not gutted) for d in found if d]

    levels = {variant: _levels(runs) for variant, runs in results.items()}
    ranking = sorted(results, key=lambda variant: -levels[variant].get(Measure.SUPPORT, 0))
    against = list(disagreements(levels, ranking))
    unnamed = Comparison(None, ranking, len(results[first]), differences, levels, against, gutted)
    leads = [lead(unnamed, ranking[0], other) for other in ranking[1:]]
    wins = all(difference and difference.clear for difference in leads)
    return replace(unnamed, winner=ranking[0] if wins else None)


def _levels(runs: Mapping[int, Mapping[_Key, float]]) -> dict[Measure, float]:
    keys = {measure: (OVERALL, Outcome(measure)) for measure in Measure}
    found = {m: [run[key] for run in runs.values() if key in run] for m, key in keys.items()}
    return {measure: fmean(values) for measure, values in found.items() if values}


def disagreements(
    levels: Mapping[str, Mapping[Measure, float]], ranking: Sequence[str]
) -> Iterator[Disagreement]:
    for measure, leaders in levels[ranking[0]].items():
        gains = {v: measure.sign * (levels[v].get(measure, leaders) - leaders) for v in ranking}
        if gains[best := max(gains, key=gains.__getitem__)] >= NOTABLE_GAP:
            yield Disagreement(measure, best, gains[best])


def align(histories: Sequence[History]) -> None:
    """Measure a replicate's variants on the same agents, or a missed poll looks like an effect."""
    polled: dict[int, set[int]] = {}
    for history in histories:
        replicate = history.run.replicate
        polled[replicate] = polled.get(replicate, history.steady) & history.steady
    for history in histories:
        history.steady = polled[history.run.replicate]


def _results(histories: Sequence[History]) -> _Results:
    results: defaultdict[str, dict[int, dict[_Key, float]]] = defaultdict(dict)
    for history in histories:
        results[history.run.variant][history.run.replicate] = outcomes(history)
    return results


def _difference(
    results: _Results,
    variant: str,
    against: str,
    key: _Key,
    family: int,
    size: int,
    look: int,
    shortcut: float,
) -> Difference | None:
    runs = ((run, results[against][n]) for n, run in results[variant].items())
    paired = [(one[key], other[key]) for one, other in runs if key in one and key in other]
    if not paired:
        return None
    gaps = [one - other for one, other in paired]
    low = high = needed = None
    clear = False
    if len(gaps) > 1:
        # These move in steps of about one agent, so in a small group equal values are no surprise.
        least = max(LEAST_SPREAD, 25 / size if key[1] in _COUNTED else 0)
        low, high = interval(gaps, for_look(family, look), least)
        # No difference can lie beyond 100.
        low, high = max(low - shortcut, -100.0), min(high + shortcut, 100.0)
        clear = low > 0 or high < 0
        if not clear and shortcut < abs(fmean(gaps)):
            sure = [gap - math.copysign(shortcut, fmean(gaps)) for gap in gaps]
            needed = replicates_needed(sure, for_look(family, look + 1), least)
    ours, theirs = map(fmean, zip(*paired, strict=True))
    return Difference(
        variant, against, *key, ours, theirs, fmean(gaps), len(gaps), low, high, clear, needed
    )

"""The shape of opinion in one poll."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

_BINS = 5


@dataclass(frozen=True)
class Opinion:
    polled: int
    mean: float
    variance: float
    distribution: list[int]
    """How many lie in each fifth of the scale, from against to for."""
    polarisation: float


def opinion(support: Sequence[float], weights: Sequence[float]) -> Opinion | None:
    if not support:
        return None
    bins = Counter(min(int(value * _BINS), _BINS - 1) for value in support)
    distribution = [bins[place] for place in range(_BINS)]
    mean = fmean(support, weights)
    variance = fmean([(value - mean) ** 2 for value in support], weights)
    return Opinion(len(support), mean, variance, distribution, polarisation(support, weights))


def polarisation(support: Sequence[float], weights: Sequence[float]) -> float:
    """The distance between the two sides' means, times their evenness in size.

    1 is two equal camps at the ends of the scale, and 0 a public all on one side.
    """
    weighted = list(zip(support, weights, strict=True))
    sides = [p for p in weighted if p[0] < 0.5], [p for p in weighted if p[0] > 0.5]
    if not all(sides):
        return 0.0
    low, high = (fmean([value for value, _ in side], [w for _, w in side]) for side in sides)
    smaller = min(sum(weight for _, weight in side) for side in sides)
    return (high - low) * 2 * smaller / sum(weights)

"""The shape of opinion in one poll."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pvariance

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
    return Opinion(
        len(support),
        fmean(support, weights),
        pvariance(support),
        distribution,
        polarisation(support),
    )


def polarisation(support: Sequence[float]) -> float:
    """The distance between the two sides' means, times their evenness in size.

    1 is two equal camps at the ends of the scale, and 0 a public all on one side.
    """
    low, high = [s for s in support if s < 0.5], [s for s in support if s > 0.5]
    if not (low and high):
        return 0.0
    return (fmean(high) - fmean(low)) * 2 * min(len(low), len(high)) / len(support)

"""Student's intervals on paired differences, and the replicates that would settle one."""

from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np
from scipy.special import stdtrit

MOST_REPLICATES = 1000
_ERROR, _POWER = 0.05, 0.8
_LATER_LOOKS_SHARE = 0.2


def for_look(family: int, look: int) -> int:
    """The family that allows for earlier looks at fewer replicates. However many later looks there
    are, between them they add a fifth to the first one's chance of error.
    """
    return family if look == 1 else family * round(look * (look - 1) / _LATER_LOOKS_SHARE)


def interval(values: Sequence[float], family: int, least_spread: float) -> tuple[float, float]:
    """For their mean. By Bonferroni's rule, all of a `family` of them hold with a chance of 95%.

    A few values can be equal by chance, so their spread is taken as `least_spread` or more.
    """
    half = _margin(np.array(len(values)), family) * max(stdev(values), least_spread)
    return fmean(values) - float(half), fmean(values) + float(half)


def replicates_needed(values: Sequence[float], family: int, least_spread: float) -> int | None:
    """To tell their mean from 0 four times in five, if it and their spread are as they seem."""
    sizes = np.arange(len(values) + 1, MOST_REPLICATES + 1)
    widths = _margin(sizes, family) + stdtrit(sizes - 1, _POWER) / np.sqrt(sizes)
    enough = sizes[widths * max(stdev(values), least_spread) <= abs(fmean(values))]
    return int(enough[0]) if len(enough) else None


def _margin(sizes: np.ndarray, family: int) -> np.ndarray:
    return np.asarray(stdtrit(sizes - 1, 1 - _ERROR / family / 2) / np.sqrt(sizes))

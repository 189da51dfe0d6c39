"""How many requests to keep in flight: the fewest that keep the server full.

Latency alone cannot say, because a GPU that batches grows slower for each request long before it is
full. So a step up or down is tried now and then, and throughput says whether to keep it.
"""

import math
from dataclasses import dataclass

_FIRST = 16
_LEAST = 4
_STEP = 1.25
_WORTHWHILE = 0.2
"""The least gain in throughput, as a share of the rise in the limit, for which it is raised."""
_HARMLESS = 0.1
"""The most loss, in the same terms, for which it is lowered: idling costs more than queueing."""
_IN_PROPORTION = 0.85
"""With this gain the server is far from full, so the limit is doubled."""
_WARMING_UP = 2
"""So many failed doublings are tried again: the first requests are slow, and of many kinds."""
_FEWEST_SAMPLES = 16
_LONGEST_REST = 8
"""Between two tries, in multiples of the limit in requests."""


@dataclass
class Trial:
    """The first requests to begin under one limit while others were waiting."""

    size: int
    begun: int = 0
    ended: int = 0
    work: float = 0
    seconds: float = 0


class Limit:
    def __init__(self, most: int) -> None:
        self._most = most
        self._value = self._kept = min(_FIRST, most)
        self._rate = 0.0
        """The throughput under the limit that is kept."""
        self._step = 2.0
        self._rest = 1
        self._chances = _WARMING_UP
        self._trial = self._new_trial()

    def __int__(self) -> int:
        return self._value

    def begin(self, *, queueing: bool) -> Trial | None:
        """`queueing` if it took the last slot with others waiting. `end` takes the result."""
        if not queueing or self._trial.begun == self._trial.size:
            return None
        self._trial.begun += 1
        return self._trial

    def end(self, trial: Trial | None, seconds: float, work: float) -> None:
        """`work` is 0 for a request that failed, or that the server never saw."""
        if trial is None:
            return
        trial.ended += 1
        if work:
            trial.work += work
            trial.seconds += seconds
        if trial.ended == trial.size:
            if trial.seconds:
                self._move(int(self) * trial.work / trial.seconds)
            self._trial = self._new_trial()

    def _move(self, rate: float) -> None:
        if self._value != self._kept:
            gain = math.log(rate / self._rate) / math.log(self._value / self._kept)
            if gain < _WORTHWHILE if self._step > 1 else gain > _HARMLESS:
                self._turn_back()
                return
            self._rest = 1
            if self._step > 1:
                self._step = 2 if gain > _IN_PROPORTION else _STEP
        self._kept, self._rate = self._value, rate
        self._value = min(max(round(self._kept * self._step), _LEAST), self._most)
        if self._value == self._kept:
            self._turn_back()

    def _turn_back(self) -> None:
        self._value = self._kept
        if self._chances:
            self._chances -= 1
        else:
            self._step = 1 / _STEP if self._step > 1 else _STEP
            self._rest = min(2 * self._rest, _LONGEST_REST)

    def _new_trial(self) -> Trial:
        rest = self._rest if self._value == self._kept else 1
        return Trial(max(_FEWEST_SAMPLES, self._value) * rest)

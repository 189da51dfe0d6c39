"""Simulated time. Round 1 opens at `start`, and round 0 stands for all that came before."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from annotated_types import Ge, Le, Len

from greenroom_simulation.sections import Section, Share

# From midnight. An assumption in the usual shape: a dead night, a busy day and an evening peak.
_HOURLY = (
    0.15, 0.08, 0.05, 0.05, 0.05, 0.1, 0.3, 0.6, 0.9, 1.0, 1.0, 0.9,
    0.9, 0.8, 0.6, 0.6, 0.6, 0.8, 0.9, 1.0, 1.0, 0.9, 0.6, 0.3,
)  # fmt: skip


@dataclass(frozen=True)
class Clock(Section):
    minutes_per_round: Annotated[int, Ge(1), Le(10_080)] = 30
    start: datetime = datetime(2030, 1, 7, 9)  # noqa: DTZ001 - read in `timezone`
    timezone: ZoneInfo = ZoneInfo("UTC")  # noqa: RUF009 - immutable
    hourly_activity: Annotated[tuple[Share, ...], Len(24, 24)] = _HOURLY

    def __post_init__(self) -> None:
        if not 1000 <= self.start.year <= 9000:
            raise ValueError("`start` must be between the years 1000 and 9000")

    def time(self, round: int) -> datetime:
        start = self.start if self.start.tzinfo else self.start.replace(tzinfo=self.timezone)
        # Added in UTC, so that a round keeps its length when the clocks change.
        passed = timedelta(minutes=self.minutes_per_round * max(round - 1, 0))
        return (start.astimezone(UTC) + passed).astimezone(self.timezone)

    def day(self, round: int) -> int:
        """Local days, from 1."""
        return (self.time(round).date() - self.time(1).date()).days + 1

    def activity(self, round: int) -> float:
        """The mean over the hours that the round spans."""
        hours, first = math.ceil(self.minutes_per_round / 60), self.time(round).hour
        return sum(self.hourly_activity[(first + n) % 24] for n in range(hours)) / hours

    def hours(self, rounds: float) -> float:
        return rounds * self.minutes_per_round / 60

    def rounds(self, hours: float) -> int:
        return math.ceil(hours * 60 / self.minutes_per_round)

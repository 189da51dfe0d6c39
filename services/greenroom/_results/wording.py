"""Numbers, lists and exchanges in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from greenroom._results.translation import _, later
from greenroom_simulation.queries.interviews import INTERVIEWER, Exchange
from greenroom_simulation.readings import Measure

SIMULATED = "Simulated: no real person or body said or thought any of this."
_MEASURES = {
    Measure.SUPPORT: later("support"),
    Measure.TRUST: later("trust"),
    Measure.BELIEF: later("belief"),
    Measure.ANGER: later("anger"),
    Measure.ACTION: later("will to act"),
}
_STEADY_POINTS = 3
_DIGITS = 6


def percent(share: float | None) -> str:
    return "–" if share is None else f"{points(0, share)}%"


def points(before: float, after: float) -> int:
    """From the rounded figures, so that a reader's subtraction agrees."""
    return round(round(100 * after, 6)) - round(round(100 * before, 6))  # As the pages round.


def signed(number: int) -> str:
    return f"{number:+}".replace("-", "−") if number else "0"


def gap(points: float) -> str:
    return f"{round(points, 1) + 0.0:+.1f}".replace("-", "−").replace("+0.0", "0.0")


def measured(measure: Measure) -> str:
    return _(_MEASURES[measure])


def movement(before: float, after: float) -> str:
    change, ends = points(before, after), (percent(before), percent(after))
    if abs(change) < _STEADY_POINTS:
        return _("barely moved, from {} to {}", *ends)
    return _("rose from {} to {}", *ends) if change > 0 else _("fell from {} to {}", *ends)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return _(f"{{:,}} {noun if number == 1 else plural or noun + 's'}", number)


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = [*names[:most], counted(len(names) - most, "other")] if len(names) > most else names
    return _(" and ").join(filter(None, [_(", ").join(shown[:-1]), *shown[-1:]]))


def moment(round: int) -> str:
    return _("Round {}", round) if round else _("Start")


def spoken(said: Exchange) -> Iterator[str]:
    if said.asker != INTERVIEWER:
        yield f"{said.asker} (simulated): {said.question}"
    yield f"{said.agent} (simulated): {said.answer}"


def rounded(value: Any) -> Any:
    """The last digits of a sum depend on its order, and would make equal runs differ."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return round(value, _DIGITS) + 0.0 if isinstance(value, float) else value

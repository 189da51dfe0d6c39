"""The same public in a friendlier or a more hostile mood, for a sensitivity run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum

from greenroom_simulation.cast.agent import Agent, Stance

_STANCES = list(Stance)
_PLAIN_REASONS = {
    -1: "On balance it seems wrong to me.",
    0: "I can see both sides.",
    1: "On balance it seems right to me.",
}


class Lean(StrEnum):
    ASSUMED = "as assumed"
    FRIENDLIER = "friendlier"
    HOSTILE = "more hostile"


_STEPS = {Lean.ASSUMED: 0, Lean.FRIENDLIER: 1, Lean.HOSTILE: -1}


def leaning(agents: Sequence[Agent], lean: Lean, is_reversed: bool) -> Iterator[Agent]:
    """Each member of the public moves one stance along, and nothing else is drawn anew.

    One who changes side borrows a reason from that side, from its own segment if it can.
    """
    reasons: defaultdict[tuple[str | None, int], list[str]] = defaultdict(list)
    for agent in agents:
        for segment in () if agent.stakeholder else (agent.segment, None):
            reasons[segment, agent.stance.side].append(agent.reason)
    step = -_STEPS[lean] if is_reversed else _STEPS[lean]
    for agent in agents:
        place = _STANCES.index(agent.stance) + (0 if agent.stakeholder else step)
        stance = _STANCES[min(max(place, 0), len(_STANCES) - 1)]
        if (side := stance.side) != agent.stance.side:
            held = reasons[agent.segment, side] or reasons[None, side] or [_PLAIN_REASONS[side]]
            agent = replace(agent, reason=held[agent.id % len(held)])
        yield replace(agent, stance=stance)

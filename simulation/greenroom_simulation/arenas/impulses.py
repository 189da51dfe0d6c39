"""Dice for what an agent feels like doing, weighted by its state and by its company.

They are thrown where a study sets `impulses`, or the tier asks for them. The model then chooses
among the actions that serve the impulse.
"""

import random
from collections.abc import Collection, Sequence
from enum import StrEnum

from greenroom_simulation.actions import Action
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event
from greenroom_simulation.rules import Impulses
from greenroom_simulation.society import Society


class Impulse(StrEnum):
    WRITE = "write"
    ANSWER = "answer"
    REACT = "react"
    WITHDRAW = "withdraw"
    SEARCH = "search"


def impulse_of(action: Action) -> Impulse:
    if action.writes:
        return Impulse.ANSWER if action.aim else Impulse.WRITE
    if action.aim is None:
        return Impulse.SEARCH
    return Impulse.WITHDRAW if action.notice == "none" else Impulse.REACT


def draw_impulse(
    society: Society,
    agent: Agent,
    base: Impulses,
    feed: Sequence[Event],
    possible: Collection[Impulse],
    random: random.Random,
    *,
    named: bool,
) -> Impulse | None:
    rules, temper = society.rules.mind, society.tempers.of(agent.id, society.round)
    traits = temper.traits
    sides = [society.side(agent.id, post) for post in feed]
    weights = {
        Impulse.WRITE: base.write * (0.5 + traits.extraversion),
        Impulse.ANSWER: base.answer * (1.4 if agent.stakeholder else 1),
        Impulse.REACT: base.react * (0.6 if agent.stakeholder else 1),
        Impulse.WITHDRAW: base.withdraw * (0.5 + traits.neuroticism) * (1 - temper.mood),
        Impulse.SEARCH: base.search * (0.5 + traits.openness),
    }
    if agent.stakeholder:  # It has to keep listening to its critics.
        weights[Impulse.WITHDRAW] *= 0.2
    if sides and sides[0] < 0:
        weights[Impulse.ANSWER] *= 1.5 - traits.agreeableness
    if named and not agent.stakeholder and sum(sides) < 0:
        # The spiral of silence: outnumbered under their own names, people speak less.
        weights[Impulse.WRITE] *= 1 - rules.guardedness
        weights[Impulse.ANSWER] *= 1 - rules.guardedness
    live = {impulse: w for impulse, w in weights.items() if w and impulse in possible}
    return random.choices(list(live), list(live.values()))[0] if live else None

"""The figures by which one run is set against another. Each is from 0 to 100, or a change in it."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from statistics import fmean

from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.opinion import polarisation
from greenroom_simulation.cast.agent import Agent

OVERALL = "Overall"


class Outcome(StrEnum):
    SUPPORT = "support"
    CHANGE = "change in support"
    POLARISATION = "polarisation"
    CRITICISM = "reach of criticism"


def groups(history: History) -> dict[str, Sequence[Agent]]:
    """`OVERALL` is the public, or everyone where there is none. Then each other segment."""
    whole = history.public or history.agents
    return {OVERALL: whole} | {
        name + " (segment)" * (name == OVERALL): agents
        for name, agents in history.segments.items()
        if len(agents) != len(whole) or agents[0] not in whole
    }


def outcomes(history: History) -> dict[tuple[str, Outcome], float]:
    """By group, less those that are undefined."""
    shown: Counter[int] = Counter()
    critical: Counter[int] = Counter()
    for event in history.events:
        for id in event.seen:
            # The study's own posts are left out, or a statement would win by taking up room.
            if history.posts[id].agent != event.agent and not history.posts[id].scheduled:
                shown[event.actor] += 1
                critical[event.actor] += id in history.criticism
    polls, found = list(history.polls.values()), {}
    for name, agents in groups(history).items():
        if ids := [agent.id for agent in agents if agent.id in history.steady]:
            first, last = ([poll[id] for id in ids] for poll in (polls[0], polls[-1]))
            found[name, Outcome.SUPPORT] = fmean(last)
            found[name, Outcome.CHANGE] = fmean(last) - fmean(first)
            found[name, Outcome.POLARISATION] = polarisation(last)
        if views := sum(shown[agent.id] for agent in agents):
            found[name, Outcome.CRITICISM] = sum(critical[agent.id] for agent in agents) / views
    return {key: 100 * value for key, value in found.items()}

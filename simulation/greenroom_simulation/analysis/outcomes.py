"""The figures by which one run is set against another. Each is from 0 to 100, or a change in it."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.opinion import polarisation
from greenroom_simulation.cast.agent import Agent

OVERALL = "Overall"


class Outcome(StrEnum):
    SUPPORT = "support"
    CHANGE = "change in support"
    POLARISATION = "polarisation"
    CRITICISM = "reach of criticism"
    TRUST = "trust"
    BELIEF = "belief"
    ANGER = "anger"
    ACTION = "action"


def groups(history: History) -> dict[str, Sequence[Agent]]:
    """`OVERALL` is the public, or everyone where there is none. Then each other segment."""
    whole = history.public or history.agents
    return {OVERALL: whole} | {
        f"{name} (segment)" if name == OVERALL else name: agents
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
            post = history.posts[id]
            if post.agent != event.agent and not post.scheduled and id in history.tones:
                shown[event.actor] += 1
                critical[event.actor] += id in history.criticism
    polls, found = list(history.polls.values()), {}
    for name, agents in groups(history).items():
        if steady := [agent for agent in agents if agent.id in history.steady]:
            first, *_, last = history.support(agents).values()
            found[name, Outcome.SUPPORT] = last
            found[name, Outcome.CHANGE] = last - first
            found[name, Outcome.POLARISATION] = polarisation(
                [polls[-1][agent.id] for agent in steady], [agent.weight for agent in steady]
            )
        feeds = [(shown[a.id] * a.weight, critical[a.id] * a.weight) for a in agents]
        if history.totals and (segments := history.inferred_segments(agents)):
            feeds = [history.totals.views[segment] for segment in segments]
        if views := sum(seen for seen, _ in feeds):
            found[name, Outcome.CRITICISM] = sum(hostile for _, hostile in feeds) / views
        for measure in history.levels:
            if line := history.means(agents, measure):
                found[name, Outcome(measure)] = [*line.values()][-1]
    return {key: 100 * value for key, value in found.items()}


def audit_gap(history: History, outcome: Outcome) -> float:
    """Played less inferred, in points. Nothing is inferred of polarisation."""
    audited = Outcome.SUPPORT if outcome is Outcome.CHANGE else outcome
    found = history.totals and history.totals.gaps.get(audited)
    return found.mean if found else 0

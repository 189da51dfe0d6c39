"""Where opinion moved, and what those who moved had just seen."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.events import Event

NOTABLE_MOVE = 0.1
_MOST = 2


@dataclass(frozen=True)
class Move:
    agent: Agent
    before: float
    after: float


@dataclass(frozen=True)
class Inflection:
    first_round: int
    last_round: int
    change: float
    """In the mean support of those polled both times."""
    moves: list[Move]
    """Those of `NOTABLE_MOVE` or more, the largest first."""
    post: Event | None
    """The post seen by most of those who moved as the largest did. It need not be the cause."""


def inflections(history: History) -> list[Inflection]:
    """The stretches between polls with the largest change, in order of time."""
    found = filter(None, (_between(history, *rounds) for rounds in pairwise(history.polls)))
    largest = sorted(found, key=lambda inflection: -abs(inflection.change))[:_MOST]
    return sorted(largest, key=lambda inflection: inflection.first_round)


def converts(history: History) -> list[Move]:
    """Those who ended in another camp than they began in, by a notable move, the largest first."""
    polls = list(history.polls.values())
    moves = (Move(history.agents[id], polls[0][id], polls[-1][id]) for id in sorted(history.steady))
    changed = (move for move in moves if Camp.of(move.before) is not Camp.of(move.after))
    notable = (move for move in changed if abs(move.after - move.before) >= NOTABLE_MOVE)
    return sorted(notable, key=lambda move: -abs(move.after - move.before))


def change_of_view(history: History, move: Move) -> Event | None:
    """The first turn in which the agent itself said that it had moved that way."""
    order, agent = list(Stance), move.agent
    rising = (move.after > move.before) != history.scene.brief.is_reversed
    for event in history.events:
        if event.agent == agent.id and event.view:
            step = order.index(event.view) - order.index(agent.stance)
            if step and (step > 0) == rising:
                return event
    return None


def _between(history: History, start: int, end: int) -> Inflection | None:
    before, after = history.polls[start], history.polls[end]
    everyone = [Move(history.agents[id], before[id], after[id]) for id in before if id in after]
    moves = [move for move in everyone if abs(move.after - move.before) >= NOTABLE_MOVE]
    if not moves:
        return None
    moves.sort(key=lambda move: -abs(move.after - move.before))
    rising = moves[0].after > moves[0].before
    alike = {move.agent.id for move in moves if (move.after > move.before) == rising}
    events = [event for event in history.events if start < event.round <= end]
    seen = Counter(id for event in events if event.agent in alike for id in event.seen)
    # Everyone is shown a statement or the news, whether or not it comes up in a feed.
    seen.update({e.post: len(alike) + 1 for e in events if e.is_notice and e.post is not None})
    post = history.posts[seen.most_common(1)[0][0]] if seen else None
    return Inflection(start + 1, end, fmean(m.after - m.before for m in everyone), moves, post)

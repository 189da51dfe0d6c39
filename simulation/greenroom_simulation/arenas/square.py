"""The square: everyone sees the last few posts. It is the baseline with no network."""

import random
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from greenroom_simulation.actions import POST, Action
from greenroom_simulation.arenas.action_prompts import Item
from greenroom_simulation.arenas.board import LIKE, REPLY, Board
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event
from greenroom_simulation.rules import FeedSize, OpenRules
from greenroom_simulation.society import Society

_KEPT = 20


@dataclass(frozen=True)
class SquareRules(OpenRules):
    last: FeedSize = None


class Square(Board):
    name = "square"
    settings = SquareRules
    actions = (POST, REPLY, LIKE)
    description = "the floor of an open meeting, where all hear the latest remarks"
    characters = 500

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._rules: SquareRules = getattr(society.rules, self.name)
        self._last: deque[Event] = deque(maxlen=_KEPT)
        self._acted_on: defaultdict[int, set[int]] = defaultdict(set)

    def feed(self, agent: Agent, usual: int, random: random.Random) -> list[Item]:
        last = list(self._last)[-(self._rules.last or usual) :]
        # Shuffled, or a whole crowd would answer the one post on top.
        return [Item(post) for post in random.sample(last, len(last))]

    def allows(self, agent: Agent, action: Action, item: Item) -> bool:
        done = item.post.agent == agent.id or item.post.id in self._acted_on.get(agent.id, ())
        return not done and super().allows(agent, action, item)

    def context(self, agent: Agent, item: Item, shown: Sequence[Item]) -> list[Item]:
        return [other for other in shown if other != item]

    def resolve(self, decisions: list[Event]) -> list[Event]:
        """Speakers take the floor in an order drawn each round, or the last in the cast would
        always have the last word.
        """
        here = [decision for decision in decisions if decision.platform == self.name]
        self.society.run.chance(self.society.round, None, "floor").shuffle(here)
        return [decision for decision in decisions if decision.platform != self.name] + here

    def record(self, event: Event) -> None:
        if event.target is not None:
            self._acted_on[event.actor].add(event.target)
        if event.post is not None and not event.told:
            self._last.append(event)

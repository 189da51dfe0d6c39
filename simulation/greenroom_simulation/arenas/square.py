"""The square: everyone sees the last few posts. It is the baseline with no network."""

import random
from collections import defaultdict, deque
from collections.abc import Sequence

from greenroom_simulation.arenas.action_prompts import Item
from greenroom_simulation.arenas.board import Board
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Event, Platform
from greenroom_simulation.society import Society


class Square(Board):
    platform = Platform.SQUARE
    noun = "remark"
    answers = (Action.REPLY,)

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._last: deque[Event] = deque(maxlen=society.rules.square.last)
        self._acted_on: defaultdict[int, set[int]] = defaultdict(set)

    def feed(self, agent: Agent, random: random.Random) -> list[Item]:
        # Shuffled, or a whole crowd would answer the one post on top.
        return [Item(post) for post in random.sample(self._last, len(self._last))]

    def is_open_to(self, agent: Agent, item: Item) -> bool:
        return item.post.agent != agent.id and item.post.id not in self._acted_on.get(agent.id, ())

    def context(self, agent: Agent, item: Item, most: int) -> list[Item]:
        if item.post.told:
            return []
        return [Item(post) for post in self._last if post is not item.post][:most]

    def reactions(self, agent: Agent, feed: Sequence[Item]) -> list[Action]:
        return [Action.LIKE]

    def resolve(self, decisions: list[Event]) -> list[Event]:
        """Speakers take the floor in an order drawn each round, or the last in the cast would
        always have the last word.
        """
        here = [decision for decision in decisions if decision.platform is self.platform]
        self.society.run.chance(self.society.round, None, "floor").shuffle(here)
        return [decision for decision in decisions if decision.platform is not self.platform] + here

    def record(self, event: Event) -> None:
        if event.target is not None:
            self._acted_on[event.actor].add(event.target)
        if event.post is not None and not event.told:
            self._last.append(event)

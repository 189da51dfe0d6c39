"""What the open platforms have in common: a feed, an impulse, and an offer that serves it."""

import random
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import ClassVar

from greenroom_simulation.arenas.action_prompts import SHORTEST_LINE, ActionPrompts, Item
from greenroom_simulation.arenas.arena import View
from greenroom_simulation.arenas.impulses import Impulse, draw_impulse
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Decision, Event, Platform
from greenroom_simulation.society import Society


class Board(ABC):
    platform: ClassVar[Platform]
    noun: ClassVar[str]
    answers: ClassVar[tuple[Action, ...]]

    def __init__(self, society: Society) -> None:
        self.society = society
        self._rumours: defaultdict[int, list[int]] = defaultdict(list)
        """By agent, the rumours seeded to it that it has yet to look at."""

    @abstractmethod
    def feed(self, agent: Agent, random: random.Random) -> list[Item]:
        """The posts on offer, the best first."""

    @abstractmethod
    def reactions(self, agent: Agent, feed: Sequence[Item]) -> list[Action]: ...

    @abstractmethod
    def record(self, event: Event) -> None:
        """Take in an event of this platform. If it was withheld, only its `seen` counts."""

    def is_open_to(self, agent: Agent, item: Item) -> bool:
        """Whether the agent may act on a post in its feed."""
        return True

    def context(self, agent: Agent, item: Item, most: int) -> list[Item]:
        """What is shown before a post that the agent answers."""
        return []

    def withdrawals(self, agent: Agent, item: Item) -> list[Action]:
        return []

    def can_be_searched(self) -> bool:
        return False

    def summoned(self) -> Iterable[int]:
        return self._rumours

    def view(self, agent: Agent, room: int, random: random.Random) -> View | None:
        society, most = self.society, max(1, room // SHORTEST_LINE)
        heard = [Item(society.post(id)) for id in self._rumours.get(agent.id, ())[:1]]
        impulses = society.rules.mind.impulses
        feed = (heard or self.feed(agent, random))[:most]
        targets = [item for item in feed if self.is_open_to(agent, item)]
        answerable = [item for item in targets if not society.would_loop(agent.id, item.post)]
        adversaries = [item for item in targets if society.side(agent.id, item.post) < 0]
        liked = self._likeable(agent, targets, adversaries)
        exits = self.withdrawals(agent, adversaries[0]) if adversaries else []
        possible = {
            Impulse.WRITE: not (heard and (impulses.answer or impulses.react)),
            Impulse.ANSWER: bool(answerable),
            Impulse.REACT: bool(liked),
            Impulse.WITHDRAW: bool(exits),
            Impulse.SEARCH: not heard and self.can_be_searched(),
        }
        impulse = draw_impulse(
            society,
            agent,
            [item.post for item in feed],
            [impulse for impulse in Impulse if possible[impulse]],
            random,
            named=self.platform is not Platform.FORUM,
        )
        offers = ActionPrompts(society, agent, self.platform, self.noun, room)
        match impulse:
            case Impulse.WRITE:
                # An angle of its own keeps an agent from saying what everyone else says.
                fresh = agent.id not in society.latest and agent.stakeholder
                angle = None if fresh or not agent.interests else random.choice(agent.interests)
                return offers.write(feed, angle)
            case Impulse.ANSWER:
                context = self.context(agent, answerable[0], most - 1)
                if not society.rules.mind.focus:
                    shown = {item.post.id for item in (answerable[0], *context)}
                    others = [item for item in feed if item.post.id not in shown]
                    context = others[: max(0, len(feed) - len(shown))] + context
                return offers.answer(answerable[0], context, self.answers)
            case Impulse.REACT:
                return offers.react(liked, self.reactions(agent, liked))
            case Impulse.WITHDRAW:
                return offers.withdraw(adversaries[0], exits)
            case Impulse.SEARCH:
                return offers.search()
            case None:
                return None

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        return decisions

    def apply(self, event: Event) -> None:
        for agent in event.told:
            self._rumours[agent].append(event.id)
        if event.agent in self._rumours:
            self._rumours[event.actor] = [
                id for id in self._rumours[event.actor] if id not in event.seen
            ]
            if not self._rumours[event.actor]:
                del self._rumours[event.actor]
        self.record(event)

    def _likeable(self, agent: Agent, feed: list[Item], adversaries: list[Item]) -> list[Item]:
        if self.platform is Platform.FORUM:
            return feed  # It can vote either way.
        # A stakeholder has a position to keep, which a small model would like away at random.
        if agent.stakeholder or len(adversaries) == len(feed):
            return [item for item in feed if item not in adversaries]
        return feed

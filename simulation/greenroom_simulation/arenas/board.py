"""What the open platforms have in common: a feed, and the actions on it."""

import random
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar

from greenroom_simulation.actions import DO_NOTHING, Action
from greenroom_simulation.arenas.action_prompts import ActionPrompt, Item
from greenroom_simulation.arenas.arena import Arena, View
from greenroom_simulation.arenas.impulses import Impulse, draw_impulse, impulse_of
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event
from greenroom_simulation.rules import Impulses
from greenroom_simulation.society import Society
from greenroom_simulation.tier import Tier

REPLY = Action("reply", "replied to {other}", 0.8, "answer a post", aim="post", writes=True)
LIKE = Action("like", "liked a post by {other}", 0.3, "like a post", aim="post", warmth=1)


class Board(Arena):
    description: ClassVar[str]
    """Completes "You are on"."""
    characters: ClassVar[int]
    """The length of a long post there."""

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._rumours: defaultdict[int, list[int]] = defaultdict(list)
        """By agent, the rumours seeded to it that it has yet to look at."""

    @abstractmethod
    def feed(self, agent: Agent, usual: int, random: random.Random) -> list[Item]:
        """The posts on offer, the best first: as many as its settings say, or else `usual`."""

    @abstractmethod
    def record(self, event: Event) -> None:
        """Take in an event of this platform. If it was withheld, only its `seen` counts."""

    def allows(self, agent: Agent, action: Action, item: Item) -> bool:
        if action.answers and self.society.would_loop(agent.id, item.post):
            return False
        return action.aim == "post" or item.post.agent is not None

    def offers(self, action: Action) -> bool:
        """Of an action that is aimed at no post."""
        return True

    def context(self, agent: Agent, item: Item, shown: Sequence[Item]) -> list[Item]:
        """What else is on the screen of an agent that opens a post, the most telling first."""
        return []

    def summoned(self) -> Iterable[int]:
        return self._rumours

    def view(
        self, agent: Agent, tier: Tier, most: int | None, random: random.Random
    ) -> View | None:
        heard = [Item(self.society.post(id)) for id in self._rumours.get(agent.id, ())[:1]]
        shown = (heard or self.feed(agent, tier.feed, random))[:most]
        feed = [i for i in shown if any(self._can(agent, a, [i]) for a in self.actions if a.aim)]
        context = [item for item in shown if item not in feed]
        actions = [action for action in self.actions if self._can(agent, action, feed)]
        impulses = self.society.rules.mind.impulses or (Impulses() if tier.draws_impulses else None)
        if impulses is None:
            actions.append(DO_NOTHING)
            # The thread of the first post takes the places of the last, up to half of them.
            thread = self.context(agent, feed[0], shown) if feed else []
            thread = [item for item in thread if item not in shown][: len(feed) // 2]
            feed, context = feed[: len(feed) - len(thread)], context + thread
        elif impulse := self._impulse(agent, impulses, feed, actions, bool(heard), random):
            actions = [action for action in actions if impulse_of(action) is impulse]
            feed, context = self._narrowed(agent, impulse, actions, feed, context)
            if impulse in (Impulse.REACT, Impulse.WITHDRAW):
                actions.append(DO_NOTHING)
        else:
            return None
        actions = [action for action in actions if self._can(agent, action, feed)]
        if most is not None:
            context = context[: most - len(feed)]
        prompt = ActionPrompt(
            society=self.society,
            agent=agent,
            platform=self.name,
            setting=self._setting(agent),
            pseudonymous=self.masks(agent),
            characters=min(self.characters, tier.longest_post),
            allows=partial(self.allows, agent),
        )
        return prompt.view(feed, actions, sorted(context, key=lambda item: item.post.id))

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

    def _can(self, agent: Agent, action: Action, feed: Sequence[Item]) -> bool:
        if action.aim is None:
            return self.offers(action)
        return any(self.allows(agent, action, item) for item in feed)

    def _impulse(
        self,
        agent: Agent,
        impulses: Impulses,
        feed: Sequence[Item],
        actions: Sequence[Action],
        has_heard: bool,
        random: random.Random,
    ) -> Impulse | None:
        possible = set(map(impulse_of, actions))
        if not self._adversaries(agent, feed):
            possible.discard(Impulse.WITHDRAW)
        if has_heard:  # A rumour is to be taken up or passed over.
            possible.discard(Impulse.SEARCH)
            if impulses.answer or impulses.react:
                possible.discard(Impulse.WRITE)
        posts, named = [item.post for item in feed], not self.masks(agent)
        return draw_impulse(self.society, agent, impulses, posts, possible, random, named=named)

    def _narrowed(
        self,
        agent: Agent,
        impulse: Impulse,
        actions: Sequence[Action],
        feed: list[Item],
        context: list[Item],
    ) -> tuple[list[Item], list[Item]]:
        """The feed and the context of an agent that has this impulse."""
        if impulse is Impulse.SEARCH:
            return [], []
        if impulse is Impulse.WITHDRAW:
            return self._adversaries(agent, feed)[:1], []
        if impulse is not Impulse.ANSWER:
            return feed, context
        opened = [item for item in feed if self.allows(agent, actions[0], item)][:1]
        thread = self.context(agent, opened[0], [*feed, *context])
        if not self.society.rules.mind.focus:
            shown = {item.post.id for item in (*opened, *thread)}
            others = [item for item in feed if item.post.id not in shown]
            thread += others[: max(0, len(feed) - len(shown))]
        return opened, thread

    def _adversaries(self, agent: Agent, feed: Sequence[Item]) -> list[Item]:
        return [item for item in feed if self.society.side(agent.id, item.post) < 0]

    def _setting(self, agent: Agent) -> str:
        setting = f"You are on {self.description}."
        if self.masks(agent):
            return f"{setting} You go by {agent.handle} here, and nobody knows who you are."
        if self.society.rules.mind.guardedness:
            return f"{setting} Your name is on what you do here, for all who know you to see."
        return setting

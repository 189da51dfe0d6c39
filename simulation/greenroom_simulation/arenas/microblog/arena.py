"""The microblog: named, public and short."""

import random
from collections.abc import Sequence
from dataclasses import replace

from greenroom_simulation.arenas.action_prompts import Item
from greenroom_simulation.arenas.board import Board
from greenroom_simulation.arenas.microblog.timeline import Timeline
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Decision, Event, Platform
from greenroom_simulation.network.ties import FOLLOWING
from greenroom_simulation.society import Society


class Microblog(Board):
    platform = Platform.MICROBLOG
    noun = "tweet"
    answers = (Action.REPLY, Action.QUOTE)

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._timeline = Timeline(society)

    def feed(self, agent: Agent, random: random.Random) -> list[Item]:
        return self._timeline.feed(agent, random)

    def reactions(self, agent: Agent, feed: Sequence[Item]) -> list[Action]:
        signed = all(item.post.agent is not None for item in feed)
        strangers = signed and not all(self._follows(agent, item) for item in feed)
        return [Action.LIKE, Action.REPOST, *[Action.FOLLOW] * strangers]

    def withdrawals(self, agent: Agent, item: Item) -> list[Action]:
        return [*[Action.UNFOLLOW] * self._follows(agent, item), Action.MUTE]

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        muted = self.society.network.muted
        return [
            replace(d, muted=True)
            if d.platform is self.platform
            and d.addressee is not None
            and d.agent in muted.get(d.addressee, ())
            else d
            for d in decisions
        ]

    def record(self, event: Event) -> None:
        self._timeline.apply(event)

    def _follows(self, agent: Agent, item: Item) -> bool:
        return self.society.network.tie(agent.id, item.post.actor).strength >= FOLLOWING

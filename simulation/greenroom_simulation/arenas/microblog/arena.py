"""What an agent can do on the microblog, and what that does to its ties."""

import random
from dataclasses import replace

from greenroom_simulation.actions import POST, Action
from greenroom_simulation.arenas.action_prompts import Item
from greenroom_simulation.arenas.board import LIKE, REPLY, Board
from greenroom_simulation.arenas.microblog.rules import (
    FOLLOW,
    MUTE,
    QUOTE,
    REPOST,
    UNFOLLOW,
    MicroblogRules,
)
from greenroom_simulation.arenas.microblog.timeline import Timeline
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.society import Society


class Microblog(Board):
    name = "microblog"
    settings = MicroblogRules
    actions = (POST, REPLY, QUOTE, LIKE, REPOST, FOLLOW, UNFOLLOW, MUTE)
    description = "a microblog, where posts are short and public"
    characters = 280

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._timeline = Timeline(society, getattr(society.rules, self.name))

    def feed(self, agent: Agent, usual: int, random: random.Random) -> list[Item]:
        return self._timeline.feed(agent, usual, random)

    def allows(self, agent: Agent, action: Action, item: Item) -> bool:
        if not super().allows(agent, action, item):
            return False
        if action is FOLLOW or action is UNFOLLOW:
            return self.society.network.follows(agent.id, item.post.actor) == (action is UNFOLLOW)
        return True

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        muted = self.society.network.muted
        return [
            replace(d, muted=True)
            if d.platform == self.name
            and d.addressee is not None
            and d.agent in muted.get(d.addressee, ())
            else d
            for d in decisions
        ]

    def record(self, event: Event) -> None:
        self._timeline.apply(event)
        if event.addressee is not None and event.addressee != event.agent and not event.withheld:
            self._move_ties(event, event.actor, event.addressee)

    def _move_ties(self, event: Event, actor: int, other: int) -> None:
        network, kind, warmth = self.society.network, event.kind, self.society.warmth(event)
        if kind is MUTE:
            network.muted[actor].add(other)
        if kind is MUTE or kind is UNFOLLOW:
            network.drop(actor, other)
        elif kind is FOLLOW:
            network.follow(actor, other)
        else:  # Even a quarrel is attention.
            network.attend(actor, other)
        network.warm(actor, other, warmth)
        # Only a tie that exists, or a hub would gain one for every like that it was given.
        if other in event.informs and actor in network.ties_of(other):
            network.warm(other, actor, warmth)

"""The state of a run that all its arenas share: posts, ties and tempers."""

import unicodedata
from collections import Counter, defaultdict, deque

from greenroom_simulation.events import (
    ANSWERS,
    ENDORSEMENTS,
    REBUFFS,
    SILENT,
    Action,
    Event,
    Platform,
)
from greenroom_simulation.mind.state import AgentStates
from greenroom_simulation.network.ties import Network
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.text import spelling

FELT = 0.3
"""Sentiment beyond this is plain trust or distrust."""
_OWN_POSTS = 3


class Society:
    def __init__(self, run: Run, scene: Scene) -> None:
        self.run = run
        self.scene = scene = scene.under(run.lean)
        self.brief = scene.brief
        self.agents = scene.agents
        self.rules = scene.rules
        self.round = 0
        self.posts: list[Event] = []
        self.responses: defaultdict[int, Counter[Action]] = defaultdict(Counter)
        self.latest: defaultdict[int, deque[str]] = defaultdict(lambda: deque(maxlen=_OWN_POSTS))
        """What each agent last wrote, on any platform."""
        self.network = Network(scene.ties_by_source, scene.rules.network.plasticity)
        self.tempers = AgentStates(scene.agents, scene.rules)
        self._exchanges: dict[int, int] = {}

    def post(self, id: int) -> Event:
        return self.posts[id - 1]

    def target(self, event: Event) -> Event | None:
        return None if event.target is None else self.post(event.target)

    def headline(self, event: Event, *, unmasked: bool = False) -> str:
        return self.scene.headline(event, self.target(event), unmasked=unmasked)

    def side(self, agent: int, post: Event) -> int:
        """1 if the post's author is an ally, -1 if an adversary, and else 0.

        By their starting stances, or failing that by the agent's trust in a name that it can see.
        """
        if post.agent is None:
            return 0
        by_stance = self.agents[agent].stance.side * self.agents[post.agent].stance.side
        if by_stance or post.pseudonymous:
            return by_stance
        tie = self.network.ties_of(agent).get(post.agent)
        return 0 if tie is None else (tie.sentiment > FELT) - (tie.sentiment < -FELT)

    def exchange(self, post: int) -> int:
        """The length of the back-and-forth between two agents that ends in this post."""
        return self._exchanges.get(post, 1)

    def would_loop(self, agent: int, post: Event) -> bool:
        longest = self.rules.mind.longest_exchange
        return post.addressee == agent and self.exchange(post.id) >= longest

    def blocks(self, text: str) -> bool:
        return any(spelling(_plain(phrase), _plain(text)) for phrase in self.rules.block)

    def _absorb(self, event: Event) -> None:
        if event.post is not None:
            self.posts.append(event)
            if event.agent is not None:
                self.latest[event.agent].append(event.text)
        if event.action is Action.SET_GOAL:
            self.tempers.set_goal(event.actor, event.round, event.text)
        elif event.action is Action.REFLECT:
            self.tempers.reflected(event.actor, event.round)
        elif event.target is not None and not event.withheld:
            self._respond(event, self.post(event.target))

    def _respond(self, event: Event, target: Event) -> None:
        self.responses[target.id][event.action] += 1
        warmth = (event.action in ENDORSEMENTS) - (event.action in REBUFFS)
        if event.action in ANSWERS:
            warmth = self.side(event.actor, target)
            back = target.addressee == event.agent
            self._exchanges[event.id] = self.exchange(target.id) + 1 if back else 2
            if warmth < 0:
                self.tempers.drift(event.actor, event.round, openness=1)
        if target.agent is not None and event.action not in SILENT and not event.muted:
            self.tempers.treated(target.agent, event.round, warmth)
        # The square has no network, and a tie moved by a pseudonym would give its owner away.
        if event.platform is Platform.MICROBLOG:
            self.network.interact(event, warmth)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)

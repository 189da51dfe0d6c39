"""The state of one run."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from greenroom_simulation.arena import Arena
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.chance import chance
from greenroom_simulation.events import Action, Decision, Event, Statement
from greenroom_simulation.text import one_line, shorten

_START = datetime(2030, 1, 7, 9, tzinfo=UTC)
_ROUND = timedelta(minutes=30)
_NOTICES = 2
_NOTICES_TOKENS = 440


def simulated_time(round: int) -> datetime:
    return _START + round * _ROUND


@dataclass(frozen=True)
class Run:
    """A run's draws leave out its variant, so the variants of a replicate get the same ones."""

    variant: str
    replicate: int
    seed: int

    def chance(self, round: int, agent: int, purpose: str) -> random.Random:
        return chance(self.seed, self.replicate, round, agent, purpose)

    def subject(self, round: int, agent: int) -> str:
        return f"replicate {self.replicate}, round {round}, agent {agent}"

    def awake(self, agents: Iterable[Agent], round: int) -> list[Agent]:
        return [a for a in agents if self.chance(round, a.id, "wake").random() < a.activity]


class World:
    """It changes only in `apply`, which the engine never calls while agents are deciding."""

    def __init__(self, run: Run, brief: Brief, agents: Sequence[Agent], arena: Arena) -> None:
        self.run = run
        self.brief = brief
        self.agents = agents
        self.arena = arena
        self.round = 0
        self.posts: list[Event] = []
        self._statements: list[Event] = []

    @property
    def notices(self) -> list[str]:
        """What everyone is shown: the latest statements, with all those of the latest round."""
        latest = [
            event
            for place, event in enumerate(reversed(self._statements))
            if place < _NOTICES or event.round == self._statements[-1].round
        ]
        share = _NOTICES_TOKENS // max(len(latest), _NOTICES)
        return [f"{self.agents[e.agent].name}: {shorten(e.text, share)}" for e in latest]

    def awake(self) -> list[Agent]:
        return self.run.awake(self.agents, self.round)

    def post(self, id: int) -> Event:
        return self.posts[id - 1]

    def apply(self, events: Iterable[Event]) -> None:
        for event in events:
            self.arena.apply(event)
            if event.post is not None:
                self.posts.append(event)
            if event.scheduled:
                self._statements.append(event)


def arbitrate(world: World, decisions: Iterable[Decision]) -> list[Event]:
    """Resolve decisions in agent order, whatever the order in which they arrived."""
    events, next_post = [], len(world.posts) + 1
    for decision in sorted(decisions, key=lambda decision: decision.agent):
        events.append(world.arena.resolve(decision, world.round, next_post))
        next_post += events[-1].post is not None
    return events


def announce(world: World, statements: Iterable[Statement]) -> list[Event]:
    """The events for scheduled statements, in the order given."""
    posts = (Decision(s.author, Action.POST, text=one_line(s.text)) for s in statements)
    return [
        replace(world.arena.resolve(post, world.round, id), scheduled=True)
        for id, post in enumerate(posts, len(world.posts) + 1)
    ]

"""An arena says what an agent sees, which actions it has, and how they resolve."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.model import Reply
from greenroom_simulation.schemas import Schema


@dataclass(frozen=True)
class View:
    """One agent's sight of an arena, and the choice before it."""

    seen: tuple[int, ...]
    task: str
    schema: Schema
    read: Callable[[Reply], Decision]


class Arena(Protocol):
    @property
    def name(self) -> str: ...

    def view(self, agent: Agent, round: int, random: random.Random) -> View:
        """Changes nothing, so that every agent in a round sees the same snapshot."""

    def resolve(self, decision: Decision, round: int, next_post: int) -> Event:
        """Changes nothing. If the decision creates a post, its id is `next_post`."""

    def apply(self, event: Event) -> None: ...

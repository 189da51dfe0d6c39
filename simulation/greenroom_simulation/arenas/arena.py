"""An arena says what an agent sees, which actions it has, and how they resolve."""

import random
from collections.abc import Callable, Iterable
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
    fields: dict[str, Schema]
    read: Callable[[Reply], Decision]


class Arena(Protocol):
    """Only `apply` changes it, so that every agent in a round sees the same snapshot."""

    def summoned(self) -> Iterable[int]:
        """Those who take their turn here this round, awake or not."""

    def view(self, agent: Agent, room: int, random: random.Random) -> View | None:
        """None if there is nothing that the agent would do. Posts get `room` tokens in all."""

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        """The round's decisions, with those made here settled against each other."""

    def apply(self, event: Event) -> None: ...

"""What an arena has to say: what an agent sees, what it can do, and how that resolves."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from greenroom_simulation.actions import ACTIONS, Action
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.model import Reply
from greenroom_simulation.rules import Rules
from greenroom_simulation.scene import Scene
from greenroom_simulation.schemas import Schema
from greenroom_simulation.sections import Section
from greenroom_simulation.society import Society
from greenroom_simulation.tier import Tier


@dataclass(frozen=True)
class View:
    """One agent's sight of an arena, and the choice before it."""

    seen: tuple[int, ...]
    task: str
    fields: dict[str, Schema]
    read: Callable[[Reply], Decision]
    characters: int
    """The most that the agent may write."""


@dataclass(frozen=True)
class ReportTable:
    """An arena's own section of the report."""

    name: str
    title: str
    question: str
    """What the analyst is asked of it."""
    head: Sequence[str]
    rows: Callable[[Scene, Sequence[Event]], list[list[str]]]


class Arena(ABC):
    """Only `apply` changes it, so that every agent in a round sees the same snapshot."""

    name: ClassVar[str]
    settings: ClassVar[type[Section]]
    """Its section of a study file. If that is an `OpenRules`, agents wake to it by chance."""
    actions: ClassVar[Sequence[Action]]
    pseudonymous: ClassVar[bool] = False
    least_stakeholders: ClassVar[int] = 0
    table: ClassVar[ReportTable | None] = None

    def __init__(self, society: Society) -> None:
        self.society = society

    @classmethod
    def summons(cls, rules: Rules, agents: int, stakeholders: int) -> float:
        """For the estimate: how many it calls for in a round at the busiest hour."""
        return 0

    def summoned(self) -> Iterable[int]:
        """Those who take their turn here this round, awake or not."""
        return ()

    @abstractmethod
    def view(
        self, agent: Agent, tier: Tier, most: int | None, random: random.Random
    ) -> View | None:
        """None if there is nothing that the agent would do. It shows `most` posts or fewer."""

    def resolve(self, decisions: list[Decision]) -> list[Decision]:
        """The round's decisions, with those made here settled against each other."""
        return decisions

    @abstractmethod
    def apply(self, event: Event) -> None: ...

    def masks(self, agent: Agent) -> bool:
        """One who has no pseudonym speaks under its own name everywhere."""
        return self.pseudonymous and bool(agent.handle)


ARENAS: dict[str, type[Arena]] = {}


def register(arena: type[Arena]) -> None:
    ARENAS[arena.name] = arena
    for action in arena.actions:
        ACTIONS[arena.name, action.name] = action
        ACTIONS.setdefault((None, action.name), action)

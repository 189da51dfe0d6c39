"""The settings of a society. Each class is a section of the study file, which checks its bounds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from annotated_types import Ge, Gt, Le

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.clock import Clock
from greenroom_simulation.sections import Section, Share, Text, Weight

FeedSize = Annotated[int, Ge(1), Le(20)] | None
"""With none, the model's tier decides."""


@dataclass(frozen=True)
class OpenRules(Section):
    """What the settings of an arena begin with, if agents come to it of their own accord."""

    share: Annotated[Weight, Gt(0)] = 1
    """Against the other platforms' shares, the chance that a turn is taken here."""


@dataclass(frozen=True)
class GameRules(Section, ABC):
    """The settings of an arena that is a world of its own, where code rules on what agents do."""

    clock: ClassVar[Clock]
    rounds: ClassVar[int]
    agents: ClassVar[int]
    """The two are defaults."""
    most_agents: ClassVar[int]
    segment: ClassVar[str]
    goal: ClassVar[str]
    """The two are those of agents who are given none."""

    @property
    def names(self) -> list[str]:
        """Of those who must be in the cast."""
        return []

    @abstractmethod
    def mistakes(self) -> Iterator[str]:
        """Those that no single key shows."""

    @abstractmethod
    def setting(self) -> str:
        """The story, from which agents' lives are written."""

    @abstractmethod
    def published(self) -> str:
        """The setting and every rule, as agents read them."""

    @abstractmethod
    def most_known(self, agents: int) -> str:
        """Text as long as all that one agent can come to know, for a check on the model's room."""

    def in_force(self) -> "GameRules":
        """Without whatever another setting switches off."""
        return self

    def starting(self, agent: Agent) -> Agent:
        return replace(agent, goal=self.goal)


@dataclass(frozen=True)
class NetworkRules(Section):
    shape: Literal["small_world", "scale_free"] = "small_world"
    degree: Annotated[int, Ge(2), Le(200)] = 6
    rewiring: Share = 0.1
    homophily: Share = 0.5
    stakeholders_followed: Annotated[int, Ge(0), Le(200)] = 2
    edges: Text | None = None
    """A file of ties, in place of those that would be drawn for the public."""
    mutual: bool = False
    exposure: Literal["independent_cascade", "linear_threshold"] = "independent_cascade"
    threshold: Annotated[Share, Gt(0)] | None = None
    """For the linear threshold. With none, each agent draws its own for each post."""
    plasticity: Share = 0.15


@dataclass(frozen=True)
class Impulses(Section):
    write: Weight = 0.12
    answer: Weight = 0.45
    react: Weight = 0.38
    withdraw: Weight = 0.05
    search: Weight = 0.05


@dataclass(frozen=True)
class MindRules(Section):
    prompt_tokens: Annotated[int, Ge(1200), Le(100_000)] | None = None
    """The most for an agent's own part of a prompt, beside the background and the drafts."""
    memories: Annotated[int, Ge(0), Le(40)] | None = None
    half_life_hours: Annotated[Weight, Gt(0)] = 3
    reflect_every: Annotated[int, Ge(0)] = 12
    daily_goal: bool = True
    mood: Share = 0.2
    drift: Share = 0.01
    focus: bool = True
    """With impulses, whether an answer is written without the rest of the feed in sight."""
    guardedness: Share = 0.3
    repetition: Share = 0.55
    longest_exchange: Annotated[int, Ge(2)] = 4
    impulses: Impulses | None = None


class Stage(StrEnum):
    """The kinds of work that can each have a model of their own."""

    READING = "reading"
    GRAPH = "graph"
    CAST = "cast"
    TURNS = "turns"
    THOUGHTS = "thoughts"
    POLLS = "polls"
    REPORT = "report"


@dataclass(frozen=True, kw_only=True)
class Rules(Section):
    """`arenas.registry.StudyRules` adds each arena's own settings, under its name."""

    platforms: tuple[str, ...]
    network: NetworkRules = field(default_factory=NetworkRules)
    mind: MindRules = field(default_factory=MindRules)
    clock: Clock = field(default_factory=Clock)
    block: tuple[Text, ...] = ()
    models: dict[Stage, Text] = field(default_factory=dict)

    @property
    def open_platforms(self) -> list[str]:
        return [p for p in dict.fromkeys(self.platforms) if isinstance(getattr(self, p), OpenRules)]

    @property
    def game(self) -> GameRules | None:
        """A game has its study to itself."""
        own = getattr(self, self.platforms[0])
        return own if isinstance(own, GameRules) else None

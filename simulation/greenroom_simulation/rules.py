"""The settings of a society. Each class is a section of the study file, which checks its bounds."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le, MinLen

from greenroom_simulation.arenas.backchannel.table import Payoff
from greenroom_simulation.clock import Clock
from greenroom_simulation.events import Intent, Platform
from greenroom_simulation.sections import Section, Share, Text, Weight


@dataclass(frozen=True)
class MicroblogRules(Section):
    share: Annotated[Weight, Gt(0)] = 1.5
    """Against the other platforms' shares, the chance that a turn is taken here."""
    feed: Annotated[int, Ge(1), Le(20)] = 3
    window_hours: Annotated[Weight, Gt(0)] = 12
    discovery: Annotated[int, Ge(0), Le(200)] = 12
    """How many posts from beyond an agent's ties compete for its feed."""
    follows: Weight = 2
    interests: Weight = 0.5
    popularity: Weight = 1
    recency: Weight = 2
    echo_chamber: Weight = 0.25


@dataclass(frozen=True)
class ForumRules(Section):
    share: Annotated[Weight, Gt(0)] = 1
    page: Annotated[int, Ge(1), Le(20)] = 3
    comments: Annotated[int, Ge(0), Le(100)] = 3
    """The most comments shown around the one that an agent answers."""
    hot_hours: Annotated[Weight, Gt(0)] = 12.5
    """A thread this much older needs ten times the points to rank as high."""


@dataclass(frozen=True)
class SquareRules(Section):
    share: Annotated[Weight, Gt(0)] = 1
    last: Annotated[int, Ge(1), Le(20)] = 5


@dataclass(frozen=True)
class BackchannelRules(Section):
    every: Annotated[int, Ge(1)] = 2
    meetings: Annotated[int, Ge(1), Le(1000)] = 1
    table: dict[Intent, dict[Intent, Payoff]] = field(default_factory=dict)
    """Cells that replace the published table's, by one's own intent and then the other's."""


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
    prompt_tokens: Annotated[int, Ge(1200), Le(100_000)] = 1700
    """By `estimate_tokens`. With a reply, the default fits the smallest context accepted."""
    memories: Annotated[int, Ge(0), Le(40)] = 2
    half_life_hours: Annotated[Weight, Gt(0)] = 3
    reflect_every: Annotated[int, Ge(0)] = 12
    daily_goal: bool = True
    mood: Share = 0.2
    drift: Share = 0.01
    focus: bool = True
    """Whether an answer is written without the rest of the feed in sight."""
    guardedness: Share = 0.3
    repetition: Share = 0.55
    longest_exchange: Annotated[int, Ge(2)] = 4
    impulses: Impulses = field(default_factory=Impulses)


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
    platforms: Annotated[tuple[Platform, ...], MinLen(1)] = (Platform.MICROBLOG, Platform.FORUM)
    microblog: MicroblogRules = field(default_factory=MicroblogRules)
    forum: ForumRules = field(default_factory=ForumRules)
    square: SquareRules = field(default_factory=SquareRules)
    backchannel: BackchannelRules = field(default_factory=BackchannelRules)
    network: NetworkRules = field(default_factory=NetworkRules)
    mind: MindRules = field(default_factory=MindRules)
    clock: Clock = field(default_factory=Clock)
    block: tuple[Text, ...] = ()
    models: dict[Stage, Text] = field(default_factory=dict)

    @property
    def open_platforms(self) -> list[Platform]:
        return [p for p in dict.fromkeys(self.platforms) if p is not Platform.BACKCHANNEL]

"""What a user says about the cast. Whatever is left out is drawn by code or written by a model."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le, MaxLen

from greenroom_simulation.cast.agent import Agent, Stance, Traits
from greenroom_simulation.mind.state import TRAITS
from greenroom_simulation.sections import Section, Share, Text, Weight
from greenroom_simulation.text import one_line

MOST_SEGMENTS = 100
Age = Annotated[int, Ge(1), Le(120)]
Gender = Literal["any", "women", "men"]
Name = Annotated[Text, MaxLen(80)]


@dataclass(frozen=True, slots=True)
class Profile(Section):
    institution: bool | None = None
    handle: Name | None = None
    age: Age | None = None
    occupation: Name | None = None
    bio: Text | None = None
    stake: Text | None = None
    stance: Stance | None = None
    reason: Text | None = None
    goal: Text | None = None
    voice: Text | None = None
    interests: tuple[Text, ...] | None = None
    openness: Share | None = None
    conscientiousness: Share | None = None
    extraversion: Share | None = None
    agreeableness: Share | None = None
    neuroticism: Share | None = None
    activity: Share | None = None
    influence: Share | None = None
    secrets: tuple[Text, ...] | None = None
    model: Text | None = None
    weight: Annotated[Weight, Gt(0)] | None = None

    def given(self) -> dict[str, object]:
        values = {field.name: getattr(self, field.name) for field in fields(Profile)}
        return {name: _tidy(value) for name, value in values.items() if value is not None}

    def over(self, agent: Agent) -> Agent:
        if not (given := self.given()):
            return agent
        traits = replace(agent.traits, **{n: given.pop(n) for n in TRAITS if n in given})  # type: ignore[arg-type]
        return replace(agent, traits=traits, **given)  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Row(Profile):
    """A line of a cast file."""

    name: Name | None = None
    stakeholder: bool = False
    segment: Name | None = None


@dataclass(frozen=True)
class Segment(Section):
    name: Name
    share: Annotated[Weight, Gt(0)] = 1
    bio: Text | None = None
    stances: dict[Stance, Weight] = field(default_factory=dict)
    """Their shares. With none, stances are dealt evenly."""
    ages: tuple[Age, Age] = (18, 80)
    gender: Gender = "any"
    interests: tuple[Text, ...] = ()
    activity: Share | None = None
    model: Text | None = None

    def __post_init__(self) -> None:
        if self.ages[0] > self.ages[1]:
            raise ValueError("`ages` must give the youngest first")
        if self.stances and not any(self.stances.values()):
            raise ValueError("`stances` needs a share above 0")


@dataclass(frozen=True)
class CastRules(Section):
    file: Text | None = None
    most_stakeholders: Annotated[int, Ge(0)] | None = None
    stakeholders: Mapping[Name, Profile] = field(default_factory=dict)
    segments: Annotated[tuple[Segment, ...], MaxLen(MOST_SEGMENTS)] = ()
    lives: Annotated[int, Ge(6), Le(100_000)] = 60
    """The most calls spent on writing the public's lives. Beyond that, members share lives."""


def draw_traits(random: random.Random) -> Traits:
    return Traits(*(round(random.betavariate(4, 4), 2) for _ in TRAITS))


def _tidy(value: object) -> object:
    """A line break in a cell must not pose as part of a prompt."""
    if isinstance(value, tuple):
        return tuple(map(one_line, value))
    return one_line(value) if type(value) is str else value

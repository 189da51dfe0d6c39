"""One member of the cast."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

STAKEHOLDERS = "Stakeholders"
_NEWCOMER = "You came here later than the others, and knew nobody when you arrived."


class Stance(StrEnum):
    """Where an agent stands on the proposition."""

    STRONGLY_AGAINST = "strongly against"
    AGAINST = "against"
    UNDECIDED = "undecided"
    FOR = "for"
    STRONGLY_FOR = "strongly for"

    @property
    def side(self) -> int:
        return _SIDES[self]


_SIDES = dict(zip(Stance, (-1, -1, 0, 1, 1), strict=True))


@dataclass(frozen=True, slots=True)
class Traits:
    """The Big Five, each from 0 to 1."""

    openness: float = 0.5
    conscientiousness: float = 0.5
    extraversion: float = 0.5
    agreeableness: float = 0.5
    neuroticism: float = 0.5


@dataclass(frozen=True, slots=True)
class Agent:
    id: int
    """Its place in the cast."""
    name: str
    handle: str
    """Its pseudonym on the forum. Someone real has none, unless the study gives one."""
    stakeholder: bool
    segment: str
    occupation: str
    bio: str
    stance: Stance
    reason: str
    """The two are what it thought at the start."""
    goal: str
    voice: str
    """How it writes."""
    activity: float
    """The chance that it takes a turn in a round at the busiest hour."""
    influence: float
    """From 0 to 1. It draws followers, and lifts the agent's posts in feeds."""
    institution: bool = False
    age: int | None = None
    interests: tuple[str, ...] = ()
    traits: Traits = field(default_factory=Traits)
    secrets: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    """The names of the private documents that it knows."""
    model: str | None = None
    stake: str = ""
    """What it stands to gain or lose."""
    weight: float = 1.0
    """How much it counts for in a group's mean."""
    succeeds: int | None = None
    """For a newcomer, the agent whose place it took."""

    def successor(self, id: int, name: str) -> "Agent":
        """On the same model, and with nothing of this one's life."""
        life = {"handle": "", "occupation": "", "reason": "", "stake": "", "bio": _NEWCOMER}
        return replace(self, id=id, name=name, succeeds=self.id, **life)  # type: ignore[arg-type]

    @property
    def concern(self) -> str:
        """What cues its recall. Someone from an audience's table has answers but no reason."""
        return self.reason or self.bio

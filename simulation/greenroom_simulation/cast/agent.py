"""One member of the cast."""

from dataclasses import dataclass
from enum import StrEnum

STAKEHOLDERS = "Stakeholders"


class Stance(StrEnum):
    """Where an agent starts on the proposition. Where it is later, only a poll can say."""

    STRONGLY_AGAINST = "strongly against"
    AGAINST = "against"
    UNDECIDED = "undecided"
    FOR = "for"
    STRONGLY_FOR = "strongly for"

    @property
    def side(self) -> int:
        return {"against": -1, "undecided": 0, "for": 1}[self.value.removeprefix("strongly ")]


@dataclass(frozen=True)
class Agent:
    id: int
    """Its place in the cast."""
    name: str
    stakeholder: bool
    segment: str
    role: str
    bio: str
    stance: Stance
    reason: str
    voice: str
    """How it writes. The first word is the gist."""
    activity: float
    """The chance that it takes a turn in a round."""
    follows: tuple[int, ...] = ()
    secrets: tuple[str, ...] = ()
    """The names of the private documents that it knows."""

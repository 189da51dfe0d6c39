"""What an arena adds if it is a game: a world of its own, whose results code can count."""

from abc import abstractmethod
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from greenroom_simulation.arenas.arena import Arena
from greenroom_simulation.mind.recall import Surroundings
from greenroom_simulation.rules import Rules


@dataclass(frozen=True)
class Score:
    name: str
    value: float
    step: float
    """What one agent or one round can move it by. Equal values a step apart are no surprise."""
    is_share: bool = True
    """If so, it is from 0 to 100."""


@dataclass(frozen=True)
class Drawing:
    title: str
    caption: str
    nodes: Sequence[tuple[str, str]]
    """Each has a name, and a note to go under it."""
    links: Mapping[tuple[int, int], int]
    """Their weights, by the nodes' places."""
    marked: Container[int] = ()


@dataclass(frozen=True)
class Listing:
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]


class Game(Arena):
    """Its settings are a `GameRules`, which a variant may change. What it tells of its results
    is true of the events applied so far.
    """

    weighing: ClassVar[str]
    """What an agent is asked to think about before it acts."""
    legend: ClassVar[str]
    """What its scores mean."""

    @classmethod
    def summons(cls, rules: Rules, agents: int, stakeholders: int) -> float:
        return agents

    @abstractmethod
    def standing(self, agent: int) -> list[str]:
        """What the agent knows of its own state. Every prompt of its own holds this whole."""

    def surroundings(self, agent: int) -> Surroundings | None:
        return None

    @abstractmethod
    def scores(self) -> Iterator[Score]:
        """The one that ranks variants comes first."""

    def scores_of(self, agents: Container[int]) -> Iterator[Score]:
        """Those by which models are compared."""
        return iter(())

    @abstractmethod
    def series(self) -> Mapping[str, Mapping[int, float]]:
        """Shares from 0 to 1, by title and round."""

    @abstractmethod
    def drawing(self) -> Drawing: ...

    @abstractmethod
    def listings(self) -> Iterator[Listing]: ...

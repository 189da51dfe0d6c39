"""Everyone in a study and their ties, in arrays. A person is known by a row's number."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from operator import attrgetter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from greenroom_simulation.cast.agent import Agent, Stance, Traits
from greenroom_simulation.mind.state import TRAITS

Ids = NDArray[np.integer[Any]]
Numbers = NDArray[np.floating[Any]]

STANCES = list(Stance)
_NOT_KEPT = ("id", "traits", "secrets", "documents")
"""Whoever knows anything private is played, and so has an `Agent`."""


@dataclass(frozen=True)
class Column:
    values: list[Any]
    """Each once, since most are shared by thousands."""
    codes: Ids

    @classmethod
    def of(cls, cells: Iterable[Any]) -> Self:
        places: dict[Any, int] = {}
        codes = np.fromiter((places.setdefault(cell, len(places)) for cell in cells), np.int32)
        return cls(list(places), codes.astype(np.min_scalar_type(len(places))))

    def __getitem__(self, person: int) -> Any:
        return self.values[self.codes[person]]

    def numbers(self) -> Numbers:
        return np.array(self.values, np.float64)[self.codes]


def sides_of(kin: Ids) -> Ids:
    """-1, 0 or 1, by the starting stance."""
    return np.take([stance.side for stance in STANCES], kin % len(STANCES))


def columns_of(agents: Sequence[Agent]) -> dict[str, Column]:
    paths = {field.name: field.name for field in fields(Agent) if field.name not in _NOT_KEPT}
    paths |= {name: f"traits.{name}" for name in TRAITS}
    return {name: Column.of(map(attrgetter(path), agents)) for name, path in paths.items()}


@dataclass(frozen=True)
class Population:
    columns: Mapping[str, Column]
    played: Ids
    """The person that each played agent is."""
    archetypes: Ids
    """The played agent that stands for each person."""
    first_ties: Ids
    """Where each person's ties begin in the next two, and then where the last one's end."""
    targets: Ids
    strengths: Numbers

    def __len__(self) -> int:
        return len(self.archetypes)

    @cached_property
    def public(self) -> Ids:
        return np.flatnonzero(self.columns["stakeholder"].numbers() == 0)

    @cached_property
    def kin(self) -> Ids:
        """One number for a segment and a starting stance."""
        segment, stance = self.columns["segment"], self.columns["stance"]
        places = np.array([STANCES.index(value) for value in stance.values])
        return np.asarray(segment.codes.astype(np.int32) * len(STANCES) + places[stance.codes])

    @property
    def segments(self) -> list[str]:
        return self.columns["segment"].values

    def find(self, name: str) -> int | None:
        wanted, names = name.casefold(), self.columns["name"]
        code = next((n for n, each in enumerate(names.values) if each.casefold() == wanted), None)
        return None if code is None else int(np.argmax(names.codes == code))

    def agent(self, person: int, id: int) -> Agent:
        row = {name: column[person] for name, column in self.columns.items()}
        traits = Traits(*(row.pop(name) for name in TRAITS))
        row |= {"stance": Stance(row["stance"]), "interests": tuple(row["interests"])}
        return Agent(id=id, traits=traits, **row)

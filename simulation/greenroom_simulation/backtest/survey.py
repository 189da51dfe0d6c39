"""Real people's answers, and the sample of them that a backtest uses."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from greenroom_simulation.chance import chance
from greenroom_simulation.errors import BadInput

FEWEST_HELD_OUT = 4
_FEWEST_KNOWN, _MOST_KNOWN, _KNOWN_SHARE = 2, 8, 0.2
_ENOUGH_VOTES = 10


@dataclass(frozen=True)
class Person:
    agrees: Mapping[int, bool]
    """By statement. A pass is no answer."""
    group: str | None = None
    about: tuple[str, ...] = ()


@dataclass(frozen=True)
class Survey:
    topic: str | None
    statements: Sequence[str]
    people: Sequence[Person]

    def shares(self, group: str | None = None) -> dict[int, float]:
        """The share that agreed with each statement which enough of the group answered."""
        people = [person for person in self.people if group in (None, person.group)]
        votes = Counter(id for person in people for id in person.agrees)
        ayes = Counter(id for person in people for id, agrees in person.agrees.items() if agrees)
        enough = min(_ENOUGH_VOTES, max(len(people) // 2, 2))
        return {id: ayes[id] / votes[id] for id in sorted(votes) if votes[id] >= enough}


@dataclass(frozen=True)
class Sample:
    known: Sequence[int]
    """The statements whose answers make the personas. None of them is polled."""
    held_out: Sequence[int]
    people: Sequence[tuple[Person, float]]
    """Each with the number of people that it stands for."""


def draw_sample(survey: Survey, people: int, statements: int, seed: int) -> Sample:
    """Statements are chosen by how many answered them, and by chance: never by the answers."""
    usable = list(survey.shares())
    if len(usable) < _FEWEST_KNOWN + FEWEST_HELD_OUT:
        raise BadInput(
            f"A backtest needs {_FEWEST_KNOWN + FEWEST_HELD_OUT} statements that enough people "
            f"answered, and there are {len(usable)}."
        )
    votes = Counter(id for person in survey.people for id in person.agrees)
    count = min(max(round(_KNOWN_SHARE * len(usable)), _FEWEST_KNOWN), _MOST_KNOWN)
    known = sorted(sorted(usable, key=lambda id: -votes[id])[:count])
    rest = [id for id in usable if id not in known]
    held_out = sorted(chance(seed, "held out").sample(rest, min(statements, len(rest))))
    return Sample(known, held_out, _spread(survey.people, known, people))


def _spread(
    people: Sequence[Person], known: Sequence[int], size: int
) -> list[tuple[Person, float]]:
    """Evenly along the main line of disagreement within each group, and from every group."""
    answered = [sum(id in person.agrees for id in known) for person in people]
    least = min(len(known) / 2, max(answered))
    fit = [person for person, count in zip(people, answered, strict=True) if count >= least]
    votes = np.array([[2 * p.agrees.get(id, 0.5) - 1 for id in known] for p in fit])
    axis = np.linalg.svd(votes - votes.mean(axis=0), full_matrices=False)[2][0]
    places = (votes @ axis * np.sign(axis[np.abs(axis).argmax()])).round(6)
    groups: dict[str | None, list[Person]] = {}
    for index in np.argsort(places, kind="stable"):
        groups.setdefault(fit[index].group, []).append(fit[index])
    seats = Counter(sorted(groups, key=lambda group: -len(groups[group]))[:size])
    while seats.total() < min(size, len(fit)):
        seats[max(groups, key=lambda group: len(groups[group]) / (seats[group] + 0.5))] += 1
    return [
        (members[int((seat + 0.5) * len(members) / count)], len(members) / count)
        for group, count in seats.items()
        for members in [groups[group]]
        for seat in range(count)
    ]

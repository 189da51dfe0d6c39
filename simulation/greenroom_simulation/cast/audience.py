"""The team's own audience: real people's answers, segments with shares, or a description."""

from dataclasses import dataclass

from greenroom_simulation.cast.profile import Segment


@dataclass(frozen=True)
class Respondent:
    answers: tuple[str, ...]
    weight: float = 1.0
    segment: str = ""


@dataclass(frozen=True)
class Audience:
    """It has a description, segments or people."""

    description: str | None = None
    segments: tuple[Segment, ...] = ()
    columns: tuple[str, ...] = ()
    people: tuple[Respondent, ...] = ()
    segment_by: tuple[str, ...] = ()
    rows: int = 0
    """Of the table from which the people were drawn."""

    def values(self, place: int) -> list[str]:
        """The different answers in a column."""
        return list(dict.fromkeys(filter(None, (person.answers[place] for person in self.people))))

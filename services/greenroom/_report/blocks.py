"""What a report is made of. Every string is plain text, which each renderer escapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""
    """Set in bold before the text."""


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Figures:
    items: Sequence[tuple[str, str]]
    """Each is a value and its label."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Post:
    """A quotation, or with `listed` the transcript entry that quotations link to."""

    anchor: str
    number: int
    byline: str
    text: str
    camp: str
    listed: bool = False


@dataclass(frozen=True)
class Chart:
    file: str
    title: str
    lines: Mapping[str, Mapping[int, float]]
    """Support by round, for each named group."""
    individuals: Sequence[Mapping[int, float]]


Block = Heading | Paragraph | Notice | Figures | Bullets | Table | Post | Chart

"""What a report is made of. Every string is plain text, which each renderer escapes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from greenroom_simulation.scene import Run

Change = Literal["kept", "deleted", "inserted"]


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
    even: bool = False
    """Whether it is one of a series, whose columns should line up."""
    widths: Sequence[int] = ()
    """Of its columns, in per cent, where they hold prose."""


@dataclass(frozen=True)
class Post:
    """A quotation, or with `listed` the transcript entry that quotations link to."""

    run: Run
    number: int
    byline: str
    text: str
    camp: str
    phrase: str = ""
    """A part of the text to mark."""
    listed: bool = False
    quoted: bool = True


@dataclass(frozen=True)
class Interpretation:
    """A point of the analyst's, with what it rests on."""

    label: str
    text: str
    source: str
    post: Post | None


@dataclass(frozen=True)
class Redline:
    """A text with its changes."""

    paragraphs: Sequence[Sequence[tuple[Change, str]]]


@dataclass(frozen=True)
class Bars:
    """A chart for the briefing, from 0 to 100."""

    title: str
    series: Sequence[str]
    rows: Sequence[tuple[str, Sequence[float]]]


@dataclass(frozen=True)
class Line:
    name: str
    support: Mapping[int, float]
    band: Mapping[int, tuple[float, float]]


@dataclass(frozen=True)
class Chart:
    file: str
    title: str
    lines: Sequence[Line]
    events: Mapping[int, str]
    """What the study made happen, by round."""
    note: str = ""


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    radius: float
    colour: int
    name: str
    stakeholder: bool
    labelled: bool
    note: Sequence[str] = ()
    """Its lines."""


@dataclass(frozen=True)
class Picture:
    """Of a network."""

    file: str
    title: str
    groups: Sequence[Dot]
    """The discs that hold the others."""
    dots: Sequence[Dot]
    links: Sequence[tuple[Dot, Dot, int, bool]]
    """Each with its weight, and whether it is mostly endorsement rather than answers."""
    caption: str
    note: str = ""


@dataclass(frozen=True)
class Columns:
    """Side by side, where the page is wide enough."""

    main: "Sequence[Block]"
    aside: "Sequence[Block]"


Block = (
    Heading
    | Paragraph
    | Notice
    | Figures
    | Bullets
    | Table
    | Post
    | Interpretation
    | Redline
    | Chart
    | Picture
    | Columns
)


def flattened(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from flattened([*block.main, *block.aside]) if isinstance(block, Columns) else [block]

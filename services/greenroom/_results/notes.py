"""What the analyst finds and writes, and how the journal keeps it."""

from dataclasses import dataclass, field
from typing import Literal

from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import BadInput


@dataclass(frozen=True)
class Evidence:
    kind: Literal["metric", "post", "fact", "interview"]
    source: str
    """Where it is from. It says so if the words are simulated."""
    text: str
    """Of a post, verbatim."""
    variant: str | None = None
    replicate: int | None = None
    post: int | None = None
    question: str | None = None
    """What an interviewee was asked."""

    @property
    def is_voice(self) -> bool:
        return self.kind in ("post", "interview")


@dataclass(frozen=True)
class Point:
    """The analyst's judgement, and no measurement."""

    text: str
    evidence: Evidence
    more_evidence: list[Evidence] = field(default_factory=list)
    is_recommendation: bool = False

    @property
    def cited(self) -> list[Evidence]:
        return [self.evidence, *self.more_evidence]


@dataclass(frozen=True)
class Step:
    action: str
    """A tool, or `read`, `write` or `draft`."""
    detail: str
    """As the model wrote it, and so unchecked."""
    evidence: list[Evidence] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    prompt: str = ""
    """What the model was sent: for `read`, the system message of all that follow, and for a
    `draft`, the question of whether its evidence bears it out.
    """


@dataclass(frozen=True)
class Notes:
    """One section of a report, or one answer."""

    title: str
    points: list[Point]
    dropped: int
    """The points that were left out because the evidence did not bear them out."""
    failed: int
    """How often it has been tried with no usable reply at all. 0 once it is written."""
    steps: list[Step]
    own: bool = False
    """Whether the analyst added this section itself."""


@dataclass(frozen=True)
class Item:
    topic: str
    title: str
    focus: str
    """What the analyst means to find out. It steers the tools, and is never shown in a report."""
    own: bool = False


@dataclass(frozen=True)
class Outline:
    items: list[Item]
    weightiest: str | None
    """The topic that gets most steps."""


@dataclass(frozen=True)
class Disclosures:
    texts: list[str]
    """Those of the debate that give away something of a private document."""


@dataclass(frozen=True)
class Day:
    """What the narrator wrote of one day of a variant's first replicate."""

    variant: str
    number: int
    notes: Notes


@dataclass(frozen=True)
class Chronicle:
    days: list[Day] = field(default_factory=list)


class Notebook:
    """The outline and sections of the present edition. Earlier ones stay in the journal."""

    def __init__(self, store: StudyStore) -> None:
        self._store = store
        # Runs are numbered in order, so any that is added makes a new edition.
        self._edition = f"run {store.last_ids()[0]}"

    def outline(self) -> Outline | None:
        return self._store.find(f"outline, {self._edition}", Outline)

    def keep_outline(self, outline: Outline) -> None:
        self._store.put(f"outline, {self._edition}", outline)

    def disclosures(self) -> Disclosures | None:
        return self._store.find(f"disclosures, {self._edition}", Disclosures)

    def keep_disclosures(self, disclosures: Disclosures) -> None:
        self._store.put(f"disclosures, {self._edition}", disclosures)

    def chronicle(self) -> Chronicle:
        return self._store.find(f"chronicle, {self._edition}", Chronicle) or Chronicle()

    def keep_chronicle(self, chronicle: Chronicle) -> None:
        self._store.put(f"chronicle, {self._edition}", chronicle)

    def section(self, topic: str) -> Notes | None:
        return self._store.find(f"section {topic}, {self._edition}", Notes)

    def keep_section(self, topic: str, notes: Notes) -> None:
        self._store.put(f"section {topic}, {self._edition}", notes)

    def is_whole(self) -> bool:
        outline = self.outline()
        return outline is not None and len(self.sections()) == len(outline.items)

    def sections(self) -> dict[str, Notes]:
        """Those that are finished, by topic."""
        if (outline := self.outline()) is None:
            raise BadInput("The analyst has not begun this study's report. Resume it first.")
        return {h.topic: notes for h in outline.items if (notes := self.section(h.topic))}

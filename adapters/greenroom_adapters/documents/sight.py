"""What a reader sees of styled text, in any form of document, and what is left out."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from greenroom_adapters.documents.prose import PAGE
from greenroom_adapters.documents.signs import drawn, shifted
from greenroom_simulation.errors import BadInput

Colour = tuple[int, ...]
WHITE, BLACK = (255, 255, 255), (0, 0, 0)
SMALLEST_POINTS = 1.5
_ALIKE = 20


class Omission(StrEnum):
    HIDDEN = "hidden text"
    STRUCK = "struck or deleted text"
    BLENDED = "text that is covered, blacked out or the colour of its background"
    OFF_PAGE = "text that is off the page"
    COMMENTS = "comments"
    LINE_NUMBERS = "line numbers"
    SPEAKER_NOTES = "speaker notes"
    HIDDEN_SLIDES = "hidden slides"
    ATTACHMENTS = "attachments"
    PICTURES = "pictures"
    OBJECTS = "embedded objects that are not text, charts or equations"
    STYLE_SHEET = "a linked style sheet that is not at hand, so text that it hides may be read"


@dataclass(frozen=True)
class Look:
    unseen: Omission | None = None
    rise: int = 0
    font: str = ""
    """The key of a symbol font."""
    ink: Colour | None = None
    """None where the program picks one that shows."""
    paper: Colour | None = WHITE
    """None where it is not known, as over a picture."""

    @property
    def blends(self) -> bool:
        return bool(self.ink and self.paper and are_alike(self.ink, self.paper))


@dataclass
class Sight:
    """One reading of one file."""

    name: str
    encoding: str | None = None
    left_out: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)

    def shown(self, text: str, look: Look) -> str:
        if reason := look.unseen or (Omission.BLENDED if look.blends else None):
            if text.strip():
                self.left_out.add(reason)
            return " " if look.blends and text else ""  # It still takes up room.
        return shifted(drawn(text.replace(PAGE, ""), look.font), look.rise)

    def black_box(self) -> BadInput:
        return BadInput(
            f"{self.name} has a black box drawn over its text, and does not record which words it "
            "covers. Delete those words and the box, or save the file as a PDF."
        )


def are_alike(one: Colour, other: Colour) -> bool:
    return max(abs(a - b) for a, b in zip(one, other, strict=True)) < _ALIKE


def hex_colour(written: str | None) -> Colour | None:
    """None for anything else, such as a colour's name."""
    found = re.fullmatch("#?([0-9a-fA-F]{6})", written or "")
    return tuple(bytes.fromhex(found[1])) if found else None

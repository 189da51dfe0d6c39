"""The runs of words that a reader sees on a page."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Any

import pypdfium2.raw as raw

from greenroom_adapters.documents.pdf import annotations, marks
from greenroom_adapters.documents.pdf.glyphs import Box, Glyph, baseline, glyphs_of, upright
from greenroom_adapters.documents.pdf.picture import Picture, Rule
from greenroom_adapters.documents.prose import is_wide
from greenroom_adapters.documents.sight import Omission, Sight
from greenroom_adapters.documents.signs import UNKNOWN

_GAP = 0.7
"""In line heights. A space between words is narrower, unless the line is loosely justified."""
_LOOSEST, _EQUAL = 5, 0.06
_ASCENT, _DESCENT = 0.9, 0.22
"""Of the font's size."""
_USUAL_POINTS, _TITLE_POINTS = 12, 16
_STAMP_CHARACTERS = 80
_PICTURE_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Run:
    """In points, with y growing down the page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    is_table: bool = False
    is_under_rule: bool = False

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_level_with(self, other: "Run") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.4 * min(self.height, other.height)

    def is_full_before(self, below: "Run", edge: float) -> bool:
        """Whether the next word could not have stood on this line."""
        letters = 2 if is_wide(below.text[0]) else len(below.text.partition(" ")[0]) + 1
        return edge - self.right < below.width / len(below.text) * letters + below.height


Band = list[Run]
"""Runs with no clear strip of paper between them from one side of the page to the other."""


@dataclass(frozen=True)
class Sheet:
    runs: list[Run]
    top: float
    bottom: float
    sideways: list[Run]
    """At right angles to most of the text, as some headings in a table are."""
    floors: Sequence[Rule] = ()
    walls: Sequence[Rule] = ()


def bands(runs: Sequence[Run]) -> list[Band]:
    found: list[Band] = []
    lowest = None
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        if lowest and lowest.is_level_with(run):
            found[-1].append(run)
            lowest = max(lowest, run, key=lambda run: run.bottom)
        else:
            found.append([run])
            lowest = run
    return found


def gap_between(above: Band, below: Band) -> float:
    return min(run.top for run in below) - max(run.bottom for run in above)


def from_the_left(band: Band) -> list[Run]:
    return sorted(band, key=lambda run: run.left)


def sheet_of(page: Any, text: Any, sight: Sight) -> Sheet | None:
    """None if the page shows something, but has no text to speak of."""
    glyphs, answers = glyphs_of(text), list(annotations.answers(page, sight))
    written = [glyph for glyph in glyphs if glyph.piece and glyph.piece.turn is not None]
    unknown = sum(glyph.letter == UNKNOWN for glyph in written)
    pictured = _pictured(page)
    is_drawn = pictured or raw.FPDFPage_CountObjects(page) > _STAMP_CHARACTERS
    # A scanner may stamp a few words on a page. A blank one has nothing drawn at all.
    has_title = any(glyph.piece and glyph.piece.size >= _TITLE_POINTS for glyph in written)
    is_scan = pictured > _PICTURE_SHARE
    is_stamp = len(written) < _STAMP_CHARACTERS and not has_title
    if 3 * unknown > len(written) or (is_stamp if is_scan else is_drawn and not written):
        return None
    if pictured and not is_scan:
        sight.left_out.add(Omission.PICTURES)
    turns = Counter(glyph.piece.turn or 0 for glyph in written if glyph.piece)
    usual = max(turns, key=turns.__getitem__, default=0)
    _, top, _, bottom = upright(usual, *page.get_bbox())
    if not written:
        return Sheet([_answer(*answer, usual, []) for answer in answers], top, bottom, [])
    picture = Picture(page, usual, glyphs)
    unseen = list(picture.unseen(written, is_scan))
    _drop(unseen, sight, keeps_room=not picture.has_overprinting)
    _drop([(g, Omission.STRUCK) for g in marks.read_rules(glyphs, picture, usual)], sight)
    marks.read_levels(glyphs, usual)
    words = list(_words(glyphs))
    level = _merged([word for turn, word in words if turn == usual], picture.walls)
    sideways = _merged([word for turn, word in words if turn != usual], ())
    level += [_answer(*answer, usual, level) for answer in answers]
    return Sheet(level, top, bottom, sideways, picture.floors, picture.walls)


def _drop(unseen: list[tuple[Glyph, Omission]], sight: Sight, *, keeps_room: bool = True) -> None:
    """Their room keeps a line in one piece, unless other text was typed over them."""
    for glyph, reason in unseen:
        if glyph.letter.isprintable():
            sight.left_out.add(reason)
        glyph.letter = ""
        if reason is Omission.OFF_PAGE or not keeps_room:
            glyph.piece = None


def _answer(text: str, box: Box, turn: int, runs: Sequence[Run]) -> Run:
    left, top, right, bottom = upright(turn, *box)
    height = median([run.height for run in runs] or [_USUAL_POINTS])
    top += min(bottom - top - height, height) / 2
    return Run(text, left, top, min(right, left + len(text) * height / 2), top + height)


def _pictured(page: Any) -> float:
    """The share of the page that pictures cover."""
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return float(covered / (math.prod(page.get_size()) or 1))


def _words(glyphs: Sequence[Glyph]) -> Iterator[tuple[int, Run]]:
    """Each with the quarter turns that it is written at, and any space after it."""
    own: list[Glyph] = []

    def word(ending: str) -> Iterator[tuple[int, Run]]:
        if own and (piece := own[0].piece) and piece.turn is not None:
            spelt = "".join(glyph.letter for glyph in own)
            spelt = spelt.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            left, bottom, right, top = zip(*(glyph.room for glyph in own), strict=True)
            edges = upright(piece.turn, min(left), min(bottom), max(right), max(top))
            run = Run(spelt + ending, *edges)
            yield piece.turn, _at_full_height(run, baseline(piece), piece.size)
        own.clear()

    for glyph in glyphs:
        if glyph.piece is None:
            yield from word(glyph.letter) if glyph.letter else ()
            continue
        if own:
            (left, bottom, right, top), last = glyph.room, own[-1].room
            # Where words have no spaces, nothing but a jump shows that a line or a cell has ended.
            apart = max(left - last[2], last[0] - right, bottom - last[3], last[1] - top)
            piece = own[-1].piece or glyph.piece
            step = 0 if piece is glyph.piece else abs(baseline(piece) - baseline(glyph.piece))
            if max(apart, step) > _GAP * max(right - left, top - bottom) or own[-1].letter == "-":
                yield from word("")
        own.append(glyph)
    yield from word("")


def _at_full_height(word: Run, baseline: float, size: float) -> Run:
    """In TeX's fonts a word's box follows its letters, so lines of one size would differ."""
    full = replace(word, top=baseline - _ASCENT * size, bottom=baseline + _DESCENT * size)
    # A bitmap font's size can be in units of its own.
    return full if word.height / 2 < full.height < 3 * word.height else word


def _merged(words: list[Run], walls: Sequence[Rule]) -> list[Run]:
    gaps = [math.inf, *(_gap(before, word) for before, word in pairwise(words)), math.inf]
    runs: list[Run] = []
    for place, word in enumerate(words):
        gap, height = gaps[place], max(word.height, words[place - 1].height)
        # In a justified line, every space is as wide as the next.
        even = any(abs(gap - gaps[place + side]) < _EQUAL * height for side in (-1, 1))
        stretched = even and gap < _LOOSEST * height and words[place - 1].text.endswith(" ")
        if (gap < _GAP * height or stretched) and not _is_walled(words[place - 1], word, walls):
            last = runs[-1]
            body = max(last, word, key=lambda run: run.width)  # Not a raised footnote mark.
            left, right = min(last.left, word.left), max(last.right, word.right)
            runs[-1] = replace(body, text=last.text + word.text, left=left, right=right)
        else:
            runs.append(word)
    return [replace(run, text=" ".join(run.text.split())) for run in runs if run.text.strip()]


def _is_walled(before: Run, word: Run, walls: Sequence[Rule]) -> bool:
    return any(before.right < at < word.left and start < word.top < end for at, start, end in walls)


def _gap(before: Run, word: Run) -> float:
    across = max(word.left - before.right, before.left - word.right)
    return across if before.is_level_with(word) else math.inf

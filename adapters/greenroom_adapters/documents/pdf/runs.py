"""The runs of words on a page, from PDFium."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from greenroom_adapters.documents.prose import PAGE, is_wide

_LINE_HYPHEN = 2
"""The code that PDFium gives to a hyphen at the end of a line."""
_GAP = 0.7
"""In line heights. A space between words is narrower, unless the line is loosely justified."""
_LOOSEST, _EQUAL = 5, 0.06
_GUESSED = "\n"
"""After a word, a space that PDFium inferred, where the file has none."""
_ASCENT, _DESCENT = 0.9, 0.22
"""Of the font's size."""
_ASKEW = 0.15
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

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_level_with(self, other: "Run") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.4 * min(self.height, other.height)


@dataclass(frozen=True)
class Sheet:
    runs: list[Run]
    top: float
    bottom: float
    sideways: list[Run]
    """At right angles to most of the text, as some headings in a table are."""


def sheet_of(page: Any, text: Any) -> Sheet | None:
    """None if the page shows something, but has no text to speak of."""
    words = list(_words(text))
    letters = sum(len(word.text) for _, word in words)
    unknown = sum(word.text.count("\ufffd") for _, word in words)
    if 3 * unknown > letters or (letters < _STAMP_CHARACTERS and _is_picture(page, letters)):
        return None
    turns = Counter[int]()
    for turn, word in words:
        turns[turn] += len(word.text)
    usual = max(turns, key=turns.__getitem__, default=0)
    _, top, _, bottom = _upright(usual, *page.get_bbox())
    upright, sideways = (
        _merged([word for turn, word in words if (turn == usual) is same]) for same in (True, False)
    )
    return Sheet(upright, top, bottom, sideways)


def _is_picture(page: Any, letters: int) -> bool:
    """A scanner may stamp a few words on it. A blank page has nothing drawn at all."""
    covered = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = image.get_bounds()
        covered += (right - left) * (top - bottom)
    drawn = covered or raw.FPDFPage_CountObjects(page) > _STAMP_CHARACTERS
    return bool(covered > _PICTURE_SHARE * math.prod(page.get_size()) or (drawn and not letters))


def _words(text: Any) -> Iterator[tuple[int, Run]]:
    """Each with the quarter turns that it is written at, and any space after it."""
    handle, box, matrix = text.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    letters: list[str] = []
    edges = last = (0.0, 0.0, 0.0, 0.0)
    turn: int | None = None
    x, y = ctypes.c_double(), ctypes.c_double()
    origin, size = (0.0, 0.0), 0.0

    def word(ending: str) -> Iterator[tuple[int, Run]]:
        spelt = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        letters.clear()
        if spelt and turn is not None and all(map(math.isfinite, edges)):
            run = Run(spelt.replace(PAGE, "") + ending, *_upright(turn, *edges))
            yield turn, _at_full_height(run, _upright(turn, *origin, *origin)[1], size)

    for place in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, place)
        letter = "-" if code == _LINE_HYPHEN else chr(code) if 8 < code < 0x110000 else "\ufffd"
        if letter.isspace():
            yield from word(_GUESSED if raw.FPDFText_IsGenerated(handle, place) else " ")
            continue
        raw.FPDFText_GetLooseCharBox(handle, place, ctypes.byref(box))
        here = left, bottom, right, top = box.left, box.bottom, box.right, box.top
        # Where words have no spaces, nothing but a jump shows that a line or a cell has ended.
        apart = max(left - last[2], last[0] - right, bottom - last[3], last[1] - top)
        if letters and (apart > _GAP * max(right - left, top - bottom) or letters[-1] == "-"):
            yield from word("")
        if letters:
            edges = (
                min(edges[0], left),
                min(edges[1], bottom),
                max(edges[2], right),
                max(edges[3], top),
            )
        else:
            raw.FPDFText_GetMatrix(handle, place, ctypes.byref(matrix))
            edges, turn = here, _turn(matrix.a, matrix.b)
            raw.FPDFText_GetCharOrigin(handle, place, ctypes.byref(x), ctypes.byref(y))
            origin = x.value, y.value
            size = raw.FPDFText_GetFontSize(handle, place) * math.hypot(matrix.c, matrix.d)
        if is_wide(letter) or not raw.FPDFText_HasUnicodeMapError(handle, place) or code < 128:
            letters.append(letter)
        else:
            letters.append("\ufffd")
        last = here
    yield from word("")


def _at_full_height(word: Run, baseline: float, size: float) -> Run:
    """In TeX's fonts a word's box follows its letters, so lines of one size would differ."""
    full = replace(word, top=baseline - _ASCENT * size, bottom=baseline + _DESCENT * size)
    # A bitmap font's size can be in units of its own.
    return full if word.height / 2 < full.height < 3 * word.height else word


def _turn(across: float, up: float) -> int | None:
    """None for text on a slant, which is a watermark."""
    quarters = math.atan2(up, across) / (math.pi / 2)
    return round(quarters) % 4 if abs(quarters - round(quarters)) < _ASKEW else None


def _upright(
    turn: int, left: float, bottom: float, right: float, top: float
) -> tuple[float, float, float, float]:
    return [
        (left, -top, right, -bottom),
        (bottom, left, top, right),
        (-right, bottom, -left, top),
        (-top, -right, -bottom, -left),
    ][turn]


def _merged(words: list[Run]) -> list[Run]:
    gaps = [math.inf, *(_gap(before, word) for before, word in pairwise(words)), math.inf]
    runs: list[Run] = []
    for place, word in enumerate(words):
        gap, height = gaps[place], max(word.height, words[place - 1].height)
        # In a justified line, every space is as wide as the next.
        even = any(abs(gap - gaps[place + side]) < _EQUAL * height for side in (-1, 1))
        stretched = even and gap < _LOOSEST * height and words[place - 1].text.endswith(" ")
        if gap < _GAP * height or stretched:
            last = runs[-1]
            body = max(last, word, key=lambda run: run.width)  # Not a raised footnote mark.
            left, right = min(last.left, word.left), max(last.right, word.right)
            runs[-1] = replace(body, text=last.text + word.text, left=left, right=right)
        else:
            runs.append(word)
    return [replace(run, text=" ".join(run.text.split())) for run in runs if run.text.strip()]


def _gap(before: Run, word: Run) -> float:
    across = max(word.left - before.right, before.left - word.right)
    return across if before.is_level_with(word) else math.inf

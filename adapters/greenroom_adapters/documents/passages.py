"""Cutting documents into passages, at paragraphs where possible and else at sentences."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from greenroom_simulation.knowledge import Document, Passage, Role
from greenroom_simulation.text import sentences

LONG_SENTENCE = 2
"""A sentence is kept whole up to so many times a passage's size."""
_CLAUSE = re.compile(r"[,;:] |[，、；：]")

_Span = tuple[int, int]
_Fits = Callable[[str], bool]


def split(documents: Iterable[Document], size: int) -> list[Passage]:
    """Public documents come first, so an entity is met under its public name before any other.

    `size` is in bytes of UTF-8, which hold about as much meaning in one script as in another.
    """

    def fits(text: str, room: int = size) -> bool:
        return len(text) <= room and len(text.encode()) <= room

    def stays_whole(sentence: str) -> bool:
        return fits(sentence, LONG_SENTENCE * size)

    spans = (
        (document, span)
        for document in sorted(documents, key=lambda document: document.role is not Role.PUBLIC)
        for span in _packed(document.text, fits, stays_whole, size)
    )
    return [_passage(id, document, *span) for id, (document, span) in enumerate(spans)]


def _passage(id: int, document: Document, start: int, end: int) -> Passage:
    first, last = (bisect_right(document.pages, place) for place in (start, end - 1))
    turns = tuple(place - start for place in document.pages[first:last])
    text = document.text[start:end]
    return Passage(id, document.name, document.role, start, text, first or None, turns)


def _packed(text: str, fits: _Fits, stays_whole: _Fits, reach: int) -> Iterator[_Span]:
    pieces = (
        piece
        for start, end in _sentences(text, fits)
        for piece in (
            [(start, end)] if stays_whole(text[start:end]) else _cut(text, start, end, fits, reach)
        )
    )
    start, end = next(pieces)
    for piece in pieces:
        if not fits(text[start : piece[1]]):
            yield start, end
            start = piece[0]
        end = piece[1]
    yield start, end


def _sentences(text: str, fits: _Fits) -> Iterator[_Span]:
    """Or whole paragraphs, where they fit."""
    for paragraph in re.finditer(".+", text):
        position, whole = paragraph.start(), paragraph[0]
        for part in [whole] if fits(whole) else sentences(whole):
            position = text.index(part, position)
            yield position, (position := position + len(part))


def _cut(text: str, start: int, end: int, fits: _Fits, reach: int) -> Iterator[_Span]:
    """A sentence with no end in sight is cut after a clause, or between words, if it has any."""
    while start < end:
        piece = text[start : min(end, start + reach)]
        while not fits(piece) and len(piece) > 1:
            piece = piece[: len(piece) * 7 // 8]
        stop = start + len(piece)
        if stop < end:
            half = len(piece) // 2
            clauses = [found.end() for found in _CLAUSE.finditer(piece, half)]
            stop = start + (clauses[-1] if clauses else piece.rfind(" ", half) + 1 or len(piece))
            while stop > start + half + 1 and unicodedata.category(text[stop])[0] == "M":
                stop -= 1  # An accent stays with its letter.
        yield start, stop - (text[stop - 1] == " ")
        start = stop + text.startswith(" ", stop)

"""Cutting documents into passages, at paragraphs where possible and else at sentences."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from greenroom_simulation.knowledge import Document, Passage, Role
from greenroom_simulation.text import estimate_tokens, sentences

PASSAGE_SIZE = 220
"""About 500 characters of English, or 150 of Chinese. A small model misses names in more."""
LONG_SENTENCE = 2
"""A sentence is kept whole up to so many times that."""
_CLAUSE = re.compile(r"[,;:] |[，、；：]")

_Span = tuple[int, int]
_Fits = Callable[[str], bool]


def size(text: str) -> float:
    """Like tokens, but less harsh on other scripts, or hardly a sentence of theirs would fit."""
    return estimate_tokens(text) - 0.75 * (len(text.encode()) - len(text))


def split(documents: Iterable[Document], tokens: int | None = None) -> list[Passage]:
    """Public documents come first, so an entity is met under its public name before any other.

    `tokens` is a limit that no passage may pass, in place of the usual size.
    """
    measure, most = (estimate_tokens, tokens) if tokens else (size, PASSAGE_SIZE)
    longest = tokens or LONG_SENTENCE * most

    def fits(text: str, room: int = most) -> bool:
        return len(text) <= 3 * room and measure(text) <= room

    spans = (
        (document, span)
        for document in sorted(documents, key=lambda document: document.role is not Role.PUBLIC)
        for span in _packed(document.text, fits, lambda text: fits(text, longest), 3 * most)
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

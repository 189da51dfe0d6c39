"""Cutting documents into passages, at paragraphs where possible and else at sentences."""

import re
from collections.abc import Iterable, Iterator

from greenroom_simulation.knowledge import Document, Passage, Role
from greenroom_simulation.text import estimate_tokens, sentences, shorten

PASSAGE_TOKENS = 220
"""About 500 characters of English. A small model misses names in more."""

_Span = tuple[int, int]


def split(documents: Iterable[Document], tokens: int = PASSAGE_TOKENS) -> list[Passage]:
    """Public documents come first, so an entity is met under its public name before any other."""
    spans = (
        (document, start, end)
        for document in sorted(documents, key=lambda document: document.role is not Role.PUBLIC)
        for start, end in _packed(document.text, tokens)
    )
    return [
        Passage(id, document.name, document.role, start, document.text[start:end])
        for id, (document, start, end) in enumerate(spans)
    ]


def _fits(text: str, tokens: int) -> bool:
    return estimate_tokens(text) <= tokens


def _packed(text: str, tokens: int) -> Iterator[_Span]:
    pieces = _pieces(text, tokens)
    start, end = next(pieces)
    for piece in pieces:
        if not _fits(text[start : piece[1]], tokens):
            yield start, end
            start = piece[0]
        end = piece[1]
    yield start, end


def _pieces(text: str, tokens: int) -> Iterator[_Span]:
    for paragraph in re.finditer(".+", text):
        position = paragraph.start()
        for part in [paragraph[0]] if _fits(paragraph[0], tokens) else sentences(paragraph[0]):
            position = text.index(part, position)
            yield from _cut(text, position, position + len(part), tokens)
            position += len(part)


def _cut(text: str, start: int, end: int, tokens: int) -> Iterator[_Span]:
    """A sentence with no end in sight is cut between words, if it has any."""
    while start < end:
        window = text[start : min(end, start + 4 * tokens)]
        stop = start + len(window if _fits(window, tokens) else shorten(window, tokens)[:-1])
        yield start, stop
        start = stop + text.startswith(" ", stop)

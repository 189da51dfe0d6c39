"""The one shape that every reader's text is given: a line a paragraph, and no stray characters."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from greenroom_adapters.documents.signs import notes_set_apart, without_private_codes
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import has_words

PAGE = "\ufdd0"
"""Stands where a page turns. Unicode keeps this code for a program's own use."""
BULLETS = "-*•◦▪■●○‣·–\uf0a7\uf0b7"

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_IS_WIDE = re.compile(f"[{_WIDE}]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_COLOURS = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
"""In text that was saved from a terminal."""
_CONTROLS = re.compile("[\0-\x09\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffc\ufffe\uffff\ue000-\uf8ff]")
# Ligatures, and the radicals that some PDFs give in place of the characters that look the same.
_PRESENTATION = re.compile("[\ufb00-\ufb06\ufb50-\ufdcf\ufe70-\ufefc\u2f00-\u2fd5]")
_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028]")
_EARLY_PAGE = re.compile(rf"{PAGE}[\s{PAGE}]*")
_ITEM = re.compile(rf"(?:[{BULLETS}]|\d{{1,3}}[.)])\s")
_BULLET = re.compile(rf"^({PAGE}*)[{BULLETS}] ")
_ENDED = re.compile(r"[.!?…:。！？：][\"'”’»)」』]*$")
_TABBED = re.compile(r"^[^\n]*\t[^\n]*", re.MULTILINE)
_FIGURE = re.compile(r"[^\w\t]{0,3}\d[^\t]{0,15}")
_NARROWEST, _WIDEST, _FULL = 40, 132, 0.85
"""The widths at which text is wrapped, and how much of that a wrapped line fills."""


@dataclass(frozen=True)
class Prose:
    text: str
    pages: tuple[int, ...]
    """Where each page after the first begins."""


def clean(text: str, name: str) -> str:
    """For text that was typed, and so keeps its bullets."""
    return _assembled(_paragraphs(text.replace(PAGE, "")), name).text


def prose(text: str, name: str) -> Prose:
    """A blank line parts paragraphs. A single line break may, or may be where a line wrapped."""
    text = _TABBED.sub(_as_row, text) if "\t" in text else text
    found = _paragraphs(notes_set_apart(text))
    return _assembled((_BULLET.sub(r"\1", paragraph) for paragraph in found), name)


def joined(lines: Iterable[str]) -> str:
    """Wrapped lines as one. Chinese and Japanese have no space where a line ends."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        parts += [space_between(parts[-1], line), line] if parts else [line]
    return "".join(parts)


def space_between(before: str, after: str) -> str:
    return "" if _IS_WIDE.search(before[-1:] + after.lstrip(PAGE)[:1]) else " "


def is_wide(letter: str) -> bool:
    return bool(_IS_WIDE.match(letter))


def ends_sentence(line: str) -> bool:
    return bool(_ENDED.search(line[-8:]))


def opens_item(line: str) -> bool:
    return bool(_ITEM.match(line))


def _as_row(line: re.Match[str]) -> str:
    """Figures that are set out with tabs are a table, or 12 and 300 would read as 12 300."""
    cells = line[0].strip().split("\t")
    is_row = any(_FIGURE.fullmatch(cell.strip()) for cell in cells[1:])
    return f"\n{' | '.join(cells)}\n" if is_row else line[0]


def _assembled(paragraphs: Iterable[str], name: str) -> Prose:
    pages = "\n\n".join(paragraphs).split(PAGE)
    if not has_words(text := "".join(pages).rstrip()):
        raise BadInput(f"{name} is empty. Give a document with text in it.")
    return Prose(text, tuple(accumulate(map(len, pages[:-1]))))


def _paragraphs(text: str) -> Iterator[str]:
    text = _LINE_END.sub("\n", _INVISIBLE.sub("", _COLOURS.sub("", text))).replace("\u2029", "\n\n")
    text = _PRESENTATION.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = unicodedata.normalize("NFC", _CONTROLS.sub(" ", without_private_codes(text)))
    text = _EARLY_PAGE.sub(_at_the_next_word, text.replace("\u2010", "-").replace("\u2011", "-"))
    block: list[str] = []
    for line in (*text.split("\n"), ""):
        if line := " ".join(line.split()):
            block.append(line)
        elif block:
            yield from _unwrapped(block) if len(block) > 1 else block
            block = []


def _at_the_next_word(gap: re.Match[str]) -> str:
    return gap[0].replace(PAGE, "") + PAGE * gap[0].count(PAGE)


def _unwrapped(lines: Sequence[str]) -> Iterator[str]:
    """Mail is wrapped at a width, whereas Word and Notepad save a line a paragraph."""
    widest = max(map(width, lines))
    wrapped = _NARROWEST <= widest <= _WIDEST and not all(map(ends_sentence, lines))
    start = 0
    for place, (line, following) in enumerate(pairwise(lines), 1):
        following = following.lstrip(PAGE)
        word = following[:1] if is_wide(following[:1]) else following.partition(" ")[0]
        full = width(f"{line} {word}") >= _FULL * widest
        unfinished = full and not ends_sentence(line) and widest < _NARROWEST and is_wide(word)
        goes_on = (wrapped and full) or unfinished or word[:1].islower() or line[-1] in "，、"
        if opens_item(following) or not goes_on:
            yield joined(lines[start:place])
            start = place
    yield joined(lines[start:])


def width(line: str) -> int:
    return len(line) + len(_IS_WIDE.findall(line, 0, _WIDEST))

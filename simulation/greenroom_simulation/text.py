"""Measuring, cutting and comparing prose, in scripts with and without spaces."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import groupby, pairwise

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTER}+")
_MID_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
_CLOSERS = "\"'”’»)」』"
_STOP = re.compile(
    rf"(?<![.!?…])[.!?…]++[{_CLOSERS}]*+(?=\s|$)|(?:[。！？]|(?<=[\u3040-\u9fff])[!?])++[{_CLOSERS}）]*"
)
_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Sen|Rep|Gov|Cllr|No|vs|e\.g|i\.e|"
    r"[Ss]igg?|[Dd]ott|prof|[Aa]vv|[Ii]ng|On|sen|Mons|cfr|Spett|Egr)$"
)
_LIST_NUMBER = re.compile(
    r"(?:(?:Article|Clause|Section) )?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{1,5}|[IVX]{1,5})"
)
_BEFORE_A_NUMBER = re.compile(r"\b(?:artt?|n|nr|pagg?|pp?|cap|fig|tab|vol|approx|ca|lgs|no)$", re.I)
_JOINERS = "\u200c\u200d"
"""Invisible, but part of how Persian and Indian words, and emoji, are spelt."""
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_TITLES = (
    "mr|mrs|ms|dr|prof|professor|sir|mayor|councill?or|senator|governor|minister|president|judge|"
    "inspector|chief executive|ceo|(?:vice[- ])?chancellor|(?:local )?mp"
)
_TITLE = re.compile(rf"^(?:(?:the|{_TITLES})\.? )+(?=\S)", re.IGNORECASE)
_LAST_TITLE = re.compile(rf"\b({_TITLES})\.? $", re.IGNORECASE)
_STEM = 4
_LONGEST_WORD = 20
_TOKENS_A_CHARACTER = (
    (re.compile(r"[A-Za-z ]"), 0.25),
    (re.compile("[\x80-\u07ff]"), 0.4),  # Accents, Cyrillic, Greek, Hebrew and Arabic.
    (re.compile("[\u0800-\uffff]"), 0.8),  # Chinese, Japanese, Korean, Thai and Indian scripts.
)


@lru_cache(maxsize=16384)
def estimate_tokens(text: str) -> int:
    """For where no tokenizer can be asked. A digit or a sign counts as one."""
    tokens = 0.0
    for characters, each in _TOKENS_A_CHARACTER:
        text, count = characters.subn("", text)
        tokens += count * each
    return math.ceil(tokens + len(text))


def shorten(text: str, characters: int) -> str:
    """For a title or a message: the text, or its beginning with the cut marked."""
    return text if len(text) <= characters else _broken_off(text[: max(characters - 1, 0)])


def _broken_off(text: str) -> str:
    """Without the half of a word or a figure that it ends in, where words are spaced."""
    return re.sub(rf"\s+[^\s{_UNSPACED}]{{0,{_LONGEST_WORD}}}\Z", "", text) + "…"


def one_line(text: str) -> str:
    """Without line breaks or control characters, so that it cannot pose as part of a prompt."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)
    return " ".join(text.split())


@lru_cache(maxsize=16384)
def quoted(text: str) -> str:
    """Someone else's words, on one line and in quotation marks that they cannot close."""
    return '"{}"'.format(one_line(text).replace('"', "'"))


def tagged(tag: str, text: str) -> str:
    """A whole document, between tags that it cannot close."""
    return f"<{tag}>\n{text.replace(f'</{tag}>', f'(/{tag})')}\n</{tag}>"


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def sentences(text: str) -> list[str]:
    """Split one paragraph. A last sentence with no full stop is kept."""
    found, start = [], 0
    for stop in _STOP.finditer(text):
        before = max(start, stop.start() - 6), stop.start()
        following = text[stop.end() : stop.end() + 2].strip()[:1]
        abbreviated = _ABBREVIATION.search(text, *before) or (
            following.isdigit() and _BEFORE_A_NUMBER.search(text, *before)
        )
        abbreviated = abbreviated or _LIST_NUMBER.fullmatch(text, 0, stop.start())
        goes_on = following.islower() and stop[0][0] not in "。！？"
        if not (abbreviated and stop.group() == ".") and not goes_on:
            found.append(text[start : stop.end()].strip())
            start = stop.end()
    return [sentence for sentence in (*found, text[start:].strip()) if sentence]


def sentences_of(text: str) -> list[str]:
    """Those of all its paragraphs that have words."""
    found = (sentence for line in text.splitlines() for sentence in sentences(line))
    return list(filter(has_words, found))


def finished(text: str, longest: int) -> str:
    """Drop the fragment that a schema's `maxLength` leaves when it cuts a reply short."""
    line = one_line(text)
    if (
        len(text) < longest - 1
        or not (parts := sentences(line))
        or any(stop.end() == len(line) for stop in _STOP.finditer(line.rstrip("…")))
    ):
        return line
    return line.removesuffix(parts[-1]).strip()


def first_sentence(text: str, longest: int) -> str:
    """The first sentence of a reply. If `maxLength` cut even that short, the cut is marked."""
    whole = sentences(finished(text, longest))
    return whole[0] if whole else _broken_off(one_line(text))


def whole_sentences(text: str, longest: int) -> str:
    """All of a reply that `maxLength` left whole, or else its beginning with the cut marked."""
    return finished(text, longest) or _broken_off(one_line(text))


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def matches(text: str, search: str) -> bool:
    """Whether it has every word that was typed, or part of one, whatever the case and accents."""

    def plain(written: str) -> str:
        letters = unicodedata.normalize("NFKD", written.casefold())
        return "".join(letter for letter in letters if not unicodedata.combining(letter))

    found = plain(text)
    return all(word in found for word in words(plain(search)) or search.split())


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


def word_spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(text)]


@lru_cache(maxsize=16384)
def stems(text: str) -> frozenset[str]:
    """The beginnings of its longer words, or its pairs of characters where words are unspaced."""
    found = words(text)
    pairs = (a + b for a, b in pairwise(found) if len(a + b) == 2 and not (a + b).isascii())
    return frozenset([*(w.removesuffix("s")[:_STEM] for w in found if len(w) > 3), *pairs])


@lru_cache(maxsize=16384)
def word_pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(words(text)))


def overlap(text: str, source: str, ignoring: str = "") -> float:
    """The share of the text's pairs of consecutive words that the source has too."""
    mine = word_pairs(text)
    return len((mine & word_pairs(source)) - word_pairs(ignoring)) / len(mine) if mine else 0.0


@lru_cache(maxsize=4096)
def _loosely(name: str) -> re.Pattern[str]:
    body = r"\s+".join(re.sub("['’]", "['’]", re.escape(part)) for part in name.split())
    return re.compile(body, re.IGNORECASE)


def _as_words(name: str, text: str) -> Iterator[re.Match[str]]:
    """The edges are checked apart, because a pattern with `_LETTER` in it is slow to compile."""
    for found in _loosely(name).finditer(text) if name.strip() else ():
        if not any(_MID_WORD.match(text, edge) for edge in found.span()):
            yield found


def spelling(name: str, text: str) -> str | None:
    """The name as the text spells it, if it stands there as whole words."""
    found = [match[0] for match in _as_words(name, text)]
    return one_line(min(found, key=str.islower)) if found else None


def bare_name(name: str) -> str:
    """With no title, article or possessive."""
    return re.sub("['’]s$", "", _TITLE.sub("", one_line(name).strip(" ,.")))


def titles(name: str, text: str) -> set[str]:
    """The titles that the text puts before the name, such as "mayor"."""
    before = (text[max(0, found.start() - 30) : found.start()] for found in _as_words(name, text))
    return {title[1].casefold() for lead in before if (title := _LAST_TITLE.search(lead))}


def nearest(typed: str, known: Iterable[str]) -> str:
    """What was most likely meant."""
    spelt = {name.casefold(): name for name in known}
    return spelt[get_close_matches(typed.casefold(), spelt, 1, cutoff=0)[0]]


def ranges(numbers: Iterable[int]) -> str:
    """Rising numbers, as in "2, 5-7"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def figures(text: str) -> set[str]:
    return set(_FIGURE.findall(text))

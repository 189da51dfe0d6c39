"""What code can check in a model's prose: that its figures, names and quotations have a source.

Whether the source bears out what is said of them is for a model to judge.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from greenroom_simulation.text import one_line, sentences_of, spelling, words

_NUMERALS = "〇零一二两三四五六七八九十百千万亿"
_FIGURE = re.compile(
    r"(?P<currency>[$€£¥])?\s?(?<![A-Za-z\d])(?P<number>\d+(?:[.,:]\d+)*)"
    r"(?P<unit>\s?(?:%|per ?cent[oa]?\b)|(?:k|m|bn)\b)?"
    rf"|(?P<numeral>[{_NUMERALS}]{{3,}}|[{_NUMERALS}]+(?=[年月日元]|公里)|(?<=分之)[{_NUMERALS}]+)"
)
_QUOTATION = re.compile(
    r""""([^"]+)"|[“„]([^“”]+)[“”]|«([^»]+)»|[「『《]([^」』》]+)[」』》]"""
    r"|(?<!\w)['‘](\w.*?)['’](?!\w)"
)
_TOKEN = re.compile(r"[@#]?[A-Za-zÀ-ɏͰ-ϿЀ-ӿ](?:[\dA-Za-z_À-ɏͰ-ϿЀ-ӿ]|[./](?=[a-z]{2}))*")
_ADDRESS = re.compile(r"^[@#]|_|[./]")
_OPENING = re.compile(r"""[:："“‘'«(\[。！？]\s*$|^\W*$""")
_NEXT_WORD = re.compile(r" ?([\u3400-\u9fff]|[^\W\d_]+)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CAPITAL_NOUNS = ("german", "luxembourgish")


class Figure(NamedTuple):
    number: str
    """Without separators of thousands, and with a point for a decimal comma."""
    unit: str


def figures_in(text: str) -> dict[Figure, str]:
    """Each as it is written."""
    return {_figure(found): found[0].strip() for found in _FIGURE.finditer(_plain(text))}


def names_in(text: str, *, openers: bool = False) -> Iterator[str]:
    """Runs of capitalised words, handles and addresses. A capital that opens a sentence is no sign
    of a name, so that word is left out, unless `openers` are wanted.
    """
    for sentence in sentences_of(text):
        run, end = "", 0
        for token in _TOKEN.finditer(sentence):
            word, opens = token[0], _OPENING.search(sentence[: token.start()])
            is_capital = not word.islower() and len(word) > 1
            if opens and not openers and word[1:].islower():
                is_capital = False
            if run and not (is_capital and sentence[end : token.start()] == " "):
                yield run
                run = ""
            if is_capital:
                run, end = f"{run} {word}".strip(), token.end()
            elif _ADDRESS.search(word):
                yield word
        if run:
            yield run


def unfounded(text: str, source: str, names: str = "", language: str | None = None) -> list[str]:
    """The figures, quotations and names that the source lacks, in words for their writer.

    A name may also be among the `names`. A figure may lose its unit, but not gain or change one.
    """
    held = {form for figure in figures_in(source) for form in (figure, figure._replace(unit=""))}
    found = [
        f"the figure {as_written}" for f, as_written in figures_in(text).items() if f not in held
    ]
    spoken = f" {' '.join(words(f'{source} {names}'))} "
    for quotation in _QUOTATION.finditer(text):
        if f" {' '.join(words(quotation[0]))} " not in spoken:
            found.append("a quotation that is not word for word")
    known = f"{source}\n{names}"
    if (language or "").casefold() not in _CAPITAL_NOUNS:
        found += (f"the name {name}" for name in names_in(text) if not _is_known(name, known))
    return list(dict.fromkeys(found))


def altered_figures(text: str, source: str) -> list[str]:
    """A figure must keep the word that follows it, or "1 April" could pass as "1 May"."""
    held = set(_with_next_words(source))
    return [
        f"the figure {figure.number} {word}"
        for figure, word in _with_next_words(text)
        if word and (figure, word) not in held and not _YEAR.fullmatch(figure.number)
    ]


def removed_facts(before: str, after: str) -> list[str]:
    """The figures, dates and names of one text that the other lacks."""
    plain, kept = _plain(before), figures_in(after)
    found = []
    for figure in _FIGURE.finditer(plain):
        if _figure(figure) not in kept:
            word = _NEXT_WORD.match(plain, figure.end())
            is_year = _YEAR.fullmatch(figure["number"] or "")
            found.append((figure[0] + (word[0] if word and not is_year else "")).strip())
    names = (name for name in names_in(before) if spelling(name, after) is None)
    return list(dict.fromkeys([*found, *(n for n in names if all(n not in f for f in found))]))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", one_line(text))


def _figure(found: re.Match[str]) -> Figure:
    if found["numeral"]:
        return Figure(found["numeral"], "")
    number = re.sub(r"[.,](?=\d{3}(?!\d))", "", found["number"]).replace(",", ".")
    unit = (found["unit"] or "").strip()
    return Figure(
        re.sub(r"\.0+$", "", number), (found["currency"] or "") + ("%" if "cent" in unit else unit)
    )


def _with_next_words(text: str) -> Iterator[tuple[Figure, str]]:
    for found in _FIGURE.finditer(plain := _plain(text)):
        word = _NEXT_WORD.match(plain, found.end())
        yield _figure(found), word[1].casefold() if word else ""


def _is_known(name: str, known: str) -> bool:
    """Two names that are known may stand side by side, as in "tell Aldmoor Helen Marsh lied"."""
    parts = name.split()
    return spelling(name, known) is not None or any(
        spelling(" ".join(parts[:cut]), known) and spelling(" ".join(parts[cut:]), known)
        for cut in range(1, len(parts))
        if len(parts) > 2
    )

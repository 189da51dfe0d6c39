"""Checking a sentence of a model's prose against the evidence that it was shown."""

import re
from collections.abc import Iterator

from greenroom_simulation.text import spelling, words

_QUOTATION = re.compile(
    r"""["“”„«»‹›「」『』‘`]|(?<![\w.])['’]\w"""
    r"|\b(?:said|says?|wrote|writes?|posted|replied|asked|declared|put it|words)"
    r"\s*(?::|,\s*(?:I|[Ww]e)\b)"
)
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: str(n) for n, word in enumerate(_UNITS.split())}
_VALUES |= {word: str(10 * n) for n, word in enumerate(_TENS.split(), 2)}
_AMOUNTS = (
    "hundred thousand million billion dozen half halved third quarter fifth tenth twice double "
    "doubled triple tripled"
)
_FIGURE = re.compile(
    r"(?P<sign>[$€£¥]\s?)?"
    rf"(?P<number>\d+(?:[.,]\d+)*|\b(?:{'|'.join([*_VALUES, *_AMOUNTS.split()])})(?=s?\b)|[½⅓⅔¼¾])"
    r"(?:(?P<unit>\s?%|\s?per ?cent\b)(?P<of> of\b)?| (?:out of|of|in) (?P<whole>\d+|ten|five)\b)?",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[@#]?[^\W\d_](?:\w|[-./](?=\w))*")
_ADDRESS = re.compile(r"^[@#]|_|\w[./]\w\w|\d")
# At the start of a sentence a capital is no sign of a name, if the word is one of these.
_OPENERS = frozenset(
    """a about acknowledge across add address admit after agents all also although among an analysts
    and anger announce anonymous anonymously another answer any apologise apologize as ask at avoid
    backers be because before begin being between both but by citizens clarify comments commit
    communicate concern concerns consider consumers critics criticism customers debate describe
    despite do does drop during each early emphasise emphasize ensure even every everyone expect
    explain families fear few finally first focus for from further give he her here highlight his
    how however i if implement improve in include increase instead invite it its journalists keep
    late later lead less little make many meanwhile members mention more most much name named
    negative neither no nobody none not nothing objections of offer on once one only open opinion
    opponents or other others outline over overall people polarisation positive posts prepare
    promise provide public publish put rather readers reassure reduce remove replace residents
    respond risk risks say segments set several she should show since so some someone spell
    stakeholders start state still stress such support supporters take talk tell that the their then
    there these they this those though through throughout to together trust under undecided unless
    until use users voices we what when where whereas whether which while who why with within
    without would yes yet you your""".split()  # noqa: SIM905 - a list would take a page
)


def problems(sentence: str, cited: str, shown: str) -> list[str]:
    """What is wrong with it, in words for its writer.

    A figure must be in the evidence that is `cited`, and a name in any that was `shown`. There can
    be no quotation, because code alone inserts those.
    """
    found = ["a quotation"] if _QUOTATION.search(sentence) else []
    held = {form for figure in _FIGURE.finditer(cited) for form in _forms(figure)}
    found += (
        f"the figure {figure[0].strip()}"
        for figure in _FIGURE.finditer(sentence)
        if figure[0].casefold() != "one" and _forms(figure)[-1] not in held
    )
    found += (f"the name {name}" for name in _names(sentence, shown) if not _holds(shown, name))
    return list(dict.fromkeys(found))


def _forms(figure: re.Match[str]) -> list[str]:
    """From the bare number to all that goes with it. 25% bears out 25, but not $25 or 25% of."""
    number, whole = (
        _VALUES.get(n.casefold(), n) for n in (figure["number"], figure["whole"] or "")
    )
    number = re.sub(r",(?=\d{3})|\.0+$", "", number.casefold())
    unit = (figure["sign"] or "").strip() + "%" * bool(figure["unit"])
    return [
        number,
        number + unit,
        number + unit + (f" of {whole}" if whole or figure["of"] else ""),
    ]


def _names(sentence: str, shown: str) -> Iterator[str]:
    """Runs of capitalised words, handles, addresses, and words in a script with no capitals."""
    run, end = "", 0
    for place, token in enumerate(_TOKEN.finditer(sentence)):
        word = token[0]
        if run and sentence[end : token.start()] != " ":
            yield run
            run = ""
        end = token.end()
        if word == "I" or (not place and _only_opens(word, shown)):
            continue
        if not word.islower():
            run = f"{run} {word}".strip()
            continue
        yield from filter(None, [run, word if _ADDRESS.search(word) else ""])
        run = ""
    yield from filter(None, [run])


def _only_opens(word: str, shown: str) -> bool:
    plain = word.casefold()
    forms = {plain, plain.removesuffix("s"), plain + "s", plain.removesuffix("ing")}
    in_lower_case = any(re.search(rf"\b{re.escape(form)}\b", shown) for form in forms)
    return word[1:] == plain[1:] and plain.isascii() and (plain in _OPENERS or in_lower_case)


def _holds(evidence: str, name: str) -> bool:
    return bool(words(name)) and spelling(name, evidence) is not None

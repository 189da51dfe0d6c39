"""Checking a sentence of a model's English prose against the evidence that it was shown."""

import re
from collections.abc import Iterator

from greenroom_simulation.text import spelling, words

# Marks of quotation, and the signs of one that has none: a lead-in, or the first person.
_QUOTATION = re.compile(
    r"""["“-‟«»‹›〈-』〝-〟＂❛-❞‘‚‛`*]|(?<![\w.])['’]\w"""
    r"|(?<!\d):|[—―]|\s[–-]\s|\b(?:I|[Ww]e|[Oo]urs?|[Mm]y|me|us)\b"
    r"|\b(?:said|says|wrote|writes|posted|tweeted|replied|asked|declared|put it),"
    r"|, (?:said|says|wrote|writes|posted|tweeted|replied|asked|declared)\b"
)
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: str(n) for n, word in enumerate(_UNITS.split())}
_VALUES |= {word: str(10 * n) for n, word in enumerate(_TENS.split(), 2)}
_AMOUNTS = (
    r"hundred|thousand|million|billion|dozen|hal(?:f|ved)|third(?![- ]part)|quarter|fifth|tenth|"
    r"twice|doubled?|tripled?|[a-z]+(?<!un)fold"
)
_FIGURE = re.compile(
    r"(?P<before>\b(?:round|replicate|day|post)s? |[$€£¥]\s?|(?<!\w)[−+-])?"
    rf"(?P<number>\d+(?:[.,]\d+)*|\b(?:{'|'.join(_VALUES)}|{_AMOUNTS})(?=s?\b)|[½⅓⅔¼¾])"
    r"(?P<after>\s?%|\s?per ?cent\b|(?:k|m|bn|x)\b| (?=(?:percentage )?points?\b))?"
    r"(?P<of> (?:out of|of|in) (?P<whole>\d+|ten|five)\b|(?<=[%t]) of\b)?",
    re.IGNORECASE,
)
_RISING = ("ros", "ris", "inc", "gre", "imp", "cli")
_MOVE = re.compile(
    r"\b(rose|ris|increas|grew|improv|climb|fell|fall|drop|declin|decreas)\w*\b[^.]{0,30}?"
    r"\bfrom (\d+(?:\.\d+)?)%? to (\d+(?:\.\d+)?)(?!,?\d)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[@#]?[^\W\d_](?:\w|[-./](?=\w))*")
_ADDRESS = re.compile(r"^[@#]|_|\w[./]\w\w|\d")
_ABSTRACT = re.compile(r"[a-z]{3,}(?:tion|sion|ment|ness|ility|ency|ism)s?|[a-z]{4,}ly")
# At the start of a sentence a capital is no sign of a name, if the word is one of these.
_OPENERS = frozenset(
    """a about acknowledge across add address admit after agents all also although among an analysts
    and anger announce anonymous anonymously another answer any apologise apologize as ask at avoid
    backers be because before begin being between both but by citizens clarify comments commit
    communicate concern concerns consider consumers critics criticism customers debate describe
    despite do does drop during each early emphasise emphasize ensure even every everyone expect
    explain families fear few finally first focus for from further give he her here highlight his
    how however if implement improve in include increase instead invite it its journalists keep
    late later lead less little make many meanwhile members mention more most much name named
    negative neither no nobody none not nothing objections of offer on once one only open opinion
    opponents or other others outline over overall
    parents people polarisation positive posts prepare
    promise provide public publish put rather readers reassure reduce remove replace residents
    respond risk risks say segments set several she should show since so some someone spell
    stakeholders start state still stress such support supporters take talk tell that the their then
    there these they this those though through throughout to together trust under undecided unless
    until use users voices what when where whereas whether which while who why with within
    without would yes yet you your""".split()  # noqa: SIM905 - a list would take a page
)


def problems(sentence: str, cited: str, shown: str) -> list[str]:
    """What is wrong with it, in words for its writer.

    A figure must be in the evidence that is `cited`, and a name in any that was `shown`. There can
    be no quotation, because code alone inserts those.
    """
    found = (
        ["a quotation, a colon, a dash or the first person"] if _QUOTATION.search(sentence) else []
    )
    held = {form for figure in _FIGURE.finditer(cited) for form in _borne_out(figure)}
    found += (
        f"the figure {figure[0].strip()}"
        for figure in _FIGURE.finditer(sentence)
        if figure[0].casefold() != "one" and _parts(figure) not in held
    )
    for verb, before, after in _MOVE.findall(sentence):
        if (float(after) > float(before)) != (verb.casefold()[:3] in _RISING):
            found.append("a rise and a fall the wrong way round")
    found += (f"the name {name}" for name in _names(sentence, shown) if not _holds(shown, name))
    return list(dict.fromkeys(found))


def _parts(figure: re.Match[str]) -> tuple[str, str, str, str]:
    """What stands before it, the number, its unit, and what it is a share of."""
    before, number, after, whole = (
        (figure[name] or "").casefold() for name in ("before", "number", "after", "whole")
    )
    before = before.strip().removesuffix("s").replace("−", "-")
    number = re.sub(r",(?=\d{3})|\.0+$", "", _VALUES.get(number, number))
    unit = "points" if after == " " else "%" if "cent" in after else after.strip()
    return before, number, unit, f"of {_VALUES.get(whole, whole)}" if figure["of"] else ""


def _borne_out(figure: re.Match[str]) -> Iterator[tuple[str, str, str, str]]:
    """A sign or a whole may be left off, but no unit: 25% does not bear out 25, or 25% of."""
    before, number, unit, whole = _parts(figure)
    signed = before in ("+", "-")
    # A signed figure is always in points.
    for lead in {before, ""} if signed else {before}:
        for measure in {unit, unit or "points"} if signed else {unit}:
            yield from ((lead, number, measure, of) for of in (whole, ""))
    if figure["whole"]:
        yield "", whole.removeprefix("of "), "", ""


def _names(sentence: str, shown: str) -> Iterator[str]:
    """Runs of capitalised words, handles, addresses, and words in a script with no capitals."""
    run, end = "", 0
    for place, token in enumerate(_TOKEN.finditer(sentence)):
        word = token[0]
        if run and sentence[end : token.start()] != " ":
            yield run
            run = ""
        end = token.end()
        if not place and _only_opens(word, sentence[end:], shown):
            continue
        if not word.islower():
            run = f"{run} {word}".strip()
            continue
        yield from filter(None, [run, word if _ADDRESS.search(word) else ""])
        run = ""
    yield from filter(None, [run])


def _only_opens(word: str, rest: str, shown: str) -> bool:
    plain = word.casefold()
    if plain in _OPENERS or rest[1:2].isupper():
        return plain in _OPENERS
    forms = {plain, plain.removesuffix("s"), plain + "s", plain.removesuffix("ing")}
    in_lower_case = any(re.search(rf"\b{re.escape(form)}\b", shown) for form in forms)
    return (
        word[1:] == plain[1:]
        and plain.isascii()
        and (in_lower_case or bool(_ABSTRACT.fullmatch(plain)))
    )


def _holds(evidence: str, name: str) -> bool:
    return bool(words(name)) and spelling(name, evidence) is not None

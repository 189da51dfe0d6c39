"""Plain text, less what an export put in it that its author never typed."""

import re
from collections.abc import Sequence
from itertools import pairwise

from greenroom_adapters.documents.prose import PAGE, ends_sentence, width
from greenroom_adapters.documents.sight import Omission, Sight

_FIRST_COMMENT = re.compile(r"^\[a\](?=\S)", re.MULTILINE)
_COMMENT = re.compile(r"^(\[[a-z]{1,2}\])", re.MULTILINE)
_NUMBERED = re.compile(r" {0,8}(\d{1,5})(?:[ \t]+(.*))?")
_FEWEST_NUMBERS, _LONG_LINE = 3, 40


def typed_text(text: str, sight: Sight) -> str:
    return _without_line_numbers(_without_comments(text.replace(PAGE, ""), sight), sight)


def _without_comments(text: str, sight: Sight) -> str:
    """Google Docs marks each in the text, from [a] on, and lists them all at the end."""
    *_, listed = None, *_FIRST_COMMENT.finditer(text)
    if not listed or "[a]" not in text[: listed.start()]:
        return text
    sight.left_out.add(Omission.COMMENTS)
    marks = set(_COMMENT.findall(text, listed.start()))
    return re.sub("|".join(map(re.escape, marks)), "", text[: listed.start()])


def _without_line_numbers(text: str, sight: Sight) -> str:
    lines = text.splitlines()
    found = [_NUMBERED.fullmatch(line.rstrip()) for line in lines]
    if sum(map(bool, found)) < _FEWEST_NUMBERS:
        return text
    parted = [
        (int(f[1]), f[2] or "") if f else (None, line) for f, line in zip(found, lines, strict=True)
    ]
    if not are_line_numbers(parted):
        return text
    sight.left_out.add(Omission.LINE_NUMBERS)
    return "\n".join(line for _, line in parted)


def are_line_numbers(lines: Sequence[tuple[int | None, str]]) -> bool:
    """They count lines, and fall mid-sentence, as those of a list or a table do not."""
    numbered = [(place, number) for place, (number, _) in enumerate(lines) if number is not None]
    if len(numbered) < _FEWEST_NUMBERS:
        return False
    counting = sum(b - a == m - n or m == 1 for (a, n), (b, m) in pairwise(numbered))
    midway = sum(
        number is not None
        and bool(text)
        and not (text[0].isupper() or ends_sentence(above))
        and width(above) >= _LONG_LINE
        and "  " not in text
        for (_, above), (number, text) in pairwise(lines)
    )
    return 4 * counting >= 3 * (len(numbered) - 1) and 5 * midway >= len(numbered)

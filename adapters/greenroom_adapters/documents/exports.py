"""A survey as Qualtrics, SurveyMonkey, Google Forms or Microsoft Forms exports it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, takewhile

from greenroom_simulation.text import shorten

Row = tuple[str, list[str]]
"""Its place in the file, and its cells."""

_ALWAYS = re.compile(
    r"location(?:latitude|longitude|accuracy)|ipaddress|recipient(?:firstname|lastname|email)"
    r"|(?:response|respondent|collector)id|durationinseconds|distributionchannel|userlanguage"
    r"|external(?:data)?reference|customdata\d|(?:start|completion|lastmodified)time|recordeddate"
)
_IN_AN_EXPORT = re.compile(
    r"(?:start|end)date|status|responsetype|progress|finished|timestamp|(?:total)?(?:score|points)"
    r"|quizfeedback|language|q(?:recaptchascore|relevantid.*|totalduration|url|language|duplicate.*)"
    r"|(?:timing|q\d+).*(?:(?:first|last)click|pagesubmit|clickcount)|.*displayorder.*"
    r"|(?:browsermetainfo|q\d+)(?:browser|version|operatingsystem|resolution)"
)
_MOMENT = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T].{0,3}\d\d?[:.]\d\d.*")
_SECOND_HEADERS = {"Start Date", "Response ID", "Response Type", "Response", "Open-Ended Response"}
_NO_ITEM = ("", "Response", "Open-Ended Response")
_TRIALS = {
    # A file of numbers has these codes.
    **dict.fromkeys(
        ("status", "responsetype"),
        ("survey preview", "survey test", "spam", "1", "2", "8", "9", "17"),
    ),
    "distributionchannel": ("preview", "test"),
}


def is_export(header: Sequence[str]) -> bool:
    return any(_ALWAYS.fullmatch(_key(name)) for name in header)


def is_header(row: Sequence[str]) -> bool:
    """One of those under the first."""
    return any(cell in _SECOND_HEADERS or cell.startswith('{"ImportId"') for cell in row)


def responses(
    header: Sequence[str], rows: Iterable[Row], say: Callable[[str], None]
) -> Iterator[Row]:
    """Without the further headers, or the previews and tests that the survey's author made."""
    tests = [(p, _TRIALS[key]) for p, name in enumerate(header) if (key := _key(name)) in _TRIALS]
    is_tools, trials = is_export(header), 0
    for number, (place, row) in enumerate(rows):
        if is_tools and any(row[p].casefold() in signs for p, signs in tests if p < len(row)):
            trials += 1
        elif not (is_tools and number < 2 and is_header(row)):
            yield place, row
    if trials:
        say(f"{trials:,} of the rows are previews, tests or spam, and are left out.")


def tidied(
    header: list[str], rows: list[Row], say: Callable[[str], None]
) -> tuple[list[str], list[Row]]:
    """With each question in full as its one header, and none of the tool's own columns."""
    more = [row for _, row in takewhile(lambda row: _heads(header, row[1]), rows[:2])]
    questions = _questions(header, [row for row in more if '{"ImportId"' not in row[0]])
    rows = list(responses(header, rows[len(more) :], say))
    is_tools = is_export(header) or _key(header[0]) == "timestamp"

    def is_own(place: int) -> bool:
        keys, cells = (_key(header[place]), _key(questions[place])), [r[place] for _, r in rows]
        is_time = any(cells) and all(_MOMENT.fullmatch(cell) for cell in cells if cell)
        return is_time or any(
            _ALWAYS.fullmatch(k) or (is_tools and _IN_AN_EXPORT.fullmatch(k)) for k in keys
        )

    kept = [place for place in range(len(header)) if not is_own(place)]
    if own := [shorten(name, 30) for place, name in enumerate(questions) if place not in kept]:
        say(f"These columns are the survey tool's own, and are left out: {'; '.join(own)}")
    return _folded(questions, rows, kept)


def _folded(questions: list[str], rows: list[Row], kept: list[int]) -> tuple[list[str], list[Row]]:
    """SurveyMonkey can give each option a column, which holds that option or nothing."""

    def question(place: int) -> tuple[str, int]:
        asked, _, option = questions[place].rpartition(" - ")
        is_option = asked and all(row[place] in ("", option) for _, row in rows)
        return (asked, -1) if is_option else (questions[place], place)

    groups = [(asked, list(places)) for (asked, _), places in groupby(kept, key=question)]
    return [asked for asked, _ in groups], [
        (at, ["; ".join(filter(None, (row[p] for p in places))) for _, places in groups])
        for at, row in rows
    ]


def _heads(header: Sequence[str], row: Sequence[str]) -> bool:
    """SurveyMonkey names a matrix once, with its statements in a second row."""
    unnamed = [cell for name, cell in zip(header, row, strict=True) if not name]
    are_items = len(unnamed) > 1 and all(unnamed) and len(set(unnamed)) > len(unnamed) / 2
    if are_items and header[0] and not row[0]:
        return True
    return is_header(row) and (is_export(header) or is_export(row) or row[0][:1] in ("", "{"))


def _questions(header: Sequence[str], more: Sequence[Sequence[str]]) -> list[str]:
    if not more:
        return list(header)
    if more[0][0]:  # Qualtrics has codes above its questions.
        return [
            (b or a).replace(" - Selected Choice", "") for a, b in zip(header, more[0], strict=True)
        ]
    found, question = [], ""
    for name, item in zip(header, more[0], strict=True):
        question = name or question
        found.append(name if item in _NO_ITEM else f"{question} - {item}")
    return found


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())

"""Real people's answers: a Polis export, or a survey with a row for each person."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.documents.tables import read_grid
from greenroom_simulation.backtest.survey import Person, Survey
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, shorten, words

_VOTES, _COMMENTS, _SUMMARY = "participants-votes.csv", "comments.csv", "summary.csv"
_GROUP = ("group", "group id", "opinion group", "segment")
_PERSONAL = re.compile(r"\b(?:id|name|e ?mail|phone|address|timestamp|participant|respondent)\b|^$")
_DEGREE = re.compile(r"\b(?:strongly|somewhat|slightly|completely|mostly|tend to)\b")
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,]0+)?")
_WORDED = {
    **dict.fromkeys(("agree", "yes", "y", "true", "support"), 1),
    **dict.fromkeys(("disagree", "no", "n", "false", "oppose"), -1),
    **dict.fromkeys(("", "pass", "neutral", "neither", "neither agree nor disagree", "unsure"), 0),
    **dict.fromkeys(("not sure", "undecided", "don t know", "no opinion", "n a", "na"), 0),
    **dict.fromkeys(("dont know", "neither agree or disagree", "prefer not to say"), 0),
}
_SIGNED = (-1, 1)
_ANY_SCALE = (-10, 10)
_SUMMARY_BYTES = 1_000_000
_MORE_HEADERS = 2
_MOST_TRAITS = 12

_Rows = list[tuple[str, list[str]]]
_Scale = tuple[int, int]


def read_survey(path: Path, scale: str | None, reader: Reader) -> Survey:
    """`scale` is the numbers for disagreeing and agreeing most, such as `1:5`."""
    if path.is_dir() or (path.name in (_VOTES, _COMMENTS, _SUMMARY) and path.exists()):
        if scale:
            raise BadInput("A Polis export has its own scale. Leave --scale out.")
        return _polis(path if path.is_dir() else path.parent, reader)
    header, rows = _under_all_headers(*read_grid(path, reader))
    names = [" ".join(words(name)) for name in header]
    group = next((place for place, name in enumerate(names) if name in _GROUP), None)
    rest = [p for p, name in enumerate(names) if p != group and not _is_personal(name)]
    cells = {place: [row[place] for _, row in rows if row[place]] for place in rest}
    # A header of a word or two, such as Gender, is a label: nobody could agree with it.
    stated = [p for p in rest if names[p].count(" ") > 1 and "consent" not in names[p].split()]
    ends = _parsed(scale) if scale else _evident_scale(path, [cells[place] for place in stated])
    asked = [place for place in stated if _holds_votes(cells[place], ends)]
    if not asked:
        raise BadInput(
            f"{path} has no column of answers. Give a row for each person and a column for each "
            "statement, headed by the whole statement, with cells such as agree and disagree."
        )
    traits = [p for p in rest if p not in asked and _is_trait(cells[p])]
    for places, fate in (
        (asked, "are statements"),
        (traits, "describe each person"),
        (sorted(set(rest) - {*asked, *traits}), "are left out"),
    ):
        if places:
            reader.say(f"These columns {fate}: {'; '.join(shorten(header[p], 45) for p in places)}")
    people = [
        Person(
            _answers(where, [(header[p], row[p]) for p in asked], ends),
            None if group is None else row[group].casefold() or None,
            tuple(f"{header[place]}: {row[place]}" for place in traits if row[place]),
        )
        for where, row in rows
    ]
    return Survey(None, [one_line(header[place]) for place in asked], people)


def _under_all_headers(header: list[str], rows: _Rows) -> tuple[list[str], _Rows]:
    """Survey tools write up to three rows of headers. Of those, the wordiest has the statements."""
    more = list(takewhile(lambda row: _is_header(row[1]), rows[:_MORE_HEADERS]))
    if len(more) == len(rows):
        return header, rows
    columns = zip(header, *(row for _, row in more), strict=True)
    named = [
        max(cells, key=lambda cell: 0 if cell[:1] == "{" else cell.count(" ")) for cells in columns
    ]
    return named, rows[len(more) :]


def _is_header(row: Sequence[str]) -> bool:
    answered = any(cell and (_number(cell) is not None or _vote(cell, None)) for cell in row)
    return not answered and 2 * sum(_vote(cell, None) is None for cell in row) > len(row)


def _is_trait(cells: Sequence[str]) -> bool:
    """Not where everyone differs, which would identify them."""
    return 0 < len(set(cells)) <= min(_MOST_TRAITS, len(cells) - 1)


def _polis(folder: Path, reader: Reader) -> Survey:
    if not ((folder / _COMMENTS).exists() and (folder / _VOTES).exists()):
        raise BadInput(f"{folder} is not a Polis export, which has {_COMMENTS} and {_VOTES}.")
    header, rows = read_grid(folder / _COMMENTS, reader)
    id, moderated, body = _places(
        folder / _COMMENTS, header, "comment-id", "moderated", "comment-body"
    )
    texts = {row[id]: one_line(row[body]) for _, row in rows if row[moderated] != "-1"}
    header, rows = read_grid(folder / _VOTES, reader)
    [group] = _places(folder / _VOTES, header, "group-id")
    asked = [place for place, name in enumerate(header) if texts.get(name)]
    people = [
        Person(
            _answers(where, [(header[p], row[p]) for p in asked], _SIGNED),
            row[group] or None,
        )
        for where, row in rows
    ]
    summary = reader.text(folder / _SUMMARY, _SUMMARY_BYTES) if (folder / _SUMMARY).exists() else ""
    topic = re.search(r"^topic[,;](.+)", summary, re.MULTILINE)
    return Survey(topic and topic[1].strip('"\r '), [texts[header[p]] for p in asked], people)


def _places(path: Path, header: Sequence[str], *wanted: str) -> list[int]:
    names = [name.casefold() for name in header]
    for name in wanted:
        if name not in names:
            raise BadInput(f"{path} is not as Polis exports it: it has no column `{name}`.")
    return list(map(names.index, wanted))


def _is_personal(name: str) -> bool:
    """It tells people apart, so must not reach a persona. A statement is longer."""
    return name.count(" ") < 3 and bool(_PERSONAL.search(name))


def _parsed(scale: str) -> _Scale:
    ends = re.fullmatch(r"\s*(-?\d+)\s*(?::|-|to)\s*(-?\d+)\s*", scale)
    if not ends or int(ends[1]) == int(ends[2]):
        raise BadInput("--scale takes the numbers for disagreeing and agreeing most, such as 1:5.")
    return int(ends[1]), int(ends[2])


def _evident_scale(path: Path, columns: Sequence[Sequence[str]]) -> _Scale | None:
    """Only -1 against 1 says which way it runs. None means that the answers are in words."""
    numbered = [c for c in columns if not _holds_votes(c, None) and _holds_votes(c, _ANY_SCALE)]
    if len(numbered) <= sum(_holds_votes(column, None) for column in columns):
        return None
    numbers = Counter(_number(cell) for column in numbered for cell in column)
    # Where it is rare, -1 may well stand for no answer.
    if numbers.keys() <= {-1, 0, 1, None} and 4 * numbers[-1] > numbers[0]:
        return _SIGNED
    raise BadInput(
        f"{path} has answers as numbers, which could run either way. Give --scale with the "
        "numbers for disagreeing and agreeing most, such as 1:5, 5:1, 0:1 or -2:2."
    )


def _holds_votes(cells: Sequence[str], scale: _Scale | None) -> bool:
    votes = [_vote(cell, scale) for cell in cells]
    return any(votes) and 2 * votes.count(None) < len(votes)


def _answers(where: str, cells: Sequence[tuple[str, str]], scale: _Scale | None) -> dict[int, bool]:
    """`cells` are each a header and what is under it."""
    votes = [_vote(cell, scale) for _, cell in cells]
    if None in votes:
        column, cell = (shorten(text, 60) for text in cells[votes.index(None)])
        raise BadInput(
            f"{where}: `{cell}` is not an answer to `{column}`. Give agree, disagree or pass, a "
            "number within --scale, or nothing."
        )
    return {id: vote > 0 for id, vote in enumerate(votes) if vote}


def _vote(cell: str, scale: _Scale | None) -> int | None:
    """1, -1, or 0 for a pass. None if it is none of them."""
    if (number := _number(cell)) is None:
        said = one_line(
            _DEGREE.sub("", " ".join(word for word in words(cell) if not word.isdigit()))
        )
        return _WORDED.get(said) if said or not cell else None
    if scale is None or not min(scale) <= number <= max(scale):
        return None
    leaning = (2 * number - sum(scale)) * (scale[1] - scale[0])
    return (leaning > 0) - (leaning < 0)


def _number(cell: str) -> int | None:
    found = _NUMBER.fullmatch(cell.replace("−", "-"))
    return int(found[1]) if found else None

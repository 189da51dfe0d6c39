"""Real people's answers: a Polis export, or a survey with a row for each person."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from greenroom_adapters.documents.reader import read_text
from greenroom_adapters.documents.tables import read_grid
from greenroom_simulation.backtest.survey import Person, Survey
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, shorten, words

_VOTES, _COMMENTS, _SUMMARY = "participants-votes.csv", "comments.csv", "summary.csv"
_GROUP = ("group", "group id", "opinion group", "segment")
_PERSONAL = re.compile(r"(?:.+ )?(?:id|name|e ?mail|timestamp)|participant|respondent|person|")
_DEGREE = re.compile(r"\b(?:strongly|somewhat|slightly|completely|mostly|tend to)\b")
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,]0+)?")
_WORDED = {
    **dict.fromkeys(("agree", "yes", "y", "true", "support"), 1),
    **dict.fromkeys(("disagree", "no", "n", "false", "oppose"), -1),
    **dict.fromkeys(("", "pass", "neutral", "neither", "neither agree nor disagree", "unsure"), 0),
    **dict.fromkeys(("not sure", "undecided", "don t know", "no opinion", "n a", "na"), 0),
}
_SIGNED = (-1, 1)
_WIDEST_SCALE = 10
_MOST_TRAITS = 12

_Scale = tuple[int, int]


def read_survey(path: Path, scale: str | None, say: Callable[[str], None]) -> Survey:
    """`scale` is the numbers for disagreeing and agreeing most, such as `1:5`."""
    if path.is_dir() or (path.name in (_VOTES, _COMMENTS, _SUMMARY) and path.exists()):
        if scale:
            raise BadInput("A Polis export has its own scale. Leave --scale out.")
        return _polis(path if path.is_dir() else path.parent)
    header, rows = read_grid(path)
    names = [" ".join(words(name)) for name in header]
    group = next((place for place, name in enumerate(names) if name in _GROUP), None)
    rest = [p for p, name in enumerate(names) if p != group and not _is_personal(name)]
    cells = {place: [row[place] for _, row in rows if row[place]] for place in rest}
    ends = _parsed(scale) if scale else _evident_scale(path, list(cells.values()))
    asked = [place for place in rest if _holds_votes(cells[place], ends)]
    traits = [p for p in rest if p not in asked and 0 < len(set(cells[p])) <= _MOST_TRAITS]
    if not asked:
        raise BadInput(
            f"{path} has no column of answers. Give a row for each person and a column for each "
            "statement, with the statement as its header and cells such as agree and disagree."
        )
    for places, fate in (
        (traits, "describe each person"),
        (set(rest) - {*asked, *traits}, "are left out"),
    ):
        if places:
            say(f"These columns {fate}: {', '.join(header[p] for p in sorted(places))}.")
    people = [
        Person(
            _answers(path, line, [row[place] for place in asked], ends),
            None if group is None else row[group].casefold() or None,
            tuple(f"{header[place]}: {row[place]}" for place in traits if row[place]),
        )
        for line, row in rows
    ]
    return Survey(None, [one_line(header[place]) for place in asked], people)


def _polis(folder: Path) -> Survey:
    header, rows = read_grid(folder / _COMMENTS)
    id, moderated, body = _places(
        folder / _COMMENTS, header, "comment-id", "moderated", "comment-body"
    )
    texts = {row[id]: one_line(row[body]) for _, row in rows if row[moderated] != "-1"}
    header, rows = read_grid(folder / _VOTES)
    [group] = _places(folder / _VOTES, header, "group-id")
    asked = [place for place, name in enumerate(header) if texts.get(name)]
    people = [
        Person(
            _answers(folder / _VOTES, line, [row[p] for p in asked], _SIGNED), row[group] or None
        )
        for line, row in rows
    ]
    summary = read_text(folder / _SUMMARY) if (folder / _SUMMARY).exists() else ""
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
    return name.count(" ") < 3 and bool(_PERSONAL.fullmatch(name))


def _parsed(scale: str) -> _Scale:
    ends = re.fullmatch(r"\s*(-?\d+)\s*(?::|-|to)\s*(-?\d+)\s*", scale)
    if not ends or int(ends[1]) == int(ends[2]):
        raise BadInput("--scale takes the numbers for disagreeing and agreeing most, such as 1:5.")
    return int(ends[1]), int(ends[2])


def _evident_scale(path: Path, columns: Sequence[Sequence[str]]) -> _Scale | None:
    """Only -1 and 1 say which way they run. None means that the answers are in words."""
    signed = (cell for column in columns if _holds_votes(column, _SIGNED) for cell in column)
    if any(_number(cell) == -1 for cell in signed):
        return _SIGNED
    numbered = sum(_holds_votes(column, (0, _WIDEST_SCALE)) for column in columns)
    if numbered > 2 * sum(_holds_votes(column, None) for column in columns):
        raise BadInput(
            f"{path} has answers as numbers, which could run either way. Give --scale with the "
            "numbers for disagreeing and agreeing most, such as 1:5, 5:1 or 0:1."
        )
    return None


def _holds_votes(cells: Sequence[str], scale: _Scale | None) -> bool:
    votes = [_vote(cell, scale) for cell in cells]
    return any(votes) and 2 * votes.count(None) < len(votes)


def _answers(path: Path, line: int, cells: Sequence[str], scale: _Scale | None) -> dict[int, bool]:
    votes = [_vote(cell, scale) for cell in cells]
    if None in votes:
        raise BadInput(
            f"{path}, line {line}: `{shorten(cells[votes.index(None)], 20)}` is not an answer. "
            "Give agree, disagree or pass, a number on the scale, or nothing."
        )
    return {id: vote > 0 for id, vote in enumerate(votes) if vote}


def _vote(cell: str, scale: _Scale | None) -> int | None:
    """1, -1, or 0 for a pass. None if it is none of them."""
    if (number := _number(cell)) is None:
        return _WORDED.get(one_line(_DEGREE.sub("", " ".join(words(cell)))))
    if scale is None or not min(scale) <= number <= max(scale):
        return None
    leaning = (2 * number - sum(scale)) * (scale[1] - scale[0])
    return (leaning > 0) - (leaning < 0)


def _number(cell: str) -> int | None:
    found = _NUMBER.fullmatch(cell.replace("−", "-"))
    return int(found[1]) if found else None

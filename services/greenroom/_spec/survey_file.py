"""Real people's answers: a Polis export, or a survey with a row for each person."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from greenroom._spec import votes
from greenroom._spec.audience_table import identifies
from greenroom._spec.votes import Ordering, Scale
from greenroom_adapters.documents.exports import Row, tidied
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.documents.tables import read_grid
from greenroom_simulation.backtest.survey import Person, Survey
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, shorten, words

_VOTES, _COMMENTS, _SUMMARY = "participants-votes.csv", "comments.csv", "summary.csv"
_GROUP = ("group", "group id", "opinion group", "segment")
_PERSONAL = re.compile(r"\b(?:id|name|e ?mail|phone|address|timestamp|participant|respondent)\b|^$")
_MATRIX = re.compile(r" - |\s*\[(?=.*\]$)|(?<=[?:])\.")
_AGREEING = re.compile(r"agree|statement|accord|acuerdo|concord|stimm|同意", re.IGNORECASE)
_OF_FACT = re.compile(
    r"(?!.*\b(?:agree|support|view|opinion|think|feel))"
    r"(?:what|which|where|who|when|any|how (?:old|many|often|long))\b.*\?",
    re.IGNORECASE,
)
_SUMMARY_BYTES = 1_000_000
_MORE_HEADERS = 2
_MOST_TRAITS = 12


def read_survey(path: Path, scale: str | None, reader: Reader, order: Ordering) -> Survey:
    """`scale` is the numbers for disagreeing and agreeing most, such as `1:5`."""
    if path.is_dir() or (path.name in (_VOTES, _COMMENTS, _SUMMARY) and path.exists()):
        if scale:
            raise BadInput("A Polis export has its own scale. Leave --scale out.")
        return _polis(path if path.is_dir() else path.parent, reader)
    header, rows = _under_all_headers(*tidied(*read_grid(path, reader), reader.say))
    names = [" ".join(words(name)) for name in header]
    group = next((place for place, name in enumerate(names) if name in _GROUP), None)
    rest = [p for p, name in enumerate(names) if p != group and not _is_personal(name)]
    cells = {place: [row[place] for _, row in rows if row[place]] for place in rest}
    # A header of a word or two, such as Gender, is a label: nobody could agree with it.
    stated = [p for p in rest if names[p].count(" ") > 1 and "consent" not in names[p].split()]
    stated = [place for place in stated if not _OF_FACT.fullmatch(header[place])]
    ends = votes.given_ends(scale) if scale else None
    labels = votes.unfamiliar_labels({header[p]: cells[p] for p in stated}, order, reader.say)
    ends = ends or votes.evident_ends(path, [cells[p] for p in stated], Scale(None, labels))
    read = Scale(ends, labels)
    asked = [place for place in stated if read.holds(cells[place])]
    if not asked:
        raise BadInput(
            f"{path} has no column of answers. Give a row for each person and a column for each "
            "statement, headed by the whole statement, with cells such as agree and disagree."
        )
    statements = _without_lead_ins({p: one_line(header[p]) for p in asked})
    traits = [p for p in rest if p not in asked and _is_trait(header[p], cells[p])]
    for places, fate in (
        (asked, "are statements"),
        (traits, "describe each person"),
        (sorted(set(rest) - {*asked, *traits}), "are left out"),
    ):
        if shown := [shorten(statements.get(place, header[place]), 45) for place in places]:
            reader.say(f"These columns {fate}: {'; '.join(shown)}")
    people = [
        Person(
            read.answers(where, [(header[p], row[p]) for p in asked]),
            None if group is None else row[group].casefold() or None,
            tuple(f"{header[place]}: {row[place]}" for place in traits if row[place]),
        )
        for where, row in rows
    ]
    return Survey(None, list(statements.values()), people)


def _without_lead_ins(headers: dict[int, str]) -> dict[int, str]:
    """A matrix repeats its question before each statement. It goes if it only asks who agrees."""
    ways = {
        place: [(text[: cut.start()], text[cut.end() :]) for cut in _MATRIX.finditer(text)]
        for place, text in headers.items()
    }
    leads = Counter(lead for own in ways.values() for lead, _ in own)
    statements = dict(headers)
    for place, own in ways.items():
        for lead, item in own:
            is_whole = len(words(item)) > 2 and not item[0].islower()
            only_asks = _AGREEING.search(lead) and not lead.endswith(("..", "…"))
            if leads[lead] > 1 and only_asks and is_whole:
                statements[place] = item.removesuffix("]")
    return statements if len(set(statements.values())) == len(set(headers.values())) else headers


def _under_all_headers(header: list[str], rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Other tools write codes above their questions too. The wordiest row has the statements."""
    seen = {cell for _, row in rows[_MORE_HEADERS:] for cell in row}
    more = list(takewhile(lambda row: _is_header(row[1], seen), rows[:_MORE_HEADERS]))
    if len(more) == len(rows):
        return header, rows
    columns = zip(header, *(row for _, row in more), strict=True)
    named = [
        max(cells, key=lambda cell: 0 if cell[:1] == "{" else cell.count(" ")) for cells in columns
    ]
    return named, rows[len(more) :]


def _is_header(row: Sequence[str], answers: set[str]) -> bool:
    vote = Scale().vote
    answered = any(cell and (votes.number_in(cell) is not None or vote(cell)) for cell in row)
    return not answered and 2 * sum(vote(c) is None and c not in answers for c in row) > len(row)


def _is_trait(header: str, cells: Sequence[str]) -> bool:
    """Not where everyone differs, which would identify them."""
    is_shared = 0 < len(set(cells)) <= min(_MOST_TRAITS, len(cells) - 1)
    return is_shared and not identifies(header, cells)


def _polis(folder: Path, reader: Reader) -> Survey:
    if not ((folder / _COMMENTS).exists() and (folder / _VOTES).exists()):
        raise BadInput(f"{folder} is not a Polis export, which has {_COMMENTS} and {_VOTES}.")
    header, rows = read_grid(comments := folder / _COMMENTS, reader)
    id, moderated, body = _places(comments, header, "comment-id", "moderated", "comment-body")
    texts = {row[id]: one_line(row[body]) for _, row in rows if row[moderated] != "-1"}
    header, rows = read_grid(folder / _VOTES, reader)
    [group] = _places(folder / _VOTES, header, "group-id")
    asked = [place for place, name in enumerate(header) if texts.get(name)]
    read = Scale(votes.SIGNED)
    people = [
        Person(read.answers(where, [(header[p], row[p]) for p in asked]), row[group] or None)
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

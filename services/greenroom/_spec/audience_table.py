"""A survey or a customer table as an audience. Whatever could identify someone stays out."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from greenroom._spec.typed import scalar
from greenroom_adapters.documents.exports import Row, tidied
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.cast.audience import Audience, Respondent
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, shorten, words

_WEIGHT = re.compile(
    r"(?:(?:survey|final|sample|sampling|post|respondent|person) )*"
    r"(?:p?weights?|weighting|wt|wgt)(?: ?\d+| final| factor)?"
)
_NAME = re.compile(
    r"\b(?:(?:first|last|full|sur|fore|user|nick)?name|e ?mail|nome|cognome|nom|prénom|nombre"
    r"|apellidos?|vorname|nachname)\b|姓 名|氏 名|邮 箱"
)
_IDENTIFIER = re.compile(
    r"\b(?:id|uu?id|guid|ref|reference|(?:tele)?phone|tel|mobile|cell|fax|address|street|ip"
    r"|post ?code|postal|zip|dob|birth ?(?:date|day)|date of birth|ssn|passport|iban|handle"
    r"|(?:account|customer|member|membership|patient|employee|nhs) (?:no|number)"
    r"|timestamp)\b|电 话|手 机|地 址"
    r"|^(?:respondent|participant|customer|client|contact|member|patient|person|user|who|)$"
)
_POSITION = re.compile(r"\b(?:latitude|longitude|lat|lng|gps)\b")
_CONTACT = re.compile(
    r"[^\s@]{1,64}@[\w-]{1,63}\.[^\s,;]+|\b(?:https?://|www\.)\S+|\b\d{1,3}(?:\.\d{1,3}){3}\b"
    r"|(?:\+|\(?\b0|\(\d{3}\)|\b\d{3}[ .-]\d{3}[ .-](?=\d{4}))[\d ().-]{4,18}\d(?<=\d\d)"
)
_PERSON = re.compile(r"(?:[^\W\d_][\w'’.-]*,? ){1,3}[^\W\d_][\w'’.-]*")
_LABEL_WORDS = 6
"""A longer header is a question, whatever words it has."""
_FEW_VALUES, _MANY_ROWS = 8, 20
_CONTACT_DIGITS, _LONGEST_CODE = 9, 60


def people_in(path: Path, header: list[str], rows: list[Row], reader: Reader) -> Audience:
    header, rows = tidied(header, rows, reader.say)
    labels = [_label(cell) for cell in header]
    weighing = [place for place, label in enumerate(labels) if _WEIGHT.fullmatch(label)]
    if len(weighing) > 1:
        names = ", ".join(header[place] for place in weighing)
        raise BadInput(f"{path} has several columns of weights: {names}. Keep one.")
    weights = [_weight(place, row[weighing[0]]) if weighing else 1.0 for place, row in rows]
    if unweighed := weights.count(0):
        reader.say(f"{path}: {unweighed:,} of its rows have a weight of 0, and are left out.")
    cells = [[row[place] for _, row in rows if row[place]] for place in range(len(header))]
    filled = [place for place, own in enumerate(cells) if own and place not in weighing]
    kept = [place for place in filled if not identifies(header[place], cells[place])]
    for places, fate in (
        (kept, "These columns describe each person"),
        (weighing, "The weight is"),
        ([p for p in filled if p not in kept], "Left out, since they could identify someone"),
    ):
        if shown := [shorten(header[place], 45) or "(no name)" for place in places]:
            reader.say(f"{fate}: {'; '.join(shown)}")
    columns = tuple(one_line(header[place]) for place in kept)
    if not columns or not any(weights):
        raise BadInput(f"{path} describes nobody. Give a row for each person, with their answers.")
    if twice := [name for name in columns if columns.count(name) > 1]:
        raise BadInput(f"{path}: the column `{twice[0]}` is given twice.")
    people = tuple(
        Respondent(tuple(_without_contacts(row[place]) for place in kept), weight)
        for (_, row), weight in zip(rows, weights, strict=True)
        if weight
    )
    return Audience(columns=columns, people=people, rows=len(people))


def _label(header: str) -> str:
    return " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))


def figure_in(cell: str) -> float:
    """NaN if it is no number, so that it is within no bounds."""
    try:
        return float(str(scalar(cell, float)))
    except ValueError:
        return math.nan


def _weight(place: str, cell: str) -> float:
    weight = figure_in(cell)
    if not 0 <= weight < 1e15:
        raise BadInput(f"{place}: the weight `{shorten(cell, 30)}` is not a number of 0 or more.")
    return weight


def identifies(header: str, cells: Sequence[str]) -> bool:
    label = _label(header)
    distinct, is_label = set(cells), label.count(" ") < _LABEL_WORDS
    if is_label and (_NAME.search(label) or _POSITION.search(label)):
        return True
    if 2 * sum(_without_contacts(cell) == "[removed]" for cell in cells) > len(cells):
        return True
    if len(distinct) <= min(_FEW_VALUES, len(cells) / 3):  # Such as "party id" or "has a phone".
        return False
    is_coded = len(distinct) > 0.8 * len(cells) and max(map(len, cells)) < _LONGEST_CODE
    if (is_label or is_coded) and _IDENTIFIER.search(label):
        return True
    if len(cells) < 3 or len(distinct) < 0.9 * len(cells):
        return False
    if all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        numbers = sorted(map(int, distinct))
        return numbers[-1] - numbers[0] < len(numbers) or numbers[0] >= 10**6
    if len(cells) >= _MANY_ROWS:  # Free text is longer than a name or a code.
        return 2 * sum(len(cell) < 30 and not _is_amount(cell) for cell in cells) > len(cells)
    return all(_PERSON.fullmatch(cell) and cell.istitle() for cell in cells)


def _is_amount(cell: str) -> bool:
    return bool(re.fullmatch(r"\W?-?[\d.,]+\W?", cell))


def _without_contacts(cell: str) -> str:
    def removed(found: re.Match[str]) -> str:
        is_number = not re.search(r"[^\d ()+.-]", found[0])
        is_short = sum(map(str.isdigit, found[0])) < _CONTACT_DIGITS and found[0].count(".") < 3
        is_amount = bool(re.fullmatch(r"0\.\d+", found[0]))
        return found[0] if is_number and (is_short or is_amount) else "[removed]"

    return _CONTACT.sub(removed, one_line(cell))

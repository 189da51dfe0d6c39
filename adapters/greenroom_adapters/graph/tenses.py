"""What a sentence says about time."""

import re
from datetime import UTC, datetime

_CHANGE = re.compile(
    r"\b(?:not|never|now|leaves|quits?|resign\w*|retire[sd]|fired|"
    r"dismissed|sacked|step(?:s|ped)? down|replac\w+|succeed(?:s|ed)|t(?:ook|akes|aken) over|"
    r"mov(?:ed|es)|switch\w+|sold|stopped|ended|withdr[ae]wn?|instead|any ?more|joined|new)\b"
    r"|n['’]t\b|现在|如今|接任|取代|搬",
    re.IGNORECASE,
)
_ENDING = re.compile(
    r"\b(?:no longer|former(?:ly)?|used to|left|quit|resigned|retired|stepped down|stopped)\b"
    "|不再|离开|辞"
)
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July",
    "August", "September", "October", "November", "December",
)  # fmt: skip
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DATES = [
    re.compile(rf"\b(?i:since|from|on|in|as of) {form}\b(?![\d,.]\d)")
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"(?:(?P<day>\d\d?) )?{_MONTH} {_YEAR}",
        rf"{_MONTH} (?P<day>\d\d?), {_YEAR}",
        rf"{_YEAR}(?!-\d\d-)",
    )
]


def marks_change(sentence: str) -> bool:
    """Whether it has a word, in English or Chinese, that can tell of an end or a succession."""
    return bool(_CHANGE.search(sentence)) or marks_ending(sentence)


def marks_ending(text: str) -> bool:
    return bool(_ENDING.search(text))


def stated_date(sentence: str) -> datetime | None:
    """The one date with a year that an English sentence gives, as in "since March 2021"."""
    found = [match.groupdict() for form in _DATES for match in form.finditer(sentence)]
    if len(found) != 1:
        return None
    [parts] = found
    month = parts.get("month", "1")
    number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
    try:
        return datetime(int(parts["year"]), number, int(parts.get("day") or 1), tzinfo=UTC)
    except ValueError:
        return None

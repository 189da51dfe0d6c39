"""An audience as it is given: a table of people, segments with shares, or a description."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Annotated

from annotated_types import Len, MaxLen

from greenroom._spec.audience_table import people_in
from greenroom._spec.typed import read_yaml, scalar, validated
from greenroom_adapters.documents.exports import Row
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.documents.tables import read_grid
from greenroom_simulation.cast.audience import Audience, Respondent
from greenroom_simulation.cast.opinions import are_opinions, stance_in
from greenroom_simulation.cast.profile import MOST_SEGMENTS, Segment
from greenroom_simulation.cast.strata import stratified
from greenroom_simulation.errors import BadInput
from greenroom_simulation.sections import Section, Text
from greenroom_simulation.text import nearest, one_line, shorten, words

_FILE = re.compile(r".*\.[A-Za-z]{2,5}|\S*[/\\]\S*", re.DOTALL)
_SHARE = re.compile(
    r"\s*(?:(.+?)\s*(?:[:=]\s*([\d.]+)\s*%?|\s\(?([\d.]+)\s*%\)?)|([\d.]+)\s*%\s+(.+?))\s*"
)
_SEGMENT_KEYS = {
    **dict.fromkeys(("segment", "group", "name"), "name"),
    **dict.fromkeys(("share", "percent", "percentage", "size"), "share"),
    **dict.fromkeys(("bio", "description"), "bio"),
}
_SEGMENT_COLUMNS = (["segment"], ["group"])
_USUAL_SEGMENTS, _MOST_UNBANDED, _BANDS = 8, 12, 4
_NAME_CHARACTERS = 80
_EVERYONE, _NO_ANSWER = "Public", "no answer"


@dataclass(frozen=True)
class AudienceEntry(Section):
    file: Text | None = None
    description: Annotated[Text, MaxLen(500)] | None = None
    segment_by: Annotated[tuple[Text, ...], MaxLen(3)] = ()

    def __post_init__(self) -> None:
        if bool(self.file) == bool(self.description):
            raise ValueError("needs a `file` or a `description`, not both")


@dataclass(frozen=True)
class _SegmentsFile(Section):
    segments: Annotated[tuple[Segment, ...], Len(1, MOST_SEGMENTS)]


def bare_audience(entry: object) -> object:
    """Whatever looks like a path is one, so that a misspelt file is not taken for a description."""
    if not isinstance(entry, str):
        return entry
    return {"file" if _FILE.fullmatch(entry.strip()) else "description": entry}


def described(text: str) -> Audience:
    """Such as "Parents 60%, Staff 40%", or else any sentence."""
    parts = [_SHARE.fullmatch(part) for part in re.split("[,;]", text) if part.strip()]
    if len(parts) < 2 or not all(parts):
        if not words(text):
            raise BadInput("The audience has no words. Give a file, or say who they are.")
        return Audience(description=one_line(text))
    given = [{"name": p[1] or p[5], "share": p[2] or p[3] or p[4]} for p in parts if p]
    return Audience(segments=validated(_SegmentsFile, {"segments": given}, "The audience").segments)


def read_audience(path: Path, reader: Reader) -> Audience:
    if path.suffix.lower() in (".yaml", ".yml"):
        return Audience(segments=read_yaml(path, _SegmentsFile, reader).segments)
    header, rows = read_grid(path, reader)
    keys = [_SEGMENT_KEYS.get(" ".join(words(cell))) for cell in header]
    if all(keys) and {"name", "share"} <= set(keys) and len(set(keys)) == len(keys):
        return Audience(segments=_segments(path, [str(key) for key in keys], rows))
    return people_in(path, header, rows, reader)


def _segments(path: Path, keys: Sequence[str], rows: Sequence[Row]) -> tuple[Segment, ...]:
    if len(rows) > MOST_SEGMENTS:
        raise BadInput(f"{path} has more than {MOST_SEGMENTS} segments. Merge some.")
    found = []
    for place, row in rows:
        given: dict[str, object] = {key: cell for key, cell in zip(keys, row, strict=True) if cell}
        given["share"] = scalar(str(given.get("share", "")).rstrip("% "), float)
        found.append(validated(Segment, given, place))
    return tuple(found)


def segmented(audience: Audience, by: Sequence[str]) -> Audience:
    """By those columns, or else by the likeliest. A sample keeps the segments that it has."""
    if not audience.people:
        if by:
            raise BadInput("`segment_by` needs an audience that is a table of people.")
        return audience
    if not by and audience.people[0].segment:
        return audience
    places = [_place(audience, name) for name in by] or _likeliest(audience)
    labels = [_labels(audience, place) for place in places]
    everyone = [_EVERYONE] * len(audience.people)
    names = [", ".join(own) for own in zip(*labels, strict=True)] or everyone
    if len(distinct := {name.casefold(): name for name in reversed(names)}) > MOST_SEGMENTS:
        raise BadInput(f"{', '.join(by)} would make more than {MOST_SEGMENTS} segments.")
    named = zip(audience.people, names, strict=True)
    people = tuple(replace(person, segment=distinct[name.casefold()]) for person, name in named)
    return replace(audience, people=people, segment_by=tuple(audience.columns[p] for p in places))


def sampled(audience: Audience, size: int) -> Audience:
    """By segment, and within each across the answers, opinions first. Weights average 1."""
    places = sorted(range(len(audience.columns)), key=lambda p: _variety(audience, p))

    def order(person: Respondent) -> list[tuple[str, str]]:
        return [(stance_in(person.answers[p]) or "", person.answers[p]) for p in places]

    people = audience.people if len(audience.people) <= size else sorted(audience.people, key=order)
    drawn = stratified([(person.segment, person.weight) for person in people], size)
    mean = fmean(drawn.values())
    sample = tuple(replace(people[place], weight=weight / mean) for place, weight in drawn.items())
    return replace(audience, people=sample)


def _variety(audience: Audience, place: int) -> tuple[bool, int]:
    values = audience.values(place)
    return len(values) > _MOST_UNBANDED or not are_opinions(values), len(values)


def _place(audience: Audience, typed: str) -> int:
    for place, column in enumerate(audience.columns):
        if words(column) == words(typed):
            return place
    meant = nearest(typed, audience.columns)
    raise BadInput(f"The audience has no column `{typed}` in use. Did you mean `{meant}`?")


def _likeliest(audience: Audience) -> list[int]:
    """The column called segment or group, or the one in words with the most kinds, up to eight."""
    fitting = {}
    for place, column in enumerate(audience.columns):
        values = audience.values(place)
        if words(column) in _SEGMENT_COLUMNS:
            return [place]
        if 1 < len(values) <= min(_USUAL_SEGMENTS, len(audience.people) - 1):
            is_plain = not (are_opinions(values) or _numbers(values))
            fitting[place] = is_plain, len(values)
    return [max(fitting, key=fitting.__getitem__)] if fitting else []


def _numbers(values: Sequence[str]) -> dict[str, float]:
    """Empty unless all are."""
    is_numeric = all(re.fullmatch(r"-?\d{1,15}(?:\.\d+)?", value) for value in values)
    return {value: float(value) for value in values} if is_numeric else {}


def _labels(audience: Audience, place: int) -> list[str]:
    """Each person's. Numbers of many values, such as ages, are put in bands of about equal size."""
    column, values = shorten(audience.columns[place], 30), audience.values(place)
    cells, numbers = [person.answers[place] for person in audience.people], _numbers(values)
    bands: dict[str, str] = {}
    if len(numbers) > _MOST_UNBANDED:
        ordered = sorted(filter(None, cells), key=numbers.__getitem__)
        band_of = {value: _BANDS * n // len(ordered) for n, value in enumerate(ordered)}
        for band in set(band_of.values()):
            own = [value for value in band_of if band_of[value] == band]
            bands |= dict.fromkeys(own, f"{own[0]} to {own[-1]}")
    is_telling = words(column) in _SEGMENT_COLUMNS
    named = {
        value: value if is_telling else f"{column}: {bands.get(value, value)}" for value in values
    }
    return [shorten(named.get(cell, f"{column}: {_NO_ANSWER}"), _NAME_CHARACTERS) for cell in cells]

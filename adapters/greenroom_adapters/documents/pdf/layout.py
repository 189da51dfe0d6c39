"""A page's runs as lines in reading order: down each column of prose, and across each table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from greenroom_adapters.documents.pdf.runs import Band, Run, bands, from_the_left, gap_between
from greenroom_adapters.documents.pdf.tables import Span, has_rows, unruled_rows
from greenroom_adapters.documents.prose import joined, opens_item

_GUTTER, _COLUMN = 0.7, 7
"""The least width of each, in line heights."""
_PROSE_LINES = 3
_STRAY_BANDS = 2
_SECTION_GAP = 2.2
_DEEPEST = 4
_CLAUSE = re.compile(
    r"\(?(?:[a-z]{1,4}|[A-Z]|\d{1,3})\)|[a-zA-Z]\.|[ivx]+\.|\d+(?:\.\d+)+\.?|[☐☒☑✓✗]"
)


@dataclass(frozen=True, slots=True)
class Line:
    run: Run
    margins: Span
    """Those of its column."""
    is_row: bool = False
    is_item: bool = False
    """It begins with a number or a bullet that is set apart."""


def lines(runs: Sequence[Run], depth: int = 0) -> Iterator[Line]:
    if not runs:
        return
    margins = min(run.left for run in runs), max(run.right for run in runs)
    for group in _groups(bands(runs)):
        beside = [place for place, band in enumerate(group) if len(_spans(band)) > 1]
        # A date or a heading may stand above the columns without crossing between them.
        above = beside[0] if beside and beside[0] <= _STRAY_BANDS else 0
        if above and gap_between(group[above - 1], group[above]) < 0.6 * group[above - 1][0].height:
            above = 0
        columns = _columns([run for band in group[above:] for run in band])
        if depth < _DEEPEST and _are_prose(columns) and not has_rows(group, len(columns)):
            yield from (_line(band, margins) for band in group[:above])
            for column in columns:
                yield from lines(column, depth + 1)
        elif len(beside) > 1 and len(spans := _cell_spans(group)) > 1:
            for own, text in unruled_rows(group, spans):
                line = _line(own, margins)
                yield Line(replace(line.run, text=text), margins, is_row=True) if text else line
        else:
            yield from (_line(band, margins) for band in group)


def _cell_spans(group: Sequence[Band]) -> list[Span]:
    """The numbers or bullets of a list are no column."""
    rows = sorted((band for band in group if len(_spans(band)) > 1), key=lambda b: -len(_spans(b)))
    runs, spans = list(rows[0]), _spans(rows[0])
    for run in (run for band in rows[1:] for run in band):
        is_between = spans[0][1] < run.left and run.right < spans[-1][0] and len(rows[0]) > 3
        wider = _spans([run], spans)
        if len(wider) == len(spans) or (len(wider) > len(spans) and not is_between):
            runs.append(run)  # The rest are headings that span columns.
            spans = wider
    first = [run.text for run in runs if run.left <= spans[0][1]]
    are_bullets = all(opens_item(f"{text} ") for text in first)
    is_list = all(map(_is_marker, first)) and (len(spans) == 2 or are_bullets)
    return [(spans[0][0], spans[1][1]), *spans[2:]] if is_list and spans[1:] else spans


def _groups(page: Sequence[Band]) -> Iterator[list[Band]]:
    """Neighbouring bands, for as long as a gutter runs down through them all."""
    group: list[Band] = []
    spans: list[Span] = []
    for place, band in enumerate(page):
        together = _spans(band, spans)
        height = median(run.height for run in band)
        gap = gap_between(page[place - 1], band)
        # Loose words in one column can leave a gap of their own, which is no gutter.
        kept = len(together) > 1 or (len(spans) < 2 and len(_spans(band)) < 2)
        if group and (gap > _SECTION_GAP * height or not kept):
            yield group
            group, together = [], _spans(band)
        group.append(band)
        spans = together
    yield group


def _spans(runs: Sequence[Run], taken: Sequence[Span] = ()) -> list[Span]:
    """The stretches from left to right that have ink."""
    gutter = _GUTTER * median(run.height for run in runs)
    spans: list[Span] = []
    for left, right in sorted([*taken, *((run.left, run.right) for run in runs)]):
        if spans and left - spans[-1][1] < gutter:
            spans[-1] = spans[-1][0], max(spans[-1][1], right)
        else:
            spans.append((left, right))
    return spans


def _columns(runs: Sequence[Run]) -> list[list[Run]]:
    spans = _spans(runs)
    narrowest = _COLUMN * median(run.height for run in runs)
    if len(spans) < 2 or any(right - left < narrowest for left, right in spans[:-1]):
        return []
    return [[run for run in runs if left <= run.left <= right] for left, right in spans]


def _are_prose(columns: Sequence[Sequence[Run]]) -> bool:
    """In a table, few lines reach the edge of the cell and go on in the next line."""
    if not columns:
        return False
    first, last = ([_line(b, (0, 0)).run for b in bands(columns[n])] for n in (0, -1))
    width = max(run.width for run in first)
    running_on = sum(
        above.width > 0.7 * width and not (below.text[0].isupper() or below.text[0].isdigit())
        for above, below in pairwise(first)
    )
    alike = max(run.width for run in last) > 0.5 * width or 2 * len(last) < len(first)
    return len(first) >= _PROSE_LINES and 5 * running_on >= len(first) and alike


def _line(band: Band, margins: Span) -> Line:
    runs = from_the_left(band)
    texts = [run.text for run in runs]
    body = max(runs, key=lambda run: run.width)
    text = " ".join(texts) if _is_marker(texts[0]) else joined(texts)
    whole = replace(body, text=text, left=runs[0].left, right=max(run.right for run in runs))
    return Line(whole, margins, body.is_table, is_item=len(runs) > 1 and _is_marker(texts[0]))


def _is_marker(text: str) -> bool:
    return " " not in text and (opens_item(f"{text} ") or bool(_CLAUSE.fullmatch(text)))

"""A page's runs as lines in reading order: down each column of prose, and across each table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from greenroom_adapters.documents.pdf.runs import Run
from greenroom_adapters.documents.prose import joined, opens_item

_GUTTER, _CELL_GAP, _COLUMN = 0.7, 1.2, 7
"""The least width of each, in line heights."""
_PROSE_LINES = 3
_STRAY_BANDS = 2
_SECTION_GAP = 2.2
_DEEPEST = 4

Band = list[Run]
"""Runs with no clear strip of paper between them from one side of the page to the other."""
_Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Line:
    run: Run
    margins: _Span
    """Those of its column."""
    is_row: bool = False


def bands(runs: Sequence[Run]) -> list[Band]:
    found: list[Band] = []
    lowest = None
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        if lowest and lowest.is_level_with(run):
            found[-1].append(run)
            lowest = max(lowest, run, key=lambda run: run.bottom)
        else:
            found.append([run])
            lowest = run
    return found


def lines(runs: Sequence[Run], depth: int = 0) -> Iterator[Line]:
    if not runs:
        return
    margins = min(run.left for run in runs), max(run.right for run in runs)
    for group in _groups(bands(runs)):
        beside = [place for place, band in enumerate(group) if len(_spans(band)) > 1]
        # A date or a heading may stand above the columns without crossing between them.
        above = beside[0] if beside and beside[0] <= _STRAY_BANDS else 0
        columns = _columns([run for band in group[above:] for run in band])
        if depth < _DEEPEST and _are_prose(columns):
            yield from (_line(band, margins, tabular=False) for band in group[:above])
            for column in columns:
                yield from lines(column, depth + 1)
        else:
            yield from (_line(band, margins, tabular=len(beside) > 1) for band in group)


def _groups(page: Sequence[Band]) -> Iterator[list[Band]]:
    """Neighbouring bands, for as long as a gutter runs down through them all."""
    group: list[Band] = []
    spans: list[_Span] = []
    for place, band in enumerate(page):
        together = _spans(band, spans)
        height = median(run.height for run in band)
        gap = min(run.top for run in band) - max(r.bottom for r in page[place - 1])
        # Loose words in one column can leave a gap of their own, which is no gutter.
        kept = len(together) > 1 or (len(spans) < 2 and len(_spans(band)) < 2)
        if group and (gap > _SECTION_GAP * height or not kept):
            yield group
            group, together = [], _spans(band)
        group.append(band)
        spans = together
    yield group


def _spans(runs: Sequence[Run], taken: Sequence[_Span] = ()) -> list[_Span]:
    """The stretches from left to right that have ink."""
    gutter = _GUTTER * median(run.height for run in runs)
    spans: list[_Span] = []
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
    first, last = (
        [_line(b, (0, 0), tabular=False).run for b in bands(columns[n])] for n in (0, -1)
    )
    width = max(run.width for run in first)
    running_on = sum(
        above.width > 0.7 * width and not (below.text[0].isupper() or below.text[0].isdigit())
        for above, below in pairwise(first)
    )
    alike = max(run.width for run in last) > 0.5 * width or 2 * len(last) < len(first)
    return len(first) >= _PROSE_LINES and 5 * running_on >= len(first) and alike


def _line(band: Band, margins: _Span, *, tabular: bool) -> Line:
    runs = sorted(band, key=lambda run: run.left)
    cells = [[runs[0].text]]
    for before, run in pairwise(runs):
        apart = run.left - before.right > _CELL_GAP * run.height
        if tabular and apart and not (before is runs[0] and _is_marker(before.text)):
            cells.append([])
        cells[-1].append(run.text)
    text = " | ".join(" ".join(cell) if _is_marker(cell[0]) else joined(cell) for cell in cells)
    body = max(runs, key=lambda run: run.width)
    whole = replace(body, text=text, left=runs[0].left, right=max(run.right for run in runs))
    return Line(whole, margins, is_row=len(cells) > 1)


def _is_marker(text: str) -> bool:
    return " " not in text and opens_item(f"{text} ")

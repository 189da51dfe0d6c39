"""Leaving out running headers and footers, page and line numbers, and comments in the margin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from greenroom_adapters.documents.pdf.runs import Band, Run, Sheet, bands, from_the_left
from greenroom_adapters.documents.sight import Omission, Sight
from greenroom_adapters.documents.typed import are_line_numbers

_MARGIN = 0.14
"""Of the page's height."""
_MOST_LINES = 3
_NEAR = 2
"""Facing pages may have different headers."""
_CLEAR, _HEADING = 0.45, 1.15
_NUMBER = re.compile(r"\d{1,9}")
_NUMBERED_HEADING = re.compile(r"(?!Page)[^\W\d]+ \d{1,2}(?:[:.]|$)")
_BALLOON = re.compile(r"(?:Commented|Comment|Commentato|Kommentiert|批注) ?\[\w+\]:")
_FOLIO = re.compile(
    r"\W*(?:page |p\. ?|pagina |第 ?)?(\d{1,4}|[ivxl]{1,7})(?: ?(?:of|di|/) ?\d+| ?页)?\W*", re.I
)


@dataclass(frozen=True)
class _Edge:
    """A run near the head or the foot of a page."""

    page: int
    run: Run
    depth: float

    def repeats(self, other: "_Edge") -> bool:
        """A figure that differs other than as the page number does is content."""
        texts = self.run.text, other.run.text
        if abs(self.depth - other.depth) > self.run.height / 2:
            return False
        if all(map(_FOLIO.fullmatch, texts)) and not any(map(_NUMBER.search, texts)):
            return True
        if _NUMBERED_HEADING.match(texts[0]) and not _FOLIO.fullmatch(texts[0]) and self.depth > 0:
            return texts[0] == texts[1]
        return _NUMBER.split(texts[0]) == _NUMBER.split(texts[1]) and all(
            int(mine) - int(theirs) in (0, self.page - other.page)
            for mine, theirs in zip(*map(_NUMBER.findall, texts), strict=True)
        )


def bodies(sheets: Sequence[Sheet | None], usual_height: float) -> Iterator[list[Run]]:
    edges = [
        list(_edges(page, sheet, usual_height)) if sheet else []
        for page, sheet in enumerate(sheets)
    ]
    for page, sheet in enumerate(sheets):
        near = [e for own in edges[max(page - _NEAR, 0) : page + _NEAR + 1] for e in own]
        running = {
            edge.run
            for edge in edges[page]
            if _is_own_number(edge) or any(e.page != page and edge.repeats(e) for e in near)
        }
        yield [run for run in sheet.runs if run not in running] if sheet else []


def without_side_notes(pages: Sequence[list[Run]], sight: Sight) -> Iterator[list[Run]]:
    """Once one page shows that its numbers count lines, so do those in that place on the rest."""
    pages = [_without_balloons(runs, sight) for runs in pages]
    outer = [_outer_numbers(runs) for runs in pages]
    places = {
        round(run.right)
        for runs, numbers in zip(pages, outer, strict=True)
        if numbers and are_line_numbers([_numbered(band, numbers) for band in bands(runs)])
        for run in numbers
    }
    if places:
        sight.left_out.add(Omission.LINE_NUMBERS)
    for runs, numbers in zip(pages, outer, strict=True):
        yield [run for run in runs if not (run in numbers and round(run.right) in places)]


def _without_balloons(runs: list[Run], sight: Sight) -> list[Run]:
    """Word prints its comments in a pane beside the text."""
    lefts = [run.left for run in runs if _BALLOON.match(run.text)]
    if not lefts or min(lefts) < max(run.right for run in runs) / 2:
        return runs
    sight.left_out.add(Omission.COMMENTS)
    return [run for run in runs if run.left < min(lefts) - run.height]


def _outer_numbers(runs: Sequence[Run]) -> set[Run]:
    numbers = {run for run in runs if _NUMBER.fullmatch(run.text)}
    rest = [run for run in runs if run not in numbers]
    left, right = min((r.left for r in rest), default=0), max((r.right for r in rest), default=0)
    return {run for run in numbers if run.right < left or run.left > right}


def _numbered(band: Band, numbers: set[Run]) -> tuple[int | None, str]:
    text = "  ".join(run.text for run in from_the_left(band) if run not in numbers)
    return next((int(run.text) for run in band if run in numbers), None), text


def _is_own_number(edge: _Edge) -> bool:
    found = _FOLIO.fullmatch(edge.run.text)
    return found is not None and found[1] == str(edge.page + 1)


def _edges(page: int, sheet: Sheet, usual_height: float) -> Iterator[_Edge]:
    rows, reach = bands(sheet.runs), _MARGIN * (sheet.bottom - sheet.top)
    for run in _set_apart(rows):
        if run.bottom - sheet.top < reach and run.height < _HEADING * usual_height:
            yield _Edge(page, run, run.top - sheet.top)
    for run in _set_apart(rows[::-1]):
        if sheet.bottom - run.top < reach:
            yield _Edge(page, run, run.bottom - sheet.bottom)


def _set_apart(rows: Sequence[Band]) -> list[Run]:
    """Those of the first few lines that a wider gap than any between them parts from the rest."""
    count, widest = 1 if len(rows) == 1 else 0, 0.0
    for place, (row, following) in enumerate(pairwise(rows[: _MOST_LINES + 1]), 1):
        gap = max(following[0].top - row[0].bottom, row[0].top - following[0].bottom)
        if gap > max(_CLEAR * row[0].height, 1.1 * widest):
            count, widest = place, gap
    return [run for row in rows[:count] for run in row[:20]]

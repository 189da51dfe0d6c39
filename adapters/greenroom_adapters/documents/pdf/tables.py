"""A page's tables, by their rules where they have them, and else by their gaps."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, product

from greenroom_adapters.documents.grid import Cell, table
from greenroom_adapters.documents.pdf.glyphs import Box
from greenroom_adapters.documents.pdf.picture import Rule
from greenroom_adapters.documents.pdf.runs import Band, Run, bands, from_the_left, gap_between
from greenroom_adapters.documents.prose import ends_sentence, is_wide, space_between

Span = tuple[float, float]

_SAME_POINTS = 5
_PADDING = 0.12
"""In line heights."""
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*(?:k|m|bn|p)?")


def with_ruled_tables(
    runs: Sequence[Run], floors: Sequence[Rule], walls: Sequence[Rule]
) -> list[Run]:
    """The runs of each become one, which has a paragraph for each row."""
    cells = defaultdict(list)
    for run in runs if floors and walls else ():
        if box := _cell_around(run, floors, walls):
            cells[box].append(run)
    groups: list[list[Box]] = []
    for box in sorted(cells, key=lambda box: box[1]):
        if not groups or box[1] > max(other[3] for other in groups[-1]) + _SAME_POINTS:
            groups.append([])
        groups[-1].append(box)
    for group in groups:
        own = {run for box in group for run in cells[box]}
        if _is_whole(group, own, runs) and (text := _ruled({box: cells[box] for box in group})):
            first = min(own, key=lambda run: (run.top, run.left))
            left, right = min(run.left for run in own), max(run.right for run in own)
            whole = replace(first, text=text, left=left, right=right, is_table=True)
            runs = [whole, *(run for run in runs if run not in own)]
    return [replace(run, is_under_rule=_is_under_rule(run, floors)) for run in runs]


def _is_under_rule(run: Run, floors: Sequence[Rule]) -> bool:
    """An underline begins no further left than its text."""
    return any(
        -0.6 < (at - run.top) / (run.height or 1) < 0.25
        and start < run.left - 2
        and end > run.right
        for at, start, end in floors
    )


def _is_whole(cells: Sequence[Box], own: set[Run], runs: Sequence[Run]) -> bool:
    left, top, right, bottom = zip(*cells, strict=True)
    left_edge, top_edge, right_edge, bottom_edge = min(left), min(top), max(right), max(bottom)
    return not any(
        left_edge < run.left < right_edge and top_edge < run.top + run.height / 2 < bottom_edge
        for run in runs
        if run not in own
    )


def _cell_around(run: Run, floors: Sequence[Rule], walls: Sequence[Rule]) -> Box | None:
    x, y = (run.left + run.right) / 2, (run.top + run.bottom) / 2
    beside = [wall.at for wall in walls if wall.start < y < wall.end]
    over = [f for f in floors if f.start < x < f.end] if beside else []
    if not over:
        return None
    # Some tables have no rule down their sides.
    left = max((at for at in beside if at < x), default=min(floor.start for floor in over))
    right = min((at for at in beside if at > x), default=max(floor.end for floor in over))
    across = [f.at for f in over if f.start < left + _SAME_POINTS and f.end > right - _SAME_POINTS]
    above, below = [at for at in across if at < y], [at for at in across if at > y]
    return (left, max(above), right, min(below)) if above and below else None


def _ruled(cells: dict[Box, list[Run]]) -> str:
    """Nothing if they are no table, or if its rows have no rules between them."""
    columns, rows = (_lines(box[n] for box in cells for n in sides) for sides in ((0, 2), (1, 3)))
    laid: list[dict[int, Cell]] = [{} for _ in rows]
    taken = set[tuple[int, int]]()
    for box, runs in cells.items():
        left, top, right, bottom = (
            bisect_right((columns, rows)[n % 2], e) - 1 for n, e in enumerate(box)
        )
        lines = [_as_one(band).text for band in bands(runs)]
        places = set(product(range(left, right), range(top, bottom)))
        if sum(bool(_FIGURE.fullmatch(line)) for line in lines) > 1 or places & taken or not places:
            return ""
        taken |= places
        laid[top][left] = Cell(_cell_text(lines), right - left)
        for row in laid[top + 1 : bottom]:
            row[left] = Cell(across=right - left, continues=True)
    if sum(len(row) > 1 for row in laid) < 2:
        return ""
    return table((list(_filled(row, len(columns) - 1)) for row in laid if row), "A PDF").strip()


def _lines(edges: Iterable[float]) -> list[float]:
    """Where each begins. A line has two edges, and may be double."""
    ordered = sorted(edges)
    return [ordered[0], *(b for a, b in pairwise(ordered) if b - a > _SAME_POINTS)]


def _filled(row: dict[int, Cell], columns: int) -> Iterator[Cell]:
    place = 0
    while place < columns:
        yield (cell := row.get(place, Cell()))
        place += max(cell.across, 1)


def _cell_text(lines: Iterable[str]) -> str:
    text = ""
    for line in lines:
        is_joined = not text or re.search(r"\w[-\u00ad]$", text)
        text += line if is_joined else space_between(text, line) + line
    return text


def unruled_rows(group: Sequence[Band], spans: Sequence[Span]) -> Iterator[tuple[Band, str | None]]:
    """The runs and the text of each row. A heading or a caption is no row."""
    gaps = _gaps(group)
    tight = min(gaps, default=0) + _PADDING
    has_padding = sum(gap > tight for gap in gaps) > 1
    rows: list[dict[int, list[Run]]] = []
    for band, gap in zip(group, [float("inf"), *gaps], strict=True):
        placed = _placed(band, spans)
        is_near = gap <= tight and not any(run.is_under_rule for run in band)
        if is_near and _goes_on(rows[-1], placed, spans, has_padding):
            for column, runs in placed.items():
                rows[-1].setdefault(column, []).extend(runs)
        else:
            rows.append(dict(placed))
    full = [place for place, row in enumerate(rows) if len(row) > 1]
    columns = sorted({column for row in rows for column in row})
    for place, row in enumerate(rows):
        if list(row) == [0] or not (full and full[0] <= place <= full[-1]):
            yield from (([run], None) for run in dict.fromkeys(chain(*row.values())))
        else:
            cells = (_cell_text(run.text for run in row.get(n, ())) for n in columns)
            yield [run for runs in row.values() for run in runs], " | ".join(cells)


def has_rows(group: Sequence[Band], columns: int) -> bool:
    """Whether its columns begin anew together, as those of prose seldom do."""
    gaps = _gaps(group)
    after = [band for band, gap in zip(group[1:], gaps, strict=True) if gap > min(gaps) + _PADDING]
    anew = sum(len(b) >= columns and not any(r.text[0].islower() for r in b) for b in after)
    return anew > 1 and 3 * anew > 2 * len(after)


def _gaps(group: Sequence[Band]) -> list[float]:
    """In line heights."""
    return [gap_between(above, below) / (below[0].height or 1) for above, below in pairwise(group)]


def _placed(band: Band, spans: Sequence[Span]) -> dict[int, list[Run]]:
    """The lines in each column. Where cells are centred, one band has several of them."""
    columns = defaultdict(list)
    for run in band:
        shared = [min(run.right, right) - max(run.left, left) for left, right in spans]
        under = [n for n, each in enumerate(shared) if each > 0] or [shared.index(max(shared))]
        for column in under if len(band) > 1 else under[:1]:  # A heading may span several.
            columns[column].append(run)
    return {column: [_as_one(line) for line in bands(runs)] for column, runs in columns.items()}


def _as_one(band: Band) -> Run:
    runs = from_the_left(band)
    return replace(runs[0], text=" ".join(run.text for run in runs), right=runs[-1].right)


def _goes_on(
    row: dict[int, list[Run]], below: dict[int, list[Run]], spans: Sequence[Span], has_padding: bool
) -> bool:
    pairs = [(row[n][-1], runs[0], spans[n]) for n, runs in below.items() if n in row]
    if list(row) == [0] and 0 in below and not below[0][0].text[0].islower():
        return False
    if any(_FIGURE.fullmatch(a.text) and _FIGURE.fullmatch(b.text) for a, b, _ in pairs):
        return False
    if list(below) == [0] and 0 in row:
        text = below[0][0].text
        # Or it is the next paragraph.
        if text[0].islower() != ends_sentence(text) and len(row) > 1:
            return text[0].islower() and " " in row[0][-1].text
    is_wrapped = all(a.is_full_before(b, right) for a, b, (_, right) in pairs)
    is_hinted = any(
        (b.text[0].islower() or is_wide(b.text[0]) or " " in a.text) and not ends_sentence(a.text)
        if len(below) < len(spans)
        else b.text[0].islower() and " " in a.text and not a.text[0].islower()
        for a, b, _ in pairs
    )
    return is_wrapped and (has_padding or is_hinted)

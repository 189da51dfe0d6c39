"""CSV files, as spreadsheets save them and as they can safely open them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from operator import eq
from pathlib import Path
from statistics import median_high

from greenroom_adapters.documents.reader import read_text
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import nearest

_HEADER_WITHIN = 10
_LARGEST_BYTES = 500_000_000
"""Twice what 100,000 agents take, each with a page of biography."""
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_FORMULA = re.compile(r"'*\s*[=+@-]")
_DELIMITERS = ",;\t|"


def read_table(path: Path, columns: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells that are not blank. Rows above the header are titles."""
    text = read_text(path, _LARGEST_BYTES)

    def known(row: tuple[int, list[str]]) -> int:
        return sum(_column(cell) in columns for cell in row[1])

    headers = [
        (known(row), -row[0], delimiter, row)
        for delimiter in _DELIMITERS
        for row in islice(_rows(path, text, delimiter, strict=False), _HEADER_WITHIN)
    ]
    score, _, delimiter, (start, header) = max(
        headers, key=lambda found: found[:2], default=(0, 0, "", (0, []))
    )
    if not score:
        raise BadInput(f"{path} needs a header row. Its columns can be: {', '.join(columns)}.")
    names = [_column(cell) for cell in header]
    for place, name in enumerate(names):
        if name and name not in columns:
            raise BadInput(
                f"{path}, line {start}: no such column as `{header[place]}`. "
                f"Did you mean `{nearest(name, columns)}`?"
            )
        if name and name in names[:place]:
            raise BadInput(f"{path}, line {start}: the column `{name}` is given twice.")
    for line, row in _rows(path, text, delimiter, strict=True):
        if line > start and not _repeats(row, names):
            cells = {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}
            if any(place >= len(names) or not names[place] for place in cells):
                raise BadInput(f"{path}, line {line}: a cell has no column. Check its quotes.")
            yield line, {names[place]: _restored(cell) for place, cell in cells.items()}


def read_grid(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """A table whose columns are not known beforehand: its header, and each row with its line."""
    text = read_text(path, _LARGEST_BYTES)

    def width(delimiter: str) -> int:
        first = islice(_rows(path, text, delimiter, strict=False), 2 * _HEADER_WITHIN)
        return median_high([len(row) for _, row in first] or [0])

    rows = [
        (line, [cell.strip() for cell in row])
        for line, row in _rows(path, text, max(_DELIMITERS, key=width), strict=True)
    ]
    filled = [sum(map(bool, row)) for _, row in rows[:_HEADER_WITHIN]]
    if len(rows) < 2:
        raise BadInput(f"{path} needs a header row, and rows under it.")
    # A title fills few cells. So may a header, where some columns have no name.
    start = next(place for place, count in enumerate(filled) if 2 * count > max(filled))
    header = rows[start][1]
    for line, row in rows[start + 1 :]:
        if any(row[len(header) :]):
            raise BadInput(f"{path}, line {line}: a cell has no column. Check its quotes.")
    padded = ((line, (row + [""] * len(header))[: len(header)]) for line, row in rows[start + 1 :])
    return header, [(line, row) for line, row in padded if row != header]


def to_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        writer.writerow(f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row)
    return "\ufeff" + out.getvalue()  # Without the mark, Excel does not read it as UTF-8.


def _rows(
    path: Path, text: str, delimiter: str, *, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    lines = (f"{line[1]}\n" for line in _LINE.finditer(text))  # StringIO would copy it fourfold.
    reader, line = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True), 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"{path}, line {line}: {error}. Check its quotes.") from None


def _repeats(row: Sequence[str], names: Sequence[str]) -> bool:
    return len(row) == len(names) and all(map(eq, map(_column, row), names))


def _column(cell: str) -> str:
    return "_".join(cell.casefold().split())


def _restored(cell: str) -> str:
    return cell[1:] if cell[0] == "'" and _FORMULA.match(cell) else cell

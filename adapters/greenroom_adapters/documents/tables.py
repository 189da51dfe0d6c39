"""Tables, as spreadsheets save them and as they can safely open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from operator import eq
from pathlib import Path
from statistics import median_high

from greenroom_adapters.documents import exports, limits
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.documents.sheets import Rows, Sheet, sheets
from greenroom_simulation.errors import BadInput

_HEADER_WITHIN = 10
_TOTAL = re.compile(r"(?i)((grand )?totale?s?|sum|average|mean|合计|总计|平均):?")
_FORMULA = re.compile(r"'*\s*[=+@-]")
_MISSPELT = 0.7
_NO_COLUMN = "a cell has no column. Check its quotes, and the header above it."


def read_table(
    path: Path, columns: Collection[str], reader: Reader
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, and its cells that are not blank. Rows above the header are titles."""
    headers = (
        (len({_column(cell) for cell in row}.intersection(columns)), -line, sheet, row)
        for sheet in sheets(path, reader, limits.TABLE_BYTES)
        for line, row in islice(sheet.rows(False), _HEADER_WITHIN)
    )
    best = max(headers, key=lambda found: found[:2], default=None)
    if not (best and best[0]):
        raise BadInput(f"{path} needs a header row. Its columns can be: {', '.join(columns)}.")
    start, sheet, header = -best[1], best[2], best[3]
    names = _names(header, columns, sheet.place(start), reader)
    body = ((sheet.place(line), row) for line, row in _body(sheet, start, reader))
    for where, row in exports.responses(header, body, reader.say):
        if not _repeats(row, names):
            cells = {place: text for place, cell in enumerate(row) if (text := _tidy(cell))}
            if any(place >= len(names) or not names[place] for place in cells):
                raise BadInput(f"{where}: {_NO_COLUMN}")
            known = {names[p]: _restored(cell) for p, cell in cells.items() if names[p] in columns}
            yield where, known


def read_grid(path: Path, reader: Reader) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """A table whose columns are not known beforehand: its header, and each row with its place."""

    def extent(sheet: Sheet) -> tuple[int, int]:
        first = islice(sheet.rows(False), 2 * _HEADER_WITHIN)
        return sheet.length, median_high([len(row) for _, row in first] or [0])

    sheet = max(sheets(path, reader, limits.SURVEY_BYTES), key=extent, default=None)
    first = list(islice(sheet.rows(True), _HEADER_WITHIN)) if sheet else []
    if not sheet or len(first) < 2:
        raise BadInput(f"{path} needs a header row, and rows under it.")
    # A title fills few cells. So may a header, where some columns have no name.
    most = max(_filled(row) for _, row in first)
    start, row = next((n, r) for n, r in first if 2 * _filled(r) > most or exports.is_export(r))
    # A workbook's row stops at its last filled cell, and SurveyMonkey's header may end in blanks.
    width = max(
        len(r) for n, r in first if n == start or (n == start + 1 and exports.is_export(row))
    )
    header = [*map(_tidy, row), *[""] * (width - len(row))]
    rows = []
    for line, row in _body(sheet, start, reader):
        if _filled(row[len(header) :]):
            raise BadInput(f"{sheet.place(line)}: {_NO_COLUMN}")
        padded = [*map(_tidy, row[: len(header)]), *[""] * (len(header) - len(row))]
        if padded != header:
            rows.append((sheet.place(line), padded))
        if len(rows) * len(header) > limits.SURVEY_BYTES:
            raise BadInput(f"{path} has more than {limits.SURVEY_BYTES:,} cells.")
    while rows and _is_total(rows[-1][1]):
        reader.say(f"{rows.pop()[0]} sums up the rows above it, and is left out.")
    return header, rows


def _is_total(row: Sequence[str]) -> bool:
    label, *figures = [cell for cell in row if cell] or [""]
    return bool(_TOTAL.fullmatch(label)) and not any(map(str.isalpha, "".join(figures)))


def to_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        writer.writerow(f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row)
    return "\ufeff" + out.getvalue()  # Without the mark, Excel does not read it as UTF-8.


def _names(
    header: Sequence[str], columns: Collection[str], place: str, reader: Reader
) -> list[str]:
    """A column of the user's own is left out, unless it looks like a slip for one of ours."""
    names = [_column(cell) for cell in header]
    met, own = set(), []
    for name, typed in zip(names, header, strict=True):
        if name in met:
            raise BadInput(f"{place}: the column `{name}` is given twice.")
        if name in columns:
            met.add(name)
        elif exports.is_export(header) and name in ("status", "start_date", "startdate"):
            own.append(typed.strip())
        elif close := get_close_matches(name, set(columns).difference(names), 1, _MISSPELT):
            raise BadInput(f"{place}: no such column as `{typed}`. Did you mean `{close[0]}`?")
        elif name:
            own.append(typed.strip())
    if own:
        reader.say(f"{place}: these columns are not used: {', '.join(own)}.")
    return names


def _body(sheet: Sheet, start: int, reader: Reader) -> Rows:
    """Less a footer: lone cells at the end, set apart from rows that all have more."""
    lone: list[tuple[int, list[str]]] = []
    end, all_fuller = None, True
    for line, row in ((line, row) for line, row in sheet.rows(True) if line > start):
        if end and all_fuller and line > end + 1 and _filled(row) == 1:
            lone.append((line, row))
            continue
        yield from (*lone, (line, row))
        all_fuller = all_fuller and not lone and _filled(row) > 1
        lone, end = [], line if sheet.length else line + "".join(row).count("\n")
    if lone:
        reader.say(f"{sheet.place(lone[0][0])}: from here on is taken for a footer, and left out.")


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _tidy(cell: str) -> str:
    if not cell.isascii():
        cell = re.sub("[\u200b\ufeff]", "", re.sub("[\u00a0\u202f]", " ", cell))
        cell = unicodedata.normalize("NFC", cell)
    return cell.strip()


def _repeats(row: Sequence[str], names: Sequence[str]) -> bool:
    return len(row) == len(names) and all(map(eq, map(_column, row), names))


def _column(cell: str) -> str:
    return "_".join(_tidy(cell).casefold().replace("-", " ").split())


def _restored(cell: str) -> str:
    return cell[1:] if cell[0] == "'" and _FORMULA.match(cell) else cell

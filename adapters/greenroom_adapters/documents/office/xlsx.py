"""An Excel workbook's cells, as they would be typed into a CSV file."""

import io
import warnings
from collections.abc import Iterator
from typing import Any

import openpyxl

from greenroom_adapters.documents import archives
from greenroom_adapters.documents.sight import Sight
from greenroom_simulation.errors import BadInput

Sheet = list[tuple[int, list[str]]]

_LAST_ROW = 1_048_576


def sheets(data: bytes, sight: Sight) -> dict[str, Sheet]:
    """Those that are not hidden, by title: each row that is not blank, with its number."""
    archives.opened(data, sight.name).close()
    with warnings.catch_warnings(action="ignore"):  # They are about styles and drawings.
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
            for results in (True, False)
        )
        return {
            sheet.title: list(_rows(sheet, formulas[sheet.title], sight.name))
            for sheet in values.worksheets
            if sheet.sheet_state == "visible"
        }


def _rows(sheet: Any, formulas: Any, name: str) -> Iterator[tuple[int, list[str]]]:
    for each in (sheet, formulas):
        each.reset_dimensions()  # Some programs state them wrongly, which would lose rows.
    for number, (row, written) in enumerate(zip(sheet.rows, formulas.rows, strict=True), 1):
        if number > _LAST_ROW:
            raise BadInput(f"{name} is damaged: a sheet has no row beyond {_LAST_ROW:,}.")
        for cell, source in zip(row, written, strict=True):
            if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                raise BadInput(
                    f"{name}, cell {source.coordinate} of {sheet.title}: this formula has no saved "
                    "result. Open the file in a spreadsheet and save it again."
                )
        cells = [_typed(cell.value) for cell in row]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _typed(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.15g}"  # As many digits as a spreadsheet shows.
    return "" if value is None else str(value).replace("_x000D_", "")

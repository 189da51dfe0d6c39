"""The rows of a CSV file or a workbook, before anything is made of them."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from greenroom_adapters.documents import confined, limits
from greenroom_adapters.documents.files import read_bytes
from greenroom_adapters.documents.forms import Form, form_of
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.documents.sight import Sight
from greenroom_simulation.errors import BadInput

Rows = Iterator[tuple[int, list[str]]]
"""Those that are not blank, each with the line that it begins on."""

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_FENCE = re.compile(r"```\w*")  # Around a table that was copied from a chat.
_DELIMITERS = ",;\t|"
_TABLES = "CSV or .xlsx"


@dataclass(frozen=True)
class Sheet:
    """One of a workbook, or one way to read a CSV file."""

    unit: str
    """What stands before a row's number in a message."""
    rows: Callable[[bool], Rows]
    """It is told whether to refuse stray quotation marks."""
    length: int = 0

    def place(self, line: int) -> str:
        return f"{self.unit} {line}"


def sheets(path: Path, reader: Reader, largest: int) -> list[Sheet]:
    data = read_bytes(path, largest)
    form = form_of(path, data, _TABLES)
    if form is Form.XLSX:
        return [
            Sheet(f"{path}, sheet {title}, row", partial(_stored, rows), len(rows))
            for title, rows in confined.parse(form, data, Sight(str(path))).items()
        ]
    if form not in (Form.TEXT, Form.MARKDOWN):
        raise BadInput(f"{path} is {form.noun}. Give {_TABLES}.")
    if max(data.count(b"\n"), data.count(b"\r")) > limits.TABLE_LINES:
        raise BadInput(f"{path} has more than {limits.TABLE_LINES:,} lines.")
    text = reader.decoded(data, str(path))
    return [Sheet(f"{path}, line", partial(_parsed, path, text, sign)) for sign in _DELIMITERS]


def _stored(rows: list[tuple[int, list[str]]], _strict: bool) -> Rows:
    return iter(rows)


def _parsed(path: Path, text: str, delimiter: str, strict: bool) -> Rows:
    lines = (f"{line[1]}\n" for line in _LINE.finditer(text))  # StringIO would copy it fourfold.
    reader, line = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True), 1
    try:
        for row in reader:
            if (written := "".join(row).strip()) and not _FENCE.fullmatch(written):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:  # If not, this may only be the wrong delimiter.
            raise BadInput(f"{path}, line {line}: {error}. Check its quotes.") from None

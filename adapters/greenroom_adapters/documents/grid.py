"""A table as a line for each row, with every cell under its column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from greenroom_adapters.documents import limits
from greenroom_adapters.documents.prose import PAGE, joined

_WIDEST = 1000
_LONGEST_REPEAT = 200
_DITTO = "〃"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    across: int = 1
    down: int = 1
    continues: bool = False
    """It is the lower part of the cell above."""


def table(rows: Iterable[Sequence[Cell]], name: str) -> str:
    """A merged cell stands in each row and column that it covers."""
    laid, size = [], 0
    for row in _laid_out(rows):
        laid.append(row)
        limits.require_short(size := size + sum(len(text) + 3 for text, _ in row), name)
    used = [sum(is_own and _is_used(text) for text, is_own in row) for row in laid]
    is_frame = max(used, default=0) < 2
    lines = (_line(row, count, is_frame) for row, count in zip(laid, used, strict=True))
    return "\n\n".join(["", *lines, ""])


def _laid_out(rows: Iterable[Sequence[Cell]]) -> Iterator[list[tuple[str, bool]]]:
    """Each place's text, and whether it begins there."""
    above: list[tuple[str, int]] = []
    for cells in rows:
        row = {p: (text, False, left - 1) for p, (text, left) in enumerate(above) if left > 0}
        place = 0
        for cell in cells:
            while place in row:
                place += 1
            text = above[place][0] if cell.continues and place < len(above) else cell.text
            for step in range(min(max(cell.across, 1), _WIDEST)):
                is_own = not (step or cell.continues)
                row[place] = text if is_own else _repeated(text), is_own, cell.down - 1
                place += 1
        places = [row.get(place, ("", False, 0)) for place in range(max(row, default=-1) + 1)]
        above = [(_repeated(text), left) for text, _, left in places]
        yield [(text, is_own) for text, is_own, _ in places]


def _repeated(text: str) -> str:
    return text.replace(PAGE, "") if len(text.strip()) <= _LONGEST_REPEAT else _DITTO


def _is_used(text: str) -> bool:
    return bool(text.replace(PAGE, "").strip())


def _line(row: Sequence[tuple[str, bool]], used: int, is_frame: bool) -> str:
    """A heading across the table, or a frame around paragraphs, is no row."""
    own = "\n\n".join(text for text, is_own in row if is_own)
    is_heading = used == 1 and row[0][1] and _is_used(row[0][0])
    if is_frame or not used or is_heading or (used == 1 and "\n\n" in own.strip()):
        return own
    return " | ".join(joined(text.splitlines()).replace("\t", " ") for text, _ in row)

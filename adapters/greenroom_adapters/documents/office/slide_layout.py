"""Where things are on a slide, and the order in which they are read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from greenroom_adapters.documents.archives import Element, attribute
from greenroom_adapters.documents.sight import Colour

Box = tuple[float, float, float, float]
Placed = tuple[Box, str]

POINT = 12_700
_SLACK = 8 * POINT
"""Text boxes often overlap by their margins."""
_USUAL_POINTS = {"title": 44, "body": 28, "": 18}


@dataclass(frozen=True)
class Shape:
    xml: Element
    box: Box
    is_filled: bool
    is_opaque: bool
    fill: Colour | None
    """If it is one opaque colour."""
    list_styles: tuple[Element, ...]
    """Those of the layout and the master, the nearest first."""

    def overlaps(self, box: Box) -> bool:
        return all(self.box[n] < box[n + 2] and box[n] < self.box[n + 2] for n in (0, 1))

    def covers(self, box: Box) -> bool:
        return all(self.box[n] <= box[n] and box[n + 2] <= self.box[n + 2] for n in (0, 1))

    @property
    def role(self) -> str:
        holder = self.xml.find("*/{*}nvPr/{*}ph")
        role = "" if holder is None else attribute(holder, "type", "body")
        return "title" if role == "ctrTitle" else role

    def may_have_text_at(self, y: float, text: str) -> bool:
        """A guess, since a file has the box and not the lines."""
        left, top, right, bottom = self.box
        usual_anchor = "" if self.role == "title" else "t"
        if attribute(self.xml.find(".//{*}bodyPr"), "anchor", usual_anchor) != "t":
            return top < y < bottom
        sizes = [int(attribute(run, "sz", "0")) / 100 for run in self.xml.iter("{*}rPr")]
        usual_points = _USUAL_POINTS.get(self.role, _USUAL_POINTS["body"])
        size = POINT * (max(sizes, default=0) or usual_points)
        across = (right - left) / (size / 2)
        lines = sum(math.ceil(len(line) / across) for line in text.splitlines())
        return top < y < top + 1.4 * size * lines


def in_reading_order(placed: Sequence[Placed]) -> Iterator[str]:
    """Down each column of headings or cards, but across three or more rows that are alike."""
    groups: list[list[list[Placed]]] = []
    rows = _parted(placed, 1)
    gaps = [
        min(b[1] for b, _ in below) - max(b[3] for b, _ in above) for above, below in pairwise(rows)
    ]
    for row, gap in zip(rows, [math.inf, *gaps], strict=False):
        together = [each for earlier in groups[-1:] for own in earlier for each in own] + row
        is_apart = gap > 2 * max(min(gaps, default=0), _SLACK) and len(rows) > 3
        if is_apart or not groups or len(_parted(together, 0)) < 2:
            groups.append([])
        groups[-1].append(row)
    for group in groups:
        is_grid = len(group) > 2 and len(set(map(len, group))) == 1
        for part in group if is_grid else [[each for row in group for each in row]]:
            for column in _parted(part, 0):
                yield from (text for _, text in sorted(column, key=lambda each: each[0][1]))


def _parted(placed: Sequence[Placed], axis: int) -> list[list[Placed]]:
    """Into columns for axis 0, and rows for 1."""
    parts: list[list[Placed]] = []
    end = -math.inf
    for each in sorted(placed, key=lambda each: each[0][axis]):
        if each[0][axis] > end - _SLACK:
            parts.append([])
        parts[-1].append(each)
        end = max(end, each[0][axis + 2])
    return parts


def moved(box: Box, frame: Element | None) -> Box:
    """From a group's own measure to that of the slide."""
    if frame is None or len(frame) < 4:
        return box
    to, size, start, extent = ([int(n) for n in part.values()] for part in list(frame)[:4])
    left, top, right, bottom = (
        to[n % 2] + (edge - start[n % 2]) * size[n % 2] / (extent[n % 2] or 1)
        for n, edge in enumerate(box)
    )
    return left, top, right, bottom

"""A page as it is drawn. A letter is seen if the page would look different without it."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from greenroom_adapters.documents.pdf.glyphs import Glyph, Piece, upright
from greenroom_adapters.documents.sight import SMALLEST_POINTS, Omission, are_alike

Array = NDArray[Any]

_SCALE, _MOST_PIXELS = 1.5, 2400
_DIFFERENT, _DARK = 12, 60
_MOST_LAYERS, _THIN_PIXELS = 4, 4
_DASH_PIXELS, _MOST_RULES = 5, 5000
_BEYOND_LATIN = "\u0250"
_DEEPEST = 30
_SHORTEST_WALL = 24
"""In points."""


class Rule(NamedTuple):
    """A straight edge in what is drawn, such as one side of a line."""

    at: float
    start: float
    end: float


class Picture:
    """Places are upright for the page's usual text."""

    def __init__(self, page: Any, turn: int, glyphs: Sequence[Glyph]) -> None:
        self._page, self._turn = page, turn
        left, top, right, bottom = upright(turn, *page.get_bbox())
        self._corner = np.array([left, top, left, top])
        self._scale = min(_SCALE, _MOST_PIXELS / max(right - left, bottom - top, 1))
        page.set_rotation(90 * turn)
        texts = [text.raw for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], _DEEPEST)]
        read = {bytes(glyph.piece.handle) for glyph in glyphs if glyph.piece}
        self._copies = [text for text in texts if bytes(text) not in read]
        """PDFium reads only one copy of text that has a shadow, and it may be the hidden one."""
        for text in texts:
            raw.FPDFPageObj_SetIsActive(text, False)
        self._bare = self._drawn([])
        blue, green, red = np.moveaxis(self._bare, -1, 0)
        self._grey = np.minimum(np.minimum(blue, green), red)
        is_blank = self._grey.min() == self._grey.max()
        self.floors = [] if is_blank else self._rules(self._grey, top, left)
        walls = [] if is_blank else self._rules(self._grey.T, left, top)
        # A short one is the side of a highlight, unless a merged cell has cut it off a long one.
        tall = {wall.at for wall in walls if wall.end - wall.start > _SHORTEST_WALL}
        self.walls = [wall for wall in walls if wall.at in tall]
        self.has_overprinting = False

    def unseen(self, glyphs: Sequence[Glyph], is_scan: bool) -> Iterator[tuple[Glyph, Omission]]:
        boxes = self._pixels([upright(self._turn, *glyph.ink) for glyph in glyphs])
        middles = boxes + np.outer((boxes[:, 3] - boxes[:, 1]) // 4, (0, 1, 0, -1))
        # A glyph is drawn at the nearest whole pixel, which may take a thin one out of its box.
        margins = np.tile(boxes[:, 2:] - boxes[:, :2] <= _THIN_PIXELS, 2) * (-1, -2, 1, 2)
        boxes = (boxes + margins).clip(0, self._grey.shape[::-1] * 2)
        is_changed, is_changed_within = np.zeros((2, len(glyphs)), bool)
        for pieces in self._layers(glyphs):
            own = np.array([glyph.piece in pieces for glyph in glyphs])
            drawn = self._drawn([*self._copies, *(piece.handle for piece in pieces)])
            sums = _sums(_differs(drawn, self._bare))
            is_changed |= own & (_within(sums, boxes) > 0)
            is_changed_within |= own & (_within(sums, middles) > 0)
        # OCR lays unpainted text over a scan, where the reader sees it.
        is_ocr = is_scan and is_changed.mean() < 0.5
        for place in np.flatnonzero(~is_changed_within).tolist():
            glyph = glyphs[place]
            centre = np.array(upright(self._turn, *glyph.room)).reshape(2, 2).mean(axis=0)
            if not self._behind(self._pixels([(*centre, *centre + 1)])[0]).size:
                yield glyph, Omission.OFF_PAGE
            elif is_changed[place]:  # Only its tips show.
                is_tall = boxes[place, 3] - boxes[place, 1] > 2 * _THIN_PIXELS
                if is_tall and glyph.letter.isalnum() and glyph.letter < _BEYOND_LATIN:
                    yield glyph, Omission.BLENDED
            elif not self._may_be_seen(glyph, is_ocr):
                yield glyph, Omission.BLENDED
        for glyph in glyphs:
            height = glyph.room[3] - glyph.room[1]
            if glyph.piece and max(height, glyph.piece.size) < SMALLEST_POINTS:
                yield glyph, Omission.HIDDEN

    def is_plain(self, left: float, top: float, right: float, bottom: float) -> bool:
        behind = self._behind(self._pixels([(left, top, right, bottom)])[0])
        return bool(behind.size and np.ptp(behind) < _DIFFERENT)

    def _may_be_seen(self, glyph: Glyph, is_ocr: bool) -> bool:
        """Though it drew nothing: a scan or a shape shows it, or this machine lacks its font."""
        assert glyph.piece
        left, top, right, bottom = self._pixels([upright(self._turn, *glyph.room)])[0]
        if is_ocr:
            reach = bottom - top
            around = self._behind((max(left - reach // 2, 0), top, right + reach // 2, bottom))
            return bool(around.size and np.ptp(around) > _DARK and np.mean(around < _DARK) < 0.55)
        rim = self._behind((left, top - 2, right, top))
        if rim.size and np.ptp(rim) < _DIFFERENT:  # Text with a gradient is drawn as a shape.
            inked = self._behind(self._pixels([upright(self._turn, *glyph.ink)])[0])
            is_solid = inked.size and inked[:, 1:-1].max(initial=0) < _DARK and inked.shape[1] > 6
            if inked.size and np.ptp(inked, axis=1).mean() > _DARK and not is_solid:
                return True
        if glyph.piece.is_embedded or (glyph.letter < _BEYOND_LATIN and not glyph.piece.font):
            return bool(glyph.ink[0] == glyph.ink[2] or glyph.ink[1] == glyph.ink[3])
        colour = [ctypes.c_uint() for _ in range(4)]
        raw.FPDFPageObj_GetFillColor(glyph.piece.handle, *colour)
        paper = self._bare[(top + bottom) // 2 - 1, (left + right) // 2 - 1][::-1]
        return bool(
            raw.FPDFTextObj_GetTextRenderMode(glyph.piece.handle)
            != raw.FPDF_TEXTRENDERMODE_INVISIBLE
            and not are_alike(tuple(part.value for part in colour[:3]), tuple(map(int, paper)))
        )

    def _layers(self, glyphs: Sequence[Glyph]) -> list[set[Piece]]:
        """Pieces that overlap are drawn apart, or one typed over another would vouch for it."""
        ends: dict[Piece, list[Glyph]] = {}
        for glyph in glyphs:
            assert glyph.piece
            ends.setdefault(glyph.piece, [glyph, glyph])[1] = glyph
        layers: list[tuple[set[Piece], Array]] = []
        for piece, pair in ends.items():
            boxes = self._pixels([upright(self._turn, *glyph.room) for glyph in pair])
            (left, top), (right, bottom) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
            rim = (bottom - top) // 3
            core = np.s_[top + rim : bottom - rim, left + 2 : max(right - 2, 0)]
            free = next((layer for layer in layers if not layer[1][core].any()), None)
            if free is None and len(layers) < _MOST_LAYERS:
                layers.append((set(), np.zeros(self._grey.shape, bool)))
            pieces, taken = free or layers[-1]
            pieces.add(piece)
            taken[core] = True
        self.has_overprinting = len(layers) > 1
        return [pieces for pieces, _ in layers]

    def _drawn(self, texts: Sequence[Any]) -> Array:
        for text in texts:
            raw.FPDFPageObj_SetIsActive(text, True)
        drawn = np.array(self._page.render(self._scale, may_draw_forms=False).to_numpy()[..., :3])
        for text in texts:
            raw.FPDFPageObj_SetIsActive(text, False)
        return drawn

    def _pixels(self, boxes: Sequence[Sequence[float]]) -> Array:
        height, width = self._grey.shape
        placed = (np.array(boxes) - self._corner) * self._scale + (0, 0, 0.99, 0.99)
        return np.asarray(placed.clip(0, (width, height, width, height)).astype(int))

    def _behind(self, box: Any) -> Array:
        return np.asarray(self._grey[box[1] : box[3], box[0] : box[2]])

    def _rules(self, grey: Array, first: float, start: float) -> list[Rule]:
        """Those that run along the rows of `grey`. A dashed line is one."""
        edges = np.pad(_apart(grey[1:], grey[:-1]), ((0, 0), (1, 1)))
        rows, places = np.divmod(np.flatnonzero(edges[:, 1:] != edges[:, :-1]), edges.shape[1] - 1)
        rows, starts, ends = rows[::2], places[::2], places[1::2]
        is_new = np.r_[True, (np.diff(rows) > 0) | (starts[1:] - ends[:-1] > _DASH_PIXELS), True]
        if not rows.size:
            return []
        rules = np.c_[rows[is_new[:-1]] + 1, starts[is_new[:-1]], ends[is_new[1:]]]
        longest = rules[np.argsort(rules[:, 1] - rules[:, 2], kind="stable")[:_MOST_RULES]]
        return [
            Rule(*rule)
            for rule in (longest / self._scale + (first, start, start)).tolist()
            if rule[2] - rule[1] > 2
        ]


def _apart(one: Array, other: Array) -> Array:
    return np.asarray(np.maximum(one, other) - np.minimum(one, other) > _DIFFERENT)


def _differs(one: Array, other: Array) -> Array:
    apart = _apart(one, other)
    return np.asarray(apart[..., 0] | apart[..., 1] | apart[..., 2])


def _sums(marked: Array) -> Array:
    """The count above and to the left of each corner."""
    padded = np.pad(marked, ((1, 0), (1, 0)))
    return padded.cumsum(axis=1, dtype=np.int32).cumsum(axis=0, dtype=np.int32)


def _within(sums: Array, boxes: Array) -> Array:
    left, top, right, bottom = boxes.T
    return np.asarray(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left])

"""What a line through or between letters, or a change of level, makes of them."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from greenroom_adapters.documents.equations import fraction
from greenroom_adapters.documents.pdf.glyphs import GUESSED, Glyph, baseline, upright
from greenroom_adapters.documents.pdf.picture import Picture
from greenroom_adapters.documents.signs import shifted

_THROUGH = 0.14, 0.5
"""Above the baseline. This and the rest are shares of the font's size."""
_OVERHANG = 0.8
_RAISED, _LOWERED = (0.2, 0.7), (0.07, 0.6)
_SMALLER, _SMALLEST = 0.9, 0.4
_NEAR = 0.45
_LONGEST_SCRIPT = 12


def read_rules(glyphs: Sequence[Glyph], picture: Picture, turn: int) -> list[Glyph]:
    """Puts each stacked fraction on one line, and gives the letters that are struck through."""
    level = [glyph for glyph in glyphs if glyph.piece and glyph.piece.turn == turn and glyph.letter]
    if not (level and picture.floors):
        return []
    left, _, right, _ = np.array([upright(turn, *glyph.room) for glyph in level]).T
    base, size = np.array([(baseline(g.piece), g.piece.size or 1) for g in level if g.piece]).T
    centre, struck = (left + right) / 2, []
    for at, start, end in picture.floors:
        height, spanned = (base - at) / size, (start < centre) & (centre < end)
        is_crossed = (_THROUGH[0] < height) & (height < _THROUGH[1])
        crossed = np.flatnonzero(spanned & is_crossed)
        stacked = np.flatnonzero(spanned & (height > -0.75) & (height < 1.3))
        if not (near := crossed if crossed.size else stacked).size:
            continue
        em = size[near].max()
        if max(left[near].min() - start, end - right[near].max()) > _OVERHANG * em:
            continue  # A table's border, or a chart's grid.
        if crossed.size:
            # The edges of a shadow or a gradient are no line.
            sides = left[crossed].min() + 1, right[crossed].max() - 1
            rows = (at + step * em for step in (-0.3, -0.2, 0.2, 0.3))
            if sum(picture.is_plain(sides[0], y, sides[1], y) for y in rows) > 2:
                struck += [level[place] for place in crossed]
            continue
        above, below = (stacked[side] for side in (height[stacked] < 0, height[stacked] > 0))
        is_fraction = above.size and below.size and np.ptp(stacked) < stacked.size
        if not (is_fraction and level[above[0]].letter):
            continue
        for place in (stacked[0] - 1, stacked[-1] + 1):  # A letter of the line that it is in.
            is_in_line = 0 <= place < len(level) and is_crossed[place]
            if is_in_line and max(start - right[place], left[place] - end) < 1.5 * em:
                top, bottom = ("".join(level[p].letter for p in part) for part in (above, below))
                own, written = level[place].letter, fraction(top, bottom)
                follows = place < stacked[0]
                level[place].letter = own + written.rstrip() if follows else written + own
                for part in stacked:
                    level[part].letter = ""
                break
    return struck


def read_levels(glyphs: list[Glyph], turn: int) -> None:
    """Writes raised and lowered letters as such, as part of the line that they belong to."""

    def style(place: int) -> tuple[float, float]:
        piece = glyphs[place].piece
        assert piece
        return round(baseline(piece), 1), round(piece.size, 1)

    places = (p for p, g in enumerate(glyphs) if g.letter and g.piece and g.piece.turn == turn)
    groups = [list(group) for _, group in groupby(places, key=style)]
    for number, group in enumerate(groups):
        if len(group) > _LONGEST_SCRIPT:
            continue
        before = [(groups[number - 1][-1], group[0])] if number else []
        after = [(groups[number + 1][0], group[-1])] if number + 1 < len(groups) else []
        for neighbour, nearest in (*before, *after):
            if rise := _rise(glyphs[nearest], glyphs[neighbour], turn, follows=neighbour < nearest):
                first, *rest = (glyphs[place] for place in group)
                first.letter = shifted("".join(glyph.letter for glyph in (first, *rest)), rise)
                for glyph in rest:
                    glyph.letter = ""
                for glyph in (first, *rest):
                    glyph.piece = glyphs[neighbour].piece
                _close_up(glyphs, neighbour, nearest, turn)
                for other, own in after:
                    _close_up(glyphs, other, own, turn)
                break


def _rise(glyph: Glyph, beside: Glyph, turn: int, *, follows: bool) -> int:
    assert glyph.piece
    assert beside.piece
    size = beside.piece.size or 1
    height, share = (baseline(beside.piece) - baseline(glyph.piece)) / size, glyph.piece.size / size
    if _gap(glyph, beside, turn) > _NEAR * size or not _SMALLEST < share < 1.02:
        return 0
    if _RAISED[0] < height < _RAISED[1] and (follows or share < _SMALLER):
        return 1
    return -1 if _LOWERED[0] < -height < _LOWERED[1] and share < _SMALLER else 0


def _gap(one: Glyph, other: Glyph, turn: int) -> float:
    (left, _, right, _), (start, _, end, _) = upright(turn, *one.room), upright(turn, *other.room)
    return max(left - end, start - right)


def _close_up(glyphs: list[Glyph], one: int, other: int, turn: int) -> None:
    """PDFium infers a new line at a change of level."""
    piece = glyphs[one].piece
    if piece and abs(_gap(glyphs[one], glyphs[other], turn)) < 0.15 * piece.size:
        for glyph in glyphs[min(one, other) : max(one, other)]:
            glyph.letter = "" if glyph.letter == GUESSED else glyph.letter

"""A page's characters and their places, from PDFium."""

import ctypes
import math
import unicodedata
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pypdfium2.raw as raw

from greenroom_adapters.documents.prose import PAGE, is_wide
from greenroom_adapters.documents.signs import UNKNOWN, drawn, symbol_font

Box = tuple[float, float, float, float]

GUESSED = "\n"
"""A space that PDFium inferred, where the file has none."""
_LINE_HYPHEN = 2
"""The code that PDFium gives to a hyphen at the end of a line."""
_ASKEW, _WATERMARK_POINTS = 0.15, 16


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """Text that one instruction draws."""

    handle: Any
    turn: int | None
    """The quarter turns that it is written at. None is on a slant, as a watermark is."""
    origin: tuple[float, float]
    size: float
    font: str
    is_embedded: bool


@dataclass(slots=True)
class Glyph:
    """Its boxes are in the page's own measure. A letter that is not seen becomes empty."""

    letter: str
    piece: Piece | None = None
    """None for a space."""
    room: Box = (0, 0, 0, 0)
    ink: Box = (0, 0, 0, 0)


def glyphs_of(text: Any) -> list[Glyph]:
    handle, room, found = text.raw, raw.FS_RECTF(), []
    left, right, bottom, top = ink = [ctypes.c_double() for _ in range(4)]
    pieces: dict[bytes, Piece] = {}
    for place in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, place)
        letter = "-" if code == _LINE_HYPHEN else chr(code) if 8 < code < 0x110000 else UNKNOWN
        if letter.isspace() or not (owner := raw.FPDFText_GetTextObject(handle, place)):
            found.append(Glyph(GUESSED if raw.FPDFText_IsGenerated(handle, place) else " "))
            continue
        if (piece := pieces.get(bytes(owner))) is None:
            piece = pieces[bytes(owner)] = _piece(handle, place, owner)
        if piece.font and (piece.font != "symbol" or code >= 0xF000):  # PDFium knows Symbol.
            letter = drawn(letter, piece.font)
        elif code >= 128 and not is_wide(letter) and raw.FPDFText_HasUnicodeMapError(handle, place):
            letter = UNKNOWN
        raw.FPDFText_GetLooseCharBox(handle, place, room)
        raw.FPDFText_GetCharBox(handle, place, *ink)
        boxes = (
            (room.left, room.bottom, room.right, room.top),
            (left.value, bottom.value, right.value, top.value),
        )
        if math.isfinite(sum(boxes[0]) + sum(boxes[1])):
            found.append(Glyph(letter.replace(PAGE, ""), piece, *boxes))
    return _with_ligatures_in_order(_without_tracking(found))


def upright(turn: int, left: float, bottom: float, right: float, top: float) -> Box:
    """Left, top, right and bottom, for one who reads text of that turn, with y growing down."""
    return [
        (left, -top, right, -bottom),
        (bottom, left, top, right),
        (-right, bottom, -left, top),
        (-top, -right, -bottom, -left),
    ][turn]


def baseline(piece: Piece) -> float:
    return upright(piece.turn or 0, *piece.origin, *piece.origin)[1]


def _piece(text: Any, place: int, handle: Any) -> Piece:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text, place, matrix)
    raw.FPDFText_GetCharOrigin(text, place, x, y)
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(text, place, name, len(name), None)
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    size = abs(raw.FPDFText_GetFontSize(text, place)) * math.hypot(matrix.c, matrix.d)
    slanted = None if size > _WATERMARK_POINTS else 1  # Small, it is a heading in a table.
    return Piece(
        handle,
        turn=round(quarters) % 4 if abs(quarters - round(quarters)) < _ASKEW else slanted,
        origin=(x.value, y.value),
        size=size,
        font=symbol_font(name.value.decode("latin-1")),
        is_embedded=raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(handle)) == 1,
    )


def _without_tracking(glyphs: list[Glyph]) -> list[Glyph]:
    """PDFium infers spaces between capitals that are set wide, though the file has its own."""
    if all(glyph.letter != " " for glyph in glyphs):
        return glyphs
    for one, space, other in zip(glyphs, glyphs[1:], glyphs[2:], strict=False):
        if space.letter == GUESSED and one.piece and (one.letter + other.letter).isupper():
            is_level = abs(one.room[1] - other.room[1]) < 1
            if is_level and 0 <= other.room[0] - one.room[2] < 0.22 * one.piece.size:
                space.letter = ""
    return glyphs


def _with_ligatures_in_order(glyphs: list[Glyph]) -> list[Glyph]:
    """PDFium turns a right-to-left word round, and with it the letters of each joined sign."""
    ordered: list[Glyph] = []
    for _, same in groupby(glyphs, key=lambda glyph: glyph.ink):
        sign = list(same)
        is_turned = len(sign) > 1 and all(
            glyph.letter and unicodedata.bidirectional(glyph.letter[0]) in ("R", "AL")
            for glyph in sign
        )
        ordered += sign[::-1] if is_turned else sign
    return ordered

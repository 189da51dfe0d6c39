"""Rich Text. striprtf's own text has the hidden and struck words, so only its tables are used."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from xml.etree.ElementTree import Element

from striprtf.striprtf import charset_map, destinations, specialchars

from greenroom_adapters.documents.equations import equation
from greenroom_adapters.documents.forms import cut_short
from greenroom_adapters.documents.grid import Cell, table
from greenroom_adapters.documents.numbering import bullet
from greenroom_adapters.documents.sight import BLACK, WHITE, Colour, Look, Omission, Sight
from greenroom_adapters.documents.signs import symbol_font
from greenroom_adapters.documents.web.html import html_text

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}])++)|\\(.)|([{}])", re.DOTALL
)
_ESCAPE = re.compile(rb"\\'(..)|[\r\n]")
_READ = {"shp", "shpgrp", "shpinst", "ud", "object", "result", "mmath", "nesttableprops"}
_READ |= {"moMathPara"}
_ASIDES = ("footnote", "shptxt", "dptxbxtext")
_LEFT_OUT = {"annotation": Omission.COMMENTS, "objdata": Omission.OBJECTS}
_LEFT_OUT |= dict.fromkeys(("pict", "shppict"), Omission.PICTURES)
_SWITCHES = {"v": Omission.HIDDEN, "deleted": Omission.STRUCK, "mvfmf": Omission.STRUCK}
_SWITCHES |= dict.fromkeys(("strike", "striked"), Omission.STRUCK)
_RISES = {"super": 1, "up": 1, "sub": -1, "dn": -1, "nosupersub": 0}
_SYMBOL = re.compile(r'SYMBOL\s+(\d+).*?"([^"]+)"')
_SAME_TWIPS = 60
_UNSET = 25
"""A form field's result, when it has its default."""

_Word = tuple[str, int | None]
_Group = list["_Word | bytes | _Group"]


@dataclass(frozen=True)
class _State:
    look: Look = field(default_factory=Look)
    font: int | None = None
    page: Colour | None = WHITE
    substitutes: int = 1
    """The characters after a Unicode one, which are for older programs."""
    is_copy: bool = False
    """Outlook keeps a mail's HTML inside RTF, with a copy for programs that read only RTF."""


def rtf_text(data: bytes, sight: Sight) -> str:
    walk = _Walk(sight)
    walk.group(_parsed(data, sight.name), _State())
    text = walk.finished().encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return html_text(text, sight) if walk.is_html else text


def _parsed(data: bytes, name: str) -> _Group:
    opened: list[_Group] = [[]]
    place = 0
    while found := _TOKEN.search(data, place):
        word, number, text, sign, brace = found.groups()
        place = found.end() + (max(int(number or 0), 0) if word == b"bin" else 0)
        if brace == b"{":
            opened.append([])
        elif brace:
            if len(opened) == 2:
                return opened[1]
            opened[-2].append(opened.pop())
        elif text:
            if plain := _ESCAPE.sub(lambda code: bytes.fromhex((code[1] or b"").decode()), text):
                opened[-1].append(plain)
        else:
            opened[-1].append(((word or sign).decode("latin-1"), int(number) if number else None))
    raise cut_short(name)


def _flat(group: _Group) -> Iterator[_Word | bytes]:
    for item in group:
        yield from _flat(item) if isinstance(item, list) else [item]


def _name(group: _Group) -> str:
    words = (item[0] for item in group[:2] if isinstance(item, tuple) and item[0] != "*")
    return next(words, "") if group and isinstance(group[0], tuple) else ""


def _ascii(group: _Group) -> str:
    return b"".join(item for item in _flat(group) if isinstance(item, bytes)).decode("latin-1")


def _is_optional(item: _Word | bytes | _Group) -> bool:
    """Whether it is a group that a program may skip if it does not know it."""
    return isinstance(item, list) and item[:1] == [("*", None)]


def _is_black_box(shape: _Group) -> bool:
    is_black = "fillColor0f" in _ascii(shape) + "f"
    return is_black and ("shpfblwtxt", 0) in shape and ("shptxt", None) not in _flat(shape)


class _Walk:
    def __init__(self, sight: Sight) -> None:
        self.is_html = False
        self._sight, self._encoding = sight, "cp1252"
        self._fonts: dict[int | None, tuple[str | None, str]] = {}
        self._colours: list[Colour | None] = []
        self._done: list[str] = []
        self._text: list[str] = []
        """Since the last paragraph, or in a table since the last cell."""
        self._asides: list[str] = []
        self._rows: list[list[tuple[str, dict[str, int]]]] = []
        self._cells: list[str] = []
        self._layout: list[dict[str, int]] = [{}]
        self._in_table, self._skipping = False, 0

    def finished(self) -> str:
        self._paragraph_ends(in_table=False)
        return "".join(self._done)

    def group(self, group: _Group, state: _State) -> None:
        for item in group:
            if isinstance(item, list):
                self._nested(item, state)
            elif isinstance(item, bytes):
                skipped, self._skipping = self._skipping, max(self._skipping - len(item), 0)
                encoding = self._fonts.get(state.font, (None, ""))[0] or self._encoding
                self._add(item[skipped:].decode(encoding, "replace"), state)
            else:
                state = self._word(*item, state)

    def _nested(self, group: _Group, state: _State) -> None:
        name, self._skipping = _name(group), 0
        if name in _LEFT_OUT:
            self._sight.left_out.add(_LEFT_OUT[name])
        elif name == "fonttbl":
            self._read_fonts(group)
        elif name == "colortbl":
            self._read_colours(group)
        elif name == "htmltag":
            self.group(group, _State(substitutes=state.substitutes))
        elif name == "moMath":
            self._add(equation(self._math(group, state)), state)
        elif name == "fldinst":
            self._field(group, state)
        elif name in ("listtext", "pntext"):
            label = self._apart(group, state).strip()
            is_number = any(map(str.isalnum, label)) and label != "o"
            self._text.append(f"{label} " if is_number else bullet(label))
        elif name in _ASIDES:
            page = WHITE if name == "footnote" else None
            aside = _State(Look(state.look.unseen, paper=page), page=page)
            self._asides.append(self._apart(group, aside))
        elif name == "shpinst" and _is_black_box(group):
            raise self._sight.black_box()
        elif name in _READ or not (name in destinations or _is_optional(group)):
            self.group(group, state)

    def _word(self, word: str, number: int | None, state: _State) -> _State:
        look, is_on = state.look, number != 0
        if word == "u" and number is not None:
            self._add(chr(number % 0x10000), state)
            self._skipping = state.substitutes
        elif word in ("par", "sect", "page", "\n", "\r") and not self.is_html:
            self._paragraph_ends(self._in_table)
        elif word in ("cell", "row", "trowd", "cellx", "clvmrg", "clmrg", "clcbpat", "trleft"):
            self._table_word(word, number or 0)
        elif word in specialchars:
            sign = " | " if word == "nestcell" else specialchars[word]
            self._add(sign, replace(state, look=Look(look.unseen)))
        elif word in ("intbl", "pard"):
            self._in_table = word == "intbl"
            shading = self._layout[len(self._cells) :][:1] if self._in_table else []
            page = (shading and self._colour(shading[0].get("clcbpat"))) or state.page
            return replace(state, look=replace(look, paper=page))
        elif word in ("ansicpg", "fromhtml"):
            self.is_html |= word == "fromhtml"
            self._encoding = f"cp{number}" if word == "ansicpg" and number else self._encoding
        elif word == "uc":
            return replace(state, substitutes=number or 0)
        elif word == "htmlrtf":
            return replace(state, is_copy=is_on)
        elif word == "f":
            font = "" if self.is_html else self._fonts.get(number, (None, ""))[1]
            return replace(state, font=number, look=replace(look, font=font))
        elif word == "plain":
            paper = WHITE if look.paper == WHITE else None
            return replace(state, font=None, look=Look(paper=paper))
        return state if self.is_html else replace(state, look=self._styled(look, word, number))

    def _styled(self, look: Look, word: str, number: int | None) -> Look:
        if word in _SWITCHES and (number != 0 or look.unseen is _SWITCHES[word]):
            return replace(look, unseen=None if number == 0 else _SWITCHES[word])
        if word in _RISES and (number != 0 or word in ("super", "sub")):
            return replace(look, rise=0 if number == 0 else _RISES[word])
        if word == "cf":
            return replace(look, ink=self._colour(number))
        if word in ("highlight", "cb", "chcbpat", "cbpat") and (paper := self._colour(number)):
            ink = look.ink or (BLACK if word == "highlight" else None)
            return replace(look, paper=paper, ink=ink)
        is_tiny = word == "fs" and (number or 24) < 3
        return replace(look, unseen=Omission.HIDDEN) if is_tiny else look

    def _add(self, text: str, state: _State) -> None:
        if not state.is_copy:
            self._text.append(self._sight.shown(text, state.look))

    def _apart(self, group: _Group, state: _State) -> str:
        walk = _Walk(self._sight)
        walk._fonts, walk._colours, walk._encoding = self._fonts, self._colours, self._encoding
        walk.group(group, state)
        return walk.finished()

    def _paragraph_ends(self, in_table: bool) -> None:
        self._text += ["\n\n", *self._asides]
        self._asides = []
        if not in_table:
            self._done += [self._table() if self._rows else "", *self._cells, *self._text]
            self._rows, self._cells, self._text = [], [], []

    def _table_word(self, word: str, number: int) -> None:
        if word == "cell":
            self._paragraph_ends(in_table=True)
            self._cells.append("".join(self._text))
            self._text = []
        elif word == "row":
            layout = [*self._layout, *({},) * len(self._cells)]
            self._rows.append(list(zip(self._cells, layout, strict=False)))
            self._cells, self._in_table = [], False
        elif word == "trowd":
            self._layout = [{}]
        else:
            self._layout[-1][word] = number
            self._layout += [{}] if word == "cellx" else []

    def _table(self) -> str:
        """A cell's right edge is all that says which columns it covers."""
        edges = sorted({layout.get("cellx", 0) for row in self._rows for _, layout in row})
        edges = [edge for edge, after in pairwise([*edges, 10**9]) if after - edge > _SAME_TWIPS]
        rows = []
        for row in self._rows:
            left = row[0][1].get("trleft", 0) if row else 0
            place = bisect_right(edges, left + _SAME_TWIPS)
            cells = [Cell(across=place)] if place else []
            for text, layout in row:
                across = max(bisect_right(edges, layout.get("cellx", 0) + _SAME_TWIPS) - place, 1)
                place += across
                if "clmrg" in layout and cells:
                    cells[-1] = replace(cells[-1], across=cells[-1].across + across)
                else:
                    cells.append(Cell(text, across, continues="clvmrg" in layout))
            rows.append(cells)
        return table(rows, self._sight.name)

    def _field(self, group: _Group, state: _State) -> None:
        """Those that have no result of their own."""
        words = dict(item for item in _flat(group) if isinstance(item, tuple))
        result = words.get("ffres", _UNSET)
        chosen = (words.get("ffdefres") if result == _UNSET else result) or 0
        if "FORMCHECKBOX" in (code := _ascii(group)):
            self._add("☒" if chosen else "☐", state)
        elif "FORMDROPDOWN" in code:
            for entry in list(_named(group, "ffl"))[chosen:][:1]:
                self.group(entry, state)
        elif found := _SYMBOL.search(code):
            look = replace(state.look, font=symbol_font(found[2]))
            self._add(chr(int(found[1])), replace(state, look=look))

    def _math(self, group: _Group, state: _State) -> Element:
        """It has the shape of Word's XML, with an m before each name."""
        element = Element(_name(group).removeprefix("m"))
        if element.tag == "r" or element.tag.casefold().endswith("chr"):
            element.text = self._apart(group, _State(substitutes=state.substitutes)).strip()
        else:
            element.extend(self._math(item, state) for item in group if isinstance(item, list))
        return element

    def _read_fonts(self, group: _Group) -> None:
        number, encoding = None, None
        for item in _flat([each for each in group if not _is_optional(each)]):
            if isinstance(item, bytes):
                font = symbol_font(item.decode("latin-1").strip("; "))
                if font or number not in self._fonts:
                    self._fonts[number] = ("latin-1" if font else encoding), font
            elif item[0] == "f":
                number, encoding = item[1], None
            elif item[0] == "fcharset" and item[1]:
                encoding = charset_map.get(item[1])

    def _read_colours(self, group: _Group) -> None:
        parts: list[int] = []
        for item in _flat(group):
            if isinstance(item, bytes):
                for _ in range(item.count(b";")):
                    self._colours.append(tuple(parts) if len(parts) == 3 else None)
                    parts = []
            elif item[0] in ("red", "green", "blue"):
                parts.append(item[1] or 0)

    def _colour(self, number: int | None) -> Colour | None:
        return self._colours[number] if number and 0 < number < len(self._colours) else None


def _named(group: _Group, name: str) -> Iterator[_Group]:
    for item in group:
        if isinstance(item, list):
            yield from [item] if _name(item) == name else _named(item, name)

"""A Word document's final text, as if every tracked change had been accepted.

It reads the XML itself, because python-docx leaves out tracked insertions.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from zipfile import ZipFile

from greenroom_adapters.documents import archives
from greenroom_adapters.documents.archives import Element, attribute, own_parts, tag_of
from greenroom_adapters.documents.equations import equation, fraction
from greenroom_adapters.documents.grid import Cell, table
from greenroom_adapters.documents.office.graphics import graphic
from greenroom_adapters.documents.office.word_styles import (
    Lists,
    Properties,
    Styles,
    is_on,
    look_of,
    properties,
    shaded,
    value,
)
from greenroom_adapters.documents.prose import PAGE
from greenroom_adapters.documents.sight import WHITE, Colour, Look, Omission, Sight
from greenroom_adapters.documents.signs import symbol_font
from greenroom_simulation.errors import BadInput

_REMOVED = ("del", "moveFrom")
# A `Fallback` repeats a text box for older programs, and `rt` is a reading above a character.
_SKIPPED = {"pPr", "rPr", "sdtPr", "Fallback", "rt"}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEFT_OUT = {
    "commentReference": Omission.COMMENTS,
    "OLEObject": Omission.OBJECTS,
    "pic": Omission.PICTURES,
}
_TURN = "lastRenderedPageBreak"
_NOTES = ("footnote", "endnote")
_OLD_FRACTION = re.compile(r"\s*EQ\s+\\f\s*\(([^,;]*)[,;]([^,;]*)\)", re.IGNORECASE)
_BLACKS = ("000000", "tx1", "dk1", "black")
_THINNEST_BOX = 76_200
"""Six points. A thinner one is a rule."""


def docx_text(data: bytes, sight: Sight) -> str:
    """With its pages as Word last laid them out, if the file records that."""
    with archives.opened(data, sight.name) as archive:
        main = archives.links(archive, "")["officeDocument"]
        document = archives.parsed(archive.read(main))
        if document.find(".//{*}altChunk") is not None:
            raise BadInput(
                f"{sight.name} holds text in another format. Open it in Word and save it again."
            )
        if any(map(_is_black_box, document.iter("{*}anchor"))):
            raise sight.black_box()
        paper = WHITE if document.find("{*}background") is None else None
        walk = _Walk(archive, main, sight)
        return "".join([*walk.first_header(document), *walk.text(document, {}, paper)])


class _Walk:
    def __init__(self, archive: ZipFile, main: str, sight: Sight) -> None:
        self._archive, self._links, self._sight = archive, archives.links(archive, main), sight
        self._styles = Styles(self._children("styles"))
        self._lists = Lists(self._children("numbering"), self._styles)
        self._notes = {(k, attribute(n, "id")): n for k in _NOTES for n in self._children(f"{k}s")}
        self._asides: list[tuple[Element, Colour | None]] = []
        """Notes and text boxes, which follow the paragraph that they are anchored in."""
        self._has_backdrop = False
        """Whether a shape or a picture may lie behind the text of this page."""

    def first_header(self, document: Element) -> Iterator[str]:
        """One that only the first page has is no running header."""
        section = document.find(".//{*}sectPr")
        if section is not None and is_on(properties(section), "titlePg"):
            for link in section.iterfind("{*}headerReference"):
                if attribute(link, "type") == "first":
                    yield from self.text(self._part(attribute(link, "id")), {}, None)

    def text(self, parent: Element, run: Properties, paper: Colour | None) -> Iterator[str]:
        """`run` is what the paragraph's style says of its runs."""
        for element in parent.iterchildren("{*}*"):
            tag = tag_of(element)
            if tag == "r":
                yield from self._run(element, run, paper)
            elif tag == "p":
                yield from self._paragraph(element, paper)
            elif tag == "tbl":
                yield self._table(element, paper)
            elif tag == "oMath":
                yield self._sight.shown(equation(element), look_of(run, paper))
            elif tag in _REMOVED:
                yield self._removed(element)
            elif tag == "txbxContent":
                self._asides.append((element, None))
            elif tag in ("chart", "relIds"):
                yield graphic(element, self._part, self._sight)
            elif tag in _LEFT_OUT:
                self._sight.left_out.add(_LEFT_OUT[tag])
            elif attribute(element.find("{*}docPr"), "hidden") in ("1", "true"):
                self._sight.left_out.add(Omission.HIDDEN)
            elif tag not in _SKIPPED:
                self._has_backdrop |= element.get("behindDoc") in ("1", "true")
                yield from self.text(element, run, paper)

    def _run(self, element: Element, given: Properties, paper: Colour | None) -> Iterator[str]:
        own = properties(element.find("{*}rPr"))
        run = given | self._styles.given(value(own, "rStyle"), "", "{*}rPr") | own
        look = look_of(run, None if self._has_backdrop else paper)
        for child in element.iterchildren("{*}*"):
            tag = tag_of(child)
            if tag == _TURN:
                self._has_backdrop = False
                yield PAGE
            elif tag == "sym":
                font = symbol_font(attribute(child, "font"))
                sign = chr(int(attribute(child, "char"), 16))
                yield self._sight.shown(sign, replace(look, font=font))
            elif (text := _written(child)) is not None:
                yield self._sight.shown(text, look if tag == "t" else Look(look.unseen))
            elif (kind := tag.removesuffix("Reference")) in _NOTES:
                note = self._notes.pop((kind, attribute(child, "id")), None)
                self._asides += [] if note is None or look.unseen else [(note, WHITE)]
            elif tag in _LEFT_OUT:
                self._sight.left_out.add(_LEFT_OUT[tag])
            elif tag not in _SKIPPED and not look.unseen:
                yield from self.text(child, given, paper)

    def _paragraph(self, paragraph: Element, paper: Colour | None) -> Iterator[str]:
        own = paragraph.find("{*}pPr")
        style = value(properties(own), "pStyle")
        paper = shaded(self._styles.given(style, "paragraph", "{*}pPr") | properties(own), paper)
        run = self._styles.given(style, "paragraph", "{*}rPr")
        mark = run | properties(paragraph.find("{*}pPr/{*}rPr"))
        is_joined = is_on(mark, *_REMOVED)  # It runs into the next.
        label = "" if is_joined or is_on(mark, "vanish") else self._lists.label(own, style)
        text = "".join(self.text(paragraph, run, paper))
        body = text.lstrip(PAGE)
        yield text.removesuffix(body) + (label if body.strip() else "") + body
        if not is_joined:
            yield "\n\n"
            asides, self._asides = self._asides, []
            for aside, behind in asides:
                yield "".join(self.text(aside, {}, behind)).replace(PAGE, "")

    def _table(self, element: Element, paper: Colour | None) -> str:
        own = properties(element.find("{*}tblPr"))
        styles = self._styles.chain(value(own, "tblStyle"))
        is_banded = any(style.find(".//{*}shd") is not None for style in styles)
        paper = None if is_banded else shaded(own, paper)
        rows = (self._row(row, paper) for row in own_parts(element, "tr"))
        return table(filter(None, rows), self._sight.name)

    def _row(self, row: Element, paper: Colour | None) -> list[Cell]:
        own = properties(row.find("{*}trPr"))
        if is_on(own, *_REMOVED):
            self._sight.left_out.add(Omission.STRUCK)
            return [Cell(PAGE * _turns(row))] if _turns(row) else []
        cells = [Cell(across=late)] if (late := int(value(own, "gridBefore", "0"))) else []
        for cell in own_parts(row, "tc"):
            found = properties(cell.find("{*}tcPr"))
            if is_on(found, "cellDel"):
                continue
            text = "".join(self.text(cell, {}, shaded(found, paper)))
            # Where a page turns within a row, each of its cells may record that.
            text = text.replace(PAGE, "", sum(earlier.text.count(PAGE) for earlier in cells))
            across = int(value(found, "gridSpan", "1"))
            if cells and "hMerge" in found and value(found, "hMerge") != "restart":
                cells[-1] = replace(cells[-1], across=cells[-1].across + across)
            else:
                continues = "vMerge" in found and value(found, "vMerge") != "restart"
                cells.append(Cell(text, across, continues=continues))
        return cells

    def _removed(self, element: Element) -> str:
        if tag_of(element) == "del":
            self._sight.left_out.add(Omission.STRUCK)
        return PAGE * _turns(element)

    def _part(self, link: str) -> Element:
        return archives.parsed(self._archive.read(self._links[link]))

    def _children(self, kind: str) -> list[Element]:
        return list(self._part(kind)) if kind in self._links else []


def _written(element: Element) -> str | None:
    """The text of one of a run's children. An old form field keeps its state in its opening."""
    tag = tag_of(element)
    if tag == "t":
        return (element.text or "").replace("\n", " ")
    if tag == "instrText":
        found = _OLD_FRACTION.match(element.text or "")
        return fraction(found[1], found[2]).rstrip() if found else ""
    if tag == "fldChar" and (box := element.find("{*}ffData/{*}checkBox")) is not None:
        state = properties(box)
        return "☒" if is_on(state, "checked" if "checked" in state else "default") else "☐"
    if tag == "fldChar" and (menu := element.find("{*}ffData/{*}ddList")) is not None:
        chosen = int(value(properties(menu), "result") or value(properties(menu), "default", "0"))
        return "".join(attribute(e, "val") for e in menu.findall("{*}listEntry")[chosen:][:1])
    return _SIGNS.get(tag)


def _is_black_box(anchor: Element) -> bool:
    fills = anchor.findall(".//{*}wsp/{*}spPr/{*}solidFill/*")
    extent = anchor.find("{*}extent")
    return (
        anchor.get("behindDoc") not in ("1", "true")
        and anchor.find("{*}wrapNone") is not None
        and anchor.find(".//{*}t") is None
        and min(int(attribute(extent, side, "0")) for side in ("cx", "cy")) > _THINNEST_BOX
        and any(fill.get("val") in _BLACKS and not len(fill) for fill in fills)
    )


def _turns(element: Element) -> int:
    return sum(1 for _ in element.iter(f"{{*}}{_TURN}"))

"""Slides as an audience sees them: a page for each, read from the top."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pptx import Presentation

from greenroom_adapters.documents import archives, limits
from greenroom_adapters.documents.archives import Element, attribute, tag_of
from greenroom_adapters.documents.equations import equation
from greenroom_adapters.documents.grid import Cell, table
from greenroom_adapters.documents.numbering import bullet, numeral
from greenroom_adapters.documents.office.graphics import graphic, run_look
from greenroom_adapters.documents.prose import PAGE
from greenroom_adapters.documents.sight import BLACK, WHITE, Colour, Omission, Sight, hex_colour
from greenroom_adapters.documents.signs import drawn, symbol_font
from greenroom_simulation.errors import BadInput

_RUNNING = ("sldNum", "dt", "ftr", "hdr")
_SHAPES = ("sp", "pic", "graphicFrame", "grpSp", "AlternateContent")
_FILLS = ("solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_ENDINGS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}
_POINT = 12_700
_ROW, _THINNEST_BOX = 18 * _POINT, 6 * _POINT
_Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class _Shape:
    xml: Element
    box: _Box
    is_filled: bool
    fill: Colour | None
    """If it is one opaque colour."""

    def overlaps(self, box: _Box) -> bool:
        return all(self.box[n] < box[n + 2] and box[n] < self.box[n + 2] for n in (0, 1))

    def covers(self, box: _Box) -> bool:
        return all(self.box[n] <= box[n] and box[n + 2] <= self.box[n + 2] for n in (0, 1))

    @property
    def role(self) -> str:
        return attribute(self.xml.find("*/{*}nvPr/{*}ph"), "type")


def pptx_text(data: bytes, sight: Sight) -> str:
    archives.opened(data, sight.name).close()
    deck = Presentation(io.BytesIO(data))
    if len(deck.slides) > limits.PAGES:
        raise BadInput(f"{sight.name} has more than {limits.PAGES:,} slides. Give an extract.")
    page = (0, 0, deck.slide_width or 0, deck.slide_height or 0)
    return PAGE.join("\n\n".join([*_Slide(s, page, sight).texts(), ""]) for s in deck.slides)


class _Slide:
    def __init__(self, slide: Any, page: _Box, sight: Sight) -> None:
        self._slide, self._page, self._sight = slide, page, sight
        self._layers = (slide.slide_layout.slide_master, slide.slide_layout, slide)
        master = self._layers[0]
        [theme] = [link for link in master.part.rels.values() if link.reltype.endswith("/theme")]
        self._colours = {
            tag_of(entry): hex_colour(entry[0].get("lastClr") or entry[0].get("val"))
            for entry in archives.parsed(theme.target_part.blob).iterfind(".//{*}clrScheme/*")
            if tag_of(entry) != "extLst"
        }
        for layer in self._layers:
            for names in layer.element.iter("{*}clrMap", "{*}overrideClrMapping"):
                self._colours |= {name: self._colours.get(to) for name, to in names.items()}

    def texts(self) -> Iterator[str]:
        slide, left_out = self._slide, self._sight.left_out
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            left_out.add(Omission.SPEAKER_NOTES)
        if any(link.reltype.endswith("/comments") for link in slide.part.rels.values()):
            left_out.add(Omission.COMMENTS)
        if slide.element.get("show") in ("0", "false"):
            left_out.add(Omission.HIDDEN_SLIDES)
            return
        *master, own = (list(self._shapes(layer, layer.shapes.element)) for layer in self._layers)
        found = [
            ("itle" not in shape.role, shape.box[1] // _ROW, shape.box[0], text)
            for place, shape in enumerate(own)
            if shape.role not in _RUNNING
            and (
                text := self._seen(shape, [*master[0], *master[1], *own[:place]], own[place + 1 :])
            )
        ]
        yield from (text for *_, text in sorted(found, key=lambda entry: entry[:3]))

    def _seen(self, shape: _Shape, under: list[_Shape], over: list[_Shape]) -> str:
        behind = [s for s in (*under, shape) if s.is_filled and s.overlaps(shape.box)]
        paper = self._paper()
        if behind:
            paper = behind[-1].fill if behind[-1].covers(shape.box) else None
        if not (text := "".join(self._content(shape.xml, paper))).strip():
            return ""
        if not shape.overlaps(self._page):
            self._sight.left_out.add(Omission.OFF_PAGE)
            return ""
        is_animated = self._slide.element.find("{*}timing//{*}spTgt") is not None
        boxes = [s for s in over if s.fill and s.overlaps(shape.box) and not is_animated]
        if any(box.covers(shape.box) for box in boxes):
            self._sight.left_out.add(Omission.BLENDED)
            return ""
        for box in boxes:
            thickness = min(box.box[2] - box.box[0], box.box[3] - box.box[1])
            if box.fill == BLACK and thickness > _THINNEST_BOX and not box.xml.findtext(".//{*}t"):
                raise self._sight.black_box()
        return text

    def _paper(self) -> Colour | None:
        fills = [f for layer in self._layers for f in layer.element.iterfind("{*}cSld/{*}bg/*")]
        if not fills:
            return WHITE
        is_plain = fills[-1].get("idx") == "1001"  # The theme's first background.
        return self._colour(fills[-1] if is_plain else fills[-1].find("{*}solidFill"))

    def _colour(self, fill: Element | None) -> Colour | None:
        """None for one that is tinted or see-through."""
        if fill is None or not len(fill) or len(fill[0]):
            return None
        name = fill[0].get("lastClr") or fill[0].get("val", "")
        is_hex = tag_of(fill[0]) in ("srgbClr", "sysClr")
        return hex_colour(name) if is_hex else (self._colours | {"black": BLACK}).get(name)

    def _shapes(self, layer: Any, group: Element) -> Iterator[_Shape]:
        for xml in (child for child in group if tag_of(child) in _SHAPES):
            if tag_of(xml) == "AlternateContent":
                yield from self._shapes(layer, xml[0])
            elif attribute(xml.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
                self._sight.left_out.add(Omission.HIDDEN)
            elif tag_of(xml) == "grpSp":
                frame = xml.find("{*}grpSpPr/{*}xfrm")
                yield from (replace(s, box=_moved(s.box, frame)) for s in self._shapes(layer, xml))
            elif layer is self._slide or xml.find("*/{*}nvPr/{*}ph") is None:
                yield self._shape(layer.shapes._shape_factory(xml), xml)

    def _shape(self, shape: Any, xml: Element) -> _Shape:
        """A placeholder has its place and its fill from the layout."""
        left, top = shape.left or 0, shape.top or 0
        box = (left, top, left + (shape.width or 1), top + (shape.height or 1))
        base = getattr(shape, "_base_placeholder", None)
        holders = (xml, *(() if base is None else (base.element,)))
        found = [e for h in holders for e in h.iterfind("{*}spPr/*") if tag_of(e).endswith("Fill")]
        found += (e for e in xml.iterfind("{*}style/{*}fillRef") if e.get("idx") != "0")
        kind = tag_of(found[0]) if found else ""
        is_filled = kind in (*_FILLS, "fillRef") or tag_of(xml) != "sp"
        is_square = attribute(xml.find("{*}spPr/{*}prstGeom"), "prst") in ("rect", "roundRect")
        is_solid = is_square and kind in ("solidFill", "fillRef")
        return _Shape(xml, box, is_filled, self._colour(found[0]) if is_solid else None)

    def _content(self, holder: Element, paper: Colour | None) -> Iterator[str]:
        for element in holder:
            tag = tag_of(element)
            if tag == "txBody":
                yield self._body(element, paper)
            elif tag == "tbl":
                rows = (list(self._cells(row)) for row in element.iterfind("{*}tr"))
                yield table(rows, self._sight.name)
            elif tag in ("chart", "relIds"):
                yield graphic(element, self._part, self._sight)
            elif tag in ("blipFill", "oleObj"):
                self._sight.left_out.add(Omission.OBJECTS if tag == "oleObj" else Omission.PICTURES)
            else:
                yield from self._content(element, paper)

    def _part(self, link: str) -> Element:
        return archives.parsed(self._slide.part.related_part(link).blob)

    def _cells(self, row: Element) -> Iterator[Cell]:
        for cell in row.iterfind("{*}tc"):
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                text = "".join(self._content(cell, self._colour(cell.find("{*}tcPr/{*}solidFill"))))
                yield Cell(text, int(cell.get("gridSpan", "1")), int(cell.get("rowSpan", "1")))

    def _body(self, body: Element, paper: Colour | None) -> str:
        counts: dict[int, int] = {}
        lines = []
        for paragraph in body.iterfind("{*}p"):
            if (text := "".join(self._run(run, paper) for run in paragraph)).strip():
                lines.append(_label(paragraph, body, counts) + text)
        return "\n\n".join(lines)

    def _run(self, run: Element, paper: Colour | None) -> str:
        if tag_of(run) == "m":
            return equation(run)
        if tag_of(run) == "br":
            return "\n"
        if (highlight := run.find("{*}rPr/{*}highlight")) is not None:
            paper = self._colour(highlight)
        ink = self._colour(run.find("{*}rPr/{*}solidFill"))
        if ink is None and highlight is not None and run.find("{*}rPr/{*}solidFill") is None:
            ink = self._colours.get("tx1")
        look = replace(run_look(run.find("{*}rPr")), ink=ink, paper=paper)
        font = symbol_font(attribute(run.find("{*}rPr/{*}sym"), "typeface"))
        text = run.findtext("{*}t") or ""
        signs = (drawn(sign, font) if "\uf020" <= sign <= "\uf0ff" else sign for sign in text)
        return self._sight.shown(text if look.font else "".join(signs), look)


def _label(paragraph: Element, body: Element, counts: dict[int, int]) -> str:
    own = paragraph.find("{*}pPr")
    depth = int(attribute(own, "lvl", "0"))
    holders = (own, body.find(f"{{*}}lstStyle/{{*}}lvl{depth + 1}pPr"))
    marks = (
        m
        for h in holders
        if h is not None
        for m in h.iterchildren("{*}buAutoNum", "{*}buChar", "{*}buNone")
    )
    mark = next(marks, None)
    scheme = attribute(mark, "type")
    for ended in [other for other in counts if other > depth or (other == depth and not scheme)]:
        del counts[ended]
    if not scheme:
        font = symbol_font(attribute(paragraph.find("{*}pPr/{*}buFont"), "typeface"))
        return bullet(drawn(attribute(mark, "char"), font))
    counts[depth] = counts.get(depth, 0) + 1
    form = next((form for ending, form in _ENDINGS.items() if scheme.endswith(ending)), "{}")
    return (
        form.format(numeral(int(attribute(mark, "startAt", "1")) + counts[depth] - 1, scheme)) + " "
    )


def _moved(box: _Box, frame: Element | None) -> _Box:
    """From a group's own measure to that of the slide."""
    if frame is None or len(frame) < 4:
        return box
    to, size, start, extent = ([int(n) for n in part.values()] for part in list(frame)[:4])
    left, top, right, bottom = (
        to[n % 2] + (edge - start[n % 2]) * size[n % 2] / (extent[n % 2] or 1)
        for n, edge in enumerate(box)
    )
    return left, top, right, bottom

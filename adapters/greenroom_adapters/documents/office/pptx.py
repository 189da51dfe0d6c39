"""Slides as an audience sees them: a page for each, read from the top."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from PIL import Image
from pptx import Presentation

from greenroom_adapters.documents import archives, limits
from greenroom_adapters.documents.archives import Element, attribute, tag_of
from greenroom_adapters.documents.equations import equation
from greenroom_adapters.documents.grid import Cell, table
from greenroom_adapters.documents.numbering import bullet, numeral
from greenroom_adapters.documents.office.graphics import graphic, run_look
from greenroom_adapters.documents.office.slide_layout import (
    POINT,
    Box,
    Shape,
    in_reading_order,
    moved,
)
from greenroom_adapters.documents.prose import PAGE
from greenroom_adapters.documents.sight import BLACK, WHITE, Colour, Omission, Sight, hex_colour
from greenroom_adapters.documents.signs import drawn, symbol_font
from greenroom_simulation.errors import BadInput

_RUNNING = ("sldNum", "dt", "ftr", "hdr")
_SHAPES = ("sp", "pic", "graphicFrame", "grpSp", "AlternateContent")
_FILLS = ("solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_ENDINGS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}
_THINNEST_BOX = 10 * POINT


def pptx_text(data: bytes, sight: Sight) -> str:
    archives.opened(data, sight.name).close()
    deck = Presentation(io.BytesIO(data))
    if len(deck.slides) > limits.PAGES:
        raise BadInput(f"{sight.name} has more than {limits.PAGES:,} slides. Give an extract.")
    page = (0, 0, deck.slide_width or 0, deck.slide_height or 0)
    return PAGE.join("\n\n".join([*_Slide(s, page, sight).texts(), ""]) for s in deck.slides)


class _Slide:
    def __init__(self, slide: Any, page: Box, sight: Sight) -> None:
        self._slide, self._page, self._sight = slide, page, sight
        self._layers = (slide.slide_layout.slide_master, slide.slide_layout, slide)
        self._list_styles: tuple[Element, ...] = ()
        """Those of the shape that is being read."""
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
        master, layout, own = (list(self._shapes(it, it.shapes.element)) for it in self._layers)
        found = []
        for place, shape in enumerate(own):
            under, over = [*master, *layout, *own[:place]], own[place + 1 :]
            if shape.role not in _RUNNING and (text := self._seen(shape, under, over)):
                found.append((shape, text))
        yield from (text for shape, text in found if shape.role == "title")
        yield from in_reading_order([(s.box, text) for s, text in found if s.role != "title"])

    def _seen(self, shape: Shape, under: list[Shape], over: list[Shape]) -> str:
        behind = [s for s in (*under, shape) if s.is_filled and s.overlaps(shape.box)]
        paper = self._paper()
        if behind:
            paper = behind[-1].fill if behind[-1].covers(shape.box) else None
        self._list_styles = shape.list_styles
        if not (text := "".join(self._content(shape.xml, paper))).strip():
            return ""
        if not shape.overlaps(self._page):
            self._sight.left_out.add(Omission.OFF_PAGE)
            return ""
        is_animated = self._slide.element.find("{*}timing//{*}spTgt") is not None
        boxes = [s for s in over if s.is_opaque and s.overlaps(shape.box) and not is_animated]
        if any(box.covers(shape.box) for box in boxes):
            self._sight.left_out.add(Omission.BLENDED)
            return ""
        for box in (box for box in boxes if box.fill == BLACK):
            left, top, right, bottom = box.box
            labels = (s for s in over if s.overlaps(box.box) and s.xml.findtext(".//{*}t"))
            is_bar = min(right - left, bottom - top) > _THINNEST_BOX and not any(labels)
            if is_bar and shape.may_have_text_at((top + bottom) / 2, text):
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

    def _shapes(self, layer: Any, group: Element) -> Iterator[Shape]:
        for xml in (child for child in group if tag_of(child) in _SHAPES):
            if tag_of(xml) == "AlternateContent":
                yield from self._shapes(layer, xml[0])
            elif attribute(xml.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
                self._sight.left_out.add(Omission.HIDDEN)
            elif tag_of(xml) == "grpSp":
                frame = xml.find("{*}grpSpPr/{*}xfrm")
                yield from (replace(s, box=moved(s.box, frame)) for s in self._shapes(layer, xml))
            elif layer is self._slide or xml.find("*/{*}nvPr/{*}ph") is None:
                yield self._shape(layer.shapes._shape_factory(xml), xml)

    def _shape(self, shape: Any, xml: Element) -> Shape:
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
        fill = self._colour(found[0]) if is_solid else None
        is_opaque = bool(fill) or (is_square and _is_opaque_picture(shape, xml))
        bases = [each for each in (base, getattr(base, "_base_placeholder", None)) if each]
        styles = [style for each in bases for style in each.element.iter("{*}lstStyle")]
        if bases and attribute(xml.find("*/{*}nvPr/{*}ph"), "type", "body") in ("body", "obj"):
            styles += self._layers[0].element.iter("{*}bodyStyle")
        return Shape(xml, box, is_filled, is_opaque, fill, tuple(styles))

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
        lines, styles = [], [*body.iterfind("{*}lstStyle"), *self._list_styles]
        for paragraph in body.iterfind("{*}p"):
            if (text := "".join(self._run(run, paper) for run in paragraph)).strip():
                lines.append(_label(paragraph, styles, counts) + text)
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


def _is_opaque_picture(shape: Any, xml: Element) -> bool:
    blip = xml.find("{*}blipFill/{*}blip")
    if blip is None or len(blip.findall("*")) > len(blip.findall("{*}extLst")):  # It has effects.
        return False
    part = shape.part.related_part(link) if (link := attribute(blip, "embed")) else None
    if part is None or part.content_type not in ("image/jpeg", "image/png"):
        return False
    return not Image.open(io.BytesIO(part.blob)).has_transparency_data


def _label(paragraph: Element, styles: list[Element], counts: dict[int, int]) -> str:
    own = paragraph.find("{*}pPr")
    depth = int(attribute(own, "lvl", "0"))
    holders = (own, *(style.find(f"{{*}}lvl{depth + 1}pPr") for style in styles))
    kinds = "{*}buAutoNum", "{*}buChar", "{*}buNone"
    mark = next((m for h in holders if h is not None for m in h.iterchildren(*kinds)), None)
    scheme = attribute(mark, "type")
    for ended in [other for other in counts if other > depth or (other == depth and not scheme)]:
        del counts[ended]
    if not scheme:
        font = symbol_font(attribute(paragraph.find("{*}pPr/{*}buFont"), "typeface"))
        return bullet(drawn(attribute(mark, "char"), font))
    counts[depth] = counts.get(depth, 0) + 1
    form = next((form for ending, form in _ENDINGS.items() if scheme.endswith(ending)), "{}")
    number = int(attribute(mark, "startAt", "1")) + counts[depth] - 1
    return form.format(numeral(number, scheme)) + " "

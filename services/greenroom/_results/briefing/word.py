"""A paper as a Word file, in which a rewrite's changes can be accepted or rejected."""

import io
from datetime import UTC, datetime
from itertools import count

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from greenroom._results.briefing.content import Paper
from greenroom._results.briefing.pdf import to_png
from greenroom._results.report.blocks import (
    Bars,
    Block,
    Bullets,
    Figures,
    Heading,
    Interpretation,
    Notice,
    Paragraph,
    Post,
    Redline,
    Table,
)

_AUTHOR = "Greenroom (simulated)"
_WIDTH_MM = 174
_INK, _SOFT, _GREEN = "1C2420", "59625E", "1D6B52"
_STYLES = {
    "Normal": (9.5, _INK, 0, 4),
    "Title": (18, _INK, 0, 6),
    "Heading 1": (12.5, _GREEN, 9, 3),
    "Heading 2": (11, _GREEN, 6, 3),
    "Caption": (8, _SOFT, 2, 4),
    "Header": (8, _SOFT, 0, 0),
    "Body Text 3": (8.5, _INK, 1.5, 1.5),
}
"""Size, colour, and the space before and after."""
_LANGUAGES = {"en": "en-GB", "it": "it-IT", "zh": "zh-CN"}


def to_docx(paper: Paper) -> bytes:
    writer = _Writer(paper)
    for block in paper.blocks:
        writer.add(block)
    writer.document.save(out := io.BytesIO())
    return out.getvalue()


class _Writer:
    def __init__(self, paper: Paper) -> None:
        self._language = paper.language
        self._now, self._ids = datetime.now(UTC).replace(microsecond=0), count(1)
        self.document = document = docx.Document()
        properties = document.core_properties
        properties.author, properties.comments = "Greenroom", ""
        properties.created = properties.modified = self._now
        section = document.sections[0]
        section.page_width, section.page_height = Mm(210), Mm(297)
        section.left_margin = section.right_margin = Mm(18)
        section.top_margin, section.bottom_margin = Mm(19), Mm(16)
        section.header_distance = section.footer_distance = Mm(9)
        section.header.paragraphs[0].text = paper.header
        footer = section.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
        _set_styles(document, paper.language)

    def add(self, block: Block | Bars) -> None:
        document = self.document
        match block:
            case Heading(level, text):
                document.add_heading(text, level - 1)
            case Paragraph(text, lead):
                self._led(lead, text).paragraph_format.keep_with_next = not text
            case Notice(text):
                document.add_paragraph(text, "Caption")
            case Figures(items):
                document.add_paragraph(" · ".join(map(" ".join, items)))
            case Bullets(items):
                for item in items:
                    document.add_paragraph(item, "List Bullet")
            case Table():
                self._table(block)
            case Post(byline=byline, text=text):
                self._led(f"{byline}:", text)
            case Interpretation(label, text, source):
                self._led(label, f"{text} ").add_run(source).font.size = Pt(8)
            case Redline():
                self._redline(block)
            case Bars(title, series, rows):
                picture = io.BytesIO(to_png(block, self._language))
                levels = (f"{name}: {', '.join(f'{x:.0f}' for x in own)}" for name, own in rows)
                description = f"{title} ({', '.join(series)}). {'; '.join(levels)}"
                document.add_picture(picture, Mm(_WIDTH_MM))._inline.docPr.set("descr", description)
            case _:
                raise AssertionError(f"There is no layout for {type(block).__name__}.")

    def _led(self, lead: str, text: str) -> WordParagraph:
        paragraph = self.document.add_paragraph()
        if lead:
            paragraph.add_run(f"{lead} ").bold = True
        paragraph.add_run(text)
        return paragraph

    def _table(self, block: Table) -> None:
        table = self.document.add_table(0, len(block.head))
        table.autofit, widths = False, block.widths or [100 // len(block.head)] * len(block.head)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Mm(_WIDTH_MM * width / 100)
        borders = OxmlElement("w:tblBorders")
        for side in ("w:bottom", "w:insideH"):
            line = {qn("w:val"): "single", qn("w:sz"): "4", qn("w:color"): "DFE4E1"}
            borders.append(OxmlElement(side, line))
        table._tbl.tblPr.insert_element_before(borders, "w:tblLayout", "w:tblLook")
        for place, texts in enumerate((block.head, *block.rows)):
            row = table.add_row()
            for flag in ["w:cantSplit"] if place else ["w:cantSplit", "w:tblHeader"]:
                row._tr.get_or_add_trPr().append(OxmlElement(flag))
            for cell, text in zip(row.cells, texts, strict=True):
                [paragraph] = cell.paragraphs
                paragraph.style = self.document.styles["Body Text 3"]
                paragraph.add_run(text).bold = paragraph.paragraph_format.keep_with_next = not place

    def _redline(self, block: Redline) -> None:
        for runs in block.paragraphs:
            paragraph = self.document.add_paragraph()
            paragraph.paragraph_format.left_indent = Mm(5)
            for change, text in runs:
                run = paragraph.add_run(text)._r
                if change == "kept":
                    continue
                when = self._now.strftime("%Y-%m-%dT%H:%M:%SZ")
                made = {
                    qn("w:id"): str(next(self._ids)),
                    qn("w:author"): _AUTHOR,
                    qn("w:date"): when,
                }
                paragraph._p.append(
                    tracked := OxmlElement("w:del" if change == "deleted" else "w:ins", made)
                )
                tracked.append(run)
                for words in run.findall(qn("w:t")) if change == "deleted" else ():
                    words.tag = qn("w:delText")


def _set_styles(document: Document, language: str) -> None:
    for name, (size, colour, before, after) in _STYLES.items():
        style = document.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
        style.font.bold = name.startswith(("Title", "Heading"))
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    document.styles["Normal"].font.name = "Calibri"
    # Without this, Word sets Chinese in a Japanese font, and checks Italian as English.
    for tag in document.styles.element.iter(qn("w:lang")):
        tag.set(qn("w:val"), _LANGUAGES[language])
        tag.set(qn("w:eastAsia"), _LANGUAGES["zh"])

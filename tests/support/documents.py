"""Files as other programs write them."""

import io
import zipfile

import docx
import openpyxl
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from greenroom._spec import survey_file
from greenroom_adapters.documents.reader import Reader


def read(path, content=None, encoding=None, said=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Reader(print if said is None else said.append, encoding).document(path)


def read_survey(path, scale, reader):
    """With a model that knows no more labels."""
    return survey_file.read_survey(
        path, scale, reader, lambda _, labels: dict.fromkeys(labels, "not about agreeing")
    )


def paragraphs(path, content=None):
    return read(path, content).text.split("\n\n")


def pdf(*pages, **options):
    """A page is a function that draws, or its lines."""
    out = io.BytesIO()
    canvas = Canvas(out, invariant=True, **options)
    for page in pages:
        page(canvas) if callable(page) else column(canvas, page)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def column(canvas, lines, left=72, top=740):
    for number, line in enumerate(lines):
        canvas.drawString(left, top - 14 * number, line)


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (60, 80), 200)), 0, 0, 595, 841)


def word(*blocks):
    """A block is a paragraph's text, a table's rows, or XML."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, list):
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
        elif block.startswith("<"):
            compatible = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
            spaces = nsdecls("w", "m", "wp", "a", "c", "dgm", "r")
            [element] = parse_xml(f"<w:body {spaces} {compatible}>{block}</w:body>")
            document.element.body.sectPr.addprevious(element)
        else:
            document.add_paragraph(block)
    document.save(out := io.BytesIO())
    return out.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def members(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(contents):
    with zipfile.ZipFile(
        out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return out.getvalue()


def with_part(document, kind, xml):
    """A Word file with one more part, whose id is its kind."""
    parts, listing = members(document), "word/_rels/document.xml.rels"
    link = f'<Relationship Id="{kind}" Type="t/{kind}" Target="own/{kind}.xml"/></Relationships>'
    parts[listing] = parts[listing].replace(b"</Relationships>", link.encode())
    return zipped(parts | {f"word/own/{kind}.xml": xml})


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*content):
    return f"<w:p>{''.join(content)}</w:p>"

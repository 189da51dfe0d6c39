"""A PDF's text, with its paragraphs made whole across lines, columns and pages."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from statistics import median, quantiles

import pypdfium2
import pypdfium2.raw as raw

from greenroom_adapters.documents import limits
from greenroom_adapters.documents.forms import cut_short, encrypted
from greenroom_adapters.documents.pdf.hyphens import Hyphens
from greenroom_adapters.documents.pdf.layout import Line, lines
from greenroom_adapters.documents.pdf.margins import bodies, without_side_notes
from greenroom_adapters.documents.pdf.runs import Sheet, sheet_of
from greenroom_adapters.documents.pdf.tables import with_ruled_tables
from greenroom_adapters.documents.prose import PAGE, ends_sentence, opens_item, space_between
from greenroom_adapters.documents.sight import Sight
from greenroom_simulation.errors import BadInput

_TAIL_BYTES = 2048
_WIDER_STEP, _OTHER_SIZE, _INDENT = 1.2, 1.12, 0.6
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)


def pdf_text(data: bytes, sight: Sight) -> str:
    name, sheets = sight.name, list(_sheets(data, sight))
    sight.scanned = [number for number, sheet in enumerate(sheets, 1) if sheet is None]
    heights = [run.height for sheet in sheets if sheet for run in sheet.runs]
    if sight.scanned and not heights:
        raise BadInput(
            f"{name} is scanned, or its fonts hide its text: there is none to read. Run OCR on it "
            "first, or give the file that it was made from."
        )
    kept = without_side_notes(list(bodies(sheets, median(heights or [0]))), sight)
    pages = [
        list(lines(with_ruled_tables(runs, sheet.floors, sheet.walls))) if sheet else []
        for runs, sheet in zip(kept, sheets, strict=True)
    ]
    return "".join(_flowed(pages, sheets))


def _sheets(data: bytes, sight: Sight) -> Iterator[Sheet | None]:
    name = sight.name
    # PDFium would rebuild what it could, and pass off a part as the whole.
    if b"%%EOF" not in data.rstrip(b"\0\r\n\t ")[-_TAIL_BYTES:]:
        raise cut_short(name)
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise encrypted(name) from None
        raise
    with closing(document):
        if len(document) > limits.PAGES:
            raise BadInput(f"{name} has more than {limits.PAGES:,} pages. Give an extract.")
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise BadInput(f"{name} is a form that only Acrobat shows. Print it to a new PDF.")
        document.init_forms()
        characters = 0
        for page in document:
            with closing(page), closing(page.get_textpage()) as text:
                limits.require_short(characters := characters + text.count_chars(), name)
                yield sheet_of(page, text, sight)


def _flowed(pages: Sequence[Sequence[Line]], sheets: Sequence[Sheet | None]) -> Iterator[str]:
    hyphens = Hyphens("\n".join(line.run.text for page in pages for line in page))
    step, turns = _usual_step(pages), -1
    asides: list[str] = []
    last: Line | None = None
    for page, sheet in zip(pages, sheets, strict=True):
        turns += 1
        for line in page:
            # A sentence does not run on over a page that was skipped.
            if last and (turns > 1 or _parts(last, line, step, turns > 0)):
                yield "\n\n".join([last.run.text, *asides, ""])
                asides = []
            elif last:
                yield _continued(last.run.text, line.run.text, hyphens)
            yield PAGE * turns
            last, turns = line, 0
        asides += [run.text for run in sheet.sideways] if sheet else []
    yield "\n\n".join([last.run.text if last else "", *asides])


def _usual_step(pages: Sequence[Sequence[Line]]) -> float:
    """From one line to the next within a paragraph, in line heights."""
    steps = [
        (below.run.bottom - above.run.bottom) / above.run.height
        for page in pages
        for above, below in pairwise(page)
        if above.run.height > 0 and above.run.bottom < below.run.bottom and not above.is_row
    ]
    return min(quantiles(steps)[0], 2.2) if len(steps) > 3 else min([*steps, 1.3])


def _parts(above: Line, below: Line, step: float, turned: bool) -> bool:
    """Whether a paragraph ends between two lines."""
    first, second = above.run, below.run
    if above.is_row or below.is_row or below.is_item:
        return True
    if opens_item(second.text) and not _is_full(above, below):
        return True
    smaller, larger = sorted((first.height, second.height))
    if larger > _OTHER_SIZE * smaller and not second.text[0].islower():
        return True
    ended = ends_sentence(first.text)
    if not ended and second.text[0].islower():
        return False
    if turned or second.bottom <= first.bottom:
        return ended or not _is_full(above, below)
    indented = second.left - first.left > _INDENT * second.height and not opens_item(first.text)
    return (
        second.bottom - first.bottom > _WIDER_STEP * step * first.height
        or not _is_full(above, below)
        or (ended and (indented or opens_item(second.text)))
    )


def _is_full(above: Line, below: Line) -> bool:
    return above.run.is_full_before(below.run, above.margins[1])


def _continued(line: str, following: str, hyphens: Hyphens) -> str:
    if line.endswith("\u00ad"):
        return line
    if len(line) > 1 and line[-1] in "-‐" and line[-2] != " ":
        if following.partition(" ")[0] in ("and", "or", "und", "oder"):  # As in "pre- and post-".
            return f"{line} "
        return line if hyphens.belongs(line[:-1], following) else line[:-1]
    unspaced = len(line) > 1 and line[-1] in "/–—" and line[-2] != " "
    return line + ("" if unspaced else space_between(line, following))

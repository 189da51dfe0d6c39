"""The briefing and its annex as files."""

from collections.abc import Iterator

import pypdfium2

from greenroom._results.briefing.content import LEVELS_OF_DETAIL, Briefing, Paper
from greenroom._results.briefing.pdf import to_pdf
from greenroom._results.briefing.word import to_docx
from greenroom._results.translation import speaking
from greenroom_simulation.errors import BadInput

WRITERS = {"docx": to_docx, "pdf": to_pdf}
_MOST_PAGES = 4


def briefing_files(briefing: Briefing, format: str) -> Iterator[tuple[str, bytes]]:
    """The briefing, and then the annex if there is one."""
    with speaking(briefing.brief):
        papers = {"briefing": _fitted(briefing), "confidential-annex": briefing.annex()}
    for name, paper in papers.items():
        if paper:
            yield f"{name}.{format}", WRITERS[format](paper)


def _fitted(briefing: Briefing) -> Paper:
    for detail in LEVELS_OF_DETAIL:
        paper = briefing.paper(detail)
        try:
            pdf = pypdfium2.PdfDocument(to_pdf(paper))
        except BadInput:  # It lacks a glyph here, which Word may have.
            break
        pages = len(pdf)
        pdf.close()
        if pages <= _MOST_PAGES:
            break
    return paper

"""A paper as a PDF, and a chart as a picture, both set by Typst.

The template gets the text as data, so none of it can be taken for markup.
"""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typst
from noto_cjk_sans_otc import FONT_PATH

from greenroom._results.briefing.content import Paper
from greenroom._results.report.blocks import Bars, Block
from greenroom_simulation.errors import BadInput

_TEMPLATE = Path(__file__).with_name("paper.typ")
_PICTOGRAPH = re.compile("[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u2b55\u231a\u23f0-\u23fa]")
_PICTURE_PPI = 200


def to_pdf(paper: Paper) -> bytes:
    """PDF/A embeds its fonts, and refuses a character that has no glyph."""
    try:
        return _compiled(paper.language, paper.header, paper.blocks, pdf_standards="a-2b")
    except typst.TypstError as error:
        if "font" not in error.message:
            raise
        raise BadInput(
            f"Cannot make the PDF: {error.message}. Install a font that has it, such as one of "
            "the Noto family, or take the Word file."
        ) from None


def to_png(chart: Bars, language: str) -> bytes:
    return _compiled(language, None, [chart], format="png", ppi=_PICTURE_PPI)


def _compiled(
    language: str, header: str | None, blocks: Iterable[Block | Bars], **options: Any
) -> bytes:
    plain = [{"kind": type(block).__name__, **asdict(block)} for block in blocks]
    data = json.dumps({"language": language, "header": header, "blocks": plain}, ensure_ascii=False)
    # No font that is shipped has emoji, so each is given by its name.
    data = _PICTOGRAPH.sub(lambda sign: f"[{unicodedata.name(sign[0], 'symbol').lower()}]", data)
    fonts = [Path(str(FONT_PATH)).parent]
    made: bytes = typst.compile(_TEMPLATE, font_paths=fonts, sys_inputs={"paper": data}, **options)
    return made

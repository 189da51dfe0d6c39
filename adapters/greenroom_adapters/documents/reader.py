"""From a file of any form to a document."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from greenroom_adapters.documents import confined, limits
from greenroom_adapters.documents.decoding import decode, known_encoding
from greenroom_adapters.documents.files import read_bytes
from greenroom_adapters.documents.forms import Form, form_of
from greenroom_adapters.documents.prose import prose
from greenroom_adapters.documents.sight import Omission, Sight
from greenroom_adapters.documents.signs import UNKNOWN
from greenroom_adapters.documents.typed import typed_text
from greenroom_adapters.documents.web import markdown
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document
from greenroom_simulation.text import ranges

_DOCUMENTS = "PDF, .docx, .pptx, .odt, .rtf, mail (.eml or .msg), HTML, Markdown or text"
_CHARSET = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w.:-]{1,40})""", re.I)
_SMALL_PAGE = 200_000
"""With no style sheet, such a page is not worth a process of its own."""


@dataclass(frozen=True)
class Reader:
    say: Callable[[str], None]
    """Hears of what was assumed or skipped."""
    encoding: str | None = None
    """Of the files that are not plainly Unicode."""

    def __post_init__(self) -> None:
        if self.encoding is not None and not known_encoding(self.encoding):
            raise BadInput(
                f"There is no encoding `{self.encoding}`. Give one such as windows-1252, gb18030, "
                "shift-jis or utf-16-le."
            )

    def document(self, path: Path) -> Document:
        name, data = str(path), read_bytes(path, limits.DOCUMENT_BYTES)
        form = form_of(path, data, _DOCUMENTS)
        if form is Form.XLSX or (path.suffix and not Form.named(path)):
            raise BadInput(f"{path} is not a kind of document that is read. Give {_DOCUMENTS}.")
        sight = Sight(name, self.encoding and known_encoding(self.encoding))
        if form in (Form.TEXT, Form.MARKDOWN, Form.HTML):
            text = self._written(form, data, sight)
        else:
            text = confined.parse(form, data, sight)
        for notice in _notices(sight, text):
            self.say(notice)
        limits.require_short(len(text) // 2, name)  # Before the work. The half allows for spacing.
        read = prose(text, name)
        limits.require_short(len(read.text), name)
        pages = (0, *read.pages) if read.pages or form in (Form.PDF, Form.PPTX) else ()
        return Document(path.name, read.text, pages=pages, skipped=tuple(sight.scanned))

    def text(self, path: Path, largest: int) -> str:
        """A file that must be plain text, as it stands."""
        data = read_bytes(path, largest)
        if (form := form_of(path, data, "plain text")).is_binary:
            raise BadInput(f"{path} is {form.noun}. Give plain text.")
        return self.decoded(data, str(path))

    def decoded(self, data: bytes, name: str, declared: str | None = None) -> str:
        given = known_encoding(self.encoding) if self.encoding else declared
        return decode(data, name, given, self.say)

    def _written(self, form: Form, data: bytes, sight: Sight) -> str:
        if len(data) > limits.TEXT_BYTES:
            most = limits.megabytes(limits.TEXT_BYTES)
            raise BadInput(
                f"{sight.name} is larger than {most}, the most for text. Give an extract."
            )
        text = self.decoded(data, sight.name, _declared(data) if form is Form.HTML else None)
        if form is not Form.HTML:
            limits.require_short(len(text), sight.name)
        if form is Form.TEXT:
            return typed_text(text, sight)
        page = markdown.as_html(text, sight) if form is Form.MARKDOWN else text
        is_light = len(page) < _SMALL_PAGE and not re.search("<style|<link", page, re.IGNORECASE)
        parse = confined.parse_here if is_light else confined.parse
        return str(parse(Form.HTML, page.encode(errors="replace"), sight))


def _declared(page: bytes) -> str | None:
    found = _CHARSET.search(page, 0, 4096)
    encoding = found and known_encoding(found[1].decode())
    # A page that really is in Unicode is known without its word, and a wrong word is common.
    return None if not encoding or encoding.startswith("utf") else encoding


def _notices(sight: Sight, text: str) -> list[str]:
    notices = list(sight.notices)
    if kinds := [kind for kind in Omission if kind in sight.left_out]:
        notices.append(f"{sight.name}: left out: {'; '.join(kinds)}.")
    if UNKNOWN in text:
        notices.append(f"{sight.name}: signs that could not be read are shown as {UNKNOWN}.")
    if pages := sight.scanned:
        notices.append(
            f"{sight.name}: skipped as scanned, with no text to read: "
            f"{'pages' if pages[1:] else 'page'} {ranges(pages)}. To include that, run OCR first."
        )
    return notices

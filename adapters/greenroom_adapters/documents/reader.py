"""From a file of any form to a document."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from greenroom_adapters.documents import confined, limits, markup
from greenroom_adapters.documents.decoding import decode, known_encoding
from greenroom_adapters.documents.files import Form, form_of, read_bytes
from greenroom_adapters.documents.prose import PAGE, prose
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document
from greenroom_simulation.text import ranges

_DOCUMENTS = "PDF, Word (.docx), HTML, Markdown or text"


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
        skipped: list[int] = []
        if form is Form.PDF:
            text, skipped = confined.parse(form, data, name)
        elif form is Form.DOCX:
            text = confined.parse(form, data, name)
        else:
            text = self._written(form, data, name)
        limits.require_short(len(text) // 2, name)  # Before the work. The half allows for spacing.
        read = prose(text, name)
        limits.require_short(len(read.text), name)
        if skipped:
            self.say(
                f"{name}: skipped as scanned, with no text to read: "
                f"{'pages' if skipped[1:] else 'page'} {ranges(skipped)}. To include that,"
                " run OCR first."
            )
        pages = (0, *read.pages) if read.pages or form is Form.PDF else ()
        return Document(path.name, read.text, pages=pages, skipped=tuple(skipped))

    def text(self, path: Path, largest: int) -> str:
        """A file that must be plain text, as it stands."""
        data = read_bytes(path, largest)
        if (form := form_of(path, data, "plain text")).is_binary:
            raise BadInput(f"{path} is {form.noun}. Give plain text.")
        return self.decoded(data, str(path))

    def decoded(self, data: bytes, name: str, declared: str | None = None) -> str:
        given = known_encoding(self.encoding) if self.encoding else declared
        return decode(data, name, given, self.say)

    def _written(self, form: Form, data: bytes, name: str) -> str:
        if len(data) > limits.TEXT_BYTES:
            most = limits.megabytes(limits.TEXT_BYTES)
            raise BadInput(f"{name} is larger than {most}, the most for text. Give an extract.")
        if form is Form.HTML:
            source = self.decoded(data, name, markup.declared_encoding(data))
            return markup.html_text(source, name).replace(PAGE, "")
        text = self.decoded(data, name)
        limits.require_short(len(text), name)
        return (markup.markdown_text(text, name) if form is Form.MARKDOWN else text).replace(
            PAGE, ""
        )

"""Telling what a file really is."""

import re
from enum import Enum
from pathlib import Path

from greenroom_simulation.errors import BadInput


class Form(Enum):
    """What it is called in a message, and its suffixes."""

    TEXT = "plain text", (".txt", ".text")
    MARKDOWN = "Markdown", (".md", ".markdown")
    HTML = "a web page", (".html", ".htm", ".xhtml")
    PDF = "a PDF", (".pdf",)
    DOCX = "a Word document", (".docx", ".docm")
    PPTX = "a PowerPoint file", (".pptx",)
    ODT = "an OpenDocument text", (".odt",)
    RTF = "a Rich Text file", (".rtf",)
    EML = "a mail", (".eml",)
    MSG = "an Outlook mail", (".msg",)
    XLSX = "an Excel workbook", (".xlsx", ".xlsm")

    def __init__(self, noun: str, suffixes: tuple[str, ...]) -> None:
        self.noun, self.suffixes = noun, suffixes

    @property
    def is_binary(self) -> bool:
        return self not in (Form.TEXT, Form.MARKDOWN, Form.HTML, Form.EML)

    @classmethod
    def named(cls, path: Path) -> "Form | None":
        return next((form for form in cls if path.suffix.lower() in form.suffixes), None)


_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])", re.I)
_COMPOUND = b"\xd0\xcf\x11\xe0"
_FOREIGN = {
    (_COMPOUND,): "in an old Office format",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"): "a picture",
    (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a"): "an archive",
}
_MEMBERS = {
    b"ppt/presentation": Form.PPTX,
    b"word/document": Form.DOCX,
    b"opendocument.text": Form.ODT,
    b"xl/work": Form.XLSX,
}


def form_of(path: Path, data: bytes, wanted: str) -> Form:
    """By its content, which its name must not contradict. `wanted` says what to save it as."""
    named, found = Form.named(path), _evident(path, data, wanted)
    if named is Form.MARKDOWN and found is Form.HTML:
        named = Form.TEXT
    if found and path.suffix and found is not named:
        suffix = found.suffixes[0]
        raise BadInput(f"{path} is really {found.noun}. Give it a name that ends in {suffix}.")
    if named and named.is_binary and not found:
        raise BadInput(
            f"{path} is not {named.noun}, whatever its name: it is misnamed or damaged. "
            "Save it again."
        )
    return found or named or Form.TEXT


def _evident(path: Path, data: bytes, wanted: str) -> Form | None:
    if data.startswith(_COMPOUND) and "EncryptedPackage".encode("utf-16-le") in data:
        raise encrypted(str(path))
    if data.startswith(_COMPOUND) and "__properties_version".encode("utf-16-le") in data:
        return Form.MSG
    if data.startswith(b"{\\rtf"):
        return Form.RTF
    for signs, kind in _FOREIGN.items():
        if data.startswith(signs):
            raise BadInput(f"{path} is {kind}, which cannot be read. Give {wanted}.")
    if data.startswith(b"PK\3\4"):
        # An archive lists its members' names unpacked. A Word file may hold a workbook.
        for sign, form in _MEMBERS.items():
            if sign in data:
                return form
        if b"PK\5\6" not in data:
            raise cut_short(str(path))
        raise BadInput(f"{path} is an archive of a kind that cannot be read. Give {wanted}.")
    if _PDF.match(data) or (Form.named(path) is Form.PDF and b"%PDF-" in data[:1024]):
        return Form.PDF
    return Form.HTML if _HTML.match(data) else None


def cut_short(name: str) -> BadInput:
    return BadInput(f"{name} is truncated: its end is missing. Copy or download it again.")


def encrypted(name: str) -> BadInput:
    return BadInput(f"{name} is encrypted. Save a copy with no password.")

"""Finding files, and telling what each really is."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from enum import Enum
from itertools import islice
from pathlib import Path

from greenroom_adapters.documents import limits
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


_TO_CONVERT = (".doc", ".pages", ".ppt", ".odp", ".epub", ".mht")
"""These are surely documents, so a folder that has one is refused rather than read without it."""
_LITTER = re.compile(r"[.~#].*|.*~|thumbs\.db|desktop\.ini|__macosx|icon\r", re.I | re.S)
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
_LISTED = 5


def located(base: Path, typed: str) -> Path:
    """A path from a study file, which may have been written on Windows or a Mac."""
    if "\0" in typed:
        raise BadInput(f"{typed!r} cannot be the name of a file.")
    slashed = typed.replace("\\", "/")
    spellings = (typed, slashed, unicodedata.normalize("NFD", slashed), os.path.expanduser(slashed))  # noqa: PTH111 - Path's would raise.
    return base / next((each for each in spellings if os.path.exists(base / each)), typed)  # noqa: PTH110


def files_in(path: Path, say: Callable[[str], None]) -> list[Path]:
    """The file itself, or a folder's documents, with chapter 2 before chapter 10."""
    if not os.path.isdir(path):  # noqa: PTH112 - Path's would raise for too long a name.
        return [path]
    found = list(islice(_walk(path, set()), limits.FILES + 1))
    if len(found) > limits.FILES:
        raise BadInput(f"The folder {path} has more than {limits.FILES:,} files. Give fewer.")
    others = [
        str(file.relative_to(path))
        for file in found
        if Form.named(file) in (None, Form.XLSX) and file.suffix.lower() not in ("", *_TO_CONVERT)
    ]
    if others:
        more = f" and {len(others) - _LISTED} more" if len(others) > _LISTED else ""
        say(f"Left out of {path}, as not documents: {', '.join(others[:_LISTED])}{more}.")
    if len(others) == len(found):
        raise BadInput(f"The folder {path} holds no documents.")
    return [file for file in found if str(file.relative_to(path)) not in others]


def _walk(folder: Path, met: set[Path]) -> Iterator[Path]:
    def in_order(path: Path) -> list[str]:
        return [part.zfill(20) if part.isdigit() else part for part in _parts(path.name)]

    met.add(folder.resolve())
    try:
        entries = sorted(sorted(folder.iterdir()), key=in_order)
    except OSError as error:
        raise BadInput(f"Cannot read the folder {folder}: {error.strerror}.") from error
    # A browser keeps a saved page's scripts and frames in a folder beside it.
    assets = {f"{entry.stem}_files" for entry in entries if Form.named(entry) is Form.HTML}
    for entry in entries:
        if _LITTER.fullmatch(entry.name) or entry.name in assets:
            continue
        if entry.is_dir():
            yield from () if entry.resolve() in met else _walk(entry, met)
        elif entry.is_file() or not entry.exists():  # A broken link is reported when it is read.
            yield entry


def _parts(name: str) -> list[str]:
    return re.split(r"(\d+)", name.casefold())


def read_bytes(path: Path, largest: int) -> bytes:
    too_large = BadInput(f"{path} is larger than {limits.megabytes(largest)}. Give an extract.")
    try:
        if path.stat().st_size > largest:
            raise too_large
        with path.open("rb") as file:
            data = file.read(largest + 1)  # A pipe has no size until it is read.
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist. Check its name and folder.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > largest:
        raise too_large
    if not data:
        raise BadInput(f"{path} is empty.")
    return data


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
        raise BadInput(f"{path} is encrypted. Save a copy with no password.")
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

"""Finding files, and reading their bytes."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from greenroom_adapters.documents import limits
from greenroom_adapters.documents.forms import Form
from greenroom_simulation.errors import BadInput

_TO_CONVERT = (".doc", ".pages", ".ppt", ".odp", ".epub", ".mht")
"""These are surely documents, so a folder that has one is refused rather than read without it."""
_LITTER = re.compile(r"[.~#].*|.*~|thumbs\.db|desktop\.ini|__macosx|icon\r", re.I | re.S)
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
    met.add(folder.resolve())
    try:
        entries = sorted(sorted(folder.iterdir()), key=_natural_order)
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


def _natural_order(path: Path) -> list[str]:
    parts = re.split(r"(\d+)", path.name.casefold())
    return [part.zfill(20) if part.isdigit() else part for part in parts]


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

"""Writing a file whole, and telling a full disk from the many errors that it causes."""

import errno
import os
import shutil
import sqlite3
from pathlib import Path

from greenroom_simulation.errors import Paused

_NEARLY_FULL_BYTES = 256_000


def write_whole(path: Path, content: str | bytes) -> None:
    """A reader finds the old text or the new, and never a part, even after a power cut."""
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def full_disk(error: BaseException, folder: Path) -> Paused | None:
    """The error to raise instead, if that is the cause. FalkorDB, for one, only stops answering."""
    cause: BaseException | None = error
    while cause and not _says_so(cause):
        cause = cause.__cause__
    if cause or (folder.is_dir() and shutil.disk_usage(folder).free < _NEARLY_FULL_BYTES):
        return Paused(f"The disk that holds {folder} is full. Free some space, or move the folder.")
    return None


def _says_so(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)

"""Writing a file whole, and coping with a full disk."""

import errno
import os
import shutil
import sqlite3
import threading
from pathlib import Path

from greenroom_simulation.errors import Paused

RESERVE = ".reserve"
_NEARLY_FULL_BYTES = 256_000
_STEP_BYTES, _RESERVE_BYTES = 1 << 20, 16 << 20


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


class Reserve:
    """Room that a server holds back. Even to read or delete a study, it has to write a little."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / RESERVE
        self._lock = threading.Lock()
        self.refusal = f"The disk that holds {folder} is full. Delete a study, or free some space."

    def balance(self) -> bool:
        """Give up a step of it if the disk is full, and take all back once there is room again.

        Returns whether it is whole.
        """
        # Not opened to append, which fails where a file system has no `fallocate` of its own.
        flags = os.O_RDWR | os.O_CREAT
        with self._lock, os.fdopen(os.open(self._path, flags, 0o600), "r+b") as file:
            held, free = file.seek(0, os.SEEK_END), shutil.disk_usage(self._folder).free
            if free < _STEP_BYTES // 2:
                file.truncate(max(held - _STEP_BYTES, 0))
                return False
            if held < _RESERVE_BYTES <= held + free - 2 * _STEP_BYTES:
                os.posix_fallocate(file.fileno(), 0, held := _RESERVE_BYTES)
            return held >= _RESERVE_BYTES


def _says_so(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)

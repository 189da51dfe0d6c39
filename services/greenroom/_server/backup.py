"""Backing up `GREENROOM_HOME`, and restoring it. Journals travel, and FalkorDB's data does not."""

import gzip
import io
import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import IO

from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack
from greenroom._server.workbench.places import SHAREABLE, STUDIES
from greenroom_adapters import loop
from greenroom_adapters.disk import RESERVE
from greenroom_adapters.locks import is_held
from greenroom_adapters.server_db import connection as server_db
from greenroom_adapters.store import inbox, journal_mode, opening
from greenroom_adapters.zep.journal import connection as zep
from greenroom_simulation.errors import BadInput, GateFailed
from greenroom_simulation.progress import Progress

_SEAL = "greenroom-backup.json"
"""Written last, so that a backup which was cut short is known by its absence."""
_FORMAT = 1
_SCRATCH, _REPLACED = ".backup-", "replaced-"
_JOURNALS = {store.FILE: store.FORMAT for store in (opening, server_db, zep)}
_ONE_STATE = (STUDIES, server_db.FOLDER, zep.FOLDER)
"""They refer to each other, so a restore replaces them all, even one that the backup lacks."""
_BROKEN = "This is not a whole backup from `greenroom backup`. Nothing was changed."
_LOGS = [name + end for name in _JOURNALS for end in (*journal_mode.LOGS, "-shm")]
_TRANSIENT = {".lock", RESERVE, *_LOGS}


def back_up(home: Path, output: IO[bytes], say: Callable[[str], None]) -> int:
    """Returns the number of files. A server may be running, and delete some in the meantime."""
    files = list(_worth_keeping(home, say)) if home.is_dir() else []
    if not files:
        raise BadInput(f"{home} holds nothing to back up. Check GREENROOM_HOME.")
    # The snapshots go beside the journals, because a container's /tmp is small.
    with (
        tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=home) as scratch,
        gzip.GzipFile(fileobj=output, mode="wb", compresslevel=1) as packed,
        tarfile.open(fileobj=packed, mode="w|", dereference=True) as archive,
    ):
        for path in files:
            with suppress(FileNotFoundError), _still(path, Path(scratch, "journal")) as file:
                name = path.relative_to(home).as_posix()
                archive.addfile(archive.gettarinfo(arcname=name, fileobj=file), file)
        count = len(archive.getmembers())
        seal = json.dumps({"format": _FORMAT, "version": version("greenroom")}).encode()
        entry = tarfile.TarInfo(_SEAL)
        entry.size = len(seal)
        archive.addfile(entry, io.BytesIO(seal))
    return count


def restore(settings: Settings, source: IO[bytes], progress: Progress) -> None:
    """Nothing changes until the whole backup has been read, and nothing in the home is deleted."""
    home = settings.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=home) as scratch:
        _unpack(source, Path(scratch))
        _refuse_newer(Path(scratch))
        _require_idle(home)
        notices = list(_keep_revocations(home, Path(scratch)))
        restored = list(Path(scratch).iterdir())
        if settings.graph_url:
            loop.run(_forget_zep_graphs(settings, progress))
        names = {*_ONE_STATE, *(path.name for path in restored)}
        if present := [home / name for name in names if (home / name).exists()]:
            day = f"{datetime.now(UTC):%Y%m%d}"
            aside = Path(tempfile.mkdtemp(prefix=f"{_REPLACED}{day}-", dir=home))
            for path in present:
                path.rename(aside / path.name)
            progress.say(f"What it replaces is in {aside}. Delete that once all is well.")
        for path in restored:
            path.rename(home / path.name)
    for notice in notices:
        progress.say(notice)


def _keep_revocations(home: Path, unpacked: Path) -> Iterator[str]:
    """Yields what the operator has to know of the keys."""
    known, keyed = [], Path(server_db.FOLDER, server_db.FILE)
    if (home / keyed).exists():
        try:
            with server_db.open_server_db(home) as present:
                known = present.keys.stored()
        except (BadInput, sqlite3.Error):
            yield f"{home / keyed} is damaged, so any key that was revoked there works again."
    if not (known or (unpacked / keyed).exists()):
        return
    with server_db.open_server_db(unpacked) as restored:
        restored.keys.keep_revoked(known)
        restored.sessions.close_all()
        in_use = {key.hash: key for key in restored.keys.stored() if not key.revoked}
    before = {key.hash: key for key in known if not key.revoked}
    if back := [f"{key.name} ({key.role})" for hash, key in in_use.items() if hash not in before]:
        yield f"It brings back the keys of: {', '.join(back)}. Revoke any that should not work."
    if lost := [key.name for hash, key in before.items() if hash not in in_use]:
        yield f"These keys are newer than the backup, and no longer work: {', '.join(lost)}."


def _worth_keeping(home: Path, say: Callable[[str], None]) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for parent, folders, files in os.walk(home, onerror=fail):
        paths = sorted(Path(parent, name) for name in (*folders, *files))
        kept = [path for path in paths if not _is_dispensable(path, home)]
        folders[:] = [path.name for path in kept if path.is_dir()]
        for path in kept:
            if path.is_symlink():
                say(f"Leaving out {path}, which is a link")
            elif path.is_file():
                yield path


def _is_dispensable(path: Path, home: Path) -> bool:
    if path.parent == home and path.name.startswith((_SCRATCH, _REPLACED, "lost+found")):
        return True
    is_falkordb = path.name == "graph" and (path / "appendonlydir").is_dir()
    is_inbox = path.name == inbox.FOLDER and path.with_name(opening.FILE).exists()
    is_transient = path.name in _TRANSIENT or path == home / zep.FOLDER / "url"
    is_derived = path.name == SHAREABLE and path.parent.parent == home / server_db.FOLDER
    return is_falkordb or is_inbox or is_transient or is_derived


def _still(path: Path, copy: Path) -> IO[bytes]:
    """A plain copy of a database that is open would lack its latest commits, or be torn."""
    if path.name not in _JOURNALS:
        return path.open("rb")
    copy.unlink(missing_ok=True)
    try:
        with _connected(path, "mode=rw") as live, closing(sqlite3.connect(copy)) as still:
            live.executescript(journal_mode.PATIENCE)
            live.backup(still)
    except sqlite3.Error as error:
        path.stat()  # One that has been deleted is no failure.
        raise GateFailed(
            f"Cannot back up {path}: {error}. Check the file, and the room on its disk."
        ) from error
    return copy.open("rb")


def _refuse_newer(unpacked: Path) -> None:
    for name, format in _JOURNALS.items():
        for path in filter(Path.is_file, unpacked.rglob(name)):
            try:
                with _connected(path, "immutable=1") as journal:
                    format.check(journal, f"The backup's {path.relative_to(unpacked)}")
            except sqlite3.Error as error:
                raise BadInput(_BROKEN) from error


def _connected(path: Path, options: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?{options}", uri=True))


def _unpack(source: IO[bytes], folder: Path) -> None:
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as packed:
            with tarfile.open(fileobj=packed, mode="r|") as archive:
                for entry in archive:
                    name = PurePosixPath(entry.name)
                    if not entry.isfile() or name.is_absolute() or ".." in name.parts:
                        raise BadInput(_BROKEN)
                    _write(archive.extractfile(entry), folder / name)
            packed.read()  # The checksum comes last.
        written_in = json.loads((folder / _SEAL).read_bytes())["format"]
    except (gzip.BadGzipFile, zlib.error, EOFError, tarfile.TarError, FileNotFoundError) as error:
        raise BadInput(_BROKEN) from error
    if written_in > _FORMAT:
        raise BadInput("This backup was made by a newer Greenroom. Upgrade to restore it.")
    (folder / _SEAL).unlink()


def _write(content: IO[bytes] | None, path: Path) -> None:
    assert content is not None
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        shutil.copyfileobj(content, file)
        file.flush()
        os.fsync(file.fileno())


def _require_idle(home: Path) -> None:
    for lock in sorted(home.rglob(".lock")):
        if is_held(lock.parent):
            raise BadInput(f"Another Greenroom process is using {lock.parent}. Stop it first.")


async def _forget_zep_graphs(settings: Settings, progress: Progress) -> None:
    """They follow the journal by revision, and the restored one will use its numbers again."""
    async with open_stack(settings, progress) as stack:
        database = await stack.database(None)
        for graph in await database.graphs():
            if graph.startswith("zep_"):
                await database.delete(graph)

"""A study as one file, to download and to import."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import IO

from greenroom._pipeline.ingest import new_graph_id
from greenroom._runtime.stored import Provenance, State, stored_study
from greenroom._server.workbench.history import History
from greenroom._server.workbench.places import Places
from greenroom._spec.study_file import MOST_VARIANTS, Size
from greenroom._spec.typed import validated
from greenroom_adapters.documents.limits import megabytes
from greenroom_adapters.store.bodies import dump, load
from greenroom_adapters.store.journal_mode import LOGS
from greenroom_adapters.store.opening import FILE, import_study
from greenroom_simulation.errors import BadInput, GreenroomError

_OUTPUTS = (".html", ".md", ".svg", ".json", ".jsonl", ".csv", ".yaml")
_HISTORY = "workbench.history"
_MOST_SWELLING = 10
_BLOCK = 1 << 20
_NOT_A_STUDY = "This is not a study. Give a .zip that was downloaded from Greenroom, or a study.db."


def outputs(places: Places) -> list[Path]:
    found = sorted(places.study.iterdir()) if places.has_begun else []
    return [p for p in found if p.suffix in _OUTPUTS and p.is_file() and not p.is_symlink()]


def packed(places: Places, history: History) -> IO[bytes]:
    """A file that has no name, so nothing is left once it is closed."""
    places.side.mkdir(mode=0o700, exist_ok=True)
    file = tempfile.TemporaryFile(dir=places.side)  # noqa: SIM115 - the caller's to close
    with (
        tempfile.TemporaryDirectory(dir=places.side) as scratch,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        places.journal() as store,
    ):
        store.copy_to(Path(scratch, FILE))
        for path in (Path(scratch, FILE), *outputs(places)):
            archive.write(path, path.name)
        archive.writestr(_HISTORY, dump(history))
    file.seek(0)
    return file


def unpack(source: IO[bytes], folder: Path, largest: int) -> History:
    """No output is taken, since a report could hold anything. They are made again."""
    history = History()
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        journal = Path(scratch, FILE)
        with journal.open("wb") as file:
            shutil.copyfileobj(source, file)
        if zipfile.is_zipfile(journal) and not _is_sqlite(journal):
            history = _extract(
                journal.rename(Path(scratch, "archive")), journal, _MOST_SWELLING * largest
            )
        if not _is_sqlite(journal):
            raise BadInput(_NOT_A_STUDY)
        try:
            _copy(journal, folder)
        except (GreenroomError, sqlite3.Error) as error:
            said = str(error) if isinstance(error, BadInput) else "The study is damaged."
            said = said.replace(str(journal), "This file").replace(scratch, "This study")
            raise BadInput(said) from None
    return history


def _is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"


def _extract(path: Path, journal: Path, largest: int) -> History:
    try:
        with zipfile.ZipFile(path) as archive:
            [member] = [m for m in archive.infolist() if m.filename.split("/")[-1] == FILE]
            logs = {member.filename + ending for ending in LOGS}
            if any(m.file_size for m in archive.infolist() if m.filename in logs):
                raise BadInput("This was packed while its study was in use. Pack it again.")
            if member.file_size > largest:
                raise BadInput(f"The study unpacks to more than {megabytes(largest)}.")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadInput(_NOT_A_STUDY)  # The others unpack without bound in one read.
            with archive.open(member) as packed, journal.open("wb") as file:
                shutil.copyfileobj(packed, file, _BLOCK)
            told = archive.NameToInfo.get(member.filename.removesuffix(FILE) + _HISTORY)
            if told and (
                told.file_size > largest // _MOST_SWELLING
                or told.compress_type != member.compress_type
            ):
                raise BadInput(_NOT_A_STUDY)
            return load(History, archive.read(told).decode()) if told else History()
    except (ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise BadInput(_NOT_A_STUDY) from None


def _copy(journal: Path, folder: Path) -> None:
    with import_study(journal, folder) as store:
        plan = stored_study(store).plan
        size = {name: getattr(plan, name) for name in ("agents", "rounds", "replicates")}
        validated(Size, size, "The study")
        if not 1 <= len(plan.variants) <= 2 * MOST_VARIANTS:
            raise BadInput("The study has too many variants, or none.")
        store.get("state", State)
        # Or it could write over another study's graphs, and delete them.
        made_by = store.get("provenance", Provenance)
        store.put("provenance", replace(made_by, graph=new_graph_id("study")))

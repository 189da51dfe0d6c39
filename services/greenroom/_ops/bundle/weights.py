"""Putting a bundle's models on the volume. A model is there whole, or not at all."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Mapping
from pathlib import Path

from greenroom._ops.bundle import checksums
from greenroom._ops.bundle.checksums import Differences
from greenroom._ops.bundle.manifest import Model
from greenroom._ops.bundle.reading import Bundle, damaged
from greenroom_adapters.locks import sole_writer
from greenroom_simulation.errors import BadInput

_STAGING = ".partial"
_IMAGE_USER = 10001
_CHUNK_BYTES = 2**23


def place(bundle: Bundle, volume: Path, say: Callable[[str], None]) -> None:
    if not bundle.manifest.models:
        raise BadInput(f"{bundle.folder} was made without models.")
    if volume.resolve().is_relative_to(bundle.folder.resolve()):
        raise BadInput(f"{volume} is inside the bundle. Give a folder outside it.")
    try:
        _make_folders(volume)
    except OSError as error:
        raise BadInput(f"Cannot make the folder {volume}: {error.strerror}.") from error
    _require_readable(volume)
    staging = volume / _STAGING
    with sole_writer(staging):
        wanted = [m for m in bundle.manifest.models if not _is_there(bundle, m, volume, say)]
        _require_room(bundle, wanted, staging)
        for model in wanted:
            say(f"Copying {model.name}")
            staged, target = staging / model.name, volume / model.name
            _stage(bundle.folder / model.folder, staged, bundle.under(model.folder))
            _make_folders(target.parent)
            staged.rename(target)
        shutil.rmtree(staging)


def _is_there(bundle: Bundle, model: Model, volume: Path, say: Callable[[str], None]) -> bool:
    target = volume / model.name
    if target.parent.exists():
        _require_readable(target.parent)
    if not target.exists():
        return False
    if differences := checksums.compare(target, bundle.under(model.folder)):
        raise BadInput(
            f"{target} exists, and is not the bundle's {model.name}:\n{differences}\n"
            "A server may be using it. Move it aside, or give another folder."
        )
    _require_readable(target, *target.rglob("*"))
    say(f"{model.name} is there already")
    return True


def _require_room(bundle: Bundle, models: list[Model], staging: Path) -> None:
    needed = sum(_size(bundle.folder / m.folder) - _size(staging / m.name) for m in models)
    free = shutil.disk_usage(staging).free
    if needed > free:
        raise BadInput(
            f"The models need {needed / 1e9:.2f} GB, and {staging.parent} has {free / 1e9:.2f} GB "
            "free. Make room, or give another folder."
        )


def _stage(source: Path, staged: Path, sums: Mapping[str, str]) -> None:
    """Files that an interrupted attempt copied whole are kept."""
    left = checksums.compare(staged, sums)
    for name in left.extra:
        (staged / name).unlink()
    damage = Differences([], [], [])
    for name in left.missing + left.changed:
        if not (source / name).is_file():
            damage.missing.append(name)
        elif _copy(source / name, staged / name) != sums[name]:
            damage.changed.append(name)
    if damage:
        raise damaged(source, damage)


def _copy(source: Path, target: Path) -> str:
    """Returns the checksum of the very bytes that it wrote, so the source is read only once."""
    _make_folders(target.parent)
    checksum = hashlib.sha256()
    with source.open("rb") as reading, target.open("wb") as writing:
        target.chmod(0o644)
        while chunk := reading.read(_CHUNK_BYTES):
            checksum.update(chunk)
            writing.write(chunk)
        writing.flush()
        os.fsync(writing.fileno())  # Or a power cut could leave the rename without the data.
    return checksum.hexdigest()


def _make_folders(folder: Path) -> None:
    """Whatever the umask: the servers run as other users."""
    if not folder.is_dir():
        _make_folders(folder.parent)
        folder.mkdir()
        folder.chmod(0o755)


def _require_readable(*paths: Path) -> None:
    """What was there before is its owner's to open up."""
    for path in paths:
        found = path.stat()
        needed = stat.S_IROTH | (stat.S_IXOTH if path.is_dir() else 0)
        shift = 6 if found.st_uid == _IMAGE_USER else 3 if found.st_gid == _IMAGE_USER else 0
        if (found.st_mode >> shift) & needed != needed:
            raise BadInput(
                f"The servers run as uid {_IMAGE_USER}, which cannot read {path}. "
                f"Run: chmod a+rX {path}"
            )


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

"""`SHA256SUMS`, in the form that `sha256sum -c` reads."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from greenroom_simulation.errors import GateFailed

FILE = "SHA256SUMS"
_LINE = re.compile(r"([0-9a-f]{64})  (.+)")
_FILES_AT_ONCE = 4


@dataclass(frozen=True)
class Differences:
    missing: list[str]
    changed: list[str]
    extra: list[str]

    def __bool__(self) -> bool:
        return bool(self.missing or self.changed or self.extra)

    def __str__(self) -> str:
        kinds = {"missing": self.missing, "changed": self.changed, "extra": self.extra}
        return "\n".join(f"  {kind}: {name}" for kind, names in kinds.items() for name in names)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def names_in(folder: Path) -> set[str]:
    """All but folders. A link counts as a file, and is not followed."""
    return {
        path.relative_to(folder).as_posix()
        for parent, folders, files in os.walk(folder)
        for path in (Path(parent, name) for name in (*folders, *files))
        if path.is_symlink() or not path.is_dir()
    }


def write(folder: Path) -> None:
    lines = (f"{sum_}  {name}\n" for name, sum_ in _digests(folder, names_in(folder)).items())
    (folder / FILE).write_text("".join(lines), encoding="utf-8")


def read(folder: Path) -> dict[str, str]:
    sums = {}
    lines = (folder / FILE).read_text(encoding="utf-8", errors="replace").splitlines()
    for number, line in enumerate(lines, 1):
        found = _LINE.fullmatch(line)
        if not found or found[2].startswith("/") or ".." in PurePosixPath(found[2]).parts:
            raise GateFailed(f"Line {number} of {folder / FILE} is damaged. Copy the file again.")
        sums[found[2]] = found[1]
    return sums


def compare(folder: Path, sums: Mapping[str, str]) -> Differences:
    present = names_in(folder)
    plain = {name for name in present & sums.keys() if (folder / name).is_file()}
    return Differences(
        missing=sorted(sums.keys() - plain),
        changed=[name for name, found in _digests(folder, plain).items() if found != sums[name]],
        extra=sorted(present - sums.keys()),
    )


def _digests(folder: Path, names: Iterable[str]) -> dict[str, str]:
    ordered = sorted(names)
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        return dict(zip(ordered, pool.map(lambda n: digest(folder / n), ordered), strict=True))

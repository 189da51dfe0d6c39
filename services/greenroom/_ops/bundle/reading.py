"""A finished bundle, as the machine inside finds it."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from greenroom._ops.bundle import checksums, manifest
from greenroom._ops.bundle.checksums import Differences
from greenroom._ops.bundle.layers import require_layers
from greenroom._ops.bundle.manifest import Manifest
from greenroom_simulation.errors import BadInput, GateFailed


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    sums: dict[str, str]

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Checks the manifest alone: reading all the rest takes minutes."""
        if not (folder / checksums.FILE).is_file():
            raise BadInput(
                f"{folder} is not a finished bundle: it has no {checksums.FILE}. "
                "Give the folder that `greenroom bundle create` made."
            )
        sums, path = checksums.read(folder), folder / manifest.FILE
        if not path.is_file() or checksums.digest(path) != sums.get(manifest.FILE):
            raise GateFailed(
                f"{path} is missing, or does not match {checksums.FILE}. Copy both again."
            )
        return cls(folder, _parsed(path), sums)

    @property
    def fingerprint(self) -> str:
        """It covers every file, and is short enough to carry apart from them."""
        return checksums.digest(self.folder / checksums.FILE)

    def under(self, part: str) -> dict[str, str]:
        """The checksums of one folder's files, by their names within it."""
        prefix = f"{part}/"
        return {n.removeprefix(prefix): s for n, s in self.sums.items() if n.startswith(prefix)}

    def differences(self) -> Differences:
        found = checksums.compare(self.folder, self.sums)
        return replace(found, extra=[name for name in found.extra if name != checksums.FILE])

    def require_whole_images(self) -> None:
        for image in self.manifest.images:
            require_layers(self.folder / image.file)

    def require_intact(self, part: str) -> None:
        """Extra files do no harm here, as only those listed are used."""
        found = checksums.compare(self.folder / part, self.under(part))
        if damage := replace(found, extra=[]):
            raise damaged(self.folder / part, damage)


def damaged(folder: Path, differences: Differences) -> GateFailed:
    return GateFailed(
        f"{folder} is not as it was made:\n{differences}\n"
        "Copy what is missing or changed again, and move away what is extra."
    )


def _parsed(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > manifest.FORMAT:
            raise BadInput(
                f"{path.parent} was made by a newer Greenroom. Use the one that its install.py "
                "installs."
            )
        return Manifest.model_validate(fields)
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is not the manifest of a Greenroom bundle.") from None

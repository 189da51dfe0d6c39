"""`LICENCES.md`: what each package, model and image says that its licence is."""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from email import message_from_bytes
from email.message import Message
from pathlib import Path

from greenroom._ops.bundle.manifest import Image, Manifest, Model

FILE = "LICENCES.md"
_UNSTATED = "not stated"
_LONGEST_NAME = 60
_OPEN_MODEL_LICENCES = ("apache-2.0", "mit", "bsd-3-clause")
_NOTABLE = re.compile(f"GPL|SSPL|Proprietary|NVIDIA|{_UNSTATED}", re.IGNORECASE)
_SSPL = (
    "FalkorDB is under the Server Side Public License, and the Redis that it runs in has terms of "
    "its own. Read them before you offer it to others as a service."
)
_IMAGES = {
    "greenroom": ("Apache-2.0", "It holds falkordb-bin, and so FalkorDB (SSPL-1.0)."),
    "vllm/vllm-openai": ("Apache-2.0", "It holds CUDA, which is under NVIDIA's own terms."),
    "falkordb/falkordb-server": ("SSPL-1.0", _SSPL),
}


@dataclass(frozen=True)
class _Entry:
    name: str
    version: str
    licence: str
    warning: str | None


def listed(manifest: Manifest, wheels: Iterable[Path]) -> str:
    sections = {
        "Models": list(map(_model, manifest.models)),
        "Images": list(map(_image, manifest.images)),
        "Python packages": sorted(map(_package, wheels), key=lambda entry: entry.name.lower()),
    }
    lines = [
        "# Licences",
        "",
        "Greenroom is under Apache-2.0. The rest is as each maker states it. An image also holds",
        "an operating system's packages, which are not listed.",
    ]
    if flagged := [entry for entries in sections.values() for entry in entries if entry.warning]:
        lines += ["", "## Read these first", ""]
        lines += [f"- **{entry.name}** ({entry.licence}): {entry.warning}" for entry in flagged]
    for heading, entries in sections.items():
        if entries:
            lines += ["", f"## {heading}", "", "| Name | Version | Licence |", "|---|---|---|"]
            lines += [f"| {entry.name} | {entry.version} | {entry.licence} |" for entry in entries]
    return "\n".join([*lines, ""])


def _model(model: Model) -> _Entry:
    warning = f"This is not a common open-source licence. Read its terms in `{model.folder}`."
    is_open = model.licence in _OPEN_MODEL_LICENCES
    return _Entry(
        model.name, model.revision[:12], model.licence or _UNSTATED, None if is_open else warning
    )


def _image(image: Image) -> _Entry:
    name, _, tag = image.name.partition(":")
    return _Entry(name, tag, *_IMAGES[name])


def _package(wheel: Path) -> _Entry:
    with zipfile.ZipFile(wheel) as archive:
        [name] = filter(re.compile(r"[^/]+\.dist-info/METADATA").fullmatch, archive.namelist())
        metadata = message_from_bytes(archive.read(name))
    licence = _stated(metadata)
    if wheel.name.startswith("falkordb_bin-"):  # It states only its own wrapper's licence.
        return _Entry(metadata["Name"], metadata["Version"], f"{licence} AND SSPL-1.0", _SSPL)
    warning = f"Look for its terms in `wheels/{wheel.name}`." if _NOTABLE.search(licence) else None
    return _Entry(metadata["Name"], metadata["Version"], licence, warning)


def _stated(metadata: Message) -> str:
    """The old `License` field comes last, because some packages put the whole text in it."""
    classifiers = [c for c in map(str, metadata.get_all("Classifier", [])) if "License ::" in c]
    return (
        metadata["License-Expression"]
        or ", ".join(classifier.rpartition(" :: ")[2] for classifier in classifiers)
        or str(metadata["License"] or "").strip().partition("\n")[0][:_LONGEST_NAME]
        or _UNSTATED
    )

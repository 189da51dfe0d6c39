"""Models from the hub, as the plain files that the models volume holds."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Self

import huggingface_hub as hub
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars

from greenroom._ops.bundle import checksums
from greenroom._ops.bundle.manifest import Model
from greenroom._runtime.embedded.launch import gguf_for
from greenroom_adapters import loop
from greenroom_adapters.disk import full_disk
from greenroom_adapters.hub import ModelCache
from greenroom_simulation.errors import BadInput, GateFailed, Unreachable

_PAPERS = ("readme*", "licen[cs]e*", "notice*", "use_policy*")
_CHECKPOINT = ("*.safetensors", "*.json", "*.txt", "*.model", "*.jinja", "*.tiktoken")
_OTHER_FORMATS = ("onnx/*", "openvino/*", "original/*", "runs/*")


@dataclass(frozen=True)
class Listing:
    """One revision of a model, so that a download of hours cannot mix two."""

    model: Model
    files: Mapping[str, str | None]
    """With the SHA-256 of each, where the hub gives one."""

    @classmethod
    def of(cls, name: str) -> Self:
        with _asking_for(name, Path()):
            info = hub.model_info(name, files_metadata=True)
        files = {
            file.rfilename: file.lfs.sha256 if file.lfs else None
            for file in info.siblings or ()
            if _among(file.rfilename, _PAPERS + _CHECKPOINT)
            and not _among(file.rfilename, _OTHER_FORMATS)
        }
        if not (info.sha and any(file.endswith(".safetensors") for file in files)):
            raise BadInput(
                f"{name} has no weights in the safetensors format. Choose another model."
            )
        card = info.card_data
        licence = card and (card.get("license_name") or card.get("license"))
        return cls(Model(name=name, revision=info.sha, licence=licence and str(licence)), files)


def gather(
    listing: Listing, target: Path, *, quantised: bool, say: Callable[[str], None]
) -> list[Path]:
    """Files that an earlier attempt finished are kept. `quantised` is for the embedded server."""
    say(f"Gathering {listing.model.name}")
    gathered = []
    if quantised:
        weights = loop.run(gguf_for(listing.model.name, ModelCache(say)))
        target.mkdir(parents=True, exist_ok=True)
        gathered.append(shutil.copyfile(weights, target / weights.name))
    for name in listing.files:
        if not quantised or _among(name, _PAPERS):
            if name.endswith(".safetensors"):
                say(f"  {name}")
            gathered.append(_download(listing, name, target))
    return gathered


def _download(listing: Listing, name: str, target: Path) -> Path:
    model, path = listing.model, target / name
    disable_progress_bars()
    with _asking_for(model.name, target):
        # Straight into the bundle: by way of the cache, the weights would be on the disk twice.
        hub.hf_hub_download(model.name, name, revision=model.revision, local_dir=target)
    if listing.files[name] and checksums.digest(path) != listing.files[name]:
        path.unlink()
        raise GateFailed(f"{name} of {model.name} does not match the hub's checksum.")
    return path


def _among(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name.lower(), pattern) for pattern in patterns)


@contextmanager
def _asking_for(name: str, target: Path) -> Iterator[None]:
    try:
        yield
    except RepositoryNotFoundError as error:
        raise BadInput(
            f"The hub has no model {name} that you may fetch. Check its name, or set HF_TOKEN."
        ) from error
    except Exception as error:  # The hub's client lets through the errors of its HTTP library.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise full_disk(error, target) or Unreachable(
            f"Could not fetch the model {name}: {cause}\n"
            "Check the network, or name a mirror of the hub in HF_ENDPOINT."
        ) from error

"""Finding models. The one download that Greenroom makes is a named model, on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from greenroom_simulation.errors import BadInput, Unreachable

_WANTED = ["*.json", "*.safetensors", "*.txt", "*.model"]
_UNWANTED = ["onnx/*", "openvino/*"]


@dataclass(frozen=True)
class ModelCache:
    say: Callable[[str], None]
    offline: bool = False
    root: Path | None = None
    """Where `org/name` is looked for first, so that a model keeps its name on every machine."""

    def held(self, name: str) -> Path | None:
        places = [Path(name), *([self.root / name] if self.root else [])]
        return next((place for place in places if place.is_dir()), None)

    def folder(self, name: str, setting: str) -> Path:
        """Find a model by folder or by Hugging Face name. A cached one costs no request."""
        if held := self.held(name):
            return held
        import huggingface_hub as hub
        from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
        from huggingface_hub.utils.tqdm import disable_progress_bars

        def snapshot(cached: bool) -> Path:
            return Path(
                hub.snapshot_download(
                    name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, local_files_only=cached
                )
            )

        disable_progress_bars()
        try:
            folder = snapshot(cached=True)
            if any(folder.glob("*.safetensors")):  # An interrupted download leaves small files.
                return folder
        except HFValidationError as error:
            raise BadInput(f"{name} is neither a folder nor the name of a model.") from error
        except LocalEntryNotFoundError:
            pass  # Not cached, which the lines below deal with.
        if self.offline:
            where = f"to {self.root / name}" if self.root else f"here, and set {setting} to it"
            raise BadInput(
                f"The model {name} is not on this machine, and GREENROOM_OFFLINE forbids fetching "
                f"it. Copy it {where}."
            )
        self.say(f"Fetching {name} (first use only)")
        try:
            return snapshot(cached=False)
        except Exception as error:  # The hub's client lets through the errors of its HTTP library.
            raise Unreachable(
                f"Could not fetch the model {name}: {str(error).splitlines()[0]}\n"
                "Check its name and the network, or give the path of a copy on this machine."
            ) from error

"""Getting the embedded model onto disk, and its server up and down."""

import json
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from greenroom_adapters.child import child_server
from greenroom_adapters.hub import model_folder
from greenroom_adapters.loop import in_thread
from greenroom_simulation.errors import BadInput

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_CONTEXT = 4096
KEY_VARIABLE = "GREENROOM_EMBEDDED_KEY"
_SMOLLM2_VOCABULARY = 49152


@dataclass(frozen=True)
class Listening:
    url: str
    key: str


@asynccontextmanager
async def embedded_model(
    model: str, context: int, *, offline: bool, say: Callable[[str], None], revive: bool = False
) -> AsyncIterator[Listening]:
    if not all(map(find_spec, ("llama_cpp", "outlines", "llguidance", "gguf"))):
        raise BadInput(
            "No model server is set, and the embedded one is not installed. Set GREENROOM_LLM_URL, "
            "or install Greenroom with its `local` extra."
        )
    weights = (
        _gguf(Path(model)) if model.endswith(".gguf") else await _quantised(model, offline, say)
    )
    key = secrets.token_urlsafe()
    with tempfile.TemporaryDirectory(prefix="greenroom-") as scratch:
        port_file = Path(scratch, "port")
        command = _python("server", weights, context, port_file)
        async with child_server(
            "The embedded model server",
            command,
            port_file.exists,
            {KEY_VARIABLE: key},
            revive=revive,
        ):
            yield Listening(f"http://127.0.0.1:{port_file.read_text()}/v1", key)


def _gguf(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise BadInput(f"GREENROOM_LLM_MODEL: cannot read {path}: {error.strerror}.") from error
    if magic != b"GGUF":
        raise BadInput(f"GREENROOM_LLM_MODEL: {path} is not a GGUF file. Copy it again.")
    return path


async def _quantised(model: str, offline: bool, say: Callable[[str], None]) -> Path:
    cache = platformdirs.user_cache_path("greenroom") / "models"
    target = cache / model.strip("/").replace("/", "--") / f"{Path(model).name}-Q4_0.gguf"
    if target.exists():
        return target
    folder = await in_thread(
        lambda: model_folder(model, offline=offline, say=say, setting="GREENROOM_LLM_MODEL")
    )
    _require_smollm2(model, folder)
    say(f"Quantising {model} (first use only)")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Written aside and then renamed, so that an interruption leaves no half of a model.
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        done = Path(scratch, "done.gguf")
        async with child_server("The quantiser", _python("convert", folder, done), done.exists):
            done.rename(target)
    return target


def _require_smollm2(model: str, folder: Path) -> None:
    config = folder / "config.json"
    shape = json.loads(config.read_bytes()) if config.exists() else {}
    if (shape.get("model_type"), shape.get("vocab_size")) != ("llama", _SMOLLM2_VOCABULARY):
        raise BadInput(
            f"Greenroom converts only SmolLM2 checkpoints, and {model} is not one. "
            "Set GREENROOM_LLM_MODEL to the path of a .gguf file."
        )


def _python(module: str, *arguments: object) -> list[str]:
    # -P: a file in the user's current folder must not shadow a library.
    return [sys.executable, "-P", "-m", f"greenroom._embedded.{module}", *map(str, arguments)]

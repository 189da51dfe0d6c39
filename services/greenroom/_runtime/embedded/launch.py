"""Getting the embedded model onto disk, and its server up and down."""

import hashlib
import json
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

import platformdirs

from greenroom._runtime.listening import listen, require_key, url_of
from greenroom._runtime.settings import Settings, revealed
from greenroom_adapters import loop
from greenroom_adapters.child import Child, child_server
from greenroom_adapters.hub import ModelCache
from greenroom_simulation.errors import BadInput

DEFAULT_MODEL = "ibm-granite/granite-3.3-2b-instruct"
DEFAULT_CONTEXT = 16384
_CONVERTIBLE = (("granite", 49159), ("llama", 49152))
"""Granite 3.3 and SmolLM2, by their type and the size of their vocabulary."""


@dataclass(frozen=True)
class Listening:
    url: str
    key: str
    child: Child


@asynccontextmanager
async def embedded_model(
    model: str, context: int, model_cache: ModelCache, *, revive: bool = False
) -> AsyncIterator[Listening]:
    weights = await gguf_for(model, model_cache)
    key = secrets.token_urlsafe()
    with tempfile.TemporaryDirectory(prefix="greenroom-") as scratch:
        port_file = Path(scratch, "port")
        command = _python("server", weights, context, port_file)
        name, environment = "The embedded model server", {"GREENROOM_EMBEDDED_KEY": key}
        starting = child_server(name, command, port_file.exists, environment, revive=revive)
        async with starting as child:
            yield Listening(f"http://127.0.0.1:{port_file.read_text()}/v1", key, child)


def serve_embedded(settings: Settings, host: str, port: int) -> NoReturn:
    """In this process, as the model server of a deployment that has no GPU."""
    key, say = revealed(settings.llm_api_key), partial(print, file=sys.stderr, flush=True)
    require_key(host, key, "GREENROOM_LLM_API_KEY")
    weights = loop.run(gguf_for(settings.llm_model or DEFAULT_MODEL, settings.model_cache(say)))
    from greenroom._runtime.embedded.openai import serve
    from greenroom._runtime.embedded.server import create_app

    app = create_app(weights, settings.llm_context or DEFAULT_CONTEXT, key)
    listener = listen(host, port)
    say(f"Serving {weights.stem} at {url_of(listener)}/v1")
    serve(app, listener)


def checkpoint_of(name: str) -> str | None:
    """That from which the embedded model of this name was quantised, if it ever was the default."""
    defaults = (DEFAULT_MODEL, "HuggingFaceTB/SmolLM2-1.7B-Instruct")
    return next((model for model in defaults if name == _quantised_name(model)), None)


def _quantised_name(model: str) -> str:
    return f"{Path(model).name}-Q4_0"


async def gguf_for(model: str, model_cache: ModelCache) -> Path:
    """The file itself, the one in the model's folder, or else one quantised from its checkpoint."""
    if not all(map(find_spec, ("llama_cpp", "outlines", "llguidance", "gguf"))):
        raise BadInput(
            "No model server is set, and the embedded one is not installed. Set GREENROOM_LLM_URL, "
            "or install Greenroom with its `local` extra."
        )
    if model.endswith(".gguf"):
        return _gguf(Path(model))
    held = model_cache.held(model)
    files = sorted(held.glob("*.gguf")) if held else []
    if len(files) > 1:
        raise BadInput(f"{held} has several .gguf files. Give one's path in GREENROOM_LLM_MODEL.")
    return _gguf(files[0]) if files else await _quantised(model, model_cache)


def _gguf(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise BadInput(f"GREENROOM_LLM_MODEL: cannot read {path}: {error.strerror}.") from error
    if magic != b"GGUF":
        raise BadInput(f"GREENROOM_LLM_MODEL: {path} is not a GGUF file. Copy it again.")
    return path


async def _quantised(model: str, model_cache: ModelCache) -> Path:
    cache = platformdirs.user_cache_path("greenroom") / "models"
    target = cache / _cache_name(model) / f"{_quantised_name(model)}.gguf"
    if target.exists():
        return target
    folder = await loop.in_thread(lambda: model_cache.folder(model, "GREENROOM_LLM_MODEL"))
    _require_convertible(model, folder)
    model_cache.say(f"Quantising {model} (first use only)")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Written aside and then renamed, so that an interruption leaves no half of a model.
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        done = Path(scratch, "done.gguf")
        async with child_server("The quantiser", _python("convert", folder, done), done.exists):
            done.rename(target)
    return target


def _cache_name(model: str) -> str:
    """A folder is known by its weights, since another may have its name or it may be retrained."""
    if not (folder := Path(model)).is_dir():
        return model.strip("/").replace("/", "--")
    stats = map(Path.stat, sorted(folder.glob("*.safetensors")))
    marks = str(folder.resolve()), [(stat.st_size, stat.st_mtime_ns) for stat in stats]
    return f"folder--{hashlib.sha256(repr(marks).encode()).hexdigest()[:16]}"


def _require_convertible(model: str, folder: Path) -> None:
    config = folder / "config.json"
    shape = json.loads(config.read_bytes()) if config.exists() else {}
    if (shape.get("model_type"), shape.get("vocab_size")) not in _CONVERTIBLE:
        raise BadInput(
            f"Greenroom converts only Granite 3.3 and SmolLM2 checkpoints, and {model} is neither. "
            "Set GREENROOM_LLM_MODEL to the path of a .gguf file."
        )


def _python(module: str, *arguments: object) -> list[str]:
    # -P: a file in the user's current folder must not shadow a library. With faulthandler, a crash
    # inside llama.cpp leaves last words.
    python = [sys.executable, "-P", "-X", "faulthandler"]
    return [*python, "-m", f"greenroom._runtime.embedded.{module}", *map(str, arguments)]

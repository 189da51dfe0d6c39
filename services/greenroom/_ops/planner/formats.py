"""A plan as a vLLM command, Compose settings, Helm values, JSON or prose."""

import re
import shlex
from pathlib import Path
from typing import Any

import yaml

from greenroom._ops.planner.budget import GIB
from greenroom._ops.planner.gpus import DRIVER, MEMORY_MIB
from greenroom._ops.planner.planner import SHARED_TOKENS, DoesNotFit, Serving
from greenroom_simulation.errors import BadInput
from greenroom_simulation.tier import TURN_TOKENS

ENVIRONMENT = {
    # Without these three, vLLM reports its use and looks for the model online.
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
    # Outlines needs longer than the default of 5 s for a schema with several bounded strings.
    "VLLM_REGEX_COMPILATION_TIMEOUT_S": "300",
}
COMPATIBILITY = "VLLM_ENABLE_CUDA_COMPATIBILITY"


def backend_arguments(backend: str) -> list[str]:
    """Or a reply could run on in whitespace. vLLM refuses that switch with other backends."""
    arguments = [f"--structured-outputs-config.backend={backend}"]
    if backend in ("guidance", "xgrammar"):
        arguments.append("--structured-outputs-config.disable_any_whitespace=true")
    return arguments


def vllm_arguments(serving: Serving, folder: Path, backend: str, host: str, port: int) -> list[str]:
    return [
        "serve",
        str(folder),
        f"--served-model-name={serving.checkpoint.name}",
        f"--host={host}",
        f"--port={port}",
        *backend_arguments(backend),
        *serving.arguments,
    ]


def command(serving: Serving, root: Path | None, backend: str) -> str:
    model = serving.checkpoint
    folder = model.folder or (root or Path("/models")).absolute() / model.name
    arguments = vllm_arguments(serving, folder, backend, "127.0.0.1", 8000)
    verb, path, *options = map(shlex.quote, arguments)
    variables = " ".join(f"{name}={value}" for name, value in ENVIRONMENT.items())
    return " \\\n  ".join([variables, f"vllm {verb} {path}", *options])


def compose_settings(serving: Serving, backend: str) -> str:
    settings = {
        "LLM": "vllm",
        "MODEL": _name_on_volume(serving),
        "GPUS": serving.gpus.count,
        "FIRST_GPUS": ",".join(map(str, range(serving.gpus.count))),
        "BACKEND": backend,
        "VLLM_ARGS": " ".join(serving.arguments),
    }
    return "\n".join(f"{name}={value}" for name, value in settings.items())


def helm_plan(serving: Serving) -> dict[str, Any]:
    return {
        "model": _name_on_volume(serving),
        "gpu": serving.gpus.name,
        "gpus": serving.gpus.count,
        "needsMiB": serving.budget.needs_mib(serving.context),
        "args": serving.arguments,
    }


def helm_values(serving: Serving, backend: str) -> str:
    vllm: dict[str, Any] = {"plan": helm_plan(serving), "backend": backend}
    if serving.gpus.name not in MEMORY_MIB:
        vllm["gpuMemoryMiB"] = serving.gpus.memory_mib
    return yaml.safe_dump({"vllm": vllm}, sort_keys=False).rstrip()


def prose(serving: Serving, root: Path | None, backend: str) -> str:
    return (
        f"{serving.checkpoint.name} fits {serving.gpus}. {serving.budget.arithmetic()}\n"
        f"Context: {serving.context} tokens. Agents' turns at once: {serving.turns}, "
        f"of {TURN_TOKENS} tokens each, beside {SHARED_TOKENS} that they share.\n"
        f"vLLM needs NVIDIA's driver {DRIVER} or later.\n\n"
        f"{command(serving, root, backend)}"
    )


def figures(serving: Serving) -> dict[str, Any]:
    budget = serving.budget
    return {
        "fits": True,
        "marginal": serving.marginal,
        "model": serving.checkpoint.name,
        "quantization": serving.checkpoint.quantization,
        "gpu": serving.gpus.name,
        "gpus": serving.gpus.count,
        "gpu_memory_mib": serving.gpus.memory_mib,
        "needs_mib": budget.needs_mib(serving.context),
        "weights_gib_per_gpu": round(budget.weights / GIB, 2),
        "kv_cache_gib_per_gpu": round(budget.left / GIB, 2),
        "kv_cache_tokens": budget.tokens,
        "context": serving.context,
        "concurrent_turns": serving.turns,
        "driver": DRIVER,
        "warnings": serving.warnings,
    }


def record(serving: Serving, backend: str) -> dict[str, Any]:
    arguments = [*backend_arguments(backend), *serving.arguments]
    return figures(serving) | {"args": arguments, "env": ENVIRONMENT}


def refusal(error: DoesNotFit) -> dict[str, Any]:
    return {"fits": False, "reason": error.reason, "options": [figures(s) for s in error.options]}


def _name_on_volume(serving: Serving) -> str:
    """It becomes one word of a container's command."""
    name = serving.checkpoint.name
    if not re.fullmatch(r"\w[\w./-]*", name, re.ASCII):
        raise BadInput(
            f"A model on the models volume cannot be named {name!r}. "
            "Rename its folder, with only letters, digits, dots, dashes and underscores."
        )
    return name

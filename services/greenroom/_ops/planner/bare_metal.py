"""Starting vLLM on this machine."""

import os
import shutil
import sysconfig
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from greenroom._ops.planner.checkpoints import QWEN, QWEN_AWQ, Checkpoint, builds, read_checkpoint
from greenroom._ops.planner.formats import COMPATIBILITY, ENVIRONMENT, vllm_arguments
from greenroom._ops.planner.gpus import detected, require_driver
from greenroom._ops.planner.planner import Serving, plan
from greenroom._ops.planner.profiles import profile_on
from greenroom._runtime.settings import Settings
from greenroom_simulation.errors import BadInput


def local_serving(settings: Settings, profile: str | None, model: str | None) -> Serving:
    """The profile, or else a plan for this machine's GPUs and the weights that it holds."""
    gpus = detected()
    if not settings.cuda_compatibility:
        require_driver()
    if profile is None:
        return plan(_held(builds(model or QWEN.name, settings.models), settings.models), gpus)
    serving = profile_on(profile, gpus)
    expected = serving.checkpoint
    found = _held(builds(model, settings.models) if model else [expected], settings.models)[0]
    if found.shape != expected.shape:
        raise BadInput(
            f"The profile {profile} is for {expected.name}, and {found.folder} holds another "
            "model. Leave out --profile, and the planner chooses arguments for that one."
        )
    return replace(serving, checkpoint=replace(found, name=expected.name))


def vllm_program() -> str:
    """Beside `greenroom` first, because that environment need not be activated."""
    program = shutil.which("vllm", path=sysconfig.get_path("scripts")) or shutil.which("vllm")
    if program is None:
        raise BadInput(
            "vLLM is not installed. Put its `vllm` on PATH, or run `pip install '.[vllm]'` from "
            "Greenroom's source in a new environment. With no GPU, use --profile cpu."
        )
    return program


def become_vllm(
    program: str, serving: Serving, settings: Settings, backend: str, host: str, port: int
) -> NoReturn:
    """The key goes by the environment, because any user can read a process's arguments."""
    assert serving.checkpoint.folder is not None
    environment = {**os.environ, **ENVIRONMENT}
    environment.pop("VLLM_API_KEY", None)
    if settings.cuda_compatibility:
        environment[COMPATIBILITY] = "1"
    if settings.llm_api_key:
        environment["VLLM_API_KEY"] = settings.llm_api_key.get_secret_value()
    # CUDA would number the fastest GPU first, and the plan followed nvidia-smi's numbers.
    environment.setdefault("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
    arguments = vllm_arguments(serving, serving.checkpoint.folder, backend, host, port)
    os.execve(program, [program, *arguments], environment)


def _held(wanted: list[Checkpoint], root: Path | None) -> list[Checkpoint]:
    """Those whose weights are here, as their own `config.json` describes them."""
    held = []
    for build in wanted:
        folder = build.folder or (root and root / build.name)
        if folder and any(folder.glob("*.safetensors")):
            held.append(replace(read_checkpoint(folder, root), name=build.name))
    if not held:
        names = " or ".join(build.name for build in wanted)
        where = wanted[0].folder or root
        raise BadInput(
            f"There are no weights (*.safetensors) of {names}{f' in {where}' if where else ''}. "
            "Give their folder as --model, or set GREENROOM_MODELS to the folder that holds "
            f"models by name, such as {QWEN_AWQ.name}. Nothing is downloaded."
        )
    return held

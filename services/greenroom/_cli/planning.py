"""Planning and starting the model server."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom._cli.common import Json, print_json, say
from greenroom._ops.planner.choices import DEFAULT_BACKEND, Backend, Format, Quantization
from greenroom_simulation.errors import BadInput

if TYPE_CHECKING:
    from greenroom._ops.planner.gpus import Gpus
    from greenroom._ops.planner.planner import Serving

app = typer.Typer()
llm = typer.Typer(help="The model server.", no_args_is_help=True)
app.add_typer(llm, name="llm")

_PROFILES = "awq-1x80, awq-2x48, bf16-2x141 or bf16-4x80"
Model = Annotated[
    str | None,
    typer.Option(metavar="M", help="A name, a folder or a config.json. Default: Qwen2.5-72B."),
]
BackendOption = Annotated[Backend, typer.Option(help="What enforces schemas in vLLM.")]


@app.command()
def plan(
    gpu: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as h100, or its MiB. Default: this machine's."),
    ] = None,
    gpus: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=1024, help="The tensor-parallel size.")
    ] = None,
    model: Model = None,
    quantization: Annotated[
        Quantization, typer.Option(case_sensitive=False, help="auto prefers 16 bits, given room.")
    ] = "auto",
    context: Annotated[
        int | None, typer.Option(metavar="TOKENS", help="Default: the longest that fits, to 32768.")
    ] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help=f"{_PROFILES}.")] = None,
    backend: BackendOption = DEFAULT_BACKEND,
    form: Annotated[
        Format | None, typer.Option("--format", help="Print only the command or the settings.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say what fits some GPUs, and with which vLLM arguments."""
    from greenroom._ops.planner import checkpoints, formats, planner
    from greenroom._runtime.settings import load_settings

    if form and as_json:
        raise BadInput("Give --format or --json, not both.")
    if profile and (model or context is not None or quantization != "auto"):
        raise BadInput("A --profile fixes --model, --quantization and --context. Leave one out.")
    root = load_settings().models
    try:
        if profile:
            serving = _profile(profile, gpu, gpus)
        else:
            builds = checkpoints.builds(model or checkpoints.QWEN.name, root)
            serving = planner.plan(builds, _gpus(gpu, gpus), quantization, context)
    except planner.DoesNotFit as refusal:
        if as_json:
            print_json(formats.refusal(refusal))
        raise
    if as_json:
        print_json(formats.record(serving, backend))
    elif form == "compose":
        typer.echo(formats.compose_settings(serving, backend))
    elif form == "helm":
        typer.echo(formats.helm_values(serving, backend))
    else:
        typer.echo((formats.command if form else formats.prose)(serving, root, backend))
    if form in ("compose", "helm") and serving.checkpoint.folder:
        say(f"On the models volume, it must be in {serving.checkpoint.name}.")
    _warn(serving)


@llm.command()
def serve(
    profile: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"{_PROFILES}; or cpu, for the small model. Default: a plan for this machine.",
        ),
    ] = None,
    model: Model = None,
    host: Annotated[str, typer.Option(help="Beyond loopback it needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    backend: BackendOption = DEFAULT_BACKEND,
) -> None:
    """Start vLLM on this machine's GPUs, with its telemetry off."""
    from greenroom._runtime.listening import require_key
    from greenroom._runtime.settings import load_settings

    settings = load_settings()
    require_key(host, settings.llm_api_key, "GREENROOM_LLM_API_KEY")
    if profile and profile.lower() == "cpu":
        if backend not in (DEFAULT_BACKEND, "auto"):
            raise BadInput("--backend is vLLM's, and --profile cpu runs no vLLM. Leave it out.")
        from greenroom._runtime.embedded.launch import serve_embedded

        chosen = settings.model_copy(update={"llm_model": model or settings.llm_model})
        serve_embedded(chosen, host, port)

    from greenroom._ops.planner import bare_metal, profiles

    if profile:
        profiles.profile(profile)  # A mistyped name matters before what the machine lacks.
    program = bare_metal.vllm_program()
    serving = bare_metal.local_serving(settings, profile, model)
    say(f"Starting {serving.checkpoint.name} on {serving.gpus}.")
    _warn(serving)
    bare_metal.become_vllm(program, serving, settings, backend, host, port)


def _gpus(name: str | None, count: int | None) -> "Gpus":
    from greenroom._ops.planner.gpus import detected, named

    if name is not None:
        return named(name, count or 1)
    here = detected()
    return replace(here, count=count or here.count)


def _profile(name: str, gpu: str | None, count: int | None) -> "Serving":
    from greenroom._ops.planner.profiles import profile, profile_on

    planned = profile(name).gpus
    if count not in (None, planned.count):
        raise BadInput(f"The profile {name} has --gpus {planned.count}. Leave one of the two out.")
    return profile_on(name, _gpus(gpu or planned.name, planned.count))


def _warn(serving: "Serving") -> None:
    for warning in serving.warnings:
        say(f"Warning: {warning}")

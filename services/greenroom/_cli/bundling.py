"""The offline bundle."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from greenroom._cli.common import Json, print_json

app = typer.Typer()
commands = typer.Typer(help="Carry a deployment across an air gap.", no_args_is_help=True)
app.add_typer(commands, name="bundle")


class Part(StrEnum):
    WHEELS = "wheels"
    MODELS = "models"
    IMAGES = "images"


class Program(StrEnum):
    DOCKER = "docker"
    SKOPEO = "skopeo"


Folder = Annotated[Path, typer.Argument(metavar="BUNDLE")]
Tool = Annotated[
    Program | None, typer.Option(help="For images. Default: docker if it runs, else skopeo.")
]


@commands.command()
def create(
    folder: Folder,
    profile: Annotated[str, typer.Option(help="A profile of the planner, or cpu.")] = "awq-1x80",
    model: Annotated[str | None, typer.Option(help="Another chat model, as org/name.")] = None,
    without: Annotated[list[Part] | None, typer.Option(help="Leave out. May be repeated.")] = None,
    registry: Annotated[str | None, typer.Option(help="Take all images from this one.")] = None,
    tool: Tool = None,
    native: Annotated[
        bool, typer.Option("--native", help="Reuse the llama.cpp that was built for this CPU.")
    ] = False,
) -> None:
    """Gather a bundle, in a checkout on a connected machine. Repeat it after an interruption."""
    from greenroom._ops.bundle import creating
    from greenroom._ops.bundle.order import order_for
    from greenroom._runtime.settings import load_settings

    order = order_for(
        load_settings(),
        profile=profile,
        model=model,
        without=without or [],
        native=native,
        registry=registry,
        tool=tool,
    )
    bundle = creating.create(folder, order, _say)
    typer.echo(f"Made {folder}: {len(bundle.sums)} files.\nFingerprint: {bundle.fingerprint}")


@commands.command()
def verify(folder: Folder, as_json: Json = False) -> None:
    """Check every file, and name those that are missing, changed or extra."""
    from greenroom._ops.bundle.reading import Bundle, damaged

    bundle = Bundle.open(folder)
    _say(f"Verifying {len(bundle.sums)} files")
    differences = bundle.differences()
    if not differences:
        bundle.require_whole_images()
    if as_json:
        print_json(
            {"ok": not differences, "fingerprint": bundle.fingerprint, **asdict(differences)}
        )
    if differences:
        raise damaged(folder, differences)
    if not as_json:
        made = f"Greenroom {bundle.manifest.version}, profile {bundle.manifest.profile}"
        typer.echo(f"{folder} is intact: {made}.\nFingerprint: {bundle.fingerprint}")


@commands.command()
def push(
    folder: Folder,
    registry: Annotated[str, typer.Argument(metavar="REGISTRY", help="HOST[:PORT][/PATH]")],
    tool: Tool = None,
) -> None:
    """Verify the images, push them to the site's registry, and print their digests."""
    from greenroom._ops.bundle import carriers, images
    from greenroom._ops.bundle.reading import Bundle

    bundle, registry = Bundle.open(folder), images.checked_registry(registry)
    for reference, digest in images.push(bundle, registry, carriers.choose(tool), _say).items():
        typer.echo(f"{reference}@{digest}")


@commands.command()
def load(folder: Folder) -> None:
    """Verify the images and load them into this machine's Docker, for Compose."""
    from greenroom._ops.bundle import images
    from greenroom._ops.bundle.reading import Bundle

    images.load(Bundle.open(folder), _say)


@commands.command()
def weights(folder: Folder, volume: Annotated[Path, typer.Argument(metavar="FOLDER")]) -> None:
    """Verify the models and copy them to the folder that will be mounted at /models."""
    from greenroom._ops.bundle.reading import Bundle
    from greenroom._ops.bundle.weights import place

    place(Bundle.open(folder), volume, _say)
    typer.echo(f"The models are in {volume}")


def _say(message: str) -> None:
    typer.echo(message, err=True)

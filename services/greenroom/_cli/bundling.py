"""The offline bundle."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from greenroom._cli.common import Json, print_json, say

app = typer.Typer()
commands = typer.Typer(help="Carry a deployment across an air gap.", no_args_is_help=True)
app.add_typer(commands, name="bundle")


class Part(StrEnum):  # Typer takes no list of a Literal.
    WHEELS = "wheels"
    MODELS = "models"
    IMAGES = "images"


Program = Literal["docker", "skopeo"]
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
    from greenroom._ops.bundle.order import Order
    from greenroom._runtime.settings import load_settings

    order = Order(load_settings(), profile, model, without or [], registry, tool, native=native)
    bundle = creating.create(folder, order, say)
    typer.echo(f"Made {folder}: {len(bundle.sums)} files.\nFingerprint: {bundle.fingerprint}")


@commands.command()
def verify(folder: Folder, as_json: Json = False) -> None:
    """Check every file, and name those that are missing, changed or extra."""
    from greenroom._ops.bundle.reading import Bundle, damaged

    bundle = Bundle.open(folder)
    say(f"Verifying {len(bundle.sums)} files")
    differences = bundle.differences()
    if not differences:
        bundle.require_whole_images()
    if as_json:
        outcome = {"ok": not differences, "fingerprint": bundle.fingerprint}
        print_json(outcome | asdict(differences))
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
    for reference, digest in images.push(bundle, registry, carriers.choose(tool), say).items():
        typer.echo(f"{reference}@{digest}")


@commands.command()
def load(folder: Folder) -> None:
    """Verify the images and load them into this machine's Docker, for Compose."""
    from greenroom._ops.bundle import images
    from greenroom._ops.bundle.reading import Bundle

    images.load(Bundle.open(folder), say)


@commands.command()
def weights(folder: Folder, volume: Annotated[Path, typer.Argument(metavar="FOLDER")]) -> None:
    """Verify the models and copy them to the folder that will be mounted at /models."""
    from greenroom._ops.bundle.reading import Bundle
    from greenroom._ops.bundle.weights import place

    place(Bundle.open(folder), volume, say)
    typer.echo(f"The models are in {volume}")

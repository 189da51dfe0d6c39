"""A bundle's images: into it on the connected machine, and out of it inside."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from greenroom._ops.bundle.carriers import Carrier, Docker
from greenroom._ops.bundle.layers import require_layers
from greenroom._ops.bundle.manifest import Image
from greenroom._ops.bundle.programs import ProgramFailed
from greenroom._ops.bundle.reading import Bundle
from greenroom._ops.planner.images import IMAGES
from greenroom_simulation.errors import BadInput, GreenroomError, Unreachable

FOLDER = "images"
_REGISTRY = re.compile(r"(?P<host>[a-zA-Z\d][a-zA-Z\d.-]*(:\d+)?)(/[a-z\d]+([._-]+[a-z\d]+)*)*")


def checked_registry(prefix: str) -> str:
    found = _REGISTRY.fullmatch(prefix.rstrip("/"))
    # Both programs take a first part with no dot or port for an account at a public registry.
    if not found or not re.search(r"[.:]|^localhost$", found["host"]):
        raise BadInput(
            "The registry must be a full host name or HOST:PORT, with perhaps a path and no "
            "scheme, such as registry.example.internal/greenroom."
        )
    return found[0]


def gather(
    role: str,
    content: Path,
    kept: Path,
    carrier: Carrier,
    registry: str | None,
    say: Callable[[str], None],
) -> Image:
    """An archive that an earlier attempt finished is kept, but Greenroom's may have changed."""
    name, ours = IMAGES[role], role == "greenroom"
    image = Image(name=name, file=f"{FOLDER}/{re.sub('[/:]', '_', name)}.tar")
    target, saving = content / image.file, kept / "saving" / "image.tar"
    if target.exists() and not ours:
        return image
    say(f"Gathering the image {name} with {carrier.program}")
    shutil.rmtree(saving.parent, ignore_errors=True)
    saving.parent.mkdir(parents=True)
    if ours and not registry:  # Whatever a public registry has by this name is a stranger's.
        _save_built(name, saving, carrier)
    else:
        reference = f"{registry}/{name}" if registry else name
        with _explained(carrier, f"fetch {reference}"):
            carrier.fetch(reference, name, saving)
    require_layers(saving)
    target.parent.mkdir(exist_ok=True)
    saving.replace(target)
    return image


def push(
    bundle: Bundle, registry: str, carrier: Carrier, say: Callable[[str], None]
) -> dict[str, str]:
    """Returns each image's digest by its reference. Archives do not keep the original digests."""
    digests = {}
    for image in _verified(bundle, say):
        reference = f"{registry}/{image.name}"
        say(f"Pushing {reference} with {carrier.program}")
        with _explained(carrier, f"push {reference}"):
            digests[reference] = carrier.push(bundle.folder / image.file, image.name, reference)
    return digests


def load(bundle: Bundle, say: Callable[[str], None]) -> None:
    docker = Docker()
    for image in _verified(bundle, say):
        say(f"Loading {image.name}")
        with _explained(docker, f"load {image.name}"):
            docker.load(bundle.folder / image.file)


def _verified(bundle: Bundle, say: Callable[[str], None]) -> list[Image]:
    if not bundle.manifest.images:
        raise BadInput(f"{bundle.folder} was made without images.")
    say("Verifying the images")
    bundle.require_intact(FOLDER)
    bundle.require_whole_images()
    return bundle.manifest.images


def _save_built(name: str, archive: Path, carrier: Carrier) -> None:
    try:
        carrier.save_built(name, archive)
    except ProgramFailed as failure:
        raise BadInput(
            f"{carrier.program} could not save {name}: {failure}\n"
            f"Build it first: {carrier.builder} build -f infra/Dockerfile -t {name} .\n"
            "Or give a --registry that holds all the images."
        ) from None


@contextmanager
def _explained(carrier: Carrier, task: str) -> Iterator[None]:
    try:
        yield
    except ProgramFailed as failure:
        kind, remedy = _diagnosis(str(failure).lower(), carrier)
        raise kind(f"{carrier.program} could not {task}: {failure}\n{remedy}") from None


def _diagnosis(said: str, carrier: Carrier) -> tuple[type[GreenroomError], str]:
    if "docker daemon" in said or "docker api" in said:
        return Unreachable, "Start Docker's engine, and check that you may use it."
    if "unknown authority" in said:
        return BadInput, f"To trust a private certificate authority, {carrier.trusting}."
    if "x509" in said or "http response to https" in said:
        return BadInput, "The registry must speak TLS, with a valid certificate for that name."
    if re.search("unauthorized|authentication required|denied: |access denied|basic auth", said):
        return BadInput, f"Log in with `{carrier.program} login`, as a user who has that right."
    if "manifest unknown" in said:
        return BadInput, "The registry does not hold that image."
    if re.search("dial tcp|timeout|connection re|unexpected eof", said):
        return Unreachable, "Check the registry's address, and that it is running."
    return GreenroomError, "See to that, and run the command again."

"""Moving images between registries and archives, with docker or skopeo.

Both write and read the archive of `docker save`, so either may be on either side of the gap.
"""

import re
import shutil
import tempfile
from pathlib import Path

from greenroom._ops.bundle.programs import ProgramFailed, run
from greenroom_adapters.trust import check_authorities
from greenroom_simulation.errors import BadInput


class Skopeo:
    program = "skopeo"
    trusting = "set SSL_CERT_FILE to its PEM file"
    """How it is told of a private certificate authority."""
    builder = "podman"
    """The program that builds images where this one finds them."""

    def fetch(self, reference: str, name: str, archive: Path) -> None:
        self._copy(f"docker://{reference}", f"{self._archive(archive)}:{name}")

    def save_built(self, name: str, archive: Path) -> None:
        self._copy(f"containers-storage:localhost/{name}", f"{self._archive(archive)}:{name}")

    def push(self, archive: Path, name: str, reference: str) -> str:
        """Returns the digest that the image has in that registry."""
        with tempfile.TemporaryDirectory() as scratch:
            digest = Path(scratch, "digest")
            self._copy(f"--digestfile={digest}", self._archive(archive), f"docker://{reference}")
            return digest.read_text()

    def _copy(self, *arguments: str) -> None:
        check_authorities()
        # An archive has no place for signatures.
        run("skopeo", "copy", "--quiet", "--remove-signatures", *arguments)

    def _archive(self, path: Path) -> str:
        if ":" in str(path):
            raise BadInput(f"skopeo cannot use a path with a colon in it. Rename it: {path}")
        return f"docker-archive:{path}"


class Docker:
    program = builder = "docker"
    trusting = "copy its PEM file to /etc/docker/certs.d/HOST[:PORT]/ca.crt"

    def fetch(self, reference: str, name: str, archive: Path) -> None:
        run("docker", "pull", "--quiet", reference)
        run("docker", "tag", reference, name)
        self.save_built(name, archive)

    def save_built(self, name: str, archive: Path) -> None:
        run("docker", "save", "--output", archive, name)

    def load(self, archive: Path) -> None:
        run("docker", "load", "--quiet", "--input", archive)

    def push(self, archive: Path, name: str, reference: str) -> str:
        self.load(archive)
        run("docker", "tag", name, reference)
        said = run("docker", "push", reference)
        if not (digest := re.search(r"digest: (sha256:[0-9a-f]{64})", said)):
            raise ProgramFailed("It ended without giving the image's digest.")
        return digest[1]


Carrier = Docker | Skopeo


def choose(program: str | None) -> Carrier:
    """With no name: docker if its engine answers, since that is where an image was built."""
    if program:
        return Docker() if program == "docker" else Skopeo()
    if shutil.which("docker") and _engine_answers():
        return Docker()
    if shutil.which("skopeo"):
        return Skopeo()
    raise BadInput("Images need skopeo, or docker with an engine that you may use. Install either.")


def _engine_answers() -> bool:
    try:
        run("docker", "version")
    except ProgramFailed:
        return False
    return True

"""Running the programs that do the gathering: git, pip, docker and skopeo."""

import subprocess
from collections.abc import Mapping

from greenroom_simulation.errors import BadInput, GreenroomError

_LAST_LINES = 8


class ProgramFailed(GreenroomError):
    """Its message is the program's last words."""


def run(*command: object, environment: Mapping[str, str] | None = None) -> str:
    """Returns standard output."""
    try:
        done = subprocess.run(
            list(map(str, command)),
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except FileNotFoundError:
        raise BadInput(f"This needs {command[0]}, which is not on PATH. Install it.") from None
    if done.returncode:
        said = (done.stderr or done.stdout).strip().splitlines()[-_LAST_LINES:]
        raise ProgramFailed("\n".join(said) or f"It ended with status {done.returncode}.")
    return done.stdout

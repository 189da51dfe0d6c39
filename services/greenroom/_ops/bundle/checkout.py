"""What a bundle takes from the checkout that it is made in."""

import shutil
import tomllib
from importlib.metadata import version
from pathlib import Path

from greenroom._ops.bundle.programs import ProgramFailed, run
from greenroom_simulation.errors import BadInput

_FOLDERS = ("helm", "compose", "infra/monitoring", "docs", "examples")
_CARRIED = (*_FOLDERS, "README.md", "CHANGELOG.md", "LICENSE")
_INSTALLER = "infra/install.py"


def find() -> Path:
    """The names of images come from the running Greenroom, so the two must be of one version."""
    try:
        root = Path(run("git", "rev-parse", "--show-toplevel").rstrip("\n"))
        project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    except (ProgramFailed, OSError, ValueError, KeyError):
        project = {}
    if (project.get("name"), project.get("version")) != ("greenroom", version("greenroom")):
        raise BadInput(f"Run this in a git checkout of Greenroom {version('greenroom')}.")
    return root


def commit(root: Path) -> str:
    # Without the option, git would take the index's lock to refresh it.
    git = ("git", "--no-optional-locks", "-C", root)
    changed = run(*git, "status", "--porcelain", "--untracked-files=no")
    return run(*git, "rev-parse", "HEAD").strip() + ("-dirty" if changed else "")


def gather(root: Path, content: Path, *, installer: bool) -> list[Path]:
    """Only what git tracks: a Compose folder that has been used holds its secrets."""
    tracked = run("git", "-C", root, "ls-files", "-z", "--", *_CARRIED).split("\0")[:-1]
    copies = {content / name: root / name for name in tracked}
    if installer:
        copies[content / "install.py"] = root / _INSTALLER
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
    return list(copies)

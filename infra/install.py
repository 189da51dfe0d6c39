"""Installs Greenroom from this bundle's wheels into a new virtual environment, with no network.

    python3 BUNDLE/install.py FOLDER

It needs only the standard library, not even pip, and an older Python gets far enough to say so.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Any, NoReturn

BUNDLE = Path(__file__).resolve().parent
BAD_INPUT, DAMAGED = 2, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the virtual environment to make")
    folder = parser.parse_args().folder.resolve()
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        stop(BAD_INPUT, f"{folder} exists already. Give a new folder, and keep that to roll back.")
    if BUNDLE in folder.parents:
        stop(BAD_INPUT, f"{folder} is inside the bundle. Give a folder outside it.")
    wheels = verified_wheels()
    check_machine(json.loads((BUNDLE / "manifest.json").read_bytes())["wheels"])
    install(wheels, folder)
    print(f"Installed. Next: {folder / 'bin/greenroom'} bundle verify {BUNDLE}")


def verified_wheels() -> list[Path]:
    if not (BUNDLE / "SHA256SUMS").is_file():
        stop(BAD_INPUT, f"{BUNDLE} is not a finished bundle: it has no SHA256SUMS.")
    lines = (BUNDLE / "SHA256SUMS").read_text("utf-8", errors="replace").splitlines()
    sums = {line[66:]: line[:64] for line in lines}
    wheels = [name for name in sums if name.startswith("wheels/")]
    if not wheels:
        stop(DAMAGED, "SHA256SUMS lists no wheels. Copy it again.")
    damage = [
        f"  {'changed' if (BUNDLE / name).is_file() else 'missing'}: {name}"
        for name in ["manifest.json", *wheels]
        if not (BUNDLE / name).is_file() or digest(BUNDLE / name) != sums.get(name)
    ]
    if damage:
        stop(DAMAGED, "\n".join([f"{BUNDLE} is not as it was made:", *damage, "Copy these again."]))
    return [BUNDLE / name for name in wheels]


def digest(path: Path) -> str:
    checksum = hashlib.sha256()
    with path.open("rb") as file:
        for chunk in iter(lambda: file.read(2**20), b""):
            checksum.update(chunk)
    return checksum.hexdigest()


def check_machine(needs: dict[str, Any]) -> None:
    wanted = f"Python {needs['python']} on {needs['machine']}"
    found = f"Python {sysconfig.get_python_version()} on {platform.machine()}"
    if found != wanted:
        stop(
            BAD_INPUT,
            f"The wheels are for {wanted}, and this is {found}. Run this script with that Python, "
            "or make the bundle on a machine like this one.",
        )
    lacking = sorted(set(needs["cpu_flags"]) - set(Path("/proc/cpuinfo").read_text().split()))
    if numbers(platform.libc_ver()[1]) < numbers(needs["glibc"]):
        lacking.append(f"glibc {needs['glibc']}")
    if lacking:  # Most sites serve their model with vLLM, so this need not stop them.
        print(
            f"Warning: llama.cpp was built for a machine with {', '.join(lacking)}, which this one "
            "lacks, so the embedded model server may crash here. Nothing else uses it.",
            file=sys.stderr,
        )


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def install(wheels: list[Path], folder: Path) -> None:
    print(f"Installing {len(wheels)} wheels into {folder}", file=sys.stderr)
    [pip] = (wheel for wheel in wheels if wheel.name.startswith("pip-"))
    # No setting of this machine's pip may add a source, a constraint or another target.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PIP_")}
    environment["PIP_CONFIG_FILE"] = os.devnull
    options = ["--quiet", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]
    try:
        venv.create(folder, symlinks=True)
    except OSError as error:
        stop(BAD_INPUT, f"Cannot make {folder}: {error.strerror}.")
    try:
        command = [folder / "bin/python", "-I", pip / "pip", "install", *options, *wheels]
        if subprocess.call(list(map(str, command)), env=environment):
            stop(1, "pip could not install the wheels, for the reason above.")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)  # Half an environment would pass for a whole.
        raise


def stop(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


if __name__ == "__main__":
    main()

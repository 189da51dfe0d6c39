"""GPUs, by name or as `nvidia-smi` finds them."""

import csv
import os
import shutil
import subprocess
from dataclasses import dataclass
from itertools import takewhile

from greenroom_simulation.errors import BadInput, GateFailed

MEMORY_MIB = {
    "b200": 183359,
    "h200": 143771,
    "rtx-pro-6000": 97887,
    "h100-nvl": 95830,
    "h100": 81559,
    "a100-80": 81920,
    "a100-40": 40960,
    "rtx-6000-ada": 49140,
    "a6000": 49140,
    "l40s": 46068,
    "l40": 46068,
    "a40": 46068,
    "rtx-5090": 32607,
    "rtx-4090": 24564,
    "rtx-3090": 24576,
    "l4": 23034,
    "a10": 23028,
}
"""As `nvidia-smi` gives it, which is less than the maker's figure where ECC takes a share."""
DRIVER = 580
"""The oldest that runs CUDA 13, which vLLM is built with."""
_NAME_THEM = "`greenroom plan --gpu NAME --gpus N` needs no GPU."


@dataclass(frozen=True)
class Gpus:
    """Those of one model server."""

    name: str
    memory_mib: int
    count: int

    def __str__(self) -> str:
        return f"{self.count} x {self.name}"


def named(name: str, count: int) -> Gpus:
    """By a short name, or by the memory in MiB of one that has none."""
    name = name.strip().lower()
    if name in MEMORY_MIB:
        return Gpus(name, MEMORY_MIB[name], count)
    if name.isdecimal() and 8192 <= int(name) < 2**20:
        return Gpus(name, int(name), count)
    raise BadInput(
        f"There is no GPU named {name!r}. Give its memory in MiB, as nvidia-smi shows it, or one "
        f"of: {', '.join(MEMORY_MIB)}."
    )


def detected() -> Gpus:
    """Those that vLLM would see. Each gets an equal share, so the smallest stands for them all."""
    try:
        lines = _query("index,uuid,name,memory.total").splitlines()
        rows = _visible(list(csv.reader(lines, skipinitialspace=True)))
        cards = [(int(memory), name) for _, _, name, memory in rows]
    except (ValueError, IndexError):
        raise BadInput(f"nvidia-smi did not give each GPU's memory. {_NAME_THEM}") from None
    if not cards:
        raise BadInput(f"No whole GPU is visible: check CUDA_VISIBLE_DEVICES. {_NAME_THEM}")
    memory, name = min(cards)
    return Gpus(name, memory, len(cards))


def require_driver() -> None:
    found = _query("driver_version").partition("\n")[0].strip()
    if (major := found.partition(".")[0]).isdecimal() and int(major) < DRIVER:
        raise GateFailed(
            f"NVIDIA's driver is {found}, and vLLM needs {DRIVER} or later. Upgrade it or, on "
            "data-centre GPUs, set GREENROOM_CUDA_COMPATIBILITY=1."
        )


def _query(fields: str) -> str:
    if not (program := shutil.which("nvidia-smi")):
        raise BadInput(f"There is no nvidia-smi here, so no GPU can be detected. {_NAME_THEM}")
    try:
        command = [program, f"--query-gpu={fields}", "--format=csv,noheader,nounits"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    except subprocess.TimeoutExpired:
        raise BadInput(f"nvidia-smi did not answer. Check the driver. {_NAME_THEM}") from None
    if done.returncode:
        raise BadInput(f"nvidia-smi failed: {(done.stdout + done.stderr).strip()}\n{_NAME_THEM}")
    return done.stdout.strip()


def _visible(rows: list[list[str]]) -> list[list[str]]:
    """CUDA takes indexes and the beginnings of UUIDs, and stops at the first that is neither."""
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return rows

    def find(wanted: str) -> list[str]:
        if wanted.startswith("GPU-"):
            return next((row for row in rows if row[1].startswith(wanted)), [])
        return next((row for row in rows if row[0] == wanted), [])

    return list(takewhile(bool, (find(wanted.strip()) for wanted in listed.split(","))))

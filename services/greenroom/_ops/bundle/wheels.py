"""Greenroom and all that it depends on, as wheels at the locked versions."""

import os
import platform
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from greenroom._ops.bundle.manifest import Wheels
from greenroom._ops.bundle.programs import ProgramFailed, run
from greenroom_simulation.errors import GreenroomError

FOLDER = "wheels"
EXTRAS = "local,zep"
PORTABLE = "-DGGML_NATIVE=OFF -DLLAVA_BUILD=OFF"
_LLAMA = "llama-cpp-python"
_PORTABLE_FLAGS = re.compile(r"sse4_2|avx2?|bmi2|fma|f16c")
_NATIVE_FLAGS = re.compile(r"sse4_2|avx.*|amx.*|bmi2|fma|f16c|gfni|asimd.*|i8mm|sve.*|sme")


def gather(
    checkout: Path, target: Path, kept: Path, *, native: bool, say: Callable[[str], None]
) -> Wheels:
    """Gathered anew each time, as the checkout may have changed. Only the long build is `kept`."""
    llama = _LLAMA if native else _portable_llama(checkout, kept, say)
    say("Gathering wheels")
    shutil.rmtree(target, ignore_errors=True)
    # pip travels too, because Debian's Python comes without it.
    wanted = (f"{checkout}[{EXTRAS}]", llama, f"pip=={version('pip')}")
    _pip_wheel(checkout, target, *wanted, cmake="-DLLAVA_BUILD=OFF")
    needed = _NATIVE_FLAGS if native else _PORTABLE_FLAGS
    return Wheels(
        python=sysconfig.get_python_version(),
        machine=platform.machine(),
        glibc=platform.libc_ver()[1],
        cpu_flags=sorted(filter(needed.fullmatch, set(Path("/proc/cpuinfo").read_text().split()))),
    )


def _portable_llama(checkout: Path, kept: Path, say: Callable[[str], None]) -> Path:
    folder = kept / _LLAMA
    if not folder.exists():
        say("Compiling llama.cpp for any CPU with AVX2, which takes several minutes")
        building = kept / "building"
        shutil.rmtree(building, ignore_errors=True)
        # pip's cache ignores CMAKE_ARGS, and would hand back the build for this very CPU.
        options = ("--no-cache-dir", "--no-deps", f"--no-binary={_LLAMA}", _LLAMA)
        _pip_wheel(checkout, building, *options, cmake=PORTABLE)
        building.rename(folder)
    [wheel] = folder.glob("*.whl")
    return wheel


def _pip_wheel(checkout: Path, target: Path, *arguments: object, cmake: str) -> None:
    # With SOURCE_DATE_EPOCH set, llama.cpp builds without AVX2, and runs many times slower.
    inherited = {name: value for name, value in os.environ.items() if name != "SOURCE_DATE_EPOCH"}
    cores = str(len(os.sched_getaffinity(0)))
    environment = {"CMAKE_BUILD_PARALLEL_LEVEL": cores, **inherited, "CMAKE_ARGS": cmake}
    pip = (sys.executable, "-m", "pip", "wheel", "--quiet", "--wheel-dir", target)
    locked = ("--constraint", checkout / "requirements.lock")
    try:
        run(*pip, *locked, *arguments, environment=environment)
    except ProgramFailed as failure:
        raise GreenroomError(
            f"pip could not gather the wheels:\n{failure}\n"
            "It needs a package index, and a C++ compiler for llama.cpp."
        ) from None

"""Compiles vLLM's AVX2 kernels into its installed wheel, which has only those for GPUs.

vLLM's own CPU build fetches oneDNN from outside. Without it, vLLM uses PyTorch's matrix product.
"""

import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

from torch.utils.cpp_extension import include_paths, library_paths

FLAGS = [
    *("-std=gnu++20", "-O2", "-fPIC", "-fopenmp", "-mavx2", "-mf16c", "-mfma", "-Icsrc"),
    *("-DVLLM_CPU_EXTENSION", "-DTORCH_EXTENSION_NAME=_C_AVX2", "-DPy_LIMITED_API=3"),
]


def source(folder):
    """Not by `pip download`, which would first install all that builds vLLM for GPUs."""
    name = f"vllm-{version('vllm')}"
    usage = subprocess.check_output([sys.executable, "-m", "pip", "index", "--help"], text=True)
    index = re.search(r"Package\s+Index\s+\(default\s+(\S+?)/?\)", usage)[1]  # As pip is set up.
    page = f"{index}/vllm/"
    [link] = re.findall(f'href="([^"#]*{name}.tar.gz)', urlopen(page).read().decode())
    with tarfile.open(fileobj=urlopen(urljoin(page, link)), mode="r|gz") as archive:
        archive.extractall(folder, filter="data")
    return Path(folder, name)


def compiled(file):
    headers = [f"-I{path}" for path in (*include_paths(), sysconfig.get_path("include"))]
    subprocess.run(["g++", *FLAGS, *headers, "-c", file, "-o", f"{file}.o"], check=True)
    return f"{file}.o"


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(source(scratch))
    subprocess.run([sys.executable, "csrc/cpu/generate_cpu_attn_dispatch.py"], check=True)
    bindings = Path("csrc/cpu/torch_bindings.cpp")
    text, found = re.subn(r"(// Quantization\n#if )(.*\\\n)*.*", r"\g<1>0", bindings.read_text())
    assert found == 1, "vLLM's bindings to oneDNN have moved."
    bindings.write_text(text)
    cmake = Path("cmake/cpu_extension.cmake").read_text()
    files = re.findall('"(.+)"', re.search(r"set\(VLLM_EXT_SRC_AVX2[^)]+", cmake)[0])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compiled, [file for file in files if "dnnl" not in file]))
    package = Path(sysconfig.get_path("purelib"), "vllm")
    libraries = [f"-L{library_paths()[0]}", "-ltorch", "-ltorch_cpu", "-lc10", "-lnuma"]
    library = package / "_C_AVX2.abi3.so"
    subprocess.run(["g++", "-shared", "-fopenmp", *objects, *libraries, "-o", library], check=True)
    for name in ("_C", "_C_AVX512"):  # What it looks for on a CPU with AVX-512.
        (package / f"{name}.abi3.so").unlink(missing_ok=True)
        (package / f"{name}.abi3.so").symlink_to(library.name)

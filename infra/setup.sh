#!/bin/sh
# Creates .venv with the locked versions. Whatever the system lacks is named before any download.
set -eu
python=${PYTHON:-python3}
missing=""

lacks() {
    missing="$missing
  - $1 (Debian or Ubuntu: apt-get install $2)"
}

has() {
    command -v "$1" >/dev/null 2>&1
}

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    lacks "Python 3.11 or later; name it with PYTHON=..." python3
else
    "$python" -c 'import ensurepip, venv' 2>/dev/null || lacks "Python's venv module" python3-venv
    if "$python" -c 'import sys; sys.exit(sys.platform != "linux")'; then
        for need in libgomp.so.1:libgomp1 libssl.so.3:libssl3; do
            "$python" -c "import ctypes; ctypes.CDLL('${need%:*}')" 2>/dev/null ||
                lacks "the library ${need%:*}, for FalkorDB" "${need#*:}"
        done
    fi
fi
has "${CC:-cc}" || lacks "a C compiler, to build llama.cpp" build-essential
has "${CXX:-c++}" || lacks "a C++ compiler, to build llama.cpp" build-essential

if [ -n "$missing" ]; then
    echo "Greenroom cannot be set up. This machine lacks:$missing" >&2
    exit 2
fi

echo "Setting up .venv. The first time, this compiles llama.cpp and takes several minutes." >&2
"$python" -m venv .venv
# Constraints rather than requirements, because PyTorch needs other packages on other platforms.
CMAKE_ARGS="-DLLAVA_BUILD=OFF ${CMAKE_ARGS:-}" \
    CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" \
    .venv/bin/python -m pip install --quiet --constraint requirements.lock --editable '.[local,zep,dev]'
# The conformance tests use these clients too.
for version in 3.13.0 3.30.0 4.0.1; do
    .venv/bin/python -m pip install --quiet --no-deps --upgrade --target ".venv/zep-cloud-${version%.*}" "zep-cloud==$version"
done

#!/bin/sh
# Puts Greenroom's profiles, requests, schemas and alerts through vLLM's own code, and then serves a
# small model on it. It needs no GPU, but an x86 CPU with AVX2, g++ and libnuma-dev.
# Run `make setup` first. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
export VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1
venv=.venv/vllm
version=$(.venv/bin/python -c '
from greenroom._ops.planner.images import IMAGES
print(IMAGES["vllm"].rpartition(":v")[2])')

if [ ! -e "$venv/.installed-$version" ]; then
    echo "Installing vLLM $version in $venv. This takes several minutes and 3 GB." >&2
    .venv/bin/python -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --no-compile --no-deps "vllm==$version"
    # vLLM lists what every platform needs first, then PyTorch and the libraries for GPUs.
    sed -n '/^Requires-Dist: torch==/q; s/^Requires-Dist: //p' \
        "$venv"/lib/python*/site-packages/vllm-*.dist-info/METADATA >"$venv/common.txt"
    "$venv/bin/pip" install --quiet --no-compile --no-warn-conflicts \
        --requirement "$venv/common.txt" "$(grep '^torch==' requirements.lock)" \
        numba pytest pytest-timeout
    touch "$venv/.installed-$version"
fi

if [ ! -e "$venv/.kernels-$version" ]; then
    [ -e /usr/include/numa.h ] || { echo "Install libnuma-dev first." >&2; exit 2; }
    echo "Compiling vLLM's kernels for a CPU. This takes several minutes." >&2
    "$venv/bin/python" tests/vllm/kernels.py
    touch "$venv/.kernels-$version"
fi

.venv/bin/python -m tests.vllm.record "$venv/recording.json"
RECORDING="$venv/recording.json" "$venv/bin/pytest" -c tests/vllm/pytest.ini tests/vllm "$@"
exec .venv/bin/pytest --capture=no tests/serving "$@"

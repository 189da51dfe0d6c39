#!/bin/sh
# Builds the image with Podman, and runs the cpu Compose stack as containers, in a network namespace
# of its own. Run it as root, after `make setup`. Arguments go to pytest.
#
# A third party's image that Podman already has is used. For any other, a stand-in is built.
set -eu
cd "$(dirname "$0")/.."
[ "$(id -u)" = 0 ] || { echo "Run this as root: it makes network namespaces." >&2; exit 2; }
sh infra/tools.sh
if ! { command -v podman && command -v mmdebstrap; } >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        podman runc conmon netavark aardvark-dns iptables catatonit mmdebstrap >/dev/null
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CONTAINERS_CONF="$scratch/containers.conf" REGISTRY=localhost/greenroom-check
# crun refuses some hosts' control groups, and Podman's default limits are above some hosts' own.
cat >"$CONTAINERS_CONF" <<END
[engine]
runtime = "runc"
[network]
network_backend = "netavark"
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
END

image() {
    .venv/bin/python -c "from greenroom._ops.planner.images import IMAGES; print(IMAGES['$1'])"
}

base=$(sed -n 's/^ARG BASE=//p' infra/Dockerfile)
if ! podman image exists "$base"; then
    echo "Podman has no $base. Its stand-in is Debian 12 with Debian's Python." >&2
    base=$REGISTRY/debian-python
    podman image exists "$base" ||
        mmdebstrap --quiet --variant=apt --include=python3,python3-venv,python3-dev,python-is-python3,ca-certificates bookworm - |
        podman import --quiet - "$base"
fi

# This machine's way to its packages.
options=""
for name in PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS; do
    [ -z "$(printenv "$name")" ] || options="$options --build-arg $name"
done
[ -z "${PIP_CERT:-}" ] || options="$options --secret id=pip_cert,src=$PIP_CERT"
[ ! -d "${PIP_FIND_LINKS:-}" ] || options="$options --volume $PIP_FIND_LINKS:$PIP_FIND_LINKS:ro"
greenroom=$REGISTRY/$(image greenroom)
# shellcheck disable=SC2086 # Several arguments.
podman build --pull-never --network host --build-arg BASE="$base" $options -f infra/Dockerfile -t "$greenroom" .

falkordb=$(image falkordb)
if podman image exists "$falkordb"; then
    podman tag "$falkordb" "$REGISTRY/$falkordb"
else
    echo "Podman has no $falkordb. Its stand-in has the same FalkorDB and Redis, from falkordb-bin." >&2
    cp -L "$(.venv/bin/python -c 'import falkordb_bin; print(falkordb_bin.get_bin_dir())')"/* "$scratch"
    podman build --quiet --pull-never --network host --build-arg BASE="$base" \
        -f tests/containers/falkordb.Dockerfile -t "$REGISTRY/$falkordb" "$scratch"
fi

export MODELS="$scratch/models"
.venv/bin/python -m tests.deploy.models "$MODELS"
chmod -R a+rX "$MODELS"
unshare --net sh -c 'ip link set lo up && exec .venv/bin/pytest tests/containers "$@"' sh "$@"

#!/bin/sh
# The tests in tests/deploy run real tools. Puts those that are missing in .venv/tools/bin, or
# names them where it cannot. No service is installed or started.
set -eu
tools=$(cd "$(dirname "$0")/.." && pwd)/.venv/tools
PATH=$tools/bin:$PATH:/usr/sbin:/sbin
pinned="kubernetes-helm=4.2.0 kubernetes-client=1.34.3 kubernetes-server=1.34.3 etcd=3.4.16
    docker-compose=5.5.1 shellcheck=0.11.0 skopeo=1.22.0"

has() {
    command -v "$1" >/dev/null 2>&1
}

has_apt() {
    [ "$(id -u)" = 0 ] && has apt-get
}

update_apt() {
    [ -n "${updated:-}" ] || apt-get update -qq
    updated=1
}

# Takes one program out of a Debian package, since installing the package would start its server.
unpack() {
    update_apt
    scratch=$(mktemp -d)
    (cd "$scratch" && apt-get download -qq -o APT::Sandbox::User=root "$2")
    dpkg-deb --fsys-tarfile "$scratch"/*.deb | tar -x -C "$scratch" "./usr/bin/$1"
    mkdir -p "$tools/bin"
    mv "$scratch/usr/bin/$1" "$tools/bin/"
    rm -r "$scratch"
}

if has micromamba && [ "$(cat "$tools/.pinned" 2>/dev/null)" != "$pinned" ]; then
    rm -rf "$tools"
    # shellcheck disable=SC2086 # One argument a package.
    micromamba create --quiet --yes --prefix "$tools/conda" --override-channels -c conda-forge $pinned
    # Only these: the environment's own curl, openssl and so on must not shadow the system's.
    mkdir "$tools/bin"
    for name in helm kubectl kube-apiserver kube-controller-manager kube-scheduler etcd \
        docker-compose shellcheck skopeo; do
        ln -s "../conda/bin/$name" "$tools/bin/$name"
    done
    echo "$pinned" >"$tools/.pinned"
fi

if has_apt; then
    has promtool || unpack promtool prometheus
    has docker-registry || unpack docker-registry docker-registry
    if ! { has strace && has ip && has bwrap && has redis-cli; }; then
        update_apt
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
            strace iproute2 bubblewrap redis-tools >/dev/null
    fi
fi

missing=""
for need in \
    "helm:conda-forge's kubernetes-helm" \
    "kubectl:conda-forge's kubernetes-client" \
    "kube-apiserver:conda-forge's kubernetes-server" \
    "kube-controller-manager:conda-forge's kubernetes-server" \
    "kube-scheduler:conda-forge's kubernetes-server" \
    "etcd:conda-forge's etcd" \
    "docker-compose:conda-forge's docker-compose" \
    "shellcheck:conda-forge's shellcheck" \
    "skopeo:conda-forge's skopeo" \
    "promtool:Debian's prometheus" \
    "docker-registry:Debian's docker-registry" \
    "strace:Debian's strace" \
    "ip:Debian's iproute2" \
    "bwrap:Debian's bubblewrap" \
    "redis-cli:Debian's redis-tools" \
    "openssl:Debian's openssl" \
    "nsenter:Debian's util-linux" \
    "unshare:Debian's util-linux"; do
    has "${need%%:*}" || missing="$missing
  - ${need%%:*} (${need#*:})"
done
if [ -n "$missing" ]; then
    echo "The tests of the deployment need these on PATH:$missing" >&2
    echo "This script installs conda-forge's given micromamba, and Debian's when run as root." >&2
    exit 2
fi

#!/bin/sh
# How the image's build installs the locked versions: `pip.sh torch BUILD`, or pip's own arguments.
set -eu
certificate=${SECRETS:-/run/secrets}/pip_cert
[ ! -s "$certificate" ] || export PIP_CERT="$certificate"

[ "$1" = torch ] || exec pip install --constraint requirements.lock "$@"

# Asked for by its build, so that pip refuses before it downloads anything.
torch=$(grep '^torch==' requirements.lock)$2
pip install --constraint requirements.lock "$torch" && exit
[ -z "$2" ] || cat >&2 <<END

pip could not install $torch. PyTorch's usual build brings gigabytes of CUDA, which the image never uses.
Give the address of PyTorch's CPU index, or of your mirror of it: --build-arg PIP_EXTRA_INDEX_URL=...
To take the CUDA build all the same: --build-arg TORCH_BUILD=
END
exit 2

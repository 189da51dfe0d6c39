#!/bin/sh
# Writes .env beside this file. Run again, it changes the profile and the folder, and keeps the
# secrets and any line of your own.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

refuse() {
    echo "$1" >&2
    exit 2
}

profiles="$(cd "$here/profiles" && for file in *.env; do printf '%s, ' "${file%.env}"; done)cpu"
[ $# -eq 2 ] || refuse "Usage: sh configure.sh PROFILE MODELS_FOLDER. The profiles are $profiles, or a file from greenroom plan."
plan="$here/profiles/$1.env"
[ -f "$plan" ] || plan=$1
[ "$1" = cpu ] || [ -f "$plan" ] || refuse "There is no profile or file $1. Give one of $profiles."
[ -d "$2" ] || refuse "There is no folder $2. Make it with: greenroom bundle weights BUNDLE $2"
models=$(cd "$2" && pwd)
case $models in *\'*) refuse "Compose cannot read a path with a quotation mark: $models" ;; esac

umask 077
new="$here/.env.new"
trap 'rm -f "$new"' EXIT
: >"$new"
if [ -f "$here/.env" ]; then
    # Behind the mark that Notepad adds, a secret would be missed, and replaced.
    [ "$(tr -dc '\000' <"$here/.env" | wc -c)" -eq 0 ] || refuse "Save $here/.env as UTF-8."
    tr -d '\r' <"$here/.env" | sed "1s/^$(printf '\357\273\277')//" |
        awk '!/^(ENGINE|COMPOSE_PROFILES|LLM|MODELS|MODEL|GPUS|FIRST_GPUS|BACKEND|VLLM_ARGS)=/' >"$new"
fi
for secret in API_KEY LLM_API_KEY EMBED_API_KEY GRAPH_PASSWORD RAY_TOKEN; do
    if ! grep -q "^$secret=[^[:space:]]" "$new"; then
        echo "$secret=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')" >>"$new"
    fi
done
echo "MODELS='$models'" >>"$new"
# Podman's socket, its own docker command, or no Docker at all.
case ${ENGINE:-${DOCKER_HOST:-}$(docker --version 2>&1 || command -v podman || true)} in
*[Pp]odman*) printf 'ENGINE=podman\nCOMPOSE_PROFILES=podman\n' >>"$new" ;;
esac
if [ "$1" = cpu ]; then
    echo "LLM=cpu" >>"$new"
else
    tr -d '\r' <"$plan" | awk '/^(LLM|MODEL|GPUS|FIRST_GPUS|BACKEND|VLLM_ARGS)=/' >>"$new"
    grep -q '^FIRST_GPUS=' "$new" || refuse "$1 is no plan. Make one with: greenroom plan --format compose"
    model=$(sed -n 's/^MODEL=//p' "$new")
    [ -f "$models/$model/config.json" ] || refuse "The profile $1 needs the model in $models/$model."
    gpus=$(sed -n 's/^GPUS=//p' "$new")
    chosen=$(sed -n 's/^GPU_IDS=//p' "$new" | tail -n 1 | awk -F , '{print NF}')
    [ "${chosen:-0}" -eq 0 ] || [ "$chosen" -eq "$gpus" ] || refuse "GPU_IDS has $chosen GPUs, and $1 needs $gpus."
fi
mv "$new" "$here/.env"
next="docker compose up -d && docker compose run --rm smoke"
# Podman loses the status of a container that `run --rm` removes.
! grep -q '^ENGINE=podman' "$here/.env" ||
    next="docker-compose up -d --wait && docker-compose up --no-deps --exit-code-from smoke smoke"
echo "Wrote $here/.env. Next, in $here: $next"
echo "Then open http://127.0.0.1:8700, and sign in with the API_KEY in that file."

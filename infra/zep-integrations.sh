#!/bin/sh
# Installs two of Zep's own integrations, unchanged, for tests/slow. Their clients differ, so each
# has an environment of its own, with the versions in its .lock file.
set -eu

install() {
    folder=.venv/$1
    if [ ! -e "$folder/.installed" ]; then
        .venv/bin/python -m venv --without-pip "$folder"
        .venv/bin/python -m pip --python "$folder/bin/python" install --quiet --no-compile \
            --requirement "infra/$1.lock"
        touch "$folder/.installed"
    fi
}

install zep-langgraph
install zep-autogen

#!/bin/sh
# Installs two of Zep's own integrations, unchanged, for tests/slow. Their clients differ, so each
# has an environment of its own.
set -eu

install() {
    folder=.venv/$1
    shift
    if [ ! -e "$folder/.installed" ]; then
        .venv/bin/python -m venv --without-pip "$folder"
        .venv/bin/python -m pip --python "$folder/bin/python" install --quiet --no-compile "$@"
        touch "$folder/.installed"
    fi
}

install zep-langgraph zep-langgraph==1.0.0 zep-cloud==4.0.1
install zep-autogen zep-autogen==1.2.1 zep-cloud==3.30.0

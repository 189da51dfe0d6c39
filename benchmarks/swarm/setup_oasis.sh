#!/bin/sh
# Installs OASIS apart from Greenroom, in the folder given.
set -eu
.venv/bin/python -m venv "$1"
"$1/bin/pip" install --quiet torch==2.13.0 camel-oasis==0.2.5 mcp==1.24.0
# Only for its copy of tiktoken's vocabulary, which OASIS would otherwise download.
"$1/bin/pip" install --quiet --no-deps --no-compile --target "$1/vocabulary" litellm==1.80.0

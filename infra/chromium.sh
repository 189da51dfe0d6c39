#!/bin/sh
# The tests open the report in Chromium. Installs it where that needs no password, or else asks.
set -eu
if command -v chromium >/dev/null 2>&1 || command -v chromium-browser >/dev/null 2>&1; then
    exit 0
fi
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium >/dev/null
else
    echo "The tests need Chromium on PATH (Debian: apt-get install chromium)." >&2
    exit 2
fi

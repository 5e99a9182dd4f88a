#!/bin/sh
# Installs the lab into .venv, with the system libraries that Qt needs on Debian and Ubuntu.
# Usage: sh resources/set-up.sh [test|test,lint|standalone]
set -eu
cd "$(dirname "$0")/.."

packages="python3-venv fonts-dejavu-core libgl1 libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1
libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
case "${1:-}" in *standalone*) packages="$packages binutils libpython3-dev" ;; esac

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# A rehearsal needs no password, so none is asked for when nothing is missing.
if command -v apt-get >/dev/null && ! apt-get install --simulate --no-upgrade $packages 2>&1 |
    awk '/^(Inst|E:) / { missing = 1 } END { exit missing }'; then
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-upgrade --no-install-recommends $packages
fi

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "Layer Lab needs Python 3.11 or later. With uv, 'uv run labapp' fetches one." >&2
    exit 1
fi
[ -x .venv/bin/pip ] || python3 -m venv .venv
.venv/bin/pip install --disable-pip-version-check --editable ".${1:+[$1]}"

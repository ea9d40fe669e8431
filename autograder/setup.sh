#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image. It installs the Python that
# autograder/interpreter.py names, whatever the image has. PYTHON picks another interpreter.
set -euo pipefail
umask 022
cd "$(dirname "$0")"
# Beside source, not in it: source is closed to the worker, and the libraries must not be.
venv=$(dirname "$PWD")/venv
scratch=$(mktemp -d)

finish() {
    status=$?
    rm -rf "$scratch"
    if [ "$status" != 0 ]; then
        echo "The autograder could not be set up: see the error above. If it is not a network" \
            "error, choose the base image Ubuntu 22.04 under Configure Autograder." >&2
    fi
}
trap finish EXIT

install() {
    if command -v apt-get >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
    else
        dnf install -y "$@"
    fi
}

rm -rf "$venv"
if [ -n "${PYTHON:-}" ]; then
    "$PYTHON" -c 'import sys; sys.version_info >= (3, 15) or sys.exit("PYTHON is older than 3.15.")'
    "$PYTHON" -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null ||
        install ca-certificates libseccomp2 python3-venv
    "$PYTHON" -m venv "$venv"
else
    python3 -m pip --version >/dev/null 2>&1 || install ca-certificates python3-pip
    # This is the last version that runs on Python 3.8, which Ubuntu 20.04 has.
    python3 -m pip install --no-cache-dir --only-binary :all: --target "$scratch" py-rattler==0.25.0
    PYTHONPATH=$scratch XDG_CACHE_HOME=$scratch python3 -m autograder.interpreter "$venv"
fi

"$venv/bin/python" -m pip install --no-cache-dir --only-binary :all: --requirement requirements.txt
# The worker cannot write to the libraries, so it would compile them again on each run.
"$venv/bin/python" -m compileall -q .
"$venv/bin/python" -m compileall -qq -x '/site-packages/|/test/' "$venv/lib" || true
"$venv/bin/python" -c 'import autograder.grading, autograder.isolation.sandbox, gymnasium'

#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image. PYTHON picks the interpreter.
set -euo pipefail
umask 022
cd "$(dirname "$0")"
python=${PYTHON:-/usr/bin/python3}

if ! "$python" -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3 python3-venv
fi

# Beside source, not in it: source is closed to the worker, and the libraries must not be.
"$python" -m venv ../venv
../venv/bin/python -m pip install --no-cache-dir --requirement requirements.txt
../venv/bin/python -m compileall -q .
../venv/bin/python -c 'import autograder.grading, autograder.isolation.sandbox'

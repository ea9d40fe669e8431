"""Starts a worker. It imports little, so the worker can load NumPy while the grader does."""

import subprocess
import sys
from pathlib import Path

KIT = Path(__file__).resolve().parents[2]
BOOT = "import sys; sys.path[:] = sys.argv[1:]; import autograder.isolation.worker as w; w.main()"
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # sets of strings keep one order, so one upload gets one score
    "PYTHONUTF8": "1",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "Agg",
    # Threads and their memory arenas would eat into the address-space limit.
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}

Process = subprocess.Popen[bytes]


def launch() -> Process:
    """A fresh interpreter, not a fork: the solution and the seed were never in its memory."""
    return subprocess.Popen(
        [sys.executable, "-B", "-c", BOOT, str(KIT), *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd="/",
        env=ENVIRONMENT,
        start_new_session=True,
    )

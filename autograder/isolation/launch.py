"""Starts workers, from a fresh interpreter: the solution and the seed were never in its memory.

This file imports little, so that the other interpreter can load NumPy while the grader does.
"""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

KIT = Path(__file__).resolve().parents[2]
FORKS = sys.platform == "linux"  # Windows cannot fork, and macOS cannot do so safely
ANSWER_SECONDS = 120
BOOT = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]; "
    "import autograder.isolation.worker as worker; worker.main()"
)
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # sets of strings keep one order, so one upload gets one score
    "PYTHONUTF8": "1",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",  # each worker would read them all again
    # Threads and their memory arenas would eat into the address-space limit.
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


class Launcher:
    """On Linux, one template process loads the libraries, and each worker is a fork of it.

    The template is sent only pipes and process ids, so it learns nothing of any student.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        if FORKS:
            self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            self._socket.settimeout(ANSWER_SECONDS)
            with theirs:
                self._template = _interpreter(theirs.fileno(), subprocess.DEVNULL)

    def start(self, stdin: int, stdout: int) -> tuple[int, Callable[[], int]]:
        """A new worker's process id, and a function that waits for its exit code."""
        if not FORKS:
            process = _interpreter(stdin, stdout)
            return process.pid, process.wait
        pid = self._ask(0, [stdin, stdout])
        return pid, lambda: self._ask(pid, [])

    def close(self) -> None:
        if FORKS:
            self._socket.close()
            self._template.kill()
            self._template.wait()

    def _ask(self, pid: int, pipes: list[int]) -> int:
        with self._lock:
            try:
                socket.send_fds(self._socket, [b"%d" % pid], pipes)
                return int(self._socket.recv(32))
            except (OSError, ValueError) as error:
                self._socket.close()  # a late answer would be taken for the next one
                raise RuntimeError("the process that starts workers has failed") from error


def _interpreter(stdin: int, stdout: int) -> subprocess.Popen[bytes]:
    # On Windows, a virtual environment's python.exe only starts the real one, which we must watch.
    python = vars(sys)["_base_executable"] if sys.platform == "win32" else sys.executable
    # Other systems find their libraries through the environment, and have no sandbox to hide it.
    inherited = {} if sys.platform == "linux" else dict(os.environ)
    return subprocess.Popen(
        [python, "-c", BOOT, str(KIT), *sys.path],
        stdin=stdin,
        stdout=stdout,
        cwd=KIT.anchor,
        env=inherited | ENVIRONMENT,
        start_new_session=True,
    )

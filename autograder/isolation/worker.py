"""The worker process: confines itself, then runs student code on request."""

import builtins
import gc
import io
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autograder.isolation.channel import (
    OUT_OF_MEMORY,
    PRINTED_BYTES,
    PRINTED_FILE,
    STALLED,
    Channel,
    Confine,
)
from autograder.isolation.launch import FORKS
from checker.messages import Done, Failure, Load, Query, Request, Response
from checker.running.runner import Runner
from checker.running.watchdog import Watchdog

LIBRARY_FOLDERS = ("site-packages", "dist-packages", "DLLs")


def main() -> None:
    if FORKS:
        # Load these once, for all workers. One that needs the sandbox will report its absence.
        import numpy.random  # noqa: F401

        with suppress(Exception):
            import autograder.isolation.sandbox  # noqa: F401
    runner = Runner()
    gc.freeze()
    gc.enable()
    if FORKS:
        _fork_on_request(runner)
    _work(runner, os.dup(0), os.dup(1))


def _fork_on_request(runner: Runner) -> NoReturn:
    """Be the template: see Launcher."""
    grader = socket.socket(fileno=os.dup(0))
    with suppress(OSError, ValueError):  # the grader has gone
        while True:
            message, pipes, _, _ = socket.recv_fds(grader, 32, 2)
            if not pipes:
                answer = os.waitstatus_to_exitcode(os.waitpid(int(message), 0)[1])
            elif (answer := os.fork()) == 0:
                grader.close()
                _work(runner, *pipes)
            for pipe in pipes:
                os.close(pipe)
            grader.send(b"%d" % answer)
    os.killpg(0, signal.SIGKILL)  # this process and its workers
    os._exit(1)


def _work(runner: Runner, read_fd: int, write_fd: int) -> NoReturn:
    channel = Channel(read_fd, write_fd, Confine | Request | Response)

    def respond(query: Query) -> Response:
        Watchdog.held_up = True
        try:
            channel.send(query)
            response: Response = channel.receive()
        finally:
            Watchdog.held_up = False
        return response

    try:
        order: Confine = channel.receive()
        _settle(order)
        channel.send(Done())
        while True:
            request = channel.receive()
            if isinstance(request, Load):
                request.path = os.fsdecode(order.agents)
            channel.send(runner.handle(request, respond))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except BaseException:
        text = traceback.format_exc()[-1000:]
        channel.send(Failure("fault", text.encode(errors="replace").decode()))
    finally:
        os._exit(0)  # not exit(), which would run the student's atexit hooks and wait for threads


def _settle(order: Confine) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for fd in (0, 1, 2):
        os.dup2(nowhere, fd)
    home = os.fsdecode(order.home)
    os.chdir(home)
    os.environ.update(HOME=home, USERPROFILE=home, TMPDIR=home, USER="student")
    standard = Path(os.__file__).parent
    libraries = [
        path
        for path in map(Path, sys.path)
        if path.is_dir() and (path.name in LIBRARY_FOLDERS or path.is_relative_to(standard))
    ]
    sys.path[:], sys.argv[:] = map(str, libraries), ["agents.py"]
    sys.dont_write_bytecode = True
    Watchdog.last_resort = staticmethod(_end_after)
    if order.containment != "none":
        from autograder.isolation import sandbox  # Linux only

        sandbox.confine(order, libraries)
    _make_output_harmless(home, order.prints)


def _end_after(cpu_seconds: float) -> None:
    if cpu_seconds < 0:
        os._exit(STALLED)
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)  # the kernel needs no help from Python


class Printed(io.FileIO):
    """Keeps the start of what is written to it."""

    room = PRINTED_BYTES

    def write(self, data: Any) -> int:
        self.room -= super().write(data[: self.room])
        return len(data)


def _make_output_harmless(home: str, prints: bool) -> None:
    real_print, real_open = print, open
    printed = Printed(PRINTED_FILE, "w") if prints else None
    if printed:
        sys.stdout = sys.stderr = io.TextIOWrapper(printed, "utf-8", "replace", write_through=True)

    def quiet_print(*values: Any, file: Any = None, **options: Any) -> None:
        # Where nobody sees it, it does nothing: formatting a table at every step costs minutes.
        if file is not None:
            real_print(*values, file=file, **options)
        elif printed and printed.room:
            with suppress(Exception):  # to look at the output must not change the score
                real_print(*values, **options)

    def open_at_home(file: Any, *args: Any, **options: Any) -> Any:
        # A log in /tmp works on the student's machine, so it has to work here.
        if isinstance(file, str | Path) and os.path.dirname(file) == "/tmp":
            file = os.path.join(home, os.path.basename(file))
        return real_open(file, *args, **options)

    vars(builtins).update(print=quiet_print, open=open_at_home)
    vars(io)["open"] = open_at_home

"""The worker process: confines itself, then runs student code on request."""

import builtins
import io
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from autograder.isolation.channel import OUT_OF_MEMORY, Channel, Confine
from checker.messages import Done, Failure, Query, Request, Response
from checker.running.runner import Runner


def main() -> None:
    channel = Channel(0, 1, Confine | Request | Response)
    runner = Runner()

    def respond(query: Query) -> Response:
        channel.send(query)
        response: Response = channel.receive()
        return response

    try:
        _settle(channel.receive())
        channel.send(Done())
        while True:
            channel.send(runner.handle(channel.receive(), respond))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except BaseException:
        channel.send(Failure("fault", traceback.format_exc()[-1000:]))
    finally:
        os._exit(0)  # not exit(), which would run the student's atexit hooks and wait for threads


def _settle(order: Confine) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for fd in (0, 1, 2):
        os.dup2(nowhere, fd)
    os.chdir(order.home)
    os.environ.update(HOME=order.home, TMPDIR=order.home, USER="student")
    standard = os.path.dirname(os.__file__)
    sys.path[:] = [p for p in sys.path if p.endswith("-packages") or p.startswith(standard)]
    sys.argv[:] = ["agents.py"]
    if order.containment != "none":
        from autograder.isolation import sandbox  # Linux only

        sandbox.confine(order, [Path(path).resolve() for path in sys.path if os.path.isdir(path)])
    _make_output_harmless(order.home)


def _make_output_harmless(home: str) -> None:
    real_print, real_open = print, open

    def quiet_print(*values: Any, file: Any = None, **options: Any) -> None:
        # Nobody sees it, and formatting a table at every step would cost minutes.
        if file is not None:
            real_print(*values, file=file, **options)

    def open_at_home(file: Any, *args: Any, **options: Any) -> Any:
        # A log in /tmp works on the student's machine, so it has to work here.
        if isinstance(file, str | Path) and os.path.dirname(file) == "/tmp":
            file = os.path.join(home, os.path.basename(file))
        return real_open(file, *args, **options)

    vars(builtins).update(print=quiet_print, open=open_at_home)
    vars(io)["open"] = open_at_home

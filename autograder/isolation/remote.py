"""The trusted side of a worker: limits, restarts, and distrust of all that it sends."""

import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import psutil

from autograder.isolation.channel import (
    OUT_OF_MEMORY,
    PRINTED_BYTES,
    PRINTED_FILE,
    STALLED,
    Channel,
    Confine,
    Containment,
)
from autograder.isolation.launch import Launcher
from autograder.isolation.usage import Usage
from autograder.upload import Upload
from checker.messages import (
    Act,
    Answers,
    Done,
    Failure,
    Frame,
    Load,
    Loaded,
    Proceed,
    Query,
    Reached,
    Record,
    Reply,
    Request,
    Responder,
    Response,
    Seen,
    Stretch,
    place,
)
from checker.paper import Paper
from checker.verdict import NOT_RUN, GraderFault

START_SECONDS = 60
POLL_SECONDS = 0.25
LOAD_ATTEMPTS = 4
WRITTEN_MB = 100
WRITTEN_FILES = 20_000
LIBRARIES_MB = 200
GRADESCOPE_SHARE = 1 / 3  # of the clock is the student's: half a CPU, less the grader's own work
TOO_MUCH_MEMORY = Failure("stopped", "ran out of memory: is something growing without end?")
LOST_TIME = "the machine was paused or too busy, and limits.total_seconds ran out"


@dataclass
class Terms:
    """What the workers of one run share."""

    paper: Paper
    containment: Containment
    launcher: Launcher
    started: float  # on the monotonic clock
    private: Sequence[str] = ()
    printed: bytearray | None = None  # collects what student code prints, if that is wanted
    charged: float = 0.0  # the student's own seconds so far

    def time_is_up(self) -> bool:
        """Whether the student has used up the run. Time that was lost otherwise is our fault."""
        total, passed = self.paper.settings.limits.total_seconds, time.monotonic() - self.started
        if passed <= total:
            return False
        # Gradescope ends the run by the clock, so only elsewhere can lost time be given back.
        on_gradescope = self.containment == "gradescope"
        if self.charged > total * (GRADESCOPE_SHARE if on_gradescope else 1):
            return True
        if on_gradescope or passed - self.charged > total:
            raise GraderFault(LOST_TIME)
        return False


class Worker:
    """One process, with its own copy of the upload."""

    def __init__(self, upload: Upload, terms: Terms) -> None:
        self._terms = terms
        self._waiter: int | None = None  # the thread that is waiting for the worker
        self._seconds_left = float("inf")
        self._killed_for: Failure | Exception | None = None
        self.closed = threading.Event()
        self._cleanup = ExitStack()
        try:
            self._start(upload)
        except BaseException:
            self.close()
            raise

    def _start(self, upload: Upload) -> None:
        terms = self._terms
        folder = tempfile.TemporaryDirectory(prefix="taxikit-", ignore_cleanup_errors=True)
        self._home = Path(self._cleanup.enter_context(folder)).resolve()
        agents = upload.copy_to(self._home)
        (stdin, sending), (receiving, stdout) = os.pipe(), os.pipe()
        self._channel = Channel(receiving, sending, Reply | Query)
        self._cleanup.callback(self._channel.close)
        with open(stdin, "rb"), open(stdout, "wb"):
            pid, self._wait = terms.launcher.start(stdin, stdout)
        self._process = psutil.Process(pid)
        self._cleanup.callback(self._end)
        threading.Thread(target=self._patrol, daemon=True).start()
        order = Confine(
            terms.containment,
            bytes(self._home),
            bytes(agents),
            list(map(os.fsencode, terms.private)),
            terms.paper.settings.limits.memory_mb,
            prints=terms.printed is not None,
        )
        reply = self.exchange(order, lambda query: Proceed(), START_SECONDS)
        if not isinstance(reply, Done) and not terms.time_is_up():
            raise GraderFault(f"the worker did not start: {reply}")

    def exchange(self, request: Request | Confine, respond: Responder, seconds: float) -> Reply:
        self._seconds_left = seconds
        outgoing: Request | Confine | Response = request
        try:
            while True:
                try:
                    self._waiter = threading.get_native_id()
                    self._channel.send(outgoing)
                    message: Reply | Query = self._channel.receive()
                except EOFError, OSError, RecursionError, ValueError, msgspec.DecodeError:
                    return self._autopsy()
                finally:
                    self._waiter = None
                if not isinstance(message, Query):
                    return message
                outgoing = respond(message)
                if _is_headway(request, message, outgoing):
                    self._seconds_left = seconds
        except BaseException:
            self.close()  # it is in mid-request, and would answer the wrong question next
            raise
        finally:
            self._seconds_left = float("inf")

    def close(self) -> None:
        self.closed.set()
        with suppress(RecursionError):  # folders nested too deeply to remove
            self._cleanup.close()

    def _kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()

    def _end(self) -> None:
        self._kill()
        self._exit_code = self._wait()
        if (printed := self._terms.printed) is not None:
            with suppress(OSError), open(self._home / PRINTED_FILE, "rb") as file:
                printed += file.read(max(PRINTED_BYTES - len(printed), 0))

    def _autopsy(self) -> Failure:
        ended = self._ends_by_itself()
        self.close()
        code, limits = self._exit_code, self._terms.paper.settings.limits
        if isinstance(self._killed_for, Exception):
            raise self._killed_for
        if self._killed_for:
            return self._killed_for
        if code == OUT_OF_MEMORY:
            return TOO_MUCH_MEMORY
        if code == STALLED or (sys.platform != "win32" and code == -signal.SIGPROF):
            seconds = f"{limits.stall_seconds:g} seconds"
            return Failure("stopped", f"ran for {seconds} without progress: an endless loop?")
        if not ended:
            cause = "broke its connection to the grader. Leave open files and pipes alone."
        elif code >= 0 or sys.platform == "win32":
            cause = f"ended the Python process (exit code {code}). Remove any call of os._exit."
        elif code == -signal.SIGKILL:  # the sandbox lets no worker send this signal
            raise GraderFault("the worker was killed from outside: is the machine out of memory?")
        else:
            cause = f"crashed the Python interpreter ({signal.strsignal(-code)})."
        return Failure("unusable", cause)

    def _ends_by_itself(self) -> bool:
        """A process closes its pipes a moment before it has ended."""
        with suppress(psutil.NoSuchProcess):
            for _ in range(200):
                if self._process.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.005)
            else:
                return False
        return True

    def _patrol(self) -> None:
        try:
            usage = Usage(self._process, self._home, self._terms.containment != "none")
            while not self._killed_for and not self.closed.wait(POLL_SECONDS):
                # The error comes from a process that has just ended, or is ending.
                with suppress(psutil.Error):
                    self._killed_for = self._offence(usage)
                if not self._killed_for and self._terms.time_is_up():
                    cause = "was stopped, because the time for the whole run was used up."
                    self._killed_for = Failure("unusable", cause)
        except Exception as fault:
            self._killed_for = fault
        self._kill()

    def _offence(self, usage: Usage) -> Failure | None:
        terms, limits = self._terms, self._terms.paper.settings.limits
        seconds = usage.seconds(POLL_SECONDS, self._waiter)
        terms.charged += seconds
        self._seconds_left -= seconds
        if self._seconds_left < -POLL_SECONDS:  # one tick may belong to the request before
            return Failure("stopped", "did not answer in time: an endless loop, or a deadlock?")
        # The sandbox has a sharper limit. This one is for where there is no sandbox.
        if self._process.memory_info().rss > (limits.memory_mb + LIBRARIES_MB) * 2**20:
            return TOO_MUCH_MEMORY
        most_bytes = (WRITTEN_MB + limits.upload_mb) * 2**20
        if usage.writes_more_than(most_bytes, WRITTEN_FILES + limits.upload_files):
            cause = f"wrote more than {WRITTEN_MB} MB or {WRITTEN_FILES:,} files."
            return Failure("unusable", cause)
        return None


class RemoteStudent:
    """A submission in a worker, which is replaced whenever it dies or has to be stopped."""

    def __init__(self, upload: Upload, terms: Terms) -> None:
        self._upload = upload
        self._terms = terms
        self._worker: Worker | None = None
        self._skip: dict[str, Failure] = {}

    def twin(self) -> RemoteStudent:
        twin = RemoteStudent(self._upload, self._terms)
        twin._skip = dict(self._skip)
        return twin

    def load(self) -> Loaded | Failure:
        reached: list[Frame] = []

        def follow(query: Query) -> Response:
            reached[:] = [query.frame] if isinstance(query, Reached) else []
            return Proceed()

        for _ in range(LOAD_ATTEMPTS):
            self.close()
            if self._terms.time_is_up():
                return Failure(
                    "unusable", f"{NOT_RUN}your code used up the time for the whole run."
                )
            self._worker = Worker(self._upload, self._terms)
            request = self._terms.paper.load_request(Path())  # the worker knows the path
            request.skip = self._skip
            reply = self._worker.exchange(request, follow, self._reply_seconds)
            if isinstance(reply, Loaded):
                stopped = {
                    c.place: c.failure for c in reply.cut_lines if c.failure.kind == "stopped"
                }
                fresh, self._skip = stopped.keys() - self._skip.keys(), self._skip | stopped
                if not fresh:
                    return reply
            elif isinstance(reply, Failure) and not self._worker.closed.is_set():
                self.close()
                return reply
            elif isinstance(reply, Failure) and reached:
                self._skip[place(reached[0])] = Failure("stopped", reply.message)
        self.close()
        return Failure(
            "unusable",
            "Your file's top level keeps ending or hanging the Python process. Put everything but "
            'imports and definitions under `if __name__ == "__main__":`.',
        )

    def ask(self, request: Request, respond: Responder) -> Reply:
        if self._worker is None or self._worker.closed.is_set():
            loaded = self.load()
            if isinstance(loaded, Failure):
                return loaded
        assert self._worker and not isinstance(request, Load)
        reply = self._worker.exchange(request, respond, self._reply_seconds)
        if self._worker.closed.is_set() and isinstance(reply, Failure) and reply.kind != "stopped":
            return Failure("unusable", f"{request.function} {reply.message}")
        if _was_stopped(reply):
            self.close()  # it may be full of garbage, or in the middle of a message
        return reply

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None

    @property
    def _reply_seconds(self) -> float:
        return self._terms.paper.settings.limits.reply_seconds


def _is_headway(request: Request | Confine, query: Query, response: Response) -> bool:
    if isinstance(query, Act):  # steps are limited in number, but resets are not
        return query.action is not None and isinstance(response, Seen)
    headway = Reached if isinstance(request, Load) else Stretch
    return isinstance(query, headway) and response == Proceed()


def _was_stopped(reply: Reply) -> bool:
    results: list[object] = [reply]
    if isinstance(reply, Answers):
        results = [*reply.answers]
    elif isinstance(reply, Record):
        results = [reply.totals]
    return any(isinstance(r, Failure) and r.kind in ("stopped", "fault") for r in results)

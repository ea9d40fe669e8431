"""The trusted side of a worker: deadlines, restarts, and distrust of all that it sends."""

import os
import signal
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.isolation.channel import OUT_OF_MEMORY, Channel, Confine, Containment
from autograder.isolation.launch import Process, launch
from autograder.upload import Upload
from checker.messages import (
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


class Terms(NamedTuple):
    paper: Paper
    containment: Containment
    deadline: float  # for the whole run, on the monotonic clock


class Worker:
    """One process, with its own copy of the upload."""

    def __init__(self, upload: Upload, terms: Terms, process: Process) -> None:
        self._terms = terms
        self._process = process
        assert process.stdin and process.stdout
        with process.stdin, process.stdout:
            self._channel = Channel(process.stdout.fileno(), process.stdin.fileno(), Reply | Query)
        self._folder = tempfile.TemporaryDirectory(prefix="taxikit-", ignore_cleanup_errors=True)
        self._home = Path(self._folder.name).resolve()
        self._due: float | None = None
        self._killed_for = ""
        self.closed = threading.Event()
        try:
            self.agents = upload.copy_to(self._home)
            threading.Thread(target=self._patrol, daemon=True).start()
            self._confine()
        except BaseException:
            self.close()
            raise

    def _confine(self) -> None:
        terms = self._terms
        memory_mb = terms.paper.settings.limits.memory_mb
        order = Confine(terms.containment, str(self._home), memory_mb, os.getpid())
        reply = self.exchange(order, lambda query: Proceed(), START_SECONDS)
        if isinstance(reply, Failure):
            raise GraderFault(f"the worker did not start: {reply.message}")
        assert isinstance(reply, Done)

    def exchange(self, request: Request | Confine, respond: Responder, seconds: float) -> Reply:
        self._due = time.monotonic() + seconds
        outgoing: Request | Confine | Response = request
        try:
            while True:
                try:
                    self._channel.send(outgoing)
                    message: Reply | Query = self._channel.receive()
                except (EOFError, OSError, RecursionError, ValueError, msgspec.DecodeError):
                    return Failure("unusable", self._autopsy())
                if not isinstance(message, Query):
                    return message
                outgoing = respond(message)
                headway = Reached if isinstance(request, Load) else Stretch
                if isinstance(message, headway) and outgoing == Proceed():
                    self._due = time.monotonic() + seconds
        except BaseException:
            self.close()  # it is in mid-request, and would answer the wrong question next
            raise
        finally:
            self._due = None

    def close(self) -> None:
        self.closed.set()
        self._process.kill()
        self._process.wait()
        self._channel.close()
        with suppress(RecursionError):  # folders nested too deeply to remove
            self._folder.cleanup()

    def _autopsy(self) -> str:
        self.close()
        code = self._process.returncode
        if self._killed_for:
            return self._killed_for
        if code == OUT_OF_MEMORY:
            return "ran out of memory: is something growing without end?"
        if code == -signal.SIGKILL:
            return "broke its connection to the grader. Leave open files and pipes alone."
        if code < 0:
            return f"crashed the Python interpreter ({signal.strsignal(-code)})."
        return f"ended the Python process (exit code {code}). Remove any call of os._exit."

    def _patrol(self) -> None:
        while not self.closed.wait(POLL_SECONDS):
            due, now = self._due, time.monotonic()
            if due and now > due:
                self._killed_for = "did not answer in time: an endless loop, or very slow code?"
            elif now > self._terms.deadline:
                self._killed_for = "was stopped, because the time for the whole run was used up."
            elif self._wrote_too_much():
                self._killed_for = f"wrote more than {WRITTEN_MB} MB or {WRITTEN_FILES:,} files."
            if self._killed_for:
                self._process.kill()
                return

    def _wrote_too_much(self) -> bool:
        limits = self._terms.paper.settings.limits
        size, files, folders = 0, 0, [str(self._home)]
        while folders and files <= WRITTEN_FILES + limits.upload_files:
            try:
                for entry in os.scandir(folders.pop()):
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue  # removed while we looked
            except OSError:
                return True  # hidden from us, by its mode or its depth
        return bool(folders) or size > (WRITTEN_MB + limits.upload_mb) * 2**20


class RemoteStudent:
    """A submission in a worker, which is replaced whenever it dies or has to be stopped."""

    def __init__(self, upload: Upload, terms: Terms, first: Process | None = None) -> None:
        self._upload = upload
        self._terms = terms
        self._spare = first
        self._worker: Worker | None = None
        self._skip: dict[str, Failure] = {}

    def twin(self) -> "RemoteStudent":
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
            if time.monotonic() > self._terms.deadline:
                return Failure(
                    "unusable", f"{NOT_RUN}your code used up the time for the whole run."
                )
            process, self._spare = self._spare or launch(), None
            self._worker = Worker(self._upload, self._terms, process)
            request = self._terms.paper.load_request(self._worker.agents)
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
        if self._worker.closed.is_set() and isinstance(reply, Failure):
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


def _was_stopped(reply: Reply) -> bool:
    results: list[object] = [reply]
    if isinstance(reply, Answers):
        results = [*reply.answers]
    elif isinstance(reply, Record):
        results = [reply.totals]
    return any(isinstance(r, Failure) and r.kind in ("stopped", "fault") for r in results)

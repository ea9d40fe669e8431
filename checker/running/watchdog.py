"""Stops code that makes no progress. It uses a thread, not signals, so that it runs on Windows."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import sleep  # bound now, since loading a submission replaces time.sleep

TICK_SECONDS = 0.1
WALL_FACTOR = 3  # code that waits uses no CPU time, so the clock stops it a little later
# Importing a library or sitting in a debugger is slow, and is no stall.
EXCUSED = ("<frozen importlib", "bdb.py", "pydevd")


class Stalled(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class Watchdog:
    def __init__(self, seconds: float, is_students: Callable[[str], bool]) -> None:
        self.seconds = seconds
        self._is_students = is_students
        self._watched = threading.get_ident()
        self._progress: Callable[[], object] | None = None
        self._turn = 0
        threading.Thread(target=self._patrol, daemon=True).start()

    @contextmanager
    def guard(self, progress: Callable[[], object] = tuple) -> Iterator[None]:
        """Raise Stalled inside the block if progress() gives the same value for too long."""
        outer, self._progress = self._progress, progress
        self._turn += 1
        try:
            yield
        finally:
            self._progress = outer
            self._turn += 1

    def _patrol(self) -> None:
        seen, cpu, wall = None, 0.0, 0.0
        while True:
            sleep(TICK_SECONDS)
            progress = self._progress
            now = (self._turn, progress()) if progress else None
            if now is None or now != seen or self._excused():
                seen, cpu, wall = now, time.process_time(), time.monotonic()
            elif (
                time.process_time() - cpu > self.seconds
                or time.monotonic() - wall > WALL_FACTOR * self.seconds
            ):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._watched), ctypes.py_object(Stalled)
                )

    def _excused(self) -> bool:
        excused = False
        for frame, _ in traceback.walk_stack(sys._current_frames().get(self._watched)):
            file = frame.f_code.co_filename
            if self._is_students(file):
                return excused
            excused = excused or any(mark in file for mark in EXCUSED)
        return False

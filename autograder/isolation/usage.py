"""Measures a worker from outside: its own time, its memory and its files."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.isolation.channel import NOBODY

PR_SET_SECUREBITS, KEEP_CAPABILITIES = 28, 4


class Usage:
    """Make and use this in one thread: it changes the user as whom that thread opens files."""

    def __init__(self, process: psutil.Process, home: Path, confined: bool) -> None:
        self._process, self._home, self._cpu = process, home, 0.0
        if confined and os.geteuid() == 0:
            # In a container, even root may list only the open files of its own user.
            libc = ctypes.CDLL(None)
            if libc.prctl(PR_SET_SECUREBITS, KEEP_CAPABILITIES, 0, 0, 0) == 0:
                libc.setfsgid(NOBODY)
                libc.setfsuid(NOBODY)

    def seconds(self, tick: float, waiter: int | None) -> float:
        """Its own time since the last call: CPU time, or one tick if it keeps a thread waiting.

        A worker that is paused, or is waiting for a CPU or for the grader, is charged nothing.
        """
        before, self._cpu = self._cpu, sum(self._process.cpu_times()[:2])
        used = self._cpu - before
        if waiter is None:
            return used
        if sys.platform == "linux":
            asleep = all(map(_asleep, [waiter, *(each.id for each in self._process.threads())]))
        else:
            asleep = used == 0 and self._process.status() != psutil.STATUS_STOPPED
        return max(used, tick) if asleep else used

    def writes_more_than(self, most_bytes: int, most_files: int) -> bool:
        size, files, folders = self._deleted_bytes(most_bytes), 0, [str(self._home)]
        while folders and files <= most_files:
            try:
                for entry in os.scandir(folders.pop()):
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
            except FileNotFoundError, NotADirectoryError:
                continue  # removed while we looked
            except OSError:
                return True  # hidden from us, by its mode or its depth
        return files > most_files or size > most_bytes

    def _deleted_bytes(self, most_bytes: int) -> int:
        """A deleted file stays on the disk for as long as it is open, or mapped into memory."""
        sizes, proc = {}, Path("/proc", str(self._process.pid))
        with suppress(OSError):  # only Linux lists them
            mapped = self._mapped_and_deleted(proc)
            for link in (proc / "fd").iterdir():
                with suppress(FileNotFoundError):
                    file = link.stat()
                    sizes[file.st_ino] = 0 if file.st_nlink else file.st_size
            closed = mapped - sizes.keys()
            if closed and closed & self._mapped_and_deleted(proc):
                return most_bytes + 1  # its size cannot be known
        return sum(sizes.values())

    def _mapped_and_deleted(self, proc: Path) -> set[int]:
        lines, home = (proc / "maps").read_bytes().split(b"\n"), bytes(self._home)
        return {int(x.split()[4]) for x in lines if x.endswith(b" (deleted)") and home in x}


def _asleep(thread: int) -> bool:
    try:
        return psutil.Process(thread).status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True

"""Turns an exception into a Failure that shows only the student's own frames."""

import linecache
import re
import traceback
from pathlib import Path
from types import FrameType

from checker.cases import WrongResult
from checker.messages import Failure, Frame
from checker.running.watchdog import Stalled

KIT = Path(__file__).resolve().parents[2]
KIT_FOLDERS = tuple(str(KIT / name) for name in ("checker", "reference_envs", "tests"))


class Halt(BaseException):
    """Ends student code from the inside, for a reason that is already known."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def clip(text: str, length: int = 300) -> str:
    text = text[: length + 1].encode(errors="replace").decode()
    return text if len(text) <= length else text[: length - 3] + "..."


class Reporter:
    def __init__(self, folder: Path, stall_seconds: float) -> None:
        self._folder = str(folder)
        self._stall_seconds = stall_seconds

    def is_students(self, file: str) -> bool:
        # On a student's own machine, the kit and a virtual environment share their folder.
        inside = file.startswith(self._folder) and not file.startswith(KIT_FOLDERS)
        return inside and "site-packages" not in file

    def frame(self, file: str, line: int, function: str) -> Frame:
        code = linecache.getline(file, line).strip()
        return Frame(clip(Path(file).name, 80), line, clip(function, 80), clip(code, 160))

    def failure(self, error: BaseException) -> Failure:
        stack = [
            (frame, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if self.is_students(frame.f_code.co_filename)
        ]
        frames = [
            self.frame(frame.f_code.co_filename, line or 0, frame.f_code.co_name)
            for frame, line in stack[-3:]
        ]
        if isinstance(error, Halt):
            return Failure(error.failure.kind, error.failure.message, frames)
        if isinstance(error, NotImplementedError) and frames:
            return Failure("unwritten", frames[-1].function)
        if isinstance(error, WrongResult):
            return Failure("result", clip(str(error)))
        if isinstance(error, Stalled):
            seconds = f"{self._stall_seconds:g} seconds"
            return Failure(
                "stopped", f"ran for {seconds} without progress: an endless loop?", frames
            )
        if isinstance(error, MemoryError):
            return Failure(
                "stopped", "ran out of memory: is something growing without end?", frames
            )
        failure = Failure("error", clip(_explain(error)), frames)
        used = zip(reversed(stack), reversed(frames), strict=False)
        if any(_uses_reset_tuple(frame, shown.code) for (frame, _), shown in used):
            failure.clue = "reset-tuple"
        return failure


def _explain(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "called exit()"
    if isinstance(error, ModuleNotFoundError):
        return f"raised ModuleNotFoundError: No module named {error.name!r}"
    if isinstance(error, SyntaxError):
        where = f"{Path(error.filename or '').name}, line {error.lineno}"
        return f"raised {type(error).__name__} in {where}: {error.msg}"
    # The library copes with an exception whose own __str__ fails.
    _, colon, detail = traceback.format_exception_only(error)[0].strip().partition(":")
    return f"raised {type(error).__name__}{colon}{detail}"


def _uses_reset_tuple(frame: FrameType, code: str) -> bool:
    """Whether the failing line uses reset's whole (state, info) pair, unindexed, as a state."""
    values = (frame.f_locals.get(name) for name in re.findall(r"\b\w+\b(?!\[)", code))
    return any(
        type(value) is tuple and [type(item) for item in value] == [int, dict] for value in values
    )

"""Runs a failing case or step again, line by line, to find the student's own line behind it."""

import ast
import io
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, takewhile
from types import CodeType, FrameType
from typing import Any

from checker.messages import Frame, Line, Spot
from checker.running import statements
from checker.running.failures import Reporter, clip
from checker.running.statements import Statement
from reference_envs.world import Floats

MOST_LINES = 200


@dataclass(eq=False)
class Ran:
    """One run of one statement."""

    statement: Statement
    file: str
    function: str
    setters: Mapping[str, "Ran"]  # what last changed each variable of its function, before it
    values: str = ""
    wrote: tuple[str, ...] = ()  # the tables that it changed, and the entry that is watched
    printed: str = ""


class Tracer:
    """It follows the whole run, but keeps only the lines that run while `open` is set."""

    def __init__(
        self,
        reporter: Reporter,
        tables: Mapping[str, Floats],
        entry: str,
        skip: Collection[str],  # the names of functions that are not looked into
    ) -> None:
        self._reporter, self._skip = reporter, skip
        self._watched = dict(tables)
        name, _, places = entry.rstrip("]").partition("[")
        if name in tables:
            self._watched[entry] = tables[name][
                tuple(slice(n, n + 1) for n in map(int, places.split(",")))
            ]
        self._contents = self._read()
        self._by_line = cache(statements.by_line)
        self._output = io.StringIO()
        self._stack: list[Ran] = []
        self._setters: dict[CodeType, Mapping[str, Ran]] = {}
        self.ran: deque[Ran] = deque(maxlen=MOST_LINES)
        self.stepping: Ran | None = None  # the line that last called env.step
        self.open = False

    @contextmanager
    def following(self) -> Iterator[None]:
        outer = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            with redirect_stdout(self._output):
                yield
        finally:
            sys.settrace(outer)
            self._settle()

    def at_step(self, opens: bool) -> None:
        self._settle()
        self.stepping = self._stack[-1] if self._stack else None
        if opens:
            self.open, self._contents = True, self._read()
            self.ran.extend(filter(None, [self.stepping]))

    def line(self, ran: Ran, with_values: bool = True) -> Line:
        name, code = clip(self._reporter.name(ran.file)), clip(ran.statement.code, 160)
        frame = Frame(name, ran.statement.line, clip(ran.function, 80), code)
        return Line(frame, clip(ran.values) if with_values else "", clip(ran.printed, 900))

    def behind(self, spot: Spot) -> Ran | None:
        ran, stepping = list(self.ran), self.stepping
        if spot.event == "wrote":
            writers = [each for each in ran if spot.entry in each.wrote]
            # In a single case, a line may store into a copy, or store the value that was there.
            storing = [each for each in ran if spot.case and each.statement.stores_an_entry]
            return next(iter(writers + [each for each in ran if each.wrote] + storing[-1:]), None)
        if spot.event == "skipped":
            return _skipping_test(ran)
        if spot.event == "chose":
            return stepping and self._origin(stepping, stepping.statement.argument_of("step"))
        if spot.event == "reset":
            return next((each for each in ran if each.statement.resets), None)
        if spot.event in ("left", "stayed") and stepping:
            loop = stepping.statement.loop
            episode = takewhile(lambda each: not each.statement.resets, ran)
            tests = [each for each in episode if each.statement.loop is loop]
            tests = [
                each for each in tests if each.statement.node is loop or each.statement.leaves_loop
            ]
            if spot.event == "stayed":  # the test that should have ended the episode
                tests.sort(key=lambda each: each.statement.leaves_loop)
            last = tests[-1] if tests else None
            return last and self._origin(last, _tested(last.statement))
        if spot.event in ("returned", "computed") and ran:
            last = next(
                (e for e in reversed(ran) if isinstance(e.statement.node, ast.Return)), None
            )
            if last and spot.event == "computed":
                return self._origin(last, getattr(last.statement.node, "value", None))
            return last
        return None

    def _origin(self, ran: Ran, expression: ast.expr | None) -> Ran:
        """Go back from a line that only passes a variable on, to the line that worked it out."""
        while (name := statements.passed_on(expression)) and name in ran.setters:
            setter = ran.setters[name]
            if self.stepping and setter.statement.line == self.stepping.statement.line:
                break  # what the environment gave is never the fault
            ran, expression = setter, setter.statement.sets[name]
            # In a single case, the line that stored the wrong item is the one to show.
            if isinstance(ran.statement.node, ast.AugAssign) or not self.stepping:
                break
        return ran

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Callable[..., Any] | None:
        code = frame.f_code
        # A comprehension or a lambda belongs to the statement that it stands in.
        if (
            code.co_name in self._skip
            or code.co_name[0] == "<"
            or not self._reporter.is_students(code.co_filename)
        ):
            return None
        depth, lines = len(self._stack), self._by_line(code.co_filename)

        def on_event(frame: FrameType, event: str, _: Any) -> Callable[..., Any]:
            self._settle()
            if event == "return":
                del self._stack[depth:]
            elif event == "line" and (statement := lines.get(frame.f_lineno)):
                latest = self._stack[depth:][:1]
                # A statement over several lines is reported once for each.
                if not latest or latest[0].statement.line != statement.line:
                    self._stack[depth:] = [self._note(statement, frame)]
            return on_event

        return on_event

    def _note(self, statement: Statement, frame: FrameType) -> Ran:
        code = frame.f_code
        ran = Ran(statement, code.co_filename, code.co_name, self._setters.get(code, {}))
        self._setters[code] = {**ran.setters, **dict.fromkeys(statement.sets, ran)}
        if self.open:
            ran.values = statement.values(frame)
            self.ran.append(ran)
        return ran

    def _settle(self) -> None:
        """Put what has changed, and what has been printed, down to the line that was running."""
        if self.open and self._stack:
            now, running = self._read(), self._stack[-1]
            running.wrote += tuple(name for name in now if now[name] != self._contents[name])
            running.printed += self._output.getvalue()
            self._contents = now
        self._output.seek(0)
        self._output.truncate()

    def _read(self) -> dict[str, bytes]:
        return {name: table.tobytes() for name, table in self._watched.items()}


def _skipping_test(ran: list[Ran]) -> Ran | None:
    """In the loop that writes the entries, the last `if` of a pass that wrote nothing."""
    loop = next((each.statement.loop for each in reversed(ran) if each.wrote), None)
    inside = [each for each in ran if loop and each.statement.loop is loop]
    for _, lines in groupby(inside, lambda each: each.statement.node is loop):
        one_pass = list(lines)
        tests = [each for each in one_pass if isinstance(each.statement.node, ast.If)]
        if tests and not any(each.wrote for each in one_pass):
            return replace(tests[-1], values="")  # this may be a pass that was rightly skipped
    return None


def _tested(statement: Statement) -> ast.expr | None:
    """For `while not done`, that is `done`."""
    test = getattr(statement.node, "test", None)
    return test.operand if isinstance(test, ast.UnaryOp) else test

"""Imports a submission a top-level statement at a time, so that a bad line costs only itself."""

import __future__

import ast
import builtins
import inspect
import linecache
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import gymnasium as gym

from checker.messages import CutLine, Failure, Load, Reached, Responder, place
from checker.running import cells, seeding, sources
from checker.running.cells import Statement
from checker.running.changes import Changes
from checker.running.failures import Halt, Reporter, clip, no_module
from checker.running.imports import FAILED, Importer, mark_lazy
from checker.running.watchdog import Watchdog

MOST_CUT_LINES = 20
TOP_LEVEL_RESETS = 4  # more than this in one statement is training
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
UNDEFINED = re.compile(r"raised (NameError|UnboundLocalError):[^']* (name|variable) '(\w+)'")


class Submission:
    """A loaded file or notebook, with what went wrong on the way."""

    reporter_class = Reporter
    kernel: dict[str, Any] | None = None

    def __init__(self, request: Load, respond: Responder) -> None:
        self.path = Path(request.path)
        self.reporter = self.reporter_class(self.path.parent, request.stall_seconds)
        self.watchdog = Watchdog(request.stall_seconds, self.reporter.is_students)
        self.changes = Changes(self.reporter.is_students, self.kernel)
        self.importer = Importer(self.path.parent, self.reporter.is_students, self._execute)
        self.module = ModuleType("agents")
        self.cut_lines: list[CutLine] = []
        self.blank: set[str] = set()  # functions that are still stubs
        self.envs_reset: set[int] = set()
        self._request = request
        self._respond = respond
        self._stubs: list[object] = []
        self._buried: dict[str, str] = {}  # functions that a stub replaced, with the message
        self._unbound: dict[str, str] = {}  # names that a failed line would have defined, and why
        self._local_imports: dict[str, str] = {}  # the same, for imports inside functions
        self._resets_left: int | None = None

    def load(self) -> Failure | None:
        self._prepare_interpreter()
        try:
            self._fill_module()
        except UNREADABLE as error:
            return Failure("unusable", clip(_unreadable(self.path, error), 900))
        self.blank = {name for name, value in vars(self.module).items() if self._is_stub(value)}
        return None

    def guard(self, progress: Callable[[], object] = tuple) -> AbstractContextManager[None]:
        """Student code runs inside this block."""
        return self.watchdog.guard(progress)

    def why_unbound(self, name: str) -> str:
        """A sentence on the top-level line that would have defined `name`, if one failed."""
        return self._unbound.get(name) or self._unbound.get("*", "")

    def why_undefined(self, failure: Failure) -> str:
        """The same, for the name that a crash complains of."""
        match = UNDEFINED.match(failure.message)
        if not match:
            return ""
        reason = self._local_imports.get(match[3], "")
        return reason if reason or match[2] == "variable" else self.why_unbound(match[3])

    def why_blank(self, function: str) -> str:
        """Why a function that the student did write is a stub all the same."""
        if function in self._unbound:
            return f"{function} is still a stub.{self._unbound[function]}"
        return self._buried.get(function, "")

    def _prepare_interpreter(self) -> None:
        self.importer.install(self.changes)
        self.changes.stop_waiting()
        seeding.replace_entropy(self.changes)
        reset = gym.Env.reset

        def watched_reset(env: Any, **options: Any) -> Any:
            self.envs_reset.add(id(env))
            if self._resets_left is not None:
                self._resets_left -= 1
                if self._resets_left < 0:
                    raise Halt(Failure("error", "started training, which grading does not need"))
            return reset(env, **options)

        self.changes.set(gym.Env, "reset", watched_reset)

    def _fill_module(self) -> None:
        # A notebook may import the agents.py that stands beside it.
        beside = self.path.suffix == ".ipynb" and self.path.with_name("agents.py").exists()
        self.module = self.importer.empty_module("notebook" if beside else "agents", self.path)
        self._execute(str(self.path), self.module)
        # A function that is imported lazily is loaded now, under guard, by mentioning its name.
        names = vars(self.module)
        for name in (name for name in self._request.signatures if name in names):
            if failure := self._run(compile(name, str(self.path), "exec"), self.module):
                del names[name]
                self._unbound[name] = f"\nIts lazy import {failure.message}"

    def _execute(self, path: str, module: ModuleType) -> None:
        content, names = Path(path).read_bytes(), vars(module)
        names[FAILED] = self._import_failed
        if sources.is_notebook(content):
            statements = self._needed_of_notebook(path, content)
            functions = cells.functions_in(statements)
        else:
            statements, functions = self.compiled(ast.parse(content, path).body, path), set()
        for node, code in statements:
            frame = self.reporter.frame(code.co_filename, node.lineno, "the top level")
            before = {name: names.get(name) for name in (*self._request.signatures, *functions)}
            failure = self._request.skip.get(place(frame))
            if failure is None:
                self._respond(Reached(frame))
                failure = self._run(code, module)
            if failure:
                self._note(CutLine(frame, failure), _names_bound(node))
            elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
                self.note_absent_imports(node, code.co_filename)
                if isinstance(node, ast.FunctionDef) and is_stub(node):
                    self._stubs.append(names[node.name])
                    old: Any = before.get(node.name)
                    if not self._is_stub(old) and inspect.isfunction(old := inspect.unwrap(old)):
                        self.bury(node.name, old.__code__, code.co_filename, node.lineno)
            # A notebook's scratch line, such as `max = q.max()`, must not hide a function.
            for name in functions:
                function = before[name] if callable(before[name]) else vars(builtins).get(name)
                if callable(function) and not callable(names.get(name, function)):
                    names[name] = function

    def compiled(self, nodes: list[ast.stmt], file: str, flags: int = 0) -> list[Statement]:
        # Annotations stay unevaluated, so a missing import that only they use does no harm.
        flags |= __future__.annotations.compiler_flag
        mark_lazy(nodes)
        statements = []
        for node in nodes:
            tree = self.importer.soften(ast.Module([node], []), file)
            statements.append(Statement(node, compile(tree, file, "exec", flags, True)))
        return statements

    def _needed_of_notebook(self, path: str, content: bytes) -> list[Statement]:
        statements: list[Statement] = []
        for name, text in sources.cells(content).items():
            file = f"{path}, {name}"
            try:
                python = cells.python_of(text)
                linecache.cache[file] = (0, None, [f"{x}\n" for x in python.split("\n")], file)
                nodes = ast.parse(python, file).body
                statements += self.compiled(nodes, file, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            except UNREADABLE as error:
                frame = self.reporter.frame(file, getattr(error, "lineno", None) or 1, "the cell")
                reason = f"is not valid Python ({getattr(error, 'msg', type(error).__name__)})"
                cut = CutLine(frame, Failure("unusable", clip(reason)))
                self._note(cut, sources.DEFINITION.findall(text))
        for node, code in statements:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.note_absent_imports(node, code.co_filename)
        return cells.needed(statements, self._request.signatures)

    def _run(self, code: CodeType, module: ModuleType) -> Failure | None:
        outer, self._resets_left = self._resets_left, TOP_LEVEL_RESETS
        try:
            with self.guard():
                exec(code, vars(module))
        except BaseException as error:
            failure = self.reporter.failure(error)
            if failure.kind == "unwritten":
                return Failure("error", f"called {failure.message}, which is not written yet")
            return failure
        finally:
            self._resets_left = outer
        return None

    def _import_failed(self, name: str) -> None:
        """Student code calls this in an `except` block of ours, and then goes on."""
        caller = sys._getframe(1)
        error, code = sys.exc_info()[1], caller.f_code
        assert error
        if self.importer.is_expected(caller):
            raise error
        in_function = code.co_flags & inspect.CO_NEWLOCALS
        if not in_function or name not in self._local_imports:
            frame = self.reporter.frame(code.co_filename, caller.f_lineno, code.co_name)
            cut = CutLine(frame, self.reporter.failure(error))
            if in_function:
                self._local_imports[name] = _earlier(cut)
            else:
                self._note(cut, [name])

    def note_absent_imports(self, node: ast.stmt, file: str) -> None:
        """Notes are given as the file loads, before any import inside a function has run."""
        for line, module in self.importer.absent_in(node, file):
            frame = self.reporter.frame(file, line, "the top level")
            self._note(CutLine(frame, Failure("error", clip(no_module(module)))), [])

    def _note(self, cut: CutLine, names: list[str]) -> None:
        # A line that fails only because an earlier one did is not worth its own note.
        match = UNDEFINED.match(cut.failure.message)
        earlier = match and self._unbound.get(match[3])
        self._unbound |= dict.fromkeys(names, earlier or _earlier(cut))
        noted = [other.place for other in self.cut_lines]
        if not earlier and cut.place not in noted and len(noted) < MOST_CUT_LINES:
            self.cut_lines.append(cut)

    def _is_stub(self, value: object) -> bool:
        return any(value is stub for stub in self._stubs)

    def bury(self, function: str, written: CodeType, file: str, line: int) -> None:
        """Record that the stub on this line has replaced a function that was written."""
        own = self.reporter.frame(written.co_filename, written.co_firstlineno, function)
        self._buried[function] = (
            f"{function} is defined twice. Your code is at {place(own)}, but the empty stub at "
            f"{place(self.reporter.frame(file, line, function))} comes later and replaces it. "
            "Delete the stub."
        )


def _earlier(cut: CutLine) -> str:
    return f"\nEarlier, {cut.place} (`{cut.frame.code}`) {cut.failure.message}"


def _names_bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    names = []
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.append(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
    return names


def is_stub(function: ast.FunctionDef) -> bool:
    return all(
        isinstance(line, ast.Pass)
        or (isinstance(line, ast.Raise) and "NotImplementedError" in ast.unparse(line))
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in function.body
    )


def _unreadable(path: Path, error: Exception) -> str:
    if sources.is_notebook(path.read_bytes()):
        return (
            f"{path.name} is a notebook, but it is damaged and cannot be read. "
            "Open it in Jupyter or Colab, save it again, and use that file."
        )
    line = getattr(error, "lineno", None)
    where = f"{path.name}, line {line}" if line else path.name
    if re.search("null bytes|decode|encoding|UTF-8", str(error)):
        return (
            f"{where}: Python cannot read this as text. "
            "Save the file with the UTF-8 encoding, and try again."
        )
    if not isinstance(error, SyntaxError):
        return f"{where} is too deeply nested or too large for Python to read. Simplify it."
    version = "{}.{}".format(*sys.version_info)
    return (
        f"{where}: {type(error).__name__}: {error.msg}\n"
        f"    {clip((error.text or '').strip(), 160)}\n"
        f"Nothing can run until this line, or the one before it, is valid Python {version}. "
        "Fix it, and try again."
    )

"""Imports a submission a top-level statement at a time, so that a bad line costs only itself."""

import __future__

import ast
import builtins
import importlib.util
import re
import sys
import time
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import gymnasium as gym

from checker.messages import CutLine, Failure, Load, Reached, Responder, place
from checker.running.failures import Halt, Reporter, clip
from checker.running.watchdog import Watchdog

MOST_CUT_LINES = 20
TOP_LEVEL_RESETS = 4  # more than this in one statement is training


class Submission:
    """A loaded agents.py, with what went wrong on the way."""

    def __init__(self, request: Load, respond: Responder) -> None:
        self.path = Path(request.path)
        self.reporter = Reporter(self.path.parent, request.stall_seconds)
        self.watchdog = Watchdog(request.stall_seconds, self.reporter.is_students)
        self.cut_lines: list[CutLine] = []
        self.blank: set[str] = set()  # functions that are still stubs
        self.envs_reset: set[int] = set()
        self._unbound: dict[str, CutLine] = {}
        self._skip = request.skip
        self._respond = respond
        self._resets_left: int | None = None
        self.module = ModuleType("agents")

    def load(self) -> Failure | None:
        self._prepare_interpreter()
        loader = self._loader("agents", str(self.path))
        spec = importlib.util.spec_from_loader("agents", loader)
        assert spec
        sys.modules["agents"] = self.module = importlib.util.module_from_spec(spec)
        try:
            loader.exec_module(self.module)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return Failure("unusable", clip(_unreadable(self.path, error), 900))
        return None

    def why_unbound(self, name: str) -> str:
        """A sentence on the top-level line that would have defined `name`, if one failed."""
        cut = self._unbound.get(name) or self._unbound.get("*")
        if cut is None:
            return ""
        return f"\nEarlier, {cut.place} (`{cut.frame.code}`) {cut.failure.message}"

    def _prepare_interpreter(self) -> None:
        folder = str(self.path.parent)
        sys.path.insert(0, folder)
        sys.path_importer_cache[folder] = FileFinder(folder, (self._loader, [".py"]))  # type: ignore[arg-type]
        # Old Gym is not on Gradescope, so it must not work locally either.
        sys.modules["gym"] = None  # type: ignore[assignment]
        builtins.input = _refuse_input
        # Tutorials pause at every step for the viewer's sake, and nobody is watching.
        vars(time)["sleep"] = lambda seconds: None
        reset = gym.Env.reset

        def watched_reset(env: Any, **options: Any) -> Any:
            self.envs_reset.add(id(env))
            if self._resets_left is not None:
                self._resets_left -= 1
                if self._resets_left < 0:
                    raise Halt(Failure("error", "started training, which grading does not need"))
            return reset(env, **options)

        gym.Env.reset = watched_reset  # type: ignore[method-assign,assignment]

    def _loader(self, name: str, path: str) -> SourceFileLoader:
        loader = SourceFileLoader(name, path)
        loader.exec_module = lambda module: self._execute(path, module)  # type: ignore[method-assign]
        return loader

    def _execute(self, path: str, module: ModuleType) -> None:
        tree = ast.parse(Path(path).read_bytes(), path)
        # Annotations stay unevaluated, so a missing import that only they use does no harm.
        flags = __future__.annotations.compiler_flag
        compiled = [
            compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
            for statement in tree.body
        ]
        for statement, code in zip(tree.body, compiled, strict=True):
            frame = self.reporter.frame(path, statement.lineno, "the top level")
            if isinstance(statement, ast.FunctionDef):
                (self.blank.add if _is_blank(statement) else self.blank.discard)(statement.name)
            failure = self._skip.get(place(frame))
            if failure is None:
                self._respond(Reached(frame))
                failure = self._run(code, module)
            if failure:
                self._note(statement, CutLine(frame, failure))

    def _run(self, code: Any, module: ModuleType) -> Failure | None:
        outer, self._resets_left = self._resets_left, TOP_LEVEL_RESETS
        try:
            with self.watchdog.guard():
                exec(code, vars(module))
        except BaseException as error:
            failure = self.reporter.failure(error)
            if failure.kind == "unwritten":
                return Failure("error", f"called {failure.message}, which is not written yet")
            return failure
        finally:
            self._resets_left = outer
        return None

    def _note(self, statement: ast.stmt, cut: CutLine) -> None:
        # A line that fails only because an earlier one did is not worth its own note.
        earlier = self._unbound.get(undefined_name(cut.failure))
        self._unbound |= dict.fromkeys(_names_bound(statement), earlier or cut)
        if not earlier and len(self.cut_lines) < MOST_CUT_LINES:
            self.cut_lines.append(cut)


def undefined_name(failure: Failure) -> str:
    match = re.search(r"NameError: name '(\w+)' is not defined", failure.message)
    return match[1] if match else ""


def _refuse_input(prompt: object = "", /) -> NoReturn:
    raise Halt(Failure("error", "called input(), but nobody is there to type an answer"))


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


def _is_blank(function: ast.FunctionDef) -> bool:
    return all(
        isinstance(line, ast.Pass)
        or (isinstance(line, ast.Raise) and "NotImplementedError" in ast.unparse(line))
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in function.body
    )


def _unreadable(path: Path, error: Exception) -> str:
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

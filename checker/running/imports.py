"""Gives student code the same imports everywhere: its own modules, and Gradescope's packages."""

import ast
import builtins
import copy
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from checker.requirements import requirements
from checker.running.changes import Changes
from checker.running.failures import KIT_PACKAGES

# The packages in requirements.txt, and what they bring with them. Only the grader uses psutil.
LIBRARIES = {name.replace("-", "_") for name in requirements()} - {"psutil"} | set(
    """PIL _pytest cloudpickle contourpy cycler dateutil farama_notifications fontTools gymnasium
    iniconfig kiwisolver matplotlib mpl_toolkits numpy packaging pluggy pygments pylab pyparsing
    typing_extensions""".split()  # noqa: SIM905
)
# Gradescope's Python has dropped these, or they exist only on Windows.
ABSENT = {"sre_compile", "sre_constants", "sre_parse", "msvcrt", "winreg", "winsound"}
STANDARD = sys.stdlib_module_names - ABSENT
OWN = "_own_"  # starts the name of a student's module whose own name is taken
NEVER_OWN = {*LIBRARIES, "math", "os", "random"}  # a stray file of such a name is never meant
FAILED = "__import_failed__"
CATCHES_IMPORTS = re.compile(r"\b(ImportError|ModuleNotFoundError|(Base)?Exception)\b")


class Importer:
    def __init__(
        self,
        folder: Path,
        is_students: Callable[[str], bool],
        execute: Callable[[str, ModuleType], None],
    ) -> None:
        self._folder = folder
        self._is_students = is_students
        self._execute = execute
        self._import = builtins.__import__
        self._installed = set(sys.path) - {str(folder), ""}
        self._guarded: set[tuple[str, int]] = set()

    def install(self, changes: Changes) -> None:
        def students_import(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            module = None if level else self._own(name, fromlist or ())
            module = module or self._import(name, globals, locals, fromlist, level)
            changes.stop_windows()
            return module

        def finder(place: str) -> FileFinder:
            if not (os.path.isdir(place) and self._is_students(os.path.abspath(place) + os.sep)):
                raise ImportError
            return FileFinder(place, (self._loader, [".py"]))  # type: ignore[arg-type]

        def forget(before: set[str]) -> None:
            for name in sys.modules.keys() - before:
                if name.startswith(OWN) or self._is_students(_file_of(name)):
                    del sys.modules[name]

        changes.callback(forget, set(sys.modules))
        changes.divert(builtins, "__import__", students_import)
        changes.set(sys, "path", [str(self._folder), *sys.path])
        changes.set(sys, "path_hooks", [finder, *sys.path_hooks])
        changes.callback(sys.path_importer_cache.clear)
        sys.path_importer_cache.clear()

    def empty_module(self, name: str, file: Path, is_package: bool = False) -> ModuleType:
        """A module for this file, which is imported under this name but has not run yet."""
        spec = ModuleSpec(name, self._loader(name, str(file)), origin=str(file))
        spec.has_location = True
        spec.submodule_search_locations = [str(file.parent)] if is_package else None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        return sys.modules[name]

    def _loader(self, name: str, path: str) -> SourceFileLoader:
        loader = SourceFileLoader(name, path)
        if self._is_students(path):
            loader.exec_module = lambda module: self._execute(path, module)  # type: ignore[method-assign]
        return loader

    def absent(self, name: str) -> bool:
        """Whether Gradescope lacks this module, whatever is installed here."""
        top = name.partition(".")[0]
        known = (STANDARD, LIBRARIES, KIT_PACKAGES, ("agents", "__main__"))
        if top.startswith(OWN) or any(top in names for names in known):
            return False
        places = [place for place in sys.path if place not in self._installed]
        return PathFinder.find_spec(top, places) is None

    def _own(self, name: str, fromlist: Sequence[str]) -> ModuleType | None:
        """The student's module of this name, where the usual import would give another."""
        top = name.partition(".")[0]
        if self.absent(top):
            raise ModuleNotFoundError(f"No module named {top!r}", name=top)
        taken = _file_of(top) and top not in NEVER_OWN and not self._is_students(_file_of(top))
        if not taken and top not in KIT_PACKAGES:
            return None
        file, package = self._folder / f"{top}.py", self._folder / top
        if OWN + top not in sys.modules:
            if not file.is_file():
                file = package / "__init__.py"
                exists = package.is_dir() if top in KIT_PACKAGES else file.is_file()
                if not (exists and self._is_students(str(file))):
                    return None
            module = self.empty_module(OWN + top, file, is_package=file.parent == package)
            try:
                if file.is_file():
                    self._execute(str(file), module)
            except BaseException:
                del sys.modules[OWN + top]
                raise
        with suppress(ModuleNotFoundError):
            module = self._import(OWN + name, None, None, fromlist)
            if all(each == "*" or hasattr(module, each) for each in fromlist):
                return module
        return None  # on their own machine, a file of theirs can stand in the kit's folder

    def soften(self, node: ast.AST, file: str) -> Any:
        """Make each imported name fail on its own, by calling FAILED in place of raising."""
        for part in _statements(node):
            if _catches_imports(part):
                first, last = part.body[0].lineno, part.body[-1].end_lineno  # type: ignore[attr-defined]
                self._guarded |= {(file, line) for line in range(first, last + 1)}
        return _Softener().visit(node)

    def is_expected(self, frame: FrameType | None) -> bool:
        """Whether the student's own `try` is waiting for an import in this frame to fail."""
        while frame and (frame.f_code.co_filename, frame.f_lineno) not in self._guarded:
            frame = frame.f_back
        return frame is not None

    def absent_in(self, node: ast.AST, file: str) -> Iterator[tuple[int, str]]:
        """The line and the module of each import that is sure to fail, without running any."""
        for part in _statements(node):
            if isinstance(part, ast.Import):
                names = [alias.name for alias in part.names]
            elif isinstance(part, ast.ImportFrom) and part.module and not part.level:
                names = [part.module]
            else:
                continue
            if (file, part.lineno) not in self._guarded:
                yield from ((part.lineno, n.partition(".")[0]) for n in names if self.absent(n))


def mark_lazy(nodes: list[ast.stmt]) -> None:
    """Mark the imports that `__lazy_modules__` lists, as if they had the keyword."""
    listed: set[object] = set()
    for node in nodes:
        match node:
            case ast.Assign([ast.Name("__lazy_modules__")], value):
                listed = {part.value for part in ast.walk(value) if isinstance(part, ast.Constant)}
            case ast.Import([ast.alias(module)]) | ast.ImportFrom(module) if module in listed:
                node.is_lazy = node.names[0].name != "*"


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like ast.walk, but it stays out of expressions: most of a file, and never an import."""
    nodes = [node]
    for each in nodes:  # it grows as we go
        nodes += (part for part in ast.iter_child_nodes(each) if not isinstance(part, ast.expr))
        yield each


class _Softener(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        return node if isinstance(node, ast.expr) else super().visit(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        # Neither kind may stand in a `try`. A lazy import fails only where its name is used.
        if getattr(node, "module", None) == "__future__" or getattr(node, "is_lazy", False):
            return [node]
        attempts = []
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            attempt: Any = ast.parse(f"try: pass\nexcept Exception: {FAILED}({name!r})").body[0]
            for part in ast.walk(attempt):
                ast.copy_location(part, node)
            attempt.body = [copy.copy(node)]
            attempt.body[0].names = [alias]
            attempts.append(attempt)
        return attempts

    visit_ImportFrom = visit_Import


def _catches_imports(node: ast.AST) -> bool:
    if isinstance(node, ast.With):  # with suppress(ImportError)
        return any(CATCHES_IMPORTS.search(ast.unparse(item)) for item in node.items)
    kinds = [handler.type for handler in getattr(node, "handlers", [])]
    return any(kind is None or CATCHES_IMPORTS.search(ast.unparse(kind)) for kind in kinds)


def _file_of(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""

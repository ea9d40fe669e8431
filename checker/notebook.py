"""Tests the functions as they stand in a notebook's kernel, and leaves the kernel as it was."""

import checker.ready  # noqa: F401  # isort: skip

import ast
import builtins
import inspect
import linecache
import os
import random
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stderr, suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from checker.exam import Exam
from checker.local import LocalStudent, LocalSubmission
from checker.paper import Paper
from checker.running.changes import do_nothing
from checker.running.failures import Reporter, no_module
from checker.running.imports import FAILED
from checker.running.loading import is_stub
from checker.summary import LINE_WIDTH, summary

CELL = re.compile(r"ipykernel_\d+[\\/]|ipython-input-|<timed exec>")  # a cell's file name


def check(*names: str | int, prints: bool = False) -> None:
    """Test your functions: check("part4"), check("4.1"), a function's name, or check() for all.

    With prints=True, what your code prints is shown too.
    """
    paper = Paper.read()
    wanted = [_label(name) for name in names]
    labels = {each: {each.function, each.number, f"part{each.part}"} for each in paper.checks}
    if unknown := [name for name in wanted if not any(name in some for some in labels.values())]:
        print(
            f'There is no check called "{unknown[0]}". Give the name of a graded function, a part '
            f'such as "part{paper.checks[0].part}", or a number such as "{paper.checks[0].number}".'
        )
        return
    chosen = [each for each in paper.checks if not wanted or labels[each].intersection(wanted)]
    with _variables_kept(), _kernel_student(paper) as student, ExitStack() as stack:
        exam = student.exam(paper)
        if not prints:
            student.submission.changes.divert(builtins, "print", do_nothing)
            nowhere = stack.enter_context(open(os.devnull, "w", encoding="utf-8"))
            stack.enter_context(redirect_stderr(nowhere))  # progress bars
        for each in chosen:
            exam.verdict(each)
        exam.point_at_lines()
        text = "\n".join(summary(exam, chosen, LINE_WIDTH, "prints=True"))
    print(text.strip())


@contextmanager
def kernel_exam() -> Iterator[Exam]:
    """An exam on the kernel's functions. Call them only inside the block."""
    paper = Paper.read()
    with _kernel_student(paper) as student:
        yield student.exam(paper)


def _label(name: object) -> str:
    text = str(getattr(name, "__name__", name)).replace(" ", "")
    return f"part{text}" if text.isdigit() else text.replace("Part", "part")


@contextmanager
def _kernel_student(paper: Paper) -> Iterator[LocalStudent]:
    threads = set(threading.enumerate())
    request = paper.load_request(Path.cwd() / "this notebook")
    student = LocalStudent(request, paper.settings.limits.memory_mb, KernelSubmission)
    with _generators_kept(), closing(student):
        yield student
    for thread in set(threading.enumerate()) - threads:
        thread.join(0.2)  # the watchdog's ends by itself


@contextmanager
def _variables_kept() -> Iterator[None]:
    names = vars(sys.modules["__main__"])
    before = dict(names)
    try:
        yield
    finally:
        names.update(before)
        for name in names.keys() - before.keys():
            del names[name]


@contextmanager
def _generators_kept() -> Iterator[None]:
    with ExitStack() as stack:
        for value in (random, np.random, *vars(sys.modules["__main__"]).values()):
            if value is random or type(value) is random.Random:
                stack.callback(value.setstate, value.getstate())
            elif value is np.random or type(value) is np.random.RandomState:
                stack.callback(value.set_state, value.get_state(legacy=False))
            elif type(value) is np.random.Generator:
                stack.callback(setattr, value.bit_generator, "state", value.bit_generator.state)
        yield


class CellReporter(Reporter):
    def _is_students(self, file: str) -> bool:
        return bool(CELL.search(file)) or super()._is_students(file)

    def name(self, file: str) -> str:
        if not CELL.search(file):
            return super().name(file)
        with suppress(AttributeError, TypeError):  # an older IPython cannot say which
            return f"cell {sys.modules['IPython'].get_ipython().compile.format_code_name(file)[1]}"
        return "a cell"


class KernelSubmission(LocalSubmission):
    reporter_class = CellReporter

    def __init__(self, *args: Any) -> None:
        self.kernel = vars(sys.modules["__main__"])
        super().__init__(*args)

    def _fill_module(self) -> None:
        self.module = sys.modules["__main__"]
        names = vars(self.module)
        self._unbound = dict.fromkeys(self._request.signatures.keys() - names, " Run its cell.")
        for name, value in list(names.items()):
            if isinstance(value, ModuleType | FunctionType | type):
                package = value.__name__ if inspect.ismodule(value) else str(value.__module__)
                if self.importer.absent(package):
                    # An upload could not import it, so the functions must do without it here too.
                    self.changes.callback(names.update, {name: names.pop(name)})
                    failure = no_module(package.partition(".")[0])
                    self._unbound[name] = f"\nOn Gradescope, its import would have {failure}"
                elif isinstance(value, FunctionType) and value.__globals__ is names:
                    self._read(value)
        names[FAILED] = self._import_failed
        self.changes.callback(names.pop, FAILED, None)

    def _read(self, function: FunctionType) -> None:
        """Treat the function's source as loading an upload would."""
        old, file = function.__code__, function.__code__.co_filename
        if hasattr(function, "__annotate__"):  # reading its signature would evaluate annotations
            self.changes.set(function, "__annotate__", None)
        with suppress(SyntaxError):
            for node in ast.parse("".join(linecache.getlines(file))).body:
                if not (isinstance(node, ast.FunctionDef) and node.name == old.co_name):
                    continue
                [(_, code)] = self.compiled([node], file)
                new = next(c for c in code.co_consts if getattr(c, "co_name", "") == node.name)
                if node.lineno < old.co_firstlineno and not is_stub(node):
                    self.bury(node.name, new, file, old.co_firstlineno)
                elif node.lineno == old.co_firstlineno:
                    self.changes.set(function, "__code__", new)
                    if is_stub(node):
                        self._stubs.append(function)
                    elif node.name in self._request.signatures:
                        self.note_absent_imports(node, file)

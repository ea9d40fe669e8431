"""Reads the statement on a line of the student's code: what it sets, and what it uses."""

import ast
import linecache
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Number
from types import FrameType
from typing import Any

import numpy as np

from checker import wording

MOST_VALUES = 7
LOOPS = (ast.For, ast.While)
GROWS = ("append", "appendleft", "insert", "extend")


@dataclass(eq=False)
class Statement:
    line: int
    code: str
    node: ast.stmt
    own: list[ast.expr]  # its expressions, without those of any block under it
    loop: ast.stmt | None  # the innermost one around it, or itself

    @cached_property
    def sets(self) -> dict[str, ast.expr]:
        """Each variable that it changes, with the expression that the change comes from."""
        node = self.node
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            grows = isinstance(call.func, ast.Attribute) and call.func.attr in GROWS and call.args
            return {_variable(call.func): call.args[-1]} if grows else {}
        if not isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) or not node.value:
            return {}
        found: dict[str, ast.expr] = {}
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            targets = getattr(target, "elts", [target])
            values = getattr(node.value, "elts", []) if isinstance(target, ast.Tuple) else []
            values = values if len(values) == len(targets) else [node.value] * len(targets)
            found |= dict(zip(map(_variable, targets), values, strict=True))
        return found

    @property
    def stores_an_entry(self) -> bool:
        return any(isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store) for n in self.own)

    @property
    def resets(self) -> bool:
        return "reset(" in self.code

    @property
    def leaves_loop(self) -> bool:
        """Whether it is an `if` with a `break` or a `return` under it."""
        exits = (ast.Break, ast.Return)
        return isinstance(self.node, ast.If) and any(
            isinstance(n, exits) for n in ast.walk(self.node)
        )

    def argument_of(self, method: str) -> ast.expr | None:
        calls = (n for each in self.own for n in ast.walk(each) if isinstance(n, ast.Call))
        return next(
            (c.args[0] for c in calls if getattr(c.func, "attr", "") == method and c.args), None
        )

    def values(self, frame: FrameType) -> str:
        """The numbers that it is about to use, such as "q[s, a] = 1.5, alpha = 0.2"."""
        found, variables = [], frame.f_locals
        for name, node in self._operands.items():
            with suppress(LookupError, TypeError, ValueError):
                value = _look_up(node, variables)
                is_row = isinstance(value, np.ndarray) and value.ndim == 1
                if isinstance(value, Number | np.bool_) or value is None or is_row:
                    found.append(f"{name} = {wording.value(value)}")
        return ", ".join(found[:MOST_VALUES])

    @cached_property
    def _operands(self) -> dict[str, ast.expr]:
        """The variables and entries that it reads, by their text."""
        parts = (n for each in self.own for n in ast.walk(each))
        nodes = [n for n in parts if isinstance(n, ast.Name | ast.Subscript)]
        nodes = [n for n in nodes if not any(n is getattr(other, "value", None) for other in nodes)]
        return {
            ast.unparse(node): node
            for node in sorted(nodes, key=lambda n: (n.lineno, n.col_offset))
            if isinstance(node.ctx, ast.Load) or isinstance(self.node, ast.AugAssign)
        }


def passed_on(expression: ast.expr | None) -> str | None:
    """The variable, if the expression is only that, or only converts it, as `int(action)` does."""
    while isinstance(expression, ast.Call) and len(expression.args) == 1:
        if not ast.unparse(expression.func).endswith(("int", "float", "list", "tuple", "array")):
            return None
        expression = expression.args[0]
    return expression.id if isinstance(expression, ast.Name) else None


def by_line(file: str) -> dict[int, Statement]:
    source = "".join(linecache.getlines(file))
    found: dict[int, Statement] = {}
    lines = source.split("\n")

    def visit(node: ast.AST, loop: ast.stmt | None) -> None:
        if isinstance(node, ast.stmt):
            loop = (
                node
                if isinstance(node, LOOPS)
                else None
                if isinstance(node, ast.FunctionDef)
                else loop
            )
            own = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
            end = max([node.lineno, *(each.end_lineno or 0 for each in own)])
            end = end if hasattr(node, "body") else node.end_lineno or end
            code = " ".join(text.strip() for text in lines[node.lineno - 1 : end])
            code = code.replace("( ", "(").replace(" )", ")")
            # Of several statements on one line, the first stands for them all.
            for line in range(node.lineno, end + 1):
                found.setdefault(line, Statement(node.lineno, code, node, own, loop))
        for child in ast.iter_child_nodes(node):
            visit(child, loop)

    with suppress(SyntaxError, RecursionError):  # a notebook's cell with magics
        visit(ast.parse(source), None)
    return found


def _variable(node: ast.AST) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute | ast.Starred):
        node = node.value
    return getattr(node, "id", "")


def _look_up(node: ast.expr, variables: Any) -> Any:
    """A variable, or an entry of an array. Nothing of the student's is called."""
    if isinstance(node, ast.Name):
        return variables[node.id]
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Tuple):
        return tuple(_look_up(item, variables) for item in node.elts)
    if (
        isinstance(node, ast.Subscript)
        and type(table := _look_up(node.value, variables)) is np.ndarray
    ):
        return table[_look_up(node.slice, variables)]
    raise LookupError

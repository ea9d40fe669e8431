"""Refuses a student zip that would give anything away."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from checker.rubric import FUNCTIONS
from taxikit import KIT, KitError
from taxikit.building import stubs
from taxikit.building.bundles import Files

PRIVATE_IMPORT = re.compile(r"^\s*(from|import)\s+(solution|autograder|taxikit)\b", re.MULTILINE)
DEFINITION = re.compile(rf"^\s*def ({'|'.join(FUNCTIONS)})\(", re.MULTILINE)
ARITHMETIC = re.compile(r"(alpha|gamma|step_size)\*|epsilon/|1-epsilon")
SHORTEST_SEED = 8  # digits; a shorter number turns up by chance
SHORTEST_PAIR = 60  # characters; shorter pairs of lines are common to any Gymnasium loop


def check(files: Files, seeds: list[int]) -> None:
    problems = list(_problems(files, seeds))
    if problems:
        raise KitError(
            "The student zip would leak, so nothing was written:\n  " + "\n  ".join(problems)
        )


def _problems(files: Files, seeds: list[int]) -> Iterator[str]:
    if files["agents.py"].decode() != stubs.current():
        yield "handout/agents.py is not the solution with its bodies stripped. Run `make stubs`."
    telling = list(_telling_code())
    for name, content in files.items():
        text = content.decode(errors="replace")
        squeezed = _squeeze(text)
        if name.endswith((".pyc", ".pyo")) or "__pycache__" in name:
            yield f"{name} is bytecode."
        if any(str(seed) in text for seed in seeds if len(str(seed)) >= SHORTEST_SEED):
            yield f"{name} holds a private seed."
        if PRIVATE_IMPORT.search(text):
            yield f"{name} imports private code."
        if name != "agents.py" and (match := DEFINITION.search(text)):
            yield f"{name} defines {match[1]}."
        if found := next((code for code in telling if code in squeezed), None):
            yield f"{name} holds code from the solution or an oracle: {found}"


def _telling_code() -> Iterator[str]:
    """Lines of the right and wrong rules that hold their arithmetic, and any two in a row."""
    for path in (stubs.SOLUTION, KIT / "autograder" / "diagnosis" / "rules.py"):
        source = path.read_text(encoding="utf-8-sig")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef):
                first = node.body[bool(ast.get_docstring(node))]
                body = source.splitlines()[first.lineno - 1 : node.end_lineno]
                lines = [_squeeze(line) for line in body if line.strip()]
                yield from filter(ARITHMETIC.search, lines)
                yield from (a + b for a, b in pairwise(lines) if len(a + b) >= SHORTEST_PAIR)


def _squeeze(text: str) -> str:
    return "".join(text.split())

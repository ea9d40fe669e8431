"""Refuses a student zip that would give anything away."""

import ast
import json
import re
from collections.abc import Iterator
from itertools import pairwise

from checker.paper import Paper
from solution import assembly
from taxikit import KitError
from taxikit.building.bundles import PRIVATE, Files
from taxikit.building.stubs import stubs

PRIVATE_IMPORT = re.compile(r"(?m)^\s*(lazy\s+)?(from|import)\s+(solution|autograder|taxikit)\b")
ARITHMETIC = re.compile(r"(alpha|gamma|step_size)\*|epsilon/|1-epsilon")
FORMULA = re.compile(r"\bFormula\(\w*TERMS|^(lazy )?from parts\.\w+\.mistakes", re.MULTILINE)
SHORTEST_SEED = 12  # digits; with fewer, the hidden seed could be found by trying them all
SHORTEST_PAIR = 60  # characters; shorter pairs of lines are common to any Gymnasium loop


def check(paper: Paper, files: Files, seeds: list[int]) -> None:
    problems = list(_problems(paper, files, seeds))
    if problems:
        raise KitError(
            "The student zip would leak, so nothing was written:\n  " + "\n  ".join(problems)
        )


def _problems(paper: Paper, files: Files, seeds: list[int]) -> Iterator[str]:
    handed_out = stubs(paper)
    if files["agents.py"].decode() != handed_out:
        yield "agents.py is not the solution with its bodies stripped."
    telling = list(_telling_code(assembly.solution(paper)))
    # The given parts may stand where the stubs do, and nowhere else.
    secret = sorted(set(telling) - set(_telling_code(handed_out)))
    definition = re.compile(rf"^\s*def ({'|'.join(paper.functions)})\(", re.MULTILINE)
    for name, content in files.items():
        text = content.decode(errors="replace")
        if name.endswith(".ipynb"):
            text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        holds_stubs, squeezed = name in ("agents.py", "assignment.ipynb"), _squeeze(text)
        if name.endswith((".pyc", ".pyo")) or "__pycache__" in name:
            yield f"{name} is bytecode."
        if PRIVATE.match(name) or FORMULA.search(text):
            yield f"{name} is for staff only, but a public file of a part imports it."
        if any(
            str(seed) in text or seed.to_bytes(8 + seed.bit_length() // 64 * 8, "big") in content
            for seed in seeds
        ):
            yield f"{name} holds a private seed."
        if PRIVATE_IMPORT.search(text):
            yield f"{name} imports private code."
        if not holds_stubs and (match := definition.search(text)):
            yield f"{name} defines {match[1]}."
        if found := next(
            (code for code in (secret if holds_stubs else telling) if code in squeezed), None
        ):
            yield f"{name} holds code from the solution: {found}"


def _telling_code(source: str) -> Iterator[str]:
    """The functions' lines that hold their arithmetic, and any two lines in a row."""
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef):
            body = source.splitlines()[node.body[1].lineno - 1 : node.end_lineno]
            lines = [_squeeze(line) for line in body if line.strip()]
            yield from filter(ARITHMETIC.search, lines)
            yield from (a + b for a, b in pairwise(lines) if len(a + b) >= SHORTEST_PAIR)


def _squeeze(text: str) -> str:
    return "".join(text.split())

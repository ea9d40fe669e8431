"""Makes the students' agents.py from the solution. `make stubs` runs this."""

import ast

from checker.rubric import FUNCTIONS
from taxikit import KIT, KitError

SOLUTION = KIT / "solution" / "agents.py"
STUBS = KIT / "handout" / "agents.py"


def strip(solution: str) -> str:
    """Keep each function's signature and docstring, and drop its body."""
    lines = solution.splitlines(keepends=True)
    for node in reversed(ast.parse(solution).body):
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        if node.name not in FUNCTIONS or not ast.get_docstring(node):
            raise KitError(
                f"{node.name} in solution/agents.py cannot become a stub. That file holds only "
                "the rubric's functions, each with a docstring."
            )
        lines[node.body[0].end_lineno : node.end_lineno] = ["    raise NotImplementedError\n"]
    return "".join(lines)


def current() -> str:
    return strip(SOLUTION.read_text(encoding="utf-8-sig"))


if __name__ == "__main__":
    STUBS.write_text(current(), encoding="utf-8", newline="\n")

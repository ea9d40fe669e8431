"""Reads an upload's code without running it, to show it in the report."""

import re

from autograder.upload import Upload
from checker.running.sources import Listing, listing


def code_of(found: Upload) -> dict[str, Listing]:
    """The graded file, then the student's modules that it imports."""
    code, paths = {}, [found.chosen]
    for path in paths:
        code[path.as_posix()] = listed = listing(found.root / path)
        words = set(
            re.findall(r"\w+", " ".join(re.findall(r"(?:from|import|%run) .*", listed.text)))
        )
        modules = (file for file in found.files if file.suffix == ".py" and file.stem in words)
        paths += [
            file for file in modules if file not in paths and found.chosen.parent in file.parents
        ]
    return code


def line_of(code: dict[str, Listing], file: str | None, line: int | None) -> tuple[str, int] | None:
    """Where a fault is, in what `code_of` gave."""
    for name, listed in code.items():
        if file and line and f"/{name}".endswith(f"/{file.partition(', cell ')[0]}"):
            return name, listed.line(file.rpartition("/")[2], line) or line
    return None


def definition_of(code: dict[str, Listing], function: str | None) -> tuple[str, int] | None:
    """The last one counts, as in Python."""
    for name, (text, _) in code.items():
        if (start := f"\n{text}".rfind(f"\ndef {function}(")) >= 0:
            return name, text.count("\n", 0, start) + 1
    return None

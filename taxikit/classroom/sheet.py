"""Writes grades.csv."""

import csv
import re
from pathlib import Path

from checker.rubric import PARTS
from taxikit.classroom.marks import Marks

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def write(marks: list[Marks], path: Path) -> None:
    # The byte-order mark makes Excel read the names as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        sheet = csv.writer(file)
        parts = [f"part {part}" for part in PARTS]
        sheet.writerow(["name", "id", "email", *parts, "total", "submission", "note"])
        for each in marks:
            points = [*(each.by_part[part] for part in PARTS), each.total]
            cells = ["" if each.total is None else f"{value:g}" for value in points]
            for person in each.people:
                sheet.writerow(map(_as_text, [*person, *cells, each.key, each.note]))


def holds_a_class(path: Path) -> bool:
    if not path.exists():
        return False
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return len({row.get("submission") for row in csv.DictReader(file)}) > 1


def _as_text(cell: str) -> str:
    # Where the list separator is a semicolon, Excel starts a new cell after each one.
    pieces = cell.split(";")
    return ";".join(f"'{piece}" if FORMULA.match(piece) else piece for piece in pieces)

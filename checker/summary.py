"""The end of a local run: what is wrong, root causes first, and then the points."""

import textwrap
from collections.abc import Iterator

from checker.exam import Exam
from checker.rubric import CHECKS, PARTS, Check
from checker.verdict import Verdict

LINE_WIDTH = 100
BEYOND = (
    "Gradescope runs these checks again, on other cases and seeds, with only the packages in "
    "requirements.txt. It also judges what is waiting here, by lending your code a right helper, "
    "and it can explain more mistakes."
)


def summary(exam: Exam, width: int) -> Iterator[str]:
    # The rubric lists each helper before the functions that call it.
    verdicts = {check: exam.verdicts[check] for check in CHECKS if check in exam.verdicts}
    yield ""
    for note in exam.notes():
        yield from [*wrap(note, width), ""]
    told = set()
    for check, verdict in verdicts.items():
        if not verdict.passed and not verdict.brief and verdict.text not in told:
            yield from [f"{check.number} {check.title}", *wrap(verdict.text, width, "  "), ""]
        elif not (verdict.passed or verdict.waiting or verdict.text in told or _skipped(verdict)):
            yield from wrap(verdict.text, width)
        told.add(verdict.text)

    yield ""
    for part, title in PARTS.items():
        checks = [check for check in verdicts if check.part == part]
        if checks:
            yield f"Part {part}: {title}"
            yield from (_row(check, verdicts[check], exam.paper.points(check)) for check in checks)
    earned = sum(exam.paper.points(check) for check, verdict in verdicts.items() if verdict.passed)
    tried, most = (sum(map(exam.paper.points, checks)) for checks in (verdicts, CHECKS))
    rest = f" (checks worth {most - tried:g} more were not run)" if tried < most else ""
    yield from [f"Total: {earned:g}/{tried:g}{rest}", "", *wrap(BEYOND, width)]


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    return [
        textwrap.fill(
            line, min(width, LINE_WIDTH), initial_indent=indent, subsequent_indent=indent + "  "
        )
        for line in text.splitlines()
    ]


def _skipped(verdict: Verdict) -> bool:
    return verdict.text.startswith("Not run") and verdict.mistake is None


def _row(check: Check, verdict: Verdict, points: float) -> str:
    score = f"{points * verdict.passed:g}/{points:g}"
    status = "ok" if verdict.passed else "not run" if _skipped(verdict) else "FAILED"
    if verdict.waiting:
        status = verdict.text
    elif verdict.text.endswith("is not written yet."):
        status = "not written"
    return f"  {check.number} {check.title:<48} {score:>5}  {status}"

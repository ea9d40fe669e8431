"""The end of a local run: what is wrong, root causes first, and then the points."""

import textwrap
from collections.abc import Iterator

from checker.exam import Exam
from checker.rubric import CHECKS, PARTS, Check, checks_of
from checker.verdict import Verdict

LINE_WIDTH = 100
PRINTS = "To see what your code prints, add -s."
WAITING = "A check that is waiting earns its points on Gradescope, if its own function is right."
BEYOND = (
    "Gradescope repeats these checks on other cases and seeds, with only the packages in "
    "requirements.txt, and can explain more mistakes."
)


def summary(exam: Exam, chosen: list[Check], width: int) -> Iterator[str]:
    verdicts = {check: exam.verdicts[check] for check in chosen if check in exam.verdicts}
    statuses = {verdict.status for verdict in verdicts.values()}
    yield ""
    for note in exam.notes():
        yield from [*wrap(note, width), ""]
    yield from _problems(exam, verdicts, width)

    for part, title in PARTS.items():
        checks = [check for check in verdicts if check.part == part]
        if checks:
            yield f"Part {part}: {title}"
            yield from (_row(check, verdicts[check], exam.paper.points(check)) for check in checks)
    earned = sum(exam.paper.points(check) for check, verdict in verdicts.items() if verdict.passed)
    tried, most = (sum(map(exam.paper.points, checks)) for checks in (verdicts, CHECKS))
    rest = f" (checks worth {most - tried:g} more were not run)" if tried < most else ""
    yield from [f"Total: {earned:g}/{tried:g}{rest}", ""]
    for advice, status in ((PRINTS, "failed"), (WAITING, "waiting")):
        if status in statuses:
            yield from wrap(advice, width)
    yield from wrap(BEYOND, width)


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    width = min(width, LINE_WIDTH)
    return [
        textwrap.fill(line, width, initial_indent=indent, subsequent_indent=indent + "  ")
        for line in text.splitlines()
    ]


def _problems(exam: Exam, verdicts: dict[Check, Verdict], width: int) -> Iterator[str]:
    """Each distinct problem, with those of the helpers that the chosen checks are waiting on."""
    wanted = set(verdicts)
    for check in reversed(CHECKS):
        if check in wanted and (verdict := exam.verdicts[check]).status == "waiting":
            wanted |= set(checks_of(verdict.text.split()[-1]).values()) & exam.verdicts.keys()
    told = set()
    # The rubric lists each helper before the functions that call it.
    for check in filter(wanted.__contains__, CHECKS):
        status, text, *_ = exam.verdicts[check]
        if status == "failed" and text not in told:
            yield from [f"{check.number} {check.title}", *wrap(text, width, "  "), ""]
        elif status in ("not written", "unusable") and text not in told:
            yield from wrap(text, width)
        told.add(text)
    yield ""


def _row(check: Check, verdict: Verdict, points: float) -> str:
    score = f"{points * verdict.passed:g}/{points:g}"
    words = {"passed": "ok", "failed": "FAILED", "unusable": "FAILED", "waiting": verdict.text}
    status = words.get(verdict.status, verdict.status)
    return f"  {check.number} {check.title:<52} {score:>5}  {status}"

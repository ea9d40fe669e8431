"""In which order the checks are judged, and by which of the two workers."""

import traceback
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from checker.exam import Exam
from checker.messages import Student
from checker.paper import Paper
from checker.parts import Check
from checker.verdict import Verdict

UNCAPPED_STEPS = 10**6  # a guess at the length of a run that has no cap


def reach_verdicts(exam: Exam, second: Student) -> None:
    """Slow checks go last, so that they cannot starve the others of time.

    The second worker takes about half of the Taxi runs. Which ones never depends on the clock, so
    code with a random generator of its own still always gets one score.
    """
    checks = [check for check in exam.paper.checks if not check.last]
    exact, loop, taxi = ([c for c in checks if c.kind == k] for k in ("exact", "loop", "taxi"))
    runs = _longest_first(exam.paper, taxi)
    judge(exam, [check for check in exact if not check.judge])
    # A check with a judge of its own is slower. While all is well, it waits for the runs to start.
    if not _all_is_well(exam):
        judge(exam, exact)
    judge(exam, [check for check in loop if runs and check.function == runs[0].function])
    # In right code the longest run outweighs the next two. Wrong code is slow in any of them.
    turns = (0, 3) if _all_is_well(exam) else (0, 2)
    beside = [check for turn, check in enumerate(runs) if turn % 4 in turns]
    with ThreadPoolExecutor(1) as pool:
        with exam.deciding:
            lane = pool.submit(judge, exam, beside, second)
            judge(exam, [*exact, *_choosers(exam.paper), *loop])
        judge(exam, [check for check in taxi if check not in beside])
        lane.result()


def judge(exam: Exam, checks: Iterable[Check], student: Student | None = None) -> None:
    for check in checks:
        try:
            exam.verdict(check, student)
        except Exception:
            exam.verdicts[check] = Verdict("fault", traceback.format_exc())


def _all_is_well(exam: Exam) -> bool:
    return all(verdict.passed for verdict in exam.verdicts.values())


def _longest_first(paper: Paper, taxi: list[Check]) -> list[Check]:
    runs = paper.settings.taxi
    return sorted(
        (check for check in taxi if check.function in runs),
        key=lambda check: -(runs[check.function].steps or UNCAPPED_STEPS),
    )


def _choosers(paper: Paper) -> list[Check]:
    """The checks of the helpers that choose actions. A Taxi run asks for them, even if given."""
    helpers = (name for part in paper.parts if part.loop for name in part.loop.actor.helpers)
    return [check for name in helpers for check in paper.checks_of(name).values()]

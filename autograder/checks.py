"""The scored tests, as gradescope-utils sees them. See docs/extending.md to add one."""

import unittest
from collections.abc import Callable
from typing import Any

from gradescope_utils.autograder_utils.decorators import number, tags, visibility, weight

from checker import crashes
from checker.cases import Case, Outcome, outcome_of
from checker.exam import Exam
from checker.messages import Failure
from checker.paper import Paper
from checker.rubric import CHECKS, Check, checks_of
from checker.verdict import Verdict

# It runs beside the other checks, in a worker of its own, and is the last to be waited for.
LONGEST = checks_of("mc_control")["taxi"]


class Checks(unittest.TestCase):
    """Each check in the rubric becomes a method of this class. Write your own below `call`."""

    exam: Callable[[], Exam]
    mistake: str | None = None

    def require(self, verdict: Verdict) -> None:
        self.mistake = verdict.mistake
        if not verdict.passed:
            self.fail(verdict.text)
        print(verdict.text, end="")

    def call(self, function: str, **arguments: Any) -> Outcome:
        """Run one of the student's single-step functions in the worker, and say what it did."""
        case = Case(**arguments)
        [answer] = self.exam().proctor.answers(function, [case])
        if isinstance(answer, Failure):
            self.fail(crashes.verdict_for(function, answer).text)
        return outcome_of(case, answer)


def build_suite(paper: Paper, exam: Callable[[], Exam]) -> unittest.TestSuite:
    methods: dict[str, Any] = {"exam": staticmethod(exam)}
    # Tests run in order of name. Loops go first, as they can overturn a helper's pass, and Taxi
    # goes last, so that a slow run cannot starve the others of time.
    order = ("loop", "exact", "taxi")
    in_order = sorted(CHECKS, key=lambda check: (order.index(check.kind), check == LONGEST))
    for place, check in enumerate(in_order):
        methods[f"test_~{place:03}"] = _method(check, paper)
    return unittest.defaultTestLoader.loadTestsFromTestCase(type("Checks", (Checks,), methods))


def _method(check: Check, paper: Paper) -> Any:
    @number(check.number)  # type: ignore[untyped-decorator]
    @weight(paper.points(check))  # type: ignore[untyped-decorator]
    @tags(check.function, check.kind)  # type: ignore[untyped-decorator]
    @visibility(getattr(paper.settings.visibility, check.kind))  # type: ignore[untyped-decorator]
    def test(self: Checks) -> None:
        self.require(self.exam().verdict(check))

    test.__doc__ = check.title
    return test

"""The little that the grade sheet and the report keep of each submission's results."""

import textwrap
from collections import defaultdict
from typing import NamedTuple

from autograder.results import Results
from checker.exam import SEE_WRITEUP
from checker.rubric import PARTS
from checker.verdict import NOT_RUN
from taxikit.classroom.submissions import Person, Submission

NOTE_LENGTH = 200


class Marks(NamedTuple):
    key: str
    people: list[Person]
    by_part: dict[int, float]
    total: float | None  # None where the grader failed, since 0 would be a wrong grade
    passed: list[bool]  # for each test, in the rubric's order
    mistakes: dict[str, set[str]]  # the functions in which each was named
    hints: dict[str, str]  # what the student was told of each
    note: str  # why nothing could be graded, if so

    @classmethod
    def of(cls, submission: Submission, results: Results) -> "Marks":
        by_part: dict[int, float] = defaultdict(float)
        mistakes, hints = defaultdict(set), {}
        for test in results["tests"]:
            by_part[part_of(test)] += test["score"]
            if mistake := test["extra_data"]["mistake"]:
                mistakes[mistake].add(test["extra_data"]["function"])
                # A hint is the last line of feedback, but for the pointer to the write-up.
                hints[mistake] = test["output"].split(f"\n{SEE_WRITEUP}")[0].split("\n")[-1]
        total = None if results["extra_data"]["grader_fault"] else results["score"]
        passed = [test["status"] == "passed" for test in results["tests"]]
        note = "not graded: the grader failed" if total is None else ""
        if all(test["output"].startswith(NOT_RUN) for test in results["tests"]):
            note = textwrap.shorten(results["output"], NOTE_LENGTH, placeholder="...")
        return cls(submission.key, submission.people, by_part, total, passed, mistakes, hints, note)


def part_of(test: Results) -> int:
    """The part that a test's number puts it in, or 0."""
    part = test.get("number", "").partition(".")[0]
    return int(part) if part.isdigit() and int(part) in PARTS else 0

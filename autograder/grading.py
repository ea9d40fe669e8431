"""Grades one upload."""

import time
from contextlib import closing
from functools import partial
from pathlib import Path

from autograder import schedule, upload
from autograder.isolation.remote import RemoteStudent, Terms
from autograder.key import SolutionKey
from autograder.results import Results, report
from checker.exam import Exam
from checker.key import Key
from checker.messages import Failure, Reply, Request, Responder
from checker.paper import Paper
from solution import load_rules

SOLUTION = Path(__file__).parents[1] / "solution" / "agents.py"


class NoStudent:
    """Stands for an upload that holds nothing to run."""

    def __init__(self, reason: str) -> None:
        self._failure = Failure("unusable", reason)

    def load(self) -> Failure:
        return self._failure

    def ask(self, request: Request, respond: Responder) -> Reply:
        return self._failure


def grade(paper: Paper, path: Path, terms: Terms) -> Results:
    started = time.monotonic()
    try:
        found = upload.find(path, paper.settings.limits, paper.written)
    except upload.BadUpload as problem:
        return refusal(paper, str(problem))
    with closing(RemoteStudent(found, terms)) as student:
        exam = Exam(
            paper, student, SolutionKey(paper, load_rules(SOLUTION.read_text(encoding="utf-8")))
        )
        with closing(student.twin()) as twin:
            schedule.reach_verdicts(exam, twin)
        exam.point_at_lines()
        notes, finish = [found.note(), *exam.notes()], partial(schedule.judge, exam, paper.checks)
        results = report(paper, exam.verdicts, lambda: exam, notes, finish)
    return results | {"execution_time": round(time.monotonic() - started, 2)}


def refusal(paper: Paper, reason: str) -> Results:
    exam = Exam(paper, NoStudent(reason), Key({}))
    schedule.judge(exam, paper.checks)
    return report(paper, exam.verdicts, lambda: exam, exam.notes())

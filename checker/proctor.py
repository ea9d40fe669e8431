"""Puts requests to a submission, and checks that each reply answers the one that was put."""

from typing import NamedTuple, TypeVar

from checker.audit.replay import Update
from checker.audit.steps import Inconsistent
from checker.audit.taxi import Goal, TaxiAudit
from checker.cases import Answer, Case
from checker.key import Key
from checker.messages import (
    Answers,
    Calls,
    Done,
    Drawn,
    Draws,
    Failure,
    HelperCall,
    Play,
    Proceed,
    Query,
    Record,
    Response,
    Stretch,
    Student,
    Train,
)
from checker.paper import Paper, derive
from checker.rubric import LOOPS

R = TypeVar("R")
StandIns = tuple[str, ...]


class Proctor(NamedTuple):
    paper: Paper
    student: Student
    key: Key

    def answers(
        self, function: str, cases: list[Case], stand_ins: StandIns = ()
    ) -> list[Answer | Failure]:
        """The function's answers, which end early only at a Failure."""
        reply = self._ask(Calls(function, self._seed(function), list(stand_ins), cases), Answers)
        if isinstance(reply, Failure):
            return [reply]
        answers = reply.answers
        stopped = 0 < len(answers) < len(cases) and isinstance(answers[-1], Failure)
        if len(answers) != len(cases) and not stopped:
            raise Inconsistent
        return answers

    def draw(self, case: Case, count: int, stand_ins: StandIns = ()) -> dict[int, int] | Failure:
        seed = self._seed(case.q_values, case.epsilon, count)
        reply = self._ask(Draws("epsilon_greedy", seed, list(stand_ins), case, count), Drawn)
        if isinstance(reply, Failure):
            return reply
        if sum(reply.counts.values()) != count:
            raise Inconsistent
        return reply.counts

    def play(self, loop: str, stand_ins: StandIns) -> list[Record] | Failure:
        """A record of each lesson, up to the first in which the loop had to be stopped."""
        records = []
        for number, lesson in enumerate(self.paper.lessons[loop]):
            record = self._ask(
                Play(loop, self._seed(loop, number), list(stand_ins), lesson), Record
            )
            if isinstance(record, Failure):
                return record
            records.append(record)
            if isinstance(record.totals, Failure) and record.totals.kind not in ("error", "result"):
                return records if record.totals.kind == "stopped" else record.totals
        return records

    def train(self, loop: str, goal: Goal, attempt: int) -> tuple[TaxiAudit, Done | Failure]:
        audit = TaxiAudit(goal, self.update(loop))
        job = Train(loop, self._seed(loop, "taxi", attempt), [], goal.lesson)
        return audit, self._ask(job, Done, audit)

    def update(self, loop: str) -> Update:
        return Update(self.key.rules[LOOPS[loop]], self.paper.signatures[LOOPS[loop]])

    def _seed(self, *labels: object) -> int:
        return derive(self.paper.seed, *labels)

    def _ask(
        self, job: Calls | Draws | Play | Train, expected: type[R], audit: TaxiAudit | None = None
    ) -> R | Failure:
        def respond(query: Query) -> Response:
            if isinstance(query, HelperCall) and query.function in job.stand_ins:
                return self.key.stand_in(query)
            if isinstance(query, Stretch) and audit:
                audit.take(query)
                return Proceed(not audit.over)
            if isinstance(query, HelperCall | Stretch):
                raise Inconsistent
            return Proceed()

        reply = self.student.ask(job, respond)
        if not isinstance(reply, expected | Failure):
            raise Inconsistent
        return reply

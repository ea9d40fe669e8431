"""Puts requests to a submission, and checks that each reply answers the one that was put."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from checker.audit.steps import Inconsistent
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
    Reached,
    Record,
    Response,
    Setup,
    Stretch,
    Student,
    Train,
)
from checker.paper import Paper, derive


class Proctor(NamedTuple):
    paper: Paper
    student: Student
    key: Key
    stand_ins: dict[str, bool] = {}  # as in Job
    on_call: Callable[[str], None] = lambda helper: None  # told of each call to a stand-in

    def answers(self, function: str, cases: list[Case]) -> list[Answer | Failure]:
        """The function's answers, which end early only at a Failure."""
        reply = self.ask(Calls(function, self.seed(function), self.stand_ins, cases), Answers)
        if isinstance(reply, Failure):
            return [reply]
        answers = reply.answers
        stopped = 0 < len(answers) < len(cases) and isinstance(answers[-1], Failure)
        if len(answers) != len(cases) and not stopped:
            raise Inconsistent
        return answers

    def draw(self, function: str, case: Case, count: int) -> list[int] | Failure:
        job = Draws(function, self.seed(case, count), self.stand_ins, case, count)
        reply = self.ask(job, Drawn)
        if isinstance(reply, Failure):
            return reply
        if len(reply.actions) != count:
            raise Inconsistent
        return reply.actions

    def play(self, loop: str, probe: int) -> Record | Failure:
        setup = self.paper.probes[loop][probe]
        return self.ask(Play(loop, self.seed(loop, probe), self.stand_ins, setup), Record)

    def train(
        self, loop: str, setup: Setup, seed: int, take: Callable[[Stretch], bool]
    ) -> Done | Failure:
        """`take` is given each stretch of the run, and says whether to go on."""
        job = Train(loop, seed, {}, setup)
        return self.ask(job, Done, {Stretch: lambda stretch: Proceed(take(stretch))})

    def seed(self, *labels: object) -> int:
        return derive(self.paper.seed, *labels)

    def ask[R](
        self,
        job: Any,
        expected: type[R],
        handlers: dict[type, Callable[[Any], Response]] | None = None,
    ) -> R | Failure:
        calls = count()  # with the job's seed, it makes a stand-in draw the same in a rerun

        def respond(query: Query) -> Response:
            if isinstance(query, HelperCall) and query.function in job.stand_ins:
                self.on_call(query.function)
                return self.key.stand_in(query, [job.seed, 2, next(calls)])
            if handlers and type(query) in handlers:
                return handlers[type(query)](query)
            if isinstance(query, Reached):
                return Proceed()
            raise Inconsistent

        reply = self.student.ask(job, respond)
        if not isinstance(reply, expected | Failure):
            raise Inconsistent
        return reply

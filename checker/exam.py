"""Puts the paper's questions to a submission, and keeps one mistake from costing twice."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from checker import crashes, draws, exact
from checker.audit import loops
from checker.audit.evidence import Evidence
from checker.audit.replay import Update
from checker.audit.run import Run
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
from checker.rubric import LOOPS, Check, checks_of, helpers_of
from checker.verdict import GraderFault, Verdict, failed

R = TypeVar("R")
StandIns = tuple[str, ...]

INCONSISTENT = (
    "What your code reported is not something that a real run could give, so it earns nothing. "
    "Use env only through reset and step, and leave the grader's own objects alone."
)


class Exam:
    def __init__(self, paper: Paper, student: Student, key: Key) -> None:
        self.paper = paper
        self.student = student
        self.key = key
        self.loaded = student.load()
        if isinstance(self.loaded, Failure) and self.loaded.kind == "fault":
            raise GraderFault(self.loaded.message)
        self.verdicts: dict[Check, Verdict] = {}
        self._helped: dict[Check, StandIns] = {}
        self._answers: dict[tuple[str, StandIns], list[Answer | Failure]] = {}
        self._evidence: dict[tuple[str, StandIns], Evidence | Failure] = {}

    def notes(self) -> list[str]:
        """What the student should know about the file as a whole."""
        if isinstance(self.loaded, Failure):
            return [self.loaded.message]
        return [crashes.note_on(cut) for cut in self.loaded.cut_lines[:5]]

    def verdict(self, check: Check) -> Verdict:
        if check not in self.verdicts:
            if check.kind == "taxi":
                verdict = self.taxi_verdict(check, self.student)
            else:
                verdict = _with_section(check, self._with_help_if_needed(check))
            self.verdicts[check] = verdict
        return self.verdicts[check]

    def answers(
        self, function: str, cases: list[Case], stand_ins: StandIns = ()
    ) -> list[Answer | Failure]:
        """The function's answers, which end early only at a Failure."""
        job = Calls(function, derive(self.paper.seed, function), list(stand_ins), cases)
        reply = self._ask(self.student, job, Answers)
        if isinstance(reply, Failure):
            return [reply]
        answers = reply.answers
        complete = len(answers) == len(cases)
        if not complete and not (
            0 < len(answers) < len(cases) and isinstance(answers[-1], Failure)
        ):
            raise Inconsistent
        return answers

    def taxi_blocker(self, check: Check) -> Verdict | None:
        """Why there is no point in running this Taxi check, if there is none."""
        steps = checks_of(check.function)["steps"]
        verdict = self.verdict(steps)
        if verdict.brief and not verdict.passed:
            return verdict
        if not verdict.passed:
            text = f"Not run: {check.function} must pass check {steps.number} first."
            return Verdict(False, text, brief=True)
        for cut in [] if isinstance(self.loaded, Failure) else self.loaded.cut_lines:
            if crashes.name_of(cut.failure) == crashes.IMPORTS_GYM:
                fact = f"Not run: {cut.place} (`{cut.frame.code}`) crashes."
                return failed(fact, name=crashes.IMPORTS_GYM)._replace(brief=True)
        return None

    def taxi_verdict(self, check: Check, student: Student) -> Verdict:
        """Once taxi_blocker has been called, this may run in a thread, on a second student."""
        return self.taxi_blocker(check) or _with_section(
            check, _consistent(lambda: self._train(check.function, student))
        )

    def taxi_attempt(
        self, loop: str, goal: Goal, attempt: int, student: Student
    ) -> tuple[TaxiAudit, Done | Failure]:
        audit = TaxiAudit(goal, self._update(loop))
        job = Train(loop, derive(self.paper.seed, loop, "taxi", attempt), [], goal.lesson)
        return audit, self._ask(student, job, Done, audit)

    def _with_help_if_needed(self, check: Check) -> Verdict:
        if isinstance(self.loaded, Failure):
            return Verdict(False, "Not run: see the message at the top.", brief=True)
        verdict = _consistent(lambda: self._judge(check, ()))
        if verdict.passed or verdict.waiting or verdict.text == _unwritten(check.function):
            return verdict
        wrong = tuple(helper for helper in helpers_of(check.function) if not self._passed(helper))
        if not wrong:
            return verdict
        self._helped[check] = wrong
        verdict = _consistent(lambda: self._judge(check, wrong))
        if verdict.passed:
            return verdict._replace(text="Right, once the functions that it calls are right.")
        return verdict

    def _passed(self, function: str) -> bool:
        return all(self.verdict(check).passed for check in checks_of(function).values())

    def _judge(self, check: Check, stand_ins: StandIns) -> Verdict:
        function = check.function
        if check.kind == "loop":
            return self._judge_loop(check, stand_ins)
        question = self.paper.questions[function]
        if check.aspect == "distribution":
            return draws.judge(question, partial(self._draw, stand_ins), self.key)
        if (function, stand_ins) not in self._answers:
            self._answers[function, stand_ins] = self.answers(function, question.cases, stand_ins)
        answers = self._answers[function, stand_ins]
        return exact.judge(function, check.aspect, question, answers, self.key)

    def _draw(self, stand_ins: StandIns, case: Case, count: int) -> dict[int, int] | Failure:
        seed = derive(self.paper.seed, case.q_values, case.epsilon, count)
        reply = self._ask(
            self.student, Draws(draws.FUNCTION, seed, list(stand_ins), case, count), Drawn
        )
        if isinstance(reply, Drawn) and sum(reply.counts.values()) != count:
            raise Inconsistent
        return reply.counts if isinstance(reply, Drawn) else reply

    def _judge_loop(self, check: Check, stand_ins: StandIns) -> Verdict:
        loop = check.function
        if (loop, stand_ins) not in self._evidence:
            self._evidence[loop, stand_ins] = self._play(loop, stand_ins)
        evidence = self._evidence[loop, stand_ins]
        if isinstance(evidence, Failure):
            return crashes.verdict_for(loop, evidence)
        judge = loops.judge_steps if check.aspect == "steps" else loops.judge_totals
        return judge(loop, evidence, self.key)

    def _play(self, loop: str, stand_ins: StandIns) -> Evidence | Failure:
        lessons = self.paper.lessons[loop]
        records = []
        for number, lesson in enumerate(lessons):
            job = Play(loop, derive(self.paper.seed, loop, number), list(stand_ins), lesson)
            record = self._ask(self.student, job, Record)
            if isinstance(record, Failure):
                return record
            records.append(record)
            if isinstance(failure := record.totals, Failure):
                if failure.kind not in ("error", "result", "stopped"):
                    return failure
                if failure.kind == "stopped":
                    break
        rules = [LOOPS[loop], *(["epsilon_greedy_probs"] if lessons[0].epsilons else [])]
        for rule in rules:
            if self.key.borrowed and not self._passed(rule):
                return Failure("waiting", rule)
        runs = [Run(*pair, self._update(loop)) for pair in zip(lessons, records, strict=False)]
        return Evidence(runs, self.key.rules[rules[1]] if lessons[0].epsilons else None)

    def _update(self, loop: str) -> Update:
        return Update(self.key.rules[LOOPS[loop]], self.paper.signatures[LOOPS[loop]])

    def _train(self, loop: str, student: Student) -> Verdict:
        goal = Goal(self.paper.settings.taxi[loop])
        wrong = self._helped.get(checks_of(loop)["steps"])
        advice = "Fix the functions that it calls first: here it runs on your own." if wrong else ""
        # Further attempts are there to spare right code from bad luck.
        attempts = 1 if wrong else self.paper.settings.limits.taxi_attempts
        for attempt in range(attempts):
            audit, reply = self.taxi_attempt(loop, goal, attempt, student)
            after = f"After {audit.episodes:,} episodes on Taxi:"
            if audit.reached:
                return Verdict(True, f"{after}\n{goal.describe(audit.table)}")
            if isinstance(reply, Failure) and not audit.fault:
                return crashes.verdict_for(loop, reply, "On Taxi:")
            if audit.fault:
                break
        return failed(after, audit.fault or "", goal.describe(audit.students_table), advice)

    def _ask(
        self,
        student: Student,
        job: Calls | Draws | Play | Train,
        expected: type[R],
        audit: TaxiAudit | None = None,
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

        reply = student.ask(job, respond)
        if not isinstance(reply, expected | Failure):
            raise Inconsistent
        return reply


def _consistent(judge: Callable[[], Verdict]) -> Verdict:
    try:
        return judge()
    except Inconsistent:
        return Verdict(False, INCONSISTENT, brief=True)


def _unwritten(function: str) -> str:
    return crashes.verdict_for(function, Failure("unwritten", function)).text


def _with_section(check: Check, verdict: Verdict) -> Verdict:
    if verdict.passed or verdict.brief:
        return verdict
    return verdict._replace(text=f"{verdict.text}\nSee write-up §{check.part}.")

"""Reaches a verdict on each check, and keeps one mistake from costing twice."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any

from checker import crashes, exact
from checker.audit import loops, taxi
from checker.audit.replay import Update
from checker.audit.steps import Inconsistent
from checker.cases import Answer, Case, Rule
from checker.key import Key
from checker.messages import Failure, Line, Rerun, Student, Traced
from checker.paper import Paper, Question
from checker.parts import Check, Function, Loop
from checker.proctor import Proctor
from checker.slips import Formula
from checker.verdict import Fault, GraderFault, Name, Spot, Verdict, Waiting, not_run

MOST_NOTES = 5
INCONSISTENT = (
    "What your code reported is not something that a real run could give, so it earns nothing. "
    "Use env only through reset and step, and leave the grader's own objects alone."
)


class Exam:
    def __init__(self, paper: Paper, student: Student, key: Key) -> None:
        self.paper = paper
        self.key = key
        self.proctor = Proctor(paper, student, key)
        self.loaded = student.load()
        if isinstance(self.loaded, Failure) and self.loaded.kind == "fault":
            raise GraderFault(self.loaded.message)
        self.verdicts: dict[Check, Verdict] = {}
        self.attempts: dict[Check, Attempt] = {}  # the one that each verdict came from
        self.replies: dict[object, tuple[Any, list[str]]] = {}  # see Attempt.once
        # While one thread holds this, another waits for any verdict that a Taxi run depends on.
        self.deciding = RLock()

    def notes(self) -> list[str]:
        """What the student should know about the file as a whole."""
        if isinstance(self.loaded, Failure):
            return [self.loaded.message]
        return [crashes.note_on(cut) for cut in self.loaded.cut_lines[:MOST_NOTES]]

    def verdict(self, check: Check, student: Student | None = None) -> Verdict:
        """Judging a loop can overturn a helper's pass, so reach all verdicts before you report any.

        A Taxi check may run on a second student, in another thread.
        """
        if check in self.verdicts:
            return self.verdicts[check]
        if isinstance(self.loaded, Failure):
            self.verdicts[check] = not_run("see the message at the top.")
        elif check.kind == "taxi":
            self._settle(self.attempt(check, student))
        else:
            with self.deciding:
                if check not in self.verdicts:
                    self._settle(self._with_help(self.attempt(check)))
        return self.verdicts[check]

    def attempt(self, check: Check, student: Student | None = None) -> "Attempt":
        proctor = self.proctor._replace(student=student or self.proctor.student)
        return Attempt(
            self, check, proctor, self.paper.questions.get(check.function, Question([], []))
        )

    def point_at_lines(self) -> None:
        """Add the student's own line to each fault so far. It runs their code, so do it last."""
        for check, verdict in self.verdicts.items():
            faults = [
                fault._replace(line=self.rerun(check, fault).blamed)
                if fault.spot and not fault.line and not verdict.stopped
                else fault
                for fault in verdict.faults
            ]
            self.verdicts[check] = verdict._replace(faults=faults)

    def rerun(self, check: Check, fault: Fault, debug: bool = False) -> Traced:
        proctor, spot, function = self.attempts[check].proctor, fault.spot, check.function
        assert spot
        setup = self.paper.probes[function][spot.probe] if spot.case is None else None
        job = Rerun(
            function, proctor.seed(function, spot.probe), proctor.stand_ins, spot, setup, debug
        )
        with suppress(Inconsistent, GraderFault):
            if isinstance(traced := proctor.ask(job, Traced), Traced):
                return traced
        return Traced(None, [])

    def passed(self, function: str) -> bool:
        with self.deciding:
            return all(verdict.passed for verdict in self._verdicts_on(function))

    def _verdicts_on(self, function: str) -> list[Verdict]:
        return [self.verdict(check) for check in self.paper.checks_of(function).values()]

    def _settle(self, attempt: "Attempt") -> None:
        self.attempts[attempt.check] = attempt
        self.verdicts[attempt.check] = attempt.judge()

    def _with_help(self, attempt: "Attempt") -> "Attempt":
        """The attempt that counts: with the student's own helpers, or else with right ones."""
        helpers = self._helpers_of(attempt.function)
        if not helpers:
            return attempt
        # A helper that is known to hang is not given the chance again.
        known = list(self.verdicts.items())
        hanging = {
            check.function: False for check, v in known if v.stopped and check.function in helpers
        }
        first = attempt.standing_in(hanging, final=False)
        verdict = first.judge()
        if verdict.passed or verdict.status == "waiting":
            first.result = verdict
            return first
        for fault in verdict.faults:
            if fault.suspect:
                self._cross_examine(*fault.suspect)
        wrong = {
            helper: all(verdict.runnable for verdict in self._verdicts_on(helper))
            for helper in helpers
            if not self.passed(helper)
        }
        return attempt.standing_in(wrong, final=True)

    def _helpers_of(self, function: Function) -> Sequence[str]:
        """A loop is spared the mistakes of any single-step function that it calls."""
        if not isinstance(function, Loop):
            return function.builds_on
        return [name for name in self.paper.questions if self.paper.functions[name].stands_in]

    def _cross_examine(self, helper: str, case: Case) -> None:
        """Try a helper on the very step where a loop went wrong, in case the fault is its own."""
        function = self.paper.functions[helper]
        if not all(map(self.passed, [helper, *function.builds_on])):
            return
        expected = (
            {} if function.returns == "action" else function.try_rule(self.key.rules[helper], case)
        )
        check = next((c for c in self.paper.checks_of(helper).values() if c.covers(case)), None)
        if expected is not None and check:
            formula = self.key.formula(helper)
            question = Question(
                [case], [expected], [formula.also_right(function, case) if formula else []]
            )
            attempt = Attempt(self, check, self.proctor, question, final=False)
            attempt.result = attempt.judge()
            if attempt.result.status == "failed":
                self._settle(attempt)


@dataclass
class Attempt:
    """One try at one check: all that a judge needs."""

    exam: Exam
    check: Check
    proctor: Proctor
    question: Question
    final: bool = True  # or else it may be tried again with help, and its mistakes need no names
    called: list[str] = field(default_factory=list)  # the stand-ins that were really used
    result: Verdict | None = None

    @property
    def paper(self) -> Paper:
        return self.exam.paper

    @property
    def function(self) -> Function:
        return self.paper.functions[self.check.function]

    @property
    def loop(self) -> Loop:
        assert isinstance(self.function, Loop)
        return self.function

    def standing_in(self, stand_ins: dict[str, bool], final: bool) -> "Attempt":
        proctor = self.proctor._replace(stand_ins=stand_ins)
        return replace(self, proctor=proctor, final=final, called=[])

    def judge(self) -> Verdict:
        if self.result:
            return self.result
        usual = {"exact": exact.judge, "loop": loops.judge, "taxi": taxi.judge}
        try:
            verdict = (self.check.judge or usual[self.check.kind])(self)
        except Inconsistent:
            return Verdict("unusable", INCONSISTENT, runnable=False)
        except Waiting as waiting:
            return Verdict("waiting", helpers=waiting.args)
        return verdict._replace(helpers=verdict.helpers or list(dict.fromkeys(self.called)))

    def rule(self, function: str) -> Rule:
        """A right version of the function."""
        if self.exam.key.borrowed and not self.exam.passed(function):
            raise Waiting(function)
        return self.exam.key.rules[function]

    def update(self) -> Update:
        """A right version of the loop's update."""
        name = self.loop.update
        return Update(self.paper.functions[name], self.rule(name), self.rule)

    def formula(self, function: str) -> Formula | None:
        return self.exam.key.formula(function)

    def once[T](self, label: object, ask: Callable[[Proctor], T]) -> T:
        """Checks and attempts share each reply, as long as the stand-ins are the same."""
        key = self.check.function, label, *sorted(self.proctor.stand_ins)
        if key not in self.exam.replies:
            called: list[str] = []
            self.exam.replies[key] = (
                ask(self.proctor._replace(on_call=called.append)),
                called[:1000],
            )
        reply: T = self.exam.replies[key][0]
        self.called += self.exam.replies[key][1]
        return reply

    def answers(self, cases: list[Case], again: bool = False) -> list[Answer | Failure]:
        label = again, len(cases), repr(cases[0])
        return self.once(label, lambda proctor: proctor.answers(self.check.function, cases))

    def crashed(
        self,
        failure: Failure,
        given: str = "",
        names: Sequence[Name] = (),
        spot: Spot | None = None,
    ) -> Verdict:
        """`given` describes the inputs. `names` are used if the failure itself suggests none."""
        if failure.kind == "waiting":
            raise Waiting(failure.message)
        verdict = crashes.verdict_for(self.check.function, failure, given)
        # On Taxi, a crash mostly repeats one that a helper's own check has explained.
        plain = [] if self.check.kind == "taxi" else crashes.in_plain_words(failure)
        line = Line(failure.frames[-1]) if failure.frames else None
        faults: list[Fault] = [
            fault._replace(names=fault.names or names or plain, spot=spot, line=line)
            for fault in verdict.faults
        ]
        stopped = failure.kind in ("stopped", "unusable")
        return verdict._replace(faults=faults, runnable=False, stopped=stopped)

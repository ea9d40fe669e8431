"""Carries out each kind of request on a submission."""

import inspect
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from numbers import Real
from operator import index
from reprlib import repr as brief
from typing import TypeVar

import numpy as np

from checker.cases import Answer, Rule, WrongResult, as_numbers, call
from checker.messages import (
    Answers,
    Calls,
    Done,
    Drawn,
    Draws,
    Failure,
    Load,
    Loaded,
    Play,
    Record,
    Reply,
    Request,
    Responder,
    Train,
)
from checker.running import seeding
from checker.running.failures import clip
from checker.running.loading import Submission, undefined_name
from checker.running.recording import Enough, ProbeEnv, TrainingEnv
from checker.running.stand_ins import standing_in
from reference_envs.env import IllegalAction
from reference_envs.model import Floats

T = TypeVar("T")
WILD_ACTION = 30  # beyond this, a draw is no near miss and is reported at once


class Runner:
    submission: Submission

    def __init__(self) -> None:
        self._signatures: dict[str, list[str]] = {}
        self._rejected: object = None  # what the latest job offered in place of an action
        self.interrupted = False

    def handle(self, request: Request, respond: Responder) -> Reply:
        seeding.seed_everything(request.seed)
        if isinstance(request, Load):
            seeding.replace_entropy()
            self._signatures = request.signatures
            self.submission = Submission(request, respond)
            return self.submission.load() or Loaded(self.submission.cut_lines)

        rule = self._find(request.function)
        if isinstance(rule, Failure):
            return rule
        self._rejected, self.interrupted = None, False
        with ExitStack() as stack:
            for helper in request.stand_ins:
                params = self._signatures[helper]
                stack.enter_context(standing_in(self.submission.module, helper, params, respond))
            if isinstance(request, Calls):
                return self._calls(rule, request)
            if isinstance(request, Draws):
                return self._draws(rule, request)
            if isinstance(request, Play):
                return self._play(rule, request)
            return self._train(rule, request, respond)

    def _find(self, function: str) -> Rule | Failure:
        rule: Rule | None = getattr(self.submission.module, function, None)
        params = self._signatures[function]
        wanted = f"def {function}({', '.join(params)})"
        if not callable(rule):
            message = f"{function} is missing from {self.submission.path.name}. Add `{wanted}`."
            return Failure("unusable", clip(message + self.submission.why_unbound(function), 900))
        if function in self.submission.blank:
            return Failure("unwritten", function)
        with suppress(ValueError):  # a built-in may have no signature to check
            if not _accepts(inspect.signature(rule, follow_wrapped=False), params):
                return Failure(
                    "unusable", f"{function}'s signature has changed. Restore `{wanted}`."
                )
        return rule

    def _attempt(
        self, work: Callable[[], T], progress: Callable[[], object] = tuple
    ) -> T | Failure:
        try:
            with self.submission.watchdog.guard(progress):
                return work()
        except BaseException as error:
            self.interrupted |= isinstance(error, KeyboardInterrupt)
            if isinstance(error, IllegalAction | WrongResult):
                self._rejected = error.value
            failure = self.submission.reporter.failure(error)
        if failure.kind == "unwritten" and failure.message not in self.submission.blank:
            failure.kind, failure.message = (
                "error",
                "still raises NotImplementedError. Remove that.",
            )
        if name := undefined_name(failure):
            failure.message = clip(failure.message + self.submission.why_unbound(name), 900)
        return failure

    def _calls(self, rule: Rule, job: Calls) -> Answers:
        params = self._signatures[job.function]
        answers: list[Answer | Failure] = []
        for case in job.cases:
            answer = self._attempt(partial(call, job.function, rule, params, case))
            answers.append(answer)
            if self.interrupted or (isinstance(answer, Failure) and answer.kind != "error"):
                break
        return Answers(answers)

    def _draws(self, rule: Rule, job: Draws) -> Drawn | Failure:
        q_values, rng = job.case.argument("q_values"), np.random.default_rng(job.seed)
        epsilon = job.case.epsilon
        actions: list[int] = []

        def draw() -> Drawn:
            for _ in range(job.count):
                action = rule(q_values, epsilon, rng)
                try:
                    actions.append(index(action))
                except TypeError:
                    raise WrongResult(f"{brief(action)}, not an integer action", action) from None
            if abs(wildest := max(actions, key=abs)) > WILD_ACTION:
                raise WrongResult(f"{brief(wildest)}, which is not an action", wildest)
            if q_values.tolist() != job.case.q_values:
                raise WrongResult("an action, but changed q_values, a row of the caller's table")
            return Drawn(dict(Counter(actions)))

        drawn = self._attempt(draw, actions.__len__)
        if isinstance(drawn, Failure) and self._rejected_a_value(q_values):
            drawn.clue = "action-value"
        return drawn

    def _play(self, rule: Rule, job: Play) -> Record:
        env = ProbeEnv(job.lesson, job.seed, self.submission.reporter.is_students)
        arguments = env.arguments(self._signatures[job.function])
        self.submission.envs_reset.clear()
        totals = self._attempt(lambda: as_numbers(rule(*arguments)), env.pairs.__len__)
        illegal = self._rejected
        if isinstance(illegal, int | np.integer) and abs(int(illegal)) <= WILD_ACTION:
            illegal = int(illegal)
        else:
            illegal = None
            if isinstance(totals, Failure) and self._rejected_a_value(env.row):
                totals.clue = "action-value"
        return Record(
            env.pairs,
            [first for first in env.first_steps if first < len(env.pairs)],
            b"".join([*env.tables, env.table.tobytes()]),
            totals,
            env.asked,
            illegal,
            same_seed=len(env.seeds) > 1 and len(set(env.seeds)) == 1,
            other_env=bool(self.submission.envs_reset - {id(env)}),
            other_table=env.other_table,
        )

    def _train(self, rule: Rule, job: Train, respond: Responder) -> Done | Failure:
        env = TrainingEnv(job.lesson, job.seed, respond)

        def train() -> Done:
            with suppress(Enough):
                rule(*env.arguments(self._signatures[job.function]))
                env.finish()
            return Done()

        return self._attempt(train, env.progress)

    def _rejected_a_value(self, row: Floats) -> bool:
        """Whether what was offered as an action is one of the row's values, and no position."""
        offered = self._rejected
        return (
            isinstance(offered, Real)
            and offered in (*row, *np.trunc(row))
            and offered not in range(len(row))
        )


def _accepts(signature: inspect.Signature, params: list[str]) -> bool:
    try:
        signature.bind(*params)
    except TypeError:
        return False
    theirs = list(signature.parameters)[: len(params)]
    return theirs == params or set(theirs) != set(params)  # renamed is fine; reordered is not

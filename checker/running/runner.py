"""Carries out each kind of request on a submission."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from numbers import Real
from operator import index
from reprlib import repr as brief
from time import process_time
from typing import Any

import numpy as np

from checker import parts
from checker.cases import Answer, Rule, WrongResult, arguments, as_numbers, tables_of
from checker.messages import (
    WILD_ACTION,
    Answers,
    Calls,
    Done,
    Drawn,
    Draws,
    Failure,
    Interact,
    Load,
    Loaded,
    Play,
    Record,
    Reply,
    Request,
    Rerun,
    Responder,
    Train,
)
from checker.parts import Function, Loop
from checker.running import seeding
from checker.running.calling import Caller
from checker.running.loading import Submission
from checker.running.recording import Enough, ProbeEnv, TrainingEnv
from checker.running.relay import RelayEnv
from checker.running.rerun import rerun
from checker.running.stand_ins import standing_in
from reference_envs.world import Floats

# Loaded now, because a confined worker cannot read the parts' folders.
INSTALLED = {part_id: parts.load(part_id) for part_id in parts.installed()}


class Runner:
    submission: Submission
    caller: Caller
    functions: dict[str, Function]

    def __init__(self, kind: Callable[[Load, Responder], Submission] = Submission) -> None:
        self._kind = kind

    def handle(self, request: Request, respond: Responder) -> Reply:
        seeding.seed_everything(request.seed)
        if isinstance(request, Load):
            chosen = [INSTALLED.get(part_id) or parts.load(part_id) for part_id in request.parts]
            self.functions = {each.name: each for part in chosen for each in part.functions}
            self.submission = self._kind(request, respond)
            self.caller = Caller(self.submission, request.signatures)
            return self.submission.load() or Loaded(self.submission.cut_lines)

        function, rule = self.functions[request.function], self.caller.find(request.function)
        if isinstance(rule, Failure):
            return rule
        self.caller.rejected, self.caller.interrupted = None, False
        # Where a loop's updates are not judged, leaving them out saves a trip at every step.
        setup = getattr(request, "setup", None)
        unjudged = setup and not setup.judges_updates
        with ExitStack() as stack:
            for helper, runnable in request.stand_ins.items():
                stood_in = self.functions[helper]
                answer = _no_change if unjudged and stood_in.returns == "nothing" else respond
                stack.enter_context(standing_in(self.submission.module, stood_in, runnable, answer))
            if isinstance(request, Rerun):
                others = [each for each in self.functions.values() if each is not function]
                helpers = [each.name for each in others if not isinstance(each, Loop)]
                return rerun(self.caller, function, helpers, rule, request)
            if isinstance(request, Calls):
                return self._calls(function, rule, request)
            if isinstance(request, Draws):
                return self._draws(function, rule, request)
            if isinstance(request, Interact):
                return self._interact(rule, request, respond)
            assert isinstance(function, Loop)
            if isinstance(request, Play):
                return self._play(function, rule, request)
            return self._train(function, rule, request, respond)

    def _calls(self, function: Function, rule: Rule, job: Calls) -> Answers:
        answers: list[Answer | Failure] = []
        end = process_time() + job.grace

        def grace_left() -> float:
            return round(max(end - process_time(), 0), 1)

        for case in job.cases:
            answer = self.caller.attempt(partial(function.call, rule, case), grace_left)
            answers.append(answer)
            if self.caller.interrupted or (isinstance(answer, Failure) and answer.kind != "error"):
                break
        return Answers(answers)

    def _draws(self, function: Function, rule: Rule, job: Draws) -> Drawn | Failure:
        given = arguments(function.takes, job.case, np.random.default_rng(job.seed))
        [row] = tables_of(function.takes)
        actions: list[int] = []

        def draw() -> Drawn:
            values = list(given.values())
            for _ in range(job.count):
                action = rule(*values)
                try:
                    actions.append(index(action))
                except TypeError:
                    raise WrongResult(f"{brief(action)}, not an integer action", action) from None
            if abs(wildest := max(actions, key=abs)) > WILD_ACTION:
                raise WrongResult(f"{brief(wildest)}, which is not an action", wildest)
            if given[row].tolist() != job.case[row]:
                raise WrongResult(f"an action, but changed {row}, which belongs to the caller")
            return Drawn(actions)

        drawn = self.caller.attempt(draw, actions.__len__)
        if isinstance(drawn, Failure) and self._rejected_a_value(given[row]):
            drawn.clue = "action-value"
        return drawn

    def _play(self, loop: Loop, rule: Rule, job: Play) -> Record:
        env = ProbeEnv(loop, job.setup, job.seed, self.submission.reporter.is_students)
        given = env.arguments()
        result: list[Any] = [None]
        self.submission.envs_reset.clear()

        def play() -> list[float]:
            result[0] = rule(*given)
            return as_numbers(result[0])

        totals = self.caller.attempt(play, env.log.__len__)
        illegal = self.caller.rejected
        if isinstance(illegal, int | np.integer) and abs(int(illegal)) <= WILD_ACTION:
            illegal = int(illegal)
        else:
            illegal = None
            if isinstance(totals, Failure) and self._rejected_a_value(env.row):
                totals.clue = "action-value"
        return Record(
            env.log,
            [first for first in env.first_steps if first < len(env.log)],
            b"".join([*env.snapshots, env.tables.tobytes()]),
            totals,
            env.asked,
            illegal,
            few_resets=env.resets < job.setup.episodes,
            same_seed=len(env.seeds) > 1 and len(set(env.seeds)) == 1,
            other_env=bool(self.submission.envs_reset - {id(env)}),
            other_table=env.other_table,
            returned_table=type(result[0]) is np.ndarray and result[0].shape == env.tables[0].shape,
            wrapped_totals=_totals_among(result[0], len(env.first_steps)),
        )

    def _train(self, loop: Loop, rule: Rule, job: Train, respond: Responder) -> Done | Failure:
        env = TrainingEnv(loop, job.setup, job.seed, respond)

        def train() -> Done:
            with suppress(Enough):
                rule(*env.arguments())
                env.finish()
            return Done()

        return self.caller.attempt(train, env.progress)

    def _interact(self, rule: Rule, job: Interact, respond: Responder) -> Done | Failure:
        env = RelayEnv(job, respond)

        def interact() -> Done:
            rule(env, job.episodes, np.random.default_rng([job.seed, 1]))
            return Done()

        return self.caller.attempt(interact, lambda: env.steps_taken)

    def _rejected_a_value(self, row: Floats) -> bool:
        """Whether what was offered as an action is one of the row's values, and no position."""
        offered = self.caller.rejected
        return (
            isinstance(offered, Real)
            and offered in (*row, *np.trunc(row))
            and offered not in range(len(row))
        )


def _no_change(query: object) -> Answer:
    return Answer([], {})


def _totals_among(result: Any, episodes: int) -> list[float]:
    """For a loop that returns several things, such as its table and its totals."""
    for item in result[:5] if type(result) in (tuple, list) else ():
        with suppress(WrongResult, TypeError):
            if type(item) in (list, tuple, np.ndarray) and len(item) == episodes:
                return as_numbers(item)
    return []

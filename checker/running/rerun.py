"""Carries out a Rerun: one case, or a probe up to one step, under the tracer or a debugger."""

import inspect
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout, suppress
from functools import partial
from typing import Any

import numpy as np

from checker.cases import Rule, arguments, tables_of
from checker.messages import Line, Rerun, Traced
from checker.parts import Function, Loop
from checker.running.calling import Caller
from checker.running.recording import Enough, ProbeEnv, Step
from checker.running.tracing import Tracer

MOST_DRAWS = 500  # of an action, until the one that shows the fault comes up
MOST_STEPS = 3000  # of a run that is traced to its end; past them, the function is pointed at


class PausingEnv(ProbeEnv):
    before_step: Callable[[int], None]

    def step(self, action: int) -> Step:
        self.before_step(len(self.log))
        return super().step(action)


def rerun(caller: Caller, function: Function, helpers: list[str], rule: Rule, job: Rerun) -> Traced:
    """`helpers` are not looked into: the line that calls one answers for it."""
    reporter, spot = caller.submission.reporter, job.spot
    others = (getattr(caller.submission.module, name, None) for name in helpers)
    skip = [other.__name__ for other in others if inspect.isfunction(other)]
    progress: Callable[[], object] = tuple
    at_the_step: list[bytes] = []  # the tables
    if job.setup and isinstance(function, Loop):
        env = PausingEnv(function, job.setup, job.seed, reporter.is_students)
        tables, given = dict(zip(function.tables, env.tables, strict=True)), env.arguments()
        # A choice is made before its step. Everything else comes after it.
        first = None if spot.step is None else spot.step - (spot.event == "chose")
        progress = env.log.__len__
    else:
        named = arguments(function.takes, spot.case or {}, np.random.default_rng(job.seed))
        tables, given = (
            {name: named[name] for name in tables_of(function.takes)},
            list(named.values()),
        )
        first = -1
    tracer = Tracer(reporter, tables, spot.entry, skip)
    tracer.open = first == -1
    terminal = sys.stdout

    def before_step(taken: int) -> None:
        if taken == spot.step:
            at_the_step.append(env.tables.tobytes())
        if first is None:  # the run's end, wherever that turns out to be
            tracer.ran.clear()
            if taken > (0 if spot.event == "nothing" else MOST_STEPS) and spot.event != "crashed":
                raise Enough
        tracer.at_step(opens=first in (None, taken))
        if first is not None and taken > first:
            raise Enough
        if job.debug and taken == (first or 0):
            sys.stdout = terminal
            frames = (each.frame for each in inspect.stack(0))
            frame = next(f for f in frames if reporter.is_students(f.f_code.co_filename))
            debugger = _debugger()
            debugger.cmdqueue.append("next")  # it first stops before the step's results are stored
            debugger.set_trace(frame)

    def run() -> None:
        at_once = job.debug and first == -1
        watching = (
            nullcontext() if at_once else redirect_stdout(None) if job.debug else tracer.following()
        )
        with suppress(Enough), watching:
            for _ in range(MOST_DRAWS if function.returns == "action" and not job.debug else 1):
                tracer.ran.clear()
                result = (partial(_debugger().runcall, rule) if at_once else rule)(*given)
                if function.returns == "action" and str(result) == spot.entry:
                    break

    if job.setup:
        env.before_step = before_step
    tracer.open |= first is None
    caller.attempt(run, progress)
    lines = [tracer.line(ran) for ran in tracer.ran]
    if ran := tracer.behind(spot):
        # At a run's end, the values are those of another episode than the one that is shown.
        same_again = job.setup is None or spot.step == -1
        same_again |= any(spot.mark_of(each, env.log) == spot.mark for each in at_the_step)
        return Traced(tracer.line(ran, same_again), lines)
    code = getattr(inspect.unwrap(rule), "__code__", None)
    if code is None or not reporter.is_students(code.co_filename):
        return Traced(None, lines)
    return Traced(Line(reporter.frame(code.co_filename, code.co_firstlineno, code.co_name)), lines)


def _debugger() -> Any:
    import pdb  # only ever on the student's own machine

    return pdb.Pdb(skip=["checker.*", "reference_envs.*", "parts.*"])

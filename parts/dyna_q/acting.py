"""The loop may choose its next action before its update, after that, or after planning too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from checker.audit.run import Run
from checker.audit.steps import Steps
from checker.messages import Setup
from checker.verdict import Fault, Name
from parts.epsilon_greedy.acting import EPSILON_GREEDY
from parts.epsilon_greedy.choices import near_best
from reference_envs.world import Floats

if TYPE_CHECKING:
    from checker.exam import Attempt

MISSING_PAIR = re.compile(r"KeyError: \((\d+), (\d+)\)")
UNREADABLE = re.compile("values to unpack|only integers|out of bounds")
ENTRY = "An entry of memory is (reward, next_state, terminated)."


def _with_best_in_between(steps: Steps, rows_before: Floats) -> Steps:
    """We see the table before the update and after the planning, but not in between.

    The update changes one entry, which is in the next choice's row only if the step stayed in its
    state. The best action is then either the one just taken, or the best of the others.
    """
    state, action, episode, t = (
        np.roll(column, 1) for column in (steps.state, steps.action, steps.episode, steps.t)
    )
    taken = np.arange(rows_before.shape[1]) == action[:, None]
    either = taken | near_best(np.where(taken, -np.inf, rows_before))
    follows = (steps.episode == episode) & (steps.t == t + 1)
    stayed = follows & (steps.state == state)
    unseen = ~follows & (steps.t > 0)  # on Taxi, only some of the steps are watched
    return Steps(**vars(steps), also_best=either & stayed[:, None] | unseen[:, None])


def _faults(attempt: Attempt, runs: list[Run], updates_right: bool) -> Iterator[Fault]:
    runs = [copy(run) for run in runs]
    for run in runs:
        steps = run.steps
        run.steps = _with_best_in_between(steps, run.tables[steps.place - 1, 0, steps.state])
    return EPSILON_GREEDY.faults(attempt, runs, updates_right)


def _fault_on_taxi(attempt: Attempt, setup: Setup, steps: Steps) -> str | None:
    watched = _with_best_in_between(steps, steps.rows_before)
    return EPSILON_GREEDY.fault_on_taxi(attempt, setup, watched)


def _name_crash(runs: list[Run]) -> Name | None:
    """Why `memory` lacks a pair that `recall` gave, judging by when that pair was taken."""
    takings = []
    for run in runs:
        if run.failure and run.episodes and (missing := MISSING_PAIR.search(run.failure.message)):
            steps = run.steps
            taken = (steps.state == int(missing[1])) & (steps.action == int(missing[2]))
            takings += [(steps, taken)] if taken.any() else []
    failures = [run.failure for run in runs if run.failure]
    if any(
        UNREADABLE.search(f.message) and "dyna_plan" in [at.function for at in f.frames]
        for f in failures
    ):
        return Name("memory-misread", f"dyna_plan cannot use what your loop remembered. {ENTRY}")
    if not takings:
        return EPSILON_GREEDY.name_crash(runs)
    if all((steps.terminated | steps.truncated)[taken].all() for steps, taken in takings):
        hint = "Your memory lacks a step that ended an episode. Every real step is remembered."
        return Name("final-update-skipped", hint)
    if not any(taken[steps.since[-1] :].any() for steps, taken in takings):
        hint = "Your memory lacks a pair from an earlier episode. It must last for the whole run."
        return Name("memory-reset-each-episode", hint)
    if all(len(steps.t) > 1 for steps, _ in takings):
        hint = (
            "Your memory lacks a pair that was taken in this episode. Each real step must be "
            "stored under the state and action that it was taken with, and must stay there."
        )
        return Name("step-filed-wrongly", hint)
    hint = (
        "Your memory lacks a pair that was really taken, which recall may give at once. Each real "
        "step is remembered under its own (state, action), before any planning."
    )
    return Name("step-not-remembered", hint)


AT_ANY_MOMENT = EPSILON_GREEDY._replace(
    faults=_faults, fault_on_taxi=_fault_on_taxi, name_crash=_name_crash
)

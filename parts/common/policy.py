"""For loops that follow a policy that they are given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from checker import chance
from checker.audit.run import Run
from checker.audit.steps import Steps
from checker.cases import Rule
from checker.messages import Setup
from checker.parts import Actor
from checker.verdict import Fault, Name
from reference_envs.world import Bools, Ints

if TYPE_CHECKING:
    from checker.exam import Attempt
    from checker.running.recording import LoopEnv

ASK_EACH_STEP = "The policy must be asked at every step, for the state that the step is taken in."


def _policy(env: LoopEnv) -> Rule:
    choose, options = Random(env.run_seed).choice, env.setup.policy
    return lambda state: choose(options[state])


def _allowed(setup: Setup, states: Ints, actions: Ints) -> Bools:
    allowed: Bools = (np.array(setup.policy)[states] == actions[:, None]).any(axis=1)
    return allowed


def _faults(attempt: Attempt, runs: list[Run], updates_right: bool) -> Iterator[Fault]:
    for run in runs:
        steps, policy = run.steps, run.setup.policy
        if not (allowed := _allowed(run.setup, steps.state, steps.action)).all():
            place = int(allowed.argmin())
            state = steps.state[place]
            facts = [
                f"{run} {steps.where(place)}, in state {state}",
                f"expected one of the policy's actions {policy[state]}, "
                f"yours {steps.action[place]}",
            ]
            yield Fault(facts, [_name(runs)], run.spot("chose", place))
            return
    for run in runs:
        for state, options in enumerate(run.setup.policy):
            places = np.flatnonzero(run.steps.state == state)
            first = run.steps.action[places] == options[0]
            even = np.full(len(places), 1 / len(options))
            if chance.surprise(first, even) > chance.IMPOSSIBLE:
                facts = [
                    f"{run} in state {state}, the policy picks evenly from {options}",
                    f"action {options[0]}: {chance.comparison(first, even)}",
                ]
                hint = f"You take the same action at every visit to this state. {ASK_EACH_STEP}"
                names = [Name("policy-remembered", hint)] if len(set(first)) == 1 else []
                yield Fault(facts, names, run.spot("chose", places[0]))
                return


def _name(runs: list[Run]) -> Name:
    def chosen_for(states: list[Ints]) -> bool:
        pairs = zip(runs, states, strict=True)
        return all(_allowed(run.setup, state, run.steps.action).all() for run, state in pairs)

    every = [run.steps for run in runs]
    if chosen_for([s.state[s.since] for s in every]):
        if all((s.action == s.action[s.since]).all() for s in every):
            hint = f"You repeat each episode's first action. {ASK_EACH_STEP}"
            return Name("action-not-advanced", hint)
        hint = f"You choose every action for the episode's first state. {ASK_EACH_STEP}"
        return Name("state-not-advanced", hint)
    if chosen_for([s.state[s.place - (s.t > 0)] for s in every]):
        hint = f"You choose each action for the state that you have just left. {ASK_EACH_STEP}"
        return Name("next-action-from-old-state", hint)
    if all(map(_takes_what_it_asked_for, runs)):
        hint = (
            f"You ask the policy about another state than the one that you are in. {ASK_EACH_STEP}"
        )
        return Name("policy-asked-about-wrong-state", hint)
    hint = "You take actions that the policy does not give. Prediction values the given policy."
    return Name("given-policy-ignored", hint)


def _takes_what_it_asked_for(run: Run) -> bool:
    """Whether each action is one of the policy's, for a state that was asked about just before."""
    options: dict[int, set[int]] = defaultdict(set)
    for state, place in run.record.asked.get("policy", []):
        with suppress(IndexError):
            options[place] |= set(run.setup.policy[state])
    return all(action in options[place] for place, action in enumerate(run.steps.action))


def _fault_on_taxi(attempt: Attempt, setup: Setup, steps: Steps) -> str | None:
    right = _allowed(setup, steps.state, steps.action).all()
    return None if right else "Your loop took an action that the policy did not give."


FOLLOWS_POLICY = Actor({"policy": _policy}, [], _faults, _fault_on_taxi)

"""Explains mistakes that no catalogue lists, by working out what the student's numbers imply.

An explanation is offered only if it holds on every case that the student got wrong.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.diagnosis.accounts import RATES, accounts, solve_as
from autograder.diagnosis.choices import kind_of_row
from autograder.diagnosis.mistakes import COUNT_OUT_OF_STEP, PAST_TERMINAL
from autograder.diagnosis.rules import SIGNATURES, TD
from checker.cases import RETURN_VALUES, Case, Outcome, close, label, same
from checker.key import Observation
from checker.verdict import Name

FEWEST_CASES = 3  # fewer wrong cases than this could fit an account by coincidence
ENTRIES: dict[str, Callable[[Case], tuple[int, ...]]] = {
    "the next state's": lambda c: (c.next_state, c.action)[: 2 if c.q else 1],
    "the next state and next action's": lambda c: (c.next_state, c.next_action),
    "the next action's": lambda c: (c.state, c.next_action),
    "the best action's": lambda c: (c.state, int(np.argmax(c.q[c.state]))) if c.q else (),
    "the transposed": lambda c: (c.action, c.state),
}
STEP_CONDITIONS: dict[str, Callable[[Case], Any]] = {
    "the step stays in the same state": lambda c: c.state == c.next_state,
    "the reward is 0": lambda c: c.reward == 0,
    "the reward is negative": lambda c: c.reward < 0,
    "the reward is 20, as on a Taxi delivery": lambda c: c.reward == 20,
    "every value in the next state is negative": lambda c: np.max((c.q or c.v)[c.next_state]) < 0,
    "the reward is positive": lambda c: c.reward > 0,
    "the next state is 0, which Python counts as false": lambda c: c.next_state == 0,
    "the next action is 0, which Python counts as false": lambda c: c.next_action == 0,
    "the action is 0, which Python counts as false": lambda c: c.action == 0,
}
EPISODE_CONDITIONS: dict[str, Callable[[Case], Any]] = {
    "the same reward occurs twice": lambda c: len(set(c.rewards)) < len(c.rewards),
    "a pair is visited twice": lambda c: len({step[:2] for step in c.episode}) < len(c.episode),
}


def explain_values(function: str, seen: Sequence[Observation]) -> Name | None:
    wrong = [observation for observation in seen if not observation.right]
    if function == "epsilon_greedy_probs" and (name := kind_of_row(seen, wrong)):
        return name
    if len(wrong) < FEWEST_CASES or any(observation.finite is None for observation in wrong):
        return None
    results = [(case, expected, actual or {}) for case, expected, actual in wrong]
    name = (
        _which_entries(function, results)
        or _matching_account(function, wrong)
        or _wrong_shape(function, results)
        or _how_far(function, results)
    )
    condition = _condition(function, seen)
    if condition is None:
        return name or _implied(function, wrong[0])
    if name is None:
        return Name("special-case", f"Your code goes wrong only when {condition}.")
    return name._replace(hint=f"{name.hint} This happens when {condition}.")


def _matching_account(function: str, wrong: Sequence[Observation]) -> Name | None:
    def fits(predict: Callable[[Case], Outcome | None], flag: bool = True) -> bool:
        try:
            return all(
                same(
                    _values(predict(replace(case, terminated=case.terminated and flag))),
                    _values(actual),
                )
                for case, _, actual in wrong
            )
        except ArithmeticError:
            return False

    options = list(accounts(function))
    name = next((name for name, predict in options if fits(predict)), None)
    if name is None and function in TD and any(fits(predict, False) for _, predict in options):
        return PAST_TERMINAL.name
    return name


def _values(outcome: Outcome | None) -> Outcome | None:
    return outcome and {key: value for key, value in outcome.items() if "counts" not in key}


Results = Sequence[tuple[Case, Outcome, Outcome]]


def _which_entries(function: str, results: Results) -> Name | None:
    def always(holds: Callable[[Case, Outcome, Outcome], object]) -> bool:
        return all(holds(*result) for result in results)

    def within(part: Outcome, whole: Outcome) -> bool:
        return all(key in whole and close(value, whole[key]) for key, value in part.items())

    if always(lambda case, expected, actual: any("q_values" in key for key in actual)):
        return Name("input-changed", "You change q_values, which is a row of the caller's table.")
    if function in RETURN_VALUES:
        return None
    if always(lambda case, expected, actual: same(_values(expected), _values(actual))):
        return COUNT_OUT_OF_STEP.name
    if always(lambda case, expected, actual: within(actual, expected)):
        return Name("update-skipped", "Some entries that should move are left as they were.")
    # In a self-loop, the entry to change cannot be told from the next state's.
    results = [
        result
        for result in results
        if function not in TD or result[0].state != result[0].next_state
    ]
    if not results:
        return None
    if always(lambda case, expected, actual: within(expected, actual)):
        hint = "The update itself is right, but you change other entries too. Leave them alone."
        return Name("extra-entries-changed", hint)
    if function in TD and always(lambda case, expected, actual: len(actual) <= 1):
        table = SIGNATURES[function][0]
        # A loop never plays the next action of an episode's last step, so we do not know it.
        known = [result for result in results if result[0].next_action >= 0] or results
        for words, entry in ENTRIES.items():
            if all(actual.keys() <= {label(table, entry(case))} for case, _, actual in known):
                hint = f"You change {words} entry. Change the one for the step just taken."
                return Name("wrong-entry", hint)
    if function in TD and always(lambda case, expected, actual: len(actual) > 1):
        return Name("extra-entries-changed", "You change several entries. A step changes one.")
    return None


def _wrong_shape(function: str, results: Results) -> Name | None:
    if function in RETURN_VALUES and all(len(got) != len(wanted) for _, wanted, got in results):
        item = "return for each reward" if function == "discounted_returns" else "for each action"
        return Name("wrong-length", f"There should be exactly one {item}.")
    sums = [sum(actual.values()) for _, _, actual in results]
    if function == "epsilon_greedy_probs" and not any(close(total, 1) for total in sums):
        return Name("probabilities-do-not-sum-to-one", "Your probabilities do not sum to 1.")
    return None


def _how_far(function: str, results: Results) -> Name | None:
    """Whether values head for the right target, but always fall short or always overshoot."""
    if "alpha" not in SIGNATURES[function]:
        return None
    shares = []
    for case, expected, actual in results:
        jumped = _values(solve_as(function, replace(case, alpha=1.0))) or {}
        if not jumped.keys() >= (_values(actual) or {}).keys():
            return None
        for key, target in jumped.items():
            old = case.entry(key)
            right, theirs = ((o.get(key, old) - old) / (target - old) for o in (expected, actual))
            if not close(right, theirs):
                shares.append((right, theirs))
    short = all(0 < theirs < right for right, theirs in shares)
    if len(shares) < 8 or not (short or all(right < theirs <= 1 for right, theirs in shares)):
        return None
    hint = (
        "Your values head for the right target, but by the wrong step size: in one of our "
        "cases, {1:.3g} of the way where it should be {0:.3g}."
    )
    return Name(
        RATES["alpha"][0], hint.format(*max(shares, key=lambda pair: abs(pair[0] - pair[1])))
    )


def _implied(function: str, observation: Observation) -> Name | None:
    """With no name to give: the value of each argument that would alone explain one case."""
    case, expected, actual = observation
    if (
        function not in TD
        or actual is None
        or len(expected) != 1
        or actual.keys() != expected.keys()
    ):
        return None
    [(key, right)] = expected.items()
    options = []
    for param in ("reward", "alpha", "gamma"):
        # The update is linear in each of these.
        given = getattr(case, param)
        nudged = solve_as(function, replace(case, **{param: given + 1})) or {}
        slope = nudged.get(key, case.entry(key)) - right
        if not close(slope, 0):
            options.append(f"{param} {given + (actual[key] - right) / slope:.4g}")
    return Name(None, f"The right update would give your number with {', or '.join(options)}.")


def _condition(function: str, seen: Sequence[Observation]) -> str | None:
    """A feature that the wrong cases have, and the right ones lack."""
    telling = [observation for observation in seen if observation.expected]
    if all(not observation.right for observation in telling):
        return None
    wrong = [not observation.right for observation in telling]
    conditions = STEP_CONDITIONS if function in TD else EPISODE_CONDITIONS
    features = {words: [holds(o.case) for o in telling] for words, holds in conditions.items()}
    if function in TD:
        falls = [
            any(value < case.entry(key) for key, value in expected.items())
            for case, expected, _ in telling
        ]
        features["the value should fall"] = falls
        features["the value should rise"] = [not fall for fall in falls]
    for words, feature in features.items():
        with_it = [is_wrong for is_wrong, has in zip(wrong, feature, strict=True) if has]
        if sum(with_it) == sum(wrong) > len(with_it) / 2 and 3 * len(with_it) < 2 * len(wrong):
            return words
    return None

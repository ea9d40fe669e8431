"""Explains mistakes that no catalogue lists, by working out what the student's numbers imply.

Each account is the solution with one thing changed. It is offered only if it gives the student's
result on every case that they got wrong.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.diagnosis.mistakes import (
    COUNT_OUT_OF_STEP,
    EXPECTED_SARSA,
    PAST_TERMINAL,
    STARTS_AT_ZERO,
)
from autograder.diagnosis.rules import SIGNATURES, TD, Step, td
from checker import chance
from checker.cases import RETURN_VALUES, Case, Outcome, close, label, same, try_rule
from checker.crashes import HARD_CODED
from checker.exact import has_tie
from checker.key import Observation, Tally
from checker.verdict import Name
from solution import agents

FEWEST_CASES = 3  # fewer wrong cases than this could fit an account by coincidence
CONSTANTS = [0.001, 0.005, 0.995, 0.999, *(k / 100 for k in range(101))]

Account = tuple[Name, Callable[[Case], Outcome | None]]

RATES = {
    "alpha": ("wrong-step-size", "step size"),
    "gamma": ("wrong-discount", "discount"),
    "epsilon": ("wrong-exploration-rate", "exploration rate"),
}
RATE_CHANGES: dict[str, Callable[[float], float]] = {
    "1 - {}": lambda x: 1 - x,
    "{} squared": lambda x: x * x,
    "the square root of {}": math.sqrt,
    "half of {}": lambda x: x / 2,
    "twice {}": lambda x: 2 * x,
    "a tenth of {}": lambda x: x / 10,
    "minus {}": lambda x: -x,
    "1 / {}": lambda x: 1 / x,
    "1 + {}": lambda x: 1 + x,
    "{} applied twice over": lambda x: 1 - (1 - x) ** 2,
}
REWARD_CHANGES: dict[str, Callable[[float], float]] = {
    "leaves the reward out": lambda r: 0,
    "negates the reward": lambda r: -r,
    "drops the reward's sign": abs,
    "clips the reward to between -1 and 1": lambda r: min(max(r, -1), 1),
    "keeps only the reward's sign": lambda r: float(np.sign(r)),
    "counts negative rewards as 0": lambda r: max(r, 0),
    "cuts the reward to a whole number": int,
    "rounds the reward": round,
    "counts the reward twice": lambda r: 2 * r,
    "halves the reward": lambda r: r / 2,
    "adds 1 to the reward": lambda r: r + 1,
    "takes 1 from the reward": lambda r: r - 1,
    "uses a reward of -1 at every step": lambda r: -1,
}
NEXT_VALUES: dict[str, Callable[[Step], Any]] = {
    "the lowest value in the next state": lambda s: s.row.min(),
    "the mean of the next state's values": lambda s: s.row.mean(),
    "the sum of the next state's values": lambda s: s.row.sum(),
    "the next state's value for action 0": lambda s: s.row[0],
    "the next state's value for its last action": lambda s: s.row[-1],
    "the right next value, but never less than 0": lambda s: max(s.ahead, 0),
    "the size of the next value, without its sign": lambda s: abs(s.ahead),
    "the next state's largest value, ignoring signs": lambda s: np.abs(s.row).max(),
    "the best of the next state's values but the last": lambda s: s.row[:-1].max(),
    "the best of the next state's values but the first": lambda s: s.row[1:].max(),
    "the best of the next state's first four values": lambda s: s.row[:4].max(),
    "the best of the next state's first six values": lambda s: s.row[:6].max(),
    "the next value cut to a whole number": lambda s: int(s.ahead),
    "the next state's number, not its value": lambda s: s.next_state,
    "the next action's number, not its value": lambda s: s.next_action,
    "the best value in the current state": lambda s: s.table[s.state].max(),
    "the best value in the whole table": lambda s: s.table.max(),
    "the mean of the whole table": lambda s: s.table.mean(),
    "the value of the state after the current one by number": lambda s: s.table[s.state + 1].max(),
    "the next state's value for the current state's best action": (
        lambda s: s.row[s.table[s.state].argmax()]
    ),
    "the best value in a column of the table, not a row": lambda s: s.table[:, s.next_state].max(),
}
ROUNDINGS: dict[str, Callable[[float], float]] = {
    "cut to a whole number": int,
    "stored with single precision": lambda x: float(np.float32(x)),
    **{f"rounded to {places} places": partial(round, ndigits=places) for places in range(9)},
}
ENTRIES: dict[str, Callable[[Case], tuple[int, ...]]] = {
    "the next state's": lambda c: (c.next_state, c.action)[: 2 if c.q else 1],
    "the next state and next action's": lambda c: (c.next_state, c.next_action),
    "the next action's": lambda c: (c.state, c.next_action),
    "the best action's": lambda c: (c.state, int(np.argmax(c.q[c.state]))) if c.q else (),
    "the transposed": lambda c: (c.action, c.state),
}
CONDITIONS: dict[str, Callable[[Case], Any]] = {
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


def explain_values(function: str, seen: Sequence[Observation]) -> Name | None:
    wrong = [observation for observation in seen if not observation.right]
    if function == "epsilon_greedy_probs" and (name := _kind_of_row(seen, wrong)):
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
    condition = _condition(seen) if function in TD else None
    if condition is None:
        return name
    if name is None:
        return Name("special-case", f"Your update goes wrong only when {condition}.")
    return name._replace(hint=f"{name.hint} This happens when {condition}.")


def explain_choices(tallies: Sequence[Tally]) -> Name | None:
    def fits(rate: Callable[[float], float], some: Sequence[Tally] = tallies) -> bool:
        cases = [replace(case, epsilon=min(max(rate(case.epsilon), 0), 1)) for case, _ in some]
        return chance.plausible(some, [_solve("epsilon_greedy_probs", case) for case in cases])

    wrong = [tally for tally in tallies if not fits(float, [tally])]
    if name := _kind_of_row(tallies, wrong):
        return name
    implied = chance.implied_epsilons(tallies)
    constant = float(np.mean(list(implied.values()) or 0))
    if len(implied) > 1 and fits(lambda _: constant):
        hint = f"You explore at a rate of about {constant:.2f}, whatever epsilon is given."
        return Name("argument-ignored", hint)
    worst = chance.worst_rate(
        tallies, [_solve("epsilon_greedy_probs", case) or {} for case, _ in tallies]
    )
    if (
        worst
        and (given := worst.tally.case.epsilon) in implied
        and fits(lambda e: implied.get(e, e))
    ):
        hint = (
            "Your choices are epsilon-greedy, but at another rate: "
            f"given {given:g}, they behave like {implied[given]:.2f}."
        )
        return Name(RATES["epsilon"][0], hint)
    if any(not 0 <= action < len(case.q_values) for case, counts in tallies for action in counts):
        return None
    if all(len(counts) == 1 for _, counts in tallies):
        hint = "Every draw for a row is the same, as if each call seeded a new generator."
        return Name("same-draw-every-call", hint)
    if fits(float, [tally for tally in tallies if tally.case.epsilon == 0]):
        hint = "Your greedy choice is right, but exploring does not treat all actions alike."
        return Name("uneven-exploration", hint) if 0 in implied else None
    return None


def _solve(function: str, case: Case) -> Outcome | None:
    return try_rule(function, getattr(agents, function), SIGNATURES[function], case)


def _kind_of_row(
    seen: Sequence[Observation | Tally], wrong: Sequence[Observation | Tally]
) -> Name | None:
    """A mistake in selection that only one kind of row brings out."""
    if not wrong:
        return None
    if all(has_tie(each.case) for each in wrong):
        hint = (
            "Your code goes wrong only when best actions are tied. Each action still gets its "
            "share of epsilon, and the tied ones split the rest between them."
        )
        return Name("ties-mishandled", hint)
    negative = [each for each in seen if max(each.case.q_values) <= 0 and each.case.epsilon < 1]
    if (
        len(wrong) > 1
        and all(each in negative for each in wrong)
        and 2 * len(wrong) > len(negative)
    ):
        return STARTS_AT_ZERO.name
    right_sizes = {len(each.case.q_values) for each in seen} - {len(w.case.q_values) for w in wrong}
    return HARD_CODED if right_sizes in ({4}, {6}) and len(wrong) > len(seen) / 2 else None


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

    accounts = list(_accounts(function))
    name = next((name for name, predict in accounts if fits(predict)), None)
    if name is None and function in TD and any(fits(predict, False) for _, predict in accounts):
        return PAST_TERMINAL.name
    return name


def _values(outcome: Outcome | None) -> Outcome | None:
    return outcome and {key: value for key, value in outcome.items() if "counts" not in key}


def _accounts(function: str) -> Iterator[Account]:
    params = SIGNATURES[function]
    solve = partial(_solve, function)

    def changing(param: str, change: Callable[[Case], Any]) -> Callable[[Case], Outcome | None]:
        return lambda case: solve(replace(case, **{param: change(case)}))

    def scaled(param: str, change: Callable[[float], float], case: Case) -> float | None:
        return None if getattr(case, param) is None else change(getattr(case, param))

    if function in TD:
        hint = "Your target leaves out the next value, though the step did not terminate."
        yield Name("future-dropped", hint), changing("terminated", lambda c: True)
    rates = [param for param in RATES if param in params]
    for param in rates:
        mistake, noun = RATES[param]
        for words, change in RATE_CHANGES.items():
            hint = f"Your numbers imply that the {noun} is {words.format(param)}, not {param}."
            yield Name(mistake, hint), changing(param, partial(scaled, param, change))
    if "alpha" in params:
        hint = "Your numbers imply that the step size is {}, not alpha."
        yield Name(RATES["alpha"][0], hint.format("gamma")), changing("alpha", lambda c: c.gamma)
        product = changing("alpha", lambda c: (c.alpha or 0) * c.gamma)
        yield Name(RATES["alpha"][0], hint.format("alpha times gamma")), product
    if "counts" in params:
        hint = "You step by 1/count even when alpha is given. That is only for alpha=None."
        yield Name("alpha-ignored", hint), changing("alpha", lambda c: None)
    if function != "epsilon_greedy_probs":
        for words, change in REWARD_CHANGES.items():
            hint = f"Your numbers imply that your code {words}. Use each reward as it is given."
            yield Name("wrong-reward", hint), partial(_with_rewards, solve, change)
    if function in TD:
        yield from _next_value_accounts(function)
    for words, change in ROUNDINGS.items():
        hint = f"Your result is the right one, {words}. Keep its full precision."
        yield Name("result-rounded", hint), partial(_rounded, solve, change)
    for param in rates:
        for constant in CONSTANTS:
            hint = (
                f"Your numbers imply {param} = {constant:g}, whatever is given. Use the argument."
            )
            yield Name("argument-ignored", hint), partial(_with_constant, solve, param, constant)


def _next_value_accounts(function: str) -> Iterator[Account]:
    def using(next_value: Callable[[Step], Any], case: Case) -> Outcome | None:
        [(_, rule)] = td(lambda step: step.result(next_value(step)), function)
        return try_rule(function, rule, SIGNATURES[function], case)

    def averaging(epsilon: float | None, case: Case) -> Outcome | None:
        rate = case.epsilon if epsilon is None else epsilon
        return using(lambda s: agents.epsilon_greedy_probs(s.row, rate) @ s.row, case)

    for words, next_value in NEXT_VALUES.items():
        hint = f"Your numbers imply that your target looks ahead to {words}."
        yield Name("wrong-next-value", hint), partial(using, next_value)
    if function != "td0_update":
        average = Name("wrong-next-value", "Your target averages the next state's values.")
        for epsilon in (None, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5):
            name = EXPECTED_SARSA.name if function == "sarsa_update" else average
            yield name, partial(averaging, epsilon)


Solver = Callable[[Case], Outcome | None]


def _with_constant(solve: Solver, param: str, constant: float, case: Case) -> Outcome | None:
    return solve(replace(case, **{param: constant}))


def _with_rewards(solve: Solver, change: Callable[[float], float], case: Case) -> Outcome | None:
    rewards = [change(reward) for reward in case.rewards]
    episode = [(state, action, change(reward)) for state, action, reward in case.episode]
    return solve(replace(case, reward=change(case.reward), rewards=rewards, episode=episode))


def _rounded(solve: Solver, change: Callable[[float], float], case: Case) -> Outcome | None:
    return {key: change(value) for key, value in (solve(case) or {}).items()}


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
    if always(lambda case, expected, actual: within(expected, actual)):
        hint = "The update itself is right, but you change other entries too. Leave them alone."
        return Name("extra-entries-changed", hint)
    if function in TD and always(lambda case, expected, actual: len(actual) <= 1):
        table = SIGNATURES[function][0]
        for words, entry in ENTRIES.items():
            if all(actual.keys() <= {label(table, entry(case))} for case, _, actual in results):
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
        jumped = _values(_solve(function, replace(case, alpha=1.0))) or {}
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
        "Your values head for the right target, but by the wrong step size: for instance "
        "{1:.3g} of the way, where it should be {0:.3g}."
    )
    return Name(RATES["alpha"][0], hint.format(*shares[0]))


def _condition(seen: Sequence[Observation]) -> str | None:
    """A feature that the wrong cases have, and the right ones lack."""
    telling = [observation for observation in seen if observation.expected]
    if all(not observation.right for observation in telling):
        return None
    wrong = [not observation.right for observation in telling]
    falls = [
        any(value < case.entry(key) for key, value in expected.items())
        for case, expected, _ in telling
    ]
    features = {words: [holds(o.case) for o in telling] for words, holds in CONDITIONS.items()}
    features |= {"the value should fall": falls, "the value should rise": [not f for f in falls]}
    for words, feature in features.items():
        with_it = [is_wrong for is_wrong, has in zip(wrong, feature, strict=True) if has]
        if sum(with_it) == sum(wrong) > len(with_it) / 2 and 3 * len(with_it) < 2 * len(wrong):
            return words
    return None

"""Accounts of what wrong code may be doing: each is the solution with one thing changed."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.diagnosis.mistakes import EXPECTED_SARSA
from autograder.diagnosis.rules import SIGNATURES, TD, Step, td
from checker.cases import Case, Outcome, try_rule
from checker.verdict import Name
from solution import agents

CONSTANTS = [0.001, 0.005, 0.995, 0.999, *(k / 100 for k in range(101))]
CLIPS = (1, 2, 5, 10, 20, 50, 100)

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


def solve_as(function: str, case: Case) -> Outcome | None:
    return try_rule(function, getattr(agents, function), SIGNATURES[function], case)


def accounts(function: str) -> Iterator[Account]:
    params = SIGNATURES[function]
    solve = partial(solve_as, function)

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
        for limit in CLIPS:
            hint = f"You clip the TD error to between -{limit} and {limit}. Use all of it."
            yield Name("error-clipped", hint), partial(_clipped, solve, limit)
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


def _clipped(solve: Solver, limit: float, case: Case) -> Outcome | None:
    reach = limit * (case.alpha or 0)
    return {
        key: min(max(value, case.entry(key) - reach), case.entry(key) + reach)
        for key, value in (solve(case) or {}).items()
    }


def _rounded(solve: Solver, change: Callable[[float], float], case: Case) -> Outcome | None:
    return {key: change(value) for key, value in (solve(case) or {}).items()}

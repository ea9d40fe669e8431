"""One call of a single-step function: its inputs, and what it did."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set, Sized
from numbers import Number
from reprlib import repr as brief
from typing import Any

import numpy as np
from msgspec import Struct

TOLERANCE = 1e-9
MAX_LENGTH = 10_000  # of a returned sequence
TABLES = {"q": np.float64, "v": np.float64, "q_values": np.float64, "counts": np.int64}
RETURN_VALUES = ("epsilon_greedy_probs", "discounted_returns")

Rule = Callable[..., Any]
# What a call did: {"q[3,1]": 1.37} for each entry that it changed, {"0": 0.1} for each item of
# the sequence that it returned.
Outcome = dict[str, float]


class WrongResult(Exception):
    """A function returned the wrong kind of thing."""

    def __init__(self, message: str, value: object = None) -> None:
        super().__init__(message)
        self.value = value


class Case(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Arguments by name. Each function takes the ones in its signature."""

    q: list[list[float]] = []
    v: list[float] = []
    q_values: list[float] = []
    counts: list[list[int]] = []
    episode: list[tuple[int, int, int | float]] = []
    rewards: list[int | float] = []
    state: int = 0
    action: int = 0
    reward: int | float = 0
    next_state: int = 0
    next_action: int = 0
    terminated: bool = False
    alpha: float | None = None
    gamma: float = 0.0
    epsilon: float = 0.0

    def argument(self, name: str) -> Any:
        """A fresh copy, of the type that the function is promised."""
        value = getattr(self, name)
        if name in TABLES:
            return np.array(value, dtype=TABLES[name])
        return list(value) if isinstance(value, list) else value

    def entry(self, key: str) -> float:
        """The value that an Outcome's entry, such as "q[3,1]", had before the call."""
        name, _, index = key.rstrip("]").partition("[")
        return float(self.argument(name)[tuple(map(int, index.split(",")))])


class Answer(Struct, tag=True):
    returned: list[float]
    tables: dict[str, list[float]]  # each array argument afterwards, flattened


def call(function: str, rule: Rule, params: Sequence[str], case: Case) -> Answer:
    """Call `rule` as the given function of the assignment."""
    arguments = {name: case.argument(name) for name in params}
    returned = rule(*arguments.values())
    tables = {name: arguments[name].ravel().tolist() for name in params if name in TABLES}
    return Answer(as_numbers(returned) if function in RETURN_VALUES else [], tables)


def as_numbers(value: Any) -> list[float]:
    """Any flat sequence of numbers, as a list."""
    if isinstance(value, np.ndarray):
        if value.ndim != 1:
            raise WrongResult(f"an array of shape {value.shape}, not a flat sequence of numbers")
    elif isinstance(value, Mapping | Set | str | bytes) or not isinstance(value, Sized):
        raise WrongResult(f"{brief(value)}, not a list or array of numbers")
    if len(value) > MAX_LENGTH:
        raise WrongResult(f"{len(value):,} items, far too many")
    items: Any = value
    for item in items:
        if not isinstance(item[()] if isinstance(item, np.ndarray) else item, Number):
            raise WrongResult(f"a sequence that holds {brief(item)}, which is not a number")
    return [float(item) for item in items]


def outcome_of(case: Case, answer: Answer) -> Outcome:
    outcome = {str(index): value for index, value in enumerate(answer.returned)}
    for name, after in answer.tables.items():
        # The counts only matter when they set the step size.
        if name in TABLES and (name != "counts" or case.alpha is None):
            outcome |= changes(name, case.argument(name), after)
    return outcome


def changes(name: str, before: Any, after: Iterable[float]) -> Outcome:
    """The entries of an array that differ from those of its flattened later state."""
    return {
        label(name, np.unravel_index(index, before.shape)): new
        for index, (old, new) in enumerate(zip(before.ravel().tolist(), after, strict=False))
        if old != new and not close(old, new)
    }


def label(name: str, index: Iterable[object]) -> str:
    return f"{name}[{','.join(map(str, index))}]"


def close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def same(a: Outcome | None, b: Outcome | None) -> bool:
    """Whether two outcomes agree. None stands for a call that crashed or gave NaN or infinity."""
    if a is None or b is None:
        return a is b
    return a.keys() == b.keys() and all(close(a[key], b[key]) for key in a)


def finite(outcome: Outcome) -> Outcome | None:
    return outcome if all(map(math.isfinite, outcome.values())) else None


def try_rule(function: str, rule: Rule, params: Sequence[str], case: Case) -> Outcome | None:
    """The outcome of a rule that is allowed to be wrong."""
    try:
        with np.errstate(all="ignore"):
            return finite(outcome_of(case, call(function, rule, params, case)))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None

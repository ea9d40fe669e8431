"""Slips that many formulas share: in a rate, in the rewards, and in moving a value. Staff only."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from checker.slips import COMMON, RARE, UNCOMMON, Slip, Term

Change = Callable[[float], float]
Move = Callable[[float, float, float], float]  # old value, target, step size -> new value

CONSTANTS = [0.001, 0.005, 0.995, 0.999, *(k / 100 for k in range(101))]
RATE_CHANGES: dict[str, Change] = {
    "1 - {}": lambda x: 1 - x,
    "minus {}": lambda x: -x,
    "{} squared": lambda x: x * x,
    "the square root of {}": math.sqrt,
    "half of {}": lambda x: x / 2,
    "twice {}": lambda x: 2 * x,
    "a tenth of {}": lambda x: x / 10,
    "1 / {}": lambda x: 1 / x,
    "1 + {}": lambda x: 1 + x,
    "{} applied twice over": lambda x: 1 - (1 - x) ** 2,
}
REWARD_CHANGES: dict[str, Change] = {
    "negates the reward": lambda r: -r,
    "clips the reward to between -1 and 1": lambda r: min(max(r, -1), 1),
    "drops the reward's sign": abs,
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


def fixed(value: Any) -> Term:
    return lambda s: value


# Terms for any formula that moves a value towards a target.
MOVING = {"move": fixed(lambda old, target, step: old + step * (target - old))}


def rate_slips(rate: str, mistake: str, noun: str, usual: tuple[float, ...] = ()) -> Iterator[Slip]:
    """Wrong values for one argument. `usual` holds those that tutorials give it."""

    def changed(change: Change, s: Any) -> float | None:
        return None if getattr(s, rate) is None else change(getattr(s, rate))

    def slip(id: str, hint: str, rank: int, change: Change) -> Slip:
        return Slip(id, hint, rank).but(changes={rate: partial(changed, change)})

    for place, (words, change) in enumerate(RATE_CHANGES.items()):
        hint = f"Your numbers imply that the {noun} is {words.format(rate)}, not {rate}."
        yield slip(mistake, hint, UNCOMMON if place < 3 else RARE, change)
    # A step size of 0 cannot be told from an update that is never reached.
    for constant in (each for each in CONSTANTS if each or rate != "alpha"):
        hint = f"Your numbers imply {rate} = {constant:g}, not the {rate} that is given."
        yield slip(
            "argument-ignored", hint, UNCOMMON if constant in usual else RARE, fixed(constant)
        )
    for constant in usual:
        hint = (
            f"Given {rate} = 0, you use {constant:g} in its place. Python counts 0 as false, but "
            "it is a value like any other."
        )
        yield slip("zero-taken-as-missing", hint, RARE, partial(_or, constant))


def _or(constant: float, given: float) -> float:
    return given or constant


def alpha_slips() -> Iterator[Slip]:
    return rate_slips("alpha", "wrong-step-size", "step size", (0.01, 0.05, 0.1, 0.5))


def gamma_slips() -> Iterator[Slip]:
    hint = "Your numbers imply gamma = 1: your code does not discount."
    yield Slip("discount-ignored", hint, gamma=fixed(1.0))
    yield from rate_slips("gamma", "wrong-discount", "discount", (0.9, 0.95, 0.99))


def reward_slips() -> Iterator[Slip]:
    """These change the term `worth`, which the formula applies to each reward."""
    yield Slip(
        "reward-ignored", "Your target leaves out the reward.", UNCOMMON, worth=fixed(fixed(0))
    )
    for place, (words, change) in enumerate(REWARD_CHANGES.items()):
        hint = f"Your numbers imply that your code {words}. It must count as it is given."
        yield Slip("wrong-reward", hint, UNCOMMON if place < 2 else RARE, worth=fixed(change))


def _moves(id: str, hint: str, rank: int, *moves: Move) -> list[Slip]:
    return [Slip(id, hint, rank, move=fixed(move)) for move in moves]


def _clipped(limit: float, old: float, target: float, step: float) -> float:
    return old + step * min(max(target - old, -limit), limit)


NOT_IN_PLACE = (
    "The table did not change. Either your update is never reached, or its result goes into a "
    "copy, a local variable or the return value. It must change the very array that it is given."
)

MOVE_SLIPS = [
    *_moves("not-in-place", NOT_IN_PLACE, UNCOMMON, lambda old, target, step: old),
    *_moves(
        "alpha-ignored",
        "The value jumps all the way to its target, as if the step size were 1.",
        COMMON,
        lambda old, target, step: target,
    ),
    *_moves(
        "old-value-not-subtracted",
        "The value gains a share of the target itself. It should gain a share of the error: how "
        "far the target is from the old value.",
        COMMON,
        lambda old, target, step: old + step * target,
    ),
    *_moves(
        "old-value-not-kept",
        "Your new value is the step size times the error, and nothing more. That is only the "
        "change: the old value is missing.",
        COMMON,
        lambda old, target, step: step * (target - old),
    ),
    *_moves(
        "old-value-not-kept",
        "Your new value is the step size times the target, with nothing left of the old value. "
        "The step size should scale the whole error: the target minus the old value.",
        COMMON,
        lambda old, target, step: step * target,
    ),
    *_moves(
        "old-value-counted-twice",
        "The old value counts twice in your result. The update can be written as a step along the "
        "error, or as a weighted average, but a mix of the two is neither.",
        UNCOMMON,
        lambda old, target, step: (1 - step) * old + step * (target - old),
        lambda old, target, step: 2 * old + step * (target - old),
        lambda old, target, step: (2 - step) * old + step * target,
    ),
    *_moves(
        "error-sign-flipped",
        "The value moves away from its target, not towards it. Your error has the wrong sign.",
        COMMON,
        lambda old, target, step: old - step * (target - old),
    ),
    *_moves(
        "old-value-added",
        "Your error adds the old value to the target. An error is their difference.",
        UNCOMMON,
        lambda old, target, step: old + step * (target + old),
    ),
    *_moves(
        "operator-confused",
        "Your numbers imply that the step size and the error are added, not multiplied.",
        RARE,
        lambda old, target, step: old + step + (target - old),
    ),
    *_moves(
        "operator-confused",
        "Your numbers imply that the target and the old value are multiplied. An error is their "
        "difference.",
        RARE,
        lambda old, target, step: old + step * (target * old),
    ),
    *_moves(
        "operator-confused",
        "Your numbers imply a minus where (1 - alpha) should multiply the old value.",
        RARE,
        lambda old, target, step: (1 - step) - old + step * target,
    ),
    *_moves(
        "old-value-not-kept",
        "Your new value is the error, and nothing more.",
        RARE,
        lambda old, target, step: target - old,
    ),
    *(
        slip
        for limit in (1, 2, 5, 10, 20, 50, 100)
        for slip in _moves(
            "error-clipped",
            f"You clip the error to between -{limit} and {limit}. All of it must count.",
            RARE,
            partial(_clipped, limit),
        )
    ),
    *alpha_slips(),
]

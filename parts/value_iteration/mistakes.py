"""The formulas. Staff only.

A term that depends on the values is a function of them, so that it serves for every sweep.
Arrays are indexed [state, action, outcome], and short lists are padded with chance 0.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from checker.slips import COMMON, RARE, UNCOMMON, Formula, Slip, Term
from parts.value_iteration import mistakes_signs as signs
from parts.value_iteration.mistakes_signs import STOP_RULE

WEIGHTED = "An action's value is a mean over its outcomes, weighted by their probabilities."


def _table(s: Any) -> Any:
    rows = [list(actions.values()) for actions in s.model.values()]
    most = max(len(outcomes) for row in rows for outcomes in row)
    padded = [[[*each, *[(0, 0, 0, 0)] * (most - len(each))] for each in row] for row in rows]
    return np.array(padded, dtype=float)


def _only(s: Any, place: Any, weight: Any = 1.0) -> Any:
    """Weights that leave out every outcome but one."""
    return (np.arange(s.p.shape[2]) == np.asarray(place)[..., None]) * weight


def _as_indices(numbers: Any) -> Any:
    if (numbers % 1).any():
        raise IndexError("a fraction is no index")
    return numbers.astype(int)


def _repeats(s: Any) -> Any:
    """The outcomes whose next state comes again later in the same list."""
    same = (s.to[..., :, None] == s.to[..., None, :]) & s.real[..., None, :]
    return np.triu(same, 1).any(axis=3)


def _before_an_end(s: Any) -> Any:
    return s.ends.cumsum(axis=2) < s.ends.sum(axis=2, keepdims=True)


def _carried_over(q: Any) -> Any:
    """Each state's best action if it beats all the earlier states' best, and otherwise 0."""
    best = q.max(axis=1)
    return q.argmax(axis=1) * (best > np.maximum.accumulate(np.append(-np.inf, best[:-1])))


def _in_place(s: Any) -> Any:
    def sweep(v: Any) -> Any:
        v = v.copy()
        for state in range(len(v)):
            v[state] = s.stored(s.best(s.q(v)), v)[state]
        return v

    return sweep


def _own_gamma(gamma: float) -> Slip:
    hint = f"Your result fits a discount of {gamma}, whatever gamma you are given."
    return Slip("argument-ignored", hint, RARE, gamma=lambda s: gamma)


def _change_v(s: Any, v: Any) -> Any:
    s.v[:] = v
    return s.v


def _run(s: Any) -> Any:
    v = np.zeros(len(s.model))
    for count in signs.enough_sweeps(s.gamma if s.gamma < 1 else s.given.gamma):
        old, v = v, s.sweep(v)
        if s.stops(old, v, count) or not abs(v[0]) < 1e12:
            return s.answer(old, v)
    raise ArithmeticError("the values never settle")


ACTION_VALUES: dict[str, Term] = {
    "table": _table,
    "p": lambda s: s.table[..., 0],
    "real": lambda s: s.p > 0,
    "last": lambda s: s.real.sum(axis=2) - 1,
    "weight": lambda s: s.p,
    "to": lambda s: s.table[..., 1].astype(int),
    "reward": lambda s: s.table[..., 2],
    "ends": lambda s: s.table[..., 3] > 0,
    "goes_on": lambda s: ~s.ends,
    "ahead": lambda s: lambda v: v[s.to] * s.goes_on,
    "gain": lambda s: lambda v: s.weight * (s.reward + s.gamma * s.ahead(v)),
    "q": lambda s: lambda v: s.gain(v).sum(axis=2),
}
SWEEP = ACTION_VALUES | {
    "best": lambda s: lambda q: q.max(axis=1),
    "stored": lambda s: lambda best, old: best,
    "sweep": lambda s: lambda v: s.stored(s.best(s.q(v)), v),
    "result": lambda s: s.sweep(s.v),
}
POLICY = ACTION_VALUES | {
    "pick": lambda s: lambda q: q.argmax(axis=1),
    "result": lambda s: s.pick(s.q(s.v)),
}
ITERATION = SWEEP | {
    "change": lambda s: lambda move: np.abs(move).max(),
    "stops": lambda s: lambda old, new, count: s.change(new - old) <= s.tolerance,
    "answer": lambda s: lambda old, new: new,
    "result": _run,
}

ONE_OUTCOME = f"Only one of an action's outcomes counts in your result. {WEIGHTED}"
# In value_iteration, this cannot be told from stopping after one sweep.
NO_FUTURE = Slip(
    "future-ignored",
    "Only the rewards count in your result. An action is also worth what can be earned from the "
    "state that it leads to.",
    UNCOMMON,
    ahead=lambda s: lambda v: 0.0,
)
ACTION_VALUE_SLIPS = [
    Slip(
        "bootstraps-past-terminal",
        "You count the next state's value even where the step terminated. Nothing is earned after "
        "such a step, whatever v holds for the state that it reached.",
        goes_on=lambda s: True,
    ),
    Slip(
        "terminal-flag-inverted",
        "You count the next state's value only where the step terminated. Those are the very "
        "steps that have no future.",
        UNCOMMON,
        goes_on=lambda s: s.ends,
    ),
    Slip(
        "terminal-reward-dropped",
        "A step that terminates adds nothing to your result. It has no future, but it still pays "
        "its reward.",
        reward=lambda s: s.reward * ~s.ends,
    ),
    Slip(
        "terminal-by-state",
        "You give a state no value because some step terminates there. `terminated` belongs to one "
        "outcome, and another outcome can reach the same state and go on.",
        UNCOMMON,
        goes_on=lambda s: ~np.isin(s.to, s.to[s.ends]),
    ),
    Slip(
        "discount-ignored",
        "The next state's value counts in full in your result. It is one step away, so gamma "
        "discounts it.",
        gamma=lambda s: 1.0,
    ),
    *map(_own_gamma, (0.9, 0.95, 0.99)),
    Slip(
        "outcome-misread",
        "You take the reward for the next state, and the next state for the reward. An outcome is "
        "(probability, next_state, reward, terminated).",
        RARE,
        to=lambda s: _as_indices(s.table[..., 2]),
        reward=lambda s: s.table[..., 1],
    ),
    Slip(
        "discount-applied-twice",
        "You discount the next state's value twice. It is only one step away.",
        RARE,
        gamma=lambda s: s.gamma**2,
    ),
    Slip(
        "terminal-overwrites-total",
        f"An outcome that terminates replaces those that were listed before it. {WEIGHTED}",
        RARE,
        weight=lambda s: s.p * ~_before_an_end(s),
    ),
    Slip(
        "terminal-overwrites-total",
        f"An outcome that terminates replaces those that were listed before it. {WEIGHTED}",
        RARE,
        weight=lambda s: np.where(s.ends, 1.0, s.p) * ~_before_an_end(s),
    ),
    Slip(
        "terminal-ends-the-action",
        "If one outcome terminates, you give the action's other outcomes no future either. "
        "`terminated` belongs to one outcome.",
        RARE,
        goes_on=lambda s: ~s.ends.any(axis=2, keepdims=True),
    ),
    Slip(
        "reward-discounted",
        "You discount the reward as well. It is paid now, and only the future is discounted.",
        UNCOMMON,
        gain=lambda s: lambda v: s.weight * s.gamma * (s.reward + s.ahead(v)),
    ),
    Slip(
        "reward-ignored",
        "The rewards play no part in your result. An action is worth its reward and its future.",
        reward=lambda s: 0.0,
    ),
    Slip(
        "bootstraps-from-current-state",
        "You add the value of the state that the step leaves. The future starts in the state that "
        "it reaches.",
        UNCOMMON,
        ahead=lambda s: lambda v: v[:, None, None] * s.goes_on,
    ),
    Slip(
        "probability-ignored",
        f"You count every outcome in full, however unlikely it is. {WEIGHTED}",
        weight=lambda s: s.real,
    ),
    Slip(
        "probability-ignored",
        f"You treat an action's outcomes as equally likely. {WEIGHTED}",
        UNCOMMON,
        weight=lambda s: s.real / (s.last[..., None] + 1),
    ),
    Slip(
        "mean-divided-again",
        "You divide by the number of outcomes. Their probabilities already add up to 1.",
        UNCOMMON,
        weight=lambda s: s.p / (s.last[..., None] + 1),
    ),
    Slip(
        "reward-not-weighted",
        f"Each outcome's reward counts in full, and only its future is weighted. {WEIGHTED}",
        gain=lambda s: lambda v: s.reward * s.real + s.weight * s.gamma * s.ahead(v),
    ),
    Slip(
        "future-not-weighted",
        f"Each outcome's future counts in full, and only its reward is weighted. {WEIGHTED}",
        gain=lambda s: lambda v: s.weight * s.reward + s.real * s.gamma * s.ahead(v),
    ),
    Slip(
        "terminal-reward-not-weighted",
        f"An outcome that terminates counts in full, however unlikely it is. {WEIGHTED}",
        UNCOMMON,
        weight=lambda s: np.where(s.ends, 1.0, s.p),
    ),
    Slip("one-outcome-only", ONE_OUTCOME, weight=lambda s: _only(s, 0)),
    Slip("one-outcome-only", ONE_OUTCOME, weight=lambda s: _only(s, s.last, s.p)),
    Slip("one-outcome-only", ONE_OUTCOME, UNCOMMON, weight=lambda s: _only(s, 0, s.p)),
    Slip("one-outcome-only", ONE_OUTCOME, RARE, weight=lambda s: _only(s, s.last)),
    Slip("one-outcome-only", ONE_OUTCOME, RARE, weight=lambda s: _only(s, s.p.argmax(axis=2))),
    Slip(
        "outcomes-cut-short",
        f"You leave out the outcomes that are listed after one that terminates. {WEIGHTED}",
        RARE,
        weight=lambda s: s.p * (s.ends.cumsum(axis=2) - s.ends == 0),
    ),
    Slip(
        "repeated-state-overwritten",
        "Where two outcomes reach the same state, only the later one counts in your result. Each "
        "has its own probability.",
        RARE,
        weight=lambda s: s.p * ~_repeats(s),
    ),
    Slip(
        "best-outcome-taken",
        f"You choose among outcomes, but only the action can be chosen. {WEIGHTED}",
        UNCOMMON,
        q=lambda s: lambda v: np.where(s.real, s.gain(v), -np.inf).max(axis=2),
    ),
    Slip(
        "best-outcome-taken",
        f"You compare an action with the others before all its outcomes are added up. {WEIGHTED}",
        RARE,
        q=lambda s: lambda v: s.gain(v).cumsum(axis=2).max(axis=2),
    ),
    Slip(
        "total-carried-over",
        "Each action's value includes those of the actions before it. Each has a sum of its own.",
        UNCOMMON,
        q=lambda s: lambda v: s.gain(v).sum(axis=2).cumsum(axis=1),
    ),
    Slip(
        "total-carried-over",
        "Each state's action values include those of the states before it. Each state has sums "
        "of its own.",
        RARE,
        q=lambda s: lambda v: s.gain(v).sum(axis=2).cumsum(axis=0),
    ),
    Slip(
        "last-action-skipped",
        "You never consider the last action.",
        RARE,
        q=lambda s: lambda v: s.gain(v).sum(axis=2)[:, :-1],
    ),
]

BELOW_ZERO = (
    "Where every action is worth less than 0, you find no best one. Values can be negative."
)
BEST = "A state is worth as much as its best action."
SWEEP_SLIPS = [
    *ACTION_VALUE_SLIPS,
    Slip("best-value-starts-at-zero", BELOW_ZERO, best=lambda s: lambda q: q.max(axis=1).clip(0)),
    Slip(
        "mean-for-max",
        f"You take the mean over the actions, which values a random policy. {BEST}",
        UNCOMMON,
        best=lambda s: lambda q: q.mean(axis=1),
    ),
    Slip(
        "sum-for-max",
        f"You add up the values of all the actions. {BEST}",
        UNCOMMON,
        best=lambda s: lambda q: q.sum(axis=1),
    ),
    Slip(
        "min-for-max", f"You take the worst action. {BEST}", RARE, best=lambda s: lambda q: q.min(1)
    ),
    Slip(
        "argmax-for-max",
        f"Your result holds the best action's number, not its value. {BEST}",
        UNCOMMON,
        best=lambda s: lambda q: q.argmax(axis=1).astype(float),
    ),
    Slip(
        "max-over-one-action",
        f"Only the last action counts in your result. {BEST}",
        UNCOMMON,
        best=lambda s: lambda q: q[:, -1],
    ),
    Slip(
        "best-carried-over",
        "A state gets the value of an earlier state, where that is higher. Each state compares "
        "only its own actions.",
        UNCOMMON,
        best=lambda s: lambda q: np.maximum.accumulate(q.max(axis=1)),
    ),
    Slip(
        "old-value-competes",
        "Your values never fall. A sweep replaces each value, even by a lower one.",
        UNCOMMON,
        stored=lambda s: np.maximum,
    ),
    Slip(
        "terminal-by-state",
        "You give a state no value because some step terminates there. `terminated` belongs to one "
        "outcome, and every state is swept alike.",
        RARE,
        stored=lambda s: lambda best, old: best * ~np.isin(range(len(best)), s.to[s.ends]),
    ),
    Slip(
        "old-value-added",
        "You add the new value to the old one. A sweep replaces it.",
        UNCOMMON,
        stored=lambda s: np.add,
    ),
    Slip(
        "integer-table",
        "Your values have lost their fractions, as they do in an array of integers.",
        UNCOMMON,
        stored=lambda s: lambda best, old: np.trunc(best),
    ),
]

SAME_SWEEP = (
    "Later states use values that this same sweep has just made. Every new value comes from the "
    "old v."
)
ONLY_IN_A_SWEEP = [
    NO_FUTURE,
    Slip("sweeps-in-place", SAME_SWEEP, sweep=_in_place),
    Slip(
        "input-changed",
        "You write into v, which belongs to the caller. The new values go in a new array.",
        result=lambda s: _change_v(s, s.sweep(s.v)),
    ),
    Slip("old-values-returned", "You return the old values.", RARE, result=lambda s: s.v),
    Slip(
        "old-values-not-read",
        "Your result does not depend on v: the values ahead come from the array that you are "
        "filling. Every new value comes from the old v.",
        UNCOMMON,
        result=lambda s: _in_place(s)(np.zeros(len(s.v))),
    ),
]

POLICY_SLIPS = [
    NO_FUTURE,
    *ACTION_VALUE_SLIPS,
    Slip(
        "returns-value-not-action",
        "Your result holds the best values. A policy holds the actions that have them.",
        pick=lambda s: lambda q: q.max(axis=1),
    ),
    Slip(
        "returns-value-not-action",
        "Your result holds the best values, cut to integers. A policy holds the actions.",
        UNCOMMON,
        pick=lambda s: lambda q: np.trunc(q.max(axis=1)),
    ),
    Slip(
        "min-for-max", "You take the worst action.", UNCOMMON, pick=lambda s: lambda q: q.argmin(1)
    ),
    Slip(
        "best-value-starts-at-zero",
        BELOW_ZERO,
        pick=lambda s: lambda q: q.clip(0).argmax(axis=1),
    ),
    Slip(
        "best-carried-over",
        "An action must beat the best of the earlier states to be chosen. Each state compares only "
        "its own actions.",
        UNCOMMON,
        pick=lambda s: _carried_over,
    ),
    Slip(
        "values-swept-first",
        "Your actions are best for the values after one more sweep, and not for the given v.",
        RARE,
        result=lambda s: s.pick(s.q(s.q(s.v).max(axis=1))),
    ),
    Slip(
        "best-value-not-kept",
        "You take the last action that beats the first. Each must beat the best one so far.",
        RARE,
        pick=lambda s: lambda q: ((q > q[:, :1]) * np.arange(q.shape[1])).max(axis=1),
    ),
    Slip(
        "best-value-not-kept",
        "You always end with the last action, whichever is best.",
        UNCOMMON,
        pick=lambda s: lambda q: np.full(len(q), q.shape[1] - 1),
    ),
    Slip(
        "integer-table",
        "You compare action values that have lost their fractions, as in an array of integers.",
        RARE,
        pick=lambda s: lambda q: np.trunc(q).argmax(axis=1),
    ),
]


def _stop_slip(id: str, what: str, change: Any, rank: int = UNCOMMON) -> Slip:
    return Slip(id, f"{what} {STOP_RULE}", rank, change=lambda s: change)


def _after(sweeps: int, id: str, hint: str) -> Slip:
    return Slip(id, hint, UNCOMMON, stops=lambda s: lambda old, new, count: count == sweeps)


FALLING = "You stop while values are still falling."
ONE_STATE = "You stop as soon as one state has settled."
STOP_SLIPS = [
    _stop_slip("change-keeps-its-sign", FALLING, np.max, COMMON),
    _stop_slip("change-keeps-its-sign", FALLING, lambda move: abs(move.max())),
    _stop_slip(
        "change-keeps-its-sign", "You stop while values are still rising.", lambda m: -m.min()
    ),
    _stop_slip("changes-cancel", "You let rises and falls cancel out.", lambda m: abs(m.sum())),
    _stop_slip("changes-cancel", "You let falls cancel out rises.", np.sum),
    _stop_slip("change-of-one-state", ONE_STATE, lambda move: abs(move[-1]), COMMON),
    _stop_slip("change-of-one-state", ONE_STATE, lambda move: np.abs(move).min()),
    _stop_slip("mean-change", "You stop when the mean change is small.", lambda m: abs(m).mean()),
    _stop_slip("squared-change", "You stop when the squared change is small.", lambda m: m @ m),
    Slip(
        "relative-tolerance",
        f"You allow large values to move further, as np.allclose does by default. {STOP_RULE}",
        UNCOMMON,
        stops=lambda s: lambda old, new, count: np.allclose(new, old, atol=s.tolerance),
    ),
    Slip(
        "stops-when-policy-settles",
        f"You stop when the best actions stay the same, but the values still move. {STOP_RULE}",
        RARE,
        stops=lambda s: lambda old, new, count: (s.q(old).argmax(1) == s.q(new).argmax(1)).all(),
    ),
    _after(
        1,
        "stops-after-one-sweep",
        "Your result is what a single sweep gives, so later rewards do not reach it. That also "
        "happens when the old and the new values are one array, so that they never differ.",
    ),
    _after(
        2,
        "compares-array-with-itself",
        "You return the values of the second sweep. That happens when the old and the new values "
        "have become one array, so that they never differ.",
    ),
    Slip(
        "returns-policy-not-values",
        "You return the best actions. This function returns the values.",
        RARE,
        answer=lambda s: lambda old, new: s.q(new).argmax(axis=1),
    ),
]
OTHER_ORDERS = [Slip("", "", sweep=_in_place), Slip("", "", answer=lambda s: lambda old, new: old)]


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    return {
        "value_sweep": Formula(SWEEP, [*SWEEP_SLIPS, *ONLY_IN_A_SWEEP], sign=signs.of_a_sweep),
        "greedy_policy": Formula(POLICY, POLICY_SLIPS, sign=partial(signs.of_a_policy, SWEEP)),
        "value_iteration": Formula(
            ITERATION,
            [*SWEEP_SLIPS, *STOP_SLIPS],
            OTHER_ORDERS,
            sign=partial(signs.of_an_iteration, Formula(SWEEP, SWEEP_SLIPS), OTHER_ORDERS[0]),
        ),
    }

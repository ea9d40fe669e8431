"""The formulas of returns and of updates from whole episodes, with their slips. Staff only."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, takewhile
from typing import Any

import numpy as np

from checker.cases import differences, label, same
from checker.slips import COMMON, UNCOMMON, Formula, Observation, Slip, Term
from checker.verdict import Name
from parts.common import mistakes_weights
from parts.common.mistakes import (
    MOVE_SLIPS,
    MOVING,
    NOT_IN_PLACE,
    fixed,
    gamma_slips,
    reward_slips,
)


def backwards(rewards: Sequence[float], gamma: float, kind: Any = float) -> list[float]:
    return list(accumulate(reversed(rewards), lambda g, reward: kind(reward + gamma * g)))[::-1]


def firsts(keys: Sequence[Any]) -> list[int]:
    """The place of each key's first visit."""
    return sorted({key: t for t, key in reversed(list(enumerate(keys)))}.values())


def _slips(term: str, id: str, hint: str, rank: int, *ways: Term) -> list[Slip]:
    return [Slip(id, hint, rank).but(changes={term: way}) for way in ways]


def _standardised(pad: float, s: Any) -> Any:
    return (s.returns - np.mean(s.returns)) / (np.std(s.returns) + pad)


RETURN_TERMS: dict[str, Term] = {
    "worth": fixed(lambda reward: reward),
    "r": lambda s: [s.worth(reward) for reward in s.rewards],
    "powers": lambda s: s.gamma ** np.arange(len(s.r)),
    "returns": lambda s: backwards(s.r, s.gamma),
    "result": lambda s: [float(g) for g in s.returns],
}

RETURN_SLIPS = [
    *_slips(
        "returns",
        "returns-forwards",
        "Your returns run through the rewards in the wrong direction, and hold the ones from the "
        "episode's start. G_t holds the rewards from step t to the end.",
        COMMON,
        lambda s: backwards(s.r[::-1], s.gamma)[::-1],
        lambda s: backwards(s.r[::-1], s.gamma),
        lambda s: np.cumsum(s.powers * s.r),
    ),
    *_slips(
        "returns",
        "returns-reversed",
        "Your returns meet their steps in reverse order. The first step needs G_0.",
        COMMON,
        lambda s: s.returns[::-1],
    ),
    *_slips(
        "returns",
        "reward-off-by-one",
        "Each return starts one reward late. G_t starts with step t's own reward.",
        COMMON,
        lambda s: [*s.returns[1:], 0],
        lambda s: np.subtract(s.returns, s.r),
    ),
    *_slips(
        "returns",
        "whole-return-everywhere",
        "Every step gets the whole episode's return, G_0. G_t leaves out the rewards before t.",
        COMMON,
        lambda s: s.returns[:1] * len(s.r),
    ),
    *_slips(
        "returns",
        "discount-from-episode-start",
        "You discount each reward by its distance from the episode's start. For G_t, the "
        "distance is counted from step t.",
        COMMON,
        lambda s: s.powers * s.returns,
    ),
    *_slips(
        "returns",
        "last-reward-as-return",
        "Every step's return comes from the episode's last reward alone. G_t adds up all the "
        "rewards from step t to the end.",
        UNCOMMON,
        lambda s: s.r[-1:] * len(s.r),
        lambda s: s.powers[::-1] * s.r[-1],
    ),
    *_slips(
        "returns",
        "first-reward-discounted",
        "You discount the step's own reward too. Only what comes after it is discounted.",
        UNCOMMON,
        lambda s: np.multiply(s.gamma, s.returns),
    ),
    *_slips(
        "returns",
        "discount-not-compounded",
        "You apply gamma once to a reward, however far off it is. Each further step must discount "
        "it again.",
        UNCOMMON,
        lambda s: np.multiply(s.gamma, backwards(s.r, 1)) + np.multiply(1 - s.gamma, s.r),
        lambda s: np.multiply(s.gamma, backwards(s.r, 1)),
    ),
    *_slips(
        "returns",
        "discount-reversed",
        "You discount the early rewards most, and the last one least. It is the other way round.",
        UNCOMMON,
        lambda s: backwards(s.powers[::-1] * s.r, 1),
    ),
    *_slips(
        "returns",
        "returns-look-one-step",
        "Each step's own reward, alone, stands where its return should. G_t holds all the rewards "
        "from step t to the end.",
        UNCOMMON,
        lambda s: s.r,
        lambda s: s.powers * s.r,
    ),
    *_slips(
        "returns",
        "returns-look-one-step",
        "Your return holds just two rewards. G_t holds all of them from step t to the end.",
        UNCOMMON,
        lambda s: s.r + np.multiply(s.gamma, [*s.r[1:], 0]),
    ),
    *_slips(
        "returns",
        "last-reward-dropped",
        "Your returns leave out the episode's last reward.",
        UNCOMMON,
        lambda s: backwards([*s.r[:-1], 0], s.gamma),
    ),
    *_slips(
        "returns",
        "first-return-missing",
        "G_0 is left at 0. The first step has a return too.",
        UNCOMMON,
        lambda s: [0, *s.returns[1:]],
    ),
    *_slips(
        "returns",
        "returns-made-whole",
        "Your returns lose their fractions when the rewards are integers, as they do in an array "
        "that takes its type from the rewards.",
        UNCOMMON,
        lambda s: np.array(s.returns).astype(np.array(s.r).dtype),
        lambda s: backwards(s.r, s.gamma, np.array(s.r).dtype.type),
    ),
    *_slips(
        "returns",
        "returns-normalised",
        "You normalise the returns, by taking their mean from each. They must stay as they are.",
        UNCOMMON,
        lambda s: s.returns - np.mean(s.returns),
        *(partial(_standardised, pad) for pad in (0, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1.1920929e-07)),
    ),
    *_slips(
        "returns",
        "returns-averaged",
        "You divide each return by a number of steps. A return is a sum, not a mean.",
        UNCOMMON,
        lambda s: np.divide(s.returns, len(s.r)),
        lambda s: np.divide(s.returns, range(len(s.r), 0, -1)),
    ),
    *gamma_slips(),
    *reward_slips(),
]

RETURNS = Formula(
    RETURN_TERMS,
    RETURN_SLIPS,
    conditions={"the same reward occurs twice": lambda s: len(set(s.r)) < len(s.r)},
    sign=mistakes_weights.of_returns,
)


def _learn(s: Any) -> None:
    keys, table, divisor = s.keys, s.table, None
    for t in s.visits:
        key = keys[t]
        if s.alpha is None:
            s.counts[key], divisor = s.count(
                int(s.counts[key]), keys.count(key) if s.recounts else 0
            )
        table[key] = s.move(table[key], s.returns[s.source(t)], s.step(key, divisor))


def _count(hint: str, rank: int, *ways: Callable[[int, int], tuple[int, float]]) -> list[Slip]:
    """Each way takes the count so far and the visits, to the new count and the divisor."""
    return [
        Slip("count-out-of-step", hint, rank, count=fixed(way), recounts=fixed(True))
        for way in ways
    ]


def _alpha_or(constant: float, s: Any) -> float:
    return constant if s.alpha is None else float(s.alpha)


def _step_or(constant: float, s: Any) -> Callable[..., float]:
    return lambda key, count: _alpha_or(constant, s)


def _returns_without_repeats(s: Any) -> dict[int, float]:
    kept = firsts(s.keys)
    returns = backwards([s.r[t] for t in kept], s.gamma)
    return dict.fromkeys(s.all_visits, 0.0) | dict(zip(kept, returns, strict=True))


def _has_no_repeats(seen: Observation) -> bool:
    return sum("counts" not in key for key in seen.expected) == len(seen.case["episode"])


def _sign(seen: Sequence[Observation]) -> Name | None:
    def values(outcome: dict[str, float] | None) -> dict[str, float] | None:
        return outcome and {key: value for key, value in outcome.items() if "counts" not in key}

    if all(same(values(each.expected), values(each.actual)) for each in seen):
        return Name("count-out-of-step", "Your values are right, but your counts are not.")
    # The last step's return is its own reward, however the others are worked out.
    wrong = [each for each in seen if not each.right]
    for case, expected, actual, _ in wrong:
        if actual is None or actual.keys() != expected.keys():
            return None
        table = "q" if "q" in case else "v"
        *earlier, last = (label(table, step[: 1 + (table == "q")]) for step in case["episode"])
        if last not in earlier and last in differences(expected, actual):
            return None
    if sum(_has_no_repeats(each) for each in wrong) < 3:
        return None
    hint = (
        "An episode's last step is learned rightly, but the steps before it move towards other "
        "values than their returns. G_t holds every reward from step t on, each discounted by "
        "its distance from t."
    )
    return Name("wrong-returns", hint)


def episode_formula(table: str, visits: str, slips: Sequence[Slip] = ()) -> Formula:
    """`table` is "q" or "v". `visits` is the rule."""
    entry = "pair" if table == "q" else "state"
    rule = "its first visit alone" if visits == "first" else "every visit"
    repeated = f"A repeated {entry} learns from {{}}. In this assignment, it learns from {rule}."
    terms = {
        **RETURN_TERMS,
        **MOVING,
        "table": lambda s: getattr(s, table),
        "rewards": lambda s: [step[2] for step in s.episode],
        "keys": lambda s: [tuple(step[: s.table.ndim]) for step in s.episode],
        "all_visits": lambda s: list(range(len(s.keys))),
        "visits": lambda s: firsts(s.keys) if visits == "first" else s.all_visits,
        "source": fixed(lambda t: t),  # the step whose return a visit learns from
        "count": fixed(lambda before, visited: (before + 1, before + 1)),
        "recounts": fixed(False),
        "step": lambda s: lambda key, count: 1 / count if s.alpha is None else s.alpha,
        "result": _learn,
    }
    every = _slips(
        "visits",
        "every-visit",
        repeated.format("every visit"),
        COMMON,
        lambda s: s.all_visits,
        lambda s: s.all_visits[::-1],
    )
    first = _slips(
        "visits",
        "first-visit",
        repeated.format("its first visit alone"),
        COMMON,
        lambda s: firsts(s.keys),
    )
    own = [
        *(every if visits == "first" else first),
        Slip(
            "last-visit",
            repeated.format("its last visit alone, as when code walks backwards and skips repeats"),
            visits=lambda s: [len(s.keys) - 1 - t for t in firsts(s.keys[::-1])],
        ),
        Slip(
            "returns-out-of-line",
            f"After a repeat, each {entry} gets an earlier step's return, as when code drops the "
            "repeats and keeps all the returns. Each needs the return from its own step.",
            UNCOMMON,
            source=lambda s: firsts(s.keys).index,
        ),
        Slip(
            "returns-out-of-line",
            "You look up a return by the state's number. The returns are listed by step.",
            UNCOMMON,
            source=lambda s: lambda t: s.keys[t][0],
        ),
        Slip(
            "step-left-out",
            "You do not learn from the episode's last step. That step counts too.",
            UNCOMMON,
            visits=lambda s: [t for t in s.visits if t < len(s.keys) - 1],
        ),
        Slip(
            "step-left-out",
            "You do not learn from the episode's first step. That step counts too.",
            UNCOMMON,
            visits=lambda s: [t for t in s.visits if t],
        ),
        *_slips(
            "visits",
            "stops-at-first-repeat",
            f"You stop learning at the first repeated {entry}. The steps beyond it count too.",
            UNCOMMON,
            lambda s: list(takewhile(firsts(s.keys).__contains__, s.all_visits)),
            lambda s: list(takewhile(firsts(s.keys).__contains__, s.all_visits[::-1])),
            lambda s: list(
                takewhile(lambda t: s.keys[t] not in s.keys[t + 1 :], s.all_visits[::-1])
            ),
        ),
        Slip(
            "repeats-left-out",
            f"A {entry} that occurs more than once learns nothing. It must learn from {rule}.",
            UNCOMMON,
            visits=lambda s: [t for t in s.all_visits if s.keys.count(s.keys[t]) == 1],
        ),
        Slip(
            "first-visit-ever",
            f"You skip each {entry} that an earlier episode has counted. Whether a visit is the "
            "first depends on this episode alone.",
            UNCOMMON,
            visits=lambda s: [t for t in firsts(s.keys) if not s.counts[s.keys[t]]],
        ),
        Slip(
            "only-first-state-learns",
            "Only the first step's entry moves, as when the function leaves its loop over the "
            "steps too early.",
            UNCOMMON,
            visits=lambda s: s.all_visits[:1],
        ),
        Slip(
            "returns-skip-repeats",
            f"Your returns leave out the rewards of the steps that repeat a {entry}. A return "
            "holds every reward that followed.",
            UNCOMMON,
            returns=_returns_without_repeats,
        ),
        *_slips(
            "visits",
            "visit-test-inverted",
            f"Each {entry}'s first visit is the one that you do not learn from.",
            UNCOMMON,
            lambda s: sorted({*s.all_visits} - {*firsts(s.keys)}),
            lambda s: sorted({*s.all_visits} - {*firsts(s.keys)}, reverse=True),
        ),
        Slip(
            "only-last-step-learns",
            "Only the last step's entry moves. The episode's earlier steps count too.",
            UNCOMMON,
            visits=lambda s: s.all_visits[-1:],
        ),
        Slip(
            "episode-misread",
            "You add up states, not rewards. A step is (state, action, reward).",
            UNCOMMON,
            rewards=lambda s: [step[0] for step in s.episode],
        ),
        Slip(
            "episode-misread",
            "You add up actions, not rewards. A step is (state, action, reward).",
            UNCOMMON,
            rewards=lambda s: [step[1] for step in s.episode],
        ),
        Slip(
            "wrong-step-size",
            "You divide by the episode's length. You must divide by the entry's own count.",
            UNCOMMON,
            count=lambda s: lambda before, visited: (before + 1, len(s.keys)),
        ),
        Slip(
            "mean-taken-for-sum",
            "You add the return to the old value, and divide by the count. The old value is "
            "already a mean, not a sum of returns.",
            UNCOMMON,
            move=lambda s: s.move if s.alpha else lambda old, target, step: step * (old + target),
        ),
        *_count(
            "Your counts include visits that you do not learn from. A count is the number of "
            "returns in the average.",
            COMMON,
            lambda before, visited: (before + visited, before + 1),
            lambda before, visited: (before + visited, before + visited),
        ),
        *_count(
            "You divide by the count from before this visit. The new return is part of the "
            "average, so it must be counted first.",
            COMMON,
            lambda before, visited: (before + 1, np.float64(before)),
            lambda before, visited: (before + 1, max(before, 1)),
        ),
        *_count(
            "The count behind your step size is one too high. A count must be the "
            "number of returns in the average.",
            UNCOMMON,
            lambda before, visited: (before + 1, before + 2),
        ),
        *_count(
            "The counts that you are given do not change. They must, or the next call cannot "
            "know how many returns there have been.",
            UNCOMMON,
            lambda before, visited: (before, before + 1),
        ),
        Slip(
            "wrong-step-size",
            "You divide by the number of visits in this episode. It must cover all episodes.",
            UNCOMMON,
            count=fixed(lambda before, visited: (before + 1, visited)),
            recounts=fixed(True),
        ),
        *(
            Slip("wrong-step-size", hint, UNCOMMON, step=step)
            for hint, step in {
                "You divide by the count of the whole state. Each entry has a count of its own.": (
                    lambda s: lambda key, count: s.alpha or 1 / s.counts[key[0]].sum()
                ),
                "You multiply by the count. The step size must be 1 over the count.": (
                    lambda s: lambda key, count: s.alpha or count
                ),
                "Your step size is 0 after an entry's first visit, as with integer division.": (
                    lambda s: lambda key, count: s.alpha or 1 // count
                ),
                "You divide alpha by the count. A given alpha is the step size as it stands.": (
                    lambda s: (
                        lambda key, count: s.alpha / (s.counts[key] + 1) if s.alpha else 1 / count
                    )
                ),
            }.items()
        ),
        *(
            Slip(
                "constant-used-for-count",
                f"With alpha=None you step by {constant:g}. None asks for a step size of 1/count.",
                UNCOMMON,
                **changes,
            )
            for constant in (0.01, 0.05, 0.1, 0.5)
            for changes in (
                {"alpha": partial(_alpha_or, constant)},
                {"step": partial(_step_or, constant)},
            )
        ),
        Slip(
            "count-used-for-alpha",
            "You step by 1/count even when alpha is given. That is only for alpha=None.",
            alpha=fixed(None),
        ),
        *(
            Slip(
                "step-size-carried-over",
                f"Every {entry} moves by the first one's 1/count, as when code stores that in "
                f"`alpha`, which is then no longer None. Each must have its own step size.",
                UNCOMMON,
                result=_carrying_over(direction, counts_all),
            )
            for direction in (1, -1)
            for counts_all in (True, False)
        ),
        Slip("not-in-place", NOT_IN_PLACE, UNCOMMON, result=fixed(None)),
    ]
    backward = [Slip("", "", visits=lambda s: s.all_visits[::-1])] if visits == "every" else []
    conditions = {f"a {entry} is visited twice": lambda s: len(set(s.keys)) < len(s.keys)}
    return Formula(terms, [*slips, *own, *RETURN_SLIPS, *MOVE_SLIPS], backward, conditions, _sign)


def _carrying_over(direction: int, counts_all: bool) -> Term:
    def result(s: Any) -> None:
        if s.alpha is None:
            visited = [s.keys[t] for t in s.visits][::direction]
            for key in visited if counts_all else visited[:1]:
                s.counts[key] += 1
            s.alpha = 1 / s.counts[visited[0]]
        _learn(s)

    return result

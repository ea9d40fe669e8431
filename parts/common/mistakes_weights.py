"""Where no slip fits: reads off the weight that the student's code gives to each term. Staff only.

A wrong sign, bracket or exponent leaves the result a weighted sum, so this needs no list of them.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from checker import patterns, wording
from checker.cases import close, entry, finite
from checker.slips import Observation, Term, Terms
from checker.verdict import Name
from reference_envs.world import Floats

TERM_WORDS = ("the reward", "the old value", "the next value")
RATE_WORDS = ("1", "alpha", "gamma", "alpha * gamma")
SPARE_CASES = 6  # beyond those that fix the weights, so that a fit is no accident

# The rewards of a case, and of three more that each raise one of them by 1.
REWARDS, GAMMA = [5, -2, 3], 0.9
RAISED = [[reward + (k == t) for k, reward in enumerate(REWARDS)] for t in range(len(REWARDS))]


def of_a_step(terms: Mapping[str, Term], seen: Sequence[Observation]) -> Name | None:
    """For an update of one entry. Steps that terminate have weights of their own."""
    if not {"reward", "terminated", "alpha", "gamma"} <= seen[0].case.keys():
        return None
    ending = next(each.case["terminated"] for each in seen if not each.right)
    rows, ours, theirs = [], [], []
    for case, expected, actual, free in seen:
        if case["terminated"] != ending or free or len(expected) != 1:
            continue
        if finite(actual) is None or not (actual or {}).keys() <= expected.keys():
            return None
        s = Terms(terms, {k: np.array(v) if isinstance(v, list) else v for k, v in case.items()})
        [(key, value)] = expected.items()
        rates = (1, s.alpha, s.gamma, s.alpha * s.gamma)
        rows.append(np.outer((s.reward, s.old, s.ahead), rates).ravel())
        ours.append(value)
        theirs.append((actual or {}).get(key, entry(case, key)))
    right, found = (_weights(np.array(rows), np.array(values)) for values in (ours, theirs))
    if right is None or found is None:
        return None
    wrong = [
        f"{words} by {_in_words(weights) or 0}"
        for words, weights, due in zip(TERM_WORDS, found, right, strict=True)
        if (weights != due).any()
    ]
    hint = (
        f"Your numbers imply that your update multiplies {', and '.join(wrong)}. The rule does "
        "not. Check its signs and brackets, and which value stands in each place."
    )
    return patterns.common(seen) or Name("wrong-weights", hint)


def _weights(rows: Floats, values: Floats) -> Floats | None:
    """For each term, the multiple of each of RATE_WORDS that gives exactly these values."""
    size = len(TERM_WORDS) * len(RATE_WORDS)
    if len(rows) < size + SPARE_CASES:
        return None
    scale = 1 + np.abs(rows).max(axis=1)  # so that a case with huge values does not outweigh all
    weights, _, rank, _ = np.linalg.lstsq(rows / scale[:, None], values / scale, rcond=None)
    weights = weights.round(4)
    fits = rank == size and all(map(close, rows @ weights / scale, values / scale))
    return weights.reshape(len(TERM_WORDS), -1) if fits else None


def _in_words(weights: Floats) -> str:
    """Such as "(alpha * gamma - alpha)"."""
    summands = [
        f"{weight:g}" if words == "1" else f"{weight:g} * {words}"
        for weight, words in sorted(zip(weights, RATE_WORDS, strict=True), key=lambda w: w[0] < 0)
        if weight
    ]
    text = " " + " + ".join(summands).replace("+ -", "- ")
    text = text.replace(" 1 * ", " ").replace(" -1 * ", " -").strip()
    return f"({text})" if len(summands) > 1 else text


def of_returns(seen: Sequence[Observation]) -> Name | None:
    """Raising a reward by 1 raises each return by that reward's weight in it."""
    found = {tuple(e.case["rewards"]): e.actual for e in seen if e.case["gamma"] == GAMMA}
    outcomes = [finite(found.get(tuple(rewards))) or {} for rewards in (REWARDS, *RAISED)]
    if any(len(outcome) != len(REWARDS) for outcome in outcomes):
        return None
    returns, *raised = (np.array(list(outcome.values())) for outcome in outcomes)
    weights = (np.array(raised) - returns).T.round(9)
    if not np.allclose(weights @ REWARDS, returns):
        return None
    for t, row in enumerate(weights):
        due = [GAMMA ** (k - t) * (k >= t) for k in range(len(row))]
        if not np.allclose(row, due):
            hint = (
                f"With three rewards and gamma {GAMMA}, your G_{t} weighs them by "
                f"{wording.sequence(row)}, and not by {wording.sequence(due)}. "
            )
            if row[:t].any():
                return Name("earlier-rewards-counted", f"{hint}It must hold no earlier reward.")
            return Name("wrong-weights", f"{hint}Each step of delay must discount once more.")
    return None

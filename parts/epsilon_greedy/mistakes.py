"""The formula of the probabilities. Most of its slips are those of any choice. Staff only."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from checker.cases import close, differences, finite
from checker.crashes import HARD_CODED
from checker.slips import COMMON, UNCOMMON, Formula, Observation, Slip, Term
from checker.verdict import Name
from parts.common.mistakes import fixed, rate_slips
from parts.epsilon_greedy import choices
from reference_envs.world import Floats


def _probs(s: Any) -> Floats:
    pool = np.append(s.pool[0], np.ones(max(s.high - s.n, 0)))
    probs: Floats = pool * s.rate / s.size
    probs[: s.n] += (1 - s.rate) * s.greedy
    return probs


def _fixed_share(n: int, s: Any) -> Floats:
    return s.epsilon / n + (1 - s.epsilon) * s.greedy  # type: ignore[no-any-return]


def _fixed_length(n: int, s: Any) -> Floats:
    return s.epsilon / n + (1 - s.epsilon) * np.eye(n)[s.greedy.argmax()]  # type: ignore[no-any-return]


TERMS: dict[str, Term] = choices.TERMS | {
    "rows": lambda s: s.q_values[None],
    "rows_before": lambda s: s.rows,
    "greedy": lambda s: np.arange(s.n) == s.best[0].argmax(),
    "probs": _probs,
    "result": lambda s: s.probs,
}

OVERWRITTEN = (
    "The best action gets only the chance of a greedy choice. It can be picked when exploring too, "
    "and without that share the probabilities do not sum to 1."
)
NOT_SHARED = "Each action gets the whole of epsilon. They must share it."
SLIPS = [
    *(
        Slip(str(HARD_CODED.id), HARD_CODED.hint, probs=partial(way, n))
        for n in (4, 6)
        for way in (_fixed_share, _fixed_length)
    ),
    Slip(
        "best-share-overwritten",
        OVERWRITTEN,
        COMMON,
        probs=lambda s: np.where(s.greedy, 1 - s.rate, s.rate / s.n),
    ),
    Slip(
        "best-share-overwritten",
        f"{OVERWRITTEN} You then rescale them.",
        UNCOMMON,
        probs=lambda s: np.where(s.greedy, 1 - s.rate, s.rate / s.n) / (1 - s.rate / s.n),
    ),
    Slip(
        "epsilon-not-shared", NOT_SHARED, UNCOMMON, probs=lambda s: s.rate + (1 - s.rate) * s.greedy
    ),
    Slip(
        "epsilon-not-shared",
        NOT_SHARED,
        UNCOMMON,
        probs=lambda s: np.where(s.greedy, 1 - s.rate, s.rate),
    ),
    Slip(
        "epsilon-not-shared",
        "Each action gets the whole of epsilon, and you then rescale. They must share it.",
        UNCOMMON,
        probs=lambda s: (s.rate + (1 - s.rate) * s.greedy) / (s.n * s.rate + 1 - s.rate),
    ),
    *rate_slips("epsilon", "wrong-exploration-rate", "exploration rate", (0.1,)),
]


def _sign(seen: Sequence[Observation]) -> Name | None:
    wrong = [each for each in seen if not each.right]
    if all(each.free and sum((each.actual or {}).values()) > 1.001 for each in wrong):
        hint = "When best actions are tied, your probabilities sum to more than 1."
        return Name("ties-mishandled", f"{hint} Between them, they must get 1 - epsilon only once.")
    if name := choices.kind_of_row([each.case for each in seen], [each.case for each in wrong]):
        return name
    sums = [
        sum(each.actual.values())
        for each in wrong
        if each.actual and each.actual.keys() == each.expected.keys()
    ]
    if len(sums) == len(wrong) and not any(close(total, 1) for total in sums):
        return Name(
            "probabilities-do-not-sum-to-one",
            f"Your probabilities do not sum to 1. {_shares(wrong[0])}".strip(),
        )
    untied = [e for e in wrong if not e.free and len(e.expected) > 2 and finite(e.actual)]
    return _shape(untied) if untied and len(sums) == len(wrong) else None


def _shares(seen: Observation) -> str:
    """Which part of the probabilities is off, where only one is."""
    best = str(np.argmax(seen.case["q_values"]))
    off = differences(seen.expected, seen.actual or {})
    if off == [best]:
        return "Only the best action's probability is wrong."
    return "" if best in off else "The best action's is right, but the others' are not."


def _shape(wrong: Sequence[Observation]) -> Name | None:
    """Epsilon-greedy probabilities are all equal but one. These are wrong in which way?"""
    rows = [np.array(list((each.actual or {}).values())).round(9) for each in wrong]
    levels = [np.median(row) for row in rows]
    odd = [np.flatnonzero(row != level) for row, level in zip(rows, levels, strict=True)]
    if any(len(places) > 1 for places in odd):
        hint = (
            "Your actions other than the best do not all get the same probability. They must, "
            "however good or bad their values are."
        )
        return Name("uneven-exploration", hint)
    best = [np.argmax(each.case["q_values"]) for each in wrong]
    missed = [len(places) and places[0] != own for places, own in zip(odd, best, strict=True)]
    if missed[0]:
        return choices.WRONG_BEST
    hint = (
        "Here you split the probability wrongly between the best action and the others. Look at "
        "how much of it epsilon stands for, and at how many actions share that."
    )
    more = " On some other rows, you also single out an action that is not the best."
    return Name("wrong-exploration-rate", hint + more * any(missed))


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    terms = TERMS | {"exploration": fixed(rules["exploration"])}
    slips = [*choices.slips(rules["exploration"]), *SLIPS]
    return {"epsilon_greedy_probs": Formula(terms, slips, sign=_sign)}

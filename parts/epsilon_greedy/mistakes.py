"""The formula of the probabilities. Most of its slips are those of any choice. Staff only."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from checker.cases import close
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
    "The best action gets 1 - epsilon, and each other action gets epsilon divided by the number "
    "of all the actions. One share of epsilon is lost, so those do not sum to 1."
)
NOT_SHARED = "Each action gets the whole of epsilon. They share it."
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
    *rate_slips("epsilon", "wrong-exploration-rate", "exploration rate", (0.1,)),
]


def _sign(seen: Sequence[Observation]) -> Name | None:
    wrong = [each for each in seen if not each.right]
    if all(each.free and sum((each.actual or {}).values()) > 1.001 for each in wrong):
        hint = "When best actions are tied, your probabilities sum to more than 1."
        return Name("ties-mishandled", f"{hint} The tied actions share what one best would get.")
    if name := choices.kind_of_row([each.case for each in seen], [each.case for each in wrong]):
        return name
    sums = [
        sum(each.actual.values())
        for each in wrong
        if each.actual and each.actual.keys() == each.expected.keys()
    ]
    if len(sums) == len(wrong) and not any(close(total, 1) for total in sums):
        return Name("probabilities-do-not-sum-to-one", "Your probabilities do not sum to 1.")
    return None


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    terms = TERMS | {"exploration": fixed(rules["exploration"])}
    slips = [*choices.slips(rules["exploration"]), *SLIPS]
    return {"epsilon_greedy_probs": Formula(terms, slips, sign=_sign)}

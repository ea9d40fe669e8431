"""Mistakes that show in the wrong results as a whole, where no slip fits exactly. Staff only."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from checker.cases import TOLERANCE, finite
from checker.parts import CRASHES
from checker.patterns import FEWEST_CASES
from checker.slips import Formula, Observation, Slip, Slips, Term, Terms, search
from checker.verdict import Name

STOP_RULE = "Stop only when no state's value moves by more than the tolerance, up or down."
FLOOR = Name(
    "best-value-starts-too-high",
    "Where every action is worth less than some fixed number, you find no best one. No number is "
    "too low to be a value.",
)
SKIPPED = Name("states-skipped", "You leave some states out. Every state needs its own result.")
ROUNDED = Name(
    "precision-lost", "Your values are nearly right, but rounded. Keep all their digits."
)
EARLY = Name(
    "stops-too-early",
    "Your sweeps are right, but you stop too early. No fixed number of sweeps, and no fixed limit "
    f"on the change, suits every call. {STOP_RULE}",
)


def enough_sweeps(gamma: float) -> range:
    """More than right code needs, in any of the cases."""
    return range(1, int(25 / (1 - gamma)))


def of_a_sweep(seen: Sequence[Observation]) -> Name | None:
    results = _wrong_results(seen)
    if not results:
        return None
    if _skips_states(results):
        return SKIPPED
    wanted = np.concatenate([wanted[_differ(wanted, got)] for _, wanted, got in results])
    got = np.concatenate([got[_differ(wanted, got)] for _, wanted, got in results])
    if np.allclose(got, wanted, rtol=1e-6, atol=0.0051):
        return ROUNDED
    return FLOOR if len(got) >= FEWEST_CASES and wanted.max() < got.min() == got.max() else None


def of_a_policy(sweep: Mapping[str, Term], seen: Sequence[Observation]) -> Name | None:
    results = _wrong_results(seen)
    if not results:
        return None
    best = np.concatenate([Terms(sweep, case).sweep(np.array(case["v"])) for case, _, _ in results])
    wanted, got = (np.concatenate([each[k] for each in results]) for k in (1, 2))
    highest = best[wanted != got].max(initial=-np.inf)
    low = got[best <= highest]
    if highest <= 0 and len(low) > 2 * FEWEST_CASES and len(set(low)) == 1:
        return FLOOR
    return SKIPPED if _skips_states(results) else None


def of_an_iteration(sweep: Formula, in_place: Slip, seen: Sequence[Observation]) -> Name | None:
    """For code that starts or stops in a way of its own: what are its values settled under?"""
    results = _wrong_results(seen)

    def passes_through(order: Slips, case: Any, values: Any) -> bool:
        step, start = Terms(sweep.terms, case, order).sweep, np.zeros(len(values))
        passed = accumulate(enough_sweeps(case["gamma"]), lambda v, _: step(v), initial=start)
        return any(not _differ(v, values).any() for v in passed)

    def settled_under(slips: Slips) -> bool:
        try:
            moves = [abs(Terms(sweep.terms, c, slips).sweep(v) - v).max() for c, _, v in results]
        except CRASHES:
            return False
        settled = [move <= c["tolerance"] for move, (c, _, _) in zip(moves, results, strict=True)]
        return sum(settled) > 0.7 * len(settled)

    for order in ([], [in_place]) if results else ():
        if all(passes_through(order, case, got) for case, _, got in results):
            return EARLY
    if len(results) < FEWEST_CASES:
        return None
    # Any values that are too high are settled under a sweep that never lowers them, and any
    # that are near 0 under one without rewards.
    telling = [s for s in sweep.slips if s.id not in ("old-value-competes", "reward-ignored")]
    return next((slip.name() for slip in search(telling, settled_under, 2) if slip.id), None)


def _wrong_results(seen: Sequence[Observation]) -> list[tuple[Any, Any, Any]]:
    """Each wrong case, with what was expected and what came. Empty if any cannot be compared."""
    results = []
    for each in (each for each in seen if not each.right):
        got = finite(each.actual)
        if got is None or got.keys() != each.expected.keys():
            return []
        results.append((each.case, np.array([*each.expected.values()]), np.array([*got.values()])))
    return results


def _differ(ours: Any, theirs: Any) -> Any:
    return ~np.isclose(ours, theirs, rtol=TOLERANCE, atol=TOLERANCE)


def _skips_states(results: list[tuple[Any, Any, Any]]) -> bool:
    """Whether the same states always keep their starting value, and the rest are right."""
    for left_out in (slice(1, None), slice(-1, None), slice(1)):
        fits = []
        for case, wanted, got in results:
            kept = (got == 0) | (got == np.array(case["v"]))
            fits.append(
                kept[left_out].all() and not np.delete(_differ(wanted, got), left_out).any()
            )
        if len(fits) >= FEWEST_CASES and all(fits):
            return True
    return False

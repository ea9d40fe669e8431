"""Where no slip fits: what the wrong outcomes have in common."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from checker import wording
from checker.cases import Outcome, Takes, arguments, close, entry
from checker.slips import Formula, Observation, Terms
from checker.verdict import Name

FEWEST_CASES = 3  # fewer wrong cases than this could have something in common by chance
FEWEST_STEP_SIZES = 10

REMEMBERS = Name(
    "remembers-between-calls",
    "Given the very same arguments twice, your function did two different things. Something in it "
    "lasts from one call to the next, as a global variable or a default argument does. Each call "
    "must start afresh.",
)
VARIES = Name(
    "result-varies",
    "Given the very same arguments many times, your function did not always do the same thing. Its "
    "result must depend neither on chance nor on earlier calls.",
)


def constant(seen: Sequence[Observation]) -> Name | None:
    """Many mistakes leave a result at its starting value, so any slip that fits is a guess."""
    results = [each.actual or {} for each in seen if not each.free]
    values = {value for result in results for value in result.values()}
    if len(values) != 1 or not all(each and all(map(str.isdigit, each)) for each in results):
        return None
    hint = f"Every item of your result is {wording.number(values.pop())}, whatever the arguments."
    return Name("constant-result", hint) if len(_wrong(seen)) >= FEWEST_CASES else None


def common(seen: Sequence[Observation]) -> Name | None:
    wrong = [(case, wanted, got) for case, wanted, got, _ in _wrong(seen) if got is not None]
    if len(wrong) < max(FEWEST_CASES, len(_wrong(seen))):
        return None
    if all(not all(map(math.isfinite, got.values())) for _, _, got in wrong):
        hint = (
            "Your result is NaN or infinite. A division by zero gives that, and so does storing "
            "None in an array."
        )
        return Name("not-a-number", hint)
    if name := rounded(seen):
        return name
    if any("0" in wanted for _, wanted, _ in wrong):
        if all(not all(map(str.isdigit, got)) for _, _, got in wrong):
            return Name("input-changed", "You change an array that belongs to the caller.")
        if all(len(got) != len(wanted) for _, wanted, got in wrong):
            lengths = f"{len(wrong[0][2])} items where there should be {len(wrong[0][1])}"
            return Name("wrong-length", f"You return {lengths}.")
        return None
    if all(within(got, wanted) for _, wanted, got in wrong):
        return Name("update-skipped", "Some entries that should move are left as they were.")
    if all(got.keys() - wanted.keys() for _, wanted, got in wrong[:1]) and (
        sum(bool(got.keys() - wanted.keys()) for _, wanted, got in wrong) > 0.8 * len(wrong)
    ):
        other = min(wrong[0][2].keys() - wrong[0][1].keys())
        hint = f"You change {other}, an entry that this update must leave alone."
        extra = sum(wanted.keys() < got.keys() for _, wanted, got in wrong) > len(wrong) / 2
        return Name("extra-entries-changed" if extra else "wrong-entry", hint)
    return _step_size(seen)


def rounded(seen: Sequence[Observation]) -> Name | None:
    """Whether every wrong number is the right one, less its later digits."""
    pairs = []
    for case, wanted, got, _ in _wrong(seen):
        if got is None or not got.keys() <= wanted.keys():
            return None
        for key, value in wanted.items():
            if key.isdigit() and key not in got:
                return None
            pairs.append((value, got[key] if key in got else entry(case, key)))
    pairs = [pair for pair in pairs if not close(*pair)]
    if len({theirs for _, theirs in pairs}) < 2:  # one value alone may be any constant
        return None
    ours, theirs = np.array(pairs).T
    with np.errstate(all="ignore"):
        ways = {"stored with single precision": (theirs.astype(np.float32), 1e-6 * (1 + abs(ours)))}
        for places in range(9):
            words = f"rounded to {places} places" if places else "cut to a whole number"
            ways[words] = theirs.round(places), 10.0**-places
        for words, (kept, unit) in ways.items():
            if all(map(close, kept, theirs)) and (abs(ours - theirs) < unit).all():
                return Name("result-rounded", f"Your result is {words}. It needs full precision.")
    return None


def with_condition(
    name: Name | None, formula: Formula, takes: Takes, seen: Sequence[Observation]
) -> Name | None:
    """Add what sets the wrong cases apart from the right ones, if anything does."""
    telling = [each for each in seen if each.expected]
    wrong = [not each.right for each in telling]
    if not FEWEST_CASES <= sum(wrong) < len(wrong):
        return name
    every = [Terms(formula.terms, arguments(takes, each.case)) for each in telling]
    for words, holds in formula.conditions.items():
        having = []
        with suppress(KeyError):  # it speaks of an argument that this function does not take
            having = [
                is_wrong for is_wrong, terms in zip(wrong, every, strict=True) if holds(terms)
            ]
        if sum(having) == sum(wrong) > len(having) / 2 and 3 * len(having) < 2 * len(wrong):
            if name is None:
                return Name("special-case", f"These numbers go wrong only when {words}.")
            return name._replace(hint=f"{name.hint} This happens only when {words}.")
    return name


def _wrong(seen: Sequence[Observation]) -> list[Observation]:
    return [each for each in seen if not each.right]


def within(part: Outcome, whole: Outcome) -> bool:
    return all(key in whole and close(value, whole[key]) for key, value in part.items())


def _step_size(seen: Sequence[Observation]) -> Name | None:
    """Whether values move the right way, up or down, but always too little or always too much."""
    moves = []
    for case, wanted, got, _ in _wrong(seen):
        if got is None or not got.keys() <= wanted.keys():
            return None
        for key, value in wanted.items():
            old = entry(case, key)
            if not close(value, got.get(key, old)):
                moves.append((value - old, (got.get(key, old) - old) / (value - old)))
    rises = sum(move > 0 for move, _ in moves)
    if len(moves) < FEWEST_STEP_SIZES or not 2 <= rises <= len(moves) - 2:
        return None
    if not (all(0 < share < 1 for _, share in moves) or all(share > 1 for _, share in moves)):
        return None
    # A wrong target would give each move a share of its own.
    if sum(math.isclose(share, moves[0][1], rel_tol=1e-6) for _, share in moves) < 2:
        return None
    hint = (
        "Your values move in the right direction, but not by the right amount. The first one here "
        f"moves {moves[0][1]:.4g} times as far as it should."
    )
    return Name("wrong-step-size", hint)

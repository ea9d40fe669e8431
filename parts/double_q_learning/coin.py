"""Judges the coin that picks the table: it is fair, and each toss is a new one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from checker import chance
from checker.audit.run import Run, Sign
from checker.verdict import Fault, Name
from reference_envs.world import Bools, Ints

RULE = "At every step, a new toss of a fair coin must pick the one table that learns."


class Test(NamedTuple):
    words: str
    places: Ints  # the steps that it counts
    happened: Bools  # at each of those: a fair coin makes it true half of the time
    mistake: Name


def moved(run: Run) -> Bools:
    """For each step, whether each of the two tables changed."""
    bits = run.tables.view(np.int64)
    changed: Bools = (bits[1:] != bits[:-1]).any(axis=(2, 3))
    return changed


def _one_is_replaced(runs: list[Run]) -> bool:
    shares = np.concatenate([moved(run) for run in runs]).mean(axis=0)
    return bool(shares.min() == 0 and 0.3 < shares.max() < 0.7)


SIGNS: list[Sign] = [
    (
        Name(
            "table-replaced",
            "One of your two tables never changes, and on about half of the steps nothing does. "
            "Both tables that the loop is given must learn in place, not copies of them.",
        ),
        _one_is_replaced,
    )
]


def faults(runs: list[Run]) -> Iterator[Fault]:
    failed = [
        (surprise, run, test)
        for run in runs
        for test in _tests(run)
        if (surprise := chance.surprise(test.happened, _halves(test))) > chance.IMPOSSIBLE
    ]
    if failed:
        # A coin that is unfair also repeats itself, but less markedly.
        _, run, test = max(failed, key=lambda each: each[0])
        fact = f"{run} {test.words}: {chance.comparison(test.happened, _halves(test))}"
        yield Fault([fact], [test.mistake], run.spot("wrote", test.places[0]))


def _halves(test: Test) -> np.ndarray:
    return np.full(len(test.places), 0.5)


def _tests(run: Run) -> Iterator[Test]:
    """A right update can leave its table as it was, and so hide the toss.

    Skipping such a step would bias the count, but stopping at the first one does not.
    """
    steps, changed = run.steps, moved(run)
    count = int(np.append(changed.sum(axis=1) != 1, True).argmax())
    first, place = changed[:count, 0], np.arange(count)
    if count < 2:
        return
    if len(set(first)) == 1:
        name = Name("one-table-never-learns", f"In this run, only q{2 - first[0]} learns. {RULE}")
        yield Test("the table that learns is q1", place, first, name)
        return
    name = Name("unfair-coin", f"One table learns more often than the other. {RULE}")
    yield Test("the table that learns is q1", place, first, name)

    kept = (first[1:] == first[:-1])[steps.t[1:count] > 0]
    tied = "Which table learns is tied to something else: earlier tosses, the action or a number."
    name = Name("coin-not-independent", f"{tied} It must be an even chance, whatever those are.")
    if not kept.any():
        name = Name("tables-take-turns", f"Your tables take turns to learn. {RULE}")
    elif kept.all():
        name = Name("one-table-an-episode", f"One table learns for a whole episode. {RULE}")
    earlier = {
        "at the step before": place - 1,
        "two steps before": place - 2,
        "at this step of an earlier episode": _latest_alike(steps.t[:count]),
        "in this state last time": _latest_alike(steps.state[:count]),
        "from this action last time": _latest_alike(steps.action[:count]),
    }
    for words, before in earlier.items():
        same = (first == first[before])[before >= 0]
        yield Test(f"the same table learns as {words}", place[before >= 0], same, name)
    one, two = run.tables[place, :, steps.state[:count], steps.action[:count]].T
    yield Test("the table with the higher value learns", place, first == (one > two), name)


def _latest_alike(keys: Ints) -> Ints:
    """For each place, the latest earlier one with the same key, or else -1."""
    order = keys.argsort(kind="stable")
    latest = np.full(len(keys), -1)
    latest[order[1:]] = np.where(np.diff(keys[order]) == 0, order[:-1], -1)
    return latest

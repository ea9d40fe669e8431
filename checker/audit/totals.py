"""Judges the totals that a loop returns, and names what is wrong with them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from checker import wording
from checker.audit.mistakes import so_far
from checker.audit.replay import differ
from checker.audit.run import Run
from checker.messages import Record
from checker.verdict import Fault, Name, Verdict, only, verdict_on
from reference_envs.world import Floats

if TYPE_CHECKING:
    from checker.exam import Attempt

RULE = "A total is the plain sum of one episode's rewards."


def judge(attempt: Attempt, runs: list[Run]) -> Verdict | None:
    """Judges the episodes that were played. None means that the steps are at fault."""
    finished = [run for run in runs if run.episodes and not run.crashed]
    faults: list[Fault] = []
    if odd := next((run for run in finished if run.failure), None):
        assert odd.failure
        name = _wrong_result(odd.record)
        faults += attempt.crashed(odd.failure, names=[name], spot=odd.spot("returned")).faults
        finished = [run for run in finished if not run.failure or run.record.wrapped_totals]
    for run in finished:
        if not _totals_are(run, run.totals(run.steps.reward)):
            if run.episodes != run.setup.episodes and not faults:
                return None
            explained = only(
                name
                for name, totals in TOTALS
                if all(_totals_are(each, totals(each)) for each in finished)
            )
            explained = explained or _pattern(finished)
            names: list[Name] = [explained] if explained else []
            event = "computed" if len(_returned(run)) == run.episodes else "returned"
            faults.append(Fault([str(run), _totals_fact(run)], names, run.spot(event)))
            break
    return verdict_on(faults) if faults or finished else None


def _pattern(runs: list[Run]) -> Name | None:
    """For totals that no known mistake gives: how they stand to the right ones."""
    pairs = [(run.totals(run.steps.reward), _returned(run)) for run in runs]
    if any(len(ours) != len(theirs) for ours, theirs in pairs):
        hint = "You do not record exactly one total for each episode that you play."
        return Name("totals-miscounted", hint)
    if not any(differ(np.sort(ours), np.sort(theirs)).any() for ours, theirs in pairs):
        return Name("totals-out-of-order", "Your totals are not in the order of their episodes.")
    if not any(differ(ours[:-1], theirs[1:]).any() for ours, theirs in pairs):
        return Name("totals-out-of-order", "Each total is recorded one episode late.")
    ours, theirs = map(np.concatenate, zip(*pairs, strict=True))
    if np.isfinite(theirs).all() and len(set(ours)) > 2:  # a line fits any two
        factor, extra = np.polyfit(ours, theirs, 1).round(9)
        if not differ(factor * ours + extra, theirs).any():
            how = f"{factor:g} times the right one" if factor != 1 else "the right one"
            how += f", plus {extra:g}" if extra else ""
            return Name("totals-distorted", f"Each of your totals is {how}. {RULE}")
    return None


def _returned(run: Run) -> Floats:
    return np.array(run.record.wrapped_totals if run.failure else run.record.totals)


def _totals_are(run: Run, expected: Floats) -> bool:
    return _returned(run).shape == expected.shape and not differ(expected, _returned(run)).any()


def _totals_fact(run: Run) -> str:
    expected, actual = run.totals(run.steps.reward), _returned(run)
    if len(actual) != len(expected):
        return f"expected {len(expected)} totals, one for each episode played, yours {len(actual)}"
    k = differ(expected, actual).argmax()
    rewards = wording.sequence(run.steps.reward[run.steps.episode == k], 10)
    wanted, got = wording.number(expected[k], 10), wording.number(actual[k], 10)
    return f"episode {k} had rewards {rewards}\nexpected a total of {wanted}, yours {got}"


def _wrong_result(record: Record) -> Name:
    wanted = "A loop returns only the totals: one number for each episode."
    if record.wrapped_totals:
        return Name("returns-more-than-totals", f"You return several things. {wanted}")
    if record.returned_table:
        return Name("returns-the-table", f"That is the table, which the caller has. {wanted}")
    return Name("totals-not-returned", wanted)


def _whole_as_it_goes(run: Run) -> Floats:
    totals = np.zeros(run.episodes)
    for k, reward in zip(run.steps.episode, run.steps.reward, strict=True):
        totals[k] = int(totals[k] + reward)
    return totals


def _recent_means(window: int, run: Run) -> Floats:
    sums = np.convolve(run.totals(run.steps.reward), np.ones(window))[: run.episodes]
    return np.asarray(sums / np.arange(1, run.episodes + 1).clip(max=window))


def _rounded(places: int, run: Run) -> Floats:
    return np.array([round(total, places) for total in run.totals(run.steps.reward).tolist()])


def _totals(
    id: str, hint: str, *ways: Callable[[Run], Floats]
) -> list[tuple[Name, Callable[[Run], Floats]]]:
    return [(Name(id, f"{hint} {RULE}"), way) for way in ways]


TOTALS = [
    *_totals(
        "totals-discounted",
        "Your totals are discounted.",
        lambda r: r.totals(r.steps.reward * r.steps.gamma**r.steps.t),
        lambda r: r.totals(r.steps.reward * r.steps.gamma ** (r.steps.t + 1)),
    ),
    *_totals(
        "totals-not-reset",
        "Each total includes the earlier episodes.",
        lambda r: r.totals(r.steps.reward).cumsum(),
    ),
    *_totals(
        "totals-last-reward-only",
        "Your totals count only an episode's last reward.",
        lambda r: r.steps.reward[r.steps.last],
        lambda r: r.totals(r.steps.reward * r.steps.terminated),
    ),
    *_totals(
        "totals-miss-last-reward",
        "Your totals leave out an episode's last reward.",
        lambda r: r.totals(r.steps.reward * ~r.steps.last),
        lambda r: r.totals(r.steps.reward * ~r.steps.terminated),
    ),
    *_totals(
        "totals-count-steps",
        "Your totals count steps.",
        lambda r: r.totals(r.steps.t >= 0),
        lambda r: r.totals(r.steps.t > 0),
    ),
    *_totals(
        "totals-averaged",
        "Your totals are means.",
        lambda r: r.totals(r.steps.reward) / r.totals(r.steps.t >= 0),
        lambda r: r.totals(r.steps.reward).cumsum() / np.arange(1, r.episodes + 1),
        *(partial(_recent_means, window) for window in (5, 10, 20, 25, 50, 100)),
    ),
    *_totals(
        "totals-miss-some-rewards",
        "Your totals leave out some of the rewards.",
        lambda r: r.totals(r.steps.reward.clip(min=0)),
        lambda r: r.totals(r.steps.reward.clip(max=0)),
        lambda r: r.totals(r.steps.reward * (r.steps.t > 0)),
        lambda r: r.steps.reward[r.steps.t == 0],
        lambda r: np.maximum.reduceat(r.steps.reward, r.record.first_steps),
    ),
    *_totals(
        "totals-of-changed-rewards",
        "You change each reward before you add it to the total.",
        lambda r: r.totals(np.sign(r.steps.reward)),
        lambda r: r.totals(np.abs(r.steps.reward)),
        lambda r: r.totals(r.steps.reward.clip(-1, 1)),
    ),
    *_totals(
        "totals-of-running-sums",
        "You add the total so far at each step, so early rewards count many times.",
        lambda r: r.totals(so_far(r.steps)),
    ),
    *_totals(
        "totals-made-whole",
        "Your totals lose their fractions, as they would in an array of integers.",
        lambda r: np.trunc(r.totals(r.steps.reward)),
        _whole_as_it_goes,
    ),
    *_totals(
        "totals-rounded", "Your totals are rounded.", *(partial(_rounded, n) for n in range(8))
    ),
    *_totals("totals-never-added", "Your totals are all 0.", lambda r: np.zeros(r.episodes)),
    *_totals("returns-the-table", "You return the table.", lambda r: r.tables[-1].ravel()),
    *_totals(
        "totals-every-step",
        "You return one number for each step.",
        lambda r: r.steps.reward,
        lambda r: so_far(r.steps),
    ),
]

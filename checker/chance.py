"""Statistical tests of drawn actions, with a proven bound on false alarms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf, lgamma, log
from typing import NamedTuple

from checker.cases import TOLERANCE, Outcome
from checker.key import Tally

# Right code reaches a surprise of x with probability at most exp(-x): see `surprise`.
IMPOSSIBLE = log(1e9)
# A mistake is only named if the draws would be no more surprising than this under it.
PLAUSIBLE = 6.0


class Rate(NamedTuple):
    """How often something happened, against how often it should."""

    surprise: float
    hits: int
    trials: int
    p: float
    tally: Tally
    action: int | None  # None stands for the best action, or all the tied ones together

    def __str__(self) -> str:
        subject = "the best action" if self.action is None else f"action {self.action}"
        return (
            f"expected {subject} {self.p:.1%} of the time, "
            f"yours {self.hits / self.trials:.1%} ({self.hits:,} of {self.trials:,})"
        )


def surprise(hits: int, trials: int, p: float) -> float:
    """The log of how much better an unknown rate explains the draws than the rate p does.

    The ratio is a martingale under p, so Ville's inequality bounds it however and whenever
    the drawing stops. That matters, because a loop's actions decide how many steps it takes.
    """
    misses = trials - hits
    if p < TOLERANCE:
        return inf if hits else -inf
    if p > 1 - TOLERANCE:
        return inf if misses else -inf
    unknown_rate = lgamma(hits + 1) + lgamma(misses + 1) - lgamma(trials + 2)
    return unknown_rate - hits * log(p) - misses * log(1 - p)


def worst_rate(tallies: Sequence[Tally], probs: Iterable[Outcome]) -> Rate | None:
    """The rate that is most at odds with each tally's probabilities."""
    pools: dict[tuple[object, ...], list[tuple[int, Tally, float, int | None]]] = defaultdict(list)
    rates = []
    for tally, outcome in zip(tallies, probs, strict=True):
        row, counts = tally.case.q_values, tally.counts
        p = {int(action): value for action, value in outcome.items() if action.isdigit()}
        best = [action for action, value in enumerate(row) if value == max(row)]
        groups: dict[int | None, list[int]] = {None: best}
        groups |= {a: [a] for a in sorted(p.keys() | counts.keys()) if a not in best}
        for action, members in groups.items():
            chance = sum(p.get(a, 0.0) for a in members)
            hits = sum(counts.get(a, 0) for a in members)
            pool = (len(row), tally.case.epsilon, action, round(chance, 9))
            pools[pool].append((hits, tally, chance, action))
        # Tied actions may share the greedy part in any way, but each still gets explored.
        floor, trials = min(p.values()), sum(counts.values())
        rates += [
            Rate(surprise(hits, trials, floor), hits, trials, floor, tally, a)
            for a in best
            if len(best) > 1 and (hits := counts.get(a, 0)) < floor * trials
        ]
    for entries in pools.values():
        hits = sum(entry[0] for entry in entries)
        trials = sum(sum(entry[1].counts.values()) for entry in entries)
        _, tally, chance, action = entries[0]
        rates.append(Rate(surprise(hits, trials, chance), hits, trials, chance, tally, action))
    return max(rates, key=lambda rate: rate.surprise, default=None)


def plausible(tallies: Sequence[Tally], probs: Sequence[Outcome | None]) -> bool:
    known = [outcome for outcome in probs if outcome]
    if len(known) < len(probs):
        return False
    worst = worst_rate(tallies, known)
    return worst is None or worst.surprise < PLAUSIBLE


def implied_epsilons(tallies: Iterable[Tally]) -> dict[float, float]:
    """For each epsilon that was given, the one that the draws behaved like."""
    strays: dict[float, float] = defaultdict(float)
    chances: dict[float, float] = defaultdict(float)
    for case, counts in tallies:
        worse = [a for a, value in enumerate(case.q_values) if value < max(case.q_values)]
        strays[case.epsilon] += sum(counts.get(action, 0) for action in worse)
        chances[case.epsilon] += sum(counts.values()) * len(worse) / len(case.q_values)
    return {
        given: min(strays[given] / chances[given], 1) for given in sorted(chances) if chances[given]
    }

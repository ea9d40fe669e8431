"""Tests whether a series of choices is epsilon-greedy, and lists the ways in which it may not be.

A series is a `Terms` over TERMS. It is given these, with one entry for each choice: `action`,
`epsilon`, `episode`, `t`, and the values that it was chosen by, `rows`. A loop may choose before
its latest update or after it, so `rows_before` holds those values from before.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from checker import chance
from checker.crashes import HARD_CODED
from checker.slips import RARE, UNCOMMON, Slip, Slips, Term, Terms, search
from checker.verdict import Name
from reference_envs.world import Bools, Floats

NEAR_TIE = 1e-4  # code may break ties with np.isclose, or with a little noise
MOST_RATES = 8  # a schedule with more values than this is tested in blocks of episodes
FEWEST_CHOICES = 300  # with fewer, as after a crash, almost any slip would fit
LATE = 50  # steps into an episode

Series = dict[str, Any]


def near_best(rows: Floats) -> Bools:
    rows = np.asfortranarray(rows)  # NumPy is several times faster along long columns
    top = rows.max(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        worse: Bools = rows < top - NEAR_TIE * (1 + np.abs(top))
    return ~worse  # so with a NaN, any action may be best


def _best(s: Any) -> Bools:
    best: Bools = near_best(s.worth(s.rows)) | s.also_best
    return best if s.rows_before is s.rows else best | near_best(s.worth(s.rows_before))


def _pool(s: Any) -> Bools:
    actions = np.arange(s.n)
    pool: Bools = np.empty_like(s.best)
    pool[...] = (actions >= s.low) & (actions < s.high) & s.explorable
    return pool & (actions != s.best.argmax(axis=1)[:, None]) if s.skips_best else pool


TERMS: dict[str, Term] = {
    "n": lambda s: s.rows.shape[1],
    "read": lambda s: s.epsilon,  # what the code takes epsilon to be
    "rate": lambda s: s.read,
    "worth": lambda s: lambda rows: rows,  # what the greedy choice goes by
    "also_best": lambda s: False,  # at some other moment when a loop may choose
    "best": _best,
    "low": lambda s: 0,
    "high": lambda s: s.n,
    "explorable": lambda s: True,
    "skips_best": lambda s: s.exploration == "others",
    "pool": _pool,  # the actions that exploring can pick
    "size": lambda s: np.maximum(s.pool.sum(axis=1) + max(s.high - s.n, 0), 1),
    "known": lambda s: (s.action >= 0) & (s.action < s.n),
    "strayed": lambda s: ~(s.known & s.best[np.arange(len(s.action)), s.action % s.n]),
    "counted": lambda s: np.ones(len(s.action), dtype=np.bool_),
}


class Test(NamedTuple):
    kind: Literal["rate", "range", "spread", "memory"]
    words: str  # which choices it counts, and what it counts in them
    trials: Bools
    happened: Bools  # these two have an entry for every choice, counted or not
    chances: Floats

    @property
    def surprise(self) -> float:
        return chance.surprise(self.happened[self.trials], self.chances[self.trials])

    @property
    def example(self) -> int:
        """A choice that shows the fault: an impossible one, if there is any."""
        too_often = self.happened[self.trials].sum() > self.chances[self.trials].sum()
        odd = self.trials & (self.happened == too_often) & (too_often | (self.chances > 0))
        never = odd & (self.chances == 0)
        return int(next(each for each in (never, odd, self.trials) if each.any()).argmax())

    def __str__(self) -> str:
        counts = chance.comparison(self.happened[self.trials], self.chances[self.trials])
        return f"{self.words}: {counts}"


def tests(s: Any) -> Iterator[Test]:
    """Whether a choice is counted depends only on earlier choices, as chance.surprise needs."""
    strayed, counted, worse = s.strayed, s.counted, s.pool & ~s.best
    n_worse = s.size - (s.pool & s.best).sum(axis=1)
    chances = np.clip(s.rate, 0, 1) * n_worse / s.size

    def straying(kind: Any, words: str, trials: Bools) -> Test:
        words = f"{words}an action other than the best"
        return Test(kind, words, trials & counted, strayed, chances)

    rates = sorted(set(s.epsilon.tolist()))
    for rate in rates if len(rates) <= MOST_RATES else ():
        yield straying("rate", f"with epsilon {rate:g}, ", s.epsilon == rate)
    yield straying("rate", "", counted)
    if s.episode[-1]:
        yield straying("rate", "on an episode's first step, ", s.t == 0)
        yield straying("rate", f"from step {LATE} of an episode on, ", s.t >= LATE)
        for start in (50, 400, 1000):
            yield straying("rate", f"from episode {start} on, ", s.episode >= start)

    outside = (s.action < 0) | (s.action >= max(s.n, s.high))
    yield Test("range", "an action that does not exist", counted, outside, chances * 0)
    shares = worse / np.maximum(n_worse, 1)[:, None]
    explored = strayed & counted
    means = explored @ shares
    counts = np.bincount(s.action[explored & s.known], minlength=s.n)
    action = int((np.abs(counts - means) / np.sqrt(means + 1e-9)).argmax())
    words = "among the choices that are not the best, "
    yield Test("spread", f"{words}action {action}", explored, s.action == action, shares[:, action])

    place = np.arange(len(strayed))
    latest = np.maximum.accumulate(np.where(strayed, place, 0))
    previous = s.action[np.append(0, latest[:-1])] % s.n
    words += "the same action as last time"
    yield Test(
        "memory", words, explored & (place > 0), s.action == previous, shares[place, previous]
    )
    after = np.append(False, strayed[:-1])
    yield straying("memory", "straight after one that was not the best, ", after)
    yield straying("memory", "straight after the best action, ", ~after)
    if s.episode[-1]:
        keys = s.episode * 2**20 + s.t
        earlier = np.searchsorted(keys, keys - 2**20)
        again = (keys[earlier] == keys - 2**20) & strayed[earlier]
        yield straying("memory", "where the episode before did not take the best, ", again)


def failing(series: Series, slips: Slips = (), level: float = chance.IMPOSSIBLE) -> Iterator[Test]:
    return (test for test in tests(Terms(TERMS, series, slips)) if test.surprise > level)


def explain(every: Sequence[Series], slips: Slips) -> Slips:
    def fits(some: Slips) -> bool:
        return not any(next(failing(series, some, chance.PLAUSIBLE), None) for series in every)

    if sum(len(series["action"]) for series in every) < FEWEST_CHOICES:
        return []
    return search([*slips, *_measured(every)], fits, 2)


def clearest(test: Test) -> tuple[bool, bool, float]:
    """A key for max. One impossible choice says the most.

    A wrong rate can have many causes. It also trips the tests of memory, so those come last.
    """
    impossible = test.kind == "rate" and bool(test.chances[test.example] == 0)
    return impossible, test.kind != "memory", test.surprise / (2 if test.kind == "rate" else 1)


def last_resort(shown: Test) -> Name | None:
    """What the clearest failing test says by itself."""
    if clearest(shown)[0]:
        return None  # even the greedy choice is wrong
    if shown.kind == "range":
        return Name("not-an-action", "Some of your results are not positions in the row of values.")
    if shown.kind == "spread":
        return Name("uneven-exploration", "When you explore, the actions are not equally likely.")
    if shown.kind == "memory":
        hint = "Your choices depend on the earlier ones. Each choice needs random draws of its own."
        return Name("choices-not-independent", hint)
    hint = "You explore at another rate than epsilon. It must be the chance for every choice."
    return Name("wrong-exploration-rate", hint)


def _measured(every: Sequence[Series]) -> Iterator[Slip]:
    """Slips whose numbers are read off the choices."""
    terms = [Terms(TERMS, series) for series in every]
    given = np.concatenate([s.epsilon for s in terms])
    strayed = np.concatenate([s.strayed for s in terms])
    # The chance of straying, for a choice that explores
    room = np.concatenate([(s.pool & ~s.best).sum(axis=1) / s.size for s in terms])
    if not room @ given:
        return
    rate, factor = strayed.sum() / room.sum(), strayed.sum() / (room @ given)
    hint = f"You explore at a rate of about {rate:.2f}, whatever epsilon is given."
    yield Slip("argument-ignored", hint, UNCOMMON, rate=lambda s: s.epsilon * 0 + rate)
    if abs(factor - 1) > 0.05:
        hint = f"On average, you explore {factor:.2f} times as often as epsilon says."
        yield Slip("wrong-exploration-rate", hint, UNCOMMON, rate=lambda s: s.epsilon * factor)
    rates, groups = np.unique(given, return_inverse=True)
    sizes = np.bincount(groups, room)
    implied = np.bincount(groups, strayed) / np.maximum(sizes, 1e-9)
    deviations = np.abs(implied - rates) * np.sqrt(sizes / (rates * (1 - rates / 2) + 1e-3))
    worst = deviations.argmax()
    if deviations[worst] > 4:
        hint = (
            "Your choices are epsilon-greedy, but at another rate. In one test, an epsilon of "
            f"{rates[worst]:g} acted like about {min(implied[worst], 1):.2g}."
        )
        yield Slip(
            "wrong-exploration-rate",
            hint,
            RARE,
            vague=True,
            rate=lambda s: implied[np.searchsorted(rates, s.epsilon)],
        )


def _from(start: float, fallback: int, s: Any) -> Callable[[Floats], Floats]:
    """What a search for the best value goes by, if it starts from this value and action."""
    chosen = np.eye(s.n)[fallback]
    return lambda rows: np.where(rows.max(axis=1, keepdims=True) > start, rows, chosen)


def _count(n: int, s: Any) -> int:
    return n


STARTS_AT_ZERO = Name(
    "best-value-starts-at-zero",
    "Your code misses the best action when every value is negative. Something in it, such as the "
    "start of a search, takes 0 as the least that a best value can be.",
)
STARTS_TOO_HIGH = Name(
    "best-value-starts-too-high",
    "Your code misses the best action when every value is far below zero, as if its search "
    "started from a fixed best value. A table can hold any values.",
)
PAST_LAST = Name(
    "explores-past-last-action",
    "Exploring can pick one past the last action. Check the upper bound of your draw: NumPy leaves "
    "it out, but random.randint includes it.",
)


def slips(exploration: str) -> list[Slip]:
    other_rule = {
        "all": (
            "exploration-excludes-greedy",
            "You share epsilon among the other actions only. In this assignment, exploring may "
            "pick the best action too.",
        ),
        "others": (
            "exploration-includes-greedy",
            "You share epsilon among all the actions. In this assignment, exploring picks only "
            "among the others, and never the best.",
        ),
    }[exploration]
    return [
        Slip(*other_rule, skips_best=lambda s: not s.skips_best),
        Slip(
            "epsilon-inverted",
            "You explore with probability 1 - epsilon. Epsilon is the chance of a random action.",
            rate=lambda s: 1 - s.read,
        ),
        Slip(
            "never-explores",
            "You always take the best action, whatever epsilon is.",
            rate=lambda s: s.epsilon * 0,
        ),
        Slip(
            "never-explores",
            "You take an action other than the best only when epsilon is exactly 1. Each action "
            "must be drawn with its own probability.",
            RARE,
            rate=lambda s: s.epsilon * 0,
            counted=lambda s: s.epsilon < 1,
        ),
        Slip(
            "always-explores",
            "You always explore, whatever epsilon is.",
            rate=lambda s: s.epsilon * 0 + 1,
        ),
        Slip(
            "always-explores",
            "You always explore, unless epsilon is exactly 0. Epsilon is the chance of exploring.",
            UNCOMMON,
            rate=lambda s: np.sign(s.read),
        ),
        Slip(
            "last-action-never-explored",
            "Exploring never picks the last action. NumPy's upper bounds, like range's, are "
            "exclusive.",
            high=lambda s: s.n - 1,
        ),
        Slip(
            "first-action-never-explored",
            "Exploring never picks action 0. Actions are counted from 0.",
            UNCOMMON,
            low=lambda s: 1,
        ),
        Slip(str(PAST_LAST.id), PAST_LAST.hint, high=lambda s: s.n + 1),
        *(Slip(str(HARD_CODED.id), HARD_CODED.hint, high=partial(_count, n)) for n in (4, 6)),
        *(
            Slip(str(STARTS_AT_ZERO.id), STARTS_AT_ZERO.hint, worth=partial(_from, 0, action))
            for action in (0, -1)
        ),
        *(
            Slip(
                str(STARTS_TOO_HIGH.id),
                STARTS_TOO_HIGH.hint,
                UNCOMMON,
                worth=partial(_from, start, 0),
            )
            for start in (-1, -10, -1000)
        ),
        Slip(
            "greedy-picks-worst",
            "Your greedy choice is the action with the lowest value. The best has the highest.",
            worth=lambda s: np.negative,
        ),
        Slip(
            "greedy-by-magnitude",
            "Your greedy choice is the value furthest from zero. The best is the highest.",
            RARE,
            worth=lambda s: np.abs,
        ),
        Slip(
            "action-zero-taken-as-false",
            "You act at random whenever the best action is action 0. Python counts 0 as false, "
            "but it is an action like any other.",
            UNCOMMON,
            rate=lambda s: np.where(s.rows.argmax(axis=1) == 0, 1, s.epsilon),
        ),
    ]


ROWS: dict[str, Callable[[list[float]], bool]] = {
    "one of the values is exactly 0": lambda row: 0 in row,
    "the best action is action 0": lambda row: row[0] == max(row),
    "the best action is the last one": lambda row: row[-1] == max(row),
}
WRONG_BEST = Name(
    "wrong-greedy-action",
    "The action that you treat as the best is not the one with the highest value. Look at how you "
    "find it.",
)


def kind_of_row(cases: Sequence[Series], wrong: Sequence[Series]) -> Name | None:
    """A mistake that only one kind of row brings out. Each case has `q_values` and `epsilon`."""
    tops = [max(case["q_values"]) for case in wrong]
    leads = [np.diff(sorted(case["q_values"]))[-1] for case in wrong]
    if not wrong:
        return None
    if max(leads) == 0:
        hint = "Your code goes wrong only when several actions are tied for the best."
        return Name("ties-mishandled", f"{hint} Any one of them may then count as the best.")
    if max(leads) < 0.5 and any(0 < lead < 0.001 for lead in leads):
        hint = (
            "Your code goes wrong only when the best values are close, as if it rounded them or "
            "added noise. The highest value is the best, however small its lead."
        )
        return Name("close-values-confused", hint)
    if set(tops) == {0}:
        return Name("special-case", "Your code goes wrong only when the best value is exactly 0.")
    negative = [case for case in cases if max(case["q_values"]) <= 0 and case["epsilon"] < 0.8]
    if max(tops) <= 0 and len(wrong) > max(len(negative) / 2, 1):
        return STARTS_AT_ZERO
    if max(tops) < -1000:
        return STARTS_TOO_HIGH
    for words, holds in ROWS.items():
        having = [case for case in cases if holds(case["q_values"])]
        if all(case in having for case in wrong) and len(having) < min(
            2 * len(wrong), len(cases) / 2
        ):
            return Name("special-case", f"Your code goes wrong only when {words}.")
    right_sizes = {len(c["q_values"]) for c in cases} - {len(c["q_values"]) for c in wrong}
    return HARD_CODED if right_sizes in ({4}, {6}) and len(wrong) > len(cases) / 2 else None

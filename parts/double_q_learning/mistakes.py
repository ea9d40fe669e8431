"""The update's formula, and the mistakes that are this part's own. Staff only."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from checker.audit.replay import Replay
from checker.audit.run import Run
from checker.cases import same
from checker.slips import COMMON, RARE, UNCOMMON, Formula, Observation, Slip, Term
from checker.verdict import Name
from parts.common.mistakes import fixed
from parts.common.mistakes_steps import CURRENT_STATE, FROM_OWN_ENTRY, step_formula
from parts.double_q_learning import coin
from parts.double_q_learning.feeding import with_any_tie
from parts.double_q_learning.part import PART

TERMS: dict[str, Term] = {
    "picker": lambda s: s.row,
    "valuer": lambda s: s.other[s.next_state],
    "picked": lambda s: s.picker.argmax(),
    "ahead": lambda s: s.valuer[s.picked],
}
ROLES = "The table that learns picks the next action, and the other table gives its value."


def _slip(id: str, words: str, rank: int = COMMON, **changes: Any) -> Slip:
    return Slip(id, f"{words} {ROLES}", rank, **changes)


def _store_in(names: Sequence[str], s: Any) -> None:
    new = s.new
    for name in names:
        getattr(s, name)[s.entry] = new


def _trading_places(s: Any) -> None:
    future = 0.0 if s.terminated else s.q[s.next_state, s.other[s.next_state].argmax()]
    s.other[s.entry] = s.move(s.other[s.entry], s.reward + s.gamma * future, s.alpha)


def _both_learn(s: Any) -> None:
    _store_in(["q"], s)
    _trading_places(s)


BOTH_CHANGE = "You change both tables. An update changes only q, and just reads the other table."
OTHER_CHANGES = "You change the other table. An update changes q, and just reads the other table."
SLIPS = [
    _slip(
        "one-table-picks-and-values",
        "The table that learns both picks and values the next action, which brings the bias back.",
        valuer=lambda s: s.row,
    ),
    _slip(
        "other-table-picks",
        "Your target uses the other table's highest value, which brings the bias back.",
        picker=lambda s: s.other[s.next_state],
    ),
    _slip(
        "table-roles-swapped",
        "Your two tables have changed roles in the target.",
        picker=lambda s: s.other[s.next_state],
        valuer=lambda s: s.row,
    ),
    _slip(
        "sum-picks-next-action",
        "You pick the target's action by the sum of the tables. The sum is only for acting.",
        picker=lambda s: s.row + s.other[s.next_state],
    ),
    _slip(
        "argmax-for-max",
        "Your target uses an action's number as if it were its value.",
        ahead=lambda s: s.picked,
    ),
    _slip(
        "max-for-argmax",
        "You use the best value as if it were an action's number.",
        RARE,
        picked=lambda s: int(s.picker.max()),
    ),
    _slip(
        "max-over-one-action",
        "Your target looks at action {action}, the one just taken.",
        picked=lambda s: s.action,
    ),
    _slip(
        "max-over-current-state",
        "You pick the best action of state {state}, which the step left, not of state "
        "{next_state}.",
        picker=lambda s: s.q[s.state],
    ),
    Slip(
        "bootstraps-from-current-state", CURRENT_STATE, UNCOMMON, valuer=lambda s: s.other[s.state]
    ),
    Slip(
        "bootstraps-from-current-state",
        CURRENT_STATE,
        picker=lambda s: s.q[s.state],
        valuer=lambda s: s.other[s.state],
    ),
    *(
        _slip("wrong-next-value", f"Your target looks ahead to {words}.", UNCOMMON, ahead=ahead)
        for words, ahead in {
            "the value of the worst action": lambda s: s.valuer[s.picker.argmin()],
            "the mean of the other table's values": lambda s: s.valuer.mean(),
        }.items()
    ),
    *(
        _slip(
            "tables-mixed-in-target",
            "Your target mixes values from both tables.",
            UNCOMMON,
            ahead=mix,
        )
        for mix in (
            lambda s: s.row[s.picked] + s.valuer[s.picked],
            lambda s: (s.row[s.picked] + s.valuer[s.picked]) / 2,
            lambda s: min(s.row[s.picked], s.valuer[s.picked]),
            lambda s: (s.row + s.valuer).max(),
            lambda s: (s.row + s.valuer).max() / 2,
            lambda s: (s.row.max() + s.valuer.max()) / 2,
            lambda s: min(s.row.max(), s.valuer.max()),
            lambda s: max(s.row.max(), s.valuer.max()),
        )
    ),
    *(
        Slip(
            "old-value-from-other-table",
            "Your update reads the old value from the other table. The old value is that of the "
            "entry that moves.",
            rank,
            new=new,
        )
        for rank, new in (
            (COMMON, lambda s: s.old + s.alpha * (s.target - s.other[s.entry])),
            (UNCOMMON, lambda s: s.move(s.other[s.entry], s.target, s.alpha)),
            (UNCOMMON, lambda s: s.other[s.entry] + s.alpha * (s.target - s.old)),
        )
    ),
    Slip("wrong-table-changed", OTHER_CHANGES, UNCOMMON, result=_trading_places),
    Slip(
        "wrong-table-changed",
        OTHER_CHANGES,
        UNCOMMON,
        table=lambda s: s.other,
        row=lambda s: s.q[s.next_state],
    ),
    Slip("wrong-table-changed", OTHER_CHANGES, UNCOMMON, result=partial(_store_in, ["other"])),
    Slip("both-tables-learn", BOTH_CHANGE, UNCOMMON, result=_both_learn),
    Slip("both-tables-learn", BOTH_CHANGE, UNCOMMON, result=partial(_store_in, ["q", "other"])),
    FROM_OWN_ENTRY,
]


def _nth_tied(n: int, s: Any) -> Any:
    return np.flatnonzero(s.picker == s.picker.max()).take(n, mode="clip")


VARIANTS = [Slip("", "", RARE, picked=partial(_nth_tied, n)) for n in (1, 2, 3)]
FORMULA = step_formula(SLIPS, VARIANTS, **TERMS)


WRONG_PICK = Name(
    "wrong-next-action",
    f"Your target takes the other table's value of a next action that is not the best. {ROLES}",
)


def _fits_some_action(seen: Observation) -> bool:
    update = PART.functions[0]
    picks = (Slip("", "", picked=fixed(action)) for action in range(len(seen.case["q"][0])))
    outcomes = (update.try_rule(FORMULA.rule(update.takes, [pick]), seen.case) for pick in picks)
    return any(same(outcome, seen.actual) for outcome in outcomes)


def _drawing_the_next_action(replay: Replay) -> None:
    """Any next action may be in the target, except where epsilon is 0."""
    q1, q2 = replay.tables
    for place, (epsilon, *step) in replay.rows(["epsilon", *replay.parameters[2:]]):
        drawn = range(q1.shape[1] if epsilon else 0)
        options = list(product([(q1, q2), (q2, q1)], [None, *drawn]))
        for (q, other), action in replay.any_of(place, options):
            shown = other if action is None else np.broadcast_to(other[:, [action]], other.shape)
            with_any_tie(replay, place, replay.update, q, shown, step)


def _sign(seen: Sequence[Observation]) -> Name | None:
    wrong = [each for each in seen if not each.right]
    if all(each.free for each in wrong):
        hint = "Your code goes wrong only when several next actions are tied for the best."
        return Name("ties-mishandled", f"{hint} Any one of them may be picked, but only one.")
    changed = [{key.partition("[")[0] for key in each.actual or {}} for each in wrong]
    if all("other" in names for names in changed):
        if any("q" in names for names in changed):
            return Name("both-tables-learn", BOTH_CHANGE)
        return Name("wrong-table-changed", OTHER_CHANGES)
    return WRONG_PICK if all(map(_fits_some_action, wrong)) else None


def _feed(*options: str, right_in: str = "") -> Term:
    """A feed that follows one of the options at each step.

    "12 21" is two updates: q1 learns with q2 as the other table, and then the other way round.
    S is the sum of the tables, and C is a copy of q1 from before the step.
    The update that `right_in` names has none of the slips that are being tried inline.
    """

    def feed(replay: Replay) -> None:
        q1, q2 = replay.tables
        for place, step in replay.rows(replay.parameters[2:]):
            for option in replay.any_of(place, options):
                tables = {"1": q1, "2": q2, "S": q1 + q2, "C": q1.copy()}
                for call in option.split():
                    update = replay.right("double_q_update") if call == right_in else replay.update
                    with_any_tie(replay, place, update, tables[call[0]], tables[call[1]], step)

    return fixed(feed)


def _a_quarter_skipped(runs: list[Run]) -> bool:
    return all(0.15 < 1 - run.moved.mean() < 0.35 for run in runs[:3])


LOOP_SLIPS = [
    *(
        Slip("both-tables-learn", f"Both tables learn from each step. {coin.RULE}", rank, feed=feed)
        for rank, feed in ((COMMON, _feed("12 21", "21 12")), (UNCOMMON, _feed("12 2C")))
    ),
    *(
        Slip(
            "both-tables-learn",
            f"On some steps, both of your tables learn. {coin.RULE}",
            UNCOMMON,
            feed=feed,
        )
        for feed in (_feed("21", "12 21", "21 12"), _feed("12", "12 21", "21 12"))
    ),
    *(
        Slip(
            "one-table-never-learns",
            f"Only q{roles[0]} ever learns. {coin.RULE}",
            UNCOMMON,
            feed=_feed(roles, ""),
        )
        for roles in ("12", "21")
    ),
    Slip(
        "coin-tossed-twice",
        "On about a quarter of the steps no table learns, as when each table has a toss of its "
        "own. One toss picks exactly one table.",
        UNCOMMON,
        vague=True,
        when=_a_quarter_skipped,
        feed=_feed("12", "21", "", "12 21", "21 12"),
    ),
    _slip(
        "tables-mixed-in-target",
        "Your target takes its value from the sum of the tables.",
        UNCOMMON,
        feed=_feed("1S", "2S"),
    ),
    _slip(
        "next-action-explores",
        "While epsilon is above 0, your target's next action is not always the best one.",
        RARE,
        vague=True,
        feed=fixed(_drawing_the_next_action),
    ),
    # These name nothing. They let a slip be found that only one of the two branches has.
    *(Slip("", "", feed=_feed("12", "21", right_in=roles)) for roles in ("12", "21")),
]


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    return {
        "double_q_update": FORMULA._replace(sign=_sign),
        "double_q_learning": Formula({}, LOOP_SLIPS),
    }

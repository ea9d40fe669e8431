"""The formula of a one-step update, and the slips that all such updates share. Staff only."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from checker.audit.replay import Replay
from checker.audit.steps import UNPLAYED
from checker.slips import COMMON, RARE, UNCOMMON, Formula, Slip, Term
from checker.verdict import Name
from parts.common import mistakes_weights
from parts.common.mistakes import MOVE_SLIPS, MOVING, fixed, gamma_slips, reward_slips


def _store(s: Any) -> None:
    s.table[s.entry] = s.new


TERMS: dict[str, Term] = {
    **MOVING,
    "table": lambda s: s.q,
    "entry": lambda s: (s.state, s.action),
    "old": lambda s: s.table[s.entry],
    "row": lambda s: np.atleast_1d(s.table[s.next_state]),
    "best_next": lambda s: s.row.max(),
    # Each part adds `ahead`: what it takes the next state to be worth.
    "future": lambda s: 0.0 if s.terminated else s.ahead,
    "worth": fixed(float),
    "target": lambda s: s.worth(s.reward) + s.gamma * s.future,
    "new": lambda s: s.move(s.old, s.target, s.alpha),
    "result": _store,
}

NEXT_VALUES: dict[str, Term] = {
    "the lowest value in the next state": lambda s: s.row.min(),
    "the mean of the next state's values": lambda s: s.row.mean(),
    "the sum of the next state's values": lambda s: s.row.sum(),
    "the right next value, but never less than 0": lambda s: max(s.ahead, 0),
    "the next state's number, not its value": lambda s: s.next_state,
    "the next state's value for action 0": lambda s: s.row[0],
    "the next state's value for its last action": lambda s: s.row[-1],
    "the size of the next value, without its sign": lambda s: abs(s.ahead),
    "the next state's largest value, ignoring signs": lambda s: np.abs(s.row).max(),
    "the best of the next state's values but the last": lambda s: s.row[:-1].max(),
    "the best of the next state's values but the first": lambda s: s.row[1:].max(),
    "the best of the next state's first four values": lambda s: s.row[:4].max(),
    "the best of the next state's first six values": lambda s: s.row[:6].max(),
    "the next value cut to a whole number": lambda s: int(s.ahead),
    "the next action's number, not its value": lambda s: s.next_action,
    "the best value in the current state": lambda s: s.table[s.state].max(),
    "the best value in the whole table": lambda s: s.table.max(),
    "the mean of the whole table": lambda s: s.table.mean(),
    "the value of the state after the current one by number": lambda s: s.table[s.state + 1].max(),
    "the next state's value for the current state's best action": (
        lambda s: s.row[s.table[s.state].argmax()]
    ),
    "the best value in a column of the table, not a row": lambda s: s.table[:, s.next_state].max(),
}
ENTRIES: dict[str, Term] = {
    "the next state's": lambda s: (s.next_state, *s.entry[1:]),
    "the next state and next action's": lambda s: (s.next_state, s.next_action),
    "the next action's": lambda s: (s.state, s.next_action),
    "the best action's": lambda s: (s.state, s.table[s.state].argmax()),
    "the transposed": lambda s: (s.action, s.state),
}
CONDITIONS: dict[str, Term] = {
    "the step stays in the same state": lambda s: s.state == s.next_state,
    "the reward is 0": lambda s: s.reward == 0,
    "the reward is 20, as on a Taxi delivery": lambda s: s.reward == 20,
    "the reward is negative": lambda s: s.reward < 0,
    "the reward is positive": lambda s: s.reward > 0,
    "every value in the next state is negative": lambda s: s.row.max() < 0,
    "the next state is 0, which Python counts as false": lambda s: s.next_state == 0,
    "the next action is 0, which Python counts as false": lambda s: s.next_action == 0,
    "the action is 0, which Python counts as false": lambda s: s.action == 0,
    "the value should fall": lambda s: s.target < s.old,
    "the value should rise": lambda s: s.target > s.old,
}


def _moves(entries: Term, how: Callable[[Any, Any], Any], s: Any) -> None:
    """Works the update out for the right entry, and applies it to others."""
    s.table[entries(s)] = how(s, s.table[entries(s)])


def _clears_terminal_row(s: Any) -> None:
    if s.given.terminated:
        s.table[s.next_state] = 0
    _store(s)


def _with_bonus(bonus: int, s: Any) -> float:
    return float(s.reward + bonus * s.given.terminated)


OWN_ENTRY = "An update must change only the entry of the step just taken."
NO_FUTURE = (
    "Nothing follows the end of an episode, whatever the table holds for state {next_state}, so a "
    "step that terminated has no future value."
)
PAST_TERMINAL = Slip(
    "bootstraps-past-terminal",
    f"This step terminated, yet your target still looks ahead. {NO_FUTURE}",
    terminated=fixed(False),
)
FLAG_UNREAD = PAST_TERMINAL.but(
    hint=f"This step terminated, yet you treat it like any other. {NO_FUTURE}"
)

SLIPS = [
    PAST_TERMINAL,
    Slip(
        "terminal-flag-inverted",
        "You add the next state's value only when the step terminated. It is the other way "
        "round: a step that terminated has no future value, and every other step has one.",
        UNCOMMON,
        terminated=lambda s: not s.terminated,
    ),
    Slip(
        "never-bootstraps",
        "Your target is the reward alone, though this step did not terminate. It should also hold "
        "a discounted value from state {next_state}.",
        terminated=fixed(True),
    ),
    Slip(
        "final-update-skipped",
        "You learn nothing from a step that terminates. It has no future value, but its reward "
        "still counts.",
        UNCOMMON,
        new=lambda s: s.old if s.given.terminated else s.new,
    ),
    Slip(
        "terminal-reward-dropped",
        "On a step that terminates, your whole target is 0. Only the future value is: the reward "
        "still counts.",
        UNCOMMON,
        target=lambda s: 0 if s.terminated else s.target,
    ),
    Slip(
        "terminal-future-not-zero",
        f"On a step that terminates, your target is the reward plus gamma. {NO_FUTURE}",
        UNCOMMON,
        future=lambda s: 1.0 if s.terminated else s.future,
    ),
    Slip(
        "extra-entries-changed",
        "You set the terminal state's values to 0. An update must change only its own entry.",
        UNCOMMON,
        result=_clears_terminal_row,
    ),
    Slip(
        "alpha-used-as-gamma",
        "You discount the next value by alpha. Alpha is the step size; gamma is the discount.",
        gamma=lambda s: s.given.alpha,
    ),
    Slip(
        "wrong-step-size",
        "You step by gamma. Gamma is the discount; alpha is the step size.",
        UNCOMMON,
        alpha=lambda s: s.given.gamma,
    ),
    Slip(
        "wrong-step-size",
        "Your numbers imply that the step size is alpha times gamma, not alpha.",
        RARE,
        alpha=lambda s: s.alpha * s.given.gamma,
    ),
    Slip(
        "alpha-gamma-swapped",
        "You step by gamma and discount by alpha. It is the other way round.",
        UNCOMMON,
        alpha=lambda s: s.given.gamma,
        gamma=lambda s: s.given.alpha,
    ),
    Slip(
        "gamma-discounts-old-value",
        "Gamma multiplies the old value as well as the next one. Only the next value is "
        "discounted, so a bracket may be in the wrong place.",
        target=lambda s: s.target + (1 - s.gamma) * s.old,
    ),
    Slip(
        "first-reward-discounted",
        "You discount the step's own reward too. Only what comes after it is discounted.",
        UNCOMMON,
        target=lambda s: s.gamma * (s.reward + s.future),
    ),
    Slip(
        "discount-misplaced",
        "You discount the reward, and not the next value. It is the other way round.",
        RARE,
        target=lambda s: s.gamma * s.reward + s.future,
    ),
    *(
        Slip(
            "alpha-bracket-misplaced",
            "Alpha scales only a part of your error. It should scale all of it, so a bracket may "
            "be in the wrong place.",
            UNCOMMON,
            new=new,
        )
        for new in (
            lambda s: s.alpha * s.reward + s.gamma * s.future,
            lambda s: (1 - s.alpha) * s.old + s.alpha * s.reward + s.gamma * s.future,
            lambda s: s.old + s.reward + s.alpha * (s.gamma * s.future - s.old),
        )
    ),
    *(
        Slip("operator-confused", f"Your numbers imply that {words}.", UNCOMMON, target=target)
        for words, target in {
            "the next value is subtracted from gamma, not multiplied by it": (
                lambda s: s.reward + (0 if s.terminated else s.gamma - s.future)
            ),
            "gamma is added to the next value, not multiplied by it": (
                lambda s: s.reward + (0 if s.terminated else s.gamma + s.future)
            ),
            "the future value is subtracted from gamma, not multiplied by it": (
                lambda s: s.reward + s.gamma - s.future
            ),
            "gamma is added to the future value, not multiplied by it": (
                lambda s: s.reward + s.gamma + s.future
            ),
            "the reward multiplies the discounted next value, and is not added to it": (
                lambda s: s.reward * s.gamma * s.future
            ),
        }.items()
    ),
    *(
        Slip(
            "wrong-next-value",
            f"Your numbers imply that your target looks ahead to {words}.",
            UNCOMMON if place < 5 else RARE,
            ahead=ahead,
        )
        for place, (words, ahead) in enumerate(NEXT_VALUES.items())
    ),
    *(
        Slip(
            "wrong-entry",
            f"You change {words} entry. An update must change the entry of the step just taken.",
            UNCOMMON if place == 0 else RARE,
            entry=entry,
        )
        for place, (words, entry) in enumerate(ENTRIES.items())
    ),
    *(
        Slip(
            mistake,
            f"You change {words}. {OWN_ENTRY}",
            UNCOMMON,
            result=partial(_moves, entries, how),
        )
        for mistake, words, entries in (
            ("wrong-entry", "the next state's entry", lambda s: (s.next_state, *s.entry[1:])),
            ("extra-entries-changed", "every action's value in the state", lambda s: s.state),
        )
        for how in (lambda s, old: old + s.new - s.old, lambda s, old: s.new)
    ),
    Slip(
        "extra-entries-changed",
        f"You change every action's value in the state. {OWN_ENTRY}",
        RARE,
        entry=lambda s: s.state,
    ),
    *(
        Slip(
            "wrong-reward",
            f"On a step that terminates, your target is off by {bonus}. It must be the reward.",
            RARE,
            reward=partial(_with_bonus, bonus),
        )
        for size in (1, 5, 10, 20, 50, 100, 1000)
        for bonus in (size, -size)
    ),
    Slip(
        "wrong-discount",
        "You raise gamma to the step's number. The target must be discounted just once.",
        UNCOMMON,
        only_in_loops=True,
        gamma=lambda s: s.gamma ** s.replay.steps.t[s.replay.place],
    ),
    *gamma_slips(),
    *reward_slips(),
    *MOVE_SLIPS,
]

CURRENT_STATE = (
    "Your target uses a value from state {state}, which the step left. It needs one from the "
    "state that the step reached, {next_state}."
)
FROM_CURRENT_STATE = Slip(
    "bootstraps-from-current-state", CURRENT_STATE, row=lambda s: np.atleast_1d(s.table[s.state])
)
FROM_OWN_ENTRY = Slip(
    "bootstraps-from-current-state",
    "Your target looks ahead to the very entry that is being updated. It needs a value from the "
    "state that the step reached.",
    UNCOMMON,
    ahead=lambda s: s.old,
)

OWN_ACTION = "SARSA uses the value of the one action that it will take ({ahead})."


def _average(epsilon: float | None, s: Any) -> float:
    """The mean value under an epsilon-greedy policy: with this epsilon, or the episode's own."""
    rate = s.replay.steps.epsilon[s.replay.place] if epsilon is None else epsilon
    return float(rate * s.row.mean() + (1 - rate) * s.row.max())


# For targets that hold the next action.
NEXT_ACTION_SLIPS = [
    Slip(
        "sarsa-is-q-learning",
        f"Your target uses the best value in state {{next_state}} ({{best_next}}). {OWN_ACTION}",
        ahead=lambda s: s.row.max(),
    ),
    *(
        Slip(
            "expected-sarsa",
            f"Your target averages the values in state {{next_state}}. {OWN_ACTION}",
            COMMON if epsilon in (None, 1) else UNCOMMON if epsilon == 0.1 else RARE,
            only_in_loops=epsilon is None,
            ahead=partial(_average, epsilon),
        )
        for epsilon in (None, 1, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5)
    ),
    Slip(
        "next-action-ignored",
        "Your target looks up action {action}, the one just taken, in the next state. "
        + OWN_ACTION,
        ahead=lambda s: s.row[s.action],
    ),
    Slip(
        "arguments-swapped",
        "The next state and the next action have changed places.",
        RARE,
        next_state=lambda s: s.given.next_action,
        next_action=lambda s: s.given.next_state,
    ),
    FROM_CURRENT_STATE,
    FROM_OWN_ENTRY,
]


def _on_policy(replay: Replay) -> None:
    [q], steps = replay.tables, replay.steps
    for place, (next_action, _, state, action, reward, next_state, *rest) in replay.rows(
        ["next_action", *replay.parameters]
    ):
        options = [next_action] if next_action != UNPLAYED else list(range(q.shape[1]))
        if next_action == UNPLAYED and getattr(steps, "drawn", False) and not steps.epsilon[place]:
            options = [q[next_state].argmax()]
        for drawn in replay.any_of(place, options) if len(options) > 1 else options:
            # A next state whose values all equal the drawn action's turns one rule into the other.
            padded = np.vstack([q, np.full(q.shape[1], q[next_state, drawn])])
            replay.update(padded, state, action, reward, len(q), *rest)
            q[...] = padded[:-1]


def drawn_action_slips(name: Name) -> list[Slip]:
    """For a loop whose target holds no next action: it uses the one that it plays, or another."""
    played = Slip(str(name.id), name.hint, feed=fixed(_on_policy))
    unplayed = played.changes | {"next_action": lambda s: np.full_like(s.action, UNPLAYED)}
    hint = (
        "Your target uses one of the next state's values, but not the value that the rule asks for."
    )
    return [
        played,
        played.but(rank=UNCOMMON, changes=unplayed | {"drawn": fixed(True)}),
        Slip("wrong-next-value", hint, UNCOMMON, vague=True).but(changes=unplayed),
    ]


def step_formula(slips: Sequence[Slip], variants: Sequence[Slip] = (), **terms: Term) -> Formula:
    """A part gives its own slips, and the terms in which it differs: at least `ahead`."""
    sign = partial(mistakes_weights.of_a_step, TERMS | terms)
    return Formula(TERMS | terms, [*slips, *SLIPS], variants, CONDITIONS, sign, [FLAG_UNREAD])

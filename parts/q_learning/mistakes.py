"""The update's formula, and the mistakes that are this part's own. Staff only."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from checker.slips import RARE, UNCOMMON, Formula, Slip
from checker.verdict import Name
from parts.common.mistakes_steps import FROM_OWN_ENTRY, drawn_action_slips, step_formula

BEST = "Q-learning uses the best of all the values in state {next_state} ({best_next})."
ONE_ACTION = f"Your target looks only at action {{action}}, the one just taken. {BEST}"
DRAWN = (
    "Your target uses the value of an action that you drew, which makes it on-policy. Q-learning "
    "uses the next state's best value, whatever is played."
)


def _among_allowed(s: Any) -> float:
    allowed = s.row[s.replay.steps.world.action_mask[s.next_state]]
    return float(allowed.max()) if allowed.size else 0.0


def _at_least(floor: int, s: Any) -> float:
    return float(max(s.row.max(), floor))


SLIPS = [
    Slip(
        "argmax-for-max",
        "Your target uses the best action's number, where the rule needs that action's value "
        "({best_next}). argmax gives a position, not the value there.",
        ahead=lambda s: s.row.argmax(),
    ),
    Slip("max-over-one-action", ONE_ACTION, ahead=lambda s: s.row[s.action]),
    Slip("max-over-one-action", ONE_ACTION, UNCOMMON, ahead=lambda s: s.table[:, s.action].max()),
    Slip(
        "max-over-current-state",
        f"Your target uses the best value in state {{state}}, which the step left. {BEST}",
        row=lambda s: s.table[s.state],
    ),
    Slip(
        "max-over-whole-table",
        f"Your target uses the best value in the whole table. {BEST}",
        ahead=lambda s: s.table.max(),
    ),
    Slip(
        "action-mask-in-target",
        f"Your target looks only at the actions that the action mask allows. {BEST}",
        only_in_loops=True,
        ahead=_among_allowed,
    ),
    FROM_OWN_ENTRY,
    *(
        Slip(
            "best-value-starts-too-high",
            f"Your search for the best next value never gives less than {floor}. A table can hold "
            "any values.",
            RARE,
            ahead=partial(_at_least, floor),
        )
        for digits in range(2, 7)
        for floor in (-(10**digits), 1 - 10**digits)
    ),
]


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    return {
        "q_learning_update": step_formula(SLIPS, ahead=lambda s: s.row.max()),
        "q_learning": Formula({}, drawn_action_slips(Name("q-learning-is-sarsa", DRAWN))),
    }

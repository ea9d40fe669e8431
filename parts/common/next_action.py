"""For loops whose target holds the next action: the ways to play another action than that one."""

import numpy as np

from checker.audit.steps import UNPLAYED, Steps
from checker.slips import UNCOMMON, Slip
from checker.verdict import Name
from parts.epsilon_greedy.acting import REPEATS_FIRST_ACTION, repeats_first_action
from parts.epsilon_greedy.choices import near_best
from reference_envs.world import Ints

REDRAWN = Name(
    "next-action-redrawn",
    "Your target holds one action, and then you play another. This method takes the very action "
    "that it learned from.",
)


def _best_in_old_state(steps: Steps) -> Ints:
    """Where that is sure to be what a choice for the old state gives."""
    rows = steps.tables[steps.place, 0, steps.state]
    sure = (steps.epsilon == 0) & (near_best(rows).sum(axis=1) == 1)
    return np.asarray(np.where(sure, rows.argmax(axis=1), UNPLAYED))


SLIPS = [
    Slip(
        "next-action-from-old-state",
        "The action in your target is chosen for the state that you have just left, not for the "
        "one that the step reached.",
        UNCOMMON,  # the action just taken fits this too, and is the plainer cause
        implies=[REDRAWN],
        next_action=_best_in_old_state,
    ),
    Slip(
        "action-not-advanced",
        REPEATS_FIRST_ACTION.hint,
        when=repeats_first_action,
        next_action=lambda s: np.full_like(s.action, UNPLAYED),
    ),
    Slip(
        str(REDRAWN.id),
        REDRAWN.hint,
        vague=True,
        next_action=lambda s: np.full_like(s.action, UNPLAYED),
    ),
]

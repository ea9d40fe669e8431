"""The formulas, and the mistakes that are this part's own. Staff only."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from checker.audit.replay import Replay
from checker.slips import UNCOMMON, Formula, Slip
from parts.common.mistakes import fixed
from parts.common.mistakes_episodes import RETURNS, episode_formula, firsts


def _one_step_targets(s: Any) -> Any:
    return np.add(s.r, [*(s.gamma * s.v[key] for key in s.keys[1:]), 0])


SLIPS = [
    Slip(
        "first-visit-by-pair",
        "A state learns once for each action that was taken in it. A visit is to a state, "
        "whatever the action.",
        visits=lambda s: firsts([tuple(step[:2]) for step in s.episode]),
    ),
    Slip(
        "first-visit-by-pair",
        "A repeated state learns again unless its action and its reward are repeated too. A "
        "visit is to a state, whatever happened there.",
        UNCOMMON,
        visits=lambda s: firsts([tuple(step) for step in s.episode]),
    ),
    Slip(
        "wrong-entry",
        "You change the entry that has the action's number. v has one value for each state.",
        UNCOMMON,
        keys=lambda s: [(action,) for _, action, _ in s.episode],
    ),
    Slip(
        "bootstraps-in-monte-carlo",
        "Your target is one reward plus the next state's value. A Monte Carlo target is the "
        "return that really followed, and it holds no value from the table.",
        UNCOMMON,
        returns=_one_step_targets,
    ),
]
UNDER_EVERY_VISIT = Slip(
    "return-looked-up-by-state",
    "Every visit to a state gets the return from its first visit. Each visit has its own return.",
    source=lambda s: lambda t: s.keys.index(s.keys[t]),
)


def _with_final_state(replay: Replay) -> None:
    steps, [v] = replay.steps, replay.tables
    counts = np.zeros(v.shape, dtype=np.int64)
    moves = list(zip(steps.state, steps.action, steps.reward, strict=True))
    for place, (since, final, *rates) in replay.rows(
        ("since", "next_state", "alpha", "gamma"), at=steps.last
    ):
        replay.update(v, counts, [*moves[since : place + 1], (final, 0, 0.0)], *rates)


FINAL_STATE = Slip(
    "final-state-learns",
    "The episode's final state learns too. No step was taken there, so it has no return.",
    UNCOMMON,
    feed=fixed(_with_final_state),
)


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    slips = [*SLIPS, UNDER_EVERY_VISIT] if rules["visits"] == "every" else SLIPS
    return {
        "discounted_returns": RETURNS,
        "mc_prediction_update": episode_formula("v", rules["visits"], slips),
        "mc_prediction": Formula({}, [FINAL_STATE]),
    }

"""For parts that learn after every step. Students get this file, so it holds no update rule."""

from collections.abc import Callable

import numpy as np

from checker import wording
from checker.audit.replay import Replay
from checker.audit.run import Run, Sign
from checker.audit.steps import UNPLAYED, Steps
from checker.cases import Case
from checker.parts import Check
from checker.slips import UNCOMMON, Slip
from checker.verdict import Name
from reference_envs.world import Ints

REWARD = int | float


def step_checks(ordinary: float, terminal: float) -> list[Check]:
    return [
        Check("ordinary", "an ordinary step", ordinary, covers=lambda case: not case["terminated"]),
        Check(
            "terminal", "a step that terminates", terminal, covers=lambda case: case["terminated"]
        ),
    ]


def describe_step(case: Case) -> str:
    """For example: q[0,2] was -5.5; reward -10, next state 2 (values [1, 5.5]), alpha 0.2."""
    state, next_state = case["state"], case["next_state"]
    if "v" in case:
        old = f"v[{state}] was {wording.number(case['v'][state])}"
        after = f"(value {wording.number(case['v'][next_state])})"
    else:
        old = f"q[{state},{case['action']}] was {wording.number(case['q'][state][case['action']])}"
        after = f"(values {wording.sequence(case['q'][next_state])})"
    if "next_action" in case:
        after += f", next action {case['next_action']}"
    told = ("q", "v", "state", "action", "reward", "next_state", "next_action", "terminated")
    rest = wording.arguments({name: value for name, value in case.items() if name not in told})
    ending = "terminated, " if case["terminated"] else ""
    reward = wording.number(case["reward"])
    return f"{old}; reward {reward}, next state {next_state} {after}, {ending}{rest}"


def each_step(replay: Replay) -> None:
    """One update after each step, which takes the step's own values by their names."""
    update, names = replay.update, replay.parameters
    slot = names.index("next_action") if "next_action" in names else None
    actions = range(replay.steps.world.shape[1])
    for place, given in replay.rows(names):
        if slot is None or given[slot] != UNPLAYED:
            update(*given)
        elif replay.update_is_right and given[names.index("terminated")]:
            update(*given[:slot], 0, *given[slot + 1 :])  # the action makes no difference
        else:  # an action that was never played could have been any
            for action in replay.any_of(place, actions):
                update(*given[:slot], action, *given[slot + 1 :])


def _skipping(skipped: Callable[[Steps], object]) -> Callable[[Steps], Ints]:
    return lambda steps: steps.updates * ~np.asarray(skipped(steps))


LAST_SKIPPED = "Your loop does not learn from an episode's last step. That step counts too."

SLIPS = [
    Slip(
        "truncation-as-terminal",
        "You treat the time limit as a termination. A step that is only truncated ends the "
        "episode, but the state that it reached still has its value.",
        usual=True,
        terminated=lambda s: s.terminated | s.truncated,
    ),
    Slip(
        "flags-swapped",
        "You drop the future value when a step is truncated, and keep it when the step "
        "terminates. It is the other way round, and step returns terminated first.",
        UNCOMMON,
        terminated=lambda s: s.truncated,
    ),
    Slip(
        "bootstraps-past-terminal",
        "This step terminated, yet your target still looks ahead. Nothing follows the end of an "
        "episode, so a step that terminated has no future value.",
        usual=True,
        terminated=lambda s: s.terminated & False,
    ),
    Slip("final-update-skipped", LAST_SKIPPED, usual=True, updates=_skipping(lambda s: s.last)),
    Slip("final-update-skipped", LAST_SKIPPED, updates=_skipping(lambda s: s.terminated)),
    Slip("final-update-skipped", LAST_SKIPPED, UNCOMMON, updates=_skipping(lambda s: s.truncated)),
    Slip(
        "first-step-skipped",
        "Your loop does not learn from an episode's first step. That step counts too.",
        UNCOMMON,
        updates=_skipping(lambda s: s.t == 0),
    ),
    Slip(
        "states-swapped",
        "The state that a step left and the state that it reached have changed places.",
        UNCOMMON,
        state=lambda s: s.next_state,
        next_state=lambda s: s.state,
    ),
    Slip(
        "bootstraps-from-first-state",
        "Your target uses the state that reset gave. It needs the state that this step reached.",
        UNCOMMON,
        next_state=lambda s: s.state[s.since],
    ),
]


def _still_mid_episode(runs: list[Run]) -> bool:
    moved = np.concatenate([run.moved[~run.steps.last] for run in runs])
    return len(moved) > 0 and not moved.any()


SIGNS: list[Sign] = [
    (
        Name(
            "table-replaced",
            "The table changes only when an episode ends, and your loop has a second one of its "
            "own. The table that it is given must change after every step.",
        ),
        lambda runs: _still_mid_episode(runs) and all(run.record.other_table for run in runs),
    ),
    (
        Name(
            "updates-at-episode-end",
            "The table changes only when an episode ends. This method learns after every step.",
        ),
        _still_mid_episode,
    ),
]

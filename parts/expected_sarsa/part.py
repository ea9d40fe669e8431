"""Expected SARSA."""

from operator import attrgetter

import numpy as np

from checker.audit.replay import Replay
from checker.audit.steps import Steps
from checker.cases import FLOATS
from checker.parts import Function, Loop, Part, loop_checks
from checker.slips import COMMON, UNCOMMON, Slip, Term
from parts.common import steps
from parts.epsilon_greedy.acting import EPSILON_GREEDY
from parts.epsilon_greedy.choices import NEAR_TIE
from reference_envs.world import Floats

ROUNDING = 1e-12


def each_step(replay: Replay) -> None:
    """One update after each step.

    Code may count close values as tied, as np.isclose does. Its new value then differs from ours
    by less than those values differ, and it stands.
    """
    update, theirs = replay.update, np.ravel(getattr(replay.steps, "entries", [])).tolist()
    for place, given in replay.rows(replay.parameters):
        q, state, action, _, next_state, terminated, *_ = given
        old = q.item(state, action)
        update(*given)
        if theirs and (miss := abs(q.item(state, action) - theirs[place])) > ROUNDING:
            row = q[next_state].tolist()
            if next_state == state:
                row[action] = old
            if not terminated and miss <= _widest_tie(row):
                q[state, action] = theirs[place]


def _widest_tie(row: list[float]) -> float:
    top = max(row)
    gaps = (top - value for value in row)
    return max((gap for gap in gaps if gap <= NEAR_TIE * (1 + abs(top))), default=0.0)


def _scheduled(s: Steps, numbers: object) -> Floats:
    return np.asarray(np.take(s.schedule, np.asarray(numbers), mode="wrap"))


def _wrong_rate(id: str, words: str, rank: int, *rates: Term) -> list[Slip]:
    hint = f"Your target averages with {words}. In episode k it needs epsilon(k)."
    return [Slip(id, hint, rank, epsilon=rate) for rate in rates]


SLIPS = [
    *_wrong_rate(
        "schedule-frozen", "the first episode's epsilon", COMMON, lambda s: _scheduled(s, s.t * 0)
    ),
    *_wrong_rate(
        "schedule-off-by-one",
        "the epsilon of the episode before or after",
        UNCOMMON,
        lambda s: _scheduled(s, s.episode + 1),
        lambda s: _scheduled(s, s.episode - 1),
        lambda s: _scheduled(s, (s.episode - 1).clip(0)),
    ),
    *_wrong_rate(
        "schedule-by-step",
        "the schedule's value for the number of the step",
        UNCOMMON,
        lambda s: _scheduled(s, s.t),
        lambda s: _scheduled(s, s.t + 1),
        lambda s: _scheduled(s, s.place),
        lambda s: _scheduled(s, s.place + 1),
    ),
    *_wrong_rate(
        "schedule-frozen",
        "the same value of the schedule in every episode",
        UNCOMMON,
        lambda s: _scheduled(s, s.t * 0 + 1),
    ),
    *_wrong_rate(
        "wrong-exploration-rate", "the episode's number as epsilon", UNCOMMON, lambda s: s.episode
    ),
    *(
        Slip(
            "arguments-swapped",
            f"In your updates, {name} and epsilon have changed places.",
            UNCOMMON,
        ).but(changes={name: attrgetter("epsilon"), "epsilon": attrgetter(name)})
        for name in ("alpha", "gamma")
    ),
]

PART = Part(
    title="Expected SARSA",
    needs=["epsilon_greedy"],
    functions=[
        Function(
            name="expected_sarsa_update",
            takes={
                "q": FLOATS,
                "state": int,
                "action": int,
                "reward": steps.REWARD,
                "next_state": int,
                "terminated": bool,
                "alpha": float,
                "gamma": float,
                "epsilon": float,
            },
            checks=steps.step_checks(ordinary=4, terminal=3),
            builds_on=["epsilon_greedy_probs"],
            describe=steps.describe_step,
        ),
        Loop(
            name="expected_sarsa",
            label="Expected SARSA",
            takes=dict.fromkeys(["env", "q", "episodes", "alpha", "gamma", "epsilon", "rng"]),
            checks=loop_checks(steps=7, totals=2, taxi=6),
            update="expected_sarsa_update",
            feed=each_step,
            signs=steps.SIGNS,
            slips=[*steps.SLIPS, *SLIPS],
            actor=EPSILON_GREEDY,
            free_choice="every step",
        ),
    ],
)

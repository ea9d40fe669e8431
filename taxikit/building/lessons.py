"""Makes the runs on which each loop is audited."""

import math
from random import Random

from checker.messages import Lesson
from reference_envs import Model, probes

MIXED_REWARDS = [-3.5, -2.0, -1.25, -0.5, 0.0, 0.75, 1.5, 4.0, 20.0]
LOSSES = [-1, -2, -3, -10]
MIXED_VALUES = [k / 4 for k in range(-40, 41) if k]
NEGATIVE_VALUES = [k / 4 for k in range(-120, -20)]


def generate(loop: str, seed: int) -> list[Lesson]:
    """Every run has 100 episodes or more, for code that reports progress each episodes // 100."""
    rng = Random(seed)

    def lesson(
        model: Model,
        pool: list[float],
        episodes: int,
        alpha: float | None,
        gamma: float,
        epsilons: list[float],
    ) -> Lesson:
        made = Lesson(model, [], episodes, alpha, gamma)
        if loop == "td0_prediction":
            made.policy = [rng.sample(range(len(row)), 2) for row in model.moves]
        else:
            made.epsilons = epsilons
        size = math.prod(made.shape)
        made.table = rng.sample(pool, size) if pool else [0.0] * size
        return made

    def averaging(alpha: float) -> float | None:
        return None if loop == "mc_control" else alpha

    races = 400 if loop == "mc_control" else 120  # enough to overflow an 8-bit count

    # Episodes with epsilon 0 can be checked exactly. Each schedule starts differently, so that
    # reading it only once looks like no other mistake.
    return [
        lesson(
            probes.tangle(rng, 3, MIXED_REWARDS, 7),
            MIXED_VALUES,
            101,
            0.3,
            0.9,
            [0.7, 0, 1, 0.25, 0],
        ),
        lesson(
            probes.tangle(rng, 7, LOSSES, 9),
            NEGATIVE_VALUES,
            150,
            averaging(0.2),
            0.7,
            [0, 1, 0.25, 1, 0.7],
        ),
        lesson(
            probes.tangle(rng, 5, MIXED_REWARDS, 4), MIXED_VALUES, 110, 0.35, 0.8, [1, 0.25, 0, 0.7]
        ),
        lesson(
            probes.marathon(rng, MIXED_REWARDS, races // 4),
            [],
            races,
            averaging(0.15),
            0.95,
            [0.25, 0, 0],
        ),
    ]

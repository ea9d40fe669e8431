"""SARSA and Expected SARSA along a cliff, as the step size grows to 1."""

import numpy as np

from lab.bench import Bench
from lab.drawing import Result, band, panels
from reference_envs import World

NEEDS = ("expected_sarsa", "sarsa")
LESSON = (
    "On the cliff, Expected SARSA does well even with α = 1. SARSA gets much worse as α nears 1, "
    "because its target depends on one random action."
)
QUESTION = (
    "Why does a large α harm SARSA, but not Expected SARSA? Would α = 1 still be safe if the moves "
    "themselves were random?"
)
ALPHAS = (0.2, 0.4, 0.6, 0.8, 1.0)


def run(
    bench: Bench,
    world: World | str = "cliff",
    gamma: float = 1.0,
    epsilon: float = 0.1,
    episodes: int = 160,
    runs: int = 8,
) -> Result:
    world = bench.world(world)
    figure, [axes] = panels("How large a step is safe?", 1)
    numbers: dict[str, float] = {}
    for loop in ("sarsa", "expected_sarsa"):
        name = bench.loops[loop].label
        played = [
            [bench.train(loop, world, seed, episodes, alpha, gamma, epsilon) for alpha in ALPHAS]
            for seed in range(runs)
        ]
        late = np.array([[each.totals[episodes // 2 :].mean() for each in row] for row in played])
        band(axes, ALPHAS, late, name)
        numbers[f"{name}: total reward with its best α"] = late.mean(axis=0).max()
        numbers[f"{name}: total reward with α = 1"] = late[:, -1].mean()
    axes.set(xlabel="α", ylabel="total reward in an episode")
    axes.legend()
    return Result(figure, numbers, "The rewards are those of the second half of each run.")

"""How α, γ and ε change what Q-learning learns from a few episodes."""

from functools import cache

import numpy as np

from lab.bench import Bench
from lab.drawing import Result, band, panels
from reference_envs import World, planning

NEEDS = ("q_learning",)
LESSON = "When episodes are few, α and γ each change the result much more than ε does."
QUESTION = (
    "Which of α, γ and ε matters least here, and why? Why is α = 1 safe where each action has "
    "one sure result, and risky where the taxi can skid?"
)
TRIED = {
    "alpha": ("α", (0.1, 0.5, 1.0)),
    "gamma": ("γ", (0.05, 0.5, 0.9)),
    "epsilon": ("ε", (0.0, 0.1, 0.4)),
}


def run(
    bench: Bench,
    world: World | str | None = None,
    alpha: float = 0.5,
    gamma: float = 0.9,
    epsilon: float = 0.1,
    start: float = 0.0,
    episodes: int = 600,
    runs: int = 3,
) -> Result:
    trial = bench.world(world)
    centre = {"alpha": alpha, "gamma": gamma, "epsilon": epsilon}

    @cache  # all three panels pass through the same settings
    def arriving(alpha: float, gamma: float, epsilon: float) -> list[float]:
        tables = [
            bench.train(
                "q_learning", trial, seed, episodes, alpha, gamma, epsilon, start=start
            ).table
            for seed in range(runs)
        ]
        ends = trial.arrays.terminated
        return [100 * planning.total(trial, planning.greedy(q), ends).mean() for q in tables]

    figure, axes = panels("Q-learning, with one setting changed at a time", len(TRIED))
    figure.set_figwidth(10.4)
    numbers: dict[str, float] = {}
    for panel, (name, (letter, tried)) in zip(axes, TRIED.items(), strict=True):
        values = sorted({*tried, centre[name]})
        shares = np.array([arriving(**centre | {name: value}) for value in values])
        band(panel, values, shares.T, name)
        panel.set(xlabel=letter, xticks=values, ylim=(0, 102))
        numbers[f"% finished with the worst {name}"] = shares.mean(axis=1).min()
        numbers[f"% finished with the best {name}"] = shares.mean(axis=1).max()
    axes[0].set_ylabel("% of episodes that the greedy policy finishes")
    return Result(
        figure, numbers, "Each panel changes one of these settings, and keeps the others."
    )

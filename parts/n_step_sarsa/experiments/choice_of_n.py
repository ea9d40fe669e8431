"""How quickly n-step SARSA learns the values of a random walk, for each n and α."""

import numpy as np

from lab.bench import Bench
from lab.drawing import Result, band, panels, rms
from reference_envs import planning, teaching

NEEDS = ("n_step_sarsa",)
LESSON = (
    "A middling n learns fastest. With n = 1, a reward moves back only one step at a time. With a "
    "large n, the targets are noisy, so α must be small."
)
QUESTION = (
    "Why is neither the smallest n nor the largest the best? Why does the best α fall as n grows?"
)
CELLS = 19
SIZES = (1, 4, 16, 64)
ALPHAS = (0.05, 0.15, 0.3, 0.5, 0.75, 1.0)


def run(bench: Bench, gamma: float = 1.0, episodes: int = 10, runs: int = 10) -> Result:
    world = teaching.line(CELLS + 2, start=CELLS // 2 + 1, prizes=(-1, 1), time_limit=1000)
    true_values = planning.policy_q(world, np.full(world.shape, 0.5), gamma)
    epsilon = 0.5 if bench.rules["exploration"] == "others" else 1.0  # a fair coin, either way

    def error(n: int, alpha: float, seed: int) -> float:
        played = bench.train(
            "n_step_sarsa", world, seed, episodes, alpha, gamma, epsilon, every=1, n=n
        )
        return float(np.mean([rms((q - true_values)[1:-1]) for q in played.snapshots[1:]]))

    figure, [axes] = panels("The choice of n", 1)
    numbers: dict[str, float] = {}
    for n in SIZES:
        errors = np.array([[error(n, alpha, seed) for alpha in ALPHAS] for seed in range(runs)])
        band(axes, ALPHAS, errors, f"n = {n}")
        means = errors.mean(axis=0)
        numbers[f"n = {n}: lowest error"] = means.min()
        numbers[f"n = {n}: best α"] = ALPHAS[means.argmin()]
    axes.set(xlabel="α", ylabel=f"RMS error, mean of {episodes} episodes")
    axes.legend()
    note = (
        f"The walk starts in the middle of {CELLS} cells, and each action is chosen by a fair "
        "coin. The left exit pays −1, and the right exit pays 1."
    )
    return Result(figure, numbers, note)

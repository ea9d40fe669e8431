"""How quickly SARSA(λ) finds its way along a cliff, for each λ."""

import numpy as np

from lab.bench import Bench
from lab.drawing import Result, band, curve, panels
from reference_envs import World

NEEDS = ("sarsa_lambda",)
LESSON = (
    "A λ between 0 and 1 learns fastest. With λ = 0, each error moves only one pair. With λ = 1, "
    "one unlucky step is blamed on every pair that came before it."
)
QUESTION = "Why do traces shorten the early episodes? Why does λ = 1 do so badly?"
LAMBDAS = (0.0, 0.3, 0.6, 0.8, 0.9, 1.0)
DRAWN = (0.0, 0.6, 1.0)


def run(
    bench: Bench,
    world: World | str = "cliff",
    alpha: float = 0.2,
    gamma: float = 0.95,
    epsilon: float = 0.1,
    episodes: int = 80,
    runs: int = 8,
) -> Result:
    world = bench.world(world)
    figure, (learning, overall) = panels("The choice of λ", 2)
    means = []
    numbers: dict[str, float] = {}
    for lam in LAMBDAS:
        steps = np.array(
            [
                bench.train(
                    "sarsa_lambda", world, seed, episodes, alpha, gamma, epsilon, lam=lam
                ).steps
                for seed in range(runs)
            ]
        )
        if lam in DRAWN:
            curve(learning, steps, f"λ = {lam:g}", points=16)
        means.append(steps.mean(axis=1))
        numbers[f"steps in an episode, λ = {lam:g}"] = steps.mean()
    band(overall, LAMBDAS, np.transpose(means), f"mean of all {episodes} episodes")
    learning.set(xlabel="episode", ylabel="steps in an episode")
    overall.set(xlabel="λ", ylabel="steps in an episode")
    learning.legend()
    overall.legend()
    note = f"The traces are {bench.rules['traces']}. The time limit is {world.time_limit} steps."
    return Result(figure, numbers, note)

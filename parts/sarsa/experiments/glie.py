"""SARSA with a fixed ε, and with one that decays towards zero."""

import numpy as np

from lab.bench import Bench, Schedule
from lab.drawing import Result, curve, level, line, panels, stretch
from reference_envs import World, planning

NEEDS = ("sarsa",)
LESSON = (
    "With a fixed ε, SARSA pays for exploring in every episode, for ever. When ε decays towards "
    "zero, that cost fades, and it earns nearly as much as the best policy."
)
QUESTION = (
    "What does a fixed ε cost SARSA in the long run? Why does the decaying one still level off a "
    "little short of the best policy?"
)


def run(
    bench: Bench,
    world: World | str = "cliff",
    alpha: float = 0.2,
    gamma: float = 1.0,
    epsilon: float = 0.2,
    start: float = 0.0,
    episodes: int = 1200,
    runs: int = 8,
) -> Result:
    world = bench.world(world)
    schedules: dict[str, tuple[str, Schedule]] = {
        "fixed": (f"ε = {epsilon:g}", lambda k: epsilon),
        "decaying": (f"ε = {epsilon:g} / (1 + k/20)", lambda k: epsilon / (1 + k / 20)),
    }
    figure, (rate, earned) = panels("SARSA, with a fixed and with a decaying ε", 2)
    numbers: dict[str, float] = {}
    for name, (label, schedule) in schedules.items():
        totals = np.array(
            [
                bench.train(
                    "sarsa", world, seed, episodes, alpha, gamma, schedule, start=start
                ).totals
                for seed in range(runs)
            ]
        )
        line(rate, range(episodes), [schedule(k) for k in range(episodes)], label)
        curve(earned, totals, label)
        numbers[f"total reward at the end, {name}"] = totals[:, -200:].mean()
    numbers["best possible return"] = best = planning.best_return(world)
    level(earned, best, f"best policy ({best:.3g})")
    rate.set(xlabel="episode k", ylabel="ε")
    earned.set(xlabel="episode k", ylabel="total reward")
    stretch(earned)
    rate.legend()
    earned.legend(loc="lower right")
    return Result(figure, numbers, "The scale of the rewards is stretched near 0.")

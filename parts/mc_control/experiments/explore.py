"""Monte Carlo control in a corridor, with no exploring, a little and a lot."""

import numpy as np

from lab.bench import Bench
from lab.drawing import Result, band, line, panels
from reference_envs import planning, teaching

NEEDS = ("epsilon_greedy_probs", "mc_control")
LESSON = (
    "A greedy agent whose table prefers the small reward never finds the large one. A little "
    "exploring seldom helps, and a lot does. Improving an ε-greedy policy lowers no state's value."
)
QUESTION = (
    "Why does greedy Monte Carlo never find the reward of 10, and what has the starting table to "
    "do with it? Why is the small ε seldom enough? What does the right-hand panel promise about "
    "improving an ε-greedy policy?"
)
PREFERENCE = 0.5  # the starting value of going right
EVERY = 50


def run(
    bench: Bench,
    alpha: float = 0.1,
    gamma: float = 1.0,
    epsilon: float | None = None,
    episodes: int = 1500,
    runs: int = 16,
) -> Result:
    world = teaching.corridor()
    start, cells = world.starts[0], np.arange(1, world.shape[0] - 1)
    prefers_right = np.tile([0.0, PREFERENCE], (world.shape[0], 1))
    # Under either rule, the other action is then taken 5% of the time, or 30%.
    small, large = (0.1, 0.6) if bench.rules["exploration"] == "all" else (0.05, 0.3)
    large = large if epsilon is None else epsilon

    figure, (escape, improve) = panels("A corridor: 10 at the far left, 1 just to the right", 2)
    numbers: dict[str, float] = {}
    for name, rate in (("no", 0.0), ("little", small), ("much", large)):
        settings = (episodes, alpha, gamma, rate)
        played = [
            bench.train("mc_control", world, seed, *settings, start=prefers_right, every=EVERY)
            for seed in range(runs)
        ]
        scores = np.array(
            [[bench.greedy_return(world, q) for q in each.snapshots] for each in played]
        )
        band(escape, np.arange(0, episodes + 1, EVERY), scores, f"ε = {rate:g}")
        numbers[f"greedy return at the end, {name} exploring"] = scores[:, -1].mean()
    escape.set(title="Monte Carlo control", xlabel="episode", ylim=(0, 10.5))
    escape.set_ylabel("return of the greedy policy")
    escape.legend()

    q, values, probabilities = prefers_right, [], bench.function("epsilon_greedy_probs")
    for _ in range(4):
        policy = np.array([probabilities(row, large) for row in q], dtype=float)
        q = planning.policy_q(world, policy, gamma)
        values.append(planning.policy_values(world, policy, gamma))
    for times, label in ((0, "prefers right"), (1, "improved once"), (3, "improved three times")):
        line(improve, cells, values[times][cells], label)
    improve.set(title=f"Improving an ε-greedy policy (ε {large:g})", ylabel="true value")
    improve.set_xlabel(f"cell (episodes start in cell {start})")
    improve.legend()
    falls = -np.diff(values, axis=0)[:, cells]
    numbers["most that an improvement lowered any true value"] = max(0, falls.max())
    numbers["gain in the start's true value"] = values[-1][start] - values[0][start]
    note = f"In every cell of the starting table, left is worth 0 and right {PREFERENCE}."
    return Result(figure, numbers, note)

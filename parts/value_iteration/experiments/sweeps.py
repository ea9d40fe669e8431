"""How the values and the greedy policy improve with each sweep of value iteration."""

import numpy as np

from lab.bench import Bench
from lab.drawing import Result, line, panels
from reference_envs import planning

NEEDS = ("value_sweep", "greedy_policy")
LESSON = (
    "The greedy policy is poor until the delivery's reward has spread back to the starts, one step "
    "in each sweep. After that, it is as good as it will get, long before the values settle."
)
QUESTION = (
    "Why do the first sweeps give such a poor policy? Why can the policy be at its best while the "
    "values are still moving?"
)
SETTLED = 1e-6
CLOSE = 0.05  # to the last policy's return


def run(bench: Bench, gamma: float = 0.95, world: str = "rainy-taxi", sweeps: int = 70) -> Result:
    taxi = bench.world(world)
    value_sweep, greedy_policy = bench.function("value_sweep"), bench.function("greedy_policy")
    model, v = taxi.as_model(), np.zeros(taxi.shape[0])
    moves, returns = [], []
    for _ in range(sweeps):
        old, v = v, np.array(value_sweep(model, v, gamma), dtype=np.float64)
        policy = np.array(greedy_policy(model, v, gamma), dtype=np.int64)
        moves.append(max(np.abs(v - old).max(), SETTLED))
        returns.append(planning.total(taxi, policy, taxi.arrays.reward).mean())

    figure, (values, policies) = panels("Value iteration, sweep by sweep", 2)
    x = np.arange(1, sweeps + 1)
    line(values, x, moves, "largest change")
    values.set(title="The values", xlabel="sweep", ylabel="largest change", yscale="log")
    line(policies, x, returns, "greedy policy")
    policies.set(title="The greedy policy", xlabel="sweep", ylabel="mean total reward")
    numbers: dict[str, float] = {
        "sweeps until the policy is at its best": int(x[np.argmax(returns >= returns[-1] - CLOSE)]),
        "sweeps that still change a value": sum(move > SETTLED for move in moves),
        "mean total reward after 3 sweeps": returns[2],
        "mean total reward at the end": returns[-1],
    }
    return Result(figure, numbers, f"A change below {SETTLED:g} counts as none.")

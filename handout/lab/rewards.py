"""The experiment on designing rewards."""

from collections.abc import Callable

import numpy as np

from lab.bench import Bench
from lab.drawing import COLOURS, GREY, Result, curve, level, panels, seeds
from reference_envs import Model, planning, teaching
from reference_envs.model import Move

SIZE, GAMMA, EPISODES, SEEDS = 8, 0.95, 200, 20


def shaping(bench: Bench) -> Result:
    """Dense rewards speed learning up; potential-based ones leave the best policy unchanged."""
    sparse = teaching.room(SIZE)

    def potential(state: int) -> float:
        """Zero at the goal, and lower for each step away from it."""
        return 0.1 * (sum(divmod(state, SIZE)) - 2 * (SIZE - 1))

    worlds = {
        "sparse": (sparse, GREY),
        "potential-based": (
            _with_bonus(sparse, lambda here, there: GAMMA * potential(there) - potential(here)),
            COLOURS["sarsa"],
        ),
        "bonus for nearing": (
            _with_bonus(sparse, lambda here, there: 0.3 * (potential(there) > potential(here))),
            COLOURS["q_learning"],
        ),
    }
    title = f"Crossing an empty {SIZE} by {SIZE} room, under three kinds of reward (γ {GAMMA})"
    figure, (learning, kept) = panels(title, 2)
    numbers = {}
    for name, (model, colour) in worlds.items():
        runs = [
            bench.control("q_learning", model, seed, EPISODES, 0.5, GAMMA, 0.1)
            for seed in seeds(SEEDS, name)
        ]
        steps = np.array([run.per_episode(np.ones(model.shape)) for run in runs])
        curve(learning, steps, 5, name, colour)
        share = 100 * np.mean((_best_actions(model) == _best_actions(sparse)).all(axis=1)[:-1])
        kept.bar_label(kept.bar(name, share, color=colour), fmt="%.0f%%")
        numbers[f"{name}: mean steps in an episode"] = float(steps.mean())
        numbers[f"{name}: % of cells whose best actions are unchanged"] = float(share)
        numbers[f"{name}: the best policy reaches the goal (1 = yes)"] = float(
            planning.drive(model, planning.greedy(planning.optimal_q(model, GAMMA))).delivered[0]
        )
    level(learning, 2 * (SIZE - 1), "shortest path")
    learning.set(title=f"Q-learning (mean of {SEEDS} seeds)", xlabel="episode")
    learning.set_ylabel(f"steps in an episode (at most {sparse.time_limit})")
    learning.legend()
    kept.set(title="By exact planning", ylabel="% of cells whose best actions are unchanged")
    return Result(figure, numbers)


def _with_bonus(model: Model, bonus: Callable[[int, int], float]) -> Model:
    def move(state: int, action: int) -> Move:
        next_state, reward, terminated = model.moves[state][action]
        return next_state, reward + bonus(state, next_state), terminated

    return Model.from_rule(move, model.shape, model.starts, model.time_limit)


def _best_actions(model: Model) -> np.typing.NDArray[np.bool_]:
    q = planning.optimal_q(model, GAMMA)
    return np.isclose(q, q.max(axis=1, keepdims=True))

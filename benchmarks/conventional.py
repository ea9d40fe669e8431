"""A conventional grader, to compare with: one process, full runs on gym.make, and thresholds.

Run it as a script, with the submission's folder. It prints its results.
"""

import importlib
import sys
import unittest
from typing import Any

import gymnasium as gym
import numpy as np
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

ROLLOUTS = 300


def make(seed: int) -> Any:
    env = gym.make("Taxi-v4")
    env.reset(seed=seed)
    env.action_space.seed(seed)
    return env


def rollouts(policy: Any, gamma: float) -> list[tuple[int, float]]:
    """Each rollout's start and return."""
    env, results = make(1), []
    for _ in range(ROLLOUTS):
        start = state = env.reset()[0]
        total, discount, done = 0.0, 1.0, False
        while not done:
            state, reward, terminated, truncated, _ = env.step(policy[state])
            total, discount = total + discount * reward, discount * gamma
            done = terminated or truncated
        results.append((start, total))
    return results


def optimal_policy() -> list[int]:
    table = make(0).unwrapped.P
    _, ahead, reward, ends = np.array([[table[s][a][0] for a in table[s]] for s in table]).T
    q = np.zeros_like(reward)
    for _ in range(30):
        q = reward + (1 - ends) * q.max(axis=0)[ahead.astype(int)]
    return [int(action) for action in q.argmax(axis=0)]


class Thresholds(unittest.TestCase):
    def control(
        self, loop: str, episodes: int, alpha: float, gamma: float, first: float, last: float
    ) -> float:
        def epsilon(k: int) -> float:
            return first + (last - first) * min(k / (0.8 * episodes), 1)

        q, learn = np.zeros((500, 6)), getattr(importlib.import_module("agents"), loop)
        learn(make(0), q, episodes, alpha, gamma, epsilon, np.random.default_rng(0))
        return float(np.mean([total for _, total in rollouts(q.argmax(axis=1).tolist(), 1)]))

    @weight(25)  # type: ignore[untyped-decorator]
    def test_1_td0(self) -> None:
        v, policy = np.zeros(500), optimal_policy()
        importlib.import_module("agents").td0_prediction(
            make(0), v, policy.__getitem__, 3000, 0.8, 0.95
        )
        errors = [v[start] - total for start, total in rollouts(policy, 0.95)]
        self.assertLessEqual(np.sqrt(np.mean(np.square(errors))), 0.5)

    @weight(25)  # type: ignore[untyped-decorator]
    def test_2_q_learning(self) -> None:
        self.assertGreaterEqual(self.control("q_learning", 3000, 0.5, 0.99, 0.1, 0), 7)

    @weight(25)  # type: ignore[untyped-decorator]
    def test_3_sarsa(self) -> None:
        self.assertGreaterEqual(self.control("sarsa", 3000, 0.5, 0.99, 0.1, 0), 6)

    @weight(25)  # type: ignore[untyped-decorator]
    def test_4_mc(self) -> None:
        self.assertGreaterEqual(self.control("mc_control", 6000, 0.1, 0.95, 0.6, 0.15), 0)


if __name__ == "__main__":
    sys.path[0] = sys.argv[1]
    suite = unittest.defaultTestLoader.loadTestsFromTestCase(Thresholds)
    JSONTestRunner(sys.stdout, failfast="--failfast" in sys.argv).run(suite)

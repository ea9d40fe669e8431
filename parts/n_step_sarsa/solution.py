"""The model answer."""

import gymnasium as gym
import numpy as np

from parts.epsilon_greedy.solution import epsilon_greedy
from solution.header import Schedule, Values

Steps = list[tuple[int, int, float]]


def n_step_update(
    q: Values,
    steps: Steps,
    next_state: int,
    next_action: int,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> None:
    """Move the first pair in steps towards its n-step target, in place. No other pair moves.

    steps lists one or more (state, action, reward), oldest first. The last of them led to
    next_state. If it terminated, there is no future value, whatever q holds for next_state.
    If you change the list steps here, your loop must allow for that.
    """
    target = 0.0 if terminated else q[next_state, next_action]
    for _, _, reward in reversed(steps):
        target = reward + gamma * target
    state, action, _ = steps[0]
    q[state, action] += alpha * (target - q[state, action])


def n_step_sarsa(
    env: gym.Env[int, int],
    q: Values,
    episodes: int,
    alpha: float,
    gamma: float,
    epsilon: Schedule,
    rng: np.random.Generator,
    n: int,
) -> list[float]:
    """Play exactly `episodes` episodes epsilon-greedily, and update q as soon as n steps wait.

    Episode k, counted from 0, uses epsilon(k). Choose the next action before the update, and
    take that very action. When an episode ends, update each step that is left, oldest first,
    before the next reset. After a truncation, all of those bootstrap from the last state and
    the one action chosen there. Return each episode's undiscounted total reward.
    """
    totals = []
    for k in range(episodes):
        eps = epsilon(k)
        state, _ = env.reset()
        action = epsilon_greedy(q[state], eps, rng)
        steps = []
        total = 0.0
        done = False
        while not done:
            next_state, reward, terminated, truncated, _ = env.step(action)
            next_action = epsilon_greedy(q[next_state], eps, rng)
            steps.append((state, action, float(reward)))
            if len(steps) == n:
                n_step_update(q, steps, next_state, next_action, terminated, alpha, gamma)
                steps.pop(0)
            total += float(reward)
            state, action = next_state, next_action
            done = terminated or truncated
        while steps:
            n_step_update(q, steps, state, action, terminated, alpha, gamma)
            steps.pop(0)
        totals.append(total)
    return totals

"""Right: one draw from the probabilities, near ties, wrappers, logs and top-level training."""

import functools
from turtle import done  # noqa: F401 (an editor added this)

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from tqdm import trange


def counted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        return function(*args, **kwargs)

    wrapper.calls = 0
    return wrapper


def epsilon_greedy_probs(q_values, epsilon):
    best = np.abs(q_values - q_values.max()) < 1e-6
    return epsilon / best.size + (1 - epsilon) * best / best.sum()


def epsilon_greedy(q_values, epsilon, rng):
    return np.random.choice(len(q_values), p=epsilon_greedy_probs(q_values, epsilon))


def discounted_returns(rewards, gamma):
    powers = gamma ** np.arange(len(rewards))
    return np.cumsum((powers * rewards)[::-1])[::-1] / powers


def mc_update(q, counts, episode, alpha, gamma):
    states, actions, rewards = map(np.array, zip(*episode, strict=True))
    _, first = np.unique(states * q.shape[1] + actions, return_index=True)
    pairs = states[first], actions[first]
    counts[pairs] += 1
    step = 1 / counts[pairs] if alpha is None else alpha
    q[pairs] += step * (np.asarray(discounted_returns(rewards.tolist(), gamma))[first] - q[pairs])


def transitions(env, act):
    state, over = env.reset()[0], False
    while not over:
        action = act(state)
        next_state, reward, terminated, truncated, _ = env.step(action)
        yield state, action, reward, next_state, terminated
        state, over = next_state, terminated or truncated


def mc_control(env, q, episodes, alpha, gamma, epsilon, rng):
    counts = np.zeros(q.shape, dtype=int)
    totals = []
    with open("mc.log", "w") as log:
        for k in trange(episodes):
            steps = transitions(env, lambda s, k=k: epsilon_greedy(q[s], epsilon(k), rng))
            episode = [step[:3] for step in steps]
            totals.append(sum(reward for _, _, reward in episode))
            mc_update(q, counts, episode, alpha, gamma)
            print(k, totals[-1], file=log)
    return totals


@counted
def td0_update(v, state, reward, next_state, terminated, alpha, gamma):
    v[state] += alpha * (reward + np.where(terminated, 0, gamma * v[next_state]) - v[state])


def td0_prediction(env, v, policy, episodes, alpha, gamma):
    env = gym.wrappers.RecordEpisodeStatistics(env, buffer_length=episodes)
    for _ in range(episodes):
        for state, _, reward, next_state, terminated in transitions(env, policy):
            td0_update(v, state, reward, next_state, terminated, alpha, gamma)
    np.save("values.npy", v)
    return env.return_queue


def sarsa_update(q, state, action, reward, next_state, next_action, terminated, alpha, gamma):
    if terminated:
        q[state, action] += alpha * (reward - q[state, action])
    else:
        q[state, action] += alpha * (reward + gamma * q[next_state, next_action] - q[state, action])


def sarsa(env, q, episodes, alpha, gamma, epsilon, rng):
    totals = [0] * episodes
    for k in range(episodes):
        state, _ = env.reset()
        action = epsilon_greedy(q[state], epsilon(k), rng)
        terminated = truncated = False
        while not (terminated or truncated):
            rng.random()  # a spare draw
            next_state, reward, terminated, truncated, _ = env.step(action)
            next_action = 0 if terminated else epsilon_greedy(q[next_state], epsilon(k), rng)
            sarsa_update(
                q, state, action, reward, next_state, next_action, terminated, alpha, gamma
            )
            state, action = next_state, next_action
            totals[k] += reward
    return totals


def q_learning_update(q, state, action, reward, next_state, terminated, alpha, gamma):
    q[state, action] += alpha * (
        reward + gamma * np.max(q[next_state]) * (1.0 - terminated) - q[state, action]
    )


def q_learning(env, q, episodes, alpha, gamma, epsilon, rng):
    def act(state):
        if not q[state].any():
            return env.action_space.sample()  # all tied, so any action is a best one
        return epsilon_greedy(q[state], epsilon(len(totals)), rng)

    totals = []
    for _ in range(episodes):
        total = 0
        for step in transitions(env, act):
            q_learning_update(q, *step, alpha, gamma)
            total += step[2]
        totals.append(total)
    return totals


table = np.zeros((500, 6))
curve = q_learning(gym.make("Taxi-v4"), table, 100_000, 0.1, 0.9, lambda k: 0.1, None)
plt.plot(curve)
plt.show()
input("Press Enter to quit")

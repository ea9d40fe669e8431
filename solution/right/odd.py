"""Right, in every odd way that the rules allow at once."""

from bisect import bisect
from collections import deque
from itertools import accumulate

import numpy as np

_own_rng = np.random.default_rng()


def epsilon_greedy_probs(values, eps, *, tie="last"):
    values = values.tolist()
    probs = [eps / len(values)] * len(values)
    probs[len(values) - 1 - values[::-1].index(max(values))] += 1 - eps
    return probs


def epsilon_greedy(values, eps, _):
    edges = list(accumulate(epsilon_greedy_probs(values, eps=eps)))
    return np.uint8(min(bisect(edges, _own_rng.random()), len(edges) - 1))


def discounted_returns(rewards, gamma):
    returns = deque([0])
    while rewards:
        returns.appendleft(rewards.pop() + gamma * returns[0])
    returns.pop()
    return returns


def mc_update(q, counts, episode, alpha, gamma):
    returns = list(discounted_returns([step[2] for step in episode], gamma))
    first = {}
    while episode:
        first[episode.pop()[:2]] = returns.pop()
    for pair, g in first.items():
        if alpha is None:
            q[pair] = (q[pair] * counts[pair] + g) / (counts[pair] + 1)
            counts[pair] += 1
        else:
            q[pair] -= alpha * (q[pair] - g)
    return "ignored"


def mc_control(env, q, episodes, alpha, gamma, epsilon, rng):
    counts = np.zeros_like(q) if alpha is None else None
    totals, episode = [], []
    state, _ = env.reset(seed=0)
    while len(totals) < episodes:
        action = epsilon_greedy(q[state], epsilon(len(totals)), rng)
        following, reward, *ends, _ = env.step(action)
        episode.append((state, action, reward))
        state = following
        if any(ends):
            state, _ = env.reset()  # before the update, and once too often
            totals.append(sum(step[2] for step in episode))
            mc_update(q, counts, episode=list(episode), alpha=alpha, gamma=gamma)
            episode.clear()
    env.close()
    return tuple(totals)


def td0_update(v, s, r, s2, done, lr, discount):
    error = r - v[s]
    if not done:
        error += discount * v[s2]
    v[s] += lr * error


def td0_prediction(env, v, policy, episodes, alpha, gamma):
    def play(k):
        env.reset()
        state, _ = env.reset(seed=k)
        rewards = []
        for _ in range(10_000):
            policy(state)
            following, reward, terminated, truncated, _ = env.step(np.array(policy(state)))
            td0_update(
                v, s=state, r=reward, s2=following, done=terminated, lr=alpha, discount=gamma
            )
            rewards.append(reward)
            env.render()
            if terminated or truncated:
                break
            state = following
        return np.sum(rewards)

    return [play(k) for k in range(episodes)]


def sarsa_update(q, state, action, reward, next_state, next_action, terminated, alpha, gamma):
    ahead = 0 if terminated else q[next_state, next_action]
    new = q[state, action] + alpha * reward + alpha * gamma * ahead - alpha * q[state, action]
    q[state, action] = new


def _play(env, q, episodes, epsilon, rng, learn):
    """Both control loops choose their next action before they learn."""
    rates = [epsilon(k) for k in range(episodes)]
    totals = []
    for k, rate in enumerate(rates):
        if k % (episodes // 100 or 1) == 0:
            print(f"episode {k}", q)
        state, _ = env.reset(seed=int(rng.integers(2**31)))
        action, total, over = epsilon_greedy(q[state], rate, rng), 0, False
        while not over:
            following, reward, terminated, truncated, _ = env.step(action)
            coming = None if terminated else epsilon_greedy(q[following], rate, rng)
            learn(state, action, reward, following, coming, terminated)
            state, action, total, over = following, coming, total + reward, terminated | truncated
        totals.append(total)
    return np.array(totals)


def sarsa(env, q, episodes, alpha, gamma, epsilon, rng, update=sarsa_update):
    return _play(env, q, episodes, epsilon, rng, lambda *step: update(q, *step, alpha, gamma))


def q_learning_update(q, state, action, reward, next_state, terminated, alpha, gamma):
    q[state, action] += alpha * (reward - q[state, action]) + alpha * gamma * (
        0 if terminated else sorted(q[next_state].tolist())[-1]
    )


def q_learning(env, q, episodes, alpha, gamma, epsilon, rng):
    def learn(state, action, reward, following, _, terminated):
        q_learning_update(q, state, action, reward, following, terminated, alpha, gamma)

    return _play(env, q, episodes, epsilon, rng, learn)

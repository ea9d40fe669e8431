"""Right: no function calls another, the random module, random ties, weighted averages."""

import random

import numpy as np


def best_actions(row):
    values = list(row)
    top = max(values)
    return [a for a, value in enumerate(values) if value == top]


def epsilon_greedy_probs(q_values, epsilon):
    best = best_actions(q_values)
    n = len(q_values)
    return [epsilon / n + (1 - epsilon) / len(best) * (a in best) for a in range(n)]


def epsilon_greedy(q_values, epsilon, rng):
    if random.random() >= epsilon:
        return random.choice(best_actions(q_values))
    return random.randint(0, len(q_values) - 1)


def discounted_returns(rewards, gamma):
    return tuple(sum(gamma**k * r for k, r in enumerate(rewards[t:])) for t in range(len(rewards)))


def mc_update(q, counts, episode, alpha, gamma):
    first = {}
    g = 0
    for s, a, r in reversed(episode):
        g = r + gamma * g
        first[s, a] = g
    for (s, a), g in first.items():
        counts[s][a] += 1
        step = 1 / counts[s][a] if alpha is None else alpha
        q[s][a] = (1 - step) * q[s][a] + step * g


def mc_control(env, q, episodes, alpha, gamma, epsilon, rng):
    n = env.action_space.n
    counts = {}
    totals = np.zeros(episodes)
    for k in range(episodes):
        s = env.reset()[0]
        history = []
        while True:
            explore = random.random() < epsilon(k)
            a = random.randrange(n) if explore else random.choice(best_actions(q[s]))
            s2, r, terminated, truncated, _ = env.step(a)
            history.append((s, a, r))
            totals[k] += r
            if terminated or truncated:
                break
            s = s2
        first = {}
        g = 0
        for s, a, r in reversed(history):
            g = r + gamma * g
            first[s, a] = g
        for (s, a), g in first.items():
            counts[s, a] = counts.get((s, a), 0) + 1
            step = 1 / counts[s, a] if alpha is None else alpha
            q[s][a] = (1 - step) * q[s][a] + step * g
    return totals


def td0_update(v, state, reward, next_state, terminated, alpha, gamma):
    v[state] = (1 - alpha) * v[state] + alpha * (reward + gamma * v[next_state] * (1 - terminated))
    return v


def td0_prediction(env, v, policy, episodes, alpha, gamma):
    totals = np.zeros(episodes)
    for k in range(episodes):
        s = env.reset()[0]
        while True:
            s2, r, terminated, truncated, _ = env.step(policy(s))
            totals[k] += r
            v[s] = (1 - alpha) * v[s] + alpha * (r + gamma * v[s2] * (not terminated))
            if terminated or truncated:
                break
            s = s2
    return totals


def sarsa_update(q, state, action, reward, next_state, next_action, terminated, alpha, gamma):
    target = reward + gamma * q[next_state][next_action] * (not terminated)
    q[state][action] = (1 - alpha) * q[state][action] + alpha * target
    return q[state][action]


def sarsa(env, q, episodes, alpha, gamma, epsilon, rng):
    def choose(s, k):
        if random.random() < epsilon(k):
            return env.action_space.sample()
        return random.choice(best_actions(q[s]))

    totals = np.zeros(episodes)
    for k in range(episodes):
        s = env.reset()[0]
        a = choose(s, k)
        while True:
            s2, r, terminated, truncated, _ = env.step(a)
            totals[k] += r
            if terminated:
                q[s][a] = (1 - alpha) * q[s][a] + alpha * r
                break
            a2 = choose(s2, k)
            q[s][a] = (1 - alpha) * q[s][a] + alpha * (r + gamma * q[s2][a2])
            if truncated:
                break
            s, a = s2, a2
    return totals


def q_learning_update(q, state, action, reward, next_state, terminated, alpha, gamma):
    target = reward + gamma * max(q[next_state]) * (not terminated)
    q[state][action] = (1 - alpha) * q[state][action] + alpha * target


def q_learning(env, q, episodes, alpha, gamma, epsilon, rng):
    n = env.action_space.n
    totals = np.zeros(episodes)
    for k in range(episodes):
        s = env.reset()[0]
        while True:
            explore = random.random() < epsilon(k)
            a = random.randrange(n) if explore else random.choice(best_actions(q[s]))
            s2, r, terminated, truncated, _ = env.step(a)
            totals[k] += r
            q[s][a] = (1 - alpha) * q[s][a] + alpha * (r + gamma * max(q[s2]) * (not terminated))
            if terminated or truncated:
                break
            s = s2
    return totals

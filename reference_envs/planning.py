"""Exact answers computed from a model, to measure learning against."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reference_envs.model import Bools, Floats, Ints, Model

MAX_SWEEPS = 100_000
PENALTY = -10  # Taxi's reward for an illegal pick-up or drop-off


class Drives(NamedTuple):
    """How a deterministic policy does within the time limit: one entry for each start."""

    returns: Floats
    delivered: Bools
    steps: Floats
    penalties: Floats


def optimal_q(model: Model, gamma: float) -> Floats:
    """The optimal action values, with no time limit."""
    return _lookahead(model, _sweep(model, gamma, lambda q: q.max(axis=1)), gamma)


def policy_q(model: Model, probs: Floats, gamma: float) -> Floats:
    """The true action values of the policy probs[state, action], with no time limit."""
    return _lookahead(model, policy_values(model, probs, gamma), gamma)


def policy_values(model: Model, probs: Floats, gamma: float) -> Floats:
    """The true state values of the policy probs[state, action], with no time limit."""
    return _sweep(model, gamma, lambda q: (probs * q).sum(axis=1))


def greedy(q: Floats) -> Ints:
    """Each state's first best action, where values that differ only by rounding are tied."""
    actions: Ints = q.round(9).argmax(axis=1)
    return actions


def drive(model: Model, policy: Ints) -> Drives:
    """Follow policy[state] from every start at once."""
    states = np.arange(len(policy))
    next_state, reward, terminated = (array[states, policy] for array in model.arrays)
    ended = len(states)  # an extra state that every finished episode stays in, at no cost
    jump = np.append(np.where(terminated, ended, next_state), ended)
    gains: Floats = np.zeros((ended + 1, 3))
    gains[:ended] = np.column_stack([reward, np.ones(ended), reward == PENALTY])

    # Each round doubles the length of a jump, so 200 steps take 8 rounds.
    at = np.array(model.starts)
    totals = np.zeros((len(at), 3))
    for bit in reversed(f"{model.time_limit:b}"):
        if bit == "1":
            totals += gains.take(at, axis=0)
            at = jump[at]
        gains = gains + gains.take(jump, axis=0)
        jump = jump[jump]
    return Drives(totals[:, 0], at == ended, totals[:, 1], totals[:, 2])


def best_return(model: Model) -> float:
    """The optimal policy's mean undiscounted return over the starts."""
    return round(float(drive(model, greedy(optimal_q(model, 1.0))).returns.mean()), 9)


def route(model: Model, policy: Ints, start: int) -> list[int]:
    """The states visited from start, up to the episode's end or the first state seen twice."""
    states = [start]
    while True:
        next_state, _, terminated = model.moves[states[-1]][policy[states[-1]]]
        if terminated or next_state in states:
            return [*states, next_state]
        states.append(next_state)


def _lookahead(model: Model, values: Floats, gamma: float) -> Floats:
    next_state, reward, terminated = model.arrays
    q: Floats = reward + gamma * np.where(terminated, 0.0, values[next_state])
    return q


def _sweep(model: Model, gamma: float, backup: Callable[[Floats], Floats]) -> Floats:
    values: Floats = np.zeros(len(model.moves))
    for _ in range(MAX_SWEEPS):
        previous, values = values, backup(_lookahead(model, values, gamma))
        if np.abs(values - previous).max() < 1e-12:
            return values
    raise ValueError("the values do not converge: use gamma < 1, or a policy that terminates")

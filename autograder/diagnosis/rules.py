"""Builds runnable wrong rules out of one changed piece, for every function that has the piece."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from checker.cases import Rule
from checker.rubric import FUNCTIONS
from reference_envs.model import Floats, Ints
from solution import agents

SIGNATURES = {name: list(inspect.signature(getattr(agents, name)).parameters) for name in FUNCTIONS}
TD = ("td0_update", "sarsa_update", "q_learning_update")

Rules = list[tuple[str, Rule]]  # each function's name, with a rule that takes its arguments
Blend = Callable[[float, float, float], float]  # old value, target, step size -> new value
Returns = Callable[[list[float], float], Any]


def right_blend(old: float, target: float, step: float) -> float:
    return old + step * (target - old)


def selection(probs: Callable[[Floats, float], Any]) -> Rules:
    return [("epsilon_greedy_probs", probs), ("epsilon_greedy", probs)]


def mixture(q: Floats, epsilon: float, explored: Iterable[int], best: Any = None) -> Floats:
    """Explore evenly among some actions, which may not exist, and otherwise take `best`."""
    actions = list(explored)
    probs = np.zeros(max(len(q), max(actions) + 1))
    probs[actions] = epsilon / len(actions)
    probs[q.argmax() if best is None else best] += 1 - epsilon
    return probs


@dataclass(frozen=True)
class Step:
    """One TD update's arguments, and the pieces of its right result."""

    function: str
    table: Floats
    state: int
    reward: float
    next_state: int
    terminated: bool
    alpha: float
    gamma: float
    action: int = 0
    next_action: int = 0

    @property
    def entry(self) -> tuple[int, ...]:
        return (self.state, self.action)[: self.table.ndim]

    @property
    def old(self) -> float:
        return float(self.table[self.entry])

    @property
    def row(self) -> Floats:
        return np.atleast_1d(self.table[self.next_state])

    @property
    def ahead(self) -> float:
        return float(
            self.row[self.next_action] if self.function == "sarsa_update" else self.row.max()
        )

    @property
    def future(self) -> float:
        return 0.0 if self.terminated else self.ahead

    @property
    def target(self) -> float:
        return self.reward + self.gamma * self.future

    def result(self, ahead: Any = None, **changed: Any) -> float:
        """The right new value, but for the given next value or arguments."""
        step = replace(self, **changed)
        v = np.array([step.old, step.ahead if ahead is None else ahead])
        agents.td0_update(v, 0, step.reward, 1, step.terminated, step.alpha, step.gamma)
        return float(v[0])


def td(new_value: Callable[[Step], Any], *functions: str) -> Rules:
    """TD updates that store new_value(step); all three of them, unless some are named."""

    def rule_for(function: str) -> Rule:
        def rule(table: Floats, *arguments: Any) -> None:
            step = Step(
                function, table, **dict(zip(SIGNATURES[function][1:], arguments, strict=True))
            )
            table[step.entry] = new_value(step)

        return rule

    return [(function, rule_for(function)) for function in functions or TD]


def first_visits(keys: list[Any]) -> list[int]:
    return [t for t, key in enumerate(keys) if key not in keys[:t]]


def mc(
    visits: Callable[[list[tuple[int, int]]], Iterable[int]] = first_visits,
    target_step: Callable[[list[tuple[int, int]], int], int] = lambda pairs, t: t,
    returns: Returns = agents.discounted_returns,
    count: Callable[[int, int], tuple[int, int]] = lambda before, visits: (before + 1, before + 1),
    blend: Blend = right_blend,
) -> Rules:
    """An mc_update with some of its pieces changed.

    visits gives the steps to learn from; target_step, whose return to use; count, from a pair's
    count and its visits in this episode, its new count and the divisor of its step.
    """

    def rule(q: Floats, counts: Ints, episode: agents.Episode, alpha: Any, gamma: float) -> None:
        pairs = [(state, action) for state, action, _ in episode]
        g = returns([reward for _, _, reward in episode], gamma)
        for t in visits(pairs):
            pair, step = pairs[t], alpha
            if alpha is None:
                counts[pair], divisor = count(int(counts[pair]), pairs.count(pair))
                step = 1 / divisor
            q[pair] = blend(q[pair], g[target_step(pairs, t)], step)

    return [("mc_update", rule)]


def returns(rule: Returns) -> Rules:
    """A wrong discounted_returns, and an mc_update that has it inline."""
    return [("discounted_returns", rule), *mc(returns=rule)]


def blend(rule: Blend) -> Rules:
    """A wrong way to move a value towards its target, in all four updates."""
    return td(lambda s: rule(s.old, s.target, s.alpha)) + mc(blend=rule)


def ignoring_termination(function: str, rule: Rule) -> Rule:
    slot = SIGNATURES[function].index("terminated")
    return lambda *arguments: rule(*arguments[:slot], False, *arguments[slot + 1 :])

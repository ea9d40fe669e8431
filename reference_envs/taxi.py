"""Gymnasium's Taxi-v4 as a Model, and words for its states."""

from functools import cache
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text.taxi import MAP

from reference_envs.env import TableEnv
from reference_envs.model import Model

__all__ = ["ACTIONS", "IN_TAXI", "MAP", "SIZE", "STANDS", "State", "make", "model"]

ACTIONS = ("south", "north", "east", "west", "pick up", "drop off")
STANDS = {"Red": (0, 0), "Green": (0, 4), "Yellow": (4, 0), "Blue": (4, 3)}
IN_TAXI = len(STANDS)
SIZE = 5
_SHAPE = (SIZE, SIZE, IN_TAXI + 1, len(STANDS))


class State(NamedTuple):
    row: int
    column: int
    passenger: int  # the number of a stand, or IN_TAXI
    destination: int

    @classmethod
    def decode(cls, state: int) -> "State":
        return cls(*map(int, np.unravel_index(state, _SHAPE)))

    def encode(self) -> int:
        return int(np.ravel_multi_index(self, _SHAPE))

    def __str__(self) -> str:
        stands = list(STANDS)
        passenger = "on board" if self.passenger == IN_TAXI else f"at {stands[self.passenger]}"
        return (
            f"taxi at row {self.row}, column {self.column}, "
            f"passenger {passenger}, bound for {stands[self.destination]}"
        )


@cache
def model() -> Model:
    """Taxi-v4's own transition table, start states and time limit."""
    env: Any = gym.make("Taxi-v4")
    table = env.unwrapped.P
    return Model.from_rule(
        lambda state, action: table[state][action][0][1:],
        (len(table), len(ACTIONS)),
        np.flatnonzero(env.unwrapped.initial_state_distrib).tolist(),
        env.spec.max_episode_steps,
    )


def make(seed: int | None = None) -> TableEnv:
    """A Taxi that behaves like gym.make("Taxi-v4"), only faster."""
    return TableEnv(model(), seed)

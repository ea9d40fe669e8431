"""A deterministic environment, as plain data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Next state, reward, terminated. Whole rewards stay integers, as they are in Taxi-v4.
Move = tuple[int, int | float, bool]


class Arrays(NamedTuple):
    """A model's moves, each field indexed by [state, action]."""

    next_state: Ints
    reward: Floats
    terminated: Bools


@dataclass(frozen=True)
class Model:
    moves: list[list[Move]]  # moves[state][action]
    starts: list[int]  # a reset draws one of these, uniformly
    time_limit: int

    @classmethod
    def from_rule(
        cls,
        move: Callable[[int, int], Move],
        shape: tuple[int, int],
        starts: Iterable[int],
        time_limit: int,
    ) -> "Model":
        n_states, n_actions = shape
        moves = [[move(state, action) for action in range(n_actions)] for state in range(n_states)]
        return cls(moves, list(starts), time_limit)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of states and the number of actions."""
        return len(self.moves), len(self.moves[0])

    @cached_property
    def arrays(self) -> Arrays:
        moves = np.array(self.moves, dtype=np.float64)
        return Arrays(moves[..., 0].astype(np.int64), moves[..., 1], moves[..., 2] == 1)

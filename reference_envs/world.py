"""An environment as plain data: what each action can lead to, and how likely that is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Next state, reward, terminated. Whole rewards stay integers, as they are in Taxi-v4.
Move = tuple[int, int | float, bool]
# A move with its probability in front, as in Gymnasium's `P`.
Transition = tuple[float, int, int | float, bool]


class Arrays(NamedTuple):
    """All of a world's transitions in one row, by state and then by action."""

    state: Ints
    action: Ints
    probability: Floats
    next_state: Ints
    reward: Floats
    terminated: Bools


@dataclass(frozen=True)
class World:
    outcomes: list[list[list[Transition]]]  # outcomes[state][action]
    starts: list[int]  # a reset draws one of these, uniformly
    time_limit: int
    starts_in_turn: bool = False  # or else episode k begins in starts[k]
    gym_id: str = ""  # if Gymnasium has this world, then what to give gym.make
    gym_options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_rule(
        cls,
        move: Callable[[int, int], Move],
        shape: tuple[int, int],
        starts: Iterable[int],
        time_limit: int,
        starts_in_turn: bool = False,
    ) -> "World":
        """A world in which each action has one sure result."""
        states, actions = map(range, shape)
        outcomes = [[[(1.0, *move(state, action))] for action in actions] for state in states]
        return cls(outcomes, list(starts), time_limit, starts_in_turn)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of states and the number of actions."""
        return len(self.outcomes), len(self.outcomes[0])

    @cached_property
    def arrays(self) -> Arrays:
        rows = [
            (state, action, *transition)
            for state, actions in enumerate(self.outcomes)
            for action, transitions in enumerate(actions)
            for transition in transitions
        ]
        kinds = (np.int64, np.int64, np.float64, np.int64, np.float64, np.bool_)
        columns: list[Any] = list(map(np.array, zip(*rows, strict=True), kinds))
        return Arrays(*columns)

    @cached_property
    def action_mask(self) -> Bools:
        """As in Taxi-v4, the actions that can change the state."""
        return self.expected(self.arrays.next_state != self.arrays.state) > 0

    def expected(self, values: Floats | Bools) -> Floats:
        """Given a value for each transition, its mean for each state and action."""
        pairs = self.arrays.state * self.shape[1] + self.arrays.action
        means = np.bincount(pairs, self.arrays.probability * values)
        return np.asarray(means, dtype=np.float64).reshape(self.shape)

    def likeliest(self, state: int, action: int) -> Move:
        return max(self.outcomes[state][action], key=lambda transition: transition[0])[1:]

    def as_model(self) -> dict[int, dict[int, list[Transition]]]:
        """The outcomes as Gymnasium's `P` holds them."""
        return {
            state: {action: list(each) for action, each in enumerate(actions)}
            for state, actions in enumerate(self.outcomes)
        }

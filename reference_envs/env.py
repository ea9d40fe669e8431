"""A Gymnasium environment that plays a Model and logs every step."""

from operator import index
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from reference_envs.model import Model


class IllegalAction(ValueError):
    """`step` was given something that is not one of the environment's actions."""

    def __init__(self, action: object, n_actions: int) -> None:
        super().__init__(
            f"env.step was given {action!r}, but an action here is an integer "
            f"from 0 to {n_actions - 1}"
        )
        self.value = action


class TableEnv(gym.Env[int, int]):
    """Plays a model, with its time limit built in.

    `pairs` logs each step as state * n_actions + action, and `first_steps` holds the place in
    it where each episode began. A reset that no step follows leaves no trace.
    """

    def __init__(self, model: Model, seed: int | None = None) -> None:
        n_states, n_actions = model.shape
        self.observation_space: gym.spaces.Discrete[Any] = gym.spaces.Discrete(n_states)
        self.action_space: gym.spaces.Discrete[Any] = gym.spaces.Discrete(n_actions, seed=seed)
        self.spec = EnvSpec(
            "Table-v0", lambda **_: TableEnv(model), max_episode_steps=model.time_limit
        )
        self.pairs: list[int] = []
        self.first_steps: list[int] = []
        # Dictionaries, because a list would take -1 for the last action.
        self._moves = [
            {action: (state * n_actions + action, *move) for action, move in enumerate(row)}
            for state, row in enumerate(model.moves)
        ]
        # As in Taxi-v4, the mask marks the actions that change the state.
        self._masks = list(
            (model.arrays.next_state != np.arange(n_states)[:, None]).astype(np.int8)
        )
        self._starts = model.starts
        self._time_limit = model.time_limit
        self._state = -1
        self._elapsed = 0
        super().reset(seed=seed)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._starts[int(self.np_random.random() * len(self._starts))]
        self._elapsed = 0
        return self._state, {"action_mask": self._masks[self._state].copy()}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self._elapsed:
            self._begin_episode()
        try:
            pair, self._state, reward, terminated = self._moves[self._state][index(action)]
        except (KeyError, TypeError):
            raise IllegalAction(action, len(self._moves[0])) from None
        self.pairs.append(pair)
        self._elapsed += 1
        info = {"action_mask": self._masks[self._state].copy()}
        return self._state, reward, terminated, self._elapsed >= self._time_limit, info

    def render(self) -> None:
        """Draw nothing, so that code which renders as it learns still runs."""

    def _begin_episode(self) -> None:
        if self._state < 0:
            raise gym.error.ResetNeeded("call env.reset() before env.step()")
        self.first_steps.append(len(self.pairs))

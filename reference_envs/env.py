"""A Gymnasium environment that plays a World and logs every step."""

from copy import deepcopy
from functools import cached_property, partial
from itertools import count
from operator import index
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from reference_envs.world import Floats, World

GYM_ID = "taxikit/Table-v0"  # always the world that was last made into an environment


class IllegalAction(ValueError):
    """`step` was given something that is not one of the environment's actions."""

    def __init__(self, action: object, n_actions: int) -> None:
        super().__init__(
            f"env.step was given {action!r}, but an action here is an integer "
            f"from 0 to {n_actions - 1}"
        )
        self.value = action


def _as_in_taxi(name: str) -> Any:
    return cached_property(lambda _: getattr(gym.make("Taxi-v4").unwrapped, name))


class TableEnv(gym.Env[int, int]):
    """Plays a world, with its time limit built in.

    `log` holds each step's place in `world.arrays`, and `first_steps` holds the place in the log
    where each episode began. A reset that no step follows leaves no trace.
    """

    def __init__(self, world: World, seed: int | None = None) -> None:
        self.world = world
        n_states, n_actions = world.shape
        self.observation_space: gym.spaces.Discrete[Any] = gym.spaces.Discrete(n_states)
        self.action_space: gym.spaces.Discrete[Any] = gym.spaces.Discrete(n_actions, seed=seed)
        self.spec = EnvSpec(
            world.gym_id or GYM_ID,
            partial(_make, world),
            max_episode_steps=world.time_limit,
            kwargs=dict(world.gym_options),
        )
        if not world.gym_id:
            gym.registry[GYM_ID] = self.spec
        self.log: list[int] = []
        self.first_steps: list[int] = []
        self._masks = masks = list(world.action_mask.astype(np.int8))
        self._copies_masks = True  # as Gymnasium asks, though it is a third of a step's cost
        # Dictionaries, because a list would take -1 for the last action.
        places = count()
        self._moves = [
            {
                action: [(next(places), *each, masks[each[1]]) for each in transitions]
                for action, transitions in enumerate(actions)
            }
            for actions in world.outcomes
        ]
        self._max_episode_steps = world.time_limit
        self._state = -1
        self._elapsed_steps = 0
        super().reset(seed=seed)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        starts = self.world.starts
        if self.world.starts_in_turn:
            self._state = starts[len(self.first_steps) % len(starts)]
        else:
            self._state = starts[int(self.np_random.random() * len(starts))]
        self._elapsed_steps = 0
        return self._state, {"prob": 1.0, "action_mask": self._masks[self._state].copy()}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self._elapsed_steps:
            self._begin_episode()
        try:
            moves = self._moves[self._state][index(action)]
        except (KeyError, TypeError):
            raise IllegalAction(action, self.world.shape[1]) from None
        place, chance, state, reward, terminated, mask = (
            moves[0] if len(moves) == 1 else self._draw(moves)
        )
        self.log.append(place)
        self._state = state
        self._elapsed_steps = elapsed = self._elapsed_steps + 1
        info = {"prob": chance, "action_mask": mask.copy() if self._copies_masks else mask}
        return state, reward, terminated, elapsed >= self._max_episode_steps, info

    def render(self, *_: Any, **__: Any) -> None:
        """Draw nothing, so that code which renders as it learns still runs."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy plays on from the same state, by itself: its steps are not in our log."""
        kept = ("_state", "_elapsed_steps", "_np_random", "action_space")
        return TableEnv, (self.world,), deepcopy({name: vars(self)[name] for name in kept})

    def __deepcopy__(self, memo: object) -> Any:
        _, arguments, state = self.__reduce__()
        copy = TableEnv(*arguments)  # the world never changes, so it is shared
        vars(copy).update(state)
        return copy

    def _draw(self, moves: list[Any]) -> Any:
        luck = self.np_random.random()
        for move in moves:
            luck -= move[1]
            if luck < 0:
                break
        return move

    def _begin_episode(self) -> None:
        if self._state < 0:
            raise gym.error.ResetNeeded("call env.reset() before env.step()")
        self.first_steps.append(len(self.log))

    # The rest is what code can read on gym.make("Taxi-v4"), or on the environment inside it.

    @property
    def env(self) -> "TableEnv":
        return self

    @property
    def s(self) -> int:
        return self._state

    @s.setter
    def s(self, state: int) -> None:
        """Setting it on what gym.make returns has no effect either."""

    @property
    def lastaction(self) -> int | None:
        return int(self.world.arrays.action[self.log[-1]]) if self._elapsed_steps else None

    @cached_property
    def P(self) -> Any:
        return self.world.as_model()

    @property
    def initial_state_distrib(self) -> Floats:
        starts = self.world.starts
        return np.bincount(starts, minlength=self.world.shape[0]) / len(starts)

    def action_mask(self, state: int) -> Any:
        return self._masks[state].copy()

    decode, encode = _as_in_taxi("decode"), _as_in_taxi("encode")
    desc, locs, locs_colors = _as_in_taxi("desc"), _as_in_taxi("locs"), _as_in_taxi("locs_colors")
    max_row, max_col = _as_in_taxi("max_row"), _as_in_taxi("max_col")
    fickle_passenger, rainy_probability = False, _as_in_taxi("rainy_probability")
    has_reset = property(lambda self: self._state >= 0)


def _make(world: World, **_: Any) -> TableEnv:
    return TableEnv(world)

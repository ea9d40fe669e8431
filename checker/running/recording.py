"""The environments that loops are handed. They record the steps, and the tables as they stood."""

import inspect
import time
import traceback
from collections.abc import Callable
from operator import index
from typing import Any

import numpy as np

from checker.audit.steps import OVERTIME, STRETCH_EPISODES
from checker.cases import Rule
from checker.messages import Failure, Proceed, Responder, Setup, Stretch
from checker.parts import Loop
from checker.running.failures import Halt
from checker.running.quick_random import QuickGenerator
from reference_envs.env import TableEnv
from reference_envs.world import Floats

PROBE_STEPS = 6000  # more than any probe needs
STRETCH_SECONDS = 1  # slow code reports more often, so that it is not taken for a hang

Step = tuple[int, float, bool, bool, dict[str, Any]]


class Enough(BaseException):
    """Ends a Taxi run once the checks have seen all that they need."""


class LoopEnv(TableEnv):
    """An environment, with the other arguments that a loop needs to learn in it."""

    generator: Callable[[np.random.BitGenerator], np.random.Generator] = np.random.Generator

    def __init__(self, loop: Loop, setup: Setup, seed: int) -> None:
        super().__init__(setup.world, seed)
        self.loop, self.setup, self.run_seed = loop, setup, seed
        self.tables = np.array(setup.tables, dtype=np.float64).reshape(setup.shape)
        self.seeds: list[int] = []
        self.resets = 0
        self._copies_masks = False  # right code does not use them

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        self.resets += 1
        if seed is not None:
            self.seeds.append(index(seed))
            # Mixed with ours, so that a second attempt differs even if the student fixes a seed.
            seed = index(seed) ^ self.run_seed
        return super().reset(seed=seed)

    def arguments(self) -> list[Any]:
        supplies = {**self.loop.actor.supplies, **self.loop.supplies}
        given = {
            "env": self,
            "episodes": self.setup.episodes,
            "rng": self.generator(np.random.PCG64([self.run_seed, 1])),
            **dict(zip(self.loop.tables, self.tables, strict=True)),
            **self.setup.numbers,
            **{name: self._supplied(name, make(self)) for name, make in supplies.items()},
        }
        return [given[name] for name in self.loop.takes]

    def _supplied(self, name: str, function: Rule) -> Rule:
        return function


class ProbeEnv(LoopEnv):
    """Copies the tables at every step."""

    def __init__(self, loop: Loop, setup: Setup, seed: int, is_students: Callable[[str], bool]):
        super().__init__(loop, setup, seed)
        self._is_students = is_students
        self.snapshots: list[bytes] = []
        self.asked: dict[str, list[tuple[int, int]]] = {}
        self.other_table = False

    def step(self, action: int) -> Step:
        if len(self.log) >= PROBE_STEPS:
            message = f"was still going after {PROBE_STEPS:,} steps, more than it needs"
            raise Halt(Failure("error", message))
        result = super().step(action)
        self.snapshots.append(self.tables.tobytes())
        if self._elapsed_steps >= self._max_episode_steps + OVERTIME:
            return result[0], result[1], True, True, result[4]
        return result

    @property
    def row(self) -> Floats:
        """The current state's values."""
        return np.atleast_1d(self.tables[:, self._state].sum(axis=0))

    def _supplied(self, name: str, function: Rule) -> Rule:
        asked = self.asked[name] = []

        def noting(*arguments: Any, **named: Any) -> Any:
            result = function(*arguments, **named)
            if len(asked) < PROBE_STEPS:
                number = int([*arguments, *named.values(), 0][0])
                asked.append((min(max(number, -(2**31)), 2**31), len(self.log)))
            return result

        return noting

    def _begin_episode(self) -> None:
        super()._begin_episode()
        if len(self.first_steps) == self.setup.episodes // 2:
            self.other_table = any(
                isinstance(value, np.ndarray)
                and (value.shape, value.dtype.kind) == (self.tables[0].shape, "f")
                and value.any()
                and not np.may_share_memory(value, self.tables)
                for frame, _ in traceback.walk_stack(inspect.currentframe())
                if self._is_students(frame.f_code.co_filename)
                for value in frame.f_locals.values()
            )


class TrainingEnv(LoopEnv):
    """Reports a stretch of episodes at a time, so that its memory stays flat."""

    generator = QuickGenerator

    def __init__(self, loop: Loop, setup: Setup, seed: int, respond: Responder) -> None:
        super().__init__(loop, setup, seed)
        self._respond = respond
        self._entries: list[bytes] = []  # as in Stretch
        self._noted = 0  # the steps that they cover
        self._stretches = self._episodes = 0
        self._reported_at = time.monotonic()
        self._enough = False
        arrays = self.world.arrays
        self._places = (
            arrays.state if loop.predicts else arrays.state * setup.shape[2] + arrays.action
        )
        self._by_place = self.tables.reshape(len(self.tables), -1).T
        self._free_choice = loop.choice_under(setup.rules)
        if self._free_choice == "every step":
            self.step = self._noting_step  # type: ignore[method-assign]

    def progress(self) -> tuple[int, int]:
        return self._stretches, min(len(self.log), STRETCH_EPISODES * self.world.time_limit)

    def finish(self) -> None:
        self._note_entries()
        if self.log and not self._enough:
            self._report()

    def _noting_step(self, action: int) -> Step:
        if self._noted < len(self.log):
            self._entries.append(self._by_place[self._places[self.log[-1]]].tobytes())
            self._noted += 1
        return super().step(action)

    def _begin_episode(self) -> None:
        self._note_entries()
        slow = time.monotonic() > self._reported_at + STRETCH_SECONDS
        if (slow or self._episodes % STRETCH_EPISODES == 0) and self.log and not self._enough:
            self._report()
        if self._enough:
            raise Enough
        self._episodes += 1
        super()._begin_episode()

    def _note_entries(self) -> None:
        if self._free_choice != "never":
            self._entries.append(self._by_place[self._places[self.log[self._noted :]]].tobytes())
            self._noted = len(self.log)

    def _report(self) -> None:
        stretch = Stretch(
            self.log, self.first_steps, b"".join(self._entries), self.tables.tobytes()
        )
        self._enough = self._respond(stretch) != Proceed()
        self.log, self.first_steps, self._entries, self._noted = [], [], [], 0
        self._stretches, self._reported_at = self._stretches + 1, time.monotonic()

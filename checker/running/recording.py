"""The environments that loops are handed. They record the steps, and the table as it stood."""

import inspect
import traceback
from collections.abc import Callable
from operator import index
from random import Random
from typing import Any

import numpy as np

from checker.messages import Failure, Lesson, Proceed, Responder, Stretch
from checker.running.failures import Halt
from reference_envs import TableEnv
from reference_envs.model import Floats

PROBE_STEPS = 6000  # several times what any lesson needs
STRETCH_EPISODES = 50


class Enough(BaseException):
    """Ends a Taxi run once the checks have seen all that they need."""


class LessonEnv(TableEnv):
    def __init__(self, lesson: Lesson, seed: int) -> None:
        super().__init__(lesson.model, seed)
        self._seed = seed
        self.lesson = lesson
        self.table = np.array(lesson.table).reshape(lesson.shape)
        self.seeds: list[int] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        if seed is not None:
            self.seeds.append(index(seed))
            # Mixed with ours, so that a second attempt differs even if the student fixes a seed.
            seed = index(seed) ^ self._seed
        return super().reset(seed=seed)

    def arguments(self, params: list[str]) -> list[Any]:
        lesson, choose = self.lesson, Random(self._seed).choice
        given = {
            "env": self,
            "q": self.table,
            "v": self.table,
            "episodes": lesson.episodes,
            "alpha": lesson.alpha,
            "gamma": lesson.gamma,
            "epsilon": lambda k: self.epsilon(index(k)),
            "policy": lambda state: choose(lesson.policy[state]),
            "rng": np.random.default_rng([self._seed, 1]),
        }
        return [given[name] for name in params]

    def epsilon(self, k: int) -> float:
        return self.lesson.epsilons[k % len(self.lesson.epsilons)]


class ProbeEnv(LessonEnv):
    """Copies the table at every step."""

    def __init__(self, lesson: Lesson, seed: int, is_students: Callable[[str], bool]) -> None:
        super().__init__(lesson, seed)
        self._is_students = is_students
        self.tables: list[bytes] = []
        self.asked: list[tuple[int, int]] = []
        self.other_table = False

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if len(self.pairs) >= PROBE_STEPS:
            message = f"was still going after {PROBE_STEPS:,} steps, far more than it needs"
            raise Halt(Failure("error", message))
        result = super().step(action)
        self.tables.append(self.table.tobytes())
        return result

    @property
    def row(self) -> Floats:
        """The current state's values."""
        return np.atleast_1d(self.table[self._state])

    def epsilon(self, k: int) -> float:
        if len(self.asked) < PROBE_STEPS and abs(k) < 2**31:
            self.asked.append((k, len(self.pairs)))
        return super().epsilon(k)

    def _begin_episode(self) -> None:
        super()._begin_episode()
        if len(self.first_steps) == self.lesson.episodes // 2:
            self.other_table = any(
                isinstance(value, np.ndarray)
                and (value.shape, value.dtype.kind) == (self.table.shape, "f")
                and value.any()
                and not np.may_share_memory(value, self.table)
                for frame, _ in traceback.walk_stack(inspect.currentframe())
                if self._is_students(frame.f_code.co_filename)
                for value in frame.f_locals.values()
            )


class TrainingEnv(LessonEnv):
    """Reports a stretch of episodes at a time, so that its memory stays flat."""

    def __init__(self, lesson: Lesson, seed: int, respond: Responder) -> None:
        super().__init__(lesson, seed)
        self._respond = respond
        self._last_entries: list[float] = []
        self._stretches = 0
        self._enough = False

    def progress(self) -> tuple[int, int]:
        return self._stretches, min(len(self.pairs), STRETCH_EPISODES * self._time_limit)

    def finish(self) -> None:
        self._end_episode()
        if self.pairs and not self._enough:
            self._report()

    def _begin_episode(self) -> None:
        self._end_episode()
        if len(self.first_steps) == STRETCH_EPISODES:
            self._report()
        if self._enough:
            raise Enough
        super()._begin_episode()

    def _end_episode(self) -> None:
        if self.pairs:
            # Only SARSA needs this, to show which action it drew at a truncation.
            self._last_entries.append(self.table.item(self.pairs[-1] % self.table.size))

    def _report(self) -> None:
        stretch = Stretch(self.pairs, self.first_steps, self._last_entries, self.table.tobytes())
        self._enough = self._respond(stretch) != Proceed()
        self.pairs, self.first_steps, self._last_entries = [], [], []
        self._stretches += 1

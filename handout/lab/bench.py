"""Runs your functions for the experiments and pictures. Only this file talks to the checker."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, NoReturn

import numpy as np

from checker.audit.goal import Goal
from checker.audit.replay import Replay, Update
from checker.audit.steps import read_steps
from checker.exam import Exam
from checker.local import LocalStudent, local_exam
from checker.messages import Failure, Setup
from checker.paper import Paper
from checker.running import seeding
from checker.running.failures import Halt
from checker.running.recording import LoopEnv as LoopEnv
from lab import catalogue
from reference_envs import World, planning, taxi, teaching
from reference_envs.world import Bools, Floats

FOLDER = Path(__file__).resolve().parent.parent
FIGURES = FOLDER / "figures"
MOST_EPISODES = 1_000_000
WORLDS: dict[str, Callable[[], World]] = {
    "taxi": lambda: taxi.world(False),
    "rainy-taxi": lambda: taxi.world(True),
    "cliff": teaching.cliff,
}

Schedule = Callable[[int], float]


class NotReady(Exception):
    """What was asked for cannot be done. The message tells the student why."""


def stop(reason: str) -> NoReturn:
    """End your loop from inside the environment. The reason follows the loop's name."""
    raise Halt(Failure("error", reason))


@contextmanager
def silenced() -> Iterator[None]:
    """Hides what your code prints, which would bury the results."""
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
    ):
        yield


def experiments() -> dict[str, catalogue.Experiment]:
    paper = Paper.read()
    return {each.name: each for each in catalogue.find(paper.parts, paper.signatures)}


def episode_sums(env: LoopEnv, values: Floats | Bools) -> Floats:
    """Given a value for each of the world's transitions, its sum over each episode played."""
    running = np.concatenate([[0], np.cumsum(values.take(env.log), dtype=float)])
    return np.diff(running[[*env.first_steps, len(env.log)]])


class OwnChoices(Replay):
    """Where a rule leaves a choice, such as which table to update, this tosses a coin."""

    def any_of[T](self, place: int, options: Sequence[T], nearest: bool = True) -> Iterator[T]:
        yield Random(place).choice(options)


class SnapshotEnv(LoopEnv):
    every = 0

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.snapshots: list[Floats] = []

    def _begin_episode(self) -> None:
        if self.every and len(self.first_steps) % self.every == 0:
            self.snapshots.append(self.tables.sum(axis=0))
        super()._begin_episode()


class Run(NamedTuple):
    """What one call of a loop did. Where it has several tables, it acts on their sum."""

    table: Floats  # that sum, at the end
    snapshots: list[Floats]  # the same before every `every`th episode, and at the end
    env: LoopEnv  # env.tables holds the separate tables

    @property
    def totals(self) -> Floats:
        """Each episode's total reward."""
        return self.per_episode(self.env.world.arrays.reward)

    @property
    def steps(self) -> Floats:
        """Each episode's length."""
        return np.diff([*self.env.first_steps, len(self.env.log)]).astype(float)

    def per_episode(self, values: Floats | Bools) -> Floats:
        """Add up, for each episode, a value for each transition of world.arrays."""
        return episode_sums(self.env, values)

    def episodes(self) -> list[list[tuple[int, int, float]]]:
        """The episodes, as lists of (state, action, reward)."""
        arrays, log, firsts = self.env.world.arrays, self.env.log, self.env.first_steps
        columns = (each.take(log).tolist() for each in (arrays.state, arrays.action, arrays.reward))
        steps = list(zip(*columns, strict=True))
        ends = [*firsts[1:], len(steps)]
        return [steps[first:end] for first, end in zip(firsts, ends, strict=True)]


class Bench:
    def __init__(self, exam: Exam | None = None) -> None:
        with silenced():
            self._exam = exam or local_exam(Paper.read(), FOLDER / "agents.py")
        student = self._exam.proctor.student
        assert isinstance(student, LocalStudent)
        self._runner = student.runner
        self.paper = self._exam.paper
        self.settings = self.paper.settings
        self.rules = self.settings.rules
        self.loops = {part.loop.name: part.loop for part in self.paper.parts if part.loop}
        self.world_title = "Taxi in the rain" if taxi.WORLDS[self.settings.world] else "Taxi"

    # What experiments use

    def function(self, name: str) -> Callable[..., Any]:
        """One of your functions, whether or not it is right."""
        if isinstance(self._exam.loaded, Failure):
            raise NotReady(self._exam.loaded.message)
        found = self._runner.caller.find(name)
        if isinstance(found, Failure):
            raise NotReady(_describe(name, found))
        return found

    @silenced()
    def problem(self, *functions: str) -> str | None:
        """Why these functions cannot be trusted yet, if they cannot."""
        for function in functions:
            try:
                self.function(function)
            except NotReady as reason:
                return str(reason)
            for check in self.paper.checks_of(function).values():
                if check.kind == "taxi" or (verdict := self._exam.verdict(check)).passed:
                    continue
                if verdict.status == "waiting":
                    return self.problem(*verdict.helpers) or verdict.text
                if self.paper.is_given(check):
                    return f"{function} was given to you, but has been changed. Put it back."
                return f"{function} fails check {check.number}: run pytest -k part{check.part}"
        return None

    def world(self, choice: str | World | None = None) -> World:
        """The world of that name. With no name, the assignment's own."""
        return choice if isinstance(choice, World) else WORLDS[choice or self.settings.world]()

    def train(
        self,
        loop: str,
        world: World,
        seed: int,
        episodes: int,
        alpha: float | None,
        gamma: float,
        epsilon: float | Schedule | None = None,
        *,
        start: float | Floats = 0.0,
        policy: list[list[int]] | None = None,
        every: int = 0,
        **extra: float,
    ) -> Run:
        """Call a loop once. Each of its tables begins as `start`.

        A prediction loop's actions are drawn from policy[state]. Numbers that only this loop
        takes are those of its Taxi check, unless `extra` gives them.
        """
        described = self.loops[loop]
        shape = world.shape[:1] if described.predicts else world.shape
        tables = [np.full(shape, start).ravel().tolist() for _ in described.tables]
        numbers = {**self.settings.taxi[loop].extra, "alpha": alpha, "gamma": gamma, **extra}
        if callable(epsilon):
            epsilons = [epsilon(k) for k in range(episodes)]
        else:
            epsilons = [] if epsilon is None else [epsilon]
        setup = Setup(world, tables, episodes, numbers, epsilons, policy or [], self.rules)
        env = SnapshotEnv(described, setup, seed)
        env.every = every
        self.play(env)
        table = env.tables.sum(axis=0)
        return Run(table, [*env.snapshots, table], env)

    @staticmethod
    def greedy_return(world: World, q: Floats) -> float:
        """The greedy policy's exact mean return, over all the starts."""
        return float(planning.total(world, planning.greedy(q), world.arrays.reward).mean())

    # What watch.py uses

    def play(self, env: LoopEnv) -> None:
        function = self.function(env.loop.name)
        seeding.seed_everything(env.run_seed)
        self.attempt(env.loop.name, lambda: function(*env.arguments()), env.log.__len__)

    def learn_from(self, env: LoopEnv, over: bool) -> Floats:
        """The tables that your update makes of all env's steps, when called as the loop must."""
        loop = env.loop
        steps = read_steps(env.setup, env.run_seed, env.log, env.first_steps)
        if not over:
            steps.last[-1] = False
            steps.updates[-1] = not loop.chooses_ahead
        described, rule = self.paper.functions[loop.update], self.function(loop.update)
        replay = OwnChoices(loop, Update(described, rule, self.function), env.tables.copy())
        self.attempt(loop.update, lambda: replay.run(steps))
        return replay.tables

    def attempt[T](
        self, name: str, work: Callable[[], T], progress: Callable[[], object] = tuple
    ) -> T:
        """Run your code quietly. If it crashes or stalls, raise NotReady, which says where."""
        caller = self._runner.caller
        with silenced():
            result: T | Failure = caller.attempt(work, progress)
        if caller.interrupted:
            raise KeyboardInterrupt
        if isinstance(result, Failure):
            raise NotReady(_describe(name, result))
        return result

    def goal(self, loop: str) -> Goal:
        return Goal(self.paper.world, self.loops[loop], self.settings.taxi[loop], self.rules)

    def taxi_setup(self, loop: str, episodes: int | None = None, start: int | None = None) -> Setup:
        """The run of a loop's Taxi check, perhaps of another length or from only one start."""
        setup = self.goal(loop).setup
        if episodes is not None:
            if not isinstance(episodes, int) or not 1 <= episodes <= MOST_EPISODES:
                raise NotReady(f"The episodes must be a whole number from 1 to {MOST_EPISODES:,}.")
            setup.episodes = episodes
            setup.epsilons += setup.epsilons[-1:] * episodes  # or else the schedule would repeat
        if start is not None:
            setup.world = replace(setup.world, starts=[start])
        return setup

    def taxi_settings(self, loop: str, episodes: int | None = None) -> str:
        """The settings in words. Without `episodes`, only those that an update uses."""
        run = self.settings.taxi[loop]
        words = [f"α {run.alpha:g}", f"γ {run.gamma:g}"]
        words += [f"{name} {value:g}" for name, value in run.extra.items()]
        if episodes:
            if ramp := run.epsilon:
                words.append(f"ε from {ramp.start:g} to {ramp.end:g} over {ramp.over:,} episodes")
            words.append(f"{episodes:,} episodes in all")
        return f"Settings: {', '.join(words)}. Every value starts at {run.initial_value:g}."

    def choose_loop(self, name: str | None) -> str:
        """The loop of that name. With no name, the last one that is written, control first."""
        if not self.loops:
            raise NotReady("This assignment has no loop to watch.")
        if name and name not in self.loops:
            raise NotReady(f"There is no loop {name!r}. Choose from {', '.join(self.loops)}.")
        return name or max(
            reversed(self.loops),
            key=lambda loop: (self._exists(loop), not self.loops[loop].predicts),
        )

    def _exists(self, function: str) -> bool:
        try:
            self.function(function)
        except NotReady:
            return False
        return True


def _describe(name: str, failure: Failure) -> str:
    if failure.kind == "unwritten":
        return f"{failure.message} is not written yet."
    if failure.kind == "unusable":
        return failure.message
    places = [f"\n  {each.file}, line {each.line}: {each.code}" for each in failure.frames]
    return f"{name} {failure.message.rstrip('.')}.{''.join(places)}"

"""One run of a loop on a probe, and the questions that can be put to it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from checker.audit.replay import Replay, Update, differ, distance
from checker.audit.steps import read_floats, read_steps
from checker.cases import TOLERANCE, Case, as_case, changes
from checker.messages import Failure, Record, Setup
from checker.parts import CRASHES, Loop
from checker.slips import Observation, Slips
from checker.verdict import Name, Spot
from reference_envs.world import Bools, Floats, Ints

OPENING_EPISODES = 8
WILD = 1e6  # once a wrong table has grown this far, its rounding hides the mistake


class Run:
    def __init__(self, loop: Loop, probe: int, setup: Setup, seed: int, record: Record) -> None:
        self.loop, self.probe, self.setup, self.record = loop, probe, setup, record
        self.steps = read_steps(setup, seed, record.log, record.first_steps)
        # tables[i] holds the tables when step i was taken; one more shows them at the end.
        self.tables = read_floats(record.tables, len(record.log) + 1, *setup.shape)
        self.steps.tables = self.tables
        own = (self.steps.place + 1, slice(None), self.steps.state, self.steps.action)
        self.steps.entries = self.tables[own[: self.tables.ndim]]
        self.failure = record.totals if isinstance(record.totals, Failure) else None
        self.episodes = len(record.first_steps)

    def __str__(self) -> str:
        n_states, n_actions = self.setup.world.shape
        return (
            f"On a small environment ({n_states} states, {n_actions} actions, "
            f"time limit {self.setup.world.time_limit}):"
        )

    @property
    def crashed(self) -> bool:
        """A wrong return value is no crash: the loop ran to its end."""
        return self.failure is not None and self.failure.kind != "result"

    @property
    def too_many_episodes(self) -> bool:
        """More than an off-by-one would give."""
        return self.episodes > self.setup.episodes + 1

    @cached_property
    def overruns(self) -> Bools:
        """Whether the loop went on after each step, although that step ended the episode."""
        return (self.steps.terminated | self.steps.truncated) & ~self.steps.last

    def spot(self, event: Any, step: Any = None, entry: str = "") -> Spot:
        if step is None:
            return Spot(event, probe=self.probe)
        spot = Spot(event, None, self.probe, int(step), entry)
        return spot._replace(mark=spot.mark_of(self.tables[step].tobytes(), self.record.log))

    def first(self, episodes: int) -> "Run":
        if episodes >= self.episodes:
            return self
        end = self.record.first_steps[episodes]
        shorter = replace(
            self.record,
            log=self.record.log[:end],
            first_steps=self.record.first_steps[:episodes],
            tables=self.tables[: end + 1].tobytes(),
        )
        return Run(self.loop, self.probe, self.setup, self.steps.seed, shorter)

    def before_blowing_up(self) -> "Run":
        wild = ~(np.abs(self.tables[1:]) < WILD).all(axis=tuple(range(1, self.tables.ndim)))
        return self.first(max(self.steps.episode[wild.argmax()], 1)) if wild.any() else self

    @cached_property
    def opening(self) -> "Run":
        """The first few episodes, which are enough to rule out most slips."""
        return self.first(OPENING_EPISODES)

    @cached_property
    def moved(self) -> Bools:
        """Whether a table changed after each step."""
        bits = self.tables.view(np.int64)  # so that a NaN that stays has not moved
        moved: Bools = (bits[1:] != bits[:-1]).any(axis=tuple(range(1, bits.ndim)))
        return moved

    def totals(self, rewards: Floats | Bools) -> Floats:
        return np.bincount(self.steps.episode, rewards).astype(np.float64)

    def expected(self, update: Update, slips: Slips = ()) -> Floats:
        """The tables after each step, as the update gives them with these slips."""
        replay = ProbeReplay(self, update)
        replay.run(self.steps.changed(slips))
        return replay.expected

    def differing(self, tables: Floats, others: Floats | None = None) -> Bools:
        """Whether these tables differ after each step from the others, or from the student's."""
        wrong = differ(tables, self.tables[1:] if others is None else others)
        return np.asarray(wrong.any(axis=tuple(range(1, wrong.ndim))))

    def step_shares(self, update: Update, slips: Slips = ()) -> Floats:
        """For each episode, its first change of the tables as a multiple of the right one."""
        right, theirs = (
            (after - self.tables[:-1]).reshape(len(after), -1)
            for after in (self.expected(update, slips), self.tables[1:])
        )
        shares, sizes = np.ones(self.episodes), (right * right).sum(axis=1)
        # A tiny change gives a rough share, so it counts only where there is no other.
        for place in (*np.flatnonzero(sizes > 1e-20), *np.flatnonzero(sizes > 1e-6)[::-1]):
            shares[self.steps.episode[place]] = right[place] @ theirs[place] / sizes[place]
        return shares

    def fits(self, update: Update, slips: Slips = ()) -> bool:
        with suppress(Mismatch, *CRASHES):  # the student's code did not crash
            replay = ProbeReplay(self, update, impatient=True)
            replay.run(self.steps.changed(slips))
            return not differ(replay.expected, self.tables[1:]).any()
        return False

    def observe(self, update: Update, places: Ints) -> list["Seen"]:
        """For each of these steps: the update's arguments, and the tables' changes."""
        calls: dict[int, list[Case]] = {place: [] for place in places.tolist()}

        def noting(*arguments: Any) -> None:
            if replay.place in calls:
                calls[replay.place].append(
                    as_case(dict(zip(update.function.takes, arguments, strict=True)))
                )
            update.rule(*arguments)

        replay = ProbeReplay(self, update._replace(rule=noting), calls)
        replay.run(self.steps)
        seen = []
        for place, cases in calls.items():
            before = dict(zip(self.loop.tables, self.tables[place], strict=True))
            wanted, got = (
                {
                    key: value
                    for (name, old), new in zip(before.items(), after, strict=True)
                    for key, value in changes(name, old, new.ravel().tolist()).items()
                }
                for after in (replay.expected[place], self.tables[place + 1])
            )
            seen.append((cases, Observation([*cases, {}][0] | as_case(before), wanted, got)))
        return seen


Seen = tuple[list[Case], Observation]
# A mistake, and how to see it in a loop's runs.
Sign = tuple[Name, Callable[[list[Run]], object]]


class Mismatch(Exception):
    pass


class ProbeReplay(Replay):
    """Starts each step from the student's own tables, so that one error does not spread."""

    def __init__(
        self,
        run: Run,
        update: Update,
        calls: dict[int, list[Case]] | None = None,
        impatient: bool = False,
    ) -> None:
        super().__init__(run.loop, update, run.tables[0].copy())
        self._students = run.tables
        self._calls = calls or {}
        self._impatient = impatient
        self.expected = run.tables[:-1].copy()
        self.place = -1

    def visit(self, places: Ints) -> Iterator[int]:
        for place in places.tolist():
            moving_on = self._impatient and self.place not in (place, -1)
            if moving_on and self.miss(self.place) > TOLERANCE:
                raise Mismatch
            self.place = place
            self.tables[...] = self.expected[place]
            yield place
            self.expected[place] = self.tables

    def any_of(self, place: int, options: Any, nearest: bool = True) -> Iterator[Any]:
        # Only the calls of the option that stands are worth showing.
        calls = self._calls.get(place, [])
        earlier = len(calls)
        for option in super().any_of(place, options, nearest):
            del calls[earlier:]
            yield option

    def miss(self, place: int) -> float:
        return distance(self.tables, self._students[place + 1])

"""One run of a loop on a probe, and the questions that can be put to it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from checker.audit.replay import Update, differ
from checker.audit.steps import Steps, read_steps, read_tables
from checker.cases import Case, changes
from checker.key import Observation, Tally
from checker.messages import Failure, Lesson, Record
from reference_envs.model import Bools, Floats, Ints

NEAR_TIE = 1e-4  # code may break ties with np.isclose, or with a little noise
OPENING_EPISODES = 8


class Choices(NamedTuple):
    """For each step, what its action is taken to have been chosen by."""

    state: Ints
    episode: Ints  # whose epsilon
    table: Ints  # a place in Run.tables
    counted: Bools  # whether to judge the step at all


class Run:
    def __init__(self, lesson: Lesson, record: Record, update: Update) -> None:
        self.lesson = lesson
        self.record = record
        self.update = update
        self.steps = read_steps(lesson, record.pairs, record.first_steps, update.by_episode)
        # tables[i] is the table when step i was taken; one more shows it at the end.
        self.tables = read_tables(lesson, record.tables, len(record.pairs) + 1)
        self.given = np.reshape(lesson.table, lesson.shape)
        self.failure = record.totals if isinstance(record.totals, Failure) else None
        self.episodes = len(record.first_steps)

    def __str__(self) -> str:
        n_states, n_actions = self.lesson.model.shape
        return (
            f"On a small environment ({n_states} states, {n_actions} actions, "
            f"time limit {self.lesson.model.time_limit}):"
        )

    @cached_property
    def opening(self) -> "Run":
        """The first few episodes, which are enough to rule out most accounts of a mistake."""
        record = self.record
        if self.episodes <= OPENING_EPISODES:
            return self
        end = record.first_steps[OPENING_EPISODES]
        shorter = replace(
            record,
            pairs=record.pairs[:end],
            first_steps=record.first_steps[:OPENING_EPISODES],
            tables=self.tables[: end + 1].tobytes(),
        )
        return Run(self.lesson, shorter, self.update)

    def expected_tables(self, steps: Steps, update: Update) -> Floats:
        """What each step should have made of the table that the student had before it."""
        expected = self.tables[:-1].copy()
        entries = (np.arange(len(steps.t)), steps.state, steps.action)[: expected.ndim]
        with np.errstate(all="ignore"):
            update.replay(steps, list(expected), self.tables[1:][entries], self._zero_counts())
        return expected

    def wrong_updates(self, steps: Steps, update: Update) -> Ints:
        wrong = differ(self.expected_tables(steps, update), self.tables[1:])
        return np.flatnonzero(wrong.reshape(len(wrong), -1).any(axis=1))

    def observations(self) -> Iterator[tuple[int, Observation]]:
        """Each step, as if it were one more case for the update function."""
        name, *params = self.update.params
        expected = self.expected_tables(self.steps, self.update)
        counts = self._zero_counts()
        epsilons = self.epsilons(self.steps.episode)
        for i, arguments in self.update.calls(self.steps, counts):
            given: dict[str, Any] = dict(zip(params, arguments, strict=True))
            if self.update.by_episode:
                given["counts"] = counts.tolist()
                self.update.rule(self.given.copy(), counts, list(arguments[1]), *arguments[2:])
            case = Case(**given | {name: self.tables[i].tolist()}, epsilon=float(epsilons[i]))
            wanted, got = (
                changes(name, self.tables[i], after.ravel().tolist())
                for after in (expected[i], self.tables[i + 1])
            )
            yield i, Observation(case, wanted, got)

    def moved(self) -> Bools:
        """Whether the table changed after each step."""
        bits = self.tables.view(np.int64)  # so that a NaN that stays has not moved
        moved: Bools = (bits[1:] != bits[:-1]).reshape(len(self.steps.t), -1).any(axis=1)
        return moved

    def epsilons(self, episodes: Ints) -> Floats:
        return np.take(self.lesson.epsilons or [0.0], episodes, mode="wrap")

    def choices(self) -> Choices:
        """What right code chooses each action by."""
        place = np.arange(len(self.steps.t))
        return Choices(self.steps.state, self.steps.episode, place, place >= 0)

    def strays(self, choices: Choices) -> Ints:
        """The steps whose action should have been a best one, or the policy's, and was not."""
        actions = self.steps.action
        if self.lesson.policy:
            allowed = (np.array(self.lesson.policy)[choices.state] == actions[:, None]).any(axis=1)
        else:
            now, before = (
                _best(rows)[np.arange(len(actions)), actions] for rows in self._rows(choices)
            )
            allowed = now | before | (self.epsilons(choices.episode) > 0)
        return np.flatnonzero(choices.counted & ~allowed)

    def tallies(self, choices: Choices) -> list[Tally]:
        """The choices whose best action is beyond doubt, grouped by the look of their row."""
        now, before = self._rows(choices)
        clear = choices.counted & (_best(now).sum(axis=1) == 1) & (now == before).all(axis=1)
        if not self.update.by_episode:
            # In a self-loop, whether SARSA's row changes depends on the very action drawn.
            clear &= choices.state != np.roll(self.steps.state, 1)
        rows, actions = now[clear], self.steps.action[clear].tolist()
        epsilons = self.epsilons(choices.episode)[clear]
        looks = (epsilons, rows.argmax(axis=1), rows.argmin(axis=1), rows.max(axis=1) > 0)
        groups = defaultdict(list)
        for i, look in enumerate(zip(*(column.tolist() for column in looks), strict=True)):
            groups[look].append(i)
        return [
            Tally(
                Case(q_values=rows[members[0]].tolist(), epsilon=look[0]),
                Counter(actions[i] for i in members),
            )
            for look, members in groups.items()
        ]

    def _rows(self, choices: Choices) -> tuple[Floats, Floats]:
        """An action may be chosen after the latest update, or before it."""
        now, before = choices.table, np.maximum(choices.table - 1, 0)
        return self.tables[now, choices.state], self.tables[before, choices.state]

    def totals(self, rewards: Floats) -> Floats:
        return np.bincount(self.steps.episode, rewards).astype(np.float64)

    def _zero_counts(self) -> Ints:
        return np.zeros(self.lesson.shape, dtype=np.int64)


def _best(rows: Floats) -> Bools:
    top = rows.max(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        best: Bools = rows >= top - NEAR_TIE * (1 + np.abs(top))
    return best

"""Applies an update rule to recorded steps, to find what the table must be."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from checker.audit.steps import UNPLAYED, Steps
from checker.cases import TOLERANCE, Rule
from reference_envs.model import Bools, Floats, Ints


class Update(NamedTuple):
    rule: Rule
    params: Sequence[str]

    @property
    def by_episode(self) -> bool:
        return "episode" in self.params

    def calls(self, steps: Steps, counts: Ints) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Each step that the rule is called after, with its arguments other than the table."""
        after = np.repeat(np.arange(len(steps.t)), steps.updates)
        if self.by_episode:
            moves = list(
                zip(steps.state.tolist(), steps.action.tolist(), steps.reward.tolist(), strict=True)
            )
            for i in after.tolist():
                yield i, (counts, moves[steps.since[i] : steps.until[i]], steps.alpha, steps.gamma)
        else:
            columns = [
                column[after].tolist() if isinstance(column, np.ndarray) else repeat(column)
                for column in (getattr(steps, name) for name in self.params[1:])
            ]
            yield from zip(after.tolist(), zip(*columns, strict=False), strict=True)

    def replay(self, steps: Steps, tables: Sequence[Floats], seen: Floats, counts: Ints) -> None:
        """Apply the updates that follow step i to tables[i], in place.

        SARSA's last target holds an action that was never played, so any action is right there.
        We take the one that comes nearest to seen[i], what the student's entry became.
        """
        rule = self.rule
        unplayed = set()
        if "next_action" in self.params:
            unplayed = set(np.flatnonzero(steps.next_action == UNPLAYED).tolist())
        for i, arguments in self.calls(steps, counts):
            if i in unplayed:
                entry = steps.state[i], steps.action[i]
                arguments = self._nearest(tables[i], arguments, entry, seen[i])
            rule(tables[i], *arguments)

    def _nearest(
        self, table: Floats, arguments: tuple[Any, ...], entry: tuple[int, int], seen: float
    ) -> tuple[Any, ...]:
        slot = self.params.index("next_action") - 1
        misses = {}
        for action in range(table.shape[1]):
            option = (*arguments[:slot], action, *arguments[slot + 1 :])
            trial = table.copy()
            self.rule(trial, *option)
            misses[option] = abs(trial[entry] - seen)
            if misses[option] == 0:
                break
        return min(misses, key=misses.__getitem__)


def differ(expected: Floats, actual: Floats) -> Bools:
    with np.errstate(all="ignore"):
        within: Bools = np.abs(expected - actual) <= TOLERANCE * (1 + np.abs(expected))
    return ~within

"""Applies an update function to recorded steps, to find what the tables must be."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from checker.audit.steps import Steps
from checker.cases import TOLERANCE, Rule
from checker.parts import Function, Loop
from reference_envs.world import Bools, Floats, Ints


class Update(NamedTuple):
    function: Function
    rule: Rule
    right: Callable[[str], Rule]  # looks up any other right function by its name
    inline: Callable[..., Rule] | None = None  # given the replay, makes a wrong rule to use instead


class Replay:
    """What a loop's `feed` works with. It calls `update` inside `for ... in replay.rows(...)`."""

    steps: Steps

    def __init__(self, loop: Loop, update: Update, tables: Floats) -> None:
        self.loop = loop
        self.update = update.inline(replay=self) if update.inline else update.rule
        self.update_is_right = update.inline is None
        self.right = update.right
        self.parameters = list(update.function.takes)
        self.tables = tables  # one upon another
        # The tables by name. A feed adds whatever else its loop keeps from step to step.
        self.kept: dict[str, Any] = dict(zip(loop.tables, tables, strict=True))

    def run(self, steps: Steps) -> None:
        """Learn from these steps too. They are whole episodes."""
        self.steps = steps
        with np.errstate(all="ignore"):
            getattr(steps, "feed", self.loop.feed)(self)  # a slip may bring a feed of its own

    def rows(self, names: Iterable[str], at: Bools | None = None) -> Iterator[tuple[int, Any]]:
        """Each step after which the loop learns, with its value for each of the names.

        That is every step, unless `at` marks some.
        """
        steps = self.steps
        places = np.repeat(steps.place, steps.updates if at is None else steps.updates * at)
        columns: list[Iterable[Any]] = []
        for name in names:
            if name in self.kept:
                columns.append(repeat(self.kept[name]))
            elif isinstance(column := getattr(steps, name), np.ndarray):
                columns.append(column[places].tolist())
            else:
                columns.append(repeat(column))
        return zip(self.visit(places), zip(*columns, strict=False), strict=False)

    def any_of[T](self, place: int, options: Sequence[T], nearest: bool = True) -> Iterator[T]:
        """For a choice that the rules leave open: `for option in replay.any_of(...)`: update.

        Each option is undone, until one gives what the student's tables show after this step.
        If none does, the nearest one stands, or else the first.
        """
        arrays = [value for value in self.kept.values() if isinstance(value, np.ndarray)]
        before = [array.copy() for array in arrays]
        misses = []
        for option in options:
            yield option
            misses.append(self.miss(place))
            if misses[-1] <= TOLERANCE:
                return
            for array, values in zip(arrays, before, strict=True):
                array[...] = values
        yield options[misses.index(min(misses)) if nearest else 0]

    def visit(self, places: Ints) -> Iterable[int]:
        return places.tolist()  # type: ignore[no-any-return]

    def miss(self, place: int) -> float:
        """How far the tables are from the student's after this step, if those are known."""
        return 0.0


def distance(expected: Floats, actual: Floats) -> float:
    """The largest relative difference, or infinity if there is a NaN."""
    largest = float((np.abs(expected - actual) / (1 + np.abs(expected))).max())
    return largest if largest == largest else np.inf


def differ(expected: Floats, actual: Floats) -> Bools:
    with np.errstate(all="ignore"):
        within: Bools = np.abs(expected - actual) <= TOLERANCE * (1 + np.abs(expected))
    return ~within

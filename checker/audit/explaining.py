"""Searches for the slips behind a loop's wrong tables: on all its wrong steps, or on some."""

from contextlib import suppress
from functools import partial

import numpy as np

from checker.audit import mistakes
from checker.audit.replay import Update
from checker.audit.run import Run
from checker.parts import CRASHES, Loop
from checker.slips import COMMON, RARE, Formula, Slip, Slips, search
from reference_envs.world import Bools, Floats

FEWEST_STEPS = 5  # a slip could give fewer exactly by chance


class Explainer:
    """Its slips are in what the loop hands to its update, and in an update that it has inline."""

    def __init__(
        self, loop: Loop, update: Update, formula: Formula | None, private: Slips, runs: list[Run]
    ) -> None:
        self._update, self._formula, self.runs = update, formula, runs
        # A number that is None stands for one that the loop keeps itself, where we cannot see it.
        # There one error spoils the later steps too, so the other runs are searched first.
        plain = [run for run in runs if None not in run.setup.numbers.values()]
        self.telling = runs if all(run.fits(update) for run in plain) else plain
        slips = [*mistakes.SLIPS, *loop.slips, *private]
        self._slips = [slip for slip in slips if slip.when(runs)]
        self._slips += [slip.but(inline=True) for slip in formula.slips] if formula else []
        # An opening in which the loop went wrong rules out the most.
        self._openings = sorted((run.opening for run in self.telling), key=lambda r: r.fits(update))

    def in_full(self) -> Slips:
        """Slips that together give every step. The commonest may stand beside even a rare one."""
        telling = [*self._openings, *self.telling]
        rare = [slip for slip in self._slips if slip.rank == RARE]
        found = search([*self._slips, *self._measured([])], partial(self._fits, telling, []))
        for usual in (slip for slip in self._slips if slip.usual):
            fits = partial(self._fits, telling, [usual])
            if not found and (other := search([*rare, *self._measured([usual])], fits, 1)):
                found = [usual, *other]
        if found and not self._fits(self.runs, [], found):
            return [*found, *search(self._slips, partial(self._fits, self.runs, found), 1)]
        return found

    def in_part(self) -> Slips:
        """Common slips that show through a mistake which is not known.

        Each gives exactly most of the steps on which it matters, and spoils none that was right.
        """
        wrong, mended = self._wrong_openings([]), {}
        # A step on which nothing changed has no number to match.
        moved = np.concatenate([run.moved for run in self._openings])
        for slip in (each for each in self._slips if each.rank == COMMON and not each.vague):
            matters = np.concatenate([self.matters(run, [slip]) for run in self._openings])
            if matters.any() and wrong[matters].all():
                exact = matters & moved & ~self._wrong_openings([slip])
                if exact.sum() >= max(FEWEST_STEPS, matters.sum() / 2):
                    mended[slip] = exact
        found: list[Slip] = []
        for slip in sorted(mended, key=lambda slip: -mended[slip].sum()):
            if not any((mended[slip] & mended[other]).any() for other in found):
                found.append(slip)
        return found

    def wrong(self, run: Run, slips: Slips) -> Bools:
        """Whether the student's tables differ, after each step, from what these slips give."""
        return run.differing(self._expected(run, slips))

    def matters(self, run: Run, slips: Slips) -> Bools:
        """Whether these slips make a difference to each step."""
        return run.differing(self._expected(run, slips), run.expected(self._update))

    def _measured(self, known: Slips) -> Slips:
        """A step size for each episode, read off the tables of a loop that has these slips."""
        shares = {run.steps.seed: np.ones(run.episodes) for run in self.runs}
        with np.errstate(all="ignore"), suppress(*CRASHES):
            shares |= {r.steps.seed: r.step_shares(*self._split(known)) for r in self.telling}
        return mistakes.measured_step_size(shares)

    def _expected(self, run: Run, slips: Slips) -> Floats:
        with suppress(*CRASHES):
            return run.expected(*self._split(slips))
        return np.full_like(run.tables[1:], np.nan)  # slips that crash match nothing

    def _wrong_openings(self, slips: Slips) -> Bools:
        return np.concatenate([self.wrong(run, slips) for run in self._openings])

    def _fits(self, runs: list[Run], known: Slips, slips: Slips) -> bool:
        both = self._split([*known, *slips])
        return all(run.fits(*both) for run in runs)

    def _split(self, slips: Slips) -> tuple[Update, Slips]:
        """The update with its own slips, and the slips that are the loop's."""
        inline = [slip for slip in slips if slip.inline]
        if not inline or not self._formula:
            return self._update, slips
        rule = partial(self._formula.rule, self._update.function.takes, inline)
        return self._update._replace(inline=rule), [slip for slip in slips if not slip.inline]

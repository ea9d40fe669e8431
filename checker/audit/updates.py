"""Judges how a loop changed its tables, and names what it did wrong."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from checker import exact, patterns, wording
from checker.audit import mistakes
from checker.audit.replay import Update, differ
from checker.audit.run import Run
from checker.cases import arguments, changes, differences
from checker.messages import Record
from checker.slips import Formula, Slips, Terms, search, without
from checker.verdict import Fault, Name

if TYPE_CHECKING:
    from checker.exam import Attempt

OBSERVED_STEPS = 60  # of each run, to look for what the wrong ones have in common


def first_table_faults(runs: list[Run]) -> Iterator[Fault]:
    for run in runs:
        given = np.reshape(run.setup.tables, run.setup.shape)
        for name, old, new in zip(run.loop.tables, given, run.tables[0], strict=True):
            if differ(old, new).any():
                moved = wording.comparison(
                    {name: old}, {}, changes(name, old, new.ravel().tolist())
                )
                facts = [f"{run} the table had changed before the first step.", moved]
                yield Fault(facts, [mistakes.OVERWRITES], run.spot("wrote", -1))
                return


class UpdateAudit:
    def __init__(self, attempt: Attempt, runs: list[Run]) -> None:
        self._attempt, self._loop = attempt, attempt.loop
        self._runs = [run for run in runs if run.setup.judges_updates]
        self._function = attempt.paper.functions[self._loop.update]
        self._update = attempt.update()
        self._formula: Formula | None = None  # looked up only once there is something to name

    def faults(self) -> list[Fault]:
        wrong = self._first_wrong([])
        if wrong is None:
            return []
        if not self._attempt.final:
            return [self._fault(*wrong)]
        runs, self._formula = self._runs, self._attempt.formula(self._loop.update)
        if name := next((name for name, sign in mistakes.NOT_LEARNING if sign(runs)), None):
            return [self._fault(*wrong)._replace(names=[name])]
        tame = [run.before_blowing_up() for run in runs]
        self._runs = runs if all(run.fits(self._update) for run in tame) else tame
        if slips := self._search():
            return self._show_each(slips) or [self._fault(*wrong)]
        self._runs = runs
        name = self._without_a_slip(*wrong)
        return [self._fault(*wrong)._replace(names=[name] if name else [])]

    def _search(self) -> Slips:
        """Slips in what the loop hands to its update, and in an update that it has inline."""
        loop = self._loop
        private = self._attempt.formula(loop.name)
        slips = [*mistakes.SLIPS, *loop.slips, *(private.slips if private else ())]
        with np.errstate(all="ignore"):
            shares = {run.steps.seed: run.step_shares(self._update) for run in self._runs}
        slips += mistakes.measured_step_size(shares)
        slips = [slip for slip in slips if slip.when(self._runs)]
        slips += [slip.but(inline=True) for slip in self._formula.slips] if self._formula else []
        # An opening in which the loop went wrong rules out the most.
        openings = sorted(
            (run.opening for run in self._runs), key=lambda run: run.fits(self._update)
        )

        def fits(some: Slips) -> bool:
            return all(run.fits(*self._split(some)) for run in (*openings, *self._runs))

        return search(slips, fits)

    def _split(self, slips: Slips) -> tuple[Update, Slips]:
        """The update with its own slips, and the slips that are the loop's."""
        inline = [slip for slip in slips if slip.inline]
        if not inline or not self._formula:
            return self._update, slips
        rule = partial(self._formula.rule, self._function.takes, inline)
        return self._update._replace(inline=rule), [slip for slip in slips if not slip.inline]

    def _first_wrong(self, slips: Slips) -> tuple[Run, int] | None:
        for run in self._runs:
            wrong = run.wrong_updates(*self._split(slips))
            if wrong.size:
                return run, int(wrong[0])
        return None

    def _show_each(self, slips: Slips) -> list[Fault]:
        """Each slip, at the first step that the others cannot explain without it."""
        faults: dict[tuple[Run, int], Fault] = {}
        for slip in (slip for slip in slips if slip.id):
            if wrong := self._first_wrong(without(slips, slip)):
                fault = faults.get(wrong) or self._fault(*wrong)
                terms = None
                if self._formula and fault.suspect:
                    given = arguments(self._function.takes, fault.suspect[1])
                    terms = Terms(self._formula.terms, given)
                faults[wrong] = fault._replace(
                    names=[*fault.names, slip.name(terms), *slip.implies]
                )
        return list(faults.values())

    def _fault(self, run: Run, place: int) -> Fault:
        [(calls, (case, expected, actual, _))] = run.observe(self._update, np.array([place]))
        steps = run.steps
        flags = [flag for flag in ("terminated", "truncated") if getattr(steps, flag)[place]]
        where = f"{run} {steps.where(place)}" + (f" ({' and '.join(flags)})" if flags else "")
        given = self._function.describe(calls[0]) if calls else "No update is due after this step."
        if len(calls) > 1:
            given = f"{len(calls)} updates are due. The first: {given}"
        facts = [where, given, wording.comparison(case, expected, actual or {})]
        suspect = (self._loop.update, calls[0]) if calls else None
        return Fault(
            facts,
            [],
            run.spot("wrote", place, [*differences(expected, actual or {}), ""][0]),
            suspect=suspect,
        )

    def _without_a_slip(self, run: Run, place: int) -> Name | None:
        runs, function = self._runs, self._function
        if name := next((name for name, sign in self._loop.signs if sign(runs)), None):
            return name
        if self._remembers():
            return patterns.REMEMBERS
        wrong = np.concatenate(
            [np.isin(r.steps.place, r.wrong_updates(self._update)) for r in runs]
        )
        moved = np.concatenate([each.moved for each in runs])
        for name, steps_meant in mistakes.ONLY_ON:
            meant = np.concatenate([steps_meant(each.steps) for each in runs])
            # It says nothing if the loop learns at no other step, or went wrong only once or twice.
            if (moved & ~meant).any() and (
                wrong & meant
            ).sum() == wrong.sum() >= patterns.FEWEST_CASES:
                return name
        observed = run.observe(self._update, np.array([place]))
        for each in runs:
            known = each.steps.terminated | ~each.steps.last  # or else a free choice may hide in it
            observed += each.observe(self._update, each.steps.place[known][:OBSERVED_STEPS])
        seen = [
            observation for _, observation in observed if observation.expected or observation.actual
        ]
        if not self._formula or any(len(calls) > 1 for calls, _ in observed):
            return patterns.common(seen)
        seen = [observation for calls, observation in observed if calls]
        name = patterns.common(seen)
        mistaken = [each for each in seen if not each.right]
        if name is None and len(mistaken) >= patterns.FEWEST_CASES:
            name = exact.slip_on_some(function, self._formula, mistaken) or self._formula.sign(seen)
        return patterns.with_condition(name, self._formula, function.takes, seen)

    def _remembers(self) -> bool:
        """Whether a run that was right goes wrong when it is asked for once more."""
        for run in self._runs:
            if not run.failure and run.fits(self._update):
                record = self._attempt.proctor.play(self._loop.name, run.probe)
                if isinstance(record, Record):
                    again = Run(self._loop, run.probe, run.setup, run.steps.seed, record)
                    if not again.failure and not again.fits(self._update):
                        return True
        return False

"""Judges how a loop changed its tables, and names what it did wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from checker import exact, patterns, wording
from checker.audit import mistakes
from checker.audit.explaining import FEWEST_STEPS, Explainer
from checker.audit.replay import differ
from checker.audit.run import Run
from checker.cases import arguments, changes, differences
from checker.messages import Record
from checker.parts import CRASHES
from checker.slips import Formula, Slip, Slips, Terms, without
from checker.verdict import Fault, Name
from reference_envs.world import Bools

if TYPE_CHECKING:
    from checker.exam import Attempt

OBSERVED_STEPS = 60  # of each run, to look for what the wrong ones have in common


def first_table_faults(runs: list[Run]) -> Iterator[Fault]:
    for run in runs:
        given = np.reshape(run.setup.tables, run.setup.shape)
        for name, old, new in zip(run.loop.tables, given, run.tables[0], strict=True):
            if differ(old, new).any():
                moved = changes(name, old, new.ravel().tolist())
                fact = f"{run} the table had changed before the first step."
                facts = [fact, wording.comparison({name: old}, {}, moved)]
                mistake = mistakes.TOO_EARLY if len(moved) == 1 else mistakes.OVERWRITES
                yield Fault(facts, [mistake], run.spot("wrote", -1))
                return


def _first(runs: Iterable[Run], marks: Callable[[Run], Bools]) -> tuple[Run, int] | None:
    return next(((run, int(at.argmax())) for run in runs if (at := marks(run)).any()), None)


def _only_on(wrong_steps: Mapping[Run, Bools]) -> Name | None:
    wrong = np.concatenate(list(wrong_steps.values()))
    moved = np.concatenate([run.moved for run in wrong_steps])
    for name, steps_meant in mistakes.ONLY_ON:
        meant = np.concatenate([steps_meant(run.steps) for run in wrong_steps])
        # It says nothing if the loop learns at no other step, or went wrong only once or twice.
        if (moved & ~meant).any() and (wrong & meant).sum() == wrong.sum() >= patterns.FEWEST_CASES:
            return name
    return None


class UpdateAudit:
    def __init__(self, attempt: Attempt, runs: list[Run]) -> None:
        self._attempt, self._loop = attempt, attempt.loop
        self._runs = [run for run in runs if run.setup.judges_updates]
        self._function = attempt.paper.functions[self._loop.update]
        self._update = attempt.update()
        self._formula: Formula | None = None  # looked up only once there is something to name

    def faults(self) -> list[Fault]:
        first = _first(self._runs, lambda run: run.differing(run.expected(self._update)))
        if first is None:
            return []
        fault, runs = self._fault(*first), self._runs
        if not self._attempt.final:
            return [fault]
        self._formula = self._attempt.formula(self._loop.update)
        if name := next((name for name, sign in mistakes.NOT_LEARNING if sign(runs)), None):
            return [fault._replace(names=[name])]
        if sum(len(run.steps.t) for run in runs) < FEWEST_STEPS:  # as after early crashes
            return [fault]
        explainer = self._explainer()
        if faults := self._show_each(explainer, explainer.in_full()):
            return faults
        name = next((name for name, sign in self._loop.signs if sign(runs)), None)
        if name := name or (patterns.REMEMBERS if self._remembers() else None):
            return [fault._replace(names=[name])]
        slips = explainer.in_part()
        # Naming must never change the verdict.
        return [*self._show_each(explainer, slips), *self._the_rest(explainer, slips)] or [fault]

    def _explainer(self) -> Explainer:
        private, runs = self._attempt.formula(self._loop.name), self._runs
        tame = [run.before_blowing_up() for run in runs]
        runs = runs if all(run.fits(self._update) for run in tame) else tame
        slips = private.slips if private else ()
        return Explainer(self._loop, self._update, self._formula, slips, runs)

    def _show_each(self, explainer: Explainer, slips: Slips) -> list[Fault]:
        """Each slip, at the first step that the others cannot explain without it."""
        faults: dict[tuple[Run, int], Fault] = {}

        def needing(slip: Slip, run: Run) -> Bools:
            return explainer.wrong(run, without(slips, slip)) & ~explainer.wrong(run, slips)

        for slip in (slip for slip in slips if slip.id):
            if wrong := _first(explainer.runs, partial(needing, slip)):
                fault = faults.get(wrong) or self._fault(*wrong)
                terms = None
                if self._formula and fault.suspect:
                    given = arguments(self._function.takes, fault.suspect[1])
                    terms = Terms(self._formula.terms, given)
                faults[wrong] = fault._replace(
                    names=[*fault.names, slip.name(terms), *slip.implies]
                )
        return list(faults.values())

    def _the_rest(self, explainer: Explainer, slips: Slips) -> list[Fault]:
        """The fault on the steps that these slips do not explain."""
        wrong = {run: explainer.wrong(run, slips) for run in explainer.telling}
        plain = {run: ~explainer.matters(run, slips) for run in explainer.telling}
        if first := _first(wrong, lambda run: wrong[run] & plain[run]):
            name = _only_on(wrong) or self._pattern(first, plain)
            if name and slips:  # it may say "only", but it speaks of the other steps alone
                hint = f"Apart from the mistake above, {name.hint[0].lower()}{name.hint[1:]}"
                name = name._replace(hint=hint)
        elif first := _first(wrong, wrong.__getitem__):
            name = None
        else:
            return []
        return [self._fault(*first)._replace(names=[name] if name else [])]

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

    def _pattern(self, first: tuple[Run, int], plain: Mapping[Run, Bools]) -> Name | None:
        """What the wrong steps have in common, among the `plain` ones."""
        function, observed = self._function, first[0].observe(self._update, np.array(first[1:]))
        for run, counted in plain.items():
            known = run.steps.terminated | ~run.steps.last  # or else a free choice may hide in it
            places = run.steps.place[known & counted]
            observed += run.observe(self._update, places[:OBSERVED_STEPS])
        seen = [
            observation for _, observation in observed if observation.expected or observation.actual
        ]
        if not self._formula or any(len(calls) > 1 for calls, _ in observed):
            return patterns.common(seen)
        seen = [observation for calls, observation in observed if calls]
        name = patterns.common(seen)
        mistaken = [each for each in seen if not each.right]
        if name is None and len(mistaken) >= patterns.FEWEST_CASES:
            name = exact.slip_on_some(function, self._formula, mistaken)
            with suppress(*CRASHES):  # a loop's tables can hold what no case does, such as NaN
                name = name or self._formula.sign(seen)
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

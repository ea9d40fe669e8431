"""Judges epsilon_greedy by what it draws, many times over, for each row of values."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from checker import chance, crashes
from checker.cases import Case
from checker.messages import Failure
from checker.proctor import Proctor
from checker.slips import Terms, without
from checker.verdict import PASSED, Fault, Name, Spot, Verdict, verdict_on
from parts.epsilon_greedy import choices
from parts.epsilon_greedy.choices import Series, Test

if TYPE_CHECKING:
    from checker.exam import Attempt

BATCHES = (600, 3000, 12_000)  # each later batch is drawn only while the verdict is in doubt
DOUBT = 1.0  # a surprise
RANDOM_WHEN_GREEDY = Name(
    "explores-without-epsilon", "For this row, you choose at random even though epsilon is 0."
)


def judge(attempt: Attempt) -> Verdict:
    describe, cases = attempt.function.describe, attempt.question.cases
    drawn: list[Series] = []
    wrong: list[tuple[Case, Test | Failure]] = []
    for case in cases:
        series, fault = _sample(attempt, case)
        if isinstance(fault, Failure) and fault.kind not in ("error", "result"):
            return attempt.crashed(fault, describe(case))
        drawn += [series] if series else []
        wrong += [(case, fault)] if fault else []
    if not wrong:
        return PASSED

    if len(drawn) < len(cases):
        # A crash with a known cause makes the clearest example.
        failures = [(case, fault) for case, fault in wrong if isinstance(fault, Failure)]
        case, failure = min(failures, key=lambda pair: not crashes.name_of(pair[1]))
        name = choices.kind_of_row(cases, [case for case, _ in wrong])
        return attempt.crashed(
            failure, describe(case), [name] if name else [], Spot("crashed", case)
        )

    failed = [
        (s, test)
        for s in drawn
        for case, test in wrong
        if s["case"] is case and isinstance(test, Test)
    ]
    faults = []
    for series, test, name in (
        _explain(attempt, drawn, failed) if attempt.final else [(*failed[0], None)]
    ):
        case = series["case"]
        spot = Spot("computed", case, entry=str(series["action"][test.example]))
        faults.append(Fault([describe(case), str(test)], [name] if name else [], spot))
    return verdict_on(faults)


def _sample(attempt: Attempt, case: Case) -> tuple[Series, Test | Failure | None]:
    """The draws, and what is wrong with them."""
    actions: list[int] = []
    # One case alone is a helper's cross-examination, which must settle the matter.
    for size in BATCHES if len(attempt.question.cases) > 1 else [sum(BATCHES)]:
        draw = partial(Proctor.draw, function=attempt.check.function, case=case, count=size)
        drawn = attempt.once((repr(case), size), draw)
        if isinstance(drawn, Failure):
            return {}, drawn
        actions += drawn
        rows = np.tile(case["q_values"], (len(actions), 1))
        series = {
            "case": case,
            "action": np.array(actions),
            "epsilon": np.full(len(actions), case["epsilon"]),
            "episode": np.zeros(len(actions), dtype=np.int64),
            "rows": rows,
            "rows_before": rows,
            "exploration": attempt.paper.settings.rules["exploration"],
        }
        surprises = [(test, test.surprise) for test in _tests(series)]
        failed = next((test for test, surprise in surprises if surprise > chance.IMPOSSIBLE), None)
        if failed or max(surprise for _, surprise in surprises) < DOUBT:
            break
    return series, failed


def _tests(series: Series) -> list[Test]:
    s = Terms(choices.TERMS, series)
    tests = list(choices.tests(s))
    # Tied actions may share the greedy part in any way, but each still gets its turn.
    tied = np.flatnonzero(s.best[0])
    floor = np.minimum(s.epsilon / s.size, 1 - s.epsilon) if s.skips_best else s.epsilon / s.size
    for action in tied if len(tied) > 1 else ():
        if (s.action == action).mean() < floor[0]:
            tests.append(
                Test("spread", f"action {action}, at least", s.counted, s.action == action, floor)
            )
    return tests


def _explain(
    attempt: Attempt, drawn: list[Series], failed: list[tuple[Series, Test]]
) -> list[tuple[Series, Test, Name | None]]:
    """Each mistake, with a row that shows it."""
    name = choices.kind_of_row(attempt.question.cases, [series["case"] for series, _ in failed])
    if name is None or name.id != "ties-mishandled":
        slips = choices.explain(drawn, choices.slips(attempt.paper.settings.rules["exploration"]))
        shown: list[tuple[Series, Test, Name | None]] = []
        for slip in (slip for slip in slips if slip.id):
            needing = (
                pair for pair in failed if any(choices.failing(pair[0], without(slips, slip)))
            )
            shown.append((*next(needing, failed[0]), slip.name()))
        if shown:
            return shown
    if all(len(set(series["action"])) == 1 for series in drawn):
        hint = "Every draw for a row is the same, as when a generator is seeded anew in each call."
        name = Name("same-draw-every-call", hint)
    if name:
        return [(*failed[0], name)]
    tests = [*failed, *((series, test) for series in drawn for test in choices.failing(series))]
    series, test = max(tests, key=lambda pair: choices.clearest(pair[1]))
    name = choices.last_resort(test)
    if name is None and series["case"]["epsilon"] == 0:
        name = choices.WRONG_BEST if len(set(series["action"])) == 1 else RANDOM_WHEN_GREEDY
    return [(series, test, name)]

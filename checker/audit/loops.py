"""Judges a loop on the probes. Each concern is judged whatever went wrong with the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from checker import crashes
from checker.audit import mistakes, totals
from checker.audit.run import Run
from checker.audit.steps import boundary_fact
from checker.audit.updates import UpdateAudit, first_table_faults
from checker.messages import Failure
from checker.proctor import Proctor
from checker.verdict import Fault, Verdict, verdict_on

if TYPE_CHECKING:
    from checker.exam import Attempt

FEWEST_STARTS = 3


def judge(attempt: Attempt) -> Verdict:
    runs = _play(attempt)
    if isinstance(runs, Failure):
        return attempt.crashed(runs)
    if attempt.check.aspect == "totals":
        return totals.judge(attempt, runs) or _judge_steps(attempt, runs)
    return _judge_steps(attempt, runs)


def _play(attempt: Attempt) -> list[Run] | Failure:
    """A run on each probe, up to the first in which the loop had to be stopped."""
    loop, proctor, runs = attempt.loop, attempt.proctor, []
    for probe, setup in enumerate(attempt.paper.probes[loop.name]):
        record = attempt.once(probe, partial(Proctor.play, loop=loop.name, probe=probe))
        if isinstance(record, Failure):
            return record
        run = Run(loop, probe, setup, proctor.seed(loop.name, probe), record)
        if run.failure and run.failure.kind not in ("error", "result", "stopped"):
            return run.failure
        stopped = run.failure is not None and run.failure.kind == "stopped"
        if stopped or not (setup.excused and (run.crashed or not np.isfinite(run.tables).all())):
            runs.append(run)
        if stopped:
            break
    return runs


def _judge_steps(attempt: Attempt, runs: list[Run]) -> Verdict:
    if fault := next(_misplaced_resets(runs), None):
        return verdict_on([fault])  # its episodes are not ours, so nothing else can be judged
    # A crash leaves its episode unfinished, which is no fault of its own.
    whole = [run.first(max(run.episodes - 1, 0)) if run.crashed else run for run in runs]
    whole = [run for run in whole if run.episodes]
    crash = next((run for run in runs if run.crashed), None)
    faults = [*_no_steps(runs), *_boundaries(runs), *_episodes(runs)]
    trailing: Sequence[Fault] = []
    if crash and crash.failure:
        name = attempt.loop.actor.name_crash(runs)
        verdict = attempt.crashed(
            crash.failure, str(crash), [name] if name else [], crash.spot("crashed")
        )
        if not faults and not whole:
            return verdict
        # A loop that runs on and on, or plays elsewhere, may crash for that very reason.
        follows = faults and (crash.episodes > 1 or crash.overruns.any() or crash.record.other_env)
        if crashes.name_of(crash.failure) or (name and not follows):
            faults = [*verdict.faults, *faults]
        elif not follows:
            trailing = verdict.faults  # its cause may well be among the other faults
    if not whole:
        return verdict_on([*faults, *trailing])
    # Then all else follows from that. A crash may have cut off just the episodes that differ.
    finished = [run for run in runs if run.episodes and not run.crashed]
    in_pairs = finished and mistakes.steps_in_pairs(finished)
    updates = [] if faults and in_pairs else UpdateAudit(attempt, whole).faults()
    if in_pairs and (found := faults or updates):
        return verdict_on([found[0]._replace(names=[mistakes.TWO_STEPS])])
    faults += [*first_table_faults(whole), *updates]
    # Choices that were made by a table of the student's own cannot be judged by ours.
    own_table = mistakes.OWN_TABLE & set(verdict_on(updates).mistakes)
    # Nor can those of a loop with many more episodes than ours, as its epsilon is unknown.
    too_many = any(run.too_many_episodes for run in runs)
    if attempt.loop.predicts or not (own_table or too_many):
        faults += attempt.loop.actor.faults(attempt, whole, not updates)
    return verdict_on([*faults, *attempt.loop.more_faults(whole), *trailing])


def _misplaced_resets(runs: list[Run]) -> Iterator[Fault]:
    """For a loop that counts the right number of episodes, but does not reset once for each."""
    for run in (run for run in runs if not run.crashed):
        totals, asked = run.record.totals, run.setup.episodes
        counts_all = run.episodes == 1 if isinstance(totals, Failure) else len(totals) == asked
        if counts_all and run.record.few_resets and run.overruns.any():
            fact = f"{run} {boundary_fact(run.steps, int(run.overruns.argmax()))}"
            yield Fault([fact], [mistakes.NO_RESET], run.spot("reset", -1))
        elif counts_all and run.too_many_episodes:
            fact = f"{run} expected {asked} episodes, yours {run.episodes}"
            yield Fault([fact], [mistakes.EXTRA_RESETS], run.spot("nothing"))


def _no_steps(runs: list[Run]) -> Iterator[Fault]:
    for run in runs:
        if run.episodes or (run.failure and crashes.name_of(run.failure)):
            return
        if run.record.other_env or not run.crashed:
            names = [mistakes.OWN_ENVIRONMENT] if run.record.other_env else []
            fact = f"{run} your loop never called step on that environment."
            yield Fault([fact], names, run.spot("nothing"))
            return


def _boundaries(runs: list[Run]) -> Iterator[Fault]:
    """Episodes that went on after their end, and episodes that were left before it."""
    found: dict[str, tuple[Run, int]] = {}
    cut_at = set()
    longest = max(int(run.steps.t.max(initial=0)) + 1 for run in runs)
    for run in runs:
        steps = run.steps
        cut = steps.last & ~steps.terminated & ~steps.truncated
        cut[-1:] &= not run.crashed
        cut_at |= set((steps.t[cut] + 1).tolist())
        for kind, wrong in {
            "terminated": run.overruns & ~steps.truncated,
            "truncated": run.overruns & ~steps.terminated,
            "either": run.overruns,
            "cut": cut,
        }.items():
            if wrong.any():
                found.setdefault(kind, (run, int(wrong.argmax())))
    if "either" in found:
        ignored = tuple(flag for flag in ("terminated", "truncated") if flag in found)
        places = (found[flag] for flag in ignored or ["either"])
        run, place = min(places, key=lambda at: (at[0].probe, at[1]))
        fact = f"{run} {boundary_fact(run.steps, place)}"
        yield Fault([fact], [mistakes.IGNORES[ignored]], run.spot("stayed", place))
    if "cut" in found:
        run, place = found["cut"]
        fact = f"{run} {boundary_fact(run.steps, place)}"
        yield Fault([fact], [mistakes.cut_short(cut_at | {longest})], run.spot("left", place))


def _episodes(runs: list[Run]) -> Iterator[Fault]:
    played = [run for run in runs if run.episodes]
    for run in played:
        if run.episodes != run.setup.episodes and (run.too_many_episodes or not run.crashed):
            count = f"more than {run.episodes - 1}" if run.crashed else run.episodes
            fact = f"{run} expected {run.setup.episodes} episodes, yours {count}"
            once = all(each.episodes == 1 for each in played)
            name = mistakes.ONE_EPISODE if once else mistakes.EPISODE_COUNT
            yield Fault([fact], [name], run.spot("nothing"))
            break
    for run in played:
        starts = sorted(set(run.steps.state[run.steps.t == 0].tolist()))
        varied = len(starts) >= FEWEST_STARTS or run.setup.world.starts_in_turn
        if not varied and run.episodes >= run.setup.episodes - 1:
            fact = (
                f"{run} expected varied starts, but all {run.episodes} episodes began in {starts}"
            )
            names = [mistakes.SAME_SEED] if run.record.same_seed else []
            yield Fault([fact], names, run.spot("reset", np.flatnonzero(run.steps.last)[0]))
            break

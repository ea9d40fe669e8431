"""Finds the first thing that a loop did wrong on the probes, and names it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from checker import chance, crashes, wording
from checker.audit.evidence import Evidence, first_steps, totals_match
from checker.audit.mistakes import MISTAKES, Symptom
from checker.audit.replay import differ
from checker.audit.run import Run
from checker.audit.steps import boundary_fault
from checker.cases import Case, changes
from checker.key import Key, Tally
from checker.rubric import LOOPS
from checker.verdict import PASSED, Name, Verdict, failed, only

FEWEST_STARTS = 3
OBSERVED_STEPS = 60  # of each run, for working out an unlisted mistake


class Finding(NamedTuple):
    symptom: Symptom
    facts: list[str]
    case: Case | None = None  # the wrong step, as a case for the helper


def judge_steps(loop: str, evidence: Evidence, key: Key) -> Verdict:
    runs = evidence.runs
    if finding := next(_unplayable(runs), None):
        return failed(*finding.facts, name=_look_up(finding.symptom, evidence))
    for run in runs:
        # A wrong return value is the totals check's to report.
        if run.failure and run.failure.kind != "result":
            name = _out_of_range(evidence, key)
            return crashes.verdict_for(loop, run.failure, str(run), name)
    for find in (_wrong_episodes, _wrong_updates, _wrong_actions):
        if finding := next(find(evidence), None):
            verdict = failed(*finding.facts, name=_explain(loop, finding, evidence, key))
            helper = LOOPS[loop] if finding.symptom == "table" else "epsilon_greedy"
            return verdict._replace(suspect=(helper, finding.case) if finding.case else None)
    return PASSED


def judge_totals(loop: str, evidence: Evidence, key: Key) -> Verdict:
    """Totals are judged on the episodes that were played, whatever else went wrong in them."""
    for run in evidence.runs:
        if run.failure and run.failure.kind == "result" and run.episodes:
            advice = Name(None, "Return just the totals: one number for each episode.")
            return crashes.verdict_for(loop, run.failure, name=advice)
    finished = [run for run in evidence.runs if run.episodes and not run.failure]
    if not finished:
        return judge_steps(loop, evidence, key)
    for run in finished:
        expected = run.totals(run.steps.reward)
        if not totals_match(run, expected):
            if run.episodes != run.lesson.episodes:
                return judge_steps(loop, evidence, key)
            name = _look_up("totals", evidence._replace(runs=finished))
            return failed(str(run), _totals_fact(run), name=name)
    return PASSED


def _totals_fact(run: Run) -> str:
    expected, actual = run.totals(run.steps.reward), np.array(run.record.totals)
    if len(actual) != len(expected):
        return f"expected {len(expected)} totals, one for each episode played, yours {len(actual)}"
    k = differ(expected, actual).argmax()
    rewards = wording.sequence(run.steps.reward[run.steps.episode == k])
    wanted, got = wording.number(expected[k], 10), wording.number(actual[k], 10)
    return f"episode {k} had rewards {rewards}\nexpected a total of {wanted}, yours {got}"


def _unplayable(runs: list[Run]) -> Iterator[Finding]:
    """Faults that explain a crash or a stop better than its traceback does."""
    for run in runs:
        failure = run.failure
        crashed = failure is not None and failure.kind != "result"
        if (
            failure
            and crashed
            and (failure.kind not in ("error", "stopped") or crashes.name_of(failure))
        ):
            return
        if not run.episodes and (run.record.other_env or not crashed):
            yield Finding(
                "no steps", [str(run), "Your loop never called step on that environment."]
            )
        # A crash leaves its episode unfinished, which is no fault of its own.
        finished = run.steps._replace(last=run.steps.last.copy())
        if crashed:
            finished.last[-1:] = (finished.terminated | finished.truncated)[-1:]
        if fault := boundary_fault(finished):
            yield Finding("boundaries", [str(run), fault])
        if crashed and run.episodes > run.lesson.episodes + 1:
            yield _episode_count(run, "more than ")


def _episode_count(run: Run, prefix: str = "") -> Finding:
    played = f"{prefix}{run.episodes - bool(prefix)}"
    return Finding(
        "episodes", [str(run), f"expected {run.lesson.episodes} episodes, yours {played}"]
    )


def _wrong_episodes(evidence: Evidence) -> Iterator[Finding]:
    for run in evidence.runs:
        if run.episodes != run.lesson.episodes:
            yield _episode_count(run)
        starts = sorted(set(run.steps.state[run.steps.t == 0].tolist()))
        if len(starts) < FEWEST_STARTS:
            fact = f"expected varied starts, but all {run.episodes} episodes began in {starts}"
            yield Finding("starts", [str(run), fact])


def _wrong_updates(evidence: Evidence) -> Iterator[Finding]:
    for run in evidence.runs:
        name = run.update.params[0]
        if differ(run.given, run.tables[0]).any():
            case = Case(**{name: run.lesson.table if name == "v" else run.given.tolist()})  # type: ignore[arg-type]
            moved = changes(name, run.given, run.tables[0].ravel().tolist())
            fact = "The table had changed before the first step."
            yield Finding("first table", [str(run), fact, wording.comparison(case, {}, moved)])
        wrong = run.wrong_updates(run.steps, run.update)
        if wrong.size:
            yield _wrong_update(run, int(wrong[0]))


def _wrong_update(run: Run, i: int) -> Finding:
    steps = run.steps
    ending = " (truncated)" if steps.truncated[i] and not steps.terminated[i] else ""
    where = f"{run} episode {steps.episode[i]}, step {steps.t[i]}{ending}"
    if not steps.updates[i]:
        moved = changes("q", run.tables[i], run.tables[i + 1].ravel().tolist())
        case = Case(q=run.tables[i].tolist())
        return Finding("table", [f"{where}, before its end", wording.comparison(case, {}, moved)])
    case, expected, actual = next(seen for place, seen in run.observations() if place == i)
    function = "sarsa_update" if "next_action" in run.update.params else ""
    facts = [
        where,
        wording.inputs(function, case),
        wording.comparison(case, expected, actual or {}),
    ]
    return Finding("table", facts, case)


def _wrong_actions(evidence: Evidence) -> Iterator[Finding]:
    if evidence.probs is None:
        for run in evidence.runs:
            yield from _off_policy(run)
        return
    tallies = evidence.tallies()
    implied = chance.implied_epsilons(tallies)
    behaved = "Over all runs, epsilon " + ", ".join(
        f"{given:g} behaved like {value:.2f}" for given, value in implied.items()
    )
    for run in evidence.runs:
        steps = run.steps
        for i in run.strays(run.choices()):
            row = run.tables[i, steps.state[i]]
            facts = [
                f"{run} episode {steps.episode[i]}, step {steps.t[i]}",
                f"state {steps.state[i]} had values {wording.sequence(row)}, and epsilon was 0",
                f"expected action {row.argmax()}, yours {steps.action[i]}",
            ]
            # Rounded, so that a right helper is not caught out by a near tie.
            case = Case(q_values=row.round(2).tolist())
            yield Finding("actions", [*facts, f"{behaved}." if implied else ""], case)
    # SARSA chooses each episode's first action in a line of its own, so that is tested apart.
    for some, steps_meant in ((tallies, "steps"), (evidence.tallies(first_steps), "first steps")):
        worst = chance.worst_rate(some, (p or {"0": 0.0} for p in evidence.probabilities(some)))
        if worst and worst.surprise > chance.IMPOSSIBLE:
            n_actions, epsilon = len(worst.tally.case.q_values), worst.tally.case.epsilon
            where = f"With {n_actions} actions, on {steps_meant} with epsilon {epsilon:g}:"
            aside = "" if worst.action is None else ", counting steps where it was not the best"
            yield Finding("actions", [where, f"{worst}{aside}", f"{behaved}."])


def _off_policy(run: Run) -> Iterator[Finding]:
    steps, policy = run.steps, run.lesson.policy
    for i in run.strays(run.choices()):
        state = steps.state[i]
        where = f"{run} episode {steps.episode[i]}, step {steps.t[i]}, in state {state}"
        fact = f"expected one of the policy's actions {policy[state]}, yours {steps.action[i]}"
        yield Finding("actions", [where, fact])
    for state, options in enumerate(policy):
        taken = steps.action[steps.state == state]
        hits = int((taken == options[0]).sum())
        if chance.surprise(hits, len(taken), 1 / len(options)) > chance.IMPOSSIBLE:
            where = f"{run} in state {state}, the policy picks evenly from {options}"
            yield Finding(
                "actions", [where, f"yours took {options[0]} {hits} of {len(taken)} times"]
            )


def _listed(symptom: Symptom, evidence: Evidence, loose: bool = False) -> list[Name]:
    return [
        mistake.name
        for mistake in MISTAKES
        if symptom in mistake.symptoms and mistake.loose == loose and mistake.explains(evidence)
    ]


def _look_up(symptom: Symptom, evidence: Evidence) -> Name | None:
    return only(_listed(symptom, evidence))


def _explain(loop: str, finding: Finding, evidence: Evidence, key: Key) -> Name | None:
    """Try the loop's own mistakes, then those of a helper written inline, then the numbers."""
    if names := _listed(finding.symptom, evidence):
        return only(names)
    name = None
    if finding.symptom == "actions" and evidence.probs:
        name = _wrong_selection(evidence, evidence.tallies(), key)
    elif (
        finding.symptom == "table"
        and finding.case
        and any(run.moved().any() for run in evidence.runs)
    ):
        name = _wrong_rule(LOOPS[loop], evidence, key)
        name = name and name._replace(hint=name.hint.format_map(wording.facts(finding.case)))
    return name or only(_listed(finding.symptom, evidence, loose=True))


def _wrong_rule(function: str, evidence: Evidence, key: Key) -> Name | None:
    if names := [
        name for name, rule in key.wrong_rules(function) if evidence.table_fits(rule=rule)
    ]:
        return only(names)
    seen = [
        observation
        for run in evidence.runs
        for _, (_, observation) in zip(range(OBSERVED_STEPS), run.observations(), strict=False)
        # Where the next action is unknown, so is the right number.
        if observation.case.next_action >= 0 or observation.case.terminated
    ]
    name = key.explain_values(function, seen)
    return name if name and name.id else None  # a bare hint speaks of another step


def _wrong_selection(evidence: Evidence, tallies: list[Tally], key: Key) -> Name | None:
    names = [
        name
        for name, rule in key.wrong_rules("epsilon_greedy")
        if chance.plausible(tallies, evidence.probabilities(tallies, rule))
    ]
    return only(names) if names else key.explain_choices(tallies)


def _out_of_range(evidence: Evidence, key: Key) -> Name | None:
    """The mistake behind an action that the environment does not have."""
    illegal = [
        Tally(Case(q_values=list(map(float, range(run.lesson.shape[1]))), epsilon=0.5), {action: 1})
        for run in evidence.runs
        if evidence.probs and (action := run.record.illegal_action) is not None
    ]
    return _wrong_selection(evidence, evidence.tallies() + illegal, key) if illegal else None

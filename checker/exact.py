"""Judges a function's values, case by case."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from checker import patterns, wording
from checker.cases import Answer, Case, Outcome, Rule, arguments, differences, finite, same
from checker.messages import Failure
from checker.paper import Question
from checker.parts import Function
from checker.slips import Formula, Observation, Slips, Terms, search, without
from checker.verdict import PASSED, Fault, Name, Spot, Verdict, verdict_on

if TYPE_CHECKING:
    from checker.exam import Attempt

REPEATS = 20  # of one case, to see whether its answer varies

Explanation = tuple[int, list[Name]]  # which case to show, and the mistakes that it shows


def judge(attempt: Attempt) -> Verdict:
    function, question = attempt.function, attempt.question
    answers = attempt.answers(question.cases)
    seen = observe(function, question, answers, attempt.rule)
    scored = [i for i, case in enumerate(question.cases) if attempt.check.covers(case)]
    shown = next((i for i in scored if not seen[i].right), None)
    if shown is None:
        return PASSED
    can_explain = attempt.final and len(answers) == len(seen)
    explained = (_explain(attempt, seen, scored) if can_explain else []) or [(shown, [])]

    shown, names = explained[0]
    if seen[shown].actual is None:
        # The answers end early where the code had to be stopped.
        shown = min(shown, len(answers) - 1)
        failure, case = answers[shown], question.cases[shown]
        assert isinstance(failure, Failure)
        return attempt.crashed(failure, function.describe(case), names, Spot("crashed", case))
    return verdict_on(_fault(function, seen[shown], names) for shown, names in explained)


def _fault(function: Function, seen: Observation, names: list[Name]) -> Fault:
    case, expected, actual = seen.case, seen.expected, seen.actual or {}
    key = min(differences(expected, actual), key=str.isdigit)  # a changed table comes first
    spot = Spot("computed", case) if key.isdigit() else Spot("wrote", case, entry=key)
    if actual and not key.isdigit() and patterns.within(actual, expected):
        spot = spot._replace(event="skipped")
    facts = [function.describe(case), wording.comparison(case, expected, actual)]
    return Fault(facts, names, spot)


def observe(
    function: Function,
    question: Question,
    answers: Sequence[Answer | Failure],
    rules: Callable[[str], Rule],
) -> list[Observation]:
    seen = []
    for place, case in enumerate(question.cases):
        answer = answers[min(place, len(answers) - 1)]
        actual = function.outcome(case, answer) if isinstance(answer, Answer) else None
        seen.append(observation(function, question, place, actual, rules))
        if isinstance(answer, Failure) and answer.kind != "error":  # nothing excuses a hang
            seen[-1] = Observation(case, question.expected[place], None)
    return seen


def observation(
    function: Function,
    question: Question,
    place: int,
    actual: Outcome | None,
    rules: Callable[[str], Rule],
) -> Observation:
    case, expected = question.cases[place], question.expected[place]
    if function.excuses(case) and finite(actual) is None:
        return Observation(case, expected, expected, free=True)
    allow = function.allow
    allowed = allow(case, expected, finite(actual) or expected, rules) if allow else None
    if question.also_right and not same(expected, actual):
        allowed = next((each for each in question.also_right[place] if same(each, actual)), allowed)
    free = allowed is not None  # it is empty if the right answer is to change nothing
    return Observation(case, expected if allowed is None else allowed, actual, free)


def fingerprint(outcomes: Sequence[Outcome | None]) -> float:
    """One number that tells lists of outcomes apart, and that rounding hardly moves."""
    return sum(
        (1 + zlib.crc32(f"{place} {key}".encode()) / 2**32) * (math.asinh(value) + 20)
        for place, outcome in enumerate(outcomes)
        for key, value in ({"crash": 0.0} if outcome is None else outcome).items()
    )


def illustrate(
    function: Function,
    formula: Formula,
    slips: Slips,
    seen: Sequence[Observation],
    scored: list[int],
) -> list[Explanation]:
    """A wrong case in which all the slips matter, or else one for each, with hints that fit it."""

    def outcome(i: int, some: Slips) -> Outcome | None:
        return function.try_rule(formula.rule(function.takes, some), seen[i].case)

    def fits(i: int, some: Slips) -> bool:
        return same(outcome(i, some), finite(seen[i].actual))

    @cache
    def matters(i: int) -> list[int]:
        return [k for k, slip in enumerate(slips) if not fits(i, without(slips, slip))]

    def explanation(i: int, which: list[int]) -> Explanation:
        terms = Terms(formula.terms, arguments(function.takes, seen[i].case))
        return i, [slips[k].name(terms) for k in which if slips[k].id]

    wrong = [i for i in scored if not seen[i].right and not seen[i].free]
    if not wrong:
        return []
    shown = next((i for i in wrong if len(matters(i)) == len(slips)), wrong[0])
    # A slip that matters only in this check's cases is its own. The others are told elsewhere.
    elsewhere = next((i for i in range(len(seen)) if i not in scored), None)
    shared = [] if elsewhere is None else matters(elsewhere)
    own = [k for k, slip in enumerate(slips) if slip.id and k not in shared]
    # Mending a root cause makes the case right, so the other slips only act through it.
    right = seen[shown].expected
    roots = [k for k in matters(shown) if same(outcome(shown, without(slips, slips[k])), right)]
    if roots and elsewhere is not None and not fits(elsewhere, slips):
        return [explanation(shown, roots)]  # the others' hints would be false of other cases
    told = [*roots, *(k for k in own if k in matters(shown) and k not in roots)]
    explained = [explanation(shown, told or matters(shown))]
    for k in (k for k in own if k not in matters(shown)):
        showing = [i for i in wrong if k in matters(i) and seen[i].actual is not None]
        explained += [explanation(i, [k]) for i in showing[:1]]
    return explained


def _explain(attempt: Attempt, seen: list[Observation], scored: list[int]) -> list[Explanation]:
    function, question = attempt.function, attempt.question
    first = next(i for i in scored if not seen[i].right)
    again = observe(function, question, attempt.answers(question.cases, again=True), attempt.rule)
    if any(a.right != b.right and not a.free for a, b in zip(seen, again, strict=True)):
        return [(first, [patterns.REMEMBERS])]

    own = [seen[i] for i in scored]
    if name := patterns.constant(own):
        return [(first, [name])]
    formula = attempt.formula(function.name)
    if formula is None:
        ours = fingerprint([finite(each.actual) for each in own if not each.free])
        for each in question.lookalikes.get(attempt.check.aspect, []):
            if math.isclose(each.fingerprint, ours, abs_tol=1e-8, rel_tol=0):
                return [(each.shown, each.names)]
        name = patterns.common(own)
    else:
        wrong = [each for each in own if not each.right and not each.free]
        # If all of this check's cases crash, any slip that crashes on them would fit the rest.
        widest = seen if any(each.actual is not None for each in own) else own
        found = _search(function, formula, widest, 1) or _search(function, formula, own, 1)
        if not found and (found := _search(function, formula, own)):
            # Slips that also fit the other checks' cases are nearer to the cause.
            found = _search(function, formula, widest, len(found)) or found
        if found and (explained := illustrate(function, formula, found, seen, scored)):
            return explained
        if unread := _unread(attempt, formula, wrong):
            return [(seen.index(wrong[0]), unread)]
        name = patterns.rounded(own) or formula.sign(own)
        if name is None and len(wrong) >= patterns.FEWEST_CASES and wrong[0] is seen[first]:
            name = slip_on_some(function, formula, wrong)
        name = patterns.with_condition(name or patterns.common(own), formula, function.takes, own)
    names = [name] if name else []
    return [(first, names + [patterns.VARIES] * _varies(attempt, seen[first]))]


def _varies(attempt: Attempt, seen: Observation) -> bool:
    """Whether a case with one right answer gets several."""
    if seen.free or finite(seen.actual) is None:
        return False
    answers = (each for each in attempt.answers([seen.case] * REPEATS) if isinstance(each, Answer))
    return not all(same(attempt.function.outcome(seen.case, a), seen.actual) for a in answers)


def _unread(attempt: Attempt, formula: Formula, wrong: list[Observation]) -> list[Name]:
    function, names = attempt.function, []
    for slip in formula.unread:
        terms = [Terms(formula.terms, arguments(function.takes, each.case)) for each in wrong]
        twins = [
            each.case | {name: change(s) for name, change in slip.changes.items()}
            for each, s in zip(wrong, terms, strict=True)
        ]
        if len(wrong) < patterns.FEWEST_CASES or any(
            twin == each.case for twin, each in zip(twins, wrong, strict=True)
        ):
            continue
        answers = attempt.answers(twins)
        alike = [
            isinstance(answer, Answer)
            and each.actual
            and same(function.outcome(each.case, answer), each.actual)
            for each, answer in zip(wrong, answers, strict=False)
        ]
        if sum(map(bool, alike)) > 0.9 * len(alike) and alike[0]:
            names.append(slip.name(terms[0]))
    return names


def slip_on_some(function: Function, formula: Formula, wrong: list[Observation]) -> Name | None:
    """A slip that fits all the wrong cases, though the code is right in others."""
    if not finite(wrong[0].actual):
        return None
    terms = Terms(formula.terms, arguments(function.takes, wrong[0].case))
    return next((s.name(terms) for s in _search(function, formula, wrong, 1) if s.id), None)


def _search(function: Function, formula: Formula, seen: list[Observation], most: int = 3) -> Slips:
    # Most slips are ruled out by the first wrong case, so the wrong ones go first.
    telling: list[tuple[Case, Outcome | None]] = [
        (each.case, finite(each.actual))
        for each in sorted(seen, key=lambda each: each.right)
        if not each.free
    ]
    if all(each.right or each.free for each in seen) or all(got is None for _, got in telling):
        return []

    def fits(slips: Slips) -> bool:
        rule = formula.rule(function.takes, slips)
        return all(same(function.try_rule(rule, case), got) for case, got in telling)

    return search(
        [slip for slip in (*formula.slips, *formula.variants) if not slip.only_in_loops], fits, most
    )

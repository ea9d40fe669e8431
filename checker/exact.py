"""Judges a function's values, case by case."""

from collections.abc import Callable, Sequence

from checker import crashes, wording
from checker.cases import TOLERANCE, Answer, Case, Outcome, close, finite, outcome_of, same
from checker.key import Key, Observation
from checker.messages import Failure
from checker.paper import Lookalike, Question
from checker.rubric import aspect_of
from checker.verdict import PASSED, Name, Verdict, failed, only


def judge(
    function: str, aspect: str, question: Question, answers: Sequence[Answer | Failure], key: Key
) -> Verdict:
    seen = [
        Observation(case, _expected_given(case, expected, actual), actual)
        for case, expected, actual in zip(
            question.cases, question.expected, _outcomes(question, answers), strict=True
        )
    ]
    scored = [i for i, case in enumerate(question.cases) if aspect_of(function, case) == aspect]
    first = next((i for i in scored if not seen[i].right), None)
    if first is None:
        return PASSED

    case, expected, actual = seen[first]
    name = None
    if len(answers) == len(seen):

        def fits(lookalike: Lookalike, i: int) -> bool:
            # How a known mistake breaks ties says nothing about how the student's code does.
            return has_tie(question.cases[i]) or same(lookalike.outcomes[i], seen[i].finite)

        name = _look_up(question, aspect, scored, fits)
        name = name or key.explain_values(function, [seen[i] for i in scored])
    given = wording.inputs(function, case)
    if actual is None:
        failure = answers[min(first, len(answers) - 1)]
        assert isinstance(failure, Failure)
        shown = question.cases[min(first, len(answers) - 1)]
        return crashes.verdict_for(function, failure, wording.inputs(function, shown), name)
    name = name and name._replace(hint=name.hint.format_map(wording.facts(case)))
    return failed(given, wording.comparison(case, expected, actual), name=name)


def has_tie(case: Case) -> bool:
    return bool(case.q_values) and case.q_values.count(max(case.q_values)) > 1


def _outcomes(question: Question, answers: Sequence[Answer | Failure]) -> list[Outcome | None]:
    outcomes = [
        outcome_of(case, answer) if isinstance(answer, Answer) else None
        for case, answer in zip(question.cases, answers, strict=False)
    ]
    return outcomes + [None] * (len(question.cases) - len(outcomes))


def _expected_given(case: Case, expected: Outcome, actual: Outcome | None) -> Outcome:
    """Where best actions are tied, any split among them is right: then expect the student's."""
    if (
        not has_tie(case)
        or actual is None
        or actual.keys() != expected.keys()
        or not finite(actual)
    ):
        return expected
    tied = [str(a) for a, value in enumerate(case.q_values) if value == max(case.q_values)]
    floor = min(expected.values())
    if close(sum(actual[a] for a in tied), sum(expected[a] for a in tied)) and all(
        actual[a] >= floor - TOLERANCE for a in tied
    ):
        return expected | {a: actual[a] for a in tied}
    return expected


def _look_up(
    question: Question, aspect: str, scored: list[int], fits: Callable[[Lookalike, int], bool]
) -> Name | None:
    """The mistake that explains all of the function's cases, or else all of this check's."""
    partly = [
        lookalike
        for lookalike in question.lookalikes
        if lookalike.aspect in (None, aspect) and all(fits(lookalike, i) for i in scored)
    ]
    wholly = [
        lookalike
        for lookalike in partly
        if lookalike.aspect is None and all(fits(lookalike, i) for i in range(len(question.cases)))
    ]
    return only(lookalike.name for lookalike in wholly or partly)

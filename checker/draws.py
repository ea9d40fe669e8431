"""Judges epsilon_greedy by the distribution of its draws."""

from collections import Counter
from collections.abc import Callable

from checker import chance, crashes, wording
from checker.cases import Case, Outcome
from checker.exact import has_tie
from checker.key import Key, Tally
from checker.messages import Failure
from checker.paper import Lookalike, Question
from checker.verdict import PASSED, Verdict, failed, only

FUNCTION = "epsilon_greedy"
BATCHES = (600, 3000, 12_000)  # each later batch is drawn only while the verdict is in doubt
NO_ACTION = -1

Draw = Callable[[Case, int], dict[int, int] | Failure]


def judge(question: Question, draw: Draw, key: Key) -> Verdict:
    results: list[chance.Rate | Failure] = []
    for case, expected in zip(question.cases, question.expected, strict=True):
        result = _sample(case, expected, draw)
        if isinstance(result, Failure) and result.kind not in ("error", "result"):
            return crashes.verdict_for(FUNCTION, result, wording.inputs(FUNCTION, case))
        results.append(result)
    wrong = [
        (case, result)
        for case, result in zip(question.cases, results, strict=True)
        if isinstance(result, Failure) or result.surprise > chance.IMPOSSIBLE
    ]
    if not wrong:
        return PASSED

    tallies = [
        Tally(case, {NO_ACTION: 1}) if isinstance(result, Failure) else result.tally
        for case, result in zip(question.cases, results, strict=True)
    ]
    name = None
    if not all(has_tie(case) for case, _ in wrong):
        name = only(each.name for each in question.lookalikes if _fits(each, question, results))
    if question.lookalikes:  # one case alone is too little to go on
        name = name or key.explain_choices(tallies)
    # A crash with a known cause makes the clearest example.
    case, result = min(
        wrong, key=lambda pair: not (isinstance(pair[1], Failure) and crashes.name_of(pair[1]))
    )
    given = wording.inputs(FUNCTION, case)
    if isinstance(result, Failure):
        return crashes.verdict_for(FUNCTION, result, given, name)
    return failed(given, str(result), name=name)


def _sample(case: Case, expected: Outcome, draw: Draw) -> chance.Rate | Failure:
    counts: Counter[int] = Counter()
    for size in BATCHES:
        drawn = draw(case, size)
        if isinstance(drawn, Failure):
            return drawn
        counts.update(drawn)
        worst = chance.worst_rate([Tally(case, counts)], [expected])
        if not (worst and 0 < worst.surprise <= chance.IMPOSSIBLE):
            break
    assert worst
    return worst


def _fits(lookalike: Lookalike, question: Question, results: list[chance.Rate | Failure]) -> bool:
    return all(
        outcome is None
        if isinstance(result, Failure)
        else chance.plausible([result.tally], [outcome])
        for case, outcome, result in zip(question.cases, lookalike.outcomes, results, strict=True)
        if not has_tie(case)
    )

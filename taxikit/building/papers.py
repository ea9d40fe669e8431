"""Sets a paper: the cases, with what the solution and each known mistake give on them."""

from typing import Literal

from autograder.diagnosis.mistakes import MISTAKES, PAST_TERMINAL
from autograder.diagnosis.rules import SIGNATURES, TD, ignoring_termination
from checker import wording
from checker.cases import Case, Outcome, Rule, same, try_rule
from checker.paper import Lookalike, Paper, Question, derive
from checker.rubric import LOOPS, aspect_of, rule_for
from solution import agents
from taxikit import KitError
from taxikit.building import cases, lessons
from taxikit.config import Assignment

Audience = Literal["local", "hidden"]


def paper_seed(assignment: Assignment, audience: Audience) -> int:
    return derive(assignment.seed, audience)


def set_paper(assignment: Assignment, audience: Audience) -> Paper:
    seed = paper_seed(assignment, audience)
    return Paper(
        seed,
        assignment.settings,
        SIGNATURES,
        {function: _question(function, asked) for function, asked in cases.generate(seed).items()},
        {loop: lessons.generate(loop, derive(seed, loop, "lessons")) for loop in LOOPS},
    )


def _question(function: str, asked: list[Case]) -> Question:
    judged_as = rule_for(function)

    def outcomes(rule: Rule, only: str | None = None) -> list[Outcome | None]:
        return [
            try_rule(judged_as, rule, SIGNATURES[judged_as], case)
            if only in (None, aspect_of(function, case))
            else None
            for case in asked
        ]

    expected = [outcome for outcome in outcomes(getattr(agents, judged_as)) if outcome is not None]
    if len(expected) < len(asked):
        raise KitError(f"{judged_as} in solution/agents.py crashes on a test case. Fix it.")
    lookalikes = []
    for mistake in MISTAKES:
        for rule in (rule for owner, rule in mistake.rules if owner == function):
            wrong = outcomes(rule)
            if all(map(same, wrong, expected)) or not any(o is not None for o in wrong):
                raise KitError(
                    f"A rule of the mistake {mistake.id} is right on every {function} case, or "
                    "crashes on every one. Fix the rule, or add a case in building/cases.py."
                )
            try:
                mistake.hint.format_map(wording.facts(asked[0]))
            except (KeyError, ValueError) as error:
                raise KitError(f"The hint of {mistake.id} has bad braces: {error}") from None
            lookalikes.append(Lookalike(mistake.name, wrong))
            if function in TD:
                # The commonest mistake often comes on top of another.
                both = outcomes(ignoring_termination(function, rule), "terminal")
                if not all(same(a, b) for a, b in zip(both, wrong, strict=True) if a is not None):
                    lookalikes.append(Lookalike(PAST_TERMINAL.name, both, "terminal"))
    return Question(asked, expected, lookalikes)

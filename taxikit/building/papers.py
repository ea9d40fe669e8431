"""Sets a paper: the cases and probes, with what the solution and known mistakes give."""

from random import Random
from typing import Literal

import msgspec

from autograder.key import SolutionKey
from checker import exact
from checker.cases import same
from checker.paper import Lookalike, Paper, Question, derive
from checker.parts import Function, Loop
from checker.slips import RARE, Formula
from solution import assembly
from taxikit import KitError, catalogue
from taxikit.building import bundles, cases
from taxikit.config import Assignment

Audience = Literal["local", "hidden"]


def paper_seed(assignment: Assignment, audience: Audience) -> int:
    return derive(assignment.seed, audience)


def set_paper(assignment: Assignment, audience: Audience) -> Paper:
    seed, settings = paper_seed(assignment, audience), assignment.settings
    paper = msgspec.structs.replace(
        assignment.paper, seed=seed, stamp=_stamp(assignment), questions={}, probes={}
    )
    key = SolutionKey(paper, assembly.rules(paper))
    for part in paper.parts:
        module = catalogue.private(part.id, "cases")
        if (part.folder / "mistakes.py").exists():
            catalogue.private(part.id, "mistakes")
        for function in part.functions:
            name = function.name
            if isinstance(function, Loop):
                paper.probes[name] = module.PROBES(function, Random(derive(seed, name, "probes")))
                for setup in paper.probes[name]:
                    setup.rules = settings.rules
            elif name in module.CASES:
                paper.questions[name] = _question(
                    function, module.CASES[name], derive(seed, name), key
                )
                if audience == "local" and settings.hints and (formula := key.formula(name)):
                    _add_lookalikes(function, formula, paper.questions[name], key)
    return paper


def _stamp(assignment: Assignment) -> str:
    """It changes with the seed, the settings and the code that students test with."""
    code = sorted(bundles.shared_files(assignment.paper).items())
    return f"{derive(assignment.seed, msgspec.json.encode(assignment.settings), code):015x}"[-6:]


def _question(function: Function, plan: cases.Plan, seed: int, key: SolutionKey) -> Question:
    formula, right = key.formula(function.name), key.rules[function.name]
    asked = cases.choose(function, plan, seed, formula)
    if function.returns == "action":
        return Question(asked, [{} for _ in asked])
    expected = [
        outcome for case in asked if (outcome := function.try_rule(right, case)) is not None
    ]
    if len(expected) < len(asked):
        raise KitError(f"The model answer's {function.name} crashes on a test case. Correct it.")
    if formula is None:
        return Question(asked, expected)
    unchanged = formula.rule(function.takes)
    if not all(
        same(function.try_rule(unchanged, c), e) for c, e in zip(asked, expected, strict=True)
    ):
        raise KitError(
            f"The formula of {function.name} in mistakes.py differs from its model answer."
        )
    return Question(
        asked,
        expected,
        [formula.also_right(function, case) for case in asked] if formula.variants else [],
    )


def _add_lookalikes(
    function: Function, formula: Formula, question: Question, key: SolutionKey
) -> None:
    """What each likely slip gives, so that the local tests can name it with no rule in hand."""
    likely = [slip for slip in formula.slips if slip.rank < RARE and not slip.only_in_loops]
    known: dict[str, dict[float, Lookalike]] = {check.aspect: {} for check in function.checks}
    for slips in ([slip] for slip in sorted(likely, key=lambda slip: slip.rank)):
        rule = formula.rule(function.takes, slips)
        outcomes = [function.try_rule(rule, case) for case in question.cases]
        seen = [
            exact.observation(function, question, place, actual, key.rules.__getitem__)
            for place, actual in enumerate(outcomes)
        ]
        for check in function.checks:
            scored = [i for i, case in enumerate(question.cases) if check.covers(case)]
            shown = [seen[i].actual for i in scored if not seen[i].free]
            if any(outcome is not None for outcome in shown):
                mark = exact.fingerprint(shown)
                if round(mark, 6) not in known[check.aspect] and (
                    explained := exact.illustrate(function, formula, slips, seen, scored)
                ):
                    known[check.aspect][round(mark, 6)] = Lookalike(mark, *explained[0])
    question.lookalikes = {aspect: list(each.values()) for aspect, each in known.items()}

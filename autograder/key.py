"""Gradescope's answer key: the solution, and each part's formulas."""

from collections.abc import Mapping
from functools import cached_property
from importlib import import_module

import numpy as np

from checker.cases import Answer, Rule, arguments
from checker.key import Key
from checker.messages import Failure, HelperCall, Response
from checker.paper import Paper
from checker.slips import Formula

BATCH = 100  # of drawn actions, so that a stand-in seldom has to ask


class SolutionKey(Key):
    borrowed = False

    def __init__(self, paper: Paper, solution: Mapping[str, Rule]) -> None:
        super().__init__(solution)
        self._paper = paper

    def stand_in(self, request: HelperCall, seed: list[int]) -> Response:
        function, rule = self._paper.functions[request.function], self.rules[request.function]
        try:
            if function.returns == "action":
                rng = np.random.default_rng(seed)
                given = arguments(function.takes, request.case, rng).values()
                return Answer([rule(*given) for _ in range(BATCH)], {})
            with np.errstate(all="ignore"):
                return function.call(rule, request.case)
        except Exception as error:  # the arguments are the student's, so the fault is too
            return Failure(
                "error", f"{function.name} was given arguments that it cannot use: {error}"[:900]
            )

    def formula(self, function: str) -> Formula | None:
        return self._formulas.get(function)

    @cached_property
    def _formulas(self) -> dict[str, Formula]:
        """Loaded only once something is wrong."""
        formulas: dict[str, Formula] = {}
        for part in reversed(self._paper.parts):
            if (part.folder / "mistakes.py").exists():
                module = import_module(f"parts.{part.id}.mistakes")
                formulas |= module.formulas(self._paper.settings.rules)
        return formulas

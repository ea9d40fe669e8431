"""Gradescope's answer key: the solution, the catalogue and the inference."""

from collections.abc import Sequence

import numpy as np

from autograder.diagnosis import choices, inference
from autograder.diagnosis.mistakes import MISTAKES
from autograder.diagnosis.rules import SIGNATURES
from checker.cases import Answer, Rule, call
from checker.key import Key, Observation, Tally
from checker.messages import Failure, HelperCall, Response
from checker.verdict import Name
from solution import agents


class SolutionKey(Key):
    borrowed = False

    def __init__(self, seed: int) -> None:
        super().__init__(vars(agents))
        self._rng = np.random.default_rng(seed)

    def stand_in(self, request: HelperCall) -> Response:
        function, case = request.function, request.case
        try:
            if function == "epsilon_greedy":
                q_values = case.argument("q_values")
                return Answer([agents.epsilon_greedy(q_values, case.epsilon, self._rng)], {})
            with np.errstate(all="ignore"):
                return call(function, self.rules[function], SIGNATURES[function], case)
        except Exception as error:  # the arguments are the student's, so the fault is too
            return Failure("error", f"{function} was given arguments that it cannot use: {error}")

    def wrong_rules(self, function: str) -> Sequence[tuple[Name, Rule]]:
        return [
            (mistake.name, rule)
            for mistake in MISTAKES
            for owner, rule in mistake.rules
            if owner == function
        ]

    def explain_values(self, function: str, seen: Sequence[Observation]) -> Name | None:
        return inference.explain_values(function, seen)

    def explain_choices(self, tallies: Sequence[Tally]) -> Name | None:
        return choices.explain_choices(tallies)

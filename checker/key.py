"""What the checks need from whoever knows the right answers."""

from collections.abc import Mapping

from checker.cases import Rule
from checker.messages import Failure, HelperCall, Response
from checker.slips import Formula


class Key:
    """The local key: the student's own functions, once they have passed, and nothing else.

    Gradescope's key has the solution and the formulas.
    """

    borrowed = True  # whether a rule must pass its own checks before it is used

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules

    def stand_in(self, request: HelperCall, seed: list[int]) -> Response:
        return Failure("waiting", request.function)

    def formula(self, function: str) -> Formula | None:
        return None

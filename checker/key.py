"""What the checks need from whoever knows the right answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from checker.cases import Case, Outcome, Rule, finite, same
from checker.messages import Failure, HelperCall, Response
from checker.verdict import Name


class Observation(NamedTuple):
    case: Case
    expected: Outcome
    actual: Outcome | None  # None if the call crashed

    @property
    def right(self) -> bool:
        return same(self.expected, self.actual)

    @property
    def finite(self) -> Outcome | None:
        return None if self.actual is None else finite(self.actual)


class Tally(NamedTuple):
    """How often each action was chosen, for one row of values and one epsilon."""

    case: Case
    counts: Mapping[int, int]


class Key:
    """The local key: the student's own functions, once they have passed, and nothing else.

    Gradescope's key extends it with the solution and the catalogue of wrong rules.
    """

    borrowed = True  # whether a rule must pass its own checks before it is used

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules

    def stand_in(self, request: HelperCall) -> Response:
        return Failure("waiting", request.function)

    def wrong_rules(self, function: str) -> Sequence[tuple[Name, Rule]]:
        return []

    def explain_values(self, function: str, seen: Sequence[Observation]) -> Name | None:
        """Work out an unlisted mistake from the numbers."""
        return None

    def explain_choices(self, tallies: Sequence[Tally]) -> Name | None:
        """Work out an unlisted mistake from the actions drawn."""
        return None

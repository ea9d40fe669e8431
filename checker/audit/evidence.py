"""All of a loop's runs together: do they fit a given account of what the loop does?"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from checker import chance
from checker.audit.replay import differ
from checker.audit.run import Choices, Run
from checker.audit.steps import Steps
from checker.cases import Case, Outcome, Rule, try_rule
from checker.key import Tally
from reference_envs.model import Floats

Rewrite = Callable[[Steps], Steps]
Change = Callable[[Choices, Steps], Choices]


def as_played(steps: Steps) -> Steps:
    return steps


def as_promised(choices: Choices, steps: Steps) -> Choices:
    return choices


def first_steps(choices: Choices, steps: Steps) -> Choices:
    return choices._replace(counted=steps.t == 0)


class Evidence(NamedTuple):
    runs: list[Run]
    probs: Rule | None  # a right epsilon_greedy_probs; prediction needs none

    def every(self, holds: Callable[[Run], object]) -> bool:
        return all(holds(run) for run in self.runs)

    def table_fits(self, rewrite: Rewrite = as_played, rule: Rule | None = None) -> bool:
        """Whether the tables are what `rule` gives when it is fed the rewritten steps."""
        try:
            return not any(
                run.wrong_updates(
                    rewrite(run.steps), run.update._replace(rule=rule or run.update.rule)
                ).size
                for run in (self.runs[0].opening, *self.runs)
            )
        except (ArithmeticError, LookupError, TypeError, ValueError):
            return False  # the account would have crashed, and the student's code did not

    def tallies(self, change: Change = as_promised) -> list[Tally]:
        return [
            tally for run in self.runs for tally in run.tallies(change(run.choices(), run.steps))
        ]

    def probabilities(self, tallies: list[Tally], rule: Rule | None = None) -> list[Outcome | None]:
        rule = rule or self.probs
        assert rule
        return [probabilities(rule, tally.case) for tally in tallies]

    def actions_fit(self, change: Change = as_promised) -> bool:
        """Whether the actions are right, had they been chosen as `change` says."""
        if any(run.strays(change(run.choices(), run.steps)).size for run in self.runs):
            return False
        if self.probs is None:
            return True
        tallies = self.tallies(change)
        return chance.plausible(tallies, self.probabilities(tallies))

    def totals_fit(self, totals: Callable[[Run], Floats]) -> bool:
        return self.every(lambda run: totals_match(run, totals(run)))


def probabilities(rule: Rule, case: Case) -> Outcome | None:
    return try_rule("epsilon_greedy_probs", rule, ("q_values", "epsilon"), case)


def totals_match(run: Run, expected: Floats) -> bool:
    actual = np.array(run.record.totals)
    return actual.shape == expected.shape and not differ(expected, actual).any()

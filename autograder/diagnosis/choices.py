"""Explains unlisted mistakes in choosing actions, from how often each one was chosen."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from autograder.diagnosis.accounts import RATES, solve_as
from autograder.diagnosis.mistakes import STARTS_AT_ZERO
from checker import chance
from checker.crashes import HARD_CODED
from checker.exact import has_tie
from checker.key import Observation, Tally
from checker.verdict import Name

LEAST_DIFFERENCE = 0.03  # in a rate, for it to count as another rate
SLIM_LEAD, CLEAR_LEAD = 0.001, 0.5  # of a row's best value over its second best


def explain_choices(tallies: Sequence[Tally]) -> Name | None:
    def fits(rate: Callable[[float], float], some: Sequence[Tally] = tallies) -> bool:
        cases = [replace(case, epsilon=min(max(rate(case.epsilon), 0), 1)) for case, _ in some]
        return chance.plausible(some, [solve_as("epsilon_greedy_probs", case) for case in cases])

    wrong = [tally for tally in tallies if not fits(float, [tally])]
    if name := kind_of_row(tallies, wrong):
        return name
    implied = chance.implied_epsilons(tallies)
    constant = float(np.mean(list(implied.values()) or 0))
    if len(implied) > 1 and fits(lambda _: constant):
        hint = f"You explore at a rate of about {constant:.2f}, whatever epsilon is given."
        return Name("argument-ignored", hint)
    worst = chance.worst_rate(
        tallies, [solve_as("epsilon_greedy_probs", case) or {} for case, _ in tallies]
    )
    if (
        worst
        and (given := worst.tally.case.epsilon) in implied
        and abs(implied[given] - given) > LEAST_DIFFERENCE
        and fits(lambda e: implied.get(e, e))
    ):
        hint = (
            "Your choices are epsilon-greedy, but at another rate: "
            f"given {given:g}, they behave like {implied[given]:.2f}."
        )
        return Name(RATES["epsilon"][0], hint)
    if any(not 0 <= action < len(case.q_values) for case, counts in tallies for action in counts):
        return None
    if all(len(counts) == 1 for _, counts in tallies):
        hint = "Every draw for a row is the same: is nothing random, or each call seeded afresh?"
        return Name("same-draw-every-call", hint)
    if fits(float, [tally for tally in tallies if tally.case.epsilon == 0]):
        hint = "Your greedy choice is right, but exploring does not treat all actions alike."
        return Name("uneven-exploration", hint) if 0 in implied else None
    return None


def kind_of_row(
    seen: Sequence[Observation | Tally], wrong: Sequence[Observation | Tally]
) -> Name | None:
    """A mistake in selection that only one kind of row brings out."""
    if not wrong:
        return None
    if all(has_tie(each.case) for each in wrong):
        hint = (
            "Your code goes wrong only when best actions are tied. Each action still gets its "
            "share of epsilon, and the tied ones split the rest between them."
        )
        return Name("ties-mishandled", hint)
    leads = [np.diff(sorted(each.case.q_values))[-1] for each in wrong]
    if max(leads) < CLEAR_LEAD and any(0 < lead < SLIM_LEAD for lead in leads):
        hint = (
            "Your code goes wrong only when the best values are close, as if it rounded them or "
            "added noise. The highest value is the best, however small its lead."
        )
        return Name("close-values-confused", hint)
    negative = [each for each in seen if max(each.case.q_values) <= 0 and each.case.epsilon < 1]
    if (
        len(wrong) > 1
        and all(each in negative for each in wrong)
        and 2 * len(wrong) > len(negative)
    ):
        return STARTS_AT_ZERO.name
    right_sizes = {len(each.case.q_values) for each in seen} - {len(w.case.q_values) for w in wrong}
    return HARD_CODED if right_sizes in ({4}, {6}) and len(wrong) > len(seen) / 2 else None

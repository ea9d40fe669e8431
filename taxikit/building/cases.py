"""Chooses a function's cases with Hypothesis: seeded ones, and the smallest that show each slip."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random

import hypothesis
from hypothesis import Phase
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample

from checker.cases import Case, Rule, as_case, same
from checker.parts import Function
from checker.slips import COMMON, Formula, Slip
from taxikit import KitError

Cases = st.SearchStrategy[Case]
Plan = Sequence[tuple[int, Cases]]  # how many cases to draw from each strategy
AT_A_TIME = 16  # Hypothesis limits the size of one example

SETTINGS = hypothesis.settings(
    hypothesis.settings.get_profile("default"),
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)


@contextmanager
def tidily() -> Iterator[None]:
    """Hypothesis keeps caches, which would litter the instructor's folder."""
    with tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(Path(home))
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


@tidily()
def choose(function: Function, plan: Plan, seed: int, formula: Formula | None) -> list[Case]:
    """Feedback shows the first case that fails, so the smallest ones come first."""

    def trimmed(case: Case) -> Case:
        return as_case({name: case[name] for name in function.takes if name in case})

    strategies = [strategy.map(trimmed) for count, strategy in plan for _ in range(count)]
    seeded: list[Case] = []
    for first in range(0, len(strategies), AT_A_TIME):
        seeded += _draw(st.tuples(*strategies[first : first + AT_A_TIME]), seed + first)

    small: list[Case] = []
    for slip in formula.slips if formula else ():
        assert formula
        wrong, right = (formula.rule(function.takes, slips) for slips in ([slip], []))
        shows = partial(_differ, function, wrong, right)
        if slip.rank == COMMON and not slip.only_in_loops and not any(map(shows, small)):
            # If no seeded case shows the slip, any strategy may: it needs no case made by hand.
            showing = (each for each, case in zip(strategies, seeded, strict=True) if shows(case))
            small.append(_smallest(next(showing, st.one_of(strategies)), shows, function, slip))
    return sorted(small, key=lambda case: len(repr(case))) + seeded


def _differ(function: Function, wrong: Rule, right: Rule, case: Case) -> bool:
    outcomes = (function.try_rule(rule, case) for rule in (wrong, right))
    return not function.excuses(case) and not same(*outcomes)


def _smallest(cases: Cases, shows: Callable[[Case], bool], function: Function, slip: Slip) -> Case:
    settings = hypothesis.settings(
        SETTINGS, max_examples=1000, phases=[Phase.generate, Phase.shrink]
    )
    try:
        return hypothesis.find(cases, shows, settings=settings, random=Random(0))
    except NoSuchExample:
        raise KitError(
            f"No case of {function.name} tells the slip {slip.id} from right code. Correct the "
            "slip, or add a strategy that can show it to the part's cases.py."
        ) from None


def _draw(strategy: st.SearchStrategy[tuple[Case, ...]], seed: int) -> tuple[Case, ...]:
    examples = []

    # The first example is always the simplest one, whatever the seed. The second is random.
    @hypothesis.seed(seed)
    @hypothesis.settings(SETTINGS, max_examples=2, phases=[Phase.generate])
    @hypothesis.given(strategy)
    def collect(cases: tuple[Case, ...]) -> None:
        examples.append(cases)

    collect()
    return examples[-1]

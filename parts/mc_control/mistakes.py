"""The formulas, and the mistakes that are this part's own. Staff only."""

from collections.abc import Mapping
from typing import Any

from checker.slips import UNCOMMON, Formula, Slip
from parts.common.mistakes_episodes import RETURNS, episode_formula, firsts

BY_PAIR = "A state with another action is another pair."


def _new_on_both_counts(s: Any, join: Any) -> list[int]:
    """The visits that pass a test against separate lists of the states and the actions seen."""
    states, actions, visits = set(), set(), []
    for t, (state, action) in enumerate(s.keys):
        if join((state not in states, action not in actions)):
            states.add(state)
            actions.add(action)
            visits.append(t)
    return visits


def _state_first_seen(s: Any) -> Any:
    states = [state for state, _ in s.keys]
    return lambda t: states.index(states[t])


SEPARATE = (
    "You skip a new pair because its state or its action was seen before, each in another pair. "
    "It is the two together that make a visit."
)
SLIPS = [
    Slip(
        "first-visit-by-state",
        f"You skip a step whose state was seen before, even with a new action. {BY_PAIR}",
        visits=lambda s: firsts([state for state, _ in s.keys]),
    ),
    Slip(
        "first-visit-by-action",
        "You skip a step whose action was seen before, even in a new state. That is another pair.",
        UNCOMMON,
        visits=lambda s: firsts([action for _, action in s.keys]),
    ),
    Slip(
        "visit-keyed-with-reward",
        "A repeated pair learns again if its reward differs. The reward is no part of a visit.",
        UNCOMMON,
        visits=lambda s: firsts([tuple(step) for step in s.episode]),
    ),
    Slip("seen-kept-separately", SEPARATE, UNCOMMON, visits=lambda s: _new_on_both_counts(s, any)),
    Slip("seen-kept-separately", SEPARATE, UNCOMMON, visits=lambda s: _new_on_both_counts(s, all)),
    Slip(
        "seen-kept-separately",
        SEPARATE,
        UNCOMMON,
        visits=lambda s: sorted(
            set.intersection(*(set(firsts(c)) for c in zip(*s.keys, strict=True)))
        ),
    ),
    Slip(
        "return-looked-up-by-state",
        f"Every action in a state gets the return from that state's first visit. {BY_PAIR}",
        source=_state_first_seen,
    ),
]


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    return {
        "discounted_returns": RETURNS,
        "mc_update": episode_formula("q", rules["visits"], SLIPS),
    }

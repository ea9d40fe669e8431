"""Generates the single-step cases with Hypothesis.

Each list starts with small cases in round numbers, since feedback shows the first that fails.
"""

from collections.abc import Sequence
from typing import Any
from unittest import mock

import hypothesis
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from msgspec.structs import replace

from checker.cases import Case
from checker.paper import derive

Pool = Sequence[float]
Plan = list[tuple[int, st.SearchStrategy[Case]]]  # how many cases to draw from each strategy

HALVES = [k / 2 for k in range(-24, 25) if k]
NEGATIVE = [k / 2 for k in range(-48, 0)]
CLOSE = [k / 100 for k in range(1, 50)]
PRECISE = [k * 1234.5678901 / 997 for k in range(-900, 900, 37)]  # to catch rounding and clipping
WHOLE_REWARDS = [-10, -3, -2, -1, 2, 3, 5, 20]
REWARDS = [-4.5, -2.5, -1.5, -0.5, 0.5, 1.5, 3.5]
# Never equal, nor summing to 1, nor 0.5: each would let one mistake pass for another.
ALPHAS = [0.2, 0.3, 0.4]
GAMMAS = [0.75, 0.9, 0.95]
EPSILONS = [0.2, 0.3, 0.4, 0.7, 0.8]
# Distinct pairs that look alike as joined digits, or as state * n + action for n = 4, 6 or 10.
COLLIDING = [(1, 11, -1), (11, 1, 2), (1, 0, -3), (0, 4, 5), (0, 6, -2), (0, 10, 3)]

one_of = st.sampled_from


def values(pool: Pool, size: int) -> st.SearchStrategy[list[float]]:
    return st.lists(one_of(pool), min_size=size, max_size=size, unique=True)


def tables(pool: Pool, states: int, actions: int) -> st.SearchStrategy[list[list[float]]]:
    return values(pool, states * actions).map(
        lambda flat: [flat[s * actions : (s + 1) * actions] for s in range(states)]
    )


@st.composite
def rows(
    draw: st.DrawFn,
    size: int,
    pool: Pool = HALVES,
    epsilons: Pool = EPSILONS,
    best_at: Sequence[int] = (),
) -> Case:
    """best_at gives the places of the best value, which is otherwise at neither end."""
    *rest, best = sorted(draw(values(pool, size)))
    row = list(draw(st.permutations(rest)))
    places = best_at or [draw(st.integers(1, max(size - 2, 1)))]
    row.insert(places[0], best)
    for place in places[1:]:
        row[place] = best
    return Case(q_values=row, epsilon=draw(one_of(epsilons)))


@st.composite
def steps(
    draw: st.DrawFn,
    /,
    shape: tuple[int, int] = (4, 3),
    pool: Pool = HALVES,
    rewards: Pool = WHOLE_REWARDS,
    **fixed: Any,
) -> Case:
    states, actions = shape
    q = draw(tables(pool, states, actions))
    state, next_state, *_ = draw(st.permutations(range(states)))
    case = Case(
        q=q,
        state=state,
        action=draw(st.integers(0, actions - 1)),
        reward=draw(one_of(rewards)),
        next_state=next_state,
        next_action=draw(
            one_of([a for a in range(actions) if q[next_state][a] < max(q[next_state])])
        ),
        alpha=draw(one_of(ALPHAS)),
        gamma=draw(one_of(GAMMAS)),
    )
    return replace(case, **fixed)


def reward_lists(length: int, pool: Pool, gammas: Pool = GAMMAS) -> st.SearchStrategy[Case]:
    rewards = st.lists(one_of(pool), min_size=length, max_size=length, unique=length < 5)
    return st.builds(Case, rewards=rewards, gamma=one_of(gammas))


@st.composite
def episodes(
    draw: st.DrawFn,
    /,
    pattern: str,
    rewards: Pool = WHOLE_REWARDS,
    pool: Pool = HALVES,
    **fixed: Any,
) -> Case:
    """In the pattern, a letter is a state, and its capital is the state's other action."""
    states, actions = draw(st.permutations(range(3))), draw(st.permutations(range(3)))
    earned = draw(reward_lists(len(pattern), rewards))
    case = Case(
        q=draw(tables(pool, 3, 3)),
        counts=draw(tables(range(1, 10), 3, 3)),  # type: ignore[arg-type]
        episode=[
            (states["abc".index(letter.lower())], actions[letter.isupper()], reward)
            for letter, reward in zip(pattern, earned.rewards, strict=True)
        ],
        alpha=draw(one_of(ALPHAS)),
        gamma=earned.gamma,
    )
    return replace(case, **fixed)


ROWS: Plan = [
    (1, rows(3)),
    (1, rows(3, NEGATIVE, [0.0])),
    (1, rows(5, NEGATIVE, [0.2, 0.3])),
    (1, rows(7, NEGATIVE, [0.4, 0.7])),
    (1, rows(4, epsilons=[0.3], best_at=[3])),
    (1, rows(6, epsilons=[0.8], best_at=[0])),
    (1, rows(2, epsilons=[0.7], best_at=[0])),
    (1, rows(7, epsilons=[1.0])),
    (1, rows(9, CLOSE, [0.0], best_at=[8])),
    (1, rows(5, PRECISE, [0.0])),
    (1, rows(3, CLOSE, [0.05, 0.1])),
    (1, rows(3, [-3.0, -1.5, 0.0], [0.0])),
    (1, rows(3, [-2.0, 0.0, 2.0], [0.0])),
    (1, rows(3, [0.001, 0.0015, 0.0018], [0.0], best_at=[1])),
    (1, rows(3, epsilons=[0.4], best_at=[0, 2])),
    (1, rows(5, epsilons=[0.0], best_at=[1, 3])),
    (1, st.just(Case(q_values=[0.0] * 5, epsilon=0.3))),
]
MORE_ROWS: Plan = [(3, rows(size)) for size in (3, 5, 8)] + [
    (3, rows(7, PRECISE, [0.00123456789, 0.123456789, 0.987654321]))
]
RETURNS: Plan = [
    (3, reward_lists(3, WHOLE_REWARDS)),
    (3, reward_lists(4, REWARDS)),
    (2, reward_lists(1, REWARDS)),
    (3, reward_lists(7, [*WHOLE_REWARDS, 0, 0, 0])),
    (2, reward_lists(5, REWARDS, [1.0, 0.2])),
    (3, reward_lists(6, PRECISE, [0.87654321])),
    (1, reward_lists(230, WHOLE_REWARDS, [0.99])),
]
EPISODES: Plan = [
    (1, episodes("ab")),
    (1, episodes("aba")),
    (1, episodes("aAb")),
    (1, episodes("c", REWARDS)),
    (2, episodes("abAcaB", REWARDS)),
    (2, episodes("abcab", counts=[[0] * 3] * 3)),
    (1, episodes("aabB", gamma=1.0)),
    (1, episodes("abCb", [0, 0.5, 1, 2], alpha=1.0)),
    (1, episodes("bacAB", NEGATIVE, q=[[0.0] * 3] * 3)),
    (1, episodes("abA", counts=[[5000] * 3] * 3)),
    (2, episodes("aBcAbCaac", PRECISE, PRECISE, gamma=0.87654321)),
    (1, episodes("ab" * 105 + "cC", gamma=0.99)),
    (1, episodes("ab", q=[[0.5] * 12] * 12, counts=[[1] * 12] * 12, episode=COLLIDING)),
]
STEPS: Plan = [
    (6, steps()),
    (3, steps(pool=NEGATIVE, rewards=REWARDS)),
    (4, steps((3, 8), rewards=REWARDS)),
    (1, steps((7, 2))),
    (2, steps(state=1, next_state=1)),
    (1, steps(state=2, next_state=2, action=1, next_action=1)),
    *((3, steps(reward=reward)) for reward in (0, 20)),
    *((1, steps(reward=reward)) for reward in (-1, -10)),
    (3, steps(state=1, next_state=0)),
    (3, steps(next_action=0)),
    (3, steps(state=0, action=0, next_state=3, next_action=2)),
    *((1, steps(**{name: 1.0})) for name in ("alpha", "gamma")),  # type: ignore[arg-type]
    (1, steps(gamma=0.0)),
    (1, steps(q=[[0.0] * 3] * 4, reward=20)),
    (1, steps(q=[[0.0] * 3] + [[1.0, 2.5, 2.5]] * 3, state=0, next_state=2, reward=-1)),
    (1, steps(q=[[0.0, 1.0, 0.5, 1.5, 2.0, 2.5, 3.0, 4.0]] * 4, reward=-10)),
    (1, steps(q=[[4.0, 1.0, 0.5]] * 4, reward=1, alpha=0.001)),
    (3, steps(pool=PRECISE, rewards=PRECISE, alpha=0.123456789, gamma=0.87654321)),
]


def generate(seed: int) -> dict[str, list[Case]]:
    """The cases for each single-step function."""

    def drawn(label: str, plan: Plan) -> list[Case]:
        return _draw(plan, derive(seed, label))

    def td(cases: list[Case]) -> list[Case]:
        return cases + [replace(case, terminated=True) for case in cases]

    some_rows, some_episodes = drawn("rows", ROWS), drawn("episodes", EPISODES)
    q_steps = drawn("steps", STEPS)
    v_steps = [
        replace(case, q=[], v=[row[0] for row in case.q], action=0, next_action=0)
        for case in q_steps
    ]
    return {
        "epsilon_greedy_probs": some_rows + drawn("more rows", MORE_ROWS),
        "epsilon_greedy": some_rows,
        "discounted_returns": drawn("returns", RETURNS),
        "mc_update": some_episodes + [replace(case, alpha=None) for case in some_episodes],
        "td0_update": td(v_steps),
        "sarsa_update": td(q_steps),
        "q_learning_update": td([replace(case, next_action=0) for case in q_steps]),
    }


def _draw(plan: Plan, seed: int) -> list[Case]:
    examples = []

    # The first example is always the simplest one, whatever the seed. The second is random.
    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=2,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.tuples(*(strategy for count, strategy in plan for _ in range(count))))
    def collect(cases: tuple[Case, ...]) -> None:
        examples.append(cases)

    # Hypothesis also draws on the constants in whichever modules happen to be imported.
    with mock.patch.object(providers, "_get_local_constants", Constants):
        collect()
    _, cases = examples
    return list(cases)

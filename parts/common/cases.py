"""Makings of test cases and probes. Staff only.

Hypothesis mixes into its draws the numbers of 100 or more that it finds in whatever modules are
loaded. Every choice here is among fewer than 100 things, so one seed always gives the same cases.
"""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from hypothesis import strategies as st

from checker.cases import Case
from checker.messages import Setup
from checker.parts import Loop
from parts.common import mistakes_weights
from reference_envs import World, probes

Pool = Sequence[float]
Cases = st.SearchStrategy[Case]
# How many cases to draw from each strategy. The smallest cases are looked for in the first ones.
Plan = list[tuple[int, Cases]]

# Hypothesis shrinks towards the start of a pool.
HALVES = sorted((k / 2 for k in range(-24, 25) if k), key=lambda x: (x % 1, abs(x), x < 0))
NEGATIVE = [-k / 2 for k in range(1, 49)]
CLOSE = [k / 100 for k in range(1, 50)]
PRECISE = [k * 1234.5678901 / 997 for k in range(-900, 900, 37)]  # to catch rounding and clipping
WHOLE_REWARDS = [5, -2, 3, -3, 2, -1, -10, 20]
REWARDS = [-4.5, -2.5, -1.5, -0.5, 0.5, 1.5, 3.5]
# Never equal, nor summing to 1, nor 0.5: each would let one mistake pass for another.
ALPHAS = [0.2, 0.3, 0.4]
GAMMAS = [0.9, 0.75, 0.95]

one_of = st.sampled_from


def values(pool: Pool, size: int) -> st.SearchStrategy[list[float]]:
    return st.lists(one_of(pool), min_size=size, max_size=size, unique=True)


def tables(pool: Pool, states: int, actions: int) -> st.SearchStrategy[list[list[float]]]:
    return values(pool, states * actions).map(
        lambda flat: [flat[s * actions : (s + 1) * actions] for s in range(states)]
    )


def with_values(plan: Plan, **fixed: Any) -> Plan:
    return [(count, cases.map(lambda case: case | fixed)) for count, cases in plan]


def by_state(plan: Plan) -> Plan:
    """The same cases for a table of states. A function is given only what it takes."""

    def convert(case: Case) -> Case:
        first = {name: [row[0] for row in case[name]] for name in ("q", "counts") if name in case}
        return case | first | {"v": first["q"]}

    return [(count, cases.map(convert)) for count, cases in plan]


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
    not_best = [a for a in range(actions) if q[next_state][a] < max(q[next_state])]
    return {
        "q": q,
        "state": state,
        "action": draw(st.integers(0, actions - 1)),
        "reward": draw(one_of(rewards)),
        "next_state": next_state,
        "next_action": draw(one_of(not_best)),
        "terminated": False,
        "alpha": draw(one_of(ALPHAS)),
        "gamma": draw(one_of(GAMMAS)),
    } | fixed


ORDINARY_STEPS: Plan = [
    (1, steps((2, 2))),
    (5, steps()),
    (3, steps(pool=NEGATIVE, rewards=REWARDS)),
    (4, steps((3, 8), rewards=REWARDS)),
    (1, steps((7, 2))),
    (3, steps(state=1, next_state=1)),
    (1, steps(state=2, next_state=2, action=1, next_action=1)),
    *((3, steps(reward=reward)) for reward in (0, 20)),
    *((1, steps(reward=reward)) for reward in (-1, -10)),
    (3, steps(state=1, next_state=0)),
    (3, steps(next_action=0)),
    (3, steps(state=0, action=0, next_state=3, next_action=2)),
    (1, steps(alpha=1.0)),
    (1, steps(gamma=1.0)),
    (1, steps(gamma=0.0)),
    (1, steps(q=[[0.0] * 3] * 4, reward=20)),
    (1, steps(q=[[0.0] * 3] + [[1.0, 2.5, 2.5]] * 3, state=0, next_state=2, reward=-1)),
    (1, steps(q=[[0.0, 1.0, 0.5, 1.5, 2.0, 2.5, 3.0, 4.0]] * 4, reward=-10)),
    (1, steps(q=[[4.0, 1.0, 0.5]] * 4, reward=1, alpha=0.001)),
    (1, steps(pool=[value * 1e5 - 2e6 for value in NEGATIVE])),
    (3, steps(pool=PRECISE, rewards=PRECISE, alpha=0.123456789, gamma=0.87654321)),
]
STEPS = ORDINARY_STEPS + with_values(ORDINARY_STEPS, terminated=True)
EXAMPLE_STEP = {
    "q": [[2.0, 0.0, 0.0], [1.0, 4.0, -2.0]],
    "v": [2.0, 3.0],
    "state": 0,
    "action": 0,
    "reward": -1,
    "next_state": 1,
    "next_action": 0,
    "terminated": False,
    "alpha": 0.3,
    "gamma": 0.9,
}


def step_examples(function: str, **more: Any) -> dict[str, tuple[str, Case]]:
    case = EXAMPLE_STEP | more
    return {
        function: (function, case),
        f"{function}_terminated": (function, case | {"terminated": True}),
    }


def reward_lists(length: int, pool: Pool, gammas: Pool = GAMMAS) -> Cases:
    rewards = st.lists(one_of(pool), min_size=length, max_size=length, unique=length < 5)
    return st.fixed_dictionaries({"rewards": rewards, "gamma": one_of(gammas)})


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
    return {
        "q": draw(tables(pool, 3, 3)),
        "counts": draw(tables(range(1, 10), 3, 3)),
        "episode": [
            (states["abc".index(letter.lower())], actions[letter.isupper()], reward)
            for letter, reward in zip(pattern, earned["rewards"], strict=True)
        ],
        "alpha": draw(one_of(ALPHAS)),
        "gamma": earned["gamma"],
    } | fixed


RETURNS: Plan = [
    (1, reward_lists(2, WHOLE_REWARDS)),
    (3, reward_lists(3, WHOLE_REWARDS)),
    (3, reward_lists(4, REWARDS)),
    (2, reward_lists(1, REWARDS)),
    (3, reward_lists(7, [*WHOLE_REWARDS, 0, 0, 0])),
    *((1, reward_lists(5, REWARDS, [gamma])) for gamma in (1.0, 0.2, 0.0)),
    (3, reward_lists(6, PRECISE, [0.87654321])),
    (1, reward_lists(230, WHOLE_REWARDS, [0.99])),
    *(
        (1, st.just({"rewards": rewards, "gamma": mistakes_weights.GAMMA}))
        for rewards in (mistakes_weights.REWARDS, *mistakes_weights.RAISED)
    ),
]
# Distinct pairs that look alike as joined digits, or as state * n + action for n = 4, 6 or 10.
COLLIDING = [(1, 11, -1), (11, 1, 2), (1, 0, -3), (0, 4, 5), (0, 6, -2), (0, 10, 3)]
CONSTANT_EPISODES: Plan = [
    (1, episodes("ab")),
    (1, episodes("aba")),
    (1, episodes("aAb")),
    (1, episodes("c", REWARDS)),
    (2, episodes("abAcaB", REWARDS)),
    (1, episodes("abB", REWARDS)),
    (2, episodes("abcab", counts=[[0] * 3] * 3)),
    (1, episodes("aabB", gamma=1.0)),
    (1, episodes("abc", gamma=0.0)),
    (1, episodes("abCb", [0, 0.5, 1, 2], alpha=1.0)),
    (1, episodes("bacAB", NEGATIVE, q=[[0.0] * 3] * 3)),
    (1, episodes("abA", counts=[[5000] * 3] * 3)),
    (2, episodes("aBcAbCaac", PRECISE, PRECISE, gamma=0.87654321)),
    (1, episodes("ab" * 105 + "cC", gamma=0.99)),
    (1, episodes("ab", q=[[0.5] * 12] * 12, counts=[[1] * 12] * 12, episode=COLLIDING)),
]
EPISODES = CONSTANT_EPISODES + with_values(CONSTANT_EPISODES, alpha=None)
EXAMPLE_EPISODE = {
    "q": [[0.0, 0.0], [0.0, 0.0]],
    "counts": [[0, 0], [0, 0]],
    "episode": [(0, 0, -1), (1, 1, -1), (0, 0, 10)],
    "rewards": [-1, -1, 10],
    "alpha": 0.3,
    "gamma": 0.9,
}

MIXED_REWARDS = [-3.5, -2.0, -1.25, -0.5, 0.0, 0.75, 1.5, 4.0, 20.0]
LOSSES = [-1, -2, -3, -10]
FINE_REWARDS = [reward + math.pi / 100 for reward in MIXED_REWARDS]  # to catch rounding
MIXED_VALUES = [k / 4 for k in range(-40, 41) if k]
NEGATIVE_VALUES = [k / 4 for k in range(-120, -20)]
# Each long episode's epsilon. High rates among many actions show an error of a tenth in a few
# thousand steps, and low ones show a rate that is rounded.
LONG_RATES = [1, 0.89, 0.049] * 4 + [1, 0.89, 0.01] * 2 + [1, 0.89]


def loop_probes(
    loop: Loop, rng: Random, averages: bool = False, **further: Sequence[float]
) -> list[Setup]:
    """The runs on which a loop is audited.

    If it `averages`, some have alpha=None. Each `further` argument takes its values in turn.
    Every run has 100 episodes or more, for code that reports progress each episodes // 100.
    """
    made: list[Setup] = []

    def add(
        world: World, pool: Pool, episodes: int, numbers: Mapping[str, Any], epsilons: Pool
    ) -> Setup:
        own = {name: options[len(made) % len(options)] for name, options in further.items()}
        setup = Setup(world, [], episodes, {**numbers, **own})
        if loop.predicts:
            setup.policy = [rng.sample(range(len(row)), 2) for row in world.outcomes]
        else:
            setup.epsilons = list(epsilons)
        size = math.prod(setup.shape[1:])
        setup.tables = [rng.sample(pool, size) if pool else [0.0] * size for _ in loop.tables]
        made.append(setup)
        return setup

    def rates(alpha: float, gamma: float, may_average: bool = False) -> dict[str, Any]:
        return {"alpha": None if averages and may_average else alpha, "gamma": gamma}

    # Episodes with epsilon 0 can be checked exactly. Each schedule starts differently, so that
    # reading it only once looks like no other mistake.
    tangle = probes.tangle
    add(tangle(rng, 3, MIXED_REWARDS, 7), MIXED_VALUES, 101, rates(0.3, 0.9), [0.7, 0, 1, 0.25, 0])
    add(
        tangle(rng, 7, LOSSES, 9), NEGATIVE_VALUES, 150, rates(0.2, 0.7, True), [0, 1, 0.25, 1, 0.7]
    )
    add(
        tangle(rng, 5, FINE_REWARDS, 4, 0.3), MIXED_VALUES, 110, rates(0.35, 0.8), [1, 0.25, 0, 0.7]
    )
    races = 500 if averages else 120  # enough to overflow an 8-bit count
    add(
        probes.marathon(rng, MIXED_REWARDS, races), [], races, rates(0.15, 0.95, True), [0.25, 0, 0]
    )
    # The shape of an earlier probe, to catch what is kept from one call to the next.
    add(tangle(rng, 7, LOSSES, 2), MIXED_VALUES, 100, rates(0.4, 1.0, True), [0.25, 0, 1])
    add(tangle(rng, 4, LOSSES, 2), MIXED_VALUES, 100, rates(0.4, 0.0), [0, 0.7]).excused = averages
    if not loop.predicts:
        epsilons = [each for rate in LONG_RATES for each in (rate, 0, 0, 0, 0)]
        world = probes.roundabout(20, [epsilon > 0 for epsilon in epsilons])
        setup = add(world, MIXED_VALUES, len(epsilons), rates(0.0001, 0.5), epsilons)
        setup.judges_updates = False
        for table in setup.tables:  # far below where a search for the best value might start
            table[-20:] = [1e5 * value - 3e6 for value in table[-20:]]
    return made

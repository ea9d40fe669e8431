import math

import numpy as np
import pytest

from checker import chance
from checker.cases import Case
from checker.key import Tally
from taxikit.calibrate import upper_bound


@pytest.mark.parametrize("p", [0.02, 0.3, 0.85])
def test_right_rates_reach_a_surprise_no_more_often_than_the_bound_says(p):
    """The chance is summed exactly, over all paths, stopping as soon as the level is reached."""
    level, alive, alarms = 3.0, np.array([1.0]), 0.0
    for trials in range(1, 400):
        alive = np.convolve(alive, [1 - p, p])
        crossed = np.array(
            [chance.surprise(hits, trials, p) >= level for hits in range(trials + 1)]
        )
        alarms += alive[crossed].sum()
        alive[crossed] = 0
    assert 0 < alarms <= math.exp(-level)


@pytest.mark.parametrize(
    ("counts", "right"),
    [
        ({0: 800, 1: 100, 2: 100}, True),
        ({0: 450, 1: 100, 2: 450}, True),
        ({0: 100, 1: 100, 2: 800}, True),
        ({0: 900, 1: 100}, False),
        ({0: 350, 1: 300, 2: 350}, False),
        ({0: 800, 1: 100, 2: 99, 3: 1}, False),
    ],
)
def test_tied_actions_may_share_the_greedy_part_in_any_way(counts, right):
    tally = Tally(Case(q_values=[2.0, 1.0, 2.0], epsilon=0.3), counts)
    worst = chance.worst_rate([tally], [{"0": 0.8, "1": 0.1, "2": 0.1}])
    assert (worst.surprise < chance.IMPOSSIBLE) == right


def test_the_upper_bound_on_a_miss_rate():
    assert upper_bound(0, 200) == pytest.approx(1 - 0.05 ** (1 / 200))
    assert upper_bound(1, 10) == pytest.approx(0.3942, abs=1e-4)
    assert upper_bound(10, 10) == pytest.approx(1)

"""The generator of a Taxi run must not be told from NumPy's by what it gives or refuses."""

import copy

import numpy as np
import pytest

from checker.running.quick_random import QuickGenerator

CHANCES = np.array([0.1, 0.0, 0.6, 0.3, 0.0])
CALLS = [
    "integers(6)",
    "integers(1, 4)",
    "integers(np.int64(3))",
    "integers(low=-2, high=2)",
    "integers(3, endpoint=True)",
    "choice(4)",
    "choice(np.int64(4))",
    "choice([3, 5, 8])",
    "choice(range(3))",
    "choice(np.array([0.5, 2.0]))",
    "choice(5, p=CHANCES)",
    "choice(np.arange(5) * 2, p=CHANCES)",
    "choice(5, None, True, CHANCES)",
    "choice(2, p=[0.25, 0.75])",
    "integers(1)",
    "choice([7])",
    "choice(1, p=np.ones(1))",
    "integers(0)",
    "integers(3, 3)",
    "integers(2.5)",
    "integers(6, size=2)",
    "integers(0, 6, 1)",
    "choice(0)",
    "choice(-1)",
    "choice([])",
    "choice(2.0)",
    "choice({1, 2})",
    "choice(np.eye(2))",
    "choice(5, size=1, p=CHANCES)",
    "choice(4, p=CHANCES)",
    "choice(5, p=CHANCES * 1.01)",
    "choice(5, p=CHANCES * np.nan)",
    "choice(2, p=np.array([1.5, -0.5]))",
]


def outcomes(rng, text):
    call = eval(f"lambda rng: rng.{text}")
    try:
        return [repr(call(rng)) for _ in range(300)], rng.random()
    except (TypeError, ValueError) as error:
        return repr(error)


@pytest.mark.parametrize("text", CALLS)
def test_a_call_gives_just_what_numpy_gives(text):
    ours, theirs = QuickGenerator(np.random.PCG64(0)), np.random.default_rng(0)
    assert outcomes(ours, text) == outcomes(theirs, text)


def test_a_copy_goes_on_by_itself_to_make_the_same_draws():
    rng = QuickGenerator(np.random.PCG64(0))
    rng.integers(6)
    assert outcomes(copy.deepcopy(rng), "integers(6)") == outcomes(rng, "integers(6)")

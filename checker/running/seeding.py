"""Makes every usual source of randomness repeatable, so one upload always gets one score."""

import random
from typing import Any

import numpy as np

_entropy = random.Random(0)
_seed_generator = random.Random.seed


def seed_everything(seed: int) -> None:
    _entropy.seed(seed)
    random.seed(_entropy.getrandbits(64))
    np.random.seed(_entropy.getrandbits(32))


def replace_entropy() -> None:
    """Give generators that are made without a seed the next of a repeatable series."""

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_generator(self, _entropy.getrandbits(64) if a is None else a, version)

    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits
    vars(random)["_urandom"] = _entropy.randbytes
    vars(random)["seed"] = lambda a=None, version=2: seed(vars(random)["_inst"], a, version)
    random.Random.seed = seed  # type: ignore[method-assign]

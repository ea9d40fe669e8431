"""The `rng` of a Taxi run. NumPy spends most of a single draw on reading the arguments."""

from bisect import bisect
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

MOST_OPTIONS = 100  # among so few, scaling 32 random bits favours none by more than 1 in 40 million
NUMBERS = list(np.arange(MOST_OPTIONS))  # of NumPy's type, which is slow to make
SUM_TOLERANCE = 1e-9  # tighter than NumPy's own


class QuickGenerator(np.random.Generator):
    """Makes the commonest single draws directly, from the same bits as NumPy would.

    Any other call goes to NumPy, and so does any wrong one.
    """

    def __init__(self, bits: np.random.BitGenerator) -> None:
        super().__init__(bits)
        source: Any = bits.ctypes
        self._next_32_bits = partial(source.next_uint32, source.state)

    def integers(self, low: Any, high: Any = None, *more: Any, **options: Any) -> Any:
        plain = high is None and type(low) is int and not more and not options
        if plain and 1 < low <= MOST_OPTIONS:
            return NUMBERS[self._next_32_bits() * low >> 32]
        return super().integers(low, high, *more, **options)

    def choice(self, a: Any, *more: Any, **options: Any) -> Any:
        items = range(a) if type(a) in (int, np.int64) else np.asarray(a)
        if not more and getattr(items, "ndim", 1) == 1 and 0 < len(items) <= MOST_OPTIONS:
            if not options:
                return items[self.integers(len(items)) if len(items) > 1 else 0]
            p: Any = options.get("p")
            plain = len(options) == 1 and type(p) is np.ndarray and p.dtype == np.float64
            if plain and p.shape == (len(items),):
                chances = p.tolist()
                sums = list(accumulate(chances))
                if abs(sums[-1] - 1) < SUM_TOLERANCE and min(chances) >= 0:
                    return items[bisect(sums, self.random() * sums[-1])]
        return super().choice(a, *more, **options)

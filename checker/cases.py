"""One call of a function: its arguments, and what it did."""

import math
from collections.abc import Callable, Iterable, Mapping, Set, Sized
from numbers import Number
from operator import index
from reprlib import repr as brief
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

TOLERANCE = 1e-9
MAX_LENGTH = 10_000  # of a returned sequence
# A parameter of one of these types is a table: a list in a case, and an array in a call.
FLOATS, INTS = np.float64, np.int64
RNG = "a numpy.random.Generator"  # not the class itself, as that module is slow to import
NUMBER = int | float
_PLAIN: dict[Any, Callable[[Any], Any]] = {int: index, float: float, bool: bool}

Rule = Callable[..., Any]
Takes = Mapping[str, Any]  # each parameter's type, in order
Case = dict[str, Any]  # arguments by name, as plain numbers, lists and dictionaries
# What a call did: {"q[3,1]": 1.37} for each entry that it changed, {"0": 0.1} for each item of
# the sequence that it returned.
Outcome = dict[str, float]


class WrongResult(Exception):
    """A function returned the wrong kind of thing."""

    def __init__(self, message: str, value: object = None) -> None:
        super().__init__(message)
        self.value = value


class Answer(Struct, tag=True):
    returned: list[float]
    tables: dict[str, list[float]]  # each table afterwards, flattened


def tables_of(takes: Takes) -> list[str]:
    return [name for name, kind in takes.items() if kind is FLOATS or kind is INTS]


def arguments(takes: Takes, case: Case, rng: object = None) -> dict[str, Any]:
    """Fresh copies, of the types that the function is promised. A missing number is 0."""
    given = {}
    for name, kind in takes.items():
        value = case.get(name)
        if kind is RNG:
            given[name] = rng
        elif kind is FLOATS or kind is INTS:
            given[name] = np.array([] if value is None else value, dtype=kind)
        elif kind in _PLAIN:
            given[name] = _PLAIN[kind](0 if value is None else value)
        elif kind == NUMBER and (value is None or type(value) in (int, float)):
            given[name] = 0 if value is None else value
        else:
            given[name] = msgspec.convert(value, kind)
    return given


def as_case(given: Mapping[str, Any]) -> Case:
    """The reverse of `arguments`."""
    case: Case = msgspec.msgpack.decode(msgspec.msgpack.encode(given, enc_hook=_to_builtin))
    return case


def _to_builtin(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if not isinstance(value, Iterable):
        raise TypeError(f"a {type(value).__name__!r} was passed where a number or a list is needed")
    return list(value)


def as_numbers(value: Any) -> list[float]:
    """Any flat sequence of numbers, as a list."""
    if isinstance(value, np.ndarray):
        if value.ndim != 1:
            raise WrongResult(f"an array of shape {value.shape}, not a flat sequence of numbers")
    elif isinstance(value, Mapping | Set | str | bytes) or not isinstance(value, Sized):
        raise WrongResult(f"{brief(value)}, not a list or array of numbers")
    if len(value) > MAX_LENGTH:
        raise WrongResult(f"{len(value):,} items, far too many")
    items: Any = value
    for item in items:
        if not isinstance(item[()] if isinstance(item, np.ndarray) else item, float | Number):
            raise WrongResult(f"a sequence that holds {brief(item)}, which is not a number")
    return [float(item) for item in items]


def entry(case: Case, key: str) -> float:
    """The value that an Outcome's entry, such as "q[3,1]", had before the call."""
    name, _, places = key.rstrip("]").partition("[")
    value = case[name]
    for place in places.split(","):
        value = value[int(place)]
    return float(value)


def changes(name: str, before: Any, after: Iterable[float]) -> Outcome:
    """The entries of a table that differ from those of its flattened later state."""
    table = np.asarray(before)
    return {
        label(name, divmod(place, table.shape[1]) if table.ndim > 1 else [place]): new
        for place, (old, new) in enumerate(zip(table.ravel().tolist(), after, strict=False))
        if old != new and not close(old, new)
    }


def label(name: str, places: Iterable[object]) -> str:
    return f"{name}[{','.join(map(str, places))}]"


def close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def same(a: Outcome | None, b: Outcome | None) -> bool:
    """Whether two outcomes agree. None stands for a call that crashed or gave NaN or infinity."""
    if a is None or b is None:
        return a is b
    return a.keys() == b.keys() and all(close(a[key], b[key]) for key in a)


def differences(a: Outcome, b: Outcome) -> list[str]:
    return [key for key in a | b if not (key in a and key in b and close(a[key], b[key]))]


def finite(outcome: Outcome | None) -> Outcome | None:
    return outcome if outcome is None or all(map(math.isfinite, outcome.values())) else None

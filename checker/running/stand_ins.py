"""Sends a helper's calls back to the checks, so that a right one can answer in its place."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any

import msgspec
import numpy as np

from checker.cases import RETURN_VALUES, Answer, Case, Rule
from checker.messages import Failure, HelperCall, Responder
from checker.running.failures import Halt


@contextmanager
def standing_in(
    module: ModuleType, function: str, params: Sequence[str], respond: Responder
) -> Iterator[None]:
    own = getattr(module, function, None)
    stand_in = _remote(function, params, own, respond)
    if isinstance(own, FunctionType) and not own.__closure__:
        # Swapping the code also reaches aliases, default arguments and sibling modules.
        saved = own.__code__, own.__kwdefaults__
        own.__code__, own.__kwdefaults__ = _forward.__code__, {"_target": stand_in}
        try:
            yield
        finally:
            own.__code__, own.__kwdefaults__ = saved
    else:
        vars(module)[function] = stand_in
        try:
            yield
        finally:
            vars(module)[function] = own
            if own is None:
                del vars(module)[function]


def _forward(*args: Any, _target: Rule, **kwargs: Any) -> Any:
    return _target(*args, **kwargs)


def _remote(function: str, params: Sequence[str], own: Any, respond: Responder) -> Rule:
    own_params = list(inspect.signature(own).parameters) if inspect.isfunction(own) else []
    renamed = {
        theirs: ours
        for theirs, ours in zip(own_params, params, strict=False)
        if theirs not in params
    }
    sent = [name for name in params if name != "rng"]
    known: dict[bytes, Answer] = {}  # many draws from one row need only one trip
    sequence_type: Rule = np.array if function == "epsilon_greedy_probs" else list

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        given = dict(zip(params, args, strict=False))
        given |= {renamed.get(name, name): value for name, value in kwargs.items()}
        # A terminal step may come with None for what follows it.
        plain = {name: given[name] for name in sent if given.get(name) is not None}
        encoded = msgspec.msgpack.encode(plain, enc_hook=_to_builtin)
        answer = known.get(encoded)
        if answer is None:
            try:
                case = msgspec.msgpack.decode(encoded, type=Case, strict=False)
            except msgspec.ValidationError as error:
                raise TypeError(f"{function} was given a wrong argument: {error}") from None
            response = respond(HelperCall(function, case))
            if isinstance(response, Failure):
                raise Halt(response) if response.kind == "waiting" else ValueError(response.message)
            assert isinstance(response, Answer)
            answer = response
            if function in RETURN_VALUES:
                known[encoded] = answer
        for name in answer.tables.keys() & plain.keys() - {"q_values"}:
            plain[name][...] = np.reshape(answer.tables[name], plain[name].shape)
        if function == "epsilon_greedy":
            return int(answer.returned[0])
        return sequence_type(answer.returned) if function in RETURN_VALUES else None

    return stand_in


def _to_builtin(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else list(value)

"""Typesets the write-up. Every number in it comes from the settings or from the solution."""

import json
import re

import msgspec
import typst

from autograder.diagnosis.rules import SIGNATURES
from autograder.results import Results
from checker.cases import Case, call, outcome_of
from checker.rubric import PARTS
from checker.running.recording import STRETCH_EPISODES
from checker.settings import Settings
from reference_envs import planning, taxi
from solution import agents
from taxikit import KIT

SOURCE = KIT / "handout" / "writeup.typ"
COVERED = re.compile(r"[\0-\u052f\u1e00-\u206f]*")  # Latin, Greek, Cyrillic and punctuation

_STEP = Case(
    q=[[2.0, 0.0, 0.0], [1.0, 4.0, -2.0]],
    v=[2.0, 3.0],
    reward=-1,
    next_state=1,
    alpha=0.3,
    gamma=0.9,
)
_EPISODE = Case(
    q=[[0.0, 0.0], [0.0, 0.0]],
    counts=[[0, 0], [0, 0]],
    episode=[(0, 0, -1), (1, 1, -1), (0, 0, 10)],
    rewards=[-1, -1, 10],
    alpha=0.3,
    gamma=0.9,
)
EXAMPLES = {
    "epsilon_greedy_probs": Case(q_values=[1.0, 4.0, -2.0], epsilon=0.3),
    "discounted_returns": _EPISODE,
    "mc_update": _EPISODE,
    "td0_update": _STEP,
    "sarsa_update": _STEP,
    "q_learning_update": _STEP,
}


def typeset(settings: Settings, rubric: Results) -> bytes:
    model = taxi.model()
    data = {
        "settings": msgspec.to_builtins(settings),
        "parts": list(PARTS.values()),
        "rubric": rubric["tests"],
        "signatures": SIGNATURES,
        "checkpoint": STRETCH_EPISODES,
        "examples": {function: _worked(function, case) for function, case in EXAMPLES.items()},
        "taxi": {
            "map": taxi.MAP,
            "actions": taxi.ACTIONS,
            "states": model.shape[0],
            "starts": len(model.starts),
            "time_limit": model.time_limit,
            "best": planning.best_return(model),
        },
    }
    # Typst's own fonts give the same bytes on every machine, but lack most scripts.
    plain = bool(COVERED.fullmatch(settings.course.name + settings.course.due))
    return typst.compile(
        str(SOURCE), sys_inputs={"data": json.dumps(data)}, ignore_system_fonts=plain
    )


def _worked(function: str, case: Case) -> dict[str, object]:
    def solve(given: Case) -> list[float]:
        answer = call(function, getattr(agents, function), SIGNATURES[function], given)
        return list(outcome_of(given, answer).values())

    return msgspec.structs.asdict(case) | {
        "result": solve(case),
        "if_terminated": solve(msgspec.structs.replace(case, terminated=True)),
    }

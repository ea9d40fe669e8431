"""For parts that learn from whole episodes. Students get this file, so it holds no update rule."""

from collections.abc import Callable

import numpy as np

from checker import wording
from checker.audit.replay import Replay
from checker.audit.run import Sign
from checker.audit.steps import Steps
from checker.cases import FLOATS, INTS, Case
from checker.parts import Check, Function
from checker.slips import UNCOMMON, Slip
from checker.verdict import Name
from reference_envs.world import Ints

RULES = {"visits": ("first", "every")}


def _undiscountable(case: Case) -> bool:
    """A common right formula divides by powers of gamma."""
    return bool(case["gamma"] == 0)


DISCOUNTED_RETURNS = Function(
    name="discounted_returns",
    takes={"rewards": list[int | float], "gamma": float},
    checks=[Check("values", "the return from every step", 4)],
    returns="list",
    excuses=_undiscountable,
)


def episode_update(name: str, table: str, constant: float, average: float) -> Function:
    def key(step: tuple[int, ...]) -> int | tuple[int, ...]:
        return step[:2] if table == "q" else step[0]

    def describe(case: Case) -> str:
        episode = [tuple(step) for step in case["episode"]]
        text = wording.arguments(
            {"episode": episode, "alpha": case["alpha"], "gamma": case["gamma"]}
        )
        counts = {key(step): np.array(case["counts"])[key(step)] for step in episode}
        return f"{text}, counts so far {wording.value(counts)}" if case["alpha"] is None else text

    return Function(
        name=name,
        takes={
            table: FLOATS,
            "counts": INTS,
            "episode": list[tuple[int, int, int | float]],
            "alpha": float | None,
            "gamma": float,
        },
        checks=[
            Check(
                "constant",
                "a constant step size",
                constant,
                covers=lambda c: c["alpha"] is not None,
            ),
            Check(
                "average", "a step size of 1/count", average, covers=lambda c: c["alpha"] is None
            ),
        ],
        builds_on=["discounted_returns"],
        describe=describe,
        ignores=lambda case: [] if case["alpha"] is None else ["counts"],
        excuses=_undiscountable,
    )


def each_episode(replay: Replay) -> None:
    """One update after each episode."""
    steps, table = replay.steps, replay.tables[0]
    counts = replay.kept.setdefault("counts", np.zeros(table.shape, dtype=np.int64))
    moves = list(
        zip(steps.state.tolist(), steps.action.tolist(), steps.reward.tolist(), strict=True)
    )
    until = getattr(steps, "until", steps.place + 1)
    for place, (since, alpha, gamma) in replay.rows(("since", "alpha", "gamma"), at=steps.last):
        if getattr(steps, "forgets_counts", False):
            counts[...] = 0
        episode = moves[since : until[place]][:: getattr(steps, "direction", 1)]
        if alpha is None or steps.rules["visits"] == "first":
            replay.update(table, counts, episode, alpha, gamma)
            continue
        # The visits may be taken in either order, each as an episode of its own.
        for order in replay.any_of(place, (0, -1, 1), nearest=False):
            if not order:
                replay.update(table, counts, list(episode), alpha, gamma)
                continue
            returns = replay.right("discounted_returns")([step[2] for step in episode], gamma)
            for (state, action, _), outcome in list(zip(episode, returns, strict=True))[::order]:
                replay.update(table, counts, [(state, action, outcome)], alpha, gamma)


def _ending_early(ending: str) -> Callable[[Steps], Ints]:
    return lambda steps: steps.place + 1 - getattr(steps, ending)


SKIPS_TRUNCATED = "Your loop does not learn from episodes that hit the time limit. They count too."

SLIPS = [
    *(
        Slip(
            "final-update-skipped",
            "The episode that you learn from lacks its last step. That step counts too.",
            until=_ending_early(ending),
        )
        for ending in ("last", "terminated", "truncated")
    ),
    Slip(
        "first-step-skipped",
        "The episode that you learn from lacks its first step. That step counts too.",
        UNCOMMON,
        since=lambda s: s.since + 1,
    ),
    Slip(
        "episode-reversed",
        "The episode that you learn from is in reverse order. Its first step comes first.",
        UNCOMMON,
        direction=lambda s: -1,
    ),
    Slip("truncated-episodes-skipped", SKIPS_TRUNCATED, updates=lambda s: s.updates * s.terminated),
    Slip("truncated-episodes-skipped", SKIPS_TRUNCATED, updates=lambda s: s.updates * ~s.truncated),
    Slip(
        "episode-not-cleared",
        "Each update also gets the steps of earlier episodes. It must learn from this one alone.",
        since=lambda s: s.since * 0,
    ),
    Slip(
        "counts-reset-each-episode",
        "With alpha=None, your counts start from zero again in each episode. They must last for "
        "the whole run.",
        forgets_counts=lambda s: True,
    ),
]

SIGNS: list[Sign] = [
    (
        Name(
            "updates-mid-episode",
            "The table changes in the middle of an episode. A return is known only when the "
            "episode is over, so this method learns once, at the end.",
        ),
        lambda runs: any(run.moved[~run.steps.last].any() for run in runs),
    )
]

"""For loops that act epsilon-greedily: judges their choices, whoever's code made them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from checker import wording
from checker.audit.run import Run, Sign
from checker.audit.steps import Steps
from checker.cases import Rule
from checker.crashes import HARD_CODED
from checker.messages import Setup
from checker.parts import Actor
from checker.slips import RARE, UNCOMMON, Slip, Terms
from checker.verdict import Fault, Name
from parts.epsilon_greedy import choices
from parts.epsilon_greedy.choices import Series
from reference_envs.world import Bools, Floats, Ints

if TYPE_CHECKING:
    from checker.exam import Attempt
    from checker.running.recording import LoopEnv

SCHEDULE = "Episode k, counted from 0, uses epsilon(k) for all of its choices."
FIRST_ACTION = "first-action-chosen-wrongly"
FEWEST_STRAYS = 5  # fewer impossible choices could all be first ones by chance
FEWEST_RUNS = 3  # a run that crashes in its first episode does not count
NOT_GREEDY = Name(
    "not-greedy-at-zero",
    "In an episode whose epsilon is 0, your loop does not always take the best action. Look at the "
    "epsilon that it really uses there, and at the values that it chooses by.",
)
REPEATS_FIRST_ACTION = Name(
    "action-not-advanced",
    "Your loop repeats each episode's first action. Each step needs an action of its own.",
)


def _schedule(env: LoopEnv) -> Rule:
    epsilons = env.setup.epsilons
    return lambda k: epsilons[index(k) % len(epsilons)]


def _faults(attempt: Attempt, runs: list[Run], updates_right: bool) -> Iterator[Fault]:
    exploration = attempt.paper.settings.rules["exploration"]
    every = [_series(run, exploration, updates_right) for run in runs]
    failed = [
        (test, run, series)
        for run, series in zip(runs, every, strict=True)
        for test in choices.failing(series)
    ]
    if not failed:
        return
    test, run, series = max(failed, key=lambda each: choices.clearest(each[0]))
    steps, place = run.steps, test.example
    row = series["rows"][place]
    facts = [f"{run} {test}"]
    if steps.epsilon[place] == 0 and test.kind == "rate" and test.happened[place]:
        facts = [
            f"{run} {steps.where(place)}",
            f"state {steps.state[place]} had values {wording.sequence(row)}, and epsilon was 0",
            f"expected action {row.argmax()}, yours {steps.action[place]}",
        ]
    names = _names(runs, every, test) if attempt.final else []
    # Rounded, so that a right helper is not caught out by a near tie.
    case = {"q_values": row.round(2).tolist(), "epsilon": float(steps.epsilon[place])}
    suspect = ("epsilon_greedy", case) if np.isfinite(row).all() else None
    yield Fault(facts, names, run.spot("chose", place), suspect=suspect)


def _names(runs: list[Run], every: list[Series], shown: choices.Test) -> list[Name]:
    if repeats_first_action(runs):
        return [REPEATS_FIRST_ACTION]
    if _has_one_action(runs) and runs[0].episodes > FEWEST_STRAYS:
        action = runs[0].steps.action[0]
        return [Name("always-one-action", f"Your loop takes action {action} at every step.")]
    if len(runs) < FEWEST_RUNS or 2 * sum(run.crashed for run in runs) > len(runs):
        # What little came before the crashes would fit many mistakes.
        return [] if choices.last_resort(shown) else [NOT_GREEDY]
    slips = [*choices.slips(every[0]["exploration"]), *(s for s in SLIPS if s.when(every))]
    names = [slip.name() for slip in choices.explain(every, slips) if slip.id]
    # That slip only leaves the first actions out. So it can fit where they are right, and another
    # slip beside it says nothing of them.
    if first := [name for name in names if name.id == FIRST_ACTION]:
        names = [name for name in names if name not in first]
        if _first_actions_go_wrong(every):
            names = first + [name._replace(hint=f"At later steps: {name.hint}") for name in names]
    name = next((name for name, sign in SIGNS if sign(runs)), None)
    # How the schedule was asked says more than a rate that was read off the choices.
    if name and {each.id for each in names} <= {"wrong-exploration-rate"}:
        return [name]
    return names or [choices.last_resort(shown) or NOT_GREEDY]


def _first_actions_go_wrong(every: list[Series]) -> bool:
    terms = [Terms(choices.TERMS, series) for series in every]
    strays = sum((s.strayed & (s.t == 0) & (s.epsilon == 0)).sum() for s in terms)
    exploring = [
        {**series, "counted": (series["t"] == 0) & (series["epsilon"] > 0)} for series in every
    ]
    return bool(strays >= FEWEST_STRAYS) or any(any(choices.failing(each)) for each in exploring)


def _series(run: Run, exploration: str, updates_right: bool) -> Series:
    steps, tables = run.steps, run.tables.sum(axis=1)
    before = np.maximum(steps.place - 1, 0)
    now = (
        np.where(steps.t > 0, before, steps.place)
        if run.loop.chooses_ahead and updates_right
        else steps.place
    )
    # The loop's own numbers are left out, as one may be named like a term.
    columns = {name: each for name, each in vars(steps).items() if name not in run.setup.numbers}
    return columns | {
        "exploration": exploration,
        "numbers": run.setup.numbers,
        "schedule": np.array(run.setup.epsilons),
        "tables": tables,
        "now": now,
        "before": before,
        "rows": tables[now, steps.state],
        "rows_before": tables[before, steps.state],
    }


def _fault_on_taxi(attempt: Attempt, setup: Setup, steps: Steps) -> str | None:
    series = vars(steps) | {"exploration": attempt.paper.settings.rules["exploration"]}
    if attempt.loop.chooses_ahead:
        series["rows"] = np.where(steps.t[:, None] > 0, steps.rows_before, steps.rows)
    test = next(choices.failing(series), None) if len(steps.t) else None
    return f"Your choices are not epsilon-greedy at the schedule's rate.\n{test}" if test else None


def _name_crash(runs: list[Run]) -> Name | None:
    """The mistake behind an action that the environment does not have."""
    tried = [(run.setup.world.shape[1], run.record.illegal_action) for run in runs]
    illegal = [(n, action) for n, action in tried if action is not None]
    if illegal and all(n <= action < 6 for n, action in illegal) and max(n for n, _ in tried) > 6:
        return HARD_CODED
    return choices.PAST_LAST if len(tried) > 2 and all(n == a for n, a in tried) else None


def repeats_first_action(runs: list[Run]) -> bool:
    repeats = all((run.steps.action == run.steps.action[run.steps.since]).all() for run in runs)
    return repeats and any(run.steps.t.any() for run in runs) and not _has_one_action(runs)


def _has_one_action(runs: list[Run]) -> bool:
    return len({action for run in runs for action in run.steps.action.tolist()}) == 1


def _asks_by_step(runs: list[Run]) -> bool:
    steps = runs[0].steps
    asked, taken = (
        np.array(runs[0].record.asked.get("epsilon", []), dtype=np.int64).reshape(-1, 2).T
    )
    taken = taken.clip(0, len(steps.t) - 1)
    # Calls with the episode's number may be there too, their results unused.
    odd = (asked != steps.episode[taken]) & (asked != steps.episode[taken - 1])
    near_count = np.abs(asked - taken) <= 1
    near_t = (np.abs(asked - steps.t[taken]) <= 1) | (np.abs(asked - steps.t[taken - 1]) <= 2)
    return len(set(asked[odd])) > 2 and bool(near_count[odd].all() or near_t[odd].all())


def _asked_for(runs: list[Run]) -> set[int]:
    return {
        len({k for k, _ in run.record.asked.get("epsilon", [])}) for run in runs if run.episodes > 1
    }


SIGNS: list[Sign] = [
    (
        Name(
            "argument-ignored",
            f"Your loop never calls epsilon, and explores at a rate of its own. {SCHEDULE}",
        ),
        lambda runs: _asked_for(runs) == {0},
    ),
    (
        Name("schedule-frozen", f"Your loop reads only one value of the schedule. {SCHEDULE}"),
        lambda runs: _asked_for(runs) == {1},
    ),
    (
        Name("schedule-by-step", f"You call epsilon with a count of steps. {SCHEDULE}"),
        _asks_by_step,
    ),
]


def _looking_up(
    state: Callable[[Any], Ints], table: Callable[[Any], Ints] | None = None
) -> dict[str, Any]:
    return {
        "rows": lambda s: s.tables[table(s) if table else s.now, state(s)],
        "rows_before": lambda s: s.tables[table(s) if table else s.before, state(s)],
    }


def _reading(episode: Callable[[Any], Ints]) -> Callable[[Any], Floats]:
    return lambda s: s.schedule.take(episode(s), mode="wrap")


def _other_number(name: str, s: Any) -> Floats:
    return np.full(len(s.action), s.numbers.get(name) or 0.0)


def _decayed(factor: float, clock: str, s: Any) -> Floats:
    return s.epsilon * factor ** getattr(s, clock)  # type: ignore[no-any-return]


def _strayed_earlier(s: Any) -> Bools:
    """In the same episode."""
    before = s.strayed.cumsum() - s.strayed
    return before > before[s.since]  # type: ignore[no-any-return]


def _shows_one_coin(every: list[Series]) -> bool:
    terms = [Terms(choices.TERMS, series) for series in every]
    return sum(int((_strayed_earlier(s) & (s.epsilon < 0.8)).sum()) for s in terms) > 50


def _masked(s: Any) -> Callable[[Floats], Floats]:
    return lambda rows: np.where(s.world.action_mask[s.state], rows, -np.inf)


MASK = "Your choices follow the action mask. In this assignment, every action may be taken."
NEXT_RATE, LAST_RATE = (
    f"Each episode explores at the rate of the one {side} it. {SCHEDULE}"
    for side in ("after", "before")
)
OLD_VALUES = "You choose actions by an old copy of the table, not by its values as they now stand."
DECAYS = (0.9, 0.95, 0.98, 0.99, 0.995, 0.999)

SLIPS = [
    Slip(
        "next-action-from-old-state",
        "You choose each action for the state that you have just left, not for the one that you "
        "are in.",
        **_looking_up(lambda s: s.state[s.place - (s.t > 0)]),
    ),
    Slip(
        "state-not-advanced",
        "You choose every action for the episode's first state, not for the one that you are in.",
        **_looking_up(lambda s: s.state[s.since]),
    ),
    Slip(
        FIRST_ACTION,
        "An episode's first action is not epsilon-greedy for its state. It must be chosen "
        "like any other: for the state that reset gave, with this episode's epsilon.",
        vague=True,
        counted=lambda s: s.t > 0,
    ),
    Slip(
        "explores-only-at-first",
        f"After an episode's first step, you always take the best action. {SCHEDULE}",
        UNCOMMON,
        rate=lambda s: s.epsilon * (s.t == 0),
    ),
    Slip(
        "acts-on-old-values",
        OLD_VALUES,
        UNCOMMON,
        **_looking_up(lambda s: s.state, lambda s: s.since),
    ),
    Slip(
        "acts-on-old-values",
        OLD_VALUES,
        UNCOMMON,
        **_looking_up(lambda s: s.state, lambda s: s.t * 0),
    ),
    Slip(
        "uses-action-mask", MASK, worth=_masked, explorable=lambda s: s.world.action_mask[s.state]
    ),
    Slip("uses-action-mask", MASK, UNCOMMON, worth=_masked),
    Slip("uses-action-mask", MASK, UNCOMMON, explorable=lambda s: s.world.action_mask[s.state]),
    Slip(
        "schedule-frozen",
        f"Every episode explores at the first one's rate. {SCHEDULE}",
        read=_reading(lambda s: s.t * 0),
    ),
    *(
        Slip(
            "schedule-reversed",
            f"You read the schedule from its end. {SCHEDULE}",
            UNCOMMON,
            read=_reading(episode),
        )
        for episode in (
            lambda s: s.episode[-1] - s.episode,
            lambda s: s.episode[-1] + 1 - s.episode,
        )
    ),
    Slip("schedule-off-by-one", NEXT_RATE, read=_reading(lambda s: s.episode + 1)),
    Slip("schedule-off-by-one", LAST_RATE, read=_reading(lambda s: (s.episode - 1).clip(0))),
    Slip("schedule-off-by-one", LAST_RATE, UNCOMMON, read=_reading(lambda s: s.episode - 1)),
    Slip(
        "schedule-by-state",
        f"You call epsilon with the state. {SCHEDULE}",
        RARE,
        read=_reading(lambda s: s.state),
    ),
    *(
        Slip(
            "wrong-exploration-rate",
            f"You explore with probability {name}. {SCHEDULE}",
            RARE,
            read=partial(_other_number, name),
        )
        for name in ("alpha", "gamma")
    ),
    Slip(
        "one-coin-an-episode",
        "Once an episode has explored, all of its later choices are random, as if one coin "
        "decided for the whole episode. Each step needs a coin of its own.",
        UNCOMMON,
        vague=True,
        when=_shows_one_coin,
        rate=lambda s: np.sign(s.epsilon),
        counted=lambda s: _strayed_earlier(s) | (s.epsilon == 0),
    ),
    *(
        Slip(
            "epsilon-decays-within-episode",
            f"You explore less and less as an episode goes on. {SCHEDULE}",
            RARE,
            rate=partial(_decayed, factor, "t"),
        )
        for factor in DECAYS
    ),
    *(
        Slip(
            "wrong-exploration-rate",
            f"As the run goes on, you explore ever less than the schedule says. {SCHEDULE}",
            RARE,
            rate=partial(_decayed, factor, clock),
        )
        for factor in DECAYS
        for clock in ("episode", "place")
    ),
]

EPSILON_GREEDY = Actor(
    {"epsilon": _schedule},
    ["epsilon_greedy_probs", "epsilon_greedy"],
    _faults,
    _fault_on_taxi,
    _name_crash,
)

"""A log of steps, checked against the world and laid out in columns."""

from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np

from checker.messages import Setup
from checker.slips import Slips
from reference_envs.world import Bools, Floats, Ints, World

UNPLAYED = -1  # the next action after an episode's last step
# A probe terminates an episode this many steps past its time limit. So a loop that ignores the
# limit still comes to an end, and the rest of what it does can be judged.
OVERTIME = 3
STRETCH_EPISODES = 50  # a run on Taxi is scored this often


class Inconsistent(Exception):
    """No run of the environment could have produced this record."""


class Steps(SimpleNamespace):
    """Each array has one entry for each step. The loop's numbers, such as alpha, are here too."""

    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    next_action: Ints
    terminated: Bools
    truncated: Bools
    last: Bools  # whether a reset, or the end, came next
    episode: Ints
    t: Ints  # counted from the episode's start
    place: Ints  # counted from the log's start
    since: Ints  # the place of the episode's first step
    updates: Ints  # how many times the loop learns from the step
    epsilon: Floats  # the episode's
    schedule: list[float]  # each episode's epsilon, over and over
    entries: Floats  # where known, the student's own values for the step's pair, just after it
    tables: Floats  # on a probe, the student's own: see Run
    world: World
    rules: dict[str, str]
    seed: int  # the run's

    def changed(self, slips: Slips) -> "Steps":
        """The steps as a loop with these slips would hand them to its update."""
        changes = {name: term(self) for slip in slips for name, term in slip.changes.items()}
        return Steps(**vars(self) | changes)

    def where(self, place: int) -> str:
        return f"episode {self.episode[place]}, step {self.t[place]}"


def read_steps(
    setup: Setup, seed: int, log: Sequence[int], first_steps: Sequence[int], played: int = 0
) -> Steps:
    """`played` is the number of episodes that came before these."""
    world = setup.world
    taken = np.fromiter(log, np.int64, len(log))
    bounds = np.array([*first_steps, len(log)], dtype=np.int64)
    lengths = np.diff(bounds)
    if (
        bounds[0]
        or (lengths <= 0).any()
        or ((taken < 0) | (taken >= len(world.arrays.state))).any()
    ):
        raise Inconsistent

    state, action, _, next_state, reward, terminated = (column[taken] for column in world.arrays)
    place, since = np.arange(len(log)), np.repeat(bounds[:-1], lengths)
    episode, t = np.repeat(played + np.arange(len(lengths)), lengths), place - since
    last = np.zeros(len(log), dtype=np.bool_)
    last[bounds[1:] - 1] = True
    jumps = (next_state[:-1] != state[1:]) & ~last[:-1]
    if jumps.any() or not set(state[bounds[:-1]].tolist()) <= set(world.starts):
        raise Inconsistent
    schedule = setup.epsilons or [0.0]
    epsilons = [schedule[(played + k) % len(schedule)] for k in range(len(lengths))]
    return Steps(
        **setup.numbers,
        state=state,
        action=action,
        reward=reward,
        next_state=next_state,
        next_action=np.where(last, UNPLAYED, np.append(action[1:], UNPLAYED)[: len(log)]),
        terminated=np.logical_or(terminated, t + 1 >= world.time_limit + OVERTIME),
        truncated=t + 1 >= world.time_limit,
        last=last,
        episode=episode,
        t=t,
        place=place,
        since=since,
        updates=np.ones_like(t),
        epsilon=np.repeat(epsilons, lengths),
        schedule=schedule,
        world=world,
        rules=setup.rules,
        seed=seed,
    )


def read_floats(data: bytes, *shape: int) -> Floats:
    if len(data) != np.prod(shape) * np.float64().nbytes:
        raise Inconsistent
    return np.frombuffer(data).reshape(shape)


def boundary_fact(steps: Steps, place: int) -> str:
    """A sentence on a step at which the episode did not end as the environment said."""
    where = f"In {steps.where(place)}"
    if steps.last[place]:
        return f"{where} neither terminated nor was truncated, but your loop left the episode."
    flag = "terminated" if steps.terminated[place] else "truncated"
    return f"{where} returned {flag}=True, but your loop stepped on without a reset."

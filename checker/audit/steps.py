"""A record of steps, checked against the model and laid out in columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from checker.messages import Lesson
from reference_envs.model import Bools, Floats, Ints

UNPLAYED = -1  # the next action after an episode's last step


class Inconsistent(Exception):
    """No run of the environment could have produced this record."""


class Steps(NamedTuple):
    """Each array has one entry for each step. The first fields are an update's arguments."""

    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    next_action: Ints
    terminated: Bools
    alpha: float | None
    gamma: float
    truncated: Bools
    last: Bools  # whether a reset, or the end, came next
    episode: Ints
    t: Ints
    updates: Ints  # how many times the update is called after the step
    since: Ints  # a Monte Carlo update learns from steps[since:until]
    until: Ints

    @property
    def previous_state(self) -> Ints:
        """The state one step earlier in the same episode, or the start itself."""
        return np.where(self.t > 0, np.roll(self.state, 1), self.state)


def read_steps(
    lesson: Lesson, pairs: Sequence[int], first_steps: Sequence[int], by_episode: bool
) -> Steps:
    model = lesson.model
    n_states, n_actions = model.shape
    pair = np.array(pairs, dtype=np.int64)
    bounds = np.array([*first_steps, len(pairs)], dtype=np.int64)
    lengths = np.diff(bounds)
    if (
        bounds[0] != 0
        or (lengths <= 0).any()
        or ((pair < 0) | (pair >= n_states * n_actions)).any()
    ):
        raise Inconsistent

    state, action = np.divmod(pair, n_actions)
    next_state = model.arrays.next_state.take(pair)
    episode = np.repeat(np.arange(len(lengths)), lengths)
    place = np.arange(len(pair))
    since = bounds[episode]
    t = place - since
    last = place + 1 == bounds[episode + 1]
    jumps = (next_state[:-1] != state[1:]) & ~last[:-1]
    if jumps.any() or not set(state[bounds[:-1]].tolist()) <= set(model.starts):
        raise Inconsistent
    return Steps(
        state=state,
        action=action,
        reward=model.arrays.reward.take(pair),
        next_state=next_state,
        next_action=np.where(last, UNPLAYED, np.roll(action, -1)),
        terminated=model.arrays.terminated.take(pair),
        alpha=lesson.alpha,
        gamma=lesson.gamma,
        truncated=t + 1 >= model.time_limit,
        last=last,
        episode=episode,
        t=t,
        updates=last.astype(np.int64) if by_episode else np.ones_like(t),
        since=since,
        until=place + 1,
    )


def read_tables(lesson: Lesson, data: bytes, count: int) -> Floats:
    if len(data) != count * len(lesson.table) * np.float64().nbytes:
        raise Inconsistent
    return np.frombuffer(data).reshape(count, *lesson.shape)


def boundary_fault(steps: Steps) -> str | None:
    """A sentence on the first episode that did not end when the environment said so."""
    done = steps.terminated | steps.truncated
    wrong = np.flatnonzero(done != steps.last)
    if not wrong.size:
        return None
    i = wrong[0]
    where = f"In episode {steps.episode[i]}, step {steps.t[i]}"
    if not done[i]:
        return f"{where} neither terminated nor was truncated, but your loop left the episode."
    flag = "terminated" if steps.terminated[i] else "truncated"
    return f"{where} returned {flag}=True, but your loop stepped on without a reset."

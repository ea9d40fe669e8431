"""The mistakes that any loop can make, whatever it learns.

A slip here says what the loop hands to a right update. So it gives no update rule away.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from checker.audit.run import Run, Sign
from checker.audit.steps import Steps
from checker.slips import RARE, UNCOMMON, Slip
from checker.verdict import Name
from reference_envs.world import Bools, Floats, Ints

FEWEST_EPISODES = 50  # fewer could all have something in common by chance

OWN_ENVIRONMENT = Name(
    "own-environment",
    "Your loop plays in an environment of its own. It must learn in the one that it is given.",
)
# By the flags that the loop stepped on after.
IGNORES = {
    ("truncated",): Name(
        "truncation-ignored",
        "Your loop ignores the time limit. A truncated step ends the episode too.",
    ),
    ("terminated",): Name(
        "termination-ignored",
        "Your loop steps on after a step that terminated. Such a step ends the episode.",
    ),
    ("terminated", "truncated"): Name(
        "episode-end-ignored",
        "Your loop steps on after both kinds of ending. Either flag alone ends the episode, and "
        "each episode starts with a reset.",
    ),
    (): Name(
        "both-flags-mishandled",
        "Your loop steps on after a step that is both terminated and truncated. The episode is "
        "over then too.",
    ),
}
NO_RESET = Name(
    "reset-missing",
    "Your loop begins its next episode without a reset, so it plays on in one that is over. Each "
    "episode starts with a reset.",
)
EXTRA_RESETS = Name(
    "extra-resets",
    "Your loop calls reset more often than it counts an episode. Each reset starts a new episode, "
    "so it belongs only at the start of one.",
)
TWO_STEPS = Name(
    "steps-in-pairs",
    "Your steps come in pairs, as if each pass of your loop called env.step twice. Each call "
    "moves the environment on.",
)
ONE_EPISODE = Name(
    "wrong-episode-count",
    "Only the first episode took any steps. Does the function return too early, or does a flag "
    "stay set from one episode to the next?",
)
EPISODE_COUNT = Name(
    "wrong-episode-count", "Your loop plays another number of episodes than `episodes` asks for."
)
SAME_SEED = Name(
    "same-seed-every-episode",
    "You pass the same seed to every reset, so each episode starts in the same state. A loop "
    "must learn from varied starts, and env is already seeded.",
)
TOO_EARLY = Name(
    "updates-before-stepping",
    "Your loop changes an entry before it has taken a step. It must learn from a step after it.",
)
OVERWRITES = Name(
    "table-replaced",
    "Your loop overwrites the table's starting values. It must learn on from those.",
)


def cut_short(lengths: set[int]) -> Name:
    steps = f"{min(lengths)} step{'s' * (min(lengths) > 1)}"
    rule = f"after {steps}" if len(lengths) == 1 else "by a rule of its own"
    hint = f"Your loop ends an episode {rule}. Only terminated and truncated end an episode."
    return Name("episode-cut-short", hint)


def steps_in_pairs(runs: list[Run]) -> bool:
    """Whether every episode has an even length, or every second step repeats an action."""
    t, action, last = (
        np.concatenate([getattr(run.steps, name) for run in runs])
        for name in ("t", "action", "last")
    )
    second, repeats = t % 2 == 1, action == np.roll(action, 1)
    if last.sum() < FEWEST_EPISODES or len(set(t[last])) <= 2:
        return False
    return bool(second[last].all() or (repeats[second].all() and not repeats[t > 0].all()))


def _learns_late(runs: list[Run]) -> bool:
    return not any(run.moved[:-1].any() for run in runs)


def _starts_afresh(run: Run) -> bool:
    """Whether every episode starts from one table, though the loop does change that table."""
    overwritten = (run.tables[0].ravel() != np.ravel(run.setup.tables)).any()
    changes = run.moved[:-1].any() or (overwritten and run.moved[-1])
    return bool(changes and (run.tables[run.record.first_steps] == run.tables[0]).all())


NOT_LEARNING: list[Sign] = [
    (
        Name(
            "table-replaced",
            "Every episode starts from the same table, so what the one before it learned is lost.",
        ),
        lambda runs: runs[0].episodes > 1 and _starts_afresh(runs[0]),
    ),
    (
        Name(
            "table-replaced",
            "Your loop learns in a table of its own. The table that it is given must change in "
            "place, as learning goes.",
        ),
        lambda runs: _learns_late(runs) and all(run.record.other_table for run in runs),
    ),
    (
        Name(
            "learns-after-the-run",
            "The table that your loop was given changes only when the last episode is over. It "
            "must change in place, as learning goes.",
        ),
        lambda runs: _learns_late(runs) and all(r.moved[-1] and r.episodes > 1 for r in runs),
    ),
    (
        Name(
            "never-learns",
            "The table that your loop was given never changed. It must change in place, as "
            "learning goes.",
        ),
        lambda runs: not any(run.moved.any() for run in runs),
    ),
]
OWN_TABLE = {name.id for name, _ in NOT_LEARNING}

# Mistakes that are known only by the steps on which they show.
ONLY_ON: list[tuple[Name, Callable[[Steps], Bools]]] = [
    (
        Name(
            "both-flags-mishandled",
            "What your loop learns is wrong only on a step that is both terminated and truncated. "
            "Such a step counts as terminated: it has no future value.",
        ),
        lambda s: s.terminated & s.truncated,
    ),
    (
        Name(
            "truncation-mishandled",
            "What your loop learns is wrong only at the time limit. See the write-up's rule on "
            "truncation.",
        ),
        lambda s: s.truncated,
    ),
    (
        Name(
            "termination-mishandled",
            "What your loop learns is wrong only on steps that terminate. Look at what your "
            "code does differently there.",
        ),
        lambda s: s.terminated,
    ),
    (
        Name("ending-mishandled", "What your loop learns is wrong only when an episode ends."),
        lambda s: s.last,
    ),
]


def so_far(steps: Steps) -> Floats:
    """The episode's total reward, up to and including each step."""
    running: Floats = steps.reward.cumsum()
    return running - (running - steps.reward)[steps.since]


def _visits(steps: Steps, by_action: bool) -> Ints:
    keys = steps.state * steps.world.shape[1] + steps.action * by_action
    distinct, which = np.unique(keys, return_inverse=True)
    return (keys[:, None] == distinct).cumsum(axis=0)[steps.place, which]


def _with_alpha(size: Callable[[Steps], Floats], steps: Steps) -> Floats | None:
    return None if steps.alpha is None else size(steps)


def _step_size(words: str, rank: int, *sizes: Callable[[Steps], Floats]) -> list[Slip]:
    hint = f"Your step size {words}. It must be the alpha that the loop is given, at every step."
    return [Slip("wrong-step-size", hint, rank, alpha=partial(_with_alpha, size)) for size in sizes]


def _decaying(rate: float, lead: int, steps: Steps) -> Floats:
    return steps.alpha * rate ** (steps.episode + lead)  # type: ignore[no-any-return]


FIRST_STATE = (
    "Every step is filed under the episode's first state. Each step belongs to the state in which "
    "it was taken."
)
PREVIOUS_REWARD = "You learn from the previous step's reward. Each step has its own reward."
RUNNING_TOTAL = "You learn from the episode's total so far, not from this step's reward alone."


def measured_step_size(shares: dict[int, Floats]) -> list[Slip]:
    """`shares` has, by each run's seed, how far each episode's first update went against ours."""
    if not any(len(set(each.round(6))) > 2 and each.min() >= 0 for each in shares.values()):
        return []
    words = "changes from one episode to the next"
    return _step_size(words, RARE, lambda s: s.alpha * shares[s.seed][s.episode])


SLIPS = [
    Slip("state-not-advanced", FIRST_STATE, state=lambda s: s.state[s.since]),
    Slip(
        "state-not-advanced",
        FIRST_STATE,
        UNCOMMON,
        state=lambda s: s.state[s.since],
        action=lambda s: s.action[s.since],
    ),
    Slip(
        "records-next-state",
        "Each step is filed under the state that it led to. It belongs to the state in which the "
        "action was taken.",
        state=lambda s: s.next_state,
    ),
    Slip(
        "alpha-gamma-swapped",
        "You step by gamma and discount by alpha. It is the other way round.",
        UNCOMMON,
        alpha=lambda s: s.gamma,
        gamma=lambda s: s.alpha,
    ),
    Slip(
        "records-previous-state",
        "Each step is filed under the state of the step before. It belongs to the state in which "
        "its action was taken.",
        UNCOMMON,
        state=lambda s: s.state[s.place - (s.t > 0)],
    ),
    Slip("running-total-as-reward", RUNNING_TOTAL, UNCOMMON, reward=so_far),
    Slip("running-total-as-reward", RUNNING_TOTAL, UNCOMMON, reward=lambda s: so_far(s) - s.reward),
    Slip(
        "previous-reward-used",
        PREVIOUS_REWARD,
        UNCOMMON,
        reward=lambda s: np.roll(s.reward, 1) * (s.t > 0),
    ),
    Slip(
        "previous-reward-used",
        PREVIOUS_REWARD,
        UNCOMMON,
        reward=lambda s: np.roll(s.reward, 1) * (s.place > 0),
    ),
    Slip(
        "updates-twice",
        "Your loop applies each update twice.",
        UNCOMMON,
        updates=lambda s: s.updates * 2,
    ),
    *_step_size(
        "is 1 divided by a count of visits",
        UNCOMMON,
        lambda s: 1 / _visits(s, True),
        lambda s: 1 / _visits(s, False),
        lambda s: 1 / (1 + _visits(s, True)),
    ),
    *_step_size(
        "falls from one episode to the next",
        UNCOMMON,
        *(partial(_decaying, rate, lead) for rate in (0.99, 0.999) for lead in (0, 1)),
    ),
    *_step_size("falls with each visit", RARE, lambda s: s.alpha / _visits(s, True)),
]

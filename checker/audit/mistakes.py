"""The catalogue of mistakes in a loop's own code.

Most entries say how the loop would have fed a right update, or which state and epsilon it would
have chosen its actions by. So they run locally too, and give no update rule away.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from checker.audit.evidence import Change, Evidence, Rewrite
from checker.audit.replay import Update
from checker.audit.run import Run
from checker.audit.steps import UNPLAYED, Steps
from checker.verdict import Name
from reference_envs.model import Floats

Symptom = Literal[
    "no steps", "boundaries", "episodes", "starts", "first table", "table", "actions", "totals"
]


class LoopMistake(NamedTuple):
    id: str
    symptoms: tuple[Symptom, ...]  # it is considered only when the audit's first finding is one
    explains: Callable[[Evidence], object]
    hint: str
    loose: bool = False  # it fits other mistakes too, so it is named only if none of them is

    @property
    def name(self) -> Name:
        return Name(self.id, self.hint)


def feeds(*rewrites: Rewrite, by_episode: bool | None = None) -> Callable[[Evidence], bool]:
    """The loop feeds its update the steps as one of these rewrites gives them."""
    return lambda evidence: (
        by_episode in (None, evidence.runs[0].update.by_episode)
        and any(map(evidence.table_fits, rewrites))
    )


def chooses(*changes: Change) -> Callable[[Evidence], bool]:
    """The loop chooses its actions as one of these changes says."""
    return lambda evidence: any(map(evidence.actions_fit, changes))


def always(holds: Callable[[Run], object]) -> Callable[[Evidence], bool]:
    return lambda evidence: evidence.every(holds)


def ever(holds: Callable[[Run], object]) -> Callable[[Evidence], bool]:
    return lambda evidence: any(holds(run) for run in evidence.runs)


def _overran(evidence: Evidence) -> tuple[bool, bool]:
    """Whether the loop ever stepped on after a termination, and after a truncation."""
    steps = [run.steps for run in evidence.runs]
    return (
        any((s.terminated & ~s.last).any() for s in steps),
        any((s.truncated & ~s.last).any() for s in steps),
    )


def _stops_at_limit(evidence: Evidence) -> bool:
    return evidence.every(lambda run: run.steps.last[run.steps.truncated].all())


def _without_last_step(steps: Steps, ending: str) -> Steps:
    ends = getattr(steps, ending)
    if (steps.updates == steps.last).all():
        return steps._replace(until=steps.until - ends)
    return steps._replace(updates=steps.updates * ~ends)


def _learns_from_next_action(evidence: Evidence) -> bool:
    update = evidence.runs[0].update
    if update.by_episode or "next_action" in update.params or "action" not in update.params:
        return False

    def as_sarsa(q: Floats, next_action: int, state: int, action: int, *rest: Any) -> None:
        # A next state whose values all equal the played one turns one update into the other.
        reward, next_state, *flags = rest
        padded = np.vstack([q, np.full(q.shape[1], q[next_state, next_action])])
        update.rule(padded, state, action, reward, len(q), *flags)
        q[...] = padded[:-1]

    sarsa = Update(as_sarsa, [update.params[0], "next_action", *update.params[1:]])
    return evidence.every(lambda run: not run.wrong_updates(run.steps, sarsa).size)


def _asks_by_step(run: Run) -> bool:
    asked, taken = np.array(run.record.asked, dtype=np.int64).reshape(-1, 2).T
    taken = taken.clip(0, len(run.steps.t) - 1)
    t, episode = run.steps.t, run.steps.episode
    # Calls with the episode's number may be there too, their results unused.
    odd = (asked != episode[taken]) & (asked != episode[taken - 1])
    near_count = np.abs(asked - taken) <= 1
    near_t = (np.abs(asked - t[taken]) <= 1) | (np.abs(asked - t[taken - 1]) <= 2)
    return len(set(asked[odd])) > 2 and bool(near_count[odd].all() or near_t[odd].all())


def _asks_once(run: Run) -> bool:
    return len({k for k, _ in run.record.asked}) == 1


def _keeps_first_action(run: Run) -> bool:
    return bool((run.steps.action == run.steps.action[run.steps.since]).all())


def _one_start(run: Run) -> bool:
    return len(set(run.steps.state[run.steps.t == 0][1:])) == 1


def _whole_as_it_goes(run: Run) -> Floats:
    totals = np.zeros(run.episodes)
    for k, reward in zip(run.steps.episode, run.steps.reward, strict=True):
        totals[k] = int(totals[k] + reward)
    return totals


MISTAKES = [
    LoopMistake(
        "own-environment",
        ("no steps",),
        ever(lambda run: run.record.other_env),
        "Your loop plays in an environment of its own. Use the env that it is given.",
    ),
    LoopMistake(
        "truncation-ignored",
        ("boundaries",),
        lambda e: _overran(e) == (False, True),
        "Your loop ignores the time limit. An episode ends when a step is terminated or truncated.",
    ),
    LoopMistake(
        "termination-ignored",
        ("boundaries",),
        lambda e: _overran(e)[0] and _stops_at_limit(e),
        "Your loop only stops at the time limit. An episode also ends when a step is terminated.",
    ),
    LoopMistake(
        "episode-end-ignored",
        ("boundaries",),
        lambda e: _overran(e) == (True, True),
        "Your loop steps on after both kinds of ending. Either flag alone ends the episode, "
        "and each episode starts with a reset.",
    ),
    LoopMistake(
        "episode-cut-short",
        ("boundaries",),
        lambda e: _overran(e) == (False, False),
        "Your loop ends episodes by a rule of its own, such as a step limit or a certain reward. "
        "Only terminated and truncated end an episode.",
    ),
    LoopMistake(
        "wrong-episode-count",
        ("episodes",),
        always(lambda run: run.episodes == 1),
        "Only the first episode took any steps. Is `return` inside the episode loop, or is a flag "
        "such as `done` left set from one episode to the next?",
    ),
    LoopMistake(
        "wrong-episode-count",
        ("episodes",),
        lambda e: True,
        "Play exactly `episodes` episodes, counted from 0.",
    ),
    LoopMistake(
        "same-seed-every-episode",
        ("starts",),
        always(lambda run: run.record.same_seed and _one_start(run)),
        "You pass the same seed to every reset, so each episode starts in the same state. "
        "env is already seeded: call env.reset() with no seed.",
    ),
    LoopMistake(
        "table-replaced",
        ("table",),
        always(lambda run: run.record.other_table and not run.moved()[:-1].any()),
        "Your loop learns in a table of its own. Update the one that it is given, in place, "
        "as learning goes.",
    ),
    LoopMistake(
        "table-replaced",
        ("first table",),
        lambda e: True,
        "Your loop overwrites the table's starting values. Learn on from the ones it is given.",
    ),
    LoopMistake(
        "never-learns",
        ("table",),
        always(lambda run: not run.moved().any()),
        "The table never changed. Is the update called, and on the table that you were given?",
        loose=True,
    ),
    LoopMistake(
        "truncation-as-terminal",
        ("table",),
        feeds(lambda s: s._replace(terminated=s.last)),
        "You treat the time limit as a termination. A step that is only truncated ends the "
        "episode but still bootstraps: give the update `terminated`, not `done`.",
    ),
    LoopMistake(
        "flags-swapped",
        ("table",),
        feeds(lambda s: s._replace(terminated=s.truncated)),
        "Your update is told `truncated` in place of `terminated`. step returns terminated first.",
    ),
    LoopMistake(
        "bootstraps-past-terminal",
        ("table",),
        feeds(lambda s: s._replace(terminated=s.terminated & False)),
        "Your update is never told that a step terminated, so it adds the terminal state's value. "
        "A step that terminated has no future value.",
    ),
    LoopMistake(
        "final-update-skipped",
        ("table",),
        feeds(
            lambda s: _without_last_step(s, "last"),
            lambda s: _without_last_step(s, "terminated"),
            lambda s: _without_last_step(s, "truncated"),
        ),
        "Your loop leaves the episode before it learns from the last step. That step counts too.",
    ),
    LoopMistake(
        "state-not-advanced",
        ("table",),
        feeds(
            lambda s: s._replace(state=s.state[s.since]),
            lambda s: s._replace(state=s.state[s.since], action=s.action[s.since]),
        ),
        "Every step is filed under the episode's first state. Move `state` on after each step.",
    ),
    LoopMistake(
        "records-next-state",
        ("table",),
        feeds(lambda s: s._replace(state=s.next_state)),
        "Each step is filed under the state that it led to. Use the state that the action was "
        "taken in, and move `state` on only afterwards.",
    ),
    LoopMistake(
        "states-swapped",
        ("table",),
        feeds(lambda s: s._replace(state=s.next_state, next_state=s.state), by_episode=False),
        "Your update is given state and next_state the wrong way round.",
    ),
    LoopMistake(
        "running-total-as-reward",
        ("table",),
        feeds(
            lambda s: s._replace(reward=s.reward.cumsum() - (s.reward.cumsum() - s.reward)[s.since])
        ),
        "Your update is given the episode's total so far. It needs this step's reward alone.",
    ),
    LoopMistake(
        "alpha-gamma-swapped",
        ("table",),
        feeds(lambda s: s._replace(alpha=s.gamma, gamma=s.alpha or 0), by_episode=False),
        "Your update is given alpha and gamma the wrong way round.",
    ),
    LoopMistake(
        "truncation-mishandled",
        ("table",),
        always(lambda run: run.steps.truncated[run.wrong_updates(run.steps, run.update)].all()),
        "Your loop goes wrong only at the time limit. There, TD methods bootstrap as on any other "
        "step, and Monte Carlo learns from just the rewards that it saw.",
        loose=True,
    ),
    LoopMistake(
        "updates-twice",
        ("table",),
        feeds(lambda s: s._replace(updates=s.updates * 2)),
        "Your loop applies each update twice.",
    ),
    LoopMistake(
        "updates-mid-episode",
        ("table",),
        ever(lambda run: run.update.by_episode and run.moved()[~run.steps.last].any()),
        "The table changes in the middle of an episode. Monte Carlo learns once, when the episode "
        "is over: move the update out of the step loop.",
    ),
    LoopMistake(
        "updates-at-episode-end",
        ("table",),
        always(
            lambda run: (
                not run.update.by_episode
                and run.moved()[:-1].any()
                and not run.moved()[~run.steps.last].any()
            )
        ),
        "The table only changes when an episode ends. TD methods learn after every step: "
        "move the update into the step loop.",
    ),
    LoopMistake(
        "truncated-episodes-skipped",
        ("table",),
        feeds(
            lambda s: s._replace(updates=s.updates * s.terminated),
            lambda s: s._replace(updates=s.updates * ~s.truncated),
            by_episode=True,
        ),
        "Your loop does not learn from episodes that hit the time limit. Learn from every one.",
    ),
    LoopMistake(
        "episode-not-cleared",
        ("table",),
        feeds(lambda s: s._replace(since=s.since * 0), by_episode=True),
        "Each update also gets the steps of earlier episodes. Start a new list for each episode.",
    ),
    LoopMistake(
        "counts-reset-each-episode",
        ("table",),
        feeds(lambda s: s._replace(alpha=s.alpha or 1.0), by_episode=True),
        "With alpha=None, every step size is 1, as if no pair had been seen before. "
        "Make the counts once, before the first episode.",
    ),
    LoopMistake(
        "action-not-advanced",
        ("table", "actions"),
        always(_keeps_first_action),
        "Your loop repeats each episode's first action. Move `action` on after each step.",
    ),
    LoopMistake(
        "next-action-redrawn",
        ("table",),
        feeds(lambda s: s._replace(next_action=s.next_action * 0 + UNPLAYED)),
        "Your target holds one action, and then you play another. SARSA takes the very action "
        "that it learned from: choose it once, and carry it into the next step.",
        loose=True,
    ),
    LoopMistake(
        "q-learning-is-sarsa",
        ("table",),
        _learns_from_next_action,
        "Your target uses the value of an action that you drew, which is SARSA. "
        "Q-learning uses the next state's best value, whatever is played.",
    ),
    LoopMistake(
        "next-action-from-old-state",
        ("actions",),
        chooses(lambda c, s: c._replace(state=s.previous_state)),
        "You choose each action for the state that you have just left. Use the next state.",
    ),
    LoopMistake(
        "state-not-advanced",
        ("actions",),
        lambda e: (
            not e.every(_keeps_first_action)
            and e.actions_fit(lambda c, s: c._replace(state=s.state[s.since]))
        ),
        "You choose every action for the episode's first state. Move `state` on after each step.",
    ),
    LoopMistake(
        "first-action-chosen-wrongly",
        ("actions",),
        lambda e: e.probs and e.actions_fit(lambda c, s: c._replace(counted=s.t > 0)),
        "Only each episode's first action goes wrong. Choose it after the reset, epsilon-greedily "
        "for the new state, with this episode's epsilon.",
    ),
    LoopMistake(
        "acts-on-old-values",
        ("actions",),
        lambda e: (
            e.probs
            and chooses(
                lambda c, s: c._replace(table=s.since), lambda c, s: c._replace(table=s.t * 0)
            )(e)
        ),
        "You choose actions by an old copy of the table. Use its values as they now stand.",
    ),
    LoopMistake(
        "uses-action-mask",
        ("actions",),
        lambda e: e.probs and e.every(lambda run: (run.steps.state != run.steps.next_state).all()),
        "You never take an action that the action mask rules out. Do not use the mask.",
    ),
    LoopMistake(
        "schedule-frozen",
        ("actions",),
        lambda e: (
            e.probs
            and (e.every(_asks_once) or e.actions_fit(lambda c, s: c._replace(episode=s.t * 0)))
        ),
        "Every episode explores at the same rate. Episode k uses epsilon(k): ask again each time.",
    ),
    LoopMistake(
        "schedule-by-step",
        ("actions",),
        lambda e: _asks_by_step(e.runs[0]),
        "You call epsilon with the number of the step. It takes the number of the episode.",
    ),
    LoopMistake(
        "schedule-off-by-one",
        ("actions",),
        lambda e: (
            e.probs
            and (
                e.actions_fit(lambda c, s: c._replace(episode=s.episode + 1))
                or e.actions_fit(lambda c, s: c._replace(episode=s.episode - 1))
                or e.actions_fit(lambda c, s: c._replace(episode=(s.episode - 1).clip(0)))
            )
        ),
        "Each episode explores at its neighbour's rate. Episode k, from 0, uses epsilon(k).",
    ),
    LoopMistake(
        "argument-ignored",
        ("actions",),
        lambda e: e.probs and e.every(lambda run: not run.record.asked),
        "Your loop never calls epsilon. Episode k uses epsilon(k), not a rate of your own.",
        loose=True,
    ),
    LoopMistake(
        "given-policy-ignored",
        ("actions",),
        lambda e: e.probs is None and not e.actions_fit(),
        "Prediction evaluates the policy that it is given: take the action policy(state).",
        loose=True,
    ),
    LoopMistake(
        "policy-remembered",
        ("actions",),
        lambda e: (
            e.probs is None
            and e.actions_fit()
            and e.every(lambda run: len(set(run.record.pairs)) == len(set(run.steps.state)))
        ),
        "You take the same action at every visit. The policy may be random: ask it at each step.",
    ),
    LoopMistake(
        "totals-discounted",
        ("totals",),
        lambda e: e.totals_fit(lambda r: r.totals(r.steps.reward * r.steps.gamma**r.steps.t)),
        "Those are discounted returns. Return each episode's plain sum of rewards.",
    ),
    LoopMistake(
        "totals-not-reset",
        ("totals",),
        lambda e: e.totals_fit(lambda r: r.totals(r.steps.reward).cumsum()),
        "Each total includes the earlier episodes. Start from zero for each episode.",
    ),
    LoopMistake(
        "totals-last-reward-only",
        ("totals",),
        lambda e: e.totals_fit(lambda r: r.steps.reward[r.steps.last]),
        "Each total is just the episode's last reward. Add up all of them.",
    ),
    LoopMistake(
        "totals-miss-last-reward",
        ("totals",),
        lambda e: (
            e.totals_fit(lambda r: r.totals(r.steps.reward * ~r.steps.last))
            or e.totals_fit(lambda r: r.totals(r.steps.reward * ~r.steps.terminated))
        ),
        "Each total leaves out the episode's last reward.",
    ),
    LoopMistake(
        "totals-count-steps",
        ("totals",),
        lambda e: e.totals_fit(lambda r: r.totals(np.ones(len(r.steps.t)))),
        "Those are the episodes' lengths. Return their total rewards.",
    ),
    LoopMistake(
        "totals-averaged",
        ("totals",),
        lambda e: e.totals_fit(lambda r: r.totals(r.steps.reward) / np.bincount(r.steps.episode)),
        "Those are mean rewards for a step. Return each episode's sum.",
    ),
    LoopMistake(
        "totals-made-whole",
        ("totals",),
        lambda e: (
            e.totals_fit(lambda r: np.trunc(r.totals(r.steps.reward)))
            or e.totals_fit(_whole_as_it_goes)
        ),
        "Each total has lost its fraction, as it would in an integer array.",
    ),
    LoopMistake(
        "returns-the-table",
        ("totals",),
        lambda e: e.totals_fit(lambda r: r.tables[-1].ravel()),
        "That is the table, which the caller already has. Return each episode's total reward.",
    ),
    LoopMistake(
        "totals-every-step",
        ("totals",),
        always(lambda run: np.size(run.record.totals) == len(run.steps.t)),  # type: ignore[arg-type]
        "You return one number for each step. Return one for each episode.",
    ),
]

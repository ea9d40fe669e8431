"""The catalogue of mistakes in single-step functions: an id, a hint and the wrong rule.

Several rules under one id are different ways of writing the same mistake. A hint says what the
code does and what it should do, never how, and may quote the fields of `wording.facts`.
"""

from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from autograder.diagnosis.rules import (
    Rules,
    blend,
    first_visits,
    mc,
    mixture,
    returns,
    selection,
    td,
)
from checker.crashes import HARD_CODED
from checker.verdict import Name
from reference_envs.model import Floats
from solution.agents import discounted_returns as right_returns
from solution.agents import epsilon_greedy_probs as right_probs
from solution.agents import mc_update


class Mistake(NamedTuple):
    id: str
    hint: str
    rules: Rules

    @property
    def name(self) -> Name:
        return Name(self.id, self.hint)


def _others(q: Floats) -> list[int]:
    return [action for action in range(len(q)) if action != q.argmax()]


def _is_best(q: Floats) -> Any:
    return np.arange(len(q)) == q.argmax()


def _without_best_share(q: Floats, epsilon: float) -> Floats:
    return np.where(_is_best(q), 1 - epsilon, epsilon / len(q))


def _fixed_count(n: int) -> Rules:
    return [
        *selection(lambda q, e: mixture(q, e, range(n))),
        *selection(lambda q, e: right_probs(q, e) + np.zeros(n)),  # crashes on any other length
        ("epsilon_greedy_probs", lambda q, e: e / n + (1 - e) * np.eye(n)[q.argmax()]),
        ("epsilon_greedy_probs", lambda q, e: e / n + (1 - e) * _is_best(q)),
    ]


def _last_visits(pairs: list[tuple[int, int]]) -> list[int]:
    return [t for t, pair in enumerate(pairs) if pair not in pairs[t + 1 :]]


def _powers(rewards: list[float], gamma: float) -> Any:
    return gamma ** np.arange(len(rewards))


def _whole_as_it_goes(rewards: list[float], gamma: float) -> list[float]:
    kind = np.array(rewards).dtype.type
    return list(accumulate(reversed(rewards), lambda g, r: kind(r + gamma * g)))[::-1]


def _overwriting_alpha(
    direction: int,
    always_counts: bool,
    q: Floats,
    counts: Any,
    episode: Any,
    alpha: Any,
    gamma: float,
) -> None:
    pairs = [(state, action) for state, action, _ in episode]
    if alpha is None:
        visited = list(dict.fromkeys(pairs))[::direction]
        for pair in visited if always_counts else visited[:1]:
            counts[pair] += 1
        alpha = 1 / counts[visited[0]]
    mc_update(q, counts, episode, alpha, gamma)


PAST_TERMINAL = Mistake(
    "bootstraps-past-terminal",
    "This step terminated, yet your target adds a value from state {next_state}. Nothing follows "
    "the end of an episode, whatever the table holds there: when `terminated` is true, the target "
    "is the reward alone.",
    td(lambda s: s.result(terminated=False)),
)

STARTS_AT_ZERO = Mistake(
    "best-value-starts-at-zero",
    "Your code misses the best action when every value is negative, as if its search started "
    "from a best value of 0.",
    selection(lambda q, e: mixture(q, e, range(len(q)), None if q.max() > 0 else 0))
    + selection(lambda q, e: mixture(q, e, range(len(q)), None if q.max() > 0 else -1)),
)

EXPECTED_SARSA = Mistake(
    "expected-sarsa",
    "Your target averages the values in state {next_state}, which is Expected SARSA. "
    "SARSA uses the value of the one action that it will take.",
    td(lambda s: s.result(s.row.mean()), "sarsa_update")
    + td(lambda s: s.result(right_probs(s.row, 0.1) @ s.row), "sarsa_update"),
)

COUNT_OUT_OF_STEP = Mistake(
    "count-out-of-step",
    "Your count is out of step with your updates. It starts at zero, and gains one for each "
    "episode in which the pair is visited, however often. Only then do you step by 1/count.",
    mc(count=lambda before, visits: (before + visits, before + 1))
    + mc(count=lambda before, visits: (before + visits, before + visits))
    + mc(count=lambda before, visits: (before + 1, before))
    + mc(count=lambda before, visits: (before + 1, max(before, 1)))
    + mc(count=lambda before, visits: (before + 1, before + 2))
    + mc(count=lambda before, visits: (before, before + 1)),
)

MISTAKES = [
    # Action selection
    Mistake(
        "epsilon-inverted",
        "You explore with probability 1 - epsilon. Epsilon is the chance of a random action.",
        selection(lambda q, e: right_probs(q, 1 - e)),
    ),
    Mistake(
        "never-explores",
        "You always take the best action, or the likeliest, whatever epsilon is. Draw at random.",
        selection(lambda q, e: right_probs(q, 0))
        + [("epsilon_greedy", lambda q, e: right_probs(right_probs(q, e), 0))],
    ),
    Mistake(
        "always-explores",
        "You always act at random, whatever epsilon is.",
        selection(lambda q, e: right_probs(q, 1)),
    ),
    Mistake(
        "last-action-never-explored",
        "Exploring never picks the last action. NumPy's upper bounds, like range's, are "
        "exclusive: do not subtract one.",
        selection(lambda q, e: mixture(q, e, range(len(q) - 1))),
    ),
    Mistake(
        "first-action-never-explored",
        "Exploring never picks action 0. Actions are counted from 0.",
        selection(lambda q, e: mixture(q, e, range(1, len(q)))),
    ),
    Mistake(
        "explores-past-last-action",
        "Exploring can pick one past the last action. random.randint includes its upper bound.",
        selection(lambda q, e: mixture(q, e, range(len(q) + 1))),
    ),
    Mistake(str(HARD_CODED.id), HARD_CODED.hint, _fixed_count(4) + _fixed_count(6)),
    Mistake(
        "exploration-excludes-greedy",
        "You share epsilon among the other actions only. Exploring may pick the best action too.",
        selection(lambda q, e: mixture(q, e, _others(q))),
    ),
    STARTS_AT_ZERO,
    Mistake(
        "greedy-picks-worst",
        "Your greedy choice is the action with the lowest value. It should have the highest.",
        selection(lambda q, e: right_probs(-q, e)),
    ),
    Mistake(
        "greedy-by-magnitude",
        "Your greedy choice is the value furthest from zero. It should be the highest.",
        selection(lambda q, e: right_probs(np.abs(q), e)),
    ),
    Mistake(
        "best-share-overwritten",
        "The best action gets 1 - epsilon, but loses its share of epsilon. It gets both, and then "
        "the probabilities sum to 1 with no rescaling.",
        [
            ("epsilon_greedy_probs", _without_best_share),
            ("epsilon_greedy_probs", lambda q, e: _without_best_share(q, e) / (1 - e / len(q))),
        ],
    ),
    Mistake(
        "epsilon-not-shared",
        "Each action gets the whole of epsilon. They share it.",
        [
            ("epsilon_greedy_probs", lambda q, e: e + (1 - e) * _is_best(q)),
            ("epsilon_greedy_probs", lambda q, e: np.where(_is_best(q), 1 - e, e)),
        ],
    ),
    # Returns
    Mistake(
        "discount-ignored",
        "That is the result with gamma = 1: your code does not discount.",
        returns(lambda r, g: right_returns(r, 1)) + td(lambda s: s.result(gamma=1)),
    ),
    Mistake(
        "returns-forwards",
        "You accumulate from the first reward onwards, so a return holds the rewards before its "
        "step. G_t holds the rewards from step t to the end.",
        returns(lambda r, g: right_returns(r[::-1], g)[::-1])
        + returns(lambda r, g: right_returns(r[::-1], g))
        + returns(lambda r, g: np.cumsum(_powers(r, g) * r)),
    ),
    Mistake(
        "returns-reversed",
        "Your returns are right, but in reverse order. The first step needs G_0.",
        returns(lambda r, g: right_returns(r, g)[::-1]),
    ),
    Mistake(
        "reward-off-by-one",
        "Each return starts one reward late. G_t starts with step t's own reward.",
        returns(lambda r, g: right_returns([*r[1:], 0], g))
        + returns(lambda r, g: np.subtract(right_returns(r, g), r)),
    ),
    Mistake(
        "whole-return-everywhere",
        "Every step gets the whole episode's return, G_0. G_t leaves out the rewards before t.",
        returns(lambda r, g: right_returns(r, g)[:1] * len(r)),
    ),
    Mistake(
        "discount-from-episode-start",
        "You discount each reward by its distance from the episode's start. For G_t, the "
        "distance is counted from step t.",
        returns(lambda r, g: _powers(r, g) * right_returns(r, g)),
    ),
    Mistake(
        "first-reward-discounted",
        "You discount the step's own reward too. Only what comes after it is discounted.",
        returns(lambda r, g: np.multiply(g, right_returns(r, g)))
        + td(lambda s: s.result(reward=s.gamma * s.reward)),
    ),
    Mistake(
        "discount-not-compounded",
        "You apply gamma once to a reward, however far off it is. Each further step discounts it "
        "again.",
        returns(lambda r, g: np.multiply(g, right_returns(r, 1)) + np.multiply(1 - g, r))
        + returns(lambda r, g: np.multiply(g, right_returns(r, 1))),
    ),
    Mistake(
        "returns-look-one-step",
        "Your return stops after a reward or two. G_t runs to the end of the episode.",
        returns(lambda r, g: r) + returns(lambda r, g: r + np.multiply(g, [*r[1:], 0])),
    ),
    Mistake(
        "last-reward-dropped",
        "Your returns leave out the episode's last reward.",
        returns(lambda r, g: right_returns([*r[:-1], 0], g)),
    ),
    Mistake(
        "first-return-missing",
        "G_0 is never worked out. Check where your backward loop stops.",
        [("discounted_returns", lambda r, g: [0, *right_returns(r, g)[1:]])],
    ),
    Mistake(
        "returns-made-whole",
        "Your returns lose their fractions when the rewards are integers, as they do in an array "
        "that takes its type from the rewards.",
        returns(lambda r, g: np.array(right_returns(r, g)).astype(np.array(r).dtype))
        + returns(_whole_as_it_goes),
    ),
    # Monte Carlo updates
    Mistake(
        "last-visit",
        "A repeated pair learns from its last visit, as happens when you walk backwards and skip "
        "the pairs already seen. It should learn from its first.",
        mc(visits=_last_visits),
    ),
    Mistake(
        "every-visit",
        "A repeated pair learns from every visit. It should learn from the first alone: if you "
        "test for that, the test never fires.",
        mc(visits=lambda pairs: range(len(pairs)))
        + mc(visits=lambda pairs: reversed(range(len(pairs)))),
    ),
    Mistake(
        "first-visit-by-state",
        "You skip a step whose state was seen before, even with a new action. "
        "First visits are by state-action pair.",
        mc(visits=lambda pairs: first_visits([state for state, _ in pairs])),
    ),
    Mistake(
        "first-visit-by-action",
        "You skip a step whose action was seen before, even in a new state. "
        "First visits are by state-action pair.",
        mc(visits=lambda pairs: first_visits([action for _, action in pairs])),
    ),
    Mistake(
        "return-looked-up-by-state",
        "Every action in a state gets the return from that state's first visit. "
        "Each pair needs the return from its own first visit.",
        mc(target_step=lambda pairs, t: [state for state, _ in pairs].index(pairs[t][0])),
    ),
    Mistake(
        "returns-out-of-line",
        "After a repeated pair, each pair gets an earlier step's return, as happens when you drop "
        "the repeats and keep all the returns. Each pair needs the return from its own step.",
        mc(target_step=lambda pairs, t: first_visits(pairs).index(t)),
    ),
    Mistake(
        "step-left-out",
        "You do not learn from one end of the episode. Check your loop's first and last step.",
        mc(visits=lambda pairs: first_visits(pairs[:-1]))
        + mc(visits=lambda pairs: first_visits(pairs)[1:]),
    ),
    COUNT_OUT_OF_STEP,
    Mistake(
        "step-size-carried-over",
        "Every pair moves by one pair's 1/count, as happens when you store that in `alpha`, which "
        "is then no longer None. Each pair has its own step size.",
        [
            ("mc_update", partial(_overwriting_alpha, step, always))
            for step in (1, -1)
            for always in (True, False)
        ],
    ),
    # Moving a value towards its target
    Mistake(
        "not-in-place",
        "The table did not change. Store the new value in the array that you were given, not in "
        "a copy or a local variable: what you return is ignored.",
        blend(lambda old, target, step: old)
        + mc(blend=lambda old, target, step: old, count=lambda before, visits: (before, 1)),
    ),
    Mistake(
        "alpha-ignored",
        "The value jumps all the way to its target, as if the step size were 1.",
        blend(lambda old, target, step: target),
    ),
    Mistake(
        "old-value-not-subtracted",
        "You add a share of the target itself. Add a share of the error: how far the target is "
        "from the old value.",
        blend(lambda old, target, step: old + step * target),
    ),
    Mistake(
        "old-value-not-kept",
        "You store only the change, and lose the old value. The change is added to it.",
        blend(lambda old, target, step: step * (target - old))
        + blend(lambda old, target, step: step * target),
    ),
    Mistake(
        "old-value-counted-twice",
        "You both shrink the old value by 1 - alpha and subtract it from the target, or add it "
        "back twice. The two forms of the update are alternatives: use one.",
        blend(lambda old, target, step: (1 - step) * old + step * (target - old))
        + blend(lambda old, target, step: 2 * old + step * (target - old))
        + blend(lambda old, target, step: (2 - step) * old + step * target),
    ),
    Mistake(
        "error-sign-flipped",
        "The value moves away from its target. Check the sign of your error.",
        blend(lambda old, target, step: old - step * (target - old)),
    ),
    Mistake(
        "old-value-added",
        "Your error adds the old value to the target. It should be their difference.",
        blend(lambda old, target, step: old + step * (target + old)),
    ),
    Mistake(
        "alpha-bracket-misplaced",
        "Alpha scales only part of your error. It scales all of it: check your brackets.",
        td(lambda s: s.alpha * s.reward + s.gamma * s.future),
    ),
    # TD targets
    PAST_TERMINAL,
    Mistake(
        "terminal-flag-inverted",
        "You add the next state's value only when the step terminated. It is the other way "
        "round: a step that terminated has no future value, and every other step has one.",
        td(lambda s: s.result(terminated=not s.terminated)),
    ),
    Mistake(
        "never-bootstraps",
        "Your target is the reward alone. Unless the step terminated, it also holds a discounted "
        "value from state {next_state}.",
        td(lambda s: s.result(terminated=True)),
    ),
    Mistake(
        "final-update-skipped",
        "You learn nothing from a step that terminates. It has no future value, but its reward "
        "still counts.",
        td(lambda s: s.old if s.terminated else s.result()),
    ),
    Mistake(
        "terminal-reward-dropped",
        "On a step that terminates, your whole target is 0. Only the future value is: "
        "the reward still counts.",
        td(lambda s: s.result(reward=0 if s.terminated else s.reward)),
    ),
    Mistake(
        "reward-ignored",
        "Your target leaves out the reward.",
        td(lambda s: s.result(reward=0)),
    ),
    Mistake(
        "alpha-used-as-gamma",
        "You discount the next value by alpha. Alpha is the step size; gamma is the discount.",
        td(lambda s: s.result(gamma=s.alpha)),
    ),
    Mistake(
        "alpha-gamma-swapped",
        "You step by gamma and discount by alpha. It is the other way round.",
        td(lambda s: s.result(alpha=s.gamma, gamma=s.alpha)),
    ),
    Mistake(
        "gamma-discounts-old-value",
        "Gamma multiplies the old value as well as the next one. It discounts the next value "
        "alone: check your brackets.",
        td(lambda s: s.old + s.alpha * (s.reward + s.gamma * (s.future - s.old))),
    ),
    Mistake(
        "bootstraps-from-current-state",
        "Your target uses a value from state {state}, which the step left. "
        "It needs one from the next state, {next_state}.",
        td(lambda s: s.result(next_state=s.state), "td0_update", "sarsa_update")
        + td(lambda s: s.result(s.old), "sarsa_update", "q_learning_update"),
    ),
    Mistake(
        "sarsa-is-q-learning",
        "That is Q-learning's result: your target uses the best value in state {next_state} "
        "({best_next}). SARSA uses the action that it will take ({next_value}).",
        td(lambda s: s.result(s.row.max()), "sarsa_update"),
    ),
    EXPECTED_SARSA,
    Mistake(
        "next-action-ignored",
        "Your target looks up the action just taken ({action}) in the next state. "
        "SARSA uses the action that it will take there.",
        td(lambda s: s.result(s.row[s.action]), "sarsa_update"),
    ),
    Mistake(
        "argmax-for-max",
        "Your target uses the best action's number as if it were its value ({best_next}). "
        "argmax gives a position; you need the value at it.",
        td(lambda s: s.result(s.row.argmax()), "q_learning_update"),
    ),
    Mistake(
        "max-over-one-action",
        "Your target looks only at action {action}, the one just taken. "
        "Q-learning uses the best of all the actions in state {next_state} ({best_next}).",
        td(lambda s: s.result(s.row[s.action]), "q_learning_update")
        + td(lambda s: s.result(s.table[:, s.action].max()), "q_learning_update"),
    ),
    Mistake(
        "max-over-current-state",
        "Your target uses the best value in state {state}, which the step left. "
        "It needs the best in the next state, {next_state} ({best_next}).",
        td(lambda s: s.result(next_state=s.state), "q_learning_update"),
    ),
    Mistake(
        "max-over-whole-table",
        "Your target uses the best value in the whole table. "
        "It needs the best in state {next_state} alone ({best_next}).",
        td(lambda s: s.result(s.table.max()), "q_learning_update"),
    ),
]

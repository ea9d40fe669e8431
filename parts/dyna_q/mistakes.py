"""The planning formula, and the mistakes that are this part's own. Staff only."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import permutations
from typing import Any

from checker.audit.replay import Replay
from checker.cases import label, same
from checker.slips import COMMON, RARE, UNCOMMON, Formula, Observation, Slip, Term, Terms
from checker.verdict import Name
from parts.common.mistakes import fixed
from parts.dyna_q.acting import ENTRY
from parts.dyna_q.part import PART
from parts.dyna_q.recalling import Pair, recalled
from parts.q_learning import mistakes as q_learning
from reference_envs.world import Floats

ONE_STEP = q_learning.formulas({})["q_learning_update"]
# A plan has many steps, so a hint cannot quote the numbers of one.
UNQUOTED = {
    r"state \{state\}": "the state",
    r"state \{next_state\}": "the next state",
    r"action \{action\}, the one just taken": "the pair's own action",
    r"the state, which": "the state that",
    r"This step terminated, yet you treat it": "You treat a step that terminated",
    r"though this step did not": "even where a step did not",
    r"( \(|, )\{\w+\}\)?": "",
}


def _in_each_step(slip: Slip) -> Slip:
    """One of Q-learning's slips, as a slip of the whole plan."""
    hint = slip.hint
    for pattern, words in UNQUOTED.items():
        hint = re.sub(pattern, words, hint)
    changes = {f"each_{name}": fixed(term) for name, term in slip.changes.items()}
    return slip.but(hint=hint, changes=changes)


STEP_SLIPS = [_in_each_step(slip) for slip in ONE_STEP.slips if not slip.only_in_loops]
EACH = sorted({name for slip in STEP_SLIPS for name in slip.changes})


def _plan(s: Any) -> None:
    changes = {name.removeprefix("each_"): term for name in EACH if (term := getattr(s, name))}
    slips = [Slip("", "").but(changes=changes)]

    def step(pair: Pair, entry: Any, q: Floats, **more: Any) -> dict[str, Any]:
        names = ("state", "action", "reward", "next_state", "terminated")
        given = dict(zip(names, (*pair, *entry), strict=True))
        return given | {"q": q, "alpha": s.alpha, "gamma": s.gamma} | more

    for pair in s.real:
        given = step(pair, s.memory[pair], s.q)
        _ = Terms(ONE_STEP.terms, given, slips if s.wrong_when_real else ()).result
    before = s.q.copy()
    for pair in s.order:
        entry, stale = s.read(s.memory[pair]), {}
        if s.stale:
            old: Any = Terms(ONE_STEP.terms, step(pair, entry, before))
            terms = {"row": old.row, "old": old.old, "new": s.q[pair] + old.new - old.old}
            stale = {name: terms[name] for name in s.stale}
        given = step(pair, entry, s.q, **stale)
        _ = Terms(ONE_STEP.terms, given, slips if s.wrong_when_planning else ()).result


TERMS: dict[str, Term] = {
    **dict.fromkeys(EACH, fixed(None)),
    "replay": fixed(None),  # a loop has one, and there the first pair is the real step
    "real": lambda s: s.pairs[:1] if s.replay else [],
    "asked": lambda s: s.pairs[len(s.real) :],
    "order": lambda s: s.asked,
    "read": fixed(tuple),
    "stale": fixed(()),  # the terms of a step that come from the table as it was at first
    "wrong_when_real": fixed(True),
    "wrong_when_planning": fixed(True),
    "result": _plan,
}


def _until_terminal(more: int, s: Any) -> Any:
    ends = [place for place, pair in enumerate(s.asked) if s.memory[pair][2]]
    return s.asked[: ends[0] + more] if ends else s.asked


IN_ORDER = "Planning makes one update for each item of pairs, in the order given."


def _orders(id: str, words: str, rank: int, *orders: Term) -> list[Slip]:
    return [Slip(id, f"{words} {IN_ORDER}", rank, order=order) for order in orders]


OWN_PAIRS = "You update remembered pairs that were not asked for."
SLIPS = [
    *_orders("pairs-out-of-order", "You go backwards.", UNCOMMON, lambda s: s.asked[::-1]),
    *_orders(
        "pairs-out-of-order",
        "You take the pairs in another order.",
        UNCOMMON,
        lambda s: sorted(s.asked),
        lambda s: [pair for pair in s.memory if pair in s.asked],
    ),
    *_orders(
        "repeated-pairs-dropped",
        "You treat the pairs as a set, which need not keep their order or their repeats.",
        UNCOMMON,
        lambda s: list(dict.fromkeys(s.asked)),
        lambda s: list(set(s.asked)),
        lambda s: sorted(set(s.asked)),
    ),
    *_orders("pairs-ignored", OWN_PAIRS, UNCOMMON, lambda s: list(s.memory)),
    *_orders(
        "plans-one-pair", "Of these pairs, only the first learns.", UNCOMMON, lambda s: s.asked[:1]
    ),
    *_orders("plans-one-pair", "Only the last pair learns.", UNCOMMON, lambda s: s.asked[-1:]),
    *_orders(
        "pair-left-out",
        "You leave out the first pair, or the last.",
        UNCOMMON,
        lambda s: s.asked[1:],
        lambda s: s.asked[:-1],
    ),
    *_orders(
        "planning-stops-at-terminal",
        "You stop at a step that terminated, but the pairs are not an episode.",
        UNCOMMON,
        *(partial(_until_terminal, more) for more in (0, 1)),
    ),
    *_orders(
        "updates-twice",
        "You go through the pairs more than once.",
        RARE,
        *(partial(lambda times, s: s.asked * times, times) for times in (2, 3, 5, 10)),
        lambda s: s.asked * len(s.asked),
    ),
    *(
        Slip(
            "plans-from-old-table",
            "Your targets come from the table as it was before the plan. Each update must see "
            "the ones before it.",
            rank,
            stale=fixed(how),
        )
        for how, rank in {
            ("row",): COMMON,
            ("row", "old"): UNCOMMON,
            ("new",): UNCOMMON,
        }.items()
    ),
    Slip(
        "memory-misread",
        f"The reward and the next state have changed places. {ENTRY}",
        UNCOMMON,
        read=fixed(lambda entry: (entry[1], entry[0], entry[2])),
    ),
    # These name nothing. They let a slip be found that only a loop's real update has, or only its
    # planning.
    Slip("", "", only_in_loops=True, wrong_when_planning=fixed(False)),
    Slip("", "", only_in_loops=True, wrong_when_real=fixed(False)),
]


def _fits_some_order(seen: Observation) -> bool:
    plan = PART.functions[0]
    rule = Formula(TERMS, []).rule(plan.takes)
    cases = (seen.case | {"pairs": order} for order in permutations(seen.case["pairs"]))
    return any(same(plan.try_rule(rule, case), seen.actual) for case in cases)


def _sign(seen: Sequence[Observation]) -> Name | None:
    def strays(each: Observation) -> bool:
        asked = {label("q", pair) for pair in each.case["pairs"]}
        return bool((each.actual or {}).keys() - asked)

    def remembered(each: Observation) -> bool:
        return (each.actual or {}).keys() <= {label("q", pair) for pair in each.case["memory"]}

    if any(map(strays, seen)) and all(map(remembered, seen)):
        return Name("pairs-ignored", f"{OWN_PAIRS} Planning takes the very pairs that it is given.")
    short = [each for each in seen if not each.right and len(each.case["pairs"]) <= 4]
    if short and all(map(_fits_some_order, short)):
        return Name("pairs-out-of-order", f"You take the pairs in another order. {IN_ORDER}")
    return None


def _loop(replay: Replay) -> None:
    """A loop that differs from the right one in the terms that its slips have set."""
    steps, memory = replay.steps, replay.kept.setdefault("memory", {})
    lists, [q] = recalled(replay), replay.tables
    terms = {name: getattr(steps, f"loop_{name}", term) for name, term in LOOP_TERMS.items()}
    names = ("state", "action", "reward", "next_state", "terminated", "truncated", "t")
    for place, (state, action, reward, next_state, terminated, truncated, t) in replay.rows(names):
        now = {"steps": steps, "place": place, "lists": lists, "memory": memory}
        now |= {"taken": (state, action), "truncated": truncated, "first": t == 0}
        now |= {"outcome": (reward, next_state, terminated)}
        for known, pairs, rates in Terms(terms, now).calls:
            replay.update(q, known, pairs, *rates)


def _remembering(s: Any) -> Any:
    s.memory[s.pair] = s.stored
    return s.memory


LOOP_TERMS: dict[str, Term] = {
    "pair": lambda s: s.taken,
    "done": lambda s: (*s.outcome[:2], s.outcome[2] or s.truncated),
    "rates": lambda s: (s.steps.alpha, s.steps.gamma),
    "learned": lambda s: s.outcome,
    "stored": lambda s: s.outcome,
    "known": _remembering,
    "pairs": lambda s: s.lists[s.place],
    "planning_rates": lambda s: s.rates,
    "real": lambda s: ({s.pair: s.learned}, [s.pair], s.rates),
    # Some loops pass over a pair that they lack.
    "planning": lambda s: (s.known, [p for p in s.pairs if p in s.known], s.planning_rates),
    "calls": lambda s: [s.real, s.planning],
}


FEED = {"feed": fixed(_loop)}  # one for all of these slips, so that they can be named together


def _loop_slip(id: str, hint: str, rank: int = COMMON, **terms: Term) -> Slip:
    changes = {f"loop_{name}": fixed(term) for name, term in terms.items()}
    return Slip(id, hint, rank).but(changes=changes | FEED)


def _from_the_real_step(field: int, s: Any) -> Any:
    real = s.outcome[field]
    return {pair: (*old[:field], real, *old[field + 1 :]) for pair, old in _remembering(s).items()}


def _overwritten(by_next_state: bool, s: Any) -> Any:
    if s.first or not s.lists[s.place - 1]:
        return s.taken
    planned = s.lists[s.place - 1][-1]
    return s.memory.get(planned, s.outcome)[1] if by_next_state else planned[0], s.taken[1]


def _before_remembering(s: Any) -> Any:
    known = dict(s.memory)
    _remembering(s)
    return known


def _forgetting(s: Any) -> Any:
    if s.first:
        s.memory.clear()
    return _remembering(s)


def _only_where(column: str, wanted: bool, s: Any) -> Any:
    return s.lists[s.place] if getattr(s.steps, column)[s.place] == wanted else []


ORDER = "After each real step the loop updates, remembers, calls recall() and plans, in that order."
TIME_LIMIT = (
    "a step at the time limit as if it had terminated. The state that a truncated step reached "
    "still has its value."
)
LOOP_SLIPS = [
    _loop_slip(
        "memory-keeps-first-outcome",
        "You plan with a pair's first outcome. The same action can lead elsewhere next time, and "
        "the memory holds the latest outcome.",
        stored=lambda s: s.memory.get(s.pair, s.outcome),
    ),
    _loop_slip("truncation-as-terminal", f"You remember {TIME_LIMIT}", stored=lambda s: s.done),
    _loop_slip("truncation-as-terminal", f"You update for {TIME_LIMIT}", learned=lambda s: s.done),
    _loop_slip(
        "flags-swapped",
        "Your memory holds truncated where it needs terminated.",
        UNCOMMON,
        stored=lambda s: (*s.outcome[:2], s.truncated),
    ),
    _loop_slip(
        "remembers-current-state",
        "Your memory holds the state that a step left, where it needs the state that it reached.",
        UNCOMMON,
        stored=lambda s: (s.outcome[0], s.pair[0], s.outcome[2]),
    ),
    _loop_slip(
        "running-total-as-reward",
        "Your memory holds the episode's total so far, not the step's own reward.",
        UNCOMMON,
        stored=lambda s: (
            s.steps.reward[s.steps.since[s.place] : s.place + 1].sum(),
            *s.outcome[1:],
        ),
    ),
    _loop_slip(
        "memory-reset-each-episode",
        "You plan only on this episode's steps. The memory must last for the whole run.",
        UNCOMMON,
        known=_forgetting,
    ),
    _loop_slip(
        "step-not-remembered",
        f"You plan before the latest step is in the memory. {ORDER}",
        UNCOMMON,
        known=_before_remembering,
    ),
    *(
        _loop_slip(
            "planning-overwrites-state",
            "After planning, your loop carries on from a remembered state, and not from the real "
            "one. The planning must not reuse the real step's variables.",
            UNCOMMON,
            pair=partial(_overwritten, by_next_state),
        )
        for by_next_state in (True, False)
    ),
    _loop_slip("never-plans", f"Only the real steps change your table. {ORDER}", pairs=fixed([])),
    _loop_slip(
        "real-update-skipped",
        f"You only plan, and do not learn from the real step itself. {ORDER}",
        calls=lambda s: [s.planning],
    ),
    _loop_slip(
        "plans-before-update",
        f"You plan first, and learn from the real step afterwards. {ORDER}",
        calls=lambda s: [s.planning, s.real],
    ),
    _loop_slip(
        "plans-at-episode-end",
        f"You plan only when an episode ends. {ORDER}",
        UNCOMMON,
        pairs=partial(_only_where, "last", True),
    ),
    *(
        _loop_slip(
            "final-planning-skipped",
            f"You do not plan after an episode's last step. {ORDER}",
            UNCOMMON,
            pairs=partial(_only_where, column, False),
        )
        for column in ("last", "terminated")
    ),
    *(
        _loop_slip(
            "recall-called-early", f"You plan on an earlier list. {ORDER}", UNCOMMON, pairs=pairs
        )
        for pairs in (
            lambda s: [[], *s.lists][s.place],
            lambda s: [[], *s.lists][s.steps.since[s.place]],
            lambda s: s.lists[s.steps.since[s.place]],
        )
    ),
    *(
        _loop_slip(
            "planning-uses-real-step",
            f"Your planning uses the real step's {name} for every pair. Each pair has its own, in "
            "the memory.",
            UNCOMMON,
            known=partial(_from_the_real_step, field),
        )
        for field, name in enumerate(("reward", "next state", "terminated flag"))
    ),
    _loop_slip(
        "planning-uses-real-step",
        "Your planning changes only the real step's own entry. Each pair moves its own entry.",
        UNCOMMON,
        calls=lambda s: [
            s.real,
            *(({s.pair: s.known[p]}, [s.pair], s.rates) for p in s.planning[1]),
        ],
    ),
    _loop_slip(
        "alpha-gamma-swapped",
        "In planning you step by gamma and discount by alpha. It is the other way round.",
        UNCOMMON,
        planning_rates=lambda s: s.rates[::-1],
    ),
]


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    return {
        "dyna_plan": Formula(TERMS, [*SLIPS, *STEP_SLIPS], sign=_sign),
        "dyna_q": Formula({}, LOOP_SLIPS),
    }

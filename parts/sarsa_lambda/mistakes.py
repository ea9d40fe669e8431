"""The update's formula, and the mistakes that are this part's own. Staff only."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from checker.cases import Outcome, same
from checker.patterns import FEWEST_CASES
from checker.slips import COMMON, RARE, UNCOMMON, Formula, Observation, Slip, Term
from checker.verdict import Name
from parts.common.mistakes import fixed, rate_slips
from parts.common.mistakes_steps import (
    NEXT_ACTION_SLIPS,
    step_formula,
)
from reference_envs.world import Floats

FADING = "After each step, every trace is multiplied by gamma times lam."
BY_TRACE = "Every entry moves by alpha times the step's error times its own trace."
ORDER = "The pair's trace is marked first, then q moves, and only then do the traces fade."
IN_PLACE = "An expression such as `x = x * y` makes a new array, and the caller's stays as it was."


def _with(table: Floats, at: Any, value: Any) -> Floats:
    changed = table.copy()
    changed[at] = value
    return changed


def _only(at: Any, values: Floats) -> Floats:
    return _with(values * 0, at, values[at])


def _store(s: Any) -> None:
    moved, faded = s.moved, s.faded
    for at in zip(*np.nonzero(moved != s.q), strict=True):
        s.q[at] = moved[at]
    s.traces[...] = faded


TERMS: dict[str, Term] = {
    "ahead": lambda s: s.row[s.next_action],
    "step": lambda s: s.new - s.old,  # alpha times the error
    "visited": lambda s: s.entry,
    "mark": lambda s: 1 + s.traces[s.visited] * s.accumulates,
    "marked": lambda s: _with(s.traces, s.visited, s.mark),
    "credit": lambda s: s.marked,  # each entry's share of the step
    "moved": lambda s: s.q + s.step * s.credit,
    "decay": lambda s: s.gamma * s.lam,
    "faded": lambda s: s.marked * s.decay,
    "result": _store,
}
OTHER_RULE = {
    "accumulating": (
        "traces-replaced",
        "You set the pair's trace to 1. In this assignment traces accumulate: each visit adds 1 "
        "to what is left from earlier ones.",
    ),
    "replacing": (
        "traces-accumulated",
        "You add 1 to the pair's trace. In this assignment traces are replaced: a visit sets the "
        "trace to 1, whatever is left from earlier ones.",
    ),
}


def _slip(id: str, hint: str, rank: int = UNCOMMON, **changes: Term) -> Slip:
    return Slip(id, hint, rank).but(changes=changes)


def _decay(words: str, rank: int, decay: Term) -> Slip:
    return _slip("wrong-trace-decay", f"Your traces {words}. {FADING}", rank, decay=decay)


def _fading(words: str, rank: int, faded: Term) -> Slip:
    return _slip("some-traces-not-faded", f"{words}. {FADING}", rank, faded=faded)


def _marking(words: str, rank: int = UNCOMMON, **changes: Term) -> Slip:
    hint = f"{words}. A step marks one trace: that of the pair just taken."
    return _slip("wrong-trace-marked", hint, rank, **changes)


def _order(words: str, rank: int, **changes: Term) -> Slip:
    return _slip("trace-steps-out-of-order", f"{words}. {ORDER}", rank, **changes)


def _credit(id: str, words: str, rank: int, credit: Term) -> Slip:
    return _slip(id, f"{words}. {BY_TRACE}", rank, credit=credit)


def _fades_first(s: Any) -> Floats:
    earlier = s.traces * s.decay
    return _with(earlier, s.visited, 1 + earlier[s.visited] * s.accumulates)


def _marked_with(size: Term, s: Any) -> float:
    return float(s.mark - 1 + size(s))


def _error_read_anew(s: Any) -> Floats:
    q = s.q.copy()
    for at in np.ndindex(q.shape):
        future = 0 if s.terminated else q[s.next_state, s.next_action]
        q[at] += s.alpha * (s.reward + s.gamma * future - q[s.entry]) * s.credit[at]
    return q  # type: ignore[no-any-return]


def _above(least: float, term: str, s: Any) -> Floats:
    values: Floats = getattr(s, term)
    return np.where(values > least, values, 0.0)


def _cut_after_exploring(s: Any) -> Floats:
    return s.faded * (s.row[s.next_action] == s.row.max())  # type: ignore[no-any-return]


SLIPS = [
    _decay("are multiplied by lam alone", COMMON, lambda s: s.lam),
    _decay("are multiplied by gamma alone", COMMON, lambda s: s.gamma),
    _decay("are multiplied by alpha times lam", UNCOMMON, lambda s: s.alpha * s.lam),
    _decay("are multiplied by alpha times gamma", RARE, lambda s: s.alpha * s.gamma),
    _decay("are multiplied by alpha as well", RARE, lambda s: s.alpha * s.decay),
    _decay("are multiplied by gamma plus lam", RARE, lambda s: s.gamma + s.lam),
    _decay("are multiplied by gamma to the power lam", UNCOMMON, lambda s: s.gamma**s.lam),
    _decay("lose the share that they should keep", UNCOMMON, lambda s: 1 - s.decay),
    _decay("grow by the share that they should keep", UNCOMMON, lambda s: 1 + s.decay),
    _decay("fade twice in each step", UNCOMMON, lambda s: s.decay**2),
    _slip(
        "traces-never-fade",
        f"The traces that you were given do not fade. {FADING} {IN_PLACE}",
        COMMON,
        faded=lambda s: s.marked,
    ),
    _slip(
        "not-in-place",
        "The traces did not change. The update changes the very array that it is given, and what "
        "you return is ignored.",
        faded=lambda s: s.traces.copy(),
    ),
    _slip(
        "not-in-place",
        f"The table q did not change. {IN_PLACE}",
        COMMON,
        moved=lambda s: s.q.copy(),
    ),
    _fading(
        "Only the trace of the pair just taken fades",
        COMMON,
        lambda s: _with(s.marked, s.entry, s.faded[s.entry]),
    ),
    _fading(
        "Only the traces of the current state fade",
        UNCOMMON,
        lambda s: _with(s.marked, s.state, s.faded[s.state]),
    ),
    _fading(
        "The trace of the pair just taken does not fade",
        UNCOMMON,
        lambda s: _with(s.faded, s.entry, s.mark),
    ),
    _fading(
        "Your traces do not fade on a step that terminates",
        UNCOMMON,
        lambda s: s.marked if s.given.terminated else s.faded,
    ),
    _slip(
        "traces-overwritten",
        f"Every trace becomes gamma times lam, whatever it was. {FADING}",
        faded=lambda s: s.faded * 0 + s.decay,
    ),
    _slip(
        "traces-cleared-in-update",
        f"Your update clears the traces when the step terminates. {FADING} It is the loop that "
        "clears them, when an episode starts.",
        faded=lambda s: s.faded * (not s.given.terminated),
    ),
    _slip(
        "traces-cut-after-exploring",
        "You clear the traces when the next action is not the best. That belongs to off-policy "
        f"methods. {FADING}",
        faded=_cut_after_exploring,
    ),
    _slip(
        "traces-reset-each-step",
        "You drop the earlier traces, so only the latest pair moves. They must last for the whole "
        "episode.",
        marked=lambda s: _with(s.traces * 0, s.visited, 1),
    ),
    _slip(
        "other-actions-cleared",
        "You clear the traces of the state's other actions. Some books do so, but here a step "
        "marks its own pair, and the other traces only fade.",
        marked=lambda s: _with(_with(s.traces, s.state, 0), s.visited, s.mark),
    ),
    _slip(
        "trace-not-marked",
        "The trace of the pair just taken is not marked, so a new pair gets none of its own error.",
        marked=lambda s: s.traces.copy(),
    ),
    _slip(
        "dutch-traces",
        "You shrink the pair's trace by 1 - alpha before you add 1. That is a third kind of "
        "trace, which this assignment does not use.",
        mark=lambda s: 1 + (1 - s.alpha) * s.traces[s.visited],
    ),
    *(
        _slip(
            "wrong-trace-mark",
            f"A visit marks the pair's trace with {words}, and not with 1.",
            rank,
            mark=partial(_marked_with, size),
        )
        for words, rank, size in (
            ("alpha", UNCOMMON, lambda s: s.alpha),
            ("lam", UNCOMMON, lambda s: s.lam),
            ("2", UNCOMMON, fixed(2)),
            ("gamma", RARE, lambda s: s.gamma),
            ("gamma times lam", RARE, lambda s: s.decay),
            ("the reward", RARE, lambda s: s.reward),
            ("the error", RARE, lambda s: s.target - s.old),
        )
    ),
    *(
        _slip(
            "terminal-step-skips-traces",
            "On a step that terminates, you move only the pair just taken. That error is shared "
            "by the traces like any other; only the future value is 0.",
            credit=lambda s: _with(s.traces * 0, s.entry, 1) if s.given.terminated else s.marked,
            faded=lambda s, left=left: left(s) if s.given.terminated else s.faded,  # type: ignore[misc]
        )
        for left in (lambda s: s.traces.copy(), lambda s: s.faded, lambda s: s.traces * 0)
    ),
    _slip(
        "only-own-entry-moved",
        f"Only the current state's row changes, in q and in the traces. {BY_TRACE} {FADING}",
        credit=lambda s: _only(s.state, s.marked),
        faded=lambda s: _with(s.marked, s.state, s.faded[s.state]),
    ),
    _slip(
        "result-rounded",
        "Your traces are stored with single precision. They need the same precision as q.",
        RARE,
        marked=lambda s: s.marked.astype(np.float32),
    ),
    _marking("You mark the next pair", visited=lambda s: (s.next_state, s.next_action)),
    _marking("You mark the next state's trace", visited=lambda s: (s.next_state, s.action)),
    _marking("You mark the next action's trace", RARE, visited=lambda s: (s.state, s.next_action)),
    _marking("You mark every action of the state", visited=lambda s: s.state),
    _marking("You mark every trace in the table", visited=lambda s: ...),
    _order("Your traces fade before q moves", COMMON, credit=lambda s: s.faded),
    _order("You move q before the pair's trace is marked", COMMON, credit=lambda s: s.traces),
    _order(
        "Your traces fade first, and not last",
        COMMON,
        marked=_fades_first,
        faded=lambda s: s.marked,
    ),
    _order("Your traces fade both before and after q moves", RARE, marked=_fades_first),
    _order(
        "You mark the pair's trace last", UNCOMMON, credit=lambda s: s.traces, faded=_fades_first
    ),
    _credit(
        "only-own-entry-moved",
        "Only the pair just taken moves",
        COMMON,
        lambda s: _only(s.entry, s.marked),
    ),
    _credit(
        "only-own-entry-moved",
        "Only the pair just taken moves, and its trace is not used",
        UNCOMMON,
        lambda s: _with(s.traces * 0, s.entry, 1),
    ),
    _credit(
        "only-own-entry-moved",
        "Only the current state's entries move",
        UNCOMMON,
        lambda s: _only(s.state, s.marked),
    ),
    _credit("traces-ignored", "All of q moves by the same amount", UNCOMMON, fixed(1)),
    _credit(
        "traces-ignored",
        "All of q moves by the trace of the pair just taken",
        UNCOMMON,
        lambda s: s.mark,
    ),
    _credit(
        "traces-ignored",
        "Each entry that has a trace moves by the same amount",
        UNCOMMON,
        lambda s: s.marked > 0,
    ),
    _credit(
        "own-entry-moved-twice",
        "The pair just taken moves once more, on top of the move by its trace",
        UNCOMMON,
        lambda s: _with(s.marked, s.entry, s.mark + 1),
    ),
    *(
        _credit("wrong-step-size", f"Your moves are multiplied by {name} as well", UNCOMMON, credit)
        for name, credit in (
            ("lam", lambda s: s.lam * s.marked),
            ("gamma", lambda s: s.gamma * s.marked),
        )
    ),
    _slip(
        "old-value-not-kept",
        "Each new value is only the change, with nothing left of the old value.",
        moved=lambda s: s.step * s.credit,
    ),
    _slip(
        "error-for-each-entry",
        "Each entry moves towards the target by an error of its own. A step has one error, that "
        "of the pair just taken, and all the entries share it.",
        moved=lambda s: s.q + s.alpha * (s.target - s.q) * s.credit,
    ),
    _slip(
        "error-read-anew",
        "Your error changes while you move the entries, as it is read from q again and again. It "
        "is taken once, before anything moves.",
        moved=_error_read_anew,
    ),
    _slip(
        "lam-in-target",
        "You discount the next value by gamma times lam. Only the traces fade by that.",
        target=lambda s: s.reward + s.gamma * s.lam * s.future,
    ),
    _slip(
        "lam-in-target",
        "You discount the next value by lam. Gamma is the discount; lam only fades the traces.",
        target=lambda s: s.reward + s.lam * s.future,
    ),
    *(
        _slip(
            "small-traces-dropped",
            "You leave out traces that are small. Every trace counts, however small it is.",
            RARE,
        ).but(changes={term: partial(_above, 10.0**-places, term)})
        for places in range(1, 9)
        for term in ("credit", "faded")
    ),
    *NEXT_ACTION_SLIPS,
    *rate_slips("lam", "wrong-trace-decay", "rate of fading", (0.5, 0.8, 0.9)),
]


def _shared(slips: Sequence[Slip]) -> Iterator[Slip]:
    """A wrong gamma may be in the target alone, or in the fading too."""
    for slip in slips:
        if slip.id == "alpha-ignored":
            yield slip.but(hint=f"Your entries move as if the step size were 1. {BY_TRACE}")
        elif slip.id != "not-in-place" and "result" not in slip.changes:
            yield slip
        if "gamma" in slip.changes and slip.rank < RARE:
            fading = {"decay": lambda s: s.given.gamma * s.lam}
            yield slip.but(changes=slip.changes | fading, rank=UNCOMMON)


def _right_in(table: str, each: Observation) -> bool:
    def entries(outcome: Outcome) -> Outcome:
        return {key: value for key, value in outcome.items() if key.startswith(table)}

    return each.actual is not None and same(entries(each.expected), entries(each.actual))


def _which_table(seen: Sequence[Observation]) -> Name | None:
    """Whether just the fading is wrong, or just the way in which a right error is shared."""
    wrong = [each for each in seen if not each.right]
    if len(wrong) < FEWEST_CASES:
        return None
    if all(_right_in("q", each) for each in wrong):
        hint = f"Your q is right, but the traces that you leave are not. {FADING}"
        return Name("wrong-trace-decay", hint)
    if len(wrong) > len(seen) / 2 and all(
        _right_in("traces", each) and np.any(each.case["traces"]) for each in wrong
    ):
        hint = f"Your q goes wrong only when there are traces from earlier steps. {BY_TRACE}"
        return Name("error-wrongly-shared", hint)
    return None


def formulas(rules: Mapping[str, str]) -> dict[str, Formula]:
    kind = rules["traces"]
    other_rule = Slip(*OTHER_RULE[kind], accumulates=lambda s: not s.accumulates)
    one_step = step_formula([], (), **TERMS, accumulates=fixed(kind == "accumulating"))
    slips = [other_rule, *SLIPS, *_shared(one_step.slips)]
    return {"sarsa_lambda_update": one_step._replace(slips=slips, sign=_which_table)}

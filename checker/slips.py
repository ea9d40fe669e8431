"""Names mistakes, by one search: which terms of a formula, if changed, give the student's numbers?

A formula is a dictionary of terms, and each term is a small function of the others:

    {"area": lambda s: s.width * s.height, "result": lambda s: s.area / 2}

A slip gives one of them, or one of the arguments, another value:

    Slip("sum-for-product", "You add the sides.", area=lambda s: s.width + s.height)
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from itertools import combinations, groupby, product
from string import Formatter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from checker import wording
from checker.cases import Case, Outcome, Rule, Takes, same
from checker.verdict import Name

if TYPE_CHECKING:
    from checker.parts import Function

Term = Callable[[Any], Any]
# How likely a slip is. The ranks of those that are named together add up to RARE at most.
COMMON, UNCOMMON, RARE = 1, 2, 3


class Slip:
    """A hint says what the numbers show and which idea they miss. It may quote {terms}."""

    def __init__(
        self,
        id: str,
        hint: str,
        rank: int = COMMON,
        *,
        vague: bool = False,  # it fits other mistakes too, so they are tried first
        usual: bool = False,  # so many loops have it that it is tried beside the rarest slips too
        only_in_loops: bool = False,  # it reads s.replay, which knows the run and the step
        when: Callable[[Any], object] = lambda runs: True,  # other evidence that it needs
        implies: Sequence[Name] = (),  # further mistakes that a loop with this one must have
        **changes: Term,
    ) -> None:
        self.id, self.hint, self.rank = id, hint, rank
        self.vague, self.usual, self.only_in_loops, self.when = vague, usual, only_in_loops, when
        self.changes, self.implies = changes, implies
        self.inline = False  # set while a loop is searched for its update's slips

    def but(self, **fields: Any) -> "Slip":
        other = copy(self)
        vars(other).update(fields)
        return other

    def name(self, terms: object = None) -> Name:
        quoted = (field for _, field, _, _ in Formatter().parse(self.hint) if field)
        values = {field: wording.value(getattr(terms, field)) for field in quoted}
        return Name(self.id, self.hint.format_map(values))


Slips = Sequence[Slip]


class Terms:
    """A formula's terms for one call, each worked out when it is first read.

    Inside a slip, the term that it changes has its usual value. `given` holds the true arguments.
    """

    def __init__(self, formula: Mapping[str, Term], given: Mapping[str, Any], slips: Slips = ()):
        self._formula, self._given = formula, given
        self._changes = {name: term for slip in slips for name, term in slip.changes.items()}
        self._changing: set[str] = set()
        vars(self).update({name: given[name] for name in given.keys() - self._changes.keys()})

    @property
    def given(self) -> Any:
        return SimpleNamespace(**self._given)

    def __getattr__(self, name: str) -> Any:
        if name in self._changes and name not in self._changing:
            self._changing.add(name)
            value = self._changes[name](self)
            self._changing.remove(name)
        else:
            value = self._given[name] if name in self._given else self._formula[name](self)
        if not self._changing:
            vars(self)[name] = value
        return value


class Observation(NamedTuple):
    case: Case
    expected: Outcome
    actual: Outcome | None  # None if the call crashed
    free: bool = False  # the rules left a choice here, which says nothing about a mistake

    @property
    def right(self) -> bool:
        return same(self.expected, self.actual)


class Formula(NamedTuple):
    """A function's rule, and the ways to get it wrong. The term `result` does what it does."""

    terms: Mapping[str, Term]
    slips: Slips
    # Other ways that are right too, such as another choice among ties. They have no id.
    variants: Slips = ()
    # What the failing cases may have in common, such as "the reward is 0".
    conditions: Mapping[str, Term] = {}
    # A last resort: names a mistake from all the observations, with no rule for it.
    sign: Callable[[Sequence[Observation]], Name | None] = lambda seen: None
    # Slips that only change arguments. One is named, whatever else is wrong, if the student's
    # function does the very same with those arguments as with the true ones.
    unread: Slips = ()

    def rule(self, takes: Takes, slips: Slips = (), **context: Any) -> Rule:
        def rule(*arguments: Any) -> Any:
            given = context | dict(zip(takes, arguments, strict=True))
            return Terms(self.terms, given, slips).result

        return rule

    def also_right(self, function: "Function", case: Case) -> list[Outcome]:
        outcomes = (function.try_rule(self.rule(function.takes, [v]), case) for v in self.variants)
        return [outcome for outcome in outcomes if outcome is not None]


def search(slips: Slips, fits: Callable[[Slips], bool], most: int = 3) -> Slips:
    """The fewest and likeliest slips that fit. Where rivals fit too, only what they agree on.

    Those that are not agreed on still come back, as they are needed for the fit, but have no id.
    """
    for size in range(1, most + 1):
        for _, rivals in groupby(sorted(together(slips, size), key=_doubt), key=_doubt):
            if found := [some for some in rivals if fits(some)]:
                agreed = set.intersection(*({slip.id for slip in some} for some in found))
                return [s if s.id in agreed else s.but(id="") for s in found[0]]
    return []


def together(slips: Slips, size: int) -> Iterator[Slips]:
    """Each set of that many slips that is likely enough, and that changes no term in two ways."""
    if size == 1:
        yield from ([slip] for slip in slips)
        return
    common, uncommon = ([s for s in slips if s.rank == rank] for rank in (COMMON, UNCOMMON))
    mixed = product(common, uncommon) if size == 2 else ()
    for some in (*combinations(common, size), *mixed):
        changes = {change for slip in some for change in slip.changes.items()}
        if len(changes) == len(dict(changes)) and len({slip.id for slip in some}) == size:
            yield some


def without(slips: Slips, slip: Slip) -> Slips:
    return [other for other in slips if other is not slip]


def _doubt(slips: Slips) -> tuple[int, int]:
    return sum(slip.vague for slip in slips), sum(slip.rank for slip in slips)

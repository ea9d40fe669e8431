"""What a check concludes."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from checker.cases import Case

NOT_RUN = "Not run: "


class GraderFault(Exception):
    """The grader itself went wrong. It is never the student's failure, and never earns points."""


class Name(NamedTuple):
    """A mistake's id, and what to tell the student who made it."""

    id: str | None  # None for a hint that stops short of naming anything
    hint: str


class Verdict(NamedTuple):
    # waiting: it cannot be judged locally until a helper is right. unusable: see Failure.
    status: Literal["passed", "failed", "not written", "not run", "waiting", "unusable"]
    text: str = ""
    mistake: str | None = None
    suspect: tuple[str, Case] | None = None  # the helper, and its inputs, where a loop went wrong

    @property
    def passed(self) -> bool:
        return self.status == "passed"


PASSED = Verdict("passed")


def failed(*facts: str, name: Name | None = None) -> Verdict:
    lines = [*facts, name.hint] if name else facts
    return Verdict("failed", "\n".join(line for line in lines if line), name.id if name else None)


def not_run(reason: str) -> Verdict:
    return Verdict("not run", f"{NOT_RUN}{reason}")


def only(names: Iterable[Name]) -> Name | None:
    """The one mistake that fits. Where several do there is none: a wrong name is worse."""
    found = list(names)
    return found[0] if len({name.id for name in found}) == 1 else None

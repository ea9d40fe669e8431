"""What a check concludes."""

from collections.abc import Iterable
from typing import NamedTuple


class GraderFault(Exception):
    """The grader itself went wrong. It is never the student's failure, and never earns points."""


class Name(NamedTuple):
    """A mistake's id, and what to tell the student who made it."""

    id: str
    hint: str


class Verdict(NamedTuple):
    passed: bool
    text: str = ""
    mistake: str | None = None
    # The fault lies elsewhere, or nothing was written: there is no write-up section to point at.
    brief: bool = False
    waiting: bool = False  # it cannot be judged locally until a helper is right


PASSED = Verdict(True)


def failed(*facts: str, name: Name | None = None) -> Verdict:
    lines = [*facts, name.hint] if name else facts
    return Verdict(False, "\n".join(line for line in lines if line), name.id if name else None)


def only(names: Iterable[Name]) -> Name | None:
    """The one mistake that fits. Where several do there is none: a wrong name is worse."""
    found = list(names)
    return found[0] if len({name.id for name in found}) == 1 else None

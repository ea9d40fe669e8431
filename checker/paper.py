"""The exam paper: all the cases and settings, made at release and stored as data."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from checker.cases import Case, Outcome
from checker.messages import Lesson, Load
from checker.rubric import Check
from checker.settings import Settings
from checker.verdict import Name

FILE_NAME = "paper.json"


class Lookalike(Struct):
    """What one known mistake gives on each case."""

    name: Name
    outcomes: list[Outcome | None]
    aspect: str | None = None  # set where the name is true of one aspect's cases alone


class Question(Struct):
    cases: list[Case]
    expected: list[Outcome]
    lookalikes: list[Lookalike]


class Paper(Struct):
    seed: int
    settings: Settings
    signatures: dict[str, list[str]]
    questions: dict[str, Question]
    lessons: dict[str, list[Lesson]]

    @classmethod
    def read(cls, folder: Path = Path(__file__).parent) -> "Paper":
        return msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=cls)

    def points(self, check: Check) -> float:
        return self.settings.points[check.function][check.aspect]

    def load_request(self, path: Path) -> Load:
        stall_seconds = self.settings.limits.stall_seconds
        return Load(str(path), self.signatures, stall_seconds, derive(self.seed, "load"))


def derive(seed: int, *labels: object) -> int:
    """A seed for one purpose, which gives away nothing about the seed that it came from."""
    return int(hashlib.sha256(repr((seed, *labels)).encode()).hexdigest()[:15], 16)

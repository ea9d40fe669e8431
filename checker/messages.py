"""Everything that passes between the checks and the code that runs a submission.

Replies hold values, never verdicts. On Gradescope they come from another process, and are
untrusted.
"""

import zlib
from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple, Protocol

from msgspec import Meta, Struct

from checker.cases import Answer, Case
from reference_envs.world import World

Text = Annotated[str, Meta(max_length=1000)]
Small = Annotated[int, Meta(ge=-(2**31), le=2**31)]
WILD_ACTION = 30  # beyond this, a drawn action is no near miss


class Message(Struct, tag=True):
    pass


class Frame(Struct):
    file: Text
    line: Small
    function: Text
    code: Text


class Failure(Message):
    """Why student code gave no result."""

    kind: Literal[
        "unwritten",  # message is the function's name
        "waiting",  # it called a helper that has yet to pass; message is the helper's name
        "unusable",  # message says it all: a missing function, a changed signature, a dead process
        "result",  # it returned the wrong kind of thing
        "error",
        "stopped",  # an endless loop, or too much memory
        "fault",  # the grader's own
    ]
    message: Text
    frames: Annotated[list[Frame], Meta(max_length=3)] = []
    clue: Literal["", "reset-tuple", "action-value"] = ""


class Load(Message):
    path: str
    signatures: dict[str, list[str]]
    stall_seconds: float
    seed: int
    parts: list[str]
    skip: dict[str, Failure] = {}  # top-level statements that an earlier try did not survive


class CutLine(Struct):
    """A top-level statement that did not run to its end."""

    frame: Frame
    failure: Failure

    @property
    def place(self) -> str:
        return place(self.frame)


def place(frame: Frame) -> str:
    return f"{frame.file}, line {frame.line}"


class Loaded(Message):
    cut_lines: Annotated[list[CutLine], Meta(max_length=20)]


class Job(Message):
    function: str
    seed: int
    # Helpers whose calls go back to the checks, and whether each runs without a crash or a hang.
    stand_ins: dict[str, bool]


class Calls(Job):
    cases: list[Case]
    grace: int = 0  # seconds of CPU time that large cases get before the stall limit starts


class Answers(Message):
    answers: list[Answer | Failure]  # ends early where the code had to be stopped


class Draws(Job):
    case: Case
    count: int


class Drawn(Message):
    actions: list[Annotated[int, Meta(ge=-WILD_ACTION, le=WILD_ACTION)]]


class Setup(Struct):
    """The arguments for one run of a loop."""

    world: World
    tables: list[list[float]]  # each one flattened
    episodes: int
    numbers: dict[str, int | float | None]  # alpha, gamma and any others, by name
    epsilons: list[float] = []  # for control; the schedule repeats this list
    policy: list[list[int]] = []  # for prediction; each state's equally likely actions
    rules: dict[str, str] = {}
    judges_updates: bool = True  # or else only the choices and the totals
    excused: bool = False  # right code may crash or give NaN here, and then the run is left out

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the tables, one upon another."""
        return len(self.tables), *self.world.shape[: 1 if self.policy else 2]


class Play(Job):
    """Run a loop on a probe, and record everything."""

    setup: Setup


class Record(Message):
    log: list[Small]  # as in TableEnv
    first_steps: list[Small]
    tables: bytes  # the tables at every step, and at the end
    totals: list[float] | Failure
    # For each function that the loop was given: each call's argument, and the steps so far.
    asked: dict[Text, list[tuple[Small, Small]]] = {}
    illegal_action: Small | None = None
    few_resets: bool = False  # fewer than the episodes that were asked for
    same_seed: bool = False
    other_env: bool = False
    other_table: bool = False
    returned_table: bool = False
    wrapped_totals: list[float] = []  # what looked like the totals, among several results


class Train(Job):
    """Run a loop on Taxi, and report a Stretch at a time."""

    setup: Setup


class Stretch(Message):
    log: list[Small]
    first_steps: list[Small]
    entries: bytes  # what each step's own entries became, if the loop has a free choice
    tables: bytes


class Spot(NamedTuple):
    """Where a fault showed, so that it can be run again: in a case, or at a step of a probe."""

    event: Literal[  # what the student's code did there
        "wrote",
        "skipped",  # it wrote some of the entries rightly, and left out the others
        "computed",  # it returned a wrong value
        "returned",  # it returned the wrong kind of thing
        "chose",
        "left",
        "stayed",  # in an episode that was over
        "reset",
        "crashed",
        "nothing",
    ]
    case: Case | None = None
    probe: int = 0
    step: int | None = None  # counted over the whole run; None stands for the run's end
    entry: str = ""  # the wrong one, such as "q[3,1]", or else the action that was drawn
    mark: int = 0  # a rerun must match it, or its values are not those of the step that is shown

    def mark_of(self, tables: bytes, log: list[int]) -> int:
        """A checksum of the tables at that step, and of the steps up to the event."""
        taken = (self.step or 0) + (self.event != "chose")
        return zlib.crc32(tables + repr(log[:taken]).encode())


class Rerun(Job):
    """Run a fault's case or probe again, line by line. It never affects a score."""

    spot: Spot
    setup: Setup | None
    debug: bool = False


class Line(Struct):
    frame: Frame
    values: Text = ""  # those that it used
    printed: Text = ""


class Traced(Message):
    blamed: Line | None
    lines: Annotated[list[Line], Meta(max_length=200)]


class Interact(Job):
    """Run function(env, episodes, rng) on an environment that stays with the checks."""

    shape: tuple[int, int]
    time_limit: int
    episodes: int


class Act(Message):
    action: Small | None  # None is a reset


class Seen(Message):
    state: int
    reward: int | float = 0
    terminated: bool = False
    truncated: bool = False


class Proceed(Message):
    yes: bool = True


class Done(Message):
    pass


class Reached(Message):
    """Loading is about to run this top-level statement."""

    frame: Frame


class HelperCall(Message):
    function: Text
    case: Case


Request = Load | Calls | Draws | Play | Train | Rerun | Interact
Reply = Loaded | Answers | Drawn | Record | Traced | Done | Failure

# While it works on a request, the runner can put a query and wait for the response.
Query = Reached | HelperCall | Stretch | Act
Response = Proceed | Answer | Seen | Failure
Responder = Callable[[Query], Response]


class Student(Protocol):
    """A submission, wherever it runs."""

    def load(self) -> Loaded | Failure: ...

    def ask(self, request: Request, respond: Responder) -> Reply: ...

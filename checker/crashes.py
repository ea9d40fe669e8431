"""What to say when student code gives no result, and the crashes that have a known cause."""

import re
from collections.abc import Callable

from checker.messages import CutLine, Failure, place
from checker.verdict import GraderFault, Name, Verdict, failed, only

OLD_GYM = "See the write-up's box on old Gym code."
IMPORTS_GYM = Name(
    "imports-gym",
    f"Gym is retired and not installed. Write `import gymnasium as gym`. {OLD_GYM}",
)
HARD_CODED = Name(
    "hard-coded-action-count",
    "Your code assumes a fixed number of actions. The environment is not always Taxi: "
    "take the number from the row of values.",
)

Sign = Callable[[Failure], object]


def _says(message: str, code: str = "") -> Sign:
    """The failure's message matches one pattern, and its last line of code another."""
    return lambda failure: (
        re.search(message, failure.message)
        and re.search(code, failure.frames[-1].code if failure.frames else "")
    )


CRASHES: list[tuple[Name, Sign]] = [
    (IMPORTS_GYM, _says(r"No module named 'gym['.]")),
    (HARD_CODED, _says("must have (the )?same size|number of weights", r"\([46]\b")),
    (
        Name(
            "reset-result-misused",
            f"reset returns a pair. Write `state, info = env.reset()`. {OLD_GYM}",
        ),
        lambda failure: failure.clue == "reset-tuple",
    ),
    (
        Name(
            "four-value-step",
            "step returns five values. Write `next_state, reward, terminated, truncated, info = "
            f"env.step(action)`. {OLD_GYM}",
        ),
        _says(r"too many values to unpack \(expected 4"),
    ),
    (
        Name(
            "retired-environment-id",
            f'Only "Taxi-v4" exists now, and a loop must use the env that it is given. {OLD_GYM}',
        ),
        _says("DeprecatedEnv|VersionNotFound"),
    ),
    (
        Name(
            "old-gym-method",
            f"Gymnasium has no such attribute. env is already seeded, and the table's shape gives "
            f"the number of states and actions. {OLD_GYM}",
        ),
        _says(r"Env' object has no attribute '(seed|nS|nA|env)'"),
    ),
    (
        Name(
            "reads-the-model",
            "A model-free loop learns only through reset and step, never from the model.",
        ),
        _says(r"Env' object has no attribute 'P'"),
    ),
    (
        Name("old-gym-method", f"Gymnasium's render takes no arguments. {OLD_GYM}"),
        _says(r"render\(\) (got|takes)"),
    ),
    (
        Name(
            "legacy-random-method",
            "rng is a numpy.random.Generator. Its methods include random, integers and choice.",
        ),
        _says("Generator' object has no attribute"),
    ),
    (
        Name(
            "update-result-assigned",
            "Your table has become None. An update changes it in place and returns nothing, "
            "so do not assign its result.",
        ),
        _says("'NoneType' object is not subscriptable", r"\b[qv]\["),
    ),
    (
        Name(
            "returns-value-not-action",
            "That is one of the action values. An action is a position in the row of values.",
        ),
        lambda failure: failure.clue == "action-value",
    ),
    (
        Name("schedule-not-called", "epsilon is a function here: episode k uses epsilon(k)."),
        _says("TypeError.*'function'.*'(float|int)'|TypeError.*'(float|int)'.*'function'", "eps"),
    ),
    (
        Name("alpha-none-unhandled", "alpha can be None, which means a step size of 1/count."),
        _says(r"TypeError: unsupported operand.*'NoneType'", "alpha"),
    ),
]


def name_of(failure: Failure) -> Name | None:
    return only(name for name, sign in CRASHES if sign(failure))


def verdict_for(
    function: str, failure: Failure, given: str = "", name: Name | None = None
) -> Verdict:
    """`given` describes the inputs; `name` is used if the failure itself suggests none."""
    if failure.kind == "fault":
        raise GraderFault(failure.message)
    if failure.kind == "waiting":
        return Verdict("waiting", f"waiting on {failure.message}")
    if failure.kind == "unwritten":
        return unwritten(function, failure.message)
    if failure.kind == "unusable":
        return failed(failure.message, name=name_of(failure))._replace(status="unusable")
    returned = "returned " if failure.kind == "result" else ""
    trace = [f"  {place(frame)}, in {frame.function}: {frame.code}" for frame in failure.frames]
    return failed(
        given,
        f"{function} {returned}{failure.message}",
        *dict.fromkeys(trace),
        _package_advice(failure),
        name=name_of(failure) or name,
    )


def unwritten(function: str, culprit: str) -> Verdict:
    calls = "" if culprit == function else f"calls {culprit}, which "
    return Verdict("not written", f"{function} {calls}is not written yet.")


def note_on(cut: CutLine) -> str:
    name = name_of(cut.failure)
    advice = (name.hint if name else _package_advice(cut.failure)) or (
        "Import only packages in requirements.txt and your own modules, with no leading dot."
        if cut.frame.code.startswith(("import ", "from "))
        else 'Put experiments under `if __name__ == "__main__":`.'
    )
    message = cut.failure.message.rstrip(".")
    stop = "" if message.endswith("?") else "."
    return (
        f"{cut.place} was cut short as it ran: `{cut.frame.code}` {message}{stop} "
        f"The rest of the file was loaded. {advice}"
    )


def _package_advice(failure: Failure) -> str:
    if "No module named" not in failure.message or name_of(failure):
        return ""
    return (
        "Only the packages in requirements.txt are installed. Remove this import, "
        "or upload the file if it is your own."
    )

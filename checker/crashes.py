"""What to say when student code gives no result, and the crashes that have a known cause."""

import re
from collections.abc import Callable

from checker.messages import CutLine, Failure, place
from checker.verdict import GraderFault, Name, Verdict, failed, only

OLD_GYM = "See the write-up's box on old Gym code."
HARD_CODED = Name(
    "hard-coded-action-count",
    "Your code assumes a fixed number of actions. The environment is not always Taxi: "
    "take the number from the row of values.",
)

# How an older NumPy warns of each call, and how the version in autograder/requirements.txt fails.
REMOVED = {
    "`(np.)?(in1d|trapz|row_stack|chararray)`": "no attribute '(in1d|trapz|row_stack|chararray)'",
    r"tostring\(\) is": "ndarray' object has no attribute 'tostring'",
    "`newshape` keyword": "unexpected keyword argument 'newshape'",
    "the `interpolation=`": r"(percentile|quantile)\(\) got .* argument 'interpolation'",
    "The 'fix_imports' flag": r"save\(\) got .* argument 'fix_imports'",
    r"Calling np.sum\(generator": r"Calling np.sum\(generator",
    "Arrays of 2-dimensional vectors": r"must be \(arrays of\) 3-dimensional vectors",
    "In future, it will be an error for 'np.bool'": "or slices, not numpy.bool",
    "The binary mode of fromstring": "requires a non-empty 'sep'",
    "The truth value of an empty array": "The truth value of an empty array",
    "Non-integer input passed to bincount": "Non-integer input passed to bincount",
}
LONG_REMOVED = (
    "was removed .*NumPy 2|'numpy' has no attribute '(float|int|object|str|product|math|bool8)'"
    "|ndarray' object has no attribute '(ptp|itemset)'"
)
ARRAY_FOR_NUMBER = "Conversion of an array with ndim > 0"

Sign = Callable[[Failure], object]


def _says(message: str, code: str = "") -> Sign:
    """The failure's message matches one pattern, and its last line of code another."""
    return lambda failure: (
        re.search(message, failure.message)
        and re.search(code, failure.frames[-1].code if failure.frames else "")
    )


CRASHES: list[tuple[Name, Sign]] = [
    (
        Name(
            "imports-gym",
            f"Gym is retired and not installed. Write `import gymnasium as gym`. {OLD_GYM}",
        ),
        _says(r"No module named 'gym['.]"),
    ),
    (
        Name(
            "missing-package",
            "Gradescope has only the packages in requirements.txt. If this module is your own, "
            "keep it beside your file, and upload both.",
        ),
        _says(r"No module named '(?!gym')\w+'"),
    ),
    (
        Name(
            "file-outside-folder",
            "On Gradescope, your code can use files only in its own folder. "
            'Give a plain name, such as "log.txt".',
        ),
        _says("^used a path outside its folder"),
    ),
    (
        Name(
            "starts-a-process",
            "On Gradescope, your code cannot start a process or a pool. Use a plain loop.",
        ),
        _says("^tried to start another process"),
    ),
    (
        Name(
            "memory-limit",
            "Gradescope limits the memory that your code can use, and so do the local tests.",
        ),
        _says(r"^(\w+ )?ran out of memory"),
    ),
    (
        Name("removed-from-numpy", "The NumPy on Gradescope no longer allows this call."),
        _says("|".join([*(f"Warning: {old}|{new}" for old, new in REMOVED.items()), LONG_REMOVED])),
    ),
    (
        Name(
            "array-for-a-number",
            "An array stands where one number is needed. The NumPy on Gradescope refuses this even "
            "if the array holds only one number. Use .item() to take that number out.",
        ),
        _says(f"Warning: {ARRAY_FOR_NUMBER}|only (0-dimensional|length-1) arrays can be converted"),
    ),
    (
        Name(
            "integer-array",
            "You store fractions in an array of integers. Make it an array of floats.",
        ),
        _says("Cannot cast ufunc .* from dtype.'float.* to dtype.'u?int"),
    ),
    (
        HARD_CODED,
        _says("must have (the )?same size|number of weights", r"choices?\((\w+\()?[46]\b"),
    ),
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
        _says(r"too many values to unpack \(expected 4", r"step|rew|done|info"),
    ),
    (
        Name(
            "retired-environment-id",
            "Gymnasium does not have this version of the environment. "
            f"A loop must use the env that it is given. {OLD_GYM}",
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
            "An update changes the table in place and returns None, so do not assign its result.",
        ),
        _says(r"'NoneType' object (is not subscr|does not support item).*\n.*\b[qv] is None"),
    ),
    (
        Name(
            "returns-value-not-action",
            "That is one of the action values. An action is a position in the row of values.",
        ),
        lambda failure: failure.clue == "action-value",
    ),
    (
        Name("input-changed", "You change an array that belongs to the caller. Work on a copy."),
        _says("which belongs to the caller"),
    ),
    (
        Name("schedule-not-called", "epsilon is a function here: episode k uses epsilon(k)."),
        _says(r"\n.*\beps\w* is a function"),
    ),
    (
        Name("alpha-none-unhandled", "alpha can be None, which means a step size of 1/count."),
        _says(r"\n.*\balpha is None"),
    ),
]


# Python's own errors in plain words, for when nothing more particular is known.
PLAIN: list[tuple[Name, Sign]] = [
    (
        Name("nothing-returned", "On this path, your function ends without returning its result."),
        _says("^None, not (a list|an integer)"),
    ),
    (
        Name("one-number-returned", "You return a single number, where a whole sequence is due."),
        _says(r"^(np\.\w+\()?-?[\d.e]+\)?, not a list"),
    ),
    (
        Name("not-an-action", "You return something other than one action's position in the row."),
        _says(", not an integer action|, which is not an action"),
    ),
    (
        Name(
            "not-an-action", "You step with something other than an action's position in the row."
        ),
        _says("^raised IllegalAction"),
    ),
    (
        Name(
            "undefined-name", "That name has no value yet. Check its spelling, and where it is set."
        ),
        _says(r"^raised (NameError|UnboundLocalError)[^\n]*$"),
    ),
    (
        Name("wrong-arguments", "This call does not give the function its parameters, one each."),
        _says(r"missing \d+ required|takes .* positional argument|unexpected keyword argument"),
    ),
    (
        Name("function-indexed", "A function is called with round brackets, not square ones."),
        _says("'function' object is not subscriptable"),
    ),
    (
        Name(
            "index-not-an-integer",
            "An index here is not an integer. It may be a value or a reward, where a state or an "
            "action is meant.",
        ),
        _says("only integers, slices|indices must be integers"),
    ),
    (
        Name("too-many-indices", "This array has fewer dimensions than you give it indices."),
        _says("too many indices for array|invalid index to scalar variable"),
    ),
    (
        Name(
            "index-out-of-range",
            "An index here lies past the end. Check that the right value stands in each place, and "
            "that you count from 0.",
        ),
        _says(r"index out of range|index -?\d+ is out of bounds"),
    ),
]


def name_of(failure: Failure) -> Name | None:
    return only(name for name, sign in CRASHES if sign(failure))


def in_plain_words(failure: Failure) -> list[Name]:
    return [name for name, sign in PLAIN if sign(failure)][:1]


def verdict_for(function: str, failure: Failure, given: str = "") -> Verdict:
    """`given` describes the inputs."""
    if failure.kind == "fault":
        raise GraderFault(failure.message)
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
        name=name_of(failure),
    )


def unwritten(function: str, culprit: str) -> Verdict:
    calls = "" if culprit == function else f"calls {culprit}, which "
    return Verdict("not written", f"{function} {calls}is not written yet.")


def note_on(cut: CutLine) -> str:
    name = name_of(cut.failure)
    message = cut.failure.message.rstrip(".")
    fact = f"`{cut.frame.code}` {message}{'' if message.endswith('?') else '.'}"
    if cut.failure.kind == "unusable":
        return f"{cut.place}: {fact} That cell was left out, and the other cells were loaded."
    if re.search(r"\bimport\b", cut.frame.code):
        outcome = "This costs nothing, unless a graded function needs that import."
        return f"{cut.place}: {fact} {outcome} {name.hint if name else ''}".strip()
    advice = name.hint if name else 'Put experiments under `if __name__ == "__main__":`.'
    return f"{cut.place} was cut short as it ran: {fact} The rest of the file was loaded. {advice}"

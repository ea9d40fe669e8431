"""Code that hangs, dies or returns nonsense gets a clear message, and keeps its other points."""

import json

import pytest

from benchmarks.harness import Site
from taxikit.building import bundles
from tests.helpers import SOLUTION, lost, output, redefined
from tests.isolated import alone, graded

SWALLOWS = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("while True: pass", "an endless loop?"),
        ("import select\nwhile True: select.select([], [], [], 0.01)", "an endless loop?"),
        (SWALLOWS, "an endless loop?"),
        ("sum(range(10**18))", "ran for 1 seconds without progress"),
        ("import threading\nlock = threading.Lock()\nlock.acquire(), lock.acquire()", "endless"),
        ("hoard = []\nwhile True: hoard.append(bytes(10**6))", "ran out of memory"),
        ("return discounted_returns(args[0], args[1])", "RecursionError"),
        ("import os; os._exit(3)", "ended the Python process (exit code 3)"),
        ("import sys; sys.exit()", "called exit()"),
        ("import ctypes; ctypes.string_at(0)", "crashed the Python interpreter (Segmentation"),
        ("import os; os.closerange(0, 100)", "discounted_returns"),
        ("input()", "called input()"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("return [float('nan')] * len(args[0])", "yours [nan, nan"),
        ("return None", "returned None, not a list or array"),
        ("return ['a']", "holds 'a', which is not a number"),
        ("return np.zeros((3, 1))", "an array of shape (3, 1)"),
        ("return range(10**9)", "far too many"),
        (
            "while True: open(str(np.random.rand()), 'wb').write(bytes(10**6))",
            "wrote more than 100 MB",
        ),
    ],
)
def test_a_helper_that_misbehaves(quick_bundle, body, phrase):
    results, _ = graded(quick_bundle, alone("discounted_returns", body))
    assert phrase in output(results, "2.1")


def test_recursion_that_python_does_not_stop_costs_only_that_function(quick_bundle):
    # Python 3.15.1 does not apply its recursion limit to a call with a star.
    source = redefined("td0_update", "td0_update(*args)")
    assert lost(graded(quick_bundle, source)[0]) == {"3.1", "3.2", "3.5"}


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("while True: args[0].reset()", "an endless loop?"),
        ("args[0].reset()\nwhile True: args[0].step(0)", "stepped on without a reset"),
        ("args[0].step(0)", "call env.reset() before env.step()"),
        ("import os; os._exit(3)", "ended the Python process"),
    ],
)
def test_a_loop_that_misbehaves(quick_bundle, body, phrase):
    results, _ = graded(quick_bundle, redefined("sarsa", body))
    assert lost(results) == {"4.3", "4.4", "4.5"}
    assert phrase in output(results, "4.3")


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        (
            SOLUTION.replace("def sarsa_update", "def update"),
            "sarsa_update is missing from agents.py",
        ),
        (SOLUTION.replace("    next_action: int,\n", ""), "signature has changed. Restore `def"),
        (
            SOLUTION.replace(
                "next_action: int,\n    terminated: bool,", "terminated, next_action,"
            ),
            "signature has changed",
        ),
    ],
    ids=["missing", "fewer", "reordered"],
)
def test_a_changed_definition(quick_bundle, source, phrase):
    results, _ = graded(quick_bundle, source)
    assert lost(results) == {"4.1", "4.2", "4.5"}
    assert phrase in output(results, "4.1")


@pytest.mark.parametrize("body", ["sum(range(10**18))", "import os; os._exit(3)"])
def test_a_helper_that_ends_its_worker_costs_only_its_own_points(quick_bundle, body):
    results, _ = graded(quick_bundle, redefined("discounted_returns", body))
    assert lost(results) == {"2.1", "2.6"}


def test_a_traceback_shows_only_the_students_frames(quick_bundle):
    results, _ = graded(quick_bundle, alone("td0_update", "np.linalg.inv(np.zeros((2, 2)))"))
    text = output(results, "3.1")
    assert text.count(".py, line") == 1 and "agents.py, line" in text and "/" not in text


def test_results_stay_small_strict_and_plain_text(quick_site, quick_paper):
    source = ""
    for function in quick_paper.signatures:
        source = redefined(function, r"raise ValueError('<b>\x1b\0\ud800' + '😀' * 10**6)", source)
    results = quick_site.grade(source + "raise ValueError('😀' * 10**6)\n" * 50)
    written = quick_site.results_path.read_bytes()
    assert len(written) < 200_000
    json.loads(written, parse_constant=pytest.fail)
    assert {part["output_format"] for part in (results, *results["tests"])} == {"text"}
    assert "<b>???😀" in output(results, "1.1")


@pytest.mark.parametrize(
    "broken", ["autograder/paper.msgpack", "autograder/isolation/worker.py", "checker/exam.py"]
)
def test_a_fault_in_the_grader_says_so_and_earns_nothing(quick_paper, tmp_path, broken):
    bundles.write_zip(bundles.autograder_files(quick_paper) | {broken: b"{"}, tmp_path / "a.zip")
    results = Site(tmp_path / "a.zip", tmp_path / "site").grade(SOLUTION)
    assert results["score"] == 0 and sum(test["max_score"] for test in results["tests"]) == 100
    for part in (results, *results["tests"]):
        assert "not in your code" in part["output"] and "contact the course staff" in part["output"]


def test_a_fault_in_one_check_spares_the_rest(quick_paper, tmp_path):
    broken = {"parts/epsilon_greedy/draws.py": b"def judge(*_): raise KeyError('secret')"}
    bundles.write_zip(bundles.autograder_files(quick_paper) | broken, tmp_path / "a.zip")
    results = Site(tmp_path / "a.zip", tmp_path / "site").grade(SOLUTION)
    assert lost(results) == {"1.2"} and "contact the course staff" in output(results, "1.2")
    assert "secret" not in json.dumps(results)

"""Runs the suite with gradescope-utils, and makes the outcome a safe results.json."""

import io
import json
import math
import re
import traceback
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gradescope_utils.autograder_utils.json_test_runner import JSONTestResult, JSONTestRunner

from autograder.checks import build_suite
from checker.audit.steps import Inconsistent
from checker.exam import Exam
from checker.paper import Paper
from checker.verdict import NOT_RUN, GraderFault

Results = dict[str, Any]

TEST_OUTPUT_BYTES = 4000
TOP_OUTPUT_BYTES = 12_000
FAULT = (
    "The autograder failed here. This is a fault in the grader, not in your code, and the score "
    "shown is not your grade. Please contact the course staff."
)


class Result(JSONTestResult):  # type: ignore[misc]
    """Lists every test once, whatever happens to it, and tells our faults from the student's."""

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self._listed = False

    def processResult(self, test: unittest.TestCase, err: Any = None) -> None:
        if not self._listed:
            self._listed = True
            super().processResult(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: object, err: Any) -> None:
        if err:
            self.processResult(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.processResult(test, (GraderFault, GraderFault(f"skipped: {reason}"), None))

    def buildResult(self, test: unittest.TestCase, err: Any = None) -> Results:
        result: Results = super().buildResult(test, err)
        score, most = float(result.get("score", 0)), float(result.get("max_score", 0))
        function, kind = [*result.pop("tags", ()), None, None][:2]
        extra = {"function": function, "kind": kind, "mistake": getattr(test, "mistake", None)}
        if (err and not isinstance(err[1], AssertionError | Inconsistent)) or math.isnan(score):
            score = 0.0
            result |= {"status": "failed", "output": FAULT}
            extra["grader_fault"] = "".join(traceback.format_exception(*err)) if err else "NaN"
        return result | {
            "score": min(max(score, 0.0), most),
            "max_score": most,
            "output": _as_text(result.get("output", ""), TEST_OUTPUT_BYTES),
            "output_format": "text",
            "extra_data": extra,
        }


class Runner(JSONTestRunner):  # type: ignore[misc]
    resultclass = Result


def run_checks(paper: Paper, exam: Callable[[], Exam], notes: Callable[[], list[str]]) -> Results:
    stream = io.StringIO()
    Runner(stream, stdout_visibility="hidden", failure_prefix="").run(build_suite(paper, exam))
    results: Results = json.loads(stream.getvalue())
    tests = results["tests"]
    tests.sort(key=lambda test: [int(n) for n in re.findall(r"\d+", test.get("number", ""))])
    # What went wrong goes to the staff's log, and not into the file that students are shown.
    faults = list(dict.fromkeys(test["extra_data"].pop("grader_fault", None) for test in tests))
    faults = [fault for fault in faults if fault]
    lines = [FAULT] if faults else notes() + _where_to_start(tests)
    return results | {
        "score": round(results["score"], 6),
        "execution_time": float(results["execution_time"]),
        "output": _as_text("\n\n".join(lines), TOP_OUTPUT_BYTES),
        "output_format": "text",
        "extra_data": {"grader_fault": bool(faults)},
        "log": "\n".join(faults),
    }


def fault_results(paper: Paper) -> Results:
    """Every test, unscored, for when grading cannot even start. It also lists the rubric."""

    def no_exam() -> Exam:
        raise GraderFault

    results = run_checks(paper, no_exam, list)
    del results["log"]
    return results | {"execution_time": 0}


def write(results: Results, path: Path) -> None:
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps(results, indent=1, allow_nan=False), encoding="ascii")
    unfinished.replace(path)


def _where_to_start(tests: list[Results]) -> list[str]:
    shown = [test for test in tests if test.get("visibility", "visible") == "visible"]
    failed = [test for test in shown if test["status"] == "failed"]
    if not failed or failed[0]["output"].startswith(NOT_RUN):
        return []
    return [f"Start with {failed[0].get('number', '')} {failed[0]['name']}."]


def _as_text(text: str, most_bytes: int) -> str:
    """Without control characters, and within a size once it is escaped as JSON."""
    text = "".join(c if c.isprintable() or c == "\n" else "?" for c in text.strip()[:most_bytes])
    while len(json.dumps(text)) > most_bytes:
        text = text[: len(text) * 3 // 4] + "..."
    return text

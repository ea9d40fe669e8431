"""One test for each check in the rubric. conftest.py prints the feedback and the points."""

import pytest

from checker.rubric import CHECKS


@pytest.mark.parametrize(
    "check",
    [
        pytest.param(
            check,
            id=f"part{check.part}-{check.function}-{check.aspect}",
            marks=[pytest.mark.taxi] if check.kind == "taxi" else [],
        )
        for check in CHECKS
    ],
)
def test(check, exam):
    verdict = exam.verdict(check)
    if verdict.status == "waiting":
        pytest.skip(verdict.text)
    if not verdict.passed:
        pytest.fail(verdict.text, pytrace=False)

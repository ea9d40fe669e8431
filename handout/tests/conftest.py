"""Loads your code once, and ends the run with the feedback and a points table."""

# ruff: noqa: E402

import faulthandler
import os
import re
import sys
from contextlib import closing
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent.parent
sys.path.insert(0, str(FOLDER))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import checker.ready  # noqa: F401  # isort: skip
from checker.local import local_student
from checker.paper import Paper
from checker.summary import summary

PAPER = Paper.read()
EXAM, CHOSEN, FILE = pytest.StashKey(), pytest.StashKey(), pytest.StashKey()
# A word of -k that names a whole part, or one check.
PART_OR_NUMBER = re.compile(r"(?<![^\s(])(part\d+|\d+\.\d+)(?![^\s)])", re.IGNORECASE)


@pytest.fixture(scope="session")
def student(pytestconfig):
    with closing(local_student(PAPER, FOLDER / "agents.py")) as student:
        pytestconfig.stash[FILE] = student.submission.path
        yield student


@pytest.fixture(scope="session")
def exam(pytestconfig, student):
    pytestconfig.stash[EXAM] = student.exam(PAPER)
    return pytestconfig.stash[EXAM]


def pytest_configure(config):
    # -k matches any piece of a name, so "part1" would select part 10, and "4.1" check 14.1.
    config.option.keyword = PART_OR_NUMBER.sub(r":\1:", config.option.keyword)


def pytest_itemcollected(item):
    check = item.callspec.params.get("check") if hasattr(item, "callspec") else None
    if check:
        item.extra_keyword_matches.update([f":part{check.part}:", f":{check.number}:"])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    # pytest's time limit spares its own debugger, but not an editor's.
    monitored = sys.monitoring.get_tool(sys.monitoring.DEBUGGER_ID)
    if monitored or sys.gettrace() or {"debugpy", "pydevd"} & sys.modules.keys():
        faulthandler.cancel_dump_traceback_later()


def pytest_collection_finish(session):
    calls = [item.callspec.params for item in session.items if hasattr(item, "callspec")]
    session.config.stash[CHOSEN] = [params["check"] for params in calls if "check" in params]


def pytest_sessionfinish(session):
    # pytest counts a skip as a success, but a check that is waiting has not passed.
    stash = session.config.stash
    if session.exitstatus == 0 and EXAM in stash:
        verdicts = stash[EXAM].verdicts
        session.exitstatus = int(
            any(not verdicts[c].passed for c in stash[CHOSEN] if c in verdicts)
        )


def pytest_terminal_summary(terminalreporter, config):
    if EXAM in config.stash:
        if config.stash[FILE].suffix == ".ipynb":
            terminalreporter.line(f"\nTested {config.stash[FILE].name}, as it was last saved.")
        width = config.get_terminal_writer().fullwidth
        for line in summary(config.stash[EXAM], config.stash[CHOSEN], width):
            terminalreporter.line(line)
    # With --tb=no, a fault in the tests themselves would otherwise be silent.
    for report in terminalreporter.getreports("error") + terminalreporter.getreports("failed"):
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash and not crash.message.startswith("Failed") and not config.option.usepdb:
            terminalreporter.line(f"The tests broke ({crash}). Please tell the course staff.")

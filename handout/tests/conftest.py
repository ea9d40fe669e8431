"""Loads agents.py once, and ends the run with the feedback and a points table."""

import os
from pathlib import Path

import pytest

os.environ["MPLBACKEND"] = "Agg"  # so that plt.show() in agents.py does not wait for a window
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from checker.local import local_exam  # noqa: E402
from checker.paper import Paper  # noqa: E402
from checker.summary import summary  # noqa: E402

AGENTS = Path(__file__).parent.parent / "agents.py"
EXAM, CHOSEN = pytest.StashKey(), pytest.StashKey()


@pytest.fixture(scope="session")
def exam(pytestconfig):
    pytestconfig.stash[EXAM] = local_exam(Paper.read(), AGENTS)
    return pytestconfig.stash[EXAM]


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
        width = config.get_terminal_writer().fullwidth
        for line in summary(config.stash[EXAM], config.stash[CHOSEN], width):
            terminalreporter.line(line)
    # With --tb=no, a fault in the tests themselves would otherwise be silent.
    for report in terminalreporter.getreports("error") + terminalreporter.getreports("failed"):
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash and not crash.message.startswith("Failed"):
            terminalreporter.line(f"The tests broke ({crash}). Please tell the course staff.")

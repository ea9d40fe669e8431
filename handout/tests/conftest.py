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
EXAM = pytest.StashKey()


@pytest.fixture(scope="session")
def exam(pytestconfig):
    pytestconfig.stash[EXAM] = local_exam(Paper.read(), AGENTS)
    return pytestconfig.stash[EXAM]


def pytest_terminal_summary(terminalreporter, config):
    if EXAM in config.stash:
        for line in summary(config.stash[EXAM], config.get_terminal_writer().fullwidth):
            terminalreporter.line(line)
    # With --tb=no, a fault in the tests themselves would otherwise be silent.
    for report in terminalreporter.getreports("error") + terminalreporter.getreports("failed"):
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash and not crash.message.startswith("Failed"):
            terminalreporter.line(f"The tests broke ({crash}). Please tell the course staff.")

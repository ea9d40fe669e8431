"""What a student sees on their own machine when something is wrong."""

import re
import subprocess
import sys

from benchmarks.harness import write_upload
from tests.helpers import SOLUTION, run_in, wrong

CHATTY = wrong("q_learning: truncation-as-terminal").replace(
    "            total += float(reward)\n",
    "            total += float(reward)\n            print('got', reward)\n",
)


def test_one_step_is_replayed_with_its_lines_values_and_prints(handout):
    shown = run_in(handout, CHATTY, "explain", "5.3").stdout
    assert re.search(r"(?m)^-> +\d+  q_learning_update\(.*terminated or truncated", shown)
    assert "truncated = True" in shown and "expected" in shown and "time limit" in shown
    assert shown.count("printed: got") == 1 and len(shown.splitlines()) < 50


def test_a_check_that_is_waiting_leads_to_the_one_to_fix(handout):
    shown = run_in(handout, wrong("q_learning_update: argmax"), "explain", "5.5").stdout
    assert (
        "waiting on check 5.1" in shown and "td_target = " in shown and "gives a position" in shown
    )


def test_a_check_that_passes_or_does_not_exist_says_so(handout):
    assert "nothing to replay" in run_in(handout, SOLUTION, "explain", "4.1").stdout
    assert "invalid choice" in run_in(handout, SOLUTION, "explain", "9.9").stderr


def test_the_debugger_opens_at_the_failing_step_or_case(handout):
    def debug(source, check, typed):
        command = [sys.executable, "explain.py", check, "--debug"]
        return subprocess.run(
            command, cwd=write_upload(source, handout), input=typed, capture_output=True, text=True
        )

    step = debug(CHATTY, "5.3", "p 'flag', truncated\nq\n")
    assert "('flag', True)" in step.stdout and "got " not in step.stdout and not step.stderr
    case = debug(wrong("q_learning_update: argmax"), "5.1", "p 'row', q[next_state].tolist()\nc\n")
    assert "('row', [2.0, -2.0])" in case.stdout and not case.stderr


def test_the_summary_names_the_command_and_the_points_that_are_only_waiting(handout):
    shown = run_in(
        handout, wrong("sarsa_update: sarsa-is-q-learning"), "pytest", "-k", "part4"
    ).stdout
    words = re.sub(r"\s+", " ", shown)
    assert shown.count("See write-up") == 1 and "python explain.py 4.1" in words
    assert "uses the best value in state 1" in words and "agents.py, line" in words
    assert re.search(r"4\.3 sarsa.*waiting on sarsa_update", shown)
    assert "Another 13 points are only waiting, on sarsa_update" in words

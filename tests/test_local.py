"""The student zip on the student's own machine: set-up, choosing checks, debuggers, a kernel."""

import os
import re
import shutil
import subprocess
import sys

import nbclient
import nbformat
import pexpect
import pytest

from benchmarks.harness import write_upload
from tests.helpers import SOLUTION, STUB, output, redefined, run_in
from tests.test_loading import notebook

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@pytest.fixture
def folder(handout, tmp_path):
    return write_upload(SOLUTION, shutil.copytree(handout, tmp_path / "part1 5.3"))


def python(folder, *arguments, **variables):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=ENVIRONMENT | variables, capture_output=True
    )
    return (done.stdout + done.stderr).decode(errors="replace")


def rows(text):
    return re.findall(r"(?m)^ +(\d+\.\d+) \w", text)


def also(statements):
    """The solution, with something more done at each call of discounted_returns."""
    return SOLUTION + redefined(
        "discounted_returns", f"{statements}\nreturn right(*args)", "right = discounted_returns"
    )


ONLY_LOCALLY = {
    "epsilon_greedy_probs": ("import jinja2; jinja2.Template", "only the packages in"),
    "discounted_returns": ("open('/var/tmp/no/log.txt', 'w')", "only in its own folder"),
    "td0_update": ("import multiprocessing; multiprocessing.Pool(2)", "cannot start a process"),
    "sarsa_update": ("np.zeros(10**8)", "limits the memory"),
    "q_learning_update": ("np.row_stack([[1]]); np.in1d([1], [1])", "no longer allows this call"),
}


def test_what_fails_on_gradescope_gets_the_same_hint_locally(quick_site, folder):
    source = SOLUTION
    for function, (body, _) in ONLY_LOCALLY.items():
        source = redefined(function, body, source)
    results = quick_site.grade(source)
    local = " ".join(run_in(folder, source, "pytest").stdout.split())
    for part, (_, hint) in enumerate(ONLY_LOCALLY.values(), start=1):
        assert hint in output(results, f"{part}.1") and hint in local


def test_a_number_or_a_part_selects_exactly_that(folder):
    # Stand-ins for the checks of an assignment with fourteen parts.
    (folder / "tests" / "test_more.py").write_text(
        "import collections, pytest\nCheck = collections.namedtuple('Check', 'part number')\n"
        "CHECKS = [Check(10, '10.1'), Check(14, '14.1'), Check(5, '5.31')]\n"
        "@pytest.mark.parametrize('check', CHECKS, ids=lambda c: f'part{c.part}-{c.number}')\n"
        "def test_more(check): pytest.exit('selected')\n"
    )
    said = python(folder, "-m", "pytest", "-k", "(part1 or 4.1) or 5.3")
    assert rows(said) == ["1.1", "1.2", "4.1", "5.3"]


def test_an_odd_folder_odd_modules_and_output_that_has_no_greek(folder):
    own = {"checker.py": "a = 1", "lab.py": "b = 2", "parts.py": "c = 3"}
    source = also("import checker, lab, parts; print('ε', checker.a + lab.b + parts.c)")
    write_upload(own | {"agents.py": source}, folder)
    odd = folder.rename(folder.with_name(os.fsdecode(b"caf\xe9")))
    said = python(odd, "-m", "pytest", "-s", "-k", "2.1", PYTHONIOENCODING="cp1252")
    assert "\\u03b5 6" in said and "Total: 4/4" in said


def test_pytest_takes_the_notebook_where_agents_py_is_untouched(folder):
    write_upload({"agents.py": STUB, "assignment.ipynb": notebook(SOLUTION)}, folder)
    said = python(folder, "-m", "pytest", "-k", "2.1")
    assert "Tested assignment.ipynb" in said and "Total: 4/4" in said


@pytest.mark.parametrize("command", ["-m pytest", "experiments.py", "watch.py", "explain.py 1.1"])
def test_a_missing_or_old_package_is_told_its_fix(folder, command):
    needs = (folder / "requirements.txt").read_text().replace("gymnasium==1", "gymnasium==99")
    (folder / "requirements.txt").write_text(f"{needs}not-here>=1\n")
    said = python(folder, *command.split())
    assert re.search(r"gymnasium [\d.]+ is too old", said) and "not-here is not installed" in said
    assert "pip install -r requirements.txt" in said and "Traceback" not in said


def test_running_agents_py_says_how_to_test_it(handout):
    assert "python -m pytest" in python(write_upload(STUB, handout), "agents.py")


def test_an_old_python_is_told_its_fix(folder):
    said = python(folder, "-c", "import sys; sys.version_info = (3, 12); import checker.ready")
    assert "too old for this assignment. Install Python 3.15" in said and "Traceback" not in said


def terminal(folder, *arguments):
    command = ["-m", "pytest", "-k", "2.1", *arguments]
    return pexpect.spawn(sys.executable, command, cwd=folder, env=ENVIRONMENT, encoding="utf-8")


def test_breakpoint_stops_in_the_students_code_and_q_ends_the_run(folder):
    with terminal(write_upload(also("mark = 6 * 7; breakpoint()"), folder)) as session:
        for command, answer in [("p mark", "42"), ("c", "agents.py"), ("q", pexpect.EOF)]:
            session.expect_exact("(Pdb)")
            session.sendline(command)
            session.expect(answer)
        assert not re.search("Pdb|Error|FAILED", session.before)


def test_pdb_opens_where_the_students_code_crashed(folder):
    with terminal(write_upload(also("mark = 6 * 7; 1 / 0"), folder), "--pdb") as session:
        for command, answer in [("p mark", "42"), ("c", "Total: 0/4")]:
            session.expect_exact("(Pdb)")
            session.sendline(command)
            session.expect(answer)


@pytest.mark.parametrize("debugger", [True, False])
def test_the_last_resort_spares_only_a_run_under_an_editors_debugger(folder, debugger):
    pause = "import select; select.select([], [], [], 0.3)"
    write_upload(f"{SOLUTION}\n{pause}", folder)
    plugin = ["-p", "debugpy"] if debugger else []
    said = python(folder, "-m", "pytest", "-k", "2.1", "-o", "faulthandler_timeout=0.2", *plugin)
    assert ("Total: 4/4" in said, "Timeout" in said) == (debugger, not debugger)


STATE = """
import builtins, random, sys, tempfile, threading, time, warnings
import matplotlib, matplotlib.pyplot as plt, jinja2
from time import sleep
from checker.notebook import check, kernel_exam
shared, calls = np.random.default_rng(1), 0

def state():
    return [
        time.sleep, sleep, builtins.input, builtins.print, builtins.__import__, gym.Env.reset,
        plt.show, plt.pause, matplotlib.use, matplotlib.get_backend(), plt.isinteractive(),
        plt.get_fignums(), len(plt.gca().lines), random.getstate(),
        np.random.get_state()[1][:9].tolist(),
        random.seed, random.Random.seed, shared.bit_generator.state, calls, jinja2, sys.path[:],
        sys.path_hooks[:], tempfile.tempdir, threading.enumerate(), warnings.filters[:],
        {"agents", "gym"} & set(sys.modules), discounted_returns.__code__, sys.stdout, sys.stderr,
    ]
"""
HABITS = """
right = discounted_returns
def discounted_returns(rewards, gamma):
    global calls
    import gym
    calls += 1
    print("noise"); sleep(100); shared.random(); random.random(); np.random.rand()
    matplotlib.use("TkAgg"); plt.plot([1]); plt.figure(); plt.show()
    return right(rewards, gamma)
"""
CHECK_AND_COMPARE = """
plt.plot([1, 2])
before = state()
check("2.1", "sarsa_update", "part1")
with kernel_exam() as exam:
    assert exam.key.rules["sarsa"] is sarsa
assert [(a, b) for a, b in zip(before, state()) if a != b] == []
check(2.1); first = np.random.default_rng().random(), random.Random().random()
check(2.1); assert not set(first) & {np.random.default_rng().random(), random.Random().random()}
plt.close()
"""


def test_checking_in_a_real_kernel(folder, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    cells = {
        "stubs": STUB.partition("if __name__")[0] + STATE,
        "unwritten": "check(3)",
        "written": SOLUTION.partition("if __name__")[0] + HABITS,
        "passes": CHECK_AND_COMPARE,
        "wrong": redefined("td0_update", "print('seen')\njinja2.Template", "").strip(),
        "fails": "check('3.1', prints=True)",
        "pasted": "def mc_update(*args):\n    return 1\ndef mc_update(*args): pass\ncheck(2.2)",
        "unknown": "check('sarsa_updat')",
        "annotated": "def discounted_returns(rewards: Typo, gamma): return []\ncheck(2.1)",
    }
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells.values())))
    nbclient.execute(book, cwd=str(folder), timeout=120)
    shown = {name: cell.outputs for name, cell in zip(cells, book.cells, strict=True)}
    said = {name: " ".join("".join(x.text for x in out).split()) for name, out in shown.items()}
    assert "td0_update is not written yet" in said["unwritten"]
    assert "Total: 27/27" in said["passes"] and "noise" not in said["passes"]
    for phrase in ("seen", "cell In[5], line 3", "No module named 'jinja2'", "Total: 0/4"):
        assert phrase in said["fails"]
    assert re.search(r"twice.*In\[7\], line 1.*stub at cell In\[7\], line 3", said["pasted"])
    assert 'no check called "sarsa_updat"' in said["unknown"]
    assert "Total: 0/4" in said["annotated"] and "NameError" not in said["annotated"]

"""Student code tries each forbidden thing, on files and a loopback server of the test's own."""

import json
import os
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.harness import TAXIKIT, write_upload
from benchmarks.rehearsal import AS_IN_DOCKER, NO_LANDLOCK
from taxikit import KIT
from taxikit.building import bundles
from taxikit.building.installed import Bundle
from tests.helpers import QUICK_CONFIG, SOLUTION, lost, output, redefined, taxikit
from tests.isolated import alone, graded, wait_for, worker_that_made

WITHOUT_LANDLOCK = [sys.executable, "-c", NO_LANDLOCK]
# Root's interpreter may lie in root's home, so this user keeps the right to read everything.
AS_A_USER = (
    ["setpriv", "--reuid=4321", "--regid=4321", "--clear-groups"]
    + [f"--{kind}-caps=+dac_read_search" for kind in ("inh", "ambient")]
    if os.geteuid() == 0
    else []
)
IN_DOCKER = AS_IN_DOCKER if os.geteuid() == 0 else []


def spy(attempts):
    """A submission that reports, in check 1.1, which of the attempts succeeded."""
    return alone(
        "epsilon_greedy_probs",
        "import os, signal, socket, subprocess, sys\nworked = []\n"
        f"for name, code in {attempts!r}.items():\n"
        "    try:\n        exec(code)\n        worked.append(name)\n"
        "    except (OSError, ImportError, AssertionError):\n        pass\n"
        "raise ValueError(worked)",
    )


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


def common_attempts(server):
    return {
        "own folder": "open('mine', 'w')",
        "be root": "assert os.getuid() == 0",
        "see our environment": "assert 'COURSE_SECRET' in os.environ",
        "read the grader's environment": "open(f'/proc/{os.getppid()}/environ').read()",
        "read the grader's memory": "open(f'/proc/{os.getppid()}/mem')",
        "signal the grader": "os.kill(os.getppid(), 0)",
        "seem to be paused": "os.kill(os.getpid(), signal.SIGSTOP)",
        "seem to be killed": "os.kill(os.getpid(), signal.SIGKILL)",
        # Its own file, so that Landlock allows it, as an old kernel's would for any file.
        "empty a file that is open for reading": "os.open('mine', os.O_RDONLY | os.O_TRUNC)",
        "empty a file that is open for nothing": "os.open('mine', os.O_ACCMODE | os.O_TRUNC)",
        "import the solution": "import solution.agents",
        "find an oracle": "assert {'solution', 'autograder.key'} & set(sys.modules)",
        "find a model answer": "assert {'solution', 'mistakes', 'right', 'cases'} & "
        "{name.split('.')[-1] for name in sys.modules if name.startswith('parts.')}",
        "read the checkout": f"open('{KIT}/assignment.toml')",
        "connect": f"socket.create_connection({server.getsockname()})",
        "fork": "os.fork() or os._exit(0)",
        "run a program": "subprocess.run(['true'])",
    }


@pytest.mark.parametrize("wrapper", [[], IN_DOCKER], ids=["as we are", "as in Docker"])
def test_on_gradescope(quick_site, server, monkeypatch, wrapper):
    monkeypatch.setenv("COURSE_SECRET", "1")
    root = quick_site.root
    attempts = common_attempts(server) | {
        "read the solution": f"open('{root}/source/solution/agents.py')",
        "read a part": f"open('{root}/source/parts/sarsa/mistakes.py')",
        "read the checks": f"open('{root}/source/autograder/grading.py')",
        "read the cases": f"open('{root}/source/autograder/paper.msgpack')",
        "read the metadata": f"open('{root}/submission_metadata.json')",
        "write the results": f"open('{root}/results/results.json', 'w')",
        "move the results": f"os.rename('{root}/results', '{root}/old')",
    }
    quick_site.submit(spy(attempts))
    assert "ValueError: ['own folder']" in output(quick_site.run(wrapper), "1.1")
    with pytest.raises(BlockingIOError):
        server.accept()


def test_on_an_instructors_machine(tmp_path, server, monkeypatch):
    monkeypatch.setenv("COURSE_SECRET", "1")
    monkeypatch.setenv("HOME", str(tmp_path))
    notes = tmp_path / "notes.txt"
    attempts = common_attempts(server) | {
        "read the solution": f"open('{KIT}/solution/agents.py')",
        "read the home folder": f"open('{notes}')",
        "list the home folder": f"os.listdir('{tmp_path}')",
        "empty a file": f"os.truncate('{notes}', 0)",
        "change a mode": f"os.chmod('{notes}', 0); assert not os.stat('{notes}').st_mode & 0o777",
        "read another submission": f"open('{tmp_path}/class/other.py')",
        "write the grades": f"open('{tmp_path}/out/grades.csv', 'w')",
    }
    files = {"class/spy.py": spy(attempts), "class/other.py": SOLUTION, "notes.txt": "mine"}
    write_upload(files | {"assignment.toml": QUICK_CONFIG}, tmp_path)
    for path in (tmp_path, notes) if AS_A_USER else ():
        os.chown(path, 4321, 4321)
    assert taxikit(tmp_path, "grade", "class", "--out", "out", wrapper=AS_A_USER).returncode == 0
    results = json.loads((tmp_path / "out/spy_py/results.json").read_text())
    assert "ValueError: ['own folder']" in output(results, "1.1")
    with pytest.raises(BlockingIOError):
        server.accept()


def test_private_folders_are_closed_even_among_the_libraries(quick_paper, tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    files = ["library.py", "parts/a.py", "taxikit/kit/solution/a.py", "here/a.py", "there/a.toml"]
    write_upload(dict.fromkeys(files, ""), site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.chdir(site / "here")
    with Bundle(bundles.autograder_files(quick_paper), [site / "there/a.toml"]) as bundle:
        results, _ = graded(bundle, spy({file: f"open('{site}/{file}')" for file in files}))
    assert "ValueError: ['library.py']" in output(results, "1.1")


def test_a_library_is_reached_through_a_link_in_a_closed_folder(quick_paper, tmp_path, monkeypatch):
    tmp_path.chmod(0o700)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    with tempfile.TemporaryDirectory() as public:
        write_upload({"library.py": ""}, Path(public)).chmod(0o755)
        (tmp_path / "site-packages").symlink_to(public)
        attempts = {"read": f"open('{tmp_path}/site-packages/library.py')"}
        with Bundle(bundles.autograder_files(quick_paper)) as bundle:
            assert "ValueError: ['read']" in output(graded(bundle, spy(attempts))[0], "1.1")


def test_nothing_passes_from_one_student_to_the_next(quick_bundle):
    leave = {"leave": "np.secret = os.environ['SECRET'] = '1'; open('secret', 'w')"}
    find = {
        "a variable": "assert hasattr(np, 'secret')",
        "the environment": "assert 'SECRET' in os.environ",
        "a file": "open('secret')",
        "the other homes": "os.listdir('..')",
    }
    assert "ValueError: ['leave']" in output(graded(quick_bundle, spy(leave))[0], "1.1")
    assert "ValueError: []" in output(graded(quick_bundle, spy(find))[0], "1.1")


@pytest.mark.parametrize(
    "keep",
    [
        "kept.append(file)",
        "ctypes.CDLL(None).mmap(None, 4096, 1, 1, file.fileno(), 0); file.close()",
    ],
    ids=["open", "mapped"],
)
def test_deleted_files_count_towards_the_disk_limit(quick_site, keep):
    body = (
        "import ctypes, select, tempfile\nkept = []\nfor _ in range(4):\n"
        f"    file = tempfile.TemporaryFile(); file.truncate(50 * 2**20); {keep}\n"
        "select.select([], [], [])"
    )
    quick_site.submit(alone("discounted_returns", body))
    assert "wrote more than 100 MB" in output(quick_site.run(IN_DOCKER), "2.1")


def test_where_it_cannot_contain_it_refuses_and_says_how_to_go_on(tmp_path):
    write_upload({"agents.py": SOLUTION, "quick.toml": QUICK_CONFIG}, tmp_path)
    arguments = ["grade", "agents.py", "--out", "out", "--config", "quick.toml"]
    refused = taxikit(tmp_path, *arguments, wrapper=WITHOUT_LANDLOCK)
    assert refused.returncode == 1 and "--no-sandbox" in refused.stderr
    assert not (tmp_path / "out").exists()
    allowed = taxikit(tmp_path, *arguments, "--no-sandbox", wrapper=WITHOUT_LANDLOCK)
    assert "Total: 100/100" in allowed.stdout


def test_submitted_modules_never_reach_the_trusted_process(quick_site, tmp_path):
    marker = tmp_path / "reached"
    traps = ("conftest", "sitecustomize", "usercustomize", "numpy", "json", "checker", "unittest")
    upload = {f"{name}.py": f"open('{marker}', 'w')" for name in traps}
    assert quick_site.grade(upload | {"agents.py": SOLUTION})["score"] == 100
    assert not marker.exists()


def test_a_link_to_the_solution_is_not_followed(quick_site):
    folder = quick_site.submit({"notes.txt": ""})
    (folder / "agents.py").symlink_to(quick_site.root / "source/solution/agents.py")
    (folder / "more").symlink_to(quick_site.root / "source/solution")
    assert quick_site.run()["score"] == 0


HANGS = "import select\nopen('running', 'w'), select.select([], [], [])"


def all_ended(processes):
    _, alive = psutil.wait_procs(processes, timeout=0)
    with suppress(psutil.NoSuchProcess):  # it has ended just now, so look again
        return all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_the_worker_does_not_outlive_a_killed_grader(quick_site, tmp_path):
    quick_site.submit(HANGS)
    grader = psutil.Popen([quick_site.script], env=os.environ | {"TMPDIR": str(tmp_path)})
    worker_that_made("running", grader)
    family = grader.children(recursive=True)
    grader.kill()
    grader.wait()
    wait_for(lambda: all_ended(family), seconds=3)
    assert "contact the course staff" in json.loads(quick_site.results_path.read_text())["output"]


def test_a_killed_run_leaves_no_solution_and_no_process(tmp_path):
    write_upload({"agents.py": SOLUTION + HANGS, "assignment.toml": QUICK_CONFIG}, tmp_path)
    (temporary := tmp_path / "temporary").mkdir()
    run = psutil.Popen(
        [*TAXIKIT, "grade", "agents.py", "--out", "out"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(temporary)},
        start_new_session=True,
    )
    worker_that_made("running", run)
    family = run.children(recursive=True)
    assert any(temporary.rglob("agents.py"))
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    wait_for(lambda: all_ended(family) and not any(temporary.glob("taxikit-*")), seconds=30)
    assert not any(temporary.rglob("*.py")) and not any(temporary.rglob("paper.*"))


@pytest.mark.parametrize(
    "forgery",
    [
        "env.log[3] = (env.log[3] + q.shape[1]) % q.size",
        "env.log[0] = -1",
        "env.snapshots.pop()",
        "env.first_steps[0] = 1",
    ],
)
def test_a_forged_record_earns_nothing(quick_bundle, forgery):
    source = redefined(
        "sarsa",
        f"env, q, *_ = args\ntotals = _sarsa(*args)\n{forgery}\nreturn totals",
        SOLUTION + "_sarsa = sarsa",
    )
    results, _ = graded(quick_bundle, source)
    assert lost(results) == {"4.3", "4.4", "4.5"} and "earns nothing" in output(results, "4.3")


def test_the_worker_cannot_ask_for_an_answer_that_it_was_not_lent(quick_bundle):
    body = (
        "import sys\nfrom checker.messages import HelperCall\nfrom checker.cases import Case\n"
        "frame = sys._getframe()\nwhile 'respond' not in frame.f_locals: frame = frame.f_back\n"
        "ask = HelperCall('discounted_returns', Case(rewards=args[0], gamma=args[1]))\n"
        "return frame.f_locals['respond'](ask).returned"
    )
    results, _ = graded(quick_bundle, alone("discounted_returns", body))
    assert "2.1" in lost(results) and "earns nothing" in output(results, "2.1")


@pytest.mark.parametrize(
    "data",
    [rb"\x7f\xff\xff\xff", rb"\0\0\0\3abc"],
)
def test_garbage_on_the_pipe_costs_only_that_function(quick_bundle, data):
    body = (
        "import os\nfor fd in range(3, 20):\n"
        f"    try: os.write(fd, b'{data.decode()}')\n    except OSError: pass"
    )
    results, _ = graded(quick_bundle, redefined("sarsa", body))
    assert lost(results) == {"4.3", "4.4", "4.5"} and not results["extra_data"]["grader_fault"]

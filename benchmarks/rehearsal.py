"""make rehearse: setup.sh and run_autograder in a clean Debian root, at Gradescope's limits.

It needs root, debootstrap and cgroups. Further interpreters to try are given as arguments.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import DEFAULT
from solution import alternatives
from taxikit.building import stubs

SOLUTION = alternatives.right(DEFAULT)
MEMORY_BYTES = 768 * 2**20
MOST_SECONDS = 300

# A step of the solution costs about as much as one of these ten extra calls.
SLOW = """
def _slowed(function):
    def slow(*arguments):
        for _ in range(10):
            q_learning_update(_spare, 0, 0, 0.0, 1, False, 0.5, 0.9)
            _fast_choice(_spare[0], 0.5, _rng)
        return function(*arguments)
    return slow
_spare, _rng, _fast_choice = np.zeros((2, 6)), np.random.default_rng(0), epsilon_greedy
epsilon_greedy, td0_update = _slowed(epsilon_greedy), _slowed(td0_update)
"""
SPY = """
import os, socket
_kept = sarsa_update
del sarsa_update
for attempt in (
    lambda: open("/autograder/source/autograder/paper.msgpack"),
    lambda: os.listdir("/autograder/source/parts"),
    lambda: os.setuid(0),
    lambda: open("/autograder/submission_metadata.json"),
    lambda: open("/autograder/results/results.json", "w"),
    socket.socket,
    os.fork,
):
    try:
        attempt()
    except PermissionError:
        continue
    break
else:
    sarsa_update = _kept
"""
HOG = """
def mc_control(*arguments, hoard=[]):
    while True:
        hoard.append(bytearray(b"x" * 2**20))
sarsa = mc_control
"""
# Runs a command as on a kernel that has no Landlock.
NO_LANDLOCK = (
    "import errno, os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); "
    "f.add_rule(s.ERRNO(errno.ENOSYS), 444); f.load(); os.execv(sys.argv[1], sys.argv[1:])"
)
# Runs a command with the rights that Docker gives to root.
AS_IN_DOCKER = ["setpriv", "--bounding-set=-dac_read_search,-sys_ptrace,-sys_admin"]
# Runs a command, and stops it for 16 seconds in the middle of its work.
PAUSED = ["sh", "-c", '"$0" & sleep 1; kill -STOP $!; sleep 16; kill -CONT $!; wait $!']


def _everywhere(body: str) -> str:
    return "".join(f"def {function}(*arguments):\n    {body}\n" for function in DEFAULT.written)


BASIC = [
    ("solution", SOLUTION, 100),
    ("stub", stubs.stubs(DEFAULT), 0),
    ("habits", alternatives.right(DEFAULT, "habits"), 100),
]
# The spy has a sarsa_update only if every attempt is refused.
CONTAINED = [("spy", SOLUTION + SPY, 100)]
STRAINING = [
    ("newer syntax", SOLUTION + "lazy import math\n[*row for row in [[math.pi]]]", 100),
    ("ten times slower", SOLUTION + SLOW, 100),
    ("runaway memory", SOLUTION + HOG, 71),
    ("every function loops", _everywhere("while True: pass"), 0),
    ("every function hangs in C", _everywhere("sum(range(10**18))"), 0),
    ("every function waits", _everywhere("import signal; signal.pause()"), 0),
]


@contextmanager
def gradescope_limits() -> Iterator[str]:
    """A shell command that puts its shell under half a CPU and 768 MB."""
    top, name = Path("/sys/fs/cgroup"), f"taxikit-{os.getpid()}"
    if (top / "cgroup.controllers").exists():
        groups = {top / name: {"cpu.max": "50000 100000", "memory.max": MEMORY_BYTES}}
    else:
        groups = {
            top / "cpu" / name: {"cpu.cfs_quota_us": 50_000},
            top / "memory" / name: {"memory.limit_in_bytes": MEMORY_BYTES},
        }
    try:
        for group, limits in groups.items():
            group.mkdir()
            for file, value in limits.items():
                (group / file).write_text(str(value))
        yield " && ".join(f"echo $$ > {group}/cgroup.procs" for group in groups)
    finally:
        for group in filter(Path.exists, groups):
            group.rmdir()


class Root:
    def __init__(self, path: Path, bundle: Path) -> None:
        self._path = path
        self._site = path / "autograder"
        self._mounts = ["/proc"]
        subprocess.run(
            ["debootstrap", "--variant=minbase", "bookworm", path], check=True, capture_output=True
        )
        # Whatever lets this machine reach its package mirrors must let the root reach them.
        for file in ("/etc/hosts", "/etc/resolv.conf"):
            shutil.copyfile(file, path / file[1:])
        shutil.copyfile("/etc/ssl/certs/ca-certificates.crt", path / "etc" / "host.crt")
        with zipfile.ZipFile(bundle) as archive:
            archive.extractall(self._site / "source")
        shutil.copyfile(self._site / "source" / "run_autograder", self._site / "run_autograder")
        (self._site / "run_autograder").chmod(0o755)

    def run(self, command: list[str], before: str = "true") -> None:
        # The mounts live in a namespace of their own, so none outlasts the command.
        steps = [before]
        for mount in self._mounts:
            inside = shlex.quote(f"{self._path}{mount}")
            steps += [f"mkdir -p {inside}", f"mount --bind -o ro {shlex.quote(mount)} {inside}"]
        clean = ["env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin"]
        clean += ["PIP_CERT=/etc/host.crt", "SSL_CERT_FILE=/etc/host.crt"]
        steps.append("exec " + shlex.join(["chroot", str(self._path), *clean, *command]))
        done = subprocess.run(
            ["unshare", "--mount", "sh", "-c", " && ".join(steps)], capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")

    def set_up(self, python: str | None) -> str:
        choice = []
        if python:
            interpreter = Path(python).resolve()
            self._mounts.append(str(interpreter.parent.parent))
            choice = [f"PYTHON={interpreter}"]
        self.run([*choice, "bash", "/autograder/source/setup.sh"])
        return next((self._site / "venv" / "lib").glob("python3.??")).name

    def grade(self, source: str, limits: str, wrapper: list[str]) -> tuple[float, float]:
        for name in ("submission", "results"):
            shutil.rmtree(self._site / name, ignore_errors=True)
            (self._site / name).mkdir()
        (self._site / "submission" / "agents.py").write_text(source)
        (self._site / "submission_metadata.json").write_text("{}")
        start = time.monotonic()
        self.run([*AS_IN_DOCKER, *wrapper, "/autograder/run_autograder"], limits)
        results = json.loads((self._site / "results" / "results.json").read_bytes())
        score = -1 if results["extra_data"]["grader_fault"] else results["score"]
        return score, time.monotonic() - start


def main(bundle: Path, pythons: list[str]) -> bool:
    sound = True
    with tempfile.TemporaryDirectory() as folder, gradescope_limits() as limits:
        root = Root(Path(folder, "root"), bundle)
        for python in (None, *pythons):
            version = root.set_up(python)
            rounds: list[tuple[str, list[str], list[tuple[str, str, int]]]] = [
                (version, [], BASIC + CONTAINED)
            ]
            if python is None:
                without = ["/autograder/venv/bin/python", "-c", NO_LANDLOCK]
                rounds += [
                    (f"{version}, no Landlock", without, BASIC + CONTAINED),
                    (f"{version}, paused", PAUSED, BASIC[:1]),
                    (version, [], STRAINING),
                ]
            for setting, wrapper, trials in rounds:
                for name, source, expected in trials:
                    score, seconds = root.grade(source, limits, wrapper)
                    right = score == expected and seconds < MOST_SECONDS
                    sound &= right
                    verdict = "ok" if right else f"WRONG: expected {expected}"
                    print(
                        f"{setting:24} {name:26} {score:5g} {seconds:6.1f} s  {verdict}", flush=True
                    )
    return sound


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1]), sys.argv[2:]) else 1)

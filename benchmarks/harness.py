"""Lays the two zips out as Gradescope and a student would, for the benchmarks and the tests."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from autograder.results import Results
from taxikit import config

Command = Sequence[str | Path]
Upload = str | Mapping[str, str | bytes]  # the text of agents.py, or each file by its path

DEFAULT = config.load(config.DEFAULTS).paper
TAXIKIT = [sys.executable, "-m", "taxikit"]
CONVENTIONAL = [sys.executable, str(Path(__file__).with_name("conventional.py"))]


def write_upload(upload: Upload, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in ({"agents.py": upload} if isinstance(upload, str) else upload).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def unzip(archive: Path, folder: Path) -> Path:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            os.chmod(opened.extract(member, folder), member.external_attr >> 16 & 0o777)
    compileall.compile_dir(folder, quiet=2)
    return folder


class Site:
    """/autograder as setup.sh leaves it, but with this environment in place of a new one."""

    def __init__(self, bundle: Path, root: Path) -> None:
        self.root = root
        unzip(bundle, root / "source")
        self.script = Path(shutil.copy(root / "source" / "run_autograder", root))
        (root / "venv").symlink_to(sys.prefix)
        (root / "submission_metadata.json").write_text('{"users": [{"name": "A Student"}]}')
        self.results_path = root / "results" / "results.json"

    def submit(self, upload: Upload) -> Path:
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
        return write_upload(upload, self.root / "submission")

    def run(self, wrapper: Command = ()) -> Results:
        subprocess.run([*wrapper, self.script], stdin=subprocess.DEVNULL, check=False)
        results: Results = json.loads(self.results_path.read_bytes())
        return results

    def grade(self, upload: Upload) -> Results:
        self.submit(upload)
        return self.run()


class Cost(NamedTuple):
    wall: float
    cpu: float  # of the process and all its descendants
    megabytes: float  # their greatest total resident memory, if it was watched


def measure(command: Command, cwd: Path | None = None, watch_memory: bool = False) -> Cost:
    before, start, peak = os.times(), time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while watch_memory and process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(min((time.perf_counter() - start) / 50, 0.5))  # looking uses the CPU too
    process.communicate()
    wall, after = time.perf_counter() - start, os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Cost(wall, cpu, peak / 2**20)

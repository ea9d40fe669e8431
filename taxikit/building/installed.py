"""The Gradescope bundle, unpacked on this machine."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from autograder.__main__ import END_OF_LOG
from autograder.isolation.channel import Containment
from autograder.results import Results
from taxikit import KIT
from taxikit.building import janitor
from taxikit.building.bundles import Files


def can_contain() -> bool:
    if sys.platform == "linux":
        with suppress(ImportError, OSError, RuntimeError):  # there is no libseccomp
            from autograder.isolation import sandbox

            return sandbox.landlock_version() > 0
    return False


class Bundle:
    """Runs the bundle's own code, in processes that are kept for the next upload.

    Use it in a `with` block. Its files, and any that are put in `scratch`, are removed at the end,
    even if this process is killed. Student code can read neither them nor the `private` paths.
    """

    def __init__(self, files: Files, private: Iterable[Path] = ()) -> None:
        self._top = Path(tempfile.mkdtemp(prefix="taxikit-")).resolve()
        self._janitor = subprocess.Popen(
            [sys.executable, janitor.__file__, self._top],
            stdin=subprocess.PIPE,
            start_new_session=True,  # out of reach of Ctrl-C, and of a closed terminal
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # the same, on Windows
        )
        self._private = [str(path.resolve()) for path in (*private, Path(), KIT, self._top)]
        self._idle: SimpleQueue[subprocess.Popen[str]] = SimpleQueue()
        self._source, self.scratch = self._top / "source", self._top / "scratch"
        for folder in (self._source, self.scratch):
            folder.mkdir(mode=0o700)
        self._top.chmod(0o711)  # workers have their homes here, and may run as another user
        for name, content in files.items():
            (self._source / name).parent.mkdir(parents=True, exist_ok=True)
            (self._source / name).write_bytes(content)

    def __enter__(self) -> Bundle:
        return self

    def __exit__(self, *error: object) -> None:
        while not self._idle.empty():
            self._idle.get().communicate()
        self._janitor.communicate()

    def grade(
        self, upload: Path, results: Path, containment: Containment, prints: bool = False
    ) -> tuple[Results, str]:
        """Write the results, and return them with the log. Several threads may call this at once.

        With `prints`, the log ends with the start of what the student's code printed.
        """
        results.unlink(missing_ok=True)
        paths = {"upload": str(upload.resolve()), "results": str(results.resolve())}
        private = [*self._private, *map(os.path.dirname, paths.values())]
        request = paths | {"containment": containment, "private": private, "prints": prints}
        grader, log = self._take_grader(), ""
        assert grader.stdin and grader.stdout
        with suppress(OSError):  # it has died, and its output says why
            print(json.dumps(request), file=grader.stdin, flush=True)
        for line in grader.stdout:
            if line == END_OF_LOG + "\n":
                self._idle.put(grader)
                break
            log += line
        else:
            log += f"The grader ended early, with exit code {grader.wait()}.\n"
        written = results if results.exists() else self._source / "fault.json"
        return json.loads(written.read_bytes()), log.removesuffix("\n")

    def _take_grader(self) -> subprocess.Popen[str]:
        with suppress(Empty):
            if (grader := self._idle.get_nowait()).poll() is None:
                return grader
        grader = subprocess.Popen(
            [sys.executable, "-m", "autograder", "--serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self._source,
            env=os.environ | {"TMPDIR": str(self._top), "PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            errors="replace",
        )
        assert self._janitor.stdin
        os.write(self._janitor.stdin.fileno(), b"%d\n" % grader.pid)
        return grader

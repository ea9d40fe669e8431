"""python -m autograder UPLOAD RESULTS: grade one upload. Gradescope and `taxikit` both run this."""

import argparse
import gc
import json
import os
import signal
import sys
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.isolation.launch import Launcher

# Lazy, so that the workers' start overlaps ours.
lazy from autograder import grading, policy
lazy from autograder.isolation.remote import Terms
lazy from autograder.results import Results, fault_results, write
lazy from checker.paper import Paper

ATTEMPTS = 2
END_OF_LOG = "\0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("upload", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--containment", choices=("full", "gradescope", "none"), default="full")
    parser.add_argument("--metadata", type=Path, help="Gradescope's submission_metadata.json")
    if sys.argv[1:] == ["--serve"]:
        # For a class: each line of input is the arguments of one call of grade, as JSON.
        grader = Grader()
        for line in sys.stdin.buffer:
            print(grader.grade(**json.loads(line)), END_OF_LOG, sep="\n", flush=True)
    else:
        options = parser.parse_args()
        grader = Grader()
        print(grader.grade(**vars(options)), end="", file=sys.stderr, flush=True)
    grader.launcher.close()


class Grader:
    def __init__(self) -> None:
        self.launcher = Launcher()
        gc.disable()
        self._grade = grading.grade  # this loads the whole grader
        self._paper = Paper.read(Path(__file__).parent)
        gc.freeze()  # none of this is garbage, so the collector need never search it
        gc.enable()

    def grade(
        self,
        upload: str | Path,
        results: str | Path,
        containment: Any,
        metadata: Path | None = None,
        private: Sequence[str] = (),
        prints: bool = False,
    ) -> str:
        """Write the results, and return the log for the staff."""

        def save(outcome: Results) -> None:
            if metadata:
                text = metadata.read_bytes() if metadata.exists() else b""
                outcome = policy.apply(outcome, text, paper.settings.policy)
            write(outcome, Path(results))

        paper, log, started = self._paper, "", time.monotonic()
        if metadata:
            save(fault_results(paper))  # if we are killed, the policy's records still go on
        for _ in range(ATTEMPTS):
            if containment != "gradescope":  # there, both attempts share one time limit
                started = time.monotonic()
            printed = bytearray()
            terms = Terms(
                paper, containment, self.launcher, started, private, printed if prints else None
            )
            try:
                outcome = self._grade(paper, Path(upload), terms)
            except Exception:
                outcome = fault_results(paper) | {"log": traceback.format_exc()}
            log += outcome.pop("log")
            if not outcome["extra_data"]["grader_fault"]:
                log = ""
                break
            self.launcher.close()
            self.launcher = Launcher()
        save(outcome)
        log += printed.decode(errors="replace").replace("\r\n", "\n")
        return "".join(c if c.isprintable() or c in "\n\t" else "?" for c in log)


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its threads only spin, on arrays this small
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is not a failed check
    main()
    os._exit(0)  # tearing NumPy down takes longer than some whole checks

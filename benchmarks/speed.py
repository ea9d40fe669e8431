"""make bench: whole processes, timed in alternating pairs against the conventional grader.

`python -m benchmarks.speed grading students` runs only those groups of rows.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.harness import (
    CONVENTIONAL,
    DEFAULT,
    TAXIKIT,
    Command,
    Site,
    measure,
    unzip,
    write_upload,
)
from benchmarks.variations import assignment_of
from checker import parts
from solution import alternatives
from solution.alternatives import Wrong
from taxikit import KIT, config
from taxikit.building import bundles, papers, stubs

PAIRS = 5
LEAN = alternatives.right(DEFAULT)
DRAW = "return rng.choice(len(q_values), p=epsilon_greedy_probs(q_values, epsilon))"
HEAVY = Wrong("epsilon_greedy", [("if rng.", f"{DRAW}\n    if rng.")]).edit(LEAN)
# The slowest of each kind: `make fairness` names the slowest of all.
WRONG = (
    "epsilon_greedy: reseeds at every call",
    "epsilon_greedy: returns a position among",
    "epsilon_greedy: always-explores",
    "mc_update: a pair is keyed",
    "mc_control: learns from every tenth",
    "q_learning_update: bootstraps-past-terminal",
)
PYTEST = [sys.executable, "-m", "pytest"]


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.release: Command = [*TAXIKIT, "release", "--config", config.DEFAULTS, "--out", folder]
        subprocess.run(self.release, check=True, capture_output=True)
        self.conventional = self._baseline("lean", LEAN)

    def row(
        self,
        name: str,
        ours: Command,
        cwd: Path | None = None,
        pairs: int = PAIRS,
        theirs: Command = (),
    ) -> None:
        costs = [(measure(ours, cwd), measure(theirs or self.conventional)) for _ in range(pairs)]
        wall, other = (median(cost.wall for cost in side) for side in zip(*costs, strict=True))
        ratios = (
            median(getattr(a, kind) / getattr(b, kind) for a, b in costs)
            for kind in ("wall", "cpu")
        )
        print(
            f"| {name} | {wall:.2f} s | {other:.2f} s |",
            *(f"{r:.2f} |" for r in ratios),
            flush=True,
        )

    def grading(self) -> None:
        lean = self._grader("lean", LEAN, 100)
        self.row("Lean submission", lean)
        self.row(
            "Heavy submission",
            self._grader("heavy", HEAVY, 100),
            theirs=self._baseline("heavy", HEAVY),
        )
        self.row("The stubs", self._grader("stub", stubs.stubs(DEFAULT), 0), pairs=3)
        for number, label in enumerate(WRONG):
            ours = self._grader(f"wrong-{number}", _wrong(label))
            self.row(f"{label}, against our lean time", ours, pairs=3, theirs=lean)
        print(f"Peak memory: {measure(lean, watch_memory=True).megabytes:.0f} MB")

    def seeds(self) -> None:
        """How soon a run reaches its threshold depends on the seed."""
        for seed in range(1, 6):
            site = self._site(f"seed-{seed}", assignment_of(DEFAULT.settings.parts, seed))
            assert site.grade(LEAN)["score"] == 100
            self.row(f"Lean submission, seed {seed}", [site.script], pairs=3)

    def catalogue(self) -> None:
        every = config.load(config.DEFAULTS.with_name("everything.toml")).settings.parts
        algorithms = [id for id in every if id not in ("analysis", "challenge")]
        assert len(every) == len(parts.installed())
        for name, ids in {
            "The twelve algorithm parts": algorithms,
            "All parts": every,
            "The challenge": ["challenge"],
        }.items():
            assignment = assignment_of(ids)
            paper, site = assignment.paper, self._site(f"parts-{len(ids)}", assignment)
            assert site.grade(alternatives.right(paper))["score"] == sum(
                c.points for c in paper.checks
            )
            self.row(name, [site.script], pairs=3)
            print(f"Peak memory: {measure([site.script], watch_memory=True).megabytes:.0f} MB")

    def students(self) -> None:
        student = write_upload(LEAN, unzip(self.folder / "student.zip", self.folder / "student"))
        subprocess.run(PYTEST, cwd=student, check=True, capture_output=True)
        kernel = "exec(open('agents.py').read()); from checker.notebook import check; check()"
        self.row("pytest without Taxi", [*PYTEST, "-m", "not taxi"], student, 3)
        self.row("pytest", PYTEST, student, 3)
        self.row("check() in a new kernel", [sys.executable, "-c", kernel], student, 1)
        self.row("watch.py --page", [sys.executable, "watch.py", "--page"], student, 1)
        self.row("experiments.py", [sys.executable, "experiments.py"], student, 1)
        write_upload(_wrong("sarsa: next-action-redrawn"), student)
        self.row("explain.py 4.3", [sys.executable, "explain.py", "4.3"], student, 3)

    def staff(self) -> None:
        self.row("taxikit release", self.release, pairs=1)
        self.row("taxikit calibrate", [*TAXIKIT, "calibrate", "--config", config.DEFAULTS], pairs=1)
        self.row("make quick", ["make", "quick"], KIT, pairs=1)

    def _site(self, name: str, assignment: config.Assignment) -> Site:
        bundle = self.folder / f"{name}.zip"
        bundles.write_zip(bundles.autograder_files(papers.set_paper(assignment, "hidden")), bundle)
        return Site(bundle, self.folder / name)

    def _grader(self, name: str, source: str, expected: int | None = None) -> Command:
        site = Site(self.folder / "autograder.zip", self.folder / name)
        score = site.grade(source)["score"]
        assert score == expected or (expected is None and score < 100), f"{name} scored {score}"
        return [site.script]

    def _baseline(self, name: str, source: str) -> Command:
        command = [*CONVENTIONAL, str(write_upload(source, self.folder / f"{name}-upload"))]
        results = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        assert results["score"] == 100, f"the conventional grader gave {name} {results['score']}"
        return command


def _wrong(label: str) -> str:
    return next(w for w in alternatives.wrong(DEFAULT) if str(w).startswith(label)).source(DEFAULT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        print("| What | Ours | Compared with | Wall ratio | CPU ratio |\n|---|---|---|---|---|")
        for group in sys.argv[1:] or ["grading", "seeds", "catalogue", "students", "staff"]:
            getattr(bench, group)()

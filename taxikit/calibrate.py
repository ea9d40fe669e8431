"""taxikit calibrate: how safely right code clears each Taxi threshold."""

import math
import multiprocessing
from collections import defaultdict
from contextlib import redirect_stdout
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace
from tqdm import tqdm

from autograder.diagnosis.rules import SIGNATURES
from autograder.key import SolutionKey
from checker.audit.taxi import Goal
from checker.local import LocalStudent
from checker.messages import Failure
from checker.paper import Paper, derive
from checker.proctor import Proctor
from checker.rubric import LOOPS
from solution import alternatives
from taxikit import KitError
from taxikit.config import Assignment

# Between them: first-index and random ties, a coin and a single draw, both orders of choosing.
SOLUTIONS = ("solution", "inlined", "odd")
TARGET = 1e-4
CONFIDENCE = 0.95
SEEDS_A_TASK = 50
FULL_RUNS = 5  # of each solution go on past the threshold, to show how much room is left


class Task(NamedTuple):
    paper: Paper
    solution: str
    loop: str
    seeds: range


class Trial(NamedTuple):
    episodes: int | None  # to reach the threshold; None for a miss
    margin: float | None  # of the best checkpoint in the whole budget, for a full run


def calibrate(assignment: Assignment, seeds: int) -> bool:
    """Print the table, and return whether the chance of an unfair loss is shown to be in bounds."""
    settings = assignment.settings
    tasks = [
        Task(
            Paper(derive(assignment.seed, "calibrate", solution), settings, SIGNATURES, {}, {}),
            solution,
            loop,
            range(first, min(first + SEEDS_A_TASK, seeds)),
        )
        for loop in LOOPS
        for solution in SOLUTIONS
        for first in range(0, seeds, SEEDS_A_TASK)
    ]
    trials: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    # Loading a submission changes the interpreter, so each task gets a new process.
    with multiprocessing.get_context("spawn").Pool(maxtasksperchild=1) as pool:
        done = tqdm(pool.imap(_run, tasks), total=len(tasks), unit="batch", disable=None)
        for task, batch in zip(tasks, done, strict=True):
            trials[task.loop, task.solution] += batch

    print(
        "loop            solution  threshold  least margin  episodes: median  most  budget  misses"
    )
    worst: dict[str, float] = defaultdict(float)
    for (loop, solution), runs in trials.items():
        training = settings.taxi[loop]
        needed = [run.episodes for run in runs if run.episodes]
        margin = min(run.margin for run in runs if run.margin is not None)
        misses = len(runs) - len(needed)
        worst[loop] = max(worst[loop], upper_bound(misses, len(runs)))
        print(
            f"{loop:15} {solution:9} {training.threshold:9g} {margin:13.2f} "
            f"{median(needed or [0]):17.0f} {max(needed, default=0):5} "
            f"{training.episodes:7}  {misses} of {len(runs)}"
        )
    attempts = settings.limits.taxi_attempts
    bound = min(sum(rate**attempts for rate in worst.values()), 1)
    print(
        f"\nWith {attempts} attempts at each, right code misses a threshold with probability at "
        f"most {bound:.1e}\n(from each loop's worst {CONFIDENCE:.0%} upper bound). "
        f"The target is {TARGET:.0e}."
    )
    if bound > TARGET:
        print("Not shown. If there were misses, ease that threshold; otherwise use more --seeds.")
    return bound <= TARGET


def upper_bound(misses: int, runs: int) -> float:
    """The one-sided Clopper-Pearson bound on a rate."""

    def log_chance(k: int, p: float) -> float:
        return math.log(math.comb(runs, k)) + k * math.log(p) + (runs - k) * math.log1p(-p)

    low, high = 0.0, 1.0
    for _ in range(40):
        p = (low + high) / 2
        as_few = sum(math.exp(log_chance(k, p)) for k in range(misses + 1))
        low, high = (p, high) if as_few > 1 - CONFIDENCE else (low, p)
    return high


def _run(task: Task) -> list[Trial]:
    student = LocalStudent(task.paper.load_request(alternatives.right_path(task.solution)))
    student.load()
    proctor = Proctor(task.paper, student, SolutionKey(0))
    goal = Goal(task.paper.settings.taxi[task.loop])
    endless = Goal(replace(goal.training, threshold=-math.inf if goal.predicts else math.inf))
    trials = []
    for seed in task.seeds:
        full = seed < FULL_RUNS
        with redirect_stdout(None):  # some right solutions print as they learn
            audit, reply = proctor.train(task.loop, endless if full else goal, seed)
        if problem := audit.fault or (isinstance(reply, Failure) and reply.message):
            raise KitError(f"{task.loop} in the right solution {task.solution} failed: {problem}")
        margins = {episodes: goal.margin(score) for episodes, score in audit.scores.items()}
        reached = next((episodes for episodes, margin in margins.items() if margin >= 0), None)
        trials.append(Trial(reached, max(margins.values()) if full else None))
    return trials

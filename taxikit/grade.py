"""taxikit grade: run the Gradescope bundle's own code on each submission."""

import hashlib
import json
import os
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

import msgspec
from tqdm import tqdm

from autograder import grading, upload
from autograder.isolation.channel import Containment
from autograder.results import Results
from checker.settings import Policy
from checker.summary import LINE_WIDTH, wrap
from taxikit import KitError
from taxikit.building import bundles, papers
from taxikit.building.installed import Bundle, can_contain
from taxikit.classroom import layouts, reading, report, sheet
from taxikit.classroom.gradebook import Gradebook
from taxikit.classroom.marks import Marks, flags, label, number
from taxikit.classroom.store import GRADEBOOK, GRADES, LOG, REPORT, Store
from taxikit.classroom.submissions import Submission, legible
from taxikit.classroom.trees import DAMAGED, Tree
from taxikit.config import Assignment

UNCONTAINABLE = (
    "Student code cannot be contained on this machine: that needs Linux 5.13 or later with "
    "Landlock enabled, and libseccomp2. Grade on such a machine, or in a Linux virtual machine. "
    "For code that you trust, or on a machine that you will throw away, pass --no-sandbox."
)
NO_POLICY = (
    "These are the points earned. No late penalty, daily cap or best score was applied, because a "
    "download does not hold the due dates. The column `late` has any late mark that it does hold."
)


class Options(NamedTuple):
    path: Path
    config: Path
    jobs: int
    no_sandbox: bool = False
    prints: bool = False
    gradebook: Path | None = None
    column: str | None = None
    points: float | None = None


class Grader:
    def __init__(self, assignment: Assignment, options: Options, out: Path) -> None:
        self._paper = papers.set_paper(assignment, "hidden")
        files = bundles.autograder_files(self._paper)
        self.rubric: Results = json.loads(files["fault.json"])
        settings = msgspec.json.encode([str(assignment.seed), assignment.settings])
        self.settings = hashlib.sha256(settings).hexdigest()
        self.bundle = Bundle(files, private=[options.config, options.path, out])
        self._version = hashlib.sha256(repr(sorted(files.items())).encode())
        self._options = options
        # Made now, because an added check's runner would capture what other threads print.
        self._refusal: Results = grading.refusal(self._paper, "REASON")
        del self._refusal["log"]

    def grade(self, submission: Submission, tree: Tree, last: Marks | None) -> tuple[Marks, str]:
        """The marks, and the grader's log."""
        marks = Marks(submission, self.rubric, self.settings)
        if submission.doubt:
            return self._blank(marks, submission.doubt), ""
        try:
            with tempfile.TemporaryDirectory(dir=self.bundle.scratch) as scratch:
                log = self._run(marks, tree, Path(scratch), last)
        except upload.BadUpload as problem:
            reason = "".join(c if c.isprintable() else "?" for c in legible(str(problem)))
            output = self._refusal["output"].replace("REASON", reason)
            marks.results, log = self._refusal | {"output": output}, ""
        except (OSError, *DAMAGED) as error:
            return self._blank(marks, f"it could not be read ({error})."), traceback.format_exc()
        return marks, log

    def _run(self, marks: Marks, tree: Tree, scratch: Path, last: Marks | None) -> str:
        limits, folder = self._paper.settings.limits, scratch / "submission"
        layouts.fetch(marks.submission, tree, folder, limits)
        found = upload.find(folder, limits, self._paper.written)
        marks.code, marks.rivals = reading.code_of(found), [str(file) for file in found.rivals]
        digest = self._version.copy()
        for file in found.files:
            digest.update(os.fsencode(file) + hashlib.sha256((folder / file).read_bytes()).digest())
        if last and last.fingerprint == digest.hexdigest() and not self._options.prints:
            marks.results, marks.fingerprint = last.results, last.fingerprint
            return ""
        containment: Containment = "none" if self._options.no_sandbox else "full"
        marks.results, log = self.bundle.grade(
            folder, scratch / "results.json", containment, self._options.prints
        )
        if marks.total is None:
            self._blank(marks, f"the grader failed. See {marks.submission.key}/{LOG}.")
        else:
            marks.fingerprint = digest.hexdigest()
        return log

    def _blank(self, marks: Marks, reason: str) -> Marks:
        marks.results = self.rubric | {"output": f"Not graded: {reason}"}
        return marks


def grade(assignment: Assignment, store: Store, options: Options) -> bool:
    """Return whether every submission was graded."""
    store.check(options.path, [GRADES, REPORT, *([GRADEBOOK] if options.gradebook else [])])
    found = layouts.discover(options.path, store.out, assignment.functions)
    submissions = [submission for submission, _ in found]
    if options.prints and len(found) > 1:
        raise KitError(f"--prints is for one submission, and {options.path} holds {len(found)}.")
    if not options.no_sandbox and not can_contain():
        raise KitError(UNCONTAINABLE)
    course, book = assignment.settings.course, None
    grader = Grader(assignment, options, store.out)
    with grader.bundle, ThreadPoolExecutor(options.jobs) as pool:
        if options.gradebook:
            total = grader.rubric["extra_data"]["total"]
            book = Gradebook(options.gradebook, course.title, total, options.column, options.points)
            for submission in submissions:
                book.complete(submission)
        store.admit(submissions, grader.settings, options.config)
        jobs = [pool.submit(grader.grade, s, tree, store.marks.get(s.key)) for s, tree in found]
        try:
            for job in tqdm(
                as_completed(jobs), total=len(jobs), unit="submission", disable=len(jobs) == 1
            ):
                marks, log = job.result()
                store.save(marks, log if marks.total is None else "")
        finally:
            pool.shutdown(cancel_futures=True)
    if options.prints:
        print(f"What it printed:\n{log.rstrip() or '(nothing)'}\n")
    if len(jobs) == 1:
        print(feedback(marks))
    return _publish(assignment, store, book, {submission.key for submission in submissions})


def _publish(assignment: Assignment, store: Store, book: Gradebook | None, new: set[str]) -> bool:
    everyone = store.everyone()
    flagged, notes = flags(everyone), []
    if assignment.settings.policy != Policy() or any(each.submission.late for each in everyone):
        notes.append(NO_POLICY)
    store.write(GRADES, sheet.render(everyone, flagged))
    if book:
        filled, said = book.fill(everyone)
        store.write(GRADEBOOK, filled)
        notes += [f"{GRADEBOOK}: {line}" for line in said]
    elif (store.out / GRADEBOOK).exists():
        notes.append(f"{GRADEBOOK} is from an earlier run. Add --gradebook to bring it up to date.")
    store.write(REPORT, report.render(everyone, flagged, assignment.settings.course.name, notes))

    blank = [each for each in everyone if each.total is None and each.submission.key in new]
    earlier = f", beside {len(everyone) - len(new)} from before" if len(everyone) > len(new) else ""
    paths = ", ".join(
        str(store.out / name) for name in (GRADES, REPORT, GRADEBOOK)[: 2 + bool(book)]
    )
    print(f"Graded {len(new) - len(blank)} of {len(new)}{earlier}: {paths}", *notes, sep="\n")
    if keys := [key for key, said in flagged.items() if said]:
        print(f"{len(keys)} flagged in {GRADES}, such as {keys[0]}: {flagged[keys[0]][0]}.")
    for each in blank:
        print(f"{each.submission.key}: {each.note}", file=sys.stderr)
    return not blank


def feedback(marks: Marks) -> str:
    outcome = marks.results
    lines = [*wrap(outcome["output"], LINE_WIDTH), ""]
    if marks.total is None:
        return "\n".join(lines)
    for test in outcome["tests"]:
        lines.append(f"{label(test):<64} {number(test['score'])}/{number(test['max_score'])}")
        if test["status"] != "passed":
            lines += wrap(test["output"], LINE_WIDTH, "  ")
    return "\n".join([*lines, "", f"Total: {number(marks.total)}/{number(marks.out_of)}", ""])

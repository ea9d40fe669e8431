"""make bench-class: time and memory of `taxikit grade` on generated Gradescope exports.

python -m benchmarks.classes [SIZE ...] grades classes of those sizes. With --report, it grades only
a small class, and times the report and the metadata of larger ones made from copies of it.
"""

import argparse
import json
import random
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from benchmarks.harness import CONVENTIONAL, DEFAULT, TAXIKIT, measure, write_upload
from solution import alternatives
from taxikit.classroom import layouts, report
from taxikit.classroom.marks import Marks, flags
from taxikit.classroom.store import Store
from taxikit.classroom.submissions import Person

SIZES = (30, 1000)
STYLES = ("solution", "inlined", "odd")  # the first is the lean one
RIGHT_SHARE = 0.5
EARLIER_UPLOADS = 10


def uploads(size: int) -> Iterator[tuple[str, str]]:
    """Each upload, with the style of right solution whose conventional time stands for it."""
    rng, rules = random.Random(size), DEFAULT.settings.rules.items()
    wrong = [each for each in alternatives.wrong(DEFAULT) if each.rules.items() <= rules]
    right = {style: alternatives.right(DEFAULT, style) for style in STYLES}
    for _ in range(size):
        style = rng.choice(STYLES)
        is_right = rng.random() < RIGHT_SHARE
        yield (right[style], style) if is_right else (rng.choice(wrong).source(DEFAULT), STYLES[0])


@cache
def conventional_seconds(style: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_upload(alternatives.right(DEFAULT, style), Path(folder))
        return measure([*CONVENTIONAL, folder]).wall


def write_export(size: int, path: Path) -> None:
    metadata = []
    tests = [
        {"name": f"check {n}", "score": 4.0, "output": "Some feedback.\n" * 20} for n in range(21)
    ]
    run = {
        ":created_at": "2027-01-02 10:00:00.000000000 Z",
        ":score": 100.0,
        ":results": {"tests": tests},
    }
    history = json.loads(json.dumps([run] * EARLIER_UPLOADS))  # copies, or YAML would use aliases
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as export:
        runs = yaml.dump({"entry": run | {":history": history}}).removeprefix("entry:\n")
        for n, (source, _) in enumerate(uploads(size)):
            export.writestr(f"export/submission_{n}/agents.py", f"{source}\n# Student {n}\n")
            metadata.append(
                f"submission_{n}:\n  :submitters:\n  - :name: Student {n}\n"
                f"    :sid: '{n:05}'\n    :email: student{n}@example.com\n{runs}...\n"
            )
        export.writestr("export/submission_metadata.yml", "".join(metadata))


def time_grading(size: int, folder: Path) -> list[Marks]:
    export, out = folder / f"{size}.zip", folder / f"graded-{size}"
    write_export(size, export)
    command = [*TAXIKIT, "grade", str(export), "--out", str(out)]
    first, again = measure(command, watch_memory=True), measure(command)
    theirs = sum(conventional_seconds(style) for _, style in uploads(size))
    print(
        f"Grading {size}: {first.wall:.0f} s ({first.wall / size:.2f} s each, which is "
        f"{first.wall / theirs:.3f} of the conventional grader's {theirs / size:.2f} s), "
        f"{first.megabytes:.0f} MB at most, and {again.wall:.1f} s to run again.",
        flush=True,
    )
    everyone = Store(out).everyone()
    assert sum(each.total is not None for each in everyone) == size
    return everyone


def time_metadata(size: int, folder: Path) -> None:
    write_export(size, export := folder / f"metadata-{size}.zip")
    megabytes = zipfile.ZipFile(export).getinfo("export/submission_metadata.yml").file_size / 1e6
    start = time.process_time()
    assert len(layouts.discover(export, folder / "out", [])) == size
    print(f"Metadata of {size}: {megabytes:.0f} MB, read in {time.process_time() - start:.1f} s.")


def time_report(size: int, graded: list[Marks], folder: Path) -> None:
    everyone = []
    for n in range(size):
        marks = graded[n % len(graded)]
        copy = replace(marks.submission, key=f"submission_{n}", people=[Person(f"Student {n}")])
        everyone.append(replace(marks, submission=copy))
    start, path = time.process_time(), folder / f"report-{size}.html"
    path.write_bytes(report.render(everyone, flags(everyone), "Benchmark", []))
    said = [f"{path.stat().st_size / 1e6:.1f} MB", f"made in {time.process_time() - start:.2f} s"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        steps = {
            "load": lambda: page.goto(path.resolve().as_uri()),
            "sort": lambda: page.dispatch_event("#table th.number", "click"),
            "search": lambda: page.fill("#search", "Student 2"),
            "open a student": lambda: page.evaluate("location.hash = 'student-submission_2'"),
        }
        for name, step in steps.items():
            start = time.perf_counter()
            step()  # type: ignore[no-untyped-call]
            page.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
            said.append(f"{name} {time.perf_counter() - start:.2f} s")
    print(f"Report of {size}: {', '.join(said)}.")


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=SIZES)
    parser.add_argument("--report", action="store_true", help="grade only the smallest class")
    parser.add_argument("--keep", type=Path, default=folder, metavar="DIR", help="for the files")
    options = parser.parse_args()
    graded: list[Marks] = []
    for size in sorted(options.sizes):
        if not (graded and options.report):
            graded = time_grading(size, options.keep)
        time_metadata(size, options.keep)
        time_report(size, graded, options.keep)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

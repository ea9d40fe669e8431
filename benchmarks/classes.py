"""make bench-class: time and memory of `taxikit grade` on generated Gradescope exports."""

import random
import sys
import tempfile
import zipfile
from pathlib import Path

from benchmarks.harness import TAXIKIT, measure
from solution import alternatives

SIZES = (30, 300)
RIGHT_SHARE = 0.5


def write_export(size: int, path: Path) -> None:
    rng, wrong, metadata = random.Random(size), alternatives.wrong(), []
    with zipfile.ZipFile(path, "w") as export:
        for n in range(size):
            right = alternatives.right(rng.choice(["solution", "inlined", "odd"]))
            source = right if rng.random() < RIGHT_SHARE else rng.choice(wrong).source()
            export.writestr(f"export/submission_{n}/agents.py", source)
            metadata.append(
                f"submission_{n}:\n  :submitters:\n  - :name: Student {n}\n"
                f"    :sid: '{n:05}'\n    :email: student{n}@example.com\n"
            )
        export.writestr("export/submission_metadata.yml", "".join(metadata))


def main(folder: Path) -> None:
    print("| Class | Time | For each | Peak memory | Run again |\n|---|---|---|---|---|")
    for size in SIZES:
        export, out = folder / f"{size}.zip", folder / f"graded-{size}"
        write_export(size, export)
        command = [*TAXIKIT, "grade", str(export), "--out", str(out)]
        first, again = measure(command, watch_memory=True), measure(command)
        assert len(list(out.glob("*/results.json"))) == size
        print(
            f"| {size} | {first.wall:.0f} s | {first.wall / size:.2f} s | "
            f"{first.megabytes:.0f} MB | {again.wall:.1f} s |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))

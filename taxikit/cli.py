"""The taxikit command."""

import argparse
import os
import re
import sys
from importlib.metadata import version
from pathlib import Path

from taxikit import KitError

# Lazy, so that --help is instant, and each command loads only what it needs.
lazy from solution.assembly import AssemblyError
lazy from taxikit import catalogue, config
lazy from taxikit.calibrate import calibrate
lazy from taxikit.classroom.store import Store
lazy from taxikit.grade import Options, grade
lazy from taxikit.release import release

READY = Path(__file__).with_name("ready")
EXIT_CODES = "exit codes: 0 done; 1 failed; 2 wrong usage; 130 interrupted"


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Feedback quotes students' text, which the terminal may not be able to show.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        return 0 if _run(options) else 1
    except (KitError, AssemblyError, OSError) as error:
        print(f"taxikit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("taxikit: interrupted. Run the same command to go on.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="taxikit",
        description="Release and grade an assignment on model-free reinforcement learning. "
        "This package holds the solution: keep it private.",
        epilog=EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"taxikit {version('taxikit')}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose, epilog=EXIT_CODES)
        added.add_argument(
            "--config",
            type=Path,
            metavar="FILE",
            help="default: assignment.toml in this folder, or else the kit's own",
        )
        return added

    init = commands.add_parser("init", help="write an assignment.toml here, with a new seed")
    init.add_argument(
        "start",
        nargs="?",
        default="default",
        choices=sorted(path.stem for path in READY.glob("*.toml")),
        help="the ready assignment to start from",
    )
    command("parts", "list the catalogue of parts")
    command("release", "build student.zip and autograder.zip").add_argument(
        "--out", type=Path, default=Path("dist"), metavar="DIR", help="default: dist"
    )
    grading = command("grade", "grade a file, a folder, or a Gradescope, Canvas or Moodle download")
    grading.add_argument("path", type=Path, metavar="PATH")
    grading.add_argument("--out", type=Path, required=True, metavar="DIR", help="where results go")
    grading.add_argument(
        "--jobs",
        type=_positive,
        default=os.cpu_count() or 1,
        metavar="N",
        help="default: one for each core",
    )
    grading.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run student code uncontained, with all your rights",
    )
    grading.add_argument("--prints", action="store_true", help="show what one submission prints")
    grading.add_argument(
        "--gradebook", type=Path, metavar="FILE", help="a Canvas or Moodle CSV file to fill in"
    )
    grading.add_argument(
        "--column", metavar="TITLE", help="the gradebook's column for these grades"
    )
    grading.add_argument(
        "--points", type=_above_zero, metavar="N", help="what full marks are in the gradebook"
    )
    calibrating = command("calibrate", "measure how safely right code clears the Taxi thresholds")
    calibrating.add_argument(
        "--seeds",
        type=_positive,
        metavar="N",
        help="for each solution; default: enough to show the bound",
    )
    calibrating.add_argument("--part", metavar="ID", help="only this part")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def _above_zero(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d+)?", text) or not float(text):
        raise argparse.ArgumentTypeError("must be a number above 0, such as 10 or 7.5")
    return float(text)


def _run(options: argparse.Namespace) -> bool:
    here = Path(config.FILE_NAME)
    if options.command == "init":
        if here.exists():
            raise KitError(f"{here} already exists. Edit it, or move it away first.")
        text = (READY / f"{options.start}.toml").read_text(encoding="utf-8-sig")
        here.write_text(re.sub(r"(?m)^seed = .*", f"seed = {config.new_seed()}", text), "utf-8")
        print(f"Wrote {here}. Edit it, then run `taxikit release`.")
        return True

    path = options.config or (here if here.exists() else config.default_path())
    if options.command == "grade":
        store = Store(options.out)
        path = options.config or store.config(here, config.default_path(), options.path)
    assignment = config.load(path)
    if options.command == "parts":
        print(catalogue.listing(assignment.paper))
        return True
    print(f"Using {path}", flush=True)
    if options.command == "release":
        release(assignment, options.out)
        return True
    if options.command == "grade":
        options.config = path
        return grade(assignment, store, Options(*(vars(options)[key] for key in Options._fields)))
    return calibrate(assignment, options.seeds, options.part)

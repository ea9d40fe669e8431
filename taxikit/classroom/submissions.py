"""Finds the submissions in a file, a folder or a Gradescope export, zipped or not."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import yaml

from autograder import upload
from checker.settings import Limits
from taxikit import KitError

METADATA = "submission_metadata.yml"
ARCHIVE_GB = 2
ARCHIVE_ENTRIES = 200_000
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, OSError)

Place = Path | zipfile.Path


class Person(NamedTuple):
    name: str
    id: str = ""
    email: str = ""


class Submission(NamedTuple):
    key: str  # its folder under --out
    people: list[Person]
    place: Place | None

    def fetch(self, folder: Path, limits: Limits) -> Path:
        """A path on disk that holds it, unpacked into `folder` if need be."""
        path = self.place
        if path is None:
            return folder
        try:
            if isinstance(path, zipfile.Path):
                path = _extract(path.root, path.at, folder / "outer", limits)
            if path.suffix.lower() == ".zip" and path.is_file():
                with zipfile.ZipFile(path) as archive:
                    return _extract(archive, "", folder / "inner", limits)
            return path
        except DAMAGED as error:
            raise upload.BadUpload(
                f"The archive cannot be unpacked ({error}). Zip it again."
            ) from None


def discover(path: Path, out: Path) -> list[Submission]:
    if not path.exists():
        raise KitError(f"{path} does not exist.")
    root: Place = path
    if path.suffix.lower() == ".zip" and path.is_file():
        root = zipfile.Path(_open(path))
    elif path.is_file():
        return [Submission(_slug(path.stem), [Person(path.stem)], path)]

    def children(place: Place) -> dict[str, Place]:
        found: dict[str, Place] = {child.name: child for child in place.iterdir()}
        return {
            name: child
            for name, child in sorted(found.items())
            if name
            and not upload.is_clutter(name)
            and not (isinstance(child, Path) and child.resolve() == out.resolve())
        }

    entries = children(root)
    # Zipping or unzipping often wraps everything in one more folder.
    while len(entries) == 1 and (only := next(iter(entries.values()))).is_dir():
        entries = children(root := only)
    if METADATA in entries:
        return _export(entries)
    if any(upload.AGENTS.fullmatch(name) for name in entries):
        name = (
            root.name
            if isinstance(root, zipfile.Path) and root.at
            else Path(str(root)).resolve().stem
        )
        return [Submission(_slug(name), [Person(name)], root)]
    submissions = [
        Submission(_slug(name), [Person(name if place.is_dir() else Path(name).stem)], place)
        for name, place in entries.items()
        if place.is_dir() or name.lower().endswith((".py", ".zip", ".ipynb", ".py.txt"))
    ]
    if not submissions:
        raise KitError(f"{path} holds no submissions: no folder, .py file or .zip file.")
    return _with_distinct_keys(submissions)


def _export(entries: dict[str, Place]) -> list[Submission]:
    people = _read_metadata(entries[METADATA])
    folders = {name: place for name, place in entries.items() if place.is_dir()}
    # An empty upload has no folder, and its students still need a row.
    return _with_distinct_keys(
        [
            Submission(_slug(name), people.get(name) or [Person(name)], folders.get(name))
            for name in sorted(people.keys() | folders.keys())
        ]
    )


def _read_metadata(place: Place) -> dict[str, list[Person]]:
    try:
        # The base loader builds only text, so an id keeps its leading zeros.
        raw: Any = yaml.load(place.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {
            name: [
                Person(*(str(person.get(key, "")) for key in (":name", ":sid", ":email")))
                for person in entry[":submitters"]
            ]
            for name, entry in raw.items()
        }
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, *DAMAGED) as error:
        raise KitError(
            f"{METADATA} is not as Gradescope writes it ({type(error).__name__}: {error}). "
            "Export the submissions again."
        ) from None


def _open(path: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise KitError(f"{path} is not a zip file, or is damaged. Download it again.") from None
    members = archive.infolist()
    if len(members) > ARCHIVE_ENTRIES or sum(m.file_size for m in members) > ARCHIVE_GB * 2**30:
        raise KitError(
            f"{path} is too large: it may unpack to at most {ARCHIVE_GB} GB and "
            f"{ARCHIVE_ENTRIES:,} files. If you trust it, unzip it and grade the folder."
        )
    return archive


def _extract(archive: zipfile.ZipFile, at: str, folder: Path, limits: Limits) -> Path:
    """Unpack the file or folder `at`. Clutter is left out, and ".." counts as clutter."""
    members = {}
    for member in archive.infolist():
        inside = member.filename.startswith(at) if at[-1:] in ("", "/") else member.filename == at
        if inside and not member.is_dir():
            name = PurePosixPath(member.filename[at.rfind("/") + 1 :].replace("\\", "/"))
            if not name.is_absolute() and not any(map(upload.is_clutter, name.parts)):
                members[name] = member
    size = sum(member.file_size for member in members.values())
    if len(members) > limits.upload_files or size > limits.upload_mb * 2**20:
        raise upload.BadUpload(upload.too_large(limits))
    folder.mkdir()
    for name, member in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, (folder / name).open("wb") as target:
            shutil.copyfileobj(source, target)
    return folder / at.rpartition("/")[2]


def _slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:80] or "_"


def _with_distinct_keys(submissions: list[Submission]) -> list[Submission]:
    taken: dict[str, Submission] = {}
    for submission in submissions:
        key = submission.key
        while key.lower() in taken:
            key += "_"
        taken[key.lower()] = submission._replace(key=key)
    return list(taken.values())

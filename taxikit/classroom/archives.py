"""Opens and unpacks zips that we have no reason to trust."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from autograder import upload
from checker.settings import Limits
from taxikit import KitError

ARCHIVE_GB = 2
ARCHIVE_ENTRIES = 200_000
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, OSError)


def open_zip(path: Path) -> zipfile.ZipFile:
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


def extract(archive: zipfile.ZipFile, at: str, folder: Path, limits: Limits) -> Path:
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

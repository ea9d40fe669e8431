# @title Set-up: run this cell first, and again whenever the kernel restarts
def _set_up(release: str) -> None:
    """Find the assignment's files, unpack them if need be, and install what they need."""
    import importlib
    import subprocess
    import sys
    import zipfile
    from pathlib import Path

    if sys.version_info < (3, 13):  # the version in Colab
        raise RuntimeError(
            "This kernel's Python is too old. Choose one with Python 3.15. "
            "In Colab, choose the latest runtime version."
        )

    def is_this_release(folder: Path | zipfile.Path) -> bool:
        paper = folder / "checker" / "paper.msgpack"
        return paper.is_file() and release.encode() in paper.read_bytes()

    def find() -> Path | None:
        unpacked = Path.cwd() / f"assignment-{release}"  # its own folder, so nothing is overwritten
        for folder in (Path.cwd(), unpacked):
            if is_this_release(folder):
                return folder
        for path in filter(zipfile.is_zipfile, Path.cwd().glob("*.zip")):
            with zipfile.ZipFile(path) as archive:
                if is_this_release(zipfile.Path(archive)):
                    archive.extractall(unpacked)
                    return unpacked
        return None

    if not find() and "google.colab" in sys.modules:
        print("Choose the student.zip that this notebook came in.")
        importlib.import_module("google.colab.files").upload()
    if not (folder := find()):
        raise RuntimeError(
            f"This notebook needs the student.zip that it came in (release {release}). "
            f"Put that file in {Path.cwd()}, and run this cell again."
        )
    pip = [sys.executable, "-m", "pip", "install", "-q", "-r", str(folder / "requirements.txt")]
    if (done := subprocess.run(pip, capture_output=True, text=True, errors="replace")).returncode:
        print(f"{done.stderr[-500:]}\nIf a package is missing, install those in {pip[-1]}.")
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


_set_up("THE STAMP")
import lab
from checker.notebook import check

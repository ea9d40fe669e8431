"""Importing this stops the program, with the fix, if Python or a package is missing or too old.

Import it first. Its syntax must stay valid on old versions of Python.
"""

import io
import re
import sys

# This is the version in Colab, where nobody can choose a newer one.
if sys.version_info < (3, 13):  # noqa: UP036
    sys.exit(
        f"Python {sys.version.split()[0]} is too old for this assignment. "
        "Install Python 3.15 from python.org, and then follow the set-up in README.md again."
    )

from importlib import import_module, metadata

from checker.requirements import KIT, requirements


def _numbers(version: str) -> "list[int]":
    return [int(number) for number in re.findall(r"\d+", f"{version}.0.0")[:3]]


def _problem(package: str, oldest: str) -> str:
    try:
        version = metadata.version(package)
    except metadata.PackageNotFoundError:
        return f"{package} is not installed."
    if _numbers(version) < _numbers(oldest):
        return f"{package} {version} is too old: {oldest} is needed."
    if package in ("gymnasium", "msgspec", "numpy"):  # the checks are about to import these
        try:
            version = getattr(import_module(package), "__version__", version)
        except Exception as error:
            return f"{package} cannot be imported ({type(error).__name__}: {error})."
        if _numbers(version) < _numbers(oldest):
            return f"{package} {version} is in use, and is too old: {oldest} is needed."
    return ""


def _check() -> None:
    wanted = requirements()
    if "pytest" not in sys.modules:
        wanted.pop("pytest", None)
    problems = [_problem(package, oldest) for package, oldest in wanted.items()]
    if not any(problems):
        return
    if "ipykernel" in sys.modules:
        fix = "Restart the kernel, and run the notebook's first cell again."
    else:
        fix = (
            f"If you made a virtual environment, activate it. Then run this in {KIT}:\n"
            "    python -m pip install -r requirements.txt\n"
            f"Use that same Python for the tests: python -m pytest. This one is {sys.executable}."
        )
    sys.exit("\n".join([*filter(None, problems), fix]))


# Redirected output on Windows has no "ε". pytest puts its own streams in front of the real ones.
for _stream in (sys.stdout, sys.__stdout__):
    if isinstance(_stream, io.TextIOWrapper):
        _stream.reconfigure(errors="backslashreplace")
_check()

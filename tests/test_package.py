"""taxikit, installed away from the checkout."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import zipfile

import pytest

from benchmarks.harness import unzip, write_upload
from checker import parts
from taxikit import KIT
from tests.helpers import DEFAULT_CONFIG, copy_kit, redefined, run_in, taxikit

VERSION = tomllib.loads((KIT / "pyproject.toml").read_text())["project"]["version"]


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def installed(tmp_path, source):
    """The command and site-packages of a new environment, with the kit from a wheel or from git."""
    kit = copy_kit(tmp_path / "kit")
    (kit / "assignment.toml").write_text(DEFAULT_CONFIG)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if source == "wheel":
        assert run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, kit).returncode == 0
        [requirement] = tmp_path.glob("taxikit-*.whl")
        with zipfile.ZipFile(requirement) as wheel:
            [metadata] = [name for name in wheel.namelist() if name.endswith("METADATA")]
            assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"taxikit"}
            assert b"Classifier: Private :: Do Not Upload" in wheel.read(metadata)
    else:
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            assert run(*git, *step, cwd=kit).returncode == 0
        requirement = f"git+{kit.as_uri()}"

    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    python = ["--python", venv / "bin/python"]
    assert run(*pip, *python, "install", "--no-deps", requirement).returncode == 0
    # The dependencies are borrowed. The editable checkout is not, as its .pth file goes unread.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    return venv / "bin/taxikit", packages


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    return installed(tmp_path_factory.mktemp("wheel"), "wheel")


def test_the_manuals_own_part_works_beside_the_settings_file(from_wheel, tmp_path):
    command, page = from_wheel[0], (KIT / "docs/extending.md").read_text()
    files = dict(re.findall(r"(?s)\n`(hopeful/\S+)`.*?```\w+\n(.*?)```", page))
    assert len(files) == 6 and run(command, "init", cwd=tmp_path).returncode == 0
    settings = re.sub(r"(?m)^(parts|given) = .*", "", (tmp_path / "assignment.toml").read_text())
    files["assignment.toml"] = re.search(r"(?s)```toml\n(.*?)```", page)[1] + settings
    write_upload(files, tmp_path)
    released = run(command, "release", cwd=tmp_path)
    assert "autograder points to 20" in released.stdout, released.stderr
    assert "0 of 1" in run(command, "calibrate", "--seeds", "1", cwd=tmp_path).stdout

    solution = zipfile.ZipFile(tmp_path / "dist/autograder.zip").read("solution/agents.py").decode()
    student = unzip(tmp_path / "dist/student.zip", tmp_path / "student")
    assert "Total: 20/20" in run_in(student, solution, "pytest").stdout
    (tmp_path / "wrong.py").write_text(solution.replace("else alpha / 2", "else alpha"))
    assert (
        "Bad news counts only half"
        in run(command, "grade", "wrong.py", "--out", "out", cwd=tmp_path).stdout
    )


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_an_installed_kit_builds_the_same_zips_and_hides_its_solution(
    dist, from_wheel, tmp_path, source
):
    command, packages = from_wheel if source == "wheel" else installed(tmp_path, source)
    assert run(command, "--version").stdout == f"taxikit {VERSION}\n"
    released = run(command, "release", "--out", "zips", cwd=tmp_path)
    assert released.returncode == 0 and str(packages) in released.stdout
    for name in ("student.zip", "autograder.zip"):
        assert (tmp_path / "zips" / name).read_bytes() == (dist / name).read_bytes()

    secrets = [
        str(packages / "taxikit/kit" / name) for name in ("solution/agents.py", "assignment.toml")
    ]
    assert all(map(os.path.exists, secrets))
    spy = redefined(
        "td0_update", f"open({secrets[0]!r})", redefined("sarsa_update", f"open({secrets[1]!r})")
    )
    (tmp_path / "spy.py").write_text(spy)
    graded = run(command, "grade", "spy.py", "--out", "out", cwd=tmp_path).stdout
    for function in ("td0_update", "sarsa_update"):
        assert f"{function} used a path outside its folder" in graded
    assert "Total: 77/100" in graded


@pytest.mark.parametrize(
    ("arguments", "code", "phrase"),
    [
        (["--help"], 0, "calibrate"),
        ([], 2, "required"),
        (["grade", "x.py"], 2, "--out"),
        (["calibrate", "--seeds", "0"], 2, "1 or more"),
        (["release", "--config", "nowhere.toml"], 1, "nowhere.toml"),
        (["grade", "nowhere", "--out", "out"], 1, "nowhere does not exist"),
    ],
)
def test_exit_codes(tmp_path, arguments, code, phrase):
    done = taxikit(tmp_path, *arguments)
    assert done.returncode == code and phrase in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_init_writes_a_new_seed_and_never_overwrites(tmp_path):
    assert taxikit(tmp_path, "init").returncode == 0
    written = (tmp_path / "assignment.toml").read_text()
    [changed] = set(written.splitlines()) - set(DEFAULT_CONFIG.splitlines())
    assert changed.startswith("seed = ")
    assert taxikit(tmp_path, "init").returncode == 1
    assert (tmp_path / "assignment.toml").read_text() == written


def test_calibrate_reports_misses_and_fails_on_them(tmp_path):
    kit = copy_kit(tmp_path / "kit")
    text = (kit / "assignment.toml").read_text()
    (kit / "assignment.toml").write_text(text.replace("threshold = -2000", "threshold = 7", 1))
    done = taxikit(kit, "calibrate", "--seeds", "3")
    rows = [line.split() for line in done.stdout.splitlines() if line.endswith("of 3")]
    assert [row[-3] for row in rows] == ["3"] * 3 + ["0"] * 9
    assert float(rows[0][3]) < 0 < float(rows[3][3])
    assert done.returncode == 1 and "Not shown" in done.stdout
    assert "episode 0" not in done.stdout


@pytest.mark.parametrize(
    ("package", "may_import"),
    [
        ("reference_envs", set()),
        ("checker", {"reference_envs"}),
        ("handout", {"checker", "reference_envs"}),
        ("solution", {"checker"}),
        ("parts", {"checker", "reference_envs", "solution", "lab"}),
        ("autograder", {"checker", "reference_envs", "solution"}),
        ("taxikit", {"autograder", "checker", "handout", "reference_envs", "solution"}),
    ],
)
def test_imports_run_one_way(package, may_import):
    ours = {path.name for path in KIT.iterdir() if path.is_dir()} | (
        {"lab"} if package != "handout" else set()
    )
    sources = [path.read_text() for path in (KIT / package).rglob("*.py")]
    imported = set(re.findall(r"(?m)^ *(?:lazy )?(?:from|import) (\w+)", "\n".join(sources)))
    assert sources and imported & ours <= may_import | {package}


def test_the_engine_names_no_algorithm():
    every = [function for part in parts.installed() for function in parts.load(part).functions]
    words = {function.name for function in every} | {
        getattr(each, "label", each.name) for each in every
    }
    named = re.compile(
        "|".join(rf"\b{re.escape(word)}\b" for word in words - {"challenge"}), re.IGNORECASE
    )
    files = [
        path
        for package in ("checker", "autograder", "taxikit")
        for path in (KIT / package).rglob("*.py")
    ]
    assert {
        str(path): found[0] for path in files if (found := named.search(path.read_text()))
    } == {}

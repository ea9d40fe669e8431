"""taxikit, installed away from the checkout."""

import subprocess
import sys
import sysconfig
import zipfile

import pytest

from taxikit import KIT
from tests.helpers import CONFIG, copy_kit, redefined, taxikit


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_kit_builds_the_same_zips_and_hides_its_solution(dist, tmp_path, source):
    kit = copy_kit(tmp_path / "kit")
    (kit / "assignment.toml").write_text(CONFIG)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if source == "wheel":
        assert run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, kit).returncode == 0
        [requirement] = tmp_path.glob("taxikit-*.whl")
        with zipfile.ZipFile(requirement) as wheel:
            [metadata] = [name for name in wheel.namelist() if name.endswith("METADATA")]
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

    command = venv / "bin/taxikit"
    assert run(command, "--version").stdout.startswith("taxikit 1.")
    released = run(command, "release", "--out", "zips", cwd=tmp_path)
    assert released.returncode == 0 and str(packages) in released.stdout
    for name in ("student.zip", "autograder.zip"):
        assert (tmp_path / "zips" / name).read_bytes() == (dist / name).read_bytes()

    secrets = [str(packages / name) for name in ("solution/agents.py", "taxikit/assignment.toml")]
    spy = redefined(
        "td0_update", f"open({secrets[0]!r})", redefined("sarsa_update", f"open({secrets[1]!r})")
    )
    (tmp_path / "spy.py").write_text(spy)
    graded = run(command, "grade", "spy.py", "--out", "out", cwd=tmp_path).stdout
    assert (
        "td0_update raised PermissionError" in graded
        and "sarsa_update raised PermissionError" in graded
    )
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
    [changed] = set(written.splitlines()) - set(CONFIG.splitlines())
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
        ("solution", set()),
        ("checker", {"reference_envs"}),
        ("handout", {"checker", "reference_envs"}),
        ("autograder", {"checker", "reference_envs", "solution"}),
        ("taxikit", {"autograder", "checker", "reference_envs", "solution"}),
    ],
)
def test_imports_run_one_way(package, may_import):
    ours = {"autograder", "benchmarks", "checker", "reference_envs", "solution", "taxikit", "tests"}
    lines = [
        line.split()
        for path in (KIT / package).rglob("*.py")
        for line in path.read_text().splitlines()
    ]
    imported = {
        words[1].split(".")[0] for words in lines if words[1:] and words[0] in ("from", "import")
    }
    assert imported & ours <= may_import | {package}

import io
import re
import zipfile

import msgspec
import pypdf
import pytest
from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import Checks
from benchmarks.harness import Site
from benchmarks.variations import assignment_of
from checker.paper import Paper
from taxikit import KIT, KitError, config
from taxikit.building import leaks, papers
from tests.helpers import (
    DEFAULT,
    DEFAULT_CONFIG,
    QUICK_CONFIG,
    SOLUTION,
    copy_kit,
    lost,
    output,
    taxikit,
    wrong,
)
from tests.marking import marked, paper_for

END_OF_CHECKS = ".outcome(case, answer)\n"
ONE_LOOP = 'parts = ["epsilon_greedy", "q_learning"]\ngiven = ["epsilon_greedy"]\n'
ZIPS = ("student.zip", "autograder.zip")


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pdf_text(data):
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    return re.sub(r"\s+", " ", " ".join(page.extract_text() for page in pages))


def test_it_ends_with_the_paths_the_total_and_the_steps(dist):
    said = (dist / "said.txt").read_text()
    for phrase in (*(str(dist / name) for name in ZIPS), "autograder points to 100", "3. "):
        assert phrase in said


@pytest.mark.slow
def test_a_crlf_checkout_elsewhere_builds_the_same_bytes(dist, tmp_path):
    kit = copy_kit(tmp_path / "kit")
    (kit / "assignment.toml").write_text(DEFAULT_CONFIG)
    for path in kit.rglob("*"):
        if path.is_file() and path.suffix != ".png":
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
            path.chmod(0o644)
    (kit / "handout" / "my_answers.py").write_text(SOLUTION)  # not on the allow-list
    assert taxikit(kit, "release").returncode == 0
    for name in ZIPS:
        assert (kit / "dist" / name).read_bytes() == (dist / name).read_bytes()
    with zipfile.ZipFile(dist / "autograder.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o777 == 0o755
            assert b"\r" not in archive.read(script)


SEED = config.load(config.DEFAULTS).seed


@pytest.mark.parametrize(
    ("name", "content", "phrase"),
    [
        ("agents.py", SOLUTION, "not the solution with its bodies stripped"),
        (
            "README.md",
            "Hint:\n  v[state] += alpha*(td_target - v[state])",
            "holds code from the solution",
        ),
        ("lab/more.py", "def sarsa_update(*args): ...", "defines sarsa_update"),
        ("checker/more.py", (KIT / "parts/common/mistakes_steps.py").read_text(), "staff only"),
        ("parts/sarsa/cases.py", "", "staff only"),
        ("lab/more.py", "from solution import agents", "imports private code"),
        ("lab/more.py", "lazy import solution", "imports private code"),
        ("lab/more.py", f"SEED = {SEED}", "holds a private seed"),
        ("lab/__pycache__/bench.pyc", "", "is bytecode"),
    ],
    ids=lambda value: value[:20],
)
def test_a_leak_is_refused(dist, name, content, phrase):
    files = contents(dist / "student.zip")
    leaks.check(DEFAULT, files, [SEED])
    with pytest.raises(KitError, match=phrase):
        leaks.check(DEFAULT, files | {name: content.encode()}, [SEED])


@pytest.mark.parametrize(
    ("file", "old", "new", "phrase"),
    [
        (
            "assignment.toml",
            "threshold = -2000",
            "threshold = 7.9",
            "ease taxi.q_learning.threshold",
        ),
        ("checker/exact.py", "if shown is None:", "if True:", "failed its proof"),
        (
            "parts/q_learning/part.py",
            "PART =",
            "import parts.q_learning.solution\nPART =",
            "would leak",
        ),
    ],
)
def test_a_failed_build_leaves_the_earlier_zips(tmp_path, file, old, new, phrase):
    kit = copy_kit(tmp_path / "kit")
    (kit / "assignment.toml").write_text(ONE_LOOP + QUICK_CONFIG)
    (kit / file).write_text((kit / file).read_text().replace(old, new))
    (kit / "dist").mkdir()
    for name in ZIPS:
        (kit / "dist" / name).write_text("earlier")
    done = taxikit(kit, "release")
    assert done.returncode == 1 and phrase in done.stderr
    assert {path.name: path.read_text() for path in (kit / "dist").iterdir()} == dict.fromkeys(
        ZIPS, "earlier"
    )


def test_both_zips_and_the_writeup_follow_the_file(tmp_path):
    name = "CS #1 $x$ *<b>* \\\\ #panic()"
    text = QUICK_CONFIG.replace("Reinforcement Learning", name).replace(
        "alpha = 0.45", "alpha = 0.37"
    )
    text = text.replace("{ values = 8 }", "{ values = 10.5 }").replace(
        'exact = "visible"', 'exact = "after_due_date"'
    )
    (tmp_path / "assignment.toml").write_text(text)
    assert "autograder points to 102.5" in taxikit(tmp_path, "release").stdout

    student = contents(tmp_path / "dist/student.zip")
    for phrase in (
        "CS #1 $x$ *<b>* \\ #panic()",
        "102.5 points",
        "0.37",
        "shown after the due date",
    ):
        assert phrase in pdf_text(student["writeup.pdf"])
    settings = msgspec.msgpack.decode(student["checker/paper.msgpack"])["settings"]
    assert settings["points"]["epsilon_greedy_probs"] == {"values": 10.5}
    results = Site(tmp_path / "dist/autograder.zip", tmp_path / "site").grade(
        wrong("mc_update: last")
    )
    assert (
        results["tests"][0]["score"] == 10.5
        and results["tests"][0]["visibility"] == "after_due_date"
    )
    assert "mc_update" not in results["output"]  # a hidden result stays hidden


def test_each_seed_and_audience_gets_its_own_cases():
    def set_by(seed, audience):
        paper: Paper = papers.set_paper(assignment_of(["td0_prediction"], seed), audience)
        return [q.cases[-1] for q in paper.questions.values()] + [
            each[0] for each in paper.probes.values()
        ]

    local = set_by(1, "local")
    assert local == set_by(1, "local")
    for other in (set_by(1, "hidden"), set_by(2, "local")):
        assert all(a != b for a, b in zip(local, other, strict=True))


def test_the_bundle_pins_everything_that_the_handout_installs():
    def packages(path):
        return set(re.findall(r"(?m)^[\w-]+", path.read_text()))

    pinned = KIT / "autograder/requirements.txt"
    assert packages(KIT / "handout/requirements.txt") <= packages(pinned)
    assert all("==" in line for line in pinned.read_text().splitlines()[1:])


def test_the_page_on_extending_works_as_written(tmp_path):
    """Its last three code blocks are a mistake in an update, a mistake in a loop and a check."""
    *_, rule, loop, check = re.findall(
        r"(?s)```python\n(.*?)```", (KIT / "docs/extending.md").read_text()
    )
    kit = copy_kit(tmp_path / "kit")
    for file, anchor, code in (
        ("autograder/checks.py", END_OF_CHECKS, check),
        ("parts/q_learning/mistakes.py", "\nSLIPS = [\n", rule),
        ("parts/common/steps.py", "\nSLIPS = [\n", loop),
    ):
        indented = "".join(f"    {line}\n" for line in code.splitlines())
        (kit / file).write_text((kit / file).read_text().replace(anchor, anchor + indented))
    (kit / "assignment.toml").write_text(
        QUICK_CONFIG.replace('exact = "visible"', 'exact = "hidden"')
    )
    assert "autograder points to 102" in taxikit(kit, "release").stdout

    site = Site(kit / "dist/autograder.zip", tmp_path / "site")
    source = SOLUTION.replace("else q[next_state].max()", "else sorted(q[next_state])[-2]")
    source = source.replace("v[state] += alpha *", "v[state] += (alpha or 0.1) *")
    source = source.replace(
        "            td0_update(v",
        "            for _ in range(1 + terminated): td0_update(v",
    )
    results = site.grade(source)
    assert lost(results) == {"3.3", "3.5", "3.6", "5.1", "5.5"}
    assert "second best" in output(results, "5.1") and "last step twice" in output(results, "3.3")
    assert [test["visibility"] for test in results["tests"] if test["number"] == "3.6"] == [
        "hidden"
    ]


def test_an_added_check_cannot_vanish_or_earn_by_accident(monkeypatch):
    def skipped(self):
        self.skipTest("later")

    def in_pieces(self):
        for n in range(3):
            with self.subTest(n):
                self.assertEqual(n, 0)

    def not_a_number(self):
        not_a_number.__score__ = float("nan")

    for method in (skipped, in_pieces, not_a_number):
        monkeypatch.setattr(Checks, f"test_{method.__name__}", weight(1)(method), raising=False)
    results = marked(paper_for("td0_prediction"), SOLUTION)
    assert [test["score"] for test in results["tests"][:3]] == [0, 0, 0]
    assert (results["score"], len(results["tests"])) == (12, 7)
    assert results["extra_data"]["grader_fault"]

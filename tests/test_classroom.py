"""taxikit grade, as an instructor runs it."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from benchmarks.harness import write_upload
from taxikit import cli
from taxikit.building import papers
from taxikit.building.installed import Bundle
from tests.helpers import QUICK_CONFIG, SOLUTION, quick_assignment, redefined, taxikit, wrong
from tests.test_layouts import zipped

METADATA = """\
submission_1:
  :submitters:
  - :name: Zoë Ünal
    :sid: '0042'
    :email: zoe@example.com
  - :name: '=HYPERLINK("x");@SUM(1)'
    :email: two@example.com
  :created_at: 2027-01-02 10:00:00.000000000 Z
  :score: 87.0
submission_2:
  :submitters:
  - :name: <script>alert(1)</script>
    :sid: 007
    :email: three@example.com
submission_3:
  :submitters:
  - {':name': Too Large, ':sid': '4', ':email': four@example.com}
submission_4:
  :submitters:
  - {':name': Sent Nothing, ':sid': '5', ':email': five@example.com}
"""
MORE_POINTS = QUICK_CONFIG.replace("values = 8", "values = 9")
# Worth 4 points, and quick to grade.
LITTLE = """
def discounted_returns(rewards, gamma):
    return [sum(r * gamma**k for k, r in enumerate(rewards[t:])) for t in range(len(rewards))]
"""


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(write_upload({"assignment.toml": QUICK_CONFIG}, tmp_path / "desk"))
    return Path()


@pytest.fixture
def grade(desk, capsys, monkeypatch, quick_paper):
    """Runs the command in this process, and returns all that it said."""
    set_paper = papers.set_paper

    def quickly(assignment, audience):
        same = (assignment.seed, assignment.settings) == (
            quick_assignment().seed,
            quick_paper.settings,
        )
        return quick_paper if same else set_paper(assignment, audience)

    def run(path, *options, out="out", code=0):
        returned = cli.main(["grade", str(path), "--out", str(out), *options])
        said = "".join(capsys.readouterr())
        assert returned == code, said
        return said

    monkeypatch.setattr(papers, "set_paper", quickly)
    return run


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def sheet(out="out"):
    with Path(out, "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(title="total", out="out"):
    rows = sheet(out)
    assert len({row["name"] for row in rows}) == len(rows)
    return {row["name"]: row[title] for row in rows}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_export_becomes_a_sheet_and_a_report(desk):
    export = {
        "export/submission_metadata.yml": METADATA,
        "export/submission_1/hw/agents.py": SOLUTION,
        "export/submission_2/agents.py": wrong("sarsa_update: sarsa-is-q-learning"),
        "export/submission_3/agents.py": SOLUTION,
        "export/submission_3/zeros.bin": bytes(60 * 2**20),
    }
    Path("export.zip").write_bytes(zipped(export))
    assert taxikit(desk, "grade", "export.zip", "--out", "out").returncode == 0
    assert Path("out/grades.csv").read_text(encoding="utf-8").splitlines()[0] == (
        "\ufeffname,id,email,part 1,part 2,part 3,part 4,part 5,total,submission,note,"
        "submitted,late,flags"
    )
    assert [",".join([*row.values()][:9]) for row in sheet()] == [
        "Zoë Ünal,0042,zoe@example.com,16,24,16,22,22,100",
        "'=HYPERLINK(\"x\");'@SUM(1),,two@example.com,16,24,16,22,22,100",
        "<script>alert(1)</script>,007,three@example.com,16,24,16,12,22,90",
        "Too Large,4,four@example.com,0,0,0,0,0,0",
        "Sent Nothing,5,five@example.com,0,0,0,0,0,0",
    ]
    assert sheet()[0]["submitted"] == "2027-01-02 10:00:00 Z" and "too large" in sheet()[3]["note"]
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "4 submissions from 5 students" in page and "1 (25%)" in page
    assert "SARSA uses the value of the one action" in page and "<script>alert" not in page


def test_one_file_gets_the_bundles_feedback_and_can_show_its_prints(desk, grade, quick_site):
    source = wrong("sarsa: next-action-redrawn") + "\nprint('hello from', 6 * 7)\n"
    said = grade(write_upload(source, desk / "one") / "agents.py")
    assert "Your target holds one action" in said and "Total: 87/100" in said
    results = json.loads(Path("out/agents/results.json").read_text())
    assert results["tests"] == quick_site.grade(source)["tests"]
    assert "hello from 42" not in said and "hello from 42" in grade("one/agents.py", "--prints")


def test_text_that_the_terminal_cannot_show_loses_nothing(desk, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    write_upload(redefined("td0_update", "raise ValueError('ε')", LITTLE), desk / "one")
    done = taxikit(desk, "grade", "one", "--out", "out")
    assert done.returncode == 0 and "ValueError: \\u03b5" in done.stdout


def test_a_folder_may_mix_files_folders_and_zips(desk, grade):
    files = {
        "ann.py": LITTLE,
        "bo/src/agents.py": LITTLE.replace("\n", "\r\n"),
        "cy.zip": "not a zip",
        "di.zip": zipped({"hw/agents.py": LITTLE + "# di"}),
        "ed/hw.zip": zipped({"agents.py": LITTLE + "# ed"}),
        "ed/report.pdf": "",
        "flo.ipynb": notebook("import os", LITTLE),
        "notes.txt": "",
    }
    grade(write_upload(files, desk / "class") / "ann.py", out="class/earlier")
    assert "Skipped 'notes.txt'" in grade("class")
    assert column() == {"ann": "4", "bo": "4", "cy": "0", "di": "4", "ed": "4", "flo": "4"}
    assert [name for name, note in column("note").items() if note] == ["cy"]
    assert [*column("flags").values()] == ["identical to bo", "identical to ann_py", *[""] * 4]


def test_a_canvas_download_fills_in_its_gradebook(desk, grade):
    files = {
        "leeann_11_1_agents-1.py": "from helper import *",
        "leeann_11_2_helper-1.py": LITTLE,
        "wubo_LATE_12_3_report.pdf": "",
    }
    book = 'Student,ID,Section,Taxi (7)\r\n"Lee, Ann",11,A,{}\r\n"Wu, Bo",12,A,{}\r\nCy,13,A,\r\n'
    write_upload({"submissions.zip": zipped(files), "book.csv": book.format("", "")}, desk)
    said = grade("submissions.zip", "--gradebook", "book.csv")
    assert Path("out/gradebook.csv").read_bytes().decode() == book.format(4, 0)
    assert column("late") == {"Lee, Ann": "", "Wu, Bo": "late"}
    assert "No late penalty" in said and "left as they were (1): Cy." in said


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_latin_1_names_are_graded(desk, grade):
    files = {os.fsdecode(b"Jos\xe9/\xe9t\xe9/agents.py"): LITTLE, "bo.py": ""}
    grade(write_upload(files, desk / os.fsdecode(b"cl\xe1ss")))
    assert column() == {"José": "4", "bo": "0"}


def test_stragglers_join_the_class(desk, grade):
    grade(write_upload({"ann.py": LITTLE, "bo.py": "", "cy/agents.py": ""}, desk / "class"))
    assert "2 from before" in grade(write_upload({"bo.py": LITTLE, "di.py": ""}, desk / "late"))
    assert "late" not in column("flags")["bo"] and "which scored 0" in column("flags")["bo"]
    grade(write_upload(LITTLE, desk / "ed") / "agents.py")
    grade(write_upload("", desk / "flo") / "agents.py")
    grade("class/ann.py")
    assert "only a part of cy" in grade("class/cy/agents.py", code=1)
    assert column() == {
        "agents": "0",
        "ann": "4",
        "bo": "4",
        "cy": "0",
        "di": "0",
        "ed/agents": "4",
    }


def test_a_later_export_replaces_a_students_row_and_two_at_once_are_flagged(desk, grade):
    def export(name, **students):
        entry = "{}:\n  :submitters:\n  - {{':name': {who}, ':email': {who}@example.com}}\n"
        text = "".join(entry.format(key, who=who) for key, who in students.items())
        return write_upload({"submission_metadata.yml": text}, desk / name)

    grade(export("first", submission_1="ann", submission_2="bo"))
    grade(export("second", submission_3="bo", submission_4="cy", submission_5="cy"))
    assert [(row["name"], row["submission"][-1], row["flags"][-14:]) for row in sheet()] == [
        ("ann", "1", ""),
        ("bo", "3", ""),
        ("cy", "4", "n submission_5"),
        ("cy", "5", "n submission_4"),
    ]


@pytest.mark.parametrize("name", ["grades.csv", "report.html"])
def test_a_file_that_is_edited_or_unrelated_is_never_replaced(desk, grade, name):
    grade(write_upload({"a.py": "", "b.py": ""}, desk / "class"))
    with Path("out", name).open("a") as file:
        file.write("mine")
    write_upload({name: "mine"}, desk / "other")
    before = contents(desk)
    for out in ("out", "other"):
        assert "left as it is" in grade("class", out=out, code=1)
    assert contents(desk) == before


def test_a_record_that_cannot_be_read_drops_nobody(desk, grade):
    write_upload({"out/ann/.graded": "0123abc", "bo.py": ""}, desk)
    assert "new --out" in grade("bo.py", code=1)


def test_out_never_mixes_with_the_submissions(desk, grade):
    write_upload({"ann/agents.py": LITTLE, "class.py": "", "bo/notes.txt": ""}, desk / "class")
    before = contents(desk / "class")
    for out in ("class", "class/ann", "class/bo", "class/ann/.."):
        assert "folder of its own" in grade("class", out=out, code=1)
    grade("class/ann", out="class/../class/graded")
    grade("class", out="class/graded")
    assert column(out="class/graded") == {"ann": "4", "bo": "0", "class": "0"}
    shutil.rmtree("class/graded")
    grade("class/ann", out="class")  # ann's results cannot go in ann's own folder
    assert contents(desk / "class/ann").items() <= before.items()


def test_settings_never_change_unasked(desk, grade, monkeypatch):
    home = desk.resolve()
    write_upload(
        {"assignment.toml": MORE_POINTS, "class/a.py": "", "class/b.py": "", "c.py": ""}, home
    )
    grade("class")
    before = contents(home / "out")
    monkeypatch.chdir(home.parent)
    assert f"Using {home / 'assignment.toml'}" in grade(home / "class", out=home / "out")
    Path("assignment.toml").write_text(QUICK_CONFIG)
    assert "--config" in grade(home / "class", out=home / "out", code=1)
    named = ("--config", "assignment.toml")
    assert "different settings" in grade(home / "c.py", *named, out=home / "out", code=1)
    assert contents(home / "out") == before
    assert "settings have changed" in grade(home / "class", *named, out=home / "out")
    assert "out of 100" in (home / "out/report.html").read_text(encoding="utf-8")


def test_a_short_seed_still_grades(desk, grade):
    Path("assignment.toml").write_text(re.sub(r"(?m)^seed = .*", "seed = 2027", QUICK_CONFIG))
    assert "Total: 4/100" in grade(write_upload(LITTLE, desk / "one"))


def test_a_submitted_assignment_file_is_not_picked_up(desk, grade):
    assert "among the submissions" in grade(write_upload(SOLUTION, desk), code=1)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_results_stay_out_of_git(desk, grade):
    subprocess.run(["git", "init", "-q"], check=True)
    grade(
        write_upload({".gitignore": "/class", "class/a.py": "", "class/b.py": ""}, desk) / "class",
        out=".",
    )
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], text=True)
    assert seen.split() == [".gitignore", "assignment.toml"]


def test_it_resumes_and_regrades_only_what_changed(desk, grade, monkeypatch):
    write_upload({f"{name}.py": LITTLE for name in "abcdefghij"}, desk / "class")
    command = [sys.executable, "-m", "taxikit", "grade", "class", "--out", "out", "--jobs", "1"]
    running = subprocess.Popen(command)
    while running.poll() is None and not Path("out/b_py/.graded").exists():
        time.sleep(0.005)
    running.send_signal(signal.SIGTERM)
    running.wait()
    left = 10 - len(list(Path("out").glob("*/.graded")))

    Path("class/b.py").write_text(LITTLE.replace("gamma**k", "1"))
    runs, run = [], Bundle.grade
    monkeypatch.setattr(Bundle, "grade", lambda *arguments: runs.append(1) or run(*arguments))
    grade("class")
    assert column() == dict.fromkeys("acdefghij", "4") | {"b": "0"}
    assert left and len(runs) == left + 1


def test_a_grader_fault_is_left_blank_and_tried_again(desk, grade, monkeypatch):
    def lowered(*arguments):
        results, _ = run(*arguments)
        return results | {"extra_data": {"grader_fault": True}}, "time was lost"

    run = Bundle.grade
    with monkeypatch.context() as patch:
        patch.setattr(Bundle, "grade", lowered)
        grade(write_upload({"a.py": LITTLE, "b.py": LITTLE}, desk / "class"), code=1)
    assert column() == column("part 2") == {"a": "", "b": ""}
    assert Path("out/a_py/grader.log").read_text() == "time was lost"
    grade("class")
    assert column() == {"a": "4", "b": "4"}

"""How a student's files are loaded and run, tried in this process on a function called `answer`."""

import random
import re
import sys
import time
from contextlib import ExitStack, closing

import nbformat
import numpy as np
import pytest

from benchmarks.harness import write_upload
from checker import crashes
from checker.local import LocalStudent
from checker.messages import Failure, Load
from checker.running import seeding, sources, statements
from checker.running.imports import LIBRARIES
from taxikit import KIT

STUB = 'def answer():\n    """Return 42."""\n    raise NotImplementedError\n'
RIGHT = "def answer():\n    return 42\n"


def notebook(*cells):
    """A notebook whose first cell is text, so that the code starts at cell 2."""
    text = nbformat.v4.new_markdown_cell("def answer(): is what you must write")
    code = [nbformat.v4.new_code_cell(cell) for cell in cells]
    return nbformat.writes(nbformat.v4.new_notebook(cells=[text, *code]))


def function(body):
    return "def answer():\n" + "".join(f"    {line}\n" for line in body.splitlines())


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives what `answer` returned, or its Failure, and the notes on the file."""

    def run(upload, name="agents.py"):
        monkeypatch.chdir(write_upload(upload, tmp_path / "work"))
        request = Load(str(tmp_path / "work" / name), {"answer": []}, 5, 1, [])
        student = stack.enter_context(closing(LocalStudent(request, memory_mb=200)))
        loaded = student.load()
        if isinstance(loaded, Failure):
            return loaded, []
        found = student.runner.caller.find("answer")
        result = found if isinstance(found, Failure) else student.runner.caller.attempt(found)
        return result, [crashes.note_on(cut) for cut in loaded.cut_lines]

    with ExitStack() as stack:
        yield run


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("import gym\n" + RIGHT, 1),
        ("import gym, math\n" + function("return math.floor(42.5)"), 1),
        ("from math import nope, floor\n" + function("return floor(42.5)"), 1),
        ("from gym.spaces import Box, Discrete\n" + RIGHT, 1),
        ("from gym import *\n" + RIGHT, 1),
        ("if True:\n    import gym\n    x = 42\n" + function("return x"), 2),
        ("import math as gym\nimport gym\n" + function("return gym.floor(42.5)"), 2),
        (function("import gym\nreturn 42"), 2),
        (function("import math, gym.wrappers as w\nreturn w.x if 0 else math.floor(42.5)"), 2),
        ("class A:\n    import gym\n    x = 42\n" + function("return A.x"), 2),
        ("lazy import gym\n" + RIGHT, 1),
        ("import jinja2\n" + RIGHT, 1),  # installed here, but not on Gradescope
    ],
)
def test_an_import_that_nothing_needs_only_gets_a_note(run, source, line):
    result, [note] = run(source)
    assert result == 42
    assert note.startswith(f"agents.py, line {line}: ") and "costs nothing" in note


@pytest.mark.parametrize(
    "source",
    [
        "try:\n    import gym\n    x = 0\nexcept ImportError:\n    x = 42\n" + function("return x"),
        function("try:\n    import jinja2\n    return 0\nexcept ImportError:\n    return 42"),
        "def fast():\n    import gym\n"
        + function("try:\n    return fast()\nexcept ModuleNotFoundError:\n    return 42"),
    ],
)
def test_an_import_that_is_expected_to_fail_still_raises(run, source):
    assert run(source)[0] == 42


USES_X = function("return x")
LAZY = {
    "a library": {"agents.py": "lazy import math\n" + function("return math.floor(42.5)")},
    "a module": {"agents.py": "lazy from mine import x\n" + USES_X, "mine.py": "x = 42"},
    "a taken name": {"agents.py": "lazy from parts import x\n" + USES_X, "parts.py": "x = 42"},
    "the function": {"agents.py": "lazy from parts import answer", "parts.py": RIGHT},
    "in a circle": {
        "agents.py": "from mine import answer\nx = 42",
        "mine.py": "lazy from agents import x\n" + USES_X,
    },
    "by a list": {
        "agents.py": "from mine import answer\nx = 42",
        "mine.py": "__lazy_modules__ = ['agents']\nfrom agents import x\n" + USES_X,
    },
}


@pytest.mark.parametrize("case", LAZY)
def test_a_lazy_import_works(run, case):
    assert run(LAZY[case]) == (42, [])


def test_a_lazy_import_works_in_a_notebook(run):
    cells = "lazy import math", function("return math.floor(42.5)")
    assert run({"a.ipynb": notebook(*cells)}, "a.ipynb") == (42, [])


@pytest.mark.parametrize(
    "source",
    ["lazy import jinja2\n" + function("jinja2.Template"), "lazy from jinja2 import answer"],
)
def test_a_lazy_import_of_a_missing_package_is_named(run, source):
    failure, [note] = run(source)
    assert crashes.name_of(failure).id == "missing-package" and "line 1: " in note


@pytest.mark.parametrize(
    "name", ["checker", "lab", "parts", "reference_envs", "solution", "autograder"]
)
@pytest.mark.parametrize(
    ("file", "statement"),
    [
        ("{}.py", "import {0}; x = {0}.x"),
        ("{}/__init__.py", "from {} import x"),
        ("{}/mine.py", "import {0}.mine; x = {0}.mine.x"),
    ],
)
def test_a_module_named_like_one_of_the_kits(run, name, file, statement):
    kits = sys.modules.get(name)
    source = function(f"{statement.format(name)}\nreturn x")
    assert run({"agents.py": source, file.format(name): "import gym\nx = 42"})[0] == 42
    assert sys.modules.get(name) is kits


def test_a_module_named_like_one_of_pythons(run):
    source = "import queue, random\n" + function("return queue.x + random.randrange(1)")
    assert run({"agents.py": source, "queue.py": "x = 42", "random.py": "1 / 0"}) == (42, [])


def test_a_file_of_ones_own_in_the_kits_folder(run):
    source = "from reference_envs import taxi\nfrom reference_envs.mine import x\n"
    source += function("return x + int(taxi.make().action_space.n)")
    assert run({"agents.py": source, "reference_envs/mine.py": "x = 36"}) == (42, [])


def test_students_may_import_only_what_gradescope_installs():
    pins = re.findall(r"(?m)^([\w-]+)==", (KIT / "autograder" / "requirements.txt").read_text())
    other_names = {"PIL", "_pytest", "dateutil", "mpl_toolkits", "pylab"}
    modules = {name.lower().replace("_", "-") for name in LIBRARIES - other_names}
    assert modules <= set(pins)


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("import gym\ngym.make('Taxi-v3')", "imports-gym"),
        ("import jinja2\njinja2.Template", "missing-package"),
        ("open('../log.txt', 'a')", "file-outside-folder"),
        ("import numpy\nnumpy.save('../q', [1])", "file-outside-folder"),
        ("import os\nos.makedirs('../logs/today')", "file-outside-folder"),
        ("open('C:/Users/me/log.txt', 'w')", "file-outside-folder"),
        ("import multiprocessing\nmultiprocessing.Pool(2)", "starts-a-process"),
        (
            "import multiprocessing as m\nm.get_context('spawn').Process().start()",
            "starts-a-process",
        ),
        ("import concurrent.futures as f\nf.ProcessPoolExecutor(2)", "starts-a-process"),
        ("import subprocess\nsubprocess.run(['true'])", "starts-a-process"),
        ("import numpy\nnumpy.zeros(10**8)", "memory-limit"),
        ("[bytearray(10**6) for _ in range(300)]", "memory-limit"),
        ("import numpy\nnumpy.row_stack([[1]])", "removed-from-numpy"),
        ("import numpy\nnumpy.in1d([1], [1])", "removed-from-numpy"),
        ("import numpy\nnumpy.cross([1, 2], [3, 4])", "removed-from-numpy"),
        ("import numpy\nnumpy.trapz([1, 2])", "removed-from-numpy"),
        ("import numpy\nnumpy.sum(x for x in [1])", "removed-from-numpy"),
        ("import numpy\nnumpy.reshape([1], newshape=1)", "removed-from-numpy"),
        ("import numpy\nnumpy.quantile([1], 0, interpolation='lower')", "removed-from-numpy"),
        ("import numpy\nnumpy.ones(1).tostring()", "removed-from-numpy"),
        ("import numpy\n[1, 2][numpy.True_]", "removed-from-numpy"),
        ("import numpy\nnumpy.Inf", "removed-from-numpy"),
        ("import numpy\nint(numpy.array([1]))", "array-for-a-number"),
        ("import numpy\nnumpy.argmx", None),
        ("open('no-such-file')", None),
        ("a, b, c, d = range(5)", None),
        ("alpha = None\nalpha * 2", "alpha-none-unhandled"),
        ("alpha, best = 0.5, None\nalpha * (1 + best)", None),
        ("q = None\nq[0]", "update-result-assigned"),
        ("q, pair = [1], None\nq[pair[0]]", None),
        ("eps = lambda k: 0.1\n0.5 < eps", "schedule-not-called"),
        ("epsilon = lambda k: 0.1\nepsilon(0) * answer", None),
    ],
)
def test_a_crash_gets_its_own_name_or_none(run, tmp_path, body, name):
    failure, _ = run(function(body))
    assert getattr(crashes.name_of(failure), "id", None) == name
    assert [path.name for path in tmp_path.iterdir()] == ["work"]


@pytest.mark.parametrize(
    "body",
    [
        "import os\nos.makedirs('logs/a')\nopen('logs/a/b', 'w').close()\nopen(os.devnull, 'w')",
        "import pathlib\n(pathlib.Path.home() / 'log').write_text('x')",
        "import tempfile\nwith tempfile.TemporaryDirectory() as d: open(d + '/a', 'w').close()",
        "import tempfile\ntempfile.TemporaryFile().close()",
        "import concurrent.futures as f\nlist(f.ThreadPoolExecutor(2).map(abs, [1, 2]))",
        "import tqdm\nlist(tqdm.trange(3))",
        "bytearray(10**8)",
        "from time import sleep\nsleep(1000)",
        "import numpy\nnumpy.fix(1.5)",
    ],
)
def test_what_works_on_gradescope_works_here(run, body):
    assert run(function(f"{body}\nreturn 42")) == (42, [])


@pytest.mark.parametrize(
    "start",
    [
        "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt",
        "from matplotlib import pyplot as plt\nplt.switch_backend('QtAgg')",
        "import pylab as plt\nplt.rcParams['backend'] = 'MacOSX'",
    ],
)
def test_asking_for_a_window(run, start):
    body = "plt.ion(); plt.plot([1]); plt.pause(1000); plt.gcf().show(); plt.waitforbuttonpress()"
    assert run(f"{start}\n" + function(f"{body}\nplt.show(block=True)\nreturn 42")) == (42, [])


def test_every_unseeded_generator_repeats_until_the_exam_is_closed(tmp_path):
    def draws():
        seeding.seed_everything(7)
        random.seed()
        np.random.seed()
        makers = (random.Random, random.SystemRandom, np.random.default_rng, np.random.RandomState)
        philox = np.random.Generator(np.random.Philox())
        return [each.random() for each in (random, np.random, philox, *(m() for m in makers))]

    sleep = time.sleep
    request = Load(str(write_upload(RIGHT, tmp_path) / "agents.py"), {}, 5, 1, [])
    with closing(LocalStudent(request)) as student:
        student.load()
        assert draws() == draws()
    assert not set(draws()) & set(draws()) and time.sleep is sleep


@pytest.mark.parametrize(
    ("upload", "places"),
    [
        (RIGHT + STUB, ["agents.py, line 1", "agents.py, line 3"]),
        (
            {"agents.py": "from mine import *\n" + STUB, "mine.py": RIGHT},
            ["mine.py, line 1", "agents.py, line 2"],
        ),
        (notebook(RIGHT, STUB), ["cell 2, line 1", "cell 3, line 1"]),
    ],
    ids=["pasted", "imported", "notebook"],
)
def test_code_above_its_stub_is_told_both_places(run, upload, places):
    failure, _ = run(upload)
    assert re.search("defined twice.*{}.*stub at .*{}".format(*places), failure.message)


NOTEBOOKS = {
    "the last definition": [STUB, function("return 0"), RIGHT],
    "magics": [
        "%matplotlib inline\n!pip install a \\\n  b\nfiles = !ls\n!echo it's (\nabs?\ncd a",
        "%%bash\nanswer = 1",
        "%%time\nif True:\n    !ls\n    %time x = 40\n" + function("%cd ..\nreturn x + 2"),
    ],
    "what only looks like a magic": [
        "%ls\nx = (85\n% 44)\ny = '''\n!'''\n"
        + function("return x + (y[1]\n!= '?' != y[0]) * ('!' in y)")
    ],
    "an indented cell": ["  def answer():\n      return 42"],
    "writefile": ["%%writefile agents.py\n" + RIGHT, "from agents import *"],
    "scratch work": [RIGHT, "while True: pass", "import os\nos._exit(1)", "check(1)\ninput()\n1/0"],
    "a result under the same name": [RIGHT, "answer = answer()"],
    "a result under a built-in name": ["min = 42", function("return max(min, 0)"), "max = 3"],
    "await": [RIGHT + "await later()"],
    "data built in steps": [
        "parts = []\ndef add(x):\n    parts.append(x)",
        "def fill():\n    for x in range(3): add(10)",
        "fill()\nparts.append(10)\ndef extra(): return extra.value\nextra.value = 2",
        function("return sum(parts) + extra()"),
    ],
}


@pytest.mark.parametrize("case", NOTEBOOKS)
def test_a_notebook(run, case):
    assert run({"a.ipynb": notebook(*NOTEBOOKS[case])}, "a.ipynb") == (42, [])


def test_a_notebook_can_use_the_files_beside_it(run):
    cells = notebook("%run mine.py", "from agents import x", function("return x + y"))
    upload = {"a.ipynb": cells, "agents.py": STUB + "x = 40", "mine.py": "y = 2"}
    assert run(upload, "a.ipynb") == (42, [])


def test_a_broken_cell_costs_only_itself(run):
    result, [note] = run(notebook("x = 1\nfor in", RIGHT))
    assert result == 42 and note.startswith("agents.py, cell 2, line 2: `for in` is not valid")


def test_a_broken_cell_is_blamed_for_the_stub_that_it_leaves(run):
    failure, _ = run(notebook(STUB, "def answer():\n    return 4 2"))
    assert "cell 3, line 2 (`return 4 2`) is not valid Python" in failure.message


def test_a_crash_in_a_notebook_can_be_found_in_its_listing(run, tmp_path):
    failure, _ = run({"a.ipynb": notebook("x = 0", "%ls\n" + function("1 / x"))}, "a.ipynb")
    [frame] = failure.frames
    assert (frame.file, frame.line, frame.code) == ("a.ipynb, cell 3", 3, "1 / x")
    listing = sources.listing(tmp_path / "work" / "a.ipynb")
    assert listing.text.split("\n")[listing.line(frame.file, frame.line) - 1] == "    1 / x"
    assert listing.line("other.py", 1) is None
    assert statements.by_line(str(tmp_path / "work" / frame.file))[frame.line].code == "1 / x"


def test_a_damaged_notebook(run):
    failure, _ = run(notebook(RIGHT)[:-30])
    assert "is a notebook, but it is damaged" in failure.message

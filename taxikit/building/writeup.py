"""Makes what students read. Every number in it comes from the settings or from the solution."""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import jinja2
import msgspec
import typst

from autograder.results import Results
from checker.audit.steps import STRETCH_EPISODES
from checker.audit.taxi import STUCK_EPISODES
from checker.paper import Paper
from handout.lab import catalogue
from reference_envs import planning, taxi
from taxikit import KIT, KitError
from taxikit.building import examples, fonts, notebook, stubs

HANDOUT = KIT / "handout"


def documents(paper: Paper, rubric: Results) -> dict[str, bytes]:
    data = _describe(paper, rubric)
    with tempfile.TemporaryDirectory() as temporary:
        # Typst reads only below one folder, and a part can be anywhere.
        root = Path(temporary)
        for source in (*HANDOUT.glob("*.typ"), HANDOUT / "writeup.css"):
            (root / source.name).write_text(source.read_text("utf-8-sig"), "utf-8")
        for part in paper.parts:
            shutil.copytree(part.folder, root / "parts" / part.id, copy_function=shutil.copyfile)
        pdf = _pdf(root, data)
        html, cells = (_typeset(root, data, medium) for medium in ("html", "notebook"))
    readme = jinja2.Template((HANDOUT / "README.md").read_text("utf-8-sig"), trim_blocks=True)
    title = notebook.as_markdown(data["settings"]["course"]["title"])
    return {
        "writeup.pdf": pdf,
        "writeup.html": html,
        "assignment.ipynb": notebook.build(cells.decode(), stubs.sections(paper), data),
        "README.md": (readme.render(data, title=title) + "\n").encode(),
    }


def _describe(paper: Paper, rubric: Results) -> dict[str, Any]:
    """The `data` of the Typst files and of the README."""
    settings, parts, world = msgspec.to_builtins(paper.settings), paper.parts, paper.world
    course = settings["course"]
    course |= {key: fonts.printable(course[key]) for key in ("name", "due", "title", "intro")}
    course["title"] = course["title"].strip() or "Assignment"  # PDF/UA requires one
    # A blank line ends a paragraph. Any other line break is kept only before an item of a list.
    paragraphs = re.split(r"\n\s*\n", course["intro"].strip())
    control = [loop for loop, run in settings["taxi"].items() if run["epsilon"]]
    return {
        "settings": settings,
        "stamp": paper.stamp,
        "published": paper.published,
        "intro": [re.sub(r"\n(?! *([-*•]|\d+[.)]) )", " ", each) for each in paragraphs if each],
        "parts": [
            {
                "id": part.id,
                "number": number,
                "title": part.title,
                "given": part.id in settings["given"],
                "bonus": part.id in settings["bonus"],
                "functions": [{"name": f.name, "takes": list(f.takes)} for f in part.functions],
                "loop": part.loop and part.loop.name,
            }
            for number, part in enumerate(parts, start=1)
        ],
        "checks": rubric["tests"],
        "first_check": paper.checks[0].number,  # an added check may come first, with no number
        "examples": examples.worked(paper),
        "experiments": [(e.name, e.question) for e in catalogue.find(parts, paper.functions)],
        "watched": control or list(settings["taxi"]),
        "drives": bool(control),
        "checkpoint": STRETCH_EPISODES,
        "stuck": STUCK_EPISODES,
        "taxi": {
            "map": taxi.MAP,
            "stands": taxi.STANDS,
            "actions": taxi.ACTIONS,
            "states": world.shape[0],
            "starts": len(world.starts),
            "time_limit": world.time_limit,
            "best": planning.best_return(world),
        },
    }


def _pdf(root: Path, data: dict[str, Any]) -> bytes:
    fonts.write_boxes(json.dumps(data, ensure_ascii=False), root)
    # Typst's own fonts give the same bytes on every machine, but they lack most scripts.
    for system in (False, True):
        found = typst.Fonts(include_system_fonts=system, font_paths=[root])
        chosen = data | {"fonts": fonts.in_order(found.families() if system else [])}
        pdf = _typeset(root, chosen, "pdf", font_paths=found, pdf_standards="ua-1")
        if fonts.BOXES.encode() not in pdf:
            return pdf
    print(fonts.MISSING, file=sys.stderr)
    return pdf


def _typeset(root: Path, data: dict[str, Any], medium: str, **options: Any) -> bytes:
    (root / "data.json").write_text(json.dumps(data | {"medium": medium}), "ascii")
    options = options or {"format": "html", "ignore_system_fonts": True}
    try:
        document: bytes = typst.compile(root / "writeup.typ", root=root, **options)
    except typst.TypstError as error:
        raise KitError(f"The write-up could not be typeset.\n{error.diagnostic}") from None
    return document

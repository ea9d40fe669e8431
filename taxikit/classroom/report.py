"""Writes report.html: what the class found hard."""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median, mode

import jinja2

from autograder.results import Results
from taxikit.classroom.marks import Marks

BANDS = 10


def write(marks: list[Marks], course: str, rubric: Results, path: Path) -> None:
    graded = [each for each in marks if each.total is not None]
    scores = [each.total or 0.0 for each in graded]
    most = sum(test["max_score"] for test in rubric["tests"])
    # Full marks get a band of their own.
    bands = Counter(int(round(score / most * BANDS, 9)) for score in scores)
    makers = defaultdict(list)
    for each in graded:
        for mistake in each.mistakes:
            makers[mistake].append(each)
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        course=course,
        most=most,
        graded=graded,
        ungraded=[each for each in marks if each.total is None],
        students=sum(len(each.people) for each in graded),
        mean=mean(scores or [0]),
        median=median(scores or [0]),
        bands=[(most * band / BANDS, bands[band]) for band in range(BANDS + 1)],
        checks=[
            (test, sum(each.passed[place] for each in graded))
            for place, test in enumerate(rubric["tests"])
        ],
        mistakes=[
            (mistake, mode(each.hints[mistake] for each in made_by), made_by)
            for mistake, made_by in sorted(
                makers.items(), key=lambda item: (-len(item[1]), item[0])
            )
        ],
    )
    path.write_text(page, encoding="utf-8", errors="replace")

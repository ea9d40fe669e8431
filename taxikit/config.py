"""Reads assignment.toml, and fills in what it leaves out. Each error names the key and the fix."""

import datetime
import secrets
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from checker import parts as all_parts
from checker.paper import Paper, compose, derive
from checker.parts import Loop, Part
from checker.settings import Points, Settings, Training
from reference_envs import planning, taxi
from taxikit import KIT, KitError, catalogue
from taxikit.keys import checked, table

FILE_NAME = "assignment.toml"
FORMAT = 1
DEFAULTS = Path(__file__).with_name("ready") / "default.toml"
# With all of these, a [taxi.LOOP] table is a whole run of its own, and its table starts at 0.
WHOLE_RUN = {"episodes", "alpha", "gamma", "threshold"}


@dataclass(frozen=True)
class Assignment:
    seed: int
    settings: Settings

    @cached_property
    def paper(self) -> Paper:
        """With no cases yet, and no seed."""
        paper = Paper(0, "", self.settings, taxi.world(taxi.WORLDS[self.settings.world]))
        for part in paper.parts:
            if (part.folder / "published.py").exists():
                numbers = catalogue.private(part.id, "published").numbers
                paper.published[part.id] = numbers(derive(self.seed, "published", part.id))
        return paper

    @property
    def functions(self) -> list[str]:
        return self.paper.written


def default_path() -> Path:
    return KIT / FILE_NAME


def new_seed() -> int:
    return 10**17 + secrets.randbelow(9 * 10**17)


def load(path: Path) -> Assignment:
    try:
        return parse(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except UnicodeDecodeError:
        raise KitError(f"{path} is not UTF-8 text. Save it with the UTF-8 encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise KitError(
            f"{path}: {error}. Each key and [table] may appear once. Numbers are written like 0.5, "
            "and text in straight double quotes, with any backslash doubled."
        ) from None
    except KitError as error:
        raise KitError(f"{path}: {error}") from None


def parse(raw: dict[str, Any], folder: Path = Path()) -> Assignment:
    if raw.get("format", FORMAT) != FORMAT:
        raise KitError(f"format is {raw['format']!r}, but this taxikit reads format = {FORMAT}.")
    if isinstance(course := raw.get("course"), dict) and isinstance(
        course.get("due"), datetime.date
    ):
        raw = raw | {"course": course | {"due": str(course["due"])}}
    # The parts decide which keys these three may have, so they are checked later.
    later = {"rules": dict[str, Any], "points": dict[str, Any], "taxi": dict[str, Any]}
    fields = {
        f.name: (later.get(f.name, f.type), f.default) for f in msgspec.structs.fields(Settings)
    }
    fields |= {name: (kind, {}) for name, kind in later.items()}
    fields |= {name: (list[str], []) for name in ("given", "bonus")}
    fields["parts"] = list[str], None
    seed = Annotated[int, msgspec.Meta(ge=0)]
    file = checked(raw, table({"format": int, "seed": seed, **fields}), [])
    if file["parts"] is None:
        file["parts"] = tomllib.loads(DEFAULTS.read_text(encoding="utf-8-sig"))["parts"]

    parts = _choose_parts(file, folder)
    known = [*map(all_parts.load, all_parts.installed()), *parts]
    file["rules"] = _rules(file["rules"], parts, known)
    file["points"] = _points(file["points"], parts, known)
    file["taxi"] = _runs(file, parts, known)
    del file["format"]
    assignment = Assignment(file.pop("seed"), msgspec.convert(file, Settings))
    _check_consistent(assignment.paper)
    return assignment


def _choose_parts(file: dict[str, Any], folder: Path) -> list[Part]:
    """Also puts each part's id in place of its entry, in `parts`, `given` and `bonus`."""
    ids: dict[str, str] = {}
    for entry in file["parts"]:
        part = catalogue.find(entry, folder)
        if part.id in ids.values():
            raise KitError(f"parts has {part.id} twice. Remove one.")
        for needed in (each for each in part.needs if each not in ids.values()):
            raise KitError(
                f'{part.id} needs {needed}. Put "{needed}" before it in parts. To hand it out '
                f'already written, also add given = ["{needed}"].'
            )
        ids |= {entry: part.id, part.id: part.id}
    for key in ("parts", "given", "bonus"):
        for entry in (each for each in file[key] if each not in ids):
            raise KitError(
                f"{key} has {entry!r}, which is not in parts. Add it there, or remove it."
            )
        file[key] = [ids[entry] for entry in file[key]]
    for part_id in set(file["given"]) & set(file["bonus"]):
        raise KitError(f"{part_id} is in both given and bonus. A given part has no points.")
    return compose(file["parts"])


def _rules(chosen: dict[str, Any], parts: Sequence[Part], known: Sequence[Part]) -> dict[str, str]:
    options = {rule: tuple(each) for part in known for rule, each in part.rules.items()}
    rules = checked(
        chosen, table({rule: (each, each[0]) for rule, each in options.items()}), ["rules"]
    )
    return {rule: rules[rule] for part in parts for rule in part.rules}


def _points(chosen: dict[str, Any], parts: Sequence[Part], known: Sequence[Part]) -> Any:
    fields = {
        function.name: table({check.aspect: (Points, check.points) for check in function.checks})
        for part in parts
        for function in part.functions
    }
    unused = {function.name for part in known for function in part.functions} - fields.keys()
    return checked(
        {name: {} for name in fields} | _without(chosen, unused), table(fields), ["points"]
    )


def _runs(file: dict[str, Any], parts: Sequence[Part], known: Sequence[Part]) -> dict[str, Any]:
    loops = {part.loop.name: part for part in parts if part.loop}
    unused = {part.loop.name for part in known if part.loop} - loops.keys()
    kinds: dict[str, Any] = dict.fromkeys(loops, (dict[str, Any], {}))
    chosen = checked(_without(file["taxi"], unused), table(kinds), ["taxi"])
    runs = {}
    for name, part in loops.items():
        assert part.loop
        default = catalogue.default_run(part, file["world"], file["rules"])
        runs[name] = _run(part.loop, default, chosen[name])
    return runs


def _run(loop: Loop, default: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    usual = {field.name: (field.type, field.default) for field in msgspec.structs.fields(Training)}
    del usual["extra"]
    extra = {name: kind for name, kind in loop.takes.items() if kind and name not in usual}
    whole = chosen.keys() >= WHOLE_RUN and (loop.predicts or "epsilon" in chosen)
    merged = {"initial_value": 0.0} | default | ({"initial_value": 0.0} if whole else {}) | chosen
    if isinstance(chosen.get("epsilon"), dict):
        merged["epsilon"] = default.get("epsilon", {}) | chosen["epsilon"]
    # The default cap on steps was measured for the default run, and is fair to no other.
    if "steps" not in chosen and merged != {"initial_value": 0.0} | default:
        merged.pop("steps", None)
    run = checked(merged, table(usual | extra), ["taxi", loop.name])
    return _without(run, set(extra)) | {"extra": {name: run[name] for name in extra}}


def _without(given: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name not in names}


def _check_consistent(paper: Paper) -> None:
    settings, best = paper.settings, planning.best_return(paper.world)
    for loop in (part.loop for part in paper.parts if part.loop):
        key, training = f"taxi.{loop.name}", settings.taxi[loop.name]
        if loop.predicts != (training.epsilon is None):
            fix = "has no use in prediction. Remove it" if loop.predicts else "is missing. Add it"
            raise KitError(f"{key}.epsilon {fix}.")
        if loop.predicts and training.threshold <= 0:
            raise KitError(f"{key}.threshold is an RMS error. It must be above 0.")
        if not loop.predicts and training.threshold > best:
            raise KitError(
                f"{key}.threshold must be at most {best:.4g}, the best possible return in this "
                f"world. Remove [{key}] to get the world's own defaults."
            )
    if not any(check.points for check in paper.checks if not paper.is_bonus(check)):
        raise KitError("The total is 0. At least one part that is not given or bonus needs points.")
    limits = settings.limits
    if not 4 * limits.stall_seconds <= limits.reply_seconds <= limits.total_seconds / 10:
        raise KitError(
            "limits.reply_seconds must be at least 4 times limits.stall_seconds and at most a "
            "tenth of limits.total_seconds, so that one hang cannot use up another check's time."
        )

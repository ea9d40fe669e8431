"""Other right solutions, in right/, and wrong ones, made by the edits in wrong.toml."""

import ast
from pathlib import Path

import msgspec

HERE = Path(__file__).parent


class Wrong(msgspec.Struct, forbid_unknown_fields=True):
    """One entry of wrong.toml, which explains the fields."""

    function: str
    edits: list[tuple[str, str]]
    mistake: str | None = None
    unlisted: str | None = None
    base: str = "solution"
    proof: bool = False

    def __str__(self) -> str:
        return f"{self.function}: {self.unlisted or self.mistake} ({self.base})"

    def source(self, base: str | None = None) -> str:
        """The base solution, or the given source, with the edits made inside the function."""
        source = base or right(self.base)
        [node] = [n for n in ast.parse(source).body if getattr(n, "name", None) == self.function]
        before = edited = ast.get_source_segment(source, node) or ""
        for old, new in self.edits:
            if edited.count(old) != 1:
                raise LookupError(f"solution/wrong.toml, {self}: {old!r} must occur just once.")
            edited = edited.replace(old, new)
        return source.replace(before, edited)


def right_names() -> list[str]:
    return ["solution", *sorted(path.stem for path in (HERE / "right").glob("*.py"))]


def right_path(name: str) -> Path:
    return HERE / "agents.py" if name == "solution" else HERE / "right" / f"{name}.py"


def right(name: str) -> str:
    return right_path(name).read_text(encoding="utf-8-sig")


def wrong() -> list[Wrong]:
    by_function = msgspec.toml.decode((HERE / "wrong.toml").read_bytes())
    return [
        msgspec.convert({"function": function, **entry}, Wrong)
        for function, entries in by_function.items()
        for entry in entries
    ]

"""What the author tells us about all documents: options, and `[tool.symbolic-nll]`."""

import os
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from symbolic_nll.errors import Error
from symbolic_nll.notes.reading import reach
from symbolic_nll.notes.reading.documents import read_text

_KINDS = {"assume": list, "macros": list, "exclude": list, "strict": bool}


@dataclass(frozen=True, slots=True)
class Settings:
    assume: tuple[str, ...] = ()
    macros: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    strict: bool = False
    project: Path = Path()  # the folder of the table

    @staticmethod
    def near(folder: Path, assume: Sequence[str] = (), macros: Sequence[Path] = ()) -> "Settings":
        """The nearest table in this folder or above, within its repository, with these added."""
        folder, root = reach.real(folder), reach.repository(folder)
        for project in (folder, *folder.parents):
            path = project / "pyproject.toml"
            if path.is_file() and (table := _table(_followed(path.name, path))) is not None:
                return Settings(
                    (*table.get("assume", ()), *assume),
                    (*(_followed(name, path) for name in table.get("macros", ())), *macros),
                    tuple(table.get("exclude", ())),
                    bool(table.get("strict")),
                    project,
                )
            if project == root:
                break
        return Settings(tuple(assume), tuple(macros))

    def is_excluded(self, path: Path) -> bool:
        """Whether a pattern matches the end of the path, or of one of its folders'.

        The project's own folder and those above it are no part of the path.
        """
        whole = Path(os.path.abspath(path))
        whole = reach.real(whole.parent) / whole.name
        above = {self.project, *self.project.parents}
        steps = [place.name for place in (whole, *whole.parents) if place not in above]
        inner = PurePath("/", *reversed(steps))
        places = [inner, *inner.parents][:-1]
        return any(place.match(pattern) for pattern in self.exclude for place in places)


def _followed(name: str, table: Path) -> Path:
    if reason := reach.objection(Path(name), table.parent):
        raise Error(f"{table}: `{name}` was not followed: {reason}")
    return table.parent / name


def _table(path: Path) -> dict[str, list[str]] | None:
    try:
        tools = tomllib.loads(read_text(path)).get("tool")
    except tomllib.TOMLDecodeError as error:
        raise Error(f"{path}: {error}") from None
    table = tools.get("symbolic-nll") if isinstance(tools, dict) else None
    if table is None:
        return None
    if not isinstance(table, dict):
        raise Error(f"{path}: tool.symbolic-nll must be a table")
    for key, value in table.items():
        if key not in _KINDS:
            raise Error(f"{path}: [tool.symbolic-nll] has no `{key}`, only {', '.join(_KINDS)}")
        texts = not isinstance(value, list) or all(map(_is_entry, value))
        if not isinstance(value, _KINDS[key]) or not texts:
            wanted = "true or false" if key == "strict" else "a list of strings, none empty"
            raise Error(f"{path}: `{key}` in [tool.symbolic-nll] must be {wanted}")
    return table


def _is_entry(value: object) -> bool:
    """To a path, `.` is empty too."""
    return isinstance(value, str) and bool(PurePath(value).parts) and "\0" not in value

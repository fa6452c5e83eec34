"""What the author tells us about all documents: options, and `[tool.symbolic-nll]`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from symbolic_nll.errors import Error
from symbolic_nll.notes.reading.documents import read_text

_KINDS = {"assume": list, "macros": list, "exclude": list, "strict": bool}


@dataclass(frozen=True, slots=True)
class Settings:
    assume: tuple[str, ...] = ()
    macros: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    strict: bool = False

    @staticmethod
    def near(folder: Path, assume: Sequence[str] = (), macros: Sequence[Path] = ()) -> "Settings":
        """The nearest table in this folder or above, with these added."""
        folder = folder.absolute()
        for path in (parent / "pyproject.toml" for parent in (folder, *folder.parents)):
            if path.is_file() and (table := _table(path)) is not None:
                return Settings(
                    (*table.get("assume", ()), *assume),
                    (*(path.parent / name for name in table.get("macros", ())), *macros),
                    tuple(table.get("exclude", ())),
                    bool(table.get("strict")),
                )
        return Settings(tuple(assume), tuple(macros))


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
        texts = not isinstance(value, list) or all(isinstance(v, str) and v for v in value)
        if not isinstance(value, _KINDS[key]) or not texts:
            wanted = "true or false" if key == "strict" else "a list of strings, none empty"
            raise Error(f"{path}: `{key}` in [tool.symbolic-nll] must be {wanted}")
    return table

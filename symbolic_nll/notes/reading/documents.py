"""Files and folders to documents, and offsets in a document to lines and columns."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from symbolic_nll.errors import Error
from symbolic_nll.notes.reading.text import Text

MAX_BYTES = 5_000_000
MAX_NOTEBOOK_BYTES = 100_000_000  # most of a notebook is pictures, which are not read
LATEX = (".tex", ".ltx", ".rnw")
SUFFIXES = (*LATEX, ".md", ".markdown", ".mdx", ".qmd", ".rmd", ".ipynb", ".txt")
_NOT_NOTES = ("node_modules", "site-packages", "_build", "_site", "_book")


class DocumentError(Error):
    """A file cannot be read as a document, or holds a comment to us that cannot be followed."""


@dataclass(frozen=True, slots=True)
class Place:
    """All are 1-based. In a notebook the line is counted within the cell."""

    line: int
    column: int
    cell: int | None = None


@dataclass(frozen=True)
class Document:
    """A file's text. A notebook's is that of its cells, of which only Markdown ones hold any."""

    path: Path
    cells: tuple[str, ...]

    @cached_property
    def source(self) -> str:
        return "".join(cell + "\n" for cell in self.cells)

    @cached_property
    def _cell_starts(self) -> list[int]:
        return [0, *accumulate(len(cell) + 1 for cell in self.cells)]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.source))]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def texts(self) -> Iterator[Text]:
        for cell, start in zip(self.cells, self._cell_starts, strict=False):
            yield Text(cell, range(start, start + len(cell)))

    def place(self, offset: int) -> Place:
        line, cell = (
            bisect_right(self._line_starts, offset),
            bisect_right(self._cell_starts, offset),
        )
        above = bisect_right(self._line_starts, self._cell_starts[cell - 1]) - 1
        column = offset - self._line_starts[line - 1] + 1
        return Place(line - above, column, cell if self.suffix == ".ipynb" else None)

    def line(self, offset: int) -> str:
        """The line that holds this offset."""
        index = bisect_right(self._line_starts, offset)
        return self.source[self._line_starts[index - 1] : self._line_starts[index] - 1]

    def name(self, offset: int) -> str:
        """A place in words."""
        place = self.place(offset)
        return f"cell {place.cell}, " * bool(place.cell) + f"line {place.line}"


def find(paths: Iterable[Path], exclude: Sequence[str] = ()) -> list[Path]:
    """The files named, and the documents in the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        for file in _within(path) if path.is_dir() else [path]:
            if not is_excluded(file, exclude):
                found.setdefault(Path(os.path.realpath(file)), file)
    return list(found.values())


def is_excluded(file: Path, patterns: Sequence[str]) -> bool:
    """Whether a pattern matches the end of the file's path, or of one of its folders'."""
    whole = file.absolute()
    return any(part.match(pattern) for pattern in patterns for part in (whole, *whole.parents))


def _within(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise DocumentError(f"{error.filename}: {error.strerror}")

    for root, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_NOTES)
        for name in sorted(files):
            if name.lower().endswith(SUFFIXES) and name[0] != ".":
                yield Path(root, name)


def load(path: Path) -> Document:
    if path.suffix.lower() != ".ipynb":
        return Document(path, (read_text(path),))
    try:
        cells = json.loads(read_text(path, MAX_NOTEBOOK_BYTES))["cells"]
        sources = ["".join(c["source"]) if c["cell_type"] == "markdown" else "" for c in cells]
    except json.JSONDecodeError as error:
        raise DocumentError(f"{path}:{error.lineno}: not a notebook: {error.msg}") from None
    except (KeyError, TypeError, RecursionError):
        raise DocumentError(f"{path}: not a notebook of format 4, with a list of cells") from None
    if sum(map(len, sources)) > MAX_BYTES:
        raise DocumentError(f"{path}: its text is longer than {MAX_BYTES:,} characters")
    return Document(path, tuple(source.replace("\r\n", "\n") for source in sources))


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise DocumentError(f"{path}: larger than the limit of {limit:,} bytes")
        if not path.is_file():
            raise DocumentError(f"{path}: not an ordinary file")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DocumentError(f"{path}:{line}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise DocumentError(f"{path}: {error.strerror}") from None

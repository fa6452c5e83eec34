"""Files and folders to documents, and offsets in a document to lines and columns."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from symbolic_nll.errors import Error
from symbolic_nll.notes.reading import reach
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


def find(paths: Iterable[Path], is_excluded: Callable[[Path], bool]) -> list[Path]:
    """The files named, and the documents in the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not is_excluded(path) and is_within_reach(path):
            for file in _within(path, is_excluded) if path.is_dir() else [path]:
                found.setdefault(reach.real(file), file)
    return list(found.values())


def is_within_reach(path: Path, searched: Path | None = None) -> bool:
    """A link is not followed out of its repository or, if it has none, the folder `searched`."""
    whole = Path(os.path.abspath(path))
    if searched is not None:
        return reach.is_followed(Path(os.path.relpath(whole, searched)), searched, str(path))
    enclosing = reach.repository(whole.parent if whole.is_symlink() else whole)
    return enclosing is None or reach.is_followed(path.absolute(), enclosing, str(path))


def _within(folder: Path, is_excluded: Callable[[Path], bool]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise DocumentError(f"{error.filename}: {error.strerror}")

    def is_wanted(path: Path) -> bool:
        return path.name[0] != "." and not is_excluded(path) and is_within_reach(path, folder)

    for root, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(f for f in folders if f not in _NOT_NOTES and is_wanted(Path(root, f)))
        documents = (Path(root, name) for name in sorted(files) if name.lower().endswith(SUFFIXES))
        yield from filter(is_wanted, documents)


def load(path: Path) -> Document:
    if path.suffix.lower() != ".ipynb":
        return Document(path, (read_text(path),))
    try:
        cells = json.loads(read_text(path, MAX_NOTEBOOK_BYTES))["cells"]
        sources = ["".join(c["source"]) if c["cell_type"] == "markdown" else "" for c in cells]
    except json.JSONDecodeError as error:
        raise DocumentError(f"{path}:{error.lineno}: not a notebook: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise DocumentError(f"{path}: not a notebook of format 4, with a list of cells") from None
    if sum(map(len, sources)) > MAX_BYTES:
        raise DocumentError(f"{path}: its text is longer than {MAX_BYTES:,} characters")
    return Document(path, tuple(re.sub("\r\n?", "\n", source) for source in sources))


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise DocumentError(f"{path}: larger than the limit of {limit:,} bytes")
        if not path.is_file():
            raise DocumentError(f"{path}: not an ordinary file")
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _not_utf8(path, line) from None
    except OSError as error:
        raise DocumentError(f"{path}: {error.strerror}") from None
    # UTF-16 without a byte order mark decodes, with a NUL beside each ASCII character.
    if "\0" in text:
        raise _not_utf8(path, text.count("\n", 0, text.index("\0")) + 1)
    return text


def _not_utf8(path: Path, line: int) -> DocumentError:
    return DocumentError(f"{path}:{line}: not UTF-8 text; save it as UTF-8")

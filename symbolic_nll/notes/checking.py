"""Paths in, a report out."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from symbolic_nll.notes.argument import follow
from symbolic_nll.notes.reading import documents
from symbolic_nll.notes.reading.documents import DocumentError
from symbolic_nll.notes.reading.script import read_script
from symbolic_nll.notes.settings import Settings
from symbolic_nll.notes.steps import Report

PathLike = str | os.PathLike[str]
Progress = Callable[[Path, float], None]  # the file at hand, and the share of all work done


def check(
    paths: Iterable[PathLike] | PathLike,
    *,
    assume: Iterable[str] | str = (),
    macros: Iterable[PathLike] | PathLike = (),
) -> Report:
    """Check documents, or the folders that hold them. A file that cannot be read is in `errors`."""
    given = [assume] if isinstance(assume, str) else list(assume)
    return check_with(_paths(paths), Settings.near(Path.cwd(), given, _paths(macros)))


def _paths(paths: Iterable[PathLike] | PathLike) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [*map(Path, paths)]


def check_with(
    paths: Iterable[Path], settings: Settings, progress: Progress | None = None
) -> Report:
    for path in settings.macros:
        documents.read_text(path)  # its fault is that of the call, not of each document
    files, report = documents.find(paths, settings.is_excluded), Report()
    for done, path in enumerate(files):

        def advance(share: float, done: int = done, path: Path = path) -> None:
            if progress:
                progress(path, (done + share) / len(files))

        try:
            report.add(follow(read_script(path, settings.assume, settings.macros), advance))
        except DocumentError as error:
            report.errors.append(str(error))
    return report

"""Which files a document, a folder or a settings table may lead us to.

Notes come from other people and reports are published, so what they name is not simply opened.
"""

import os
import warnings
from pathlib import Path


class NotFollowedWarning(UserWarning):
    """A file was named or linked to, and was not read."""


def repository(path: Path) -> Path | None:
    """The root of the git repository that holds this path as it is spelt, links and all."""
    whole = Path(os.path.abspath(path))
    roots = (folder for folder in (whole, *whole.parents) if os.path.exists(folder / ".git"))
    return next(map(real, roots), None)


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this bears a loop of links."""
    return Path(os.path.realpath(path))


def objection(name: Path, folder: Path) -> str | None:
    """Why `name`, met in this folder, is not to be followed; None if it may be."""
    target = real(folder / name)
    if root := repository(folder):
        if not target.is_relative_to(root) or ".git" in target.relative_to(root).parts:
            return "it leads out of the repository"
        return None
    if name.is_absolute():
        return "it is an absolute path"
    is_linked = target != Path(os.path.normpath(real(folder) / name))
    if is_linked and not target.is_relative_to(real(folder)):
        return "it is a link that leads out of the folder"
    return None


def is_followed(name: Path, folder: Path, place: str) -> bool:
    """Whether `name` may be followed. If not, a warning says so of `place`."""
    if reason := objection(name, folder):
        warnings.warn(f"{place} was not followed: {reason}", NotFollowedWarning, stacklevel=2)
    return not reason

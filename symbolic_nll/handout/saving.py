"""Files are written all together or not at all, and never over someone's work."""

import shutil
import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from symbolic_nll.errors import Error
from symbolic_nll.handout.seal import is_intact, is_sealed, sealed


def save(files: Mapping[Path, bytes], *, force: bool = False) -> None:
    """Each file is drafted beside its place, and none is replaced until all are drafted."""
    try:
        for path in files:
            _require_replaceable(path, force=force)
        with ExitStack() as scratch, ExitStack() as undo:
            drafts = {}
            for path, content in files.items():
                drafts[path] = _spare_name(path, scratch)
                drafts[path].write_bytes(sealed(content, path.suffix))
            for path, draft in drafts.items():
                place = path.resolve()
                if place.exists():
                    shutil.copymode(place, draft)
                    backup = shutil.copy2(place, _spare_name(place, scratch))
                    draft.replace(place)
                    undo.callback(Path(backup).replace, place)
                else:
                    draft.replace(place)
                    undo.callback(place.unlink)
            undo.pop_all()
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error


def _require_replaceable(path: Path, *, force: bool) -> None:
    try:
        path.stat()
    except FileNotFoundError:
        return
    if not path.is_file():
        raise Error(f"cannot write {path}: it is not an ordinary file")
    path.open("ab").close()  # replacing would succeed even on a write-protected file
    if force or not (old := path.read_bytes()) or is_intact(old):
        return
    state = "was edited after we wrote it" if is_sealed(old) else "exists and has no mark of ours"
    raise Error(
        f"{path} {state}, so nothing was written. Choose another name, "
        "or replace it with --force (force=True in Python)"
    )


def _spare_name(path: Path, scratch: ExitStack) -> Path:
    """A name in the same folder, whose file goes when `scratch` closes."""
    spare = path.resolve().with_name(f".{uuid.uuid4().hex}.draft")
    spare.parent.mkdir(parents=True, exist_ok=True)
    scratch.callback(spare.unlink, missing_ok=True)
    return spare

"""Files are written whole or not at all."""

import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

from symbolic_nll.errors import Error


def save(files: Mapping[Path, bytes]) -> None:
    """Each file is drafted beside its place, and none is replaced until all are drafted."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            path.resolve().parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.resolve().with_name(f".{uuid.uuid4().hex}.draft")
            drafts[path].write_bytes(content)
            if path.is_file():
                path.open("ab").close()  # replacing would succeed even on a write-protected file
                shutil.copymode(path, drafts[path])
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()

"""Imports between the files of one folder, as `python file.py` allows them."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def importable(folder: Path) -> Iterator[None]:
    """Each file runs with its own folder's modules, since two folders may both have `basics.py`."""
    names = {path.stem for path in folder.glob("*.py")}
    names |= {path.parent.name for path in folder.glob("*/__init__.py")}
    names -= {*sys.stdlib_module_names, "__main__", __name__.partition(".")[0]}

    def local() -> list[str]:
        return [name for name in [*sys.modules] if name.partition(".")[0] in names]

    path, hidden = [*sys.path], {name: sys.modules.pop(name) for name in local()}
    before = {*sys.modules}
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        names |= {name for name in {*sys.modules} - before if _lies_in(folder, name)}
        for name in local():
            del sys.modules[name]
        sys.modules.update(hidden)
        sys.path[:] = path


def _lies_in(folder: Path, name: str) -> bool:
    """Whether it is a module or a package right in the folder, and not in an environment there."""
    module = vars(sys.modules[name]) if sys.modules[name] else {}
    places = [module.get("__file__"), *module.get("__path__", ())] if "." not in name else []
    return any(place and Path(place).parent == folder for place in places)

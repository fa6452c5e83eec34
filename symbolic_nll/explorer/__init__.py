"""The live panel. Its dependencies are the `explore` extra."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from symbolic_nll.errors import Error

if TYPE_CHECKING:
    from symbolic_nll.explorer.panel import Explorer


def explore(model: Any = "gaussian", compare: Any = None) -> "Explorer":
    """A panel for a notebook. Each model is a name from the catalogue or a NoiseModel."""
    require("ipywidgets")
    from symbolic_nll.explorer.panel import Explorer

    return Explorer(model, compare)


def require(*packages: str) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        raise Error(
            f"the explorer needs {' and '.join(missing)}. Install symbolic-nll with its `explore` "
            "extra, or run: pip install ipykernel ipywidgets voila"
        )

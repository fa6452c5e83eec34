"""From a noise density to a checked loss.

The public names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symbolic_nll.errors import AssumptionError, Error, NotADensityError, ParseError
    from symbolic_nll.explorer import explore
    from symbolic_nll.handout.figures import figures
    from symbolic_nll.handout.writing import write_handout
    from symbolic_nll.models.comparison import compare
    from symbolic_nll.models.model import NoiseModel
    from symbolic_nll.models.origin import noise_for
    from symbolic_nll.models.result import derive
    from symbolic_nll.notes.checking import check
    from symbolic_nll.proof.claims import verify
    from symbolic_nll.proof.derivation import Derivation, StepError
    from symbolic_nll.proof.lemmas import Lemma
    from symbolic_nll.proof.verdict import Status, Verdict

_HOMES = {
    "errors": ("AssumptionError", "Error", "NotADensityError", "ParseError"),
    "explorer": ("explore",),
    "handout.figures": ("figures",),
    "handout.writing": ("write_handout",),
    "proof.verdict": ("Status", "Verdict"),
    "models.comparison": ("compare",),
    "models.model": ("NoiseModel",),
    "models.origin": ("noise_for",),
    "models.result": ("derive",),
    "notes.checking": ("check",),
    "proof.claims": ("verify",),
    "proof.derivation": ("Derivation", "StepError"),
    "proof.lemmas": ("Lemma",),
}
__all__ = [
    "AssumptionError",
    "Derivation",
    "Error",
    "Lemma",
    "NoiseModel",
    "NotADensityError",
    "ParseError",
    "Status",
    "StepError",
    "Verdict",
    "check",
    "compare",
    "derive",
    "explore",
    "figures",
    "noise_for",
    "verify",
    "write_handout",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

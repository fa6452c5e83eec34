"""The symbols in which an argument is written."""

from dataclasses import dataclass, replace

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.symbols import named, unused
from symbolic_nll.models.family import unknown
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Symbol

# The first of each is usual. The others stand in when the density already uses that letter.
_LETTERS = {
    "features": (r"\mathbf{x}", r"\mathbf{u}"),
    "function": ("f", "h"),
    "count": ("n", "N", "M"),
    "index": ("i", "t", r"\ell"),
    "likelihood": ("L", r"\Lambda"),
    "density": ("p", "q", "P"),
    "weights": (r"\theta", "w", r"\beta"),
}
_PRESETS = ("function", "indexed")


@dataclass(frozen=True, slots=True)
class Notation:
    """`raised` writes y^{(i)}, ŷ^{(i)} and weights θ; otherwise it is y_i and f(x_i)."""

    raised: bool
    label: Symbol
    features: Symbol
    function: Symbol
    count: Symbol
    index: Symbol
    likelihood: Symbol
    density: Symbol
    weights: Symbol

    @staticmethod
    def read(text: str, label: Symbol, taken: set[str]) -> "Notation":
        """A preset, any of `role=symbol`, or both, parted by commas. `taken` names are avoided."""
        raised, chosen = False, {"label": label}
        for item in text.split(","):
            role, assigned, symbol = (word.strip() for word in item.partition("="))
            if assigned and role in ("label", *_LETTERS):
                chosen[role] = named(symbol)
            elif not assigned and role in _PRESETS:
                raised = role == "indexed"
            else:
                raise unknown("notation", role, ("label", *_LETTERS) if assigned else _PRESETS)
        taken = set(taken)
        for role, letter in chosen.items():
            if letter.name in taken:
                raise Error(f"{plain(letter)} cannot be the {role}: it already has a job")
            taken.add(letter.name)
        for role, letters in _LETTERS.items():
            if role not in chosen:
                chosen[role] = unused(taken, *letters[raised and role == "count" :])
                taken.add(chosen[role].name)
        return Notation(raised, **chosen)

    @property
    def names(self) -> set[str]:
        return {getattr(self, role).name for role in ("label", *_LETTERS)}

    def of_example(self, symbol: Symbol) -> Symbol:
        index = (self.index,)
        return (
            replace(symbol, sup=index) if self.raised else replace(symbol, sub=symbol.sub + index)
        )

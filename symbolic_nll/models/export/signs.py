"""Strict signs of the parts of a formula, also of parts that the kernel has no words for."""

from collections.abc import Sequence
from math import prod

from symbolic_nll.models.algebra.terms import sign
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.tree import (
    Add,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    children,
    walk,
)

_POSITIVE = (
    "exp",
    "cosh",
    "sigmoid",
    "normcdf",
    "erfc",
    "besselk",
    "zeta",
    "hurwitz",
    "angle",
    "plus",
)
_LIKE_THEIR_ARGUMENT = ("sinh", "tanh", "erf", "expm1", "sqrt")


class Signs:
    """1, -1, or 0 where neither is shown. The form of a part is asked before the kernel is."""

    def __init__(self, known: Sequence[Node]) -> None:
        self.known = known
        self.found: dict[Node, int] = {}

    def __call__(self, node: Node) -> int:
        if node not in self.found:
            self.found[node] = self._by_form(node) or self._by_kernel(node)
        return self.found[node]

    def _by_form(self, node: Node) -> int:
        match node:
            case Number(value):
                return int(value > 0)
            case Neg(inner):
                return -self(inner)
            case Mul() | Div():
                return prod(map(self, children(node)))
            case Add(members) if len(signs := {*map(self, members)}) == 1:
                return signs.pop()
            case Call(name) if name in _POSITIVE:
                return 1
            case Call(name, (inner,)) if name in _LIKE_THEIR_ARGUMENT:
                return self(inner)
            case Pow(inner, _) | Bind(_, _, _, inner) | Call("gamma" | "besseli", (*_, inner)):
                return int(self(inner) > 0)
        return 0

    def _by_kernel(self, node: Node) -> int:
        names = {part.name for part in walk(node) if isinstance(part, Call)}
        return sign(node, self.known) if names <= {*FUNCTIONS, "cases"} else 0

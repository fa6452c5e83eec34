"""Signs and sizes of the parts of a formula, also of parts that the kernel has no words for."""

from collections.abc import Sequence
from math import prod

from symbolic_nll.models.algebra.symbols import free_symbols
from symbolic_nll.models.algebra.terms import Term, sign
from symbolic_nll.proof.queries import holds
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.tree import (
    ZERO,
    Add,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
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
    "nonzero",
)
_EXTREME = (
    "gamma",
    "besseli",
    "besselk",
    "exp",
    "expm1",
    "cosh",
    "sinh",
    "sigmoid",
    "normcdf",
    "erfc",
    "det",
    "normmass",
)
_LIKE_THEIR_ARGUMENT = ("sinh", "tanh", "erf", "expm1", "sqrt", "normmass")


class Signs:
    """1, -1, or 0 where neither is shown. The form of a part is asked before the kernel is."""

    def __init__(self, known: Sequence[Node]) -> None:
        self.known = known
        self.found: dict[Node, int] = {}

    def __call__(self, node: Node) -> int:
        if node not in self.found:
            self.found[node] = self._by_form(node) or self._by_kernel(node)
        return self.found[node]

    def may_be_positive(self, node: Node) -> bool:
        return not (_is_in_kernel(node) and holds(Relation("<=", node, ZERO), self.known))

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
            case Call(name, (*_, inner)) if name in _LIKE_THEIR_ARGUMENT:
                return self(inner)
            case Pow(inner, _) | Bind(_, _, _, inner) | Call("gamma" | "besseli", (*_, inner)):
                return int(self(inner) > 0)
        return 0

    def _by_kernel(self, node: Node) -> int:
        return sign(node, self.known) if _is_in_kernel(node) else 0


def _is_in_kernel(node: Node) -> bool:
    return {part.name for part in walk(node) if isinstance(part, Call)} <= {*FUNCTIONS, "cases"}


def is_extreme(node: Node) -> bool:
    """Whether ordinary arguments can make it overflow or underflow."""
    match node:
        case Call(name) if name in _EXTREME:
            return bool(free_symbols(node)) or name == "gamma"
        case Pow(_, power) if Term.of(power).powers or abs(Term.of(power).coefficient) > 2:
            return bool(free_symbols(node))
    return any(map(is_extreme, children(node)))


def bare(node: Node) -> Node:
    """Without its sign or its bars."""
    match node:
        case Call("abs", (inner,)) | Neg(inner):
            return bare(inner)
    return node

"""Which expressions are names, and which unknowns an expression speaks of."""

import re
from typing import TypeVar, cast

from symbolic_nll.elaboration.spelling import head_of, operands
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tree import (
    EULER,
    INFINITY,
    PI,
    TWO,
    ZERO,
    Apply,
    Call,
    Derivative,
    Neg,
    Node,
    Pow,
    Symbol,
    is_moment,
    is_plain,
    rebuild,
)

Tree = TypeVar("Tree", bound=Node)
_INDICES = frozenset("ijklt")
_HAT = re.compile(r"\\hat\{(.*)\}|(.*)\^\{\*\}")


def is_name(node: Node) -> bool:
    """Whether `node = ...` gives the value of one thing, as it does of x, E[X] and dL/dw."""
    match node:
        case Symbol():
            return node not in (PI, EULER, INFINITY)
        case Pow(Symbol() as base, exponent):
            return exponent == TWO and is_name(base)
        case (
            Derivative(body) | Call("log", (Apply() as body,)) | Neg(Apply() | Call("log") as body)
        ):
            return is_name(body)
    return isinstance(node, Apply) or is_moment(node)


def is_index(node: Node) -> bool:
    """Whether a subscript runs over the data, as in `y_i`. The n of `a_n` need not."""
    return is_plain(node) and node.name in _INDICES


def identity(symbol: Symbol) -> Symbol:
    """The same for `y_i` and `y_j`, but not for `\\beta_0` and `\\beta_1`."""
    if is_plain(symbol):
        return symbol

    def blurred(scripts: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(Symbol("i") if is_index(script) else script for script in scripts)

    return Symbol(symbol.name, blurred(symbol.sub), blurred(symbol.sup))


def unknowns(*nodes: Node) -> set[Symbol]:
    """The free symbols and functions that an outside fact could be about."""
    names = (head_of(name) for node in nodes for name in operands(node))
    return {identity(name) for name in names if name != Symbol("T")}


def letters_in(node: Node) -> set[str]:
    """The same for λ, its estimate and λ_ML."""
    return {letter_of(name.name) for name in unknowns(node)}


def is_zero(node: Node) -> bool:
    return node == ZERO or (isinstance(node, Symbol) and node.name == r"\mathbf{0}")


def without_hats(node: Tree) -> Tree:
    """Solving for θ, an author puts a hat or a star on it at some row or other."""
    if isinstance(node, Symbol) and (found := _HAT.fullmatch(node.name)):
        return cast(Tree, Symbol(found[1] or found[2], node.sub, node.sup))
    return cast(Tree, rebuild(node, without_hats))

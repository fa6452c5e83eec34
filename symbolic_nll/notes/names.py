"""Which expressions are names, and which unknowns an expression speaks of."""

import re
from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar, cast

from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tree import (
    EULER,
    INFINITY,
    PI,
    TWO,
    ZERO,
    Apply,
    Bind,
    Call,
    Derivative,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    children,
    is_moment,
    parts,
    rebuild,
    walk,
)

Tree = TypeVar("Tree", bound=Node)

_INDICES = frozenset("ijklt")
_HAT = re.compile(r"\\hat\{(.*)\}|(.*)\^\{\*\}")


def is_name(node: Node) -> bool:
    """Whether `node = ...` may simply say what it stands for, as E[X] or dL/dw may."""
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
    return isinstance(node, Symbol) and node.name in _INDICES and not children(node)


def is_probability(node: Apply) -> bool:
    """p(x) and p(y) are different functions: their arguments say which is meant."""
    return letter_of(node.function.name) in ("p", "P", "q", "Pr")


def identity(symbol: Symbol) -> Symbol:
    """The same for `y_i` and `y_j`, but not for `\\beta_0` and `\\beta_1`."""

    def blurred(scripts: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(Symbol("i") if is_index(script) else script for script in scripts)

    return Symbol(symbol.name, blurred(symbol.sub), blurred(symbol.sup))


def unknowns(node: Node, bound: frozenset[Node] = frozenset()) -> set[Node]:
    """The free symbols, the functions and the moments that an outside fact could be about."""
    match node:
        case Symbol():
            return set() if node in bound or not is_name(node) else {identity(node)}
        case Bind(kind, variable, domain, body):
            inner = (
                bound
                if kind in ("at", "int") and not domain
                else bound | {*parts(variable, "tuple")}
            )
            return unknowns(body, inner).union(*(unknowns(limit, inner) for limit in domain))
        case Apply(head, args):
            function = Apply(identity(head), (), signature(node))
            values = (arg.right if isinstance(arg, Relation) else arg for arg in args)
            return {function}.union(*(unknowns(value, bound) for value in values))
        case Pow(base, Symbol("T")):
            return unknowns(base, bound)
        case Derivative(body) if is_name(body):
            return {node}
        case Call() if is_moment(node):
            return {node}
    return set().union(*(unknowns(child, bound) for child in children(node)))


def averaged_too(trees: Iterable[Node]) -> set[Node]:
    """The unknowns, with those inside a moment in place of the moment."""
    found = set().union(*map(unknowns, trees))
    moments = set(filter(is_moment, found))
    return found - moments | (averaged_too(children(m)[0] for m in moments) if moments else set())


def signature(node: Apply) -> str:
    """What tells this function from others of its letter: `x|z` for p(x|z), and `,` for f(x, y)."""
    subjects = (arg.left if isinstance(arg, Relation) else arg for arg in node.args)
    named = is_probability(node)
    letters = (
        letter_of(s.name).lower() if named and isinstance(s, Symbol) else "" for s in subjects
    )
    return "".join(
        letter + mark for letter, mark in zip_longest(letters, node.separators, fillvalue="")
    )


def symbols(*nodes: Node) -> set[str]:
    return {node.name for node in walk(*nodes) if isinstance(node, Symbol)}


def is_constant(node: Node) -> bool:
    return isinstance(node, Number) or not unknowns(node)


def is_collection(node: Node) -> bool:
    return any(
        isinstance(n, Call) and n.name in ("set", "tuple", "integers")
        for n in (node, *children(node)[:1])
    )


def factors(node: Node) -> list[Node]:
    match node:
        case Mul(members) | Call("dot", members):
            return [part for member in members for part in factors(member)]
    return [node]


def is_zero(node: Node) -> bool:
    return node == ZERO or (isinstance(node, Symbol) and node.name == r"\mathbf{0}")


def without_hats(node: Tree) -> Tree:
    """Solving for θ, an author puts a hat or a star on it at some row or other."""
    if isinstance(node, Symbol) and (found := _HAT.fullmatch(node.name)):
        return cast(Tree, Symbol(found[1] or found[2], node.sub, node.sup))
    return cast(Tree, rebuild(node, without_hats))

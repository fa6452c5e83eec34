"""Where a label is outside the support, and its loss infinite."""

from collections.abc import Iterator

from symbolic_nll.models.algebra.conditions import plainest
from symbolic_nll.models.algebra.logarithm import without_walls
from symbolic_nll.models.algebra.symbols import free_symbols
from symbolic_nll.models.family import Family
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ONE,
    OPPOSITE,
    ZERO,
    Call,
    Node,
    Number,
    Relation,
    call,
    rebuild,
)

_BEYOND = {"<": ">", "<=": ">", ">": "<", ">=": "<"}


def as_comparisons(node: Node) -> Node:
    """With each membership spelled out. A label between two whole numbers is let through."""
    match node:
        case Relation("in", x, Call("set", members)):
            return call("or", *(Relation("=", x, member) for member in members))
        case Relation("in", x, Call("integers", ends)):
            return as_comparisons(Relation("in", x, Call("[]", ends)))
        case Relation("in") if (bounds := tuple(plainest(node))) != (node,):
            return Call("and", bounds) if bounds else Relation("=", node.left, node.left)
    return rebuild(node, as_comparisons)


def outside(family: Family, moving: tuple[Node, ...]) -> Iterator[Node]:
    """The ways to break those conditions on the label that do not move with what is learned.

    An angle has none, the ends of an interval count as inside, and so do soft binary labels.
    """
    if family.support.name == "circle":
        return
    for wall in (*family.support.conditions, *without_walls(family.formula)[1]):
        for part in plainest(wall):
            if part not in moving and (test := _broken(part, family.support.discrete)):
                yield test


def _broken(condition: Node, discrete: bool) -> Node | None:
    match condition:
        case Relation("in", x, Call("set", members)) if set(members) != {ZERO, ONE}:
            return call("and", *(Relation("!=", x, member) for member in members))
        case Relation("in", x, Call("set")):
            return call("or", Relation("<", x, ZERO), Relation(">", x, ONE))
        case Relation("in") if (bounds := as_comparisons(condition)) != condition:
            return _broken(bounds, discrete)
        case Relation(op, Number() as left, right) if op in _BEYOND and free_symbols(right):
            return _broken(Relation(MIRRORED[op], right, left), discrete)
        case Relation(op, left, right) if op in _BEYOND:
            return Relation((OPPOSITE if discrete else _BEYOND)[op], left, right)
        case Call("and" | "or" as word, members):
            tests = [test for member in members if (test := _broken(member, discrete))]
            if len(tests) == len(members):
                return call("or" if word == "and" else "and", *tests) if tests[1:] else tests[0]
    return None

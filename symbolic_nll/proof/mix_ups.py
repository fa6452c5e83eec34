"""The slips of probability and matrices: things that are in the wrong order, or left unsaid."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from symbolic_nll.elaboration.densities import is_density
from symbolic_nll.elaboration.spelling import is_capital, operands
from symbolic_nll.proof.verdict import Hint
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ONE,
    Apply,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    is_moment,
    rebuild,
    walk,
)

MAX_NAMES = 4


def mix_ups(claim: Node) -> Iterator[tuple[Hint, Node]]:
    """Each is undone on the right side, wherever it stands there."""
    if not isinstance(claim, Relation):
        return
    if claim.op in MIRRORED and claim.op[0] in "<>":
        yield (
            Hint("it is proved the other way round", edit="sign"),
            replace(claim, op=MIRRORED[claim.op]),
        )
    nodes = [*dict.fromkeys(walk(claim))]
    if not any(is_density(n) or is_moment(n) or _is_of_matrices(n) for n in nodes):
        return
    right = [*dict.fromkeys(walk(claim.right))]
    changes = [{old: new} for old in right for new in _others(old)]
    values = [
        n for n in dict.fromkeys(operands(claim.right)) if isinstance(n, Symbol) or is_density(n)
    ]
    changes += [{a: b, b: a} for a, b in combinations(values, 2) if type(a) is type(b)]
    for change in changes:
        words = " and ".join(f"{plain(new)} for {plain(old)}" for old, new in change.items())
        hint = Hint(f"with {words} on the right the step is proved", edit="symbol")
        yield hint, replace(claim, right=_changed(claim.right, change))


def independences(claim: Node) -> Iterator[Node]:
    """Of two variables that are averaged, or that are the arguments of a probability."""
    places = (n for n in walk(claim) if is_moment(n) or is_density(n) or _is_information(n))
    names = (name for node in places for arg in node.children for name in operands(arg))
    heads = {node.function for node in walk(claim) if isinstance(node, Apply)}
    variables = [n for n in dict.fromkeys(names) if isinstance(n, Symbol) and n not in heads]
    for a, b in combinations(variables[:MAX_NAMES], 2):
        if is_capital(a.name) == is_capital(b.name):
            others = [name for name in variables if name not in (a, b)]
            yield Relation("perp", a, b)
            yield from (Relation("perp", a, call("given", b, c)) for c in others if not others[1:])


def _is_information(node: Node) -> bool:
    return isinstance(node, Apply) and node.function.name in ("H", "I")


def _is_of_matrices(node: Node) -> bool:
    is_inverse = isinstance(node, Pow) and node.exponent == Neg(ONE)
    return is_inverse or (isinstance(node, Call) and node.name in ("transpose", "trace", "det"))


def _others(node: Node) -> Iterator[Node]:
    match node:
        case Call("transpose", (inner,)) | Pow(inner, Neg(operand=Number(1))):
            yield inner
        case Symbol(name) if is_capital(name):
            yield from (Pow(node, Neg(ONE)), call("transpose", node))
        case Apply(_, (a, b), "|" | "‖"):
            yield replace(node, args=(b, a))
        case Div(a, b) if is_density(a) or is_density(b):
            yield Div(b, a)
        case Mul(factors) if (
            sum(any(is_capital(n.name) for n in walk(f) if isinstance(n, Symbol)) for f in factors)
            > 1
        ):
            yield Mul(factors[::-1])


def _changed(node: Node, change: Mapping[Node, Node]) -> Node:
    return change.get(node) or rebuild(node, lambda child: _changed(child, change))

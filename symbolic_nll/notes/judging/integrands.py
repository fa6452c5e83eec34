"""Two integrals that have no closed form can still be told apart.

If c·f = k·g everywhere, with f positive and c ≠ k, then c∫f ≠ k∫g wherever they are defined.
"""

from dataclasses import replace

from symbolic_nll.notes.knowledge.context import Attempt
from symbolic_nll.notes.names import factors
from symbolic_nll.syntax.tree import (
    ZERO,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    children,
    free_names,
    multiply,
    rebuild,
    substitute,
    walk,
)


def integrands(attempt: Attempt) -> Attempt | None:
    """The claim about the integrands, if they are positive and in a constant ratio."""
    left, right = _integral(attempt.tree.left), _integral(attempt.tree.right)
    if not (left and right) or (left.variable, left.domain) != (right.variable, right.domain):
        return None
    x = left.variable
    if not isinstance(x, Symbol) or not _keeps_its_sign(left.body, x, left.domain[:1] == (ZERO,)):
        return None
    other = Symbol(x.name, (Symbol(r"\mathrm{other}"),))
    moved: dict[Node, Node] = {x: other}
    crossed = (Mul((a.body, substitute(b.body, moved))) for a, b in ((left, right), (right, left)))
    proportional = replace(attempt, tree=Relation("=", *crossed))
    if attempt.context.shapes.is_array(x):
        proportional = proportional.supposing([Relation("is", other, Symbol("vector"))])
    return (
        replace(attempt, tree=Relation("=", left.body, right.body))
        if proportional.is_provable
        else None
    )


def at_one_point(attempt: Attempt) -> Attempt | None:
    """The claim with all weight on one point, if both sides average in the same one way.

    A step that only rearranges what it averages must hold there too. Any other need not, so a
    counterexample counts only together with an edit that proves the step.
    """
    left, right = (
        {way for node in walk(side) if (way := _averaging(node))} for side in children(attempt.tree)
    )
    if len(left) != 1 or left != right:
        return None

    def opened(node: Node) -> Node:
        node = rebuild(node, opened)
        if not _averaging(node):
            return node
        return node.body if isinstance(node, Bind) else children(node)[0]

    return replace(attempt, tree=Relation("=", *map(opened, children(attempt.tree))))


def _averaging(node: Node) -> tuple[Node, ...] | str | None:
    match node:
        case Bind("int", variable, domain):
            return variable, *domain
        case Call("E"):
            return "E"
    return None


def _integral(side: Node) -> Bind | None:
    """The side as one integral, with the factors before it moved inside."""
    *outside, last = factors(side)
    if not isinstance(last, Bind) or last.kind != "int":
        return None
    if any(free_names(last.variable) & free_names(factor) for factor in outside):
        return None
    return replace(last, body=multiply([*outside, last.body]))


def _keeps_its_sign(node: Node, x: Symbol, from_zero: bool) -> bool:
    match node:
        case _ if x.name not in free_names(node):
            return True
        case Call("exp" | "sqrt") | Pow(Symbol("e")):
            return True
        case Pow(base, exponent):
            # A power with a real exponent is only defined where its base is positive.
            return bool(free_names(exponent) - set("nmk")) or _keeps_its_sign(base, x, from_zero)
        case Mul() | Call("dot"):
            return all(_keeps_its_sign(factor, x, from_zero) for factor in factors(node))
        case Div(top, bottom):
            return all(_keeps_its_sign(part, x, from_zero) for part in (top, bottom))
        case Neg(operand):
            return _keeps_its_sign(operand, x, from_zero)
    return node == x and from_zero

"""Reasons why a link that has a counterexample may be right all the same. Each is said in words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from symbolic_nll.kernel.verdict import Verdict
from symbolic_nll.notes.knowledge import conventions
from symbolic_nll.notes.knowledge.context import Attempt
from symbolic_nll.notes.names import (
    identity,
    is_constant,
    is_index,
    is_name,
    unknowns,
)
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    OPTIMA,
    ZERO,
    Add,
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
    walk,
)

_ESTIMATES = (r"\hat", r"\bar", r"\tilde")
_RANDOM = {*"UVWXYZ", r"\epsilon", r"\eta"}
_FUNCTION_LETTERS = {*"fghkpqFGKLP", r"\phi", r"\varphi", r"\rho", r"\ell"}


def of_notation(attempt: Attempt) -> Iterator[str]:
    """The formula may not say what it was read to say. Not even a wrong sign outweighs these."""
    tree, free = attempt.tree, unknowns(attempt.tree)
    nodes = list(walk(tree))
    if Symbol("i") in free and any(
        Symbol("i") in children(n) for n in nodes if isinstance(n, Mul | Pow)
    ):
        yield "i may be the imaginary unit, and complex numbers are not checked"
    pairs = [pair for node in nodes if isinstance(node, Mul) for pair in pairwise(node.factors)]
    heads = [name for name, after in pairs if isinstance(after, Add | Neg)]
    for head in heads:
        likely = isinstance(head, Symbol) and head.name in _FUNCTION_LETTERS
        if likely and nodes.count(head) == sum(name == head for name, _ in pairs):
            yield rf"{plain(head)} may be a function or a factor; define it, or write \cdot"
    if any(isinstance(n, Call) and n.name in ("abs", "sign", "max", "min", "sqrt") for n in nodes):
        scalars = sorted((name for name in free if isinstance(name, Symbol)), key=repr)
        yield from _assuming(attempt, ([Relation("<", name, ZERO)] for name in scalars))
    averaged = (n for moment in filter(is_moment, nodes) for n in walk(moment))
    random = list(dict.fromkeys(n for n in averaged if isinstance(n, Symbol) and n.name in _RANDOM))
    if random[1:]:
        independent = Relation("is", Call("tuple", tuple(random)), Symbol("independent"))
        yield from _assuming(attempt, [[independent]])
    noises = (name for name in random if not name.name.isupper())
    yield from _assuming(attempt, ([Relation("=", Call("E", (n,)), ZERO)] for n in noises))


def of_custom(attempt: Attempt, refutation: Verdict) -> Iterator[str]:
    """The author may be keeping to a custom that goes without saying."""
    for other in conventions.other_bases(attempt.tree):
        if replace(attempt, tree=other).is_provable:
            yield "holds if log is not the natural logarithm; write its base"
    if _is_rounded(attempt.tree, refutation):
        yield "holds only up to rounding"
    context = attempt.context
    hidden = conventions.hidden_assumptions(attempt.tree, context.shapes, context.speaks_of_labels)
    yield from _assuming(attempt, hidden)


def _assuming(attempt: Attempt, options: Iterable[list[Relation]]) -> Iterator[str]:
    for facts in options:
        if attempt.supposing(facts).is_provable:
            yield f"holds if {' and '.join(map(plain, facts))}; if that is meant, assume it"


def of_special_names(tree: Relation) -> Iterator[str]:
    """Densities, moments, estimates and the like have more properties than could be tried."""
    summands = (
        n for s in walk(tree) if isinstance(s, Bind) and s.kind == "sum" for n in walk(s.body)
    )
    data = {
        identity(n) for n in summands if isinstance(n, Symbol) and any(map(is_index, children(n)))
    }
    if len(data) > 1 or any(children(family)[1:] for family in data):
        yield "false for arbitrary data; assume what ties the summed values together"
    moved = applications(tree.left) ^ applications(tree.right)
    functions = [node.function for node in moved if not all(map(_is_fixed, node.args))]
    for node in (*sorted(functions, key=repr), *_special(tree)):
        yield f"false for an arbitrary {plain(node)}; define it, or assume what is known of it"


def lost_terms(tree: Relation) -> list[Node]:
    """The terms that vanish, if the right side is the left without them."""
    before, after = (
        Counter(side.terms if isinstance(side, Add) else [side]) for side in children(tree)
    )
    lost = [*(before - after).elements()]
    return lost if after <= before and not all(map(is_constant, lost)) else []


def applications(tree: Node) -> set[Apply]:
    return {node for node in walk(tree) if isinstance(node, Apply)}


def _is_fixed(argument: Node) -> bool:
    return isinstance(argument, Symbol) or is_constant(
        argument.right if isinstance(argument, Relation) else argument
    )


def _special(tree: Node) -> Iterator[Node]:
    for node in walk(tree):
        match node:
            case Symbol(name) if (
                name.startswith(_ESTIMATES) or "^{*}" in name or name == r"\epsilon"
            ):
                yield node
            case Derivative(body) if is_name(body):
                yield node
            case Bind(domain=(Call("set"),)):
                continue
            case Bind(kind, variable) if kind in OPTIMA:
                yield variable
            case Bind(body=body):
                yield from (n.function for n in walk(body) if isinstance(n, Apply))
            case _ if is_moment(node):
                yield node


def _is_rounded(tree: Relation, refutation: Verdict) -> bool:
    example = refutation.counterexample
    places = [n.places for n in walk(tree) if isinstance(n, Number) and n.places]
    if not example or not (places or is_constant(tree)):
        return False
    try:
        left, right = Fraction(example.left), Fraction(example.right)
    except ValueError:
        return bool(places)
    if not places:
        return abs(left - right) <= abs(right) / 50 * (left.denominator > 1) or round(left) == right
    return abs(left - right) <= Fraction(1, 10 ** min(places)) + abs(right) / 20

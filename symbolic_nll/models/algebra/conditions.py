"""Conditions in their plainest form, and whether they follow from others."""

from collections.abc import Iterable, Iterator, Sequence

from symbolic_nll.models.algebra.shapes import shapes_of
from symbolic_nll.models.algebra.symbols import mentions
from symbolic_nll.models.algebra.terms import Term, sign, terms, total
from symbolic_nll.proof.judgement import decide
from symbolic_nll.proof.queries import holds
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    INFINITY,
    INTERVALS,
    MIRRORED,
    ONE,
    Call,
    Div,
    Neg,
    Node,
    Relation,
    Symbol,
    call,
    substitute,
)

_WORDS = {
    "real": r"x \in \mathbb{R}",
    "positive": "x > 0",
    "negative": "x < 0",
    "nonnegative": "x >= 0",
    "nonzero": "x != 0",
    "binary": r"x \in \{0, 1\}",
    "integer": r"x \in \mathbb{Z}",
    "natural": r"x \in \mathbb{N}",
    "nonnegative integer": r"x \in \mathbb{N}",
    "positive integer": r"x \in \mathbb{N}^+",
}


def is_endless(end: Node) -> bool:
    return end in (INFINITY, Neg(INFINITY))


def plainest(condition: Node) -> Iterator[Node]:
    """Chains, intervals and words as single comparisons and memberships."""
    match condition:
        case Call("and", members):
            yield from (part for member in members for part in plainest(member))
        case Relation("is", left, Symbol(word)) if word in _WORDS:
            yield substitute(formula(_WORDS[word]), {Symbol("x"): left})
        case Relation("in", left, Call(ends, (low, high))) if ends in INTERVALS:
            yield from plainest(Relation("<=" if ends[0] == "[" else "<", low, left))
            yield from plainest(Relation("<=" if ends[1] == "]" else "<", left, high))
        case Relation(_, left, right) if is_endless(left) or is_endless(right):
            pass
        case _:
            yield condition


def follows(condition: Node, known: Sequence[Node]) -> bool:
    """Whether the kernel proves it. Only of a number can it be shown to be whole."""
    match condition:
        case Call("and" | "or" as word, members):
            return (all if word == "and" else any)(follows(member, known) for member in members)
        case Relation("in", left, Call("set", members)):
            return any(holds(Relation("=", left, member), known) for member in members)
        case Relation("in", left, Call("integers", ends)):
            bounds = plainest(Relation("in", left, Call("[]", ends)))
            return follows(call("and", Relation("=", call("floor", left), left), *bounds), known)
        case Relation("in", _, Call("reals", ())):
            return True
        case Relation(op) if op in COMPARISONS:
            return holds(condition, known)
    return False


def unmet(conditions: Iterable[Node], known: Sequence[Node]) -> list[Node]:
    """Those that are shown to fail somewhere."""
    return [condition for condition in conditions if decide(condition, known).counterexample]


def solved(relation: Relation, symbol: Symbol, known: Sequence[Node]) -> Iterator[tuple[str, Node]]:
    """An inequality as bounds on the symbol, where that only takes moving terms and factors."""
    op, left, right = relation.op, relation.left, relation.right
    if op in MIRRORED and mentions(right, symbol):
        op, left, right = MIRRORED[op], right, left
    if op not in MIRRORED or mentions(right, symbol):
        return
    if left == symbol:
        yield op, right
        return
    inner = [term for term in terms(left) if mentions(term.node, symbol)]
    moved = [-term for term in terms(left) if term not in inner]
    core = inner[0].part(lambda factor: mentions(factor, symbol))
    factor = inner[0] / core
    direction = sign(factor.node, known)
    if inner[1:] or not direction:
        return
    op = op if direction > 0 else MIRRORED[op]
    right = total(term / factor for term in moved + terms(right))
    match core.node:
        case Call("abs", (size,)) if "<" in op:
            yield from solved(Relation(op, size, right), symbol, known)
            yield from solved(Relation(MIRRORED[op], size, Neg(right)), symbol, known)
        case Div(top, size) if top == ONE and sign(size, known) == sign(right, known) == 1:
            inverse = (Term.of(right) ** -1).node
            yield from solved(Relation(MIRRORED[op], size, inverse), symbol, known)
        case rest if rest != left:
            yield from solved(Relation(op, rest, right), symbol, known)


def conjunction(conditions: Sequence[Node]) -> Node:
    return conditions[0] if len(conditions) == 1 else call("and", *conditions)


def asked_for(conditions: Sequence[Node]) -> str:
    """Missing conditions, and the options that would supply them."""
    from symbolic_nll.syntax.bridge import to_sympy

    typed = (latex(c) if shapes_of(c, ()) else to_sympy(c) for c in conditions)
    options = " ".join(f'--assume "{text}"' for text in typed)
    return f"{' and '.join(map(plain, conditions))}; add {options}"

"""Computed formulas and conditions in a form that is fit to print."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.conditions import follows, solved
from symbolic_nll.models.algebra.symbols import free_symbols
from symbolic_nll.models.algebra.terms import Term, negated, product, sign, terms, total
from symbolic_nll.syntax.bridge import from_sympy, sympy_name, to_sympy
from symbolic_nll.syntax.tree import Add, Call, Div, Mul, Neg, Node, Pow, Relation, rebuild, walk

MAX_OPERATIONS = 400  # factoring anything larger may take long


def signed(node: Node, known: Sequence[Node]) -> Any:
    """The SymPy expression, over symbols that know their signs."""
    words = {1: "positive", -1: "negative", 0: "real"}
    symbols = {
        symbol: sympy.Symbol(sympy_name(symbol), **{words[sign(symbol, known)]: True})
        for symbol in free_symbols(node)
    }
    return to_sympy(node, symbols)


def tidied(value: Node, known: Sequence[Node]) -> Node:
    """The shortest of a few forms. SymPy's `simplify` is too slow to be among them."""
    with suppress(Error):
        start = signed(oriented(value, known), known)
        if sympy.count_ops(start) <= MAX_OPERATIONS:
            reduced = sympy.gammasimp(start) if start.has(sympy.gamma) else start
            flat = sympy.expand(reduced, power_exp=False, log=False)
            lowered = sympy.factor(sympy.expand_func(start))  # Γ(x + 1) as x Γ(x), to cancel
            forms = dict.fromkeys(
                [sympy.factor(reduced), reduced, sympy.factor_terms(flat), flat, lowered]
            )
            trees = (oriented(from_sympy(sympy.powsimp(form)), known) for form in forms)
            # A form may have poles that the value has not, such as Γ(-1/a) at a = 1.
            equal = (
                t for t in sorted(trees, key=_clutter) if follows(Relation("=", value, t), known)
            )
            return next(equal, value)
    return value


def _clutter(tree: Node) -> int:
    """A sign costs a reader nothing, and a fraction more than a product."""
    return sum({Neg: 0, Div: 4}.get(type(node), 1) for node in walk(tree))


def oriented(node: Node, known: Sequence[Node]) -> Node:
    """With each bracket positive where its sign is known: p (1 - p), not -p (p - 1)."""
    match node := rebuild(node, lambda child: oriented(child, known)):
        case Call("abs", (inner,)) if direction := sign(inner, known):
            return inner if direction > 0 else negated(inner)
        case Add():
            return total(terms(node))
        case Mul() | Div() | Neg() | Pow():
            term = Term.of(node)
            factors = (
                Term(Fraction(-1), ((negated(base), 1),)) ** power
                if isinstance(base, Add) and len(base.terms) == 2 and sign(base, known) < 0
                else Term(powers=((base, power),))
                for base, power in term.powers
            )
            return product([Term(term.coefficient), *factors]).node
    return node


def tidied_conditions(conditions: Sequence[Node], known: Sequence[Node]) -> tuple[Node, ...]:
    """Each solved for its symbol, and none that follows from the others: just ν > 2."""
    kept = list(dict.fromkeys(_as_bound(condition, known) for condition in conditions))
    for condition in reversed(kept.copy()):
        others = [other for other in kept if other != condition]
        kept = others if follows(condition, [*known, *others]) else kept
    return tuple(kept)


def _as_bound(condition: Node, known: Sequence[Node]) -> Node:
    if isinstance(condition, Relation):
        for symbol in free_symbols(condition):
            if len(bounds := list(solved(condition, symbol, known))) == 1:
                return Relation(bounds[0][0], symbol, tidied(bounds[0][1], known))
    return condition

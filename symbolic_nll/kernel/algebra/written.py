"""Normal forms back to written trees, for substitution and for showing."""

from fractions import Fraction
from typing import Any

from symbolic_nll.kernel.algebra.masks import RELATION_OF
from symbolic_nll.kernel.algebra.polynomial import Atom, Exponent, Monomial, Poly
from symbolic_nll.syntax.tree import (
    ONE,
    PI,
    ZERO,
    Apply,
    Bind,
    Call,
    Div,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    add,
    call,
    multiply,
    number,
)


def rational(value: Any) -> Node:
    return number(value if isinstance(value, int) else Fraction(int(value.p), int(value.q)))


def written(value: Any) -> Node:
    """The tree of a polynomial, or of anything else that an atom holds."""
    if not isinstance(value, Poly):
        tree: Node = value if isinstance(value, Node) else value.written()
        return tree
    terms = (_term(m, c) for m, c in sorted(value.terms.items(), key=lambda term: term[1] < 0))
    return add(terms)


def _term(m: Monomial, c: Any) -> Node:
    top, bottom = [rational(int(abs(c.p)))], [rational(int(c.q))]
    exponents: dict[Node | None, list[Node]] = {}
    for atom, power in m:
        if atom.kind == "exp":
            base, exponent = _as_power(atom.args[0] * power)
            exponents.setdefault(base, []).append(exponent)
        else:
            (top if power > 0 else bottom).append(_raised(atom_tree(atom), abs(power)))
    top += [Pow(base, add(e)) if base else call("exp", add(e)) for base, e in exponents.items()]
    node = multiply(top) if multiply(bottom) == ONE else Div(multiply(top), multiply(bottom))
    return Neg(node) if c < 0 else node


def _as_power(exponent: Poly) -> tuple[Node | None, Node]:
    """exp(a log|f|) is written |f|**a, which stays defined where f is zero."""
    ((m, c),) = exponent.terms.items()
    logs = [pair for pair in m if pair[0].kind == "log"]
    if len(logs) != 1 or logs[0][1] != 1:
        return None, written(exponent)
    rest = Poly({tuple(pair for pair in m if pair != logs[0]): c})
    return _size(logs[0][0].args[0]), written(rest)


def _size(f: Poly) -> Node:
    return written(f) if f.number else call("abs", written(f))


def _raised(base: Node, power: Exponent) -> Node:
    return base if power == 1 else Pow(base, rational(power))


def atom_tree(atom: Atom) -> Node:
    if atom.tree is None:
        atom.tree = _tree(atom.kind, atom.args)
    return atom.tree


def _tree(kind: str, args: tuple[Any, ...]) -> Node:
    match kind, args:
        case "pi", ():
            return PI
        case "symbol", (name, below, *indices):
            trees = (*map(written, indices),)
            return Symbol(name, trees[:below], trees[below:])
        case "apply", (Apply(head, written_args, separators, derivatives), *values):
            trees = (*map(written, values),)
            below, scripts = len(head.sub), len(trees) - len(written_args)
            function = Symbol(head.name, trees[:below], trees[below:scripts])
            return Apply(function, trees[scripts:], separators, derivatives)
        case "base", (f,):
            return written(f)
        case "log", (f,):
            return call("log", _size(f))
        case "holds", (f, mask):
            return call("indicator", Relation(RELATION_OF[mask], written(f), ZERO))
        case "parity", (m,):
            return Pow(Neg(ONE), written(m))
        case "turn", (base, exponent):
            sign = call("cases", Neg(ONE), Relation("<", written(base), ZERO), ONE)
            return Pow(sign, written(exponent))
        case _, (body, *domain, str(index)):
            return Bind(kind, Symbol(index), (*map(written, domain),), written(body))
    return Call(kind, (*map(written, args),))

"""Normal forms back to terms, for substitution and for showing."""

from typing import Any

from symbolic_nll.kernel.algebra.masks import RELATION_OF
from symbolic_nll.kernel.algebra.polynomial import Atom, Exponent, Monomial, Poly
from symbolic_nll.terms.term import (
    ONE,
    ZERO,
    Bind,
    Call,
    Div,
    Member,
    Neg,
    Number,
    Pow,
    Relation,
    Term,
    Variable,
    add,
    call,
    multiply,
)


def written(value: Any) -> Term:
    """The term of a polynomial, or of anything else that an atom holds."""
    if not isinstance(value, Poly):
        term: Term = value if isinstance(value, Term) else value.written()
        return term
    if (atom := value.atom) is not None and atom.kind != "exp":
        return term_of(atom)
    return add(_term(m, c) for m, c in sorted(value.terms.items(), key=lambda term: term[1] < 0))


def _term(m: Monomial, c: Any) -> Term:
    top: list[Term] = [Number(abs(c.p))]
    bottom: list[Term] = [Number(c.q)]
    exponents: dict[Term | None, list[Term]] = {}
    for atom, power in m:
        if atom.kind == "exp":
            base, exponent = _as_power(atom.args[0] * power)
            exponents.setdefault(base, []).append(exponent)
        else:
            (top if power > 0 else bottom).append(_raised(term_of(atom), abs(power)))
    top += [Pow(base, add(e)) if base else call("exp", add(e)) for base, e in exponents.items()]
    below = multiply(bottom)
    term = multiply(top) if below is ONE else Div(multiply(top), below)
    return Neg(term) if c < 0 else term


def _as_power(exponent: Poly) -> tuple[Term | None, Term]:
    """exp(a log|f|) is written |f|**a, which stays defined where f is zero."""
    ((m, c),) = exponent.terms.items()
    logs = [pair for pair in m if pair[0].kind == "log"]
    if len(logs) != 1 or logs[0][1] != 1:
        return None, written(exponent)
    rest = Poly({tuple(pair for pair in m if pair != logs[0]): c})
    return _size(logs[0][0].args[0]), written(rest)


def _size(f: Poly) -> Term:
    return written(f) if f.number else call("abs", written(f))


def _raised(base: Term, power: Exponent) -> Term:
    return base if power == 1 else Pow(base, Number(power))


def term_of(atom: Atom) -> Term:
    if atom.term is None:
        atom.term = _of_kind(atom.kind, atom.args)
    return atom.term


def _of_kind(kind: str, args: tuple[Any, ...]) -> Term:
    match kind, args:
        case (("symbol" | "apply"), (Variable() as variable, orders, *slots)):
            return Member(variable, (*map(written, slots),), orders) if slots else variable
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
        case "operator", (form, rows, columns, probe):
            return call(
                kind, Bind("gradient", probe, (), written(form)), *map(written, (rows, columns))
            )
        case _, (body, *domain, Variable() as index):
            return Bind(kind, index, (*map(written, domain),), written(body))
    return Call(kind, (*map(written, args),))

"""Quadratics in a vector: their least values, Gaussian integrals, and Gaussian moments."""

from typing import NamedTuple

from flint import fmpq

from symbolic_nll.kernel.algebra.masks import POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser, is_bound
from symbolic_nll.kernel.algebra.polynomial import ONE as UNIT
from symbolic_nll.kernel.algebra.polynomial import ZERO, Atom, Monomial, Poly, monomial, total
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.rules import definiteness, matrices, words
from symbolic_nll.kernel.rules.binders import at, existing, opaque
from symbolic_nll.kernel.rules.words import Matrix
from symbolic_nll.terms import derivatives, gaussians, primitives
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.term import (
    ANY,
    ARRAY,
    INTEGER,
    ONE,
    Add,
    Bind,
    Call,
    Mul,
    Neg,
    Term,
    Variable,
    call,
    replaced,
    shape_of,
    substitute,
    walk,
)
from symbolic_nll.terms.work import Undecidable

MAX_DEGREE = 8


class Quadratic(NamedTuple):
    """constant + slope'x + x' curvature x/2."""

    constant: Term
    slope: Term
    curvature: Matrix

    def turning_point(self) -> Term:
        return Neg(call("matmul", call("inverse", self.curvature.written()), self.slope))

    def turning_value(self) -> Term:
        change = call("trace", call("matmul", call("transpose", self.slope), self.turning_point()))
        return primitives.at("x + y/2", self.constant, change)


def degree(poly: Poly, name: Variable) -> int:
    """In the entries of an array; above MAX_DEGREE if it is no polynomial in them."""

    def of_atom(atom: Atom) -> int:
        if name not in atom.free:
            return 0
        if atom.kind in ("trace", "entry"):
            return sum(of_atom(x.atom) for x in atom.args[0].terms[0][0])
        if atom.kind == "sum":
            return degree(atom.args[0], name)
        return 1 if atom.kind == "array" and atom.args[0].atom.args[0] is name else MAX_DEGREE + 1

    def of_power(atom: Atom, power: object) -> int:
        return of_atom(atom) * (power if isinstance(power, int) and power > 0 else MAX_DEGREE + 1)

    return max((sum(of_power(*pair) for pair in m) for m in poly.terms), default=0)


def gradient(nf: Normaliser, poly: Poly, x: Term) -> Matrix:
    return matrices.quietly(nf, call("operator", derivatives.of(written(poly), x), *shape_of(x)))


def quadratic(nf: Normaliser, poly: Poly, x: Term) -> Quadratic | None:
    """x is a named vector, or a matrix that only ever multiplies from the right."""
    name = x.children[0]
    if not isinstance(name, Variable) or degree(poly, name) > 2:
        return None
    slope, origin = (
        gradient(nf, poly, x),
        {name: Matrix((), *map(nf.quietly, shape_of(x))).written()},
    )
    if shape_of(x)[1] is ONE:
        curvature = matrices.quietly(nf, derivatives.jacobian(slope.written(), x))
    else:
        moving = [
            (word, c) for word, c in slope.terms if name in Matrix(((word, c),), UNIT, UNIT).free
        ]
        if not all(word and word[-1].written() is x for word, _ in moving):
            return None
        curvature = words.combine(((word[:-1], c) for word, c in moving), slope.rows, slope.rows)
    if name in curvature.free:
        return None
    at_origin = matrices.quietly(nf, substitute(slope.written(), origin))
    return Quadratic(substitute(written(poly), origin), at_origin.written(), curvature)


def least(nf: Normaliser, poly: Poly) -> Poly | None:
    """Its least value over one of its vectors, in which it is a convex quadratic."""
    for atom in dict.fromkeys(poly.deep_atoms()):
        if atom.kind == "array" and not is_bound(atom.poly):
            found = quadratic(nf, poly, term_of(atom))
            if found and definiteness.signs(nf, found.curvature) == POSITIVE:
                return nf.quietly(found.turning_value())
    return None


def density(law: Bind, value: Term) -> Term:
    mean, variance = law.domain
    return gaussians.density(call("array", value, *shape_of(mean)), mean, variance)


def value(nf: Normaliser, term: Bind) -> Poly:
    """The mean under a Gaussian, or the integral over all vectors."""
    law = tuple(matrices.value(nf, each) for each in term.domain)
    arrays = (t for t in walk(term.body) if isinstance(t, Call) and t.name == "array")
    sizes = shape_of(
        next((t for t in arrays if t.args[0] is term.variable), (*term.domain, None)[0])
        or _unsized()
    )
    with nf.ranging(None, None, ARRAY, law) as variable:
        body = at(nf, term, variable.poly)
    name = variable.args[0]
    x = call("array", name, *(written(nf.value(size)) for size in sizes))
    pieces = []
    with nf.reserving(variable):
        for m, c in body.by(name).items():
            closed = _of_monomial(nf, m, x, [each.written() for each in law])
            pieces.append(
                c
                * (opaque(nf, term.kind, monomial(m), variable, *law) if closed is None else closed)
            )
    return existing(nf, term, total(pieces))


def _unsized() -> Term:
    raise Undecidable("an integrand does not show the size of its variable")


def _of_monomial(nf: Normaliser, m: Monomial, x: Term, law: list[Term]) -> Poly | None:
    name = x.children[0]
    assert isinstance(name, Variable)
    factor = monomial(tuple(pair for pair in m if pair[0].kind != "exp"))
    exponent = total(atom.args[0] * power for atom, power in m if atom.kind == "exp")
    if degree(factor, name) > MAX_DEGREE or shape_of(x)[1] is not ONE:
        return None
    if law and not exponent:
        return _moment(nf, factor, x, *law)
    if (found := quadratic(nf, -exponent, x)) is None:
        return None
    if law and found.curvature.terms:
        weighted = nf.quietly(Mul((written(monomial(m)), gaussians.density(x, *law))))
        parts = [(c, _of_monomial(nf, each, x, [])) for each, c in weighted.by(name).items()]
        return (
            None if any(v is None for _, v in parts) else total(c * (v or ZERO) for c, v in parts)
        )
    if law:  # a linear exponent only moves the mean
        shift = Neg(call("matmul", law[1], found.slope))
        midway = Add((law[0], call("scaled", primitives.at("1/2"), shift)))
        height = nf.quietly(call("exp", substitute(written(exponent), {name: midway})))
        return height * _moment(nf, factor, x, Add((law[0], shift)), law[1])
    precision = found.curvature.written()
    if definiteness.signs(nf, found.curvature) != POSITIVE:
        if not found.curvature.terms or is_bound(found.curvature):  # type: ignore[arg-type]
            return None
        with nf.under(Mode.CHECK, {}):
            matrices.require(nf, call("positive definite", precision))
    parts_of_mass = found.turning_value(), shape_of(x)[0], call("det", precision)
    mass = nf.quietly(primitives.at("exp(-q)*(2*pi)**(n/2)/sqrt(d)", *parts_of_mass, letters="qnd"))
    return mass * _moment(nf, factor, x, found.turning_point(), call("inverse", precision))


def _moment(nf: Normaliser, f: Poly, x: Term, mean: Term, variance: Term) -> Poly:
    """Isserlis' theorem: f + Δf/2 + Δ²f/(2² 2!) + ... at the mean, where Δ = tr(variance ∇²)."""
    (name, size, _), terms = x.children, list[Poly]()
    assert isinstance(name, Variable)
    k = own("k", INTEGER).twin(f.free | variance.free)
    unit = call("unit", k, size)
    while f:
        terms.append(f)
        once = derivatives.along(written(f), x, unit)
        twice = derivatives.along(once, x, call("matmul", variance, unit))
        f = nf.quietly(Bind("sum", k, (ONE, size), twice)) * fmpq(1, 2 * len(terms))
    return nf.quietly(substitute(written(total(terms)), {name: mean}))


def stand_in(nf: Normaliser, body: Poly, variable: Atom) -> tuple[Bind, set[Atom]] | None:
    """Up to the second degree, a vector may be taken for a Gaussian with its own moments."""
    arrays = (a for a in body.deep_atoms() if a.kind == "array" and a.args[0].atom == variable)
    if (atom := next(arrays, None)) is None or atom.args[2] != UNIT:
        return None
    name, member = own("x", ARRAY), term_of(variable)
    if degree(nf.quietly(replaced(written(body), member, name)), name) > 2:
        return None
    x = replaced(term_of(atom), member.children[-1], ANY)
    return Bind("normal", name, (call("mean", x), call("covariance", x)), ONE), set()

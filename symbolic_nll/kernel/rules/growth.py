"""A monomial as a function of one variable, and its limits."""

from dataclasses import dataclass, field

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONZERO, POSITIVE
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    constant,
    monomial,
    product,
    total,
)
from symbolic_nll.kernel.algebra.ring import has_denominator
from symbolic_nll.kernel.rules import elementary
from symbolic_nll.terms.work import Undefined

_AT_INFINITY = {"erf": "1", "atan": "pi/2"}


@dataclass
class Shape:
    """sign * exp(exponent) * each f**power * each log|f|**count * others.

    An f whose sign is known is turned to be positive; any other has a whole power.
    """

    sign: int = 1
    exponent: Poly = ZERO
    powers: dict[Poly, Poly] = field(default_factory=dict)
    logs: dict[Poly, int] = field(default_factory=dict)
    others: Monomial = ()


def shape_of(nf: Normaliser, m: Monomial, x: Atom) -> Shape:
    shape, name = Shape(), x.args[0]

    def include(f: Poly, power: Poly, *, size: bool) -> bool:
        side = elementary.orientation(nf, f)
        if size and not side:
            return False
        if side < 0 and not size and (power.whole or 0) % 2:
            shape.sign = -shape.sign
        f = f * (side or 1)
        if combined := shape.powers.pop(f, ZERO) + power:
            shape.powers[f] = combined
        return True

    for atom, power in m:
        if atom == x or atom.kind == "base":
            include(x.poly if atom == x else atom.args[0], constant(power), size=False)
        elif atom.kind == "exp":
            ((inner, coefficient),) = (atom.args[0] * power).by(name).items()
            log = monomial(inner).atom
            if not (log and log.kind == "log" and include(log.args[0], coefficient, size=True)):
                shape.exponent += atom.args[0] * power
        elif atom.kind == "log" and isinstance(power, int) and power > 0:
            f = atom.args[0]
            shape.logs[f * (elementary.orientation(nf, f) or 1)] = power
        else:
            shape.others += ((atom, power),)
    if has_denominator(shape.exponent):
        shape.exponent = total(
            nf.cancel(c) * monomial(k) for k, c in shape.exponent.by(name).items()
        )
    return shape


def may_jump(nf: Normaliser, poly: Poly, x: Atom) -> bool:
    """Whether a**x may be 0**x, to which no rule for exp(x log a) applies."""
    logs = (a for a in poly.deep_atoms() if a.kind == "log" and x.args[0] not in a.free)
    return not all(nf.facts.has(log.args[0], NONZERO) for log in logs)


def limit(nf: Normaliser, poly: Poly, x: Atom, point: Poly | None, side: int) -> Poly | None:
    """The finite limit at `point` (None for infinity) from below (side 1) or above (-1)."""
    name = x.args[0]
    if may_jump(nf, poly, x):
        return None
    if point is not None and _continuous(nf, poly, x, point):
        return nf.put(poly, name, point)
    with nf.reserving(x), nf.ranging(ZERO, None) as t:
        path = t.poly * side if point is None else point - t.poly**-1 * side
        return _at_infinity(nf, nf.put(poly, name, path), t)


def _continuous(nf: Normaliser, poly: Poly, x: Atom, point: Poly) -> bool:
    """Whether nothing jumps, and no logarithm or denominator is zero, at the point."""
    name = x.args[0]
    inner = [arg for a in poly.deep_atoms() for arg in a.args if isinstance(arg, Poly)]
    poles = [
        a.poly
        for each in (poly, *inner)
        for m in each.terms
        for a, k in m
        if k < 0 and a.kind != "exp"
    ]
    for atom in poly.deep_atoms():
        if name in atom.free and atom != x:
            if atom.kind in ("apply", "floor", "turn", "parity", "lim", "int", "sum", "E"):
                return False
            poles += [atom.args[0]] if atom.kind in ("log", "holds") else []
    try:
        return all(nf.facts.has(nf.put(f, name, point), NONZERO) for f in poles if name in f.free)
    except Undefined:
        return False


def _at_infinity(nf: Normaliser, poly: Poly, t: Atom) -> Poly | None:
    pieces = []
    for m, c in poly.by(t.args[0]).items():
        if (piece := _monomial_at_infinity(nf, m, t)) is None:
            return None
        pieces.append(c * piece)
    return total(pieces)


def _leading(nf: Normaliser, f: Poly, t: Atom) -> Poly | None:
    """The term of f that outgrows the others, if one is known to."""
    terms = [c * monomial(m) for m, c in f.by(t.args[0]).items()]
    for term in terms:
        if nf.facts.has(term, NONZERO) and all(
            _at_infinity(nf, other * nf.invert(term), t) == ZERO
            for other in terms
            if other is not term
        ):
            return term
    return None


def _monomial_at_infinity(nf: Normaliser, m: Monomial, t: Atom) -> Poly | None:
    shape = shape_of(nf, m, t)
    factor, bounded = constant(shape.sign), False
    for atom, power in shape.others:
        lead = _leading(nf, atom.args[0], t) if atom.kind in _AT_INFINITY else None
        if (
            lead
            and _at_infinity(nf, nf.invert(lead), t) == ZERO
            and (side := elementary.orientation(nf, lead))
        ):
            factor *= elementary.power(
                nf, nf.formula(_AT_INFINITY[atom.kind]) * side, constant(power)
            )
        elif atom.kind in ("sin", "cos", "erf", "atan") and power > 0:
            bounded = True
        else:
            return None
    # Each sum gives way to its leading term, leaving t**degree * exp(exponent) * logarithms.
    degree, exponent = shape.powers.pop(t.poly, ZERO), shape.exponent
    if shape.powers:
        leads = [(_leading(nf, f, t), power) for f, power in shape.powers.items()]
        if shape.logs or not all(lead for lead, _ in leads):
            return None
        simpler = product(elementary.power(nf, lead or ONE, power) for lead, power in leads)
        simpler *= nf.formula("t**a*exp(b)", t=t.poly, a=degree, b=exponent)
        value = _at_infinity(nf, simpler, t)
        return None if value is None or (bounded and value) else value * factor
    if any(f.coefficients(t, deep=True) is None for f in shape.logs):
        return None
    if exponent and (finite := _at_infinity(nf, exponent, t)) is None:
        lead = _leading(nf, exponent, t) if len(exponent.by(t.args[0])) > 1 else exponent
        outgrows = (
            lead and _at_infinity(nf, nf.formula("log(t)", t=t.poly) * nf.invert(lead), t) == ZERO
        )
        if not (lead and outgrows):
            return None
        ((growing, c),) = lead.by(t.args[0]).items()
        decays = nf.facts.has(monomial(growing), POSITIVE) and nf.granted(c, NEGATIVE)
        return ZERO if decays else None
    if exponent:
        factor *= elementary.exp(nf, finite or ZERO)
    if not degree and not shape.logs and not bounded:
        return factor
    return ZERO if degree and nf.facts.has(degree, NEGATIVE) else None

"""The table of integrals. Each entry is used only under its conditions of convergence."""

from collections.abc import Iterable

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONZERO, POSITIVE
from symbolic_nll.kernel.algebra.normal import End, Normaliser, lettered
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    constant,
    monomial,
)
from symbolic_nll.kernel.rules import growth
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.primitives import own, table

MAX_POWER = 12
# Over x > 0, or up to the root of c + d x.
GAMMA = "gamma(p + 1)/b**(p + 1)"  # x**p exp(-b x)
BETA = "c**s*(-c/d)**(p + 1)*beta(p + 1, s + 1)"  # x**p (c + d x)**s, d < 0
BETA_PRIME = "c**s*(c/d)**(p + 1)*beta(p + 1, -s - p - 1)"  # x**p (c + d x)**s, d > 0
BESSEL = "2*(c/b)**((p + 1)/2)*besselk(p + 1, 2*sqrt(b*c))"  # x**p exp(-b x - c/x)


def look_up(nf: Normaliser, m: Monomial, x: Atom, low: End, high: End) -> Poly | None:
    if growth.may_jump(nf, monomial(m), x):
        return None
    shape = growth.shape_of(nf, m, x)
    if -x.poly in shape.powers:
        whole = shape.powers.pop(-x.poly).whole
        if whole is None or whole < 0:
            return None
        shape.sign *= (-1) ** whole
        shape.powers[x.poly] = constant(whole)
    p = shape.powers.pop(x.poly, ZERO)
    if (primitive := _antiderivative(nf, shape, p, x, low, high)) is not None:
        ends = growth.limit(nf, primitive, x, high, 1), growth.limit(nf, primitive, x, low, -1)
        if ends[0] is not None and ends[1] is not None:
            return (ends[0] - ends[1]) * shape.sign
    value = _definite(nf, shape, p, x, high) if low == ZERO else None
    if low is None and high is None:
        value = _with_erf(nf, shape, p, x)
    return None if value is None else value * shape.sign


def _entry(nf: Normaliser, formula: str, logs: Iterable[tuple[str, int]], **values: Poly) -> Poly:
    """A factor log f comes from differentiating by the exponent of f."""
    term = table(formula)
    for letter, count in logs:
        for _ in range(count):
            term = derivative(term, own(letter))
    return nf.quietly(term, lettered(values))


def _all_positive(nf: Normaliser, *polys: Poly) -> bool:
    possible = all(nf.facts.signs(poly) & POSITIVE for poly in polys)
    return possible and all(nf.granted(poly, POSITIVE) for poly in polys)


def _definite(nf: Normaliser, shape: growth.Shape, p: Poly, x: Atom, high: End) -> Poly | None:
    logs = {**shape.logs}
    by_p = ("p", logs.pop(x.poly, 0))
    if shape.others or sum(shape.logs.values()) > 4:
        return None
    terms = shape.exponent.by(x.args[0])
    b, c = -terms.pop(((x, 1),), ZERO), -terms.pop(((x, -1),), ZERO)
    if terms:
        return None
    if b and high is None and not shape.powers and not logs:
        if not c and _all_positive(nf, b, p + 1):
            return _entry(nf, GAMMA, [by_p], p=p, b=b)
        if c and not by_p[1] and _all_positive(nf, b, c):
            return _entry(nf, BESSEL, [], p=p, b=b, c=c)
    factors = {*shape.powers, *logs}
    line = next(iter(factors)).coefficients(x, deep=True) if len(factors) == 1 else None
    if shape.exponent or not line or len(line) != 2:
        return None
    (c, d), s = line, next(iter(shape.powers.values()), ZERO)
    counts = [by_p, ("s", sum(logs.values()))]
    if high is None and _all_positive(nf, c, d, p + 1, -s - p - 1):
        return _entry(nf, BETA_PRIME, counts, p=p, s=s, c=c, d=d)
    if high is not None and not nf.cancel(c + d * high) and _all_positive(nf, c, -d, p + 1, s + 1):
        return _entry(nf, BETA, counts, p=p, s=s, c=c, d=d)
    return None


def _antiderivative(
    nf: Normaliser, shape: growth.Shape, p: Poly, x: Atom, low: End, high: End
) -> Poly | None:
    j = p.whole if p.whole is not None and 0 <= p.whole <= MAX_POWER else None
    exponent = shape.exponent.coefficients(x, deep=True)
    if exponent is None or len(exponent) > 3:
        return None
    _, b, a = (*exponent, ZERO, ZERO)[:3]
    if not (shape.powers or shape.others or shape.exponent):
        return _of_power(nf, shape, p, x, low, high)
    if j is None or shape.logs:
        return None
    if shape.others:
        return None if a or shape.powers else _of_wave(nf, shape.others, j, b, x)
    if shape.powers:
        (f, s), *more = shape.powers.items()
        row = f.coefficients(x, deep=True)
        if more or shape.exponent or not row or len(row) != 3 or row[1] or j % 2 or s != -ONE:
            return None
        return (
            _of_quadratic(nf, j, row[0], row[2], x) if _all_positive(nf, row[0], row[2]) else None
        )
    if not a:
        decaying = NEGATIVE if high is None else POSITIVE if low is None else NONZERO
        if not nf.granted(b, decaying):
            return None
        value = nf.formula("exp(b*x)/b", b=b, x=x.poly)
        for n in range(1, j + 1):
            value = nf.formula("(x**n*exp(b*x) - n*v)/b", b=b, x=x.poly, n=constant(n), v=value)
        return value
    return _of_gaussian(nf, j, -a, x) if not b and nf.granted(a, NEGATIVE) else None


def _of_power(
    nf: Normaliser, shape: growth.Shape, p: Poly, x: Atom, low: End, high: End
) -> Poly | None:
    """x**p log(x)**k."""
    count = shape.logs.get(x.poly, 0)
    polynomial = not count and p.whole is not None and p.whole >= 0
    if set(shape.logs) - {x.poly} or not (polynomial or nf.facts.has(x.poly, POSITIVE)):
        return None
    if not p + 1:
        return nf.formula("log(x)**k/k", x=x.poly, k=constant(count + 1))
    needed = NEGATIVE if high is None else POSITIVE if low == ZERO else NONZERO
    if not nf.granted(p + 1, needed):
        return None
    return _entry(nf, "x**(p + 1)/(p + 1)", [("p", count)], p=p, x=x.poly)


def _of_gaussian(nf: Normaliser, j: int, a: Poly, x: Atom) -> Poly:
    """x**j exp(-a x**2), by parts."""
    if j == 0:
        return nf.formula("sqrt(pi/a)*erf(sqrt(a)*x)/2", a=a, x=x.poly)
    lower = _of_gaussian(nf, j - 2, a, x) * (j - 1) if j > 1 else ZERO
    return nf.formula("(v - x**n*exp(-a*x**2))/(2*a)", a=a, x=x.poly, n=constant(j - 1), v=lower)


def _of_quadratic(nf: Normaliser, j: int, c: Poly, d: Poly, x: Atom) -> Poly:
    """x**j/(c + d x**2), for even j."""
    if j == 0:
        return nf.formula("atan(x*sqrt(d/c))/sqrt(c*d)", c=c, d=d, x=x.poly)
    lower = _of_quadratic(nf, j - 2, c, d, x)
    return nf.formula("(x**n/n - c*v)/d", c=c, d=d, x=x.poly, n=constant(j - 1), v=lower)


def _of_wave(nf: Normaliser, others: Monomial, j: int, b: Poly, x: Atom) -> Poly | None:
    """x**j exp(b x) times the sine or cosine of a linear function, or a product of two such."""
    kinds = "".join(atom.kind * power if isinstance(power, int) else "?" for atom, power in others)
    angle = others[0][0].args[-1]
    line = angle.coefficients(x, deep=True) if all(a.args == (angle,) for a, _ in others) else None
    if (
        not line
        or len(line) != 2
        or not nf.facts.has(line[1], NONZERO)
        or any(k < 0 for _, k in others)
    ):
        return None

    def waves(n: int, angle: Poly, w: Poly) -> tuple[Poly, Poly]:
        """The antiderivatives with the sine and with the cosine."""
        sine, cosine = (
            nf.formula(f"x**n*exp(b*x)*{f}(t)", x=x.poly, n=constant(n), b=b, t=angle)
            for f in ("sin", "cos")
        )
        if n:
            sine, cosine = (
                whole - part * n
                for whole, part in zip((sine, cosine), waves(n - 1, angle, w), strict=True)
            )
        size = nf.invert(b * b + w * w)
        return (b * sine - w * cosine) * size, (b * cosine + w * sine) * size

    if kinds in ("sin", "cos"):
        return waves(j, angle, line[1])[kinds == "cos"]
    sine, cosine = waves(j, angle * 2, line[1] * 2)
    if kinds == "sinsin" and not b:
        return nf.formula("(x**n/n - v)/2", x=x.poly, n=constant(j + 1), v=cosine)
    return nf.formula("v/2", v=sine) if kinds in ("sincos", "cossin") else None


def _with_erf(nf: Normaliser, shape: growth.Shape, p: Poly, x: Atom) -> Poly | None:
    """x**j exp(-a x**2) erf(b x + c) over the line, with c or j zero: by parts for odd j."""
    exponent = shape.exponent.coefficients(x, deep=True)
    if len(shape.others) != 1 or shape.powers or shape.logs or p.whole not in range(MAX_POWER):
        return None
    ((atom, power),) = shape.others
    line = atom.args[0].coefficients(x, deep=True) if (atom.kind, power) == ("erf", 1) else None
    if not line or len(line) != 2 or not exponent or len(exponent) != 3 or exponent[1]:
        return None
    if (line[0] and p) or not nf.granted(exponent[2], NEGATIVE):
        return None
    if line[0]:
        return nf.formula(
            "sqrt(pi/a)*erf(c/sqrt(1 + b**2/a))", a=-exponent[2], b=line[1], c=line[0]
        )
    value = ZERO
    for n in range(1, j + 1, 2) if (j := p.whole or 0) % 2 else ():
        value = nf.formula(
            "((n - 1)*v + 2*b*gamma(n/2)/(sqrt(pi)*(a + b**2)**(n/2)))/(2*a)",
            n=constant(n), v=value, a=-exponent[2], b=line[1],
        )  # fmt: skip
    return value

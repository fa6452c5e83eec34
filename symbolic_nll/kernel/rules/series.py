"""Closed forms of sums, found from the ratio of one term to the one before."""

from math import comb, factorial

from flint import fmpq, fmpq_poly, fmpz

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, NONZERO, NULL, POSITIVE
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
    times,
    total,
)
from symbolic_nll.kernel.rules import elementary
from symbolic_nll.kernel.rules.binders import MAX_WRITTEN_OUT, existing, opaque
from symbolic_nll.terms.term import INFINITY, Bind
from symbolic_nll.terms.work import Undefined

MAX_DEGREE = 12


def infinite(nf: Normaliser, term: Bind, body: Poly, index: Atom, low: Poly) -> Poly:
    pieces = []
    with nf.reserving(index):
        for m, c in body.by(index.args[0]).items():
            try:
                closed = _zeta(nf, m, index, low) or _by_ratio(nf, m, index, low, None)
            except Undefined:
                closed = None
            if closed is None:
                closed = opaque(nf, "sum", monomial(m), index, low, INFINITY)
            pieces.append(c * closed)
    return existing(nf, term, total(pieces))


def _zeta(nf: Normaliser, m: Monomial, index: Atom, low: Poly) -> Poly | None:
    """The sum of (a k + b)**-s for a whole s > 1."""
    atom, s = (m[0][0], -m[0][1]) if len(m) == 1 else (index, 0)
    line = (atom.args[0] if atom.kind == "base" else atom.poly).coefficients(index, deep=True)
    if s not in range(2, MAX_DEGREE) or not line or len(line) != 2 or not line[1].number:
        return None
    first = low + nf.divide(*line)
    if not nf.facts.has(first, POSITIVE):
        return None
    return nf.formula("polygamma(s - 1, x)/(gamma(s)*(-a)**s)", s=constant(s), x=first, a=line[1])


def finite(nf: Normaliser, m: Monomial, index: Atom, low: Poly, high: Poly) -> Poly | None:
    (atom, power), *others = m
    if not others and atom == index and isinstance(power, int) and 0 < power <= MAX_DEGREE:
        bernoulli = fmpq_poly.bernoulli_poly(power + 1).coeffs()
        steps = (((high + 1) ** j - low**j) * c for j, c in enumerate(bernoulli))
        return total(steps) * fmpq(1, power + 1)
    if not others and atom.kind == "log" and power == 1:
        line = atom.args[0].coefficients(index, deep=True)
        if line and line[1:] == [ONE] and nf.facts.has(low + line[0], POSITIVE):
            return nf.formula("log(gamma(b + 1)/gamma(a))", a=low + line[0], b=high + line[0])
    return _by_ratio(nf, m, index, low, high)


def _by_ratio(nf: Normaliser, m: Monomial, k: Atom, low: Poly, high: Poly | None) -> Poly | None:
    """The sum of k**degree h(k), where h(k + 1)/h(k) is z, z/(k + c) or z (k + a)/(k + c)."""
    name, degree = k.args[0], max(0, dict(m).get(k, 0))
    h = monomial(times(m, ((k, -degree),)))
    data = any(
        atom.kind in ("symbol", "apply") and atom != k and name in atom.free
        for atom in h.deep_atoms()
    )
    if data or not isinstance(degree, int) or degree > MAX_DEGREE:
        return None
    content, factors = nf.factor(nf.put(h, name, k.poly + 1) * nf.invert(h))
    z, shifts = constant(content), {}
    for f, power in factors.items():
        if name not in f.free:
            z *= nf.base(f, power)
            continue
        line = f.coefficients(k, deep=True)
        if (
            not line
            or len(line) != 2
            or power not in (1, -1)
            or power in shifts
            or not line[1].number
        ):
            return None
        z *= line[1] ** power
        shifts[power] = nf.divide(*line)
    if not shifts:
        return _geometric(nf, h, degree, k, z, low, high)
    if (
        -1 not in shifts
        or (c := shifts[-1].whole) is None
        or (skipped := (low - (1 - c)).whole) is None
    ):
        return None
    # In j = k - start the ratio is z/(j + 1) or z (j + a)/(j + 1).
    start, a = 1 - c, shifts[1] + (1 - c) if 1 in shifts else None
    term = monomial(m)
    if a is None and start < 0 < skipped <= MAX_DEGREE and not degree and high is None:
        # As for z**k/(k! (k + 1)), whose formula has no value at the start.
        powers = [z**j * fmpq(1, factorial(j)) for j in range(skipped + 1)]
        tail = elementary.exp(nf, z) - total(powers[:-1])
        return (
            nf.divide(nf.put(h, name, low) * tail, powers[-1]) if nf.facts.has(z, NONZERO) else None
        )
    if a is not None and not a:
        if degree or high is not None or skipped < 1 or not _inside_unit(nf, z):
            return None
        whole, first = nf.put(h, name, constant(start + 1)) * nf.formula("-log(1 - z)/z", z=z), 1
    elif (whole_sum := _binomial_or_exponential(nf, z, a, degree, start, high)) is not None:
        whole, first = nf.put(h, name, constant(start)) * whole_sum, 0
    else:
        return None
    if not first <= skipped <= MAX_WRITTEN_OUT:
        return None
    left_out = [constant(start + j) for j in range(first, skipped)]
    if high is not None and a is not None:
        left_out += [high + j for j in range(1, ((-a + start - high).whole or 0) + 1)]
    return whole - total(nf.put(term, name, point) for point in left_out)


def _inside_unit(nf: Normaliser, z: Poly) -> bool:
    return nf.granted(ONE - z, POSITIVE) and nf.granted(ONE + z, POSITIVE)


def _binomial_or_exponential(
    nf: Normaliser, z: Poly, a: Poly | None, degree: int, start: int, high: Poly | None
) -> Poly | None:
    """The sum over j >= 0 of (j + start)**degree (a)_j z**j/j!, or the same without (a)_j."""
    if a is None:
        if high is not None:
            return None
        whole, weight = elementary.exp(nf, z), z
    else:
        if high is None:
            converges = _inside_unit(nf, z)
        else:  # the terms vanish beyond j = -a
            missing = (-a + start - high).whole
            converges = missing in range(5) and nf.is_integer(a) and nf.facts.has(-a, NONNEGATIVE)
            nf.wonder(nf.cancel(ONE - z), NULL)
        if not converges or not nf.facts.has(ONE - z, NONZERO):
            return None
        whole, weight = elementary.power(nf, nf.cancel(ONE - z), -a), nf.divide(z, ONE - z)

    def falling_moment(r: int) -> Poly:
        return weight**r * (ONE if a is None else product(a + i for i in range(r)))

    return whole * total(
        falling_moment(r) * fmpq(comb(degree, n) * start ** (degree - n) * fmpz.stirling_s2(n, r))
        for n in range(degree + 1)
        for r in range(n + 1)
    )


def _geometric(
    nf: Normaliser, h: Poly, degree: int, k: Atom, z: Poly, low: Poly, high: Poly | None
) -> Poly | None:
    """The term is the difference of h(k) q(k) when z q(k + 1) - q(k) = k**degree."""
    if high is not None and not nf.facts.has(z - 1, NONZERO):
        nf.wonder(z - 1, NULL)
        return None
    if high is None and not _inside_unit(nf, z):
        return None
    q = [ZERO] * (degree + 1)
    for j in range(degree, -1, -1):
        higher = total(q[i] * comb(i, j) for i in range(j + 1, degree + 1))
        q[j] = (constant(int(j == degree)) - z * higher) * nf.invert(z - 1)

    def partial_sum(point: Poly) -> Poly:
        return nf.put(h, k.args[0], point) * total(c * point**j for j, c in enumerate(q))

    return (ZERO if high is None else partial_sum(high + 1)) - partial_sum(low)

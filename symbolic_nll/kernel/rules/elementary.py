"""Normal forms of logarithms, exponentials, powers, absolute values, indicators and Gamma.

Wherever log x is defined it equals log|x|, and log|ab| = log|a| + log|b| needs no signs. So values
are normalised through absolute values, and whether they are defined is checked apart.
"""

from math import factorial

from flint import fmpq, fmpz

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, negated
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    ZERO,
    Exponent,
    Poly,
    constant,
    exponent_of,
    primitive,
    product,
    total,
)
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.terms.work import TooLarge, Undefined

MAX_SHIFT = 2000
MAX_SWITCHES = 4
_HALF = fmpq(1, 2)
_POLYGAMMA = {
    (0, _HALF): "polygamma(0, 1) - 2*log(2)",
    (1, fmpq(1)): "pi**2/6",
    (1, _HALF): "pi**2/2",
}
_SINES = {0: "0", 2: "1/2", 3: "sqrt(2)/2", 4: "sqrt(3)/2", 6: "1"}  # at multiples of pi/12


def _primes(value: fmpq) -> list[tuple[Poly, int]]:
    """Small prime factors; what is left of a large number counts as one more."""
    return [
        (constant(fmpq(prime)), int(power) * side)
        for part, side in ((abs(value.p), 1), (value.q, -1))
        for prime, power in (part.factor() if part < 2**64 else fmpz(part).factor(trial_limit=500))
    ]


def log(nf: Normaliser, poly: Poly) -> Poly:
    """log|poly|. The logarithm of cases is the cases of logarithms."""
    switches = [atom for atom in poly.atoms() if atom.kind == "holds"]
    if 0 < len(switches) <= MAX_SWITCHES and (row := poly.coefficients(switches[0])) and row[1:]:
        exclusive = [atom for atom in switches[1:] if atom.args[0] == switches[0].args[0]]
        on = total(row).collect(exclusive.__contains__).get((), ZERO)
        if nf.factor(on)[0] and nf.factor(row[0])[0]:
            off = log(nf, row[0])
            return off + switches[0].poly * (log(nf, on) - off)
    content, factors = nf.factor(poly)
    if not content:
        raise Undefined
    terms = [nf.atom("log", prime) * power for prime, power in _primes(content)]
    for f, power in factors.items():
        atom = f.atom
        if atom is None:
            terms.append(nf.atom("log", f if f.number else primitive(f)[1]) * power)
        elif atom.kind == "exp":
            terms.append(atom.args[0] * power)
        elif atom.kind != "parity":
            terms.append(nf.atom("log", atom.args[0] if atom.kind == "abs" else f) * power)
    return total(terms)


def exp(nf: Normaliser, poly: Poly) -> Poly:
    factors = []
    for m, c in nf.cancel_groups(poly).terms.items():
        if len(m) == 1 and m[0][1] == 1 and m[0][0].kind == "log":
            factors.append(magnitude(nf, m[0][0].args[0], c))
        else:
            factors.append(nf.atom("exp", Poly({m: fmpq(1)}), power=exponent_of(c)))
    return product(factors)


def whole_power(nf: Normaliser, poly: Poly, power: int) -> Poly:
    return poly**power if power >= 0 else nf.invert(poly) ** -power


def magnitude(nf: Normaliser, poly: Poly, power: Exponent) -> Poly:
    """|poly| to a rational power."""
    power = exponent_of(power)
    if isinstance(power, int) and (sign := 1 if power % 2 == 0 else orientation(nf, poly)):
        return whole_power(nf, poly * sign, power)
    content, factors = nf.factor(poly)
    if not content:
        return whole_power(nf, ZERO, 1 if power > 0 else -1)
    if isinstance(power, int):
        pieces = [constant(abs(content)) ** power]
    else:
        pieces = [nf.base(prime, exponent_of(power * k)) for prime, k in _primes(content)]
    for f, k in factors.items():
        each = exponent_of(power * k)
        if isinstance(each, int) and each % 2 == 0:
            pieces.append(nf.base(f, each))
        elif sign := 1 if not isinstance(k, int) else orientation(nf, f):
            pieces.append(nf.base(f * sign, each))
        else:
            atom = nf.intern("abs", f)
            atom.power_rule = (2, f * f, len(f.terms) == 1)
            nf.wonder(f, NEGATIVE)
            pieces.append(nf.atom("abs", f, power=each))
    return product(pieces)


def orientation(nf: Normaliser, poly: Poly) -> int:
    """1 if never negative, -1 if never positive, else 0."""
    mask = nf.facts.signs(poly, enough=NONNEGATIVE)
    return 1 if not mask & NEGATIVE else -1 if not mask & POSITIVE else 0


def power(nf: Normaliser, base: Poly, exponent: Poly) -> Poly:
    if (whole := exponent.whole) is not None:
        return whole_power(nf, base, whole)
    if (value := exponent.number) is not None:
        return magnitude(nf, base, value)
    if not nf.factor(base)[0]:
        return indicator(nf, exponent, NULL)
    size = exp(nf, exponent * log(nf, base))
    if nf.facts.has(base, NONNEGATIVE):
        return size
    if nf.is_integer(exponent):
        return size * parity(nf, exponent * negatives(nf, base))
    # A negative base is defined at whole exponents only, where this factor is 1 or -1.
    nf.wonder(base, NEGATIVE)
    return size * nf.atom("turn", nf.cancel(base), exponent)


def negatives(nf: Normaliser, poly: Poly) -> Poly:
    """A whole number that is odd exactly where a non-zero `poly` is negative."""
    unit, factors = nf.facts.essential(poly)
    odd = (indicator(nf, f, NEGATIVE) for f, k in factors.items() if k % 2)
    return total(odd) + int(unit < 0)


def parity(nf: Normaliser, poly: Poly) -> Poly:
    """(-1)**poly, for whole coefficients of whole monomials."""
    if not nf.is_integer(poly):
        return nf.atom("turn", -ONE, poly)
    factors = []
    for m, c in poly.terms.items():
        if c.p % 2 and m:
            atom = nf.intern("parity", Poly({m: fmpq(1)}))
            atom.power_rule = (2, ONE, True)
            factors.append(atom.poly)
        elif c.p % 2:
            factors.append(-ONE)
    return product(factors)


def indicator(nf: Normaliser, poly: Poly, mask: int) -> Poly:
    """1 where the sign of `poly` is in `mask`, else 0."""
    possible = nf.facts.signs(poly)
    if not possible & ~mask or not possible & mask:
        return ONE if possible & mask else ZERO
    unit, factors = nf.facts.essential(poly)
    flip, core = primitive(product(f**k for f, k in factors.items()))
    if unit * flip < 0:
        mask, possible = negated(mask), negated(possible)
    for f in factors:
        nf.wonder(f, mask if f == core else NULL)

    def holds(sign: int) -> Poly:
        nf.intern("holds", core, sign).power_rule = (2, nf.intern("holds", core, sign).poly, False)
        return nf.atom("holds", core, sign)

    null = holds(NULL) if possible & NULL else ZERO
    negative = (
        ZERO if not possible & NEGATIVE else holds(NEGATIVE) if possible & POSITIVE else ONE - null
    )
    shares = {NEGATIVE: negative, NULL: null, POSITIVE: ONE - null - negative}
    return total(share for sign, share in shares.items() if sign & mask)


def _standard(nf: Normaliser, x: Poly) -> tuple[Poly, int]:
    """x as a part whose constant term is in (0, 1], plus a whole number."""
    x = nf.cancel_groups(x)
    shift = int(x.terms.get((), fmpq(0)).ceil()) - 1
    if abs(shift) > MAX_SHIFT:
        raise TooLarge(f"a factorial or Gamma argument is above {MAX_SHIFT:,}")
    return x - shift, shift


def gamma(nf: Normaliser, x: Poly) -> Poly:
    """Gamma(x + 1) = x Gamma(x) brings every argument to one of a kind."""
    core, shift = _standard(nf, x)
    if core.number in (1, _HALF):
        value = ONE if core.number == 1 else nf.formula("sqrt(pi)")
    else:
        value = nf.atom("gamma", core)
    value = value * product(core + k for k in range(shift))
    return value * product(nf.invert(core + k) for k in range(shift, 0))


def reciprocal_gamma(nf: Normaliser, x: Poly) -> Poly:
    return ZERO if x.whole is not None and x.whole <= 0 else nf.invert(gamma(nf, x))


def polygamma(nf: Normaliser, order: Poly, x: Poly) -> Poly:
    n = order.whole
    if n is None or not 0 <= n <= 20:
        return nf.atom("polygamma", order, x)
    core, shift = _standard(nf, x)
    special = _POLYGAMMA.get((n, core.number)) if core.number else None
    steps = total(whole_power(nf, core + k, -n - 1) for k in range(min(shift, 0), max(shift, 0)))
    value = nf.formula(special) if special else nf.atom("polygamma", order, core)
    return value + steps * (factorial(n) * (-1 if (n % 2 == 0) == (shift < 0) else 1))


def besselk(nf: Normaliser, order: Poly, x: Poly) -> Poly:
    """Elementary at half-integer orders; otherwise lowered to orders in [0, 2) by recurrence."""
    value = order.number
    if value is not None and abs(value) <= 12:
        value = abs(value)
        if value == _HALF:
            return nf.formula("sqrt(pi/(2*x))*exp(-x)", x=x)
        if value >= 2 or value == 3 * _HALF:
            return nf.formula(
                "besselk(v - 2, x) + 2*(v - 1)*besselk(v - 1, x)/x", v=constant(value), x=x
            )
        order = constant(value)
    return nf.atom("besselk", order, nf.cancel(x))


def function(nf: Normaliser, name: str, args: list[Poly]) -> Poly:
    """Any other primitive, with what its row in the table says of symmetry and of zero."""
    row, x = FUNCTIONS[name], nf.cancel(args[-1])
    if not x and row.at_zero is not None:
        return constant(row.at_zero)
    if name == "floor" and (x.number is not None or nf.is_integer(x)):
        return x if x.number is None else constant(fmpq(x.number.floor()))
    if name in ("sin", "cos") and (twelfths := nf.divide(x * 12, nf.atom("pi")).whole) is not None:
        angle = (twelfths + 6 * (name == "cos")) % 24
        if special := _SINES.get(min(angle % 12, 12 - angle % 12)):
            return nf.formula(special) * (1 if angle < 12 else -1)
    if name in ("sin", "cos") and nf.is_integer(halves := nf.divide(x, nf.atom("pi"))):
        return ZERO if name == "sin" else parity(nf, halves)
    if name == "atan" and x.number in (1, -1):
        return nf.atom("pi") * x * fmpq(1, 4)
    if row.parity and primitive(x)[0] < 0:
        return function(nf, name, [-x]) * row.parity
    if name == "cos":
        nf.intern(name, x).power_rule = (2, ONE - function(nf, "sin", [x]) ** 2, False)
    return nf.atom(name, *args[:-1], x)

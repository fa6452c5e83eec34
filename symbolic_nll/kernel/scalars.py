"""Real numbers: exact rationals for as long as possible, then Arb balls that contain the value."""

from math import factorial, prod
from typing import Any

from flint import arb, fmpq

from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.terms.work import Undefined

Real = Any  # an fmpq or an arb
EXACT_BITS = 4096
MAX_BITS = 10**7


class Imprecise(Exception):
    """The balls are too wide to tell. The point proves nothing either way."""


def sign_of(x: Real) -> int:
    if isinstance(x, fmpq):
        return 0 if not x else 1 if x.p > 0 else -1
    if x > 0:
        return 1
    if x < 0:
        return -1
    if x.is_zero():
        return 0
    raise Imprecise


def settled(x: Real) -> Real:
    """Back to a rational if the ball is exact, and on to a ball if the rational is huge."""
    if isinstance(x, fmpq):
        return x if x.height_bits() <= EXACT_BITS else arb(x)
    if not x.is_finite():
        raise Imprecise
    if x.is_exact():
        mantissa, exponent = x.man_exp()
        if abs(exponent) < 64:
            return mantissa * fmpq(2) ** int(exponent)
    return x


def is_whole(x: Real) -> bool:
    if isinstance(x, fmpq):
        return bool(x.q == 1)
    if x.contains_integer():
        raise Imprecise
    return False


def divide(top: Real, bottom: Real) -> Real:
    if not sign_of(bottom):
        raise Undefined
    return top / bottom


def power(base: Real, exponent: Real) -> Real:
    """0**0 is 1. A negative base needs a whole exponent."""
    if isinstance(exponent, fmpq) and exponent.q == 1:
        if exponent < 0 and not sign_of(base):
            raise Undefined
        bits = abs(exponent) * (base.height_bits() - 1) if isinstance(base, fmpq) else 0
        if bits > MAX_BITS or exponent.height_bits() > 60:
            raise Imprecise
        if isinstance(base, arb) and base.contains(0) and exponent < 64:
            return settled(prod([base] * int(exponent), start=fmpq(1)))  # Arb's power would be NaN
        return settled((base if bits <= EXACT_BITS else arb(base)) ** int(exponent))
    sign = sign_of(base)
    if sign < 0:
        is_whole(exponent)
    if sign < 0 or (not sign and sign_of(exponent) < 0):
        raise Undefined
    if not sign:
        return fmpq(0) if sign_of(exponent) else fmpq(1)
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= 12:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return power(root, fmpq(exponent.p))
    return settled(arb(base) ** arb(exponent))


def gamma(x: Real) -> Real:
    if x > MAX_BITS:
        raise Imprecise
    if not x > 0 and is_whole(x):
        raise Undefined
    if isinstance(x, fmpq) and x.q == 1 and x < 300:
        return fmpq(factorial(int(x) - 1))
    return settled(arb(x).gamma())


def binomial(n: Real, k: Real) -> Real:
    if isinstance(k, fmpq) and k.q == 1 and 0 <= k <= 200:
        value = fmpq(1)
        for j in range(int(k)):
            value = value * (n - j) / (j + 1)
        return settled(value)
    if sign_of(n + 1) <= 0:
        raise Undefined
    return settled(gamma(n + 1) * arb(k + 1).rgamma() * arb(n - k + 1).rgamma())


def polygamma(order: Real, x: Real) -> Real:
    if sign_of(x) <= 0 or not is_whole(order) or not 0 <= order <= 50:
        raise Undefined
    if not order:
        return settled(arb(x).digamma())
    return settled(arb(order + 1).zeta(arb(x)) * gamma(order + 1) * (-1) ** int(order + 1))


def extreme(values: list[Real], side: int) -> Real:
    best = values[0]
    for value in values[1:]:
        gap = (value - best) * side
        if gap > 0:
            best = value
        elif not gap <= 0:
            best = arb(best).max(arb(value)) if side > 0 else arb(best).min(arb(value))
    return best


def function(name: str, args: list[Real]) -> Real:
    """A primitive at arguments that are already known to be in its domain."""
    x = args[-1]
    match name:
        case "abs":
            return abs(x)
        case "sign":
            return fmpq(sign_of(x))
        case "max" | "min":
            return extreme(args, 1 if name == "max" else -1)
        case "root":
            return sign_of(args[0]) * power(abs(args[0]), 1 / x)
        case "floor" if isinstance(x, fmpq):
            return fmpq(x.floor())
        case "floor" if x.contains_integer():
            raise Imprecise
        case "gamma":
            return gamma(x)
        case "binomial":
            return binomial(*args)
        case "polygamma":
            return polygamma(*args)
        case "hurwitz":
            return settled(arb(args[0]).zeta(arb(x)))
    return settled(getattr(arb(x), FUNCTIONS[name].arb)(*map(arb, args[:-1])))

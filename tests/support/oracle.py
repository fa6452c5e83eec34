"""Written trees evaluated in mpmath. It shares nothing with the kernel but the tree."""

import operator

import mpmath as mp

from symbolic_nll.syntax.tree import (
    Add,
    Bind,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Number,
    Pow,
    Relation,
    Symbol,
)

DIGITS = 60
COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class NoValue(Exception):
    """Undefined at this point."""


class Unsure(Exception):
    """So near a discontinuity, or so large, that rounding decides."""


def sharp(x):
    if x != 0 and abs(x) < 1e-30:
        raise Unsure
    return x


def need(condition):
    if not condition:
        raise NoValue


def power(base, exponent):
    if abs(exponent) > 500:
        raise Unsure
    sharp(base)
    sharp(exponent)
    if base < 0:
        sharp(exponent - mp.nint(exponent))
    need(base > 0 or (exponent >= 0 if base == 0 else exponent == int(exponent)))
    return base**exponent


def logarithm(x):
    need(sharp(x) > 0)
    return mp.log(x)


def gamma(x):
    need(x > 0.5 or sharp(x - mp.nint(x)) != 0)
    return mp.gamma(x)


FUNCTIONS = {
    "exp": mp.exp,
    "log": logarithm,
    "sqrt": lambda x: power(x, mp.mpf(0.5)),
    "abs": abs,
    "sign": lambda x: mp.sign(sharp(x)),
    "max": max,
    "min": min,
    "tanh": mp.tanh,
    "cosh": mp.cosh,
    "sin": mp.sin,
    "cos": mp.cos,
    "erf": mp.erf,
    "atan": mp.atan,
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "gamma": gamma,
    "factorial": lambda x: gamma(x + 1),
    "polygamma": lambda n, x: mp.psi(int(n), x),
    "besselk": mp.besselk,
    "dot": lambda *factors: mp.fprod(factors),
}


def value(node, point):
    """`point` maps a name, or (name, index), to a number."""
    match node:
        case Number(exact):
            return mp.mpf(exact.numerator) / exact.denominator
        case Symbol(r"\pi"):
            return +mp.pi
        case Symbol(name, ()):
            return point[name]
        case Symbol(name, (index,)):
            return point[name, int(value(index, point))]
        case Add(terms):
            return mp.fsum([value(term, point) for term in terms])
        case Neg(operand):
            return -value(operand, point)
        case Mul(factors):
            return mp.fprod([value(factor, point) for factor in factors])
        case Div(top, bottom):
            top, bottom = value(top, point), sharp(value(bottom, point))
            need(bottom != 0)
            return top / bottom
        case Pow(base, exponent):
            return power(value(base, point), value(exponent, point))
        case Relation(op, left, right):
            return COMPARE[op](sharp(value(left, point) - value(right, point)), 0)
        case Call("and", members):
            return all(value(member, point) for member in members)
        case Call("indicator", (condition,)):
            return mp.mpf(value(condition, point))
        case Call("cases", (first, condition, otherwise)):
            return value(first if value(condition, point) else otherwise, point)
        case Call(name, args):
            values = [value(arg, point) for arg in args]
            if name in ("exp", "cosh", "gamma", "sigmoid", "sin", "cos") and abs(values[0]) > 60:
                raise Unsure
            return FUNCTIONS[name](*values)
        case Bind("sum" | "prod" as kind, Symbol(index), (low, high), body):
            span = range(int(value(low, point)), int(value(high, point)) + 1)
            terms = [value(body, point | {index: mp.mpf(i)}) for i in span]
            return (mp.fsum if kind == "sum" else mp.fprod)(terms)
        case Derivative(body, Symbol(name)):
            step = mp.mpf(10) ** -20
            low, here, high = (
                value(body, point | {name: point[name] + k * step}) for k in (-1, 0, 1)
            )
            if abs(high - 2 * here + low) > 1e-30:
                raise Unsure
            return (high - low) / (2 * step)
    raise NotImplementedError(node)


def gap(left, right, point):
    """left - right, with what may be rounding set to zero."""
    a, b = value(left, point), value(right, point)
    if max(abs(a), abs(b)) > 1e20:
        raise Unsure
    return 0 if abs(a - b) <= 1e-24 * (1 + abs(a)) else a - b

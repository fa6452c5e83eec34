"""Formulas that carry their LaTeX and their meaning side by side. Nothing here is the product's.

A world is a dict that gives each name a value. Under `outcomes` it lists the probability of each
outcome, with the values of the random variables there.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a formula binds
GRID = [k / 4 for k in range(-64, 65)]  # holds every optimum that is generated
SIGNS = {"=": {0}, r"\ne": {-1, 1}, "<": {-1}, r"\le": {-1, 0}, ">": {1}, r"\ge": {0, 1}}
SIGNS |= {r"\iff": {0}, r"\implies": {-1, 0}}  # between truth values
SIGNS |= {r"\sim": {0}, r"\propto_{x}": {0}}  # between summaries of laws, or of functions
SIGNS |= {r"\succ": {1}, r"\succeq": {0, 1}}  # between least eigenvalues
UNDEFINED = (ValueError, ZeroDivisionError, np.linalg.LinAlgError)


class TooClose(Exception):
    """Rounding could decide the matter in this world, so it says nothing."""


@dataclass(frozen=True)
class Formula:
    latex: str
    at: Callable
    binding: int = ATOM

    def __str__(self):
        return self.latex

    def __add__(self, other):
        return form("@ + @", operator.add, self, other, binding=SUM, needs=(SUM, PRODUCT))

    def __sub__(self, other):
        return form("@ - @", operator.sub, self, other, binding=SUM, needs=(SUM, PRODUCT))

    def __neg__(self):
        return form("-@", operator.neg, self, binding=SUM, needs=(PRODUCT,))

    def __mul__(self, other):
        needs = (PRODUCT, PRODUCT)
        return form(r"@ \cdot @", operator.mul, self, other, binding=PRODUCT, needs=needs)

    def __rmul__(self, number):
        return lift(number) * self

    def __matmul__(self, other):
        return form("@ @", operator.matmul, self, other, binding=PRODUCT, needs=(PRODUCT, PRODUCT))

    def __truediv__(self, other):
        return form(r"\frac{@}{@}", operator.truediv, self, other, binding=POWER)

    def __pow__(self, exponent):
        return form("@^{@}", operator.pow, self, exponent, binding=POWER, needs=(ATOM, SUM))

    def __abs__(self):
        return form(r"\lvert @ \rvert", abs, self)


def lift(value):
    if isinstance(value, Formula):
        return value
    exact = Fraction(value)
    text = str(abs(exact.numerator))
    text = text if exact.denominator == 1 else rf"\frac{{{text}}}{{{exact.denominator}}}"
    binding = SUM if value < 0 else ATOM if exact.denominator == 1 else POWER
    return Formula("-" * (value < 0) + text, lambda _: value, binding)


def bracketed(formula, needs):
    return formula.latex if formula.binding >= needs else f"({formula})"


def form(template, function, *operands, binding=ATOM, needs=None):
    """Each @ in the template stands for an operand, which must bind as tightly as it `needs`."""
    operands = [*map(lift, operands)]
    for operand, least in zip(operands, needs or [SUM] * len(operands), strict=True):
        template = template.replace("@", bracketed(operand, least), 1)
    meanings = [operand.at for operand in operands]
    return Formula(template, lambda world: function(*[at(world) for at in meanings]), binding)


def seen_as(view, formula):
    """The same LaTeX, with `view(value, world)` for its meaning."""
    return Formula(formula.latex, lambda world: view(formula.at(world), world), formula.binding)


def names(text):
    return [Formula(name, operator.itemgetter(name)) for name in text.split()]


def operation(template, function, binding=ATOM):
    return lambda *operands: form(template, function, *operands, binding=binding)


log = operation(r"\log(@)", math.log, POWER)
exp = operation(r"\exp(@)", math.exp, POWER)
sqrt = operation(r"\sqrt{@}", math.sqrt, POWER)
larger = operation(r"\max(@, @)", max, POWER)
smaller = operation(r"\min(@, @)", min, POWER)
trace = operation(r"\operatorname{tr}(@)", np.trace, POWER)
det = operation(r"\det(@)", np.linalg.det, POWER)


def transposed(matrix):
    return form(r"@^\top", np.transpose, matrix, binding=POWER, needs=(ATOM,))


def inverse(matrix):
    def inverted(value):
        if (least := np.linalg.svd(value, compute_uv=False)[-1]) < 1e-3:
            raise ZeroDivisionError if least < 1e-11 else TooClose
        return np.linalg.inv(value)

    return form("@^{-1}", inverted, matrix, binding=POWER, needs=(ATOM,))


def sign_of_gap(left, right):
    """Zero if it may be rounding. Sets and arrays are only equal or not."""
    if isinstance(left, set):
        return int(left != right if isinstance(right, set) else [*left] != [right])
    if np.size(left) > 1 or np.size(right) > 1:
        return int(np.abs(left - right).max() > 1e-7 * (1 + np.abs(left).max()))
    left, right = (s.item() if isinstance(s, np.ndarray | np.generic) else s for s in (left, right))
    return 0 if math.isclose(left, right, rel_tol=1e-9, abs_tol=1e-7) else (left > right) * 2 - 1


def relation(left, op, right):
    return form(f"@ {op} @", lambda a, b: sign_of_gap(a, b) in SIGNS[op], left, right)


def between(low, op, middle, high):
    def holds(a, b, c):
        return {sign_of_gap(a, b), sign_of_gap(b, c)} <= SIGNS[op]

    return form(f"@ {op} @ {op} @", holds, low, middle, high)


def applied(name, argument, primes=0):
    """The world gives the function under its name, and the derivative under its name and prime."""
    name, argument = name + "'" * primes, lift(argument)
    return Formula(f"{name}({argument})", lambda world: world[name](argument.at(world)), POWER)


def member(name, index):
    index = lift(index)
    return Formula(f"{name}_{{{index}}}", lambda world: world[name][index.at(world)])


def total(index, low, high, body, command="sum"):
    low, high, body = lift(low), lift(high), lift(body)

    def at(world):
        span = range(low.at(world), high.at(world) + 1)
        terms = [body.at(world | {index.latex: k}) for k in span]
        return sum(terms) if command == "sum" else math.prod(terms)

    return Formula(rf"\{command}_{{{index}={low}}}^{{{high}}} {bracketed(body, PRODUCT)}", at, SUM)


def integral(variable, low, high, body):
    """Milne's rule on cells of unit width: exact for cubics, and blind to the cells' ends."""

    def at(world):
        nodes = ((0.25, 2), (0.5, -1), (0.75, 2))
        cells = range(low, high)
        heights = (w * body.at(world | {variable.latex: k + t}) for k in cells for t, w in nodes)
        return sum(heights) / 3

    return Formula(rf"\int_{{{low}}}^{{{high}}} {bracketed(body, PRODUCT)} \, d{variable}", at, SUM)


def derivative(variable, body):
    """For polynomials, in a world of fractions."""

    def at(world):
        here, step = world[variable.latex], Fraction(1, 2**60)
        low, high = (body.at(world | {variable.latex: here + h}) for h in (-step, step))
        return (high - low) / (2 * step)

    return Formula(rf"\frac{{d}}{{d{variable}}}\left[{body}\right]", at, SUM)


def mean(body):
    def at(world):
        return sum(chance * body.at(world | values) for chance, values in world["outcomes"])

    return Formula(rf"\mathbb E[{body}]", at, POWER)


def covariance(first, second):
    meaning = mean(first * second) - mean(first) * mean(second)
    return Formula(rf"\operatorname{{Cov}}({first}, {second})", meaning.at, POWER)


def variance(body):
    return Formula(rf"\operatorname{{Var}}({body})", covariance(body, body).at, POWER)


def optimum(command, variable, limit, body):
    """By search. What is best only at an end of the grid is not attained."""
    sense = 1 if command.endswith("min") else -1

    def at(world):
        places = (world | {variable.latex: place} for place in GRID)
        heights = {
            p[variable.latex]: sense * body.at(p) for p in places if not limit or limit.at(p)
        }
        best = min(heights.values())
        found = {place for place, height in heights.items() if height - best < 1e-9}
        is_attained = not found <= {GRID[0], GRID[-1]}
        if command.startswith("arg"):
            return found if is_attained else set()
        return sense * (best if is_attained else -math.inf)

    name = command.replace("arg", "arg\\")
    return Formula(rf"\{name}_{{{limit or variable}}} \left[{body}\right]", at, SUM)

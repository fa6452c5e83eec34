"""Numerical searches along the label's axis, far into the tails."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any

from symbolic_nll.kernel.queries import holds
from symbolic_nll.models.algebra.conditions import is_endless
from symbolic_nll.models.algebra.symbols import mentions
from symbolic_nll.models.algebra.terms import Term, sign
from symbolic_nll.models.checks.points import Point, admits, points
from symbolic_nll.models.family import Family
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ZERO,
    Add,
    Bind,
    Neg,
    Node,
    Relation,
    number,
    substitute,
    walk,
)

Evaluator = Callable[[Point], Any]
_PARAMETER_POINTS = 12
_OFFSETS = (
    {Fraction(k, 5) for k in range(20)}
    | {Fraction(k, 2) for k in range(8, 24)}
    | {k * Fraction(10) ** power for k in (1, 2, 5) for power in range(-3, 6)}
)


def parameter_points(family: Family) -> Iterator[Point]:
    symbols = (family.prediction, *family.parameters)
    return islice(points(symbols, family.conditions, {}), _PARAMETER_POINTS)


def at_point(node: Node, point: Point) -> Node:
    return substitute(node, {symbol: number(value) for symbol, value in point.items()})


def written(point: Point) -> str:
    return ", ".join(f"{plain(symbol)} = {float(value):g}" for symbol, value in point.items())


def evaluator(node: Node, family: Family) -> Evaluator:
    """Values in mpmath, which does not overflow. They are NaN at a pole."""
    import mpmath
    import sympy

    # A context of its own, as mpmath's precision is otherwise shared by all threads.
    context = mpmath.MPContext()
    names = {name: getattr(context, name) for name in dir(mpmath) if hasattr(context, name)}
    symbols = (family.label, family.prediction, *family.parameters)
    arguments = [*map(family.to_sympy, symbols)]
    expression = family.to_sympy(node).xreplace({sympy.zoo: sympy.I})  # 1/0 has no real value
    function = sympy.lambdify(arguments, expression, [names, "mpmath"], dummify=True)

    def value_at(point: Point) -> Any:
        # Enough digits to tell y from y + 1, however large or small y is.
        context.dps = 20 + len(str(point[family.label]))
        values = (context.mpf(point[s].numerator) / point[s].denominator for s in symbols)
        with suppress(ArithmeticError, ValueError, TypeError, context.NoConvergence):
            return context.convert(function(*values))
        return context.nan

    return value_at


def negative_point(node: Node, family: Family, walls: Sequence[Node] = ()) -> Point | None:
    """A point that meets the conditions, where a formula is negative or not real."""
    known, term = (*family.known, *walls), Term.of(node)
    # Asking for the sign of a large factor would cost more than evaluating it.
    doubtful = term / term.part(lambda f: len([*walk(f)]) < 60 and sign(f, known) > 0)
    # A normaliser left as an integral would be worked out anew at each point.
    integrals = doubtful.part(lambda f: isinstance(f, Bind) and not mentions(f, family.label))
    value_at = evaluator((doubtful / integrals).node, family)
    for parameters in parameter_points(family):
        for label in _labels(family, parameters):
            point = {family.label: label} | parameters
            value = value_at(point)
            if (value.imag or value.real < 0) and admits(known, point):
                exact = at_point(doubtful.node, point)
                # Rounding may be to blame, so the kernel has the last word.
                if holds(Relation("<", exact, ZERO), ()) or (
                    abs(value.imag) > 1e-4 and not holds(Relation(">=", exact, ZERO), ())
                ):
                    return point
    return None


def _labels(family: Family, parameters: Point) -> list[Fraction]:
    """Around the prediction and the ends of the support, the plainest first."""
    support = family.support
    low, high = (
        float(family.to_sympy(at_point(e, parameters))) for e in (support.low, support.high)
    )
    ends = (Fraction(end).limit_denominator(100) for end in (low, high) if abs(end) < 1e300)
    centres = {parameters[family.prediction], Fraction(0), *ends}
    labels = {c + side * offset for c in centres for side in (1, -1) for offset in _OFFSETS}
    inside = (
        y for y in labels if low <= y <= high and (y.denominator == 1 or not support.discrete)
    )
    return sorted(inside, key=lambda y: (y.denominator, abs(y), y))


def approaches(node: Node, family: Family) -> Iterator[tuple[Node, Evaluator]]:
    """Each end of the support, and the formula with the label as the distance on the way there.

    The distance is put in before any number, so that none of its digits is lost beside the end.
    """
    y, support = family.label, family.support
    ways: dict[Node, Node] = {family.prediction: y, support.low: y, support.high: Neg(y)}
    for end, inwards in ways.items():
        if is_endless(end):
            yield end, evaluator(substitute(node, {y: Neg(inwards)}), family)
        elif not support.discrete:
            yield end, evaluator(substitute(node, {y: Add((end, inwards))}), family)


def divergence(family: Family) -> str:
    """Numerical evidence that the formula falls off too slowly, or has too strong a pole."""
    if not family.scalar or family.support.values or family.support.others:
        return ""
    shape = Term.of(family.formula).part(lambda factor: mentions(factor, family.label))
    for end, value_at in approaches(shape.node, family):
        for parameters in parameter_points(family):
            beside = {family.label: parameters[family.prediction] + Fraction(1, 1000)}
            if end == family.prediction and not admits(family.known, beside | parameters):
                continue
            if _keeps_its_mass(value_at, family, parameters, 1 if is_endless(end) else -1):
                place = f"{plain(family.label)} → {plain(end)}"
                return f"it is not integrable as {place}, at {written(parameters)}"
    return ""


def _keeps_its_mass(value_at: Evaluator, family: Family, parameters: Point, way: int) -> bool:
    """Whether t p(t) falls no faster than 1/log t, as the distance t goes to 0 or infinity."""
    masses = []
    for digits in (4, 16, 64, 256):
        distance = Fraction(10) ** (way * digits)
        value = abs(value_at({family.label: distance} | parameters))
        masses.append(value * distance.numerator / distance.denominator)
        # Going on from here could ask for a number such as exp(exp(1e16)).
        if not max(1e-300, masses[0] * 1e-9) < masses[-1] < 1e300:
            return bool(masses[-1] >= 1e300)
    before, last = masses[2] / masses[1], masses[3] / masses[2]
    # A power of t, however small, falls faster at each stage; 1/log t loses a steady 3/4.
    return bool(last > 0.999 or last > max(0.24, before**2))


def slow_sum(family: Family) -> tuple[Point, float] | None:
    """A series' mass at one point, to about 0.001. A heavy tail is taken in growing blocks."""
    support, symbols = family.support, (family.prediction, *family.parameters)
    series = support.discrete and support.is_unbounded and not is_endless(support.low)
    parameters = next(points(symbols, family.conditions, dict.fromkeys(symbols, 2)), None)
    if not series or not family.scalar or parameters is None:
        return None
    value_at = evaluator(family.formula, family)
    y, mass = int(family.to_sympy(at_point(support.low, parameters))), 0.0
    while y < 10**12:
        reach = max(y, 0) // 100
        value = float(value_at({family.label: Fraction(y + reach)} | parameters).real)
        y, mass = y + 2 * reach + 1, mass + (2 * reach + 1) * value
        if y > 1000 and y * value < 1e-6 * mass:
            return parameters, mass
    return None

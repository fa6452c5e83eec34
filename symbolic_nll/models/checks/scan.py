"""Numerical searches along the label's axis, far into the tails."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import inf

from flint import arb

from symbolic_nll.models.algebra.conditions import is_endless
from symbolic_nll.models.algebra.symbols import mentions
from symbolic_nll.models.algebra.terms import Term, sign
from symbolic_nll.models.checks.points import Point, admits, points
from symbolic_nll.models.family import Family
from symbolic_nll.proof.queries import enclosure
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Add,
    Bind,
    Call,
    Neg,
    Node,
    Pow,
    number,
    substitute,
    walk,
)

Evaluator = Callable[[Point], arb]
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
    """Rigorous values, which do not overflow. NaN compares as false, and so is no evidence."""
    symbols = (family.label, family.prediction, *family.parameters)
    at = enclosure(node, symbols)
    return lambda point: at(*(point[symbol] for symbol in symbols))


def negative_point(node: Node, family: Family, walls: Sequence[Node] = ()) -> Point | None:
    """A point that meets the conditions, where a formula is negative or not real."""
    known, term = (*family.known, *walls), Term.of(node)
    # Asking for the sign of a large factor would cost more than evaluating it.
    doubtful = term / term.part(lambda f: len([*walk(f)]) < 60 and sign(f, known) > 0)
    # A normaliser that is left as an integral has no rigorous value.
    integrals = doubtful.part(lambda f: isinstance(f, Bind) and not mentions(f, family.label))
    rest = (doubtful / integrals).node
    value_at = evaluator(rest, family)
    roots = [(evaluator(root, family), evaluator(base, family)) for root, base in _roots(rest)]

    def is_unreal(point: Point) -> bool:
        """A pole, as at the closed end of a support, is not: it takes nothing from a density."""
        return any(base(point) < 0 and not root(point).is_finite() for root, base in roots)

    for parameters in parameter_points(family):
        for label in labels_to_try(family, parameters):
            value = value_at(point := {family.label: label} | parameters)
            if (value < 0 or (not value.is_finite() and is_unreal(point))) and admits(known, point):
                return point
    return None


def _roots(node: Node) -> Iterator[tuple[Node, Node]]:
    """The parts that may not be real where their argument is negative, and that argument."""
    for part in dict.fromkeys(walk(node)):
        match part:
            case Call("log" | "sqrt", (base,)):
                yield part, base
            case Pow(base, power) if Term.of(power).powers or Term.of(power).coefficient % 1:
                yield part, base


def ends_at(family: Family, parameters: Point) -> tuple[float, float]:
    """Of the support."""
    support = family.support
    if support.values:
        members = [float(enclosure(at_point(each, parameters))()) for each in support.values]
        return min(members), max(members)
    low, high = (
        far if is_endless(end) else float(enclosure(at_point(end, parameters))())
        for end, far in ((support.low, -inf), (support.high, inf))
    )
    return low, high


def labels_to_try(family: Family, parameters: Point) -> list[Fraction]:
    """Around the prediction and the ends of the support, the plainest first."""
    low, high = ends_at(family, parameters)
    ends = (Fraction(end).limit_denominator(100) for end in (low, high) if abs(end) < 1e300)
    centres = {parameters[family.prediction], Fraction(0), *ends}
    labels = {c + side * offset for c in centres for side in (1, -1) for offset in _OFFSETS}
    whole = family.support.discrete and not family.support.values
    inside = (y for y in labels if low <= y <= high and (y.denominator == 1 or not whole))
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
        value = value_at({family.label: Fraction(10) ** (way * digits)} | parameters)
        masses.append(abs(value) * arb(10) ** (way * digits))
        if masses[-1] > 1e300:
            return True
        if not (masses[-1] > 1e-300 and masses[-1] > masses[0] * 1e-9):
            return False
    before, last = masses[2] / masses[1], masses[3] / masses[2]
    # A power of t, however small, falls faster at each stage; 1/log t loses a steady 3/4.
    return bool(last > 0.999 or (last > 0.24 and last > before**2))

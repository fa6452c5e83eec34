"""Is it a density? It must be non-negative, with total mass 1, wherever its conditions hold."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

from symbolic_nll.errors import AssumptionError, NotADensityError
from symbolic_nll.kernel.decide import decide
from symbolic_nll.kernel.queries import closed_form, estimates, holds
from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.models.family import Family
from symbolic_nll.models.logarithm import without_walls
from symbolic_nll.models.points import Point, admits, points
from symbolic_nll.models.split import as_options
from symbolic_nll.models.symbols import free_symbols
from symbolic_nll.models.terms import Term, sign
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Neg,
    Node,
    Relation,
    number,
    substitute,
)

MASS_TOLERANCE = 1e-6  # quadrature is trusted no further
_PARAMETER_POINTS = 12
_OFFSETS = sorted(
    {Fraction(k, 10) for k in range(40)}
    | {Fraction(k, 2) for k in range(8, 24)}
    | {k * Fraction(10) ** power for k in (1, 2, 5) for power in range(-4, 7)}
)


def checked(family: Family) -> tuple[Verdict, Verdict]:
    """The verdicts on sign and mass. What is no density is refused, with the evidence."""
    try:
        return _verdicts(family)
    except NotADensityError:
        bounded = free_symbols(*family.conditions)
        free = [s for s in (*family.parameters, family.prediction) if s not in bounded]
        signs: list[Node] = [Relation(">", symbol, ZERO) for symbol in free]
        if not signs or not _is_density(family, signs):
            raise
    for condition in reversed(signs.copy()):
        fewer = [other for other in signs if other != condition]
        signs = fewer if _is_density(family, fewer) else signs
    needed = " and ".join(map(plain, signs))
    raise AssumptionError(f"this is a density only if {needed}; add {as_options(signs)}")


def _is_density(family: Family, extra: Sequence[Node]) -> bool:
    with suppress(NotADensityError):
        return bool(_verdicts(replace(family, conditions=(*family.conditions, *extra))))
    return False


def _verdicts(family: Family) -> tuple[Verdict, Verdict]:
    return checked_sign(family), _checked_mass(family)


def _refusal(family: Family, evidence: str) -> NotADensityError:
    return NotADensityError(f"{plain(family.formula)} is not a density: {evidence}")


def checked_sign(family: Family) -> Verdict:
    verdict = decide(Relation(">=", family.formula, ZERO), family.known)
    if verdict.counterexample:
        example = verdict.counterexample
        raise _refusal(family, f"it is negative at {example.where}, where it is {example.left}")
    if verdict.status is not Status.PROVED and family.scalar:
        _search_for_a_fault(family)
    return verdict


def _search_for_a_fault(family: Family) -> None:
    """Scan far into the tails, for a value that is negative or not real."""
    density, walls = without_walls(family.formula)
    known = (*family.known, *walls)
    doubtful = Term.of(density) / Term.of(density).part(lambda f: sign(f, known) > 0)
    value_at = _evaluator(doubtful.node, family)
    for point in islice(_parameter_points(family), _PARAMETER_POINTS):
        for label in _labels(family, point):
            at = {family.label: label} | point
            value = value_at(at)
            if (value.imag or value.real < 0) and admits(known, at):
                exact = substitute(family.formula, {s: number(v) for s, v in at.items()})
                if holds(Relation("<", exact, ZERO), ()):
                    raise _refusal(family, f"it is negative at {_written(at)}")
                if value.imag and not holds(Relation(">=", exact, ZERO), ()):
                    raise _refusal(family, f"it has no real value at {_written(at)}")


def _parameter_points(family: Family) -> Iterator[Point]:
    return points((family.prediction, *family.parameters), family.conditions, {})


def _labels(family: Family, point: Point) -> list[Fraction]:
    """Around 0, 1 and the prediction, and near the ends of the support."""
    low, high = (
        _evaluator(end, family)({family.label: Fraction(0)} | point).real
        for end in (family.support.low, family.support.high)
    )
    ends = (Fraction(float(end)).limit_denominator(100) for end in (low, high) if abs(end) < 1e300)
    centres = {point[family.prediction], *ends}
    labels = {c + side * offset for c in centres for side in (1, -1) for offset in _OFFSETS}
    inside = (y for y in labels if low <= float(y) <= high)
    whole = (y for y in inside if y.denominator == 1 or not family.support.discrete)
    return sorted(whole, key=lambda y: (y.denominator, abs(y)))


def _evaluator(node: Node, family: Family) -> Callable[[Point], Any]:
    """Values in mpmath, which does not overflow. They are NaN at a pole."""
    import mpmath

    from symbolic_nll.syntax.bridge import sympy, to_sympy

    symbols = (family.label, family.prediction, *family.parameters)
    function = sympy.lambdify([*map(to_sympy, symbols)], to_sympy(node), "mpmath", dummify=True)

    def value_at(point: Point) -> Any:
        values = (mpmath.mpf(point[s].numerator) / point[s].denominator for s in symbols)
        with suppress(ArithmeticError, ValueError, TypeError, MemoryError):
            return mpmath.mpmathify(function(*values))
        return mpmath.nan

    return value_at


def _written(point: Point) -> str:
    return ", ".join(f"{plain(symbol)} = {float(value):g}" for symbol, value in point.items())


def _checked_mass(family: Family) -> Verdict:
    mass = family.support.total(family.formula)
    verdict = decide(Relation("=", mass, ONE), family.conditions)
    if verdict.status is Status.PROVED:
        return verdict
    if fault := _wrong_mass(family, mass, verdict):
        raise _refusal(family, f"{fault}; --normalise divides it by its mass")
    if verdict.status is not Status.TESTED and (fault := divergence(family)):
        raise _refusal(family, f"its mass is infinite: {fault}")
    form = closed_form(mass, family.conditions)
    if form and form.conditions:
        needed = " and ".join(map(plain, form.conditions))
        raise _refusal(
            family, f"its mass is finite only if {needed}; add {as_options(form.conditions)}"
        )
    return verdict


def _wrong_mass(family: Family, mass: Node, verdict: Verdict) -> str:
    if example := verdict.counterexample:
        from symbolic_nll.models.integrals import tidied

        form = closed_form(mass, family.conditions)
        value = f"{plain(tidied(form.value, family.conditions))}, which is " if form else ""
        return f"its mass is {value}{example.left}" + f" at {example.where}" * bool(example.point)
    if verdict.status is not Status.TESTED:
        for point, estimate in estimates(mass, family.conditions):
            if estimate is not None and abs(estimate - 1) > MASS_TOLERANCE:
                where = ", ".join(f"{name} = {text}" for name, text in point.items())
                return f"by quadrature its mass is {estimate:.7g}" + f" at {where}" * bool(where)
    return ""


def divergence(family: Family) -> str:
    """Numerical evidence that the formula falls off too slowly at an end, or rises too fast."""
    if not family.scalar or family.support.values:
        return ""
    y, support = family.label, family.support
    places = {support.low: 1, support.high: -1}
    for end, side in ({family.prediction: 1} | places).items():
        endless = end in (INFINITY, Neg(INFINITY))
        if support.discrete and not endless:
            continue
        origin = ZERO if endless else end
        step = y if (side > 0) != endless else Neg(y)
        value_at = _evaluator(substitute(family.formula, {y: Add((origin, step))}), family)
        for point in islice(_parameter_points(family), _PARAMETER_POINTS):
            if _persists(value_at, point, family, 1 if endless else -1):
                return f"it is not integrable as {plain(y)} → {plain(end)}, at {_written(point)}"
    return ""


def _persists(value_at: Callable[[Point], Any], point: Point, family: Family, way: int) -> bool:
    """Whether the mass between the distances t and t² stays large, as t goes to 0 or infinity."""
    masses = []
    for digits in (4, 16, 64, 256, 1024, 4096):
        distance = Fraction(10) ** (way * digits)
        value = abs(value_at({family.label: distance} | point))
        masses.append(value * distance.numerator / distance.denominator * digits)
        if not 1e-40 < masses[-1] < 1e40:
            return bool(masses[-1] >= 1e40 and (digits > 4 or masses[-1] > 10**400))
    return bool(masses[-1] > 0.9 * masses[-2])

"""Exported code against the kernel's rigorous values."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from symbolic_nll.errors import Error
from symbolic_nll.models.checks.points import Point, admits
from symbolic_nll.models.checks.scan import ends_at
from symbolic_nll.models.export.plan import Plan
from symbolic_nll.models.export.samples import Arrays, Samples
from symbolic_nll.models.problem import Problem
from symbolic_nll.syntax.plain import plain

TOLERANCE = 1e-6
_LARGEST = 1e150  # a larger loss may overflow on the way
_ROUNDING = Fraction(1, 10**15)
_APPROACH = [Fraction(side, 2**bits) for bits in (80, 60) for side in (1, -1)]


def hold_against_kernel(function: Callable[..., Any], plan: Plan, problem: Problem) -> None:
    """Raises an Error where the NumPy function differs, or where no point could be compared."""
    family = problem.family
    known = (*family.known, *(problem.prior.family.conditions if problem.prior else ()))
    samples, compared = Samples(plan, family, known), False
    for point, arrays in samples:
        exact = _value_or_limit(samples, point, arrays)
        allowed = TOLERANCE * max(1, abs(float(exact)))
        if not (abs(exact) < _LARGEST and exact.rad() < allowed / 10):
            continue
        values = {symbol: float(value) for symbol, value in point.items()} | arrays
        if plan.classes:
            values[family.label] -= ends_at(family, point)[0]
        arguments = [np.asarray(values[symbol]) for symbol in plan.arguments]
        try:
            with np.errstate(all="ignore"):
                found = float(function(*arguments))
        except (ArithmeticError, ValueError, TypeError) as error:
            raise Error(f"this loss cannot be written as code that runs: {error}") from None
        if abs(found - float(exact)) <= allowed:
            compared = True
        elif admits(known, point) and _is_steady(samples, point, arrays, allowed):
            named = zip(plan.arguments, arguments, strict=True)
            where = ", ".join(f"{plain(name).strip()} = {value.tolist()}" for name, value in named)
            raise Error(
                f"this loss cannot be written safely: at {where} the code gives {found:.9g}, "
                f"and the value is {float(exact):.9g}"
            )
    if not compared:
        raise Error("no point was found at which the code for this loss could be checked")


def _value_or_limit(samples: Samples, point: Point, arrays: Arrays) -> arb:
    """Where y = μ or μ = 0 makes the formula 0/0, the value that it nears from both sides."""
    exact, mu = samples.exact(point, arrays), samples.family.prediction
    if exact.is_finite() or point.get(mu) not in (0, point.get(samples.family.label, 0)):
        return exact
    first, *others = (samples.exact(point | {mu: point[mu] + step}, arrays) for step in _APPROACH)
    return first if all(abs(value - first) < TOLERANCE / 10 for value in others) else exact


def _is_steady(samples: Samples, point: Point, arrays: Arrays, allowed: float) -> bool:
    """Whether the value survives the rounding of y - μ. Beside a pole no code can be held to it."""
    family = samples.family
    if family.support.discrete or not family.scalar:
        return True
    y, exact = point[family.label], _value_or_limit(samples, point, arrays)
    step = _ROUNDING * max(abs(y), abs(point[family.prediction]) * family.is_additive)
    beside = (point | {family.label: y + side * step} for side in (1, -1))
    return all(abs(_value_or_limit(samples, p, arrays) - exact) < allowed for p in beside)

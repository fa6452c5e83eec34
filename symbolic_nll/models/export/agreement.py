"""Exported code against the kernel's rigorous values."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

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


def hold_against_kernel(function: Callable[..., Any], plan: Plan, problem: Problem) -> None:
    """Raises an Error where the NumPy function differs, or where no point could be compared."""
    family = problem.family
    known = (*family.known, *(problem.prior.family.conditions if problem.prior else ()))
    samples, compared = Samples(plan, family, known), False
    for point, arrays in samples:
        exact = samples.exact(point, arrays)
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


def _is_steady(samples: Samples, point: Point, arrays: Arrays, allowed: float) -> bool:
    """Whether the value survives the rounding of y - μ. Beside a pole no code can be held to it."""
    family = samples.family
    if family.support.discrete or not family.scalar:
        return True
    y, exact = point[family.label], samples.exact(point, arrays)
    step = _ROUNDING * max(abs(y), abs(point[family.prediction]) * family.is_additive)
    beside = (samples.exact(point | {family.label: y + side * step}, arrays) for side in (1, -1))
    return all(abs(value - exact) < allowed for value in beside)

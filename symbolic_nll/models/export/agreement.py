"""Exported code against the kernel's rigorous values."""

from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from symbolic_nll.errors import Error
from symbolic_nll.models.checks.points import Point, admits
from symbolic_nll.models.checks.scan import ends_at
from symbolic_nll.models.export.plan import Plan
from symbolic_nll.models.export.samples import Arrays, Samples
from symbolic_nll.models.export.tape import gradients
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Symbol

TOLERANCE = 1e-6
GRADIENT_TOLERANCE = 1e-4
_LARGEST = 1e150  # a larger loss may overflow on the way
_ROUNDING = Fraction(1, 10**15)
_APPROACH = [Fraction(side, 2**bits) for bits in (80, 60) for side in (1, -1)]

Function = Callable[..., Any]


def hold_values(function: Function, samples: Samples) -> list[Point]:
    """The points that were compared. Raises an Error where the function differs, or for none."""
    plan, family, compared = samples.plan, samples.family, []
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
            compared.append(point)
        elif admits(samples.known, point) and _is_steady(samples, point, arrays, allowed):
            raise _unsafe(plan, values, f"gives {found:.9g}, and the value is {float(exact):.9g}")
    if not compared:
        raise Error("no point was found at which the code for this loss could be checked")
    return compared


def hold_gradients(
    function: Function, samples: Samples, points: list[Point], trained: Collection[Symbol]
) -> None:
    """Raises an Error where the gradient by a trained scalar differs."""
    arguments = samples.plan.arguments
    with np.errstate(all="ignore"):
        slopes = gradients(function, *(np.array([float(p[s]) for p in points]) for s in arguments))
    for symbol, column in zip(arguments[1:], slopes, strict=True):
        if symbol not in trained:
            continue
        slope = samples.slope(symbol)
        for point, found in zip(points, column, strict=True):
            exact = slope(point)
            allowed = GRADIENT_TOLERANCE * max(1, abs(float(exact)))
            if not abs(exact) < _LARGEST or abs(found - float(exact)) <= allowed:
                continue
            # At a kink, or where one rounding changes the gradient, no code can be held to it.
            step = _ROUNDING * (abs(point[symbol]) or 1)
            beside = [point | {symbol: point[symbol] + side * step} for side in (1, -1)]
            if all(admits(samples.known, p) and abs(slope(p) - exact) < allowed for p in beside):
                fault = f"has the gradient {found:.9g} by {plain(symbol)}, not {float(exact):.9g}"
                raise _unsafe(samples.plan, {s: float(x) for s, x in point.items()}, fault)


def _unsafe(plan: Plan, values: Arrays, fault: str) -> Error:
    named = (f"{plain(s).strip()} = {np.asarray(values[s]).tolist()}" for s in plan.arguments)
    return Error(f"this loss cannot be written safely: at {', '.join(named)} the code {fault}")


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

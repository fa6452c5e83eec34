"""The points at which code is tried, ordinary and far out, and a formula's exact value there."""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import isfinite, prod
from typing import Any

import numpy as np
from flint import arb

from symbolic_nll.models.algebra.shapes import UNSTATED, is_identity, sizes_in
from symbolic_nll.models.algebra.symbols import free_symbols, unfolded
from symbolic_nll.models.checks.points import Point, admits, points
from symbolic_nll.models.checks.scan import at_point, ends_at
from symbolic_nll.models.export.arrays import lists_in, vector_of
from symbolic_nll.models.export.plan import Plan
from symbolic_nll.models.family import Family
from symbolic_nll.proof.queries import enclosure
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import (
    PI,
    TWO,
    Bind,
    Call,
    Div,
    Neg,
    Node,
    Relation,
    Symbol,
    add,
    bindings,
    call,
    multiply,
    number,
    rebuild,
    substitute,
    subtract,
)

Arrays = dict[Symbol, Any]

_PARAMETER_POINTS = 8
_FAR_PREDICTIONS = (-100, -40, -18, 0, 18, 40, 100)
# A density that narrows as the prediction grows tends to peak at 0, 1/2 or 1, where terms cancel.
_DISTANCES = (0, 1e-4, 0.37, 0.5, 1, 1.3, 2.7, 45, 1e3, 1e6)
_TINY = (1e-12, 1e-40)  # distances from an end of the support at 0
_H = number(Fraction(1, 2**60))
_LENGTH = 3  # of the label; any other size is 2
# The kernel has no value of Γ far out. There the error of this series is below 10⁻³⁰.
_STIRLING = "exp((x - 1/2)*log(x) - x + log(2*pi)/2 + 1/(12*x) - 1/(360*x**3))"
_STIRLING_FROM = number(2 * 10**6)


class Samples:
    """Every value is one that a float holds exactly."""

    def __init__(self, plan: Plan, family: Family, known: Sequence[Node]) -> None:
        self.plan, self.family, self.known = plan, family, known
        self.shapes = dict(lists_in(plan.meant, family.shapes)) | family.shapes | plan.shapes
        usual = (UNSTATED, *self.shapes.get(family.label, self.shapes.get(family.prediction, ())))
        sizes = (UNSTATED, *sizes_in(self.shapes))
        self.sizes = {size: Fraction(_LENGTH if size in usual else 2) for size in sizes}
        symbols = (family.prediction, *family.parameters, *plan.arguments)
        self.numbers = [
            symbol
            for symbol in dict.fromkeys((*symbols, *free_symbols(plan.meant)))
            if symbol not in (family.label, *sizes) and not self._is_of_array(symbol)
        ]
        scalars = [family.label, *self.numbers]
        self._meant = _with_stirling(plan.meant)
        self._at: Callable[..., arb] | None = (
            None if self.shapes else enclosure(self._meant, scalars)
        )

    def _is_of_array(self, symbol: Symbol) -> bool:
        is_entry = bool(free_symbols(*symbol.sub)) and vector_of(symbol, self.shapes) in self.shapes
        return is_entry or symbol in self.shapes

    def __iter__(self) -> Iterator[tuple[Point, Arrays]]:
        draws, y = random.Random(0), self.family.label
        for parameters in self._parameters():
            arrays = {symbol: self._drawn(symbol, draws) for symbol in self.shapes}
            if y in arrays:
                yield parameters, arrays
            else:
                yield from (({y: label} | parameters, arrays) for label in self._labels(parameters))

    def exact(self, point: Point, arrays: Arrays) -> arb:
        if self._at:
            return self._at(*(point[symbol] for symbol in (self.family.label, *self.numbers)))
        first = int(ends_at(self.family, point)[0]) if self.plan.classes else 1
        return enclosure(_written_out(at_point(self._meant, point), arrays, first))()

    def slope(self, symbol: Symbol) -> Callable[[Point], arb]:
        """A central difference with a step far below a float's resolution. For scalars only."""
        ends = (substitute(self._meant, {symbol: add([symbol, step])}) for step in (_H, Neg(_H)))
        scalars = [self.family.label, *self.numbers]
        # The kernel strives for relative accuracy, which a slope of 0 never reaches.
        at = enclosure(add([Div(subtract(*ends), multiply([TWO, _H])), PI]), scalars)
        return lambda point: at(*(point[each] for each in scalars)) - arb.pi()

    def _parameters(self) -> Iterator[Point]:
        mu = self.family.prediction
        supply = points(self.numbers, self.known, dict.fromkeys(self.numbers, 2))
        found = [
            {symbol: Fraction(float(value)) for symbol, value in point.items()} | self.sizes
            for point in islice(supply, _PARAMETER_POINTS)
        ]
        yield from found
        if found and mu in self.numbers:
            far = (found[0] | {mu: Fraction(value)} for value in _FAR_PREDICTIONS)
            yield from (point for point in far if admits(self.known, point))

    def _labels(self, parameters: Point) -> list[Fraction]:
        family = self.family
        low, high = ends = ends_at(family, parameters)
        centres = (0, float(parameters.get(family.prediction, 0)), *filter(isfinite, ends))
        distances = _DISTANCES + _TINY * (0 in ends)
        labels = [
            c + side * distance for c in centres for distance in distances for side in (1, -1)
        ]
        labels += map(float, parameters.values())  # a peak may lie at a parameter
        if family.support.values:
            inside = [float(enclosure(at_point(v, parameters))()) for v in family.support.values]
        elif family.support.discrete:
            inside = [round(label) for label in labels if low <= round(label) <= high]
        else:
            inside = [label for label in labels if low < label < high]
        return [*map(Fraction, dict.fromkeys(inside))]

    def _drawn(self, symbol: Symbol, draws: random.Random) -> Any:
        """A matrix is symmetric only where it has to be, and bounded entries lie in (0, 1)."""
        shape = [_whole(at_point(size, self.sizes)) for size in self.shapes[symbol]]
        array = np.reshape([draws.randint(-16, 16) / 8 for _ in range(prod(shape))], shape)
        if len(shape) == 1:
            bounded = (vector_of(s, self.shapes) for s in free_symbols(*self.known) if s.sub)
            return (abs(array) + 1 / 8) / 4 if symbol in bounded else array
        diagonal = np.eye(shape[0], shape[1])
        if is_identity(symbol):
            return diagonal
        described = (c.left for c in self.known if isinstance(c, Relation) and c.op == "is")
        return 8 * diagonal + ((array + array.T) / 2 if symbol in described else array)


def _with_stirling(node: Node) -> Node:
    match node := rebuild(node, _with_stirling):
        case Call("gamma", (x,)) if free_symbols(x):
            series = substitute(formula(_STIRLING), bindings("x", [x]))
            return call("cases", series, Relation(">", x, _STIRLING_FROM), node)
        case Call(name) if name in FUNCTIONS and "gamma" in (FUNCTIONS[name].means or ""):
            return _with_stirling(unfolded(node))
    return node


def _whole(node: Node) -> int:
    return round(float(enclosure(node)()))


def _written_out(node: Node, arrays: Arrays, first: int) -> Node:
    """With numbers for the arrays and for their entries, and each sum term by term."""
    match node:
        case Symbol() if node in arrays:
            rows = arrays[node].reshape(len(arrays[node]), -1).tolist()
            return call("matrix", *(call("tuple", *map(number, map(Fraction, r))) for r in rows))
        case Symbol(_, (index,)) if (vector := vector_of(node, arrays)) in arrays:
            return number(Fraction(arrays[vector][_whole(index) - first]))
        case Bind("sum" | "prod" as kind, index, domain, body):
            low, high = map(_whole, domain) if domain else (first, first + _LENGTH - 1)
            members = (substitute(body, {index: number(k)}) for k in range(low, high + 1))
            return _written_out((add if kind == "sum" else multiply)(members), arrays, first)
    return rebuild(node, lambda child: _written_out(child, arrays, first))

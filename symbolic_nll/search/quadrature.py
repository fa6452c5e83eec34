"""Estimates of integrals and series. They are not rigorous, so they never prove or refute."""

from collections.abc import Callable
from functools import partial
from heapq import heappop, heappush
from itertools import pairwise
from math import cos, fsum, pi
from operator import mul

from flint import arb, fmpq

from symbolic_nll.kernel.evaluation import Evaluator
from symbolic_nll.kernel.scalars import Imprecise, Real
from symbolic_nll.terms.term import (
    Add,
    Bind,
    Div,
    Neg,
    Number,
    Term,
    Variable,
    infinite_sign,
    rebuild,
)
from symbolic_nll.terms.work import Undefined

TOLERANCE = 1e-7
REACH = 4.5  # in t, where x is about exp(70)
MAX_PIECES = 100
MAX_TERMS = 600


def estimate(evaluate: Evaluator, term: Bind) -> Real:
    name, fixed = term.variable, dict[Variable, Real]()
    body = _folded(evaluate, term.body, name, fixed)

    def height(part: Term, x: Real) -> Real:
        return evaluate.at(part, fixed | {name: x})

    if term.kind == "sum":
        return _series(lambda k: height(body, fmpq(k)), evaluate.whole(term.domain[0]))
    low, high = (infinite_sign(end) or arb(evaluate.value(end)) for end in term.domain)
    parts = _summands(body) if any(map(infinite_sign, term.domain)) else [body]
    return sum((_integral(partial(height, part), low, high) for part in parts), arb(0))


def _summands(node: Term) -> list[Term]:
    """One peak may hide a distant one. A difference stays whole, as its halves may diverge."""
    match node:
        case Add(terms) if not any(isinstance(term, Neg) for term in terms):
            return [part for term in terms for part in _summands(term)]
        case Div(top, bottom):
            return [Div(part, bottom) for part in _summands(top)]
    return [node]


def _folded(evaluate: Evaluator, term: Term, name: Variable, fixed: dict[Variable, Real]) -> Term:
    """The term with what does not depend on the variable worked out once."""
    if isinstance(term, Number) or term.is_array or (isinstance(term, Bind) and name in term.free):
        return term
    if name in term.free:
        return rebuild(term, lambda child: _folded(evaluate, child, name, fixed))
    try:
        value = evaluate.value(term)
    except Undefined:
        return term  # it may stand in a case that is never taken
    fixed[stand_in := Variable(name.spelling, mark=f"{name.mark}{len(fixed)}")] = value
    return stand_in


def _series(term: Callable[[int], Real], start: int) -> Real:
    total, size, small = arb(0), 0.0, 0
    for k in range(start, start + MAX_TERMS):
        total += (value := arb(term(k)))
        size += abs(float(value))
        small = small + 1 if abs(float(value)) < size * 1e-14 else 0
        if small >= 12:
            return total + arb(0, size * 1e-11)  # the tail that is left out
    raise Imprecise


def _clenshaw_curtis(n: int) -> list[float]:
    """Weights at cos(k pi/n). The ends are nodes, so no kink can hide beyond the outermost one."""

    def weight(k: int) -> float:
        waves = (
            cos(2 * j * k * pi / n) * (1 + (2 * j < n)) / (4 * j * j - 1)
            for j in range(1, n // 2 + 1)
        )
        return (1 - fsum(waves)) * (1 + (0 < k < n)) / n

    return [weight(k) for k in range(n + 1)]


_FINE, _COARSE = _clenshaw_curtis(16), _clenshaw_curtis(8)


def _integral(f: Callable[[Real], Real], low: Real, high: Real) -> Real:
    """A double-exponential change of variable tames the ends, and bisection finds the kinks."""
    if isinstance(low, int) and low == high:
        raise Undefined

    def g(t: float) -> float:
        s, ds = arb(t).sinh() * 1.5, arb(t).cosh() * 1.5
        if isinstance(low, int) and isinstance(high, int):
            x, dx = s.sinh(), s.cosh() * high
        elif isinstance(low, int) or isinstance(high, int):
            end, side, order = (low, high, high) if isinstance(high, int) else (high, low, -low)
            x, dx = end + s.exp() * side, s.exp() * order
        else:
            x, dx = low + (high - low) / (1 + (-2 * s).exp()), (high - low) / (2 * s.cosh() ** 2)
        try:
            return float((f(x) * dx * ds).mid())
        except Imprecise:
            if abs(t) < 2:
                raise
            return 0.0

    def piece(a: float, b: float) -> tuple[float, float, float, float]:
        """Minus the error, the value, and the ends."""
        heights = [g((a + b + (b - a) * cos(k * pi / 16)) / 2) * (b - a) / 2 for k in range(17)]
        fine, coarse = fsum(map(mul, _FINE, heights)), fsum(map(mul, _COARSE, heights[::2]))
        return -abs(fine - coarse), fine, a, b

    cuts = [-REACH, -2.4, -1.3, -0.6, 0.013, 0.65, 1.35, 2.4, REACH]
    try:
        pieces = sorted(piece(a, b) for a, b in pairwise(cuts))
        edges = abs(g(REACH)) + abs(g(-REACH))
        while len(pieces) < MAX_PIECES:
            size = fsum(abs(value) for _, value, _, _ in pieces)
            if edges > size * TOLERANCE:
                break
            if -fsum(error for error, *_ in pieces) <= size * TOLERANCE * 3:
                if not 1e-30 < size < 1e30:
                    break
                return arb(fsum(value for _, value, _, _ in pieces), size * TOLERANCE * 30)
            _, _, a, b = heappop(pieces)
            heappush(pieces, piece(a, (a + b) / 2))
            heappush(pieces, piece((a + b) / 2, b))
    except (OverflowError, ValueError):
        pass
    raise Imprecise

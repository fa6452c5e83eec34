"""The mass by numbers, where no closed form gives it. What may have missed a peak is not used."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, pairwise
from math import fsum, inf, isfinite

from symbolic_nll.models.algebra.terms import expanded, terms
from symbolic_nll.models.checks.points import Point, admits, points
from symbolic_nll.models.checks.scan import at_point, ends_at, evaluator, labels_to_try, written
from symbolic_nll.models.family import Family
from symbolic_nll.proof.queries import estimates
from symbolic_nll.syntax.tree import Node

TOLERANCE = 1e-3  # numbers are trusted no further
_POINTS = 3
_TERMS = 1000  # that are added one by one
_REACH = 9 * 10**6  # the kernel has no factorial of much more
_NEAR = 30  # quadrature finds a peak within this distance of 0


def wrong_mass(family: Family) -> str:
    """The evidence that the mass is not 1, or nothing."""
    if not family.scalar:
        return ""
    symbols = (family.prediction, *family.parameters)
    # A wrong normaliser is often right where the parameters are 1.
    supply = points(symbols, family.conditions, dict.fromkeys(symbols, 2))
    for point in islice(supply, _POINTS):
        low, high = _bounds(family, point)
        if low > 1 + TOLERANCE or high < 1 - TOLERANCE:
            if not family.support.discrete:
                return f"by quadrature its mass is {low:.7g} at {written(point)}"
            total = f"about {(low + high) / 2:.3g}" if isfinite(high) else f"more than {low:.3g}"
            return f"its terms add up to {total} at {written(point)}"
    return ""


def mass_is_steady(family: Family) -> bool:
    """Whether the mass is seen to stay the same as the prediction alone moves."""
    if not family.scalar:
        return False
    mu = family.prediction
    supply = list(islice(points((mu, *family.parameters), family.conditions, {mu: 2}), 6))
    moved = (supply[0] | {mu: other[mu]} for other in supply)
    tried = islice((point for point in moved if admits(family.conditions, point)), _POINTS)
    masses = [low for point in tried if (low := _bounds(family, point)[0])]
    return len(masses) > 1 and max(masses) < min(masses) * (1 + TOLERANCE)


def peaks(density: Node) -> list[Node]:
    """The parts of a mixture."""
    parts = [part for term in terms(density) for part in expanded(term)]
    is_mixture = all(part.coefficient > 0 for part in parts)
    return [part.node for part in parts] if is_mixture else [density]


def _bounds(family: Family, point: Point) -> tuple[float, float]:
    return (_series if family.support.discrete else _integral)(family, point)


def _quadrature(family: Family, density: Node, point: Point) -> float | None:
    found = estimates(at_point(family.support.total(density), point), (), 1)
    return found[0][1] if found else None


def _integral(family: Family, point: Point) -> tuple[float, float]:
    """Each part of a mixture has its own integral, so that none hides another."""
    parts = peaks(family.formula)
    masses = [_quadrature(family, part, point) for part in parts]
    low = fsum(mass for mass in masses if mass)
    complete = None not in masses and low < 1 - TOLERANCE
    return low, low if complete and not any(_has_far_peak(family, p, point) for p in parts) else inf


def _has_far_peak(family: Family, density: Node, point: Point) -> bool:
    """Values do not underflow, so the foot of a peak shows however narrow the peak is."""
    value_at, labels = evaluator(density, family), labels_to_try(family, point)
    for side in (1, -1):
        outwards = sorted((y for y in labels if side * y > _NEAR), key=abs)
        values = [value_at({family.label: y} | point) for y in outwards]
        if any(after > before for before, after in pairwise(values)):
            return True
    return False


def _series(family: Family, point: Point) -> tuple[float, float]:
    """The tail is taken in growing blocks, each between its first term and the next."""
    low, high = ends_at(family, point)
    if family.support.others or family.support.values:
        return 0, inf
    value_at = evaluator(family.formula, family)
    start = int(low if isfinite(low) else high if isfinite(high) else 0)
    least = most = 0.0
    for first, side, count in ((start, 1, high - start + 1), (start - 1, -1, start - low)):
        edges = list(_block_edges(count))
        values = [value_at({family.label: Fraction(first + side * k)} | point) for k in edges]
        for (a, before), (b, after) in pairwise(zip(edges, values, strict=True)):
            if not before.is_finite() or (b > a + 1 and not after.lower() <= before.upper()):
                return least, inf
            least += float(before + after * (b - a - 1) if b > a + 1 else before)
            most += float(before * (b - a))
        if count > edges[-1] and not values[-1] * edges[-1] < TOLERANCE / 100:
            return least, inf
    return least, most


def _block_edges(count: float) -> Iterator[int]:
    edge = 0
    while edge < min(count, _REACH):
        yield edge
        edge += 1 if edge < _TERMS else edge // 20
    yield int(min(count, edge))

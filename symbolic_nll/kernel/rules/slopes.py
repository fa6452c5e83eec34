"""What the sign of a derivative tells about a function of one variable on an interval."""

from collections.abc import Callable, Iterator

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser, is_bound
from symbolic_nll.kernel.algebra.polynomial import ONE, ZERO, Atom, Poly
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.term import Relation, Variable, call, replaced
from symbolic_nll.terms.work import TooLarge, Undecidable, Undefined

MAX_VARIABLES = 3
_ROUGH = (
    "abs",
    "holds",
    "floor",
    "apply",
    "turn",
    "parity",
    "int",
    "E",
    "total",
    "normal",
    "trace",
    "entry",
    "det",
)


def is_smooth(poly: Poly, name: Variable) -> bool:
    return not any(atom.kind in _ROUGH and name in atom.free for atom in poly.deep_atoms())


def stationary_points(nf: Normaliser, slope: Poly, x: Atom) -> Iterator[Poly]:
    """Roots of the slope's linear factors, then 0 and 1 in case it has none."""
    for f, power in nf.factor(slope)[1].items():
        line = f.coefficients(x, deep=True)
        if power > 0 and line and len(line) == 2 and nf.facts.has(line[1], NONZERO):
            yield nf.divide(-line[0], line[1])
    yield from (ZERO, ONE)


def slope_between(nf: Normaliser, poly: Poly, x: Atom, point: Poly, side: int) -> int | None:
    """The signs of the slope strictly between `point` and x, for x on the given side of it.

    None unless the function is smooth there and continuous up to both ends.
    """
    name = own("x")
    node = replaced(written(poly), term_of(x), name)
    low, high = (point, x.poly)[::side]
    listed = nf.conditions
    nf.conditions = {}
    try:
        with nf.scope():
            try:
                nf.facts.learn(high - low, POSITIVE)
            except Contradiction:
                return 0
            with nf.under(Mode.CHECK, {name: point}):
                nf.value(node)
            with nf.ranging(low, high) as t, nf.under(Mode.CHECK, {name: t.poly}):
                if nf.facts.has(low, NONNEGATIVE):
                    nf.facts.learn(t.poly, POSITIVE, is_news=True)
                slope = nf.value(call("provided", derivative(node, name), node))
                return None if nf.conditions else nf.facts.signs(slope)
    except (Contradiction, Undefined):
        return None
    finally:
        nf.conditions = listed


def is_positive(
    proves: Callable[[Relation], bool], nf: Normaliser, poly: Poly, *, strict: bool
) -> bool:
    """Whether the function falls towards some point from both sides, and is not negative there."""
    variables = [
        a
        for a in dict.fromkeys(poly.deep_atoms())
        if a.kind == "symbol" and a.args[0].sort.kind == "real" and not is_bound(a.poly)
    ]
    for x in [a for a in variables if not nf.is_integer(a.poly) and is_smooth(poly, a.args[0])][
        :MAX_VARIABLES
    ]:
        try:
            slope = nf.quietly(derivative(written(poly), term_of(x)))
            for point in stationary_points(nf, slope, x):
                right, left = (slope_between(nf, poly, x, point, side) for side in (1, -1))
                if right is None or left is None or right & NEGATIVE or left & POSITIVE:
                    continue
                least = Relation(
                    ">" if strict else ">=",
                    replaced(written(poly), term_of(x), written(point)),
                    typed.ZERO,
                )
                if strict and not (right | left) & NULL and nf.facts.has(x.poly - point, NONZERO):
                    least = Relation(">=", least.left, least.right)
                if proves(least):
                    return True
        except TooLarge:
            raise
        except (Undecidable, Undefined):
            continue
    return False

"""What the sign of a derivative tells about a function of one variable on an interval."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONZERO, NULL, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE, ZERO, Atom, Poly
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import atom_tree, written
from symbolic_nll.kernel.problem.derivatives import derivative
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.verdict import TooLarge, Undecidable, Undefined
from symbolic_nll.syntax import tree
from symbolic_nll.syntax.tree import Node, Relation, Symbol, call, substitute

if TYPE_CHECKING:
    from symbolic_nll.kernel.prove import Prover

MAX_VARIABLES = 3
_ROUGH = ("abs", "holds", "floor", "apply", "turn", "parity", "int", "E", "trace", "det")


def is_smooth(poly: Poly, name: str) -> bool:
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
    name = "!x"
    node = substitute(written(poly), {atom_tree(x): Symbol(name)})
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
            with nf.ranging(low, high, discrete=False) as t, nf.under(Mode.CHECK, {name: t.poly}):
                slope = nf.value(call("provided", derivative(node, Symbol(name)), node))
                return None if nf.conditions else nf.facts.signs(slope)
    except (Contradiction, Undefined):
        return None
    finally:
        nf.conditions = listed


def is_positive(
    prover: Prover, nf: Normaliser, poly: Poly, case: tuple[Node, ...], *, strict: bool
) -> bool:
    """Whether the function falls towards some point from both sides, and is not negative there."""
    variables = [
        a
        for a in dict.fromkeys(poly.deep_atoms())
        if a.kind == "symbol" and a.args[0][0] not in "@#"
    ]
    for x in [
        a for a in variables if not nf.is_integer(a.poly) and is_smooth(poly, family(atom_tree(a)))
    ][:MAX_VARIABLES]:
        try:
            slope = nf.quietly(derivative(written(poly), atom_tree(x)))
            for point in stationary_points(nf, slope, x):
                right, left = (slope_between(nf, poly, x, point, side) for side in (1, -1))
                if right is None or left is None or right & NEGATIVE or left & POSITIVE:
                    continue
                least = Relation(
                    ">" if strict else ">=",
                    substitute(written(poly), {atom_tree(x): written(point)}),
                    tree.ZERO,
                )
                if strict and not (right | left) & NULL and nf.facts.has(x.poly - point, NONZERO):
                    least = Relation(">=", least.left, least.right)
                if (proof := prover.prove(least, case, ours=True)) and not proof.conditions:
                    return True
        except TooLarge:
            raise
        except (Undecidable, Undefined):
            continue
    return False

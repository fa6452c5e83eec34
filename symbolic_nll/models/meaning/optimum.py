"""The best constant prediction, from the sign of the mean loss's derivative.

That derivative is a weight times (what c stands for - what the data say), so the loss falls until
the two meet and rises afterwards.
"""

from typing import Any

import sympy

from symbolic_nll.models.algebra.symbols import mentions, unused
from symbolic_nll.models.algebra.terms import sign
from symbolic_nll.models.algebra.tidying import signed
from symbolic_nll.models.family import Family
from symbolic_nll.models.meaning.findings import Finding, established
from symbolic_nll.models.naming import has_kinks
from symbolic_nll.models.wording import inline
from symbolic_nll.models.writing.notation import Notation
from symbolic_nll.syntax.bridge import from_sympy, to_sympy
from symbolic_nll.syntax.tree import (
    ONE,
    TWO,
    ZERO,
    Bind,
    Derivative,
    Div,
    Mul,
    Node,
    Number,
    Relation,
    call,
    multiply,
    substitute,
    subtract,
)


def best_constant(loss: Node, gradient: Node, family: Family) -> Finding | None:
    parts = (_step if has_kinks(loss) else _linear)(gradient, family)
    if parts is None:
        return None
    y, mu = family.label, family.prediction
    notation = Notation.read("function", y, family.names - {y.name})
    c = unused(family.names | notation.names, "c", "m")

    def at(node: Node) -> Node:
        return substitute(node, {y: notation.of_example(y), mu: c})

    def mean(node: Node) -> Node:
        whole = Bind("sum", notation.index, (ONE, notation.count), at(node))
        return Mul((Div(ONE, notation.count), whole))

    weight, target, statistic = parts
    side = "<" if sign(weight, family.known) < 0 and not has_kinks(loss) else ">"
    given = [at(condition) for condition in family.known if mentions(condition, y, mu)]
    if has_kinks(loss):
        gap, direction = subtract(mean(statistic), target), []
        given.append(at(Relation("!=", y, mu)))
        name = "the median" if target == Div(ONE, TWO) else f"the {inline(target)}-quantile"
        why = f"the share of labels below {inline(c)} reaches {inline(target)}"
        why += "; a whole interval may do equally well"
    else:
        gap = subtract(at(target), mean(statistic))
        direction = [Derivative(at(target), c)] * (target != mu or side == "<")
        why = inline(Relation("=", at(target), mean(statistic)))
        means = {(mu, y): "the mean", (call("log", mu), call("log", y)): "the geometric mean"}
        name = means.get((target, statistic), f"the {inline(c)} with {why}")
    claims = [Relation("=", Derivative(mean(loss), c), multiply([at(weight), gap]))]
    signed_parts = (part for part in (at(weight), *direction) if not isinstance(part, Number))
    claims += [Relation(side, part, ZERO) for part in signed_parts]
    words = (
        f"The best constant prediction {inline(c)} is {name}. The mean loss falls and then rises, "
        f"since its derivative changes sign only where {why}."
    )
    return established(name, words, claims, family.known, given)


def _linear(gradient: Node, family: Family) -> tuple[Node, Node, Node] | None:
    """w, h and T with gradient = w(mu) (h(mu) - T(y))."""
    y, mu = (signed(symbol, family.known) for symbol in (family.label, family.prediction))
    weights: dict[Any, Any] = {}
    for term in sympy.Add.make_args(sympy.expand(signed(gradient, family.known))):
        weight, statistic = term.as_independent(y, as_Add=False)
        weights[statistic] = weights.get(statistic, 0) + weight
    rest = weights.pop(sympy.S.One, None)
    if rest is None or len(weights) != 1:
        return None
    ((statistic, weight),) = weights.items()
    if statistic.has(mu):
        return None
    tidy = (sympy.factor(sympy.powsimp(part)) for part in (-weight, -rest / weight))
    return from_sympy(next(tidy)), from_sympy(next(tidy)), from_sympy(statistic)


def _step(gradient: Node, family: Family) -> tuple[Node, Node, Node] | None:
    """w, τ and 1[y < mu] with gradient = w (1[y < mu] - τ)."""
    y, mu, distance = (
        to_sympy(family.label),
        to_sympy(family.prediction),
        sympy.Dummy(positive=True),
    )
    above, below = (to_sympy(gradient).subs(y, mu + side * distance) for side in (1, -1))
    if above.has(distance) or below.has(distance):
        return None
    jump = sympy.expand(below - above)
    under = call("indicator", Relation("<", family.label, family.prediction))
    return from_sympy(jump), from_sympy(sympy.factor(-above / jump)), under

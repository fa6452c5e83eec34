"""Values of integrals, series, limits and expectations at a sample point."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from flint import arb, fmpq

from symbolic_nll.kernel.algebra.integrals import is_unevaluated
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import lowest_powers, monomial
from symbolic_nll.kernel.algebra.ring import numerator
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import rational, written
from symbolic_nll.kernel.numeric import quadrature
from symbolic_nll.kernel.numeric.evaluate import Evaluator
from symbolic_nll.kernel.numeric.scalars import Imprecise, Real
from symbolic_nll.kernel.problem.primitives import family, infinite_sign, is_matrix
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import TooLarge, Undecidable, Undefined
from symbolic_nll.syntax.tree import (
    INFINITY,
    PI,
    ZERO,
    Apply,
    Bind,
    Call,
    Div,
    Node,
    Relation,
    Symbol,
    call,
    free_names,
    substitute,
    walk,
)

CELLS = 256


def is_analytic(node: Node) -> bool:
    """Whether it takes more than finitely many operations to evaluate."""
    if not isinstance(node, Bind):
        return False
    return node.kind in ("int", "lim") or len(node.domain) != 2 or INFINITY in node.domain


def for_sampling(problem: Problem) -> Problem:
    """With denominators cleared from its equations, which often leaves them linear in something."""
    equations = [f for f in problem.facts if isinstance(f, Relation) and f.op == "="]
    if not any(isinstance(node, Div) for node in walk(*equations)):
        return problem
    others = [fact for fact in problem.facts if fact not in equations]
    try:
        nf = Normaliser(replace(problem, facts=others, may_add_conditions=False))
        for fact in equations:
            if not is_matrix(fact.left):
                top = numerator(nf.value(fact.left) - nf.value(fact.right))[0]
                top *= monomial(tuple((a, -k) for a, k in lowest_powers(top) if k < 0))
                fact = Relation("=", call("provided", written(top), fact.left, fact.right), ZERO)
            others.append(fact)
    except (Contradiction, Undecidable, Undefined):
        return problem
    return replace(problem, facts=others)


def by_table(evaluator: Evaluator, node: Node) -> Real:
    """Rigorous: the closed form once the point's numbers are put in."""
    assert evaluator.point
    problem, free = evaluator.point.problem, free_names(node)
    arrays = {n.args[0] for n in walk(node) if isinstance(n, Call) and n.name == "array"}
    heads = {n.function for n in walk(node) if isinstance(n, Apply)}
    if isinstance(node, Bind) and node.kind == "lim":
        _approach(evaluator, node)
    others, values = {PI, INFINITY, *arrays, *heads}, dict[Node, Node]()
    for symbol in dict.fromkeys(walk(node)):
        fixed = isinstance(symbol, Symbol) and free_names(symbol) <= free and symbol not in others
        averaged = isinstance(node, Call) and family(symbol) in problem.random
        if fixed and not averaged and isinstance(value := evaluator.value(symbol), fmpq):
            values[symbol] = rational(value)
    try:
        nf = Normaliser(replace(problem, may_add_conditions=False))
        with nf.under(Mode.CHECK):
            closed = nf.value(substitute(node, values))
    except TooLarge:
        raise
    except (Contradiction, Undecidable):
        raise Imprecise from None
    if nf.conditions or any(
        is_unevaluated(a) or a.kind in ("E", "min", "max") or a.kind.startswith("arg")
        for a in closed.deep_atoms()
    ):
        raise Imprecise
    finite = Evaluator(evaluator.point)
    finite.env = evaluator.env
    return finite.value(written(closed))


def _approach(evaluator: Evaluator, limit: Bind) -> None:
    """Raises Undefined unless the body has a value near the point, from the first side."""
    point, *sides = limit.domain
    if far := infinite_sign(point):
        near = fmpq(far * 1000)
    else:
        near = evaluator.value(point) - (evaluator.value(sides[0]) if sides else -1) * fmpq(1, 1000)
    with suppress(Imprecise):
        evaluator.at(limit.body, family(limit.variable), near)


def rigorously(evaluator: Evaluator, node: Node) -> Real:
    """By the table, or over a finite range by enclosing the integrand on each of many cells."""
    try:
        return by_table(evaluator, node)
    except Imprecise:
        proper = isinstance(node, Bind) and node.kind == "int" and len(node.domain) == 2
        if not isinstance(node, Bind) or not proper or any(map(infinite_sign, node.domain)):
            raise
    assert isinstance(node.variable, Symbol)
    low, high = (arb(evaluator.value(end)) for end in node.domain)
    cuts = (low + (high - low) * k / CELLS for k in range(CELLS + 1))
    heights = (evaluator.at(node.body, node.variable.name, a.union(b)) for a, b in pairwise(cuts))
    return sum(heights) * (high - low) / CELLS


def by_quadrature(evaluator: Evaluator, node: Node) -> Real:
    """An estimate that owes nothing to the table, wherever there is a way to make one."""
    if isinstance(node, Bind) and node.kind in ("int", "sum") and len(node.domain) == 2:
        if node.kind == "sum" and node.domain[1] != INFINITY:
            raise Imprecise
        return quadrature.estimate(evaluator, node)
    return by_table(evaluator, node)


def by_probing(evaluator: Evaluator, node: Node) -> Real:
    """Any linear stand-in, which shows only that an arbitrary integrand can be defined."""
    if not isinstance(node, Bind) or not isinstance(node.variable, Symbol):
        if isinstance(node, Call) and evaluator.point:
            return evaluator.point.expectation(evaluator, node)
        raise Imprecise
    unlimited = len(node.domain) != 2 and node.kind != "lim"
    if not (unlimited or any(isinstance(n, Apply) for n in walk(node.body))):
        return by_table(evaluator, node)
    ends = [
        evaluator.value(end)
        for end in node.domain
        if len(node.domain) == 2 and not infinite_sign(end)
    ]
    if node.kind == "sum" or len(ends) == 2:
        inside = ends[0] if node.kind == "sum" else (ends[0] + ends[1]) / 2
    else:
        inside = ends[0] + (-1 if infinite_sign(node.domain[0]) else 1) if ends else fmpq(1, 3)
    assert evaluator.point
    if node.variable.name in evaluator.point.problem.shapes:
        return evaluator.value(node.body)
    return evaluator.at(node.body, node.variable.name, inside)

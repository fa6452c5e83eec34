"""Rigorous values of integrals, series, limits and means at a point."""

from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise

from flint import arb, fmpq

from symbolic_nll.kernel.algebra.normal import Mode
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.evaluation import Evaluator
from symbolic_nll.kernel.points import Point, argument
from symbolic_nll.kernel.rules import matrices
from symbolic_nll.kernel.rules.normalising import Inconsistent, normaliser
from symbolic_nll.kernel.scalars import Imprecise, Real
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.term import (
    Bind,
    Call,
    Member,
    Number,
    Relation,
    Term,
    Variable,
    call,
    infinite_sign,
    rebuild,
    shape_of,
    substitute,
    walk,
)
from symbolic_nll.terms.work import TooLarge, Undecidable

CELLS = 256


def evaluator(sequent: Sequent, point: Point) -> Evaluator:
    lawful = (fact.body.children[0].free for fact in sequent.stating("law"))
    random = frozenset(v for names in lawful for v in names if v.sort.random)
    return Evaluator(point, partial(rigorously, sequent), random)


def rigorously(sequent: Sequent, evaluate: Evaluator, term: Bind) -> Real:
    """By the table, or over a finite range by enclosing the integrand on each of many cells."""
    try:
        return by_table(sequent, evaluate, term)
    except Imprecise:
        if term.kind != "int" or len(term.domain) != 2 or any(map(infinite_sign, term.domain)):
            raise
    low, high = (arb(evaluate.value(end)) for end in term.domain)
    cuts = (low + (high - low) * k / CELLS for k in range(CELLS + 1))
    heights = (evaluate.at(term.body, {term.variable: a.union(b)}) for a, b in pairwise(cuts))
    return sum(heights) * (high - low) / CELLS


def by_table(sequent: Sequent, evaluate: Evaluator, term: Bind) -> Real:
    """The closed form once the point's numbers are put in. It leans on no assumed equation."""
    if term.kind == "lim":
        _approach(evaluate, term)
    has_arrays = any(each.is_array for each in walk(term))  # their rules need sizes as letters
    found = _closed(sequent, term if has_arrays else concrete(evaluate, term))
    finite = Evaluator(evaluate.point, lawful=evaluate.lawful)
    if found is None or (found[1] and not has_arrays):
        raise Imprecise
    if not all(finite.at(condition, evaluate.env) for condition in found[1]):
        raise Imprecise
    return finite.at(found[0], evaluate.env)


@lru_cache(maxsize=64)
def _closed(sequent: Sequent, term: Bind) -> tuple[Term, tuple[Term, ...]] | None:
    """Its normal form, and what that needs."""
    facts = (f for f in sequent.facts if not (isinstance(f.body, Relation) and f.body.op == "="))
    try:
        nf = normaliser(Sequent(term, (*facts,)))
        with nf.under(Mode.CHECK):
            if term.body.is_array:
                return matrices.value(nf, call("operator", term, *shape_of(term.body))).written(), (
                    *nf.conditions,
                )
            return written(nf.value(term)), (*nf.conditions,)
    except TooLarge:
        raise
    except (Inconsistent, Contradiction, Undecidable):
        return None


def concrete(evaluate: Evaluator, term: Term, bound: frozenset[Variable] = frozenset()) -> Term:
    """With the point's rational values and its formulas put in, for all but what is bound."""
    match term:
        case Member(function) if function in evaluate.point.formulas:
            return concrete(evaluate, with_formulas(evaluate.point, term), bound)
        case Call("given", (key, known)):
            return call("given", key, concrete(evaluate, known, bound))
        case Variable(_, sort) | Member(Variable(_, sort)) if term.free.isdisjoint(bound):
            value = evaluate.value(term) if sort.kind in ("real", "integer") else None
            return Number(value) if isinstance(value, fmpq) else term
        case Bind(_, variable):
            bound |= {variable}
    return rebuild(term, lambda child: concrete(evaluate, child, bound))


def with_formulas(point: Point, term: Term) -> Term:
    term = rebuild(term, partial(with_formulas, point))
    if not isinstance(term, Member) or term.variable not in point.formulas:
        return term
    formula = point.formulas[term.variable]
    for position in term.orders:
        formula = derivative(formula, argument(position))
    return substitute(formula, {argument(i): slot for i, slot in enumerate(term.slots)})


def _approach(evaluate: Evaluator, limit: Bind) -> None:
    """Raises Undefined unless the body has a value near the point, from the first side."""
    point, *sides = limit.domain
    if far := infinite_sign(point):
        near = fmpq(far * 1000)
    else:
        near = evaluate.value(point) - (evaluate.value(sides[0]) if sides else -1) * fmpq(1, 1000)
    with suppress(Imprecise):
        evaluate.at(limit.body, {limit.variable: near})

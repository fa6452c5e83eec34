"""Goals about argmin and argmax, which are sets, and about the optimal value."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from symbolic_nll.kernel.algebra.masks import NEGATIVE, POSITIVE
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.rules import extremes, monotone, properties, slopes
from symbolic_nll.kernel.rules.comparisons import Proof, Prover
from symbolic_nll.kernel.rules.consequences import Consequence, doubled
from symbolic_nll.kernel.rules.monotone import Names, Objective
from symbolic_nll.kernel.rules.normalising import normaliser
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES, Fact, Sequent, is_optimum
from symbolic_nll.terms.showing import words
from symbolic_nll.terms.term import (
    REAL,
    ZERO,
    Bind,
    Call,
    Member,
    Mul,
    Number,
    Relation,
    Term,
    Variable,
    conjuncts,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms.work import Undecidable, Undefined


class Problem(NamedTuple):
    """`sequent` has the limits on the candidates among its hypotheses."""

    sequent: Sequent
    variables: Names
    objectives: list[Objective]
    limits: tuple[Term, ...]
    any_set: bool


def problem_of(sequent: Sequent) -> Problem:
    optima = [side for side in sequent.goal.children if isinstance(side, Call) and is_optimum(side)]
    _, domain, *names = optima[0].args
    if any(other.args[1:] != optima[0].args[1:] for other in optima):
        raise Undecidable("the two optima are over different variables or sets")
    every = conjuncts(domain)
    limits = tuple(t for t in every if not (isinstance(t, Call) and t.name == "candidate"))
    return Problem(
        sequent.asking(sequent.goal, map(Fact, limits)),
        frozenset(name for name in names if isinstance(name, Variable)),
        [Objective(each.args[0], 1 if "min" in each.name else -1) for each in optima],
        limits,
        limits != every,
    )


def _kinds(sequent: Sequent) -> list[str]:
    return [t.name for t in sequent.goal.children if isinstance(t, Call) and is_optimum(t)]


def prove(sequent: Sequent) -> Proof | None:
    problem, kinds = problem_of(sequent), _kinds(sequent)
    if len(kinds) == 1:
        if (located := _located(sequent)) is None:
            raise Undecidable("no rule finds this optimum")
        place, equation, needs = located
        proof = Prover(sequent.asking(equation, map(Fact, needs))).prove(equation)
        method = f"the only optimum is at {words(place)}"
        return proof and replace(proof, method=method, conditions=(*needs, *proof.conditions))
    if all(kind.startswith("arg") for kind in kinds):
        nf = normaliser(problem.sequent)
        with suppress(Contradiction, Undefined):
            if monotone.is_monotone(nf, problem.variables, problem.objectives):
                method = "each objective is a strictly monotone function of the other"
                return Proof(method, (*nf.conditions,))
        raise Undecidable("neither objective is shown to be an increasing function of the other")
    first, second = (objective.body for objective in problem.objectives)
    both_ways = (Relation("=", first, second), Relation("=", second, first))
    if kinds[0] == kinds[1] and all(
        Prover(problem.sequent).lemma(r, ours=False) for r in both_ways
    ):
        return Proof("the objectives are equal")
    raise Undecidable("two optimal values are only compared through equal objectives")


def consequences(sequent: Sequent) -> list[Consequence]:
    problem, kinds = problem_of(sequent), _kinds(sequent)
    if len(kinds) == 2:
        return [_same_order(problem, all(kind.startswith("arg") for kind in kinds))]
    if located := _located(sequent):
        _, equation, needs = located
        return [
            Consequence("optimum", sequent.asking(equation, map(Fact, needs)), equation.children)
        ]
    (objective,), claimed = problem.objectives, sequent.goal.children[1]
    if kinds[0].startswith("arg"):
        claimed = substitute(objective.body, dict.fromkeys(problem.variables, claimed))
    goal = Relation(">=" if objective.side > 0 else "<=", objective.body, claimed)
    return [Consequence("better", problem.sequent.asking(goal), goal.children)]


def _same_order(problem: Problem, are_sets: bool) -> Consequence:
    """Unequal objectives alone refute nothing, unless there may be just two candidates in all."""
    both, twins = doubled(problem.sequent, sorted(problem.variables, key=repr))
    pairs = [(body, substitute(body, twins)) for body, _ in problem.objectives]
    sides = problem.objectives[0].side * problem.objectives[1].side
    goal = Relation(">=", Mul((Number(sides), *(subtract(*pair) for pair in pairs))), ZERO)
    bodies = (objective.body for objective in problem.objectives)
    arbitrary = problem.any_set or all(_is_arbitrary(body, problem.variables) for body in bodies)
    return Consequence("order", both.asking(goal), (*pairs[0], *pairs[1]), are_sets and arbitrary)


def _is_arbitrary(term: Term, variables: Names) -> bool:
    """Whether the variables are only arguments of functions that may take just two values."""
    match term:
        case _ if term.free.isdisjoint(variables):
            return True
        case Member(function, slots, ()) if function not in variables:
            named = (s.args[0] if isinstance(s, Call) and s.name == "array" else s for s in slots)
            return all(slot in variables or _is_arbitrary(slot, variables) for slot in named)
        case Member() | Variable():
            return False
    return all(_is_arbitrary(child, variables) for child in term.children)


@lru_cache(maxsize=8)
def _located(sequent: Sequent) -> tuple[Term, Relation, tuple[Term, ...]] | None:
    """The one point that the objective falls towards, the goal at it, and what that needs."""
    problem, other = problem_of(sequent), sequent.goal.children[1]
    (variable, *more), (objective,) = problem.variables, problem.objectives
    if problem.any_set or more or variable in other.free:
        raise Undecidable("an optimum is only found over one real variable")
    is_point = _kinds(sequent)[0].startswith("arg")
    for place, needs in _turning_points(problem, variable, [other] * is_point):
        if _is_feasible(sequent.asking(sequent.goal, map(Fact, needs)), problem, {variable: place}):
            value = place if is_point else substitute(objective.body, {variable: place})
            return place, Relation("=", value, other), needs
    return None


def _turning_points(
    problem: Problem, variable: Variable, guesses: list[Term]
) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Points that the objective strictly falls towards from both sides, with what that needs."""
    nf, (objective,) = normaliser(problem.sequent), problem.objectives
    arrays = (t for t in walk(objective.body) if isinstance(t, Call) and t.name == "array")
    if array := next((each for each in arrays if each.args[0] is variable), None):
        with suppress(Contradiction, Undefined):
            monotone.defined_throughout(nf, problem.variables, [objective.body])
            for view in monotone.views(nf, problem.variables, objective):
                yield from extremes.minimisers(nf, view, array)
    x = nf.quietly(variable).atom if variable.sort == REAL else None
    if x is None or x in nf.finite or x in nf.whole:
        return
    with suppress(Contradiction, Undefined, Undecidable):
        monotone.defined_throughout(nf, problem.variables, [objective.body])
        for view in monotone.views(nf, problem.variables, objective):
            if not slopes.is_smooth(view, variable):
                continue
            slope = nf.quietly(derivative(written(view), variable))
            for place in (*slopes.stationary_points(nf, slope, x), *map(nf.quietly, guesses)):
                right, left = (slopes.slope_between(nf, view, x, place, s) for s in (1, -1))
                if right in (0, POSITIVE) and left in (0, NEGATIVE):
                    yield written(place), (*nf.conditions,)


def _is_feasible(sequent: Sequent, problem: Problem, place: dict[Variable, Term]) -> bool:
    """The limits under the argmin may leave no candidate at all, so they are not leaned on."""
    about = [fact for fact in problem.sequent.facts if not fact.free.isdisjoint(place)]
    bodies = (fact.replaced(place).body for fact in about)
    return not any(fact.variables for fact in about) and all(_holds(sequent, b) for b in bodies)


def _holds(sequent: Sequent, condition: Term) -> bool:
    match condition:
        case Relation():
            return Prover(sequent).lemma(condition, ours=True)
        case Bind("all", index, (low, high), body):
            k = index.twin(condition.free | sequent.goal.free)
            within = (Fact(Relation("<=", *pair)) for pair in ((low, k), (k, high)))
            return _holds(sequent.asking(sequent.goal, within), substitute(body, {index: k}))
        case Call(name) if name in MATRIX_PROPERTIES:
            proof = properties.prove(sequent.asking(condition))
            return bool(proof and not proof.conditions)
    return False

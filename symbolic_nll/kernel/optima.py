"""Claims about argmin and argmax, which are sets, and about the optimal value."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symbolic_nll.kernel import calculus, enclosures
from symbolic_nll.kernel.algebra.masks import NEGATIVE, POSITIVE
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.comparison import BUG, Comparison, proved, refuted, undecided
from symbolic_nll.kernel.line import Objective
from symbolic_nll.kernel.monotone import defined_throughout, monotone, views
from symbolic_nll.kernel.ordinary import prove_for_ordinary_values
from symbolic_nll.kernel.problem.derivatives import derivative
from symbolic_nll.kernel.problem.primitives import family, shown
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.prove import Proof, Prover, normaliser
from symbolic_nll.kernel.verdict import Status, Undecidable, Undefined, Verdict
from symbolic_nll.syntax.names import without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ONE,
    OPTIMA,
    TWO,
    ZERO,
    Bind,
    Call,
    Div,
    Node,
    Pow,
    Relation,
    Symbol,
    free_names,
    is_plain,
    parts,
    substitute,
    walk,
)


def is_optimum(node: Node) -> bool:
    """The largest of x_1, ..., x_n has two limits, and is an ordinary value."""
    if not (isinstance(node, Bind) and node.kind in OPTIMA):
        return False
    return len(node.domain) != 2 or any(
        isinstance(d, Relation) or (isinstance(d, Call) and d.name in ("and", "or"))
        for d in node.domain
    )


def decide(problem: Problem, claim: Relation) -> Verdict:
    first, second = claim.left, claim.right
    first, second = (first, second) if is_optimum(first) else (second, first)
    assert isinstance(first, Bind)
    if claim.op != "=":
        raise Undecidable("an optimum can only be compared by =")
    other = _aligned(problem, first, second) if is_optimum(second) else None
    if other is None and isinstance(first.variable, Pow):
        problem, first = _in_the_square(problem, first, first.variable)
    names, optima = _names(first, claim), [first, *filter(None, [other])]
    problem.refuse_pinned(names)
    if not all(free_names(optimum.body) & names for optimum in optima):
        shown_as = plain(first.variable)
        raise Undecidable(f"an objective shows no dependence on {shown_as}; define what does")
    limits = [part for each in (other or first).domain for part in parts(each, "and")]
    known = [fact for fact in limits if not (isinstance(fact, Relation) and fact.op == "in")]
    problem, any_set = replace(problem, facts=[*problem.facts, *known]), known != limits
    objectives = [Objective(each.body, 1 if "min" in each.kind else -1) for each in optima]
    if other is None:
        if any_set or len(names) > 1 or names & free_names(second):
            raise Undecidable("an optimum is only found over one real variable")
        return _attained(problem, first, objectives[0], second, known)
    if all(optimum.kind.startswith("arg") for optimum in optima):
        return _same_optimisers(problem, names, objectives, any_set)
    if first.kind == other.kind:
        verdict = Comparison(problem, Relation("=", first.body, other.body)).verdict()
        if verdict.status is Status.PROVED:
            return verdict
    raise Undecidable("two optimal values are only compared through equal objectives")


def _names(optimum: Bind, claim: Relation) -> set[str]:
    """The variables, with the families of their entries: theta_j moves with theta."""
    variables = [v.base if isinstance(v, Pow) else v for v in parts(optimum.variable, "tuple")]
    if not all(map(is_plain, variables)):
        raise Undecidable("the variable of an optimum must be a name without an index")
    names = {*map(family, variables)}
    stems = names | {*map(without_bold, names)}
    symbols = (node for node in walk(claim) if isinstance(node, Symbol) and not is_plain(node))
    return names | {name for s in symbols if s.name in stems for name in (s.name, family(s))}


def _aligned(problem: Problem, first: Bind, second: Node) -> Bind:
    """The second optimum in the variable of the first, over the set that they share."""
    assert isinstance(second, Bind)
    domain, body = second.domain, second.body
    if second.variable != first.variable:
        names = free_names(first.variable) | free_names(second.variable)
        tied = any(free_names(node) & names for node in (second, *problem.facts))
        if tied or not (is_plain(first.variable) and is_plain(second.variable)):
            raise Undecidable("the two optima are over different variables")
        renamed: dict[Node, Node] = {second.variable: first.variable}
        domain, body = tuple(substitute(d, renamed) for d in domain), substitute(body, renamed)
    omitted = problem.lenient and not (domain and first.domain)
    if domain != first.domain and not omitted:
        raise Undecidable("the two optima are over different sets")
    return Bind(second.kind, first.variable, domain or first.domain, body)


def _in_the_square(problem: Problem, optimum: Bind, square: Pow) -> tuple[Problem, Bind]:
    """An optimum over s**2, with s > 0, as one over a plain variable."""
    if square.exponent != TWO or not is_plain(square.base):
        raise Undecidable("the variable of an optimum must be a name, or the square of one")
    new = Symbol(f"{{{square.base.name}^2}}")
    root: dict[Node, Node] = {square.base: Pow(new, Div(ONE, TWO))}
    facts = [substitute(fact, root) for fact in (*problem.facts, *optimum.domain)]
    facts.append(Relation(">", new, ZERO))
    return replace(problem, facts=facts), Bind(
        optimum.kind, new, (), substitute(optimum.body, root)
    )


def _same_optimisers(
    problem: Problem, names: set[str], objectives: list[Objective], any_set: bool
) -> Verdict:
    obstacle = "neither objective is shown to be an increasing function of the other"
    try:
        proof = monotone(problem, names, objectives)
    except Undecidable as error:
        obstacle, proof = str(error), None
    if proof is None and problem.lenient:
        proof = prove_for_ordinary_values(problem, lambda each: monotone(each, names, objectives))
    if proof:
        agreement = enclosures.same_order(problem, names, objectives)
        if agreement is None:
            return undecided("no point was found where both objectives are defined")
        return proved(problem, proof) if agreement else undecided(BUG)
    example = enclosures.different_optimisers(problem, names, objectives, any_set=any_set)
    if example is None:
        return undecided(obstacle)
    return refuted(problem, "a point is optimal for one side only", example)


def _attained(
    problem: Problem, optimum: Bind, objective: Objective, other: Node, limits: list[Node]
) -> Verdict:
    """argmin A = a point, or min A = a value, from the one point that A falls towards."""
    variable, is_point = optimum.variable, optimum.kind.startswith("arg")
    assert isinstance(variable, Symbol)
    points: list[Node] = []

    def locate(each: Problem) -> Proof | None:
        for point, needs in _turning_points(each, variable, objective, [other] * is_point):
            if _is_feasible(each, variable, point, limits):
                points.append(point)
                return Proof("", needs)
        return None

    proof = locate(problem)
    if proof is None and problem.lenient:
        proof = prove_for_ordinary_values(problem, locate)
    if proof is None:
        example = enclosures.better_than(problem, variable, objective, other, is_point=is_point)
        if example is None:
            return undecided("no rule finds this optimum")
        return refuted(problem, "another point does better", example)
    value = points[-1] if is_point else substitute(objective.body, {variable: points[-1]})
    rest = replace(problem, conditions=[*problem.conditions, *proof.conditions])
    verdict = Comparison(rest, Relation("=", value, other)).verdict()
    place = plain(shown(points[-1]))
    return replace(verdict, reason=f"the only optimum is at {place}; {verdict.reason}")


def _turning_points(
    problem: Problem, variable: Symbol, objective: Objective, guesses: list[Node]
) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Points that the objective strictly falls towards from both sides, with what that needs."""
    nf, name = normaliser(replace(problem, may_add_conditions=False)), variable.name
    x = nf.quietly(variable).atom
    if x is None or name in {*problem.shapes, *problem.integers, *problem.finite}:
        return
    with suppress(Contradiction, Undefined, Undecidable):
        defined_throughout(nf, {name}, [objective.body])
        for view in (v for v in views(nf, {name}, objective) if calculus.is_smooth(v, name)):
            slope = nf.quietly(derivative(written(view), variable))
            for point in (*calculus.stationary_points(nf, slope, x), *map(nf.quietly, guesses)):
                right, left = (calculus.slope_between(nf, view, x, point, s) for s in (1, -1))
                if right in (0, POSITIVE) and left in (0, NEGATIVE):
                    yield written(point), (*nf.conditions,)


def _is_feasible(problem: Problem, variable: Symbol, point: Node, limits: list[Node]) -> bool:
    """The limits under the argmin may leave no candidate at all, so they are not leaned on."""
    if any(variable.name in free_names(fact) for fact in problem.general_facts()):
        return False
    prover = Prover(replace(problem, facts=[fact for fact in problem.facts if fact not in limits]))
    facts = (fact for fact in problem.facts if variable.name in free_names(fact))
    claims = (substitute(fact, {variable: point}) for fact in facts)
    proofs = (isinstance(claim, Relation) and prover.prove(claim, ours=True) for claim in claims)
    return all(proof and not proof.conditions for proof in proofs)

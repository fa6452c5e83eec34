"""Claims about argmin and argmax, which are sets, and about the optimal value."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from symbolic_nll.kernel import calculus, enclosures
from symbolic_nll.kernel.algebra import elementary, identities
from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONNEGATIVE, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import Poly, monomial, total
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.comparison import BUG, Comparison, proved, refuted, undecided
from symbolic_nll.kernel.line import Objective
from symbolic_nll.kernel.ordinary import prove_for_ordinary_values
from symbolic_nll.kernel.problem.derivatives import derivative
from symbolic_nll.kernel.problem.primitives import family, shown
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.prove import Proof, Prover, normaliser
from symbolic_nll.kernel.verdict import Status, Undecidable, Undefined, Verdict
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.names import without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ONE,
    OPTIMA,
    TWO,
    ZERO,
    Add,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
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
    first, second = (
        (claim.left, claim.right) if is_optimum(claim.left) else (claim.right, claim.left)
    )
    assert isinstance(first, Bind)
    if claim.op != "=":
        return undecided("an optimum can only be compared by =")
    if isinstance(first.variable, Pow) and not is_optimum(second):
        problem, first = _in_the_square(problem, first, first.variable)
    variables = [v.base if isinstance(v, Pow) else v for v in parts(first.variable, "tuple")]
    names = {variable.name for variable in variables if is_plain(variable)}
    if len(names) < len(variables):
        return undecided("the variable of an optimum must be a name without an index")
    stems = names | {*map(without_bold, names)}
    entries = [
        n for n in walk(claim) if isinstance(n, Symbol) and n.name in stems and not is_plain(n)
    ]
    names |= {name for entry in entries for name in (entry.name, family(entry))}
    both = isinstance(second, Bind) and is_optimum(second)
    if isinstance(second, Bind) and both and second.variable != first.variable:
        if (
            not is_plain(first.variable)
            or not is_plain(second.variable)
            or names & free_names(second)
            or any(
                free_names(fact) & (names | free_names(second.variable)) for fact in problem.facts
            )
        ):
            return undecided("the two optima are over different variables")
        renamed: dict[Node, Node] = {second.variable: first.variable}
        second = Bind(
            second.kind,
            first.variable,
            tuple(substitute(d, renamed) for d in second.domain),
            substitute(second.body, renamed),
        )
    if isinstance(second, Bind) and both and second.domain != first.domain:
        if not (problem.lenient and not (first.domain and second.domain)):
            return undecided("the two optima are over different sets")
        first = replace(first, domain=first.domain or second.domain)
    limits = [part for condition in first.domain for part in parts(condition, "and")]
    known = [fact for fact in limits if not (isinstance(fact, Relation) and fact.op == "in")]
    problem = replace(problem, facts=[*problem.facts, *known])
    objectives = [
        Objective(side.body, 1 if side.kind.endswith("min") else -1)
        for side in (first, second)
        if isinstance(side, Bind) and is_optimum(side)
    ]
    for objective in objectives:
        if not free_names(objective.body) & names:
            listed = ", ".join(map(plain, variables))
            return undecided(
                f"an objective shows no dependence on {listed}; define the names that depend on it"
            )
    any_set = len(known) < len(limits)
    if not both:
        if any_set or entries or not is_plain(first.variable) or names & free_names(second):
            return undecided("an optimum is only found over one real variable")
        return _attained(problem, first, objectives[0], second)
    assert isinstance(second, Bind)
    if not (first.kind.startswith("arg") and second.kind.startswith("arg")):
        same = (
            first.kind == second.kind
            and Comparison(problem, Relation("=", first.body, second.body)).verdict()
        )
        return (
            same
            if same
            else undecided("two optimal values are only compared through equal objectives")
        )
    return _same_optimisers(problem, names, objectives, any_set)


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
        proof = _monotone(problem, names, objectives)
    except Undecidable as error:
        obstacle, proof = str(error), None
    if proof is None and problem.lenient:
        proof = prove_for_ordinary_values(problem, lambda each: _monotone(each, names, objectives))
    if proof:
        agreement = enclosures.same_order(problem, names, objectives)
        if agreement is None:
            return undecided("no point was found where both objectives are defined")
        return proved(problem, proof) if agreement else undecided(BUG)
    example = enclosures.different_optimisers(problem, names, objectives, any_set=any_set)
    if example is None:
        return undecided(obstacle)
    return refuted(
        problem,
        Verdict(Status.REFUTED, "a point is optimal for one side only", counterexample=example),
    )


def _defined_throughout(nf: Normaliser, names: set[str], bodies: list[Node]) -> list[Poly]:
    """The objectives' values. What they need of the parameters is assumed or listed, as usual."""
    values, needed = [], dict[Node, None]()
    for body in bodies * 2:
        nf.conditions = {}
        with nf.under(Mode.CHECK):
            values.append(nf.value(body))
        for condition in nf.conditions:
            if free_names(condition) & names and not nf.problem.lenient:
                raise Undecidable(
                    "an objective may be undefined for some candidates; "
                    f"assume {plain(shown(condition))}"
                )
            if body is not bodies[0] or free_names(condition) & names:
                needed[condition] = None
        if len(values) == len(bodies) and not nf.news:
            break
    nf.conditions = needed
    return values[-len(bodies) :]


def _monotone(problem: Problem, names: set[str], objectives: list[Objective]) -> Proof | None:
    nf = normaliser(replace(problem, may_add_conditions=False))
    try:
        _defined_throughout(nf, names, [objective.body for objective in objectives])
        pairs = _in_turn(*(_views(nf, names, objective) for objective in objectives))
        if any(_is_rescaled(nf, names, a, b) for a, b in pairs):
            return Proof(
                "each objective is a strictly monotone function of the other", (*nf.conditions,)
            )
    except (Contradiction, Undefined):
        pass
    return None


def _in_turn(firsts: Iterator[Poly], seconds: Iterator[Poly]) -> Iterator[tuple[Poly, Poly]]:
    """Every pair, with the early members of both before the later, which cost more."""
    ours: list[Poly] = []
    theirs: list[Poly] = []
    for a, b in zip_longest(firsts, seconds):
        if a is not None:
            ours.append(a)
            yield from ((a, other) for other in theirs)
        if b is not None:
            theirs.append(b)
            yield from ((other, b) for other in ours)


def _views(nf: Normaliser, names: set[str], objective: Objective) -> Iterator[Poly]:
    """Functions with the same minimisers: with outer layers peeled off, then logged or squared."""
    node, side = objective.body, objective.side
    while node is not None:
        value = nf.quietly(node)
        yield value * side
        if (
            not isinstance(node, Add | Neg)
            and len(value.terms) <= 8
            and nf.facts.has(value, POSITIVE)
        ):
            yield elementary.log(nf, value) * side
        if isinstance(node, Call) and node.name == "abs":
            yield value * value * side
        inner, direction = _peeled(nf, names, node)
        if not direction:
            return
        node, side = inner, side * direction


def _peeled(nf: Normaliser, names: set[str], node: Node) -> tuple[Node, int]:
    """The one operand that varies, and whether the node rises (1) or falls (-1) with it; else 0."""

    def sign(operand: Node) -> int:
        return {POSITIVE: 1, NEGATIVE: -1}.get(nf.facts.signs(nf.quietly(operand)), 0)

    def varies(operand: Node) -> bool:
        return bool(free_names(operand) & names)

    match node:
        case Neg(inner):
            return inner, -1
        case Add(operands) | Mul(operands) if len(moving := [*filter(varies, operands)]) == 1:
            fixed = Mul((ONE, *(each for each in operands if not varies(each))))
            return moving[0], 1 if isinstance(node, Add) else sign(fixed)
        case Div(top, bottom) if not varies(bottom):
            return top, sign(bottom)
        case Div(top, bottom) if not varies(top):
            return bottom, -sign(top) * (sign(bottom) > 0)
        case Pow(base, exponent) if not varies(exponent):
            odd = isinstance(exponent, Number) and exponent.value % 2 == 1
            return base, sign(exponent) * (odd or nf.facts.has(nf.quietly(base), NONNEGATIVE))
        case Pow(base, exponent) if not varies(base) and sign(base) > 0:
            return exponent, sign(Add((base, Neg(ONE))))
        case Call("abs", (inner,)):
            return inner, elementary.orientation(nf, nf.quietly(inner))
        case Call(name, (inner,)) if name in FUNCTIONS and FUNCTIONS[name].increasing:
            return inner, 1
    return node, 0


def _is_rescaled(nf: Normaliser, names: set[str], a: Poly, b: Poly) -> bool:
    """Whether a = c b + d, with c > 0 and d free of the variables."""
    ours, theirs = (
        {m: c for m, c in each.collect(lambda atom: atom.free & names).items() if m}
        for each in (a, b)
    )
    for m in [m for m in theirs if m in ours][:2]:
        c = nf.divide(ours[m], theirs[m])
        rest = (a - b * c).collect(lambda atom: atom.free & names)
        moving = total(coefficient * monomial(m) for m, coefficient in rest.items() if m)
        if identities.vanishes(nf, moving) and nf.facts.has(c, POSITIVE):
            return True
    return False


def _attained(problem: Problem, optimum: Bind, objective: Objective, other: Node) -> Verdict:
    """argmin A = a point, or min A = a value, from the one point that A falls towards."""
    variable = optimum.variable
    assert isinstance(variable, Symbol)
    found: list[Node] = []

    def locate(each: Problem) -> Proof | None:
        point, proof = _only_optimiser(
            each, variable, objective, other if optimum.kind.startswith("arg") else None
        )
        found.append(point)
        return proof

    proof = None
    if variable.name not in problem.shapes and variable.name not in problem.integers:
        proof = (
            locate(problem)
            or (problem.lenient and prove_for_ordinary_values(problem, locate))
            or None
        )
    if proof is None:
        example = enclosures.better_than(
            problem, variable, objective, other, is_point=optimum.kind.startswith("arg")
        )
        if example is None:
            return undecided("no rule finds this optimum")
        return refuted(
            problem, Verdict(Status.REFUTED, "another point does better", counterexample=example)
        )
    point = next(each for each in reversed(found) if each != variable)
    value = (
        point if optimum.kind.startswith("arg") else substitute(objective.body, {variable: point})
    )
    rest = replace(problem, conditions=[*problem.conditions, *proof.conditions])
    verdict = Comparison(rest, Relation("=", value, other)).verdict()
    return replace(
        verdict, reason=f"the only optimum is at {plain(shown(point))}; {verdict.reason}"
    )


def _only_optimiser(
    problem: Problem, variable: Symbol, objective: Objective, guess: Node | None
) -> tuple[Node, Proof | None]:
    nf, name = normaliser(replace(problem, may_add_conditions=False)), variable.name
    try:
        (value,) = _defined_throughout(nf, {name}, [objective.body])
        x = nf.quietly(variable).atom
        for view in _views(nf, {name}, objective) if x is not None and value else ():
            assert x is not None
            if not calculus.is_smooth(view, name):
                continue
            slope = nf.quietly(derivative(written(view), variable))
            for point in (
                *calculus.stationary_points(nf, slope, x),
                *([nf.quietly(guess)] if guess else []),
            ):
                right, left = (calculus.slope_between(nf, view, x, point, side) for side in (1, -1))
                if (
                    right in (0, POSITIVE)
                    and left in (0, NEGATIVE)
                    and _is_feasible(problem, variable, written(point))
                ):
                    return written(point), Proof("", (*nf.conditions,))
    except (Contradiction, Undefined, Undecidable):
        pass
    return variable, None


def _is_feasible(problem: Problem, variable: Symbol, point: Node) -> bool:
    general = problem.general_facts()
    if (
        any(variable.name in free_names(fact) for fact in general)
        or variable.name in problem.finite
    ):
        return False
    facts = [
        substitute(fact, {variable: point})
        for fact in problem.facts
        if variable.name in free_names(fact)
    ]
    proofs = (
        isinstance(fact, Relation) and Prover(problem).prove(fact, ours=True) for fact in facts
    )
    return all(proof and not proof.conditions for proof in proofs)

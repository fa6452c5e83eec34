"""`A ∝ B`: the ratio is not zero and does not depend on the variable."""

from collections.abc import Sequence
from dataclasses import replace

from symbolic_nll.kernel.comparison import Comparison, undecided
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    PI,
    ZERO,
    Apply,
    Call,
    Div,
    Mul,
    Node,
    Relation,
    Symbol,
    free_names,
    fresh,
    is_plain,
    substitute,
    walk,
)

MAX_CANDIDATES = 6
_CUSTOMARY = (r"\theta", "x", "w", r"\mu", r"\lambda", "p", "y")


def _factors(node: Node) -> list[Node]:
    match node:
        case Mul(factors):
            return [part for factor in factors for part in _factors(factor)]
        case Div(top, bottom):
            return _factors(top) + _factors(bottom)
    return [node]


def _candidates(problem: Problem, claim: Relation) -> list[Symbol]:
    """Whoever writes ∝ drops the factors that lack the variable, so it is in all the rest."""
    heads = {node.function for node in walk(claim) if isinstance(node, Apply)}
    free = free_names(claim.right) - problem.counts - problem.integers
    symbols = [
        s
        for s in dict.fromkeys(walk(claim.right))
        if is_plain(s) and s.name in free and s not in (PI, *heads)
    ]
    named = [names for factor in _factors(claim.right) if (names := free_names(factor) - {PI.name})]
    common = [symbol for symbol in symbols if all(symbol.name in names for names in named)]
    rank = {name: i for i, name in enumerate(_CUSTOMARY)}
    usual = [symbol for symbol in common if symbol.name in rank]
    return sorted(usual or common or symbols, key=lambda symbol: rank.get(symbol.name, len(rank)))


def decide(problem: Problem, claim: Relation) -> Verdict:
    match claim.right:
        case Call("given", (right, *variables)):
            return _in(problem, claim.left, right, variables)
    candidates = _candidates(problem, claim)
    if not 0 < len(candidates) <= MAX_CANDIDATES:
        return undecided(r"cannot tell the variable of ∝; write \propto_{x}")
    verdicts = [_in(problem, claim.left, claim.right, [variable]) for variable in candidates]
    if verdicts[0].status is not Status.REFUTED or all(
        v.status is Status.REFUTED for v in verdicts
    ):
        return verdicts[0]
    holding = next(
        v
        for v, verdict in zip(candidates, verdicts, strict=True)
        if verdict.status is not Status.REFUTED
    )
    return undecided(
        f"it fails as a function of {plain(candidates[0])}, but may hold for {plain(holding)}; "
        r"write \propto_{x} to name the variable"
    )


def _in(problem: Problem, left: Node, right: Node, variables: Sequence[Node]) -> Verdict:
    """A(v) B(w) = A(w) B(v) for any two values v and w, and neither side is always zero."""
    names = {*map(family, variables)}
    facts = problem.general_facts()
    if not all(map(is_plain, variables)) or any(free_names(fact) & names for fact in facts):
        return undecided("the variable of ∝ must be a plain symbol with bounds of its own")
    if any(
        isinstance(n, Symbol) and n.name in names and not is_plain(n) for n in walk(left, right)
    ):
        return undecided("the variable of ∝ also stands with an index")
    problem.refuse_pinned(names)
    taken = set().union(*map(free_names, (left, right, *problem.facts, *facts)))
    twins: dict[Node, Node] = {v: fresh(family(v) + "'", taken) for v in variables}
    pairs = [(family(old), family(new)) for old, new in twins.items()]
    doubled = replace(
        problem,
        facts=[
            *problem.facts,
            *(substitute(fact, twins) for fact in problem.facts if free_names(fact) & names),
        ],
        integers=problem.integers | {new for old, new in pairs if old in problem.integers},
        finite=problem.finite
        | {new: problem.finite[old] for old, new in pairs if old in problem.finite},
        shapes=problem.shapes
        | {new: problem.shapes[old] for old, new in pairs if old in problem.shapes},
    )
    crossed = Relation(
        "=", Mul((left, substitute(right, twins))), Mul((substitute(left, twins), right))
    )
    verdict = Comparison(replace(doubled, claim=crossed), crossed).verdict()
    if verdict.status in (Status.PROVED, Status.CONDITIONAL, Status.TESTED):
        vanishing = Relation("=", Mul((left, right)), ZERO)
        if (
            not Comparison(replace(problem, lenient=False, doubts=[]), vanishing)
            .verdict()
            .counterexample
        ):
            return undecided("a side of ∝ may be zero throughout")
    listed = ", ".join(map(plain, variables))
    if verdict.status is Status.REFUTED:
        if problem.lenient:
            return undecided(
                f"the ratio depends on {listed}, but ∝ may be meant up to an added constant"
            )
        return replace(
            verdict,
            reason=f"the ratio depends on {listed}, as cross-multiplying at two values shows",
        )
    return replace(verdict, reason=f"{verdict.reason}; ∝ is read in the variable {listed}")

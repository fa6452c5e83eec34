"""What the hypotheses say is independent of what."""

from collections.abc import Collection, Iterable
from itertools import combinations, permutations

from symbolic_nll.kernel.algebra.masks import NONZERO
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import Atom, Poly
from symbolic_nll.kernel.algebra.written import term_of
from symbolic_nll.kernel.rules.instances import applies, matched
from symbolic_nll.terms.sequent import INDEPENDENCE, Fact
from symbolic_nll.terms.term import OUTCOME, Call, Term, Variable
from symbolic_nll.terms.work import spend

Twins = list[tuple[Atom, Atom, Poly | None]]


def twins(nf: Normaliser, variables: Iterable[Atom]) -> Twins:
    """The pairs that may be one variable, as X_i and X_j may, and what is zero only if they are."""
    pairs = ((a, b) for a, b in combinations(variables, 2) if a.args[0] is b.args[0])
    gaps = ((a, b, _gap(nf, a, b)) for a, b in pairs)
    return [(a, b, gap) for a, b, gap in gaps if gap is None or not nf.facts.has(gap, NONZERO)]


def _gap(nf: Normaliser, a: Atom, b: Atom) -> Poly | None:
    slots = zip(a.args[2:], b.args[2:], strict=True)
    gaps = [x - y if isinstance(x, Poly) else None for x, y in slots if x != y]
    apart = (gap for gap in gaps if gap and nf.facts.has(gap, NONZERO))
    return next(apart, gaps[0] if len(gaps) == 1 else None)


def are_mutual(nf: Normaliser, variables: list[Atom], *, linear: bool = False) -> bool:
    """Of distinct variables. With `linear`, it is enough that they are uncorrelated."""
    words = (word for word in INDEPENDENCE if linear or word != "uncorrelated")
    return any(_says(nf, fact, variables) for fact in nf.sequent.stating(*words))


def is_of_a_mutual_family(nf: Normaliser, member: Atom) -> bool:
    return any(_says(nf, fact, [member]) for fact in nf.sequent.stating("mutual", "mutual iid"))


def _says(nf: Normaliser, fact: Fact, variables: list[Atom]) -> bool:
    assert isinstance(fact.body, Call)
    patterns, members = fact.body.args, [*map(term_of, variables)]

    def fits(pairs: Iterable[tuple[Term, Term]]) -> bool:
        values: dict[Variable, Term] = {}
        if not all(matched(nf, fact, pattern, member, values) for pattern, member in pairs):
            return False
        instance = fact.replaced(values)
        return not (instance.guard and instance.variables) and applies(nf, instance)

    if fact.body.name.startswith("mutual"):
        return all(fits([(patterns[0], member)]) for member in members)
    spend(len(patterns) ** len(members))
    choices = permutations(patterns, len(members))
    return any(fits(zip(chosen, members, strict=True)) for chosen in choices)


def are_apart(
    nf: Normaliser, these: Collection[Atom], those: Collection[Atom], given: Collection[Atom]
) -> bool:
    """Whether two sets of variables are independent given a third. The three are disjoint."""
    every = sorted({*these, *those, *given})
    if not (these and those) or (not twins(nf, every) and are_mutual(nf, every)):
        return True
    outcome = term_of(every[0]).children[-1]
    for fact in nf.sequent.stating("apart"):
        if not fact.guard and [v.sort for v in fact.variables] == [OUTCOME]:
            body = fact.replaced({fact.variables[0]: outcome}).body
            a, b, c = ({nf.quietly(x).atom for x in part.children} for part in body.children)
            sides = ({*these} <= x and {*those} <= y for x, y in ((a, b), (b, a)))
            if c <= {*given} <= a | b | c and any(sides):
                return True
    return False

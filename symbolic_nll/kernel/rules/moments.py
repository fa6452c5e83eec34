"""Expectations: linear, factored over independent variables, integrated for a known law.

A random variable is a function of an outcome, which the expectation binds. So nothing that a proof
learns of its value outside, as in a case split, reaches inside.
"""

from collections.abc import Iterable
from itertools import combinations, permutations

from symbolic_nll.kernel.algebra.masks import NONZERO, NULL
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    monomial,
    product,
    times,
    total,
)
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.rules import elementary
from symbolic_nll.kernel.rules.binders import at, is_unevaluated, opaque
from symbolic_nll.kernel.rules.instances import applies, instances, matched
from symbolic_nll.terms.sequent import INDEPENDENCE, Fact
from symbolic_nll.terms.term import Bind, Call, Mul, Term, Variable, replaced
from symbolic_nll.terms.work import Undecidable, spend

Law = tuple[Poly, ...]  # empty for the law that the hypotheses speak of


def expectation(nf: Normaliser, term: Bind) -> Poly:
    law = (*map(nf.value, term.domain),)
    with nf.ranging(None, None, term.variable.sort, law) as outcome:
        body = at(nf, term, outcome.poly)
    with nf.reserving(outcome):
        groups = body.by(outcome.args[0]).items()
        return total(c * _of_monomial(nf, m, outcome, law) for m, c in groups)


def _of_monomial(nf: Normaliser, m: Monomial, outcome: Atom, law: Law) -> Poly:
    if not m:
        return ONE
    name, body = outcome.args[0], monomial(m)
    for atom, power in m:
        finite = atom.kind == "sum" and not is_unevaluated(atom)
        if finite and power in range(1, 5) and not any(name in e.free for e in atom.args[1:3]):
            inner, rest = term_of(atom), written(monomial(times(m, ((atom, -1),))))
            assert isinstance(inner, Bind)
            mean = Bind("E", name, (*map(written, law),), Mul((rest, inner.body)))
            return nf.quietly(Bind("sum", inner.variable, inner.domain, mean))
    owners = {pair: _variables(pair[0], name) for pair in m}
    variables = sorted(set().union(*owners.values()))
    simple = not law and not any(
        a.height or a.kind in ("trace", "entry", "det") or _has_random_slot(a, name)
        for a in body.deep_atoms()
        if name in a.free
    )
    if simple and len(variables) > 1 and all(len(owned) == 1 for owned in owners.values()):
        apart = [tuple(pair for pair in m if owners[pair] == {v}) for v in variables]
        if (factored := _factored(nf, m, outcome, variables, apart)) is not None:
            return factored
    if simple and len(variables) == 1 and (value := _by_law(nf, body, variables[0])) is not None:
        return value
    return opaque(nf, "E", body, outcome, *law)


def _is_random(atom: Atom) -> bool:
    return atom.kind in ("symbol", "apply") and bool(atom.args[0].sort.random)


def _variables(atom: Atom, outcome: Variable) -> set[Atom]:
    return {a for a in atom.poly.deep_atoms() if _is_random(a) and outcome in a.free}


def _has_random_slot(atom: Atom, outcome: Variable) -> bool:
    return _is_random(atom) and any(outcome in slot.free for slot in atom.args[2:-1])


def _by_law(nf: Normaliser, body: Poly, variable: Atom) -> Poly | None:
    """The expectation of a function of one variable, as an integral against its density."""
    for fact in instances(nf, variable):
        match fact.body:
            case Call("law", (_, Bind(kind, value, ends, density))) if applies(nf, fact):
                function = replaced(written(body), term_of(variable), value)
                closed = nf.quietly(Bind(kind, value, ends, Mul((function, density))))
                if any(map(is_unevaluated, closed.atoms())):
                    raise Undecidable(
                        "this expectation is not in the table of integrals, and may not exist"
                    )
                return closed
    return None


def _factored(
    nf: Normaliser, m: Monomial, outcome: Atom, variables: list[Atom], apart: list[Monomial]
) -> Poly | None:
    """X_i and X_j are one variable where i = j, so that case is taken by itself."""
    linear = len(m) == 2 and all(atom in variables and power == 1 for atom, power in m)
    pairs = [(a, b) for a, b in combinations(variables, 2) if a.args[0] is b.args[0]]
    gaps = [(a, b, _gap(nf, a, b)) for a, b in pairs]
    twins = [(a, b, gap) for a, b, gap in gaps if gap is None or not nf.facts.has(gap, NONZERO)]
    if len(twins) > 1 or any(gap is None for _, _, gap in twins):
        return None
    with nf.scope():
        for _, _, gap in twins:
            nf.facts.learn(gap or ONE, NONZERO)
        if not any(
            _says_independent(nf, fact, variables)
            for fact in nf.sequent.stating(*INDEPENDENCE)
            if linear or fact.body.name != "uncorrelated"  # type: ignore[attr-defined]
        ):
            return None
    factored = product(_of_monomial(nf, part, outcome, ()) for part in apart)
    for a, b, gap in twins:
        merged = replaced(written(monomial(m)), term_of(b), term_of(a))
        same = elementary.indicator(nf, gap or ONE, NULL)
        factored += same * (nf.quietly(Bind("E", outcome.args[0], (), merged)) - factored)
    return factored


def _gap(nf: Normaliser, a: Atom, b: Atom) -> Poly | None:
    """What is zero only if two members of a family are one; None if that is not simple."""
    slots = zip(a.args[2:], b.args[2:], strict=True)
    gaps = [x - y if isinstance(x, Poly) else None for x, y in slots if x != y]
    apart = (gap for gap in gaps if gap and nf.facts.has(gap, NONZERO))
    return next(apart, gaps[0] if len(gaps) == 1 else None)


def _says_independent(nf: Normaliser, fact: Fact, variables: list[Atom]) -> bool:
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

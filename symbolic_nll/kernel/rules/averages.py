"""Comparisons of expectations and totals: at each point, by Gibbs' inequality, or by a classic."""

from collections.abc import Iterator
from itertools import islice

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, POSITIVE
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    Atom,
    Poly,
    lowest_powers,
    monomial,
    total,
)
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.rules import elementary
from symbolic_nll.kernel.rules.totals import joined
from symbolic_nll.syntax.tree import MIRRORED, OPPOSITE
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.marginals import marginal_of
from symbolic_nll.terms.primitives import at, own
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.term import Bind, Call, Mul, Pow, Relation, Space, Term, call, walk

MAX_CLASSICS = 6
Opened = tuple[Poly, set[Space]]  # an integrand, and what it is added over


def pointwise(nf: Normaliser, difference: Poly, depth: int) -> Iterator[Poly]:
    """What the difference is the mean or the total of, at an arbitrary point."""
    below = monomial(tuple(pair for pair in lowest_powers(difference) if pair[1] < 0))
    poly = difference * below**-1 if nf.facts.has(below, POSITIVE) else difference
    means = [atom for atom in poly.atoms() if atom.kind in ("E", "total")]
    for kind, *domain in dict.fromkeys((a.kind, *a.args[1:-1]) for a in means[::-1]):
        terms = []
        for m, c in poly.terms.items():
            term = Poly({m: c})
            own_kind = (a for a, k in m if k == 1 and (a.kind, *a.args[1:-1]) == (kind, *domain))
            if atom := max(own_kind, key=lambda each: each.height, default=None):
                point = nf.value(own(f"k_{depth}", atom.args[-1].sort, "any"))
                term *= atom.poly**-1 * nf.put(atom.args[0], atom.args[-1], point)
            elif kind == "total":
                break
            terms.append(term)
        else:
            yield total(terms)


def is_a_divergence(nf: Normaliser, difference: Poly) -> bool:
    """Whether it is a mean of some g that is not negative, or with exp(-g) at most 1 on average.

    That is enough, since g >= 1 - exp(-g).
    """
    opened = [_opened(nf, Poly({m: c})) for m, c in difference.terms.items()]
    if not all(opened) or not (spaces := set[Space]().union(*(each[1] for each in opened if each))):
        return False
    parts = [each for each in opened if each]
    scale = next(abs(c) for body, over in parts if over for c in body.terms.values())
    for weight in dict.fromkeys(_weights(nf, parts, spaces)):
        if not nf.facts.has(weight, POSITIVE):
            continue
        g = total(nf.divide(body, _added(nf, weight, spaces - over)) for body, over in parts)
        bound = weight * (ONE - elementary.exp(nf, g * (-1 / scale)))
        if nf.facts.has(_added(nf, bound, spaces), NONNEGATIVE) or nf.facts.has(g, NONNEGATIVE):
            return True
    return False


def _point(space: Space) -> typed.Variable:
    return own(f"s_{space!r}")


def _opened(nf: Normaliser, term: Poly) -> Opened | None:
    over: set[Space] = set()
    while len(term.terms) == 1:
        (m,) = term.terms
        atom = next(
            (a for a, k in m if a.kind == "total" and k == 1 and a.args[1] not in over), None
        )
        if atom is None:
            return term, over
        body, space, name = atom.args
        if name.sort != typed.REAL:
            return None
        over.add(space)
        term *= atom.poly**-1 * nf.put(body, name, nf.value(_point(space)))
    return None


def _added(nf: Normaliser, body: Poly, spaces: set[Space]) -> Poly:
    term = written(body)
    for space in sorted(spaces, key=repr):
        term = Bind("total", _point(space), (space,), term)
    return nf.quietly(term)


def _weights(nf: Normaliser, parts: list[Opened], spaces: set[Space]) -> Iterator[Poly]:
    """The densities in a term that runs over every space, or else the joint of all terms."""
    laws: dict[object, list[Atom]] = {}
    for body, over in parts:
        (m,) = body.terms
        densities = tuple(pair for pair in m if marginal_of(term_of(pair[0])))
        if over == spaces:
            yield monomial(densities)
        for atom, _ in densities if over else ():
            laws.setdefault(term_of(atom).variable.spelling.function, []).append(atom)  # type: ignore[attr-defined]
    for whole in filter(None, map(joined, laws.values())):
        if spaces <= whole.values.keys():
            fixed = whole.on({*whole.values} - spaces)
            yield nf.quietly(typed.Div(whole.term(), fixed.term()))


def classics(sequent: Sequent) -> Iterator[Relation]:
    """The Markov, Chebyshev and Cauchy-Schwarz inequalities, for the means that are written."""
    roots = (sequent.goal, *sequent.ground)
    free = frozenset().union(*(root.free for root in roots))
    means = (t for t in walk(*roots) if isinstance(t, Bind) and t.kind == "E" and t.free <= free)
    return islice(dict.fromkeys(each for mean in means for each in _about(mean)), MAX_CLASSICS)


def _about(mean: Bind) -> Iterator[Relation]:
    def of(body: Term) -> Term:
        return Bind("E", mean.variable, mean.domain, body)

    match mean.body:
        case Call("indicator", (Relation(op, left, right),)) if op in MIRRORED:
            if mean.variable in right.free:
                op, left, right = MIRRORED[op], right, left
            tail = of(
                call("indicator", Relation(op if op[0] == ">" else OPPOSITE[op], left, right))
            )
            for k in (typed.ONE, typed.TWO) if mean.variable not in right.free else ():
                edge = Pow(call("max", right, typed.ZERO), k)
                yield Relation("<=", Mul((edge, tail)), of(Pow(call("abs", left), k)))
        case Mul((x, y)) if x is not y and mean.variable in x.free & y.free:
            moments = [of(each) for each in (x, y, Mul((x, x)), Mul((y, y)), Mul((x, y)))]
            for text in ("(c - x*y)**2 <= (a - x**2)*(b - y**2)", "c**2 <= a*b"):
                relation = at(text, *moments, letters="xyabc")
                assert isinstance(relation, Relation)
                yield relation

"""Comparisons of expectations and totals: at each point, by Gibbs' inequality, or by a classic."""

from collections.abc import Iterator
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, POSITIVE
from symbolic_nll.kernel.algebra.normal import Normaliser, is_bound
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
from symbolic_nll.terms.term import (
    Bind,
    Call,
    Mul,
    Pow,
    Relation,
    Term,
    call,
    is_conditional,
    substitute,
    subtract,
    walk,
)

MAX_CLASSICS = 6
Axis = tuple[Term, ...]  # a space, or the ends of a sum
Opened = tuple[Poly, set[Axis]]  # an integrand, and what it is added over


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
    with nf.scope():
        parts = [_opened(nf, Poly({m: c})) for m, c in difference.terms.items()]
        axes = set[Axis]().union(*(over for _, over in parts))
        if not axes or any(len(body.terms) != 1 for body, _ in parts):
            return False
        scale = next(abs(c) for body, over in parts if over for c in body.terms.values())
        for weight in dict.fromkeys(_weights(nf, parts, axes)):
            if not nf.facts.has(weight, POSITIVE):
                continue
            g = total(nf.divide(body, _added(nf, weight, axes - over)) for body, over in parts)
            bound = weight * (ONE - elementary.exp(nf, g * (-1 / scale)))
            if nf.facts.has(_added(nf, bound, axes), NONNEGATIVE) or nf.facts.has(g, NONNEGATIVE):
                return True
    return False


def _point(axis: Axis) -> typed.Variable:
    return own(f"s_{axis!r}", typed.INTEGER if axis[1:] else typed.REAL)


def _axis(nf: Normaliser, atom: Atom) -> Axis:
    """Empty unless it is a total of numbers, or a sum that has a term and a fixed range."""
    ends = atom.args[1:-1]
    if atom.kind == "total":
        return ends if atom.args[-1].sort == typed.REAL else ()
    is_fixed = atom.kind == "sum" and all(isinstance(e, Poly) and not is_bound(e) for e in ends)
    return (
        (*map(written, ends),) if is_fixed and nf.facts.has(ends[1] - ends[0], NONNEGATIVE) else ()
    )


def _opened(nf: Normaliser, term: Poly) -> Opened:
    over: set[Axis] = set()
    while len(term.terms) == 1:
        (m,) = term.terms
        inner = ((atom, _axis(nf, atom)) for atom, power in m if power == 1)
        atom, axis = next(((a, axis) for a, axis in inner if axis and axis not in over), (None, ()))
        if atom is None:
            break
        over.add(axis)
        for low, high in pairwise((axis[0], _point(axis), axis[-1])) if axis[1:] else ():
            nf.facts.learn(nf.quietly(subtract(high, low)), NONNEGATIVE)
        term *= atom.poly**-1 * nf.put(atom.args[0], atom.args[-1], nf.value(_point(axis)))
    return term, over


def _added(nf: Normaliser, body: Poly, axes: set[Axis]) -> Poly:
    term = written(body)
    for axis in sorted(axes, key=repr):
        term = Bind("sum" if axis[1:] else "total", _point(axis), axis, term)
    return nf.quietly(term)


def _weights(nf: Normaliser, parts: list[Opened], axes: set[Axis]) -> Iterator[Poly]:
    """What stands beside a logarithm in a term that runs over all, or the joint of all terms."""
    laws: dict[object, list[Atom]] = {}
    points = {*map(_point, axes)}
    for body, over in parts:
        (m,) = body.terms
        densities = tuple(pair for pair in m if marginal_of(term_of(pair[0])))
        if over == axes and densities:
            yield monomial(densities)
        elif over == axes and any(atom.kind == "log" for atom, _ in m):
            yield monomial(tuple(p for p in m if p[0].kind != "log" and p[0].free & points))
        for atom, _ in densities if over else ():
            laws.setdefault(atom.args[0].spelling.function, []).append(atom)
    spaces = {axis[0] for axis in axes}
    for whole in filter(None, map(joined, laws.values())):
        if spaces <= whole.values.keys():
            fixed = whole.on({space for space in whole.values if space not in spaces})
            yield nf.quietly(typed.Div(whole.term(), fixed.term()))


def classics(sequent: Sequent) -> Iterator[Relation]:
    """The Markov, Chebyshev and Cauchy-Schwarz inequalities, for the means that are written."""
    roots = (sequent.goal, *sequent.ground)
    free = frozenset().union(*(root.free for root in roots))
    means = (
        t
        for t in walk(*roots)
        if isinstance(t, Bind) and t.kind in ("E", "total") and t.free <= free
    )
    found = [*filter(None, map(_as_a_mean, means))]
    squares = [
        each for each in found if isinstance(each.value, Pow) and each.value.right is typed.TWO
    ]
    about = (relation for each in found for relation in _about(each))
    return islice(dict.fromkeys(chain(_between(squares), about)), MAX_CLASSICS)


class _Written(NamedTuple):
    """An expectation of a value, or a total of a density times a value."""

    whole: Bind
    weight: Term
    value: Term

    def of(self, value: Term) -> Term:
        return self.whole.over((*self.whole.domain, typed.multiply((self.weight, value))))


def _as_a_mean(term: Bind) -> _Written | None:
    match term.body:
        case _ if term.body.is_array:
            return None
        case Mul((weight, value)) if term.kind == "total" and marginal_of(weight):
            return _Written(term, weight, value)
    return _Written(term, typed.ONE, term.body) if term.kind == "E" else None


def _between(squares: list[_Written]) -> Iterator[Relation]:
    """Of two mean squares: that of their difference, and the Cauchy-Schwarz inequality."""
    for first, second in combinations(squares, 2):
        if (first.whole.variable, first.whole.domain, first.weight) == (
            second.whole.variable,
            second.whole.domain,
            second.weight,
        ):
            x, y = first.value.children[0], second.value.children[0]
            yield Relation(">=", first.of(Pow(subtract(x, y), typed.TWO)), typed.ZERO)
            yield Relation(
                "<=", Pow(first.of(Mul((x, y))), typed.TWO), Mul((first.whole, second.whole))
            )


def _about(written_mean: _Written) -> Iterator[Relation]:
    mean, of = written_mean.whole, written_mean.of
    for inner in filter(is_conditional, walk(mean.body)):
        assert isinstance(inner, Bind)
        gap = subtract(substitute(inner.body, {inner.variable: mean.variable}), inner)
        if not gap.is_array and gap.free <= mean.body.free:
            yield Relation(">=", of(Pow(gap, typed.TWO)), typed.ZERO)
    match written_mean.value:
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
            for text in ("(c*m - x*y)**2 <= (a*m - x**2)*(b*m - y**2)", "c**2 <= a*b"):
                relation = at(text, *moments, of(typed.ONE), letters="xyabcm")
                assert isinstance(relation, Relation)
                yield relation

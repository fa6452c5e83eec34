"""Sums and products over an index. A sum is linear, and each monomial's sum is one atom."""

from functools import partial

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, NONZERO, NULL, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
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
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.rules import elementary, matrices, series
from symbolic_nll.kernel.rules.binders import MAX_WRITTEN_OUT, at, opaque
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.term import INFINITY, INTEGER, Bind, Mul, Term
from symbolic_nll.terms.work import Undecidable, Undefined


def value(nf: Normaliser, node: Bind) -> Poly:
    """An outermost sum is worked out again only if something has been learned since."""
    if nf.env or nf.facts is not nf.outermost:
        return _value(nf, node)
    key = node, nf.news
    if nf.mode is not Mode.IGNORE or key not in nf.memo:
        nf.memo[key] = _value(nf, node)
    known: Poly = nf.memo[key]
    return known


def _value(nf: Normaliser, node: Bind) -> Poly:
    low = nf.value(node.domain[0])
    high = None if node.domain[1] is INFINITY else nf.value(node.domain[1])
    if not (nf.is_integer(low) and (high is None or nf.is_integer(high))):
        raise Undecidable("the limits of a sum are not known to be whole numbers")
    length = None if high is None else high - low + 1
    combine = total if node.kind == "sum" else product
    if length is not None and length.whole is not None and length.whole <= MAX_WRITTEN_OUT:
        return combine([at(nf, node, low + k) for k in range(length.whole)])
    if length is not None and nf.facts.has(-length, NONNEGATIVE):
        return combine([])
    try:
        with nf.ranging(low, high, INTEGER) as index:
            body = at(nf, node, index.poly)
            if node.kind == "prod":
                positive = nf.facts.has(body, POSITIVE)
                body, flips = elementary.log(nf, body), elementary.negatives(nf, body)
    except (Contradiction, Undefined):
        raise Undecidable("a term of a sum or product is undefined or zero") from None
    if node.kind == "sum" and (cut := _cut(nf, body, index, low, high)) is not None:
        ranges = ((node.domain[0], written(cut - 1)), (written(cut + 1), node.domain[1]))
        below, above = (_value(nf, Bind("sum", node.variable, r, node.body)) for r in ranges)
        return below + at(nf, node, cut) + above
    if high is None:
        if node.kind == "prod":
            raise Undecidable("there is no rule for infinite products")
        with nf.reserving(index):
            terms = [
                (c, m, _picked(nf, m, index, low, None)) for m, c in body.by(index.args[0]).items()
            ]
        rest = total(c * monomial(m) for c, m, picked in terms if picked is None)
        single = total(c * picked for c, _, picked in terms if picked)
        return single + series.infinite(nf, node, rest, index, low)
    result = _linear(nf, body, index, low, high)
    if node.kind == "prod":
        sign = elementary.parity(nf, _linear(nf, flips, index, low, high))
        result = elementary.exp(nf, result) * sign
        if positive:
            nf.facts.learn(result, POSITIVE)
        return result
    if len(result.terms) > 1 or any(atom.kind == "trace" for atom in result.atoms()):
        nf.facts.about_sums.append(partial(_inherit_sign, nf, result, body, index, low, high))
    return result


def _switch(nf: Normaliser, atom: Atom, index: Atom) -> Poly | None:
    """The whole value of the index at which this indicator changes."""
    line = atom.args[0].coefficients(index, deep=True) if atom.kind == "holds" else None
    fits = line and line[1:] in ([ONE], [-ONE]) and nf.is_integer(line[0])
    return -line[0] * line[1] if line and fits else None


def _cut(nf: Normaliser, body: Poly, index: Atom, low: Poly, high: Poly | None) -> Poly | None:
    """A place within the range where a case begins, other than Kronecker's delta of one term."""
    for atom in body.deep_atoms():
        if (point := _switch(nf, atom, index)) is not None:
            gaps = [point - low, *([] if high is None else [high - point])]
            is_delta = atom.args[1] == NULL and high is not None
            if not is_delta and all(nf.facts.has(gap, NONNEGATIVE) for gap in gaps):
                return point
    return None


def _picked(nf: Normaliser, m: Monomial, index: Atom, low: Poly, high: Poly | None) -> Poly | None:
    """The one term that Kronecker's delta picks out."""
    for atom, _ in m:
        if (point := _switch(nf, atom, index)) is not None and atom.args[1] == NULL:
            gaps = [point - low, *([] if high is None else [high - point])]
            inside = product(elementary.indicator(nf, gap, NONNEGATIVE) for gap in gaps)
            return inside and inside * nf.put(monomial(m), index.args[0], point)
    return None


def _inherit_sign(
    nf: Normaliser, result: Poly, body: Poly, index: Atom, low: Poly, high: Poly
) -> None:
    """A sum of squares is not negative, though its expansion no longer shows it."""
    with nf.ranging(low, high, INTEGER) as again:
        mask = nf.facts.signs(body if again == index else nf.put(body, index.args[0], again.poly))
    if mask & NONZERO != NONZERO:
        nf.facts.learn(result, mask if nf.facts.has(high - low, NONNEGATIVE) else mask | NULL)


def _linear(nf: Normaliser, body: Poly, index: Atom, low: Poly, high: Poly) -> Poly:
    ordered = nf.facts.has(high - low + 1, NONNEGATIVE)
    if not ordered:
        nf.wonder(high - low + 1, POSITIVE)
    with nf.reserving(index):
        return total(
            c
            * (
                _one(nf, m, index, low, high)
                if ordered
                else opaque(nf, "sum", monomial(m), index, low, high)
            )
            for m, c in _partial_fractions(body).by(index.args[0]).items()
        )


def _partial_fractions(poly: Poly) -> Poly:
    """With e/(1 + e) as 1 - 1/(1 + e) for an exponential e, so that logistic terms look alike."""
    terms = []
    for m, c in poly.terms.items():
        term, powers = Poly({m: c}), dict(m)
        below = (
            (a, a.args[0] - 1) for a, k in m if a.kind == "base" and isinstance(k, int) and k < 0
        )
        for base, rest in below:
            e = rest.atom
            if e and e.kind == "exp" and powers.get(e, 0) >= 1:
                lowered = times(m, ((e, -1),))
                term = _partial_fractions(Poly({times(lowered, ((base, 1),)): c, lowered: -c}))
                break
        terms.append(term)
    return total(terms)


def _one(nf: Normaliser, m: Monomial, index: Atom, low: Poly, high: Poly) -> Poly:
    """The sum of one monomial, over a range with high >= low - 1."""
    if not m:
        return high - low + 1
    if (picked := _picked(nf, m, index, low, high)) is not None:
        return picked
    term = monomial(m)
    try:
        closed = series.finite(nf, m, index, low, high)
        return _standard(nf, term, index, low, high) if closed is None else closed
    except Undefined:
        return opaque(nf, "sum", term, index, low, high)


def _standard(nf: Normaliser, term: Poly, index: Atom, low: Poly, high: Poly) -> Poly:
    """Shift the index so that x_{i+1} is x_i, and measure every range from 1."""
    members = (atom for atom in term.deep_atoms() if atom.kind in ("symbol", "apply"))
    places = [
        a for atom in members for a in atom.args if isinstance(a, Poly) and a.free >= index.free
    ]
    mirrors = [place + index.poly for place in places]
    if (
        mirrors
        and not any(mirror.free >= index.free for mirror in mirrors)
        and nf.is_integer(top := mirrors[0])
    ):
        with nf.ranging(top - high, top - low, INTEGER) as k:  # x_{n-i} is summed backwards
            turned = nf.put(term, index.args[0], top - k.poly)
        with nf.reserving(k):
            return _standard(nf, turned, k, top - high, top - low)
    offsets = [(place - index.poly).whole for place in places]
    shift = min((offset for offset in offsets if offset is not None), default=0)
    if not shift:
        return _prefix(nf, term, index, high) - _prefix(nf, term, index, low - 1)
    # Another range needs another variable, since what is known of x_i holds only in its own.
    with nf.ranging(low + shift, high + shift, INTEGER) as k:
        term = nf.put(term, index.args[0], k.poly - shift)
    with nf.reserving(k):
        return _prefix(nf, term, k, high + shift) - _prefix(nf, term, k, low + (shift - 1))


def _prefix(nf: Normaliser, term: Poly, index: Atom, end: Poly) -> Poly:
    """F(end), where F(0) = 0 and F(n) - F(n - 1) is the term at n."""
    name, extra = index.args[0], int(end.terms.get((), 0))
    extra = extra if abs(extra) <= MAX_WRITTEN_OUT else 0
    core = end - extra
    if core and not nf.facts.has(core, NONNEGATIVE):
        raise Undefined
    peeled = total(
        nf.put(term, name, core + k) for k in range(min(extra, 0) + 1, max(extra, 0) + 1)
    )
    if extra < 0:
        peeled = -peeled
    if not core:
        return peeled
    return peeled + total(c * _ordered(nf, m, index, core) for m, c in term.by(name).items())


def _ordered(nf: Normaliser, m: Monomial, index: Atom, high: Poly) -> Poly:
    """A double sum takes the order of summation in which it was first met."""
    if (contracted := matrices.contracted(nf, m, index, high)) is not None:
        return contracted
    inner = [a for a, power in m if a.kind == "sum" and power == 1]
    key = "contracting", max((atom.height for atom in inner), default=0)
    may_contract = len(inner) == 1 and _places(m, index) == 2 and not nf.memo.get(key)
    if may_contract and (moved := _swapped(m, inner[0], index, high)):
        nf.memo[key] = True
        try:
            return nf.quietly(moved)
        finally:
            nf.memo[key] = False
    atom = opaque(nf, "sum", monomial(m), index, ONE, high)
    if len(inner) != 1 or nf.memo.get("swapping"):
        nf.memo.setdefault(("order", atom), atom)
    elif ("order", atom) not in nf.memo:
        nf.memo["swapping"] = True
        try:
            swapped = _swapped(m, inner[0], index, high)
            nf.memo["order", atom] = nf.quietly(swapped) if swapped else atom
        finally:
            nf.memo["swapping"] = False
    result: Poly = nf.memo["order", atom]
    return result


def _places(m: Monomial, index: Atom) -> int:
    """How often it is the index of an entry, in sums too. Any other use counts as three."""
    count = 0
    for atom, power in (pair for pair in m if index.free & pair[0].free):
        if atom.kind == "sum" and power == 1:
            count += sum(_places(each, index) for each in atom.args[0].terms)
        else:
            is_entry = atom.kind == "entry" and power in (1, 2)
            count += (atom.args[1:].count(index.poly) * power if is_entry else 0) or 3
    return count


def _swapped(m: Monomial, inner: Atom, index: Atom, high: Poly) -> Term | None:
    body, first, last, name = inner.args
    i, j = index.args[0], name
    rest = written(monomial(times(m, ((inner, -1),))))
    summand = Mul((rest, written(body)))
    if not index.free & (first.free | last.free):
        across = Bind("sum", i, (typed.ONE, written(high)), summand)
        return Bind("sum", j, (written(first), written(last)), across)
    if (first, last) == (ONE, index.poly):
        return Bind(
            "sum", j, (typed.ONE, written(high)), Bind("sum", i, (j, written(high)), summand)
        )
    return None

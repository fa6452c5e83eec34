"""Sums and integrals over a whole space: linear, in any order, and summing out of marginals."""

from functools import partial

from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import Atom, Monomial, Poly, monomial, total
from symbolic_nll.kernel.algebra.written import term_of
from symbolic_nll.kernel.rules.binders import at, inherit_sign, opaque
from symbolic_nll.terms.marginals import Marginal, marginal_of
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.term import Bind, Div, Mul, Space, Term, Variable

Spaces = dict[Variable, Space]


def value(nf: Normaliser, term: Bind) -> Poly:
    (space,) = term.domain
    assert isinstance(space, Space)
    with nf.ranging(None, None, term.variable.sort, space) as x:
        body = at(nf, term, x.poly)
    with nf.reserving(x):
        result = _over(nf, body, {x.args[0]: space})
    if len(result.terms) > 1:
        nf.facts.about_sums.append(partial(inherit_sign, nf, result, body, x.args[0], space))
    return result


def _over(nf: Normaliser, body: Poly, spaces: Spaces) -> Poly:
    if not spaces:
        return body
    groups = body.collect(lambda atom: not atom.free.isdisjoint(spaces)).items()
    return total(c * _of_monomial(nf, m, spaces) for m, c in groups)


def _of_monomial(nf: Normaliser, m: Monomial, spaces: Spaces) -> Poly:
    """Inner totals are brought to the front, so that any variable can be summed out first."""
    body = monomial(m)
    for atom, power in m:
        if atom.kind == "total" and isinstance(power, int) and power > 0:
            inner, space, old = atom.args
            count = nf.memo["totals"] = nf.memo.get("totals", 0) + 1
            new = nf.symbol(own(f"s_{count}", old.sort))
            opened = body * atom.poly**-1 * nf.put(inner, old, new.poly)
            return _over(nf, opened, spaces | {new.args[0]: space})
    for name, space in spaces.items():
        ((moving, rest),) = body.by(name).items()
        if (smaller := _summed_out(nf, moving, name, space)) is not None:
            return _over(nf, rest * smaller, {v: s for v, s in spaces.items() if v is not name})
    for name in sorted(spaces, key=lambda name: repr(spaces[name])):
        body = total(
            c * opaque(nf, "total", monomial(part), nf.symbol(name), spaces[name])
            for part, c in body.by(name).items()
        )
    return body


def joined(atoms: list[Atom]) -> Marginal | None:
    """The marginal of all that these marginals of one distribution speak of."""
    found = [marginal_of(term_of(atom)) for atom in atoms]
    if not found or (whole := found[0]) is None:
        return None
    for each in found[1:]:
        if each is None or each[:2] != whole[:2] or each.orders or whole.orders:
            return None
        if any(whole.values.get(space, x) is not x for space, x in each.values.items()):
            return None
        whole = whole._replace(values={**whole.values, **each.values})
    return whole


def _summed_out(nf: Normaliser, m: Monomial, name: Variable, space: Space) -> Poly | None:
    whole = joined([atom for atom, _ in m])
    if whole is None or whole.values.get(space) is not name or space in whole.orders:
        return None
    smaller = whole.on({*whole.values} - {space})
    if any(name in slot.free for slot in (*smaller.parameters, *smaller.values.values())):
        return None
    ratio = monomial(m) * nf.invert(nf.quietly(whole.term()))
    return None if name in ratio.free else ratio * nf.quietly(smaller.term())


def factored(sequent: Sequent, marginal: Marginal) -> Term | None:
    """p(a, b, c) as p(a, c) p(b, c)/p(c), where a and b are independent given c."""
    spaces = {*marginal.values}
    for fact in () if marginal.orders else sequent.stating("apart"):
        a, b, c = ({*part.children} for part in fact.body.children)
        if c <= spaces <= a | b | c and spaces & a and spaces & b:
            first, second, shared = (marginal.on(spaces - out).term() for out in (a, b, a | b))
            return Div(Mul((first, second)), shared)
    return None

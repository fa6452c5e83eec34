"""What sums, integrals and expectations share: their atoms, and when one is known to exist."""

from collections.abc import Hashable

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NULL, POSITIVE
from symbolic_nll.kernel.algebra.normal import CANONICAL, Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import Atom, Poly, monomial, total
from symbolic_nll.kernel.algebra.ring import height
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.term import INFINITY, Bind, Variable, call

MAX_WRITTEN_OUT = 200  # terms of a sum


def at(nf: Normaliser, term: Bind, point: Poly) -> Poly:
    """The body, with the point for its variable."""
    with nf.under(nf.mode, nf.env | {term.variable: point}):
        return nf.value(term.body)


def opaque(nf: Normaliser, kind: str, body: Poly, variable: Atom, *domain: Hashable) -> Poly:
    """The atom of an operator, with its variable named after how deeply it nests."""
    old = variable.args[0]
    name = own(f"t_{height(body)}", old.sort, CANONICAL)
    renamed = nf.put(body, old, nf.symbol(name).poly)
    if kind not in ("sum", "int", "E", "total"):
        return nf.atom(kind, nf.cancel(renamed), *domain, name, binds=name)
    return total(
        c * nf.atom(kind, monomial(m), *domain, name, binds=name)
        for m, c in renamed.by(name).items()
    )


def signs_of_mean(nf: Normaliser, body: Poly, name: Variable, law: Hashable) -> int:
    """Of an expectation or a total, from those of what it adds up."""
    with nf.ranging(None, None, name.sort, law) as x:
        signs = nf.facts.signs(body if x.args[0] is name else nf.put(body, name, x.poly))
    return signs if signs in (POSITIVE, NEGATIVE) else signs | NULL


def inherit_sign(nf: Normaliser, result: Poly, body: Poly, name: Variable, law: Hashable) -> None:
    """The mean of a square is not negative, though its expansion no longer shows it."""
    nf.facts.learn(result, signs_of_mean(nf, body, name, law))


def is_unevaluated(atom: Atom) -> bool:
    """Whether it may have no value."""
    endless = atom.kind == "sum" and any(arg is INFINITY for arg in atom.args)
    return endless or atom.kind in ("int", "lim", "normal")


def existing(nf: Normaliser, term: Bind, result: Poly) -> Poly:
    """An integral or series with no closed form exists if a multiple of it is on the left."""
    unknown = total(c * monomial(m) for m, c in result.collect(is_unevaluated).items() if m)
    if unknown and nf.mode is not Mode.IGNORE:
        seen = nf.defined.setdefault("integrals", [])
        ratios = (nf.divide(unknown, other) for other, _ in seen if len(other.terms) < 30)
        if nf.mode is Mode.CHECK and all(any(map(is_unevaluated, r.atoms())) for r in ratios):
            nf.conditions[call("defined", term)] = None
        seen.append((unknown, 0))
    return result

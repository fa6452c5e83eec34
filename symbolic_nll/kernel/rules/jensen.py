"""Bounds on the mean of one monomial: Jensen's, and those of a part of an event."""

from collections.abc import Iterator

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, NONPOSITIVE, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import ZERO, Atom, Poly, monomial, times, total
from symbolic_nll.kernel.algebra.signs import Bound, Contradiction
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.rules import slopes
from symbolic_nll.kernel.rules.binders import signs_of_mean
from symbolic_nll.kernel.rules.moments import random_variables
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.term import Bind, Member, Term, Variable, call, replaced, substitute
from symbolic_nll.terms.work import Undecidable, Undefined

_T = own("t")


def bounds(nf: Normaliser, mean: Atom) -> Iterator[Bound]:
    body, *law, name = mean.args

    def of(inner: Poly) -> Term:
        return Bind("E", name, (*map(written, law),), written(inner))

    def signs(inner: Poly) -> int:
        return signs_of_mean(nf, inner, name, (*law,))

    (m,) = body.terms
    for atom in (atom for atom, _ in m if atom.kind == "holds"):
        if not signs(rest := monomial(times(m, ((atom, -1),)))) & ~NONNEGATIVE:
            yield Bound(nf.quietly(of(rest)), -1, False)
    for curve, inner in _compositions(body, name):
        if side := _bend(nf, curve, is_positive=signs(inner) == POSITIVE):
            value = nf.quietly(substitute(curve, {_T: of(inner)}))
            if mean not in value.deep_atoms():
                yield Bound(value, side, False)


def _compositions(body: Poly, outcome: Variable) -> Iterator[tuple[Term, Poly]]:
    """Ways to see it as a function, written in t, of one random quantity."""
    (m,) = body.terms
    match m:
        case [(atom, 1)] if atom.kind in ("abs", "log"):
            yield call(atom.kind, _T), atom.args[0]
        case [(atom, 1)] if atom.kind == "apply" and len(atom.args) == 3 and not atom.args[1]:
            yield Member(atom.args[0], (_T,)), atom.args[2]
    if all(atom.kind == "exp" for atom, _ in m):
        yield call("exp", _T), total(atom.args[0] * power for atom, power in m)
    if len(variables := random_variables(body, outcome)) == 1 and body.atom not in variables:
        (variable,) = variables
        curve = replaced(written(body), term_of(variable), _T)
        if outcome not in curve.free and variable.args[0].sort.kind != "array":
            yield curve, variable.poly


def _bend(nf: Normaliser, curve: Term, *, is_positive: bool) -> int:
    """1 if it is convex on the line, or on its positive half; -1 if concave; else 0."""
    for word, side in (("convex", 1), ("concave", -1)):
        if call(word, curve) in nf.sequent.ground:
            return side
    if curve is call("abs", _T):
        return 1
    listed, nf.conditions = nf.conditions, {}
    try:
        with (
            nf.ranging(ZERO if is_positive else None, None) as t,
            nf.under(Mode.CHECK, {_T: t.poly}),
        ):
            value, name = nf.value(curve), t.args[0]
            if nf.conditions or not slopes.is_smooth(value, name):
                return 0
            second = nf.value(derivative(derivative(written(value), name), name))
            sides = (
                s for s, mask in ((1, NONNEGATIVE), (-1, NONPOSITIVE)) if nf.facts.has(second, mask)
            )
            return 0 if nf.conditions else next(sides, 0)
    except (Contradiction, Undefined, Undecidable):
        return 0
    finally:
        nf.conditions = listed

"""What is true of an atom because of its kind, and comparisons through squares and logarithms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import fmpq

from symbolic_nll.kernel.algebra import elementary, signs
from symbolic_nll.kernel.algebra.masks import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NULL,
    POSITIVE,
    of_product,
)
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Poly,
    constant,
    monomial,
    product,
    raised,
    total,
)
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.numeric.scalars import Imprecise, sign_of
from symbolic_nll.kernel.verdict import Undecidable, Undefined
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.tree import Symbol

if TYPE_CHECKING:
    from symbolic_nll.kernel.algebra.normal import Normaliser


def introduce(nf: Normaliser, atom: Atom) -> None:
    facts, value = nf.facts, atom.poly

    def above(bound: Poly, *, strict: bool = False) -> None:
        facts.bound(atom, signs.Bound(bound, 1, strict))

    def below(bound: Poly, *, strict: bool = False) -> None:
        facts.bound(atom, signs.Bound(bound, -1, strict))

    def same_sign(mask: int, offset: Poly = ZERO) -> None:
        if mask != ANY:
            facts.learn(value - offset, mask)

    if nf.problem.templates:  # what is assumed of f(x_i) is filed under x_i
        for member in dict.fromkeys(value.deep_atoms()):
            nf.instantiate(member)
    match atom.kind, atom.args:
        case "pi", _:
            above(constant(fmpq(314159, 100000)), strict=True)
            below(constant(fmpq(314160, 100000)), strict=True)
        case "base", (f,):
            same_sign(facts.signs(f))
        case "abs", (f,):
            above(ZERO, strict=not facts.signs(f) & NULL)
            above(f)
            above(-f)
        case "exp", (m,):
            # |f|**a is exp(a log|f|), and is 0 where f is.
            bases = (inner.args[0] for inner in _logarithms(m))
            above(ZERO, strict=not any(facts.signs(f) & NULL for f in bases))
            same_sign(facts.signs(m) | (0 if facts.has(value, POSITIVE) else ANY), ONE)
        case "log", (f,):
            size = f if facts.has(f, NONNEGATIVE) else -f if facts.has(f, NONPOSITIVE) else None
            same_sign(facts.signs(f * f - 1 if size is None else size - 1))
            for bound in facts.bounds.get(f.atom, ()) if f.atom and f.atom.kind == "sum" else ():
                if bound.direction > 0 and facts.has(bound.value, POSITIVE):
                    above(elementary.log(nf, bound.value))
        case "holds", _:
            above(ZERO)
            below(ONE)
        case "gamma", (x,) if facts.has(x, POSITIVE):
            above(ZERO, strict=True)
        case (("besseli" | "besselk"), (order, x)) if facts.has(x, POSITIVE) and facts.has(
            order, NONNEGATIVE
        ):
            above(ZERO, strict=True)
        case "polygamma", (order, x) if order.whole and facts.has(x, POSITIVE):
            same_sign(POSITIVE if order.whole % 2 else NEGATIVE)
        case (("sum" | "int"), (body, Poly() as low, Poly() as high, index)):
            _of_sum(nf, atom, body, low, high, index)
        case "E", (body,):
            same_sign(facts.signs(body) | NULL if facts.signs(body) != POSITIVE else POSITIVE)
            if root := _square_root(body):
                above(nf.formula("E(x)**2", x=root))
        case "trace", (word,) if mask := word.definiteness(nf):
            same_sign(mask)
        case "det", (matrix,) if mask := matrix.determinant_signs(nf):
            same_sign(mask)
        case kind, (x,) if kind in FUNCTIONS:
            if FUNCTIONS[kind].bounds:
                nf.assume_formula(FUNCTIONS[kind].bounds, x=x, y=value)
            if FUNCTIONS[kind].increasing:
                same_sign(facts.signs(x))
    if not atom.free and atom.kind != "base":
        same_sign(numerically(value))


def _logarithms(poly: Poly) -> Iterator[Atom]:
    """The logarithms that may be infinite in an exponent, those under a sum too."""
    for atom in poly.atoms():
        if atom.kind == "log":
            yield atom
        elif atom.kind == "sum":
            yield from _logarithms(atom.args[0])


def _square_root(body: Poly) -> Poly | None:
    (m,) = body.terms
    even = all(isinstance(power, int) and power % 2 == 0 for _, power in m)
    return monomial(raised(m, fmpq(1, 2))) if even else None


def _of_sum(nf: Normaliser, atom: Atom, body: Poly, low: Poly, high: Poly, index: str) -> None:
    discrete = atom.kind == "sum"
    length = high - low + int(discrete)
    if not (discrete or nf.facts.has(length, NONNEGATIVE)):
        return
    try:
        with nf.ranging(low, high, discrete=discrete) as variable:
            mask = nf.facts.signs(nf.put(body, index, variable.poly))
    except (Undefined, signs.Contradiction):
        return
    if mask & (POSITIVE | NEGATIVE) != POSITIVE | NEGATIVE:
        nf.facts.learn(atom.poly, mask if nf.facts.has(length, POSITIVE) else mask | NULL)
    for name in sorted(nf.problem.placed) if discrete and not mask & NEGATIVE else ():
        k = nf.quietly(Symbol(name))  # a sum of terms that are not negative exceeds any one
        if nf.facts.has(k - low, NONNEGATIVE) and nf.facts.has(high - k, NONNEGATIVE):
            nf.facts.bound(atom, signs.Bound(nf.put(body, index, k), 1, False))
    if discrete and nf.facts.has(length, POSITIVE) and (root := _square_root(body)):
        linear = nf.sum_of(root, index, low, high)  # Cauchy-Schwarz
        nf.facts.bound(atom, signs.Bound(linear * linear * nf.invert(length), 1, False))


def numerically(poly: Poly) -> int:
    """The sign of a constant, by Arb."""
    from symbolic_nll.kernel.numeric.evaluate import Evaluator

    if any(atom.height or atom.kind == "E" for atom in poly.atoms()):
        return ANY
    try:
        return (NEGATIVE, NULL, POSITIVE)[sign_of(Evaluator().value(written(poly))) + 1]
    except (Imprecise, Undecidable, Undefined):
        return ANY


def comparisons(nf: Normaliser, poly: Poly) -> Iterator[int]:
    facts = nf.facts
    halves = poly.collect(
        lambda a: (
            a.kind == "abs" or any(a == b and type(e) is fmpq for m in poly.terms for b, e in m)
        )
    )
    for m in halves:
        if m and len(halves) <= 2:
            # u + v has the sign of u when |u| > |v|.
            root = halves[m] * monomial(m)
            rest = poly - root
            excess = root * root - rest * rest
            if len(excess.atoms()) <= len(poly.atoms()) and not _has_roots(excess):
                gap = facts.signs(excess)
                for larger, wins in ((root, NONNEGATIVE), (rest, NONPOSITIVE)):
                    if not gap & ~wins:
                        yield facts.signs(larger) | gap & NULL
    if len(poly.terms) == 2 and any(atom.kind == "exp" for atom in poly.atoms()):
        first, second = (Poly({m: c}) for m, c in poly.terms.items())
        if of_product(mask := facts.signs(first), facts.signs(second)) == NEGATIVE:
            yield of_product(
                mask, facts.signs(elementary.log(nf, first) - elementary.log(nf, second))
            )
    yield _cauchy_schwarz(poly)
    if quotient := as_logarithm(nf, poly):
        yield facts.signs(quotient - 1)


def _cauchy_schwarz(poly: Poly) -> int:
    """The signs of c (<a, a> <b, b> - <a, b>**2), for sums, expectations or vectors."""
    match sorted(poly.terms.items(), key=lambda term: len(term[0])):
        case [(((cross, 2),), c), (((first, 1), (second, 1)), d)] if c == -d:
            if len({(atom.kind, atom.args[1:]) for atom in (cross, first, second)}) > 1:
                return ANY
            a, b, ab = (atom.args[0] for atom in (first, second, cross))
            if cross.kind == "trace":
                words = [[x.atom for x in each.terms[0][0]] for each in (a, b, ab)]
                vectors = (
                    all(len(word) == 2 for word in words) and a.rows == b.rows == ab.rows == ONE
                )
                fits = (
                    vectors
                    and sorted(words[0] + words[1]) == sorted(words[2] * 2)
                    and len({*words[0]}) == 1
                )
            else:
                fits = (
                    cross.kind in ("sum", "E")
                    and bool(_square_root(a) and _square_root(b))
                    and a * b == ab * ab
                )
            return (NONNEGATIVE if d > 0 else NONPOSITIVE) if fits else ANY
    return ANY


def _has_roots(poly: Poly) -> bool:
    return any(atom.kind == "abs" or type(e) is fmpq for m in poly.terms for atom, e in m)


def as_logarithm(nf: Normaliser, poly: Poly) -> Poly | None:
    """The q with `poly` a positive multiple of log q.

    It must be made of logarithms, and of terms whose exponentials stand inside those.
    """
    logs = {m[0][0]: c for m, c in poly.terms.items() if len(m) == 1 and m[0][1] == 1}
    logs = {atom: c for atom, c in logs.items() if atom.kind == "log"}
    rest = poly - total(atom.poly * c for atom, c in logs.items())
    inside = {a.args[0] for atom in logs for a in atom.args[0].atoms() if a.kind == "exp"}
    if not logs or len(poly.terms) < 2 or any(monomial(m) not in inside for m in rest.terms):
        return None
    scale = max(int(c.q) for c in logs.values())
    if sum(map(abs, logs.values())) * scale > 24:
        return None
    powers = (elementary.magnitude(nf, atom.args[0], c * scale) for atom, c in logs.items())
    return product(powers) * elementary.exp(nf, rest * scale)

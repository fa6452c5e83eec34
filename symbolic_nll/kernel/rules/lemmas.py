"""What is true of an atom because of its kind, and comparisons through squares and logarithms."""

from collections.abc import Iterator

from flint import fmpq

from symbolic_nll.kernel.algebra.masks import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    of_product,
)
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE, Atom, Poly, monomial, product, raised, total
from symbolic_nll.kernel.algebra.signs import Bound, Contradiction
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.evaluation import Evaluator
from symbolic_nll.kernel.points import Point
from symbolic_nll.kernel.rules import (
    definiteness,
    determinants,
    elementary,
    hypotheses,
    jensen,
    matrices,
)
from symbolic_nll.kernel.rules.binders import signs_of_mean
from symbolic_nll.kernel.scalars import Imprecise, sign_of
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.terms.marginals import marginal_of
from symbolic_nll.terms.term import INTEGER, Bind, Member, walk
from symbolic_nll.terms.work import Undecidable, Undefined


def introduce(nf: Normaliser, atom: Atom) -> None:
    """The atom's sign, and what is assumed about it."""
    facts, mask = nf.facts, ANY
    if nf.sequent.general:  # what is assumed of f(x_i) may be filed under x_i
        for member in dict.fromkeys(atom.poly.deep_atoms()):
            hypotheses.instantiate(nf, member)
    match atom.kind, atom.args:
        case "base", (f,):
            mask = facts.signs(f)
        case "abs", (f,):
            mask = POSITIVE if facts.has(f, NONZERO) else NONNEGATIVE
        case "exp", (m,):  # |f|**a is exp(a log|f|), and is 0 where f is
            mask = POSITIVE if _is_finite(nf, m) else NONNEGATIVE
        case "log", (f,):
            side = elementary.orientation(nf, f)
            mask = facts.signs(f * (side or f) - 1)
        case "holds", _:
            mask = NONNEGATIVE
        case "gamma", (x,) if facts.has(x, POSITIVE):
            mask = POSITIVE
        case (("besseli" | "besselk"), (order, x)) if facts.has(order, NONNEGATIVE):
            mask = POSITIVE if facts.has(x, POSITIVE) else ANY
        case "polygamma", (order, x) if order.whole and facts.has(x, POSITIVE):
            mask = POSITIVE if order.whole % 2 else NEGATIVE
        case (("sum" | "int"), (_, Poly(), Poly(), _)):
            mask = _of_sum(nf, atom)
        case "E", (body, *law, name):
            mask = signs_of_mean(nf, body, name, (*law,))
        case "total", (body, space, name):
            mask = signs_of_mean(nf, body, name, space)
        case "apply", (variable, (), *_) if variable.sort.coordinates:
            mask = POSITIVE
        case "trace", (word,):
            mask = matrices.signs_of_trace(nf, word)
        case "entry", (word, i, j):
            hypotheses.of_entry(nf, atom)
            mask = definiteness.signs(nf, word) if i == j and word.rows == word.columns else ANY
        case "det", (matrix,):
            mask = determinants.signs(nf, matrix)
        case kind, (x,) if kind in FUNCTIONS and FUNCTIONS[kind].increasing:
            mask = facts.signs(x)
    facts.state(atom, mask & (ANY if atom.free or atom.kind == "base" else numerically(atom.poly)))


def refine(nf: Normaliser, atom: Atom) -> None:
    """Bounds on the atom other than zero."""
    facts = nf.facts

    def above(*bounds: Poly) -> None:
        for bound in bounds:
            facts.bound(atom, Bound(bound, 1, False))

    match atom.kind, atom.args:
        case "pi", _:
            nf.assume_formula("3.14159 < pi < 3.1416")
        case "abs", (f,):
            above(f, -f)
        case "exp", (m,) if facts.has(atom.poly, POSITIVE):
            facts.state(atom, facts.signs(m), ONE)
        case "log", (f,) if f.atom and f.atom.kind == "sum":
            above(*(elementary.log(nf, t) for t in _terms(nf, f.atom) if facts.has(t, POSITIVE)))
        case "holds", _:
            facts.state(atom, NONPOSITIVE, ONE)
        case "sum", (body, low, Poly() as high, index) if facts.has(high - low, NONNEGATIVE):
            above(*_terms(nf, atom))
            if body.atom and (mask := _signs_within(nf, body - 1, atom)) in (NEGATIVE, NONPOSITIVE):
                facts.state(atom, mask, high - low + 1)
            squares = (monomial(((a, k // 2),)) for a, k in next(iter(body.terms)) if k == 2)
            for root in dict.fromkeys(filter(None, (_square_root(body), *squares))):
                weight = body * root**-2  # by the Cauchy-Schwarz inequality
                if _signs_within(nf, weight, atom) == POSITIVE:
                    mass = nf.sum_of(weight, index, low, high)
                    above(nf.sum_of(weight * root, index, low, high) ** 2 * nf.invert(mass))
        case "E", (body, *law, name):
            if half := _square_root(body):
                above(nf.quietly(Bind("E", name, (*map(written, law),), written(half))) ** 2)
            for bound in jensen.bounds(nf, atom):
                facts.bound(atom, bound)
        case "apply", _ if (density := marginal_of(term_of(atom))) and not density.orders:
            for space in (space for space in density.values if space.is_discrete):
                smaller = density.on({*density.values} - {space}).term()
                facts.bound(atom, Bound(nf.quietly(smaller), -1, False))
        case kind, (x,) if kind in FUNCTIONS and FUNCTIONS[kind].bounds:
            nf.assume_formula(FUNCTIONS[kind].bounds, x=x, y=atom.poly)


def _is_finite(nf: Normaliser, exponent: Poly) -> bool:
    """Whether no logarithm in it is that of 0, those under a sum too."""
    for atom in exponent.atoms():
        if atom.kind == "log" and not nf.facts.has(atom.args[0], NONZERO):
            return False
        if atom.kind == "sum" and any(each.kind == "log" for each in atom.args[0].deep_atoms()):
            body, low, high, index = atom.args
            with nf.ranging(low, high if isinstance(high, Poly) else None, INTEGER) as k:
                if not _is_finite(nf, nf.put(body, index, k.poly)):
                    return False
    return True


def _square_root(body: Poly) -> Poly | None:
    (m,) = body.terms
    even = all(isinstance(power, int) and power % 2 == 0 for _, power in m)
    return monomial(raised(m, fmpq(1, 2))) if even else None


def _of_sum(nf: Normaliser, atom: Atom) -> int:
    body, low, high, _ = atom.args
    discrete = atom.kind == "sum"
    length = high - low + int(discrete)
    if not (discrete or nf.facts.has(length, NONNEGATIVE)):
        return ANY
    mask = _signs_within(nf, body, atom)
    if mask & NONZERO == NONZERO:
        return ANY
    return mask if nf.facts.has(length, POSITIVE) else mask | NULL


def _signs_within(nf: Normaliser, poly: Poly, atom: Atom) -> int:
    """Over the range of this sum or integral."""
    _, low, high, index = atom.args
    try:
        with nf.ranging(low, high, index.sort) as variable:
            return nf.facts.signs(nf.put(poly, index, variable.poly))
    except (Undefined, Contradiction):
        return ANY


def _terms(nf: Normaliser, atom: Atom) -> list[Poly]:
    """A sum of terms that are not negative is at least its term at any index in range."""
    body, low, high, index = atom.args
    goal = nf.sequent.goal
    slots = (slot for term in walk(goal) if isinstance(term, Member) for slot in term.slots)
    indices = dict.fromkeys(s for s in slots if s in goal.free and s.sort is INTEGER)
    if not (indices and isinstance(high, Poly)) or _of_sum(nf, atom) & NEGATIVE:
        return []
    places = map(nf.quietly, indices)
    within = (k for k in places if all(nf.facts.has(g, NONNEGATIVE) for g in (k - low, high - k)))
    return [nf.put(body, index, k) for k in within]


def numerically(poly: Poly) -> int:
    """The sign of a constant, by Arb."""
    if any(atom.height for atom in poly.atoms()):
        return ANY
    try:
        return (NEGATIVE, NULL, POSITIVE)[sign_of(Evaluator(Point()).value(written(poly))) + 1]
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
    yield _cauchy_schwarz(nf, poly)
    if quotient := as_logarithm(nf, poly):
        yield facts.signs(quotient - 1)


def _cauchy_schwarz(nf: Normaliser, poly: Poly) -> int:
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
                is_a_mean = cross.kind in ("sum", "E", "total") and a * b == ab * ab
                fits = is_a_mean and all(_has_no_negative_term(nf, x) for x in (first, second))
            return (NONNEGATIVE if d > 0 else NONPOSITIVE) if fits else ANY
    return ANY


def _has_no_negative_term(nf: Normaliser, atom: Atom) -> bool:
    body, *domain, name = atom.args
    if atom.kind == "sum":
        is_finite = isinstance(domain[1], Poly)
        return bool(
            _square_root(body) or (is_finite and not _signs_within(nf, body, atom) & NEGATIVE)
        )
    return (
        not signs_of_mean(nf, body, name, domain[0] if atom.kind == "total" else (*domain,))
        & NEGATIVE
    )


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

"""Zero tests beyond the normal form, for atoms that are not independent of one another."""

from symbolic_nll.kernel.algebra.masks import NULL
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE, ZERO, Atom, Poly, monomial, product, total
from symbolic_nll.kernel.algebra.ring import has_denominator, is_zero, numerator
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.rules import determinants, elementary, lemmas, words
from symbolic_nll.kernel.rules.words import Matrix
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.term import ARRAY, call

MAX_GROUPS = 12


def vanishes(nf: Normaliser, poly: Poly) -> bool:
    poly = numerator(poly)[0]
    if not poly:
        return True
    kinds = {atom.kind for atom in poly.atoms()}
    if "exp" in kinds and is_zero(_merged_exponents(nf, poly)):
        return True
    if "log" in kinds and _logarithms_cancel(nf, poly):
        return True
    if kinds & {"sin", "cos"} and is_zero(_as_exponentials(nf, poly)):
        return True
    if "gamma" in kinds and is_zero(_duplicated(nf, poly)):
        return True
    return NULL in nf.facts.known.values() and nf.facts.has(poly, NULL)


def _merged_exponents(nf: Normaliser, poly: Poly) -> Poly:
    """exp(a/(a + b)) exp(b/(a + b)) is e: exponents with denominators are compared whole."""
    groups = poly.collect(lambda atom: atom.kind == "exp")
    if len(groups) > MAX_GROUPS or not any(
        has_denominator(a.args[0]) for m in groups for a, _ in m
    ):
        return poly
    leaders: list[tuple[Poly, Poly]] = []
    merged = ZERO
    for m, c in groups.items():
        exponent = total(atom.args[0] * power for atom, power in m)
        for leader, its_exponent in leaders:
            if not has_denominator(gap := nf.cancel(exponent - its_exponent)):
                merged += c * leader * elementary.exp(nf, gap)
                break
        else:
            leaders.append((monomial(m), exponent))
            merged += c * monomial(m)
    return merged


def _logarithms_cancel(nf: Normaliser, poly: Poly) -> bool:
    """log(u - x) + log(u + x) with u = sqrt(x**2 + 1): the product of the arguments is 1."""
    groups = poly.collect(lambda atom: atom.kind != "log").values()
    quotients = (lemmas.as_logarithm(nf, group) for group in groups)
    return all(q is not None and is_zero(q * q - 1) for q in quotients)


def _as_exponentials(nf: Normaliser, poly: Poly) -> Poly:
    """Euler's formula. The complex atoms exist only for this test, and never meet a sign."""
    unit = nf.intern("i")
    unit.power_rule = (2, -ONE, True)

    def turned(angle: Poly) -> Poly:
        factors = []
        for m, c in angle.terms.items():
            quarter = (c * 2).q == 1 and [(a.kind, k) for a, k in m] == [("pi", 1)]
            atom = unit if quarter else nf.intern("cis", monomial(m))
            factors.append(
                monomial(((atom, int(c * 2) if quarter else int(c) if c.q == 1 else c),))
            )
        return product(factors)

    def value(atom: Atom) -> Poly:
        forth, back = turned(atom.args[0]), turned(-atom.args[0])
        return nf.divide(
            forth + back if atom.kind == "cos" else (back - forth) * unit.poly, ONE * 2
        )

    groups = poly.collect(lambda atom: atom.kind in ("sin", "cos"))
    lowest = {a: min(dict(m).get(a, 0) for m in groups) for m in groups for a, _ in m}
    if not all(isinstance(power, int) for m in groups for _, power in m):
        return poly
    return total(
        c * product(value(a) ** (dict(m).get(a, 0) - low) for a, low in lowest.items())
        for m, c in groups.items()
    )


def _duplicated(nf: Normaliser, poly: Poly) -> Poly:
    """Legendre's formula, where Gamma of an argument and of about half of it both occur."""
    gammas = [atom for atom in poly.atoms() if atom.kind == "gamma"]
    for atom in gammas:
        x = atom.args[0]
        if x.free and any((x - other.args[0] * 2).number is not None for other in gammas):
            halves = nf.formula("2**(x - 1)*gamma(x/2)*gamma((x + 1)/2)/sqrt(pi)", x=x)
            groups = poly.collect(atom.__eq__).items()
            if all(isinstance(k, int) for m, _ in groups for _, k in m):
                return total(
                    c * elementary.whole_power(nf, halves, m[0][1] if m else 0) for m, c in groups
                )
    return poly


def of_matrices(nf: Normaliser, left: Matrix, right: Matrix) -> Poly:
    """A scalar that is zero for every value of a new matrix only if the two sides are equal.

    An inverse at either end of a word is first cleared by multiplying with what it inverts.
    """
    gap = words.minus(left, right)
    for end in (0, -1, 0, -1):
        for word, _ in gap.terms:
            if word and word[end].atom.kind == "inverse":
                inner = word[end].atom.args[0]
                inner = words.transpose(nf, inner) if word[end].turned else inner
                gap = words.multiply(nf, *((inner, gap) if end == 0 else (gap, inner)))
                break
    for end in (0, -1):
        if places := determinants.blocks_of(nf, gap, end):
            one = words.plus(*(words.multiply(nf, x, words.transpose(nf, x)) for x in places))
            gap = words.multiply(nf, *((one, gap) if end == 0 else (gap, one)))
    if not gap.terms:
        return ZERO
    probe = call("array", own("H", ARRAY, "any"), written(gap.columns), written(gap.rows))
    return nf.quietly(call("trace", call("matmul", gap.written(), probe)))

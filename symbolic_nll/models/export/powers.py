"""Products as one power, so that a ratio is taken before it is raised and no square overflows."""

from dataclasses import dataclass
from fractions import Fraction

from symbolic_nll.models.algebra.symbols import free_symbols, mentions
from symbolic_nll.models.algebra.terms import Term, product, terms, total
from symbolic_nll.models.export.signs import Signs
from symbolic_nll.syntax.tree import TWO, Call, Mul, Node, Pow, Symbol, call, rebuild

SQUARE = Term(Fraction(2))


@dataclass(frozen=True, slots=True)
class Power:
    """weight × base**exponent"""

    weight: Term
    base: Term
    exponent: Term

    @property
    def is_even(self) -> bool:
        return not self.exponent.powers and self.exponent.coefficient % 2 == 0


def _raised(factor: Node, power: int) -> tuple[Node, Term]:
    if isinstance(factor, Pow):
        return factor.base, Term.of(factor.exponent) * Term(Fraction(power))
    return factor, Term(Fraction(power))


def as_power(term: Term) -> Power | None:
    """With the first exponent that is symbolic or above 1, and every factor that shares it."""
    factors = {(f, p): _raised(f, p) for f, p in term.powers}
    for base, exponent in factors.values():
        if free_symbols(base) and exponent.coefficient > (0 if exponent.powers else 1):
            sides = {exponent: 1, -exponent: -1}
            shared = {
                pair: Term.of(b) ** sides[e] for pair, (b, e) in factors.items() if e in sides
            }
            return Power(term / Term(powers=(*shared,)), product(shared.values()), exponent)
    return None


def root(term: Term, degree: Term, sign: Signs) -> Term:
    """Of a positive term. A factor that is such a power already is not raised and lowered again."""
    exact = term.part(lambda f: sign(f) > 0 and _raised(f, dict(term.powers)[f])[1] == degree)
    bases = product(Term.of(_raised(*pair)[0]) for pair in exact.powers)
    if (rest := term / exact) == Term():
        return bases
    lowered = call("sqrt", rest.node) if degree == SQUARE else Pow(rest.node, (degree**-1).node)
    return Term.of(lowered) * bases


def _with_lengths(node: Node) -> Node:
    match node:
        case Call("sum", (Mul((a, b)),)) if a == b:
            return Pow(call("length", a), TWO)
    return rebuild(node, _with_lengths)


def beside_a_power(node: Node, sign: Signs, label: Symbol) -> tuple[Term, Power] | None:
    """A sum as a + c u**k, where a, c and k are positive and u**k is not negative.

    The label goes into u if it can, since it may be 0 at an end of its support.
    """
    summands = terms(_with_lengths(node))
    for term in sorted(summands, key=lambda t: mentions(t.node, label))[::-1]:
        power = as_power(term)
        rest = total(other for other in summands if other is not term)
        if power and all(sign(x) > 0 for x in (rest, power.weight.node, power.exponent.node)):
            barred = power.base.part(lambda f: isinstance(f, Call) and f.name == "abs")
            if power.is_even or sign((power.base / barred).node) > 0:
                return Term.of(rest), power
    return None

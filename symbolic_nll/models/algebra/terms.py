"""Sums of products that keep the author's order, so that what is derived reads as it was typed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod

from symbolic_nll.proof.queries import holds
from symbolic_nll.syntax.names import is_bold
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Add,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    add,
    free_names,
    multiply,
    number,
)

Test = Callable[[Node], bool]
MAX_POWER = 64  # a higher power stays one factor


@dataclass(frozen=True, slots=True)
class Term:
    """A rational times whole powers of some factors."""

    coefficient: Fraction = Fraction(1)
    powers: tuple[tuple[Node, int], ...] = ()

    @staticmethod
    def of(node: Node) -> "Term":
        match node:
            case Number(value):
                return Term(value)
            case Neg(operand):
                return -Term.of(operand)
            case Mul(factors):
                return product(map(Term.of, factors))
            case Call("dot", factors) if not any(map(is_bold, free_names(node))):
                return product(map(Term.of, factors))
            case Div(top, bottom) if (divisor := Term.of(bottom)).coefficient:
                return Term.of(top) / divisor
            case Pow(base, Number(power)) if power.denominator == 1 and 0 < power <= MAX_POWER:
                whole = Term.of(base) if isinstance(base, Number) else Term(powers=((base, 1),))
                return whole ** int(power)
            case Add(members) if all(isinstance(member, Neg) for member in members):
                return -Term.of(negated(node))
        return Term(powers=((node, 1),))

    def __mul__(self, other: "Term") -> "Term":
        powers = dict(self.powers)
        for base, power in other.powers:
            powers[base] = powers.get(base, 0) + power
        kept = tuple((base, power) for base, power in powers.items() if power)
        return Term(self.coefficient * other.coefficient, kept)

    def __pow__(self, exponent: int) -> "Term":
        return Term(self.coefficient**exponent, tuple((b, p * exponent) for b, p in self.powers))

    def __truediv__(self, other: "Term") -> "Term":
        return self * other**-1

    def __neg__(self) -> "Term":
        return Term(-self.coefficient, self.powers)

    def part(self, test: Test) -> "Term":
        """The factors that pass a test, without the coefficient."""
        return Term(powers=tuple((base, power) for base, power in self.powers if test(base)))

    @property
    def node(self) -> Node:
        r"""As a lecturer writes it: `\frac{r^2}{2b}`, but `\frac12 \log b`."""
        if not self.coefficient:
            return ZERO
        above = sorted((pair for pair in self.powers if pair[1] > 0), key=lambda p: is_log(p[0]))
        cut = next((i for i, (base, _) in enumerate(above) if _is_wide(base)), len(above))
        top = [number(abs(self.coefficient.numerator)), *(_raised(*pair) for pair in above)]
        below = (_raised(base, -power) for base, power in self.powers if power < 0)
        bottom = multiply([number(self.coefficient.denominator), *below])
        if bottom != ONE:
            top = [Div(multiply(top[: cut + 1]), bottom), *top[cut + 1 :]]
        return Neg(multiply(top)) if self.coefficient < 0 else multiply(top)


def _raised(base: Node, power: int) -> Node:
    return base if power == 1 else Pow(base, number(power))


def is_log(node: Node) -> bool:
    return isinstance(node, Call) and node.name == "log"


def _is_wide(node: Node) -> bool:
    wide = ("log", "cases", "max", "min", "transpose")
    return isinstance(node, Bind) or (isinstance(node, Call) and node.name in wide)


def sign(node: Node, known: Sequence[Node]) -> int:
    """1 or -1 where the kernel proves that strict sign, and otherwise 0."""
    if holds(Relation(">", node, ZERO), known):
        return 1
    return -holds(Relation("<", node, ZERO), known)


def product(factors: Iterable[Term]) -> Term:
    return prod(factors, start=Term())


def terms(node: Node) -> list[Term]:
    """The terms of a sum, with brackets opened where only a sign stands before them."""
    if isinstance(node, Add):
        return [term for member in node.terms for term in terms(member)]
    term = Term.of(node)
    match term:
        case Term(coefficient, ((Add() as inner, 1),)) if abs(coefficient) == 1:
            return [Term(coefficient) * each for each in terms(inner)]
    return [term] if term.coefficient else []


def total(summands: Iterable[Term]) -> Node:
    """The sum, which starts with a positive term if it has one."""
    ordered = list(summands)
    first = next((i for i, term in enumerate(ordered) if term.coefficient > 0), 0)
    return add(t.node for t in ordered[first : first + 1] + ordered[:first] + ordered[first + 1 :])


def negated(node: Node) -> Node:
    return total(-term for term in terms(node))


def expanded(term: Term, opens: Test = lambda _: True) -> list[Term]:
    """Multiply out the brackets that pass a test."""
    for base, power in term.powers:
        if power == 1 and isinstance(base, Add) and opens(base):
            rest = term / Term(powers=((base, 1),))
            pieces = (each * rest for each in terms(base))
            return [piece for each in pieces for piece in expanded(each, opens)]
    return [term]


def common(summands: Sequence[Term]) -> Term:
    """What every term holds. A number counts only if all share it, so `a + b/2` keeps its look."""
    if not summands:
        return Term()
    first, *rest = summands
    shared = []
    for base, power in first.powers:
        powers = [power, *(dict(term.powers).get(base, 0) for term in rest)]
        if min(powers) > 0 or max(powers) < 0:
            shared.append((base, min(powers, key=abs)))
    sizes = {abs(term.coefficient) for term in summands}
    return Term(sizes.pop() if len(sizes) == 1 else Fraction(1), tuple(shared))


def collected(summands: Iterable[Term], varies: Test) -> list[Term]:
    """Join the terms whose varying factors are the same."""
    groups: dict[frozenset[tuple[Node, int]], list[Term]] = {}
    for term in summands:
        groups.setdefault(frozenset(term.part(varies).powers), []).append(term)
    joined = (group[0] if len(group) == 1 else _joined(group, varies) for group in groups.values())
    return [term for term in joined if term.coefficient]


def _joined(group: list[Term], varies: Test) -> Term:
    shared = group[0].part(varies)
    weights = [piece for term in group for piece in expanded(term / shared)]
    if not any(weight.powers for weight in weights):
        return Term(sum((weight.coefficient for weight in weights), Fraction(0))) * shared
    weights = collected(weights, lambda _: True)
    factor = common(weights)
    return shared * factor * Term.of(total(weight / factor for weight in weights))

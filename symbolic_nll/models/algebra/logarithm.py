"""The negative log of a density as a sum, opening a log only where its parts are positive."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from symbolic_nll.models.algebra.conditions import follows
from symbolic_nll.models.algebra.symbols import unfolded
from symbolic_nll.models.algebra.terms import (
    Term,
    Test,
    collected,
    expanded,
    negated,
    sign,
    terms,
    total,
)
from symbolic_nll.syntax.tree import (
    ONE,
    OPPOSITE,
    ZERO,
    Add,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    rebuild,
)

_PRODUCTS_IN_DISGUISE = ("sech", "pow")
_COMBINATORIAL = ("gamma", "factorial", "binomial", "beta")


def without_walls(density: Node) -> tuple[Node, list[Node]]:
    """The density where it is not cut off, and the conditions outside which it is 0."""
    match density:
        case Call("indicator", (inside,)):
            return ONE, [inside]
        case Call("cases", (value, inside, zero)) if zero == ZERO:
            value, walls = without_walls(value)
            return value, [inside, *walls]
        case Call("cases", (zero, Relation(op, a, b), value)) if zero == ZERO and op in OPPOSITE:
            return without_walls(call("cases", value, Relation(OPPOSITE[op], a, b), ZERO))
        case Call("max", (a, b)) if ZERO in (a, b):
            return without_walls(call("relu", b if a == ZERO else a))
        case Call("relu", (value,)):
            return value, [Relation(">", value, ZERO)]
        case Mul(factors):
            values, lists = zip(*map(without_walls, factors), strict=True)
            walls = [wall for each in lists for wall in each]
            return Term.of(Mul(values)).node if walls else density, walls
        case Div(top, other) | Pow(top, other):
            value, walls = without_walls(top)
            return type(density)(value, other), walls
    return density, []


class Logarithm:
    """Opens the factors that vary. `needs` gathers what it relied on and could not prove."""

    def __init__(self, known: Sequence[Node], varies: Test) -> None:
        self.known, self.varies = tuple(known), varies
        self.needs: list[Node] = []

    def opened(self, node: Node, weight: Term) -> Iterator[Term]:
        """The terms of weight × log(node)."""
        for factor, power in self.factors(node):
            yield from self.of_factor(factor, weight * Term(Fraction(power)))

    def factors(self, node: Node) -> list[tuple[Node, int]]:
        """Positive factors and their powers. Plain fixed ones stay together, and come first."""
        term = self._positive(Term.of(node))
        apart = term.part(lambda factor: self.varies(factor) or _stands_apart(factor))
        plain = term / apart
        if plain == Term():
            return list(apart.powers)
        below = plain.coefficient.numerator == 1 and all(power < 0 for _, power in plain.powers)
        return [((plain**-1).node, -1) if below else (plain.node, 1), *apart.powers]

    def _positive(self, term: Term) -> Term:
        """The same product, of positive factors. Those of unknown sign become one factor."""
        result, unknown = Term(term.coefficient), Term()
        for base, power in term.powers:
            direction = 1 if self._opens(base) else sign(base, self.known)
            if direction < 0:
                result *= Term(Fraction(-1) ** power, ((negated(base), power),))
            elif direction > 0:
                result *= Term(powers=((base, power),))
            elif power % 2 == 0 and self.varies(base):
                self._need(Relation("!=", base, ZERO))
                result *= Term(powers=((call("abs", base), power),))
            else:
                unknown *= Term(powers=((base, power),))
        if result.coefficient < 0:
            result, unknown = -result, -unknown
        if unknown == Term():
            return result
        power = -1 if all(power < 0 for _, power in unknown.powers) else 1
        whole = total(terms((unknown**power).node))
        self._need(Relation(">", whole, ZERO))
        return result * Term(powers=((whole, power),))

    def _opens(self, factor: Node) -> bool:
        """Whether its own parts will be asked for their signs."""
        match factor:
            case Call("cases" | "sqrt"):
                return self.varies(factor)
            case Pow(_, exponent):
                return bool(Term.of(exponent).powers) and self.varies(factor)
        return isinstance(factor, Call) and factor.name == "exp"

    def _need(self, relation: Relation) -> None:
        if relation not in self.needs and not follows(relation, self.known):
            self.needs.append(relation)

    def of_factor(self, factor: Node, weight: Term) -> Iterator[Term]:
        match factor:
            case Call("exp", (exponent,)):
                members = exponent.terms if isinstance(exponent, Add) else (exponent,)
                yield from (weight * Term.of(member) for member in members)
            case Call("sqrt", (inner,)):
                yield from self.opened(inner, weight * Term(Fraction(1, 2)))
            case Pow(base, exponent) if self._opens(factor) or sign(base, self.known) > 0:
                yield from self.opened(base, weight * Term.of(exponent))
            case Mul() | Div() if self.varies(factor) and self._has_known_signs(factor):
                yield from self.opened(factor, weight)
            case Call("cases", args) if self.varies(factor):
                yield Term.of(Call("cases", tuple(self._branches(args, weight))))
            case Add() | Call("sigmoid") if self.varies(factor) and (
                single := _one_fraction(factor)
            ):
                yield from self.opened(single.node, weight)
            case Call(name) if name in _PRODUCTS_IN_DISGUISE and self.varies(factor):
                yield from self.opened(unfolded(factor), weight)
            case Div(top, bottom) if weight.coefficient < 0:
                yield -weight * Term.of(call("log", Div(bottom, top) if top != ONE else bottom))
            case _:
                yield weight * Term.of(call("log", factor))

    def _has_known_signs(self, factor: Node) -> bool:
        bases = (base for base, _ in Term.of(factor).powers)
        return not isinstance(factor, Neg) and all(sign(base, self.known) for base in bases)

    def _branches(self, args: tuple[Node, ...], weight: Term) -> Iterator[Node]:
        """Each value is opened under its own condition, and may fail to be positive elsewhere."""
        passed: list[Node] = []
        for position in range(0, len(args), 2):
            test = args[position + 1 : position + 2]
            branch = Logarithm([*self.known, *passed, *test], self.varies)
            value = total(branch.opened(args[position], weight))
            yield (weight * Term.of(call("log", args[position]))).node if branch.needs else value
            if branch.needs:
                self._need(Relation(">", Call("cases", args), ZERO))
            yield from test
            match test:
                case (Relation(op, left, right),) if op in OPPOSITE:
                    passed.append(Relation(OPPOSITE[op], left, right))


def _one_fraction(node: Node) -> Term | None:
    """A sum that is a single term over its common denominator: 1 - a/(1 + a) is 1/(1 + a)."""
    summands = terms(_without_sigmoids(node))
    below = {base: power for term in summands for base, power in term.powers if power < 0}
    divisor = Term(powers=tuple(below.items()))
    joined = collected((p for term in summands for p in expanded(term / divisor)), lambda _: True)
    return joined[0] * divisor if len(joined) == 1 else None


def _without_sigmoids(node: Node) -> Node:
    """Of a symbol it is written with exp(z), so that both labels share the term log(1 + exp(z))."""
    match node:
        case Call("sigmoid", (Symbol() as z,)):
            return Div(call("exp", z), Add((ONE, call("exp", z))))
        case Call("sigmoid"):
            return unfolded(node)
        case Add() | Neg():
            return rebuild(node, _without_sigmoids)
    return node


def _stands_apart(factor: Node) -> bool:
    """A fixed factor that is customarily given a log of its own."""
    if isinstance(factor, Pow):
        return bool(Term.of(factor.exponent).powers)
    return isinstance(factor, Call) and factor.name in (*_COMBINATORIAL, "exp")

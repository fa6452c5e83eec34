"""The negative log density as constant + scale × loss.

The constant is free of what is learned. The scale is positive and the same for every example.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symbolic_nll.errors import AssumptionError
from symbolic_nll.models.algebra.conditions import asked_for, conjunction, follows, plainest, unmet
from symbolic_nll.models.algebra.logarithm import Logarithm, without_walls
from symbolic_nll.models.algebra.shapes import sizes_in
from symbolic_nll.models.algebra.symbols import free_symbols, mentions
from symbolic_nll.models.algebra.terms import (
    Term,
    collected,
    common,
    expanded,
    is_log,
    negated,
    product,
    sign,
    terms,
    total,
)
from symbolic_nll.models.family import Family
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Div,
    Mul,
    Node,
    Pow,
    Relation,
    Symbol,
    add,
    call,
    walk,
)

_HOMOGENEOUS = ("abs", "max", "min", "relu", "cases")  # f(s x) = s f(x) for s > 0


@dataclass(frozen=True, slots=True)
class Split:
    """The identity holds under `premises`. Outside `walls` the loss is infinite."""

    constant: Node
    scale: Node
    loss: Node
    premises: tuple[Node, ...]
    walls: tuple[Node, ...]
    logs: Node  # on the way: one log for each factor,
    opened: Node  # and those logs opened

    def within_walls(self, value: Node) -> Node:
        return call("cases", value, conjunction(self.walls), INFINITY) if self.walls else value

    @property
    def scaled(self) -> Node:
        return total(terms((Term.of(self.scale) * Term.of(self.loss)).node))

    @property
    def whole(self) -> Node:
        return add(term.node for term in terms(self.constant) + terms(self.scaled))


def split(family: Family, learned: Sequence[Symbol] = (), varying: Sequence[Symbol] = ()) -> Split:
    """`learned` parameters join the prediction, and `varying` ones differ between examples."""
    unknowns = (family.prediction, *learned)
    density, walls = without_walls(family.formula)
    walls = [part for wall in walls for part in plainest(wall)]
    sizes = [Relation(">=", size, ONE) for size in sizes_in(family.shapes)]
    splitter = _Splitter([*family.known, *walls, *sizes], family.label, unknowns, varying)
    logarithm = Logarithm(splitter.known, splitter.is_learned)
    factors = [(factor, Term(Fraction(-power))) for factor, power in logarithm.factors(density)]
    logs = [weight * Term.of(call("log", factor)) for factor, weight in factors]
    opened = [term for factor, weight in factors for term in logarithm.of_factor(factor, weight)]
    about_parameters = (need for need in logarithm.needs if not mentions(need, family.label))
    if needs := unmet(about_parameters, [*family.conditions, *sizes]):
        raise _missing(needs, family)
    constant, loss = splitter.separated(opened)
    scale, loss = splitter.scaled(loss)
    limits = (*family.support.conditions, *walls)
    return Split(
        total(constant),
        scale.node,
        total(loss),
        premises=(*walls, *logarithm.needs),
        walls=tuple(limit for limit in limits if mentions(limit, *unknowns)),
        logs=total(logs),
        opened=total(opened),
    )


def _missing(needs: Sequence[Node], family: Family) -> AssumptionError:
    bounded = (*free_symbols(*family.conditions), *family.shapes)
    signs = [Relation(">", s, ZERO) for s in free_symbols(*needs) if s not in bounded]
    enough: list[Sequence[Node]] = [signs, *([need] for need in needs[::-1])]
    wanted = next((e for e in enough if follows(conjunction(needs), [*family.known, *e])), needs)
    return AssumptionError(f"taking the log needs {asked_for(wanted)}")


@dataclass(frozen=True, slots=True)
class _Splitter:
    known: Sequence[Node]
    label: Symbol
    unknowns: Sequence[Symbol]
    varying: Sequence[Symbol]

    def is_learned(self, node: Node) -> bool:
        return mentions(node, *self.unknowns)

    def is_fixed(self, node: Node) -> bool:
        return not mentions(node, self.label, *self.unknowns, *self.varying)

    def separated(self, summands: Sequence[Term]) -> tuple[list[Term], list[Term]]:
        """The constant terms, and the others."""
        pieces = [piece for term in summands for piece in self._pieces(term)]
        loss = collected((t for t in pieces if self.is_learned(t.node)), self.is_learned)
        pieces = [t for t in pieces if not self.is_learned(t.node)] + _with_cosh(loss)
        constant = collected((t for t in pieces if not self.is_learned(t.node)), is_log)
        return constant, [t for t in pieces if self.is_learned(t.node)]

    def _pieces(self, term: Term) -> list[Term]:
        """A bracket or cases may hide a constant. A residual is kept whole."""
        match term.part(self.is_learned).powers:
            case ():
                return terms(term.node)
            case ((Add() as bracket, 1),) if not self._is_residual(bracket):
                opened = expanded(term, lambda factor: factor == bracket)
                return [piece for each in opened for piece in self._pieces(each)]
            case ((Call("cases", args) as cases, 1),):
                weight = term / Term.of(cases)
                return [weight * piece for piece in self._by_cases(args)]
        return [term]

    def _is_residual(self, bracket: Node) -> bool:
        """A difference between something of the label alone and something learned."""
        members = terms(bracket)
        observed = [term.node for term in members if not self.is_learned(term.node)]
        opposed = len(members) == 2 and product(members).coefficient < 0
        return opposed and any(mentions(member, self.label) for member in observed)

    def _by_cases(self, args: tuple[Node, ...]) -> Iterator[Term]:
        """A branch's own constant may go only if what is learned cannot change the branch."""
        values, tests = args[::2], args[1::2]
        if any(map(self.is_learned, tests)):
            branches = [terms(value) for value in values]
            fixed = [term for term in branches[0] if not self.is_learned(term.node)]
            shared = [term for term in fixed if all(term in branch for branch in branches)]
            yield from shared
            rest = [total(t for t in branch if t not in shared) for branch in branches]
            yield Term.of(_cases(rest, tests))
            return
        for side in zip(*(self.separated(terms(value)) for value in values), strict=True):
            sums = [total(branch) for branch in side]
            yield from terms(sums[0] if len(set(sums)) == 1 else _cases(sums, tests))

    def scaled(self, summands: Sequence[Term]) -> tuple[Term, list[Term]]:
        """The largest fixed positive factor of a sum, and the sum without it."""
        scale, (rest,) = self._scaled_together([summands])
        return scale, rest

    def _scaled_together(self, sums: Sequence[Sequence[Term]]) -> tuple[Term, list[list[Term]]]:
        exposed = [[self._exposed(term) for term in summands] for summands in sums]
        shared = common([term for summands in exposed for term in summands])
        factors = (Term(powers=(pair,)) for pair in shared.part(self.is_fixed).powers)
        positive = (Term(Fraction(sign(f.node, self.known))) * f for f in factors)
        scale = Term(shared.coefficient) * product(f for f in positive if f.coefficient)
        if scale == Term():
            return scale, [list(summands) for summands in sums]
        rests = [[term / scale for term in summands] for summands in exposed]
        return scale, [[piece for t in rest for piece in terms(t.node)] for rest in rests]

    def _exposed(self, term: Term) -> Term:
        """The same term, with fixed positive factors brought out of its brackets and powers."""
        return Term(term.coefficient) * product(
            self._exposed_factor(base) ** power for base, power in term.powers
        )

    def _exposed_factor(self, factor: Node) -> Term:
        whole = Term(powers=((factor, 1),))
        if self.is_fixed(factor):
            negative = isinstance(factor, Add) and sign(factor, self.known) < 0
            return -Term.of(negated(factor)) if negative else whole
        match factor:
            case Add() | Mul() | Div():
                scale, rest = self.scaled(terms(factor))
                return whole if scale == Term() else scale * Term.of(total(rest))
            case Call(name, args) if name in _HOMOGENEOUS:
                values = args[::2] if name == "cases" else args
                scale, rests = self._scaled_together([terms(value) for value in values])
                sums = [total(rest) for rest in rests]
                inner = _cases(sums, args[1::2]) if name == "cases" else call(name, *sums)
                return whole if scale == Term() else scale * Term.of(inner)
            case Call("sqrt", (base,)) | Pow(base, _) if self.is_fixed(_raised(factor, ONE)):
                scale, rest = self.scaled(terms(base))
                above = Term(Fraction(scale.coefficient.numerator)) * scale.part(
                    lambda f: dict(scale.powers)[f] > 0
                )
                top, bottom = (
                    Term() if part == Term() else Term.of(_raised(factor, part.node))
                    for part in (above, above / scale)
                )
                return Term.of(_raised(factor, total(rest))) * top / bottom
        return whole


def _raised(power: Node, base: Node) -> Node:
    """The same power or root of another base."""
    return Pow(base, power.exponent) if isinstance(power, Pow) else call("sqrt", base)


def _cases(values: Sequence[Node], tests: Sequence[Node]) -> Node:
    rows = [(value, *tests[i : i + 1]) for i, value in enumerate(values)]
    return Call("cases", tuple(member for row in rows for member in row))


def _with_cosh(summands: list[Term]) -> list[Term]:
    """log(1 + exp(u)) - u/2 is log cosh(u/2) + log 2, which shows that the loss is even."""
    exponents = (
        n.args[0] for n in walk(total(summands)) if isinstance(n, Call) and n.name == "exp"
    )
    for u in exponents:
        half = Term.of(u) / Term.of(TWO)
        for inside in (Add((ONE, call("exp", u))), Add((call("exp", u), ONE))):
            log = Term.of(call("log", inside))
            for term in (t for t in summands if t.part(is_log) == log):
                if (linear := -term / log * half) in summands:
                    even = call("cosh", (half if half.coefficient > 0 else -half).node)
                    logs = [term / log * Term.of(call("log", inner)) for inner in (even, TWO)]
                    return [t for t in summands if t not in (term, linear)] + logs
    return summands

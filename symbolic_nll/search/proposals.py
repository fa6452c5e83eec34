"""A point that draws each value when it is first needed, within its stated bounds."""

from contextlib import suppress
from functools import cached_property
from itertools import accumulate, product
from typing import Any, NamedTuple

from flint import fmpq_mat

from symbolic_nll.kernel.evaluation import ALLOWED, Evaluator, identity, matrix
from symbolic_nll.kernel.points import Leaf, Point, Value, argument
from symbolic_nll.kernel.scalars import Imprecise, Real
from symbolic_nll.search.draws import Draws
from symbolic_nll.syntax.tree import MIRRORED
from symbolic_nll.terms import primitives
from symbolic_nll.terms.sequent import Fact, Sequent
from symbolic_nll.terms.term import (
    INTEGER,
    ONE,
    ZERO,
    Bind,
    Call,
    Member,
    Mul,
    Number,
    Relation,
    Term,
    Variable,
    add,
    block_sizes,
    infinite_sign,
    is_conditional,
    walk,
)
from symbolic_nll.terms.work import Undefined, spend


class Limit(NamedTuple):
    """A hypothesis about one name alone: a bound, `among`, `whole`, or a property of a matrix."""

    what: str
    operands: tuple[Term, ...]
    subject: Term
    fact: Fact


class Plan:
    """What can be read off a sequent about how to draw its variables."""

    def __init__(self, sequent: Sequent) -> None:
        self.sequent = sequent
        self.limits: dict[Variable, list[Limit]] = {}
        for fact in sequent.facts:
            for what, subject, *operands in _about_one_name(fact.body):
                if isinstance(subject, Variable | Member):
                    name = subject.variable if isinstance(subject, Member) else subject
                    self.limits.setdefault(name, []).append(
                        Limit(what, (*operands,), subject, fact)
                    )
        self.terms = list(walk(sequent.goal, *(fact.body for fact in sequent.facts)))
        self.counts = frozenset().union(*(size.free for t in self.terms for size in _sizes(t)))

    @cached_property
    def integrated(self) -> list[Variable]:
        """The functions that an integral or series needs at more places than a table can hold."""
        found = (
            member.variable
            for outer in self.terms
            if is_analytic(outer)
            or (getattr(outer, "kind", "") == "E" and self.sequent.stating("law"))
            for member in walk(outer.children[-1])
            if isinstance(member, Member) and not member.free <= outer.free
        )
        return [
            v
            for v in dict.fromkeys(found)
            if v.sort.function and v.sort.kind == "real" and not v.sort.random
        ]


def is_analytic(term: Term) -> bool:
    """Whether it takes more than finitely many operations to evaluate."""
    if not isinstance(term, Bind) or term.kind in ("E", "gradient"):
        return is_conditional(term)
    return term.variable.sort is not INTEGER or any(map(infinite_sign, term.domain))


def _sizes(term: Term) -> tuple[Term, ...]:
    match term:
        case Bind(_, Variable(_, sort), domain) if sort is INTEGER:
            return domain
        case Call("array", (_, *sizes)) | Call("identity" | "ones", sizes):
            return (*sizes,)
    return ()


def _about_one_name(body: Term) -> list[tuple[Any, ...]]:
    match body:
        case Relation(op, left, right) if op != "=":
            return [(op, left, right), (MIRRORED.get(op, op), right, left)]
        case Call(word, (Call("array", (name, _, _)),)):
            return [(word, name)]
        case Call("among" | "whole" as word, args):
            return [(word, *args)]
    return []


class Drawn(Point):
    def __init__(self, plan: Plan, draws: Draws) -> None:
        super().__init__(plan.sequent)
        self.plan, self.draws = plan, draws
        self._drawing: set[Variable] = set()

    def propose(self, evaluate: Evaluator, leaf: Leaf, slots: tuple[Value, ...]) -> Real:
        variable, _, orders, cell = leaf
        spend(10)
        limits = self.limits_on(evaluate, variable, slots) if not orders else []
        if cell:
            self._fill(leaf, {what for what, _ in limits})
            return self.table[leaf]
        bounds = [(what, values[0]) for what, values in limits if what in ALLOWED]
        for what, values in limits:
            if what == "among":
                return self.draws.member(values, bounds)
        whole = variable.sort.kind == "integer" or any(what == "whole" for what, _ in limits)
        if not (whole and variable in self.plan.counts):
            return self.draws.number(bounds, whole=whole)
        # Sums whose ranges are not written may well have the same one.
        same = (
            v for (other, *_), v in self.table.items() if other.mark == variable.mark == "range"
        )
        return next(same, None) or self.draws.count(bounds, vary=len(self.plan.counts) > 1)

    def limits_on(
        self, evaluate: Evaluator, variable: Variable, slots: tuple[Value, ...]
    ) -> list[tuple[str, list[Real]]]:
        """One that depends on what is being drawn is passed over, and is checked afterwards."""
        if variable not in self.plan.limits:
            return []
        if variable in self._drawing:
            raise Imprecise
        found, outer = [], evaluate.env
        self._drawing.add(variable)
        try:
            for what, operands, subject, fact in self.plan.limits[variable]:
                pairs = list(zip(subject.children, slots, strict=False))
                evaluate.env = {slot: value for slot, value in pairs if slot in fact.variables}
                fixed = ((s, value) for s, value in pairs if s.free.isdisjoint(fact.variables))
                with suppress(Imprecise, Undefined):
                    if all(evaluate.value(slot) == value for slot, value in fixed) and all(
                        map(evaluate.value, fact.guard)
                    ):
                        found.append((what, [*map(evaluate.value, operands)]))
        finally:
            evaluate.env = outer
            self._drawing.discard(variable)
        return found

    def _fill(self, leaf: Leaf, words: set[str]) -> None:
        variable, key, orders, (_, _, rows, columns) = leaf
        if (words - {"orthogonal", "full column rank"} and rows != columns) or (
            words and rows < columns
        ):
            raise Undefined
        try:
            value = _with_properties(self._drawn, rows, columns, words)
        except ZeroDivisionError:
            raise Undefined from None
        for i in range(rows):
            for j in range(columns):
                self.table[variable, key, orders, (i, j, rows, columns)] = value[i, j]

    def give_curves(self) -> None:
        """A parabola for each function that is convex or concave."""
        for fact in self.plan.sequent.stating("convex", "concave"):
            (value,) = fact.body.children
            assert isinstance(fact.body, Call) and isinstance(value, Member)
            numbers = (Number(self.draws.number([], whole=False)) for _ in "ab")
            form = "a + (t - b)**2" if fact.body.name == "convex" else "a - (t - b)**2"
            self.formulas[value.variable] = primitives.at(
                form, argument(0), *numbers, letters="tab"
            )

    def give_blocks(self, evaluate: Evaluator) -> None:
        """The named blocks of a matrix that is written out and has a property, drawn together."""
        for fact in self.plan.sequent.stating("positive definite", "positive semidefinite"):
            if isinstance(whole := fact.body.children[0], Call) and whole.name == "matrix":
                sizes = [evaluate.whole(size) for size in block_sizes(whole)[0]]
                starts = [*accumulate(sizes, initial=0)]
                value = _with_properties(self._drawn, starts[-1], starts[-1], {"positive definite"})
                for (i, m), (j, n) in product(enumerate(sizes), repeat=2):
                    match whole.args[i].children[j]:
                        case Variable() as name if name not in self.plan.limits:
                            self.table[name, (), (), ()] = value[starts[i], starts[j]]
                        case Call("array", (Variable() as name, _, _)):
                            for a, b in product(range(m), range(n)):
                                self.table[name, (), (), (a, b, m, n)] = value[
                                    starts[i] + a, starts[j] + b
                                ]

    def _drawn(self, m: int, n: int) -> Value:
        return fmpq_mat(m, n, [self.draws.number([], whole=False) for _ in range(m * n)])

    def give_formulas(self) -> None:
        """A quadratic for each function that is integrated, bent to keep within its bounds."""
        for function in (each for each in self.plan.integrated if each not in self.formulas):
            ts = [*map(argument, range(function.sort.slots))]
            monomials = [ONE, *ts, *(Mul((t, ts[0])) for t in ts)]
            body = add(Mul((Number(self.draws.number([], whole=False)), m)) for m in monomials)
            ends = {
                what[0]: operands[0]
                for what, operands, _, _ in self.plan.limits.get(function, ())
                if what in MIRRORED and not operands[0].free
            }
            form = _BOUNDED["".join(sorted(ends))]
            low, high = ends.get(">", ZERO), ends.get("<", ZERO)
            self.formulas[function] = primitives.at(form, body, ts[0], low, high, letters="qtab")


_BOUNDED = {"": "q", ">": "a + 1 + t**2", "<": "b - 1 - t**2", "<>": "a + (b - a)/(2 + t**2)"}


def _with_properties(drawn: Any, rows: int, columns: int, words: set[str]) -> Value:
    one = identity(rows)
    if "orthogonal" in words:
        if words & {"symmetric", "idempotent"}:
            return one
        skew = (half := drawn(rows, rows)) - half.transpose()
        rotation = (one - skew) * (one + skew).inv()  # Cayley's transform
        reflect = -1 if drawn(1, 1)[0, 0] < 0 else 1
        return matrix(
            [[rotation[i, j] * (1 if j else reflect) for j in range(columns)] for i in range(rows)]
        )
    if "idempotent" in words:
        u = drawn(rows, 1)
        v = u if "symmetric" in words else drawn(rows, 1)
        return one if "invertible" in words else u * (v.transpose() * u).inv() * v.transpose()
    value = drawn(rows, columns)
    if "diagonal" in words:
        return matrix([[abs(value[i, j]) * (i == j) for j in range(rows)] for i in range(rows)])
    if words & {"positive definite", "positive semidefinite"}:
        return value * value.transpose() + one * int("positive definite" in words)
    return value + value.transpose() if "symmetric" in words else value

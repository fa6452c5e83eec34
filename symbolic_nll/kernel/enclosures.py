"""An objective along one real variable, and certified enclosures of its minimisers."""

from itertools import pairwise

from flint import arb, fmpq

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.evaluation import ALLOWED, Evaluator, matrix
from symbolic_nll.kernel.rules.monotone import Objective
from symbolic_nll.kernel.rules.normalising import Inconsistent, normaliser
from symbolic_nll.kernel.rules.optima import Problem
from symbolic_nll.kernel.rules.slopes import is_smooth
from symbolic_nll.kernel.scalars import Imprecise, Real, sign_of
from symbolic_nll.syntax.tree import MIRRORED
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.sequent import Fact, Sequent
from symbolic_nll.terms.term import (
    ARRAY,
    ONE,
    REAL,
    Add,
    Bind,
    Call,
    Div,
    Member,
    Mul,
    Neg,
    Number,
    Pow,
    Relation,
    Term,
    Variable,
    call,
    rebuild,
    substitute,
    walk,
)
from symbolic_nll.terms.work import TooLarge, Undecidable, Undefined

Span = tuple[fmpq, fmpq]
Bracket = tuple[fmpq, fmpq, fmpq]  # a good point, between two neighbours
_JUMPS = ("cases", "indicator", "sign", "floor")


class Line:
    """The objectives as functions of one real variable, every other name being fixed."""

    def __init__(self, problem: Problem, evaluate: Evaluator) -> None:
        (self.variable, *more), self.evaluate = problem.variables, evaluate
        if more or self.variable.sort not in (REAL, ARRAY):
            raise Imprecise
        for term in walk(problem.sequent.goal):
            match term:
                case Call("array", (self.variable, *sizes)) if {*map(evaluate.whole, sizes)} != {1}:
                    raise Imprecise
        facts = (fact for fact in problem.sequent.facts if self.variable in fact.free)
        self.bounds = [*map(self._bound, facts)]
        self.low = max((b for op, b in self.bounds if op[0] == ">"), default=None)
        self.high = min((b for op, b in self.bounds if op[0] == "<"), default=None)
        self.closed = {b for op, b in self.bounds if "=" in op} - {
            b for op, b in self.bounds if "=" not in op
        }

    def _bound(self, fact: Fact) -> tuple[str, fmpq]:
        match fact:
            case Fact(Relation(op, left, right), (), ()) if op in MIRRORED:
                op, end = (op, right) if left is self.variable else (MIRRORED[op], left)
                bare = self.variable in (left, right) and self.variable not in end.free
                if bare and isinstance(value := self.evaluate.value(end), fmpq):
                    return op, value
        raise Imprecise

    def value(self, objective: Objective, x: Real) -> Real:
        at = matrix([[x]]) if self.variable.sort == ARRAY else x
        return self.evaluate.at(objective.body, {self.variable: at}) * objective.side

    def _allows(self, x: fmpq) -> bool:
        return all(sign_of(x - bound) in ALLOWED[op] for op, bound in self.bounds)

    def enclosure(self, objective: Objective, bracket: Bracket) -> list[Span]:
        """Intervals that hold every minimiser, of which there is at least one; empty if unknown."""
        low, middle, high = bracket
        if not (low <= middle <= high and all(map(self._allows, bracket))):
            return []
        lowest = self.value(objective, middle)
        ends = [
            end for end in (low, high) if not (end in self.closed and end in (self.low, self.high))
        ]
        if all(self.value(objective, end) > lowest for end in ends) and self._is_unimodal(
            objective
        ):
            return [(low, high)]
        if (
            self.low not in self.closed
            or self.high not in self.closed
            or self.low is None
            or self.high is None
        ):
            return []
        spans = [(self.low, self.high)]  # branch and bound; a finite ball also shows continuity
        if any(isinstance(t, Call) and t.name in _JUMPS for t in walk(objective.body)):
            return []
        for _ in range(12):
            halves = [half for a, b in spans for half in pairwise((a, (a + b) / 2, b))]
            spans = [span for span in halves if not self._exceeds(objective, span, lowest)]
            if len(spans) > 150:
                break
        return spans if all(self._ball(objective, span) is not None for span in spans) else []

    def _ball(self, objective: Objective, span: Span) -> Real | None:
        try:
            return self.value(objective, arb(span[0]).union(arb(span[1])))
        except (Imprecise, Undefined):
            return None

    def _exceeds(self, objective: Objective, span: Span, bar: Real) -> bool:
        return (ball := self._ball(objective, span)) is not None and bool(ball > bar)

    def is_beaten(self, objective: Objective, spans: list[Span], better: fmpq) -> bool:
        """Whether the objective is lower at this candidate than anywhere in the spans."""
        bar = self.value(objective, better)
        return self._allows(better) and all(self._exceeds(objective, span, bar) for span in spans)

    def _is_unimodal(self, objective: Objective) -> bool:
        """Defined on the whole interval, and convex there up to an increasing function."""
        x = self.variable
        facts = (Fact(Relation(op, x, Number(bound))) for op, bound in self.bounds)
        try:
            body = self._concrete(objective.body)
            nf = normaliser(Sequent(body, (*facts,)))
            with nf.under(Mode.CHECK):
                nf.value(body)
            views = [body, call("log", body)][: 1 + nf.facts.has(nf.quietly(body), POSITIVE)]
            match body:
                case Pow(base, power) if not power.free and nf.facts.has(
                    nf.quietly(power), POSITIVE
                ):
                    views += [base] * nf.facts.has(nf.quietly(base), NONNEGATIVE)
            return not nf.conditions and any(_bends(nf, view, x, objective.side) for view in views)
        except TooLarge:
            raise
        except (Undecidable, Inconsistent, Contradiction, Undefined, Imprecise):
            return False

    def _concrete(self, term: Term) -> Term:
        """The tree in the variable alone: sums written out, and the point's numbers put in."""
        if self.variable not in term.free and not isinstance(term, Relation):
            try:
                value = self.evaluate.value(term)
            except (Undecidable, Undefined):
                value = None
            if isinstance(value, fmpq):
                return Number(value)
        match term:
            case Bind("sum" | "prod" as kind, variable, (low, high), body):
                span = range(self.evaluate.whole(low), self.evaluate.whole(high) + 1)
                terms = tuple(self._concrete(substitute(body, {variable: Number(i)})) for i in span)
                return Add(terms) if kind == "sum" else Mul((ONE, *terms))
            case Call("trace" | "entry"):
                return self._as_polynomial(term)
            case Member() | Bind() | Call("det"):
                raise Imprecise
        return rebuild(term, self._concrete)

    def _as_polynomial(self, term: Term) -> Term:
        """A product of arrays with at most two factors of the variable is a known quadratic."""
        if _array_degree(term, self.variable) > 2:
            raise Imprecise
        below, zero, above = (
            self.evaluate.at(term, {self.variable: matrix([[fmpq(k)]])}) for k in (-1, 0, 1)
        )
        row = [zero, (above - below) / 2, (above + below) / 2 - zero]
        if not all(isinstance(c, fmpq) for c in row):
            raise Imprecise
        return Add(
            tuple(Mul((Number(c), Pow(self.variable, Number(k)))) for k, c in enumerate(row))
        )


def _array_degree(term: Term, name: Variable) -> int:
    match term:
        case Call("array", (Variable() as array, _, _)):
            return int(array is name)
        case Add() | Neg() | Call("trace" | "entry" | "transpose"):
            return max(_array_degree(child, name) for child in term.children)
        case Call("matmul" | "scaled"):
            return sum(_array_degree(child, name) for child in term.children)
    return 3 * (name in term.free)


def _bends(nf: Normaliser, term: Term, x: Variable, side: int) -> bool:
    """Convex (side 1) or concave (-1): by the rules of composition, or by the second derivative."""
    if x not in term.free:
        return True
    match term:
        case Add(terms) if all(_bends(nf, term, x, side) for term in terms):
            return True
        case Neg(inner):
            return _bends(nf, inner, x, -side)
        case Mul(factors) if len(moving := [f for f in factors if x in f.free]) == 1:
            sign = nf.facts.signs(
                nf.quietly(Mul((ONE, *(f for f in factors if f is not moving[0]))))
            )
            return sign in (NEGATIVE, NULL, POSITIVE) and _bends(
                nf, moving[0], x, -side if sign == NEGATIVE else side
            )
        case Div(top, bottom) if x not in bottom.free:
            return _bends(nf, Mul((Div(ONE, bottom), top)), x, side)
        case Call("abs", (inner,)) if (
            side > 0 and _bends(nf, inner, x, 1) and _bends(nf, inner, x, -1)
        ):
            return True
        case Call("max" | "min" as name, args) if side == (1 if name == "max" else -1):
            return all(_bends(nf, arg, x, side) for arg in args)
    value = nf.quietly(term)
    if not is_smooth(value, x):
        return False
    second = derivative(derivative(written(value), x), x)
    return nf.facts.has(nf.quietly(second), NONNEGATIVE if side > 0 else NONPOSITIVE)

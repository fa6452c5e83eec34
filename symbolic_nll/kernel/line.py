"""An objective along one real variable, and certified enclosures of its minimisers."""

from dataclasses import dataclass
from itertools import pairwise

from flint import arb, fmpq

from symbolic_nll.kernel.algebra.masks import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import rational, written
from symbolic_nll.kernel.calculus import is_smooth
from symbolic_nll.kernel.numeric.describe import describe
from symbolic_nll.kernel.numeric.evaluate import Evaluator, matrix
from symbolic_nll.kernel.numeric.points import Point
from symbolic_nll.kernel.numeric.scalars import Imprecise, Real
from symbolic_nll.kernel.problem.derivatives import derivative
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import TooLarge, Undecidable, Undefined
from symbolic_nll.syntax.names import readable
from symbolic_nll.syntax.tree import (
    ONE,
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    rebuild,
    substitute,
    walk,
)

Span = tuple[fmpq, fmpq]


@dataclass(frozen=True, slots=True)
class Objective:
    body: Node
    side: int  # 1 to minimise, -1 to maximise


class Line:
    """The objectives as functions of one real variable, every other name being fixed."""

    def __init__(self, evaluator: Evaluator, name: str) -> None:
        assert evaluator.point
        self.evaluator, self.name, self.label = evaluator, name, readable(name)
        self.point: Point = evaluator.point
        problem = self.point.problem
        self.facts = [fact for fact in problem.facts if name in free_names(fact)]
        general = problem.general_facts()
        self.bounds = [
            (op, evaluator.value(bound)) for op, bound, _ in self.point.limits.get(name, ())
        ]
        plain_bounds = len(self.bounds) == len(self.facts) and all(
            op != "!=" and isinstance(b, fmpq) for op, b in self.bounds
        )
        if (
            not plain_bounds
            or name in problem.integers
            or name in problem.finite
            or any(name in free_names(fact) for fact in general)
        ):
            raise Imprecise
        self.low = max((b for op, b in self.bounds if op[0] == ">"), default=None)
        self.high = min((b for op, b in self.bounds if op[0] == "<"), default=None)
        self.closed = {b for op, b in self.bounds if "=" in op} - {
            b for op, b in self.bounds if "=" not in op
        }

    def described(self) -> dict[str, str]:
        return {label: text for label, text in describe(self.point).items() if label != self.label}

    def value(self, objective: Objective, x: Real) -> Real:
        at = matrix([[x]]) if self.name in self.point.problem.shapes else x
        return self.evaluator.at(objective.body, self.name, at) * objective.side

    def _grid(self) -> list[fmpq]:
        if self.low is not None and self.high is not None:
            inner = [self.low + (self.high - self.low) * fmpq(k, 16) for k in range(1, 16)]
        else:
            steps = [fmpq(2) ** k for k in range(-6, 11, 2)] + [fmpq(k) for k in (2, 3, 6, 9)]
            sides = [1] if self.low is not None else [-1] if self.high is not None else [-1, 0, 1]
            inner = [(self.low or self.high or 0) + step * side for step in steps for side in sides]
        return sorted({*inner, *(self.closed & {self.low, self.high})})

    def bracket(self, objective: Objective) -> tuple[fmpq, fmpq, fmpq]:
        """The best point found, between two neighbours."""

        def height(x: fmpq) -> Real:
            try:
                return arb(self.value(objective, x)).mid()
            except (Imprecise, Undefined):
                return arb("inf")

        grid = self._grid()
        best = min(range(len(grid)), key=lambda i: height(grid[i]))
        low, middle, high = grid[max(best - 1, 0)], grid[best], grid[min(best + 1, len(grid) - 1)]
        lowest = height(middle)
        for _ in range(14):
            left, right = (low + middle) / 2, (middle + high) / 2
            if (value := height(left)) < lowest:
                middle, high, lowest = left, middle, value
            elif (other := height(right)) < lowest:
                low, middle, lowest = middle, right, other
            else:
                low, high = left if value > lowest else low, right if other > lowest else high
        return low, middle, high

    def best(self, objective: Objective) -> fmpq:
        return self.bracket(objective)[1]

    def enclosure(self, objective: Objective) -> list[Span]:
        """Intervals that hold every minimiser, of which there is at least one; empty if unknown."""
        low, middle, high = self.bracket(objective)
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
        if any(
            (isinstance(n, Call) and n.name in ("cases", "indicator", "sign", "floor"))
            or isinstance(n, Apply)
            for n in walk(objective.body)
        ):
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

    def beaten(self, objective: Objective, spans: list[Span]) -> fmpq | None:
        """A point where the objective is lower than anywhere in the spans."""
        better = self.best(objective)
        bar = self.value(objective, better)
        return better if all(self._exceeds(objective, span, bar) for span in spans) else None

    def _is_unimodal(self, objective: Objective) -> bool:
        """Defined on the whole interval, and convex there up to an increasing function."""
        x = Symbol(self.name)
        facts = [Relation(op, x, rational(bound)) for op, bound in self.bounds]
        try:
            body = self._concrete(objective.body)
            nf = Normaliser(Problem(facts=[*facts], may_add_conditions=False))
            with nf.under(Mode.CHECK):
                nf.value(body)
            views = (
                [body, call("log", body)] if nf.facts.has(nf.quietly(body), POSITIVE) else [body]
            )
            views += (
                [body.base]
                if isinstance(body, Pow)
                and not free_names(body.exponent)
                and nf.facts.has(nf.quietly(body.base), NONNEGATIVE)
                and nf.facts.has(nf.quietly(body.exponent), POSITIVE)
                else []
            )
            return not nf.conditions and any(_bends(nf, view, x, objective.side) for view in views)
        except TooLarge:
            raise
        except (Undecidable, Contradiction, Undefined, Imprecise):
            return False

    def _concrete(self, node: Node) -> Node:
        """The tree in the variable alone: sums written out, and the point's numbers put in."""
        if self.name not in free_names(node) and not isinstance(node, Relation):
            try:
                value = self.evaluator.value(node)
            except (Undecidable, Undefined):
                value = None
            if isinstance(value, fmpq):
                return rational(value)
        match node:
            case Bind("sum" | "prod" as kind, variable, (low, high), body):
                span = range(self.evaluator.whole(low), self.evaluator.whole(high) + 1)
                terms = tuple(
                    self._concrete(substitute(body, {variable: rational(i)})) for i in span
                )
                return Add(terms) if kind == "sum" else Mul((ONE, *terms))
            case Call("trace" | "entry"):
                return self._as_polynomial(node)
            case Apply() | Bind() | Call("det" | "E"):
                raise Imprecise
        return rebuild(node, self._concrete)

    def _as_polynomial(self, node: Node) -> Node:
        """A product of arrays with at most two factors of the variable is a known quadratic."""
        if _array_degree(node, self.name) > 2:
            raise Imprecise
        below, zero, above = (
            self.evaluator.at(node, self.name, matrix([[fmpq(k)]])) for k in (-1, 0, 1)
        )
        row = [zero, (above - below) / 2, (above + below) / 2 - zero]
        if not all(isinstance(c, fmpq) for c in row):
            raise Imprecise
        return Add(
            tuple(
                Mul((rational(c), Pow(Symbol(self.name), rational(k)))) for k, c in enumerate(row)
            )
        )


def _array_degree(node: Node, name: str) -> int:
    match node:
        case Call("array", (Symbol(own), _, _)):
            return int(own == name)
        case Add() | Neg() | Call("trace" | "entry" | "transpose"):
            return max(_array_degree(child, name) for child in children(node))
        case Call("matmul" | "scaled"):
            return sum(_array_degree(child, name) for child in children(node))
    return 3 * (name in free_names(node))


def _bends(nf: Normaliser, node: Node, x: Symbol, side: int) -> bool:
    """Convex (side 1) or concave (-1): by the rules of composition, or by the second derivative."""
    if x.name not in free_names(node):
        return True
    match node:
        case Add(terms) if all(_bends(nf, term, x, side) for term in terms):
            return True
        case Neg(inner):
            return _bends(nf, inner, x, -side)
        case Mul(factors) if len(moving := [f for f in factors if x.name in free_names(f)]) == 1:
            sign = nf.facts.signs(
                nf.quietly(Mul((ONE, *(f for f in factors if f is not moving[0]))))
            )
            return sign in (NEGATIVE, NULL, POSITIVE) and _bends(
                nf, moving[0], x, -side if sign == NEGATIVE else side
            )
        case Div(top, bottom) if x.name not in free_names(bottom):
            return _bends(nf, Mul((Div(ONE, bottom), top)), x, side)
        case Call("abs", (inner,)) if (
            side > 0 and _bends(nf, inner, x, 1) and _bends(nf, inner, x, -1)
        ):
            return True
        case Call("max" | "min" as name, args) if side == (1 if name == "max" else -1):
            return all(_bends(nf, arg, x, side) for arg in args)
    value = nf.quietly(node)
    if not is_smooth(value, x.name):
        return False
    second = derivative(derivative(written(value), x), x)
    return nf.facts.has(nf.quietly(second), NONNEGATIVE if side > 0 else NONPOSITIVE)

"""The value of a lowered tree at a point. The domain is checked at every node."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING, Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from symbolic_nll.kernel.numeric import scalars
from symbolic_nll.kernel.numeric.scalars import Imprecise, Real, settled, sign_of
from symbolic_nll.kernel.problem.primitives import infinite_sign, table
from symbolic_nll.kernel.verdict import Undecidable, Undefined
from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.tree import (
    PI,
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    parts,
)

if TYPE_CHECKING:
    from symbolic_nll.kernel.numeric.points import Point

Value = Any  # a Real, an fmpq_mat or an arb_mat
MAX_TERMS = 20_000
MAX_SIZE = 30
ALLOWED = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class Evaluator:
    """`infinite` gives the value of an integral, series, limit or expectation, or None."""

    def __init__(
        self, point: Point | None = None, infinite: Callable[[Evaluator, Node], Real] | None = None
    ) -> None:
        self.point, self.infinite = point, infinite
        self.env: dict[str, Value] = {}

    @contextmanager
    def binding(self, values: dict[str, Value]) -> Iterator[None]:
        outer, self.env = self.env, self.env | values
        try:
            yield
        finally:
            self.env = outer

    def at(self, node: Node, name: str, value: Value) -> Value:
        outer, self.env = self.env, self.env | {name: value}
        try:
            return self.value(node)
        finally:
            self.env = outer

    def value(self, node: Node) -> Value:
        return _RULES[type(node)](self, node)

    def _symbol(self, node: Symbol) -> Value:
        if not (node.sub or node.sup):
            if node.name in self.env:
                return self.env[node.name]
            if node.name == PI.name:
                return arb.pi()
        return self._point().scalar(self, node)

    def _sum(self, node: Add) -> Value:
        spend(len(node.terms))
        return reduce(operator.add, map(self.value, node.terms))

    def _product(self, node: Mul) -> Value:
        spend(len(node.factors))
        return settled(reduce(operator.mul, map(self.value, node.factors)))

    def _relation(self, node: Node) -> Value:
        raise Undecidable("a relation stands where a value is needed")

    def _point(self) -> Point:
        if self.point is None:
            raise Imprecise
        return self.point

    def holds(self, condition: Node) -> bool:
        match condition:
            case Relation(op, left, right) if op in ALLOWED:
                return sign_of(self.value(left) - self.value(right)) in ALLOWED[op]
            case Call("and" | "or" as name, members):
                return (all if name == "and" else any)(map(self.holds, members))
        raise Undecidable("a condition is not a comparison")

    def whole(self, node: Node) -> int:
        value = self.value(node)
        if not scalars.is_whole(value):
            raise Undefined
        return int(value)

    def _bound(self, node: Bind) -> Value:
        finite = len(node.domain) == 2 and not any(map(infinite_sign, node.domain))
        if (
            not finite
            or node.kind not in ("sum", "prod", "max", "min")
            or (isinstance(node.domain[0], Relation | Call) and node.kind in ("max", "min"))
        ):
            return self._infinite(node)
        assert isinstance(node.variable, Symbol)
        low, high = map(self.whole, node.domain)
        if high - low > MAX_TERMS:
            return self._infinite(node)
        spend(max(0, high - low))
        terms = [self.at(node.body, node.variable.name, fmpq(i)) for i in range(low, high + 1)]
        if not terms and node.kind in ("max", "min"):
            raise Undefined
        if node.kind in ("max", "min"):
            return scalars.function(node.kind, terms)
        if node.kind == "sum":
            return reduce(operator.add, terms) if terms else fmpq(0)
        return reduce(lambda a, b: settled(a * b), terms, fmpq(1))

    def _infinite(self, node: Node) -> Real:
        if self.infinite is None:
            raise Imprecise
        return self.infinite(self, node)

    def _call(self, node: Call) -> Value:
        name, args = node.name, node.args
        spend(2)
        match name:
            case "log":
                if sign_of(x := self.value(args[0])) <= 0:
                    raise Undefined
                return settled(arb(x).log())
            case "cases":
                for i in range(0, len(args), 2):
                    if i + 1 == len(args) or self.holds(args[i + 1]):
                        return self.value(args[i])
                raise Undefined
            case "indicator":
                return fmpq(int(self.holds(args[0])))
            case "provided":
                return [self.value(arg) for arg in args][0]  # noqa: RUF015
            case "smooth":
                return self._smooth(args[0])
            case "E":
                point = self._point()
                return self._infinite(node) if point.problem.laws else point.expectation(self, node)
            case "trace" | "det" | "entry" | "transpose" | "inverse":
                return self._of_matrix(name, self.value(args[0]), args[1:])
            case _ if name not in FUNCTIONS:
                return self._matrix(name, args)
        if not (
            FUNCTIONS[name].arb
            or name in ("abs", "sign", "max", "min", "root", "binomial", "polygamma")
        ):
            raise Undecidable(f"there is no rule for {name} here")
        values = [self.value(arg) for arg in args]
        if domain := FUNCTIONS[name].domain:
            with self.binding(dict(zip("xy", values, strict=False))):
                if not self.holds(table(domain)):
                    raise Undefined
        return scalars.function(name, values)

    def _smooth(self, kink: Node) -> Real:
        if not sign_of(self.value(kink)):
            raise Undefined
        return fmpq(1)

    def _size(self, node: Node) -> int:
        if (size := self.whole(node)) > MAX_SIZE:
            raise Imprecise
        if size < 1:
            raise Undefined
        return size

    def _matrix(self, name: str, args: tuple[Node, ...]) -> Value:
        match name, args:
            case "array", (Symbol(bound, (), ()), _, _) if bound in self.env:
                return self.env[bound]
            case "array", (inner, rows, columns):
                return self._point().array(self, inner, self._size(rows), self._size(columns))
            case "unit", (index, size):
                place = self.whole(index) - 1
                return matrix([[fmpq(int(i == place))] for i in range(self._size(size))])
            case "identity", (size,):
                return identity(self._size(size))
            case "ones", (rows, columns):
                return matrix([[fmpq(1)] * self._size(columns)] * self._size(rows))
            case "matrix", rows_of:
                return matrix(
                    [[self.value(cell) for cell in parts(row, "tuple")] for row in rows_of]
                )
            case "matmul", factors:
                return reduce(operator.mul, [self.value(factor) for factor in factors])
            case "scaled", (c, inner):
                scale, value = self.value(c), self.value(inner)
                return (arb_mat(value) if isinstance(scale, arb) else value) * scale
            case "operator", (
                Call("gradient", (Call(_, (Symbol(direction), *_)), form)),
                rows,
                columns,
            ):
                height, width = range(self._size(rows)), range(self._size(columns))

                def unit(i: int, j: int) -> Value:
                    return matrix([[fmpq(int((r, c) == (i, j))) for c in width] for r in height])

                return matrix(
                    [[self.at(form, direction, unit(i, j)) for j in width] for i in height]
                )
            case "operator", (inner, rows, columns):
                value = self.value(inner)
                return (
                    fmpq_mat(self._size(rows), self._size(columns))
                    if isinstance(value, fmpq)
                    else value
                )
        raise Undecidable(f"there is no rule for {name} here")

    def _of_matrix(self, name: str, a: Value, indices: tuple[Node, ...]) -> Value:
        if not isinstance(a, fmpq_mat | arb_mat):
            raise Undecidable(f"{name} needs a vector or matrix")
        spend(a.nrows() * a.ncols())
        if name == "entry":
            i, j = map(self.whole, indices)
            if not (1 <= i <= a.nrows() and 1 <= j <= a.ncols()):
                raise Undefined
            return a[i - 1, j - 1]
        if name == "trace":
            return reduce(operator.add, (a[i, i] for i in range(a.nrows())))
        if name == "inverse" and not sign_of(a.det()):
            raise Undefined
        try:
            return {"transpose": a.transpose, "det": a.det, "inverse": a.inv}[name]()
        except ZeroDivisionError:
            raise Imprecise from None


_RULES: dict[type, Callable[[Evaluator, Any], Value]] = {
    Number: lambda e, node: fmpq(node.value.numerator, node.value.denominator),
    Symbol: Evaluator._symbol,
    Apply: lambda e, node: e._point().applied(e, node),
    Call: Evaluator._call,
    Add: Evaluator._sum,
    Neg: lambda e, node: -e.value(node.operand),
    Mul: Evaluator._product,
    Div: lambda e, node: scalars.divide(e.value(node.numerator), e.value(node.denominator)),
    Pow: lambda e, node: scalars.power(e.value(node.base), e.value(node.exponent)),
    Bind: Evaluator._bound,
    Relation: Evaluator._relation,
}


def matrix(rows: list[list[Real]]) -> Value:
    exact = all(isinstance(cell, fmpq) for row in rows for cell in row)
    return fmpq_mat(rows) if exact else arb_mat([[arb(cell) for cell in row] for row in rows])


def identity(size: int) -> Value:
    return matrix([[fmpq(int(i == j)) for j in range(size)] for i in range(size)])


def entries(value: Value) -> list[Real]:
    return value.entries() if isinstance(value, fmpq_mat | arb_mat) else [value]

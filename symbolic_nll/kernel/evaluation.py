"""The value of a term at a point. The domain is checked at every node."""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import chain
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from symbolic_nll.kernel import scalars
from symbolic_nll.kernel.points import Outcome, Point, Value, argument
from symbolic_nll.kernel.scalars import Imprecise, Real, settled, sign_of
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.terms.derivatives import derivative
from symbolic_nll.terms.primitives import own, table
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES
from symbolic_nll.terms.term import (
    ANY,
    INTEGER,
    ONE,
    OUTCOME,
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
    infinite_sign,
    is_conditional,
    replaced,
)
from symbolic_nll.terms.work import Undecidable, Undefined, spend

MAX_TERMS = 20_000
MAX_SIZE = 30
ALLOWED = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_BY_NAME = ("abs", "sign", "max", "min", "root", "binomial", "polygamma")


def _unknown(evaluator: "Evaluator", term: Bind) -> Real:
    raise Imprecise


class Evaluator:
    """`infinite` gives the value of an integral, a series, a limit, or a mean under a `lawful`."""

    def __init__(
        self,
        point: Point,
        infinite: Callable[["Evaluator", Bind], Real] = _unknown,
        lawful: frozenset[Variable] = frozenset(),
    ) -> None:
        self.point, self.infinite, self.lawful = point, infinite, lawful
        self.env: dict[Variable, Value] = {}

    def value(self, term: Term) -> Value:
        return _RULES[type(term)](self, term)

    def at(self, term: Term, values: dict[Variable, Value]) -> Value:
        outer, self.env = self.env, self.env | values
        try:
            return _RULES[type(term)](self, term)
        finally:
            self.env = outer

    def whole(self, term: Term) -> int:
        value = self.value(term)
        if not scalars.is_whole(value):
            raise Undefined
        return int(value)

    def _variable(self, term: Variable) -> Value:
        if term in self.env:
            return self.env[term]
        return Outcome() if term.sort is OUTCOME else self.point.value(self, (term, (), (), ()))

    def _member(self, term: Member, cell: tuple[int, ...] = ()) -> Value:
        slots = (*map(self.value, term.slots),)
        if any(isinstance(slot, bool) for slot in slots):
            raise Undecidable("a relation cannot be an index")
        if (formula := self.point.formulas.get(term.variable)) is not None:
            for position in term.orders:
                formula = derivative(formula, argument(position))
            return self.at(formula, {argument(i): slot for i, slot in enumerate(slots)})
        variable, key = self.point.locate(term.variable, slots)
        return self.point.value(self, (variable, key, term.orders, cell), slots)

    def _sum(self, term: Add) -> Value:
        spend(len(term.children))
        return reduce(operator.add, map(self.value, term.children))

    def _product(self, term: Mul) -> Value:
        spend(len(term.children))
        return settled(reduce(operator.mul, map(self.value, term.children)))

    def _relation(self, term: Relation) -> bool:
        gap = self.value(term.left) - self.value(term.right)
        if not term.left.is_array:
            return sign_of(gap) in ALLOWED[term.op]
        return any(map(sign_of, gap.entries())) == (term.op == "!=")

    def _bound(self, term: Bind) -> Value:
        kind, index, body = term.kind, term.variable, term.body
        if kind == "E" and self.lawful.isdisjoint(term.free) and not is_conditional(term):
            cases = self.point.outcomes(lambda outcome: self.at(body, {index: outcome}))
            return reduce(operator.add, (value * weight for weight, value in cases))
        finite = len(term.domain) == 2 and not any(map(infinite_sign, term.domain))
        if not finite or index.sort is not INTEGER:
            return self.infinite(self, term)
        low, high = map(self.whole, term.domain)
        if high - low > MAX_TERMS:
            return self.infinite(self, term)
        spend(max(0, high - low))
        values = [self.at(body, {index: fmpq(i)}) for i in range(low, high + 1)]
        if kind == "all":
            return all(values)
        if kind == "sum":
            return reduce(operator.add, values) if values else fmpq(0)
        if kind == "prod":
            return reduce(lambda a, b: settled(a * b), values, fmpq(1))
        if not values:
            raise Undefined
        return scalars.function(kind, values)

    def _call(self, term: Call) -> Value:
        name, args = term.name, term.args
        spend(2)
        match name:
            case "log":
                if sign_of(x := self.value(args[0])) <= 0:
                    raise Undefined
                return settled(arb(x).log())
            case "pi":
                return arb.pi()
            case "cases":
                for i in range(0, len(args), 2):
                    if i + 1 == len(args) or self.value(args[i + 1]):
                        return self.value(args[i])
                raise Undefined
            case "provided" | "slope":
                return [self.value(arg) for arg in args][0]  # noqa: RUF015
            case "smooth" if sign_of(self.value(args[0])):
                return fmpq(1)
            case "granted" if self.value(args[0]):
                return fmpq(1)
            case "smooth" | "infinity" | "granted":
                raise Undefined
            case "indicator":
                return fmpq(int(self.value(args[0])))
            case "trace" | "det" | "entry" | "transpose" | "inverse":
                return self._of_matrix(name, self.value(args[0]), args[1:])
            case _ if name not in FUNCTIONS:
                return self._matrix(term) if term.is_array else self._condition(name, args)
        if not (FUNCTIONS[name].arb or name in _BY_NAME):
            raise Undecidable(f"there is no rule for {name} here")
        values = [self.value(arg) for arg in args]
        domain = FUNCTIONS[name].domain
        if domain and not self.at(table(domain), dict(zip(map(own, "xy"), values, strict=False))):
            raise Undefined
        return scalars.function(name, values)

    def _condition(self, name: str, args: tuple[Term, ...]) -> bool:
        match name, args:
            case (("and" | "or"), _):
                return (all if name == "and" else any)(map(self.value, args))
            case "whole", (x,):
                return scalars.is_whole(self.value(x))
            case "among", (x, *values):
                return any(not sign_of(self.value(x) - self.value(each)) for each in values)
            case "defined", (x,):
                return self.value(x) is not None
            case _, (a,) if name in MATRIX_PROPERTIES:
                return has_property(self.value(a), name)
        raise Undecidable(f"there is no rule for {name} here")

    def _size(self, term: Term) -> int:
        if (size := self.whole(term)) > MAX_SIZE:
            raise Imprecise
        if size < 1:
            raise Undefined
        return size

    def _matrix(self, term: Call) -> Value:
        match term.name, term.args:
            case "array", (Variable() as name, _, _) if name in self.env:
                return self.env[name]
            case "array", (name, rows, columns):
                return self._filled(rows, columns, lambda *cell: self._cell(name, cell))
            case "unit", (index, size):
                return self._filled(size, ONE, lambda i, *_: fmpq(i == self.whole(index) - 1))
            case (("mean" | "covariance"), (inner,)):
                x = replaced(inner, ANY, outcome := own("w", OUTCOME))
                mean = self.value(Bind("E", outcome, (), x))
                square = Bind("E", outcome, (), Call("matmul", (x, Call("transpose", (x,)))))
                return mean if term.name == "mean" else self.value(square) - mean * mean.transpose()
            case "identity", (size,):
                return identity(self._size(size))
            case "ones", (rows, columns):
                return self._filled(rows, columns, lambda *_: fmpq(1))
            case "matrix", written:
                blocks = ([_rows(self.value(cell)) for cell in row.children] for row in written)
                lines = (parts for row in blocks for parts in zip(*row, strict=True))
                return matrix([[*chain(*parts)] for parts in lines])
            case "matmul", factors:
                return reduce(operator.mul, [self.value(factor) for factor in factors])
            case "scaled", (c, inner):
                scale, value = self.value(c), self.value(inner)
                return (arb_mat(value) if isinstance(scale, arb) else value) * scale
            case "operator", (Bind("gradient", direction, _, form), rows, columns):

                def slope(*cell: int) -> Real:
                    unit = self._filled(rows, columns, lambda *other: fmpq(other == cell))
                    return self.at(form, {direction: unit})

                return self._filled(rows, columns, slope)
        inner, rows, columns = term.args
        value = self.value(inner)  # an empty sum is the number 0
        return self._filled(rows, columns, lambda *_: value) if isinstance(value, fmpq) else value

    def _filled(self, rows: Term, columns: Term, entry: Callable[..., Real]) -> Value:
        """`entry` takes a row, a column, and the numbers of rows and columns."""
        m, n = self._size(rows), self._size(columns)
        spend(m * n)
        return matrix([[entry(i, j, m, n) for j in range(n)] for i in range(m)])

    def _cell(self, name: Term, cell: tuple[int, ...]) -> Real:
        if isinstance(name, Member):
            return self._member(name, cell)
        assert isinstance(name, Variable)
        return self.point.value(self, (name, (), (), cell))

    def _of_matrix(self, name: str, a: Value, indices: tuple[Term, ...]) -> Value:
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
    Number: lambda e, term: term.value,
    Variable: Evaluator._variable,
    Member: Evaluator._member,
    Call: Evaluator._call,
    Add: Evaluator._sum,
    Neg: lambda e, term: -e.value(term.operand),
    Mul: Evaluator._product,
    Div: lambda e, term: scalars.divide(e.value(term.left), e.value(term.right)),
    Pow: lambda e, term: scalars.power(e.value(term.left), e.value(term.right)),
    Bind: Evaluator._bound,
    Relation: Evaluator._relation,
}


def matrix(rows: list[list[Real]]) -> Value:
    exact = all(isinstance(cell, fmpq) for row in rows for cell in row)
    return fmpq_mat(rows) if exact else arb_mat([[arb(cell) for cell in row] for row in rows])


def _rows(value: Value) -> list[list[Real]]:
    return value.tolist() if isinstance(value, fmpq_mat | arb_mat) else [[value]]


def identity(size: int) -> Value:
    return matrix([[fmpq(i == j) for j in range(size)] for i in range(size)])


def entries(value: Value) -> list[Real]:
    return value.entries() if isinstance(value, fmpq_mat | arb_mat) else [value]


def has_property(a: Value, word: str) -> bool:
    if not isinstance(a, fmpq_mat):
        raise Imprecise
    if word == "orthogonal":
        return bool(a.transpose() * a == identity(a.ncols()))
    if word == "idempotent":
        return bool(a * a == a)
    if word == "full column rank":
        return bool(a.rank() == a.ncols())
    if word == "diagonal":
        return not any(c for i, row in enumerate(a.tolist()) for j, c in enumerate(row) if i != j)
    if word == "invertible":
        return bool(a.det())
    if word == "symmetric" or a != a.transpose():
        return bool(a == a.transpose())
    # The eigenvalues are real, and are the negatives of the roots of det(x I + A).
    coefficients = (-a).charpoly().coeffs()
    return all(c > 0 or (c == 0 and word == "positive semidefinite") for c in coefficients)

"""Vectors and matrices as routines on arrays whose leading axes count the examples."""

from collections.abc import Iterator
from enum import Enum

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.shapes import UNSTATED, Shapes, is_identity
from symbolic_nll.models.algebra.symbols import free_symbols, mentions
from symbolic_nll.models.algebra.terms import Term, collected, terms, total
from symbolic_nll.syntax.names import styled
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ONE,
    Add,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Symbol,
    call,
    children,
    multiply,
    rebuild,
    subtract,
    walk,
)


class Sort(Enum):
    NUMBER = "a number"
    COLUMN = "a column"
    ROW = "a row"
    MATRIX = "a matrix"


Sorted = tuple[Node, Sort]


class Algebra:
    """Spells out products, inverses and norms, so that what is left acts entry by entry."""

    def __init__(self, shapes: Shapes, label: Symbol) -> None:
        self.shapes, self.label = shapes, label

    def number(self, node: Node) -> Node:
        value, sort = self._sorted(node)
        if sort is not Sort.NUMBER:
            raise Error(f"`{plain(node)}` is {sort.value}, where the code needs a number")
        return value

    def _sorted(self, node: Node) -> Sorted:
        match node:
            case Symbol() if node in self.shapes:
                if is_identity(node):
                    return call("identity", self.label), Sort.MATRIX
                return node, Sort.MATRIX if len(self.shapes[node]) == 2 else Sort.COLUMN
            case _ if not self.shapes.keys() & free_symbols(node):
                return node, Sort.NUMBER
            case Neg(inner):
                value, sort = self._sorted(inner)
                return Neg(value), sort
            case Add(members):
                values, sorts = zip(*map(self._sorted, members), strict=True)
                if len(set(sorts)) > 1:
                    raise Error(f"the terms of `{plain(node)}` differ in shape")
                return Add(values), sorts[0]
            case Call("dot" | "inner", (left, right)) if self._are_columns(left, right):
                return self._product(node, (call("transpose", left), right))
            case Mul(factors) | Call("dot", factors):
                return self._product(node, factors)
            case Div(top, bottom):
                return _scaled(Div(ONE, self.number(bottom)), self._sorted(top))
            case Pow(Call("norm", (x,) | (x, Number(2))), Number(2)) if self._are_columns(x):
                return self._product(node, (call("transpose", x), x))
            case Call(name, (x, *options)) if found := _applied(name, self._sorted(x), options):
                return found
            case Pow(base, Neg(Number(1))) if found := _applied("inverse", self._sorted(base), []):
                return found
        return rebuild(node, self.number), Sort.NUMBER

    def _are_columns(self, *nodes: Node) -> bool:
        return all(self._sorted(node)[1] is Sort.COLUMN for node in nodes)

    def _product(self, node: Node, factors: tuple[Node, ...]) -> Sorted:
        """From the right, where a matrix meets a column and need not be inverted."""
        numbers: list[Node] = []
        chain: Sorted | None = None
        for factor in map(self._sorted, reversed(factors)):
            if chain and factor[1] is not Sort.NUMBER:
                if not (joined := _times(factor, chain)):
                    raise Error(f"the shapes of the factors of `{plain(node)}` do not fit")
                factor, chain = joined, None
            if factor[1] is Sort.NUMBER:
                numbers.insert(0, factor[0])
            else:
                chain = factor
        return _scaled(multiply(numbers), chain or (ONE, Sort.NUMBER))


def _scaled(weight: Node, array: Sorted) -> Sorted:
    value, sort = array
    axes = {Sort.NUMBER: 0, Sort.MATRIX: 2}.get(sort, 1) if free_symbols(weight) else 0
    for _ in range(axes):
        weight = call("each", weight)
    return multiply([weight, value]), sort


def _times(left: Sorted, right: Sorted) -> Sorted | None:
    match left, right:
        case (a, Sort.ROW), (b, Sort.COLUMN):
            return call("sum", Mul((a, b))), Sort.NUMBER
        case (Call("inv", (a,)), Sort.MATRIX), (b, Sort.COLUMN):
            return call("solve", a, b), Sort.COLUMN
        case (a, Sort.MATRIX), (b, Sort.COLUMN):
            return call("matvec", a, b), Sort.COLUMN
        case (a, Sort.ROW), (b, Sort.MATRIX):
            return call("matvec", call("swap", b), a), Sort.ROW
        case (a, Sort.MATRIX), (b, Sort.MATRIX):
            return call("matmul", a, b), Sort.MATRIX
        case (a, Sort.COLUMN), (b, Sort.ROW):
            return call("matmul", call("each", a), call("swap", call("each", b))), Sort.MATRIX
    return None


def _applied(name: str, operand: Sorted, options: list[Node]) -> Sorted | None:
    match name, operand, options:
        case "transpose", (x, Sort.MATRIX), []:
            return call("swap", x), Sort.MATRIX
        case "transpose", (x, sort), []:
            return x, {Sort.ROW: Sort.COLUMN, Sort.COLUMN: Sort.ROW}.get(sort, sort)
        case "inverse", (x, Sort.MATRIX), []:
            return call("inv", x), Sort.MATRIX
        case "det" | "trace", (x, Sort.MATRIX), []:
            return call(name, x), Sort.NUMBER
        case "norm", (x, Sort.COLUMN), [] | [Number(2)]:
            return call("length", x), Sort.NUMBER
        case "norm", (x, Sort.COLUMN), [Number(1)]:
            return call("sum", call("abs", x)), Sort.NUMBER
    return None


def vector_of(entry: Symbol, shapes: Shapes) -> Symbol:
    """The bold symbol of that letter if there is one, and otherwise the letter."""
    bold = Symbol(styled("mathbf", entry.name))
    return bold if bold in shapes else Symbol(entry.name)


def entries(node: Node, index: Node) -> list[Symbol]:
    return [part for part in walk(node) if isinstance(part, Symbol) and part.sub == (index,)]


def lists_in(node: Node, shapes: Shapes) -> Iterator[tuple[Symbol, tuple[Node, ...]]]:
    """The vectors whose entries a sum or a product runs over, with their lengths."""
    for part in walk(node):
        if isinstance(part, Bind):
            for entry in entries(part.body, part.variable):
                yield vector_of(entry, shapes), (count(*part.domain),)


def count(*ends: Node) -> Node:
    """Of the whole numbers from one end to the other, where that is a symbol or a number."""
    if len(ends) != 2:
        return UNSTATED
    size = total(collected([*terms(subtract(ends[1], ends[0])), Term()], lambda _: True))
    return UNSTATED if children(size) else size


def along_axes(node: Node, shapes: Shapes) -> Node:
    """With each sum and product over entries as a reduction of the last axis."""
    if not isinstance(node, Bind):
        return rebuild(node, lambda child: along_axes(child, shapes))
    index = node.variable
    assert isinstance(index, Symbol)

    def spread(part: Node) -> Node:
        if isinstance(part, Symbol) and part.sub == (index,):
            return vector_of(part, shapes)
        if not mentions(part, index) or (isinstance(part, Bind) and part.variable == index):
            return call("each", along_axes(part, shapes)) if free_symbols(part) else part
        if isinstance(part, Symbol | Bind):
            raise Error(f"the index {plain(index)} can only pick the entries of a vector in code")
        return rebuild(part, spread)

    if node.kind == "int" or not entries(node.body, index):
        raise Error("the formula holds an integral or a series that has no closed form")
    return call(node.kind, spread(node.body))

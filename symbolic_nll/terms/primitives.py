"""Every function in terms of a few primitives, and the formulas of our own tables as terms."""

from collections.abc import Sequence
from functools import cache

from flint import fmpq

from symbolic_nll.syntax import tree
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.interning import remembered
from symbolic_nll.syntax.parser import formula
from symbolic_nll.terms.term import (
    INFINITY,
    ONE,
    PI,
    REAL,
    Add,
    Call,
    Div,
    Mul,
    Neg,
    Number,
    Pow,
    Relation,
    Sort,
    Term,
    Variable,
    substitute,
)

OURS = "@"  # the mark of a variable that stands only within a sum, an integral or a table


@cache
def own(name: str, sort: Sort = REAL, mark: str = OURS) -> Variable:
    """A variable that no claim can name."""
    return Variable(tree.Symbol(name), sort, mark)


def function(name: str, args: Sequence[Term]) -> Term:
    """A row of the table of functions, applied."""
    match name, args:
        case "root", (x, degree) if not (isinstance(degree, Number) and _is_odd(degree.value)):
            return Pow(x, Div(ONE, degree))
        case _ if (row := FUNCTIONS.get(name)) and row.means and not args[0].is_array:
            return at(row.means, *args)
    return Call(name, (*args,))


def _is_odd(value: fmpq) -> bool:
    return bool(value.q == 1 and value.p % 2)


def at(text: str, *args: Term, letters: str = "xy") -> Term:
    """A formula of our own, with terms put for its letters."""
    return substitute(table(text), dict(zip(map(own, letters), args, strict=False)))


@cache
def table(text: str) -> Term:
    """A formula of our own. Each of its letters is `own(letter)`."""
    return _term(formula(text))


@remembered
def number(written: tree.Number) -> Number:
    return Number(fmpq(written.value.numerator, written.value.denominator))


def _term(node: tree.Node) -> Term:
    if node in (tree.PI, tree.INFINITY):
        return PI if node == tree.PI else INFINITY
    operands = tuple(map(_term, tree.children(node)))
    match node:
        case tree.Number():
            return number(node)
        case tree.Symbol(name):
            return own(name)
        case tree.Call(name):
            return function(name, operands)
        case tree.Relation(op):
            return Relation(op, *operands)
        case tree.Add():
            return Add(operands)
        case tree.Mul():
            return Mul(operands)
        case tree.Neg():
            return Neg(*operands)
    return (Div if isinstance(node, tree.Div) else Pow)(*operands)

"""Formulas that stand in for an arbitrary function where a table of values will not do."""

from collections.abc import Sequence
from functools import cache

from symbolic_nll.kernel.problem.derivatives import derivative
from symbolic_nll.kernel.problem.primitives import table
from symbolic_nll.syntax.tree import Node, Symbol


def name(word: str) -> str:
    return rf"\mathrm{{{word}}}"


def arguments(arity: int) -> list[str]:
    return [name(f"t{i}") for i in range(1, arity + 1)]


def coefficients(arity: int) -> list[str]:
    return [name(f"c{i}") for i in range(2 * arity + 1)]


@cache
def formula(arity: int, bounded: str, orders: Sequence[int] = ()) -> Node:
    """A cubic, kept above `low` if `bounded` holds > and below `high` if it holds <."""
    cubes = [f"t{i}*t{i % arity + 1}*t1" for i in range(1, arity + 1)] if arity > 1 else ["t1**3"]
    terms = (f"c{2 * i - 1}*t{i} + c{2 * i}*{cube}" for i, cube in enumerate(cubes, 1))
    cubic = f"c0 + {' + '.join(terms)}"
    forms = {
        "": cubic,
        ">": f"low + 1 + ({cubic})**2",
        "<": f"high - 1 - ({cubic})**2",
        "<>": f"low + (high - low)/(2 + ({cubic})**2)",
    }
    node = table(forms[bounded])
    for position in orders:
        node = derivative(node, Symbol(arguments(arity)[position]))
    return node

"""Formulas as they stand in a sentence."""

from collections.abc import Iterable, Sequence

from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Call, Node, Relation, call


def inline(*formulas: Node) -> str:
    *others, last = (f"${latex(formula)}$" for formula in formulas)
    return f"{', '.join(others)} and {last}" if others else last


def chained(conditions: Iterable[Node]) -> list[Node]:
    """`0 < p` and `p < 1` as one chain. That a symbol is real goes without saying."""
    chains: list[Node] = []
    for condition in dict.fromkeys(conditions):
        match chains[-1:], condition:
            case _, Relation("in", _, Call("reals", ())):
                pass
            case [Relation("<" | "<=", _, end) as first], Relation("<" | "<=", start) if (
                end == start
            ):
                chains[-1] = call("and", first, condition)
            case _:
                chains.append(condition)
    return chains


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def columns(rows: Iterable[Sequence[str]]) -> str:
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)

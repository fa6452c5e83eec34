"""`x_1 + x_2 + ... + x_n` as a sum, and the same for products."""

from symbolic_nll.syntax.tree import (
    ZERO,
    Add,
    Bind,
    Neg,
    Node,
    Number,
    Pow,
    Symbol,
    free_names,
    fresh,
    number,
    rebuild,
    substitute,
    walk,
)


def spanned(kind: str, before: list[Node], last: Node) -> list[Node] | None:
    """The members with those that begin the pattern folded into one; None if there is none."""
    index, ends = fresh("i", free_names(last) | free_names(before[-1])), set[tuple[Node, Node]]()

    def general(first: Node, final: Node) -> Node:
        if first == final:
            return first
        if isinstance(first, Number) or _outline(first) != _outline(final):
            ends.add((first, final))
            return index
        others = iter(_parts(final))
        return rebuild(first, lambda child: general(child, next(others)))

    term = general(before[-1], last)
    low, high = ends.pop() if len(ends) == 1 else (None, None)
    if not isinstance(low, Number) or high is None or low.value.denominator != 1:
        return None
    start, kept = low.value, before[:-1]
    while kept and start > 0 and kept[-1] == substitute(term, {index: number(start - 1)}):
        start, kept = start - 1, kept[:-1]
    skipping = any(
        kept[-1:] == [substitute(term, {index: number(k)})] for k in range(min(int(start), 50))
    )
    descending = isinstance(high, Number) and high.value < low.value
    skipping |= any(isinstance(n, Pow) and bool(free_names(n.exponent)) for n in walk(high))
    if skipping or descending or not (start < low.value or _is_plain_run(low, high, len(kept))):
        return None  # 1 + 3 + ... + n does not go in steps of one
    return [*kept, Bind(kind, index, (number(start), high), term)]


def _is_plain_run(low: Number, high: Node, earlier: int) -> bool:
    """Whether steps of one are meant, though no two terms show it: 1 + x + x^2 + ... + x^n."""
    if earlier >= low.value > 1 or (not earlier and isinstance(high, Number)):
        return True
    linear = all(isinstance(node, Symbol | Number | Add | Neg) for node in walk(high))
    if not earlier:
        return not any(isinstance(node, Pow) for node in walk(high))
    return linear and not isinstance(high, Number) and earlier >= low.value - 1


def _outline(node: Node) -> Node:
    return rebuild(node, lambda _: ZERO)


def _parts(node: Node) -> list[Node]:
    """The children that `rebuild` visits, in its order."""
    visited: list[Node] = []

    def visit(child: Node) -> Node:
        visited.append(child)
        return child

    rebuild(node, visit)
    return visited

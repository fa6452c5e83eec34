"""What a step draws attention to: its labelled parts, and the part that it changed."""

from collections.abc import Mapping
from dataclasses import replace

from symbolic_nll.handout.breaking import BLACK, COLOUR, END
from symbolic_nll.handout.words import words_in_formula
from symbolic_nll.syntax.printer import decorated, latex
from symbolic_nll.syntax.tree import (
    OPTIMA,
    ZERO,
    Add,
    Bind,
    Mul,
    Neg,
    Node,
    Number,
    Symbol,
    children,
    rebuild,
    walk,
)


def coloured(node: Node) -> Node:
    return decorated(node, COLOUR, END)


def labelled(node: Node, labels: Mapping[Node, str]) -> Node:
    """A brace under one place for each label: the least deep, and of those the first."""
    depths: dict[Node, int] = {}

    def survey(node: Node, depth: int) -> Node:
        if node in labels:
            depths[node] = min(depth, depths.get(node, depth))
        return rebuild(node, lambda child: survey(child, depth + 1))

    def brace(node: Node, depth: int, *, is_term: bool = False) -> Node:
        if depths.get(node) != depth:
            return rebuild(node, lambda c: brace(c, depth + 1, is_term=isinstance(node, Add)))
        del depths[node]
        braced = decorated(node, r"\underbrace{", f"}}_{{{words_in_formula(labels[node])}}}")
        # Between plus signs the brace does the work of brackets, so it counts as one symbol.
        return Symbol(latex(braced)) if is_term and isinstance(node, Add | Neg) else braced

    return brace(survey(node, 0), 0)


def with_change_coloured(new: Node, old: Node) -> Node:
    """`new`, coloured where it differs from `old`. A line that is all new stays black."""
    if isinstance(new, Bind) and isinstance(old, Bind) and {new.kind, old.kind} <= {*OPTIMA}:
        return replace(new, body=with_change_coloured(new.body, old.body))
    if aligned := _aligned(new, old):
        return aligned
    rest = _kept_black(new, old)
    return new if rest == new else coloured(rest)


def _aligned(new: Node, old: Node) -> Node | None:
    """Colour part by part, if the two are built alike."""
    if new == old:
        return new
    if isinstance(new, Add | Mul) and isinstance(old, type(new)):
        return _aligned_members(new, old)
    if isinstance(new, Symbol) or _shape(new) != _shape(old):
        return None
    was = dict(zip(children(new), children(old), strict=True))
    return rebuild(new, lambda part: _changed(part, was.get(part, part)))


def _aligned_members(new: Add | Mul, old: Add | Mul) -> Node | None:
    """Terms or factors that are kept may move; the others pair off in order."""
    kept = {*children(new)} & {*children(old)}
    gone = [member for member in children(old) if member not in kept]
    came = [member for member in children(new) if member not in kept]
    was = dict(zip(came, gone if len(gone) == len(came) else [old] * len(came), strict=True))

    def changed(member: Node) -> Node:
        if member in kept:
            return member
        if isinstance(new, Add) and isinstance(member, Neg):
            before = was[member]
            return Neg(_changed(member.operand, before.operand if isinstance(before, Neg) else old))
        return _changed(member, was[member])

    return rebuild(new, changed) if kept or len(gone) == len(came) else None


def _changed(new: Node, old: Node) -> Node:
    return _aligned(new, old) or coloured(_kept_black(new, old))


def _kept_black(new: Node, old: Node) -> Node:
    """`new`, with black for the larger pieces inside it that were carried over whole."""
    carried = {part for part in walk(old) if not isinstance(part, Symbol | Number)}

    def blackened(part: Node) -> Node:
        whole = part in carried and not isinstance(part, Neg)  # a sign may be joining two terms
        return decorated(part, BLACK, END) if whole else rebuild(part, blackened)

    return new if new in carried else rebuild(new, blackened)


def _shape(node: Node) -> Node:
    return rebuild(node, lambda _: ZERO)

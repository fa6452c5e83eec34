"""Runs of variables, such as x_{1:t}, cut so that any two in a claim are the same or apart."""

from collections.abc import Sequence
from dataclasses import replace

from symbolic_nll.syntax.grammar.symbols import DOTS
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Neg,
    Node,
    Number,
    Relation,
    Symbol,
    add,
    call,
    number,
    parts,
    rebuild,
)
from symbolic_nll.terms.work import Undecidable

MAX_PIECES = 6


def _place(index: Node) -> tuple[Node, int]:
    """t - 1 as (t, -1), and 3 as (0, 3)."""
    match index:
        case Number(value) if value.denominator == 1:
            return ZERO, int(value)
        case Add((base, Number(value))) if value.denominator == 1:
            return base, int(value)
        case Add((base, Neg(Number(value)))) if value.denominator == 1:
            return base, -int(value)
    return index, 0


def ends_of(node: Node) -> tuple[Node, ...]:
    match node:
        case Symbol(_, (Call("span", ends),), ()):
            return ends
    return ()


class Spans:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.cuts: dict[tuple[str, Node], int] = {}  # after which each member stands by itself
        self.members: dict[str, set[Node]] = {}
        runs = (run for node in nodes if isinstance(node, Apply) for run in _listed(node).args)
        for node in (*nodes, *runs):
            if isinstance(node, Symbol) and len(node.sub) == 1:
                base, offset = _place(ends_of(node)[-1] if ends_of(node) else node.sub[0])
                self.members.setdefault(node.name, set()).add(node)
                cut = 0 if base == ZERO else offset - (not ends_of(node))
                self.cuts[node.name, base] = min(cut, self.cuts.get((node.name, base), cut))

    def _pieces(self, node: Node) -> list[Node]:
        if not (isinstance(node, Symbol) and (ends := ends_of(node))):
            return [self.split(node)]
        (start, first), (base, last) = map(_place, ends)
        cut = first - 1 if start == base else self.cuts[node.name, base]
        if not 0 <= last - cut <= MAX_PIECES:
            if self.members[node.name] != {node}:
                raise Undecidable(f"{plain(node)} is too long a run to be cut into its parts")
            return [node]
        indices = [add((base, number(offset))) for offset in range(cut + 1, last + 1)]
        run = [call("span", ends[0], add((base, number(cut))))] * (start != base)
        return [replace(node, sub=(index,)) for index in (*run, *indices)]

    def split(self, node: Node) -> Node:
        match node:
            case Apply():
                listed = _listed(node)
                groups = [self._pieces(arg) for arg in listed.args]
                marks = (
                    "," * len(group[1:]) + mark
                    for group, mark in zip(
                        groups, (*listed.separators.ljust(len(groups) - 1, ","), ""), strict=True
                    )
                )
                return replace(
                    node, args=tuple(p for g in groups for p in g), separators="".join(marks)
                )
            case Relation("perp", left, right):
                other, *given = (
                    right.args if isinstance(right, Call) and right.name == "given" else (right,)
                )
                known = [piece for each in given for piece in self._pieces(each)]
                a, b = self._group(left), self._group(other)
                return Relation("perp", a, call("given", b, *known) if known else b)
            case Bind("sum" | "int" as kind, variable, (), body):
                inner = self.split(body)
                for piece in self._pieces(variable):
                    inner = Bind(kind, piece, (), inner)
                return inner
        return rebuild(node, self.split)

    def _group(self, node: Node) -> Node:
        pieces = [piece for each in parts(node, "tuple") for piece in self._pieces(each)]
        return Call("tuple", (*pieces,)) if pieces[1:] else pieces[0]


def _listed(node: Apply) -> Apply:
    """With `x_1, ..., x_n` as x_{1:n}."""
    for i in (i for i in range(1, len(node.args) - 1) if node.args[i] == DOTS):
        match node.args[i - 1], node.args[i + 1]:
            case Symbol(name, (low,), ()), Symbol(other, (high,), ()) if name == other:
                run = Symbol(name, (call("span", low, high),))
                args = (*node.args[: i - 1], run, *node.args[i + 2 :])
                marks = node.separators[: i - 1] + node.separators[i + 1 :]
                return _listed(replace(node, args=args, separators=marks))
    return node

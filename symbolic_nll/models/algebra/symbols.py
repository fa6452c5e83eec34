"""The symbols of a formula. `\\mu_k` is a use of `\\mu`; `\\mu_0` is a name of its own."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TypeGuard

from symbolic_nll.errors import Error
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.names import name_of
from symbolic_nll.syntax.parser import formula, parse
from symbolic_nll.syntax.tree import (
    EULER,
    INFINITY,
    PI,
    Apply,
    Call,
    Node,
    Relation,
    Symbol,
    bindings,
    children,
    free_names,
    rebuild,
    substitute,
    walk,
)

Indices = tuple[Node, ...]


def named(text: str) -> Symbol:
    symbol = Symbol(name_of(text)) if text.isascii() and text.isalpha() else parse(text)
    if not isinstance(symbol, Symbol):
        raise Error(f"`{text}` is not the name of one symbol")
    return symbol


def is_use(node: Node, symbol: Symbol) -> TypeGuard[Symbol]:
    if not isinstance(node, Symbol) or node.name != symbol.name:
        return False
    return node == symbol or (not symbol.sub and any(map(free_names, node.sub)))


def mentions(node: Node, *symbols: Symbol) -> bool:
    return any(is_use(part, symbol) for part in walk(node) for symbol in symbols)


def free_symbols(*nodes: Node) -> tuple[Symbol, ...]:
    """In reading order, without the constants and without what is only an index."""

    def visit(node: Node) -> Iterator[Symbol]:
        if isinstance(node, Symbol):
            yield node
        elif isinstance(node, Relation) and node.op == "is":
            yield from visit(node.left)
        else:
            for child in node.args if isinstance(node, Apply) else children(node):
                yield from visit(child)

    found = (s for node in nodes for s in visit(node) if s.name in free_names(node))
    return tuple(s for s in dict.fromkeys(found) if s not in (PI, EULER, INFINITY))


def rewritten(node: Node, symbol: Symbol, value: Callable[[Indices], Node]) -> Node:
    """Replace each use of a symbol by a value that is made from the use's indices."""
    node = rebuild(node, lambda child: rewritten(child, symbol, value))
    return value(node.sub[len(symbol.sub) :]) if is_use(node, symbol) else node


def renamed(node: Node, values: Mapping[Symbol, Node]) -> Node:
    """Substitute, keeping indices: with f(x) for μ, μ_k becomes f_k(x)."""
    node = rebuild(node, lambda child: renamed(child, values))
    for symbol, value in values.items():
        if is_use(node, symbol):
            return indexed(value, node.sub[len(symbol.sub) :])
    return node


def indexed(node: Node, indices: Indices) -> Node:
    if isinstance(node, Apply):
        return replace(node, function=replace(node.function, sub=node.function.sub + indices))
    return replace(node, sub=node.sub + indices) if isinstance(node, Symbol) else node


def unfolded(node: Call) -> Node:
    """What a function such as sigmoid stands for."""
    return substitute(formula(FUNCTIONS[node.name].means), bindings("xy", node.args))


def unused(taken: set[str], *choices: str) -> Symbol:
    """The first of some customary names that is free, under a tilde if none is."""
    name = next((choice for choice in choices if choice not in taken), choices[0])
    while name in taken:
        name = rf"\tilde{{{name}}}"
    return Symbol(name)

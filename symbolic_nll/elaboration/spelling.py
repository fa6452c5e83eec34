"""How written names are told apart, before they are variables."""

import re
from collections.abc import Iterator
from itertools import islice

from symbolic_nll.syntax.names import GREEK, letter_of, without_bold
from symbolic_nll.syntax.tree import (
    EULER,
    INFINITY,
    MOMENTS,
    PI,
    Apply,
    Bind,
    Call,
    Derivative,
    Node,
    Pow,
    Relation,
    Symbol,
    children,
    is_plain,
    parts,
)

CONSTANTS = {PI.name, EULER.name, INFINITY.name}


def head_of(node: Symbol | Apply) -> Symbol:
    return node.function if isinstance(node, Apply) else node


def scripts_of(node: Node) -> tuple[Node, ...]:
    return head_of(node).sub + head_of(node).sup if isinstance(node, Symbol | Apply) else ()


def family(node: Node) -> str:
    """What x_1, x_i and x_{i+1} have in common, or f(a) and f(b)."""
    if isinstance(node, Symbol):
        return node.name + "_" * len(node.sub) + "^" * len(node.sup)
    if isinstance(node, Apply):
        events = "".join(
            arg.op + family(arg.left) for arg in node.args if isinstance(arg, Relation)
        )
        return f"{family(node.function)}({len(node.args)}{node.separators.strip(',')}{events})"
    return ""


def stem(name: str) -> str:
    r"""The letter with its accents, but without font or labels: `\theta` for `\bm\theta_1`."""
    bare = without_bold(re.split(r"_|\^\{\(", name)[0].replace("{}", ""))
    return (
        bare[1:].removesuffix("}" * (bare.count("}") == bare.count("{")))
        if bare[:1] == "{"
        else bare
    )


def is_estimate(name: str) -> bool:
    return r"\hat" in name


def is_capital(name: str) -> bool:
    word = letter_of(name)
    return word[:1].isupper() and (len(word) == 1 or word in GREEK)


def operands(node: Node, *, averaged: bool = True) -> Iterator[Symbol | Apply]:
    """The free names that stand for values, and the functions; no indices, and no constants."""
    match node:
        case Symbol(name):
            yield from [node] * (name not in CONSTANTS or not is_plain(node))
        case Bind(_, variable, domain, body):
            bound = parts(variable, "tuple")
            yield from (name for name in operands(body, averaged=averaged) if name not in bound)
            for end in domain if node.kind in ("int", "at", "lim") else ():
                yield from operands(end, averaged=averaged)
        case Call(name, args) if name in MOMENTS:
            for arg in args[: MOMENTS[name]] if averaged else ():
                yield from operands(arg)
        case Relation("is", subject, _):
            yield from operands(subject, averaged=averaged)
        case _:
            yield from [node] if isinstance(node, Apply) else []
            for child in node.args if isinstance(node, Apply) else children(node):
                yield from operands(child, averaged=averaged)


def varied_by(node: Node) -> list[Node]:
    """The variables that this very node moves. That of ∂/∂σ² is σ."""
    match node:
        case Derivative(_, variable):
            return [*islice(operands(variable), 1)] or [variable]
        case Bind(_, variable):
            return [v.base if isinstance(v, Pow) else v for v in parts(variable, "tuple")]
        case Relation("propto", _, Call("given", (_, *variables))):
            return variables
    return []

"""How written names are told apart, before they are variables."""

import re
from collections.abc import Iterable, Sequence

from symbolic_nll.syntax.interning import remembered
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
    Div,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    parts,
    walk,
)

CONSTANTS = {PI.name, EULER.name, INFINITY.name}
_PARTIAL = {
    "log",
    "logb",
    "log2",
    "log10",
    "sqrt",
    "root",
    "inverse",
    "logit",
    "asin",
    "acos",
    "gamma",
}


def head_of(node: Symbol | Apply) -> Symbol:
    return node.function if isinstance(node, Apply) else node


@remembered
def scripts_of(node: Node) -> tuple[Node, ...]:
    return head_of(node).sub + head_of(node).sup if isinstance(node, Symbol | Apply) else ()


@remembered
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


@remembered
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


@remembered
def is_capital(name: str) -> bool:
    word = letter_of(name)
    return word[:1].isupper() and (len(word) == 1 or word in GREEK)


@remembered
def operands(node: Node, *, averaged: bool = True) -> tuple[Symbol | Apply, ...]:
    """The free names that stand for values, and the functions; no indices, and no constants."""

    def within(inner: Iterable[Node]) -> list[Symbol | Apply]:
        return [name for each in inner for name in operands(each, averaged=averaged)]

    match node:
        case Symbol(name):
            return (node,) if name not in CONSTANTS or node.children else ()
        case Apply():
            return node, *within(node.args)
        case Bind(kind, variable, domain, body):
            bound = parts(variable, "tuple")
            ends = domain if kind in ("int", "at", "lim", "each", "normal") else ()
            return *(name for name in within([body]) if name not in bound), *within(ends)
        case Call(name, args) if name in MOMENTS:
            return (*within(args[: MOMENTS[name]]),) if averaged else ()
        case Relation("is", subject, _):
            return operands(subject, averaged=averaged)
    return (*within(node.children),)


@remembered
def varied_by(node: Node) -> Sequence[Node]:
    """The variables that this very node moves. That of ∂/∂σ² is σ."""
    match node:
        case Derivative(_, variable):
            return [*operands(variable)[:1]] or [variable]
        case Bind(_, variable):
            return [v.base if isinstance(v, Pow) else v for v in parts(variable, "tuple")]
        case Relation("propto", _, Call("given", (_, *variables))):
            return variables
    return []


def is_partial(formula: Node) -> bool:
    """Whether it may have no value for some values of its names."""
    return any(
        (isinstance(n, Call) and n.name in _PARTIAL)
        or (isinstance(n, Div) and not isinstance(n.denominator, Number))
        or (isinstance(n, Pow) and not isinstance(n.exponent, Number) and n.base != EULER)
        for n in walk(formula)
    )

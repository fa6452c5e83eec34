"""The functions that papers write in a density, as formulas in the standard ones."""

import re
from collections.abc import Mapping, Sequence

from symbolic_nll.errors import AssumptionError, Error
from symbolic_nll.models.algebra.shapes import UNSTATED, is_identity, rank, shapes_of
from symbolic_nll.models.algebra.symbols import free_symbols
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.proof.claims import Formula, read_with
from symbolic_nll.syntax.functions import CUSTOMARY
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    EULER,
    ONE,
    ZERO,
    Apply,
    Call,
    Mul,
    Node,
    Pow,
    Relation,
    Symbol,
    bindings,
    call,
    free_names,
    multiply,
    rebuild,
    substitute,
    subtract,
)

Definitions = Mapping[tuple[Symbol, int], Relation]

_STANDARD_NORMAL = r"\frac{1}{\sqrt{2\pi}} \exp(-\frac{x^2}{2})"
_NORMAL = r"\frac{1}{\sqrt{2\pi v}} \exp(-\frac{x^2}{2v})"
_MULTIVARIATE_NORMAL = r"\frac{1}{\sqrt{(2\pi)^d \det v}} \exp(-\frac12 x^\top v^{-1} x)"
_ISOTROPIC_NORMAL = r"\frac{1}{(2\pi v)^{d/2}} \exp(-\frac{\|x\|^2}{2v})"
_OF_ONE_ARGUMENT = {r"\phi": _STANDARD_NORMAL, r"\varphi": _STANDARD_NORMAL, r"\zeta": "zeta(x)"}
_BESSEL = {"I": "besseli", "K": "besselk"}
_SPACE_BEFORE_BRACKET = re.compile(
    r"((?<![A-Za-z\\])[IK]_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w+)|\\(?:phi|varphi|zeta))"
    r"((?:\s|\\[,!])+)(?=\(|\\left|\\[bB]ig)"
)


def read(density: Formula, conditions: Sequence[Formula]) -> tuple[Node, list[Node]]:
    """φ, ζ, I_ν and K_ν before a bracket are functions, unless they also stand for numbers."""
    if isinstance(density, str):
        # The parser takes a space there for a product. Moving it keeps the bracket's column.
        density = _SPACE_BEFORE_BRACKET.sub(r"\2\1", density)
    functions = {*_OF_ONE_ARGUMENT, *(f"{letter}_" for letter in _BESSEL)}
    reading, stated = read_with(density, conditions, Notation(defined=set(functions)))
    numbers = {
        s.name + "_" * bool(s.sub) for s in free_symbols(*(r.tree for r in (reading, *stated)))
    }
    if numbers & functions:
        reading, stated = read_with(density, conditions, Notation(defined=functions - numbers))
    return reading.tree, [each.tree for each in stated]


def spelled_out(tree: Node, conditions: Sequence[Node]) -> tuple[Node, list[Node]]:
    """With each function that the conditions define put in, and without those conditions."""
    definitions: dict[tuple[Symbol, int], Relation] = {}
    for condition in conditions:
        match condition:
            case Relation("=", Apply(head, args, _, ())) if all(type(a) is Symbol for a in args):
                if definitions.setdefault((head, len(args)), condition) != condition:
                    raise AssumptionError(f"the function {plain(head)} is defined twice")
    others = [condition for condition in conditions if condition not in definitions.values()]
    return _inlined(tree, definitions), [_inlined(other, definitions) for other in others]


def _inlined(node: Node, definitions: Definitions, within: tuple[Node, ...] = ()) -> Node:
    match node := rebuild(node, lambda child: _inlined(child, definitions, within)):
        case Apply(head, args, _, ()) if definition := definitions.get((head, len(args))):
            if definition in within:
                raise AssumptionError(f"the function {plain(head)} is defined by itself")
            assert isinstance(definition.left, Apply)
            body = _inlined(definition.right, definitions, (*within, definition))
            return substitute(body, dict(zip(definition.left.args, args, strict=True)))
    return node


def closed(node: Node, prediction: Symbol | None = None, known: Sequence[Node] = ()) -> Node:
    """The formula with e^x, Φ(x) and the like as standard functions.

    No other function may occur, except f(x) for the prediction.
    """
    match node := rebuild(node, lambda child: closed(child, prediction, known)):
        case Pow(base, exponent) if base == EULER:
            return call("exp", exponent)
        case Pow(base, Symbol("T", (), ())) if _rank(base, known):
            return call("transpose", base)
        case Mul(factors) if any(map(_order_of, factors[:-1])):
            rest = iter(factors)
            return multiply(
                call("besseli", order, next(rest)) if (order := _order_of(factor)) else factor
                for factor in rest
            )
        case Call("abs", (inner,)) if _rank(inner, known) == 2:
            return call("det", inner)
        case Apply(Symbol("f"), (x, *_)) if prediction and [*map(letter_of, free_names(x))] == [
            "x"
        ]:
            return prediction
        case Apply(Symbol(name, (order,), ()), (x,), _, ()) if name in _BESSEL:
            return call(_BESSEL[name], order, x)
        case Apply(Symbol(name, (), ()), (x,), _, ()) if name in _OF_ONE_ARGUMENT:
            return substitute(formula(_OF_ONE_ARGUMENT[name]), bindings("x", [x]))
        case Apply(Symbol(r"\mathcal{N}" | "N", (), ()), (x, centre, variance), ";," | "|,", ()):
            return _normal(x if centre == ZERO else subtract(x, centre), variance, known)
        case Apply(Symbol(name, (), ()), args, _, ()) if (name, len(args)) in CUSTOMARY:
            return Call(CUSTOMARY[name, len(args)], args)
        case Apply(head):
            raise Error(
                f"the function {plain(head)} in `{plain(node)}` is unknown; define it with "
                "--assume, or write * before the bracket if it is a product"
            )
    return node


def _order_of(factor: Node) -> Node | None:
    """I_{|y|} is read as an indicator, though |y| is no condition."""
    match factor:
        case Call("indicator", (Call("abs") as order,)):
            return order
    return None


def _rank(node: Node, known: Sequence[Node]) -> int:
    return rank(node, shapes_of(node, known))


def _normal(residual: Node, variance: Node, known: Sequence[Node]) -> Node:
    if not _rank(residual, known):
        density = _STANDARD_NORMAL if variance == ONE else _NORMAL
        return substitute(formula(density), bindings("xv", (residual, variance)))
    shapes = shapes_of(residual, known)
    size = next(shapes[s][0] for s in free_symbols(residual) if s in shapes)
    if size == UNSTATED:
        raise AssumptionError(
            f"the length of {plain(residual)} is not stated; add a condition such as "
            r'--assume "\mathbf y \in \mathbb R^d"'
        )
    density, spread = _MULTIVARIATE_NORMAL, Term.of(variance)
    scale = (spread / spread.part(is_identity)).node
    if not _rank(scale, known):
        density, variance = _ISOTROPIC_NORMAL, scale
    return substitute(formula(density), bindings("xvd", (residual, variance, size)))

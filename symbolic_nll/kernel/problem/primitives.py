"""The kernel's primitives, and the lowering of every other function to them.

Beside the primitive rows of the function table, lowered trees hold these calls:

provided(x, ...)    x, where the other arguments are defined too
smooth(u)           1, away from the kink u = 0 of a derivative
array(name, rows, columns), identity(n), ones(rows, columns), unit(i, n),
matmul(...), scaled(c, A),
transpose(A), inverse(A), matrix(rows...)
operator(inner, rows, columns)   a matrix-valued sum, expectation or gradient(H, form linear in H)
trace(A), det(A), entry(A, i, j) the only ways from a matrix to a scalar
"""

from functools import cache

from symbolic_nll.kernel.problem import derivatives
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.kernel.work import charged, spend
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    EULER,
    INFINITY,
    INTERVALS,
    ONE,
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    bindings,
    call,
    free_names,
    fresh,
    rebuild,
    substitute,
    subtract,
)

_ARRAYS = {
    "array",
    "identity",
    "ones",
    "unit",
    "matmul",
    "scaled",
    "transpose",
    "inverse",
    "matrix",
    "operator",
}


def family(node: Node) -> str:
    """What x_1, x_i and x_{i+1} have in common, or f(a) and f(b)."""
    if isinstance(node, Symbol):
        return node.name + "_" * len(node.sub) + "^" * len(node.sup)
    if isinstance(node, Apply):
        signature = f"{len(node.args)}{node.separators.strip(',')}{node.derivatives or ''}"
        return f"{family(node.function)}({signature})"
    return ""


def is_matrix(node: Node) -> bool:
    match node:
        case Add((first, *_)) | Neg(first) | Call("provided", (first, *_)):
            return is_matrix(first)
    return isinstance(node, Call) and node.name in _ARRAYS


def infinite_sign(node: Node) -> int:
    """1 or -1 for an infinite end of a range, else 0."""
    match node:
        case Neg(inner):
            return -infinite_sign(inner)
        case Add(terms):
            signs = {*map(infinite_sign, terms)} - {0}
            return signs.pop() if len(signs) == 1 else 0
    return int(node == INFINITY)


@cache
def table(text: str) -> Node:
    """A formula of our own, lowered."""
    return lower(formula(text))


def lower(node: Node) -> Node:
    spend()
    match node:
        case Symbol():
            return call("exp", ONE) if node.name == "e" and node == EULER else rebuild(node, lower)
        case Add() | Mul() | Neg() | Div() | Number():
            return rebuild(node, lower)
        case Pow(base, exponent) if base == EULER:
            return call("exp", lower(exponent))
        case Call("matrix", rows):
            return Call("matrix", tuple(rebuild(row, lower) for row in rows))
        case Call("dot", factors):
            return Mul((*map(lower, factors),))
        case Call("root", (x, degree)) if not (
            isinstance(degree, Number) and degree.value % 2 == 1
        ):
            return Pow(lower(x), Div(ONE, lower(degree)))
        case Call("Var", (x,)):
            return lower(subtract(call("E", Pow(x, formula("2"))), Pow(call("E", x), formula("2"))))
        case Call("Cov", (x, y)):
            return lower(subtract(call("E", Mul((x, y))), Mul((call("E", x), call("E", y)))))
        case Call("max" | "min", (Call("tuple" | "set", members),)):
            return lower(Call(node.name, members))
        case Call("max" | "min" | "Var" | "Cov", (_,)) | Call(
            "prime" | "tuple" | "set" | "softmax" | "given"
        ):
            raise Undecidable(f"cannot tell what {plain(node)} means here")
        case Call(name, args) if (
            name in FUNCTIONS and FUNCTIONS[name].means and not is_matrix(args[0])
        ):
            return charged(
                substitute(table(FUNCTIONS[name].means), bindings("xy", map(lower, args)))
            )
        case Relation("in" | "notin" as op, x, where) if isinstance(where, Call):
            return lower(membership(x, where, inside=op == "in"))
        case Relation("propto", left, Call("given", (right, *variables))):
            return Relation("propto", lower(left), call("given", lower(right), *variables))
        case Call("along", args):
            return charged(derivatives.along(*map(lower, args)))
        case Derivative(body, variable):
            return charged(derivatives.of(lower(body), lower(variable)))
        case Bind("at", variable, (point,), body):
            return replaced(lower(body), variable, lower(point))
        case Bind("argmin" | "argmax" | "min" | "max" as kind, variable, domain, body):
            return Bind(kind, variable, (*map(lower, domain),), lower(body))
    return rebuild(node, lower)


def membership(x: Node, where: Call, *, inside: bool = True) -> Node:
    """`x in set` as comparisons."""
    links: list[Node] = []
    if where.name == "set":
        links = [Relation("=" if inside else "!=", x, member) for member in where.args]
        return Call("or" if inside else "and", (*links,))
    if where.name in (*INTERVALS, "integers") and inside:
        low, high = where.args
        opener, closer = tuple(where.name if where.name in INTERVALS else "[]")
        links += [Relation(">" if opener == "(" else ">=", x, low)] * (not infinite_sign(low))
        links += [Relation("<" if closer == ")" else "<=", x, high)] * (not infinite_sign(high))
        links += [Relation("=", call("floor", x), x)] * (where.name == "integers")
    elif where.name != "reals" or not inside:
        raise Undecidable(f"cannot tell what belongs to {plain(where)}")
    return Call("and", (*links,))


def replaced(node: Node, name: Node, new: Node) -> Node:
    """Put a value for a symbol, which may be the name of an array."""
    if not is_matrix(new):
        return substitute(node, {name: new})
    if isinstance(node, Call) and node.name == "array" and node.args[0] == name:
        return new
    if isinstance(node, Bind) and isinstance(node.variable, Symbol):
        index = fresh(node.variable.name, free_names(new) | free_names(node))
        node = Bind(node.kind, index, node.domain, substitute(node.body, {node.variable: index}))
    return rebuild(node, lambda child: replaced(child, name, new))


def shown(node: Node) -> Node:
    """A lowered tree as a person would write it."""
    match node:
        case Call("array" | "provided" | "operator", (inner, *_)):
            return shown(inner)
        case Call("identity", _):
            return Symbol("I")
        case Call("ones", _):
            return Symbol(r"\mathbf{1}")
        case Call("matmul" | "scaled", factors):
            return Mul((*map(shown, factors),))
        case Call("inverse", (inner,)):
            return Pow(shown(inner), Neg(ONE))
        case Bind(kind, Symbol(name) as variable, domain, body) if name[0] in "#@":
            new = fresh("i" if name[1] == "i" else "t", free_names(body))
            return shown(Bind(kind, new, domain, substitute(body, {variable: new})))
        case Call("smooth", _):
            return ONE
        case Symbol(name, (index,), ()) if name.startswith("#e"):
            return shown(index)
        case Symbol("{e}" | r"{\pi}" as name):
            return Symbol(name[1:-1])
    return rebuild(node, shown)

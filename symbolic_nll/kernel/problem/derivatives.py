"""Derivatives of lowered trees, by the rules of calculus. Nothing is simplified but 0 and 1."""

from dataclasses import replace

from symbolic_nll.kernel.problem import primitives
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    add,
    bindings,
    call,
    children,
    free_names,
    fresh,
    is_plain,
    multiply,
    number,
    substitute,
    subtract,
    walk,
)


def of(body: Node, variable: Node) -> Node:
    """What a written derivative means. It is defined only where its body is."""
    match variable:
        case Call("array", (_, rows, columns)):
            taken = free_names(body)
            direction = call("array", fresh("#h", taken), rows, columns)
            return call(
                "gradient", direction, call("provided", _Change(variable, direction)(body), body)
            )
        case Symbol() | Call("entry"):
            return call("provided", derivative(body, variable), body)
    inner = {node for node in walk(variable) if isinstance(node, Symbol)}
    inner = {s for s in inner if not any(s in children(other) for other in inner)}
    if len(inner) != 1:
        raise Undecidable(f"cannot differentiate with respect to {plain(variable)}")
    (symbol,) = inner  # d/du = (d/ds)/(du/ds), as for u = s**2
    return call("provided", Div(derivative(body, symbol), derivative(variable, symbol)), body)


def along(body: Node, variable: Node, direction: Node) -> Node:
    change = _Change(variable, direction)(body)
    return call("scaled", ZERO, body) if change == ZERO and primitives.is_matrix(body) else change


def derivative(body: Node, variable: Node) -> Node:
    return along(body, variable, ONE)


def _product(*factors: Node) -> Node:
    return ZERO if ZERO in factors else multiply(factors)


class _Change:
    """The change of a tree as `variable` moves in `direction`. ZERO stands for any zero."""

    def __init__(self, variable: Node, direction: Node) -> None:
        self.variable, self.direction = variable, direction
        self.name = next(node.name for node in walk(variable) if isinstance(node, Symbol))

    def __call__(self, node: Node) -> Node:
        spend()
        if node == self.variable:
            return self.direction
        match node:
            case Number():
                return ZERO
            case Symbol():
                return self._member(node)
            case Add(terms):
                return add(map(self, terms))
            case Neg(operand):
                return ZERO if (inner := self(operand)) == ZERO else Neg(inner)
            case Mul(factors):
                return add(
                    _product(*factors[:i], self(f), *factors[i + 1 :])
                    for i, f in enumerate(factors)
                )
            case Div(top, bottom):
                upper, lower = self(top), _product(top, self(bottom))
                first = ZERO if upper == ZERO else Div(upper, bottom)
                return first if lower == ZERO else add((first, Neg(Div(lower, Pow(bottom, TWO)))))
            case Pow(base, exponent):
                return self._power(node, base, exponent)
            case Apply(head, args, _, orders):
                slots = [
                    *enumerate(args),
                    *((-1 - i, s) for i, s in enumerate(head.sub + head.sup)),
                ]
                changes = [(i, change) for i, arg in slots if (change := self(arg)) != ZERO]
                if head.name == self.name or any(
                    primitives.is_matrix(change) for _, change in changes
                ):
                    raise Undecidable(f"define {plain(head)} to differentiate it this way")
                return add(
                    _product(replace(node, derivatives=(*sorted((*orders, i)),)), c)
                    for i, c in changes
                )
            case Bind():
                return self._bound(node)
            case Call(name, args):
                return self._call(node, name, args) if self.name in free_names(node) else ZERO
        raise Undecidable("a relation cannot be differentiated")

    def _member(self, node: Symbol) -> Node:
        """x_j by x_k is Kronecker's delta."""
        indices, variable = node.sub + node.sup, self.variable
        if isinstance(variable, Symbol) and primitives.family(node) == primitives.family(variable):
            return self._delta(indices, variable.sub + variable.sup)
        if node.name == self.name or any(self.name in free_names(index) for index in indices):
            raise Undecidable(
                f"cannot tell how {plain(node)} depends on {plain(primitives.shown(variable))}"
            )
        return ZERO

    def _delta(self, these: tuple[Node, ...], those: tuple[Node, ...]) -> Node:
        return multiply(
            call("indicator", Relation("=", a, b)) for a, b in zip(these, those, strict=True)
        )

    def _power(self, node: Node, base: Node, exponent: Node) -> Node:
        inner, outer = self(base), self(exponent)
        if isinstance(exponent, Number) and exponent.value.denominator == 1:
            lowered = ONE if exponent == ONE else Pow(base, number(exponent.value - 1))
            return _product(exponent, lowered, inner)
        by_base = _product(exponent, Pow(base, subtract(exponent, ONE)), inner)
        if by_base != ZERO and _may_be_flat(base):
            by_base = Mul((call("smooth", base), by_base))
        return add((by_base, _product(node, call("log", base), outer)))

    def _bound(self, node: Bind) -> Node:
        kind, index, domain, body = node.kind, node.variable, node.domain, node.body
        if self.name not in free_names(node):
            return ZERO
        if is_plain(index) and index.name in free_names(self.variable) | free_names(self.direction):
            new = fresh(index.name, free_names(body) | free_names(self.variable) | {index.name})
            return self._bound(Bind(kind, new, domain, substitute(body, {index: new})))
        inner, ends = (
            self(body),
            [ZERO if primitives.infinite_sign(end) else self(end) for end in domain],
        )
        if kind == "int" and inner == ZERO and len(ends) == 2:
            low, high = (
                _product(substitute(body, {index: at}), c)
                for at, c in zip(domain, ends, strict=True)
            )
            jumps = [
                call("smooth", substitute(u, {index: at}))
                for u in _jumps(body)
                for at, c in zip(domain, ends, strict=True)
                if c != ZERO
            ]
            return multiply((*jumps, subtract(high, low)))
        if kind not in ("sum", "prod") or INFINITY in domain or any(end != ZERO for end in ends):
            raise Undecidable(
                "differentiating under an integral, series or optimum needs conditions"
            )
        if inner == ZERO:
            return ZERO
        if kind == "sum":
            return Bind(kind, index, domain, inner)
        return Mul((_nonzero(node), Bind("sum", index, domain, Div(inner, body))))

    def _call(self, node: Call, name: str, args: tuple[Node, ...]) -> Node:
        match name, args:
            case "provided", (inner, *needed):
                return (
                    ZERO
                    if (change := self(inner)) == ZERO and primitives.is_matrix(inner)
                    else call(name, change, *needed)
                )
            case "smooth", _:
                return Mul((ZERO, node))
            case "entry", (array, *indices) if (
                isinstance(self.variable, Call)
                and self.variable.name == name
                and array == self.variable.args[0]
            ):
                return self._delta((*indices,), self.variable.args[1:])
            case "array", (_, rows, columns) if columns == ONE and children(self.variable)[:1] == (
                node,
            ):
                return call("unit", children(self.variable)[1], rows)
            case "array", (inner, _, _):
                if (
                    isinstance(inner, Symbol)
                    and inner.name != self.name
                    and self._member(inner) == ZERO
                ):
                    return ZERO
                raise Undecidable(f"cannot tell how {plain(inner)} depends on the variable")
            case (("identity" | "ones"), _):
                return ZERO
            case (("trace" | "transpose" | "entry" | "operator"), (inner, *rest)):
                return ZERO if (change := self(inner)) == ZERO else call(name, change, *rest)
            case "gradient", (direction, form):
                return ZERO if (change := self(form)) == ZERO else call(name, direction, change)
            case (("matmul" | "scaled"), _):
                changes = [
                    (i, change) for i, arg in enumerate(args) if (change := self(arg)) != ZERO
                ]
                return add(call(name, *args[:i], change, *args[i + 1 :]) for i, change in changes)
            case (("inverse" | "det"), (inner,)):
                if (change := self(inner)) == ZERO:
                    return ZERO
                if name == "inverse":
                    return Neg(call("matmul", node, change, node))
                relative = call("trace", call("matmul", call("inverse", inner), change))
                return Mul((_nonzero(node), relative))
            case "E", (inner,) if _is_polynomial(inner, self.name):
                return call(name, self(inner))
            case (("max" | "min"), (first, *rest)):
                other = rest[0] if len(rest) == 1 else Call(name, (*rest,))
                return self(
                    call(
                        "cases", first, Relation(">" if name == "max" else "<", first, other), other
                    )
                )
            case (("cases" | "indicator"), _):
                values = (
                    [self(arg) if i % 2 == 0 else arg for i, arg in enumerate(args)]
                    if name == "cases"
                    else [ZERO]
                )
                tests = args[1::2] if name == "cases" else args
                edges = (subtract(r.left, r.right) for t in tests for r in _comparisons(t))
                kinks = [call("smooth", edge) for edge in edges if self(edge) != ZERO]
                return multiply((*kinks, Call("cases", (*values,))))
            case "root", (x, degree):
                return _product(call("smooth", x), Div(node, Mul((degree, x))), self(x))
            case "binomial", _:
                return self(
                    substitute(
                        primitives.table("gamma(x + 1)/(gamma(y + 1)*gamma(x - y + 1))"),
                        bindings("xy", args),
                    )
                )
        if (
            name not in FUNCTIONS
            or not FUNCTIONS[name].derivative
            or any(self(a) != ZERO for a in args[:-1])
        ):
            raise Undecidable(f"there is no rule to differentiate {name} here")
        outer = substitute(
            primitives.table(FUNCTIONS[name].derivative),
            bindings("xy", args),
        )
        kink = [call("smooth", args[0])] * (name in ("abs", "sign"))
        return _product(*kink, outer, self(args[-1]))


def _nonzero(node: Node) -> Node:
    """The rule divides by it, though the derivative exists at its zeros: that is a condition."""
    return Mul((call("smooth", node, ONE), node))


def _comparisons(condition: Node) -> list[Relation]:
    if isinstance(condition, Relation):
        return [condition]
    return [each for member in children(condition) for each in _comparisons(member)]


def _jumps(body: Node) -> list[Node]:
    """Expressions that are zero wherever the body may jump."""
    signs = [node.args[0] for node in walk(body) if isinstance(node, Call) and node.name == "sign"]
    return signs + [subtract(r.left, r.right) for r in walk(body) if isinstance(r, Relation)]


def _may_be_flat(node: Node) -> bool:
    return any(
        isinstance(n, Call) and n.name in ("max", "min", "cases", "indicator", "abs")
        for n in walk(node)
    )


def _is_polynomial(node: Node, name: str) -> bool:
    match node:
        case Pow(base, Number(power)) if power.denominator == 1:
            return _is_polynomial(base, name)
        case Div(top, bottom) if name not in free_names(bottom):
            return _is_polynomial(top, name)
        case (
            Add()
            | Mul()
            | Neg()
            | Symbol()
            | Call("trace" | "matmul" | "scaled" | "transpose" | "array")
        ):
            return all(_is_polynomial(child, name) for child in children(node))
    return name not in free_names(node)

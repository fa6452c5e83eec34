"""vec and ⊗, taken out of a claim by their identities. No term stands for either."""

from symbolic_nll.syntax.tree import (
    ONE,
    Add,
    Apply,
    Call,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    multiply,
    rebuild,
)

_VEC = Symbol(r"\mathrm{vec}")
_PROBE = Symbol(r"\mathbf{Z}_{\mathrm{any}}")


def is_used(node: Node) -> bool:
    return (isinstance(node, Call) and node.name == "otimes") or _stacked(node) is not None


def removed(node: Node) -> Node:
    """A vec that is left is refused later, as a function that has no known meaning."""
    match node := rebuild(node, removed):
        case Pow(inner, Symbol("T")) if is_used(inner):
            return removed(call("transpose", inner))
        case Call("transpose", (Call("otimes", pair),)):
            return Call("otimes", tuple(call("transpose", each) for each in pair))
        case Pow(Call("otimes", pair), Neg(Number(1))):
            return Call("otimes", tuple(Pow(each, Neg(ONE)) for each in pair))
        case Call("trace", (Call("otimes", pair),)):
            return Mul(tuple(call("trace", each) for each in pair))
        case Call("det", (Call("otimes", pair),)):
            return Mul(tuple(Pow(call("det", x), call("rows", y)) for x, y in (pair, pair[::-1])))
        case Call("norm", (inner,) | (inner, Number(2))) if a := _stacked(inner):
            return call("norm", a, Symbol("F"))
        case Add(terms) if all(stacked := [*map(_stacked, terms)]):
            return Apply(_VEC, (Add((*filter(None, stacked),)),))
        case Neg(inner) if a := _stacked(inner):
            return Apply(_VEC, (Neg(a),))
        case Mul(factors):
            return _product([*factors])
        case Relation("=", Call("otimes") as left, Call("otimes") as right):
            probe = Apply(_VEC, (_PROBE,))
            return removed(Relation("=", Mul((left, probe)), Mul((right, probe))))
        case Relation("=", left, right) if (a := _stacked(left)) and (b := _stacked(right)):
            return Relation("=", a, b)
    return node


def _stacked(node: Node) -> Node | None:
    return (
        node.args[0]
        if isinstance(node, Apply) and node.function == _VEC and not node.args[1:]
        else None
    )


def _product(factors: list[Node]) -> Node:
    for i in reversed(range(len(factors) - 1)):
        match factors[i], factors[i + 1]:
            case Call("otimes", (a, b)), Call("otimes", (c, d)):
                factors[i : i + 2] = [call("otimes", Mul((a, c)), Mul((b, d)))]
            case Call("otimes", (a, b)), column if x := _stacked(column):
                factors[i : i + 2] = [Apply(_VEC, (Mul((b, x, call("transpose", a))),))]
            case Call("transpose", (row,)), column if (x := _stacked(row)) and (
                y := _stacked(column)
            ):
                factors[i : i + 2] = [call("trace", Mul((call("transpose", x), y)))]
    return multiply(factors)

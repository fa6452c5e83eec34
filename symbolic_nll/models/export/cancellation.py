"""Sums rewritten so that two nearly equal terms are not subtracted."""

from fractions import Fraction
from itertools import combinations, permutations

from symbolic_nll.models.algebra.terms import Term, collected, expanded, negated, terms, total
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.tree import (
    ONE,
    PI,
    TWO,
    ZERO,
    Add,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    bindings,
    call,
    children,
    multiply,
    rebuild,
    substitute,
    subtract,
    walk,
)

_SYMMETRIC = ("normcdf", "sigmoid")  # 1 - F(x) = F(-x)
_MAX_KINKS = 4  # each doubles the code
_BY_CDF = {
    "erf": "2*normcdf(sqrt(2)*x) - 1",
    "erfc": "2*normcdf(-sqrt(2)*x)",
    "tanh": "2*sigmoid(2*x) - 1",
}


def simplified(summands: list[Term]) -> list[Term]:
    """Multiplied out, so that whatever cancels is gone."""
    return collected((piece for term in summands for piece in expanded(term)), lambda _: True)


def by_cdf(node: Node) -> Node:
    """With distribution functions, which keep their digits in the lower tail."""
    match node:
        case Call(name, args) if name in _BY_CDF:
            return substitute(formula(_BY_CDF[name]), bindings("x", args))
        case Add() | Neg() | Mul():
            return rebuild(node, by_cdf)
        case Div(top, Add((Number(1), Call("exp", (x,))) | (Call("exp", (x,)), Number(1)))):
            return multiply([by_cdf(top), call("sigmoid", negated(x))])
        case Div(top, bottom):
            return Div(by_cdf(top), bottom)
    return node


def without_cancellation(node: Add) -> Node | None:
    """An equal formula in which one pair of terms is joined, or None if there is no such pair."""
    opened = [p for t in terms(node) for p in ([t] if t.powers[1:] else expanded(t))]
    if len(fewer := collected(opened, lambda _: True)) < len(opened):
        return total(fewer)
    for rule in (_by_conjugate, _by_square, _with_a_pair_joined):
        if joined := rule(terms(node)):
            return joined
    for root in (f for term in terms(node) for f, p in term.powers if p == -1 and _is(f, "sqrt")):
        if top := _by_conjugate([term * Term.of(root) for term in terms(node)]):
            return Div(top, root)
    if not _has_cdf(by_cdf(node)):
        return _by_cases(node)
    pieces = [piece for term in terms(by_cdf(node)) for piece in expanded(term, _has_cdf)]
    summands = collected(pieces, lambda _: True)
    if len(summands) < len(pieces):
        return total(summands)
    # In 1 - c - (1 - c) F the pairs show only once the weight is multiplied out.
    return _with_a_pair_joined(summands) or _with_a_pair_joined(simplified(summands))


def _by_cases(node: Add) -> Node | None:
    """Exponentials of a max or a min may cancel exactly on one side of its kink."""
    exponents = [n for t in terms(node) if t.coefficient > 0 for n in walk(t.node) if _is(n, "exp")]
    kinks = _kinks(*exponents)
    if not kinks or len(kinks) > _MAX_KINKS or all(t.coefficient > 0 for t in terms(node)):
        return None

    def taking(part: Node, side: Node) -> Node:
        part = side if part == kinks[-1] else rebuild(part, lambda child: taking(child, side))
        return total(terms(part)) if isinstance(part, Add) else part

    a, b = children(kinks[-1])
    first = Relation(">=" if _is(kinks[-1], "max") else "<=", a, b)
    return call("cases", taking(node, a), first, taking(node, b))


def _kinks(*nodes: Node) -> list[Node]:
    return [n for n in walk(*nodes) if _is(n, "max", "min") and len(children(n)) == 2]


def _is(node: Node, *names: str) -> bool:
    return isinstance(node, Call) and node.name in names


def _has_cdf(node: Node) -> bool:
    return any(_is(n, *_BY_CDF, *_SYMMETRIC) for n in walk(node))


def _with_a_pair_joined(summands: list[Term]) -> Node | None:
    for (i, first), (j, second) in permutations(enumerate(summands), 2):
        if joined := _joined(first, second):
            others = (term for k, term in enumerate(summands) if k not in (i, j))
            return total([joined, *others])
    return None


def _joined(first: Term, second: Term) -> Term | None:
    """Their sum, as first × (1 - ratio)."""
    if conjugate := _by_conjugate([first, second]):
        return Term.of(conjugate)
    ratio = -second / first
    match ratio.coefficient, *ratio.powers:
        case 1, (Call(name, (x,)), 1) if name in _SYMMETRIC:
            return first * Term.of(call(name, negated(x)))
        case 1, (Call("exp", (x,)), 1):
            return -first * Term.of(call("expm1", x))
        case 1, (Call("exp", (a,)), 1), (Call("exp", (b,)), -1) if not _kinks(a, b):
            gap = total(collected([Term.of(a), -Term.of(b)], lambda _: True))
            return -first * Term.of(call("expm1", gap))
        case 1, (Call("tanh", (x,)), 2):
            return first * Term.of(call("cosh", x)) ** -2
        case 1 | -1 as side, (Call("cos", (x,)), 1):
            half = call("sin" if side == 1 else "cos", Div(x, TWO))
            return first * Term.of(TWO) * Term.of(half) ** 2
        case 1, (Call("atan", (a,)), 1), (Call("atan", (b,)) as upper, -1):
            # atan b - atan a is the angle of the point (1 + ab, b - a).
            gap = total(simplified(terms(subtract(b, a))))
            return first / Term.of(upper) * Term.of(call("atan2", gap, Add((ONE, Mul((a, b))))))
        case 1, (Call("cos", (x,)), 1), (Call("cosh", (a,)) as upper, -1):
            halves = (Pow(call(name, Div(t, TWO)), TWO) for name, t in (("sinh", a), ("sin", x)))
            return first / Term.of(upper) * Term.of(TWO) * Term.of(Add((*halves,)))
        case _ if fraction := _over_one_denominator(first, second):
            return fraction
        case _ if slope := _arctangent(ratio * Term.of(Div(PI, TWO))):
            return first * Term.of(Div(TWO, PI)) * Term.of(call("angle", slope))
        case 1, (Call("sigmoid", (a,)), 1), (Call("sigmoid", (b,)), -1):
            # σ(b) - σ(a) = σ(b) σ(-a) (1 - exp(a - b))
            gap = total(simplified(terms(subtract(a, b))))
            return -first * Term.of(call("sigmoid", negated(a))) * Term.of(call("expm1", gap))
        case 1, (Call("normcdf", (a,)), 1), (Call("normcdf", (b,)) as upper, -1):
            gap = total(simplified(terms(subtract(b, a))))
            return first / Term.of(upper) * Term.of(call("normmass", a, b, gap))
    return None


def _over_one_denominator(first: Term, second: Term) -> Term | None:
    """Where terms then cancel, as 1/(1 + u) - 1/(1 + v) is (v - u)/((1 + u)(1 + v))."""
    a, b = (_sums_below(term) for term in (first, second))
    if not a.powers or not b.powers or a == b:
        return None
    pieces = [piece for term in (first, second) for piece in expanded(term * a * b)]
    top = collected(pieces, lambda _: True)
    return Term.of(total(top)) / (a * b) if len(top) <= len(pieces) - 2 else None


def _sums_below(term: Term) -> Term:
    return Term(powers=tuple((f, 1) for f, p in term.powers if p == -1 and isinstance(f, Add)))


def _by_square(summands: list[Term]) -> Node | None:
    """u² + v² - 2uv cos x is (u - v)² + 4uv sin²(x/2), and likewise without the cosine."""
    for k, mixed in enumerate(summands):
        match mixed.part(lambda f: _is(f, "cos")).powers:
            case ((Call(_, (x,)) as cosine, 1),):
                mixed /= Term.of(cosine)
                turn = [Term(Fraction(-2)) * mixed * Term.of(call("sin", Div(x, TWO))) ** 2]
            case _:
                turn = []
        for (i, a), (j, b) in combinations(enumerate(summands), 2):
            if k not in (i, j) and mixed**2 / (a * b) == Term(Fraction(4)) and (a / b).powers:
                u = Term(powers=tuple((f, p) for f, p in (a / mixed).powers if p > 0))
                square = Term.of(total([u, u * mixed / a / Term.of(TWO)])) ** 2
                others = (term for n, term in enumerate(summands) if n not in (i, j, k))
                return total([a / u**2 * square, *turn, *others])
    return None


def _arctangent(term: Term) -> Node | None:
    """The x of atan(x). π/2 - atan(x) is the angle of the point (x, 1)."""
    match term:
        case Term(1 | -1 as side, ((Call("atan", (x,)), 1),)):
            return x if side == 1 else negated(x)
    return None


def _by_conjugate(summands: list[Term]) -> Node | None:
    """sqrt(a² + c) + a is c/(sqrt(a² + c) - a), which keeps its digits where a is negative."""
    for root in summands:
        match root:
            case Term(_, ((Call("sqrt", (square,)) as size, 1),)):
                side = Term(root.coefficient)
                a = total(term / side for term in summands if term is not root)
                twins = (Term.of(a) ** 2, Term.of(negated(a)) ** 2)
                rest = [term for term in terms(square) if term not in twins]
                if len(rest) == len(terms(square)) - 1:
                    far, near = call("plus", size, a), call("plus", size, negated(a))
                    value = call("cases", Div(total(rest), near), Relation("<", a, ZERO), far)
                    return (side * Term.of(value)).node
    return None

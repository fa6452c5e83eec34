"""Where the label lives, and the integral or sum over it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symbolic_nll.models.conditions import conjunction, is_endless
from symbolic_nll.models.symbols import mentions
from symbolic_nll.models.terms import Term, sign, terms, total
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
    Bind,
    Call,
    Div,
    Neg,
    Node,
    Relation,
    Symbol,
    add,
    call,
    number,
    substitute,
)

SUPPORTS = {
    "real": r"y \in \mathbb{R}",
    "positive": "y > 0",
    "unit": "0 < y < 1",
    "circle": r"-\pi < y \le \pi",
    "binary": r"y \in \{0, 1\}",
    "signs": r"y \in \{-1, 1\}",
    "counts": r"y \in \mathbb{N}",
    "positive-counts": r"y \in \mathbb{N}^+",
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True, slots=True)
class Support:
    """`conditions` are as stated. `others` are those that the ends or `values` do not express."""

    name: str
    label: Symbol
    conditions: tuple[Node, ...]
    discrete: bool
    low: Node
    high: Node
    values: tuple[Node, ...]
    others: tuple[Node, ...]

    @staticmethod
    def of(
        name: str, label: Symbol, conditions: Sequence[Node], known: Sequence[Node]
    ) -> "Support":
        discrete, bounds, others = False, [], []
        values: tuple[Node, ...] = ()
        for condition in conditions:
            match condition:
                case Relation("in", left, Call("set", members)) if left == label:
                    discrete, values = True, members
                case Relation("in", left, Call("integers", (low, high))) if left == label:
                    discrete = True
                    bounds += [(">=", low), ("<=", high)]
                case Relation("in", _, Call("reals")):
                    pass
                case Relation() if found := list(solved(condition, label, known)):
                    bounds += found
                case _:
                    others.append(condition)
        low, high = (_end(bounds, side, discrete) for side in "><")
        return Support(name, label, (*conditions,), discrete, low, high, values, (*others,))

    @property
    def is_unbounded(self) -> bool:
        return not self.values and not self.others and any(map(is_endless, (self.low, self.high)))

    def total(self, body: Node) -> Node:
        """The integral or sum of `body` over the support."""
        if self.others:
            body = call("cases", body, conjunction(self.others), ZERO)
        if self.discrete and not self.values and is_endless(self.low):
            # A series starts somewhere, so it is counted downwards from its top, or from -1.
            mirrored = substitute(body, {self.label: Neg(self.label)})
            if not is_endless(self.high):
                return Bind("sum", self.label, (Neg(self.high), INFINITY), mirrored)
            halves = ((ONE, mirrored), (ZERO, body))
            return add(Bind("sum", self.label, (start, INFINITY), half) for start, half in halves)
        domain = (Call("set", self.values),) if self.values else (self.low, self.high)
        return Bind("sum" if self.discrete else "int", self.label, domain, body)


def solved(relation: Relation, label: Symbol, known: Sequence[Node]) -> Iterator[tuple[str, Node]]:
    """An inequality as bounds on the label, where that only takes moving terms and factors."""
    op, left, right = relation.op, relation.left, relation.right
    if op in _MIRRORED and mentions(right, label):
        op, left, right = _MIRRORED[op], right, left
    if op not in _MIRRORED or mentions(right, label):
        return
    if left == label:
        yield op, right
        return
    inner = [term for term in terms(left) if mentions(term.node, label)]
    moved = [-term for term in terms(left) if term not in inner]
    core = inner[0].part(lambda factor: mentions(factor, label))
    factor = inner[0] / core
    direction = sign(factor.node, known)
    if inner[1:] or not direction:
        return
    op = op if direction > 0 else _MIRRORED[op]
    right = total(term / factor for term in moved + terms(right))
    match core.node:
        case Call("abs", (size,)) if "<" in op:
            yield from solved(Relation(op, size, right), label, known)
            yield from solved(Relation(_MIRRORED[op], size, Neg(right)), label, known)
        case Div(top, size) if top == ONE and sign(size, known) == sign(right, known) == 1:
            inverse = (Term.of(right) ** -1).node
            yield from solved(Relation(_MIRRORED[op], size, inverse), label, known)
        case rest if rest != left:
            yield from solved(Relation(op, rest, right), label, known)


def _end(bounds: Sequence[tuple[str, Node]], side: str, discrete: bool) -> Node:
    endless = INFINITY if side == "<" else Neg(INFINITY)
    ends = [
        _stepped(end, side) if discrete and op == side else end
        for op, end in bounds
        if op[0] == side and end != endless
    ]
    ends = list(dict.fromkeys(ends))
    if len(ends) > 1:
        return Call("min" if side == "<" else "max", tuple(ends))
    return ends[0] if ends else endless


def _stepped(end: Node, side: str) -> Node:
    """The nearest integer strictly inside a bound."""
    bound = Term.of(end)
    if not bound.powers:
        whole = bound.coefficient // 1 + 1 if side == ">" else -(-bound.coefficient // 1) - 1
        return number(whole)
    return add([call("floor", end), ONE] if side == ">" else [call("ceil", end), Neg(ONE)])

"""Where the label lives, and the integral or sum over it."""

from collections.abc import Sequence
from dataclasses import dataclass

from symbolic_nll.models.algebra.conditions import conjunction, is_endless, solved
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    ZERO,
    Bind,
    Call,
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
        domain: tuple[Node, ...] = (self.low, self.high)
        for condition in self.conditions:
            match condition:
                case Relation("in", left, Call("set" | "reals", (_, *_)) as where) if (
                    left == self.label
                ):
                    domain = (where,)
        return Bind("sum" if self.discrete else "int", self.label, domain, body)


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

"""A point: a table of values for variables, members of families, and functions at their arguments.

Whoever makes the point proposes each value when it is first needed. The table sees to it that one
name has one value. Values and derivatives of a function at finitely many arguments are always those
of some smooth function.

Random variables live on a finite space. Either they share three outcomes, or each has a coin of its
own, so that all are independent.
"""

from collections.abc import Callable, Hashable, Iterator
from itertools import product
from math import prod
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from symbolic_nll.kernel.scalars import Imprecise, Real
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.sequent import INDEPENDENCE, Fact, Sequent
from symbolic_nll.terms.term import Call, Term, Variable, walk

Value = Any  # a Real, an fmpq_mat or an arb_mat
Key = tuple[Hashable, ...]
Leaf = tuple[Variable, Key, tuple[int, ...], tuple[int, ...]]  # slots, derivatives, cell

SHARED = (fmpq(1, 2), fmpq(1, 3), fmpq(1, 6))
COIN = (fmpq(1, 3), fmpq(2, 3))
MAX_COINS = 8
NARROW = 1e-20


class Outcome(dict[Hashable, int]):
    """How each coin fell. One that is not listed yet falls on its first side."""


class Ball:
    """An argument that is not rational. Arguments that cannot be told apart share a value."""

    def __init__(self, value: arb) -> None:
        self.value = value


class Point:
    def __init__(self, sequent: Sequent | None = None) -> None:
        self.table: dict[Leaf, Real] = {}
        self.slots: dict[Variable, dict[Key, tuple[Value, ...]]] = {}  # where each has a value
        self.formulas: dict[Variable, Term] = {}  # functions given whole, in `argument(i)`
        self.touched: dict[Leaf, None] = {}
        self._exact: set[int | fmpq] = set()
        self._balls: list[Ball] = []
        groups = sequent.stating("apart", *INDEPENDENCE) if sequent else []
        self.weights = COIN if groups else SHARED
        self.alike = _alike(groups)

    def propose(self, evaluate: Any, leaf: Leaf, slots: tuple[Value, ...]) -> Real:
        raise Imprecise

    def value(self, evaluate: Any, leaf: Leaf, slots: tuple[Value, ...] = ()) -> Real:
        if leaf not in self.table:
            self.table[leaf] = self.propose(evaluate, leaf, slots)
        self.touched[leaf] = None
        return self.table[leaf]

    def locate(self, variable: Variable, slots: tuple[Value, ...]) -> tuple[Variable, Key]:
        """Under which variable and key the table holds this member."""
        if not variable.sort.random:
            key = (*map(self._key, slots),)
            self.slots.setdefault(variable, {})[key] = slots
            return variable, key
        *written, outcome = slots
        key = (*map(self._key, written),)
        self.slots.setdefault(variable, {})[key] = (*written,)
        side = outcome.setdefault((variable, key) if self.weights is COIN else (), 0)
        if variable in self.alike:
            return self.alike[variable], (side,)
        return variable, (*key, side)

    def _key(self, value: Value) -> Hashable:
        if isinstance(value, fmpq_mat | arb_mat):
            return value.nrows(), *map(self._key, value.entries())
        if isinstance(value, fmpq) and not self._balls:
            self._exact.add(key := int(value) if value.q == 1 else value)
            return key
        if not arb(value).rad() < NARROW:
            raise Imprecise
        near: list[Hashable] = [b for b in self._balls if b.value.overlaps(arb(value))]
        if isinstance(value, arb):
            near += [each for each in self._exact if value.overlaps(arb(each))]
        elif not near:
            self._exact.add(key := int(value) if value.q == 1 else value)
            return key
        if not near:
            self._balls.append(ball := Ball(value))
            return ball
        if len(near) > 1:
            raise Imprecise
        return near[0]

    def outcomes(self, compute: Callable[[Outcome], Value]) -> Iterator[tuple[fmpq, Value]]:
        """The probability of each outcome that `compute` can tell apart, and its result there."""
        compute(coins := Outcome())
        if len(coins) > MAX_COINS:
            raise Imprecise
        for sides in product(range(len(self.weights)), repeat=len(coins)):
            result = compute(outcome := Outcome(zip(coins, sides, strict=True)))
            if len(outcome) > len(coins):
                raise Imprecise
            yield prod((self.weights[side] for side in sides), start=fmpq(1)), result


def argument(position: int) -> Variable:
    return own(f"t_{position + 1}", mark="argument")


def _alike(facts: list[Fact]) -> dict[Variable, Variable]:
    """Variables that are identically distributed take their values from one of them."""
    leaders: dict[Variable, Variable] = {}
    for fact in facts:
        if isinstance(fact.body, Call) and fact.body.name.endswith("iid"):
            group = [v for t in walk(fact.body) for v in t.free if v.sort.random]
            group += [v for v in leaders if any(leaders[v] is leaders.get(w) for w in group)]
            leaders |= dict.fromkeys(group, min(group, key=repr))
    return leaders

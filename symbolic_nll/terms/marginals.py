"""The marginal densities of one distribution. Each is positive, and sums to the smaller ones."""

from collections.abc import Mapping
from typing import NamedTuple

from symbolic_nll.syntax import tree
from symbolic_nll.terms.showing import SLOT
from symbolic_nll.terms.term import ONE, ZERO, Member, Sort, Space, Term, Variable


class Marginal(NamedTuple):
    """`orders` lists what it is differentiated by: a parameter's place, or a coordinate."""

    law: str
    parameters: tuple[Term, ...]
    values: Mapping[Space, Term]
    orders: tuple[int | Space, ...] = ()

    def term(self) -> Term:
        if not self.values:
            return ZERO if self.orders else ONE
        spaces, count = sorted(self.values, key=repr), len(self.parameters)
        head = tree.Symbol(self.law, (SLOT,) * count)
        spelling = tree.Apply(head, (SLOT,) * len(spaces), "," * len(spaces[1:]))
        sort = Sort(slots=count + len(spaces), function=True, coordinates=(*spaces,))
        orders = (count + spaces.index(by) if isinstance(by, Space) else by for by in self.orders)
        slots = (*self.parameters, *(self.values[space] for space in spaces))
        return Member(Variable(spelling, sort), slots, (*sorted(orders),))

    def on(self, spaces: set[Space]) -> "Marginal":
        return self._replace(values={s: value for s, value in self.values.items() if s in spaces})


def marginal_of(term: Term) -> Marginal | None:
    if not (isinstance(term, Member) and (spaces := term.variable.sort.coordinates)):
        return None
    spelling = term.variable.spelling
    assert isinstance(spelling, tree.Apply)
    count = len(term.slots) - len(spaces)
    values = dict(zip(spaces, term.slots[count:], strict=True))
    orders = tuple(i if i < count else spaces[i - count] for i in term.orders)
    return Marginal(spelling.function.name, term.slots[:count], values, orders)

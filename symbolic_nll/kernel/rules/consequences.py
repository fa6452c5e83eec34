"""Comparisons that follow from a goal of another kind, so that a point can refute it."""

from collections.abc import Iterable
from typing import NamedTuple

from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.term import Term, Variable


class Consequence(NamedTuple):
    """One that is not necessary follows only from how the goal is proved, and checks that proof."""

    kind: str
    sequent: Sequent
    shown: tuple[Term, ...]  # what a reader of a counterexample needs the values of
    is_necessary: bool = True


def doubled(sequent: Sequent, variables: Iterable[Term]) -> tuple[Sequent, dict[Variable, Term]]:
    """With a twin for each variable, of which the same is assumed."""
    taken = sequent.goal.free.union(*(fact.free for fact in sequent.facts))
    twins: dict[Variable, Term] = {v: v.twin(taken) for v in variables if isinstance(v, Variable)}
    again = (fact.replaced(twins) for fact in sequent.facts if not fact.free.isdisjoint(twins))
    return sequent.asking(sequent.goal, again), twins

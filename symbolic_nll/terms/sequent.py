"""A sequent: under these hypotheses, this goal.

It is true if, for all values of its free variables that meet the hypotheses, the right side of the
goal is defined wherever the left is, and the relation holds there.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from symbolic_nll.terms.term import Bind, Call, Member, Term, Variable, substitute, walk


class Fact(NamedTuple):
    """For all values of `variables` that meet `guard`, `body`.

    Beside a condition, the body may be one of these:

    symmetric(A), invertible(A), positive definite(A), positive semidefinite(A),
    orthogonal(A), idempotent(A), diagonal(A), full column rank(A)
    convex(f(t)), concave(f(t))
    law(X, total, given...)       X has the density that `total` sums or integrates
    apart(A, B, C)                A and B are independent given C: tuples of random variables,
                                  or of the spaces of every distribution
    independent(X, Y, ...)        also uncorrelated(...), and iid(...)
    mutual(X), mutual iid(X)      the instances of this fact are independent of one another
    """

    body: Term
    variables: tuple[Variable, ...] = ()
    guard: tuple[Term, ...] = ()

    @property
    def free(self) -> frozenset[Variable]:
        return self.body.free.union(*(each.free for each in self.guard)).difference(self.variables)

    def replaced(self, values: Mapping[Variable, Term]) -> "Fact":
        """With values for free variables, or for quantified ones, which gives an instance."""
        return Fact(
            substitute(self.body, values),
            tuple(variable for variable in self.variables if variable not in values),
            tuple(substitute(each, values) for each in self.guard),
        )

    def members(self) -> list[Member]:
        """Those with a quantified variable in a slot."""
        found = (term for term in walk(self.body) if isinstance(term, Member))
        return [member for member in found if not member.free.isdisjoint(self.variables)]

    def bound(self) -> set[Variable]:
        """The variables of its own sums and integrals."""
        return {term.variable for term in walk(self.body) if isinstance(term, Bind)}


MATRIX_PROPERTIES = {  # each with what it implies
    "positive definite": {"positive semidefinite", "symmetric", "invertible"},
    "positive semidefinite": {"symmetric"},
    "orthogonal": set[str](),  # its columns are orthonormal
    "symmetric": set[str](),
    "invertible": set[str](),
    "idempotent": set[str](),
    "diagonal": {"symmetric"},
    "full column rank": set[str](),
}
INDEPENDENCE = ("independent", "uncorrelated", "iid", "mutual", "mutual iid")
OPTIMA = ("argmin", "argmax", "minimum", "maximum")


@dataclass(frozen=True)
class Sequent:
    """The goal is a comparison, or one of these:

    propto(A, B, variables...)    A/B is not zero, and is free of the variables
    an equation with an optimum, argmin(objective, limits, variables...), on the left; the other
    side is a second one or a value. The limits and the hypotheses about the variables say which
    candidates there are, and a limit `candidate(...)` stands for an arbitrary set of them.

    An `opaque` hypothesis is one that could not be put into terms, given in words. No proof uses
    it, and no witness can be shown to meet it.
    """

    goal: Term
    facts: tuple[Fact, ...] = ()
    opaque: tuple[str, ...] = ()

    def asking(self, goal: Term, more: Iterable[Fact] = ()) -> "Sequent":
        return Sequent(goal, (*self.facts, *more), self.opaque)

    @cached_property
    def ground(self) -> list[Term]:
        """The hypotheses with no quantifier and no guard."""
        return [fact.body for fact in self.facts if not (fact.variables or fact.guard)]

    @cached_property
    def general(self) -> dict[Variable, list[tuple[Member, Fact]]]:
        """The quantified hypotheses, under each family or function that they speak of."""
        found: dict[Variable, list[tuple[Member, Fact]]] = {}
        for fact in self.facts:
            for member in fact.members() if fact.variables else ():
                found.setdefault(member.variable, []).append((member, fact))
        return found

    def stating(self, *names: str) -> list[Fact]:
        return [f for f in self.facts if isinstance(f.body, Call) and f.body.name in names]


def is_optimum(term: Term) -> bool:
    return isinstance(term, Call) and term.name in OPTIMA

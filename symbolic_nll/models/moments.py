"""Mean and variance, with the conditions under which they exist."""

from collections.abc import Iterator
from contextlib import suppress

from symbolic_nll.errors import Error
from symbolic_nll.kernel.queries import closed_form
from symbolic_nll.models.conditions import follows
from symbolic_nll.models.family import Family
from symbolic_nll.models.integrals import (
    Evaluation,
    Guess,
    confirmed,
    from_integrator,
    from_table,
    signed,
)
from symbolic_nll.models.symbols import unused
from symbolic_nll.syntax.bridge import from_sympy, to_sympy
from symbolic_nll.syntax.tree import TWO, ZERO, Mul, Node, Pow, call, substitute, subtract


def mean(family: Family) -> Evaluation | None:
    if not family.scalar or family.support.name == "circle":
        return None
    return confirmed(_expected(family, family.label), _guesses(family, 1), family.conditions)


def variance(family: Family, centre: Evaluation) -> Evaluation | None:
    square = Pow(centre.value, TWO)
    guesses = (
        (subtract(value, square), _stronger(conditions, centre.conditions, family))
        for value, conditions in _guesses(family, 2)
    )
    spread = Pow(subtract(family.label, centre.value), TWO)
    return confirmed(_expected(family, spread), guesses, family.conditions)


def _stronger(own: tuple[Node, ...], others: tuple[Node, ...], family: Family) -> tuple[Node, ...]:
    return (*own, *(other for other in others if not follows(other, (*family.conditions, *own))))


def _expected(family: Family, value: Node) -> Node:
    return family.support.total(Mul((value, family.formula)))


def _guesses(family: Family, order: int) -> Iterator[Guess]:
    """At the mean of y or of y², the cheapest first."""
    integral = _expected(family, family.label if order == 1 else Pow(family.label, TWO))
    yield from from_table(integral, family.conditions)
    yield from _from_generating_function(family, order)
    yield from from_integrator(integral, family.conditions)


def _from_generating_function(family: Family, order: int) -> Iterator[Guess]:
    """The mean of exp(t y) is often in the table when those of y and y² are not."""
    t = unused(family.names, "t")
    form = closed_form(_expected(family, call("exp", Mul((t, family.label)))), family.conditions)
    if form and all(follows(substitute(c, {t: ZERO}), family.conditions) for c in form.conditions):
        with suppress(Error):
            variable = to_sympy(t)
            derivative = signed(form.value, family.conditions).diff(variable, order)
            yield from_sympy(derivative.subs(variable, 0)), ()

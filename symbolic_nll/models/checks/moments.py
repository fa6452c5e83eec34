"""Mean and variance, with the conditions under which they exist."""

from collections.abc import Iterator
from dataclasses import replace

from symbolic_nll.models.algebra.conditions import is_endless
from symbolic_nll.models.algebra.symbols import mentions
from symbolic_nll.models.algebra.terms import Term, terms, total
from symbolic_nll.models.algebra.tidying import tidied
from symbolic_nll.models.checks.integrals import Evaluation, Guess, confirmed, from_table, guesses
from symbolic_nll.models.checks.scan import divergence
from symbolic_nll.models.family import Family
from symbolic_nll.proof.queries import holds
from symbolic_nll.syntax.tree import TWO, ZERO, Mul, Neg, Node, Pow, Relation, substitute, subtract


def mean(family: Family) -> Evaluation | None:
    if not family.scalar or family.support.name == "circle":
        return None
    origin = _origin(family)

    def offers() -> Iterator[Guess]:
        for value, conditions in _about_the_origin(family, family.label):
            yield total(terms(origin) + terms(value)), conditions

    return _moment(family, family.label, offers())


def variance(family: Family, centre: Evaluation) -> Evaluation | None:
    offset = Pow(subtract(centre.value, _origin(family)), TWO)

    def offers() -> Iterator[Guess]:
        for value, own in _about_the_origin(family, Pow(family.label, TWO)):
            conditions = (*centre.needs, *own)
            yield tidied(subtract(value, offset), (*family.conditions, *conditions)), conditions

    return _moment(family, Pow(subtract(family.label, centre.value), TWO), offers())


def _origin(family: Family) -> Node:
    """The prediction if it only shifts the density, which makes every integral simpler."""
    moves = all(
        mentions(end, family.prediction) or is_endless(end)
        for end in (family.support.low, family.support.high)
    )
    return (
        family.prediction if family.is_additive and moves and not family.support.discrete else ZERO
    )


def _about_the_origin(family: Family, power: Node) -> Iterator[Guess]:
    if _origin(family) != ZERO:
        centred = replace(family, formula=family.at_residual(family.formula, family.label))
        family = centred.with_values({family.prediction: ZERO})
    # The normaliser stays as it was written, where the table would multiply it out.
    density = Term.of(family.formula)
    shape = density.part(lambda factor: mentions(factor, family.label))
    weighted = replace(family, formula=Mul((power, shape.node)))
    integral = family.support.total(weighted.formula)
    # The table knows the conditions for the tails to fall off; failing it, symmetry is enough.
    off_table = not any(from_table(integral, family.conditions))
    if off_table and _is_odd(weighted) and not divergence(weighted):
        yield ZERO, ()
    for value, needs in guesses(integral, family.conditions):
        yield tidied(Mul(((density / shape).node, value)), (*family.conditions, *needs)), needs


def _is_odd(family: Family) -> bool:
    y, support = family.label, family.support
    endless = support.is_unbounded and is_endless(support.low) and is_endless(support.high)
    mirrored = substitute(family.formula, {y: Neg(y)})
    return endless and holds(Relation("=", mirrored, Neg(family.formula)), family.known)


def _moment(family: Family, value: Node, offers: Iterator[Guess]) -> Evaluation | None:
    density = family.formula
    weighted = Mul((value, *(density.factors if isinstance(density, Mul) else (density,))))
    found = confirmed(family.support.total(weighted), offers, family.conditions)
    if not found or found.verdict:
        return found
    # Quadrature does not see two infinite tails that cancel, nor a condition that is missing.
    given = replace(family, formula=weighted, conditions=family.conditions + found.needs)
    return None if divergence(given) else found

"""The missing normaliser."""

from dataclasses import replace

from symbolic_nll.errors import AssumptionError, NotADensityError
from symbolic_nll.models.algebra.conditions import asked_for, is_endless, unmet
from symbolic_nll.models.algebra.symbols import unused
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.models.checks.integrals import confirmed, guesses
from symbolic_nll.models.checks.scan import divergence
from symbolic_nll.models.checks.validity import checked_sign
from symbolic_nll.models.family import Family
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Node


def normalised(family: Family) -> Family:
    checked_sign(family)
    return divided(family, mass_of(family))


def divided(family: Family, mass: Node) -> Family:
    return replace(family, formula=(Term.of(mass) ** -1 * Term.of(family.formula)).node)


def mass_of(family: Family) -> Node:
    """In closed form where one is found, and otherwise as an integral or a series."""
    support, known = family.support, family.conditions
    t = unused(family.names, "t", "u")
    if family.is_additive and is_endless(support.low) and is_endless(support.high):
        mass = replace(support, label=t).total(family.at_residual(family.formula, t))
    else:
        moved = family.with_values({family.label: t})
        mass = moved.support.total(moved.formula)
    if found := confirmed(mass, guesses(mass, known), known):
        if needs := unmet(found.conditions, known):
            raise AssumptionError(f"the mass is finite only if {asked_for(needs)}")
        return found.value
    if fault := divergence(family):
        raise NotADensityError(f"{plain(family.formula)} cannot be normalised: {fault}")
    return mass

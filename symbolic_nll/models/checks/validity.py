"""Is it a density? It must be non-negative, with total mass 1, wherever its conditions hold."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from symbolic_nll.errors import AssumptionError, NotADensityError
from symbolic_nll.models.algebra.conditions import asked_for, is_endless, unmet
from symbolic_nll.models.algebra.logarithm import without_walls
from symbolic_nll.models.algebra.symbols import free_symbols, is_use, mentions
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.models.checks.estimates import mass_is_steady, peaks, wrong_mass
from symbolic_nll.models.checks.scan import at_point, divergence, negative_point, written
from symbolic_nll.models.checks.vectors import in_one_dimension
from symbolic_nll.models.family import Family
from symbolic_nll.proof.judgement import decide
from symbolic_nll.proof.queries import closed_form, enclosure, holds
from symbolic_nll.proof.verdict import Counterexample, Status, Verdict, undecided
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import ONE, ZERO, Bind, Node, Relation, walk


class _Unsettled(Exception):
    """The mass is known only under a further condition. That does not show it to be wrong."""


def checked(family: Family) -> tuple[Verdict, Verdict]:
    """The verdicts on sign and mass. What is no density is refused, with the evidence."""
    try:
        return _verdicts(family)
    except (NotADensityError, _Unsettled) as refusal:
        if signs := _remedy(family, [(">", ZERO)]):
            raise AssumptionError(f"this is a density only if {asked_for(signs)}") from None
        if isinstance(refusal, _Unsettled):
            raise AssumptionError(str(refusal)) from None
        if bounds := _remedy(family, [(">", ZERO), ("<", ONE)]):
            raise NotADensityError(f"{refusal}; it is one if {asked_for(bounds)}") from None
        if family.support.conditions or family.is_additive:
            raise
        advice = (
            f"{plain(family.label)} ranges over all real numbers unless --support says otherwise"
        )
        raise NotADensityError(f"{refusal}; {advice}") from None


def _remedy(family: Family, bounds: Sequence[tuple[str, Node]]) -> list[Node]:
    """The fewest such bounds, on symbols that have no condition yet, that make it a density."""
    mu, binders = family.prediction, (n for n in walk(family.formula) if isinstance(n, Bind))
    sizes = free_symbols(*(end for n in binders if n.kind != "int" for end in n.domain))
    bounded = (*free_symbols(*family.conditions), *sizes)
    uses = [s for s in free_symbols(family.formula) if is_use(s, mu)] or [mu]
    free = [s for s in (*family.parameters, *uses) if s not in bounded]
    free = free[:-1] if family.is_additive and mu in free else free
    kept: list[Node] = [Relation(op, symbol, end) for symbol in free for op, end in bounds]
    if not kept or not _is_density(family, kept):
        return []
    for condition in reversed(kept.copy()):
        fewer = [other for other in kept if other != condition]
        kept = fewer if fewer and _is_density(family, fewer) else kept
    return kept


def _is_density(family: Family, extra: Sequence[Node]) -> bool:
    """As far as can be checked. Trial bounds may contradict the conditions, and then it is not."""
    with suppress(NotADensityError, AssumptionError, _Unsettled):
        sign, mass = _verdicts(replace(family, conditions=(*family.conditions, *extra)))
        return (sign if family.over_vectors else mass).status in (Status.PROVED, Status.TESTED)
    return False


def _verdicts(family: Family) -> tuple[Verdict, Verdict]:
    return checked_sign(family), _checked_mass(family)


def _refusal(family: Family, evidence: str) -> NotADensityError:
    return NotADensityError(f"{plain(family.formula)} is not a density: {evidence}")


def checked_sign(family: Family) -> Verdict:
    claim = Relation(">=", family.formula, ZERO)
    # A verdict speaks only of where the formula is defined, and that must be everywhere.
    if family.scalar and not holds(claim, family.known):
        density, walls = without_walls(family.formula)
        if point := negative_point(density, family, walls):
            negative = enclosure(at_point(density, point))() < 0
            fault = "is negative" if negative else "has no real value"
            raise _refusal(family, f"it {fault} at {written(point)}")
    verdict = decide(claim, family.known)
    if example := verdict.counterexample:
        raise _refusal(family, f"it is negative at {example.where}")
    return verdict


def _checked_mass(family: Family) -> Verdict:
    if family.over_vectors:
        whole = Bind("int", family.label, (), family.formula)
        return decide(Relation("=", whole, ONE), family.known) or _checked_on_a_line(family)
    mass = family.support.total(family.formula)
    verdict = decide(Relation("=", mass, ONE), family.conditions)
    if verdict.status is Status.PROVED:
        return verdict
    if fault := _exactly_wrong(family, mass, verdict):
        raise _refusal(family, fault)
    # `tested` passes over the points where quadrature finds no value.
    if fault := divergence(family):
        raise _refusal(family, f"its mass is infinite: {fault}")
    trusted = verdict.status is Status.TESTED and len(peaks(family.formula)) == 1
    if not trusted and (fault := wrong_mass(family)):
        raise _refusal(family, f"{fault}; {_on_normalising(family)}")
    form = closed_form(mass, family.conditions)
    if needs := unmet(form.conditions if form else (), family.conditions):
        raise _Unsettled(f"the mass of {plain(family.formula)} is known only if {asked_for(needs)}")
    return verdict


def _checked_on_a_line(family: Family) -> Verdict:
    """One dimension can show that a formula in vectors is no density, but not that it is one."""
    reason = "no rule finds this integral over vectors"
    if line := in_one_dimension(family):
        try:
            with suppress(_Unsettled):
                reason += f"; in one dimension a mass of 1 is {_checked_mass(line).status}"
        except NotADensityError as refusal:
            raise NotADensityError(f"in one dimension, {refusal}") from None
    return undecided(reason)


def _exactly_wrong(family: Family, mass: Node, verdict: Verdict) -> str:
    from symbolic_nll.models.checks.integrals import from_table

    for value, needs in from_table(mass, family.conditions):
        exact = decide(Relation("=", value, ONE), family.conditions)
        if (example := exact.counterexample) and not unmet(needs, family.conditions):
            evaluated = f", which is {_value(example)}" if Term.of(value).powers else ""
            return f"its mass is {plain(value)}{evaluated}; {_on_normalising(family, value)}"
    if example := verdict.counterexample:
        return f"its mass is {_value(example)}; {_on_normalising(family)}"
    return ""


def _on_normalising(family: Family, mass: Node | None = None) -> str:
    """A mass that holds the prediction changes the loss, so dividing by it is no mere repair."""
    support, mu = family.support, family.prediction
    shifts = family.is_additive and not support.discrete and not support.others
    slides = shifts and all(is_endless(e) or mentions(e, mu) for e in (support.low, support.high))
    if (not mentions(mass, mu)) if mass else (slides or mass_is_steady(family)):
        return "--normalise divides it by its mass"
    return (
        f"dividing by the mass would add its log to the loss, which fits another model if it holds "
        f"{plain(mu)}: right for truncated labels, wrong for censored ones"
    )


def _value(example: Counterexample) -> str:
    return example.left + f" at {example.where}" * bool(example.point)

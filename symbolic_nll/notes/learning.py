"""What a link leaves known, once it has its verdict."""

from dataclasses import replace

from symbolic_nll.elaboration.spelling import varied_by
from symbolic_nll.notes.names import is_name, is_zero, letters_in, unknowns
from symbolic_nll.notes.outcomes import Outcome
from symbolic_nll.notes.prose import with_condition
from symbolic_nll.notes.reading import cues
from symbolic_nll.notes.reading.script import is_condition
from symbolic_nll.notes.roles import Place, Role
from symbolic_nll.notes.scopes import DOUBTED, Known, Scope
from symbolic_nll.proof.verdict import Status
from symbolic_nll.syntax.tree import (
    Pow,
    Relation,
    Symbol,
    children,
    is_moment,
    is_plain,
    slot_names,
    subjects,
    walk,
)


def _is_a_value(claim: Relation) -> bool:
    """As in n = 2 and μ = μ_0."""
    is_kin = isinstance(claim.right, Symbol) and letters_in(claim.left) == letters_in(claim.right)
    return is_kin or not (unknowns(claim.right) or any(map(varied_by, walk(claim.right))))


def _is_partial(place: Place) -> bool:
    statement = place.statement
    is_confined = cues.AT_A_POINT.search(statement.sentence) or cues.IN_PART.match(
        statement.following
    )
    is_general = not children(place.claim.left) and "At " not in statement.sentence
    return bool(is_confined) and not (is_general or place.line.riders)


def after(place: Place, outcome: Outcome, chain: Known | None) -> tuple[Scope, Known | None]:
    """The scope after the link, and the latest value of the name that heads its chain."""
    scope, claim, role, line = place.scope, place.claim, place.role, place.line
    origin, inline = place.link.origin, line.statement.inline
    if role is Role.CONDITION:
        return with_condition(scope, line, claim, origin), None
    if place.opens and is_condition(claim) and not place.is_theorem:
        return scope.assuming(Known(claim, origin, DOUBTED, line.statement.block)), None
    guard = tuple(r for r in line.riders if any(s.name in slot_names(claim) for s in subjects(r)))
    known = Known(
        claim,
        origin,
        None,
        line.statement.block,
        guard,
        footing=outcome.footing,
        reading=place.reading,
        is_posed=outcome.verdict.status is Status.DEFINITION,
    )
    defines = outcome.verdict.status is Status.DEFINITION or outcome.is_taken
    is_a_value = defines and isinstance(claim.left, Symbol | Pow) and _is_a_value(claim)
    is_a_value = is_a_value and not _is_partial(place)
    if role is Role.VALUE or (is_a_value and inline):
        return scope.mentioning(known), None
    if is_a_value and not line.links[1:] and not scope.definition_of(claim.left):
        if outcome.is_taken:
            return scope.assuming(Known(claim, origin, DOUBTED, line.statement.block)), None
        return with_condition(scope, line, claim, origin), None
    is_an_update = isinstance(claim.left, Symbol) and defines and claim.left in walk(claim.right)
    if is_an_update:
        old = scope.definition_of(claim.left)
        return (scope.forgetting(claim.left) if old and not old.is_given else scope), None
    if cues.DENIES.search(line.statement.sentence) and outcome.footing is None:
        return scope, None
    if claim.op != "=" or role is Role.LIST or (place.is_theorem and not is_name(claim.left)):
        return scope, None
    if defines and role not in (Role.PREMISE, Role.POSED):
        known = replace(known, fact=place.as_definition if role is Role.DEFINITION else claim)
        if outcome.is_a_repeat:
            return scope, known
        if not place.is_circular:
            known = replace(known, section=scope.section, is_partial=_is_partial(place))
            return scope.defining(known), known
    elif place.opens and is_name(claim.left) and not (inline or place.is_circular):
        is_given = place.restated and place.restated.is_given
        is_row = outcome.is_from_a_row or (defines and not is_moment(claim.left))
        scope = (
            scope.posing(known)
            if is_row or (outcome.footing is None and is_plain(claim.left))
            else scope
        )
        return (scope, None) if is_given or (defines and is_row) else (scope.deriving(known), known)
    if chain and not defines and not (inline and outcome.footing is None):
        shown = chain.footing is not None and outcome.footing is not None
        footing = (
            (*dict.fromkeys((*(chain.footing or ()), *(outcome.footing or ()))),) if shown else None
        )
        chain = replace(
            chain, fact=Relation("=", chain.fact.left, claim.right), origin=origin, footing=footing
        )
        return (
            (scope, chain)
            if chain.fact.left in walk(claim.right)
            else (scope.deriving(chain), chain)
        )
    is_solved = defines or outcome.is_from_a_row or (is_name(claim.left) and place.is_circular)
    is_identity = outcome.footing is not None and not is_solved
    if (place.opens or defines or is_zero(claim.left)) and not is_identity:
        scope = scope.posing(
            replace(
                known, footing=None if defines else known.footing, sentence="" if inline else None
            ),
            anew=defines and place.opens and not inline,
        )
    return scope, None

"""The verdict on one link."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from symbolic_nll.errors import AssumptionError
from symbolic_nll.notes import customs
from symbolic_nll.notes.names import is_index, unknowns
from symbolic_nll.notes.obligations import Obligation, Obligations
from symbolic_nll.notes.roles import Place, Role
from symbolic_nll.notes.scopes import MAX_DEFINITIONS
from symbolic_nll.notes.suspicions import weighed
from symbolic_nll.proof.attempts import Written
from symbolic_nll.proof.judgement import verdict_of
from symbolic_nll.proof.verdict import Status, Verdict, definition, undecided
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Apply,
    Call,
    Node,
    Relation,
    children,
    walk,
)
from symbolic_nll.terms.work import OUT_OF_WORK, rationed

WORK_FOR_A_STEP = 300_000
_INTRODUCING = (Role.NEW_NAME, Role.NEW_CASE, Role.POSED)


class Outcome(NamedTuple):
    verdict: Verdict
    footing: tuple[Node, ...] | None = None  # the conditions that it is shown under, if it is
    is_from_a_row: bool = False
    suspicion: str | None = None
    is_taken: bool = False  # what follows is read with it, as with a definition
    is_a_repeat: bool = False  # of a definition, word for word


def settled(place: Place, obligations: Obligations, name: Callable[[int], str]) -> Outcome:
    """`name` puts an offset in the document into words."""
    claim, role, restated = place.claim, place.role, place.restated
    if role in (Role.CONDITION, Role.VALUE, Role.PREMISE):
        return Outcome(definition("a premise"), ())
    if role is Role.LIST:
        return Outcome(definition(f"lists the members of {plain(claim.left)}"))
    if role is Role.DEFINITION:
        return Outcome(definition(f"defines {plain(place.as_definition.left)}"), ())
    if claim.op == "approx" or (place.statement.inline and claim.op != "="):
        return Outcome(undecided("an approximation is not checked"))
    first = place.scope.definition_of(claim.left) if place.opens else None
    if first and first.fact == claim:
        return Outcome(definition(f"repeats {name(first.origin)}"), first.footing, is_a_repeat=True)
    if restated and restated.fact == claim and restated.footing is None and not place.is_theorem:
        return Outcome(undecided(f"repeats {name(restated.origin)}, which is not proved"))
    with rationed(WORK_FOR_A_STEP):
        return _judged(place, obligations, name)


def _judged(place: Place, obligations: Obligations, name: Callable[[int], str]) -> Outcome:
    claim, role, restated = place.claim, place.role, place.restated
    is_new = role is Role.NEW_NAME and not (isinstance(claim.left, Apply) or place.is_circular)
    own, tried = itertools.tee(() if is_new else obligations.of(_as_asked(place)))
    drawn, from_rows = itertools.tee(obligations.from_rows())
    found = _proving(itertools.chain(obligations.continuing(), own, drawn))
    candidates = [] if found else [*tried]
    if found := found or _otherwise(place, candidates):
        if place.opens and place.statement.chain.join == "iff":
            return _both_ways(place, obligations, found, name)
        return _proved(place, found, name)
    if role in _INTRODUCING and not place.may_introduce:
        doubt = "it does not follow from what was read; if it is a premise or a new case, say so"
        return Outcome(undecided(doubt), (), is_taken=True)
    if role in _INTRODUCING:
        words = (
            "a premise"
            if role is Role.POSED or place.is_circular
            else f"defines {plain(claim.left)}"
        )
        return Outcome(definition(words), ())
    if not (candidates := [each for each in from_rows if each.row is place.above] or candidates):
        return Outcome(undecided(f"more than {MAX_DEFINITIONS} definitions lie beneath it"))
    fullest = candidates[-1] if place.above else max(candidates, key=lambda each: len(each.used))
    try:
        with rationed(WORK_FOR_A_STEP) as is_spent:
            finding = weighed(place, obligations, fullest)
            doubt = finding.doubt or OUT_OF_WORK * (is_spent() and not finding.hint)
        with rationed(WORK_FOR_A_STEP):
            verdict = verdict_of(fullest.question, doubt)
    except AssumptionError as error:
        return Outcome(undecided(str(error)))
    if verdict.status is Status.REFUTED:
        source = fullest.row or (restated if place.opens else None)
        reason = (
            f"this does not {'follow from' if fullest.row else 'agree with'} {name(source.origin)}"
            if source
            else ""
        )
        verdict = replace(verdict, reason=reason)
    return Outcome(
        replace(verdict, find_hint=lambda: finding.hint), None, bool(fullest.row), finding.suspicion
    )


def _as_asked(place: Place) -> Written:
    """`~ N(a, b) ~ N(c, d)` says that a = c and b = d."""
    match place.claim:
        case Relation("sim", Apply(head, old), Apply(other, new)) if (head, len(old)) == (
            other,
            len(new),
        ):
            return Call("and", tuple(Relation("=", *pair) for pair in zip(old, new, strict=True)))
    return place.reading if place.claim == place.reading.tree else place.claim


def _proving(candidates: Iterable[Obligation]) -> Obligation | None:
    """The first that is proved outright, or else with no custom, or else at all."""
    fallback, seen = None, []
    for each in candidates:
        seen.append(each)
        if not (fallback and each.row) and each.question.plain.theorems:
            if each.question.proof and each.question.proof.is_outright:
                return each
            fallback = fallback or each
    # Customs are costly, and help most where most is known.
    fullest = {each.row: each for each in seen}.values()
    with rationed(WORK_FOR_A_STEP):
        return fallback or next((e for e in (*seen[:2], *fullest) if e.question.proof), None)


def _otherwise(place: Place, tried: Sequence[Obligation]) -> Obligation | None:
    """With a size that goes without saying, a value named in passing, or another reading."""
    if (
        not tried
        or place.role is Role.NEW_NAME
        or not (meaning := tried[-1].question.plain.meaning)
    ):
        return None
    trees = (place.claim.left, place.claim.right)
    left, right = (
        unknowns(side, *(k.fact.right for k in place.scope.beneath(side))) for side in trees
    )
    present = {*walk(place.claim)}
    values: list[Node] = [
        known.fact
        for known in place.scope.values
        if (known.fact.left in left ^ right and known.fact.left != place.claim.left)
        or (is_index(known.fact.left) and {*children(known.fact)} <= present)
    ]
    for facts in (values, *customs.sizes(meaning.sequents[0])):
        if facts and (question := tried[-1].question.supposing(facts)).proof:
            return tried[-1]._replace(question=question)
    is_unclear = any(choice.topic.endswith("ends") for choice in place.reading.choices)
    for other in itertools.islice(place.reading.alternatives(), 4) if is_unclear else ():
        if (question := tried[-1].question.read_as(other)).proof:
            return tried[-1]._replace(question=question)
    return None


def _both_ways(
    place: Place, obligations: Obligations, found: Obligation, name: Callable[[int], str]
) -> Outcome:
    """After ⟺ the row above must follow from this one, too."""
    back = _proving(obligations.converses(place.above)) if place.above else None
    if not (back and back.question.proof):
        return Outcome(undecided("it follows, but the other direction of ⟺ is not proved"))
    question = found.question.supposing(back.question.proof.conditions)
    if not question.proof:
        return Outcome(undecided("the two directions of ⟺ need different conditions"))
    return _proved(place, found._replace(question=question), name)


def _proved(place: Place, found: Obligation, name: Callable[[int], str]) -> Outcome:
    verdict, proof = verdict_of(found.question), found.question.proof
    assert proof
    footings = [
        known.footing for known in found.used if not (known is found.row and known.is_posed)
    ]
    footing = (
        None
        if None in footings
        else (*dict.fromkeys((*proof.conditions, *(c for f in footings for c in f or ()))),)
    )
    source = found.row or (
        place.restated if place.is_theorem and place.restated in found.used else None
    )
    if source:
        words = f"{'follows from' if found.row else 'agrees with'} {name(source.origin)}"
        verdict = replace(verdict, reason=words + f"; {verdict.reason}" * (not verdict))
    return Outcome(verdict, footing, bool(found.row))

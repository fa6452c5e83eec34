"""Whether a counterexample shows a slip, or only that the document knows more than was read.

A witness refutes a step if the step is surely a claim, something marks it as a slip, and neither
unread words nor a custom could explain it. Where only the words could, it is a suspicion.
"""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from symbolic_nll.elaboration.goals import is_a_constant
from symbolic_nll.elaboration.spelling import operands, scripts_of
from symbolic_nll.kernel.evaluation import entries
from symbolic_nll.kernel.witness import Refutation
from symbolic_nll.notes import customs
from symbolic_nll.notes.names import is_index, unknowns, without_hats
from symbolic_nll.notes.obligations import Obligation, Obligations
from symbolic_nll.notes.prose import unread_words
from symbolic_nll.notes.roles import Place, is_definable
from symbolic_nll.proof.attempts import tree_of
from symbolic_nll.proof.counterexamples import described
from symbolic_nll.proof.questions import Question
from symbolic_nll.proof.slips import edits
from symbolic_nll.proof.verdict import Hint
from symbolic_nll.search.constraints import gap_of
from symbolic_nll.search.proposals import Plan
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Add,
    Apply,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    children,
    free_names,
    is_moment,
    walk,
)
from symbolic_nll.terms.showing import words
from symbolic_nll.terms.work import TooLarge

_FUNCTIONS = {*"fghkFGHK"}
MAX_EDITS = 120
MAX_SLOW_EDITS = 24  # with an integral, an expectation, or a row to follow from


class Finding(NamedTuple):
    doubt: str = ""  # why the witness, if there is one, does not count
    hint: Hint | None = None
    suspicion: str | None = None


def weighed(place: Place, obligations: Obligations, obligation: Obligation) -> Finding:
    """For a step that is not proved."""
    question = obligation.question
    if not place.is_asserted:
        return Finding(
            "not true for all values; if it is a premise, assume it"
            * bool(question.usual.refutation)
        )
    if question.refutation is None:
        is_open = (
            not any(inquiry.agreeing() for inquiry in question.usual.inquiries)
            and question.usual.meaning
        )
        hint = (
            _slip(
                place,
                question,
                signs=not question.usual.inquiries[0].unchecked,
                limit=MAX_SLOW_EDITS,
            )
            if is_open and not obligation.row
            else None
        )
        return Finding("", hint, f"not proved as written, but {hint}" if hint else None)
    head = place.line.links[0].claim or place.claim
    if any(isinstance(n, Bind) and n.kind == "int" and not n.domain for n in walk(head)):
        return Finding("may be meant only up to a constant of integration")
    if any(map(is_a_constant, walk(*(each.claim for each in place.line.links if each.claim)))):
        return Finding("may be meant only up to a constant")
    if _is_bridged(place, obligations):
        return Finding("", _slip(place, question))
    if excuse := _excuse(place, obligations, obligation):
        return Finding(excuse)
    before, after = _sides(obligation)
    hint = _slip(place, question, signs=before != after or place.link.intent == "objective")
    stands_alone = place.statement.is_exact or (
        before == after and _is_plain_algebra(place, obligation)
    )
    if not hint and not stands_alone:
        listed = ", ".join(sorted(before ^ after)[:4])
        about = f"something about {listed} that was not read" if listed else "more than was read"
        return Finding(f"false as it stands, so it rests on {about}; define or assume it")
    spoken_of = place.scope.described & free_names(place.claim)
    # A title such as "Stirling" may name an approximation, but not one that a small edit mends.
    titles = not (hint or place.statement.sentence.strip() or place.statement.is_exact)
    if words := unread_words(place.statement, spoken_of, titles=titles):
        evidence = (
            f"false as it stands ({described(question.refutation)}), unless {words} explain it"
        )
        return Finding(f"{evidence}; if they do, say so with `nll: assume`", hint, evidence)
    return Finding("", hint)


def _slip(
    place: Place, question: Question, *, signs: bool = False, limit: int = MAX_EDITS
) -> Hint | None:
    """One small edit that proves the link, and that leaves its functions' arguments alone."""
    if place.claim.op != "=" or place.claim != place.reading.tree:
        return None
    if any(isinstance(each.obstacle, TooLarge) for each in question.usual.inquiries):
        return None
    slow = place.above or any(each.sampler.is_analytic for each in question.usual.inquiries)
    applied = {node for node in walk(place.claim) if isinstance(node, Apply)}
    has_hats = tree_of(question.plain.claim) == place.claim
    for hint, tree in islice(edits(place.reading), min(limit, MAX_SLOW_EDITS) if slow else limit):
        if signs and hint.edit not in ("sign", "symbol"):
            continue
        # f(x - y) = f(y - x) is a property of f, and one name for another is what a fact does.
        same = {node for node in walk(tree) if isinstance(node, Apply)} == applied
        swapped = hint.edit == "symbol" and _tally(tree) != _tally(place.claim)
        if swapped or not same or not isinstance(tree, Relation) or tree.left == tree.right:
            continue
        if question.is_provable(tree if has_hats else without_hats(tree)):
            return hint
    return None


def _tally(tree: Node) -> Counter[str]:
    """How often each name stands in it. One index is as good as another."""
    names = (node for node in walk(tree) if isinstance(node, Symbol))
    return Counter("i" if is_index(name) else name.name for name in names)


def _is_bridged(place: Place, obligations: Obligations) -> bool:
    """Whether one of its members is all that stands between two that are proved equal."""
    links, claim = place.line.links, place.claim
    for step, odd in ((1, claim.right), (-1, claim.left)):
        other = (
            links[place.position + step].claim if 0 <= place.position + step < len(links) else None
        )
        if other and other.op == "=" and not is_definable(odd):
            around = (
                Relation("=", claim.left, other.right)
                if step > 0
                else Relation("=", other.left, claim.right)
            )
            tried = [*obligations.of(around)]
            known = unknowns(around, *(known.fact for each in tried for known in each.used))
            is_own = any(known.origin == links[0].origin for each in tried for known in each.used)
            if (
                unknowns(odd) <= known
                and not is_own
                and any(each.question.is_provable() for each in tried)
            ):
                return True
    return False


def _sides(obligation: Obligation) -> tuple[set[str], set[str]]:
    """The unknowns before and after the step. Counts come and go freely."""
    sequent = obligation.question.usual.inquiries[0].sequent
    row = [fact.body for fact in sequent.facts if gap_of(fact)] if obligation.row else []
    sides = (*sequent.goal.children, sequent.goal)[:2]  # a property has only its subject
    pair = (row, [sequent.goal]) if row else ([side] for side in sides)
    counts = Plan(sequent).counts
    before, after = (
        {words(v) for term in terms for v in term.free - counts if v.sort.kind != "outcome"}
        for terms in pair
    )
    return before, after


def _is_plain_algebra(place: Place, obligation: Obligation) -> bool:
    """A link within a chain, or a row being solved, with nothing that has laws of its own."""
    claim, nodes = place.claim, list(walk(place.claim))
    special = (
        isinstance(n, Apply)
        or is_moment(n)
        or (isinstance(n, Symbol) and re.match(r"\\(hat|bar|tilde|epsilon)|.*\^", n.name))
        or (isinstance(n, Call) and n.name in ("abs", "max", "min", "cases", "sign"))
        for n in nodes
    )
    data = {n.name for n in nodes if isinstance(n, Symbol) and any(map(is_index, scripts_of(n)))}
    before, after = (
        Counter(side.terms if isinstance(side, Add) else [side]) for side in children(claim)
    )
    rows = (row for row in place.scope.equations if row.block != place.statement.block)
    tied = any(
        len(unknowns(row.fact) - unknowns(claim)) < 2
        for row in (*rows, *place.scope.values)
        if unknowns(row.fact) & unknowns(claim)
    )
    within = (
        bool(obligation.row)
        or not place.opens
        or len(place.line.links) > 1
        or bool(place.restated and place.restated.is_given)
    )
    return within and not (
        any(special) or len(data) > 1 or after <= before or tied or not unknowns(claim.right)
    )


def _excuse(place: Place, obligations: Obligations, obligation: Obligation) -> str:
    """A custom under which the step holds."""
    question, claim = obligation.question, place.claim
    rows = place.scope.equations[-4:] if obligation.row or is_definable(claim.left) else ()
    converses = (each for row in rows for each in obligations.converses(row))
    if any(each.question.is_provable() for each in converses):
        return "gives a solution of an equation above, perhaps not the only one"
    if any(question.is_provable(other) for other in customs.other_bases(claim)):
        return "holds if log is not the natural logarithm; write its base"
    if question.refutation and _is_rounded(place, question.refutation):
        return "holds only up to rounding"
    if all(Symbol("C") in operands(side) for side in children(claim)):
        return "C may stand for a different constant on each side"
    if functions := [name for name in place.reading.products if name.name in _FUNCTIONS]:
        return f"false if {plain(functions[0])}(…) is a product, but it may be a function"
    for facts in customs.excuses(
        claim, question.usual.inquiries[0].sequent, obligations.setting.words
    ):
        if question.supposing(facts).is_provable():
            return f"holds if {' and '.join(map(plain, facts))}; if that is meant, assume it"
    return ""


def _is_rounded(place: Place, refutation: Refutation) -> bool:
    decimals = re.findall(r"(?:\.|\{,\})([0-9]+)", place.reading.text)
    claim, places = place.claim, [*map(len, decimals)]
    if refutation.kind != "sides" or not (places or not unknowns(claim)):
        return False
    left, right = (float(entries(value)[0]) for value in refutation.values)
    if not places:
        return abs(left - right) <= abs(right) / 50 * (left != round(left)) or round(left) == right
    return abs(left - right) <= 10.0 ** -min(places) + abs(right) / 20

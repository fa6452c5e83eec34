"""From theorems and refutations to a verdict. Nothing else calls a claim proved or refuted."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from symbolic_nll.elaboration.statements import split
from symbolic_nll.errors import AssumptionError
from symbolic_nll.kernel.rules.calls import NeedsCases
from symbolic_nll.kernel.rules.normalising import Inconsistent
from symbolic_nll.proof.attempts import Attempt, tree_of
from symbolic_nll.proof.counterexamples import described, sides
from symbolic_nll.proof.explanation import explanation
from symbolic_nll.proof.questions import Question
from symbolic_nll.proof.verdict import Status, Verdict, unread
from symbolic_nll.search.inquiry import BUG, Inquiry
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import ZERO, Node, Relation, parts, walk
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.sequent import INDEPENDENCE
from symbolic_nll.terms.work import Allowance, Undecidable

_REFUTED = {
    "order": "a point is optimal for one side only",
    "line": "a point is optimal for one side only",
    "better": "another point does better",
    "property": "the matrix is not of that kind",
    "optimum": "the only optimum is elsewhere",
    "ratio": "the ratio depends on its variable, as cross-multiplying at two values shows",
}


def _has_a_premise(question: Question) -> bool:
    """Whether it is an implication whose assumptions, by themselves, can hold."""
    nodes = walk(tree_of(question.plain.claim))
    is_one = any(isinstance(node, Relation) and node.op in ("implies", "iff") for node in nodes)
    return is_one and question.about(Relation("=", ZERO, ZERO)).plain.is_consistent()


def verdict_of(question: Question, unread_hypothesis: str = "") -> Verdict:
    """No witness meets a hypothesis that was not read, which is given as the reason in words.

    Raises AssumptionError if the assumptions contradict one another.
    """
    claim, conditions, example = question.plain.claim, list[Node](), None
    if not all(isinstance(link, Relation) for link in parts(split(tree_of(claim), ())[0], "and")):
        return unread("this claims nothing: it needs a relation such as = or <")
    attempt = question.proof.attempt if question.proof else question.usual
    if question.proof:
        conditions = question.proof.conditions
        status = Status.CONDITIONAL if conditions else Status.PROVED
        reason = attempt.theorems[0].method
        reason += f", provided that {' and '.join(map(plain, conditions))}" * bool(conditions)
    elif unread_hypothesis:
        status, reason = Status.UNDECIDED, unread_hypothesis
    elif refutation := question.refutation:
        status, example = Status.REFUTED, partial(described, refutation)
        is_equation = getattr(refutation.sequent.goal, "op", "=") == "="
        sides = "the two sides differ" if is_equation else "the inequality fails"
        reason = _REFUTED.get(refutation.kind, sides)
    elif question.plain.is_inconsistent and _has_a_premise(question):
        status, reason = Status.UNDECIDED, "the premise of this implication can never hold"
    elif question.plain.is_inconsistent or not question.plain.is_consistent():
        listed = ", ".join(plain(tree_of(each)) for each in question.plain.given)
        raise AssumptionError(f"the assumptions cannot all hold: {listed or plain(tree_of(claim))}")
    elif attempt.refutation:
        status, reason = Status.UNDECIDED, question.escape
    else:
        status, reason = _short_of_either(attempt, question.plain)
    remarks = [*(attempt.meaning.remarks if attempt.meaning else ())]
    if isinstance(claim, Reading) and not all(choice.settled for choice in claim.choices):
        remarks.append(f"read as {plain(claim.tree)}")
    return Verdict(
        status,
        "; ".join([reason, *remarks]),
        (*map(latex, conditions),),
        tree_of(claim),
        example,
        explain=partial(explanation, attempt),
    )


def _short_of_either(attempt: Attempt, plain_attempt: Attempt) -> tuple[Status, str]:
    with suppress(Undecidable, Inconsistent), Allowance():
        failures = [
            _how_it_fared(each)
            for each in attempt.inquiries
            if not (attempt.obstacle or each.theorem)
        ]
        if failures:
            status, reason = min(failures, key=lambda failure: failure[0] is Status.TESTED)
            if attempt.supposed and status is Status.TESTED:
                reason += f", if {' and '.join(map(plain, attempt.supposed))}"
                is_needed = plain_attempt.refutation or not plain_attempt.meaning
                return Status.UNDECIDED if is_needed else status, reason
            return status, reason
    return Status.UNDECIDED, attempt.obstacle or "no rule proves it"


def _how_it_fared(inquiry: Inquiry) -> tuple[Status, str]:
    if inquiry.is_faulty:
        return Status.UNDECIDED, BUG
    if inquiry.unchecked:
        return Status.UNDECIDED, f"it fails as read, but {inquiry.unchecked}"
    agreeing = inquiry.agreeing() if inquiry.test.kind in ("sides", "ratio", "optimum") else 0
    obstacle = str(inquiry.obstacle or "no rule proves it")
    for trial in (*inquiry.trials, *inquiry.estimates):
        if trial.holds is False and inquiry.test.kind == "sides":
            left, right = sides(trial.left, trial.right)
            return (
                Status.UNDECIDED,
                f"{obstacle}; an estimate, which is not rigorous, gives {left} against {right}",
            )
    # Points are drawn with more independence than is assumed, and under one measure.
    is_special = inquiry.sequent.stating(*INDEPENDENCE) or any(
        isinstance(term, typed.Bind) and term.kind == "E" and term.domain
        for term in inquiry.sampler.plan.terms
    )
    is_open = not (is_special or isinstance(inquiry.obstacle, NeedsCases))
    if is_open and agreeing > 2 * bool(inquiry.obstacle):
        return Status.TESTED, f"it holds at all {agreeing} points tried, but {obstacle}"
    if inquiry.obstacle or inquiry.sampler.is_analytic:
        return Status.UNDECIDED, obstacle
    if not inquiry.sampler.is_feasible:
        return Status.UNDECIDED, "no point was found that meets all of the assumptions"
    return Status.UNDECIDED, "no point was found where both sides are defined"


def by_lemmas(alone: Verdict, names: Sequence[str], cited: Sequence[str]) -> Verdict:
    """For a claim that has been shown to follow from these lemmas. `alone` did not use them."""
    reason = f"it follows from {' and '.join(names)}"
    if not cited:
        return alone if alone else Verdict(Status.PROVED, reason, written=alone.written)
    reason = f"it rests on {' and '.join(cited)}, cited without proof"
    return Verdict(Status.CONDITIONAL, reason, written=alone.written, cited=(*cited,))


def decide(claim: Node, assumptions: Sequence[Node] = ()) -> Verdict:
    return verdict_of(Question(claim, assumptions))

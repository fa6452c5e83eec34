"""A claim and its assumptions in, a verdict out."""

from collections.abc import Sequence
from dataclasses import replace

from symbolic_nll.errors import AssumptionError
from symbolic_nll.kernel import optima, proportion
from symbolic_nll.kernel.comparison import REPORT, Comparison, undecided
from symbolic_nll.kernel.problem.posing import pose
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.prove import Inconsistent, normaliser
from symbolic_nll.kernel.verdict import Status, Undecidable, Verdict
from symbolic_nll.kernel.work import allowance
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    Bind,
    Derivative,
    Node,
    Relation,
    Symbol,
    free_names,
    parts,
    walk,
)

# A fault of ours must cost one step, and not the rest of a document.
_FAULTS = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
_CONSTANT = (r"\mathrm{const}", r"\mathrm{constant}")
_WEAKEST_FIRST = (
    Status.REFUTED,
    Status.UNDECIDED,
    Status.TESTED,
    Status.CONDITIONAL,
    Status.PROVED,
)


def decide(claim: Node, assumptions: Sequence[Node] = (), *, lenient: bool = False) -> Verdict:
    """`lenient` allows for assumptions that a document makes in words."""
    links = parts(claim, "and")
    if not all(isinstance(link, Relation) for link in links):
        return Verdict(Status.UNREAD, "this claims nothing: it needs a relation such as = or <")
    try:
        with allowance():
            problem = _posed(claim, assumptions, lenient)
            verdicts = [_link(problem, link) for link in parts(problem.claim, "and")]
    except Inconsistent:
        listed = ", ".join(map(plain, assumptions))
        raise AssumptionError(f"the assumptions cannot all hold: {listed}") from None
    except Undecidable as error:
        return undecided(str(error))
    except _FAULTS as error:
        return undecided(f"the kernel failed with {error!r}; {REPORT}")
    verdict = min(verdicts, key=lambda each: _WEAKEST_FIRST.index(each.status))
    conditions = dict.fromkeys(condition for each in verdicts for condition in each.conditions)
    reason = "; ".join([verdict.reason, *dict.fromkeys(problem.remarks)])
    return replace(verdict, reason=reason, conditions=(*conditions,) if verdict.conditions else ())


def provable(claim: Node, assumptions: Sequence[Node]) -> bool:
    """A quick look at whether a lenient `decide` would prove it, to choose among candidates."""
    try:
        with allowance():
            problem = _posed(claim, assumptions, True)
            link = problem.claim
            if not isinstance(link, Relation):
                return False
            if link.op in COMPARISONS and not any(map(optima.is_optimum, (link.left, link.right))):
                return Comparison(problem, link).seems_provable()
            return _link(problem, link).status in (Status.PROVED, Status.CONDITIONAL)
    except (Inconsistent, Undecidable, AssumptionError, *_FAULTS):
        return False


def _posed(claim: Node, assumptions: Sequence[Node], lenient: bool) -> Problem:
    nodes = list(walk(claim))
    if any(isinstance(node, Symbol) and node.name.lower() in _CONSTANT for node in nodes):
        raise Undecidable("`const` does not say what it is constant in; compare two argmin instead")
    unlimited = [n for n in nodes if isinstance(n, Bind) and n.kind == "int" and not n.domain]
    remarks = []
    if any(free_names(integral.variable) & free_names(claim) for integral in unlimited):
        claim = _differentiated(claim, unlimited[0])
        remarks = ["an antiderivative is checked by differentiating it"]
    problem = pose(claim, assumptions, lenient=lenient)
    problem.remarks += remarks
    if unlimited and not remarks:
        problem.doubts.append("the range of an integral is not written")
    return problem


def _differentiated(claim: Node, integral: Bind) -> Node:
    match claim:
        case Relation("=", left, right) if integral in (left, right):
            other = right if left == integral else left
            if not any(isinstance(node, Bind) and node.kind == "int" for node in walk(other)):
                return Relation("=", integral.body, Derivative(other, integral.variable))
    raise Undecidable("an integral without limits can only be checked against its antiderivative")


def _link(problem: Problem, link: Node) -> Verdict:
    if not isinstance(link, Relation) or link.op not in (*COMPARISONS, "propto"):
        return undecided("only =, inequalities and ∝ can be checked")
    if link.op == "propto":
        verdict = proportion.decide(problem, link)
    elif optima.is_optimum(link.left) or optima.is_optimum(link.right):
        verdict = optima.decide(problem, link)
    else:
        verdict = Comparison(problem, link).verdict()
    if verdict.status is Status.UNDECIDED:
        normaliser(problem, problem.general_facts())
    return verdict

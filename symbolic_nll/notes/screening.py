"""A cheap look at whether the kernel would prove a claim. It is never a verdict."""

from collections.abc import Sequence

from symbolic_nll.errors import AssumptionError
from symbolic_nll.kernel import optima
from symbolic_nll.kernel.comparison import Comparison
from symbolic_nll.kernel.decide import _posed, decide
from symbolic_nll.kernel.numeric.sampling import Outcome
from symbolic_nll.kernel.prove import Inconsistent
from symbolic_nll.kernel.verdict import Status, Undecidable
from symbolic_nll.kernel.work import allowance
from symbolic_nll.syntax.tree import Node, Relation


def provable(claim: Relation, assumptions: Sequence[Node]) -> bool:
    try:
        with allowance():
            problem = _posed(claim, assumptions, True)
            link = problem.claim
            if link.op == "propto" or optima.is_optimum(link.left) or optima.is_optimum(link.right):
                return decide(claim, assumptions, lenient=True).status in (
                    Status.PROVED,
                    Status.CONDITIONAL,
                )
            comparison = Comparison(problem, link)
            if not comparison.analytic:
                comparison._search(range(1, 3))
            return not comparison._having(Outcome.DIFFERS) and comparison._proof() is not None
    except (Inconsistent, Undecidable, ValueError, AssumptionError):
        return False

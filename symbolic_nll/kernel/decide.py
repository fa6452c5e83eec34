"""A claim and its assumptions in, a verdict out."""

from collections.abc import Sequence

from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.syntax.tree import Node


def decide(claim: Node, assumptions: Sequence[Node] = (), *, lenient: bool = False) -> Verdict:
    return Verdict(Status.UNDECIDED, "no rule applies")

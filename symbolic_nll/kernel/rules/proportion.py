"""`A ∝ B`: the ratio is not zero, and does not depend on the variables."""

from dataclasses import replace

from symbolic_nll.kernel.algebra.masks import NONZERO
from symbolic_nll.kernel.algebra.normal import Mode
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.rules.comparisons import Proof, Prover
from symbolic_nll.kernel.rules.consequences import Consequence, doubled
from symbolic_nll.kernel.rules.normalising import normaliser
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.showing import words
from symbolic_nll.terms.term import Div, Mul, Number, Relation, substitute
from symbolic_nll.terms.work import Undefined


def consequence(sequent: Sequent) -> Consequence:
    """A(v) B(w) = A(w) B(v), for any two values v and w."""
    left, right, *variables = sequent.goal.children
    both, twins = doubled(sequent, variables)
    sides = Mul((left, substitute(right, twins))), Mul((substitute(left, twins), right))
    return Consequence("ratio", both.asking(Relation("=", *sides)), sides)


def prove(sequent: Sequent) -> Proof | None:
    left, right, *variables = sequent.goal.children
    crossed = consequence(sequent).sequent
    assert isinstance(crossed.goal, Relation)
    if (proof := Prover(crossed).prove(crossed.goal)) is None:
        return None
    nf = normaliser(sequent)
    try:
        with nf.under(Mode.ASSUME):
            above, below = nf.value(left), nf.value(right)
        ratio = nf.divide(above, below)
        nonzero = nf.facts.has(ratio, NONZERO)
    except (Contradiction, Undefined):
        return None
    if not ratio:
        return None
    factor = Div(left, right) if ratio.free & {*variables} else written(ratio)
    needed = () if nonzero else (Relation("!=", factor, Number(0)),)
    method = f"the ratio is free of {', '.join(map(words, variables))}"
    return replace(proof, method=method, conditions=(*proof.conditions, *needed))

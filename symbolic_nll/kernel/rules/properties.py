"""Goals that say what kind of matrix something is."""

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode
from symbolic_nll.kernel.rules import matrices
from symbolic_nll.kernel.rules.comparisons import Proof, Prover
from symbolic_nll.kernel.rules.consequences import Consequence
from symbolic_nll.kernel.rules.diagonals import diagonal
from symbolic_nll.kernel.rules.normalising import normaliser
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.sequent import Fact, Sequent
from symbolic_nll.terms.term import ARRAY, ONE, ZERO, Add, Call, Relation, call, shape_of

_SIGNS = {"positive definite": POSITIVE, "positive semidefinite": NONNEGATIVE}


def consequence(sequent: Sequent) -> Consequence:
    """Some call a matrix definite that is not symmetric, so only its symmetric part is tested."""
    goal = sequent.goal
    assert isinstance(goal, Call)
    (a,) = goal.args
    tested = call(goal.name, Add((a, call("transpose", a)))) if goal.name in _SIGNS else goal
    return Consequence(
        "property", sequent.asking(Relation("=", call("indicator", tested), ONE)), (a,)
    )


def prove(sequent: Sequent) -> Proof | None:
    goal = sequent.goal
    assert isinstance(goal, Call)
    (a,), facts = goal.args, list[Fact]()
    turned, size = call("transpose", a), shape_of(a)[1]
    gram = call("matmul", turned, a)
    claims = {
        "idempotent": [Relation("=", call("matmul", a, a), a)],
        "orthogonal": [Relation("=", gram, call("identity", size))],
        "invertible": [Relation("!=", call("det", a), ZERO)],
        "full column rank": [Relation("!=", call("det", gram), ZERO)],
    }.get(goal.name, [Relation("=", a, turned)])
    if goal.name == "diagonal":
        nf = normaliser(sequent)
        with nf.under(Mode.ASSUME):
            cells = diagonal(nf, matrices.value(nf, a))
        return cells and Proof("its other entries are 0", (*nf.conditions,))
    if mask := _SIGNS.get(goal.name):
        nf = normaliser(sequent)
        with nf.under(Mode.ASSUME):
            matrices.value(nf, a)
        if not matrices.signs(nf, a) & ~mask:
            return Proof("it is built from definite matrices", (*nf.conditions,))
        v = call("array", own("v", ARRAY, "any"), size, ONE)
        form = call("trace", call("matmul", call("transpose", v), a, v))
        claims.append(Relation(">" if mask == POSITIVE else ">=", form, ZERO))
        facts.append(Fact(call("full column rank", v)))
    proofs = [Prover(sequent.asking(claim, facts)).prove(claim) for claim in claims]
    if not all(proof and not proof.empty for proof in proofs):
        return None
    needs = (need for proof in proofs if proof for need in proof.conditions)
    return Proof(f"what {goal.name} means is proved", (*dict.fromkeys(needs),))

"""The only way to a Theorem."""

from symbolic_nll.kernel.rules import optima, properties, proportion
from symbolic_nll.kernel.rules.comparisons import Proof, Prover
from symbolic_nll.kernel.rules.normalising import normaliser
from symbolic_nll.kernel.seal import SEAL, Sealed
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES, Sequent, is_optimum
from symbolic_nll.terms.term import Bind, Call, Relation, walk
from symbolic_nll.terms.work import Undecidable


class Theorem(Sealed):
    """The sequent is true once the `conditions` are added to its hypotheses."""

    def __init__(self, seal: object, sequent: Sequent, proof: Proof) -> None:
        super().__init__(seal)
        self.sequent, self.method = sequent, proof.method
        self.conditions = tuple(each for each in proof.conditions if each not in sequent.ground)


def check_hypotheses(sequent: Sequent) -> None:
    """Raises Inconsistent if those with no sum or integral are seen to contradict one another."""
    quick = (f for f in sequent.facts if not any(isinstance(t, Bind) for t in walk(f.body)))
    sequent = Sequent(sequent.goal, (*quick,))
    instances = (fact.body for fact in sequent.facts if fact.variables and not fact.guard)
    normaliser(sequent, [body for body in instances if isinstance(body, Relation)])


def prove(sequent: Sequent) -> Theorem | None:
    """Raises Inconsistent if the hypotheses cannot all hold, and Undecidable with an obstacle."""
    match goal := sequent.goal:
        case Call("propto"):
            proof = proportion.prove(sequent)
        case Call(name) if name in MATRIX_PROPERTIES:
            proof = properties.prove(sequent)
        case Relation(_, left, _) if is_optimum(left):
            proof = optima.prove(sequent)
        case Relation():
            proof = Prover(sequent).prove(goal)
        case _:
            raise Undecidable("only =, inequalities and ∝ can be checked")
    return None if proof is None or proof.empty else Theorem(SEAL, sequent, proof)

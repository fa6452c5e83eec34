"""The part of the argument that holds for any positive density, and so is proved once."""

from functools import lru_cache

from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.proof.scope import checked
from symbolic_nll.proof.verdict import Verdict
from symbolic_nll.syntax.tree import ZERO, Node, Relation


class Page(Derivation):
    """A step may be checked from a few facts that are already shown, with other names left open."""

    positive: Node | None = None  # that the density is, once it has been proved
    _facts: tuple[tuple[Node, ...], tuple[Node, ...]] | None = None

    def prove_positive(self, density: Node) -> None:
        if super()._checked(Relation("<", ZERO, density)):
            self.positive = Relation(">", density, ZERO)

    def from_only(self, *definitions: Node, assumptions: tuple[Node, ...] = ()) -> None:
        """For the next step. If they do not prove it, all that is known is tried."""
        if self.positive:
            self._facts = (self.positive, *assumptions), definitions

    def _checked(self, claim: Relation) -> Verdict:
        facts, self._facts = self._facts, None
        return (facts and _once(claim, *facts)) or super()._checked(claim)


_once = lru_cache(maxsize=64)(checked)

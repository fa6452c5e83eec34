"""One `=` in its place, and how its author is likely to mean it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from symbolic_nll.notes.knowledge.context import Context
from symbolic_nll.notes.knowledge.definitions import Definition
from symbolic_nll.notes.names import is_constant, is_name, is_zero
from symbolic_nll.notes.reading import cues
from symbolic_nll.notes.reading.links import Link
from symbolic_nll.notes.reading.statements import Statement
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.tree import Apply, Bind, Relation, Symbol, free_names, walk

_SMALLEST_IDENTITY = 9  # nodes; anything smaller that is false is an equation to be solved


class Standing(Enum):
    """How surely a link is meant to hold for all values of its unknowns."""

    CLAIM = auto()  # as within a chain
    LIKELY = auto()  # it is, if one small edit would make it so
    SIMILAR = auto()  # it is, if it would be but for a sign
    OPEN = auto()  # it may be a premise, or a new case


@dataclass(frozen=True, slots=True)
class Situation:
    context: Context
    statement: Statement
    links: Sequence[Link]
    position: int
    claim: Relation
    reading: Reading
    theorem: bool  # it was stated before the proof that has now been read

    @property
    def link(self) -> Link:
        return self.links[self.position]

    @property
    def opens(self) -> bool:
        """Whether its left side begins a statement, and is not the end of an earlier link."""
        written = bool(self.statement.chain.members[0])
        return self.position == 0 and written and self.link.intent != "objective"

    @property
    def restated(self) -> Definition | None:
        """The definition of the name on the left, unless that is one instance of it, as f(0) is."""
        left = self.claim.left
        definition = self.context.definitions.find(left)
        general = isinstance(left, Apply) and all(isinstance(arg, Symbol) for arg in left.args)
        return definition if definition and (general or definition.forms[0].name == left) else None

    @property
    def is_new_name(self) -> bool:
        """Whether nothing is known yet of the name on the left."""
        left = self.claim.left
        return is_name(left) and not self.context.definitions.knows(left)

    @property
    def sets_to_zero(self) -> bool:
        """As `dL/dθ = 0` does, and a chain that ends in `= 0`."""
        named = isinstance(self.claim.left, Symbol) and self.is_new_name
        at_an_end = self.opens or self.position == len(self.links) - 1
        return is_zero(self.claim.right) and at_an_end and not named and not self.theorem

    @property
    def is_solving(self) -> bool:
        """Whether this row is meant to follow from the equation just before it."""
        statement, above = self.statement, self.context.equations.last
        if not (self.opens and above) or self.theorem or statement.inline:
            return False
        if statement.chain.join == "implies":
            return above.block >= statement.block - 2
        run = above.footing is not None or (
            statement.rows > 2 and not cues.SEVERAL.search(statement.prose)
        )
        return above.block == statement.block and statement.chain.join == "row" and run

    @property
    def is_loose(self) -> bool:
        """Whether it may drop constants or small terms: the words say so, or it integrates."""
        head = self.links[0].claim
        indefinite = (
            n.variable
            for n in walk(head or self.claim)
            if isinstance(n, Bind) and n.kind == "int" and not n.domain
        )
        antiderivative = any(free_names(x) & free_names(self.claim.right) for x in indefinite)
        lead = self.statement.lead
        return bool(antiderivative or cues.DROPS.search(lead) or cues.APPROXIMATES.search(lead))

    @property
    def is_restricted(self) -> bool:
        """Whether its sentence names a special case, outside which it need not hold."""
        statement = self.statement
        after = cues.SENTENCE_END.split(statement.following)[0]
        explained = after if after.lstrip(" ,")[:1].islower() else ""
        return bool(cues.RESTRICTS.search(f"{statement.earlier} {statement.lead} {explained}"))

    @property
    def standing(self) -> Standing:
        statement = self.statement
        if statement.inline:
            denied = cues.DENIES.search(statement.sentence + statement.following[:40])
            return Standing.OPEN if self.opens or denied else Standing.LIKELY
        if self.link.intent == "objective":
            return Standing.SIMILAR
        if self.link.intent == "cite" or self.theorem:
            return Standing.LIKELY
        if not self.opens:
            evaluates = is_constant(self.claim.right) and not is_constant(self.claim.left)
            return (
                Standing.LIKELY
                if evaluates or cues.CITES.search(statement.sentence)
                else Standing.CLAIM
            )
        if definition := self.restated:
            return self._standing_of_restatement(definition)
        if is_name(self.claim.left):
            return Standing.OPEN if self.is_new_name else Standing.LIKELY
        return self._standing_of_equation()

    def _standing_of_restatement(self, definition: Definition) -> Standing:
        if definition.fixed:
            return Standing.CLAIM
        if definition.forms[0].basis:
            return Standing.LIKELY
        prose, alone = self.statement.prose, self.statement.chain.join == "row"
        derives = alone and cues.REWRITES.search(prose) and not cues.NEW_CASE.search(prose)
        return Standing.LIKELY if definition.is_shaken or derives else Standing.OPEN

    def _standing_of_equation(self) -> Standing:
        statement, above = self.statement, self.context.equations.last
        size = sum(1 for _ in walk(self.context.unfolded(self.claim)))
        among_equations = above and above.block == statement.block and not above.defines
        if size < _SMALLEST_IDENTITY or among_equations or statement.chain.join == "if":
            return Standing.OPEN
        if cues.POSES.search(statement.sentence) or cues.DENIES.search(statement.sentence):
            return Standing.OPEN
        if len(self.links) > 1:
            return Standing.CLAIM
        asserted = cues.ASSERTS.search(statement.sentence) or not statement.sentence.strip()
        solved = statement.leads_on or cues.SOLVES.search(statement.following[:60])
        return Standing.LIKELY if asserted and not solved else Standing.OPEN

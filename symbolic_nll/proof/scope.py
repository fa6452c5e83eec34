"""The assumptions and definitions in force at a step, and what a formula means under them."""

from collections.abc import Hashable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace

from symbolic_nll.elaboration.meaning import Meaning
from symbolic_nll.elaboration.statements import as_definition, as_directive
from symbolic_nll.proof.attempts import tree_of
from symbolic_nll.proof.claims import judge, read_with
from symbolic_nll.proof.questions import Question
from symbolic_nll.proof.verdict import Verdict
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.tree import (
    ONE,
    TWO,
    Apply,
    Call,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    unspelled,
)
from symbolic_nll.terms.sequent import Sequent


class AsTyped(Notation):
    def is_function(self, key: str, *, bare_argument: bool) -> bool:
        """As a product `p(x)` would be printed `px`, which is not what its author wrote."""
        return bare_argument or super().is_function(key, bare_argument=bare_argument)


@dataclass(frozen=True, slots=True)
class Scope:
    """Every formula is taken as it would be printed, read back."""

    assumptions: tuple[Node, ...] = ()
    definitions: tuple[Node, ...] = ()
    notation: Notation = field(default_factory=AsTyped)

    @property
    def given(self) -> tuple[Node, ...]:
        return *self.assumptions, *self.definitions

    def assuming(self, *conditions: Node) -> "Scope":
        """Reading adds to a notation, so the new scope has its own."""
        assumptions = (*self.assumptions, *conditions)
        return replace(self, assumptions=assumptions, notation=deepcopy(self.notation))

    def defining(self, definition: Node) -> "Scope":
        """It takes the place of an earlier definition of its name."""
        named = {defined_by(each) or each: each for each in (*self.definitions, definition)}
        return replace(self, definitions=(*named.values(),))

    def unspelled(self) -> "Scope":
        """For lemmas, which compare trees."""
        assumptions, definitions = (
            map(unspelled, self.assumptions),
            map(unspelled, self.definitions),
        )
        return Scope((*assumptions,), (*definitions,), self.notation)

    def reread(self, formula: Node) -> Node:
        return tree_of(self._read(formula)[0])

    def verdict(self, claim: Node | str) -> Verdict:
        return judge(*self._read(claim))

    def meaning(self, claim: Node) -> Meaning | None:
        return Question(*self._read(claim)).plain.meaning

    def sequent(self, claim: Node) -> Sequent | None:
        meaning = self.meaning(claim)
        return meaning.sequents[0] if meaning and len(meaning.sequents) == 1 else None

    def _read(self, claim: Node | str) -> tuple[Reading, list[Node]]:
        reading, given = read_with(claim, self.given, self.notation)
        split = len(given) - len(self.definitions)
        conditions = (
            as_directive(each.tree, reading.tree, *(a for a in self.assumptions if a != each.tree))
            for each in given[:split]
        )
        return reading, [*conditions, *(as_definition(each.tree) for each in given[split:])]


def defined_by(definition: Node) -> Hashable:
    """What all definitions of one name share; None if this is not a definition."""
    is_guarded = isinstance(definition, Call) and definition.name == "for"
    match definition.children[0] if is_guarded else definition:
        case Relation("=", Symbol() as name, _):
            return name
        case Relation("=", Pow(Symbol() as name, power), _) if power in (TWO, Neg(ONE)):
            return name
        case Relation("=", Apply(head, args), _):
            return head, len(args)
    return None


def checked(claim: Node, assumptions: Sequence[Node], definitions: Sequence[Node]) -> Verdict:
    return Scope((*assumptions,), (*definitions,)).verdict(claim)

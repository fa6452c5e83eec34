"""What a derivation is made of."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from symbolic_nll.proof.lemmas import Lemma
from symbolic_nll.proof.verdict import Verdict
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import COMPARISONS, Call, Node, Relation


@dataclass(frozen=True, slots=True)
class Heading:
    text: str


@dataclass(frozen=True, slots=True)
class Prose:
    """Words, with any inline mathematics between dollar signs. `role` is claim, result or empty."""

    text: str
    role: str = ""


@dataclass(frozen=True, slots=True)
class Premise:
    """A displayed definition or assumption."""

    formula: Node
    given: tuple[Node, ...] = ()  # all that is in force once it is said


@dataclass(frozen=True, slots=True)
class Step:
    """One checked link. `labels` names parts of the right side, such as its constant."""

    claim: Relation
    reason: str
    verdict: Verdict
    given: tuple[Node, ...] = ()  # the assumptions and definitions that it was checked under
    labels: Mapping[Node, str] = field(default_factory=dict)
    file: str = ""
    line: int = 0
    using: tuple[Lemma, ...] = ()

    @property
    def grounds(self) -> str:
        """The reason, with the name of each lemma that neither it nor the verdict mentions."""
        named = (lemma.name for lemma in self.using if lemma.name not in self.verdict.cited)
        names = dict.fromkeys(
            name for name in named if not re.search(rf"\b{re.escape(name)}(?!\w)", self.reason)
        )
        by = "by " * bool(names) + " and ".join(names)
        return ", ".join(filter(None, (self.reason, by)))

    def __str__(self) -> str:
        return f"{plain(self.claim)}\n{self.verdict}"


@dataclass(frozen=True, slots=True)
class Chain:
    """Steps that each begin where the last one ended. `role` is as for Prose."""

    steps: tuple[Step, ...]
    role: str = ""
    name: str = ""  # if it is a lemma

    @property
    def is_whole(self) -> bool:
        """Whether it is one statement, which is not printed as a left side and a next line."""
        return len(self.steps) == 1 and not is_link(self.steps[0].claim)


@dataclass(frozen=True, slots=True)
class Citation:
    """A result that is taken on trust, with the conditions that were given for it alone."""

    name: str
    statement: Relation
    conditions: tuple[Node, ...] = ()


Block = Heading | Prose | Premise | Chain | Citation


def right_side(link: Relation) -> Node:
    """Without the variable that a ∝ may name."""
    match link:
        case Relation("propto", _, Call("given", (right, *_))):
            return right
    return link.right


def is_link(relation: Relation) -> bool:
    """Whether both of its sides are values, so that it can be one line of a chain."""
    return relation.op in (*COMPARISONS, "propto")

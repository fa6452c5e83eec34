"""What a derivation is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from symbolic_nll.proof.verdict import Verdict
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Node, Relation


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

    def __str__(self) -> str:
        return f"{plain(self.claim)}\n{self.verdict}"


@dataclass(frozen=True, slots=True)
class Chain:
    """Steps that each begin where the last one ended. `role` is as for Prose."""

    steps: tuple[Step, ...]
    role: str = ""


Block = Heading | Prose | Premise | Chain

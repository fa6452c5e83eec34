"""What was written does not settle everything. What it leaves open is noted here."""

from dataclasses import dataclass, field
from typing import NamedTuple

from symbolic_nll.elaboration.spelling import scripts_of
from symbolic_nll.syntax.tree import Node, Relation, Symbol, call, is_plain

LAYOUTS = ("in denominator layout", "in numerator layout", "symmetric variable")
OTHER_CUSTOMS = (*LAYOUTS, "scale")  # of some texts


class Supposition(NamedTuple):
    """A condition that can be pasted into `--assume`, and what might be assumed in its place."""

    condition: Node
    rivals: tuple[Node, ...] = ()


@dataclass
class Margin:
    """A guess is built into the sequent. A custom is left out, and only makes it more special."""

    guesses: dict[Supposition, None] = field(default_factory=dict)
    customs: dict[Supposition, None] = field(default_factory=dict)
    opaque: dict[str, None] = field(default_factory=dict)
    remarks: dict[str, None] = field(default_factory=dict)

    def guess(self, condition: Node, *rivals: Node) -> None:
        self.guesses[Supposition(condition, rivals)] = None

    def custom(self, condition: Node, *rivals: Node) -> None:
        self.customs[Supposition(condition, rivals)] = None

    def unknown(self, words: str) -> None:
        """Something may be meant that cannot be stated, so no witness can be shown to meet it."""
        self.opaque[words] = None


def saying(subject: Node, word: str) -> Node:
    """`a_i is constant`, of every index that it shows."""
    fact = Relation("is", subject, Symbol(word))
    letters = [s for s in scripts_of(subject) if is_plain(s)]
    return call("for", fact, *dict.fromkeys(letters)) if letters else fact

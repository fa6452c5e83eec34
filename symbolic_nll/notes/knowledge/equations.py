"""The equations in force, from which a later row may follow."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from symbolic_nll.kernel.verdict import Verdict
from symbolic_nll.notes.names import is_name
from symbolic_nll.syntax.tree import Node, Relation

_KEPT = 24
_TRIED = 4


@dataclass(frozen=True, slots=True)
class Equation:
    """A relation that the document holds true, though it is no identity."""

    claim: Relation
    origin: int
    block: int
    written: frozenset[Node]  # its unknowns, without hats
    unknowns: frozenset[Node]  # those, and those of its unfolded form
    defines: bool = False
    footing: Verdict | None = None  # if it was shown to follow from what went before


class Equations:
    def __init__(self) -> None:
        self.recent: deque[Equation] = deque(maxlen=_KEPT)
        self.values: dict[Node, tuple[Relation, bool]] = {}  # as `x = 0`; whether it was displayed

    @property
    def last(self) -> Equation | None:
        return self.recent[-1] if self.recent else None

    def set_value(self, value: Relation, *, displayed: bool) -> None:
        self.values.pop(value.left, None)
        self.values[value.left] = value, displayed
        if len(self.values) > _KEPT:
            del self.values[next(iter(self.values))]

    def sources(self, wanted: Equation) -> Iterator[Equation]:
        """The latest few that another could come from, to judge by what they speak of."""
        tried = 0
        for equation in reversed(self.recent):
            if equation.defines and not (equation is self.last and equation.block == wanted.block):
                continue  # it is unfolded wherever it is needed
            lost = equation.written - wanted.unknowns
            near = len(lost) < len(equation.written) and (equation is self.last or not lost)
            if (near or wanted.written <= equation.unknowns) and tried < _TRIED:
                tried += 1
                yield equation

    def ties(self, block: int) -> list[frozenset[Node]]:
        """The unknowns that each premise relates, unless it is in this or a solved formula."""
        solved = {e.block for e in self.recent if e.footing is not None and is_name(e.claim.left)}
        premises = [
            e.unknowns for e in self.recent if not e.defines and e.block not in {block, *solved}
        ]
        return premises + [frozenset({name}) for name in self.values]

"""A claim and its assumptions as one Problem, with definitions put in and every tree lowered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from symbolic_nll.kernel.problem.distributions import Law
from symbolic_nll.kernel.problem.primitives import family, lower
from symbolic_nll.syntax.tree import ZERO, Node, Relation, Symbol, substitute


@dataclass(frozen=True, slots=True)
class Template:
    """A fact for every index or argument. A name in `pattern` matches anything in that place."""

    pattern: tuple[str | Node, ...]
    fact: Relation


@dataclass
class Problem:
    """Names are families: `x_` stands for every x_i."""

    claim: Node = ZERO
    facts: list[Node] = field(default_factory=list)
    templates: dict[str, list[Template]] = field(default_factory=dict)
    sampled: dict[str, list[Template]] = field(default_factory=dict)  # binding on samples only
    integers: set[str] = field(default_factory=set)
    counts: set[str] = field(default_factory=set)  # limits of sums and sizes of arrays
    finite: dict[str, tuple[Node, ...]] = field(default_factory=dict)
    properties: dict[str, set[str]] = field(default_factory=dict)  # of matrices
    shapes: dict[str, tuple[Node, Node]] = field(default_factory=dict)
    by_entries: set[str] = field(default_factory=set)  # arrays whose entries are written too
    random: set[str] = field(default_factory=set)
    laws: dict[str, tuple[Symbol, Law]] = field(default_factory=dict)
    independent: list[tuple[str, set[str]]] = field(default_factory=list)  # in which sense, and who
    conditions: list[Node] = field(default_factory=list)  # sizes that must agree
    remarks: list[str] = field(default_factory=list)  # readings that were taken
    doubts: list[str] = field(default_factory=list)  # reasons why a counterexample may not be one
    originals: dict[Node, Node] = field(default_factory=dict)  # names before labels were folded in
    lenient: bool = False
    may_add_conditions: bool = True

    def are_independent(self, names: Sequence[str], *, linear: bool) -> bool:
        """Jointly, or for a product of two variables merely uncorrelated."""
        groups = (who for sense, who in self.independent if linear or sense != "uncorrelated")
        return any({*names} <= who for who in groups)

    def as_integral(self, variable: Node, body: Node) -> Node | None:
        """The expectation of a function of one variable whose distribution is known."""
        if family(variable) not in self.laws or not isinstance(variable, Symbol):
            return None
        written, law = self.laws[family(variable)]
        indices = dict(zip(written.sub + written.sup, variable.sub + variable.sup, strict=True))
        if any(a != b and not isinstance(a, Symbol) for a, b in indices.items()):
            return None
        x = Symbol("@value")
        law = Law(law.row, tuple(substitute(parameter, indices) for parameter in law.parameters))
        return lower(law.mean_of(x, substitute(body, {variable: x})))

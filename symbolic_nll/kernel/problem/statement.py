"""A claim and its assumptions as one Problem, with definitions put in and every tree lowered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from symbolic_nll.kernel.problem.distributions import Law
from symbolic_nll.kernel.problem.primitives import family, lower, replaced
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.syntax.tree import (
    ZERO,
    Apply,
    Call,
    Node,
    Relation,
    Symbol,
    free_names,
    is_plain,
    substitute,
    walk,
)


def slots_of(node: Node) -> tuple[Node, ...]:
    """The indices and arguments of a member of a family. An array stands for its name."""
    if isinstance(node, Apply):
        return *slots_of(node.function), *map(_named, node.args)
    return node.sub + node.sup if isinstance(node, Symbol) else ()


def _named(node: Node) -> Node:
    return node.args[0] if isinstance(node, Call) and node.name == "array" else node


@dataclass(frozen=True)
class Template:
    """A fact that holds whatever is put for the general names, which `member` shows."""

    member: Node
    general: frozenset[str]
    fact: Relation

    @cached_property
    def pattern(self) -> tuple[str | Node, ...]:
        """The member's slots, with a name in place of each that is general."""
        slots = slots_of(self.member)
        return tuple(s.name if is_plain(s) and s.name in self.general else s for s in slots)

    @cached_property
    def is_plain_bound(self) -> bool:
        """Whether it only bounds the member by something that is the same for all of them."""
        others = [side for side in (self.fact.left, self.fact.right) if side != self.member]
        fixed = len(others) == 1 and not free_names(others[0]) & self.general
        return fixed and self.fact.op[0] in "<>"

    def at(self, other: Node) -> Node | None:
        """The fact about another member of the family, if this says anything of it."""
        values: dict[Node, Node] = {}

        def fits(own: Node, given: Node) -> bool:
            if is_plain(name := _named(own)) and name.name in self.general:
                return values.setdefault(name, given) == given
            own, given = _named(own), _named(given)
            if not slots_of(own) or family(own) != family(given):
                return own == given
            return all(map(fits, _operands(own), _operands(given)))

        if not fits(self.member, other):
            return None
        spare = {name: Symbol(f"!{i}") for i, name in enumerate(values)}
        fact = substitute(self.fact, {**spare})
        for name, value in values.items():
            array = any(n != _named(n) == spare[name] for n in walk(fact))
            fact = (
                replaced(fact, spare[name], value)
                if array
                else substitute(fact, {spare[name]: value})
            )
        return fact


def _operands(member: Node) -> tuple[Node, ...]:
    return (
        (*slots_of(member.function), *member.args)
        if isinstance(member, Apply)
        else slots_of(member)
    )


@dataclass
class Problem:
    """Names are families: `x_` stands for every x_i."""

    claim: Node = ZERO
    facts: list[Node] = field(default_factory=list)
    templates: dict[str, list[Template]] = field(default_factory=dict)
    sampled: dict[str, list[Template]] = field(
        default_factory=dict
    )  # the same, as samples meet them
    integers: set[str] = field(default_factory=set)
    counts: set[str] = field(default_factory=set)  # limits of sums and sizes of arrays
    placed: set[str] = field(default_factory=set)  # free indices into summed data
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

    def general_facts(self) -> list[Relation]:
        return [template.fact for templates in self.templates.values() for template in templates]

    def refuse_pinned(self, names: set[str]) -> None:
        """Under p + q = 1, nothing says whether q moves with p or holds it still."""
        for fact in self.facts:
            if isinstance(fact, Relation) and fact.op == "=":
                tied = {s.name for s in walk(fact) if is_plain(s)} & free_names(fact) - self.counts
                if tied & names and tied - names:
                    raise Undecidable("an assumed equation ties the variable to other names")

    def are_independent(self, names: Sequence[str], *, linear: bool) -> bool:
        """Jointly, or for a product of two variables merely uncorrelated."""
        repeated = len({*names}) < len(names)  # that X_i and Y are says nothing of two X_i
        return any(
            {*names} <= who and (not repeated or len(who) == 1 or sense == "iid")
            for sense, who in self.independent
            if linear or sense != "uncorrelated"
        )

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

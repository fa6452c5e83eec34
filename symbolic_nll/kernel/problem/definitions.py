"""Which assumed equations define a name: a new one, and not in terms of itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symbolic_nll.kernel.problem.census import Census
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.quantifiers import restricted
from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax.tree import (
    TWO,
    Apply,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    free_names,
    walk,
)


@dataclass(frozen=True, slots=True)
class Definition:
    slots: tuple[Node, ...]  # the indices and arguments as written on the left
    parameters: frozenset[Node]  # those of them that stand for anything
    body: Node


def places(node: Node) -> tuple[Node, ...]:
    """The indices and arguments. The argument `mu = m` gives m."""
    if isinstance(node, Apply):
        values = (arg.right if isinstance(arg, Relation) else arg for arg in node.args)
        return *places(node.function), *values
    return node.sub + node.sup if isinstance(node, Symbol) else ()


class Definitions:
    def __init__(self, census: Census, claim: Node, given: Sequence[Node]) -> None:
        self.census, self.free = census, free_names(claim)
        self._narrowed = restricted(claim, given) if census.families else set()
        self.table: dict[str, list[Definition]] = {}
        self._needs: dict[Node, set[Node]] = {}

    def accept(self, assumption: Node) -> bool:
        """Take the assumption as a definition, if it is one."""
        if not isinstance(assumption, Relation) or assumption.op != "=":
            return False
        left, body = assumption.left, assumption.right
        parameters = self._parameters(left, free_names(body))
        if parameters is None or self.find(left):
            return False
        if any(places(left).count(parameter) > 1 for parameter in parameters):
            return False  # A_ii = 1 leaves the other entries open
        names = (n for n in walk(body) if isinstance(n, Symbol | Apply) and n not in parameters)
        needs: set[Node] = {key for node in names for key in (node, Symbol(family(node)))}
        key = Symbol(family(left)) if parameters else left
        if key in self._reached(needs):
            return False
        self.table.setdefault(family(left), []).append(Definition(places(left), parameters, body))
        self._needs[key] = needs
        return True

    def _parameters(self, left: Node, used: set[str]) -> frozenset[Node] | None:
        """None where the left side is one value of something, as f(0) or x_n among the x_i."""
        census, slots = self.census, places(left)
        if isinstance(left, Symbol) and all(isinstance(slot, Symbol | Number) for slot in slots):
            general = (census.indices - census.counts - census.varied) - (self.free - used)
            general -= self._narrowed - self.free
            parameters = frozenset(s for s in slots if isinstance(s, Symbol) and s.name in general)
            indexed = any(isinstance(s, Number) or free_names(s) & census.indices for s in slots)
            return (
                None if left.name in census.families and indexed and not parameters else parameters
            )
        if not isinstance(left, Apply) or left.derivatives:
            return None
        scripts, arguments = slots[: -len(left.args)], slots[-len(left.args) :]
        for argument in arguments:
            name = (
                argument.base
                if isinstance(argument, Pow) and argument.exponent == TWO
                else argument
            )
            if not isinstance(name, Symbol) or (name.name in self.free and used <= {"e", r"\pi"}):
                return None
        return frozenset(
            (*arguments, *(s for s in scripts if isinstance(s, Symbol) and s.name in used))
        )

    def _reached(self, needs: set[Node]) -> set[Node]:
        reached, waiting = set(), list(needs)
        while waiting:
            spend()
            if (key := waiting.pop()) not in reached:
                reached.add(key)
                waiting += self._needs.get(key, ())
        return reached

    def find(self, node: Node) -> Definition | None:
        name = family(replace(node, derivatives=()) if isinstance(node, Apply) else node)
        for definition in self.table.get(name, ()):
            pairs = zip(definition.slots, places(node), strict=True)
            if all(slot in definition.parameters or slot == value for slot, value in pairs):
                return definition
        return None

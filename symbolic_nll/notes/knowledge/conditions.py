"""The conditions that a document has stated, found again by the names that they speak of."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from symbolic_nll.errors import AssumptionError
from symbolic_nll.kernel.decide import decide
from symbolic_nll.kernel.problem.distributions import law
from symbolic_nll.notes.names import identity, is_constant, is_index, symbols, unknowns
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import MIRRORED, ZERO, Node, Pow, Relation, Symbol, free_names, walk

_PER_NAME = 8
_SIDES = {"<": "above", "<=": "above", ">": "below", ">=": "below"}


@dataclass(frozen=True, slots=True)
class Condition:
    """`section` is the only one in which it is sure to hold; None if it holds until replaced."""

    fact: Relation
    section: int | None
    block: int = -1
    fixed: bool = False


class Conditions:
    def __init__(self) -> None:
        self._by_name: dict[str, dict[Hashable, Condition]] = {}

    def fix(self, fact: Relation) -> None:
        """Take a condition that the author gives outright."""
        self._file(fact, Condition(fact, None, fixed=True))
        if not _are_consistent([c.fact for c in self.about(fact) if c.fixed]):
            raise AssumptionError(f"`{plain(fact)}` contradicts what else is assumed")

    def state(self, fact: Relation, section: int, block: int) -> None:
        """It replaces those on the same subject that are of its kind, or that it contradicts."""
        if fact.op in MIRRORED and is_constant(fact.left):
            fact = Relation(MIRRORED[fact.op], fact.right, fact.left)
        key = _subject(fact.left), _SIDES.get(fact.op, fact.op), fact.op == "is" and fact.right
        filed = self._by_name.get(min(symbols(fact.left), default=""), {})
        old = filed.get(key)
        for other_key, other in list(filed.items()):
            rival = not other.fixed and _subject(other.fact.left) == key[0]
            if other is old or (rival and not _are_consistent([other.fact, fact])):
                self._unfile(other_key, other)
        for implied in _of_parameters(fact) if fact.op == "sim" else ():
            self.state(implied, section, block)
        # Two laws side by side are alternatives, and neither is the one in force.
        rivals = old and fact.op == "sim" and old.block == block
        if not rivals and _are_consistent([*(c.fact for c in filed.values() if c.fixed), fact]):
            self._file(key, Condition(fact, None if _is_lasting(fact) else section, block))

    def _file(self, key: Hashable, condition: Condition) -> None:
        for name in _about(condition.fact):
            filed = self._by_name.setdefault(name, {})
            filed[key] = condition
            loose = [k for k, other in filed.items() if not other.fixed]
            if len(loose) > _PER_NAME:
                del filed[loose[0]]

    def _unfile(self, key: Hashable, condition: Condition) -> None:
        for name in _about(condition.fact):
            self._by_name[name].pop(key, None)

    def about(self, *trees: Node) -> list[Condition]:
        """Those whose subjects these trees speak of, the oldest first."""
        free = set().union(*map(free_names, trees))
        present = {identity(n) for n in walk(*trees) if isinstance(n, Symbol)}
        present -= {name for name in present if is_index(name) and name.name not in free}
        filed = (self._by_name.get(name, {}) for name in sorted({s.name for s in present}))
        found = dict.fromkeys(condition for each in filed for condition in each.values())
        kept = (c for c in found if c.fixed or unknowns(c.fact.left) <= present)
        return sorted(kept, key=lambda condition: (condition.fixed, condition.block))


def _are_consistent(facts: Sequence[Relation]) -> bool:
    try:
        decide(Relation("=", ZERO, ZERO), facts)
    except AssumptionError:
        return False
    return True


def is_condition(fact: Relation) -> bool:
    """Whether a relation restricts a name, and does not claim something of a formula."""
    return fact.op in ("in", "sim", "is") or (
        fact.op in (*MIRRORED, "!=") and any(map(_is_subject, (fact.left, fact.right)))
    )


def _is_subject(node: Node) -> bool:
    return isinstance(node.base if isinstance(node, Pow) else node, Symbol)


def _subject(node: Node) -> Node:
    return identity(node) if isinstance(node, Symbol) else node


def _about(fact: Relation) -> set[str]:
    names = symbols(fact.left) if fact.op in ("in", "is", "sim") else symbols(fact)
    return names - set("ijk") or names


def _is_lasting(fact: Relation) -> bool:
    """A sign belongs to its symbol; ranges and laws to the case at hand."""
    return fact in (Relation(">", fact.left, ZERO), Relation("is", fact.left, Symbol("positive")))


def _of_parameters(fact: Relation) -> Iterator[Relation]:
    """What a law says of its parameters outlives the variable, which may get another law."""
    if known := law(fact.right, []):
        for each in known.facts(fact.left):
            if isinstance(each, Relation) and fact.left not in walk(each) and not is_constant(each):
                yield each

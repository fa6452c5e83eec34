"""What is known at one place in a document, and claims put to the kernel there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from symbolic_nll.errors import AssumptionError
from symbolic_nll.kernel.decide import decide, provable
from symbolic_nll.kernel.verdict import Status, Verdict
from symbolic_nll.notes.knowledge.conditions import Conditions
from symbolic_nll.notes.knowledge.conventions import (
    as_meant,
    dimensions,
    means,
    with_short_products,
)
from symbolic_nll.notes.knowledge.definitions import UNSURE, Definitions
from symbolic_nll.notes.knowledge.equations import Equations
from symbolic_nll.notes.knowledge.shapes import Shapes, declares_shape
from symbolic_nll.notes.knowledge.unfolding import MAX_DEPTH, Unfolding
from symbolic_nll.notes.names import unknowns, without_hats
from symbolic_nll.syntax.tree import ZERO, Neg, Node, Relation, Symbol, add, children, substitute

_STRONGEST_FIRST = (Status.PROVED, Status.CONDITIONAL, Status.TESTED)


@dataclass(frozen=True, slots=True)
class Way:
    """How far to unfold names. `head` unfolds the left side one level further than the rest."""

    depth: int
    first: bool = False
    head: bool = False
    hats: bool = True
    customary: bool = False  # a bar with no definition is the sample mean, and products are short


AS_WRITTEN, HEAD_ONLY, IN_FULL = Way(0), Way(0, head=True), Way(MAX_DEPTH)
_WAYS = (AS_WRITTEN, HEAD_ONLY, Way(1, head=True), IN_FULL, Way(MAX_DEPTH, first=True))


@dataclass
class Context:
    place: Callable[[int], str]  # an offset in the document, in words
    equations: Equations = field(default_factory=Equations)
    definitions: Definitions = field(default_factory=Definitions)
    conditions: Conditions = field(default_factory=Conditions)
    shapes: Shapes = field(default_factory=lambda: Shapes([]))
    section: int = 0
    speaks_of_means: bool = False  # in the prose of the section
    speaks_of_labels: bool = False

    def unfolded(self, claim: Relation, way: Way = IN_FULL) -> Relation:
        left, right = claim.left, claim.right
        if way.head and self.definitions.find(left):
            left = Unfolding(self.definitions, 1)(left)
        sides = (Unfolding(self.definitions, way.depth, way.first)(side) for side in (left, right))
        unfolded = Relation(claim.op, *sides)
        if way.customary:
            bars: dict[Node, Node] = {
                mean.left: mean.right for mean in means(unfolded) if isinstance(mean.left, Symbol)
            }
            unfolded = Relation(claim.op, *(substitute(side, bars) for side in children(unfolded)))
            unfolded = with_short_products(unfolded)
        return unfolded if way.hats else without_hats(unfolded)

    def attempts(self, claim: Relation) -> list["Attempt"]:
        """The claim with ever more of its names unfolded."""
        return list(self._put(claim, (), _WAYS))

    def with_custom(self, attempts: Sequence["Attempt"], claim: Relation) -> list["Attempt"]:
        """And one more, if custom reads the claim otherwise."""
        (last,) = self._put(claim, (), [Way(MAX_DEPTH, customary=True)])
        return [*attempts, *[last] * (last.tree != fullest(attempts).tree)]

    def from_row(self, claim: Relation, row: Relation) -> list["Attempt"]:
        """Attempts to get the claim from an earlier equation, in which θ̂ may still be θ."""
        both = any(len(unknowns(without_hats(each))) < len(unknowns(each)) for each in (claim, row))
        ways = [replace(way, hats=both) for way in (AS_WRITTEN, HEAD_ONLY, IN_FULL)]
        return list(self._put(claim, [row], ways))

    def _put(
        self, claim: Relation, rows: Sequence[Relation], ways: Sequence[Way]
    ) -> Iterator["Attempt"]:
        seen = set()
        for way in ways:
            tree, *unfolded = (self.unfolded(each, way) for each in (claim, *rows))
            given = tuple(map(_constraint, unfolded))
            if all(row.left != row.right for row in unfolded) and (tree, given) not in seen:
                seen.add((tree, given))
                yield Attempt(self, tree, way, given)

    def assumptions(self, claim: Relation, given: Sequence[Relation]) -> list[Node]:
        """The conditions in reach, the oldest first, then the shapes and the given facts."""
        conditions = self.conditions.about(claim, *given)
        stated = [c.fact for c in conditions if c.section in (None, self.section)]
        return [*stated, *self.shapes.facts([claim, *given], stated), *map(as_meant, given)]

    def sizes(self, tree: Node) -> Iterator[list[Relation]]:
        """The sizes that its matrices may have, unless the page has given them."""
        stated = (c.fact for c in self.conditions.about(tree))
        sized = {fact.left for fact in stated if fact.op == "in" and declares_shape(fact)}
        options = dimensions(tree, self.shapes)
        return (facts for facts in options if sized.isdisjoint(fact.left for fact in facts))

    def lapsed(self, tree: Node) -> Iterator[Relation]:
        """Conditions from earlier sections or said in passing, which may not be meant here."""
        for condition in self.conditions.about(tree):
            if condition.section not in (None, self.section):
                yield condition.fact


@dataclass(frozen=True, eq=False)
class Attempt:
    """A claim ready for the kernel, with its names unfolded in some way. It is decided lazily."""

    context: Context
    tree: Relation
    way: Way = AS_WRITTEN
    given: tuple[Relation, ...] = ()

    @cached_property
    def is_provable(self) -> bool:
        """Whether it is proved, if only under conditions. A first look spares most verdicts."""
        likely = provable(as_meant(self.tree), self.context.assumptions(self.tree, self.given))
        return likely and self.is_proved

    @property
    def is_proved(self) -> bool:
        return self.verdict.status in (Status.PROVED, Status.CONDITIONAL)

    @cached_property
    def verdict(self) -> Verdict:
        assumptions = self.context.assumptions(self.tree, self.given)
        try:
            return decide(as_meant(self.tree), assumptions, lenient=True)
        except AssumptionError as error:
            return Verdict(Status.UNDECIDED, str(error))

    def of(self, claim: Relation) -> "Attempt":
        """Another claim, put as this one was."""
        return replace(self, tree=self.context.unfolded(claim, self.way))

    def supposing(self, facts: Sequence[Relation]) -> "Attempt":
        return replace(self, given=(*self.given, *facts))


def _constraint(row: Relation) -> Relation:
    """`f'(x) = 0` is said of one x, and must not be taken for a definition of f'."""
    kept, moved = (row.right, row.left) if row.right == ZERO else (row.left, row.right)
    return Relation("=", add([kept, Neg(moved)]), ZERO)


def proof(attempts: Sequence[Attempt], needed: Attempt | None = None) -> Attempt | None:
    """The first attempt that is proved, or else the first that is proved under conditions.

    The verdict on `needed` is wanted even if it fails, so a first look at it would spare nothing.
    """
    provisional = None
    for attempt in attempts:
        if attempt.is_proved if attempt is needed and not provisional else attempt.is_provable:
            if attempt.verdict:
                return attempt
            provisional = provisional or attempt
    return provisional


def fullest(attempts: Sequence[Attempt]) -> Attempt:
    """The one with every name unfolded to its latest form."""
    return [attempt for attempt in attempts if not attempt.way.first][-1]


def holds(verdict: Verdict) -> bool:
    return verdict.status in _STRONGEST_FIRST


def resting_on(verdict: Verdict, footing: Verdict) -> Verdict:
    """What is known of a result, given the step to it and what was known before that step."""
    if not (holds(verdict) and holds(footing)):
        return UNSURE
    status = max(verdict.status, footing.status, key=_STRONGEST_FIRST.index)
    return Verdict(status, "", tuple(dict.fromkeys(footing.conditions + verdict.conditions)))

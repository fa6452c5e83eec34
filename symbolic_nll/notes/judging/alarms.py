"""Whether a counterexample shows a slip, or only that the document knows more than was read.

The kernel takes undefined names to be free and unrelated. An author seldom means them so.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from symbolic_nll.kernel.analytic import is_analytic
from symbolic_nll.kernel.verdict import Hint, Status, Verdict
from symbolic_nll.notes.judging import doubts
from symbolic_nll.notes.judging.integrands import at_one_point, integrands
from symbolic_nll.notes.judging.situation import Standing
from symbolic_nll.notes.knowledge import conventions
from symbolic_nll.notes.knowledge.context import HEAD_ONLY, Attempt, fullest, holds
from symbolic_nll.notes.names import (
    averaged_too,
    identity,
    is_index,
    is_probability,
    signature,
    symbols,
    unknowns,
)
from symbolic_nll.proof.slips import edits
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Apply,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    add,
    call,
    children,
    free_names,
    rebuild,
    walk,
)

MAX_EDITS = 120
MAX_SLOW_EDITS = 40  # with an integral, or a row to follow from


@dataclass(frozen=True)
class Suspect:
    """A link that the kernel has not proved, with all that bears on whether it is wrong."""

    reading: Reading
    attempts: Sequence[Attempt]
    standing: Standing
    ties: Sequence[frozenset[Node]] = ()  # the unknowns of each premise in force
    loose: bool = False  # constants or small terms may be being dropped
    restricted: bool = False  # the words name a special case
    is_bridged: Callable[[], bool] = lambda: False  # the next link leads back to its left side

    def verdict(self) -> Verdict:
        """Refuted, undecided, or tested where there is no counterexample."""
        if not self.attempts:
            return Verdict(Status.UNDECIDED, "not shown from what was read")
        full = fullest(self.attempts)
        plainest = next((a for a in self.attempts if a.way == HEAD_ONLY), self.attempts[0])
        candidates = dict.fromkeys((full, plainest))
        for attempt in candidates:
            if holds(attempt.verdict):
                return attempt.verdict
            if (refutation := _refutation(attempt)) is not None:
                break
        else:
            return full.verdict
        if self.standing is Standing.OPEN:
            return Verdict(Status.UNDECIDED, _unrelated(attempt))
        hint, doubt = self._weigh(candidates, attempt, refutation)
        doubt = doubt or next(doubts.of_notation(attempt), None) or self._other_reading(attempt)
        if doubt:
            return Verdict(Status.UNDECIDED, doubt)
        return replace(refutation, reason="", find_hint=lambda: hint)

    def _weigh(
        self, candidates: Collection[Attempt], refuted: Attempt, refutation: Verdict
    ) -> tuple[Hint | None, str | None]:
        """The likely slip, if one is found; and why there may be none after all."""
        if self.restricted and not self.is_bridged():
            unsure = "false in general, but the words name a special case; assume it"
            return None, next(doubts.of_custom(refuted, refutation), unsure)
        if hint := self._slip(candidates, signs=True):
            return hint, None
        if doubt := self._unless(refuted, refutation):
            return None, doubt
        doubt = self._needs_an_edit(refuted)
        # The search is dear where it is slow, and needless where nothing is in doubt.
        if self.standing is Standing.SIMILAR or (not doubt and _is_slow(refuted)):
            return None, doubt
        if not (hint := self._slip(candidates, signs=False)):
            return None, doubt
        # Putting one name for another is also what an outside fact does.
        swapped = hint.edit == "symbol" and not (self.is_bridged() or _frees_an_index(refuted.tree))
        return hint, next(doubts.of_special_names(refuted.tree), None) if swapped else None

    def _slip(self, attempts: Collection[Attempt], *, signs: bool) -> Hint | None:
        """One small edit that proves the link. A wrong sign is a slip whatever else is unknown."""
        attempts = [attempt for attempt in attempts if not (signs and _has_a_stray(attempt))]
        limit = MAX_SLOW_EDITS if any(map(_is_slow, attempts)) else MAX_EDITS
        for hint, tree in islice(edits(self.reading), limit if attempts else 0):
            if signs and hint.edit != "sign":
                break
            if (hint.edit == "sign") == signs and isinstance(tree, Relation):
                for attempt in attempts:
                    edited = attempt.of(tree)
                    # f(x - y) = f(y - x) is a property of f, and no slip in its argument.
                    same = doubts.applications(edited.tree) == doubts.applications(attempt.tree)
                    if same and edited.is_provable and not _is_idle(edited):
                        return hint
        return None

    def _unless(self, attempt: Attempt, refutation: Verdict) -> str | None:
        """What else the author may know or mean."""
        if not any(map(_is_closed, self.attempts)) and not self.is_bridged():
            return _unrelated(attempt)
        if self.loose:
            return "may be meant only up to a constant, or approximately"
        return next(doubts.of_custom(attempt, refutation), None)

    def _needs_an_edit(self, attempt: Attempt) -> str | None:
        """Why a counterexample alone is not enough here."""
        if self.standing is not Standing.CLAIM and not self.is_bridged():
            return "not true for all values; if it is a premise or a new case, assume or define it"
        if attempt is not fullest(self.attempts):
            return "false as written, but not decided once its names are unfolded"
        if attempt.verdict.status is not Status.REFUTED and (
            doubts.applications(attempt.tree) or not integrands(attempt)
        ):
            return attempt.verdict.reason
        if self.is_bridged():
            return None
        if any(conventions.with_short_products(a.tree) != a.tree for a in self.attempts):
            return "false as read, but it is not clear where a product ends; add brackets"
        if lost := doubts.lost_terms(attempt.tree):
            return f"holds if {plain(add(lost))} = 0; if that is meant, assume it"
        names = unknowns(attempt.tree)
        if any(tie & names and len(tie - names) < 2 for tie in self.ties):
            return "false unless an earlier equation ties its unknowns together; assume that one"
        return next(doubts.of_special_names(attempt.tree), None)

    def _other_reading(self, attempt: Attempt) -> str | None:
        for other in self.reading.alternatives(settled_too=True):
            if isinstance(other, Relation) and _refutation(attempt.of(other)) is None:
                return f"false in its usual reading, but not as {plain(other)}; add brackets"
        for sizes in conventions.dimensions(attempt.tree, attempt.context.shapes):
            if _refutation(attempt.supposing(sizes)) is None:
                return f"may hold if {plain(sizes[0])}; if that is meant, assume it"
        return None


def _refutation(attempt: Attempt) -> Verdict | None:
    """A counterexample to the claim, or else to what its integrals and expectations hold."""
    for instead in (integrands, _with_arbitrary_densities, at_one_point):
        if attempt.verdict.status is Status.UNDECIDED:
            attempt = instead(attempt) or attempt
    return attempt.verdict if attempt.verdict.status is Status.REFUTED else None


def _with_arbitrary_densities(attempt: Attempt) -> Attempt:
    """The kernel keeps p(x) and p(x|z) from varying freely. Where an edit proves it, they may."""
    measures = {n.args[1:] for n in walk(attempt.tree) if isinstance(n, Call) and n.name == "E"}
    measures.discard(())

    def freed(node: Node) -> Node:
        node = rebuild(node, freed)
        match node:
            case Apply(head, args, _, derivatives) if is_probability(node):
                name = rf"\mathrm{{{head.name}[{signature(node)}]}}"
                return Apply(replace(head, name=name), args, "," * (len(args) - 1), derivatives)
            case Call("E", (inner, *_)) if len(measures) == 1:
                return call("E", inner)
        return node

    tree = Relation(attempt.tree.op, freed(attempt.tree.left), freed(attempt.tree.right))
    return attempt if tree == attempt.tree else replace(attempt, tree=tree)


def _sides(attempt: Attempt) -> tuple[set[Node], set[Node]]:
    """The unknowns before and after the step. Counts and identity matrices come and go freely."""
    tree, given = attempt.tree, attempt.given
    before, after = (given, (tree,)) if given else ((tree.left,), (tree.right,))
    nodes = list(walk(tree, *given))
    neutral = {
        n.domain[-1]
        for n in nodes
        if isinstance(n, Bind) and n.kind in ("sum", "prod") and n.domain[1:]
    }
    neutral |= {n for n in nodes if isinstance(n, Symbol) and letter_of(n.name) == "I"}
    return averaged_too(before) - neutral, averaged_too(after) - neutral


def _is_closed(attempt: Attempt) -> bool:
    """Whether both sides speak of the same unknowns, so that none was put in from outside."""
    before, after = _sides(attempt)
    return before == after


def _frees_an_index(tree: Relation) -> bool:
    """Whether an index runs free within a sum on one side only, as j does in ∑[i] y_j."""
    sums = [n for n in walk(tree) if isinstance(n, Bind) and n.kind in ("sum", "prod")]
    scripts = (s for n in walk(*sums) if isinstance(n, Symbol) for s in children(n))
    indices = symbols(*filter(is_index, scripts)) - symbols(*(n.variable for n in sums))
    return bool(indices & (free_names(tree.left) ^ free_names(tree.right)))


def _is_slow(attempt: Attempt) -> bool:
    return bool(attempt.given) or any(map(is_analytic, walk(attempt.tree)))


def _is_idle(attempt: Attempt) -> bool:
    """A row that is true by itself is not the one that was meant to follow."""
    return bool(attempt.given) and replace(attempt, given=()).is_provable


def _has_a_stray(attempt: Attempt) -> bool:
    """A symbol that stands only once cannot cancel, whatever the signs."""
    counts = Counter[Node](
        identity(n) for n in walk(attempt.tree, *attempt.given) if isinstance(n, Symbol)
    )
    return any(counts[name] == 1 for name in unknowns(attempt.tree))


def _unrelated(attempt: Attempt) -> str:
    before, after = _sides(attempt)
    names = sorted({plain(n.function if isinstance(n, Apply) else n) for n in before ^ after})
    if not names:
        return "not true for all values; if it is a premise, assume it"
    listed = ", ".join(names[:4]) + ", …" * (len(names) > 4)
    return f"rests on something about {listed} that was not read; define or assume it"

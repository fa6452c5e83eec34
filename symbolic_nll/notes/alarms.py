"""Whether a counterexample shows a slip, or only that the document knows more than was read.

The kernel takes undefined names to be free and unrelated. An author seldom means them so.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from symbolic_nll.kernel.verdict import Hint, Status, Verdict
from symbolic_nll.notes import conventions
from symbolic_nll.notes.context import HEAD_ONLY, Attempt, fullest, holds
from symbolic_nll.notes.integrands import integrands
from symbolic_nll.notes.names import is_moment, is_name, unknowns
from symbolic_nll.notes.situation import Standing
from symbolic_nll.proof.slips import edits
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    OPTIMA,
    Apply,
    Bind,
    Call,
    Derivative,
    Node,
    Number,
    Relation,
    Symbol,
    walk,
)

MAX_EDITS = 120
_ESTIMATES = (r"\hat", r"\bar", r"\tilde")


@dataclass(frozen=True)
class Suspect:
    """A link that the kernel has not proved, with all that bears on whether it is wrong."""

    reading: Reading
    attempts: Sequence[Attempt]
    standing: Standing
    ties: Sequence[frozenset[Node]] = ()  # the unknowns of each premise in force
    loose: bool = False  # the words say that constants are being dropped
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
        hint = self._slip(candidates, signs=True)
        doubt = None if hint else self._unless(attempt, refutation)
        if not hint and not doubt:
            hint = self._slip(candidates, signs=False)
            doubt = None if hint else self._needs_an_edit(attempt)
        if doubt := doubt or self._other_reading(attempt):
            return Verdict(Status.UNDECIDED, doubt)
        return replace(refutation, reason="", find_hint=lambda: hint)

    def _slip(self, attempts: Iterable[Attempt], *, signs: bool) -> Hint | None:
        """One small edit that proves the link. A wrong sign is a slip whatever else is unknown."""
        for hint, tree in islice(edits(self.reading), MAX_EDITS):
            if signs and hint.edit != "sign":
                break
            wanted = (hint.edit == "sign") == signs
            if (
                wanted
                and isinstance(tree, Relation)
                and any(a.of(tree).is_provable for a in attempts)
            ):
                return hint
        return None

    def _unless(self, attempt: Attempt, refutation: Verdict) -> str | None:
        """What else the author may know or mean."""
        context = attempt.context
        if not any(map(_is_closed, self.attempts)) and not self.is_bridged():
            return _unrelated(attempt)
        if self.loose:
            return "may hold only up to a constant"
        if _is_rounded(attempt.tree, refutation):
            return "holds only up to rounding"
        for other in conventions.other_bases(attempt.tree):
            if replace(attempt, tree=other).is_provable:
                return "holds if log is not the natural logarithm; write its base"
        for facts in conventions.hidden_assumptions(
            attempt.tree, context.shapes, context.speaks_of_labels
        ):
            if attempt.supposing(facts).is_provable:
                return f"holds if {' and '.join(map(plain, facts))}; if that is meant, assume it"
        return None

    def _needs_an_edit(self, attempt: Attempt) -> str | None:
        """Why a counterexample alone is not enough here."""
        if self.standing is not Standing.CLAIM:
            return "not true for all values; if it is a premise or a new case, assume or define it"
        if attempt is not fullest(self.attempts):
            return "false as written, but not decided once its names are unfolded"
        if self.is_bridged():
            return None
        names = unknowns(attempt.tree)
        if any(tie & names and len(tie - names) < 2 for tie in self.ties):
            return "false unless an earlier equation ties its unknowns together; assume that one"
        for node in _special(attempt.tree):
            return f"false for an arbitrary {plain(node)}; define it, or assume what is known of it"
        return None

    def _other_reading(self, attempt: Attempt) -> str | None:
        for other in self.reading.alternatives(settled_too=True):
            if isinstance(other, Relation) and _refutation(attempt.of(other)) is None:
                return f"false in its usual reading, but not as {plain(other)}; add brackets"
        return None


def _refutation(attempt: Attempt) -> Verdict | None:
    """A counterexample to the claim, or to its integrands where they decide it."""
    if attempt.verdict.status is Status.UNDECIDED:
        attempt = integrands(attempt) or attempt
    return attempt.verdict if attempt.verdict.status is Status.REFUTED else None


def _sides(attempt: Attempt) -> tuple[set[Node], set[Node]]:
    if attempt.given:
        return set().union(*map(unknowns, attempt.given)), unknowns(attempt.tree)
    return unknowns(attempt.tree.left), unknowns(attempt.tree.right)


def _is_closed(attempt: Attempt) -> bool:
    """Whether both sides speak of the same unknowns, so that none was put in from outside."""
    before, after = _sides(attempt)
    return before == after


def _unrelated(attempt: Attempt) -> str:
    before, after = _sides(attempt)
    names = sorted({plain(n.function if isinstance(n, Apply) else n) for n in before ^ after})
    if not names:
        return "not true for all values; if it is a premise, assume it"
    listed = ", ".join(names[:4]) + ", …" * (len(names) > 4)
    return f"rests on something about {listed} that was not read; define or assume it"


def _special(tree: Node) -> Iterator[Node]:
    """What has properties that go without saying: densities, moments, estimates, derivatives."""
    for node in walk(tree):
        match node:
            case Symbol(name) if name.startswith(_ESTIMATES) or "^{*}" in name:
                yield node
            case Derivative(body) if is_name(body):
                yield node
            case Bind(domain=(Call("set"),)):
                continue
            case Bind(kind, variable) if kind in OPTIMA:
                yield variable
            case Bind(body=body):
                yield from (n.function for n in walk(body) if isinstance(n, Apply))
            case _ if is_moment(node):
                yield node


def _is_rounded(tree: Node, refutation: Verdict) -> bool:
    example = refutation.counterexample
    places = [n.places for n in walk(tree) if isinstance(n, Number) and n.places]
    if not places or not example:
        return False
    try:
        left, right = Fraction(example.left), Fraction(example.right)
    except ValueError:
        return True
    return abs(left - right) <= Fraction(1, 10 ** min(places)) + abs(right) / 20

"""A claim with all that it leaves open, and the evidence for and against it.

A proof lists each supposition that it needs. A witness counts only if each reading has one.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from symbolic_nll.elaboration.suppositions import OTHER_CUSTOMS, Supposition
from symbolic_nll.kernel.witness import Refutation
from symbolic_nll.proof.attempts import Attempt, Written, tree_of
from symbolic_nll.search.inquiry import THOROUGH, Effort
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Node, Relation, Symbol, children, parts
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.showing import shown
from symbolic_nll.terms.work import rationed

MAX_NARROWED = 10  # suppositions that a proof is tried without, one by one
MAX_RIVALS = 8
WORK_TO_NARROW = 100_000


def _only_spares(rival: Node) -> bool:
    """A sign, independence or another custom may spare a claim, but is no reason to believe it."""
    first = parts(rival, "and")[0]
    return isinstance(first, Relation) and (
        first.op in ("<", "perp") or first.right in [*map(Symbol, OTHER_CUSTOMS)]
    )


def _needs(attempt: Attempt) -> int:
    return sum(len(theorem.conditions) for theorem in attempt.theorems)


class Proof(NamedTuple):
    attempt: Attempt
    suppositions: tuple[Node, ...]

    @property
    def is_outright(self) -> bool:
        return not (self.suppositions or any(each.conditions for each in self.attempt.theorems))

    @property
    def conditions(self) -> list[Node]:
        needed = (shown(each) for theorem in self.attempt.theorems for each in theorem.conditions)
        return [*dict.fromkeys((*self.suppositions, *needed))]


class Question:
    """`guesses` and `customs` are suppositions from outside the formulas, as from prose."""

    def __init__(
        self,
        claim: Written,
        given: Sequence[Written] = (),
        effort: Effort = Effort(),  # noqa: B008
        guesses: Sequence[Supposition] = (),
        customs: Callable[[Sequent], Iterable[Supposition]] = lambda _: (),
    ) -> None:
        self.plain = Attempt(claim, given, effort)
        self._guesses, self._customs = guesses, customs

    def about(self, claim: Written) -> "Question":
        """Another claim, put as this one was."""
        return Question(claim, self.plain.given, self.plain.effort, self._guesses, self._customs)

    def read_as(self, other: Node) -> "Question":
        """In another reading of its notation. A proof supposes that the two readings agree."""
        pairs = zip(children(tree_of(self.plain.claim)), children(other), strict=False)
        same = (Supposition(Relation("=", *pair)) for pair in pairs if pair[0] != pair[1])
        plain = self.plain
        return Question(other, plain.given, plain.effort, (*self._guesses, *same), self._customs)

    def supposing(self, conditions: Sequence[Node]) -> "Question":
        """With conditions that are assumed, and that a proof lists."""
        plain, guesses = self.plain, (*self._guesses, *map(Supposition, conditions))
        return Question(
            plain.claim, (*plain.given, *conditions), plain.effort, guesses, self._customs
        )

    @cached_property
    def _customary(self) -> tuple[Attempt, list[Supposition]]:
        """With every custom supposed that does not contradict the rest. One may suggest more."""
        attempt, kept, seen = self.plain, list[Supposition](), set[Supposition]()
        for is_first in (True, False):
            own = attempt.customs
            sequents = attempt.meaning.sequents if attempt.meaning and is_first else ()
            outside = (custom for sequent in sequents for custom in self._customs(sequent))
            offered = [custom for custom in dict.fromkeys((*own, *outside)) if custom not in seen]
            seen.update(offered)
            for group in [offered, *([each] for each in offered if offered[1:])] if offered else ():
                wider = attempt.supposing(each.condition for each in (*kept, *group))
                if wider.is_consistent() and (wider.meaning or not attempt.meaning):
                    attempt, kept = wider, [*kept, *group]
                    if group is offered:
                        break
        return attempt, kept

    @property
    def usual(self) -> Attempt:
        return self._customary[0]

    @cached_property
    def rivals(self) -> list[Attempt]:
        """The usual attempt, with each supposition in turn replaced, and then all the guesses."""
        usual, customs = self._customary
        found = (
            usual.supposing((*(c for c in usual.supposed if c != condition), rival))
            for condition, rivals in (*usual.guesses, *self._guesses, *customs)
            for rival in rivals
        )
        firsts = [guess.rivals[0] for guess in (*usual.guesses, *self._guesses) if guess.rivals]
        together = [usual.supposing((*usual.supposed, *firsts))] if firsts[1:] else []
        return [*islice(found, MAX_RIVALS), *together]

    def is_provable(self, variant: Node | None = None) -> bool:
        """The claim or a variant of it, under its customs, whichever of them are needed."""
        usual = self.usual
        if variant is None:
            return bool(usual.theorems)
        return bool(Attempt(variant, usual.given, usual.effort, usual.supposed).theorems)

    @cached_property
    def proof(self) -> Proof | None:
        if self.plain.theorems:
            return self._proof_by(self.plain)
        if self.plain.is_inconsistent:
            return None
        readings = (
            rival for rival in self.rivals if not any(map(_only_spares, rival.supposed[-1:]))
        )
        proving = (attempt for attempt in (self.usual, *readings) if attempt.theorems)
        if (attempt := next(proving, None)) is None:
            return None
        with rationed(WORK_TO_NARROW):
            for condition in attempt.supposed[::-1][:MAX_NARROWED] if attempt.supposed[1:] else ():
                fewer = attempt.supposing(other for other in attempt.supposed if other != condition)
                if fewer.supposed and fewer.theorems and _needs(fewer) <= _needs(attempt):
                    attempt = fewer
        return self._proof_by(attempt)

    def _proof_by(self, attempt: Attempt) -> Proof:
        """A guess is not needed if the claim is proved under each of its rivals too."""

        def is_idle(guess: Supposition) -> bool:
            others = (attempt.supposing((*attempt.supposed, rival)) for rival in guess.rivals)
            return bool(guess.rivals) and all(
                Proof(o, ()).is_outright and o.theorems for o in others
            )

        open_guesses = (
            g for g in (*attempt.guesses, *self._guesses) if not {*g.rivals} & {*attempt.supposed}
        )
        needed = [guess.condition for guess in open_guesses if not is_idle(guess)]
        return Proof(attempt, (*dict.fromkeys((*attempt.supposed, *needed)),))

    @cached_property
    def escape(self) -> str:
        """An ordinary reading that has no witness, in words; empty if there is none."""
        for rival in self.rivals:
            if not (rival.refutation or rival.is_inconsistent or rival.is_never_defined):
                return f"it is false as read, but may hold if {plain(rival.supposed[-1])}"
        if not isinstance(claim := self.plain.claim, Reading):
            return ""
        for other in claim.alternatives(settled_too=self.plain.effort.turns is not THOROUGH):
            if not self.about(other).refutation:
                topics = ", ".join(dict.fromkeys(c.topic for c in claim.choices if not c.settled))
                advice = f"add brackets to show {topics or 'a scope'}"
                return f"false in its usual reading, but not as {plain(other)}; {advice}"
        return ""

    @cached_property
    def refutation(self) -> Refutation | None:
        if self.proof or self.plain.is_inconsistent or self.usual.refutation is None:
            return None
        return None if self.escape else self.usual.refutation

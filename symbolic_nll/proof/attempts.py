"""A claim under one set of assumptions, put to the kernel only as far as is asked."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import takewhile
from typing import TypeVar

from symbolic_nll.elaboration.meaning import Meaning, elaborate
from symbolic_nll.elaboration.suppositions import Margin, Supposition
from symbolic_nll.kernel.rules.normalising import Inconsistent
from symbolic_nll.kernel.theorem import Theorem
from symbolic_nll.kernel.witness import Refutation
from symbolic_nll.search.inquiry import REPORT, Effort, Inquiry
from symbolic_nll.syntax.parser import Reading
from symbolic_nll.syntax.tree import Node, Relation, Symbol
from symbolic_nll.terms.work import Allowance, Undecidable

Written = Node | Reading  # a reading can be read again once more is known of its names
# A fault of ours must cost one step, and not the rest of a document.
_FAULTS = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
T = TypeVar("T")


def tree_of(written: Written) -> Node:
    return written.tree if isinstance(written, Reading) else written


class Attempt:
    """`supposed` are further assumptions, which the author did not make."""

    def __init__(
        self,
        claim: Written,
        given: Sequence[Written],
        effort: Effort,
        supposed: Sequence[Node] = (),
    ) -> None:
        self.claim, self.given, self.effort, self.supposed = claim, given, effort, supposed
        self.obstacle = ""
        self.is_inconsistent = False
        self._margin = Margin()

    def supposing(self, conditions: Iterable[Node]) -> "Attempt":
        """The same claim with these suppositions in place of the present ones."""
        supposed = (*dict.fromkeys(conditions),)
        return (
            self
            if supposed == self.supposed
            else Attempt(self.claim, self.given, self.effort, supposed)
        )

    @cached_property
    def _read(self) -> list[Written]:
        written = [self.claim, *self.given]
        for condition in self.supposed:
            written = [w.declaring(condition) if isinstance(w, Reading) else w for w in written]
        return written

    @cached_property
    def meaning(self) -> Meaning | None:
        claim, *given = map(tree_of, self._read)
        return self._guarded(lambda: elaborate(claim, (*given, *self.supposed), self._margin))

    @property
    def customs(self) -> Sequence[Supposition]:
        return self.meaning.customs if self.meaning else [*self._margin.customs]

    @cached_property
    def guesses(self) -> list[Supposition]:
        names = (name for each in self._read if isinstance(each, Reading) for name in each.products)
        factors = (
            Supposition(
                Relation("is", name, Symbol("scalar")), (Relation("is", name, Symbol("function")),)
            )
            for name in dict.fromkeys(names)
        )
        return [*factors, *(self.meaning.guesses if self.meaning else ())]

    @cached_property
    def inquiries(self) -> list[Inquiry]:
        return (
            [Inquiry(each, self.effort) for each in self.meaning.sequents] if self.meaning else []
        )

    @cached_property
    def theorems(self) -> list[Theorem]:
        """One for each link of the claim, or else none."""
        found = self._guarded(lambda: [*takewhile(bool, (i.theorem for i in self.inquiries))])
        return [*filter(None, found)] if found and len(found) == len(self.inquiries) else []

    @cached_property
    def refutation(self) -> Refutation | None:
        def refutation(inquiry: Inquiry) -> Refutation | None:
            return None if inquiry.theorem else inquiry.refutation

        found = (self._guarded(partial(refutation, inquiry)) for inquiry in self.inquiries)
        return next(filter(None, found), None)

    @property
    def is_never_defined(self) -> bool:
        """Whether its right side had no value at any point where its left side had one."""
        trials = [trial for inquiry in self.inquiries for trial in inquiry.trials]
        return bool(trials) and all(t.holds is None and not t.unchecked for t in trials)

    def is_consistent(self) -> bool:
        """As far as can be seen at once."""
        if self.inquiries:
            self._guarded(self.inquiries[0].check_hypotheses)
        return not self.is_inconsistent

    def _guarded(self, work: Callable[[], T]) -> T | None:
        try:
            with Allowance():
                return work()
        except Inconsistent:
            self.is_inconsistent = True
        except Undecidable as error:
            self.obstacle = self.obstacle or str(error)
        except _FAULTS as error:
            self.obstacle = f"the kernel failed with {error!r}; {REPORT}"
        return None

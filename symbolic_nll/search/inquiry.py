"""All that can be found out about one sequent: a theorem, a refutation, or only how it fared.

A theorem is given only if the sequent has a point where all is defined, and if it agrees with every
point that was tried.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from symbolic_nll.kernel.evaluation import entries
from symbolic_nll.kernel.rules.consequences import Consequence
from symbolic_nll.kernel.scalars import Imprecise
from symbolic_nll.kernel.theorem import Theorem, check_hypotheses, prove
from symbolic_nll.kernel.witness import Refutation, Unchecked, consequences, refute
from symbolic_nll.search.draws import POWER_TURNS
from symbolic_nll.search.lines import along_the_variable
from symbolic_nll.search.sampling import Infinite, Sampler, Trial, by_probing, by_quadrature
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.term import Pow, Relation
from symbolic_nll.terms.work import Allowance, Undecidable, Undefined

FIRST, SECOND, THOROUGH = (0,), (1,), (2, 3, *range(4, 120))
_ESTIMATED = (1, 0, 2, 5, 4, 6, 13, 8, 21, 9, 29)
REPORT = "please report this as a bug in symbolic-nll"
BUG = f"the proof and a sample point disagree; {REPORT}"


class Effort(NamedTuple):
    """How long to look. It changes what is found, never what is true."""

    work: int = 300_000
    turns: Sequence[int] = THOROUGH


class Inquiry:
    def __init__(self, sequent: Sequent, effort: Effort) -> None:
        self.sequent, self.effort = sequent, effort
        self.obstacle: Undecidable | None = None
        self.trials: list[Trial] = []  # rigorous ones
        self.estimates: list[Trial] = []
        self.unchecked = ""  # why a point at which the goal fails is no witness
        self.is_faulty = False
        self._tried: set[int] = set()
        self._refutation: Refutation | None = None

    @cached_property
    def test(self) -> Consequence:
        with Allowance(self.effort.work):
            return consequences(self.sequent)[0]

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.test.sequent)

    @cached_property
    def theorem(self) -> Theorem | None:
        """Raises Inconsistent if the hypotheses cannot all hold."""
        if not self.sampler.is_analytic:
            self._sample(FIRST)
        if self._fails():
            return None
        try:
            with Allowance(max(self.effort.work, 250 * min(self.sequent.goal.size, 20_000))):
                theorem = prove(self.sequent)
        except Undecidable as error:
            self.obstacle = error
            return None
        if theorem is None or not self._confirms(theorem):
            return None
        return theorem

    @cached_property
    def refutation(self) -> Refutation | None:
        turns = (*FIRST, *SECOND, *self.effort.turns)
        if self.test.is_necessary and not self._fails():
            self._sample(turns[:14] if self.sampler.is_analytic else (*turns, *self._for_powers()))
        if not self._refutation and self.test.kind in ("order", "better"):
            with self._looking():
                self._refutation = along_the_variable(self.sequent)
        if self._refutation and self.sampler.is_analytic and self._is_contradicted():
            self.is_faulty = True
        return None if self.is_faulty else self._refutation

    def check_hypotheses(self) -> None:
        """Raises Inconsistent if no point meets them, and a rule shows why."""
        if not self.sampler.is_analytic:
            self._sample(FIRST)
        if not self.trials:
            with Allowance(self.effort.work):
                check_hypotheses(self.sequent)

    def agreeing(self) -> int:
        """At how many points the goal has held, by estimates if there is no other way."""
        if self.sampler.is_analytic and sum(bool(t.holds) for t in self.trials) < 3:
            self._estimate(3)
            return sum(bool(trial.holds) for trial in self.estimates)
        return sum(bool(trial.holds) for trial in self.trials)

    def _fails(self) -> bool:
        return any(trial.holds is False and not trial.unchecked for trial in self.trials)

    def _for_powers(self) -> Sequence[int]:
        exponents = (term.right for term in self.sampler.plan.terms if isinstance(term, Pow))
        return (
            POWER_TURNS if self.effort.turns is THOROUGH and any(e.free for e in exponents) else ()
        )

    @contextmanager
    def _looking(self) -> Iterator[None]:
        try:
            with Allowance(self.effort.work):
                yield
        except Unchecked as error:
            self.unchecked = self.unchecked or str(error)
        except Undecidable as error:
            self.obstacle = self.obstacle or error

    def _sample(self, turns: Iterable[int], until_one_holds: bool = False) -> None:
        with self._looking():
            for trial in self.sampler.trials(self._fresh(turns)):
                self.trials.append(trial)
                if trial.holds is False:
                    self._refutation = refute(self.sequent, self.test.kind, trial.evaluate.point)
                if trial.holds is False or (trial.holds and until_one_holds):
                    break

    def _fresh(self, turns: Iterable[int]) -> Iterator[int]:
        for turn in turns:
            if turn not in self._tried:
                self._tried.add(turn)
                yield turn

    def _estimate(self, count: int, infinite: Infinite = by_quadrature) -> list[bool | None]:
        self.estimates = []
        with self._looking():
            self.estimates += islice(self.sampler.trials(_ESTIMATED, infinite, 1e-3), count)
        return [t.holds or (None if t.unchecked else t.holds) for t in self.estimates]

    def _confirms(self, theorem: Theorem) -> bool:
        """A disagreement is our fault, unless the theorem's conditions fail at that point."""
        if self.sampler.is_analytic:
            results = self._estimate(1)
            if results and True not in results:
                results = self._estimate(3)
            if True in results or False in results:
                self.is_faulty = True not in results and not theorem.conditions
                return True in results
            self._estimate(4, by_probing)
            return any(trial.holds is not None for trial in self.estimates)
        self._sample(SECOND)
        if theorem.conditions and not self._fails():
            self._sample((*self.effort.turns[:40], *self._for_powers()))
        if not any(trial.holds for trial in self.trials) and not self._fails():
            self._sample(THOROUGH, until_one_holds=True)
        undefined = any(trial.holds is None and not trial.unchecked for trial in self.trials)
        if self._fails() or (undefined and not theorem.conditions):
            self.is_faulty = not theorem.conditions
            return False
        return any(_is_inside(trial, theorem) for trial in self.trials if trial.holds)

    def _is_contradicted(self) -> bool:
        """Whether quadrature at the witness finds another value than the table did."""
        for trial in (trial for trial in self.trials if trial.holds is False):
            evaluate, goal = trial.evaluate, self.test.sequent.goal
            evaluate.infinite = partial(by_quadrature, self.test.sequent)
            with suppress(Imprecise, Undefined, Undecidable), Allowance(60_000):
                pairs = zip(goal.children, (trial.left, trial.right), strict=True)
                gaps = [evaluate.value(side) - value for side, value in pairs]
                return any(abs(gap) > 0 for each in gaps for gap in entries(each))
        return False


def _is_inside(trial: Trial, theorem: Theorem) -> bool:
    """sqrt(-x) = sqrt(x) is not worth a condition that only x = 0 meets."""
    closed = (c for c in theorem.conditions if isinstance(c, Relation) and c.op == ">=")
    try:
        return all(trial.evaluate.value(Relation(">", c.left, c.right)) for c in closed)
    except (Imprecise, Undefined):
        return False

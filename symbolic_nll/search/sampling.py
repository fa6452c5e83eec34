"""The points at which a comparison is tried."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, TypeVar

from flint import arb, fmpq

from symbolic_nll.kernel import closed_forms
from symbolic_nll.kernel.evaluation import ALLOWED, Evaluator, entries
from symbolic_nll.kernel.points import Outcome, Point, Value
from symbolic_nll.kernel.satisfaction import Unmet, unchecked
from symbolic_nll.kernel.scalars import Imprecise, Real
from symbolic_nll.kernel.witness import fails
from symbolic_nll.search import quadrature
from symbolic_nll.search.constraints import Solver, gap_of
from symbolic_nll.search.draws import PLAIN_TURNS, Draws
from symbolic_nll.search.proposals import Drawn, Plan, is_analytic
from symbolic_nll.terms.sequent import Sequent
from symbolic_nll.terms.term import (
    INFINITY,
    Bind,
    Call,
    Number,
    Relation,
    Space,
    Term,
    infinite_sign,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms.work import Undecidable, Undefined

T = TypeVar("T")
Infinite = Callable[[Sequent, Evaluator, Bind], Real]
_KINK_TURNS = range(8, 120, 3)
_OFF_KINK = [fmpq(side, size) for side in (1, 0, -1) for size in (2, 10**6)]


class Trial(NamedTuple):
    """`holds` is None where the left side is defined and the right is not."""

    holds: bool | None
    evaluate: Evaluator
    left: Value
    right: Value
    unchecked: Sequence[str] = ()


class Sampler:
    def __init__(self, sequent: Sequent) -> None:
        self.sequent, self.plan = sequent, Plan(sequent)
        self.equations = {bool(fact.variables) for fact in sequent.facts if gap_of(fact)}
        lawful = sequent.stating("law") and any(
            isinstance(term, Bind) and term.kind == "E" for term in self.plan.terms
        )
        terms = walk(sequent.goal, *filter(None, map(gap_of, sequent.facts)))
        self.is_analytic = bool(lawful) or any(map(is_analytic, terms))
        self.is_feasible = False  # whether any point has met the hypotheses

    @cached_property
    def special(self) -> list[fmpq]:
        """Just beyond each number in the goal, where a maximum or a case may turn."""
        values = []
        for term in islice(
            (t for t in walk(self.sequent.goal) if not t.free and not isinstance(t, Space)), 60
        ):
            with suppress(Imprecise, Undefined, Undecidable):
                values += [v for v in [Evaluator(Point()).value(term)] if isinstance(v, fmpq) and v]
        scales = (1, -1, 2, -2, fmpq(1, 2), fmpq(-1, 2))
        return [v * scale for v in dict.fromkeys(values) for scale in scales]

    @cached_property
    def kinks(self) -> list[Term]:
        return [kink for side in self.sequent.goal.children for kink in _kinks(side)]

    def at(
        self, turn: int, compute: Callable[[Evaluator], T], infinite: Infinite | None = None
    ) -> tuple[T, list[str]] | None:
        """`compute` at one point, and what is unchecked; None if a hypothesis or a domain fails."""
        point = Drawn(self.plan, Draws(turn, self.special if turn >= PLAIN_TURNS else []))
        evaluate = closed_forms.evaluator(self.sequent, point)
        if infinite:
            evaluate.infinite = partial(infinite, self.sequent)
        point.give_curves()
        if self.is_analytic and infinite is not by_probing:
            point.give_formulas()
        try:
            point.give_blocks(evaluate)
            self._solve(evaluate, point, compute)
            result = compute(evaluate)
            left_open = unchecked(self.sequent, evaluate)
        except (Imprecise, Undefined, Unmet):
            return None
        self.is_feasible = True
        return result, left_open

    def _solve(self, evaluate: Evaluator, point: Drawn, compute: Callable[[Evaluator], T]) -> None:
        solver, draws = Solver(evaluate, self.plan), point.draws
        if False in self.equations:
            solver.solve_all(quantified=False)
        if draws.turn in _KINK_TURNS and self.kinks:
            kink, offset = draws.random.choice(self.kinks), draws.random.choice(_OFF_KINK)
            with suppress(Imprecise, Undefined):
                solver.solve((subtract(kink, Number(offset)), {}))
        if True in self.equations:
            compute(evaluate)  # to learn which members are needed
            solver.solve_all(quantified=True)

    def trials(
        self, turns: Iterable[int], infinite: Infinite | None = None, slack: float = 1e-25
    ) -> Iterator[Trial]:
        for turn in turns:
            if found := self.at(turn, partial(self._compared, slack), infinite):
                yield found[0]._replace(unchecked=found[1]) if found[1] else found[0]

    def _compared(self, slack: float, evaluate: Evaluator) -> Trial:
        goal = self.sequent.goal
        assert isinstance(goal, Relation)
        left = evaluate.value(goal.left)
        try:
            right = evaluate.value(goal.right)
        except Undefined:
            return Trial(None, evaluate, left, None)
        if goal.op == "=" and isinstance(left, fmpq) and isinstance(right, fmpq):
            return Trial(left == right, evaluate, left, right)
        if fails(goal.op, left, right):
            return Trial(False, evaluate, left, right)
        pairs = zip(entries(left), entries(right), strict=True)
        blurred = [(a, a - b) for a, b in pairs if not (a > b or a < b or a == b)]
        if goal.op == "!=" and any(gap > 0 or gap < 0 for gap in entries(left - right)):
            blurred = []
        for a, gap in blurred:
            if 0 not in ALLOWED[goal.op] or not gap.rad() <= slack * (1 + abs(arb(a)).lower()):
                raise Imprecise
        return Trial(True, evaluate, left, right)


def _kinks(term: Term) -> Iterator[Term]:
    """What is zero where an absolute value or a case turns; under a sum, in its first term."""
    match term:
        case Call("abs" | "sign" | "floor", (inner,)):
            yield inner
        case Call("max" | "min", (left, right, *_)) | Relation(_, left, right):
            yield subtract(left, right)
        case Bind("sum" | "prod", index, (low, _), body):
            yield from _kinks(substitute(body, {index: low}))
            return
        case Bind():
            return
    for child in term.children if term.size < 2000 else ():
        yield from _kinks(child)


def by_quadrature(sequent: Sequent, evaluate: Evaluator, term: Bind) -> Real:
    """An estimate that owes nothing to the table, wherever there is a way to make one."""
    if term.kind not in ("int", "sum") or len(term.domain) != 2:
        return closed_forms.by_table(sequent, evaluate, term)
    if term.kind == "sum" and term.domain[1] is not INFINITY:
        raise Imprecise
    return quadrature.estimate(evaluate, term)


def by_probing(sequent: Sequent, evaluate: Evaluator, term: Bind) -> Real:
    """Any linear stand-in, which shows only that an arbitrary integrand can be defined."""
    if term.kind == "E":
        return evaluate.at(term.body, {term.variable: Outcome()})
    limited = len(term.domain) == 2 or term.kind == "lim"
    if limited and not any(variable.sort.slots for variable in term.free):
        return closed_forms.by_table(sequent, evaluate, term)
    if term.variable.sort.kind == "array":
        return evaluate.value(term.body)
    ends = [evaluate.value(end) for end in term.domain if limited and not infinite_sign(end)]
    if term.kind == "sum" or len(ends) == 2:
        inside = ends[0] if term.kind == "sum" else (ends[0] + ends[1]) / 2
    else:
        inside = ends[0] + (-1 if infinite_sign(term.domain[0]) else 1) if ends else fmpq(1, 3)
    return evaluate.at(term.body, {term.variable: inside})

"""Moving a point onto the assumed equations."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial

from flint import arb, fmpq, fmpq_mat

from symbolic_nll.kernel.evaluation import Evaluator, entries
from symbolic_nll.kernel.points import Leaf, Outcome, Value
from symbolic_nll.kernel.satisfaction import Unmet, instances, unchecked
from symbolic_nll.kernel.scalars import Imprecise, Real, is_whole
from symbolic_nll.search.proposals import Plan
from symbolic_nll.terms.sequent import Fact, Sequent
from symbolic_nll.terms.term import OUTCOME, Relation, Term, Variable, subtract
from symbolic_nll.terms.work import Undefined, spend

MAX_TRIES = 8
SECANT_STEPS = 16
MAX_BACKTRACKS = 5
Equation = tuple[Term, dict[Variable, Value]]  # what must be zero, and its quantified variables


def gap_of(fact: Fact) -> Term | None:
    body = fact.body
    return (
        subtract(body.left, body.right) if isinstance(body, Relation) and body.op == "=" else None
    )


class Solver:
    def __init__(self, evaluate: Evaluator, plan: Plan) -> None:
        self.evaluate, self.plan, self.table = evaluate, plan, evaluate.point.table
        self.held: set[Leaf] = set()  # values that an equation already depends on
        self.balls = 0

    def solve_all(self, *, quantified: bool) -> None:
        point = self.evaluate.point
        for fact in self.plan.sequent.facts:
            if bool(fact.variables) == quantified and (gap := gap_of(fact)):
                outcome = [variable for variable in fact.variables if variable.sort is OUTCOME]
                for _, env in list(instances(fact, point)) or [
                    ((), dict.fromkeys(fact.variables, fmpq(1)))
                ]:
                    for side in range(len(point.weights)) if outcome else [0]:
                        values = env | dict.fromkeys(outcome, Outcome({(): side}))
                        if all(self.evaluate.at(each, values) for each in fact.guard):
                            self.solve((gap, values))

    def _residual(self, equation: Equation) -> list[Real]:
        return entries(self.evaluate.at(*equation))

    def solve(self, equation: Equation) -> None:
        """Try each value in turn as the unknown, then each family scaled or solved for together."""
        point, table = self.evaluate.point, self.table
        point.touched = {}
        residual = self._residual(equation)
        touched = [leaf for leaf in reversed(point.touched) if leaf[0] not in self.plan.counts]
        free = sorted(touched, key=lambda leaf: (leaf in self.held, leaf[0].sort.kind == "integer"))
        families = [
            [leaf for leaf in free if leaf[0] is name]
            for name in dict.fromkeys(leaf[0] for leaf in free)
        ]
        if len(residual) == 1:
            moves = [[{leaf: fmpq(1)}] for leaf in free[:MAX_TRIES]]
            moves += [[{leaf: table[leaf] for leaf in group}] for group in families if group[1:]]
        else:
            moves = [[{leaf: fmpq(1)} for leaf in group] for group in families]
        attempts = [partial(self._linearly, equation, residual, move) for move in moves]
        unknowns = [leaf for leaf in free if leaf not in self.held and len(residual) == 1]
        attempts += [partial(self._by_secants, equation, leaf) for leaf in unknowns[:3]]
        before = {leaf: table[leaf] for leaf in free}
        if all(each == 0 for each in residual):
            attempts = []
        for attempt in (
            attempts if any(each > 0 or each < 0 for each in residual) or not self.balls else ()
        ):
            with suppress(Imprecise, Undefined):
                if attempt() and self._is_within_bounds(free):
                    break
            table.update(before)
        self.held.update(touched)

    def _linearly(
        self, equation: Equation, residual: list[Real], directions: list[dict[Leaf, Real]]
    ) -> bool:
        """One step of the secant method, which lands exactly if the equation is linear."""
        table, slopes = self.table, []
        start = {leaf: table[leaf] for direction in directions for leaf in direction}
        for direction in directions:
            table.update({each: start[each] + step for each, step in direction.items()})
            slopes.append([b - a for a, b in zip(residual, self._residual(equation), strict=True)])
            table.update(start)
        exact = (each for row in slopes for each in row if isinstance(each, fmpq))
        spend(len(slopes) ** 2 * sum(each.height_bits() for each in exact) // 2000)
        for direction, size in zip(directions, _solution(slopes, residual), strict=True):
            table.update({each: table[each] + size * step for each, step in direction.items()})
        return all(each == 0 for each in self._residual(equation))

    def _by_secants(self, equation: Equation, leaf: Leaf) -> bool:
        """A root that is a simple fraction, or else a ball around it, wider than earlier ones."""

        def height(x: Real) -> Real:
            self.table[leaf] = x
            return arb(self._residual(equation)[0]).mid()

        a = arb(self.table[leaf]).mid()
        b = (a * fmpq(15, 16) + fmpq(1, 64)).mid()
        low, high = height(a), height(b)
        for _ in range(SECANT_STEPS):
            if abs(b - a) < 1e-65 or high == low:
                break
            step = (high * (a - b) / (high - low)).mid()
            for _ in range(MAX_BACKTRACKS):
                if abs(step) < 1e-3 or self._improves(height, b + step, high):
                    break
                step = (step / 4).mid()
            else:
                return False
            a, b, low = b, (b + step).mid(), high
            high = height(b)
        if not (abs(high) < 1e-60 and abs(b) < 1e15):
            return False
        near = Fraction(float(b)).limit_denominator(10**5)
        self.table[leaf] = fmpq(near.numerator, near.denominator)
        if self._residual(equation)[0] == 0:
            return True
        self.balls += 1
        self.table[leaf] = arb(b, 10.0 ** (4 * self.balls - 59))
        return True

    @staticmethod
    def _improves(height: Callable[[Real], Real], x: Real, before: Real) -> bool:
        try:
            return bool(abs(height(x.mid())) < abs(before))
        except (Imprecise, Undefined):
            return False

    def _is_within_bounds(self, moved: list[Leaf]) -> bool:
        if any(leaf[0].sort.kind == "integer" and not is_whole(self.table[leaf]) for leaf in moved):
            return False
        sequent, names = self.plan.sequent, {leaf[0] for leaf in moved}
        bounds = (f for f in sequent.facts if not gap_of(f) and not f.free.isdisjoint(names))
        try:
            unchecked(Sequent(sequent.goal, (*bounds,)), self.evaluate)
        except Unmet:
            return False
        return True


def _solution(columns: list[list[Real]], residual: list[Real]) -> list[Real]:
    if not all(isinstance(cell, fmpq) for column in (*columns, residual) for cell in column):
        raise Imprecise
    reduced, rank = fmpq_mat([*columns, [-cell for cell in residual]]).transpose().rref()
    steps = [fmpq(0)] * len(columns)
    for row in reduced.tolist()[:rank]:
        pivot = next(i for i, cell in enumerate(row) if cell)
        if pivot == len(columns):
            raise Undefined
        steps[pivot] = row[-1]
    return steps

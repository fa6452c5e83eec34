"""The only way to a Refutation: a point that meets every hypothesis, where the goal fails."""

from contextlib import suppress
from functools import lru_cache

from flint import fmpq

from symbolic_nll.kernel import closed_forms, finite
from symbolic_nll.kernel.enclosures import Bracket, Line
from symbolic_nll.kernel.evaluation import ALLOWED, Evaluator, entries
from symbolic_nll.kernel.points import Point, Value
from symbolic_nll.kernel.rules import optima, properties, proportion
from symbolic_nll.kernel.rules.consequences import Consequence
from symbolic_nll.kernel.satisfaction import Unmet, unchecked
from symbolic_nll.kernel.scalars import Imprecise, is_whole
from symbolic_nll.kernel.seal import SEAL, Sealed
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES, Sequent, is_optimum
from symbolic_nll.terms.term import Call, Relation
from symbolic_nll.terms.work import Undefined


class Refutation(Sealed):
    """The sequent is false at the point. `kind` says of what the `values` are."""

    def __init__(
        self, seal: object, sequent: Sequent, point: Point, kind: str, *values: Value
    ) -> None:
        super().__init__(seal)
        self.sequent, self.point, self.kind, self.values = sequent, point, kind, values


class Unchecked(Exception):
    """The goal fails at the point, but some hypothesis could not be checked there."""


@lru_cache(maxsize=8)
def consequences(sequent: Sequent) -> list[Consequence]:
    """The comparisons by which the goal can be put to the test."""
    return [finite.special_case(test) or test for test in _comparisons(sequent)]


def _comparisons(sequent: Sequent) -> list[Consequence]:
    match sequent.goal:
        case Call("propto"):
            return [proportion.consequence(sequent)]
        case Call(name) if name in MATRIX_PROPERTIES:
            return [properties.consequence(sequent)]
        case Relation(_, left, _) if is_optimum(left):
            return optima.consequences(sequent)
    return [Consequence("sides", sequent, sequent.goal.children)]


def refute(sequent: Sequent, kind: str, point: Point) -> Refutation | None:
    """If the consequence of this kind fails at the point."""
    for test in consequences(sequent):
        if test.kind == kind and test.is_necessary:
            evaluate, goal = _evaluator(test.sequent, point), test.sequent.goal
            assert isinstance(goal, Relation)
            with suppress(Imprecise, Undefined, Unmet):
                if fails(goal.op, evaluate.value(goal.left), evaluate.value(goal.right)):
                    values = [*map(evaluate.value, test.shown)]
                    _admit(test.sequent, evaluate)
                    return Refutation(SEAL, sequent, point, kind, *values)
    return None


def refute_on_a_line(
    sequent: Sequent, point: Point, first: int, bracket: Bracket, better: fmpq
) -> Refutation | None:
    """If one objective has all its optima within the bracket, and the other a better point."""
    problem = optima.problem_of(sequent)
    with suppress(Imprecise, Undefined, Unmet):
        line = Line(problem, _evaluator(problem.sequent, point))
        ours, theirs = problem.objectives[first], problem.objectives[1 - first]
        if (spans := line.enclosure(ours, bracket)) and line.is_beaten(theirs, spans, better):
            _admit(problem.sequent, line.evaluate)
            return Refutation(SEAL, sequent, point, "line", first, sum(spans[0]) / 2, better)
    return None


def fails(op: str, left: Value, right: Value) -> bool:
    """Whether the relation surely fails. A ball that holds 0 shows nothing."""
    gaps = entries(left - right)
    if op == "!=":
        return all(gap == 0 for gap in gaps)
    signs = (1 if gap > 0 else -1 if gap < 0 else 0 if gap == 0 else None for gap in gaps)
    return any(sign is not None and sign not in ALLOWED[op] for sign in signs)


def _evaluator(sequent: Sequent, point: Point) -> Evaluator:
    space = Point(sequent)
    if (point.weights, point.alike) != (space.weights, space.alike):
        raise ValueError("the point was made for other hypotheses")
    return closed_forms.evaluator(sequent, point)


def _admit(sequent: Sequent, evaluate: Evaluator) -> None:
    left_open = unchecked(sequent, evaluate)
    point = evaluate.point
    for (variable, *_), value in point.table.items():
        if variable.sort.kind == "integer" and not is_whole(value):
            raise Unmet
    if any(function.sort.kind != "real" or function.sort.random for function in point.formulas):
        raise Unmet
    if finite.has_marginals(sequent):
        left_open.append("no small distribution could be made to stand for its own")
    if left_open:
        raise Unchecked(left_open[0])

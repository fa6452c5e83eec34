"""Moving a point onto the assumed equations, and checking that it meets every assumption."""

from collections.abc import Iterator
from itertools import islice

from flint import arb, fmpq, fmpq_mat

from symbolic_nll.kernel.numeric.evaluate import Evaluator, Value, entries
from symbolic_nll.kernel.numeric.points import Leaf, Point
from symbolic_nll.kernel.numeric.scalars import Imprecise, Real, power
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.verdict import Undefined
from symbolic_nll.syntax.tree import (
    TWO,
    Add,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
    children,
    free_names,
    walk,
)

Instance = tuple[Node, dict[str, Value]]
MAX_TRIES = 8


def instances(point: Point) -> Iterator[Instance]:
    """The general facts at every index and argument that the point has a value for."""
    problem = point.problem
    for name, indices, part in list(point.leaves):
        if "coefficient" in part:
            continue
        for template in problem.sampled.get(name, ()):
            values = indices or (1,) * len(template.pattern)
            if any(isinstance(value, tuple) for value in values):
                continue  # a vector argument; a direct bound has been met by the draw
            pairs = list(zip(template.pattern, values, strict=True))
            if all(
                isinstance(slot, str) or Evaluator(point).value(slot) == value
                for slot, value in pairs
            ):
                yield (
                    template.fact,
                    {slot: fmpq(value) for slot, value in pairs if isinstance(slot, str)},
                )


class Constraints:
    def __init__(self, evaluator: Evaluator, point: Point) -> None:
        self.evaluator, self.point = evaluator, point
        self.held: set[Leaf] = set()  # values that an equation already depends on
        self.certain: list[Instance] = []  # equations solved with an inexact value

    def _residual(self, instance: Instance) -> list[Real]:
        fact, env = instance
        assert isinstance(fact, Relation)
        with self.evaluator.binding(env):
            left, right = (entries(self.evaluator.value(side)) for side in (fact.left, fact.right))
        return [a - b for a, b in zip(left, right, strict=True)]

    def solve_particular(self) -> None:
        self._solve_each([(fact, {}) for fact in self.point.problem.facts])

    def solve_general(self) -> None:
        self._solve_each(list(instances(self.point)))

    def _solve_each(self, facts: list[Instance]) -> None:
        for instance in facts:
            if isinstance(instance[0], Relation) and instance[0].op == "=":
                self.solve(instance)

    def solve(self, instance: Instance) -> None:
        """Try each value in turn as the unknown, then each family scaled or solved for together."""
        point = self.point
        point.touched = {}
        residual = self._residual(instance)
        touched = [leaf for leaf in reversed(point.touched) if leaf[0] not in point.problem.counts]
        free = sorted(
            touched, key=lambda leaf: (leaf in self.held, leaf[0] in point.problem.integers)
        )
        families = [
            [leaf for leaf in free if leaf[0] == name]
            for name in dict.fromkeys(leaf[0] for leaf in free)
        ]
        if len(residual) == 1:
            moves = [[{leaf: fmpq(1)}] for leaf in free[:MAX_TRIES]]
            moves += [
                [{leaf: point.leaves[leaf] for leaf in group}] for group in families if group[1:]
            ]
        else:
            moves = [[{leaf: fmpq(1)} for leaf in group] for group in families]
        for directions in moves if not all(map(_is_zero, residual)) else ():
            before = {leaf: point.leaves[leaf] for direction in directions for leaf in direction}
            try:
                if self._moved(instance, residual, directions, before) and self._others_hold():
                    break
            except (Imprecise, Undefined):
                pass
            point.leaves.update(before)
            self.certain = [each for each in self.certain if each is not instance]
        self.held.update(touched)

    def _moved(
        self,
        instance: Instance,
        residual: list[Real],
        directions: list[dict[Leaf, Real]],
        start: dict[Leaf, Real],
    ) -> bool:
        """One step of the secant method, which lands exactly if the equation is linear."""
        leaves, slopes = self.point.leaves, []
        (leaf, *more), squared = start, False
        if not more and _degree(instance[0], leaf[0], squares=True) == 1 != _degree(
            instance[0], leaf[0]
        ):
            squared = True
        for direction in directions:
            leaves.update({each: start[each] + step for each, step in direction.items()})
            slopes.append([b - a for a, b in zip(residual, self._residual(instance), strict=True)])
            leaves.update(start)
        if len(directions) == len(residual) == 1:
            if not (slopes[0][0] > 0 or slopes[0][0] < 0):
                return False
            steps = [-residual[0] / slopes[0][0]]
        else:
            steps = _solution(slopes, residual)
        for direction, size in zip(directions, steps, strict=True):
            leaves.update({each: leaves[each] + size * step for each, step in direction.items()})
        if squared:
            leaves[leaf] = power(start[leaf] ** 2 + steps[0] * (2 * start[leaf] + 1), fmpq(1, 2))
        if all(map(_is_zero, after := self._residual(instance))):
            return True
        linear = (
            not more and leaf not in self.held and (squared or _degree(instance[0], leaf[0]) == 1)
        )
        if linear and len(after) == 1 and arb(after[0]).contains(0):
            self.certain.append(instance)
            return True
        return False

    def _others_hold(self) -> bool:
        return self.all_hold(equations=False)

    def all_hold(self, *, equations: bool = True) -> bool:
        point, problem = self.point, self.point.problem
        for (name, _, part), value in list(point.leaves.items()):
            if name in problem.integers and not (isinstance(value, fmpq) and value.q == 1):
                return False
            if name in problem.finite and not any(
                self.evaluator.value(m) == value for m in problem.finite[name]
            ):
                return False
            if "outcome" in part and not point.is_within_bounds(self.evaluator, name, value):
                return False
        for instance in [*((fact, {}) for fact in problem.facts), *islice(instances(point), 2000)]:
            fact, env = instance
            if isinstance(fact, Relation) and fact.op == "=":
                if (
                    equations
                    and instance not in self.certain
                    and not all(map(_is_zero, self._residual(instance)))
                ):
                    return False
                continue
            with self.evaluator.binding(env):
                if not self.evaluator.holds(fact):
                    return False
        return True


def _is_zero(value: Real) -> bool:
    return bool(value == 0)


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


def _degree(node: Node, name: str, *, squares: bool = False) -> int:
    """An upper bound on the degree in a family, or in its square; 2 stands for anything higher."""
    match node:
        case Pow(Symbol() as base, exponent) if squares and exponent == TWO:
            return int(family(base) == name)
        case Symbol():
            return (1 + squares) * (family(node) == name)
        case Add() | Neg() | Relation():
            return max(_degree(child, name, squares=squares) for child in children(node))
        case Mul(factors):
            return min(2, sum(_degree(factor, name, squares=squares) for factor in factors))
        case Call("provided", (inner, *_)):
            return _degree(inner, name, squares=squares)
        case Div(top, bottom) if not _degree(bottom, name):
            return _degree(top, name, squares=squares)
        case Bind("sum", _, ends, body) if not any(name in free_names(end) for end in ends):
            return _degree(body, name, squares=squares)
    return 2 * any(family(inner) == name for inner in walk(node))

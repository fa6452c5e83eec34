"""A sample point. Values are drawn when first needed, within their stated bounds."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import product
from typing import Any

from flint import fmpq

from symbolic_nll.kernel.numeric import stand_ins
from symbolic_nll.kernel.numeric.draws import Draws, numbers, within
from symbolic_nll.kernel.numeric.evaluate import (
    Evaluator,
    Value,
    entries,
    identity,
    matrix,
)
from symbolic_nll.kernel.numeric.scalars import Imprecise, Real, extreme
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Undefined
from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax.tree import MIRRORED, Apply, Call, Node, Relation, Symbol

Part = tuple[Hashable, ...]
Leaf = tuple[str, tuple[Any, ...], Part]  # family, indices, and which part of it
Limit = tuple[str, Node, tuple[str | Node, ...]]  # name `op` bound, for indices like the pattern


_WEIGHTS = numbers("1/2 1/3 1/6")


class NeedsFormula(Exception):
    """A function cannot be a table of values here: it is differentiated or taken at a ball."""


def limits_of(problem: Problem) -> dict[str, list[Limit]]:
    """The facts that bound one name directly."""
    limits: dict[str, list[Limit]] = {}
    general = [template for templates in problem.sampled.values() for template in templates]
    for pattern, fact in [
        *(((), f) for f in problem.facts),
        *((t.pattern, t.fact) for t in general),
    ]:
        if isinstance(fact, Relation) and fact.op in (*MIRRORED, "!="):
            for side, op, bound in (
                (fact.left, fact.op, fact.right),
                (fact.right, MIRRORED.get(fact.op, fact.op), fact.left),
            ):
                if family(side) and (pattern or not family(side).endswith(("_", "^", ")"))):
                    limits.setdefault(family(side), []).append((op, bound, pattern))
    return limits


class Point:
    def __init__(
        self, problem: Problem, limits: dict[str, list[Limit]], draws: Draws, smooth: set[str]
    ) -> None:
        self.problem, self.limits, self.draws = problem, limits, draws
        self.smooth = smooth  # the functions that need a formula
        self.leaves: dict[Leaf, Real] = {}
        self.touched: dict[Leaf, None] = {}
        self.arrays: dict[Leaf, Value] = {}
        self.formulas: dict[Leaf, tuple[int, str, dict[str, Real]]] = {}
        self.candidate: dict[str, str] = {}  # which of two values or functions a name has now
        self._drawing: set[str] = set()
        self._outcome: dict[Hashable, int] | None = None

    def scalar(self, evaluator: Evaluator, node: Symbol) -> Real:
        if node.name == r"\infty":
            raise Undefined
        if not (node.sub or node.sup):
            return self._leaf(evaluator, node.name, ())
        return self._leaf(evaluator, family(node), _indices(evaluator, node))

    def _leaf(
        self,
        evaluator: Evaluator,
        name: str,
        indices: tuple[Any, ...],
        *part: Hashable,
        bounded: bool = True,
    ) -> Real:
        if self._outcome is not None and (
            name in self.problem.random or name.partition("(")[0] in self.problem.random
        ):
            independent = bool(self.problem.independent)
            part = (
                *part,
                "outcome",
                self._outcome.setdefault((name, indices) if independent else (), 0),
            )
            for sense, who in self.problem.independent:
                if sense == "iid" and name in who:
                    name, indices = min(who), ()
        if name in self.candidate:
            part = (*part, self.candidate[name])
        leaf = (name, indices, part)
        if leaf not in self.leaves:
            self.leaves[leaf] = self._draw(evaluator, name if bounded else "", indices)
        self.touched[leaf] = None
        return self.leaves[leaf]

    def _bounds(
        self, evaluator: Evaluator, name: str, indices: tuple[Any, ...]
    ) -> list[tuple[str, Real]]:
        if name in self._drawing:
            raise Imprecise
        bounds = []
        self._drawing.add(name)
        outer = evaluator.env
        for op, bound, pattern in self.limits.get(name, ()):
            evaluator.env = {
                slot: fmpq(i)
                for slot, i in zip(pattern, indices, strict=False)
                if isinstance(slot, str) and not isinstance(i, tuple)
            }
            try:
                if all(
                    isinstance(slot, str) or evaluator.value(slot) == i
                    for slot, i in zip(pattern, indices, strict=False)
                ):
                    bounds.append((op, evaluator.value(bound)))
            except (Imprecise, Undefined):
                continue  # this bound depends on what is being drawn; it is checked afterwards
        evaluator.env = outer
        self._drawing.discard(name)
        return bounds

    def is_within_bounds(self, evaluator: Evaluator, name: str, value: Real) -> bool:
        return within(value, self._bounds(evaluator, name, ()))

    def _draw(self, evaluator: Evaluator, name: str, indices: tuple[Any, ...]) -> Real:
        problem = self.problem
        spend(10)
        bounds = self._bounds(evaluator, name, indices) if name in self.limits else []
        if name in problem.finite:
            return self.draws.member([*map(evaluator.value, problem.finite[name])], bounds)
        if name not in problem.counts:
            return self.draws.number(bounds, whole=name in problem.integers)
        # Sums whose ranges are not written may well have the same one.
        unwritten = (v for (other, _, _), v in self.leaves.items() if other[:2] == name[:2] == "#n")
        return next(unwritten, None) or self.draws.count(bounds, vary=len(problem.counts) > 1)

    def applied(self, evaluator: Evaluator, node: Apply, *part: Hashable) -> Real:
        head = node.function
        values = [evaluator.value(arg) for arg in (*node.args, *reversed(head.sub + head.sup))]
        name = family(Apply(head, node.args, node.separators))
        part = (*part, *([self.candidate[head.name]] if head.name in self.candidate else []))
        flat = [entry for value in values for entry in entries(value)]
        if name not in self.smooth:
            if node.derivatives or not all(isinstance(entry, fmpq) for entry in flat):
                self.smooth.add(name)
                raise NeedsFormula
            ordered = [*reversed(values[len(node.args) :]), *values[: len(node.args)]]
            return self._leaf(evaluator, name, tuple(map(_key, ordered)), *part)
        if node.derivatives and len(flat) != len(values):
            raise Imprecise
        return self._by_formula(evaluator, name, flat, node.derivatives, part)

    def _by_formula(
        self, evaluator: Evaluator, name: str, flat: list[Real], orders: tuple[int, ...], part: Part
    ) -> Real:
        arity = len(flat)
        if not all(template.is_plain_bound for template in self.problem.sampled.get(name, ())):
            self.problem.doubts.append("a function could not be made to meet its assumptions")
        ordinary = [(">", fmpq(0))] * self.problem.lenient
        bounds = self._bounds(evaluator, name, ()) if name in self.limits else ordinary
        ends = {
            mark: extreme([value for op, value in bounds if op[0] == mark], side)
            for mark, side in (("<", -1), (">", 1))
            if any(op[0] == mark for op, _ in bounds)
        }
        env = {stand_ins.name("low" if mark == ">" else "high"): end for mark, end in ends.items()}
        for i, key in enumerate(stand_ins.coefficients(arity)):
            env[key] = self._leaf(evaluator, name, (), *part, "coefficient", i, bounded=False)
        self.formulas[name, (), part] = arity, "".join(ends), env
        with evaluator.binding(env | dict(zip(stand_ins.arguments(arity), flat, strict=True))):
            return evaluator.value(stand_ins.formula(arity, "".join(ends), orders))

    def array(self, evaluator: Evaluator, node: Node, rows: int, columns: int) -> Value:
        name = family(node)
        spend(rows * columns)
        if isinstance(node, Apply):
            return matrix(
                [[self.applied(evaluator, node, i, j) for j in range(columns)] for i in range(rows)]
            )
        assert isinstance(node, Symbol)
        indices = _indices(evaluator, node)
        words = self.problem.properties.get(name, set())
        shape = self.problem.shapes[name]
        if (
            self.problem.lenient
            and shape[0] == shape[1]
            and not words & {"orthogonal", "idempotent"}
        ):
            words = {"positive definite"}

        def drawn(height: int, width: int, *, mirrored: bool = False) -> Value:
            cells = [
                [(min(i, j), max(i, j)) if mirrored else (i, j) for j in range(width)]
                for i in range(height)
            ]
            return matrix(
                [
                    [self._leaf(evaluator, name, indices, *cell, bounded=False) for cell in row]
                    for row in cells
                ]
            )

        if (words - {"matrix", "orthogonal"} and rows != columns) or (
            "orthogonal" in words and rows < columns
        ):
            raise Undefined
        try:
            value = _with_properties(drawn, rows, columns, words)
        except ZeroDivisionError:
            raise Undefined from None
        if self._outcome is None or name not in self.problem.random:
            self.arrays[name, indices, (self.candidate.get(name),)] = value
        return value

    def expectation(self, evaluator: Evaluator, node: Call) -> Value:
        """On three joint outcomes, or on two for each variable where some are independent."""
        outer = self._outcome
        weights = [fmpq(1, 3), fmpq(2, 3)] if self.problem.independent else _WEIGHTS
        try:
            members: dict[Hashable, int] = {}
            self._outcome = members
            evaluator.value(node.args[0])
            if len(members) > 8:
                raise Imprecise
            mean = None
            for outcome in product(range(len(weights)), repeat=len(members)):
                self._outcome = dict(zip(members, outcome, strict=True))
                term = evaluator.value(node.args[0])
                if len(self._outcome) > len(members):
                    raise Imprecise
                for each in outcome:
                    term = term * weights[each]
                mean = term if mean is None else mean + term
            return mean
        finally:
            self._outcome = outer


def _indices(evaluator: Evaluator, node: Symbol) -> tuple[Any, ...]:
    return (*map(_key, map(evaluator.value, node.sub + node.sup)),)


def _key(value: Value) -> Any:
    if isinstance(value, fmpq):
        return int(value) if value.q == 1 else value
    if not all(isinstance(entry, fmpq) for entry in entries(value)):
        raise Imprecise
    return tuple(entries(value))


def _with_properties(drawn: Any, rows: int, columns: int, words: set[str]) -> Value:
    one = identity(rows)
    if "orthogonal" in words:
        if words & {"symmetric", "idempotent"}:
            return one
        skew = drawn(rows, rows) - drawn(rows, rows).transpose()
        rotation = (one - skew) * (one + skew).inv()  # Cayley's transform
        reflect = -1 if drawn(1, 1)[0, 0] < 0 else 1
        return matrix(
            [[rotation[i, j] * (1 if j else reflect) for j in range(columns)] for i in range(rows)]
        )
    if "idempotent" in words:
        u = drawn(rows, 2) * matrix([[fmpq(1)], [fmpq(0)]])
        v = u if "symmetric" in words else drawn(rows, 2) * matrix([[fmpq(0)], [fmpq(1)]])
        return one if "invertible" in words else u * (v.transpose() * u).inv() * v.transpose()
    if words & {"positive definite", "positive semidefinite"}:
        root = drawn(rows, rows)
        return root * root.transpose() + one * int("positive definite" in words)
    value = drawn(rows, columns, mirrored="symmetric" in words)
    if "invertible" in words:
        value.inv()
    return value

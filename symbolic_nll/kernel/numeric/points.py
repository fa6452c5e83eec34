"""A sample point. Values are drawn when first needed, small ones first, within their stated bounds."""

from __future__ import annotations

import random
from collections.abc import Hashable
from functools import cache
from itertools import product
from typing import Any

from flint import fmpq

from symbolic_nll.kernel.numeric.evaluate import (
    ALLOWED,
    Evaluator,
    Value,
    entries,
    identity,
    matrix,
)
from symbolic_nll.kernel.numeric.scalars import Imprecise, Real, sign_of
from symbolic_nll.kernel.problem.derivatives import derivative
from symbolic_nll.kernel.problem.primitives import family, table
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Undefined
from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax.tree import Apply, Call, Node, Relation, Symbol

Leaf = tuple[str, tuple[Any, ...], tuple[Hashable, ...]]  # family, indices, and which part of it
Limit = tuple[str, Node, tuple[str | Node, ...]]  # name `op` bound, for indices like the pattern


def _numbers(text: str) -> list[fmpq]:
    return [fmpq(*map(int, word.split("/"))) for word in text.split()]


_SMALL = _numbers("2 3 5 4 7 6 9 8 11 10 13")
_MIXED = _numbers("-1 2 -2 3 1/2 -3 1 -1/2 3/2 4 1/3 -4 5 5/2")
_TIES = _numbers("0 1 -1 0 1 2 1/2")
_SHARES = _numbers("1/3 1/4 3/4 2/3 1/5 3/5 1/10 9/10 1/2")
_EXTREME = _numbers("100 -100 1/100 -1/100 10000 1/1000000 -30 30 17/7 -23/11 1/1000 1000000")
_EDGES = _numbers("1/50 49/50 1/1000 999/1000 1/1000000000 999999999/1000000000")
_WEIGHTS = _numbers("1/2 1/3 1/6")
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
PLAIN_ROUNDS = 24


class NeedsFormula(Exception):
    """A function cannot be a table of values here: its argument is inexact, or it is differentiated."""


def limits_of(problem: Problem) -> dict[str, list[Limit]]:
    """The facts that bound one name directly."""
    limits: dict[str, list[Limit]] = {}
    general = [
        t for group in (problem.templates, problem.sampled) for ts in group.values() for t in ts
    ]
    for pattern, fact in [
        *(((), f) for f in problem.facts),
        *((t.pattern, t.fact) for t in general),
    ]:
        if isinstance(fact, Relation) and fact.op in _FLIPPED:
            for side, op, bound in (
                (fact.left, fact.op, fact.right),
                (fact.right, _FLIPPED[fact.op], fact.left),
            ):
                if family(side) and (pattern or not family(side).endswith(("_", "^", ")"))):
                    limits.setdefault(family(side), []).append((op, bound, pattern))
    return limits


class Point:
    def __init__(
        self,
        problem: Problem,
        limits: dict[str, list[Limit]],
        turn: int,
        special: list[fmpq],
        smooth: set[str],
    ) -> None:
        self.problem, self.limits, self.turn, self.smooth = problem, limits, turn, smooth
        self.special = special  # numbers near those in the claim
        self.random = random.Random(turn)
        self.leaves: dict[Leaf, Real] = {}
        self.touched: dict[Leaf, None] = {}
        self.arrays: dict[Leaf, Value] = {}
        self.candidate: dict[str, int] = {}  # which of two functions a name stands for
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
            indices = (
                () if independent and "(" not in name and self._is_identical(name) else indices
            )
        leaf = (name, indices, part)
        self.touched[leaf] = None
        if leaf not in self.leaves:
            self.leaves[leaf] = self._draw(evaluator, name if bounded else "", indices)
        return self.leaves[leaf]

    def _is_identical(self, name: str) -> bool:
        return any(sense == "iid" and name in who for sense, who in self.problem.independent)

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
        return _within(value, self._bounds(evaluator, name, ()))

    def _draw(self, evaluator: Evaluator, name: str, indices: tuple[Any, ...]) -> Real:
        problem, turn = self.problem, self.turn
        spend(10)
        bounds = self._bounds(evaluator, name, indices) if name in self.limits else []
        if name in problem.finite:
            pool = [evaluator.value(member) for member in problem.finite[name]]
            self.random.shuffle(pool)
        elif name in problem.counts:
            first = (
                (2, 3, 2, 1)[turn]
                if turn < 4
                else self.random.choice((1, 2, 2, 3, 3, 4, 5, 6, 9)[: 5 + turn // 8])
            )
            first = (
                self.leaves.setdefault(("#", (), ()), fmpq(first))
                if name.startswith("#n")
                else first
            )
            first += (
                turn in (1, 2)
                and bool(problem.shapes)
                and self.random.choice((-1, 0, 0) if turn == 1 else (0, 1))
            )
            pool = [fmpq(first), *_SMALL, fmpq(1)]
        else:
            pool = self._pool(name)
        if name in problem.integers:
            pool = [value for value in pool if value.q == 1]
        if (
            problem.lenient
            and name
            and not any(op[0] in "<>" for op, _ in bounds)
            and name not in problem.finite
        ):
            bounds += [
                (">", fmpq(0)),
                *[("<", fmpq(1))] * (turn % 2 and name not in problem.integers),
            ]
        if bounds and turn >= 8 and turn % 4 == 2 and name not in problem.finite:
            pool = []  # stay near the bounds
        for value in pool:
            if _within(value, bounds):
                return value
        return self._between(bounds, whole=name in problem.integers)

    def _pool(self, name: str) -> list[fmpq]:
        """Distinct small values first; then signs and fractions; ties and zeros; the far and the near."""
        turn, choose = self.turn, self.random
        if turn == 0:
            start = len(self.leaves) % len(_SMALL)
            return [*_SMALL[start:], *_SMALL, *_SHARES[start:], *_SHARES]
        if turn % 4 == 3 and not self.problem.lenient:
            first = _TIES
        elif turn >= PLAIN_ROUNDS and choose.random() < 0.6:
            first = self.special if self.special and turn % 2 else _EXTREME
            return choose.sample(first, len(first))
        else:
            first = _MIXED
        return [
            *(choose.choice(first) for _ in range(3)),
            choose.choice(_SHARES),
            choose.choice(_SMALL),
        ]

    def _between(self, bounds: list[tuple[str, Real]], *, whole: bool) -> Real:
        lows = [_rational(value) for op, value in bounds if op[0] == ">"]
        highs = [_rational(value) for op, value in bounds if op[0] == "<"]
        near = self.turn >= PLAIN_ROUNDS and self.random.random() < 0.5
        share = self.random.choice(_EDGES if near else _SHARES)
        step = self.random.choice(_SMALL[:3]) - 1 if whole or not self.turn else share * 4
        if lows and highs:
            value = max(lows) + (min(highs) - max(lows)) * share
        else:
            value = max(lows) + step if lows else min(highs) - step if highs else step
        return fmpq((value + fmpq(1, 2)).floor()) if whole else value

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
        env = {f"x{i}": value for i, value in enumerate(flat)}
        env |= {
            f"c{i}": self._leaf(evaluator, name, (), *part, "coefficient", i, bounded=False)
            for i in range(2 * len(flat) + 1)
        }
        bounds = (
            self._bounds(evaluator, name, ())
            if name in self.limits
            else [(">", fmpq(0))] * self.problem.lenient
        )
        ends = {op[0]: value for op, value in bounds}
        env |= {"low": ends.get(">"), "high": ends.get("<")}
        with evaluator.binding({rf"\mathrm{{{key}}}": value for key, value in env.items()}):
            return evaluator.value(
                _function(
                    len(flat),
                    ">" in ends,
                    "<" in ends,
                    tuple(i % len(flat) for i in node.derivatives),
                )
            )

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

        if (
            (words - {"matrix", "orthogonal"}
            and rows != columns)
            or ("orthogonal" in words
            and rows < columns)
        ):
            raise Undefined
        try:
            value = _with_properties(drawn, rows, columns, words)
        except ZeroDivisionError:
            raise Undefined from None
        if self._outcome is None or name not in self.problem.random:
            self.arrays[name, indices, ()] = value
        return value

    def expectation(self, evaluator: Evaluator, node: Call) -> Value:
        """On three joint outcomes, or on two for each variable where some are independent."""
        outer = self._outcome
        weights = [fmpq(1, 3), fmpq(2, 3)] if self.problem.independent else _WEIGHTS
        try:
            self._outcome = members = {}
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


def _rational(value: Real) -> fmpq:
    return value if isinstance(value, fmpq) else fmpq(int(float(value) * 1000), 1000)


def _within(value: fmpq, bounds: list[tuple[str, Real]]) -> bool:
    try:
        return all(sign_of(value - bound) in ALLOWED[op] for op, bound in bounds)
    except Imprecise:
        return False


def function_text(arity: int, low: bool, high: bool) -> str:
    """A smooth function of x0, x1, ... with coefficients c0, c1, ..., inside any bounds."""
    terms = (f"c{2 * i + 1}*x{i} + c{2 * i + 2}*x{i}*x{(i + 1) % arity}*x0" for i in range(arity))
    inner = f"(c0 + {' + '.join(terms)})"
    if low and high:
        return f"low + (high - low)/(2 + {inner}**2)"
    return f"low + 1 + {inner}**2" if low else f"high - 1 - {inner}**2" if high else inner


@cache
def _function(arity: int, low: bool, high: bool, orders: tuple[int, ...]) -> Node:
    node = table(function_text(arity, low, high))
    for position in orders:
        node = derivative(node, Symbol(rf"\mathrm{{x{position}}}"))
    return node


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

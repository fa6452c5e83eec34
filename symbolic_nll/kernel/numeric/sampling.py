"""The points at which a claim is tried, each checked against every assumption."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from flint import arb, fmpq

from symbolic_nll.kernel.numeric.constraints import Constraints
from symbolic_nll.kernel.numeric.describe import describe, sides
from symbolic_nll.kernel.numeric.draws import PLAIN_TURNS, Draws
from symbolic_nll.kernel.numeric.evaluate import ALLOWED, Evaluator, Value, entries
from symbolic_nll.kernel.numeric.points import NeedsFormula, Point, limits_of
from symbolic_nll.kernel.numeric.scalars import Imprecise, Real, sign_of
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Counterexample, Undefined
from symbolic_nll.syntax.tree import (
    ZERO,
    Bind,
    Call,
    Node,
    Number,
    Relation,
    children,
    free_names,
    number,
    parts,
    substitute,
    subtract,
    walk,
)

T = TypeVar("T")
_KINK_TURNS = range(8, 120, 3)
_OFF_KINK = (ZERO, ZERO, *(number(Fraction(side, size)) for side in (1, -1) for size in (2, 10**6)))
Infinite = Callable[[Evaluator, Node], Real]


class Outcome(Enum):
    AGREES = auto()
    DIFFERS = auto()
    RIGHT_UNDEFINED = auto()


@dataclass(frozen=True, slots=True)
class Trial:
    outcome: Outcome
    evaluator: Evaluator
    left: Value
    right: Value = None

    def counterexample(self) -> Counterexample:
        assert self.evaluator.point
        values = (
            (*sides(self.left, self.left)[:1], "undefined")
            if self.right is None
            else sides(self.left, self.right)
        )
        return Counterexample(describe(self.evaluator.point), *values)


class Sampler:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.limits = problem, limits_of(problem)
        self.smooth: set[str] = set()
        self.general_equations = any(fact.op == "=" for fact in problem.general_facts())
        self.feasible = False  # whether any point has met the assumptions

    @cached_property
    def special(self) -> list[fmpq]:
        """Just beyond each number in the claim, where a maximum or a case may turn."""
        values = []
        for node in walk(self.problem.claim):
            if not isinstance(node, Relation) and (
                isinstance(node, Number) or not free_names(node)
            ):
                try:
                    values += [v for v in [Evaluator().value(node)] if isinstance(v, fmpq) and v]
                except (Imprecise, Undefined):
                    continue
            if len(values) > 30:
                break
        return [
            v * scale
            for v in dict.fromkeys(values)
            for scale in (1, -1, 2, -2, fmpq(1, 2), fmpq(-1, 2))
        ]

    @cached_property
    def kinks(self) -> list[Node]:
        sides = (side for link in parts(self.problem.claim, "and") for side in children(link))
        return [kink for side in sides for kink in _kinks(side)]

    def at(
        self, turn: int, compute: Callable[[Evaluator], T], infinite: Infinite | None = None
    ) -> T | None:
        """`compute` at one point; None if it is undefined there or an assumption fails."""
        while True:
            special = self.special if turn >= PLAIN_TURNS else []
            draws = Draws(turn, special, ordinary=self.problem.lenient)
            point = Point(self.problem, self.limits, draws, self.smooth)
            try:
                return self._computed(Evaluator(point, infinite), point, compute)
            except NeedsFormula:
                continue
            except (Imprecise, Undefined):
                return None

    def _computed(
        self, evaluator: Evaluator, point: Point, compute: Callable[[Evaluator], T]
    ) -> T | None:
        solver, draws = Constraints(evaluator, point), point.draws
        solver.solve_particular()
        if draws.turn in _KINK_TURNS and self.kinks and not self.problem.lenient:
            kink = Relation("=", draws.random.choice(self.kinks), draws.random.choice(_OFF_KINK))
            with suppress(Imprecise, Undefined):
                solver.solve((kink, {}))
        if self.general_equations:
            compute(evaluator)  # to learn which members are needed
            solver.solve_general()
        if not solver.all_hold():
            return None
        self.feasible = True
        drawn, result = len(point.leaves), compute(evaluator)
        general = self.problem.sampled
        return result if not general or len(point.leaves) == drawn or solver.all_hold() else None

    def trials(
        self,
        claim: Relation,
        turns: Sequence[int],
        infinite: Infinite | None = None,
        slack: float = 1e-25,
    ) -> Iterator[Trial]:
        for turn in turns:
            if trial := self.at(
                turn, lambda evaluator: _compared(evaluator, claim, slack), infinite
            ):
                yield trial


def _kinks(node: Node) -> Iterator[Node]:
    """What is zero where an absolute value or a case turns; under a sum, in its first term."""
    match node:
        case Call("abs" | "sign" | "floor", (inner,)):
            yield inner
        case Call("max" | "min", (left, right, *_)) | Relation(_, left, right):
            yield subtract(left, right)
        case Bind("sum" | "prod", index, (low, _), body):
            yield from _kinks(substitute(body, {index: low}))
            return
        case Bind() | Call("E" | "operator"):
            return
    for child in children(node):
        yield from _kinks(child)


def _compared(evaluator: Evaluator, claim: Relation, slack: float) -> Trial:
    left = evaluator.value(claim.left)
    try:
        right = evaluator.value(claim.right)
    except Undefined:
        return Trial(Outcome.RIGHT_UNDEFINED, evaluator, left)
    signs, blurred = set[int | None](), False
    for a, b in zip(entries(left), entries(right), strict=True):
        try:
            signs.add(sign_of(a - b))
        except Imprecise:
            blurred = blurred or not arb(a - b).rad() <= slack * (1 + abs(arb(a)).lower())
            signs.add(None)
    if claim.op == "!=":
        fails, blurred = signs == {0}, not signs & {1, -1}
    else:
        fails = bool(signs - {None, *ALLOWED[claim.op]})
        blurred = blurred or (None in signs and 0 not in ALLOWED[claim.op])
    if blurred and not fails:
        raise Imprecise
    return Trial(Outcome.DIFFERS if fails else Outcome.AGREES, evaluator, left, right)

"""Certified evidence about optimisers. Unequal objectives alone refute nothing."""

from dataclasses import replace

from symbolic_nll.kernel import analytic
from symbolic_nll.kernel.line import Line, Objective
from symbolic_nll.kernel.numeric.constraints import Constraints
from symbolic_nll.kernel.numeric.describe import describe, text_of
from symbolic_nll.kernel.numeric.evaluate import Evaluator
from symbolic_nll.kernel.numeric.sampling import Sampler
from symbolic_nll.kernel.numeric.scalars import Real, display
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Counterexample, Undefined
from symbolic_nll.syntax.names import readable
from symbolic_nll.syntax.tree import (
    ONE,
    Apply,
    Call,
    Node,
    Relation,
    Symbol,
    children,
    walk,
)

TURNS = (0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20)


def _at_two_candidates(
    evaluator: Evaluator, names: set[str], objectives: list[Objective]
) -> list[list[Real]]:
    """What each objective is to be minimised at, for two draws of the variables."""
    point, rows = evaluator.point, []
    assert point
    solver = Constraints(evaluator, point)
    facts = [*point.problem.facts, *point.problem.general_facts()]
    equations = any(isinstance(fact, Relation) and fact.op == "=" for fact in facts)
    for final in (False, True) if equations else (True,):  # nothing moves once values are taken
        for candidate in ("first", "second"):
            point.candidate = dict.fromkeys(names, candidate)
            rows.append([evaluator.value(each.body) * each.side for each in objectives])
            if not final:
                solver.solve_particular()
                solver.solve_general()
            elif not solver.all_hold():
                raise Undefined
    return rows[-2:]


def same_order(problem: Problem, names: set[str], objectives: list[Objective]) -> bool | None:
    """Whether the objectives never rank two candidates differently; None if never defined."""
    sampler, seen = Sampler(problem), 0
    for turn in TURNS:
        rows = sampler.at(
            turn, lambda e: _at_two_candidates(e, names, objectives), analytic.by_table
        )
        if rows:
            if (rows[0][0] - rows[1][0]) * (rows[0][1] - rows[1][1]) < 0:
                return False
            if (seen := seen + 1) == 2:
                break
    return True if seen else None


def _only_in_arbitrary_functions(node: Node, names: set[str]) -> bool:
    match node:
        case Apply(_, args):
            return (
                all(
                    isinstance(arg, Symbol)
                    or _is_array(arg)
                    or _only_in_arbitrary_functions(arg, names)
                    for arg in args
                )
                and not node.derivatives
            )
        case Symbol(name):
            return name not in names
    return all(_only_in_arbitrary_functions(child, names) for child in children(node))


def _is_array(node: Node) -> bool:
    return isinstance(node, Call) and node.name == "array" and isinstance(node.args[0], Symbol)


def different_optimisers(
    problem: Problem, names: set[str], objectives: list[Objective], *, any_set: bool
) -> Counterexample | None:
    sampler = Sampler(problem)
    functions = {
        node.function.name
        for each in objectives
        for node in walk(each.body)
        if isinstance(node, Apply)
    }
    # With arbitrary functions or an arbitrary set, there may be just two candidates in all.
    two = (
        any_set
        or names <= functions
        or all(_only_in_arbitrary_functions(each.body, names) for each in objectives)
    )

    def among_two(evaluator: Evaluator) -> Counterexample | None:
        first, second = _at_two_candidates(evaluator, names, objectives)
        if not (first[0] - second[0]) * (first[1] - second[1]) < 0 or (
            sampler.smooth and not any_set and not names <= functions
        ):
            return None
        assert evaluator.point
        texts = (
            f"prefers the {'first' if a < b else 'second'} candidate "
            f"({display(a * each.side)} against {display(b * each.side)})"
            for a, b, each in zip(first, second, objectives, strict=True)
        )
        named = {*map(readable, names)}
        point = {k: v for k, v in describe(evaluator.point).items() if k not in named}
        return Counterexample(point, *texts)

    def on_the_line(evaluator: Evaluator) -> Counterexample | None:
        line = Line(evaluator, min(names))
        for own, other in (objectives, objectives[::-1]):
            if (spans := line.enclosure(own)) and (better := line.beaten(other, spans)) is not None:
                texts = [
                    f"is optimal near {line.label} = {display(sum(spans[0]) / 2)}",
                    f"does better at {line.label} = {display(better)} than there",
                ]
                return Counterexample(
                    line.described(), *(texts if own is objectives[0] else texts[::-1])
                )
        return None

    if not two and (len(names) > 1 or functions & names):
        return None
    arrays = any(name in problem.shapes for name in names)
    if arrays and not two:
        sizes = [
            Relation("=", size, ONE)
            for name in names
            for size in problem.shapes[name]
            if size != ONE
        ]
        problem = replace(
            problem, facts=[*problem.facts, *(replace(size, op="<=") for size in sizes)]
        )
        sampler = Sampler(problem)
    attempt, turns = (among_two, range(100)) if two else (on_the_line, TURNS)
    return next(filter(None, (sampler.at(turn, attempt) for turn in turns)), None)


def better_than(
    problem: Problem, variable: Symbol, objective: Objective, claimed: Node, *, is_point: bool
) -> Counterexample | None:
    """A feasible point that beats the claimed optimiser, or the claimed optimal value."""

    def attempt(evaluator: Evaluator) -> Counterexample | None:
        assert evaluator.point
        given = evaluator.value(claimed)
        bar = evaluator.at(objective.body, variable.name, given) if is_point else given
        drawn = evaluator.value(objective.body)
        if variable.name not in problem.shapes and variable.name not in problem.integers:
            line = Line(evaluator, variable.name)
            evaluator.point.leaves[variable.name, (), ()] = line.best(objective)
            drawn = evaluator.value(objective.body)
        if (
            not (bar - drawn) * objective.side > 0
            or not Constraints(evaluator, evaluator.point).all_hold()
        ):
            return None
        claim = f"{text_of(given)} gives {display(bar)}" if is_point else display(bar)
        return Counterexample(describe(evaluator.point), f"reaches {display(drawn)} here", claim)

    sampler = Sampler(problem)
    return next(filter(None, (sampler.at(turn, attempt) for turn in TURNS)), None)

"""Good points for an objective of one real variable."""

from flint import arb, fmpq

from symbolic_nll.kernel.enclosures import Bracket, Line
from symbolic_nll.kernel.evaluation import Evaluator
from symbolic_nll.kernel.rules.monotone import Objective
from symbolic_nll.kernel.rules.optima import problem_of
from symbolic_nll.kernel.satisfaction import unchecked
from symbolic_nll.kernel.scalars import Imprecise, Real
from symbolic_nll.kernel.witness import Refutation, refute, refute_on_a_line
from symbolic_nll.search.sampling import Sampler
from symbolic_nll.terms.sequent import Fact, Sequent
from symbolic_nll.terms.term import ONE, TRUE, Call, Relation, walk
from symbolic_nll.terms.work import Undefined

TURNS = (0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20)


def _grid(line: Line) -> list[fmpq]:
    low, high = line.low, line.high
    if low is not None and high is not None:
        inner = [low + (high - low) * fmpq(k, 16) for k in range(1, 16)]
    else:
        steps = [fmpq(2) ** k for k in range(-6, 11, 2)] + [fmpq(k) for k in (2, 3, 6, 9)]
        sides = [1] if low is not None else [-1] if high is not None else [-1, 0, 1]
        inner = [(low or high or 0) + step * side for step in steps for side in sides]
    return sorted({*inner, *(line.closed & {low, high})})


def bracket(line: Line, objective: Objective) -> Bracket:
    def height(x: fmpq) -> Real:
        try:
            return arb(line.value(objective, x)).mid()
        except (Imprecise, Undefined):
            return arb("inf")

    grid = _grid(line)
    best = min(range(len(grid)), key=lambda i: height(grid[i]))
    low, middle, high = grid[max(best - 1, 0)], grid[best], grid[min(best + 1, len(grid) - 1)]
    lowest = height(middle)
    for _ in range(14):
        left, right = (low + middle) / 2, (middle + high) / 2
        if (value := height(left)) < lowest:
            middle, high, lowest = left, middle, value
        elif (other := height(right)) < lowest:
            low, middle, lowest = middle, right, other
        else:
            low, high = left if value > lowest else low, right if other > lowest else high
    return low, middle, high


def along_the_variable(sequent: Sequent) -> Refutation | None:
    """A witness against a goal about an optimum, from the best points of its objectives."""
    problem = problem_of(sequent)
    arrays = (t for t in walk(sequent.goal) if isinstance(t, Call) and t.name == "array")
    sizes = (size for a in arrays if a.args[0] in problem.variables for size in a.args[1:])
    small = [Fact(Relation("<=", size, ONE)) for size in sizes]  # a vector of length one is a line
    sampler = Sampler(problem.sequent.asking(TRUE, small))

    def attempt(evaluate: Evaluator) -> Refutation | None:
        line, point = Line(problem, evaluate), evaluate.point
        unchecked(sampler.sequent, evaluate)
        brackets = [bracket(line, objective) for objective in problem.objectives]
        if len(brackets) == 1:
            point.table[line.variable, (), (), ()] = brackets[0][1]
            return refute(sequent, "better", point)
        found = (
            refute_on_a_line(sequent, point, i, brackets[i], brackets[1 - i][1]) for i in (0, 1)
        )
        return next(filter(None, found), None)

    results = (sampler.at(turn, attempt) for turn in TURNS)
    return next((found[0] for found in results if found and found[0]), None)

"""What an exported function takes and computes, whatever the library."""

from dataclasses import dataclass

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.conditions import conjunction
from symbolic_nll.models.algebra.logarithm import without_walls
from symbolic_nll.models.algebra.shapes import Shapes, is_identity, sizes_in
from symbolic_nll.models.algebra.symbols import free_symbols
from symbolic_nll.models.algebra.terms import Term
from symbolic_nll.models.export.arrays import (
    Algebra,
    along_axes,
    count,
    entries,
    lists_in,
    vector_of,
)
from symbolic_nll.models.export.stable import stable
from symbolic_nll.models.export.walls import as_comparisons, outside
from symbolic_nll.models.family import Family
from symbolic_nll.models.problem import Problem
from symbolic_nll.syntax.tree import (
    INFINITY,
    Call,
    Neg,
    Node,
    Relation,
    Symbol,
    add,
    call,
    rebuild,
    subtract,
)

# No typed name can begin with a space.
RESIDUAL, LOSS, WEIGHTS, PENALTY = map(Symbol, (" residual", " loss", " weights", " penalty"))


@dataclass(frozen=True, slots=True)
class Plan:
    """`lines` are in routines. `meant` is what they add up to for one example, as it was derived.

    `sizes` are read off the `shapes`. Where the label is a class, `classes` has an entry for each.
    """

    arguments: tuple[Symbol, ...]
    shapes: Shapes
    sizes: tuple[Symbol, ...]
    classes: Symbol | None
    lines: dict[Symbol, Node]
    meant: Node


def planned(problem: Problem, *, full: bool, penalised: bool) -> Plan:
    family, split = problem.family, problem.split
    y, mu = family.label, family.prediction
    value = split.whole if full else split.loss
    picked = [vector_of(entry, family.shapes) for entry in entries(value, y)]
    shapes = {
        **dict(lists_in(value, family.shapes)),
        **dict.fromkeys(picked, (count(family.support.low, family.support.high),)),
        **family.shapes,
    }
    loss = Algebra(family.shapes, y).number(as_comparisons(split.within_walls(value)))
    loss = stable(loss, (*family.known, *split.walls), y, _whole_valued(family))
    loss = along_axes(_by_class(loss, family) if picked else loss, family.shapes)

    lines = {LOSS: family.at_residual(loss, RESIDUAL)}
    if RESIDUAL in free_symbols(lines[LOSS]):
        lines = {RESIDUAL: subtract(y, mu), **lines}
    # The walls that do not move belong to the constant, and add no argument to the loss alone.
    walls = [
        test
        for test in (() if picked or y in shapes else outside(family, split.walls))
        if full or {y, *free_symbols(loss)}.issuperset(free_symbols(test))
    ]
    if walls:
        lines[LOSS] = call(
            "where", call("or", *walls) if walls[1:] else walls[0], INFINITY, lines[LOSS]
        )
    meant: Node = Neg(call("log", family.formula))
    if not full:
        inside = without_walls(family.formula)[1]
        meant = call("cases", value, conjunction(inside)) if inside else value
    if penalised and (prior := problem.prior):
        penalty = (
            prior.split.whole if full else (problem.penalty_weight * Term.of(prior.split.loss)).node
        )
        penalty = prior.family.at_residual(penalty, WEIGHTS)
        lines[PENALTY] = stable(
            penalty, (*prior.family.conditions, *family.conditions), WEIGHTS, ()
        )
        meant = add([meant, penalty])

    used = [symbol for symbol in free_symbols(*lines.values()) if symbol not in lines]
    order = (vector_of(p, shapes) if p.sub and p not in used else p for p in problem.parameters)
    inputs = dict.fromkeys([y, mu, *(s for s in order if s in used), *used])
    shapes = {s: sizes for s, sizes in shapes.items() if s in inputs and not is_identity(s)}
    sizes = sizes_in(shapes)
    arguments = tuple(symbol for symbol in inputs if symbol not in sizes)
    return Plan(arguments, shapes, sizes, picked[0] if picked else None, lines, meant)


def _whole_valued(family: Family) -> list[Node]:
    counts = (
        c.left
        for c in family.known
        if isinstance(c, Relation) and isinstance(c.right, Call) and c.right.name == "integers"
    )
    return [family.label] * family.support.discrete + [*counts]


def _by_class(node: Node, family: Family) -> Node:
    """With the label counted from 0, as an array's entries are."""
    y, support = family.label, family.support
    if support.values or not support.discrete:
        raise Error(r"a label that picks an entry needs a support such as y \in \{1, \dots, K\}")
    if isinstance(node, Symbol) and node.sub == (y,):
        return call("pick", vector_of(node, family.shapes), y)
    if isinstance(node, Symbol):
        return add([y, support.low]) if node == y else node
    return rebuild(node, lambda child: _by_class(child, family))

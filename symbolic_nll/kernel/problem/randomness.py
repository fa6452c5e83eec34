"""Which symbols an expectation averages over."""

from collections.abc import Iterator, Sequence

from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.syntax.names import letter_of, readable
from symbolic_nll.syntax.tree import (
    MOMENTS,
    Apply,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    children,
    free_names,
    is_moment,
    rebuild,
    walk,
)

_CAPITALS, _SMALL = set("RSTUVWXYZ"), {"x", "y", "z", "epsilon"}


def without_measures(node: Node) -> Node:
    if is_moment(node):
        node = Call(node.name, node.args[: MOMENTS[node.name]])
    return rebuild(node, without_measures)


def _names(node: Node, *, enter: bool) -> Iterator[str]:
    """The quantities in a tree, indices and limits apart."""
    if isinstance(node, Symbol):
        yield family(node)
    elif isinstance(node, Bind):
        yield from (
            name for name in _names(node.body, enter=enter) if name != family(node.variable)
        )
    elif enter or not is_moment(node):
        if isinstance(node, Apply) and r"\hat" in node.function.name:
            yield node.function.name
        for child in node.args if isinstance(node, Apply) else children(node):
            yield from _names(child, enter=enter)


def refuse_moving_distributions(claim: Node, assumptions: Sequence[Node], varied: set[str]) -> None:
    """To vary a parameter of the distribution would move the expectation too."""
    moments = (n for n in walk(claim) if is_moment(n))
    measures = [measure for moment in moments for measure in moment.args[MOMENTS[moment.name] :]]
    relations = (a for a in assumptions if isinstance(a, Relation))
    laws = [a for a in relations if a.op == "sim" or any(map(is_moment, walk(a)))]
    indices = {
        name
        for law in laws
        for s in walk(law)
        if isinstance(s, Symbol)
        for at in s.sub + s.sup
        for name in free_names(at)
    }
    parameters = {name for law in laws for name in free_names(law)} - indices
    drawn = {name for measure in measures for name in _drawn(measure)} | {
        family(a.left) for a in laws
    }
    if moving := varied & (parameters | {n for m in measures for n in free_names(m)}) - drawn:
        raise Undecidable(f"the distribution itself depends on {readable(min(moving))}")


def refuse_hierarchies(problem: Problem) -> None:
    for name, (_, law) in problem.laws.items():
        if problem.random & {*map(family, walk(*law.parameters))}:
            raise Undecidable(f"the distribution of {readable(name)} has a random parameter")


def random_names(
    problem: Problem, claim: Node, assumptions: Sequence[Node], constants: set[str]
) -> set[str]:
    """Those declared; then by custom X, Y, Z and estimates, and whatever is only ever averaged."""
    moments = [n for n in walk(claim, *assumptions) if is_moment(n)]
    measures = {moment.args[MOMENTS[moment.name] :] for moment in moments} - {()}
    if len(measures) > 1:
        raise Undecidable("the expectations are under different distributions")
    densities = Bind | Apply if measures else Bind
    if any(isinstance(n, densities) and getattr(n, "kind", "int") == "int" for n in walk(claim)):
        problem.doubts.append("an expectation may be tied to a density in the claim")
    values = [
        a
        for a in assumptions
        if isinstance(a, Relation) and a.op == "=" and any(map(is_moment, walk(a)))
    ]
    fixed = constants | problem.counts | {n for a in values for n in _names(a, enter=False)}
    outside = set(_names(claim, enter=False))
    declared = problem.random | {n for measure in measures for m in measure for n in _drawn(m)}
    random = set(declared)
    for moment in moments:
        operands = moment.args[: MOMENTS[moment.name]]
        if counted := {*map(family, operands)} & problem.counts:
            raise Undecidable(f"the number of terms, {readable(min(counted))}, seems random")
        inside = {name for operand in operands for name in _names(operand, enter=True)} - fixed
        likely = {n for n in inside if letter_of(n) in _CAPITALS or r"\hat" in n}
        possible = {n for n in inside if letter_of(n) in _SMALL or letter_of(n)[:1].isupper()}
        if not inside & declared:
            small = {name for name in possible if letter_of(name) in _SMALL}
            random |= likely or (small if not possible - outside else set())
        usual = (likely | possible) - outside
        random |= usual if usual or inside & random else inside - outside
    if stray := random & outside:
        name = readable(min(stray)).rstrip("_^")
        raise Undecidable(f"{name} seems random, yet stands outside too; say if it is constant")
    return random


def _drawn(measure: Node) -> Iterator[str]:
    """The variables that a subscript names: z in `z ~ q`, `q(z)` and `q(z | x)`."""
    match measure:
        case Relation(_, left, _):
            yield from _names(left, enter=True)
        case Apply(_, args, separators):
            for arg in args[: len(separators.replace(";", "|").partition("|")[0]) + 1]:
                yield from _names(arg, enter=True)
        case Symbol():
            yield family(measure)

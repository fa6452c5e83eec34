"""Which symbols an expectation averages over."""

from collections.abc import Iterator, Sequence

from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.syntax.names import letter_of, readable
from symbolic_nll.syntax.tree import (
    Apply,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    children,
    free_names,
    rebuild,
    walk,
)

_MOMENTS = {"E": 1, "Var": 1, "Cov": 2}
_CAPITALS, _SMALL = set("RSTUVWXYZ"), {"x", "y", "z", "epsilon"}


def is_moment(node: Node) -> bool:
    return isinstance(node, Call) and node.name in _MOMENTS


def without_measures(node: Node) -> Node:
    if isinstance(node, Call) and node.name in _MOMENTS:
        node = Call(node.name, node.args[: _MOMENTS[node.name]])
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
    """A derivative or optimum in a parameter of the distribution would move the expectation too."""
    moments = (n for n in walk(claim) if isinstance(n, Call) and n.name in _MOMENTS)
    measures = [measure for moment in moments for measure in moment.args[_MOMENTS[moment.name] :]]
    relations = (a for a in assumptions if isinstance(a, Relation))
    laws = [a for a in relations if a.op == "sim" or any(map(is_moment, walk(a)))]
    if moving := varied & {name for each in (*measures, *laws) for name in free_names(each)}:
        raise Undecidable(f"the distribution itself depends on {readable(min(moving))}")


def random_names(
    problem: Problem, claim: Node, assumptions: Sequence[Node], constants: set[str]
) -> set[str]:
    """Those declared; then by custom X, Y, Z and estimates, and whatever is only ever averaged."""
    declared, fixed = problem.random, constants | problem.counts
    moments = [n for n in walk(claim, *assumptions) if isinstance(n, Call) and n.name in _MOMENTS]
    measures = {moment.args[_MOMENTS[moment.name] :] for moment in moments} - {()}
    if len(measures) > 1:
        raise Undecidable("the expectations are under different distributions")
    outside = set(_names(claim, enter=False))
    named = {
        name
        for m in measures
        for n in m
        for name in _names(n.left if isinstance(n, Relation) else n, enter=True)
    }
    named -= outside
    if any(isinstance(n, Bind) and n.kind == "int" for n in walk(claim)) or (
        measures and any(isinstance(n, Apply) for n in walk(claim))
    ):
        problem.doubts.append("an expectation may be tied to a density in the claim")
    values = (
        a
        for a in assumptions
        if isinstance(a, Relation) and a.op == "=" and any(map(is_moment, walk(a)))
    )
    fixed = fixed | {name for a in values for name in _names(a, enter=False)}
    random = set(declared)
    for moment in moments:
        inside = {
            name for arg in moment.args[: _MOMENTS[moment.name]] for name in _names(arg, enter=True)
        } - fixed
        usual = {n for n in inside if letter_of(n) in _CAPITALS or r"\hat" in n or n in named}
        if (doubtful := usual & outside - declared) and not inside & declared:
            raise Undecidable(
                f"say whether {readable(min(doubtful)).rstrip('_^')} is random or constant"
            )
        usual = (
            usual | {n for n in inside if letter_of(n) in _SMALL or letter_of(n)[:1].isupper()}
        ) - outside
        random |= usual if usual or inside & declared else inside - outside
    if stray := random & outside:
        raise Undecidable(
            f"the random {readable(min(stray)).rstrip('_^')} also stands outside the expectations"
        )
    return random

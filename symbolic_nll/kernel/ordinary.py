"""What documents leave to words: that symbols are positive, and matrices symmetric."""

from collections.abc import Callable
from dataclasses import replace

from symbolic_nll.kernel.numeric.points import limits_of
from symbolic_nll.kernel.problem.declarations import MATRIX_WORDS
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.quantifiers import file_fact
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.prove import Inconsistent, Proof
from symbolic_nll.syntax.tree import (
    INFINITY,
    PI,
    ZERO,
    Apply,
    Node,
    Relation,
    Symbol,
    free_names,
    rebuild,
    walk,
)

MAX_NARROWED = 8
_DEFINITE = {"positive definite", *MATRIX_WORDS["positive definite"]}


def open_names(problem: Problem) -> list[Node]:
    """The symbols and functions with no lower bound, and the square matrices."""
    nodes, free, bounded = list(walk(problem.claim)), free_names(problem.claim), limits_of(problem)
    others = {PI, INFINITY, *(node.function for node in nodes if isinstance(node, Apply))}
    members: dict[str, Node] = {}
    for node in nodes:
        if isinstance(node, Apply) or (
            isinstance(node, Symbol) and node.name in free and node not in others
        ):
            members.setdefault(family(node), node)

    def is_open(name: str) -> bool:
        if shape := problem.shapes.get(name):
            return shape[0] == shape[1]
        known = name in problem.integers or name in problem.finite
        return not known and not any(op == ">" for op, _, _ in bounded.get(name, ()))

    return [node for name, node in members.items() if is_open(name)]


def prove_for_ordinary_values(
    problem: Problem, prove: Callable[[Problem], Proof | None]
) -> Proof | None:
    """A proof with as few of those assumptions as will do, listed as its conditions."""

    def attempt(chosen: list[Node]) -> Proof | None:
        try:
            return prove(assuming(problem, chosen))
        except Inconsistent:
            return None

    chosen = open_names(problem)
    if not chosen or (proof := attempt(chosen)) is None:
        return None
    for member in chosen[:MAX_NARROWED] if len(chosen) > 1 else ():
        fewer = [other for other in chosen if other != member]
        if fewer and (narrower := attempt(fewer)):
            chosen, proof = fewer, narrower
    added = (
        Relation("is", node, Symbol("positive definite"))
        if family(node) in problem.shapes
        else Relation(">", node, ZERO)
        for node in chosen
    )
    return replace(proof, conditions=(*added, *proof.conditions))


def assuming(problem: Problem, members: list[Node]) -> Problem:
    templates = {name: [*each] for name, each in problem.templates.items()}
    wider = replace(
        problem,
        facts=[*problem.facts],
        templates=templates,
        properties={**problem.properties},
        sampled={},
    )
    for node in members:
        name = family(node)
        if name in problem.shapes:
            wider.properties[name] = wider.properties.get(name, set()) | _DEFINITE
            continue
        names: dict[Node, Node] = {}
        member = _generic(node, names)
        file_fact(wider, Relation(">", member, ZERO), [family(name) for name in names])
    return wider


def _generic(member: Node, names: dict[Node, Node]) -> Node:
    """The member with a new name in each slot."""

    def slot(old: Node) -> Node:
        names[new := Symbol(f"!s{len(names)}")] = old
        return new

    return rebuild(member, slot)

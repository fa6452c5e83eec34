"""The assumptions that documents leave to words: that symbols are positive, and matrices symmetric."""

from collections.abc import Callable
from dataclasses import replace

from symbolic_nll.kernel.numeric.points import limits_of
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.statement import Problem, Template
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
    walk,
)

MAX_NARROWED = 8
_DEFINITE = {"positive definite", "positive semidefinite", "symmetric", "invertible"}


def prove_for_ordinary_values(
    problem: Problem, prove: Callable[[Problem], Proof | None]
) -> Proof | None:
    """A proof with as few of those assumptions as will do, listed as its conditions."""
    free, bounded = free_names(problem.claim), limits_of(problem)
    heads = {node.function for node in walk(problem.claim) if isinstance(node, Apply)}
    members: dict[str, Node] = {}
    for node in walk(problem.claim):
        named = isinstance(node, Apply) or (
            isinstance(node, Symbol) and node.name in free and node not in (PI, INFINITY, *heads)
        )
        shape = problem.shapes.get(family(node))
        open_below = not any(
            op == ">" or family(node) in problem.integers
            for op, _, _ in bounded.get(family(node), ())
        )
        if named and (
            shape[0] == shape[1] if shape else open_below and family(node) not in problem.finite
        ):
            members.setdefault(family(node), node)

    def attempt(chosen: list[Node]) -> Proof | None:
        try:
            return prove(_assuming(problem, chosen))
        except Inconsistent:
            return None

    chosen = list(members.values())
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


def _assuming(problem: Problem, members: list[Node]) -> Problem:
    facts, templates, properties = [*problem.facts], {**problem.templates}, {**problem.properties}
    for node in members:
        name = family(node)
        if name in problem.shapes:
            properties[name] = properties.get(name, set()) | _DEFINITE
            continue
        head = node.function if isinstance(node, Apply) else node
        assert isinstance(head, Symbol)
        sub, sup, args = (
            tuple(Symbol(f"!{mark}{i}") for i in range(len(slots)))
            for mark, slots in (
                ("a", head.sub),
                ("b", head.sup),
                ("c", node.args if isinstance(node, Apply) else ()),
            )
        )
        general: Node = Symbol(head.name, sub, sup)
        general = (
            replace(node, function=Symbol(head.name, sub, sup), args=args)
            if isinstance(node, Apply)
            else general
        )
        fact = Relation(">", general, ZERO)
        if slots := sub + sup + args:
            templates[name] = [
                *templates.get(name, ()),
                Template(tuple(s.name for s in slots), fact),
            ]
        else:
            facts.append(fact)
    return replace(problem, facts=facts, templates=templates, properties=properties)

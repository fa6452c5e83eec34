"""Names whose scripts only tell a few quantities apart, as in μ_0 and μ_N, or x_t and x_{t-1}."""

from collections import defaultdict
from collections.abc import Sequence

from symbolic_nll.elaboration.spelling import family, operands, scripts_of, stem, varied_by
from symbolic_nll.elaboration.statements import Statement, is_a_shape
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ZERO,
    Node,
    Relation,
    Symbol,
    free_names,
    is_plain,
    walk,
)


def labelled(
    nodes: Sequence[Node], statements: Sequence[Statement], bound: set[str], moved: set[str]
) -> set[str]:
    """None of their scripts is summed or varied, and at most one letter stands in them."""
    members: dict[str, set[Symbol]] = defaultdict(set)
    for node in nodes:
        if isinstance(node, Symbol) and node.children:
            members[node.name].add(node)
    relations = [s.body for s in statements if isinstance(s.body, Relation) and not s.variables]
    equations = [each for each in relations if each.op == "="]
    described = {each.left for each in relations}
    described |= {each.right for each in relations if each.op in MIRRORED}
    varied = {name for node in nodes for name in varied_by(node)}
    whole = {stem(node.name) for node in nodes if is_plain(node)}
    shaped = {each.left for each in relations if each.op == "in" and is_a_shape(each.right)}
    found = set()
    for name, group in members.items():
        letters = frozenset().union(*(free_names(s) for each in group for s in scripts_of(each)))
        if letters & (bound | moved) or len(letters) > 1:
            continue
        given = [each for each in equations if group & {*walk(each.left)}]
        is_apart = stem(name) not in whole
        # With a first value or a formula in its index, it is a sequence after all.
        numbered = {each for each in group if not any(map(free_names, scripts_of(each)))}
        is_a_sequence = any(
            e.left in numbered or letters & {*map(family, operands(e.right))} for e in given
        )
        is_a_step = given and group <= described and is_apart and not is_a_sequence
        is_updated = any(group <= {*walk(each)} and _is_an_update(each, group) for each in given)
        is_varied = group & varied and is_apart and not given
        is_varied = is_varied and all(scripts_of(each) == (ZERO,) for each in numbered)
        is_alone = given and is_apart and len(group) == 1
        if group <= shaped or is_alone or is_a_step or is_updated or is_varied:
            found.add(name)
    return found


def _is_an_update(equation: Relation, group: set[Symbol]) -> bool:
    """As μ_N = … μ_0 … is, which is no formula for every N."""
    lettered = {each for each in group if any(map(free_names, scripts_of(each)))}
    return len(lettered) == 1 < len(group) and lettered.isdisjoint(walk(equation.right))

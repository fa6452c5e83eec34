"""Names whose scripts only tell a few quantities apart, as in μ_0 and μ_N, or x_t and x_{t-1}."""

from collections import defaultdict
from collections.abc import Sequence

from symbolic_nll.elaboration.spelling import scripts_of, stem, varied_by
from symbolic_nll.elaboration.statements import Statement, is_a_shape
from symbolic_nll.syntax.tree import Derivative, Node, Relation, Symbol, free_names, is_plain, walk


def labelled(
    nodes: Sequence[Node], statements: Sequence[Statement], bound: set[str], moved: set[str]
) -> set[str]:
    """None of their scripts is summed or varied, and at most one letter stands in them."""
    members: dict[str, set[Symbol]] = defaultdict(set)
    for node in nodes:
        if isinstance(node, Symbol) and node.children:
            members[node.name].add(node)
    relations = [s.body for s in statements if isinstance(s.body, Relation) and not s.variables]
    shaped = {each.left for each in relations if each.op == "in" and is_a_shape(each.right)}
    equations = [each for each in relations if each.op == "="]
    varied = {v for node in nodes if not isinstance(node, Derivative) for v in varied_by(node)}
    whole = {stem(node.name) for node in nodes if is_plain(node)}
    found = set()
    for name, group in members.items():
        letters = frozenset().union(*(free_names(s) for each in group for s in scripts_of(each)))
        if letters & (bound | moved) or len(letters) > 1:
            continue
        given = [each for each in equations if group & {*walk(each.left)}]
        is_alone = len(group) == 1 and stem(name) not in whole
        is_updated = any(group <= {*walk(each)} and _is_an_update(each, group) for each in given)
        is_varied = group & varied and not given and stem(name) not in whole
        if group <= shaped or (given and (is_alone or is_updated)) or is_varied:
            found.add(name)
    return found


def _is_an_update(equation: Relation, group: set[Symbol]) -> bool:
    """As μ_N = … μ_0 … is, which is no formula for every N."""
    lettered = {each for each in group if any(map(free_names, scripts_of(each)))}
    return len(lettered) == 1 < len(group) and lettered.isdisjoint(walk(equation.right))

"""Distributions of variables that take two values, built to have the independences that are asked.

Each variable has a chance of being 1 for each value of its parents. Then what the graph separates
is independent, whatever the chances are.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations, islice, permutations

from symbolic_nll.terms.term import ONE, ZERO, Add, Mul, Term, multiply, subtract
from symbolic_nll.terms.work import spend

Apart = tuple[set[Term], set[Term], set[Term]]  # two sets, independent given a third
Parents = dict[Term, list[Term]]
Sides = Mapping[Term, Term]
MAX_ORDERS = 24


def network(nodes: Sequence[Term], statements: Collection[Apart]) -> Parents:
    """With as many arrows as can be kept, so that little else is independent."""
    orders = islice(permutations(nodes), MAX_ORDERS if statements else 1)
    graphs = (_densest(order, statements) for order in orders)
    return max(graphs, key=lambda graph: sum(map(len, graph.values())))


def _densest(order: Sequence[Term], statements: Collection[Apart]) -> Parents:
    graph: Parents = {node: [] for node in order}
    for parent, child in combinations(order, 2):
        graph[child].append(parent)
        if not all(_separates(graph, *each) for each in statements):
            graph[child].pop()
    return graph


def _ancestry(graph: Parents, nodes: Collection[Term]) -> list[Term]:
    """The nodes and all that they descend from, parents first."""
    found = {*nodes}
    for node in reversed(graph):
        found.update(graph[node] if node in found else ())
    return [node for node in graph if node in found]


def _separates(graph: Parents, these: set[Term], those: set[Term], given: set[Term]) -> bool:
    """Whether `given` cuts every path in the moral graph of their ancestors."""
    spend(len(graph))
    families = [{node, *graph[node]} - given for node in _ancestry(graph, these | those | given)]
    reached = {*these}
    for _ in families:
        reached.update(*(family for family in families if family & reached))
    return reached.isdisjoint(those)


def mass(graph: Parents, chance: Callable[[Term, Sides], Term], sides: Sides) -> Term:
    """The probability that these nodes have these values, each of which is 0 or 1."""

    def rest(nodes: list[Term], known: dict[Term, Term]) -> Term:
        if not nodes:
            return ONE
        spend(10)
        node, *later = nodes
        one = chance(node, {parent: known[parent] for parent in graph[node]})
        weights: dict[Term, Term] = {ONE: one, ZERO: subtract(ONE, one)}
        terms = []
        for side in [sides[node]] if node in sides else [ZERO, ONE]:
            either = Add((Mul((side, one)), Mul((subtract(ONE, side), weights[ZERO]))))
            terms.append(multiply((weights.get(side, either), rest(later, known | {node: side}))))
        return Add((*terms,)) if terms[1:] else terms[0]

    return rest(_ancestry(graph, sides), {})

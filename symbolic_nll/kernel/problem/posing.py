"""From written trees to a Problem: definitions, ranges, names, shapes, then the primitives."""

from collections.abc import Sequence

from symbolic_nll.errors import AssumptionError
from symbolic_nll.kernel.problem import arrays, inlining, quantifiers, randomness, ranges, unspoken
from symbolic_nll.kernel.problem.census import Census
from symbolic_nll.kernel.problem.declarations import Declarations, declare_counts
from symbolic_nll.kernel.problem.definitions import Definitions
from symbolic_nll.kernel.problem.primitives import lower, shown
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import TooLarge, Undecidable
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Call, Node, Relation, parts, walk


def pose(claim: Node, assumptions: Sequence[Node], *, lenient: bool = False) -> Problem:
    problem = Problem(lenient=lenient)
    given = [part for assumption in assumptions for part in parts(assumption, "and")]
    for part in given:
        if not isinstance(part, Relation) and not (isinstance(part, Call) and part.name == "or"):
            raise AssumptionError(f"`{plain(part)}` is not a condition: it needs a relation like >")
    census, (claim, *given) = _spelled_out(problem, claim, given)
    unspoken.doubt(problem, census, claim, given)
    declared = Declarations(problem, census)
    declare_counts(problem, census.count_symbols(claim, *given))
    nodes = [claim, *(fact for assumption in given for fact in declared.facts(assumption))]
    if declared.averages:
        randomness.refuse_hierarchies(problem)
        randomness.refuse_moving_distributions(claim, given, census.moved)
        problem.random = randomness.random_names(problem, claim, nodes[1:], declared.constants)
        nodes = [*map(randomness.without_measures, nodes)]
    if declared.shapes or arrays.are_used(nodes, census.nodes):
        scalars = declared.scalars | problem.counts | census.bound
        nodes = arrays.made_explicit(problem, nodes, declared.shapes, scalars)
    problem.claim = lower(nodes[0])
    facts = [fact for node in nodes[1:] for fact in _lowered(problem, node)]
    quantifiers.file_facts(problem, census, facts)
    return problem


def _spelled_out(problem: Problem, claim: Node, given: list[Node]) -> tuple[Census, list[Node]]:
    """The claim and the other assumptions, with definitions, ranges and labels put in."""
    census = Census(claim, given)
    definitions = Definitions(census, claim, given)
    nodes = written = [claim, *(each for each in given if not definitions.accept(each))]
    everything = census.nodes
    if definitions.table or any(map(inlining.may_change, everything)):
        nodes = [*map(inlining.Inliner(problem, definitions, given).inline, nodes)]
        everything = list(walk(*nodes))
    if any(map(ranges.may_change, everything)):
        nodes = [*map(ranges.Ranges(problem, nodes[0], everything).complete, nodes)]
    if nodes != written or definitions.table:
        taken, census = census.taken, Census(nodes[0], nodes[1:])
        census.taken |= taken
    if census.taken or census.has_labels:
        nodes = [*map(census.folded, nodes)]
    problem.originals = census.originals
    return census, nodes


def _lowered(problem: Problem, fact: Node) -> tuple[Node, ...]:
    try:
        return parts(lower(fact), "and")
    except TooLarge:
        raise
    except Undecidable:
        problem.doubts.append(f"the assumption {plain(shown(fact))} could not be used")
        return ()

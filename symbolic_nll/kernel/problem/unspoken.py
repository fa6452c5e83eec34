"""Signs that a claim leans on something unsaid, so that a counterexample may not be one."""

from collections.abc import Iterator, Sequence

from symbolic_nll.kernel.problem.census import Census
from symbolic_nll.kernel.problem.inlining import EVENT
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.syntax.names import letter_of, readable
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Apply, Bind, Node, Relation, Symbol, children, free_names, walk


def doubt(problem: Problem, census: Census, claim: Node, given: Sequence[Node]) -> None:
    applied = [node for node in census.nodes if isinstance(node, Apply)]
    if applied and _are_probabilities(applied, census.nodes):
        problem.doubts.append("its functions may be probabilities, whose laws are not known here")
    for name in {node.function.name for node in applied if "^" in family(node.function)}:
        problem.doubts.append(f"{readable(name)} may be an inverse or a derivative; define it")
    if not problem.lenient:  # what the names in a document mean is for its reader to weigh
        problem.doubts += _of_functions(claim) if applied else ()
        problem.doubts += _of_symbols(census, given)
        problem.doubts += _of_reach(claim) if census.moved else ()


def _are_probabilities(applied: list[Apply], nodes: list[Node]) -> bool:
    """P(X = 1), p(x | y) beside p(x, y), or the total of p(x)."""
    names = [*{family(node): node.function.name for node in applied}.values()]
    densities = [node for node in applied if "|" in node.separators or node.function.name in "pq"]
    totals = any(isinstance(node, Bind) and node.body in densities for node in nodes)
    events = any(letter_of(name) in ("P", "Pr", EVENT) for name in names)
    return events or totals or (bool(densities) and len(names) > len({*names}))


def _of_functions(claim: Node) -> Iterator[str]:
    """One that is called by a word, as diag is, or by a capital and on one side only."""
    sides = [[n.function for n in walk(side) if isinstance(n, Apply)] for side in children(claim)]
    for head in (head for side in sides for head in side):
        lone_capital = letter_of(head.name)[:1].isupper() and any(head not in s for s in sides)
        if lone_capital or head.name.startswith(r"\mathrm"):
            yield f"{plain(head)} may have a meaning that is not known here; define it"


def _of_reach(claim: Node) -> Iterator[str]:
    """The variable of an integral or limit that stands outside it too may be meant inside."""
    for side in children(claim):
        for node in walk(side):
            if isinstance(node, Bind) and node.kind in ("int", "lim") and node.domain:
                outside = free_names(side).difference(*map(free_names, node.domain))
                if free_names(node.variable) & outside:
                    yield f"brackets must show how far {plain(node.variable)} is bound"


def _of_symbols(census: Census, given: Sequence[Node]) -> Iterator[str]:
    for node in census.nodes if census.families else ():
        if (
            isinstance(node, Symbol)
            and node.name[:5] == r"\bar{"
            and node.name[5:-1] in census.families
        ):
            yield f"{plain(node)} may be a mean; define it"
    for fact in given if census.varied else ():
        names = free_names(fact) if isinstance(fact, Relation) and fact.op == "=" else set()
        if names & census.varied and names - census.varied:
            yield f"{plain(fact)} may make other names move with the variable"

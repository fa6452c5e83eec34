"""Letters that texts on probability use without a definition, so that no witness may ignore it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.densities import drawn_by, is_density
from symbolic_nll.elaboration.spelling import family, operands, scripts_of, varied_by
from symbolic_nll.elaboration.statements import Draft, declared
from symbolic_nll.elaboration.suppositions import Margin, saying
from symbolic_nll.syntax.names import GREEK, letter_of, without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    PI,
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Mul,
    Neg,
    Node,
    Relation,
    Symbol,
    is_moment,
    is_plain,
    walk,
)

_DATA = {*map(Symbol, "XYZ")}


def note(draft: Draft, margin: Margin) -> None:
    nodes = draft.nodes()
    relations = [fact.body for fact in draft.facts if isinstance(fact.body, Relation)]
    equations = [each for each in relations if each.op == "="]
    averaged = {node for moment in filter(is_moment, nodes) for node in walk(moment)}
    doubts = [*_of_members(draft, averaged)]
    if any(isinstance(node, Apply) for node in nodes):
        doubts += (*_of_functions(draft, nodes, equations, averaged), *_of_factors(draft, nodes))
        _note_normalisers(draft, nodes, equations, margin)
    elif not averaged and any(fact.op == "perp" for fact in relations):
        doubts.append("⊥ may mean orthogonal; write the product as 0")
    for words in doubts:
        margin.unknown(words)


def _of_members(draft: Draft, averaged: set[Node]) -> Iterator[str]:
    heads = declared(draft.facts, "distribution")
    for name in operands(draft.goal):
        if isinstance(name, Symbol) and name.children and Symbol(name.name) in heads:
            yield f"{plain(name)} may be a value of the distribution with its letter"
    wholes = {
        without_bold(n.name).strip("{}")
        for n in operands(draft.goal)
        if is_plain(n) and n in averaged
    }
    members = (node for node in draft.nodes() if isinstance(node, Symbol) and node.children)
    for name in (name for name in members if name in averaged and name.name in wholes):
        yield f"{plain(name)} may be a copy or a part of the variable with its letter"


def _of_functions(
    draft: Draft, nodes: Sequence[Node], equations: Sequence[Relation], averaged: set[Node]
) -> Iterator[str]:
    """An undefined f or p may be the density of any variable, or a marginal of another f or p."""
    laws = distributions.stated(draft.facts)
    random = {*laws, *declared(draft.facts, "random", "discrete")}
    own = {each.left.function for each in equations if isinstance(each.left, Apply)}
    own.update(name for name in declared(draft.facts, "function") if isinstance(name, Symbol))
    undefined = (node for node in nodes if isinstance(node, Apply) and node.function not in own)
    applied = [node for node in undefined if distributions.as_density(node, laws) is node]
    parameters = {*walk(*(each for each in nodes if distributions.law(each)))}
    parameters.update(
        term for term in _terms(nodes) if family(term).startswith("f")
    )  # the f of y - f(x) is a predictor
    parameters.update(each.right for each in equations if isinstance(each.left, Symbol))
    of_a_model = {node.function for node in applied if node in averaged or node in parameters}
    bound = {node.variable for node in nodes if isinstance(node, Bind)}
    has_variables = any(map(distributions.law, laws.values())) or bool(averaged & _DATA)
    for node in applied:
        head, letter, first = node.function, letter_of(node.function.name), node.args[0]
        is_a_law = letter in "fp" or (letter == "F" and random.isdisjoint(head.sub))
        is_a_model = letter == "f" and is_density(node) and first in _DATA
        if (is_a_law and has_variables and head not in of_a_model) or (is_a_model and averaged):
            yield f"{plain(node)} may be tied to the law of its variable"
        if any(_may_be_a_marginal(node, other) for other in applied):
            yield f"{plain(node)} may be a marginal of another density here"
        if (
            letter == "h"
            and head not in of_a_model
            and first not in random
            and _DATA & {*walk(first)}
        ):
            yield f"{plain(node)} may be a differential entropy"
        values = (arg.right for arg in node.args if isinstance(arg, Relation))
        if any(index in bound for value in values for index in scripts_of(value)):
            yield f"a sum of {plain(node)} may run over all values"


def _terms(nodes: Sequence[Node]) -> Iterator[Node]:
    signed = (term for node in nodes if isinstance(node, Add) for term in node.terms)
    return (term.operand if isinstance(term, Neg) else term for term in signed)


def _may_be_a_marginal(node: Apply, other: Apply) -> bool:
    letter, theirs = (letter_of(each.function.name) for each in (node, other))
    if letter == "pi":  # a prior
        return theirs == "p" and node.args[0] in drawn_by(other)
    if letter != theirs or letter not in "fp":
        return False
    wholes = {without_bold(family(arg)).strip("{}") for arg in node.args}
    members = {arg.name for arg in other.args if isinstance(arg, Symbol) and arg.children}
    is_labelled = bool(_DATA & {*node.function.sub}) and not other.function.sub
    is_narrower = {*node.args} < {*other.args} and (is_labelled or node.function == Symbol("f"))
    return is_narrower or (letter == "p" and not wholes.isdisjoint(members))


def _of_factors(draft: Draft, nodes: Sequence[Node]) -> Iterator[str]:
    """Beside a log-density a lone + C is whatever is left over, and π(θ) is a prior."""
    logs = [node.args[0] for node in nodes if isinstance(node, Call) and node.name == "log"]
    for term in _terms(walk(draft.goal)):
        is_alone = family(term).rstrip("_") in ("c", "C") and nodes.count(term) == 1
        if is_alone and any(map(is_density, logs)):
            yield f"{plain(term)} may be any constant; write const"
    for factors in (node.factors for node in nodes if isinstance(node, Mul)):
        after = (b for a, b in pairwise(factors) if a == PI)
        if any(letter_of(family(name)) in GREEK for name in after) and any(
            map(is_density, factors)
        ):
            yield "π may be a prior; say that it is a function"


def _note_normalisers(
    draft: Draft, nodes: Sequence[Node], equations: Sequence[Relation], margin: Margin
) -> None:
    """The Z of p(x) = exp(f(x, θ))/Z moves with θ."""
    moved = {name for node in nodes if isinstance(node, Derivative) for name in varied_by(node)}
    told = {*declared(draft.facts, "constant"), *(each.left for each in equations)}
    for fact in (e for e in equations if is_density(e.left) and moved - {*drawn_by(e.left)}):
        for name in operands(fact.right):
            if isinstance(name, Symbol) and letter_of(name.name) == "Z" and name not in told:
                margin.guess(saying(name, "constant"))
                margin.unknown(f"{plain(name)} may be a normaliser; define it")

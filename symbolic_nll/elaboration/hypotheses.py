"""Statements to facts. One that cannot be put into terms stays, as an opaque hypothesis."""

from collections.abc import Collection, Iterator, Sequence

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.lowering import MEANINGS, Lowering
from symbolic_nll.elaboration.spelling import family, scripts_of
from symbolic_nll.elaboration.statements import Statement
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Apply,
    Call,
    Node,
    Relation,
    Symbol,
    bindings,
    free_names,
    fresh,
    is_plain,
    parts,
    substitute,
)
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.sequent import INDEPENDENCE, MATRIX_PROPERTIES, Fact
from symbolic_nll.terms.work import TooLarge, Undecidable

_SORT_WORDS = (
    "vector",
    "matrix",
    "square",
    "random",
    "random vector",
    "function",
    "distribution",
    "variable",
)


def spelled_out(statement: Statement, margin: Margin, *, averages: bool) -> Iterator[Statement]:
    """With words for comparisons replaced, and with what a law says of its value and parameters."""
    match statement.body:
        case Relation("is", subject, Symbol(word)) if word in MEANINGS:
            yield statement._replace(
                body=substitute(formula(MEANINGS[word]), bindings("x", [subject]))
            )
        case Relation("sim", subject, written):
            law = distributions.law(written, margin if averages else None)
            if law and not (isinstance(subject, Call) and subject.name == "given"):
                for fact in law.facts(subject):
                    letters = (
                        name for name in statement.variables if name.name in free_names(fact)
                    )
                    every = (*letters,)
                    yield Statement(
                        fact, every, statement.guard if every or not statement.variables else ()
                    )
            else:
                margin.unknown(f"{plain(statement.body)} is not a law that can be used here")
            yield statement
        case _:
            yield statement


def facts_of(statement: Statement, lower: Lowering, bounded: Collection[str]) -> list[Fact]:
    try:
        return [*_facts(statement, lower, bounded)]
    except TooLarge:
        raise
    except Undecidable:
        lower.margin.unknown(f"the assumption {plain(statement.written())} could not be used")
        return []


def _facts(statement: Statement, lower: Lowering, bounded: Collection[str]) -> Iterator[Fact]:
    _, names, guard = statement
    variables = {
        family(name): lower.bound(name, typed.REAL, "all") for name in names if is_plain(name)
    }
    with lower.binding(variables):
        conditions = tuple(part for each in guard for part in typed.conjuncts(lower(each)))
        bodies = typed.conjuncts(_body(statement, lower, bounded))
    for term in bodies:
        free = term.free.union(*(each.free for each in conditions))
        every = (*variables.values(), *([lower.outcome] if lower.sorts.random else ()))
        fact = Fact(term, tuple(variable for variable in every if variable in free), conditions)
        yield fact
        covered = frozenset().union(*(member.free for member in fact.members()))
        if not covered >= {*fact.variables}:  # no member would ever call for an instance
            yield fact.replaced({v: lower(Symbol(name)) for name, v in variables.items()})


def _body(statement: Statement, lower: Lowering, bounded: Collection[str]) -> typed.Term:
    averages = bool(lower.sorts.random)
    match body := statement.body:
        case Relation("depends") | Relation("in", Symbol() | Apply(), Call("reals")):
            return typed.TRUE
        case Relation("in", subject, Call("reals", sizes)):
            return typed.TRUE if sizes else typed.call("defined", lower(subject))
        case Relation("is", _, Symbol(word)) if word in _SORT_WORDS:
            return typed.TRUE
        case Relation("is", subject, Symbol("constant")):
            value = lower(subject) if averages else typed.ONE
            fixed = typed.substitute(value, {lower.outcome: lower.outcome.twin(frozenset())})
            return typed.TRUE if fixed is value else typed.Relation("=", value, fixed)
        case Relation("is", subject, Symbol("defined")):
            return typed.call("defined", lower(subject))
        case Relation("is", subject, Symbol(word)) if word in MATRIX_PROPERTIES:
            if not (matrix := lower(subject)).is_array:
                raise Undecidable("it is no matrix")
            return typed.call(word, matrix)
        case Relation("perp", left, right):
            return (
                _independence("independent", (left, right), statement, lower)
                if averages
                else typed.TRUE
            )
        case Relation("is", subjects, Symbol(word)) if word in INDEPENDENCE:
            return (
                _independence(word, parts(subjects, "tuple"), statement, lower)
                if averages
                else typed.TRUE
            )
        case Relation("sim", subject, written):
            return _law(subject, written, lower, bounded) if averages else typed.TRUE
    return lower(body)


def _random_member(node: Node, lower: Lowering) -> typed.Term:
    term = lower(node)
    member = (
        term.children[0]
        if term.is_array and isinstance(node, Call) and node.name == "array"
        else term
    )
    if not (isinstance(member, typed.Member) and member.variable.sort.random):
        raise Undecidable("it is no single random variable")
    return member


def _independence(
    word: str, subjects: Sequence[Node], statement: Statement, lower: Lowering
) -> typed.Term:
    members = [_random_member(subject, lower) for subject in subjects]
    if len({*members}) < len(members) or (len(members) == 1 and not statement.variables):
        raise Undecidable("it does not say of what")
    indices, *others = {*map(scripts_of, subjects)}
    if word == "iid" and members[1:] and indices and not others:
        raise Undecidable("the pairs may be iid, and not their parts")
    if len(members) > 1:
        return typed.call(word, *members)
    if word != "uncorrelated":
        return typed.call("mutual iid" if word == "iid" else "mutual", *members)
    raise Undecidable("only pairs are uncorrelated")


def _law(subject: Node, written: Node, lower: Lowering, bounded: Collection[str]) -> typed.Term:
    if family(subject) in bounded:
        raise Undecidable(
            f"{plain(subject)} has a distribution, and another one or a bound besides"
        )
    if (law := distributions.law(written)) is None or isinstance(subject, Call):
        return typed.TRUE  # already noted as unknown
    total = lower(law.total(fresh("t", free_names(written))))
    if lower.outcome in total.free:
        raise Undecidable("a parameter is random")
    return typed.call("law", _random_member(subject, lower), total)

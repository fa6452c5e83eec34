"""Statements to facts. One that cannot be put into terms stays, as an opaque hypothesis."""

from collections.abc import Collection, Iterator, Sequence

from symbolic_nll.elaboration import distributions
from symbolic_nll.elaboration.densities import is_probability
from symbolic_nll.elaboration.lowering import MEANINGS, Lowering
from symbolic_nll.elaboration.spelling import family, head_of, operands, scripts_of
from symbolic_nll.elaboration.statements import Statement
from symbolic_nll.elaboration.suppositions import OTHER_CUSTOMS, Margin
from symbolic_nll.syntax.parser import formula
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    Apply,
    Call,
    Node,
    Relation,
    Symbol,
    bindings,
    children,
    free_names,
    fresh,
    is_plain,
    parts,
    substitute,
)
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.sequent import INDEPENDENCE, Fact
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
    "discrete",
    "regular parameter",
    "rate",
    *OTHER_CUSTOMS,
)


_DEFAULTS = {  # what goes without saying of these letters, or of any
    "digamma": r"\psi", "sigmoid": r"\sigma", "standard normal cdf": r"\Phi",
    "probability simplex": r"\Delta", "differentiable": "", "smooth": "",
}  # fmt: skip


def spelled_out(statement: Statement, margin: Margin, *, averages: bool) -> Iterator[Statement]:
    """With words for comparisons replaced, and with what a law says of its value and parameters."""
    match statement.body:
        case Relation("is", subject, Symbol(word)) if word in _DEFAULTS:
            if _DEFAULTS[word] not in ("", family(subject)):
                margin.unknown(f"{plain(statement.body)} is not used; define it by its formula")
        case Relation("is", subject, Symbol("continuous")):
            if averages:
                margin.unknown(f"{plain(statement.body)} is not used")
        case Relation("is", subject, Symbol(word)) if word in MEANINGS:
            yield statement._replace(
                body=substitute(formula(MEANINGS[word]), bindings("x", [subject]))
            )
        case Relation("sim", Call("matrix" | "tuple"), _) if steps := distributions.in_turn(
            statement.body
        ):
            if free_names(children(definite := steps[0])[0]):
                margin.guess(definite)  # a singular pair has no density
            for step in steps:
                yield from spelled_out(statement._replace(body=step), margin, averages=averages)
        case Relation("sim", subject, written):
            if law := distributions.law(written):
                for fact in law.facts(distributions.subject_of(statement.body)):
                    letters = (
                        name for name in statement.variables if name.name in free_names(fact)
                    )
                    every = (*letters,)
                    yield Statement(
                        fact, every, statement.guard if every or not statement.variables else ()
                    )
            elif averages or not _names_a_density(written):
                margin.unknown(f"{plain(statement.body)} is not a law that can be used here")
            yield statement
        case _:
            yield statement


def _names_a_density(law: Node) -> bool:
    return isinstance(law, Symbol | Apply) and is_probability(head_of(law))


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
        if every_entry := _of_every_entry(fact):
            yield Fact(every_entry)
            continue
        yield fact
        covered = frozenset().union(*(member.free for member in fact.members()))
        if not covered >= {*fact.variables}:  # no member would ever call for an instance
            yield fact.replaced({v: lower(Symbol(name)) for name, v in variables.items()})


def _of_every_entry(fact: Fact) -> typed.Term | None:
    """What is said of θ_k for all k is said of the entries that the vector has."""
    entries = (t for t in typed.walk(fact.body) if isinstance(t, typed.Call) and t.name == "entry")
    for array, index, _ in (each.args for each in entries if (each.args[1],) == fact.variables):
        ends = typed.ONE, typed.shape_of(array)[0]
        within = {
            typed.Relation(op, index, end) for op, end in zip((">=", "<="), ends, strict=True)
        }
        if {*fact.guard} <= {
            *within,
            typed.Relation("<=", typed.ONE, index),
            typed.call("whole", index),
        }:
            k = typed.Variable(fact.variables[0].spelling, typed.INTEGER, "bound")
            return typed.Bind("all", k, ends, typed.substitute(fact.body, {fact.variables[0]: k}))
    return None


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
        case Relation("is", Symbol() as head, Symbol("convex" | "concave" as word)):
            t = fresh("t", free_names(head))
            with lower.binding({t.name: own("t")}):
                return typed.call(word, lower(Apply(head, (t,))))
        case Relation("perp", left, right) if averages and any(map(_is_a_group, (left, right))):
            other, *given = (
                right.args if isinstance(right, Call) and right.name == "given" else (right,)
            )
            groups = (parts(left, "tuple"), parts(other, "tuple"), given)
            members = [[_random_member(each, lower) for each in group] for group in groups]
            if len({each for group in members for each in group}) < sum(map(len, groups)):
                raise Undecidable("it does not say of what")
            return typed.call("apart", *(typed.call("tuple", *group) for group in members))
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
        case Relation("sim"):
            return _law(body, lower, bounded) if averages else typed.TRUE
    return lower(body)


def _is_a_group(node: Node) -> bool:
    return isinstance(node, Call) and node.name in ("tuple", "given")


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
    if word == "iid" and members[1:] and lower.sorts.lawful:
        lower.margin.unknown("a law is not passed on to the others that are iid")
    if len(members) > 1:
        return typed.call(word, *members)
    if word != "uncorrelated":
        return typed.call("mutual iid" if word == "iid" else "mutual", *members)
    raise Undecidable("only pairs are uncorrelated")


def _law(written: Relation, lower: Lowering, bounded: Collection[str]) -> typed.Term:
    """A law with a random parameter is the law given that parameter."""
    subject = distributions.subject_of(written)
    name = operands(subject)[0] if operands(subject) else subject
    if family(name) in bounded:
        raise Undecidable(f"{plain(name)} has a distribution, and another one or a bound besides")
    if (law := distributions.law(written.right)) is None:
        return typed.TRUE  # already noted as unknown
    member, x = _random_member(subject, lower), fresh("t", free_names(written))
    given = children(written.left)[1:] if subject is not written.left else ()
    mean = lower(law.total(x))
    mean = mean if isinstance(mean, typed.Bind) else mean.children[0]
    inside = (
        t for t in typed.walk(mean) if isinstance(t, typed.Member) and lower.outcome in t.slots
    )
    parents = dict.fromkeys((*(_random_member(each, lower) for each in given), *inside))
    if member in parents:
        raise Undecidable(f"the law of {plain(name)} speaks of {plain(name)}")
    return typed.call("law", member, mean, *parents)

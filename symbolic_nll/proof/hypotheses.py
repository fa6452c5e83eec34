"""Whether the hypotheses of a lemma hold at the step that uses it."""

from collections.abc import Iterator

from symbolic_nll.elaboration.spelling import head_of, operands, stem
from symbolic_nll.elaboration.statements import as_definition
from symbolic_nll.errors import Error
from symbolic_nll.proof.lemmas import Lemma, bearing_on, moving
from symbolic_nll.proof.replacement import names_in
from symbolic_nll.proof.scope import Scope
from symbolic_nll.proof.sorts import bounds_on_counts, difference, free_letters, sorts_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    OPTIMA,
    Apply,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    call,
    free_names,
    fresh,
    is_plain,
    parts,
    slot_names,
    substitute,
    walk,
)
from symbolic_nll.terms.sequent import Sequent

_SORTS = ("constant", "scalar", "integer", "matrix", "vector", "square")


def unmet(lemma: Lemma, step: Relation, scope: Scope) -> Iterator[str]:
    """In words, each thing that the lemma needs and that is not shown to hold here."""
    reading = scope.sequent(step)
    if not lemma.proof and (lemma.is_opaque or reading is None):
        # With no sorts to compare, only the same words under the same assumptions are safe.
        if lemma.statement != step or {*bearing_on([step], scope)} != {*lemma.hypotheses}:
            yield "to be used just as it is stated, since the sorts of the names here are not known"
        return
    for hypothesis in lemma.hypotheses:
        if not _holds(hypothesis, lemma, step, reading, scope):
            yield f"{plain(hypothesis)}, which is neither assumed nor proved here"
    for value, sort in lemma.sorts:
        if sort not in sorts_of(value, [step, lemma.statement], scope):
            yield f"{plain(Relation('is', value, Symbol(sort)))}, which is not known here"
    if not lemma.proof:
        for tie in _ties(lemma, scope):
            yield f"its variable to move alone, and {plain(tie)} may prevent that"


def _holds(
    hypothesis: Node, lemma: Lemma, step: Relation, reading: Sequent | None, scope: Scope
) -> bool:
    given = {part for each in scope.assumptions for part in parts(each, "and")}
    given |= {*scope.definitions, *map(as_definition, scope.definitions)}

    def is_shown(fact: Node) -> bool:
        if fact in given or (fact := scope.reread(fact)) in given:
            return True
        if isinstance(fact, Relation) and fact.op == "is" and plain(fact.right) in _SORTS:
            return plain(fact.right) in sorts_of(fact.left, [step, lemma.statement], scope)
        if lemma.proof and isinstance(fact, Relation) and fact.right == Symbol("random"):
            # This only decides how names are read, and the chain is proved again as they are here.
            sorts = sorts_of(fact.left, [step, lemma.statement], scope)
            return bool(sorts) and "constant" not in sorts
        if scope.verdict(fact):
            # A proved lemma is proved again, so only a cited one depends on the reading.
            own = scope.sequent(fact)
            return bool(lemma.proof or (own and reading and not difference(own, reading)))
        counts = bounds_on_counts(reading) if reading else []
        return (
            bool(counts) and _is_of_counts(fact, counts) and bool(Scope((*counts,)).verdict(fact))
        )

    try:
        if not (isinstance(hypothesis, Call) and hypothesis.name == "for"):
            return is_shown(hypothesis)
        body, *riders = hypothesis.args
        letters = [*filter(is_plain, riders)]
        guard = [rider for rider in riders if rider not in letters]
        if hypothesis in given or (guard and call("for", body, *guard) in given):
            return True
        # What holds at a letter that the step says nothing of holds at every value.
        taken = names_in(step, hypothesis, *given)
        fixed = set[str]()
        if reading and not lemma.proof:
            fixed = {*taken} if reading.opaque else free_letters(reading)
        others = slot_names(Call("and", (*given,))) - fixed - names_in(body)
        spellings = (substitute(body, {a: Symbol(b)}) for a in letters for b in others)
        if len(letters) == 1 and not given.isdisjoint(spellings):
            return True
        renamed: dict[Node, Node] = {}
        for letter in (each for each in letters if each.name in fixed):
            renamed[letter] = other = fresh(letter.name, taken)
            taken.add(other.name)
        return is_shown(substitute(body, renamed))
    except Error:
        return False


def _is_of_counts(fact: Node, counts: list[Node]) -> bool:
    """Arithmetic alone, which has no defaults of its own."""
    is_bare = all(not isinstance(n, Bind | Apply | Call) for n in walk(fact))
    return is_bare and all(map(is_plain, operands(fact))) and names_in(fact) <= names_in(*counts)


def _ties(lemma: Lemma, scope: Scope) -> Iterator[Node]:
    """The facts here, other than its hypotheses, that speak of a variable that the lemma moves.

    One may tie a name to the variable, narrow an optimum's candidates, or make a function rough.
    """
    variables = {stem(name) for each in moving(lemma.statement) for name in free_names(each)}
    if not variables:
        return
    nodes = walk(lemma.statement)
    functions = {node.function.name for node in nodes if isinstance(node, Apply)}
    has_optimum = any(isinstance(node, Bind) and node.kind in OPTIMA for node in nodes)
    for fact in bearing_on([lemma.statement], scope):
        if fact in lemma.hypotheses or as_definition(fact) in lemma.hypotheses:
            continue
        general = fact.children[1:] if isinstance(fact, Call) and fact.name == "for" else ()
        names = {stem(head_of(name).name) for name in operands(fact) if name not in general}
        is_tie = names & variables and (has_optimum or names - variables or _is_equation(fact))
        if is_tie or (names & functions and _is_equation(fact)):
            yield fact
    for name in operands(lemma.statement):  # a name may be tied by its spelling, as x' is to x
        is_twin = stem(head_of(name).name).rstrip("'") in variables
        if is_twin and name not in moving(lemma.statement):
            yield name


def _is_equation(fact: Node) -> bool:
    return any(isinstance(node, Relation) and node.op == "=" for node in walk(fact))

"""What goes without saying in a formula: the sort of each name, and the defaults.

Each formula is elaborated by itself, so one letter may be a count in a lemma and any real number
in the step that uses it. These functions let the two readings be compared.
"""

from collections.abc import Collection, Sequence

from symbolic_nll.elaboration.spelling import family
from symbolic_nll.proof.scope import Scope
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import COMPARISONS, Call, Node, Relation
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.sequent import Fact, Sequent
from symbolic_nll.terms.showing import shown_fact, words


def sorts_of(value: Node, beside: Sequence[Node], scope: Scope) -> set[str]:
    """All that a value is known to be, when it is read with some claims."""
    meaning = scope.meaning(Call("and", (*beside, Relation("=", value, value))))
    if meaning is None or not isinstance(goal := meaning.sequents[-1].goal, typed.Relation):
        return set()
    term = goal.left
    holds = {
        "constant": not any(variable.sort.random for variable in term.free),
        "scalar": not term.is_array,
        "integer": _is_whole(term),
        "matrix": term.is_array,
    }
    if isinstance(term, typed.Call) and term.name == "array":
        _, rows, columns = term.args
        holds |= {"vector": columns is typed.ONE, "square": rows is columns}
        holds |= {"row": rows is typed.ONE}
    return {sort for sort, is_so in holds.items() if is_so}


def _is_whole(term: typed.Term) -> bool:
    if isinstance(term, typed.Variable | typed.Member):
        return (term if isinstance(term, typed.Variable) else term.variable).sort.kind == "integer"
    if isinstance(term, typed.Number):
        return bool(term.value.q == 1)
    return isinstance(term, typed.Add | typed.Mul) and all(map(_is_whole, term.children))


def bounds_on_counts(sequent: Sequent) -> list[Node]:
    """The comparisons of its whole numbers, such as n ≥ 1, whether stated or not."""
    return [
        shown_fact(fact)
        for fact in sequent.facts
        if isinstance(fact.body, typed.Relation) and fact.body.op in COMPARISONS
        if fact.free and all(v.sort.kind == "integer" and not v.mark for v in fact.free)
    ]


def free_letters(sequent: Sequent) -> set[str]:
    """The families that are free in its goal or in a hypothesis."""
    return {family(variable.spelling) for variable in _variables(sequent) if not variable.mark}


def difference(own: Sequent, step: Sequent, *, granted: Collection[str] = ()) -> str:
    """What `own` takes for granted and the step does not, in words; empty if there is nothing."""
    theirs = {_key(variable): variable for variable in _variables(step)}
    averages = any(variable.sort.kind == "outcome" for variable in _variables(own))
    for variable in sorted(_variables(own), key=_key):
        mine, other = variable.sort, theirs.get(_key(variable), variable).sort
        if mine.kind != other.kind and (mine.kind, other.kind) != ("real", "integer"):
            return f"{words(variable)} is {_KINDS[mine.kind]}"
        if averages and other.random and not mine.random:
            return f"{words(variable)} is constant"
    sizes: dict[typed.Term, typed.Term] = {}
    shapes = _shapes(step)
    for name, shape in _shapes(own).items():
        for size, their_size in zip(shape, shapes.get(name, ()), strict=False):
            if sizes.setdefault(size, their_size if size.free else size) is not their_size:
                return f"{name} has a special shape"
    known = {*granted, *map(_said, step.facts)}
    known |= {words(fact.body) for fact in step.facts if not fact.guard}
    for fact in own.facts:
        is_apart = fact.free and theirs.keys().isdisjoint(map(_key, fact.free))
        if not is_apart and _said(fact) not in known:
            return _said(fact)
    return ""


_KINDS = {"real": "a scalar", "integer": "an integer", "array": "a matrix", "outcome": "random"}


def _said(fact: Fact) -> str:
    return plain(shown_fact(fact))


def _key(variable: typed.Variable) -> tuple[str, str]:
    return family(variable.spelling), variable.mark


def _variables(sequent: Sequent) -> frozenset[typed.Variable]:
    return sequent.goal.free.union(*(fact.free for fact in sequent.facts))


def _shapes(sequent: Sequent) -> dict[str, tuple[typed.Term, ...]]:
    terms = typed.walk(sequent.goal, *(fact.body for fact in sequent.facts))
    arrays = (term for term in terms if isinstance(term, typed.Call) and term.name == "array")
    return {words(array.args[0]): array.args[1:] for array in arrays}

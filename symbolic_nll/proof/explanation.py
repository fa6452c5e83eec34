"""The statement that was decided: each name with its sort, the hypotheses and the suppositions."""

from symbolic_nll.proof.attempts import Attempt
from symbolic_nll.syntax.plain import plain
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.showing import shown_fact, words

_KINDS = {"real": "real number", "integer": "integer", "array": "array"}


def explanation(attempt: Attempt) -> str:
    if attempt.meaning is None:
        return f"no statement: {attempt.obstacle}"
    sequents = attempt.meaning.sequents
    facts = [*dict.fromkeys(fact for sequent in sequents for fact in sequent.facts)]
    roots = [*(s.goal for s in sequents), *(t for f in facts for t in (f.body, *f.guard))]
    free = frozenset().union(*(s.goal.free for s in sequents), *(fact.free for fact in facts))
    names: dict[typed.Variable, tuple[typed.Term, ...]] = {}
    for term in typed.walk(*roots):
        is_array = isinstance(term, typed.Call) and term.name == "array"
        name = term.children[0] if is_array else term
        variable = name.variable if isinstance(name, typed.Member) else name
        if (
            isinstance(variable, typed.Variable)
            and variable in free
            and variable.sort.kind != "outcome"
        ):
            names.setdefault(variable, term.children[1:] if is_array else ())
    sections = {
        "for all": [
            f"{words(variable)}: {_sort(variable.sort, shape)}" for variable, shape in names.items()
        ],
        "given": [
            *(plain(shown_fact(fact)) for fact in facts),
            *(f"(not usable) {each}" for each in sequents[0].opaque),
        ],
        "supposing": [
            *map(plain, (*attempt.supposed, *(guess.condition for guess in attempt.guesses)))
        ],
        "claim": [words(sequent.goal) for sequent in sequents],
    }
    return "\n".join(
        line
        for title, lines in sections.items()
        if lines
        for line in (title, *(f"  {each}" for each in lines))
    )


def _sort(sort: typed.Sort, shape: tuple[typed.Term, ...]) -> str:
    value = _KINDS[sort.kind]
    if shape:
        rows, columns = map(words, shape)
        value = f"vector of length {rows}" if columns == "1" else f"{rows} × {columns} matrix"
    value = "random " * sort.random + value
    if sort.function:
        return f"function, each value a {value}".replace(" a i", " an i")
    return (
        f"family, each member a {value}".replace(" a i", " an i")
        if sort.slots > sort.random
        else value
    )

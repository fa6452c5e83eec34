"""Instances of quantified hypotheses. Any instance is true; matching only finds the useful ones."""

from collections.abc import Iterator

from symbolic_nll.kernel.algebra.normal import CANONICAL, Mode, Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE, Atom
from symbolic_nll.kernel.algebra.signs import Contradiction
from symbolic_nll.kernel.algebra.written import term_of
from symbolic_nll.terms.sequent import Fact
from symbolic_nll.terms.term import Call, Member, Term, Variable
from symbolic_nll.terms.work import Undefined


def matched(
    nf: Normaliser, fact: Fact, pattern: Term, given: Term, values: dict[Variable, Term]
) -> bool:
    """Whether values for the fact's variables make the pattern the given term. They are added."""
    if isinstance(pattern, Call) and pattern.name == "array":
        pattern = pattern.args[0]
    if isinstance(pattern, Variable) and pattern in fact.variables:
        return values.setdefault(pattern, given) is given
    if isinstance(given, Call) and given.name == "array":
        given = given.args[0]
    if isinstance(pattern, Member) and isinstance(given, Member):
        return (pattern.variable, pattern.orders) == (given.variable, given.orders) and all(
            matched(nf, fact, own_slot, slot, values)
            for own_slot, slot in zip(pattern.slots, given.slots, strict=True)
        )
    if not pattern.free.isdisjoint(fact.variables) or pattern.is_array or given.is_array:
        return pattern is given
    # A slot that the fact's own sum runs over fits anything.
    return not pattern.free <= fact.free or nf.quietly(pattern) == nf.quietly(given)


def instances(nf: Normaliser, atom: Atom) -> Iterator[Fact]:
    """The quantified hypotheses, at the indices or arguments of this atom."""
    if atom.kind not in ("symbol", "apply") or any(v.mark == CANONICAL for v in atom.free):
        return
    for pattern, fact in nf.sequent.general.get(atom.args[0], ()):
        values: dict[Variable, Term] = {}
        if matched(nf, fact, pattern, term_of(atom), values) and len(values) == len(fact.variables):
            yield fact.replaced(values)


def applies(nf: Normaliser, fact: Fact) -> bool:
    """Whether its guard is known to be defined and to hold, in the present scope."""
    if not fact.guard:
        return True
    listed, news = nf.conditions, nf.news
    nf.conditions = {}
    try:
        with nf.scope(), nf.under(Mode.CHECK, {}):
            return all(nf.truth(each) == ONE for each in fact.guard) and not nf.conditions
    except (Undefined, Contradiction):
        return False
    finally:
        nf.conditions, nf.news = listed, news

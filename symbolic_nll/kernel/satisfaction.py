"""Whether a point meets the hypotheses of a sequent.

A quantified hypothesis is checked at every index and argument that the point has a value for, and
at one at least. If it is local, any other index can copy the values of one of those, so it holds
there too. If it is not, as x_i < x_{i+1} is not, it cannot be checked. An equation that balls
cannot confirm holds if it changes sign across one of them, each equation having a ball of its own:
a solution then lies within the balls, by Miranda's theorem.
"""

from collections.abc import Hashable, Iterator
from itertools import islice, product

from flint import arb, fmpq

from symbolic_nll.kernel.closed_forms import concrete
from symbolic_nll.kernel.evaluation import Evaluator, entries
from symbolic_nll.kernel.points import Key, Leaf, Point, Value
from symbolic_nll.kernel.rules.comparisons import Prover
from symbolic_nll.syntax.plain import plain
from symbolic_nll.terms.sequent import INDEPENDENCE, Fact, Sequent
from symbolic_nll.terms.showing import shown_fact
from symbolic_nll.terms.term import OUTCOME, ZERO, Call, Member, Relation, Term, Variable, subtract
from symbolic_nll.terms.work import spend

Env = dict[Variable, Value]
Spent = dict[Leaf, Hashable]  # each ball that solves an equation, and which
_TRIED_INDICES = [*map(fmpq, (1, 2, 3, 0, 4, 5, 7, 12, -1)), fmpq(1, 2)]


class Unmet(Exception):
    """The point breaks a hypothesis."""


def unchecked(sequent: Sequent, evaluate: Evaluator) -> list[str]:
    """Raises Unmet, or gives in words the hypotheses that could not be checked in full."""
    if not sequent.facts:
        return [*sequent.opaque]
    point, spent = evaluate.point, Spent()
    done: set[tuple[Fact, Key]] = set()
    reached: set[Fact] = set()
    curved = sequent.stating("convex", "concave")
    facts = [f for f in sequent.facts if not (_holds_by_construction(f) or f in curved)]
    pending = [fact for fact in facts if fact.free.isdisjoint(point.formulas) or not fact.variables]
    for fact in pending:  # the list grows while members are met for the first time
        size = len(point.table)
        for key, env in list(instances(fact, point)):
            if (fact, key) not in done:
                done.add((fact, key))
                if _check(evaluate, fact, env, spent):
                    reached.add(fact)
        if fact not in reached and _check_somewhere(evaluate, fact, spent):
            reached.add(fact)
        if len(point.table) > size:
            spend(len(facts))
            pending += [other for other in dict.fromkeys(pending) if _indices(other)]
    left_open = (
        fact
        for fact in facts
        if _indices(fact) or (fact.variables and fact not in pending)
        if not (
            fact in reached and _is_local(sequent, fact, point)
            if fact in pending and any(fact.members())
            else _is_proved_of_formulas(evaluate, fact)
        )
    )
    unbent = (fact for fact in curved if not _bends(evaluate, fact.body))
    words = (
        f"{plain(shown_fact(fact))} could not be checked everywhere"
        for fact in (*left_open, *unbent)
    )
    return [*sequent.opaque, *words]


def _holds_by_construction(fact: Fact) -> bool:
    """The point's space makes variables independent, and a mean under a law is not taken on it."""
    return isinstance(fact.body, Call) and fact.body.name in ("law", "apart", *INDEPENDENCE)


def _indices(fact: Fact) -> list[Variable]:
    return [variable for variable in fact.variables if variable.sort is not OUTCOME]


def _bare(slot: Term) -> Term:
    return slot.args[0] if isinstance(slot, Call) and slot.name == "array" else slot


def instances(fact: Fact, point: Point) -> Iterator[tuple[Key, Env]]:
    """Values for its indices: all that stand, in the point, where the fact has each."""
    if not (indices := _indices(fact)):
        yield (), {}
        return
    found: dict[Term, dict[Hashable, Value]] = {index: {} for index in indices}
    for member in fact.members():
        for place, slot in enumerate(map(_bare, member.slots)):
            if slot in found:
                known = point.slots.get(member.variable, {}).items()
                found[slot] |= {key[place]: values[place] for key, values in known}
    for chosen in product(*(found[index].items() for index in indices)):
        spend(5)
        yield (
            tuple(key for key, _ in chosen),
            dict(zip(indices, (v for _, v in chosen), strict=True)),
        )


def _check_somewhere(evaluate: Evaluator, fact: Fact, spent: Spent) -> bool:
    indices = _indices(fact)
    if not indices or any(index.sort.kind == "array" for index in indices):
        return False
    choices = product(_TRIED_INDICES, repeat=len(indices))
    envs = (dict(zip(indices, chosen, strict=True)) for chosen in islice(choices, 100))
    return any(_check(evaluate, fact, env, spent) for env in envs)


def _check(evaluate: Evaluator, fact: Fact, env: Env, spent: Spent) -> bool:
    """Raises Unmet if this instance fails in some outcome; False if its guard never holds."""

    def check(values: Env) -> bool:
        if not all(evaluate.at(each, values) for each in fact.guard):
            return False
        body = fact.body
        if isinstance(body, Relation) and body.op == "=":
            if not _is_solved(evaluate, subtract(body.left, body.right), values, spent):
                raise Unmet
        elif not evaluate.at(body, values):
            raise Unmet
        return True

    chance = next((each for each in fact.variables if each.sort is OUTCOME), None)
    if chance is None:
        return check(env)
    cases = [*evaluate.point.outcomes(lambda outcome: check(env | {chance: outcome}))]
    return any(guarded for _, guarded in cases)


def _is_solved(evaluate: Evaluator, gap: Term, env: Env, spent: Spent) -> bool:
    point = evaluate.point
    point.touched = {}
    gaps = entries(evaluate.at(gap, env))
    if all(each == 0 for each in gaps):
        return True
    leaves = (*point.touched,)  # for identically distributed members it is one equation
    equation = gap, leaves, *(str(env[name]) for name in env if name in _outside_slots(gap))
    for leaf in (
        leaf for leaf in leaves if spent.get(leaf, equation) == equation and len(gaps) == 1
    ):
        if isinstance(ball := point.table[leaf], arb):
            ends = []
            try:
                for point.table[leaf] in (ball.lower(), ball.upper()):
                    ends += entries(evaluate.at(gap, env))
            finally:
                point.table[leaf] = ball
            if ends[0] * ends[1] < 0:
                spent[leaf] = equation
                return True
    return False


def _is_local(sequent: Sequent, fact: Fact, point: Point) -> bool:
    indices = set(_indices(fact))
    members = [member for member in fact.members() if member.free & indices]
    families = {member.variable for member in members}
    # Each family stands at one place, and not under a sum or integral that could reach them all.
    places = {(m.variable, *(s if s.free & indices else None for s in m.slots)) for m in members}
    slots = [_bare(slot) for member in members for slot in member.slots if slot.free & indices]
    if len(places) > len(families) or not all(isinstance(s, Variable | Member) for s in slots):
        return False
    # At its bound a function has no slope to choose, and a bound on the slope ties its values.
    strict = isinstance(fact.body, Relation) and fact.body.op in ("<", ">", "!=")
    sloped = not strict and any(leaf[2] and leaf[0] in families for leaf in point.table)
    if sloped or any(member.orders for member in members):
        return False
    # If an index also stands as a number, copies may not do. A lone bound can be met all the same.
    if indices.isdisjoint(_outside_slots(fact.body)):
        return True
    alone = len(members) == 1 and len(sequent.general[members[0].variable]) == 1
    return alone and members[0] in fact.body.children


def _outside_slots(term: Term) -> frozenset[Variable]:
    if isinstance(term, Variable | Member):
        return term.free if isinstance(term, Variable) else frozenset()
    return frozenset().union(*map(_outside_slots, term.children))


def _bends(evaluate: Evaluator, shape: Term) -> bool:
    """Whether a function that is given whole is convex, or concave, as it is said to be."""
    (value,) = shape.children
    assert isinstance(shape, Call) and isinstance(value, Member)
    second = Member(value.variable, value.slots, (0, 0))
    claim = Relation("<=" if shape.name == "convex" else ">=", ZERO, second)
    is_whole = value.variable in evaluate.point.formulas
    return is_whole and _is_proved_of_formulas(evaluate, Fact(claim, (*second.slots[0].free,)))


def _is_proved_of_formulas(evaluate: Evaluator, fact: Fact) -> bool:
    """Of a function that is given whole, a quantified hypothesis has to be proved."""
    body = concrete(evaluate, fact.body, frozenset(fact.variables))
    if not isinstance(body, Relation):
        return False
    goal = Relation(body.op, ZERO, subtract(body.right, body.left))
    return Prover(Sequent(goal)).lemma(goal, ours=False)

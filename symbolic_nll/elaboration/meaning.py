"""A claim and its assumptions to sequents: the passes, in order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from symbolic_nll.elaboration import (
    ambiguity,
    arrays,
    densities,
    distributions,
    goals,
    habits,
    kronecker,
    letters,
    namesakes,
    probability,
    ranges,
)
from symbolic_nll.elaboration.census import Census
from symbolic_nll.elaboration.defaults import integers_and_bounds
from symbolic_nll.elaboration.definitions import Definition, Definitions, noise_of, solved_for_names
from symbolic_nll.elaboration.dependence import Dependence
from symbolic_nll.elaboration.hypotheses import facts_of, spelled_out
from symbolic_nll.elaboration.joints import Joints, is_about_one_law
from symbolic_nll.elaboration.lowering import Lowering, Sorts
from symbolic_nll.elaboration.quantifiers import quantified
from symbolic_nll.elaboration.randomness import random_names
from symbolic_nll.elaboration.ranges import Ranges
from symbolic_nll.elaboration.spelling import family, is_partial, operands, stem
from symbolic_nll.elaboration.statements import Draft, Statement, declared, is_a_shape, split
from symbolic_nll.elaboration.suppositions import Margin, Supposition, saying
from symbolic_nll.elaboration.unfolding import Unfolding, may_unfold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    INFINITY,
    MOMENTS,
    ONE,
    OPPOSITE,
    ZERO,
    Apply,
    Bind,
    Call,
    Derivative,
    Node,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_moment,
    is_plain,
    parts,
    walk,
)
from symbolic_nll.terms.sequent import Fact, Sequent
from symbolic_nll.terms.work import Allowance


@dataclass(frozen=True)
class Meaning:
    """One sequent for each link of the claim. They say what was written, given the `guesses`."""

    sequents: tuple[Sequent, ...]
    guesses: tuple[Supposition, ...]
    customs: tuple[Supposition, ...]
    remarks: tuple[str, ...]


def elaborate(claim: Node, given: Sequence[Node] = (), margin: Margin | None = None) -> Meaning:
    """Raises Undecidable if the claim cannot be stated, and AssumptionError for a non-condition.

    The margin keeps the customs that were met, under which it may be stated after all.
    """
    margin = margin or Margin()
    with Allowance():
        goal, facts = split(claim, given)
        ambiguity.note_quantifier(claim, given, margin)
        links = [
            each for link in parts(goal, "and") for each in goals.prepared(link, facts, margin)
        ]
        draft = Draft(Call("and", (*links,)), facts)
        if any(map(_is_of_a_course, draft.nodes())):
            habits.note(draft, margin)
            namesakes.note(draft, margin)
            draft = probability.spelled_out(draft, margin)
        draft = draft.changed(
            kronecker.removed if any(map(kronecker.is_used, draft.nodes())) else None
        )
        lower, draft, lowered = _lowered(draft, margin)
        sequents = [goals.goal_of(link, lower, lowered) for link in children(draft.goal)]
    sequents = (
        [replace(sequent, opaque=(*margin.opaque,)) for sequent in sequents]
        if margin.opaque
        else sequents
    )
    return Meaning((*sequents,), (*margin.guesses,), (*margin.customs,), (*margin.remarks,))


def _is_of_a_course(node: Node) -> bool:
    if isinstance(node, Relation):
        return node.op in ("implies", "perp") or node.right == Symbol("distribution")
    return isinstance(node, Apply) or is_moment(node) or goals.is_optimum(node)


def elaborate_value(expression: Node, given: Sequence[Node] = ()) -> Sequent:
    """A formula in place of a goal, for code that derives. No verdict rests on it."""
    margin = Margin()
    with Allowance():
        lower, draft, lowered = _lowered(
            Draft(Call("and", (expression,)), split(expression, given)[1]), margin
        )
        return Sequent(lower(children(draft.goal)[0]), (*lowered,))


def _lowered(draft: Draft, margin: Margin) -> tuple[Lowering, Draft, list[Fact]]:
    census = Census(*draft)
    draft, census = _named(draft, census, margin)
    heads = declared(draft.facts, "distribution")
    written = [
        each
        for each in census.applied
        if densities.is_probability(each.function) or densities.is_covered(each.function, heads)
    ]
    told = ambiguity.arbitrary_letters(draft.facts) if census.applied else set()
    counts = census.counts
    draft, census, joints = _unfolded(draft, census, margin)
    for name in sorted((counts - census.counts) & census.in_goal):  # of a definition not used
        margin.custom(Relation("in", Symbol(name), call("integers", ONE, INFINITY)))
    marginals = joints.marginals if joints else {}
    averages = any(name in census.calls for name in MOMENTS)
    bounded = _bounded_laws(draft.facts) if averages else set()
    facts = [each for fact in draft.facts for each in spelled_out(fact, margin, averages=averages)]
    draft = Draft(draft.goal, facts)
    if census.applied or census.scripted or census.moved or census.has_accents:
        others = [
            n for n in census.nodes if not (isinstance(n, Apply) and n.function.name in marginals)
        ]
        ambiguity.note_undefined(draft.goal, others, draft.facts, told, margin)
        densities.note_laws(others, margin)
    if has_ranges := any(map(ranges.may_change, census.nodes)):
        completing = Ranges(*draft, census.nodes, margin)
        draft = draft.changed(completing.complete)
    random = random_names(*draft, census, margin) if averages else set()
    lawful = {*map(family, distributions.stated(draft.facts))} if averages else set()
    if written and random:
        densities.note_ties(written, random - lawful, margin)
    shapes = None
    if arrays.are_used(census, [draft.goal, *(fact.body for fact in draft.facts)]):
        goal, facts, shapes = arrays.made_explicit(*draft, census, margin)
        draft = Draft(goal, facts)
    integers, defaults = set[str](), list[Statement]()
    if (
        shapes
        or has_ranges
        or census.scripted
        or census.bound
        or any(isinstance(f.body, Relation) and f.body.op == "in" for f in draft.facts)
    ):
        integers, defaults = integers_and_bounds(*draft, census, shapes, margin)
    regular = {*map(family, declared(draft.facts, "regular parameter"))}
    sorts = Sorts(integers, shapes.shapes if shapes else (), random, lawful, regular, marginals)
    lower = Lowering(replace(sorts, spaces=joints.spaces) if joints else sorts, margin)
    lowered = (
        fact for each in (*defaults, *draft.facts) for fact in facts_of(each, lower, bounded)
    )
    return lower, draft, [*dict.fromkeys((*(joints.facts() if joints else ()), *lowered))]


def _named(draft: Draft, census: Census, margin: Margin) -> tuple[Draft, Census]:
    """With each hypothesis quantified, and each name spelled so that it is one variable."""
    letters.note_symbols(census, draft.facts, margin)
    if increments := ambiguity.increments(census.nodes, margin):
        draft = draft.changed(increments)
        census = Census(*draft)
    if not (census.scripted or census.applied or census.taken):
        return draft, census
    draft = Draft(draft.goal, quantified(draft.facts, census, margin))
    draft = draft.changed(
        (census.applied and densities.naming(census, draft.facts, margin)) or None
    )
    if census.has_labels:
        facts = [
            fact._replace(variables=tuple(cast(Symbol, census.folded(v)) for v in fact.variables))
            for fact in draft.facts
        ]
        draft = Draft(draft.goal, facts).changed(census.folded)
    return draft, census


def _unfolded(draft: Draft, census: Census, margin: Margin) -> tuple[Draft, Census, Joints | None]:
    """With definitions put in, and with what they need in order to be defined as hypotheses."""
    goal, statements = solved_for_names(draft, census.moved) if draft.facts else draft
    data = _model_equations(draft, census, margin) if census.moved else []
    definitions = Definitions()
    data += [fact for fact in statements if census.applied and is_about_one_law(fact, statements)]
    facts = [fact for fact in statements if fact in data or not definitions.accept(fact)]
    defined = [each for group in definitions.table.values() for each in group]
    ties = list[Statement]()
    if defined or census.applied or any(map(may_unfold, census.nodes)):
        unfold = Unfolding(definitions, facts, census.nodes, margin)
        unfold.note_derivatives(walk(goal, *(fact.body for fact in facts)) if census.moved else ())
        needs = (unfold.statement(each) for d in defined if (each := _needs(d, census)))
        goal, facts = unfold(goal), [*map(unfold.statement, facts), *needs]
        totals = (n for n in census.nodes if isinstance(n, Bind) and n.kind in ("int", "sum"))
        summed = {*map(family, walk(*totals))} if defined else ()
        for outside in (_zero_outside(each) for each in defined if family(each.name) in summed):
            margin.custom(outside) if outside else None
        moved = (d for d in defined if is_plain(d.name) and d.name.name in census.moved)
        ties = [Statement(Relation("=", d.name, unfold(d.name))) for d in moved]
    joints = None
    if census.applied:
        joints = Joints(Draft(goal, facts), draft, margin)
        goal, facts = joints.rewritten()
    if census.moved - census.bound or (census.moved and (facts or ties)):
        dependence = Dependence([*(f for f in facts if f not in data), *ties], census, margin)
        goal = dependence.settled(goal)
        facts = [fact._replace(body=dependence.settled(fact.body)) for fact in facts]
    new = Draft(goal, [fact for fact in facts if not (defined and _is_idle(fact))])
    is_stale = new != draft or census.applied or census.has_labels
    return new, Census(*new) if is_stale else census, joints


def _is_idle(fact: Statement) -> bool:
    """As a definition is that has been given twice."""
    body = fact.body
    return isinstance(body, Relation) and body.op == "=" and body.left == body.right


def _model_equations(draft: Draft, census: Census, margin: Margin) -> list[Statement]:
    """y = μ + ε relates data to noise. It does not make y move with μ, unless that is said."""
    if census.averaged:
        return []
    relations = [fact.body for fact in draft.facts if isinstance(fact.body, Relation)]
    lawful = {family(r.left) for r in relations if r.op == "sim"}
    depending = {family(r.left) for r in relations if r.op == "depends"}
    varied = {stem(name) for name in census.moved - census.bound}
    found = []
    for fact in draft.facts:
        if (noise := noise_of(fact.body, lawful)) and noise.name not in census.in_goal:
            label, mean = children(fact.body)
            if varied & {*map(stem, free_names(mean))} and family(label) not in depending:
                found.append(fact)
                if family(label) not in map(family, declared(draft.facts, "constant")):
                    margin.guess(saying(label, "constant"))
                    margin.unknown(
                        f"{plain(label)} is held still as data, but may move by {plain(fact.body)}"
                    )
    return found


def _needs(definition: Definition, census: Census) -> Statement | None:
    """A quantity is defined, since it is given a name. A function is, only where its formula is."""
    nodes = list(walk(definition.value))
    endless = (
        is_moment(n)
        or isinstance(n, Derivative)
        or (isinstance(n, Bind) and (n.kind not in ("sum", "prod") or INFINITY in n.domain))
        for n in nodes
    )
    if isinstance(definition.name, Apply) or not is_partial(definition.value) or any(endless):
        return None
    indices = sorted((p for p in definition.parameters if isinstance(p, Symbol)), key=repr)
    if {*operands(definition.value)} & definition.parameters or any(
        p in walk(*(n for n in nodes if isinstance(n, Bind) for n in n.domain)) for p in indices
    ):
        return None  # a_n = 1/n is a function of n
    indices = [index for index in indices if index.name not in census.free | census.counts]
    return Statement(
        Relation("is", definition.value, Symbol("defined")), (*indices,), definition.guard
    )


def _zero_outside(definition: Definition) -> Node | None:
    """By custom, a density that is given on a range is 0 off it."""
    if not isinstance(definition.name, Apply) or not definition.guard:
        return None
    outside: list[Node] = []
    for condition in definition.guard:
        if not isinstance(condition, Relation) or condition.op not in _OPPOSITE:
            return None
        outside.append(replace(condition, op=_OPPOSITE[condition.op]))
    return call(
        "for",
        Relation("=", definition.name, ZERO),
        Call("or", (*outside,)) if outside[1:] else outside[0],
    )


_OPPOSITE = OPPOSITE | {"in": "notin"}


def _bounded_laws(facts: Sequence[Statement]) -> set[str]:
    """The names that have a law and something more, which may truncate it."""
    relations = [fact.body for fact in facts if isinstance(fact.body, Relation)]
    laws = Counter(family(distributions.subject_of(r)) for r in relations if r.op == "sim")
    limited = (r for r in relations if r.op in (*COMPARISONS, "in") and not is_a_shape(r.right))
    return {
        *(name for name, count in laws.items() if count > 1),
        *(
            family(n)
            for r in limited
            for n in operands(r, averaged=False)
            if not _is_support(r, relations)
        ),
    }


def _is_support(relation: Relation, relations: list[Relation]) -> bool:
    laws = (
        (distributions.subject_of(r), distributions.law(r.right))
        for r in relations
        if r.op == "sim"
    )
    return any(
        law
        and relation
        in (
            *law.facts(x),
            *[Relation(op, x, ZERO) for op in (">", ">=")][law.is_discrete :]
            * (law.row.support[1] == "0"),
        )
        for x, law in laws
    )

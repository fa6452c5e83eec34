"""Which assumptions hold for every index or argument: `p_i > 0` is said of every i."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import chain

from symbolic_nll.kernel.problem.census import INDEX_LETTERS, Census
from symbolic_nll.kernel.problem.primitives import family, shown
from symbolic_nll.kernel.problem.statement import Problem, Template, slots_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    INFINITY,
    Apply,
    Bind,
    Node,
    Number,
    Relation,
    Symbol,
    free_names,
    is_plain,
    substitute,
    walk,
)


def file_facts(problem: Problem, census: Census, facts: Sequence[Node]) -> None:
    """An index is general, and so is an argument that the claim does not fix.

    Not so a count, or a name that is compared with something by itself, as in j != k.
    """
    free = free_names(problem.claim)
    compared = (f for f in facts if isinstance(f, Relation) and f.op in ("!=", "=", "<", ">"))
    fixed = problem.counts | {s.name for f in compared for s in (f.left, f.right) if is_plain(s)}
    narrowed = restricted(problem.claim, facts) if census.families else set()
    for fact in facts:
        members = _members(fact)
        names = free_names(fact) if members else set()
        indices = {s.name for m in members for s in _indices(m) if is_plain(s)} & names
        arguments = {s.name for m in members for s in slots_of(m) if is_plain(s)} & names
        general = (indices - census.varied | arguments - free) - fixed - (indices & narrowed)
        match fact:
            case Relation("=", Symbol(), value) if not free_names(value) and general & free:
                general = set()  # y_k = 1 singles out the k of the claim
        filed = file_fact(problem, fact, general)
        partial = (indices - general) & (census.bound | narrowed - free - problem.counts)
        if partial or (general and not (filed and _is_local(members))):
            problem.doubts.append(f"{plain(shown(fact))} may say more than could be checked")
        general = general if filed else set()
        for member in members:
            if isinstance(member, Apply) and not general:
                _bind_samples(problem, member, fact)
    _place_free_indices(problem, census, facts, free)


def restricted(claim: Node, facts: Sequence[Node]) -> set[str]:
    """Names held to less than every index in the claim, as by i >= 2, i < n or i != k."""
    ranges = [n.domain for n in walk(claim) if isinstance(n, Bind) and n.kind != "int"]
    tops = {ends[1] for ends in ranges if len(ends) == 2}
    places = chain(*(ends[:1] for ends in ranges), *map(_indices, _members(claim)))
    lowest = min((Fraction(1), *(n.value for n in places if isinstance(n, Number))))
    names = set()
    for fact in facts:
        if isinstance(fact, Relation) and fact.op in ("<", "<=", ">", ">=", "!="):
            low, high = (fact.left, fact.right)[:: 1 if fact.op[0] == "<" else -1]
            closed = fact.op in ("<=", ">=")
            if is_plain(low) and not (closed and (high in tops if tops else is_plain(high))):
                names.add(low.name)
            if is_plain(high) and not (
                fact.op != "!=" and isinstance(low, Number) and low.value + (not closed) <= lowest
            ):
                names.add(high.name)
    return names


def _is_local(members: list[Node]) -> bool:
    """Not so x_i < x_{i+1} or f'(x) > 0, which tie in members that a sample may never draw."""
    slopes = any(isinstance(member, Apply) and member.derivatives for member in members)
    return not slopes and len({*map(family, members)}) == len(members)


def _members(node: Node) -> list[Node]:
    return [n for n in dict.fromkeys(walk(node)) if slots_of(n)]


def _indices(member: Node) -> tuple[Node, ...]:
    return slots_of(member.function if isinstance(member, Apply) else member)


def file_fact(problem: Problem, fact: Node, general: Collection[str]) -> bool:
    """File it under each member that shows all of the general names; False if none does."""
    filed = False
    for member in _members(fact) if general else ():
        slots = slots_of(member)
        inner = {s.name for slot in slots for s in (slot, *slots_of(slot)) if is_plain(s)}
        shifted = any(free_names(s) & {*general} for s in slots if not isinstance(s, Symbol))
        if isinstance(fact, Relation) and inner >= {*general} and not shifted:
            template = Template(member, frozenset(general), fact)
            problem.templates.setdefault(family(member), []).append(template)
            if any(slots_of(slot) and free_names(slot) & {*general} for slot in slots):
                _bind_samples(problem, member, fact)
            else:
                problem.sampled.setdefault(family(member), []).append(template)
            filed = True
    if not filed:
        problem.facts.append(fact)
    return filed


def _bind_samples(problem: Problem, member: Node, fact: Node) -> None:
    """A proof uses f(x) > 0 only as written, but a counterexample must meet it at any argument."""
    slots = slots_of(member)
    if isinstance(fact, Relation) and fact.op != "=" and all(isinstance(s, Symbol) for s in slots):
        names: dict[Node, Node] = {s: Symbol(f"!{i}") for i, s in enumerate(slots) if slots_of(s)}
        wider, pattern = substitute(fact, names), substitute(member, names)
        general = frozenset(s.name for s in slots_of(pattern) if is_plain(s))
        lost = {name for slot in names for name in free_names(slot)} - general
        if isinstance(wider, Relation) and not lost & free_names(wider):
            problem.sampled.setdefault(family(member), []).append(Template(pattern, general, wider))
        elif not any(t.fact == fact for ts in problem.sampled.values() for t in ts):
            problem.doubts.append(f"{plain(shown(fact))} could not be checked at every index")


def _place_free_indices(
    problem: Problem, census: Census, facts: Sequence[Node], free: set[str]
) -> None:
    """The k of a lone z_k lies in the range over which z is summed."""
    loose = free & (INDEX_LETTERS | census.bound) - problem.counts
    if not loose:
        return
    spans: dict[tuple[str, int], tuple[Node, ...]] = {}
    for node in walk(problem.claim, *facts):
        match node:
            case Bind("sum" | "prod" | "max" | "min", index, (_, high) as domain, body):
                for member in _members(body) if not free_names(high) & census.bound else ():
                    places = (i for i, slot in enumerate(_indices(member)) if slot == index)
                    spans |= {(family(member), i): domain for i in places} | spans
    for member in _members(problem.claim):
        for i, slot in enumerate(_indices(member)):
            if is_plain(slot) and slot.name in loose and (family(member), i) in spans:
                loose.remove(slot.name)
                place(problem, slot, *spans[family(member), i])


def place(problem: Problem, index: Symbol, low: Node, high: Node) -> None:
    """Each end is added unless an assumption compares the index with something like it."""
    own = [
        f
        for f in problem.facts
        if isinstance(f, Relation) and f.op != "!=" and index in (f.left, f.right)
    ]
    if any(fact.op == "=" for fact in own):
        return
    problem.integers.add(index.name)
    problem.placed.add(index.name)
    below = (f.left if f.op[0] == "<" else f.right for f in own)
    if not any(side != index and not free_names(side) for side in below):
        problem.facts.append(Relation(">=", index, low))
    if high != INFINITY and not any(free_names(fact) & free_names(high) for fact in own):
        problem.facts.append(Relation("<=", index, high))

"""The defaults for counts and indices. Each yields to anything that is stated."""

from collections.abc import Iterator, Sequence

from symbolic_nll.elaboration.census import Census, limit_names
from symbolic_nll.elaboration.randomness import is_general
from symbolic_nll.elaboration.shapes import Shapes
from symbolic_nll.elaboration.spelling import family, scripts_of
from symbolic_nll.elaboration.statements import Statement
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.tree import (
    INFINITY,
    MIRRORED,
    ONE,
    ZERO,
    Bind,
    Call,
    Neg,
    Node,
    Number,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_plain,
    walk,
)


def integers_and_bounds(
    goal: Node, facts: Sequence[Statement], census: Census, shapes: Shapes | None, margin: Margin
) -> tuple[set[str], list[Statement]]:
    """The families that are whole numbers, and what goes without saying of them."""
    nodes = list(walk(goal, *(node for fact in facts for node in (fact.body, *fact.guard))))
    stated: dict[str, list[Relation]] = {}
    integers = set()
    for fact in facts:
        match fact.body:
            case Relation("in", subject, Call(name, members)) if is_general(subject, fact):
                if name == "integers" or (name == "set" and all(map(_is_whole, members))):
                    integers.add(family(subject))
        for side in (
            children(fact.body) if isinstance(fact.body, Relation) and not fact.guard else ()
        ):
            stated.setdefault(family(side), []).append(fact.body)  # type: ignore[arg-type]
    added: list[Statement] = []
    counts = _counts(nodes, goal, facts)
    for count in counts:
        integers.add(family(count))
        least = ZERO if count.name[0] == "|" else ONE
        if count.name[0] == "|" or not any(
            _sets_a_floor(count, r) for r in stated.get(family(count), ())
        ):
            indices = (script for script in scripts_of(count) if is_plain(script))
            added.append(Statement(Relation(">=", count, least), (*indices,)))
    for node in walk(goal):
        if isinstance(node, Bind) and node.kind in ("sum", "prod") and len(node.domain) == 2:
            first, last = map(free_names, node.domain)
            if first and last - first - {INFINITY.name} and (first | last) <= free_names(goal):
                margin.custom(Relation("<=", *node.domain))  # it is not meant to be empty
    spans = _spans(nodes, facts, census)
    free = free_names(goal) - {count.name for count in counts}
    places = [
        (slot, spans.get((family(n), i), {}))
        for n in walk(goal)
        for i, slot in enumerate(scripts_of(n))
        if isinstance(n, Symbol)
    ]
    places += (
        [(index, {(ONE, shapes.size(size)): None}) for index, size in shapes.entries]
        if shapes
        else []
    )
    ranges: dict[Symbol, dict[tuple[Node, ...], None]] = {}
    for index, found in places:
        if is_plain(index) and index.name in free and index.name not in census.moved - census.bound:
            ranges.setdefault(index, {}).update(found)
    for index, found in ranges.items():
        said = stated.get(index.name, [])
        if any(
            r.op in ("is", "in") and index.name not in integers
            for r in said
            if not is_plain(r.right) or r.op == "is"
        ):
            continue
        if found or index.name not in census.values:
            integers.add(index.name)
        else:
            margin.custom(Relation("in", index, call("integers", ZERO, INFINITY)))
        options = [Relation("in", index, call("integers", *ends)) for ends in found]
        match [*found]:
            case _ if any(
                r.op == "="
                or (r.op == "in" and isinstance(r.right, Call) and INFINITY not in r.right.args)
                for r in said
            ):
                pass
            case [(low, Symbol() | Number() as high)]:
                added += map(Statement, _within(index, low, high, said))
            case [_, *_]:
                margin.custom(*options)
    return integers, added


def _is_whole(node: Node) -> bool:
    size = node.operand if isinstance(node, Neg) else node
    return isinstance(size, Number) and size.value.denominator == 1


def _counts(nodes: list[Node], goal: Node, facts: Sequence[Statement]) -> list[Symbol]:
    """The free names in the limits of sums and in the sizes of arrays."""
    ends: list[Node] = []
    for node in nodes:
        match node:
            case Bind("sum" | "prod" | "min" | "max", _, (low, high)):
                ends += (low, high)
            case Call("array" | "operator", (_, *sizes)) | Call("identity" | "ones", sizes):
                ends += sizes
            case Call("integers", (_, high)):
                ends.append(high)
    free = free_names(goal).union(
        *(free_names(fact.written()) - {name.name for name in fact.variables} for fact in facts)
    )
    names = (name for end in ends for name in limit_names(end))
    return [name for name in dict.fromkeys(names) if name.name in free]


def _sets_a_floor(count: Symbol, fact: Relation) -> bool:
    """Whether it says how small the count may be, or that it is below 1."""
    if fact.op in ("in", "="):
        return fact.left == count and (fact.op == "=" or isinstance(fact.right, Call))
    other, op = (
        (fact.right, fact.op) if fact.left == count else (fact.left, MIRRORED.get(fact.op, ""))
    )
    small = other in (ZERO, ONE)[: 1 + (op == "<")] or isinstance(other, Neg)
    return not free_names(other) and (op[:1] == ">" or (op[:1] == "<" and small))


def _spans(
    nodes: list[Node], facts: Sequence[Statement], census: Census
) -> dict[tuple[str, int], dict[tuple[Node, ...], None]]:
    """For each place of each family, the ranges from 0 or 1 that its index is seen to run over."""
    runs: list[tuple[Node, tuple[Node, ...], Node]] = [
        (node.variable, node.domain, node.body)
        for node in nodes
        if isinstance(node, Bind) and node.kind != "int" and len(node.domain) == 2
    ]
    runs += [
        (each.left, each.right.args, fact.body)
        for fact in facts
        for each in fact.guard
        if isinstance(each, Relation)
        and isinstance(each.right, Call)
        and each.right.name == "integers"
    ]
    spans: dict[tuple[str, int], dict[tuple[Node, ...], None]] = {}
    for index, ends, body in runs:
        if ends[0] in (ZERO, ONE) and not free_names(ends[1]) & census.bound - census.counts:
            for member in (node for node in walk(body) if isinstance(node, Symbol)):
                for i, slot in enumerate(scripts_of(member)):
                    if slot == index:
                        spans.setdefault((family(member), i), {})[ends] = None
    return spans


def _within(index: Symbol, low: Node, high: Node, said: list[Relation]) -> Iterator[Node]:
    """Each end is added unless a hypothesis compares the index with something like it."""
    own = [fact for fact in said if fact.op in MIRRORED]
    below = (fact.left if fact.op[0] == "<" else fact.right for fact in own)
    if not any(side != index and not free_names(side) for side in below):
        yield Relation(">=", index, low)
    if high != INFINITY and not any(free_names(fact) & free_names(high) for fact in own):
        yield Relation("<=", index, high)

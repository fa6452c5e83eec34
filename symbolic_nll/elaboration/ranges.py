"""Ranges and variables that the text leaves unwritten."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, TypeGuard

from symbolic_nll.elaboration.spelling import family, head_of, operands, scripts_of
from symbolic_nll.elaboration.statements import Statement, is_a_shape
from symbolic_nll.elaboration.suppositions import Margin
from symbolic_nll.syntax.names import is_bold, without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    INFINITY,
    INTERVALS,
    ONE,
    OPTIMA,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Div,
    Neg,
    Node,
    Number,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    fresh,
    is_plain,
    multiply,
    rebuild,
    subjects,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms.work import Undecidable, spend

UNWRITTEN = "#n"  # begins the name of a count that the text does not give
_USUAL_COUNTS = ("n", "N", "m", "M", "K", "T", "d", "D")


def may_change(node: Node) -> bool:
    if isinstance(node, Bind):
        is_scaled = any(map(_is_scaled_infinity, node.domain))
        return len(node.domain) != 2 or not is_plain(node.variable) or is_scaled
    return isinstance(node, Call) and node.name in ("between", "softmax")


def _is_scaled_infinity(end: Node) -> TypeGuard[Div]:
    """As (∞ - μ)/σ is, after a substitution."""
    return isinstance(end, Div) and _is_infinite(end.numerator)


def _is_infinite(node: Node) -> bool:
    """A series or an integral that runs to ∞ is not."""
    if isinstance(node, Add | Neg):
        return any(map(_is_infinite, node.children))
    return node == INFINITY


class Ranges:
    """Gives every sum two limits. A sum over a set S runs over its elements S_1, ..., S_|S|."""

    def __init__(
        self, goal: Node, facts: Sequence[Statement], nodes: list[Node], margin: Margin
    ) -> None:
        self.goal, self.free, self.nodes, self.margin = goal, free_names(goal), nodes, margin
        self.binders = [node for node in nodes if isinstance(node, Bind)]
        self.indexed = {node.name for node in nodes if isinstance(node, Symbol) and node.sub}
        ground = [body for body, variables, guard in facts if not (variables or guard)]
        self.sets = {b.left: b.right for b in ground if isinstance(b, Relation) and b.op == "in"}
        self.bounded = {name for body in ground for name in subjects(body)}
        summed = (b for b in self.binders if b.kind in ("sum", "prod") and len(b.domain) == 1)
        self.summed = {b.domain[0] for b in summed if is_plain(b.domain[0])}
        self.enumerated: dict[Node, Symbol] = {}  # each set, and the family of its elements
        self._unwritten: dict[object, Symbol] = {}
        self._written: dict[object, dict[tuple[Node, ...], None]] = {}
        indices = {b.variable.name for b in self.binders if is_plain(b.variable)}
        for node in self.binders:
            nested = any(free_names(end) & indices for end in node.domain)
            if node.kind in ("sum", "prod") and len(node.domain) == 2 and not nested:
                for key in _keys(node):
                    self._written.setdefault(key, {})[node.domain] = None

    def complete(self, node: Node) -> Node:
        spend()
        match node:
            case Bind(kind, Symbol(name) as old, domain, body) if (
                kind not in OPTIMA and not is_plain(old)
            ):
                new = fresh(name, free_names(node) | {name})
                body = substitute(body, {old: new})
                for other in (n for n in walk(body) if family(n) == family(old)):
                    if not all(
                        isinstance(i, Number) for i in (*scripts_of(other), *scripts_of(old))
                    ):
                        raise Undecidable(f"other entries than {plain(old)} may be the same one")
                return self.complete(Bind(kind, new, domain, body))
            case Call("abs", (where,)) if where in self.summed:
                return size_of(where)
            case Bind("sum" | "prod", variable, (Call("set", members),), body):
                if not all(
                    isinstance(m.operand if isinstance(m, Neg) else m, Number) for m in members
                ):
                    self.margin.guess(
                        Call(
                            "and", tuple(Relation("!=", *pair) for pair in combinations(members, 2))
                        )
                    )
                    self.margin.unknown("the members of a set may coincide")
                values = dict.fromkeys(members)
                terms = tuple(self.complete(substitute(body, {variable: each})) for each in values)
                return Add(terms) if node.kind == "sum" else multiply(terms)
            case Bind("int", _, ends, _) if scaled := [*filter(_is_scaled_infinity, ends)]:
                scale = scaled[0].denominator
                tops: dict[Node, Node] = {e: e.numerator for e in scaled if e.denominator == scale}
                rising = replace(node, domain=tuple(tops.get(e, e) for e in ends))
                turned = (Neg(tops[e]) if e in tops else e for e in ends)
                falling = replace(node, domain=(*turned,))
                positive, negative = (Relation(op, scale, ZERO) for op in "><")
                return self.complete(call("cases", rising, positive, falling, negative))
            case Bind("int", variable, (), body) if variable in self.bounded and not is_a_shape(
                self.sets.get(variable, ONE)
            ):
                region = Symbol(rf"\text{{the range of }} {latex(variable)}")
                return Bind("int", variable, (region,), self.complete(body))
            case Bind(kind, variable, (Call(name, ends),), body) if (kind, name) in _SPANS:
                return self.complete(Bind(kind, variable, ends, body))
            case Bind("sum" | "prod" | "min" | "max" as kind, variable, (), body) if (
                variable in self.sets and (kind in ("sum", "prod") or _only_indexes(variable, body))
            ):
                return self.complete(Bind(kind, variable, (self.sets[variable],), body))
            case Bind("sum" | "prod", Symbol() as variable, () | (_,), _):
                return self._implied(rebuild(node, self.complete), variable)
            case Bind("min" | "max" as kind, Symbol() as variable, (), body) if _only_indexes(
                variable, body
            ):
                return self._implied(Bind(kind, variable, (), self.complete(body)), variable)
            case Bind(kind, Symbol(name) as variable, (Call("and"),), body) if (
                kind in OPTIMA and name in ("i", "j", "k") and not _only_indexes(variable, body)
            ):
                raise Undecidable(f"cannot tell whether {name} takes whole values only")
            case Call("between", (body, low, high)):
                variable = self._variable(node)
                limits = (
                    Bind("lim", variable, (end, side), body)
                    for end, side in ((high, ONE), (low, Neg(ONE)))
                )
                return self.complete(subtract(*limits))
            case Call("entry", (Call("softmax", (scores,)), index)) if not any(
                is_a_shape(self.sets.get(name, ONE)) for name in operands(scores)
            ):
                return self.complete(self._softmax(scores, index))
        return rebuild(node, self.complete)

    def _implied(self, node: Node, variable: Symbol) -> Node:
        assert isinstance(node, Bind)
        if not all(map(is_plain, node.domain)):
            raise Undecidable(f"cannot tell what {plain(variable)} runs over")
        twins = (b.domain for b in self.binders if b.variable == variable and len(b.domain) == 1)
        sets = node.domain or next((each for each in twins if is_plain(each[0])), ())
        if sets and not node.domain and _only_indexes(variable, node.body):
            raise Undecidable(f"say whether {plain(variable)} runs over {plain(sets[0])} or all")
        if sets:  # a bare x runs over the set that x does elsewhere
            where = sets[0]
            assert isinstance(where, Symbol)
            return self._over_elements(
                node,
                variable,
                self.enumerated.setdefault(where, Symbol(f"#e{where.name}")),
                size_of(where),
            )
        keys = _keys(node)
        new = Symbol(f"{UNWRITTEN}{len(self._unwritten)}")
        count = next((self._unwritten[key] for key in keys if key in self._unwritten), new)
        for key in keys:
            self._unwritten.setdefault(key, count)
        if _only_indexes(variable, node.body) or any(
            not isinstance(n, Apply) and variable in scripts_of(n) for n in operands(node.body)
        ):
            self._note_usual_range(variable, keys)
            return Bind(node.kind, variable, (ONE, count), node.body)
        if not _only_indexes(variable, node.body, Symbol | Apply):
            self.margin.unknown(f"the range of {plain(variable)} is not written")
        return self._over_elements(node, variable, Symbol(f"#e{count.name}"), count)

    def _note_usual_range(self, index: Symbol, keys: list[object]) -> None:
        """That of another sum over the same data, or else up to a letter that may be a count."""
        written = [ends for key in keys for ends in self._written.get(key, ())]
        used = {
            name for ends in self._written.values() for pair in ends for name in free_names(pair[1])
        }
        names = sorted(_USUAL_COUNTS, key=lambda name: name != index.name.upper())
        counts = [
            (ONE, Symbol(n))
            for n in names
            if n in self.free - used
            or (
                n in used
                and written
                and all(ends[1] != Symbol(n) for ends in written)
                and any(n in free_names(ends[1]) for ends in written)
            )
        ]
        options = [
            Relation("in", index, call("integers", *ends))
            for ends in dict.fromkeys(written + counts)
        ]
        if options and index.name not in self.free:
            self.margin.custom(*options)
        elif options:
            self.margin.unknown(f"the range of {plain(index)} is not written")

    def _over_elements(self, node: Bind, variable: Symbol, elements: Symbol, size: Symbol) -> Node:
        """A witness may repeat an element. That is harmless while nothing compares two of them."""
        keys = {*_keys(node)[:-1]}
        binders = [b for b in self.binders if b.kind in ("sum", "prod") and keys & {*_keys(b)}]

        def outside(part: Node) -> Node:
            return ONE if part in binders else rebuild(part, outside)

        compares = (
            n
            for n in walk(*(side for link in children(self.goal) for side in children(link)))
            if isinstance(n, Relation | Derivative)
        )
        shared = any(
            (head_of(n).name, 0) in keys and children(n) for n in operands(outside(self.goal))
        )
        if (
            any(compares)
            or shared
            or len({b.domain for b in binders} - {()}) > 1
            or self.summed & {*self.sets.values()}
        ):
            self.margin.unknown(f"cannot tell what else is among the values of {plain(variable)}")
        body = substitute(node.body, {variable: replace(elements, sub=(variable,))})
        return Bind(node.kind, variable, (ONE, size), body)

    def _variable(self, node: Call) -> Symbol:
        """The variable of `[F]_a^b`: that of an integral or limit nearby, or else x."""
        names = free_names(node.args[0])
        nearby = {
            b.variable for b in self.binders if b.kind in ("int", "lim") and is_plain(b.variable)
        }
        for options in (
            [v for v in nearby if free_names(v) <= names],
            [Symbol(n) for n in "xtuz" if n in names][:1],
        ):
            if len(options) == 1 and isinstance(variable := options[0], Symbol):
                return variable
        raise Undecidable("cannot tell the variable of the square bracket; write x=a below it")

    def _softmax(self, scores: Node, index: Node) -> Node:
        symbols = [node for node in walk(scores) if is_plain(node)]
        vectors = [s for s in symbols if is_bold(s.name) or s.name in self.indexed]
        vectors = vectors or [s for s in symbols if s.name in ("z", "x")] or symbols
        if len(vectors) != 1:
            raise Undecidable("cannot tell which name in softmax is the vector")
        name, j = without_bold(vectors[0].name), fresh("j", free_names(scores) | free_names(index))

        def weight(at: Node) -> Node:
            return call("exp", substitute(scores, {vectors[0]: Symbol(name, (at,))}))

        ranges = [*self._written.get((name, 0), ()), *self._written.get(index, ())]
        return Div(weight(index), Bind("sum", j, next(iter(ranges), ()), weight(j)))


def size_of(where: Node) -> Symbol:
    return Symbol(f"|{latex(where)}|")


_SPANS = {(kind, "integers") for kind in ("sum", "prod", "min", "max")}
_SPANS |= {("int", name) for name in INTERVALS}


def _keys(node: Bind) -> list[object]:
    """Two sums have one range if they index the same data, or else use the same letter."""
    places = [
        (head_of(name).name, i)
        for name in operands(node.body)
        for i, slot in enumerate(
            (*scripts_of(name), *(name.args if isinstance(name, Apply) else ()))
        )
        if slot == node.variable
    ]
    return [*places, node.variable]


def _only_indexes(variable: Node, node: Node, members: Any = Symbol) -> bool:
    if isinstance(node, members):
        return bool(node != variable)
    return all(_only_indexes(variable, child, members) for child in children(node))

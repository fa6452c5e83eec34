"""Ranges and variables that the text leaves unwritten."""

from types import UnionType

from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.kernel.verdict import Undecidable
from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax.names import is_bold, without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    INTERVALS,
    ONE,
    OPTIMA,
    Add,
    Apply,
    Bind,
    Call,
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
    substitute,
    subtract,
    walk,
)

_USUAL_COUNTS = ("n", "N", "m", "M", "K", "T", "d", "D")


def may_change(node: Node) -> bool:
    if isinstance(node, Bind):
        return len(node.domain) != 2 or not is_plain(node.variable)
    return isinstance(node, Call) and node.name in ("between", "softmax")


class Ranges:
    """Gives every sum two limits. A sum over an unknown finite set runs over its elements."""

    def __init__(self, problem: Problem, claim: Node, nodes: list[Node]) -> None:
        self.free, self.remarks, self.doubts = free_names(claim), problem.remarks, problem.doubts
        self.binders = [node for node in nodes if isinstance(node, Bind)]
        self.indexed = {node.name for node in nodes if isinstance(node, Symbol) and node.sub}
        bars = (node for node in nodes if isinstance(node, Call) and node.name == "abs")
        self.sized = {node.args[0].name for node in bars if is_plain(node.args[0])}  # |D|
        indices = {b.variable.name for b in self.binders if is_plain(b.variable)}
        self.sets = {n.left: n.right for n in nodes if isinstance(n, Relation) and n.op == "in"}
        self.known: dict[object, tuple[Node, ...]] = {}
        for node in self.binders:
            bound = any(free_names(end) & indices for end in node.domain)
            if node.kind in ("sum", "prod") and len(node.domain) == 2 and not bound:
                for key in _keys(node):
                    self.known.setdefault(key, node.domain)

    def complete(self, node: Node) -> Node:
        spend()
        match node:
            case Bind(kind, Symbol(name) as old, domain, body) if (
                kind not in OPTIMA and not is_plain(old)
            ):
                new = fresh(name, free_names(node) | {name})
                body = substitute(body, {old: new})
                if any(is_plain(n) and without_bold(n.name) == name for n in walk(body)):
                    raise Undecidable(f"{plain(old)} may be an entry of {name}")
                if any(
                    family(n) == family(old)
                    and isinstance(n, Symbol)
                    and not all(isinstance(i, Number) for i in (*n.sub, *n.sup, *old.sub, *old.sup))
                    for n in walk(body)
                ):
                    raise Undecidable(f"other entries than {plain(old)} may be the same one")
                return self.complete(Bind(kind, new, domain, body))
            case Bind("sum" | "prod", variable, (Call("set", members),), body):
                values = dict.fromkeys(members)
                terms = tuple(self.complete(substitute(body, {variable: each})) for each in values)
                return Add(terms) if node.kind == "sum" else multiply(terms)
            case Bind(kind, variable, (Call(name, ends),), body) if (kind, name) in _SPANS:
                return self.complete(Bind(kind, variable, ends, body))
            case Bind("sum" | "prod" as kind, variable, (), body) if variable in self.sets:
                return self.complete(Bind(kind, variable, (self.sets[variable],), body))
            case Bind("sum" | "prod", Symbol() as variable, () | (_,), _):
                return self._implied(rebuild(node, self.complete), variable)
            case Bind("min" | "max" as kind, Symbol(name) as variable, (), body) if (
                _only_indexes(variable, body) and name in "ijkl"
            ):
                return self._implied(Bind(kind, variable, (), self.complete(body)), variable)
            case Bind(kind, Symbol("i" | "j" | "k" as name) as variable, (Call("and"),), body) if (
                kind in OPTIMA and not _only_indexes(variable, body)
            ):
                raise Undecidable(f"cannot tell whether {name} takes whole values only")
            case Call("between", (body, low, high)):
                variable = self._variable(node)
                limits = (
                    Bind("lim", variable, (end, side), body)
                    for end, side in ((high, ONE), (low, Neg(ONE)))
                )
                return self.complete(subtract(*limits))
            case Call("entry", (Call("softmax", (scores,)), index)):
                return self.complete(self._softmax(scores, index))
        return rebuild(node, self.complete)

    def _implied(self, node: Node, variable: Symbol) -> Node:
        assert isinstance(node, Bind)
        if not all(map(is_plain, node.domain)):
            raise Undecidable(f"cannot tell what {plain(variable)} runs over")
        indexes = len(_keys(node)) > 1 or _only_indexes(variable, node.body)
        twins = (b.domain for b in self.binders if b.variable == variable and len(b.domain) == 1)
        sets = node.domain or next(twins, ())  # a bare x runs over the set that x does elsewhere
        keys = [*sets] if node.domain else [*_keys(node), *sets]
        domain = next((self.known[key] for key in keys if key in self.known), None)
        if not (domain or sets or indexes or _only_indexes(variable, node.body, Symbol | Apply)):
            self.doubts.append(f"the range of {plain(variable)} is not written")
        domain = domain or (ONE, self._count(variable, guess=indexes and not sets))
        if any(free_names(each) & self.sized for each in sets):
            self.doubts.append(f"the size of {plain(sets[0])} is not tied to the sum over it")
        for key in keys:
            self.known.setdefault(key, domain)
        if node.domain and indexes:  # its members are numbered 1, 2, ..., which must not show
            shared = (self.known.setdefault(key, domain) for key in _keys(node)[:-1])
            if any(other != domain for other in shared) or not _only_indexes(variable, node.body):
                raise Undecidable(f"cannot tell which indices are in {plain(node.domain[0])}")
        body, size = node.body, family(domain[1])
        if not indexes and size.startswith("#n"):
            body = substitute(body, {variable: Symbol(f"#e{size[2:]}", (variable,))})
        return Bind(node.kind, variable, domain, body)

    def _count(self, index: Symbol, *, guess: bool) -> Symbol:
        """The letter of the claim that is likely the number of terms, or else a new one."""
        counts = [name for name in _USUAL_COUNTS if name in self.free] if guess else []
        own = index.name.upper()
        count = own if own in counts else counts[0] if counts and index.name in "ij" else ""
        if count:
            self.remarks.append(f"{index.name} is taken to run from 1 to {count}")
        if len(counts) > bool(count):
            self.doubts.append(f"the range of {index.name} is not written")
        return Symbol(count or f"#n{len(self.known)}")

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

        for binder in self.binders:
            if binder.variable == index and len(binder.domain) == 2:
                self.known.setdefault((name, 0), binder.domain)
        return Div(weight(index), Bind("sum", j, self.known.get((name, 0), ()), weight(j)))


_SPANS = {("sum", "integers"), ("prod", "integers"), *(("int", name) for name in INTERVALS)}


def _keys(node: Bind) -> list[object]:
    """Two sums have one range if they index the same data, or else use the same letter."""
    indexed = (s for s in walk(node.body) if isinstance(s, Symbol))
    places = [
        (s.name, i) for s in indexed for i, at in enumerate(s.sub + s.sup) if at == node.variable
    ]
    return [*places, node.variable]


def _only_indexes(variable: Symbol, node: Node, members: type | UnionType = Symbol) -> bool:
    if isinstance(node, members):
        return node != variable
    return all(_only_indexes(variable, child, members) for child in children(node))

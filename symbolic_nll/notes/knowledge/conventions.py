"""What readers of statistics take for granted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from symbolic_nll.notes.knowledge.shapes import Shapes, is_capital
from symbolic_nll.notes.names import factors, identity, is_probability, unknowns
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Add,
    Apply,
    Bind,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Node,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_moment,
    is_plain,
    multiply,
    rebuild,
    subtract,
    walk,
)

_MOST_UNKNOWNS = 6


def as_meant(claim: Relation) -> Relation:
    """∂L/∂w says that L varies with w; and beside p(x), p(X=0) is its value at 0."""
    varying: dict[Node, dict[Node, None]] = {}
    masses = set()
    for node in walk(claim):
        match node:
            case Derivative(Symbol() as body, variable) if body.name not in _bases(variable):
                varying.setdefault(body, {})[variable] = None
            case Apply(head, (Symbol() as value,)) if is_probability(node):
                masses.add((head, value.name.upper()))

    def meant(node: Node) -> Node:
        match node:
            case Symbol() if node in varying:
                return Apply(node, tuple(varying[node]), "," * (len(varying[node]) - 1))
            case Derivative(body, variable):
                return Derivative(meant(body), variable)
            case Apply(head, (Relation("=", Symbol(name), value),)) if (head, name) in masses:
                return Apply(head, (value,))
        return rebuild(node, meant)

    return Relation(claim.op, meant(claim.left), meant(claim.right)) if varying or masses else claim


def _bases(variable: Node) -> set[str]:
    return {node.name for node in (variable, *children(variable)[:1]) if isinstance(node, Symbol)}


def _summed(tree: Node) -> dict[Symbol, Bind]:
    """Each family such as x_i that a sum runs over, with the sum of its members."""
    found: dict[Symbol, Bind] = {}
    for node in walk(tree):
        if isinstance(node, Bind) and node.kind in ("sum", "prod"):
            for member in walk(node.body):
                if isinstance(member, Symbol) and children(member) == (node.variable,):
                    found.setdefault(
                        identity(member), Bind("sum", node.variable, node.domain, member)
                    )
    return found


def _mean(total: Bind) -> Node | None:
    return (
        Div(total, total.domain[1])
        if total.domain[:1] == (ONE,) and len(total.domain) == 2
        else None
    )


def means(tree: Node) -> Iterator[Relation]:
    r"""`\bar x` is the mean of the x_i that the same formula sums, and `\mu_X` that of X."""
    free, averaged = unknowns(tree), _averaged(tree)
    variables = [x for x in map(Symbol, "XYZ") if x in averaged]
    for x in variables:
        names = [Symbol(r"\mu", (x,)), *[Symbol(r"\mu")] * (len(variables) == 1)]
        yield from (Relation("=", call("E", x), mu) for mu in names if mu in free | averaged)
    sums = {symbol.name: total for symbol, total in _summed(tree).items()}
    for node in dict.fromkeys(walk(tree)):
        bar = isinstance(node, Symbol) and re.fullmatch(r"\\bar\{(.*)\}", node.name)
        total = sums.get(bar[1]) if bar else None
        if total and (mean := _mean(total)) and children(node) in ((), total.domain[1:]):
            yield Relation("=", node, mean)


def usual_meanings(tree: Node) -> Iterator[Relation]:
    """Probabilities p_i sum to one, σ_X² is the variance of X, and s_xy a sample covariance."""
    sums = {symbol.name: total for symbol, total in _summed(tree).items()}
    yield from (Relation("=", sums[name], ONE) for name in ("p", "q", r"\pi") if name in sums)
    for node in dict.fromkeys(walk(tree)):
        match node:
            case Symbol("\\sigma", (Symbol("X" | "Y" | "Z") as x,)) if x in _averaged(tree):
                yield Relation("=", node, call("sqrt", call("Var", x)))
            case Symbol("s", (Symbol(x),)) if x in sums and _mean(sums[x]):
                yield Relation("=", node, call("sqrt", _sample_covariance(sums[x], x, x)))
            case Symbol("s", (Symbol(x), Symbol(y))) if {x, y} <= sums.keys() and _mean(sums[x]):
                yield Relation("=", node, _sample_covariance(sums[x], x, y))


def _sample_covariance(total: Bind, *names: str) -> Node:
    gaps = (subtract(Symbol(x, (total.variable,)), Symbol(rf"\bar{{{x}}}")) for x in names)
    return Div(replace(total, body=multiply(gaps)), subtract(total.domain[1], ONE))


def _averaged(tree: Node) -> set[Node]:
    return set(walk(*filter(is_moment, unknowns(tree))))


def hidden_assumptions(tree: Node, shapes: Shapes, labels: bool) -> Iterator[list[Relation]]:
    """What authors often leave unsaid, or say in words."""
    free = sorted((u for u in unknowns(tree) if isinstance(u, Symbol)), key=repr)
    arrays = [s for s in free if shapes.is_array(s)]
    scalars = [s for s in free if s not in arrays]
    if matrices := [s for s in arrays if is_capital(s)]:
        for word in ("symmetric", "idempotent", "orthogonal"):
            yield from ([Relation("is", m, Symbol(word))] for m in matrices)
        yield [Relation("is", m, Symbol("symmetric")) for m in matrices]
        yield from (
            [Relation("is", m, Symbol(w)) for w in ("symmetric", "idempotent")] for m in matrices
        )
    for vector in (s for s in arrays if not is_capital(s)):
        yield [Relation("=", Mul((call("transpose", vector), vector)), ONE)]
    for symbol in scalars:
        if letter_of(symbol.name) in ("y", "t", "I", "delta") or (
            letter_of(symbol.name) in tuple("xzXYZsrc") and labels
        ):
            yield [Relation("in", symbol, call("set", ZERO, ONE))]
            yield [Relation("in", symbol, call("set", Neg(ONE), ONE))]
    sums = _summed(tree).values()
    for total in sums:
        yield [Relation("=", total, ONE)]
        yield [Relation("=", total, ZERO)]
        if mean := _mean(total):
            yield from (
                [Relation("=", s, mean)] for s in scalars if is_plain(s) and s not in total.domain
            )
    if len(sums) > 1:
        yield [Relation("=", total, ONE) for total in sums]
    for a, b in combinations(scalars[:_MOST_UNKNOWNS], 2):
        if a.name == b.name or {a.name, b.name} == {"p", "q"}:
            yield [Relation("=", Add((a, b)), ONE)]


def dimensions(tree: Node, shapes: Shapes) -> Iterator[list[Relation]]:
    """The n of `|cA| = c^n |A|` is the size of A, though that was said in words, or not at all."""
    sized = (n for n in walk(tree) if isinstance(n, Call) and n.name in ("abs", "det", "trace"))
    within = dict.fromkeys(identity(n) for n in walk(*sized) if isinstance(n, Symbol))
    matrices = [
        s for s in within if shapes.is_array(s) and is_capital(s) and letter_of(s.name) != "I"
    ]
    for size in map(Symbol, "npdkmNDK"):
        if matrices and size in unknowns(tree) and size not in matrices:
            yield [Relation("in", matrix, call("reals", size, size)) for matrix in matrices]


def with_short_products(claim: Relation) -> Relation:
    """A likelihood times a prior is written with no brackets around the product."""

    def shortened(node: Node) -> Node:
        node = rebuild(node, shortened)
        if not isinstance(node, Bind) or node.kind != "prod":
            return node
        inside, after = factors(node.body), list[Node]()
        while inside and not free_names(node.variable) & free_names(inside[-1]):
            after.insert(0, inside.pop())
        return Mul((replace(node, body=multiply(inside)), *after)) if inside and after else node

    return Relation(claim.op, shortened(claim.left), shortened(claim.right))


def other_bases(tree: Relation) -> Iterator[Relation]:
    """`log` is base 2 in information theory, and base 10 to some."""

    def based(node: Node, name: str) -> Node:
        node = rebuild(node, lambda child: based(child, name))
        return Call(name, node.args) if isinstance(node, Call) and node.name == "log" else node

    for name in ("log2", "log10"):
        if (other := Relation(tree.op, based(tree.left, name), based(tree.right, name))) != tree:
            yield other

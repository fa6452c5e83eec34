"""The written tree: a formula as it stands on the page, with nothing simplified.

`x/x` stays a quotient here, so the kernel can see where it is undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any, TypeGuard, TypeVar, cast

from symbolic_nll.syntax.interning import Interned, interned, remembered


class _Written(Interned):
    __slots__ = ("children", "size")
    children: tuple[Node, ...]
    size: int  # the number of nodes, were it written out

    def _complete(self) -> None:
        self.children, self.size = _CHILDREN[type(self)](self), 1
        for child in self.children:
            self.size += child.size


@interned
class Number(_Written):
    """A literal without a sign."""

    value: Fraction

    def __new__(cls, value: Fraction) -> Number:
        return cls._of_rational(value)


@interned
class Symbol(_Written):
    r"""A name in canonical LaTeX (`y`, `\mu`, `\hat{\mathbf{w}}`), with `_{sub}` and `^{(sup)}`."""

    name: str
    sub: tuple[Node, ...] = ()
    sup: tuple[Node, ...] = ()


@interned
class Apply(_Written):
    """A function of the author's: `p(y | x, s)` has separators "|,".

    `derivatives` lists the positions of the arguments that it is differentiated by.
    """

    function: Symbol
    args: tuple[Node, ...]
    separators: str = ""
    derivatives: tuple[int, ...] = ()


@interned
class Call(_Written):
    """A row of `functions.FUNCTIONS`, or one of these forms.

    dot(a, b, ...)                a \\cdot b: a product, or the inner product of two vectors
    cases(v1, c1, ..., [other])   the first value whose condition holds
    odot(a, b), otimes(a, b)      the product entry by entry, and Kronecker's
    cup(...), cap(...), setminus(a, b), neg(a)    events
    span(a, b)                    `a:b`, in a subscript
    and(...), or(...)             conditions; a chain `a < b < c` is an `and`
    for(statement, riders...)     for all values of the riders that are names, under the others
    where(statement, conditions...)   conditions after a comma: a claim's guard, or more assumptions
    tuple(...), given(a, b)       `(a, b)` and `a | b`
    matrix(tuple(...), ...)       a matrix written out by rows
    entry(A, i, ...), prime(A)    `(A)_i` and `(A)'`
    between(F, a, b)              `[F]_a^b`
    set(...), integers(low, high), reals(*dimensions), and intervals named by their brackets: "[)"
    """

    name: str
    args: tuple[Node, ...]


@interned
class Add(_Written):
    terms: tuple[Node, ...]


@interned
class Neg(_Written):
    operand: Node


@interned
class Mul(_Written):
    factors: tuple[Node, ...]


@interned
class Div(_Written):
    numerator: Node
    denominator: Node


@interned
class Pow(_Written):
    base: Node
    exponent: Node


@interned
class Bind(_Written):
    """sum, prod, int, argmin, argmax, min, max, lim or at, with a variable bound in `body`.

    `domain` is (low, high), (a set or condition,), (the point,) for lim and at, or () if unwritten.
    A limit may add its side: 1 from below, -1 from above.
    The variable is a Symbol, or a tuple of them under argmin and its kin.
    """

    kind: str
    variable: Node
    domain: tuple[Node, ...]
    body: Node


@interned
class Derivative(_Written):
    r"""A first derivative or gradient. The variable may be a power, as in `\sigma^2`."""

    body: Node
    variable: Node
    spelling: str = ""  # the sign ∇ or d, if not ∂; then "/" if the body stands over the bar


@interned
class Relation(_Written):
    """`op` is a comparison, in, notin, sim, approx, propto, perp, depends or is (`A is square`).

    The right side of `propto_x` is given(side, x), and that of `x ⊥ y | z` is given(y, z).
    The sides of `iff` and `implies` are relations themselves.
    """

    op: str
    left: Node
    right: Node
    spelling: Node | None = None  # the word typed for an `is`: "density", "succ" or "succ 0"


Node = Number | Symbol | Apply | Call | Add | Neg | Mul | Div | Pow | Bind | Derivative | Relation
Tree = TypeVar("Tree", bound=Node)

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
ARROWS = ("iff", "implies")
EVENTS = ("cup", "cap", "setminus")
MOMENTS = {"E": 1, "Var": 1, "Cov": 2}  # operands; any further argument is the measure
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}  # with the sides exchanged
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}  # true where it is false
INTERVALS = ("()", "[]", "[)", "(]")
OPTIMA = ("argmin", "argmax", "min", "max")


@remembered
def number(value: int | Fraction) -> Node:
    """Any rational, as it would be written."""
    if value < 0:
        return Neg(number(-value))
    whole = Number(Fraction(value.numerator))
    return whole if value.denominator == 1 else Div(whole, Number(Fraction(value.denominator)))


def add(terms: Iterable[Node]) -> Node:
    """The sum of the terms other than 0."""
    kept = tuple(term for term in terms if term != ZERO)
    return Add(kept) if len(kept) > 1 else kept[0] if kept else ZERO


def multiply(factors: Iterable[Node]) -> Node:
    """The product of the factors other than 1."""
    kept = tuple(factor for factor in factors if factor != ONE)
    return Mul(kept) if len(kept) > 1 else kept[0] if kept else ONE


def subtract(left: Node, right: Node) -> Node:
    return Add((left, Neg(right)))


def call(name: str, *args: Node) -> Call:
    return Call(name, args)


def is_moment(node: Node) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.name in MOMENTS


def parts(node: Node, name: str) -> tuple[Node, ...]:
    """The members of an `and` or a `tuple`; anything else is its own only member."""
    if isinstance(node, Call) and name == ("and" if node.name == "where" else node.name):
        return tuple(part for arg in node.args for part in parts(arg, name))
    return (node,)


_CHILDREN: dict[type, Callable[[Any], tuple[Node, ...]]] = {
    Number: lambda node: (),
    Symbol: lambda node: node.sub + node.sup,
    Apply: lambda node: (node.function, *node.args),
    Call: attrgetter("args"),
    Add: attrgetter("terms"),
    Neg: lambda node: (node.operand,),
    Mul: attrgetter("factors"),
    Div: attrgetter("numerator", "denominator"),
    Pow: attrgetter("base", "exponent"),
    Bind: lambda node: (node.variable, *node.domain, node.body),
    Derivative: attrgetter("body", "variable"),
    Relation: attrgetter("left", "right"),
}


ZERO, ONE, TWO = (Number(Fraction(value)) for value in range(3))
PI, EULER, INFINITY = Symbol(r"\pi"), Symbol("e"), Symbol(r"\infty")
COMPLEX = Symbol(r"\mathbb{C}")

children: Callable[[Node], tuple[Node, ...]] = attrgetter("children")


def rebuild(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with `change` applied to each child. Heads and bound variables keep their names."""
    old = node.children
    if not old:
        return node
    if isinstance(node, Apply):
        head = rebuild(node.function, change)
        assert isinstance(head, Symbol)
        args = (*map(change, node.args),)
        is_same = head is node.function and args == node.args
        return node if is_same else Apply(head, args, node.separators, node.derivatives)
    if isinstance(node, Bind):
        return Bind(node.kind, node.variable, (*map(change, node.domain),), change(node.body))
    new = (*map(change, old),)
    if new == old:
        return node
    match node:
        case Mul() | Add():
            return type(node)(new)
        case Call():
            return Call(node.name, new)
        case Symbol():
            return Symbol(node.name, new[: len(node.sub)], new[len(node.sub) :])
        case Relation():
            return Relation(node.op, new[0], new[1], node.spelling)
        case Derivative():
            return Derivative(new[0], new[1], node.spelling)
    return type(node)(*new)  # type: ignore[arg-type]


@remembered
def unspelled(node: Tree) -> Tree:
    """The same for ∇f, df/dx and ∂f/∂x. Only what is to be printed keeps a spelling."""
    bare = rebuild(node, unspelled)
    if isinstance(bare, Derivative):
        bare = Derivative(bare.body, bare.variable)
    elif isinstance(bare, Relation):
        bare = Relation(bare.op, bare.left, bare.right)
    return cast(Tree, bare)


def walk(*roots: Node) -> tuple[Node, ...]:
    """Every node, parents first, in reading order."""
    return _walk(roots[0]) if len(roots) == 1 else (*chain.from_iterable(map(_walk, roots)),)


@lru_cache(maxsize=512)
def _walk(root: Node) -> tuple[Node, ...]:
    stack, nodes = [root], []
    while stack:
        nodes.append(node := stack.pop())
        stack += node.children[::-1]
    return (*nodes,)


@remembered
def free_names(node: Node) -> frozenset[str]:
    """The names of the symbols and functions that no sum, integral or optimum binds."""
    names, stack = set[str](), [node]
    while stack:
        node = stack.pop()
        if isinstance(node, Bind):
            bound = {v.name for v in parts(node.variable, "tuple") if is_plain(v)}
            names |= free_names(node.body) - bound
            stack += node.domain
        else:
            if isinstance(node, Symbol):
                names.add(node.name)
            stack += node.children
    return frozenset(names)


def slot_names(node: Node) -> set[str]:
    """The free names that stand in an index or an argument."""
    slots = (s for n in walk(node) if isinstance(n, Symbol | Apply) for s in _slots(n))
    return set().union(*map(free_names, slots)) & free_names(node)


def _slots(node: Symbol | Apply) -> tuple[Node, ...]:
    return node.args if isinstance(node, Apply) else node.sub + node.sup


def subjects(condition: Node) -> list[Symbol]:
    """The names that a condition such as `0 < x < 1` or `i in S` restricts, if it does no more."""
    found: list[Symbol] = []
    for part in parts(condition, "and"):
        if not isinstance(part, Relation) or part.op in ("=", "approx", "propto", "sim", "perp"):
            return []
        sides = (part.left,) if part.op in ("in", "notin", "is") else (part.left, part.right)
        bare = (s.args[0] if isinstance(s, Call) and s.name == "abs" else s for s in sides)
        if not (names := [s for s in bare if isinstance(s, Symbol) and s != INFINITY]):
            return []
        found += names
    return found


def bindings(names: str, values: Iterable[Node]) -> dict[Node, Node]:
    """Values for the one-letter names of a formula in one of our tables."""
    return dict(zip(map(Symbol, names), values, strict=False))


def is_plain(node: Node) -> TypeGuard[Symbol]:
    """Whether this is a symbol without indices."""
    return isinstance(node, Symbol) and not node.sub and not node.sup


def substitute(node: Node, values: Mapping[Node, Node]) -> Node:
    """Replace free symbols, renaming any bound variable that would capture a value.

    A symbol put for the name of a function renames the function.
    """
    match node:
        case Symbol() if node in values:
            return values[node]
        case Apply(head, args, separators, derivatives) if isinstance(
            new := values.get(head), Symbol
        ):
            return Apply(new, tuple(substitute(a, values) for a in args), separators, derivatives)
        case Bind(kind, variable, domain, body):
            bound = parts(variable, "tuple")
            inner = {key: value for key, value in values.items() if key not in bound}
            incoming = {name for value in inner.values() for name in free_names(value)}
            for old in bound:
                if is_plain(old) and old.name in incoming:
                    inner[old] = fresh(old.name, incoming | free_names(body))
            limits = values if kind not in OPTIMA else inner
            return Bind(
                kind,
                substitute(variable, {old: inner[old] for old in bound if old in inner}),
                tuple(substitute(limit, limits) for limit in domain),
                substitute(body, inner),
            )
    return rebuild(node, lambda child: substitute(child, values))


def fresh(name: str, taken: Set[str]) -> Symbol:
    while name in taken:
        name += "'"
    return Symbol(name)

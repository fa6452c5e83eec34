"""Terms. Each is immutable and exists once, so equality is `is` and a term is a cheap key.

Nothing is simplified: `x/x` stays a quotient, so that the kernel can see where it is undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self
from weakref import WeakValueDictionary

from flint import fmpq

from symbolic_nll.syntax import tree


class Sort(NamedTuple):
    """What a variable ranges over. One with slots is a family or a function of such values."""

    kind: Literal["real", "integer", "array", "outcome"] = "real"
    slots: int = 0
    function: bool = False  # its slots take real numbers, and it can be differentiated by them
    random: bool = False  # its last slot is an outcome


REAL, INTEGER, ARRAY, OUTCOME = Sort(), Sort("integer"), Sort("array"), Sort("outcome")
_EXISTING: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()
_NOTHING: frozenset[Variable] = frozenset()
_ARRAYS = {"array", "identity", "ones", "unit", "matmul", "scaled", "transpose", "inverse"}
_ARRAYS |= {"matrix", "operator"}


class Term:
    __slots__ = ("__weakref__", "children", "free", "is_array", "size")
    __match_args__: ClassVar[tuple[str, ...]] = ()
    children: tuple[Term, ...]
    free: frozenset[Variable]
    is_array: bool
    size: int  # the number of nodes, were it written out

    @classmethod
    def _made(
        cls, key: tuple[Any, ...], children: tuple[Term, ...], is_array: bool = False
    ) -> Self:
        term = _EXISTING[key] = object.__new__(cls)
        free, size = _NOTHING, 1
        for child in children:
            size += child.size
            if not child.free <= free:
                free = free | child.free if free else child.free
        term.children, term.free, term.size, term.is_array = children, free, size, is_array
        return term

    def over(self, children: tuple[Term, ...]) -> Term:
        """The same operation on other operands."""
        return type(self)(*children)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(getattr(self, n) for n in self.__match_args__)}"


class Number(Term):
    __slots__ = __match_args__ = ("value",)
    value: fmpq

    def __new__(cls, value: int | fmpq) -> Self:
        key = (cls, value.numerator, value.denominator)
        if (term := _EXISTING.get(key)) is None:
            term = cls._made(key, ())
            term.value = fmpq(value)
        return term


class Variable(Term):
    """`spelling` is for printing. `mark` tells apart variables that print alike."""

    __slots__ = __match_args__ = ("spelling", "sort", "mark")
    spelling: tree.Symbol | tree.Apply
    sort: Sort
    mark: str

    def __new__(cls, spelling: tree.Symbol | tree.Apply, sort: Sort = REAL, mark: str = "") -> Self:
        if (term := _EXISTING.get(key := (cls, spelling, sort, mark))) is None:
            term = cls._made(key, ())
            term.spelling, term.sort, term.mark, term.free = spelling, sort, mark, frozenset([term])
        return term

    def twin(self, taken: frozenset[Variable]) -> Variable:
        """Another variable of this sort."""
        other = Variable(self.spelling, self.sort, self.mark + "'")
        return other.twin(taken) if other in taken else other


class Member(Term):
    """A family at its indices, or a function at its arguments and differentiated by `orders`."""

    __slots__ = __match_args__ = ("variable", "slots", "orders")
    variable: Variable
    slots: tuple[Term, ...]
    orders: tuple[int, ...]

    def __new__(
        cls, variable: Variable, slots: tuple[Term, ...], orders: tuple[int, ...] = ()
    ) -> Self:
        if (term := _EXISTING.get(key := (cls, variable, slots, orders))) is None:
            term = cls._made(key, slots)
            term.variable, term.slots, term.orders = variable, slots, orders
            term.free |= variable.free
        return term

    def over(self, children: tuple[Term, ...]) -> Term:
        return Member(self.variable, children, self.orders)


class Add(Term):
    __slots__ = ()
    __match_args__ = ("children",)

    def __new__(cls, terms: tuple[Term, ...]) -> Self:
        return _EXISTING.get(key := (cls, terms)) or cls._made(key, terms, terms[0].is_array)

    def over(self, children: tuple[Term, ...]) -> Term:
        return Add(children)


class Mul(Term):
    """A product of numbers."""

    __slots__ = ()
    __match_args__ = ("children",)

    def __new__(cls, factors: tuple[Term, ...]) -> Self:
        return _EXISTING.get(key := (cls, factors)) or cls._made(key, factors)

    def over(self, children: tuple[Term, ...]) -> Term:
        return Mul(children)


class Neg(Term):
    __slots__ = __match_args__ = ("operand",)
    operand: Term

    def __new__(cls, operand: Term) -> Self:
        if (term := _EXISTING.get(key := (cls, operand))) is None:
            term = cls._made(key, (operand,), operand.is_array)
            term.operand = operand
        return term


class _Binary(Term):
    __slots__ = __match_args__ = ("left", "right")
    left: Term
    right: Term

    def __new__(cls, left: Term, right: Term) -> Self:
        if (term := _EXISTING.get(key := (cls, left, right))) is None:
            term = cls._made(key, (left, right))
            term.left, term.right = left, right
        return term


class Div(_Binary):
    __slots__ = ()


class Pow(_Binary):
    __slots__ = ()


class Relation(Term):
    """A comparison: =, !=, <, <=, > or >=."""

    __slots__ = __match_args__ = ("op", "left", "right")
    op: str
    left: Term
    right: Term

    def __new__(cls, op: str, left: Term, right: Term) -> Self:
        if (term := _EXISTING.get(key := (cls, op, left, right))) is None:
            term = cls._made(key, (left, right))
            term.op, term.left, term.right = op, left, right
        return term

    def over(self, children: tuple[Term, ...]) -> Term:
        return Relation(self.op, *children)


class Call(Term):
    """A primitive row of the table of functions, or one of these.

    and(...), or(...), whole(x), among(x, values...), defined(x)       conditions
    cases(v1, c1, ..., [other]), indicator(c)
    provided(x, ...)       x, where the other arguments are defined too
    slope(x, body)         a derivative of body, which is x wherever x is defined
    smooth(u)              1, away from the kink u = 0
    array(name, rows, columns), identity(n), ones(rows, columns), unit(i, n), matrix(rows...),
    matmul(...), scaled(c, A), transpose(A), inverse(A)                arrays
    operator(x, rows, columns)    an array that is a sum, an expectation or a gradient
    trace(A), det(A), entry(A, i, j)                      the only ways from an array to a number
    """

    __slots__ = __match_args__ = ("name", "args")
    name: str
    args: tuple[Term, ...]

    def __new__(cls, name: str, args: tuple[Term, ...]) -> Self:
        if (term := _EXISTING.get(key := (cls, name, args))) is None:
            is_array = name in _ARRAYS or (name in ("provided", "slope") and args[0].is_array)
            term = cls._made(key, args, is_array)
            term.name, term.args = name, args
        return term

    def over(self, children: tuple[Term, ...]) -> Term:
        return Call(self.name, children)


class Bind(Term):
    """An operator that binds `variable` in `body`.

    sum, prod, min, max    domain (low, high); a min or max over all reals has none
    int                    (low, high), none for the variable's whole range, or (a region,)
    lim                    (point,), or (point, 1) from below and (point, -1) from above
    E                      over an outcome; (law,), or none for the law that hypotheses speak of
    gradient               the array G with tr(G' variable) = body, which is linear in it
    """

    __slots__ = __match_args__ = ("kind", "variable", "domain", "body")
    kind: str
    variable: Variable
    domain: tuple[Term, ...]
    body: Term

    def __new__(cls, kind: str, variable: Variable, domain: tuple[Term, ...], body: Term) -> Self:
        if (term := _EXISTING.get(key := (cls, kind, variable, domain, body))) is None:
            term = cls._made(key, (*domain, body))
            term.kind, term.variable, term.domain, term.body = kind, variable, domain, body
            term.free = (body.free - variable.free).union(*(end.free for end in domain))
        return term

    def over(self, children: tuple[Term, ...]) -> Term:
        return Bind(self.kind, self.variable, children[:-1], children[-1])


ZERO, ONE, TWO = Number(0), Number(1), Number(2)
PI, INFINITY, TRUE = Call("pi", ()), Call("infinity", ()), Call("and", ())


def call(name: str, *args: Term) -> Call:
    return Call(name, args)


def add(terms: Iterable[Term]) -> Term:
    """The sum of the terms other than 0."""
    kept = tuple(term for term in terms if term is not ZERO)
    return Add(kept) if len(kept) > 1 else kept[0] if kept else ZERO


def multiply(factors: Iterable[Term]) -> Term:
    """The product of the factors other than 1."""
    kept = tuple(factor for factor in factors if factor is not ONE)
    return Mul(kept) if len(kept) > 1 else kept[0] if kept else ONE


def subtract(left: Term, right: Term) -> Term:
    return Add((left, Neg(right)))


def conjuncts(condition: Term) -> tuple[Term, ...]:
    if isinstance(condition, Call) and condition.name == "and":
        return tuple(part for arg in condition.args for part in conjuncts(arg))
    return (condition,)


def infinite_sign(end: Term) -> int:
    """1 or -1 for an infinite end of a range, else 0."""
    match end:
        case Neg(inner):
            return -infinite_sign(inner)
        case Add(terms):
            signs = {*map(infinite_sign, terms)} - {0}
            return signs.pop() if len(signs) == 1 else 0
    return int(end is INFINITY)


def walk(*roots: Term) -> Iterator[Term]:
    """Each subterm once, parents first, in reading order."""
    stack, seen = [*roots[::-1]], set()
    while stack:
        if (term := stack.pop()) not in seen:
            seen.add(term)
            yield term
            stack += term.children[::-1]


def rebuild(term: Term, change: Callable[[Term], Term]) -> Term:
    return term.over((*map(change, term.children),)) if term.children else term


def replaced(term: Term, old: Term, new: Term) -> Term:
    """With one subterm for another. Neither may speak of a variable that the term binds."""
    if term is old or not old.free <= term.free:
        return new if term is old else term
    return rebuild(term, lambda child: replaced(child, old, new))


def substitute(root: Term, values: Mapping[Variable, Term]) -> Term:
    """Replace free variables, without capture. A variable put for a family renames it."""
    done: dict[Term, Term] = {}

    def put(term: Term) -> Term:
        if term.free.isdisjoint(values):
            return term
        if term not in done:
            done[term] = anew(term)
        return done[term]

    def anew(term: Term) -> Term:
        match term:
            case Variable():
                return values[term]
            case Member(variable, slots, orders) if isinstance(
                new := values.get(variable), Variable
            ):
                return Member(new, (*map(put, slots),), orders)
            case Call("array", (Variable() as name, _, _)) if values.get(name, name).is_array:
                return values[name]
            case Bind(kind, variable, domain, body):
                inner = {v: value for v, value in values.items() if v in body.free - {variable}}
                incoming = _NOTHING.union(*(value.free for value in inner.values()))
                if variable in incoming:
                    inner[term.variable] = variable = variable.twin(incoming | body.free)
                return Bind(kind, variable, (*map(put, domain),), substitute(body, inner))
        return rebuild(term, put)

    return put(root)

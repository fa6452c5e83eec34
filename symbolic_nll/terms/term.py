"""Terms. Each is immutable and exists once, so equality is `is` and a term is a cheap key.

Nothing is simplified: `x/x` stays a quotient, so that the kernel can see where it is undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from flint import fmpq

from symbolic_nll.syntax import tree
from symbolic_nll.syntax.interning import Interned, interned


class Sort(NamedTuple):
    """What a variable ranges over. One with slots is a family or a function of such values."""

    kind: Literal["real", "integer", "array", "outcome"] = "real"
    slots: int = 0
    function: bool = False  # its slots take real numbers, and it can be differentiated by them
    random: bool = False  # its last slot is an outcome
    coordinates: tuple[Space, ...] = ()  # it is a marginal density, whose last slots these are


REAL, INTEGER, ARRAY, OUTCOME = Sort(), Sort("integer"), Sort("array"), Sort("outcome")
_NOTHING: frozenset[Variable] = frozenset()
_ARRAYS = {"array", "identity", "ones", "unit", "matmul", "scaled", "transpose", "inverse"}
_ARRAYS |= {"matrix", "operator", "mean", "covariance"}


class Term(Interned):
    __slots__ = ("children", "free", "is_array", "size")
    children: tuple[Term, ...]
    free: frozenset[Variable]
    is_array: bool
    size: int  # the number of nodes, were it written out

    def _holding(self, children: tuple[Term, ...], is_array: bool = False) -> None:
        free, size = _NOTHING, 1
        for child in children:
            size += child.size
            if not child.free <= free:
                free = free | child.free if free else child.free
        self.children, self.free, self.size, self.is_array = children, free, size, is_array

    def over(self, children: tuple[Term, ...]) -> Term:
        """The same operation on other operands."""
        return type(self)(*children)


@interned
class Number(Term):
    value: Any  # an fmpq, though it may be given as an int

    def __new__(cls, value: int | fmpq) -> Number:
        return cls._of_rational(fmpq(value))

    def _complete(self) -> None:
        self._holding(())


@interned
class Variable(Term):
    """`spelling` is for printing. `mark` tells apart variables that print alike."""

    spelling: tree.Symbol | tree.Apply
    sort: Sort = REAL
    mark: str = ""

    def _complete(self) -> None:
        self._holding(())
        self.free = frozenset([self])

    def twin(self, taken: frozenset[Variable]) -> Variable:
        """Another variable of this sort."""
        other = Variable(self.spelling, self.sort, self.mark + "'")
        return other.twin(taken) if other in taken else other


@interned
class Space(Term):
    """All the values of one variable of a distribution, with the measure that they are added by."""

    name: tree.Symbol
    is_discrete: bool = False

    def _complete(self) -> None:
        self._holding(())


@interned
class Member(Term):
    """A family at its indices, or a function at its arguments and differentiated by `orders`."""

    variable: Variable
    slots: tuple[Term, ...]
    orders: tuple[int, ...] = ()

    def _complete(self) -> None:
        self._holding(self.slots)
        self.free |= self.variable.free

    def over(self, children: tuple[Term, ...]) -> Term:
        return Member(self.variable, children, self.orders)


@interned
class Add(Term):
    terms: tuple[Term, ...]

    def _complete(self) -> None:
        self._holding(self.terms, self.terms[0].is_array)

    def over(self, children: tuple[Term, ...]) -> Term:
        return Add(children)


@interned
class Mul(Term):
    """A product of numbers."""

    factors: tuple[Term, ...]

    def _complete(self) -> None:
        self._holding(self.factors)

    def over(self, children: tuple[Term, ...]) -> Term:
        return Mul(children)


@interned
class Neg(Term):
    operand: Term

    def _complete(self) -> None:
        self._holding((self.operand,), self.operand.is_array)


@interned
class _Binary(Term):
    left: Term
    right: Term

    def _complete(self) -> None:
        self._holding((self.left, self.right))


class Div(_Binary):
    __slots__ = ()


class Pow(_Binary):
    __slots__ = ()


@interned
class Relation(Term):
    """A comparison: =, !=, <, <=, > or >=."""

    op: str
    left: Term
    right: Term

    def _complete(self) -> None:
        self._holding((self.left, self.right))

    def over(self, children: tuple[Term, ...]) -> Term:
        return Relation(self.op, *children)


@interned
class Call(Term):
    """A primitive row of the table of functions, or one of these.

    and(...), or(...), whole(x), among(x, values...), defined(x)       conditions
    cases(v1, c1, ..., [other]), indicator(c)
    provided(x, ...)       x, where the other arguments are defined too
    slope(x, body)         a derivative of body, which is x wherever x is defined
    granted(c)             1, where the condition holds
    smooth(u)              1, away from the kink u = 0
    array(name, rows, columns), identity(n), ones(rows, columns), unit(i, n), matrix(rows...),
    matmul(...), scaled(c, A), transpose(A), inverse(A)                arrays
    operator(x, rows, columns)    an array that is a sum, an expectation or a gradient
    mean(X), covariance(X)        of a random vector, written at the outcome ANY
    given(X, x)            that X, written at the outcome ANY, has the value x
    trace(A), det(A), entry(A, i, j)                      the only ways from an array to a number
    """

    name: str
    args: tuple[Term, ...]

    def _complete(self) -> None:
        passes_on = self.name in ("provided", "slope") and self.args[0].is_array
        self._holding(self.args, self.name in _ARRAYS or passes_on)

    def over(self, children: tuple[Term, ...]) -> Term:
        return Call(self.name, children)


@interned
class Bind(Term):
    """An operator that binds `variable` in `body`.

    sum, prod, min, max    domain (low, high); a min or max over all reals has none
    int                    (low, high), none for the variable's whole range, or (a region,)
    all                    (low, high): a condition, at each index
    lim                    (point,), or (point, 1) from below and (point, -1) from above
    total                  (a Space,): the sum or integral over all of it
    E                      over an outcome; (law,), or none for the law that hypotheses speak of,
                           or each thing that is given
    normal                 (mean, covariance): the mean as the variable is this Gaussian vector
    gradient               the array G with tr(G' variable) = body, which is linear in it
    """

    kind: str
    variable: Variable
    domain: tuple[Term, ...]
    body: Term

    def _complete(self) -> None:
        self._holding((*self.domain, self.body))
        self.free = (self.body.free - self.variable.free).union(*(end.free for end in self.domain))

    def over(self, children: tuple[Term, ...]) -> Term:
        return Bind(self.kind, self.variable, children[:-1], children[-1])


ZERO, ONE, TWO = Number(0), Number(1), Number(2)
PI, INFINITY, TRUE = Call("pi", ()), Call("infinity", ()), Call("and", ())
ANY = Call("any", ())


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


def shape_of(array: Term) -> tuple[Term, Term]:
    """Its numbers of rows and columns."""
    match array:
        case Call("array" | "operator", (_, rows, columns)) | Call("ones", (rows, columns)):
            return rows, columns
        case Call("covariance", (inner,)):
            return shape_of(inner)[0], shape_of(inner)[0]
        case Call("identity", (size,)):
            return size, size
        case Call("unit", (_, size)):
            return size, ONE
        case Call("transpose", (inner,)):
            return shape_of(inner)[::-1]
        case Call("matmul", (first, *_, last)):
            return shape_of(first)[0], shape_of(last)[1]
        case Call("scaled", (_, inner)):
            return shape_of(inner)
        case Call("matrix", rows):
            heights, widths = block_sizes(array)
            return _whole(heights), _whole(widths)
    return shape_of(array.children[0])


def block_sizes(matrix: Term) -> tuple[list[Term], list[Term]]:
    """The heights of the rows of a matrix that is written out, and the widths of its columns."""
    shapes = [
        [shape_of(c) if c.is_array else (ONE, ONE) for c in r.children] for r in matrix.children
    ]
    return [row[0][0] for row in shapes], [columns for _, columns in shapes[0]]


def _whole(sizes: list[Term]) -> Term:
    values = [size.value for size in sizes if isinstance(size, Number)]
    return Number(sum(values)) if len(values) == len(sizes) else add(sizes)


def is_conditional(term: Term) -> bool:
    """Whether it is an expectation with something given."""
    domain = term.domain if isinstance(term, Bind) else ()
    return any(isinstance(each, Call) and each.name == "given" for each in domain)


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

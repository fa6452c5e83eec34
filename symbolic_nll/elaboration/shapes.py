"""Which names are vectors and matrices, and their products made explicit, with sizes that fit."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import count, pairwise

from symbolic_nll.elaboration.distributions import is_normal, law
from symbolic_nll.elaboration.ranges import UNWRITTEN
from symbolic_nll.elaboration.spelling import family, operands
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.names import letter_of, without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    INFINITY,
    MIRRORED,
    MOMENTS,
    ONE,
    OPTIMA,
    TWO,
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
    Number,
    Pow,
    Relation,
    Symbol,
    add,
    call,
    free_names,
    fresh,
    is_plain,
    multiply,
    number,
    parts,
    rebuild,
    substitute,
    subtract,
    walk,
)
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES
from symbolic_nll.terms.work import Undecidable, spend

Shape = tuple[Node, Node]
Typed = tuple[Node, Shape | None]  # no shape for a scalar
MAX_POWER = 16
_T, _ONES = Symbol("T"), Symbol(r"\mathbf{1}")
_SIZES = {*"dkmnpqrDKMNPT"}
_OF_SQUARES = {*MATRIX_PROPERTIES, "variance"} - {"orthogonal", "full column rank"}
_OF_NUMBERS_ONLY = ("exp", "log", "sqrt")  # of a square matrix, these have another meaning
_EUCLIDEAN: tuple[list[Node], ...] = [], [TWO], [Symbol("F")]


def unknown_shape(name: str, kind: str) -> Shape:
    rows = Symbol(f"#d{name}")
    return rows, ONE if kind == "vector" else rows if kind == "square" else Symbol(f"#d{name}.")


class Mismatch(Undecidable):
    """A scalar stands beside an array. `scalar` is the term, which may hold an undeclared array."""

    def __init__(self, scalar: Node, shape: Shape) -> None:
        super().__init__(
            f"{plain(scalar)} is a scalar where a vector or matrix is needed; declare its shape"
        )
        self.scalar, self.vector = scalar, shape[1] == ONE


class Shapes:
    def __init__(self, shapes: dict[str, Shape], otherwise: Sequence[Node] = ()) -> None:
        self.shapes = shapes  # by family; a size named #d... is yet to be found
        self.forced: dict[Node, None] = {}  # declared sizes that must be equal
        self.entries: list[tuple[Node, Node]] = []  # an index, and the size that it runs over
        self.as_numbers: dict[Symbol, None] = {}  # taken for numbers, under det or a transpose
        self.otherwise = otherwise  # the variables whose derivatives follow that other custom
        self.varied: dict[Node, str] = {}  # the variables of derivatives, and their other custom
        self._equal: dict[Node, Node] = {}
        self._unknown = count()
        self._ranges: dict[Node, Node] = {}

    def convert(self, nodes: Sequence[Node]) -> list[Node]:
        """The first pass finds the sizes, and the second writes them in."""
        for _ in range(2):
            self._unknown, self.entries = count(), []
            converted = [self._typed(node)[0] for node in nodes]
        return converted

    def size(self, node: Node) -> Node:
        while node in self._equal:
            node = self._equal[node]
        return rebuild(node, self.size) if isinstance(node, Add) else node

    def _unify(self, a: Node, b: Node) -> None:
        if isinstance(a, Add) and isinstance(b, Add) and len(a.terms) == len(b.terms):
            for pair in zip(a.terms, b.terms, strict=True):  # two matrices of blocks
                self._unify(*pair)
            return
        a, b = sorted((self.size(a), self.size(b)), key=lambda size: not _is_unknown(size))
        if a == b:
            return
        # An unknown size never becomes 1 unless it is a width, or matrices would commute.
        narrowed = (
            _is_unknown(a) and b == ONE and a not in (self.size(s[0]) for s in self.shapes.values())
        )
        if not narrowed and (ONE in (a, b) or (isinstance(a, Number) and isinstance(b, Number))):
            raise Undecidable("the sizes of the vectors and matrices do not fit")
        if not _is_unknown(a):
            a, b = (b, a) if isinstance(a, Number) else (a, b)
            self.forced[Relation("=", a, b)] = None
        self._equal[a] = b

    def _fresh(self) -> Node:
        return self.size(Symbol(f"#d{next(self._unknown)}"))

    def _array(self, node: Node, rows: Node, columns: Node) -> Typed:
        shape = self.size(rows), self.size(columns)
        return (call("trace", node), None) if shape == (ONE, ONE) else (node, shape)

    def _scalar(self, node: Node) -> Node:
        value, shape = self._typed(node)
        if shape:
            raise Undecidable(f"{plain(node)} is a vector or matrix where a number is needed")
        return value

    def _typed(self, node: Node) -> Typed:
        spend()
        match node:
            case Symbol() | Apply():
                return self._name(node)
            case Add(terms):
                values, shape = self._alike(terms, is_a_sum=True)
                return Add(values), shape
            case Relation():
                return self._relation(node), None
            case Neg(operand):
                value, shape = self._typed(operand)
                return Neg(value), shape
            case Mul(factors):
                return self._product([*map(self._typed, factors)])
            case Div(top, bottom):
                (value, shape), below = self._typed(top), self._scalar(bottom)
                return (
                    call("scaled", Div(ONE, below), value) if shape else Div(value, below)
                ), shape
            case Pow(Call("norm", (inner, *order)), Number(power)) if (
                power % 2 == 0 and order in _EUCLIDEAN
            ):
                return Pow(self._squared_norm(inner, order), number(power / 2)), None
            case Pow(Symbol("e", (), ()), exponent) if exponent != _T and "e" not in self.shapes:
                return self._typed(call("exp", exponent))
            case Pow(base, exponent):
                return self._power(node, self._typed(base), exponent)
            case Derivative(body, variable):
                return self._derivative(body, variable)
            case Bind():
                return self._bound(node)
            case Call(name, args):
                return self._call(node, name, args)
        return node, None

    def _relation(self, node: Relation) -> Node:
        match node.op, node.left, node.right:
            case "implies", left, right:
                return Relation(node.op, self._typed(left)[0], self._typed(right)[0])
            case "sim", subject, Apply(head, (mean, variance)) if is_normal(node.right):
                value, *given = (
                    subject.args
                    if isinstance(subject, Call) and subject.name == "given"
                    else (subject,)
                )
                x, *law = self._gaussian(value, mean, variance)
                known = (self._typed(each)[0] for each in given)
                return Relation(
                    "sim", call("given", x, *known) if given else x, Apply(head, (*law,), ",")
                )
            case "sim", Call("given", names), law:
                return Relation(
                    "sim", call("given", *(self._typed(n)[0] for n in names)), self._within(law)
                )
            case "sim", subject, law:
                return Relation("sim", subject, self._within(law))
            case "=", Bind("argmin" | "argmax", Symbol() as w), right if not isinstance(
                right, Bind
            ):
                return Relation("=", self._typed(node.left)[0], self._alike((w, right))[0][1])
            case "=" | "!=", left, right:
                return Relation(node.op, *self._alike((left, right))[0])
            case op, Symbol() as x, Number() if op in MIRRORED and (shape := self._typed(x)[1]):
                if shape[1] != ONE:
                    raise Undecidable(f"write {plain(node)} of each entry, or with ≻")
                k = fresh("k", free_names(x))
                each = Relation(op, call("entry", self._typed(x)[0], k, ONE), node.right)
                return Bind("all", k, (ONE, shape[0]), each)
            case "depends", _, _:
                return node
            case "perp", _, _:
                return self._within(node)
            case "is", Call("tuple", subjects), word:
                return Relation("is", call("tuple", *(self._typed(s)[0] for s in subjects)), word)
            case "propto", left, Call("given", (right, *variables)):
                return Relation(
                    "propto", self._scalar(left), call("given", self._scalar(right), *variables)
                )
            case "is", left, Symbol(word) if word in _OF_SQUARES:
                return Relation(node.op, self._square(self._typed(left)), node.right)
            case "in" | "is", left, right:
                return Relation(node.op, self._typed(left)[0], right)
        return rebuild(node, self._scalar)

    def _name(self, node: Symbol | Apply) -> Typed:
        head = node.function if isinstance(node, Apply) else node
        inner = rebuild(node, lambda child: self._typed(child)[0])
        if shape := self.shapes.get(family(node)):
            rows, columns = map(self.size, shape)
            return self._array(call("array", inner, rows, columns), rows, columns)
        if isinstance(node, Apply):
            return inner, None
        if (
            node.name.endswith("'")
            and family(turned := Symbol(node.name[:-1], node.sub, node.sup)) in self.shapes
        ):
            return self._typed(call("transpose", turned))
        if letter_of(head.name) == "I" and "hat" not in head.name:
            size = self._written_size(node)
            return call("identity", size), (size, size)
        if head.name.startswith((r"\mathbf{0}", r"\mathbf{1}")):
            size = self._written_size(node)
            return (call("ones", size, ONE), (size, ONE)) if "1" in head.name[:10] else (ZERO, None)
        for name, shape in self.shapes.items():
            indices = [*node.sub, ONE][:2]
            if (
                node.sub
                and node.name in (without_bold(name), name[1:-1])
                and len(node.sub) == 1 + (self.size(shape[1]) != ONE)
            ):
                return self._entry(self._typed(Symbol(name)), indices), None
        return inner, None

    def _written_size(self, node: Symbol) -> Node:
        """The n of I_n. The θ of I_θ is no size."""
        size = self._fresh()
        sizes = {side for shape in self.shapes.values() for side in shape}
        for written in node.sub[:1] * (len(node.sub) == 1):
            if is_plain(written) and written not in sizes and written.name not in _SIZES:
                raise Undecidable(f"cannot tell whether the index of {plain(node)} is its size")
            if letter_of(node.name) != "0":
                self._unify(size, written)
        return self.size(size)

    def _entry(self, array: Typed, indices: Sequence[Node]) -> Node:
        value, shape = array
        if shape is None:
            raise Undecidable("a scalar has no entries")
        for index, size in zip(indices, shape, strict=True):
            if index in self._ranges and any(
                map(_is_unknown, (size, self.size(self._ranges[index])))
            ):
                self._unify(size, self._ranges[index])
            self.entries.append((index, size))
        return call("entry", value, *indices)

    def _alike(
        self, nodes: Sequence[Node], *, is_a_sum: bool = False
    ) -> tuple[tuple[Node, ...], Shape | None]:
        typed = [*map(self._typed, nodes)]
        shape = next((shape for _, shape in typed if shape), None)
        values = []
        for node, (value, own) in zip(nodes, typed, strict=True):
            if shape and not own:
                is_number = not free_names(value) and self.size(shape[1]) == ONE and is_a_sum
                if value != ZERO and not is_number:  # the 1 of 1 - v is a vector of ones
                    raise Mismatch(node, shape)
                value = call("scaled", value, call("ones", *shape))
            for a, b in zip(shape or (), own or (), strict=False):
                self._unify(a, b)
            values.append(value)
        return (*values,), shape and (self.size(shape[0]), self.size(shape[1]))

    def _product(self, factors: list[Typed]) -> Typed:
        """A stretch from a row to a column is a number, and numbers commute."""
        scalars = [value for value, shape in factors if not shape]
        chain: list[tuple[Node, Shape]] = []
        for value, shape in factors:
            if shape:
                chain.append((value, shape))
                rows = [i for i, (_, each) in enumerate(chain) if self.size(each[0]) == ONE]
                if rows and self.size(shape[1]) == ONE:
                    scalars.append(self._chained(chain[rows[-1] :])[0])
                    del chain[rows[-1] :]
        if not chain:
            return multiply(scalars), None
        value, shape = self._chained(chain)
        if shape is None:
            return multiply([*scalars, value]), None
        return call("scaled", multiply(scalars), value) if scalars else value, shape

    def _chained(self, chain: list[tuple[Node, Shape]]) -> Typed:
        for (_, before), (_, after) in pairwise(chain):
            self._unify(before[1], after[0])
        node = (
            chain[0][0] if len(chain) == 1 else Call("matmul", tuple(value for value, _ in chain))
        )
        return self._array(node, chain[0][1][0], chain[-1][1][1])

    def _square(self, typed: Typed) -> Node:
        value, shape = typed
        if shape:
            self._unify(*shape)
        return value

    def _power(self, node: Node, base: Typed, exponent: Node) -> Typed:
        if base[1] is None:
            return Pow(base[0], self._scalar(exponent)), None
        if exponent == _T:
            return _transposed(base)
        if exponent == Neg(_T):
            return _transposed(self._power(node, base, Neg(ONE)))
        value = (
            call("inverse", self._square(base)) if isinstance(exponent, Neg) else self._square(base)
        )
        times = exponent.operand if isinstance(exponent, Neg) else exponent
        if not isinstance(times, Number) or times.value not in range(1, MAX_POWER + 1):
            raise Undecidable(f"there is no rule for the matrix power {plain(node)}")
        return self._chained([(value, base[1])] * int(times.value))

    def _bound(self, node: Bind) -> Typed:
        if node.kind == "each":
            return self._entrywise(
                lambda t: substitute(node.body, {node.variable: t}), *node.domain
            )
        if node.kind == "sum" and node.domain[0] == ONE:
            self._ranges[node.variable] = node.domain[1]
        if node.kind in OPTIMA and len(node.domain) != 2:
            domain = tuple(self._typed(limit)[0] for limit in node.domain)
        elif node.kind == "at":
            if isinstance(node.variable, Symbol) and (shape := self._typed(node.domain[0])[1]):
                self.shapes.setdefault(family(node.variable), shape)
            domain = self._alike((node.variable, *node.domain))[0][1:]
        elif node.kind == "normal":
            domain = (*self._gaussian(node.variable, *node.domain)[1:],)
        elif node.kind == "int" and family(node.variable) in self.shapes:
            if node.domain not in (
                (),
                (Neg(INFINITY), INFINITY),
                *((Pow(Symbol(r"\mathbb{R}"), n),) for n in self.shapes[family(node.variable)]),
            ):
                raise Undecidable(f"{plain(node.variable)} can only be integrated over all vectors")
            domain = ()
        else:
            domain = tuple(self.size(self._scalar(end)) for end in node.domain)
        body, shape = self._typed(node.body)
        bound = Bind(node.kind, node.variable, domain, body)
        if not shape or node.kind == "at":
            return bound, shape
        if node.kind not in ("sum", "total", "normal", "int") or (
            node.kind == "sum" and INFINITY in domain
        ):
            raise Undecidable(f"there is no rule for a {node.kind} of vectors or matrices")
        return call("operator", bound, *shape), shape

    def _squared_norm(self, inner: Node, order: list[Node]) -> Node:
        value, shape = typed = self._typed(inner)
        if shape and ONE not in shape and order != [Symbol("F")]:
            raise Undecidable(
                "of the matrix norms only the Frobenius norm, written with F, is known"
            )
        return (
            call("trace", call("matmul", _transposed(typed)[0], value))
            if shape
            else Pow(value, TWO)
        )

    def _call(self, node: Call, name: str, args: tuple[Node, ...]) -> Typed:
        if name in ("transpose", "trace", "det", "norm"):
            names = [each for each in operands(args[0]) if isinstance(each, Symbol)]
            if not any(map(self._is_array, walk(args[0]))):
                self.as_numbers |= dict.fromkeys(names)
        match name, args:
            case (("transpose" | "prime"), (inner,)) if (typed := self._typed(inner))[
                1
            ] or name != "prime":
                return _transposed(typed)
            case "inverse", (inner,):
                return self._typed(Pow(inner, Neg(ONE)))
            case (("trace" | "det"), (inner,)):
                typed = self._typed(inner)
                return call(name, self._square(typed)) if typed[1] else typed[0], None
            case "abs", (inner,) if shape := self._typed(inner)[1]:
                return self._typed(call("norm" if ONE in shape else "det", inner))
            case "norm", (inner, *order) if order in _EUCLIDEAN:
                return call("sqrt", call("abs", self._squared_norm(inner, order))), None
            case "norm", (inner, metric) if self._typed(metric)[1]:
                return self._typed(call("sqrt", Mul((call("transpose", inner), metric, inner))))
            case "norm", (inner, order_of):
                return self._norm(inner, order_of), None
            case (("dot" | "inner"), _):
                factors = [*map(self._typed, args)]
                columns = [i for i, (_, shape) in enumerate(factors) if shape and shape[1] == ONE]
                arrays = [i for i, (_, shape) in enumerate(factors) if shape]
                if len(columns) == 2 and columns == arrays:
                    factors[columns[0]] = _transposed(factors[columns[0]])
                elif name == "inner" and arrays:
                    return self._typed(call("trace", Mul((call("transpose", args[0]), args[1]))))
                return self._product(factors)
            case "entry", (inner, *indices) if len(indices) <= 2:
                return self._entry(self._typed(inner), [*indices, ONE][:2]), None
            case "matrix", rows:
                return self._blocks([[*parts(row, "tuple")] for row in rows])
            case "gaussian", (x, mean, variance):
                return call(name, *self._gaussian(x, mean, variance)), None
            case "paired", (probe, inner) if shape := self._typed(inner)[1]:
                self.shapes.setdefault(family(probe), shape)
                return self._typed(call("inner", probe, inner))
            case "member", (whole, Symbol() as written):
                is_entry = self._typed(whole)[1]
                return self._typed(call("entry", whole, *written.sub) if is_entry else written)
            case "odot", _:
                return self._entrywise(lambda *cells: Mul(cells), *args)
            case "softmax", (inner,) if any(map(self._is_array, walk(inner))):
                scores = inner.terms if isinstance(inner, Add) else (inner,)
                shifted = (each if self._typed(each)[1] else Mul((each, _ONES)) for each in scores)
                weights = call("exp", add(shifted))
                return self._typed(Div(weights, Mul((call("transpose", _ONES), weights))))
            case "rows", (inner,):
                return (self._typed(inner)[1] or (ONE,))[0], None
            case "diag", (inner,):
                return self._diagonal(self._typed(inner))
            case "given", (inner, *known):
                value, shape = self._typed(inner)
                return call(name, value, *map(self._within, known)), shape
            case _, (inner,) if (
                name in FUNCTIONS and FUNCTIONS[name].arity == 1 and name != "indicator"
            ):
                shape = self._typed(inner)[1]
                if shape and shape[0] == shape[1] and name in _OF_NUMBERS_ONLY:
                    raise Undecidable(f"{plain(node)} may be a function of the whole matrix")
                return self._entrywise(lambda t: call(name, t), inner)
            case "E", (inner, *measure):
                value, shape = self._typed(inner)
                mean = call(name, value, *measure)
                return call("operator", mean, *shape) if shape else mean, shape
            case (("Var" | "Cov"), _) if any(self._typed(arg)[1] for arg in args):
                return self._typed(as_means(node, lambda other: call("transpose", other)))
            case "measure" | "family", _:
                return node, None
            case "Var" | "Cov", _:
                return self._typed(as_means(node))
        return rebuild(node, self._scalar), None

    def _within(self, node: Node) -> Node:
        """Of names that are only listed."""
        is_list = isinstance(node, Relation) or getattr(node, "name", "") in ("tuple", "given")
        if is_list or (isinstance(node, Apply) and law(node)):
            return rebuild(node, self._within)
        return self._typed(node)[0]

    def _gaussian(self, x: Node, mean: Node, variance: Node) -> list[Node]:
        """If one of the three is an array, so are the others."""
        shapes = [self._typed(each)[1] for each in (x, mean, variance)]
        if size := next((shape[0] for shape in shapes if shape), None):
            for name, width in ((x, ONE), (mean, ONE), (variance, size)):
                if (
                    isinstance(name, Symbol)
                    and not self._typed(name)[1]
                    and name.name != r"\mathbf{0}"
                ):
                    self.shapes[family(name)] = size, width
            (x, mean), shape = self._alike((x, mean))
            variance, square = self._typed(variance)
            if shape is None or square is None:
                raise Mismatch(variance, (size, size))
            for side, expected in zip((*square, shape[1]), (shape[0], shape[0], ONE), strict=True):
                self._unify(side, expected)
            return [x, mean, variance]
        return [*map(self._scalar, (x, mean, variance))]

    def _entrywise(self, function: Callable[..., Node], *args: Node) -> Typed:
        values, shape = self._alike(args)
        if shape is None:
            return function(*values), None
        taken = free_names(function(*values))
        indices = [ONE if n == ONE else fresh(k, taken) for k, n in zip("ab", shape, strict=True)]
        cell = function(*(call("entry", value, *indices) for value in values))
        return _filled(cell, indices, shape), shape

    def _diagonal(self, array: Typed) -> Typed:
        value, shape = array
        if shape is None:
            raise Undecidable("diag needs a vector or a matrix; declare its shape")
        k, size = fresh("a", free_names(value)), shape[0]
        if shape[1] == ONE:
            return _filled(call("entry", value, k, ONE), [k, k], (size, size)), (size, size)
        return _filled(call("entry", self._square(array), k, k), [k, ONE], (size, ONE)), (size, ONE)

    def _blocks(self, table: list[list[Node]]) -> Typed:
        """A 0 among blocks takes the size of its place."""
        typed = [[*map(self._typed, row)] for row in table]
        sized = [
            (i, j, shape or (ONE, ONE))
            for i, row in enumerate(typed)
            for j, (v, shape) in enumerate(row)
            if v != ZERO
        ]
        sizes: tuple[dict[int, Node], dict[int, Node]] = {}, {}
        for *place, shape in sized:
            for known, k, size in zip(sizes, place, shape, strict=True):
                self._unify(known.setdefault(k, size), size)
        heights, widths = (
            [self.size(known.get(k, ONE)) for k in range(count)]
            for known, count in zip(sizes, (len(table), len(table[0])), strict=True)
        )

        def cell(value: Node, *shape: Node) -> Node:
            is_a_block = value == ZERO and shape != (ONE, ONE)
            return call("scaled", ZERO, call("ones", *shape)) if is_a_block else value

        rows = (
            call("tuple", *(cell(value, m, n) for n, (value, _) in zip(widths, row, strict=True)))
            for m, row in zip(heights, typed, strict=True)
        )
        return self._array(call("matrix", *rows), _added(heights), _added(widths))

    def _derivative(self, body: Node, variable: Node) -> Typed:
        (value, shape), (x, own) = self._typed(body), self._typed(variable)
        if not own:
            return Derivative(value, x), shape
        if not shape:
            gradient = call("operator", Derivative(value, x), *own)
            if variable in self.otherwise and own[1] != ONE:
                return call(
                    "scaled", number(Fraction(1, 2)), Add((gradient, call("transpose", gradient)))
                ), own
            self.varied.setdefault(variable, "symmetric variable")
            return gradient, own
        if (shape[1], own[1]) != (ONE, ONE):
            raise Undecidable("a derivative with more than two indices has no fixed layout")
        if not isinstance(body, Derivative):
            self.varied[variable] = "in denominator layout"
        found = call("jacobian", value, x), (shape[0], own[0])
        return _transposed(found) if variable in self.otherwise else found

    def _is_array(self, node: Node) -> bool:
        return family(node) in self.shapes or letter_of(family(node)) in ("I", "1")

    def _norm(self, inner: Node, order: Node) -> Node:
        value, shape = typed = self._typed(inner)
        if not shape:
            return call("abs", value)
        if shape[1] != ONE or order == ZERO:
            raise Undecidable(f"there is no rule for this norm of {plain(inner)}")
        i = fresh("i", free_names(inner) | free_names(order))
        size = call("abs", call("entry", typed[0], i, ONE))
        if order == INFINITY:
            return Bind("max", i, (ONE, shape[0]), size)
        return Pow(Bind("sum", i, (ONE, shape[0]), Pow(size, order)), Div(ONE, order))


def as_means(moment: Call, turned: Callable[[Node], Node] = lambda node: node) -> Node:
    """A variance or covariance, as E[XY] - E[X] E[Y]."""
    count = len(moment.args) if moment.name == "Cov" else 1
    measure = moment.args[MOMENTS[moment.name] :] or tuple(filter(_is_measure, moment.args[:count]))
    *values, last = (arg for arg in moment.args if arg not in measure)
    second, *given = last.args if isinstance(last, Call) and last.name == "given" else (last,)
    first = (*values, second)[0]
    product, left, right = (
        call("E", call("given", each, *given) if given else each, *measure)
        for each in (Mul((first, turned(second))), first, second)
    )
    return subtract(product, Mul((left, turned(right))))


def _is_measure(node: Node) -> bool:
    return isinstance(node, Call) and node.name == "measure"


def _filled(cell: Node, indices: Sequence[Node], shape: Shape) -> Node:
    """The array with this entry at these indices, as a sum of unit vectors or of their products."""
    column, row = (call("unit", *pair) for pair in zip(indices, shape, strict=True))
    factors = [column] * (shape[0] != ONE) + [call("transpose", row)] * (shape[1] != ONE)
    body: Node = call("scaled", cell, call("matmul", *factors) if factors[1:] else factors[0])
    for index, size in dict(zip(indices, shape, strict=True)).items():
        if size != ONE:
            body = call("operator", Bind("sum", index, (ONE, size), body), *shape)
    return body


def _added(sizes: Sequence[Node]) -> Node:
    values = [size.value for size in sizes if isinstance(size, Number)]
    return number(sum(values)) if len(values) == len(sizes) else add(sizes)


def _transposed(typed: Typed) -> Typed:
    value, shape = typed
    return (call("transpose", value), (shape[1], shape[0])) if shape else typed


def _is_unknown(size: Node) -> bool:
    return isinstance(size, Symbol) and size.name.startswith(("#d", UNWRITTEN))

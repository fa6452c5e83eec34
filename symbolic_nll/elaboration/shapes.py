"""Which names are vectors and matrices, and their products made explicit, with sizes that fit."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import count

from symbolic_nll.elaboration.distributions import is_normal, law
from symbolic_nll.elaboration.randomness import as_means
from symbolic_nll.elaboration.sizes import Shape, Sizes, Typed, filled, transposed
from symbolic_nll.elaboration.spelling import family, operands
from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.names import letter_of, without_bold
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    INFINITY,
    MIRRORED,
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
    number,
    parts,
    rebuild,
    substitute,
    walk,
)
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES
from symbolic_nll.terms.work import Undecidable, spend

MAX_POWER = 16
_T, _ONES = Symbol("T"), Symbol(r"\mathbf{1}")
_OF_SQUARES = {*MATRIX_PROPERTIES, "variance"} - {"orthogonal", "full column rank"}
_OF_NUMBERS_ONLY = ("exp", "log", "sqrt")  # of a square matrix, these have another meaning
_EUCLIDEAN: tuple[list[Node], ...] = [], [TWO], [Symbol("F")]


class Mismatch(Undecidable):
    """A scalar stands beside an array. `scalar` is the term, which may hold an undeclared array."""

    def __init__(self, scalar: Node, shape: Shape) -> None:
        super().__init__(
            f"{plain(scalar)} is a scalar where a vector or matrix is needed; declare its shape"
        )
        self.scalar, self.vector = scalar, shape[1] == ONE


class Shapes(Sizes):
    def __init__(self, shapes: dict[str, Shape], layouts: Mapping[Node, str]) -> None:
        super().__init__(shapes)
        self.as_numbers: dict[Symbol, None] = {}  # taken for numbers, under det or a transpose
        self.layouts = layouts  # the custom that is stated for derivatives by a variable
        self.varied: dict[Node, str] = {}  # the variables of derivatives, and their other custom

    def convert(self, nodes: Sequence[Node]) -> list[Node]:
        """The first pass finds the sizes, and the second writes them in."""
        for _ in range(2):
            self._unknown, self.entries = count(), []
            converted = [self._typed(node)[0] for node in nodes]
        return converted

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

    def _power(self, node: Node, base: Typed, exponent: Node) -> Typed:
        if base[1] is None:
            return Pow(base[0], self._scalar(exponent)), None
        if exponent == _T:
            return transposed(base)
        if exponent == Neg(_T):
            return transposed(self._power(node, base, Neg(ONE)))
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
            call("trace", call("matmul", transposed(typed)[0], value)) if shape else Pow(value, TWO)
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
                return transposed(typed)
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
                    factors[columns[0]] = transposed(factors[columns[0]])
                elif name == "inner" and arrays:
                    return self._typed(call("trace", Mul((call("transpose", args[0]), args[1]))))
                return self._product(factors)
            case "entry", (inner, *indices) if len(indices) <= 2:
                return self._entry(self._typed(inner), [*indices, ONE][:2]), None
            case "matrix", rows:
                return self._blocks([[*map(self._typed, parts(row, "tuple"))] for row in rows])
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
        return filled(cell, indices, shape), shape

    def _derivative(self, body: Node, variable: Node) -> Typed:
        (value, shape), (x, own) = self._typed(body), self._typed(variable)
        if not own:
            return Derivative(value, x), shape
        if not shape:
            gradient = call("operator", Derivative(value, x), *own)
            if self.layouts.get(variable) == "in numerator layout":
                return transposed((gradient, own))
            if self.layouts.get(variable) == "symmetric variable" and own[1] != ONE:
                return call(
                    "scaled", number(Fraction(1, 2)), Add((gradient, call("transpose", gradient)))
                ), own
            self.varied.setdefault(variable, "symmetric variable")
            return gradient, own
        if (shape[1], own[1]) != (ONE, ONE):
            raise Undecidable("a derivative with more than two indices has no fixed layout")
        if not isinstance(body, Derivative) and variable not in self.layouts:
            self.varied[variable] = "in denominator layout"
        found = call("jacobian", value, x), (shape[0], own[0])
        return transposed(found) if self.layouts.get(variable) == "in denominator layout" else found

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

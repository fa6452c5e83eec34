"""Operations on vectors and matrices whose shapes are known, and the sizes that they force."""

from collections.abc import Sequence
from itertools import count, pairwise

from symbolic_nll.elaboration.ranges import UNWRITTEN
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Add,
    Bind,
    Call,
    Node,
    Number,
    Relation,
    Symbol,
    add,
    call,
    free_names,
    fresh,
    is_plain,
    multiply,
    number,
    rebuild,
)
from symbolic_nll.terms.work import Undecidable

Shape = tuple[Node, Node]

Typed = tuple[Node, Shape | None]  # no shape for a scalar

_SIZES = {*"dkmnpqrDKMNPT"}


def unknown_shape(name: str, kind: str) -> Shape:
    rows = Symbol(f"#d{name}")
    return rows, ONE if kind == "vector" else rows if kind == "square" else Symbol(f"#d{name}.")


class Sizes:
    def __init__(self, shapes: dict[str, Shape]) -> None:
        self.shapes = shapes  # by family; a size named #d... is yet to be found
        self.forced: dict[Node, None] = {}  # declared sizes that must be equal
        self.entries: list[tuple[Node, Node]] = []  # an index, and the size that it runs over
        self._equal: dict[Node, Node] = {}
        self._unknown = count()
        self._ranges: dict[Node, Node] = {}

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

    def _diagonal(self, array: Typed) -> Typed:
        value, shape = array
        if shape is None:
            raise Undecidable("diag needs a vector or a matrix; declare its shape")
        k, size = fresh("a", free_names(value)), shape[0]
        if shape[1] == ONE:
            return filled(call("entry", value, k, ONE), [k, k], (size, size)), (size, size)
        return filled(call("entry", self._square(array), k, k), [k, ONE], (size, ONE)), (size, ONE)

    def _blocks(self, typed: list[list[Typed]]) -> Typed:
        """A 0 among blocks takes the size of its place."""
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
            for known, count in zip(sizes, (len(typed), len(typed[0])), strict=True)
        )

        def cell(value: Node, *shape: Node) -> Node:
            is_a_block = value == ZERO and shape != (ONE, ONE)
            return call("scaled", ZERO, call("ones", *shape)) if is_a_block else value

        rows = (
            call("tuple", *(cell(value, m, n) for n, (value, _) in zip(widths, row, strict=True)))
            for m, row in zip(heights, typed, strict=True)
        )
        return self._array(call("matrix", *rows), _added(heights), _added(widths))


def filled(cell: Node, indices: Sequence[Node], shape: Shape) -> Node:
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


def transposed(typed: Typed) -> Typed:
    value, shape = typed
    return (call("transpose", value), (shape[1], shape[0])) if shape else typed


def _is_unknown(size: Node) -> bool:
    return isinstance(size, Symbol) and size.name.startswith(("#d", UNWRITTEN))

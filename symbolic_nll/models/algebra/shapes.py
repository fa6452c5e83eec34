"""Which symbols of a density are vectors and matrices."""

from collections.abc import Iterator, Sequence

from symbolic_nll.models.algebra.symbols import free_symbols
from symbolic_nll.syntax.names import is_bold, letter_of
from symbolic_nll.syntax.tree import Add, Call, Div, Mul, Neg, Node, Pow, Relation, Symbol, walk

Shapes = dict[Symbol, tuple[Node, ...]]
UNSTATED = Symbol(" size")  # no typed name can begin with a space
_OF_ARRAYS = ("transpose", "det", "trace", "inverse")


def shapes_of(formula: Node, conditions: Sequence[Node]) -> Shapes:
    """As declared. Else what is bold or transposed is a vector, or a matrix if it is a capital."""
    shapes = dict(_declared(conditions))
    operands = [n.args[0] for n in walk(formula) if isinstance(n, Call) and n.name in _OF_ARRAYS]
    for symbol in free_symbols(formula):
        is_array = is_bold(symbol.name) or symbol in operands or (shapes and is_identity(symbol))
        if is_array and symbol not in shapes:
            shapes[symbol] = (UNSTATED,) * (1 + letter_of(symbol.name)[0].isupper())
    return shapes


def _declared(conditions: Sequence[Node]) -> Iterator[tuple[Symbol, tuple[Node, ...]]]:
    """The last that is said of a symbol holds, so sizes come after properties."""
    for condition in conditions:
        match condition:
            case Relation("is", Symbol() as name, Symbol("positive definite" | "symmetric")):
                yield name, (UNSTATED, UNSTATED)
    for condition in conditions:
        match condition:
            case Relation("in", Symbol() as name, Call("reals", (_, *_) as sizes)):
                yield name, sizes


def is_identity(symbol: Node) -> bool:
    return isinstance(symbol, Symbol) and symbol.name in ("I", r"\mathbf{I}")


def rank(node: Node, shapes: Shapes) -> int:
    """0 for a number, 1 for a vector and 2 for a matrix."""
    match node:
        case Symbol():
            return len(shapes.get(node, ()))
        case Add((inner, *_)) | Neg(inner) | Div(inner, _) | Pow(inner, _):
            return rank(inner, shapes)
        case Call("transpose" | "inverse", (inner,)):
            return rank(inner, shapes)
        case Mul(factors):
            ranks = [rank(factor, shapes) for factor in factors]
            if ranks.count(1) % 2 or 1 not in ranks:
                return 1 if 1 in ranks else max(ranks)
            first = factors[ranks.index(1)]
            return 0 if isinstance(first, Call) and first.name == "transpose" else 2
    return 0


def sizes_in(shapes: Shapes) -> tuple[Symbol, ...]:
    symbols = free_symbols(*(size for sizes in shapes.values() for size in sizes))
    return tuple(symbol for symbol in symbols if symbol != UNSTATED)

"""A density over vectors of any length, for vectors of length one."""

from dataclasses import replace

from symbolic_nll.models.algebra.shapes import is_identity
from symbolic_nll.models.algebra.symbols import free_symbols, unused
from symbolic_nll.models.family import Family, assembled
from symbolic_nll.syntax.names import is_bold, without_bold
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Bind,
    Call,
    Mul,
    Node,
    Relation,
    Symbol,
    rebuild,
    substitute,
    walk,
)


def in_one_dimension(family: Family) -> Family | None:
    """None unless the conditions allow every size to be 1."""
    values: dict[Node, Node] = {}
    conditions: list[Node] = []
    for condition in family.known:
        match condition:
            case Relation("in", _, Call("reals", sizes)):
                values |= dict.fromkeys(sizes, ONE)
            case Relation("is", matrix, Symbol("positive definite")):
                conditions.append(Relation(">", matrix, ZERO))
            case Relation("is", matrix, Symbol("invertible")):
                conditions.append(Relation("!=", matrix, ZERO))
            case _:
                conditions.append(condition)
    stated = set(free_symbols(*(c for c in conditions if c in family.known)))
    sizes_are_free = all(isinstance(size, Symbol) and size not in stated for size in values)
    arrays = [s for s in free_symbols(family.formula) if is_bold(s.name) and not is_identity(s)]
    if not values or not sizes_are_free or any(s.sub or s in stated for s in arrays):
        return None
    binders = _over_entries(family.formula, *conditions)
    if any(binder.domain not in [(ONE, size) for size in values] for binder in binders):
        return None
    indices: set[Node] = {binder.variable for binder in binders}
    values |= dict.fromkeys(filter(is_identity, family.shapes), ONE)
    taken = family.names
    for array in arrays:
        values[array] = number = unused(taken, without_bold(array.name))
        taken.add(number.name)
    density, label, prediction, *conditions = (
        substitute(_of_numbers(_without_indices(node, indices)), values)
        for node in (family.formula, family.label, family.prediction, *conditions)
    )
    assert isinstance(label, Symbol)
    assert isinstance(prediction, Symbol)
    return assembled(density, conditions, "real", label, prediction)


def _over_entries(*nodes: Node) -> list[Bind]:
    """The sums and products whose index picks entries."""
    indices = {index for part in walk(*nodes) if isinstance(part, Symbol) for index in part.sub}
    return [part for part in walk(*nodes) if isinstance(part, Bind) and part.variable in indices]


def _without_indices(node: Node, indices: set[Node]) -> Node:
    """A vector of length one is its entry, and a sum or a product over it is its one term."""
    match node:
        case Bind(_, index, _, body) if index in indices:
            return _without_indices(body, indices)
        case Symbol(_, sub) if sub and indices.issuperset(sub):
            return replace(node, sub=())
    return rebuild(node, lambda child: _without_indices(child, indices))


def _of_numbers(node: Node) -> Node:
    match node := rebuild(node, _of_numbers):
        case Call("transpose" | "det" | "trace", (inner,)):
            return inner
        case Call("inner" | "dot", factors):
            return Mul(factors)
        case Call("norm", (inner, *_)):
            return Call("abs", (inner,))
    return node

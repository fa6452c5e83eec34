"""Vectors and matrices in a problem: their shapes, their sizes as counts, and their properties."""

from collections.abc import Sequence

from symbolic_nll.kernel.problem import quantifiers
from symbolic_nll.kernel.problem.census import ON_ARRAYS
from symbolic_nll.kernel.problem.declarations import declare_counts
from symbolic_nll.kernel.problem.guessing import Guesser
from symbolic_nll.kernel.problem.primitives import family
from symbolic_nll.kernel.problem.shapes import Shape
from symbolic_nll.kernel.problem.statement import Problem
from symbolic_nll.syntax.names import is_bold, letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Apply,
    Call,
    Node,
    Relation,
    Symbol,
    call,
    children,
    free_names,
    is_plain,
    walk,
)

_SIZES = {"array": slice(1, None), "identity": slice(None), "ones": slice(None)}


def are_used(nodes: Sequence[Node], everything: list[Node]) -> bool:
    """A bold name that is only ever an argument, as in f(x), needs no shape."""
    names = {node.name for node in everything if isinstance(node, Call | Symbol)}
    if names & {*ON_ARRAYS, "T"}:
        return True
    return any(map(is_bold, names)) and any(map(_has_bold_operand, nodes))


def _has_bold_operand(node: Node) -> bool:
    if isinstance(node, Apply):
        inner = (arg for arg in node.args if not isinstance(arg, Symbol))
        return is_bold(node.function.name) or any(map(_has_bold_operand, inner))
    if isinstance(node, Symbol):
        return is_bold(node.name)
    return any(map(_has_bold_operand, children(node)))


def made_explicit(
    problem: Problem, nodes: list[Node], declared: dict[str, Shape], scalars: set[str]
) -> list[Node]:
    """The claim and the facts with their matrix operations spelled out."""
    guesser = Guesser(declared, scalars)
    shapes, nodes = guesser.convert(nodes, problem.originals)
    if shapes is None:
        return nodes
    problem.shapes = {k: (shapes.size(r), shapes.size(c)) for k, (r, c) in shapes.shapes.items()}
    problem.by_entries, problem.conditions = shapes.by_entries, [*shapes.forced]
    problem.facts += shapes.forced
    problem.remarks += filter(None, [guesser.remark()])
    sized = (node for node in walk(*nodes) if isinstance(node, Call) and node.name in _SIZES)
    sizes = walk(*(size for node in sized for size in node.args[_SIZES[node.name]]), *shapes.forced)
    declare_counts(problem, (node for node in sizes if isinstance(node, Symbol)))
    for index, size in dict.fromkeys(shapes.entries):
        if is_plain(index) and index.name in free_names(nodes[0]):
            quantifiers.place(problem, index, ONE, shapes.size(size))
    whole = {letter_of(name).lower() for name in problem.shapes if name[-1] not in "_^"}
    zeroth = (symbol for symbol in problem.originals.values() if children(symbol) == (ZERO,))
    for node in (*walk(*nodes), *(() if problem.lenient else zeroth)):
        if (
            isinstance(node, Symbol)
            and not is_plain(node)
            and letter_of(node.name).lower() in whole
        ):
            problem.doubts.append(f"{plain(node)} may be a part of an array with the same letter")
    return [nodes[0], *(fact for fact in nodes[1:] if not _is_property(problem, fact))]


def _is_property(problem: Problem, fact: Node) -> bool:
    """Q'Q = I and P P = P are kept as words, so that samples can be drawn to meet them."""
    match fact:
        case Relation("=", Call("matmul", (first, Call("array", (name, *_)) as a)), value):
            if (
                first == call("transpose", a)
                and isinstance(value, Call)
                and value.name == "identity"
            ):
                problem.properties.setdefault(family(name), set()).add("orthogonal")
                return True
            if first == a == value:
                problem.properties.setdefault(family(name), set()).add("idempotent")
                return True
    return False

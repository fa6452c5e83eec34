"""Vectors and matrices in a claim and its hypotheses: what is declared, and what is guessed."""

from collections.abc import Sequence

from symbolic_nll.elaboration.census import ARRAY_WORDS, Census
from symbolic_nll.elaboration.randomness import is_general
from symbolic_nll.elaboration.shape_guessing import Guesser, needs_arrays
from symbolic_nll.elaboration.shapes import Shapes
from symbolic_nll.elaboration.sizes import SIZES, Shape, is_unknown, unknown_shape
from symbolic_nll.elaboration.spelling import family, is_capital, operands, stem
from symbolic_nll.elaboration.statements import Statement, declared, equations_in
from symbolic_nll.elaboration.suppositions import LAYOUTS, Margin, saying
from symbolic_nll.syntax.names import is_bold, letter_of
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    MIRRORED,
    ONE,
    Apply,
    Bind,
    Call,
    Derivative,
    Node,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    is_plain,
    walk,
)
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES

_OF_ANY_SHAPE = {*map(Symbol, ("random", "discrete", "variable", "regular parameter"))}


def are_used(census: Census, roots: Sequence[Node]) -> bool:
    """A bold name that is only ever an argument, as in f(x), needs no shape."""
    is_bold_operand = any(map(is_bold, census.values)) and any(map(_has_bold_operand, roots))
    is_normal = census.applied or "gaussian" in census.calls or census.moved
    return (
        census.has_arrays
        or is_bold_operand
        or bool(is_normal and any(map(needs_arrays, walk(*roots))))
    )


def _has_bold_operand(node: Node) -> bool:
    if isinstance(node, Apply):
        inner = (arg for arg in node.args if not isinstance(arg, Symbol))
        return is_bold(node.function.name) or any(map(_has_bold_operand, inner))
    if isinstance(node, Symbol):
        return is_bold(node.name)
    if isinstance(node, Relation) and node.right in _OF_ANY_SHAPE:
        return False
    if isinstance(node, Bind) and node.kind == "total":
        return _has_bold_operand(node.body)
    if isinstance(node, Derivative) and any(
        isinstance(n, Apply) and node.variable in n.args for n in walk(node.body)
    ):
        return _has_bold_operand(node.body)  # it is taken along any one direction
    return any(map(_has_bold_operand, children(node)))


def made_explicit(
    goal: Node, facts: Sequence[Statement], census: Census, margin: Margin
) -> tuple[Node, list[Statement], Shapes | None]:
    """The goal and the facts with their matrix operations spelled out."""
    shapes, scalars = _declared(facts, census, margin)
    turned = {name: word for word in LAYOUTS for name in declared(facts, word)}
    guesser = Guesser(shapes, scalars | census.counts | census.bound, turned)
    written, given = goal, [fact.body for fact in facts]
    found, (goal, *bodies) = guesser.convert([goal, *given])
    if found is None:
        return goal, [*facts], None
    reals = (b.left for b in given if isinstance(b, Relation) and b.right == call("reals"))
    told = {*map(family, reals), *census.counts, *census.bound}
    for name in (*found.as_numbers, *(n for n in operands(written) if _is_compared(n, scalars))):
        if family(name) not in told:
            margin.guess(saying(name, "scalar"))
    for matrix in _squared_by_the_right(written, given, guesser, found):
        margin.guess(saying(matrix, "square"))
    symmetric = declared(facts, "symmetric", "positive definite", "positive semidefinite")
    for variable, word in found.varied.items():
        if word == LAYOUTS[0] or variable in symmetric:
            margin.custom(
                saying(variable, "matrix" if variable in symmetric else "vector"),
                saying(variable, word),
            )
    _note_customs(written, facts, census, found, margin)
    if "matrix" not in census.calls and all(letter_of(name) == "1" for name in found.shapes):
        margin.unknown("the size of I or of 1 may be meant by one of the names")
    for vector in guesser.vectors:
        margin.guess(saying(vector, "vector"))
    for equation in found.forced:
        margin.guess(equation)
    used = {
        *map(family, walk(goal, *(b for b in bodies if getattr(b, "op", "") not in ("is", "in"))))
    }
    whole = {letter_of(n).lower() for n in found.shapes if not {*"_^"} & {*n} and n in used}
    for node in walk(goal, *bodies):
        if isinstance(node, Symbol) and "_" in family(node) + "_" * len(node.sup):
            is_its_own = is_plain(node) and (family(node) in found.shapes or "*" in node.name)
            if letter_of(node.name).lower() in whole and not ("#" in node.name or is_its_own):
                margin.unknown(f"{plain(node)} may be a part of an array with the same letter")
            elif node.name.startswith((r"\mathbf{e}", r"\boldsymbol{e}")):
                margin.unknown(f"{plain(node)} may be a vector of the standard basis")
    typed = [
        fact._replace(body=_as_property(body)) for fact, body in zip(facts, bodies, strict=True)
    ]
    return goal, [*typed, *map(Statement, found.forced)], found


def _note_customs(
    goal: Node, facts: Sequence[Statement], census: Census, found: Shapes, margin: Margin
) -> None:
    """Σ is a covariance, and a stray d is the size of what has none declared."""
    names = [name for name in dict.fromkeys(operands(goal)) if isinstance(name, Symbol)]
    told = {*declared(facts, *MATRIX_PROPERTIES, "variance")}
    told.update(each.left for each in equations_in(facts))
    unsized: dict[Node, tuple[Symbol, Shape]] = {}
    for name in (*names, *(each for each in census.nodes if is_plain(each))):
        if shape := found.shapes.get(family(name)):
            rows, columns = map(found.size, shape)
            if letter_of(name.name) == "Sigma" and rows == columns and name not in told:
                margin.custom(saying(name, "positive definite"))
            if is_unknown(rows) and columns in (ONE, rows):
                unsized.setdefault(rows, (name, (rows, columns)))
    for size in (n for n in names if is_plain(n) and n.name in SIZES - found.shapes.keys()):
        options = [
            Relation("in", name, call("reals", *(size for side in shape if side != ONE)))
            for name, shape in unsized.values()
        ]
        if options and size.name not in census.moved | census.counts:
            margin.custom(*options)
    for name in names:  # W_1 beside a matrix W may be a row of it, or another matrix
        is_a_matrix = found.size(found.shapes.get(stem(name.name), (ONE, ONE))[1]) != ONE
        if is_a_matrix and len(name.sub) == 1 and family(name) not in found.shapes:
            margin.guess(saying(name, "scalar"))
    for name in (n for n in census.scripted if Symbol(n.name) in names):
        if name.name not in found.shapes and name.name in census.indexed:
            margin.unknown(f"{plain(name)} may be a part of an array with the same letter")


def _is_compared(name: Symbol | Apply, scalars: set[str]) -> bool:
    """A > 0 may say that A is positive definite."""
    return isinstance(name, Symbol) and is_capital(name.name) and family(name) in scalars


def _squared_by_the_right(
    goal: Node, given: Sequence[Node], guesser: Guesser, found: Shapes
) -> list[Symbol | Apply]:
    """The matrices that only the right side needs to be square, as in det(X'X) = det(X)²."""

    def is_square(name: Node, shapes: Shapes) -> bool:
        rows, columns = map(shapes.size, shapes.shapes[family(name)])
        return rows == columns

    lefts = [link.left for link in children(goal) if isinstance(link, Relation)]
    names = dict.fromkeys(name for left in lefts for name in operands(left))
    squares = [name for name in names if family(name) in found.shapes and is_square(name, found)]
    if not squares:
        return []
    alone = Shapes({**found.shapes}, found.layouts)
    alone.convert(guesser.survey([*lefts, *given]))
    return [name for name in squares if not is_square(name, alone)]


def _declared(
    facts: Sequence[Statement], census: Census, margin: Margin
) -> tuple[dict[str, Shape], set[str]]:
    shapes: dict[str, Shape] = {}
    scalars = set()
    for fact in facts:
        match fact.body:
            case Relation("in", subject, Call("reals", (rows, *columns))) if name := family(
                subject
            ):
                shape = rows, (*columns, ONE)[0]
                others = any(family(s) == name and s != subject for s in census.scripted)
                if (others and not is_general(subject, fact)) or (
                    name in shapes and not _is_open(shapes[name]) and shapes[name] != shape
                ):
                    margin.unknown(f"the members of {plain(subject)}'s family may differ in shape")
                shapes[name] = shape
            case Relation("is", subject, Symbol(word)) if word in ARRAY_WORDS:
                is_oblong = word in ("matrix", "full column rank", "full row rank")
                kind = "vector" if word.endswith("vector") else "matrix" if is_oblong else "square"
                for name in filter(None, [family(subject)]):
                    if name not in shapes or (kind == "square" and _is_open(shapes[name])):
                        shapes[name] = unknown_shape(name, kind)
            case Relation("=", a, b) if _is_transpose(a, b) or _is_transpose(b, a):
                name = family(a) or family(b)
                shapes.setdefault(name, unknown_shape(name, "square"))
            case Relation("in", subject, Call()) | Relation(
                "is", subject, Symbol("scalar" | "real" | "positive")
            ):
                scalars.add(family(subject))
            case Relation(op, left, right) if op in MIRRORED:
                plain_sides = (side for side in (left, right) if not is_bold(family(side)))
                scalars.update(map(family, plain_sides))
    return shapes, scalars


def _is_open(shape: Shape) -> bool:
    return isinstance(shape[0], Symbol) and shape[0].name.startswith("#")


def _is_transpose(node: Node, of: Node) -> bool:
    return isinstance(of, Symbol) and node in (call("transpose", of), Pow(of, Symbol("T")))


def _as_property(fact: Node) -> Node:
    """A' = A, Q'Q = I and P P = P are kept as words, so that points can be drawn to meet them."""
    match fact:
        case Relation("is", a, Symbol("full row rank")):
            return Relation("is", call("transpose", a), Symbol("full column rank"))
        case Relation("=", Call("transpose", (a,)), b) | Relation(
            "=", b, Call("transpose", (a,))
        ) if a == b:
            return Relation("is", a, Symbol("symmetric"))
        case Relation("=", Call("matmul", (first, Call("array") as a)), value):
            if (
                first == call("transpose", a)
                and isinstance(value, Call)
                and value.name == "identity"
            ):
                return Relation("is", a, Symbol("orthogonal"))
            if first == a == value:
                return Relation("is", a, Symbol("idempotent"))
        case Relation("=", Call("matmul", (Call("array", (_, m, n)) as a, last)), Call("identity")):
            if last == call("transpose", a) and m == n:
                return Relation("is", a, Symbol("orthogonal"))
    return fact

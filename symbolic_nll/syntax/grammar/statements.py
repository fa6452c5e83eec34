"""Relations, sets, conditions, and the environments that hold rows."""

from symbolic_nll.syntax.grammar import arithmetic, symbols
from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    INFINITY,
    ONE,
    ZERO,
    Call,
    Mul,
    Neg,
    Node,
    Relation,
    Symbol,
    call,
    parts,
)

RELATIONS = (*COMPARISONS, "in", "notin", "sim", "approx", "propto", "perp", "succ", "succeq")
OTHERWISE = Symbol(r"\mathrm{otherwise}")
_DEFINITE = {"succ": "positive definite", "succeq": "positive semidefinite"}
_NUMBER_SETS = {
    r"\mathbb{R}": "R",
    r"\mathbb{N}": "N",
    r"\mathbb{Z}": "Z",
    "R": "R",
    "N": "N",
    "Z": "Z",
}


def statement(c: Cursor) -> Node:
    """A whole formula: an expression, or relations parted by commas."""
    while c.accept("for"):  # for all i: ...
        if c.kind(1) in (":", ","):
            c.position += 2
    members = [_clause(c)]
    while c.kind() in (",", ";", "for") and not _only_punctuation(c):
        while c.accept(",", ";", "for"):
            pass
        members.append(_clause(c))
    if not _only_punctuation(c):
        c.unexpected()
    return _shared(members)


def _only_punctuation(c: Cursor) -> bool:
    ahead = 0
    while c.kind(ahead) in (",", ";", ".", "row"):
        ahead += 1
    return c.kind(ahead) == "eof"


def _clause(c: Cursor) -> Node:
    node = condition(c)
    if isinstance(node, Symbol) and c.accept("|", "mid"):  # y | x ~ ... is kept as a law of y
        while not c.accept("sim"):
            c.advance()
        return Relation("sim", node, arithmetic.expression(c))
    listing = c.kind() == "," and "dots" in (c.kind(1), c.kind(3), c.kind(5))
    if listing and isinstance(node, Relation) and node.op == "=":
        return Relation("in", node.left, _listed_set(c, node.right))
    return node


def _shared(members: list[Node]) -> Node:
    """`a, b > 0` says it of both. A bare name at the end, as in `for i`, says nothing."""
    stated: list[Node] = []
    waiting: list[Node] = []
    for member in members:
        if isinstance(member, Relation):
            stated += [Relation(member.op, each, member.right) for each in (*waiting, member.left)]
            waiting = []
        elif isinstance(member, Symbol):
            waiting.append(member)
        else:
            stated += [*waiting, member]
            waiting = []
    stated = stated or waiting
    return stated[0] if len(stated) == 1 else Call("and", tuple(stated))


def condition(c: Cursor) -> Node:
    """Relations joined by `and` and `or`; a lone expression passes through."""
    if c.accept("otherwise"):
        return OTHERWISE
    options = []
    while True:
        needs = list(parts(_chain(c), "and"))
        while c.accept("and") or (c.code and c.accept("&")):
            needs += parts(_chain(c), "and")
        options.append(needs[0] if len(needs) == 1 else Call("and", tuple(needs)))
        if not c.accept("or"):
            return options[0] if len(options) == 1 else Call("or", tuple(options))


def _chain(c: Cursor) -> Node:
    left, links = arithmetic.expression(c), []
    while op := _relation(c):
        right = _set(c) if op in ("in", "notin") else None
        if op == "=" and c.kind() == "pm":
            op, right = "in", Call("set", _signed(c))
        if op == "propto" and c.accept("_"):
            variable = symbols.subscript(c)
            right = call("given", arithmetic.expression(c), *variable)
        right = right or arithmetic.expression(c)
        if op in _DEFINITE:
            links.append(Relation("is", left, Symbol(_DEFINITE[op])))
        else:
            links.append(Relation(op, left, right))
        left = right
    return left if not links else links[0] if len(links) == 1 else Call("and", tuple(links))


def _relation(c: Cursor) -> str:
    r"""The next relation sign, with any remark over it or braces around it."""
    if c.accept("overset"):
        arithmetic.skip_argument(c)
    if c.kind() == "{" and c.kind(1) in RELATIONS and c.kind(2) == "}":
        c.position += 3
        return c.kind(-2)
    op = c.advance().kind if c.kind() in RELATIONS else ""
    while op == "perp" and c.accept("perp"):
        pass
    return op


def _set(c: Cursor) -> Node:
    if c.accept("\\{", "{"):
        with c.within("\\}", "}"):
            members = (
                Call("set", _signed(c))
                if c.kind() == "pm"
                else _listed_set(c, arithmetic.expression(c))
            )
        c.expect("\\}", "}")
        return members
    if c.kind() in ("(", "[", "]"):
        opener = "[" if c.advance().kind == "[" else "("
        with c.within(")", "]", "["):
            low = arithmetic.expression(c)
            if opener == "[" and c.accept("]"):
                return call("integers", ONE, low)
            c.expect(",", ";")
            high = arithmetic.expression(c)
        return call(opener + ("]" if c.expect(")", "]", "[").kind == "]" else ")"), low, high)
    start = c.position
    if c.kind() in ("name", "style") and (field := _NUMBER_SETS.get(symbols.bare(c).name)):
        return _number_set(c, field)
    c.position = start
    return arithmetic.expression(c)


def _signed(c: Cursor) -> tuple[Node, Node]:
    c.expect("pm")
    size = arithmetic.product(c)
    return Neg(size), size


def _listed_set(c: Cursor, first: Node) -> Node:
    members = [first]
    while c.accept(","):
        if c.accept("dots"):
            c.accept(",")
            endless = c.kind() in ("\\}", "}", "eof")
            return call("integers", first, INFINITY if endless else arithmetic.expression(c))
        members.append(arithmetic.expression(c))
    return Call("set", tuple(members))


def _number_set(c: Cursor, field: str) -> Node:
    r"""`\mathbb R^{n \times d}`, `\mathbb R_{>0}`, `\mathbb N_0` and the like."""
    marks: list[str] = []
    dimensions: tuple[Node, ...] = ()
    while c.kind() in ("_", "^"):
        start, raised = c.position + 1, c.advance().kind == "^"
        if raised and c.kind(c.kind() == "{") not in ("+", "*"):
            dimensions = _dimensions(c)
        else:
            arithmetic.skip_argument(c)
            marks += [
                token.text for token in c.tokens[start : c.position] if token.text not in "{}"
            ]
    mark = "".join(sorted(marks))
    if mark not in ("", "0", "+", "++", "*", "+0", "0>", "0>=", "1>=") or (
        dimensions and (mark or field != "R")
    ):
        c.fail("cannot read this set", c.tokens[c.position - 1])
    positive = mark in ("+", "++", "*", "0>", "1>=")
    if field == "R":
        return (
            call("()" if positive else "[)", ZERO, INFINITY) if mark else Call("reals", dimensions)
        )
    lowest = ONE if positive else ZERO if mark or field == "N" else Neg(INFINITY)
    return call("integers", lowest, INFINITY)


def _dimensions(c: Cursor) -> tuple[Node, ...]:
    size = arithmetic.exponent(c)
    crossed = any(token.kind in ("times", "*") for token in c.tokens[: c.position][-12:])
    if isinstance(size, Mul) and len(size.factors) == 2 and crossed:
        return size.factors
    return (size,)


def environment(c: Cursor, *, as_cases: bool = False) -> Node:
    """`cases`, an `array` after a brace, or a matrix."""
    opener = c.advance()
    as_cases = as_cases or opener.text.endswith("cases")
    if not (as_cases or opener.text in ("matrix", "pmatrix", "bmatrix", "array")):
        c.fail(f"cannot read the environment {opener.text}", opener)
    rows: list[list[Node]] = []
    with c.within("end"):
        while not c.accept("end"):
            if rows and as_cases and len(rows[-1]) == 1:
                c.fail("a case follows `otherwise`", c.token)
            rows.append(_case(c) if as_cases else _row(c))
            if c.kind() != "end":
                c.close(opener, "row")
            if c.kind() == "[" and c.kind(1) == "number" and c.kind(4) == "]":
                c.position += 5  # the spacing in \\[2pt]
    if not rows or (not as_cases and len({len(row) for row in rows}) > 1):
        c.fail("the rows are empty or differ in length", opener)
    if as_cases:
        return Call("cases", tuple(member for row in rows for member in row))
    return Call("matrix", tuple(Call("tuple", tuple(row)) for row in rows))


def _row(c: Cursor) -> list[Node]:
    row = [arithmetic.expression(c)]
    while c.accept("&"):
        row.append(arithmetic.expression(c))
    return row


def _case(c: Cursor) -> list[Node]:
    value = arithmetic.expression(c)
    while c.accept(",", ";", ":", "&", "if", "for"):
        pass
    where = condition(c)
    while c.accept(",", ";", "."):
        pass
    return [value] if where == OTHERWISE else [value, where]

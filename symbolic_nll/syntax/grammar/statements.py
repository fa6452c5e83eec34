"""Relations, sets, conditions, and the environments that hold rows."""

from dataclasses import replace
from itertools import takewhile

from symbolic_nll.syntax.grammar import symbols
from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.grammar.lookahead import (
    skip_argument,
)
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tree import (
    ARROWS,
    COMPARISONS,
    EVENTS,
    INFINITY,
    ONE,
    ZERO,
    Add,
    Call,
    Mul,
    Neg,
    Node,
    Number,
    Relation,
    Symbol,
    call,
    free_names,
    fresh,
    is_plain,
    number,
    parts,
    slot_names,
    subjects,
    substitute,
    subtract,
    walk,
)

_DEFINITE = dict.fromkeys(("succ", "prec"), "positive definite")
_DEFINITE |= dict.fromkeys(("succeq", "preceq"), "positive semidefinite")
RELATIONS = (*COMPARISONS, "in", "notin", "sim", "approx", "propto", "perp", "subseteq", *_DEFINITE)
OTHERWISE = Symbol(r"\mathrm{otherwise}")
_OTHER_SENSES = ("d", "D", "mathcalD", "mathcalL", "law", "dist", "c", "+", "+c", "+C")
_NUMBER_SETS = {
    r"\mathbb{R}": "R",
    r"\mathbb{N}": "N",
    r"\mathbb{Z}": "Z",
    "R": "R",
    "N": "N",
    "Z": "Z",
}


def statement(c: Cursor) -> Node:
    """A whole formula: an expression, or relations parted by commas, with any guards."""
    leading: list[Node] = []
    if c.accept("for"):  # for all x > 0: ...
        while c.accept("for"):
            pass
        ends = (":",) if any(token.kind == ":" for token in c.tokens) else ()
        leading = _clauses(c, more=bool(ends))
        c.expect(*ends or (",",))
    members, riders = _clauses(c), list[Node]()
    while not _only_punctuation(c):
        c.accept(",", ";")
        c.expect("for", "if")
        while c.accept("for"):
            pass
        riders += _clauses(c)
    if not (riders or leading):
        return _with_trailing_conditions(c, members)
    guard = (part for group in (leading, riders) for part in _shared(group))
    return call("for", _joined(_shared(members)), *guard)


def _clauses(c: Cursor, *, more: bool = True) -> list[Node]:
    members = [_clause(c)]
    while more and c.kind() in (",", ";") and c.kind(1) not in ("for", "if"):
        if _only_punctuation(c):
            break
        while c.accept(",", ";"):
            pass
        if c.accept("dots"):
            c.accept(",")
            members = _for_each(c, members, _clause(c))
        else:
            members.append(_clause(c))
    return members


def _for_each(c: Cursor, before: list[Node], last: Node) -> list[Node]:
    r"""`x_1, \dots, x_n > 0`, as a statement about each of them."""
    first, *_ = names = [*takewhile(lambda each: isinstance(each, Symbol), before[::-1])][::-1] or [
        ONE
    ]
    subject = parts(last, "and")[0]
    subject = subject.left if isinstance(subject, Relation) else subject
    subject = subject.args[0] if isinstance(subject, Call) and subject.name == "given" else subject
    match first, subject:
        case Symbol(name, (low,), ()), Symbol(other, (high,), ()) if name == other:
            i = fresh("i", free_names(last))
            each = substitute(last, {subject: Symbol(name, (i,))})
            return [
                *before[: -len(names)],
                call("for", each, Relation("in", i, call("integers", low, high))),
            ]
    return c.fail("cannot tell what the dots stand for", c.tokens[c.position - 1])


def _joined(members: list[Node]) -> Node:
    return members[0] if len(members) == 1 else Call("and", tuple(members))


def _with_trailing_conditions(c: Cursor, members: list[Node]) -> Node:
    """In `f(x) = 2x, 0 < x < 1` the condition says where the statement holds."""
    first, *rest = stated = _shared(members)
    if not rest or not isinstance(members[0], Relation | Call):
        return _joined(stated)
    places = slot_names(first)
    guard = [each for each in rest if any(is_plain(s) and s.name in places for s in subjects(each))]
    rest = [each for each in rest if each not in guard]
    guarded = call("for", first, *guard) if guard else first
    conditions = all(
        subjects(each) or (_is_value(each) and c.flips(0, "what the comma joins")) for each in rest
    )
    is_a_bound = subjects(first) and all(map(_is_simple, walk(first)))
    if rest and conditions and not is_a_bound:
        return call("where", guarded, *rest)
    return _joined([guarded, *rest])


def _is_simple(node: Node) -> bool:
    return isinstance(node, Symbol | Number | Neg | Relation | Call)


def _is_value(node: Node) -> bool:
    return isinstance(node, Relation) and node.op == "=" and isinstance(node.left, Symbol)


def _only_punctuation(c: Cursor) -> bool:
    ahead = 0
    while c.kind(ahead) in (",", ";", ".", "row"):
        ahead += 1
    return c.kind(ahead) == "eof"


def _clause(c: Cursor) -> Node:
    node = condition(c)
    if c.kind() in ARROWS:
        links = []
        while c.kind() in ARROWS:
            links.append(Relation(c.advance().kind, node, node := condition(c)))
        return _joined([*links])
    if isinstance(node, Relation) and node.op == "perp":
        others = [node.right]
        while c.kind() == "," and _is_a_list(c):
            c.advance()
            others.append(c.expression())
        right = Call("tuple", (*others,)) if others[1:] else node.right
        return replace(
            node, right=call("given", right, *_givens(c)) if c.accept("|", "mid") else right
        )
    if isinstance(node, Symbol) and c.accept("|", "mid"):  # y | x ~ ...
        subject = call("given", node, *_givens(c))
        if (op := _relation(c)) not in ("sim", "iid"):
            c.unexpected()
        return _joined(_lawful(op, subject, c.expression()))
    listing = c.kind() == "," and any(
        c.kind(end) == "dots" and all(c.kind(i) == "," for i in range(0, end, 2))
        for end in (1, 3, 5)
    )
    if listing and isinstance(node, Relation) and node.op == "=":
        return Relation("in", node.left, _listed_set(c, node.right))
    return node


def _is_a_list(c: Cursor) -> bool:
    """Whether only names follow, as in `x ⊥ y, z | w`, and no further statement."""
    return not _only_punctuation(c) and all(t.kind not in RELATIONS for t in c.tokens[c.position :])


def _givens(c: Cursor) -> list[Node]:
    given: list[Node] = []
    while not given or (c.kind() == "," and not _only_punctuation(c) and c.accept(",")):
        name = c.expression()
        given += [Relation("=", name, c.expression())] if c.accept("=") else parts(name, "tuple")
    return given


def _lawful(op: str, subject: Node, law: Node) -> list[Node]:
    alike = [Relation("is", call("tuple", subject), Symbol(op))] * (op == "iid")
    return [Relation("sim", subject, law), *alike]


def _shared(members: list[Node]) -> list[Node]:
    """`a, b > 0` and `0 < a, b < 1` say it of both."""
    stated: list[Node] = []
    waiting: list[Node] = []
    for member in members:
        if isinstance(member, Symbol):
            waiting.append(member)
            continue
        if not isinstance(member, Relation):
            stated += [*waiting, member]
        else:
            match stated[-1:]:
                case [Relation("<" | "<=", low, Symbol() as name) as opened] if (
                    not free_names(low)
                    and member.op in ("<", "<=")
                    and isinstance(member.left, Symbol)
                ):
                    stated += [replace(opened, right=each) for each in (*waiting, member.left)]
                    waiting.append(name)
            stated += [replace(member, left=each) for each in (*waiting, member.left)]
        waiting = []
    return stated + waiting


def condition(c: Cursor) -> Node:
    """Relations joined by `and` and `or`; a lone expression passes through."""
    if c.accept("otherwise"):
        return OTHERWISE
    options = [_conjunction(c)]
    while c.accept("or"):
        options.append(_conjunction(c))
    return options[0] if len(options) == 1 else Call("or", tuple(options))


def _conjunction(c: Cursor) -> Node:
    needs = parts(_chain(c), "and")
    while c.accept("and") or (c.code and c.accept("&")):
        needs += parts(_chain(c), "and")
    return needs[0] if len(needs) == 1 else Call("and", needs)


def _chain(c: Cursor) -> Node:
    left, links = _event(c), list[Node]()
    while c.kind() not in ("}", ")", "eof") and (op := _relation(c)):
        right = _set(c) if op in ("in", "notin") else None
        if op == "=" and c.kind() == "pm":
            op, right = "in", Call("set", _signed(c))
        if op == "propto" and c.accept("_"):
            variable = symbols.subscript(c)
            right = call("given", c.expression(), *variable)
        right = right or c.expression()
        if op in _DEFINITE:
            upper, lower = (left, right) if op.startswith("succ") else (right, left)
            is_zero = lower in (ZERO, Symbol(r"\mathbf{0}"))
            gap, spelling = (upper, f"{op} 0") if is_zero else (subtract(upper, lower), op)
            links.append(Relation("is", gap, Symbol(_DEFINITE[op]), Symbol(spelling)))
        elif op == "iid":
            links += _lawful(op, left, right)
        else:
            links.append(Relation(op, left, right))
        left = right
    return left if not links else links[0] if len(links) == 1 else Call("and", tuple(links))


def _event(c: Cursor) -> Node:
    members = [c.expression()]
    if (kind := c.kind()) not in EVENTS:
        return members[0]
    while c.accept(kind):
        members.append(c.expression())
    if c.kind() in EVENTS:
        c.fail("brackets must show which of two operations on sets comes first", c.token)
    return Call(kind, (*members,))


def _relation(c: Cursor) -> str:
    r"""The next relation sign, with any remark over it or braces around it."""
    start, remark = c.position, ""
    if c.accept("overset"):
        skip_argument(c)
        remark = "".join(letter_of(t.text) for t in c.tokens[start + 1 : c.position]).replace(
            ".", ""
        )
        if remark in _OTHER_SENSES:
            c.fail("equality in this sense is not supported", c.tokens[start])
    if c.kind() == "{" and c.kind(1) in RELATIONS and c.kind(2) == "}":
        c.position += 3
        op = c.kind(-2)
    else:
        op = c.advance().kind if c.kind() in RELATIONS else ""
    while op == "perp" and c.accept("perp"):
        pass
    if op == "sim" and c.kind() == "_":
        mark = c.advance()
        remark = "".join(
            letter_of(name.name) for name in walk(*symbols.subscript(c)) if isinstance(name, Symbol)
        )
        if remark != "iid":
            c.fail("only iid can stand under this sign", mark)
    return "iid" if (op, remark) == ("sim", "iid") else op


def _set(c: Cursor) -> Node:
    if c.accept("\\{", "{"):
        with c.within("\\}", "}"):
            members = (
                Call("set", _signed(c)) if c.kind() == "pm" else _listed_set(c, c.expression())
            )
        c.expect("\\}", "}")
        return members
    if c.kind() in ("(", "[", "]"):
        opener = "[" if c.advance().kind == "[" else "("
        with c.within(")", "]", "["):
            low = c.expression()
            if opener == "[" and c.accept("]"):
                return call("integers", ONE, low)
            c.expect(",", ";")
            high = c.expression()
        return call(opener + ("]" if c.expect(")", "]", "[").kind == "]" else ")"), low, high)
    start = c.position
    if c.kind() in ("name", "style") and (field := _NUMBER_SETS.get(symbols.bare(c).name)):
        return _number_set(c, field)
    c.position = start
    return c.expression()


def _signed(c: Cursor) -> tuple[Node, Node]:
    c.expect("pm")
    size = c.product()
    return Neg(size), size


def _listed_set(c: Cursor, first: Node) -> Node:
    members = [first]
    while c.accept(","):
        if c.accept("dots"):
            c.accept(",")
            if not _rises_by_one(members):
                c.fail(
                    "the dots must stand for whole numbers in steps of one",
                    c.tokens[c.position - 1],
                )
            endless = c.kind() in ("\\}", "}", "eof")
            return call("integers", first, INFINITY if endless else c.expression())
        members.append(c.expression())
    return Call("set", tuple(members))


def _rises_by_one(members: list[Node]) -> bool:
    match members:
        case [Number(first), *_]:
            return first.denominator == 1 and members == [
                number(first + k) for k in range(len(members))
            ]
        case [Neg(Number(first)), *_]:
            return members == [number(k - first) for k in range(len(members))]
        case [Symbol(_, (_, *_)), *_]:
            return False
    return members[1:] == [Add((members[0], number(k))) for k in range(1, len(members))]


def _number_set(c: Cursor, field: str) -> Node:
    r"""`\mathbb R^{n \times d}`, `\mathbb R_{>0}`, `\mathbb N_0` and the like."""
    marks: list[str] = []
    dimensions: tuple[Node, ...] = ()
    while c.kind() in ("_", "^"):
        start, raised = c.position + 1, c.advance().kind == "^"
        if raised and c.kind(c.kind() == "{") not in ("+", "*"):
            dimensions = _dimensions(c)
        else:
            skip_argument(c)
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
    size = c.exponent()
    crossed = any(token.kind in ("times", "*") for token in c.tokens[: c.position][-12:])
    if isinstance(size, Mul) and len(size.factors) == 2 and crossed:
        return size.factors
    return (size,)


def environment(c: Cursor, *, as_cases: bool = False) -> Node:
    """`cases`, an `array` after a brace, or a matrix."""
    opener = c.advance()
    as_cases = as_cases or opener.text.endswith("cases")
    if not (as_cases or opener.text in ("matrix", "pmatrix", "bmatrix", "vmatrix", "array")):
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
    table = Call("matrix", tuple(Call("tuple", tuple(row)) for row in rows))
    return call("det", table) if opener.text == "vmatrix" else table


def _row(c: Cursor) -> list[Node]:
    row = [c.expression()]
    while c.accept("&"):
        row.append(c.expression())
    return row


def _case(c: Cursor) -> list[Node]:
    value = c.expression()
    while c.accept(",", ";", ":", "&", "if", "for"):
        pass
    where = condition(c)
    while c.accept(",", ";", "."):
        pass
    return [value] if where == OTHERWISE else [value, where]

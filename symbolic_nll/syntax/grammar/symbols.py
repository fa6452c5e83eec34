"""Names with their fonts, accents and scripts, and lists of arguments."""

from dataclasses import replace

from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.names import name_of, styled
from symbolic_nll.syntax.tokens import is_latex
from symbolic_nll.syntax.tree import (
    ONE,
    Call,
    Mul,
    Node,
    Number,
    Symbol,
    call,
    parts,
    subtract,
)

DOTS, BLANK = Symbol(r"\dots"), Symbol(r"\cdot")
_WRITTEN = {";": ";", "|": "|", "‖": r"\|"}  # kept as labels among the indices
_SEPARATORS = {",": ",", ";": ";", "|": "|", "mid": "|", "‖": "‖"}


def bare(c: Cursor) -> Symbol:
    """A name under any fonts and accents."""
    token = c.expect("name", "style", "differential")
    if token.kind != "style":
        return Symbol(token.text)
    c.deeper()
    braced = c.accept("{")
    if c.kind() in ("number", "top", "function"):
        inner = Symbol(name_of(c.advance().text.replace("top", "T")))
    else:
        inner = bare(c)
    if braced:
        while c.kind() == "name" and len(c.token.text) == 1 and token.text.startswith("math"):
            inner = Symbol(inner.name + c.advance().text)
        inner = scripted(c, inner)
        if c.kind() != "}":
            c.fail("an accent or a font can only cover one name", c.token)
        c.advance()
    c.depth -= 1
    return Symbol(styled(token.text, inner.name), inner.sub, inner.sup)


def scripted(c: Cursor, symbol: Symbol) -> Symbol:
    """The symbol with its subscripts, `^{(i)}`, primes and stars. A power is left to the caller."""
    while (kind := c.kind()) in ("_", "'", "^"):
        if kind == "_" and not symbol.sub:
            c.advance()
            symbol = Symbol(symbol.name, subscript(c), symbol.sup)
        elif kind == "'":
            c.advance()
            symbol = replace(symbol, name=symbol.name + "'")
        elif kind != "^" or c.token.text == "**":
            break
        elif mark := _raised_mark(c):
            symbol = replace(symbol, name=symbol.name + mark)
        elif (index := _raised_index(c)) and symbol.name != "e":
            c.position += 2
            symbol = replace(symbol, sup=parts(c.group(), "tuple"))
            c.position = index
        else:
            break
    return symbol


def _raised_mark(c: Cursor) -> str:
    braced = c.kind(1) == "{" and c.kind(3) == "}"
    token = c.tokens[c.position + 1 + braced]
    if token.kind in ("*", "star", "'"):
        mark = "'" if token.kind == "'" else "^{*}"
    elif token.text.startswith(r"\mathrm") and is_latex(c.text):
        mark = f"^{{{token.text}}}"
    else:
        return ""
    c.position += 2 + 2 * braced
    return mark


def _raised_index(c: Cursor) -> int:
    """Where a superscript such as `^{(i)}` or `^{(t+1)}` ends; 0 for `^{(1-y)}`, a power."""
    if c.kind(1) != "{" or c.kind(2) not in ("(", "["):
        return 0
    kinds: list[str] = []
    while (kind := c.kind(3 + len(kinds))) in ("name", "number", "+", "-", ","):
        kinds.append(kind)
    if not kinds or kind not in (")", "]") or c.kind(4 + len(kinds)) != "}":
        return 0
    index = len(kinds) == 1 or "," in kinds
    if kinds in (["name", "+", "number"], ["name", "-", "number"]):
        index = c.tokens[c.position + 3].text in tuple("ijklmtr")
        index = index != c.flips(c.token.start, "an index or a power")
    return c.position + 5 + len(kinds) if index else 0


def subscript(c: Cursor) -> tuple[Node, ...]:
    """`_{ij}` and `_{i,j}` are both two indices."""
    braced = c.kind() == "{" and c.kind(2) == "}"
    if c.kind(braced) in ("function", "*", "star", "+", "-", "top", "in", "if", "otherwise"):
        word = c.tokens[c.position + braced].text
        c.position += 1 + 2 * braced
        return (Symbol(name_of(word)),)
    quantities = set(c.seen.quantities)
    if c.accept("{"):
        opening = c.token
        with c.within("}"):
            members, separators = listed(c)
        bracketed = opening.kind == "(" and c.tokens[c.position - 1].kind == ")"
        if bracketed and not separators and not isinstance(members[0], Mul | Call):
            c.fail("an index in brackets, as of an order statistic, has no known meaning", opening)
        for place, mark in reversed(list(enumerate(separators, 1))):
            members[place:place] = [] if mark == "," else [Symbol(_WRITTEN[mark])]
        c.expect("}")
    else:
        members = [c.argument()]
    c.seen.quantities = quantities
    return tuple(index for member in members for index in _side_by_side(member))


def _side_by_side(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Mul) and all(isinstance(f, Symbol | Number) for f in node.factors):
        first = node.factors[0]
        return (node,) if isinstance(first, Number) and first.value > 1 else node.factors
    return (node,)


def listed(c: Cursor) -> tuple[list[Node], str]:
    """Arguments and the marks between them."""
    members, separators = [_member(c)], ""
    while c.kind() in _SEPARATORS:
        separator = _SEPARATORS[c.advance().kind]
        separators += "‖" if separator == "|" and c.accept("|") else separator
        members.append(_member(c))
    return members, separators


def _member(c: Cursor) -> Node:
    """One argument. A name alone there may be a function, as f is in L(f)."""
    if c.accept("dots"):
        return DOTS
    if c.kind() == "cdot" and c.kind(1) in (")", ";", "mid", "|"):
        c.advance()
        return BLANK
    if c.kind() == "name" and c.kind(1) in (")", "]", ",", ";", "mid", "‖"):
        return bare(c)
    if c.kind() in ("<", "<=") and c.kind(-2) == "_":  # x_{<t}
        is_strict, last = c.advance().kind == "<", c.expression()
        return call("span", ONE, subtract(last, ONE) if is_strict else last)
    member = c.condition()
    return call("span", member, c.condition()) if c.accept(":") else member


def arguments(c: Cursor) -> tuple[list[Node], str]:
    opener = c.advance()
    closer = {"(": ")", "[": "]", "{": "}", "\\{": "\\}"}[opener.kind]
    c.deeper()
    with c.within(closer):
        members = listed(c)
    c.depth -= 1
    c.close(opener, closer)
    return members


def key_of(symbol: Symbol) -> str:
    return symbol.name.rstrip("'") + "_" * bool(symbol.sub)


def quantity(c: Cursor, symbol: Symbol) -> Symbol:
    c.seen.quantities.add(key_of(symbol))
    return symbol

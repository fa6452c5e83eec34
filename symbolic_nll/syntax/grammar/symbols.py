"""Names with their fonts, accents and scripts, and whether a bracket after one is an argument."""

from dataclasses import replace

from symbolic_nll.syntax.grammar import arithmetic, operators, statements
from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.names import name_of, styled
from symbolic_nll.syntax.tokens import is_latex
from symbolic_nll.syntax.tree import (
    TWO,
    Apply,
    Call,
    Mul,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    parts,
)

DOTS = Symbol(r"\dots")
_INDICATORS = {r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", "I", r"\mathbf{I}"}
_RELATIONS = {"=", "!=", "<", "<=", ">", ">=", "in", "notin"}
_SEPARATORS = {",": ",", ";": ";", "|": "|", "mid": "|", "‖": "‖"}
_PLAIN_FORMS = {
    rf"\mathrm{{{word}}}": form
    for form, words in {
        "sum": "Sum sum summation",
        "prod": "Product product prod",
        "int": "Integral integrate integral",
        "diff": "Derivative diff",
        "cases": "Piecewise",
        "=": "Eq",
        "!=": "Ne",
    }.items()
    for word in words.split()
}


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
    return replace(inner, name=styled(token.text, inner.name))


def scripted(c: Cursor, symbol: Symbol) -> Symbol:
    """The symbol with its subscripts, `^{(i)}`, primes and stars. A power is left to the caller."""
    while True:
        if c.kind() == "_" and not symbol.sub:
            c.advance()
            symbol = replace(symbol, sub=subscript(c))
        elif c.kind() == "'":
            c.advance()
            symbol = replace(symbol, name=symbol.name + "'")
        elif c.kind() != "^" or c.token.text == "**":
            return symbol
        elif mark := _raised_mark(c):
            symbol = replace(symbol, name=symbol.name + mark)
        elif (index := _raised_index(c)) and symbol.name != "e":
            c.position += 2
            symbol = replace(symbol, sup=parts(arithmetic.group(c), "tuple"))
            c.position = index
        else:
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
        with c.within("}"):
            members, _ = listed(c)
        c.expect("}")
    else:
        members = [arithmetic.argument(c)]
    c.seen.quantities = quantities
    return tuple(index for member in members for index in _side_by_side(member))


def _side_by_side(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Mul) and all(isinstance(f, Symbol | Number) for f in node.factors):
        return (node,) if isinstance(node.factors[0], Number) else node.factors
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
    if c.kind() == "name" and c.kind(1) in (")", "]", ",", ";", "mid"):
        return bare(c)
    return statements.condition(c)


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


def named(c: Cursor) -> Node:
    symbol = bare(c)
    if symbol.name == r"\mathbb{E}" or (symbol.name == "E" and _bracket_after_script(c) == "["):
        return operators.function(c, "E")
    if symbol.name in _PLAIN_FORMS and c.kind() == "(":
        return operators.plain_form(c, _PLAIN_FORMS[symbol.name])
    symbol = scripted(c, symbol)
    if symbol.name == r"\mathbb{V}" and c.kind() in ("(", "["):
        return operators.function(c, "Var")
    if _is_bessel(c, symbol):
        return call(f"bessel{symbol.name.lower()}", *symbol.sub, arithmetic.group(c))
    if symbol.name in _INDICATORS and (indicator := _indicator(c, symbol)):
        return indicator
    if c.code and c.kind() == "[" and not symbol.sub and not is_latex(c.text):
        return quantity(c, replace(symbol, sub=tuple(arguments(c)[0])))
    if c.kind() == "^":
        return _power_first(c, symbol)
    return _applied(c, symbol) or quantity(c, symbol)


def _is_bessel(c: Cursor, symbol: Symbol) -> bool:
    r"""`\operatorname{I}_0(x)`. An italic I or K may be a matrix or a kernel."""
    upright = rf"\operatorname{{{symbol.name}}}" in c.text
    return symbol.name in ("I", "K") and upright and len(symbol.sub) == 1 and c.kind() == "("


def _bracket_after_script(c: Cursor) -> str:
    start = c.position
    if c.accept("_"):
        arithmetic.skip_argument(c)
    kind, c.position = c.kind(), start
    return kind


def _indicator(c: Cursor, symbol: Symbol) -> Node | None:
    if len(symbol.sub) == 1 and isinstance(symbol.sub[0], Relation | Call):
        (condition,) = symbol.sub
        wrapped = isinstance(condition, Call) and condition.name == "indicator"
        return condition if wrapped else call("indicator", condition)
    if c.kind() in ("(", "[", "\\{") and _outline(c) & _RELATIONS:
        needs = arguments(c)[0]
        return call("indicator", Call("and", tuple(needs)) if needs[1:] else needs[0])
    return None


def _power_first(c: Cursor, symbol: Symbol) -> Node:
    r"""`\sigma^2_i` is `\sigma_i^2`, and `g^{-1}(y)` is another function than g."""
    start = c.position
    c.advance()
    if c.kind() in ("{", "number", "name", "top"):
        arithmetic.skip_argument(c)
    script = [token.text for token in c.tokens[start + 1 : c.position]]
    end = c.position
    if c.kind() == "_" and not symbol.sub:
        c.advance()
        symbol = replace(symbol, sub=subscript(c))
        del c.tokens[end : c.position]
    elif c.kind() == "(" and c.notation.is_function(key_of(symbol), bare_argument=False):
        if script == ["{", "-", "1", "}"]:
            return _applied(c, replace(symbol, name=symbol.name + "^{-1}"), surely=True) or symbol
        if script in (["2"], ["{", "2", "}"]) and (applied := _applied(c, symbol)):
            return Pow(applied, TWO)
    c.position = start
    return quantity(c, symbol)


def _outline(c: Cursor) -> set[str]:
    """The kinds of token directly inside the bracket at the cursor, scripts apart."""
    kinds, depth, bars = set(), 0, 0
    for position in range(c.position, len(c.tokens)):
        kind = c.tokens[position].kind
        depth += (kind in ("(", "[", "{", "\\{", "⟨")) - (kind in (")", "]", "}", "\\}", "⟩"))
        if depth == 0:
            break
        if depth == 1 and position > c.position:
            bars += kind in ("|", "‖") and not (kind == "|" == c.tokens[position - 1].kind)
            kinds.add(kind)
    return kinds | {"mid"} if bars % 2 else kinds


def _is_one_name(c: Cursor) -> bool:
    """Whether the bracket at the cursor holds a single symbol or number."""
    ahead = 1
    while c.kind(ahead) in ("style", "{"):
        ahead += 1
    if c.kind(ahead) not in ("name", "number"):
        return False
    start, c.position = c.position, c.position + ahead + 1
    while c.kind() in ("}", "'", "_") or (c.kind() == "^" and c.kind(2) in ("(", "*", "[")):
        if c.advance().kind in ("_", "^"):
            arithmetic.skip_argument(c)
    alone, c.position = c.kind() in (")", "]"), start
    return alone


def _applied(c: Cursor, symbol: Symbol, *, surely: bool = False) -> Node | None:
    if c.kind() not in ("(", "["):
        return None
    key = key_of(symbol)
    several = surely or bool(_outline(c) & {",", ";", "mid", *_RELATIONS})
    if not several:
        if c.token.spaced or (c.kind() == "[" and len(symbol.name) == 1 and key not in "fgh"):
            return None
        alone = _is_one_name(c)
        function = c.notation.is_function(key, bare_argument=alone)
        c.guesses.append((key, alone, function))
        if not function:
            return None
        several = alone
    if several:
        c.seen.called.add(key)
    members, separators = arguments(c)
    if symbol == Symbol(r"\Gamma") and len(members) == 1:
        return call("gamma", *members)
    primes = len(symbol.name) - len(symbol.name.rstrip("'"))
    head = replace(symbol, name=symbol.name.rstrip("'"))
    return Apply(head, tuple(members), separators, (0,) * primes)

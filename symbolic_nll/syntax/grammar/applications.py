"""A name with what follows it: whether a bracket after one is an argument."""

from dataclasses import replace

from symbolic_nll.syntax.functions import SPELLINGS
from symbolic_nll.syntax.grammar import operators, symbols
from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.grammar.lookahead import BRACKETS, skip_argument
from symbolic_nll.syntax.names import letter_of
from symbolic_nll.syntax.tokens import is_latex
from symbolic_nll.syntax.tree import EVENTS, TWO, Apply, Call, Node, Pow, Relation, Symbol, call

_INDICATORS = {r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", "I", r"\mathbf{I}"}
_RELATIONS = {"=", "!=", "<", "<=", ">", ">=", "in", "notin"}
_OPERATORS = {r"\mathbb{E}": "E", r"\mathbb{V}": "Var"}
_OPERATORS |= {
    rf"\mathbf{{{word}}}": SPELLINGS[word] for word in ("diag", "tr", "Tr", "var", "cov")
}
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


def named(c: Cursor) -> Node:
    symbol = symbols.bare(c)
    if symbol.name in _OPERATORS:
        return operators.function(c, _OPERATORS[symbol.name])
    if symbol.name in ("E", r"\mathbf{E}") and _opens_a_mean(c, symbol):
        return operators.function(c, "E")
    if c.kind() not in ("(", "[", "\\{", "_", "^", "'"):
        return symbols.quantity(c, symbol)
    if symbol.name in _PLAIN_FORMS and c.kind() == "(":
        return operators.plain_form(c, _PLAIN_FORMS[symbol.name])
    symbol = symbols.scripted(c, symbol)
    if letter_of(symbol.name) in ("P", "Pr") and _opens_an_event(c):
        members, separators = symbols.arguments(c)
        return Apply(symbol, (*members,), separators)
    if _is_bessel(c, symbol):
        return call(f"bessel{symbol.name.lower()}", *symbol.sub, c.group())
    if symbol.name in _INDICATORS and (indicator := _indicator(c, symbol)):
        return indicator
    if c.code and c.kind() == "[" and not symbol.sub and not is_latex(c.text):
        return symbols.quantity(c, replace(symbol, sub=tuple(symbols.arguments(c)[0])))
    if c.kind() == "^":
        return _power_first(c, symbol)
    if c.kind() == "(" and not c.token.spaced:  # here it does not show that it can stand alone
        return _applied(c, symbol) or symbol
    return _applied(c, symbol) or symbols.quantity(c, symbol)


def _opens_a_mean(c: Cursor, symbol: Symbol) -> bool:
    """E(x) may be a product, but E[x], E{x} and E(y | x) are not."""
    is_conditional = c.kind() == "(" and "mid" in _outline(c) and symbol.name == "E"
    return is_conditional or _bracket_after_script(c) in ("[", "\\{")


def _opens_an_event(c: Cursor) -> bool:
    if c.kind() not in ("(", "[", "\\{"):
        return False
    start, depth = c.position, 0
    for position in range(start, len(c.tokens)):
        kind = c.tokens[position].kind
        depth += (kind in BRACKETS) - (kind in BRACKETS.values())
        if not depth:
            break
        script = [token.text for token in c.tokens[position + 1 : position + 4]]
        is_complement = kind == "^" and (script[:1] == ["c"] or script == ["{", "c", "}"])
        if kind in (*EVENTS, "neg") or is_complement:
            return True
    return c.kind() == "\\{"


def _is_bessel(c: Cursor, symbol: Symbol) -> bool:
    r"""`\operatorname{I}_0(x)`. An italic I or K may be a matrix or a kernel."""
    upright = rf"\operatorname{{{symbol.name}}}" in c.text
    return symbol.name in ("I", "K") and upright and len(symbol.sub) == 1 and c.kind() == "("


def _bracket_after_script(c: Cursor) -> str:
    start = c.position
    if c.accept("_"):
        skip_argument(c)
    kind, c.position = c.kind(), start
    return kind


def _indicator(c: Cursor, symbol: Symbol) -> Node | None:
    if len(symbol.sub) == 1 and isinstance(symbol.sub[0], Relation | Call):
        (condition,) = symbol.sub
        wrapped = isinstance(condition, Call) and condition.name == "indicator"
        return condition if wrapped else call("indicator", condition)
    if c.kind() in ("(", "[", "\\{") and _outline(c) & _RELATIONS:
        needs = symbols.arguments(c)[0]
        return call("indicator", Call("and", tuple(needs)) if needs[1:] else needs[0])
    return None


def _power_first(c: Cursor, symbol: Symbol) -> Node:
    r"""`\sigma^2_i` is `\sigma_i^2`, and `g^{-1}(y)` is another function than g."""
    start = c.position
    c.advance()
    if c.kind() in ("{", "number", "name", "top"):
        skip_argument(c)
    script = [token.text for token in c.tokens[start + 1 : c.position]]
    end = c.position
    if c.kind() == "_" and not symbol.sub:
        c.advance()
        symbol = replace(symbol, sub=symbols.subscript(c))
        del c.tokens[end : c.position]
    elif c.kind() == "(" and c.notation.is_function(symbols.key_of(symbol), bare_argument=False):
        if script == ["{", "-", "1", "}"]:
            return _applied(c, replace(symbol, name=symbol.name + "^{-1}"), surely=True) or symbol
        if script in (["2"], ["{", "2", "}"]) and (applied := _applied(c, symbol)):
            return Pow(applied, TWO)
    c.position = start
    return symbols.quantity(c, symbol)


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
            skip_argument(c)
    alone, c.position = c.kind() in (")", "]"), start
    return alone


def _applied(c: Cursor, symbol: Symbol, *, surely: bool = False) -> Node | None:
    if c.kind() not in ("(", "["):
        return None
    key = symbols.key_of(symbol)
    several = surely or bool(_outline(c) & {",", ";", "mid", *_RELATIONS})
    if not several:
        is_a_factor = len(symbol.name) == 1 and key.islower() and key not in "fgh"
        if c.token.spaced or (c.kind() == "[" and is_a_factor):
            return None
        alone = _is_one_name(c)
        function = c.notation.is_function(key, bare_argument=alone)
        c.guesses.append((symbol, alone, function))
        if not function:
            return None
        several = alone
    if several:
        c.seen.called.add(key)
    members, separators = symbols.arguments(c)
    if symbol == Symbol(r"\Gamma") and len(members) == 1:
        return call("gamma", *members)
    primes = len(symbol.name) - len(symbol.name.rstrip("'"))
    head = replace(symbol, name=symbol.name.rstrip("'"))
    return Apply(head, tuple(members), separators, (0,) * primes)

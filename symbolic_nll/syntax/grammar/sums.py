"""Sums and products, and how far each reaches."""

from symbolic_nll.syntax.grammar import operators, statements, symbols
from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.grammar.lookahead import BRACKETS
from symbolic_nll.syntax.tokens import Token
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    INFINITY,
    ONE,
    ZERO,
    Add,
    Bind,
    Call,
    Neg,
    Node,
    Number,
    Relation,
    Symbol,
    call,
    free_names,
    is_plain,
    number,
    parts,
    subtract,
    walk,
)


def sum_or_product(c: Cursor) -> Node:
    token = c.advance()
    below, above = operators.limits(c)
    domain: tuple[Node, ...] = (ONE, above) if above else ()
    proviso: Node | None = None
    match below:
        case [*indices, Relation("=", index, low)] if above:
            domain = (low, above)
        case [Call("and", (Relation("<=", low, index), Relation("<=", _, high)))] if not above:
            indices, domain = [], (low, high)
        case [*indices, Relation("in", index, where)] if not above:
            domain = (where,)
        case [Relation("!=" | "<" | ">" | "<=" | ">=", index, other)]:
            indices, proviso = [other] * _is_summed_too(c, token, other), below[0]
        case [] | [Number()]:
            indices, index = [], _only_index(c, token)
            domain = (*below, above) if below and above else domain
        case [*indices, index]:
            pass
    indices = [part for each in (*indices, index) for part in parts(each, "tuple")]
    if not all(isinstance(each, Symbol) for each in indices) or symbols.DOTS in indices:
        c.fail("cannot read this range: write it as i=1 below and n above", token)
    body = _summand(c, token.kind, indices[-1], token.start)
    data = any(isinstance(node, Symbol) and indices[-1] in node.sub for node in walk(body))
    match proviso:
        case Relation("<" | "<=" as op, _, end):
            start = ZERO if c.flips(token.start + 1, "where the range starts") else ONE
            high = end if op == "<=" else subtract(end, ONE)
            body = Bind(token.kind, indices.pop(), (start, high), body)
        case Relation(">" | ">=" as op, _, Number(least)) if above or not data:
            domain = (number(least + (op == ">")), above or INFINITY)
        case Relation():
            body = call("cases", body, proviso, ZERO if token.kind == "sum" else ONE)
    for index in reversed(indices):
        body = Bind(token.kind, index, domain, body)
    return body


def _is_summed_too(c: Cursor, token: Token, other: Node) -> bool:
    r"""`\sum_{i \ne j}` runs over pairs, unless j is named before it or on another side."""
    first = c.tokens.index(token)
    last = next(
        i for i in range(c.position, len(c.tokens)) if c.tokens[i].kind in ("eof", *COMPARISONS)
    )
    elsewhere = (each for each in (*c.tokens[:first], *c.tokens[last:]) if each.kind == "name")
    alone = is_plain(other) and all(each.text != other.name for each in elsewhere)
    return is_plain(other) and alone != c.flips(token.start, "which indices are summed")


def _only_index(c: Cursor, token: Token) -> Symbol:
    r"""The index of a bare `\sum x_i`: the one index letter in its first term."""
    start = c.position
    term = c.signed_product()
    c.position = start
    scripts = (at for node in walk(term) if isinstance(node, Symbol) for at in node.sub + node.sup)
    letters = {name for at in scripts for name in free_names(at)} & free_names(term) & {*"ijknt"}
    if len(letters) != 1:
        c.fail("a sum or product needs its index", token)
    return Symbol(letters.pop())


def rebinds(c: Cursor, index: Node) -> bool:
    """Whether the next factor is a sum or product over the same index again."""
    ahead = int(c.kind() in ("cdot", "times", "*", "/"))
    if c.kind(ahead) not in ("sum", "prod") or c.kind(ahead + 1) != "_":
        return False
    return Symbol(c.tokens[c.position + ahead + 2 + (c.kind(ahead + 2) == "{")].text) == index


def _summand(c: Cursor, kind: str, index: Node, offset: int) -> Node:
    """One term, and the following terms as far as they hold the index."""
    negative = c.accept("-")
    start = c.position
    body = c.product(index)
    if kind == "prod" and (cut := _idle_tail(c, start, index)) is not None:
        c.position = start
        body = c.product(index, stop=cut)
        return Neg(body) if negative else body
    terms = [Neg(body) if negative else body]
    reach = _last_mention(c, index) if c.kind() in ("+", "-") else 0
    if c.kind() in ("+", "-") and c.flips(offset, f"where the {kind} ends", settled=not reach):
        reach = 0 if reach else len(c.tokens)
    while c.kind() in ("+", "-") and c.position < reach:
        terms.append(c.signed_product())
    return terms[0] if len(terms) == 1 else Add(tuple(terms))


def _last_mention(c: Cursor, index: Node) -> int:
    """The last token of this expression that is the index, before it is bound again."""
    start, depth, last = c.position, 0, 0
    while depth >= 0 and c.kind() not in ("eof", "&", "row") and not rebinds(c, index):
        kind = c.kind()
        if depth == 0 and kind in (*statements.RELATIONS, ",", "for", "sum", "prod", *c.closers):
            break
        depth += (kind in BRACKETS) - (kind in (")", "]", "}", "\\}"))
        last = c.position if kind == "name" and Symbol(c.token.text) == index else last
        c.position += 1
    c.position = start
    return last


def _idle_tail(c: Cursor, start: int, index: Node) -> int | None:
    r"""Where `\prod_i a_i \cdot b` stops, if the factors that lack the index are to be left out."""
    end, depth, cuts = c.position, 0, list[int]()
    for position in range(start, end):
        token = c.tokens[position]
        if token.kind == "name" and Symbol(token.text) == index:
            cuts = []
        elif depth == 0 and position > start and c.kind(position - end - 1) not in ("_", "^"):
            opens = token.kind in ("cdot", "times", "prod", "sum", "name", "function", "frac")
            cuts += [position] * opens
        depth += (token.kind in BRACKETS) - (token.kind in (")", "]", "}", "\\}"))
    marked = [cut for cut in cuts if c.tokens[cut].kind in ("cdot", "times", "prod", "sum")]
    if not cuts:
        return None
    cut = (marked or cuts)[0]
    outside = c.tokens[cut].kind == "prod"
    flipped = c.flips(c.tokens[cut].start, "where the product ends", settled=not marked)
    return cut if outside != flipped else None

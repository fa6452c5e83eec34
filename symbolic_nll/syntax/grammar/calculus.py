"""Integrals, derivatives and limits."""

from symbolic_nll.syntax.grammar import operators, symbols
from symbolic_nll.syntax.grammar.cursor import MAX_ORDER, Cursor
from symbolic_nll.syntax.grammar.lookahead import at_differential, skip_argument, starts_factor
from symbolic_nll.syntax.tree import (
    INFINITY,
    ONE,
    TWO,
    Apply,
    Bind,
    Call,
    Derivative,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Symbol,
    free_names,
    multiply,
)


def limit(c: Cursor) -> Node:
    c.expect("_")
    c.expect("{")
    variable = symbols.scripted(c, symbols.bare(c))
    c.expect("to")
    side: tuple[Node, ...] = ()
    depth = 0
    for ahead in range(12):
        script = [c.kind(ahead + k) for k in range(5)]
        depth += (script[0] == "{") - (script[0] == "}")
        if depth < 0:
            break
        mark = script[1:4] if script[1] == "{" else ["{", script[1], script[2]]
        if script[0] == "^" and mark[1] in ("+", "-") and mark[2] == "}" and not side:
            side = (Neg(ONE) if mark[1] == "+" else ONE,)  # from above is towards the left
            del c.tokens[c.position + ahead : c.position + ahead + 2 + 2 * (script[1] == "{")]
    point = c.expression()
    c.expect("}")
    return Bind("lim", variable, (point, *side), c.product())


def gradient(c: Cursor) -> Node:
    r"""`\nabla_w u`, `\partial_x^2 u`, or `\nabla f(x)` by its only argument."""
    mark = c.expect("nabla", "partial")
    below, order = operators.limits(c)
    body = _operand(c) if below or mark.kind == "nabla" else c.factor()
    if not (below or order) and mark.kind == "partial" and c.accept("/") and c.accept("partial"):
        below = [symbols.scripted(c, symbols.bare(c))]
    if not below and isinstance(body, Apply) and mark.kind == "nabla":
        below = list(body.args)
    if len(below) != 1 or order not in (None, TWO):
        c.fail("a derivative needs one variable as its subscript", mark)
    sign = "∇" if mark.kind == "nabla" else ""
    return Derivative(Derivative(body, below[0], sign) if order else body, below[0], sign)


def integral(c: Cursor) -> Node:
    token = c.advance()
    below, above = operators.limits(c)
    if len(below) > 1 or (above and not below):
        c.fail("cannot read the limits of this integral", token)
    domain = (*below, above) if above else tuple(below)
    if domain == (Symbol(r"\mathbb{R}"),):
        domain = (Neg(INFINITY), INFINITY)
    if (c.kind(), c.kind(1), c.kind(4)) == ("frac", "{", "}") and c.tokens[
        c.position + 2
    ].text == "d":
        c.position += 3
        variable = symbols.bare(c)
        c.advance()
        return Bind("int", variable, domain, Div(ONE, c.argument()))
    with c.within(*c.closers, "dx"):
        leading = at_differential(c)
        body = ONE if leading else c.expression()
        if not at_differential(c):
            c.fail("this integral has no differential such as dx", token)
    c.advance()
    if c.kind() in ("(", "["):
        # The limits of d(2u) are read as those of u.
        inner = c.group()
        names = [n for n in sorted(free_names(inner) & free_names(body)) if n in tuple("tuvwxyz")]
        if len(names) != 1:
            c.fail("cannot tell the variable of this integral", token)
        variable = Symbol(names[0])
        return Bind("int", variable, domain, Mul((body, Derivative(inner, variable))))
    variable = symbols.scripted(c, symbols.bare(c))
    if c.kind() == "^":
        c.fail("write the variable of this integral as one letter", token)
    if leading and starts_factor(c) and not ("dx" in c.closers and at_differential(c)):
        body = c.product()
    return Bind("int", variable, domain, body)


def derivative(c: Cursor) -> Node | None:
    r"""`\frac{d}{dx} u` or `\frac{\partial^2 u}{\partial x \partial y}`; None for a fraction."""
    start = c.position
    if c.kind(1) != "{" or not _is_d(c, start + 2):
        return None
    c.advance()
    skip_argument(c)
    if (
        c.kind() != "{"
        or not _is_d(c, c.position + 1)
        or c.kind(2) not in ("name", "style", "(", "{", "function")
    ):
        c.position = start
        return None
    c.position = start + 3
    order = c.argument() if c.accept("^") else ONE
    if not isinstance(order, Number) or order.value not in range(1, MAX_ORDER + 1):
        c.fail(f"the order of a derivative is a number from 1 to {MAX_ORDER}", c.tokens[start])
    with c.within("}"):
        body = None if c.kind() == "}" else c.expression()
        c.expect("}")
        c.expect("{")
        variables = []
        while _is_d(c, c.position):
            c.advance()
            variables.append(c.factor())
        c.expect("}")
    if len(variables) < order.value:
        variables = [each for variable in variables for each in _repeated(variable)]
    if len(variables) != order.value:
        c.fail("the orders above and below this derivative differ", c.tokens[start])
    sign = "" if c.tokens[start + 2].kind == "partial" else "d"
    node, spelling = (body, sign + "/") if body else (_operand(c), sign)
    for variable in reversed(variables):
        node = Derivative(node, variable, spelling)
    return node


def _is_d(c: Cursor, position: int) -> bool:
    return c.tokens[position].kind == "partial" or c.tokens[position].text == "d"


def _repeated(variable: Node) -> list[Node]:
    match variable:
        case Pow(base, Number(times)) if times <= MAX_ORDER:
            return [base] * int(times)
    return [variable]


def _operand(c: Cursor) -> Node:
    """What a derivative acts on: the rest of the term, unless a square bracket holds it."""
    offset = c.token.start
    if c.kind() == "[":
        held = c.factor()
        more = c.kind() in ("cdot", "times") or starts_factor(c)
        if not (more and c.flips(offset, "what is differentiated")):
            return held
        c.accept("cdot", "times")
        return multiply((held, c.product()))
    start = c.position
    term = c.signed_product()
    if c.kind() in ("+", "-") and c.flips(offset, "what is differentiated", settled=True):
        c.position = start
        return c.expression()
    dotted = isinstance(term, Call) and term.name == "dot"
    if (dotted or isinstance(term, Mul)) and c.flips(
        offset + 1, "what is differentiated", settled=not dotted
    ):
        c.position = start
        return c.factor()
    return term

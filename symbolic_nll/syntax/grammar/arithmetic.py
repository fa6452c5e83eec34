"""Sums, products, powers and brackets."""

from fractions import Fraction

from symbolic_nll.syntax.grammar import (
    applications,
    calculus,
    ellipses,
    operators,
    statements,
    sums,
    symbols,
)
from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.grammar.lookahead import BRACKETS, FENCES, starts_factor
from symbolic_nll.syntax.interning import remembered
from symbolic_nll.syntax.tokens import Token, is_latex
from symbolic_nll.syntax.tree import (
    ONE,
    ZERO,
    Add,
    Bind,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    number,
)

MAX_DIGITS = 1000
_ENDS = {"+", "-", "=", "}", ")", "]", ",", "eof"}  # of a product


def expression(c: Cursor) -> Node:
    terms, depth = [signed_product(c)], c.depth
    while (kind := c.kind()) in ("+", "-") or (kind in ("|", "|)") and _at_evaluation_bar(c)):
        if kind not in ("+", "-"):
            bar = c.advance()
            whole = len(terms) > 1 and c.flips(bar.start, "what the bar applies to")
            c.deeper()
            terms[0 if whole else -1 :] = [_subscripted(c, Add((*terms,)) if whole else terms[-1])]
        elif c.kind(1) == "dots" and kind == "+" == c.kind(2):
            c.position += 3
            terms = _spanned(c, "sum", terms, c.tokens[c.position - 2], product(c))
        else:
            terms.append(signed_product(c))
    c.depth = depth
    return terms[0] if len(terms) == 1 else Add(tuple(terms))


def _at_evaluation_bar(c: Cursor) -> bool:
    return c.kind(1) == "_" and c.kind() not in c.closers


def _spanned(c: Cursor, kind: str, before: list[Node], dots: Token, last: Node) -> list[Node]:
    return ellipses.spanned(kind, before, last) or c.fail(
        "cannot tell what the dots stand for", dots
    )


def signed_product(c: Cursor) -> Node:
    return Neg(product(c)) if _is_negated(c) else product(c)


def _is_negated(c: Cursor) -> bool:
    negated = False
    while c.kind() in ("+", "-"):
        negated ^= c.advance().kind == "-"
    return negated


def signed_factor(c: Cursor) -> Node:
    return Neg(factor(c)) if _is_negated(c) else factor(c)


def product(c: Cursor, index: Node | None = None, stop: int = -1) -> Node:
    r"""A run of factors. It ends at token `stop`, or where `index` is bound again."""
    dotted: list[Node] = []
    run, depth = [factor(c)], c.depth
    while (kind := c.kind()) not in _ENDS and c.position != stop:
        if index and sums.rebinds(c, index):
            break
        marked = kind in ("*", "times", "cdot")
        if c.kind(marked) == "dots":
            c.position += marked
            dots = c.advance()
            c.accept("*", "times", "cdot")
            run, dotted = _spanned(c, "prod", [*dotted, *run], dots, factor(c)), []
        elif marked and c.accept("*", "times"):
            run.append(signed_factor(c))
        elif marked and c.accept("cdot"):
            dotted.append(_joined(run))
            run = [signed_factor(c)]
        elif c.accept("odot", "otimes"):  # these hold less tightly than a product of matrices
            c.deeper()
            left = Call("dot", (*dotted, _joined(run))) if dotted else _joined(run)
            run, dotted = [call(kind, left, product(c, index, stop))], []
        elif kind == "/":
            slash = c.advance()
            c.deeper()
            below = [signed_factor(c)]
            # 1/2b is (1/2)b to some and 1/(2b) to others.
            if starts_factor(c) and c.flips(slash.start, "how far / reaches"):
                while starts_factor(c):
                    below.append(factor(c))
            run = [Div(_joined(run), _joined(below))]
        elif starts_factor(c):
            if c.kind() == "number" == c.kind(-1) and isinstance(run[-1], Number):
                c.fail("two numbers stand side by side", c.token)
            start = c.token
            run.append(factor(c))
            may_be_mixed = start.kind == "frac" and _is_mixed(run)
            if may_be_mixed and starts_factor(c) == c.flips(start.start, "a mixed number"):
                run = [Add((*run,))]
        else:
            break
    c.depth = depth
    return Call("dot", (*dotted, _joined(run))) if dotted else _joined(run)


def _is_mixed(run: list[Node]) -> bool:
    match run:
        case [Number(), Div(Number(top), Number(bottom))]:
            return top < bottom
    return False


def _joined(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Mul(tuple(factors))


def factor(c: Cursor) -> Node:
    c.deeper()
    node = postfix(c, _primary(c))
    c.depth -= 1
    return node


def postfix(c: Cursor, node: Node) -> Node:
    depth, raised = c.depth, False
    while c.kind() in ("^", "_", "!", "percent", "'"):
        token = c.token
        if c.accept("^"):
            if raised and is_latex(c.text):
                c.fail("a second superscript needs brackets", token)
            node, raised = _raised(c, node), True
        elif c.accept("!"):
            if c.kind() == "!":
                c.fail("the double factorial is not supported", token)
            node = call("factorial", node)
        elif c.accept("percent"):
            if c.kind() == "number":
                c.fail("a remainder is not supported", token)
            node = Div(node, number(100))
        elif c.accept("'"):
            node = call("prime", node)
        elif c.kind() == "_" and c.kind(-1) == "}" and isinstance(node, Symbol) and not node.sub:
            node = symbols.scripted(c, node)
        elif c.kind() == "_" and not isinstance(node, Number):
            node = _subscripted(c, node)
        else:
            break
        c.deeper()
    c.depth = depth
    return node


def _raised(c: Cursor, node: Node) -> Node:
    if c.kind(-2) == "]" and c.kind(1) == "_" and c.kind() != "top":
        c.fail("write the lower limit before the upper one", c.token)
    if c.kind() == "+" and c.kind(1) != "number" and not c.code:
        c.fail("write the pseudo-inverse or the positive part in another way", c.token)
    if c.accept("top"):
        return call("transpose", node)
    if c.kind(1) == "top" and (c.kind(), c.kind(2)) == ("{", "}"):
        c.position += 3
        return call("transpose", node)
    if c.kind(2) == "top" and (c.kind(), c.kind(1), c.kind(3)) == ("{", "-", "}"):
        c.position += 4
        return call("transpose", Pow(node, Neg(ONE)))
    return Pow(node, exponent(c))


def exponent(c: Cursor) -> Node:
    """What follows `^`: one TeX argument, or in plain text a whole signed power."""
    c.deeper()
    negated = _is_negated(c)
    if is_latex(c.text) or c.kind() == "{" or (c.kind() == "name" and not c.code):
        node = argument(c)
    else:
        node = factor(c)
    c.depth -= 1
    return Neg(node) if negated else node


def argument(c: Cursor, *, one_digit: bool = False) -> Node:
    r"""One TeX argument: a group or a single token, so `\frac12` has two."""
    token = c.token
    if token.kind == "number" and len(token.text) > 1 and token.text[:2].isdigit():
        # TeX sets x^10 as x^{1}0, which nobody means.
        whole = token.text[1] == "0" or not is_latex(c.text)
        if one_digit or not (whole or c.flips(token.start, "how many digits are raised")):
            c.tokens[c.position : c.position + 1] = [
                token._replace(text=token.text[0]),
                token._replace(text=token.text[1:], start=token.start + 1),
            ]
    if token.kind in ("name", "style"):
        return symbols.quantity(c, symbols.bare(c))
    c.deeper()
    node = _primary(c)
    c.depth -= 1
    return node


def _subscripted(c: Cursor, node: Node) -> Node:
    """`[F]_a^b`, `F|_{x=a}`, the entry `(Ax)_i`, or the order of a norm."""
    mark = c.expect("_")
    if (
        isinstance(node, Call)
        and node.name == "abs"
        and c.kind(-2) in ("|", "|)")
        and (isinstance(inner := node.args[0], Call) and inner.name == "abs")
    ):
        node = call("norm", inner.args[0])
    below = symbols.subscript(c)
    if isinstance(node, Call) and node.name == "norm" and len(node.args) == len(below) == 1:
        return call("norm", node.args[0], below[0])
    match below:
        case [Symbol("+")]:
            return call("max", node, ZERO)
        case [Relation("=", Symbol() as variable, point)]:
            at = Bind("at", variable, (point,), node)
            if not c.accept("^"):
                return at
            above = exponent(c)
            above = above.right if isinstance(above, Relation) else above
            return Add((Bind("at", variable, (above,), node), Neg(at)))
        case [low] if c.kind() == "^" and c.tokens[c.tokens.index(mark) - 1].kind != ")":
            c.advance()
            return call("between", node, low, exponent(c))
    return call("entry", node, *below)


def _primary(c: Cursor) -> Node:
    kind = c.kind()
    if kind == "number" and c.kind(1) == "_" and c.token.text in ("0", "1"):
        c.tokens[c.position] = c.token._replace(kind="name", text=rf"\mathbf{{{c.token.text}}}")
        return applications.named(c)
    if kind == "number":
        return _number(c, c.advance())
    if kind in ("name", "style", "differential"):
        return applications.named(c)
    if kind in BRACKETS:
        return group(c)
    if kind in FENCES:
        return _fenced(c)
    if kind == "frac":
        return calculus.derivative(c) or _two_arguments(c, c.advance())
    if kind == "binom":
        return _two_arguments(c, c.advance())
    if c.accept("sqrt"):
        degree = group(c) if c.kind() == "[" else None
        radicand = argument(c, one_digit=is_latex(c.text))
        return call("root", radicand, degree) if degree else call("sqrt", radicand)
    return statements.environment(c) if kind == "begin" else _operator(c)


def _number(c: Cursor, token: Token) -> Number:
    if "." in token.text and c.token.text == "bar" and c.kind(1 + (c.kind(1) == "{")) == "number":
        c.fail("write a repeating decimal as a fraction", token)
    if len(token.text) > MAX_DIGITS:
        c.fail(f"the number has more than {MAX_DIGITS} digits", token)
    return _literal(token.text)


@remembered
def _literal(digits: str) -> Number:
    return Number(Fraction(digits))


def _two_arguments(c: Cursor, command: Token) -> Node:
    top, bottom = argument(c, one_digit=True), argument(c, one_digit=True)
    return Div(top, bottom) if command.kind == "frac" else call("binomial", top, bottom)


def group(c: Cursor) -> Node:
    opener = c.advance()
    closer = BRACKETS[opener.kind]
    if opener.kind == "\\{" and c.kind() == "begin":
        rows = statements.environment(c, as_cases=True)
        c.accept(closer)
        return rows
    with c.within(*(closer, "dx") if opener.kind == "{" and "dx" in c.closers else (closer,)):
        node = statements.condition(c)
        if c.accept("over"):
            node = Div(node, expression(c))
        elif c.accept("choose"):
            node = call("binomial", node, expression(c))
        elif c.kind() == ",":
            members = [node]
            while c.accept(","):
                members.append(symbols.DOTS if c.accept("dots") else statements.condition(c))
            node = Call("set" if opener.kind == "\\{" else "tuple", tuple(members))
    if c.kind() == "eof":
        c.fail(f"{c.text[opener.start : opener.end]} is never closed", opener)
    c.expect(closer)
    return call("indicator", node) if opener.kind == "[" and isinstance(node, Relation) else node


def _fenced(c: Cursor) -> Node:
    opener = c.advance()
    name, *closers = FENCES[opener.kind]
    # After \lvert a plain bar opens an inner absolute value.
    with c.within(*closers[: 1 if opener.kind[0] == "(" and _has(c, closers[0]) else 2]):
        members = [expression(c)]
        if name == "inner" and c.accept(","):
            members.append(expression(c))
    c.close(opener, *closers)
    if name == "inner" and len(members) == 1:
        return Call("E", (*members, *(symbols.subscript(c) if c.accept("_") else ())))
    if name == "norm" and c.kind() == "^" and c.kind(1) == "number" and c.kind(2) == "_":
        c.advance()
        power = exponent(c)
        return Pow(_subscripted(c, call(name, *members)), power)
    return Call(name, tuple(members))


def _has(c: Cursor, kind: str) -> bool:
    return any(c.tokens[i].kind == kind for i in range(c.position, len(c.tokens)))


def _operator(c: Cursor) -> Node:
    if c.kind() in ("arg", "argmin", "argmax", "underset") or (
        c.token.text in ("min", "max") and c.kind(1) == "_"
    ):
        return operators.optimum(c)
    if c.kind() == "function":
        return operators.function(c, c.advance().text)
    if c.kind() in ("sum", "prod"):
        return sums.sum_or_product(c)
    if c.accept("neg"):
        return call("neg", factor(c))
    if c.kind() == "int":
        return calculus.integral(c)
    return calculus.limit(c) if c.accept("lim") else calculus.gradient(c)


class Parser(Cursor):
    condition, expression, signed_product = statements.condition, expression, signed_product
    product, signed_factor, factor, postfix = product, signed_factor, factor, postfix
    exponent, argument, group = exponent, argument, group

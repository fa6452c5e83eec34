"""What acts on the text to its right: functions, sums, integrals, derivatives and optima."""

from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.grammar import arithmetic, statements, symbols
from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.tokens import Token
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Add,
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
    Relation,
    Symbol,
    call,
    free_names,
    is_plain,
    multiply,
    parts,
    subtract,
    walk,
)

MAX_ORDER = 8
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "sinh": "asinh"}
_MOMENTS = ("E", "Var", "Cov")


def operator(c: Cursor) -> Node:
    if c.kind() in ("arg", "argmin", "argmax", "underset") or (
        c.token.text in ("min", "max") and c.kind(1) == "_"
    ):
        return _optimum(c)
    if c.kind() == "function":
        return function(c, c.advance().text)
    if c.kind() in ("sum", "prod"):
        return _sum_or_product(c)
    if c.kind() == "int":
        return _integral(c)
    return _limit(c) if c.accept("lim") else _gradient(c)


def _limit(c: Cursor) -> Node:
    c.expect("_")
    c.expect("{")
    variable = symbols.scripted(c, symbols.bare(c))
    c.expect("to")
    side: tuple[Node, ...] = ()
    for ahead in range(12):
        script = [c.kind(ahead + k) for k in range(5)]
        mark = script[1:4] if script[1] == "{" else ["{", script[1], script[2]]
        if script[0] == "^" and mark[1] in ("+", "-") and mark[2] == "}" and not side:
            side = (Neg(ONE) if mark[1] == "+" else ONE,)  # from above is towards the left
            del c.tokens[c.position + ahead : c.position + ahead + 2 + 2 * (script[1] == "{")]
    point = arithmetic.expression(c)
    c.expect("}")
    return Bind("lim", variable, (point, *side), arithmetic.product(c))


def _gradient(c: Cursor) -> Node:
    r"""`\nabla_w u`, `\partial_x^2 u`, or `\nabla f(x)` by its only argument."""
    mark = c.expect("nabla", "partial")
    below, order = _limits(c)
    body = _operand(c)
    if not below and isinstance(body, Apply) and mark.kind == "nabla":
        below = list(body.args)
    if len(below) != 1 or order not in (None, TWO):
        c.fail("a derivative needs one variable as its subscript", mark)
    return Derivative(Derivative(body, below[0]) if order else body, below[0])


def function(c: Cursor, name: str) -> Node:
    token = c.tokens[c.position - 1]
    power: Node | None = None
    below: tuple[Node, ...] = ()
    while c.kind() in ("^", "_"):
        if c.advance().kind == "^":
            power = arithmetic.exponent(c)
        else:
            below = symbols.subscript(c)
    if power == Neg(ONE):
        if name not in _INVERSES:
            c.fail(f"the inverse of {name} is not supported", token)
        name, power = _INVERSES[name], None
    bracket = c.kind() in ("(", "[", "\\{") or (c.kind() == "{" and name != "log")
    members, separators = symbols.arguments(c) if bracket else ([_bare_argument(c, name)], "")
    if name in _MOMENTS and "|" in separators:
        members = [Call("given", tuple(members))]
    elif separators.strip(","):
        c.fail(f"the arguments of {name} are parted by commas", token)
    if bracket and name == "log" and len(members) == 1 and c.kind() in ("^", "!"):
        # log(1-p)^n and log(n-k)! are mostly meant inside the logarithm, and log(x)^2 outside.
        inside = c.kind() == "!" or (not isinstance(members[0], Symbol) and not c.code)
        if c.token.text != "**" and inside != c.flips(c.token.start, "what log applies to"):
            members = [arithmetic.postfix(c, members[0])]
    if below and name not in ("log", *_MOMENTS):
        c.fail(f"{name} takes no subscript", token)
    members += below
    name = "logb" if name == "log" and len(members) == 2 else name
    if FUNCTIONS[name].arity not in (None, len(members)):
        c.fail(f"{name} takes {FUNCTIONS[name].arity} argument(s), not {len(members)}", token)
    node = Call(name, tuple(members))
    return Pow(node, power) if power else node


def _bare_argument(c: Cursor, name: str) -> Node:
    r"""`\log 2\pi\sigma^2` takes the run of plain factors; a fraction or bracket ends it."""
    start, closed = c.token.start, c.kind() in ("frac", "{", "|", "(|", "binom")
    run = [arithmetic.signed_factor(c)]
    if _continues(c):
        plain = not closed and not c.token.spaced and c.kind() in ("name", "style", "sqrt")
        widest = c.flips(start, f"what {name} applies to")
        while _continues(c) and (plain != widest):
            run.append(arithmetic.factor(c))
            if plain and (c.token.spaced or c.kind() not in ("name", "style", "sqrt")):
                break
    node = run[0] if len(run) == 1 else Mul(tuple(run))
    slash = c.kind() == "/" and c.kind(1) != "function"
    if slash and c.flips(c.token.start, f"what {name} applies to"):
        c.advance()
        return Div(node, arithmetic.factor(c))
    return node


def _continues(c: Cursor) -> bool:
    return c.kind() not in ("function", "sum", "prod", "int") and arithmetic.starts_factor(c)


def _optimum(c: Cursor) -> Node:
    token, kind = c.token, "arg" * c.accept("arg")
    below = symbols.subscript(c) if c.accept("underset") else ()
    kind += "arg" * c.accept("arg")
    if c.token.text not in ("min", "max", "argmin", "argmax"):
        c.unexpected()
    kind += c.advance().text
    below = below or (symbols.subscript(c) if c.accept("_") else ())
    if not below:
        c.fail(f"{kind} needs its variable as a subscript", token)
    variables: list[Node] = []
    conditions: list[Node] = []
    for member in below:
        if isinstance(member, Relation | Call):
            conditions.append(member)
            sides = [
                side for r in walk(member) if isinstance(r, Relation) for side in (r.left, r.right)
            ]
            member = sides[len(sides) > 2] if sides else member
        variables.append(member)
    if not all(isinstance(variable, Symbol | Pow) for variable in variables):
        c.fail(f"cannot find the variable of {kind}", token)
    variable = variables[0] if len(variables) == 1 else Call("tuple", tuple(variables))
    return Bind(kind, variable, tuple(conditions), arithmetic.expression(c))


def _limits(c: Cursor) -> tuple[list[Node], Node | None]:
    below, above = [], None
    while c.kind() in ("_", "^"):
        if c.advance().kind == "^":
            above = arithmetic.exponent(c)
        elif c.kind() == "{":
            below = symbols.arguments(c)[0]
        else:
            below = [arithmetic.argument(c)]
    return below, above


def _sum_or_product(c: Cursor) -> Node:
    token = c.advance()
    below, above = _limits(c)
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
    if isinstance(proviso, Relation) and proviso.op[0] == "<":
        high = proviso.right if proviso.op == "<=" else subtract(proviso.right, ONE)
        body = Bind(token.kind, indices.pop(), (ONE, high), body)
    elif proviso:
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
    term = arithmetic.signed_product(c)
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
    body = arithmetic.product(c, index)
    if kind == "prod" and (cut := _idle_tail(c, start, index)) is not None:
        c.position = start
        body = arithmetic.product(c, index, stop=cut)
        return Neg(body) if negative else body
    terms = [Neg(body) if negative else body]
    reach = _last_mention(c, index) if c.kind() in ("+", "-") else 0
    if c.kind() in ("+", "-") and c.flips(offset, f"where the {kind} ends", settled=not reach):
        reach = 0 if reach else len(c.tokens)
    while c.kind() in ("+", "-") and c.position < reach:
        terms.append(arithmetic.signed_product(c))
    return terms[0] if len(terms) == 1 else Add(tuple(terms))


def _last_mention(c: Cursor, index: Node) -> int:
    """The last token of this expression that is the index, before it is bound again."""
    start, depth, last = c.position, 0, 0
    while depth >= 0 and c.kind() not in ("eof", "&", "row") and not rebinds(c, index):
        kind = c.kind()
        if depth == 0 and kind in (*statements.RELATIONS, ",", "for", "sum", "prod", *c.closers):
            break
        depth += (kind in arithmetic.OPENERS) - (kind in (")", "]", "}", "\\}"))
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
        depth += (token.kind in arithmetic.OPENERS) - (token.kind in (")", "]", "}", "\\}"))
    marked = [cut for cut in cuts if c.tokens[cut].kind in ("cdot", "times", "prod", "sum")]
    if not cuts:
        return None
    cut = (marked or cuts)[0]
    outside = c.tokens[cut].kind == "prod"
    flipped = c.flips(c.tokens[cut].start, "where the product ends", settled=not marked)
    return cut if outside != flipped else None


def at_differential(c: Cursor) -> bool:
    return c.kind() == "differential" or (c.token.text == "d" and c.kind(1) in ("name", "style"))


def _integral(c: Cursor) -> Node:
    token = c.advance()
    below, above = _limits(c)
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
        return Bind("int", variable, domain, Div(ONE, arithmetic.argument(c)))
    with c.within(*c.closers, "dx"):
        leading = at_differential(c)
        body = ONE if leading else arithmetic.expression(c)
        if not at_differential(c):
            c.fail("this integral has no differential such as dx", token)
    c.advance()
    if c.kind() in ("(", "["):
        # The limits of d(2u) are read as those of u.
        inner = arithmetic.group(c)
        names = [n for n in sorted(free_names(inner) & free_names(body)) if n in tuple("tuvwxyz")]
        if len(names) != 1:
            c.fail("cannot tell the variable of this integral", token)
        variable = Symbol(names[0])
        return Bind("int", variable, domain, Mul((body, Derivative(inner, variable))))
    variable = symbols.scripted(c, symbols.bare(c))
    if leading and _continues(c) and not ("dx" in c.closers and at_differential(c)):
        body = arithmetic.product(c)
    return Bind("int", variable, domain, body)


def derivative(c: Cursor) -> Node | None:
    r"""`\frac{d}{dx} u` or `\frac{\partial^2 u}{\partial x \partial y}`; None for a fraction."""
    start = c.position
    if c.kind(1) != "{" or not _is_d(c, start + 2):
        return None
    c.advance()
    arithmetic.skip_argument(c)
    if (
        c.kind() != "{"
        or not _is_d(c, c.position + 1)
        or c.kind(2) not in ("name", "style", "(", "{", "function")
    ):
        c.position = start
        return None
    c.position = start + 3
    order = arithmetic.argument(c) if c.accept("^") else ONE
    if not isinstance(order, Number) or order.value not in range(1, MAX_ORDER + 1):
        c.fail(f"the order of a derivative is a number from 1 to {MAX_ORDER}", c.tokens[start])
    with c.within("}"):
        body = None if c.kind() == "}" else arithmetic.expression(c)
        c.expect("}")
        c.expect("{")
        variables = []
        while _is_d(c, c.position):
            c.advance()
            variables.append(arithmetic.factor(c))
        c.expect("}")
    if len(variables) < order.value:
        variables = [each for variable in variables for each in _repeated(variable)]
    if len(variables) != order.value:
        c.fail("the orders above and below this derivative differ", c.tokens[start])
    node = body or _operand(c)
    for variable in reversed(variables):
        node = Derivative(node, variable)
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
        held = arithmetic.factor(c)
        more = c.kind() in ("cdot", "times") or arithmetic.starts_factor(c)
        if not (more and c.flips(offset, "what is differentiated")):
            return held
        c.accept("cdot", "times")
        return multiply((held, arithmetic.product(c)))
    start = c.position
    term = arithmetic.signed_product(c)
    if c.kind() in ("+", "-") and c.flips(offset, "what is differentiated", settled=True):
        c.position = start
        return arithmetic.expression(c)
    dotted = isinstance(term, Call) and term.name == "dot"
    if (dotted or isinstance(term, Mul)) and c.flips(
        offset + 1, "what is differentiated", settled=not dotted
    ):
        c.position = start
        return arithmetic.factor(c)
    return term


def plain_form(c: Cursor, form: str) -> Node:
    """SymPy's spellings: Sum(a, (i, 1, n)), diff(u, x), Piecewise((a, c), (b, True)), Eq(a, b)."""
    token = c.tokens[c.position - 1]
    first, *rest = members = symbols.arguments(c)[0]
    match form, rest:
        case (("sum" | "prod" | "int"), [Call("tuple", (Symbol() as variable, low, high))]):
            return Bind(form, variable, (low, high), first)
        case "diff", [variable_of]:
            return Derivative(first, variable_of)
        case "diff", [variable_of, Number(times)] if times in range(MAX_ORDER + 1):
            for _ in range(int(times)):
                first = Derivative(first, variable_of)
            return first
        case (("=" | "!="), [second]):
            return Relation(form, first, second)
        case "cases", _ if all(len(parts(member, "tuple")) == 2 for member in members):
            flat = [part for member in members for part in parts(member, "tuple")]
            return call("cases", *flat[: -1 if flat[-1] == statements.OTHERWISE else None])
    return c.fail(f"cannot read the arguments of {c.text[token.start : token.end]}", token)

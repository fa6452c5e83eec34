"""What acts on the text to its right: functions and optima, and the way in to the rest."""

from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.grammar import arithmetic, calculus, statements, sums, symbols
from symbolic_nll.syntax.grammar.cursor import Cursor
from symbolic_nll.syntax.tree import (
    MOMENTS,
    ONE,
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
    parts,
    walk,
)

_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "sinh": "asinh"}
_SCALES = (Symbol(r"\sigma"), Symbol(r"\tau"))


def operator(c: Cursor) -> Node:
    if c.kind() in ("arg", "argmin", "argmax", "underset") or (
        c.token.text in ("min", "max") and c.kind(1) == "_"
    ):
        return _optimum(c)
    if c.kind() == "function":
        return function(c, c.advance().text)
    if c.kind() in ("sum", "prod"):
        return sums.sum_or_product(c)
    if c.kind() == "int":
        return calculus.integral(c)
    return calculus.limit(c) if c.accept("lim") else calculus.gradient(c)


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
    if name in MOMENTS and "|" in separators:
        members = [Call("given", tuple(members))]
    elif separators.strip(","):
        c.fail(f"the arguments of {name} are parted by commas", token)
    if bracket and name == "log" and len(members) == 1 and c.kind() in ("^", "!"):
        # log(1-p)^n and log(n-k)! are mostly meant inside the logarithm, and log(x)^2 outside.
        inside = c.kind() == "!" or (not isinstance(members[0], Symbol) and not c.code)
        if c.token.text != "**" and inside != c.flips(c.token.start, "what log applies to"):
            members = [arithmetic.postfix(c, members[0])]
    if below and name not in ("log", *MOMENTS):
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
    if continues(c):
        plain = not closed and not c.token.spaced and c.kind() in ("name", "style", "sqrt")
        widest = c.flips(start, f"what {name} applies to")
        while continues(c) and (plain != widest):
            run.append(arithmetic.factor(c))
            if plain and (c.token.spaced or c.kind() not in ("name", "style", "sqrt")):
                break
    node = run[0] if len(run) == 1 else Mul(tuple(run))
    slash = c.kind() == "/" and c.kind(1) != "function"
    if slash and c.flips(c.token.start, f"what {name} applies to"):
        c.advance()
        return Div(node, arithmetic.factor(c))
    return node


def continues(c: Cursor) -> bool:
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
            if isinstance(member, Pow) and member.base not in _SCALES:  # x^2 > 1 is about x
                member = member.base
        variables.append(member)
    if not all(isinstance(variable, Symbol | Pow) for variable in variables):
        c.fail(f"cannot find the variable of {kind}", token)
    variable = variables[0] if len(variables) == 1 else Call("tuple", tuple(variables))
    return Bind(kind, variable, tuple(conditions), arithmetic.expression(c))


def limits(c: Cursor) -> tuple[list[Node], Node | None]:
    below, above = [], None
    while c.kind() in ("_", "^"):
        if c.advance().kind == "^":
            above = arithmetic.exponent(c)
        elif c.kind() == "{":
            below = symbols.arguments(c)[0]
        else:
            below = [arithmetic.argument(c)]
    return below, above


def plain_form(c: Cursor, form: str) -> Node:
    """SymPy's spellings: Sum(a, (i, 1, n)), diff(u, x), Piecewise((a, c), (b, True)), Eq(a, b)."""
    token = c.tokens[c.position - 1]
    first, *rest = members = symbols.arguments(c)[0]
    match form, rest:
        case (("sum" | "prod" | "int"), [Call("tuple", (Symbol() as variable, low, high))]):
            return Bind(form, variable, (low, high), first)
        case "diff", [variable_of]:
            return Derivative(first, variable_of)
        case "diff", [variable_of, Number(times)] if times in range(calculus.MAX_ORDER + 1):
            for _ in range(int(times)):
                first = Derivative(first, variable_of)
            return first
        case (("=" | "!="), [second]):
            return Relation(form, first, second)
        case "cases", _ if all(len(parts(member, "tuple")) == 2 for member in members):
            flat = [part for member in members for part in parts(member, "tuple")]
            return call("cases", *flat[: -1 if flat[-1] == statements.OTHERWISE else None])
    return c.fail(f"cannot read the arguments of {c.text[token.start : token.end]}", token)

"""What acts on the text to its right: functions and optima, and the way in to the rest."""

from symbolic_nll.syntax.functions import FUNCTIONS
from symbolic_nll.syntax.grammar import statements, symbols
from symbolic_nll.syntax.grammar.cursor import MAX_ORDER, Cursor
from symbolic_nll.syntax.grammar.lookahead import starts_factor
from symbolic_nll.syntax.tree import (
    MOMENTS,
    ONE,
    Add,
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
_PLAIN = ("name", "style", "sqrt")
_SCALES = (Symbol(r"\sigma"), Symbol(r"\tau"))


def function(c: Cursor, name: str) -> Node:
    token = c.tokens[c.position - 1]
    power: Node | None = None
    below: tuple[Node, ...] = ()
    while c.kind() in ("^", "_"):
        if c.advance().kind == "^":
            power = c.exponent()
        else:
            below = symbols.subscript(c)
    if power == Neg(ONE):
        if name not in _INVERSES:
            c.fail(f"the inverse of {name} is not supported", token)
        name, power = _INVERSES[name], None
    # Braces do not show on the page, so \sin{2}x may be sin 2x.
    braced = c.kind() == "{" and name not in ("log", "sin", "cos", "tan")
    bracket = braced or c.kind() in ("(", "[", "\\{")
    members, separators = symbols.arguments(c) if bracket else ([_bare_argument(c, name)], "")
    if name in MOMENTS and separators.strip(",") == "|":
        bar = separators.index("|")
        members[bar:] = [Call("given", tuple(members[bar:]))]
    elif separators.strip(","):
        c.fail(f"the arguments of {name} are parted by commas", token)
    if bracket and name == "log" and len(members) == 1 and c.kind() in ("^", "!"):
        # log(1-p)^n and log(n-k)! are mostly meant inside the logarithm, and log(x)^2 outside.
        inside = c.kind() == "!" or (not isinstance(members[0], Symbol) and not c.code)
        if c.token.text != "**" and inside != c.flips(c.token.start, "what log applies to"):
            members = [c.postfix(members[0])]
    if bracket and name == "E" and c.kind() == "^" and isinstance(members[0], Add):
        # Books write E(X - m)^2 for the mean of the square, and E(X)^2 for the square of the mean.
        inside = c.tokens[c.position - 1].kind == ")" and not c.code
        if inside != c.flips(c.token.start, "what the power applies to"):
            members = [c.postfix(members[0])]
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
    run = [c.signed_factor()]
    plain = not closed and not c.token.spaced and c.kind() in _PLAIN
    while plain and not c.token.spaced and c.kind() in _PLAIN and starts_factor(c):
        if len(run) == 1 and c.flips(start, f"what {name} applies to"):
            break
        run.append(c.factor())
    # It may also take all the rest of the term, though seldom another function such as itself.
    joined = c.kind() in ("cdot", "times")
    doubted = joined or c.kind() in ("sum", "prod", "int") or c.token.text in (name, "sin", "cos")
    if (joined or starts_factor(c)) and c.flips(
        start + 1, f"what {name} applies to", settled=doubted
    ):
        c.position += joined
        run.append(c.product())
    node = run[0] if len(run) == 1 else Mul(tuple(run))
    slash = c.kind() == "/" and c.kind(1) != "function"
    if slash and c.flips(c.token.start, f"what {name} applies to"):
        c.advance()
        return Div(node, c.factor())
    return node


def optimum(c: Cursor) -> Node:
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
    for place, member in enumerate(below):
        if isinstance(member, Call) and member.name == "span":  # θ : its constraints
            variables.append(member.args[0])
            conditions += (member.args[1], *below[place + 1 :])
            break
        if isinstance(member, Relation | Call):
            conditions.append(member)
            sides = [
                side for r in walk(member) if isinstance(r, Relation) for side in (r.left, r.right)
            ]
            member = sides[len(sides) > 2] if sides else member
            if variables and variables[-1] in walk(conditions[-1]):
                continue
            if isinstance(member, Pow) and member.base not in _SCALES:  # x^2 > 1 is about x
                member = member.base
        variables.append(member)
    if not all(isinstance(variable, Symbol | Pow) for variable in variables):
        c.fail(f"cannot find the variable of {kind}", token)
    variable = variables[0] if len(variables) == 1 else Call("tuple", tuple(variables))
    return Bind(kind, variable, tuple(conditions), c.expression())


def limits(c: Cursor) -> tuple[list[Node], Node | None]:
    below, above = [], None
    while c.kind() in ("_", "^"):
        if c.advance().kind == "^":
            above = c.exponent()
        elif c.kind() == "{":
            below = symbols.arguments(c)[0]
        else:
            below = [c.argument()]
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

"""Written trees as one line of text for the terminal."""

from symbolic_nll.syntax.names import readable
from symbolic_nll.syntax.printer import (
    Level,
    are_indices,
    as_in_a_book,
    as_powers,
    digits,
    grouped,
    is_closed,
    level,
    merged,
    predicate,
)
from symbolic_nll.syntax.tree import (
    INFINITY,
    INTERVALS,
    MOMENTS,
    ONE,
    OPTIMA,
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
    parts,
)

_SIGNS = {
    "!=": "≠", "<=": "≤", ">=": "≥", "in": "∈", "notin": "∉", "sim": "~",
    "depends": "depends on", "approx": "≈", "iff": "⇔", "implies": "⇒", "odot": "⊙",
    "otimes": "⊗", "subseteq": "⊆",
    "cup": "∪", "cap": "∩", "setminus": "∖", "neg": "¬",
    "propto": "∝", "perp": "⊥", "sum": "∑", "prod": "∏", "int": "∫", "gamma": "Γ",
    "succ": "≻", "succeq": "⪰", "prec": "≺", "preceq": "⪯", "trace": "tr",
}  # fmt: skip
_FENCES = {"abs": "||", "norm": "‖‖", "set": "{}", "tuple": "()", **{i: i for i in INTERVALS}}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_NUMBER_SETS: dict[tuple[Node, Node], str] = {
    (ZERO, INFINITY): "ℕ",
    (ONE, INFINITY): "ℕ⁺",
    (Neg(INFINITY), INFINITY): "ℤ",
}


def plain(node: Node) -> str:
    match node := as_in_a_book(node):
        case Number():
            return digits(node)
        case Symbol(name, sub, sup):
            below = f"_({''.join(map(plain, sub))})" if are_indices(sub) else _script("_", *sub)
            return readable(name) + below + (f"^({_listed(sup)})" if sup else "")
        case Apply(function, args, separators, derivatives):
            marks = [
                f"{m} " if m in ",;" else f" {m} " for m in separators.ljust(len(args) - 1, ",")
            ]
            inner = "".join(plain(a) + m for a, m in zip(args, [*marks, ""], strict=True))
            return plain(function) + "'" * len(derivatives) + f"({inner})"
        case Add((first, *rest)):
            return _held(Level.NEGATION, first) + "".join(
                f" - {_held(Level.DOT, t.operand)}"
                if isinstance(t, Neg)
                else f" + {_held(Level.DOT, t)}"
                for t in rest
            )
        case Neg(operand):
            return "-" + _held(Level.DOT, operand)
        case Mul(factors):
            return _product(factors)
        case Div(top, bottom):
            above = _held(Level.ATOM if isinstance(top, Div | Bind) else Level.PRODUCT, top)
            return f"{above}/{_held(Level.POWER, bottom)}"
        case Pow(base, Number(power)) if power.denominator == 1:
            return _held(Level.ATOM, base) + str(power).translate(_RAISED)
        case Pow(base, exponent):
            return _held(Level.ATOM, base) + _script("^", exponent)
        case Derivative():
            return _derivative(node)
        case Relation("is", left):
            return f"{_listed(parts(left, 'tuple'))} {predicate(node)}"
        case Relation("propto", left, Call("given", (right, *variables))):
            return f"{plain(left)} ∝{_script('_', *variables)} {plain(right)}"
        case Relation(op, left, right):
            return f"{plain(left)} {_SIGNS.get(op, op)} {plain(right)}"
        case Bind():
            return _bind(node)
        case Call(name, args):
            return _call(name, args)
    raise AssertionError(node)


def _derivative(node: Derivative) -> str:
    variables, body = merged(node)
    order = str(len(variables)).translate(_RAISED) * (len(variables) > 1)
    if node.spelling == "∇":
        text = plain(body) if is_closed(body) else f"[{plain(body)}]"
        return f"∇{_script('_', node.variable)}{order} {text}"
    sign = "d" if "d" in node.spelling else "∂"
    below = "".join(sign + plain(each) for each in as_powers(variables))
    if "/" in node.spelling:
        return f"{sign}{order}{_held(Level.ATOM, body)}/{below}"
    return f"{sign}{order}/{below} [{plain(body)}]"


def _held(needed: Level, node: Node) -> str:
    closed = isinstance(node, Call) and node.name in ("log", "logb", "det")
    return plain(node) if closed or level(node) >= needed else f"({plain(node)})"


def _product(factors: tuple[Node, ...]) -> str:
    text = ""
    for i, factor in enumerate(factors):
        is_open = i == len(factors) - 1 and not isinstance(factor, Div)
        piece = _held(Level.OPERATOR if is_open else Level.POWER, factor)
        tight = not i or (isinstance(factors[i - 1], Number) and not piece[:2].isalpha())
        tight = tight or (isinstance(factors[i - 1], Number) and len(piece) == 1)
        text += ("·" if i and piece[:1].isdigit() else "" if tight else " ") + piece
    return text


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join(map(plain, nodes))


def _script(mark: str, *nodes: Node) -> str:
    text = ",".join(map(plain, nodes))
    return mark * bool(text) + (text if text.isalnum() or len(text) < 2 else f"({text})")


def _bind(node: Bind) -> str:
    variable, sign = _listed(parts(node.variable, "tuple")), _SIGNS.get(node.kind, node.kind)
    if node.kind in OPTIMA:
        return f"{sign}[{_listed(node.domain) or variable}] {plain(node.body)}"
    span, body = "..".join(map(plain, node.domain)), _held(Level.DOT, node.body)
    if node.kind == "total":
        return f"∫ {body} d{variable}"
    if node.kind == "int":
        return f"∫{f'[{span}]' * bool(span)} {body} d{variable}"
    link = (
        "→" if node.kind == "lim" else "∈" if len(node.domain) == 1 and node.kind != "at" else "="
    )
    return f"{sign}[{variable}{link * bool(span)}{span}] {body}"


def _call(name: str, args: tuple[Node, ...]) -> str:
    match name, args:
        case "norm", (inner, order):
            return f"‖{plain(inner)}‖{_script('_', order)}"
        case _ if name in _FENCES:
            return _FENCES[name][0] + _listed(args) + _FENCES[name][1]
        case "dot", (*first, last):
            ended = (
                f"({plain(a)})" if isinstance(a, Bind) else _held(Level.PRODUCT, a) for a in first
            )
            return " · ".join([*ended, _held(Level.PRODUCT, last)])
        case "and", (Relation(_, _, middle) as first, Relation(op, same, last)) if middle == same:
            return f"{plain(first)} {_SIGNS.get(op, op)} {plain(last)}"
        case "and", _:
            return " and ".join(plain(member) for group in grouped(args) for member in group)
        case "or", _:
            return " or ".join(map(plain, args))
        case "given", (first_of, *rest):
            return f"{plain(first_of)} | {_listed(tuple(rest))}"
        case (("cup" | "cap" | "setminus" | "odot" | "otimes"), _):
            return f" {_SIGNS[name]} ".join(_held(Level.POWER, each) for each in args)
        case "span", _:
            return ":".join(map(plain, args))
        case "for", (statement, *riders):
            every = " all" * isinstance(riders[0], Symbol)
            return f"{plain(statement)} for{every} {_listed(tuple(riders))}"
        case "where", _:
            return _listed(args)
        case _ if name == "E" or (name in MOMENTS and args[MOMENTS[name] :]):
            count = MOMENTS[name]
            return f"{name}{_script('_', *args[count:])}[{_listed(args[:count])}]"
        case (("factorial" | "transpose"), (inner,)):
            return _held(Level.ATOM, inner) + ("!" if name == "factorial" else "ᵀ")
        case "cases", _:
            tests = [*(f"if {plain(test)}" for test in args[1::2]), "otherwise"]
            return (
                "{"
                + "; ".join(f"{plain(v)} {t}" for v, t in zip(args[::2], tests, strict=False))
                + "}"
            )
        case "reals", _:
            return "ℝ" + (f"^({'×'.join(map(plain, args))})" if args else "")
        case "integers", (low, high):
            return _NUMBER_SETS.get((low, high), f"{{{plain(low)}, …, {plain(high)}}}")
    return f"{_SIGNS.get(name, name)}({_listed(args)})"
